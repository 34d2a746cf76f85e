"""Follows a record with one guess at each outcome of chance that it leaves out, as far as the rules then allow."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.records.patterns import ANY_SEAT, Pattern
from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir.interpret import RuleFault


class Attempt(NamedTuple):
    moves: list[tuple[int, bool]]
    entries: int
    guesses: list[int]
    """The outcomes that were inferred, in order."""
    offers: list[Sequence[int]]
    """For each guess, what it was picked from."""
    seers: list[list[int]]
    """For each guess, the seats that saw it."""
    mover: int
    """The seat that was to move where the attempt stopped, or 0 for chance."""


class Follower:
    """Follows a record with guesses at chance, making no more than `most_steps` moves in all."""

    def __init__(self, playable: Playable, cells: Sequence[int], patterns: Sequence[Pattern], most_steps: int) -> None:
        self.playable, self._cells, self.patterns, self.steps_left = playable, cells, patterns, most_steps
        self._kinds = playable.program.move_kinds
        self._views = [playable.view_of(seat + 1) for seat in range(playable.program.players)]

    def _can_be_forced(self, stepper: Stepper, move: int) -> bool:
        """Whether the cards for a refused move are there. The rules aren't made for it, so anything may go wrong."""
        cells = stepper.cells[:]
        try:
            stepper.machine.play(cells, move)
        except (RuleFault, LookupError, ValueError):
            return False
        return all(min(cells[pile.loose.cells]) >= 0 for pile in self.playable.program.piles)

    def follow(self, wanted: Sequence[int], *, luck: Random | None = None, forcing: bool = False) -> Attempt:
        """Follows the record with the `wanted` outcomes. One that can't happen gives way to one that isn't wanted
        later. With `forcing`, a player needs only the cards for a move, so the result may be no legal game."""
        machine, entry, seat = self.playable.machine, 0, 0
        moves, guesses, offers, seers = list[tuple[int, bool]](), list[int](), list[Sequence[int]](), list[list[int]]()
        stepper = Stepper.at(machine, self._cells, machine.moves(list(self._cells)))
        try:
            while (stepper.legal or entry < len(self.patterns)) and stepper.go_on().legal and self.steps_left > 0:
                self.steps_left -= 1
                legal, seat, own = stepper.legal, machine.actor(stepper.cells), self.patterns[entry : entry + 1]
                offered = {self._kinds.index(option.kind) for option in machine.pause(stepper.cells).choice.options}
                is_written = any(offered & one.kinds and (not seat or one.seat in (ANY_SEAT, seat)) for one in own)
                choices = [move for move in legal if own[0].allows(self._kinds, move)] if is_written else []
                if forcing and seat and is_written and not choices:
                    choices = [move for move in own[0].moves if self._can_be_forced(stepper, move)]
                if not (choices := choices if is_written or seat else [*legal]):
                    break
                start = luck.randrange(len(choices)) if luck else len(guesses) % len(choices)
                later, move = wanted[len(guesses) :], choices[start]
                if is_guess := not is_written or own[0].is_open:
                    unwanted = (one for one in choices[start:] + choices[:start] if one not in later)
                    guesses.append(move := later[0] if later and later[0] in choices else next(unwanted, move))
                    offers.append(choices)
                    seers.append([])
                moves.append((move, is_written))
                entry += is_written
                stepper.play(move)
                if is_guess:
                    seers[-1] += (view.seat for view in self._views if not view.veil(stepper.cells))
        except RuleFault:
            pass
        except LookupError:
            if not forcing:
                raise
        return Attempt(moves, entry, guesses, offers, seers, seat)
