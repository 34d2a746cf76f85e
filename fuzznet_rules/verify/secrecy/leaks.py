"""Finds and judges pairs of real games that look the same to a seat, and offer it different moves."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from operator import itemgetter

from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.stepper import Moves, Stepper
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.secrets import Veil, seen_cells
from fuzznet_rules.language.source import Span
from fuzznet_rules.view.words.sentences import veiled_notation


@dataclass(frozen=True)
class Leak:
    """A secret that is given away: `move` is on offer to `seat` after `game`, and not after `other`."""

    seat: int
    move: str
    span: Span
    game: Moves
    other: Moves


@dataclass(frozen=True)
class _Stop:
    """A choice. `seen` numbers, by seat, all that it has seen."""

    cells: tuple[int, ...]
    legal: Sequence[int]
    seen: tuple[int, ...]
    game: Moves


class _TooMany(Exception):
    """The moves that were allowed have run out."""


class LeakFinder:
    """Finds leaks, on the reference engine."""

    def __init__(self, playable: Playable) -> None:
        self._playable, self._machine, program = playable, playable.machine, playable.program
        assert program.secrets
        self._veil, self._seats = program.secrets.veil.base, range(1, program.players + 1)
        self._revealed = program.secrets.revealed
        self._views = [self._viewer(seat) for seat in self._seats]
        self._traces = [one for one in program.arrays if not one.is_in_play]
        self._numbers: dict[Hashable, int] = {}
        self._moves_left = 0

    def _viewer(self, seat: int) -> Callable[[Sequence[int]], Hashable]:
        """A function for the seat's view. A revealed move goes by its notation, as one can have several numbers."""
        program, revealed = self._playable.program, self._revealed
        plain = itemgetter(*(one.base + at for one, at in seen_cells(program.arrays, seat) if one is not revealed))
        if revealed is None:
            return plain
        return lambda cells: (plain(cells), *(move and program.notation(move - 1) for move in cells[revealed.cells]))

    def _number(self, seen: Hashable) -> int:
        return self._numbers.setdefault(seen, len(self._numbers))

    def _stop(self, stepper: Stepper, seen: Sequence[Hashable], game: Moves, *, forgets: bool = False) -> _Stop | None:
        """The stop at the next choice, unless the game is over. A seat that `forgets` keeps nothing from before a
        rest."""
        if not stepper.legal:
            seen = [
                (None if forgets else one, view(stepper.cells)) for one, view in zip(seen, self._views, strict=True)
            ]
        if not stepper.go_on().legal:
            return None
        cells, actor = stepper.cells, self._machine.actor(stepper.cells)
        for trace in self._traces:
            cells[trace.cells] = trace.initial
        numbers = (self._number((one, actor, view(cells))) for one, view in zip(seen, self._views, strict=True))
        return _Stop(self._machine.tidy(cells), stepper.legal, tuple(numbers), game)

    def _first(self) -> _Stop | None:
        return self._stop(Stepper.at(self._machine).set_up(), ["set-up"] * len(self._seats), ())

    def _after(self, stop: _Stop, move: int, *, forgets: bool = False) -> _Stop | None:
        option, stepper = self._machine.option(stop.cells, move)[0], Stepper(self._machine, list(stop.cells)).play(move)
        veils = (Veil(stepper.cells[self._veil + seat - 1]) for seat in self._seats)
        seen = [
            (so_far, veil, veiled_notation(option, move, veil)) for so_far, veil in zip(stop.seen, veils, strict=True)
        ]
        return self._stop(stepper, seen, (*stop.game, move), forgets=forgets)

    def _leak(self, one: _Stop, other: _Stop) -> Leak | None:
        for first, second in ((one, other), (other, one)):
            offered = set(map(self._playable.notation, second.legal))
            for move in (move for move in first.legal if self._playable.notation(move) not in offered):
                span = self._machine.option(first.cells, move)[0].span
                return Leak(
                    self._machine.actor(first.cells), self._playable.notation(move), span, first.game, second.game
                )
        return None

    def _along(self, game: Moves) -> Iterator[_Stop]:
        with suppress(RuleFault):
            stop = self._first()
            while stop:
                yield stop
                made = len(stop.game)
                stop = self._after(stop, game[made]) if made < len(game) and game[made] in stop.legal else None

    def _compared(self, stop: _Stop, met: dict[tuple[int, int], _Stop]) -> Leak | None:
        if not (seat := self._machine.actor(stop.cells)):
            return None
        first = met.setdefault((seat, stop.seen[seat - 1]), stop)
        return None if first.legal == stop.legal else self._leak(first, stop)

    def among(self, games: Sequence[Moves]) -> Leak | None:
        """A leak between any two choices of these games, as far as they are legal."""
        met: dict[tuple[int, int], _Stop] = {}
        stops = sorted((stop for game in games for stop in self._along(game)), key=lambda stop: len(stop.game))
        return next(filter(None, (self._compared(stop, met) for stop in stops)), None)

    def everywhere(self, most_moves: int) -> Leak | bool:
        """A leak; or else whether the whole game was gone through within so many moves, with no fault."""
        try:
            self._moves_left = most_moves
            if not (suspected := self._among_the_forgetful()):
                return True
            self._moves_left = most_moves
            seats = sorted(self._seats, key=lambda seat: seat != suspected.seat)
            leak = self.among([suspected.game, suspected.other])
            return leak or next(filter(None, map(self._among_histories, seats)), None) or True
        except (RuleFault, _TooMany):
            return False

    def _onward(self, stop: _Stop, *, forgets: bool = False) -> Iterator[_Stop]:
        self._moves_left -= len(stop.legal)
        if self._moves_left < 0:
            raise _TooMany
        return filter(None, (self._after(stop, move, forgets=forgets) for move in stop.legal))

    def _among_the_forgetful(self) -> Leak | None:
        """The nearest leak if seats knew only the turn so far. There is no real one without it, and it is far less
        work."""
        met: dict[tuple[int, int], _Stop] = {}
        known: set[Hashable] = set()
        waiting = deque(filter(None, [self._first()]))
        while waiting:
            if leak := self._compared(stop := waiting.popleft(), met):
                return leak
            for later in self._onward(stop, forgets=True):
                if (later.cells, later.seen) not in known:
                    known.add((later.cells, later.seen))
                    waiting.append(later)
        return None

    def _among_histories(self, seat: int) -> Leak | None:
        """Visits each set of positions that some history leaves this seat unable to tell apart."""
        known: set[frozenset[tuple[int, ...]]] = set()
        waiting = deque([first] for first in filter(None, [self._first()]))
        while waiting:
            first, *others = alike = waiting.popleft()
            if self._machine.actor(first.cells) == seat:
                leaks = (self._leak(first, other) for other in others if other.legal != first.legal)
                if leak := next(filter(None, leaks), None):
                    return leak
            groups: dict[int, dict[tuple[int, ...], _Stop]] = defaultdict(dict)
            for later in (one for stop in alike for one in self._onward(stop)):
                groups[later.seen[seat - 1]].setdefault(later.cells, replace(later, seen=first.seen))
            for group in groups.values():
                if (positions := frozenset(group)) not in known:
                    known.add(positions)
                    waiting.append(list(group.values()))
        return None
