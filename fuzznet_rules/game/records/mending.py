"""Looks for one way through a record that has too many to follow, such as one that leaves out the deal of a large deck.

Where the game goes wrong, it changes one earlier outcome to mention what the refused move does, and keeps the change if
the game then gets further.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from fuzznet_rules.game.notation import words_of
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.records.inference import Explanation
from fuzznet_rules.game.records.patterns import ANY_SEAT, Pattern
from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.moves import kind_of

MOST_STEPS = 400_000


class _Try(NamedTuple):
    moves: list[tuple[int, bool]]
    entries: int
    guesses: list[int]
    """The outcomes that were inferred, in order."""


class _Mender:
    def __init__(self, playable: Playable, cells: Sequence[int], patterns: Sequence[Pattern]) -> None:
        self._playable, self._cells, self._patterns, self.steps = playable, cells, patterns, 0
        self._kinds = playable.program.move_kinds

    def _arguments(self, move: int) -> list[str]:
        return [item for word in words_of(self._playable.notation(move))[1:] for item in word.strip("{}").split(",")]

    def follow(self, wanted: Sequence[int]) -> _Try:
        """A wanted outcome that can't happen gives way to one that isn't wanted later."""
        machine, moves, guesses, entry = self._playable.machine, list[tuple[int, bool]](), list[int](), 0
        stepper = Stepper.at(machine, self._cells, machine.moves(list(self._cells)))
        try:
            while (stepper.legal or entry < len(self._patterns)) and stepper.go_on().legal and self.steps < MOST_STEPS:
                self.steps += 1
                legal, seat, own = stepper.legal, machine.actor(stepper.cells), self._patterns[entry : entry + 1]
                offered = {self._kinds.index(option.kind) for option in machine.pause(stepper.cells).choice.options}
                is_written = any(offered & one.kinds and (not seat or one.seat in (ANY_SEAT, seat)) for one in own)
                choices = [move for move in legal if move in own[0].moves] if is_written else [] if seat else [*legal]
                if not choices:
                    break
                later, move = wanted[len(guesses) :], choices[start := len(guesses) % len(choices)]
                if not is_written or own[0].is_open:
                    unwanted = (one for one in choices[start:] + choices[:start] if one not in later)
                    guesses.append(move := later[0] if later and later[0] in choices else next(unwanted, move))
                moves.append((move, is_written))
                entry += is_written
                stepper.play(move)
        except RuleFault:
            pass
        return _Try(moves, entry, guesses)

    def changes(self, tried: _Try) -> Iterator[list[int]]:
        """The latest outcome first. One that is moved changes places with the one that it replaces."""
        refused = self._patterns[tried.entries]
        needed = set() if refused.is_open else {word for move in refused.moves for word in self._arguments(move)}
        for must_mention in (True, False):
            for at, old in reversed(list(enumerate(tried.guesses))):
                kind = kind_of(self._kinds, old)
                for new in range(kind.base, kind.base + kind.count):
                    if new != old and needed.isdisjoint(self._arguments(new)) != must_mention:
                        swapped = [old if must_mention and one == new else one for one in tried.guesses]
                        yield [*swapped[:at], new, *swapped[at + 1 :]]


def mend(playable: Playable, cells: Sequence[int], patterns: Sequence[Pattern]) -> Explanation:
    mender = _Mender(playable, cells, patterns)
    best = mender.follow(())
    while best.entries < len(patterns):
        tries = map(mender.follow, takewhile(lambda _: mender.steps < MOST_STEPS, mender.changes(best)))
        if not (better := next((one for one in tries if one.entries > best.entries), None)):
            break
        best = better
    return Explanation(best.moves, best.entries, is_exhaustive=False)
