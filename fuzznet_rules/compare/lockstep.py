"""Plays one game in two versions at once, and says when a player could tell them apart."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from fuzznet_rules.backends.buffers import BufferLayout
from fuzznet_rules.compare.report import Difference
from fuzznet_rules.compare.sights import Sights
from fuzznet_rules.game.notation import IllegalMove
from fuzznet_rules.game.positions import Playable, Position
from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.program import PAUSE
from fuzznet_rules.ir.results import GameResult

_LISTED = 6
_FREE_TO_LIST, _LISTED_IN_A_MOVE = 500, 10
_FREE_TO_WEIGH, _WEIGHED_IN_A_MOVE = 20, 2
_DECIDED = {
    "goal missed": "finds that no rule for winning fits",
    "survival": "finds that no rule for losing fits",
    "elimination": "decides it by elimination",
    "total": "breaks no tie, and decides it by the totals",
    "level": "breaks no tie, and leaves them level",
}


class Version:
    """One version of the game. It is played on cells in place: building a `Position` for each move would halve the
    number of games tried."""

    def __init__(self, playable: Playable) -> None:
        self.playable = playable
        self.uneven = BufferLayout(playable.program).uneven


@dataclass(slots=True)
class _Side:
    version: Version
    stepper: Stepper
    legal: dict[str, int]
    mover: int = 0
    rested: bool = False
    scores: tuple[int, ...] = ()
    points: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """The seats' points, by scoring line."""
    rest: tuple[int, ...] = ()
    """The cells at the latest rest."""
    fault: RuleFault | None = None

    def play(self, move: str | None) -> None:
        """Plays a move, or with None, starts the game."""
        playable, stepper = self.version.playable, self.stepper
        try:
            self.rested = not (stepper.set_up() if move is None else stepper.play(self.legal[move])).legal
            if self.rested:
                self.rest = tuple(stepper.cells)
                self.scores = playable.view.totals(stepper.cells)
                self.points = {line.name: points for line, points in playable.view.points(stepper.cells).items()}
            moves = stepper.go_on().legal
        except RuleFault as fault:
            self.fault, moves = fault, []
        self.legal = dict(zip(map(playable.notation, moves), moves, strict=True))
        self.mover = playable.machine.actor(stepper.cells) if moves else 0

    @property
    def position(self) -> Position:
        return Position(self.version.playable, tuple(self.stepper.cells), list(self.legal.values()))

    def weights(self) -> dict[str, int]:
        return {text: self.stepper.machine.weight(self.stepper.cells, move) for text, move in self.legal.items()}

    def refusal(self, move: str, shown: str) -> str:
        try:
            self.version.playable.read(self.position, move)
        except IllegalMove as refused:
            return f"refuses `{shown}`: {refused.reason}"
        return f"spells `{shown}` differently"


class Pair:
    """A game in both versions. `difference` is set as soon as they differ. Play can go on while there are `moves`."""

    def __init__(self, old: Version, new: Version) -> None:
        self._old, self._new = (_Side(version, Stepper.at(version.playable.machine), {}) for version in (old, new))
        self._sights = Sights(old.playable, new.playable)
        self.played: list[str] = []
        self.movers: list[int | None] = []
        self.numbers: list[int] = []
        """The moves, as the old version numbers them."""
        self.difference: Difference | None = None
        self._step(None)

    @property
    def moves(self) -> dict[str, int]:
        return {} if self.difference else self._old.legal

    @property
    def mover(self) -> int:
        """The seat to move, or 0 for chance."""
        return self._old.mover

    @property
    def effort(self) -> int:
        """What the last move cost, in ordinary moves. The subsets of a hand take long to list, and a deck to weigh."""
        side, count = self._old, len(self._old.legal)
        if count and not side.mover and side.version.uneven[side.stepper.cells[PAUSE]]:
            return 1 + max(0, count - _FREE_TO_WEIGH) // _WEIGHED_IN_A_MOVE
        return 1 + max(0, count - _FREE_TO_LIST) // _LISTED_IN_A_MOVE

    @property
    def state(self) -> tuple[tuple[int, ...], ...]:
        return tuple(side.stepper.machine.tidy(side.stepper.cells) for side in (self._old, self._new))

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin._old, twin._new = (
            replace(side, stepper=Stepper(side.stepper.machine, side.stepper.cells[:], side.stepper.legal))
            for side in (self._old, self._new)
        )
        twin.played, twin.movers, twin.numbers = self.played[:], self.movers[:], self.numbers[:]
        twin.difference, twin._sights = self.difference, self._sights
        return twin

    def play(self, move: str) -> None:
        self.played.append(move)
        self.numbers.append(self._old.legal[move])
        self.movers.append(self.mover or None)
        self._step(move)

    def _step(self, move: str | None) -> None:
        self._old.play(move)
        self._new.play(move)
        if found := _contrast(self._old, self._new) or self._contrast_sights(at_start=move is None):
            about, old, new = found
            faults = self._new.fault is not None
            shown = [*map(self._old.version.playable.labels.shown, self.played)]
            self.difference = Difference(
                about=about, moves=self.played, shown=shown, movers=self.movers, old=old, new=new, new_faults=faults
            )

    def _contrast_sights(self, *, at_start: bool) -> tuple[Any, str, str] | None:
        old, new, sights = self._old, self._new, self._sights
        if old.fault or new.fault:
            return None
        return (
            (sights.declared() if at_start else None)
            or (sights.contrast(old.rest, new.rest) if old.rested and new.rested and old.legal else None)
            or sights.contrast(old.stepper.cells, new.stepper.cells)
        )


def _some(items: Sequence[str]) -> str:
    more = f" and {len(items) - _LISTED:,} more" if items[_LISTED:] else ""
    return ", ".join(items[:_LISTED]) + more


def _status(side: _Side) -> str:
    if side.fault:
        return f"faults at {side.fault}"
    names = " or ".join(dict.fromkeys(f"`{move.partition(' ')[0]}`" for move in side.legal))
    return f"waits for {f'seat {side.mover}' if side.mover else 'chance'} to {names}" if names else "has ended"


def _offers(side: _Side, other: _Side) -> str:
    only = [f"`{side.version.playable.labels.shown(move)}`" for move in side.legal if move not in other.legal]
    missing = next((move for move in other.legal if move not in side.legal), None)
    refused = [side.refusal(missing, other.version.playable.labels.shown(missing))] if missing else []
    return "; ".join(([f"allows {_some(only)}"] if only else []) + refused)


def _fates(result: GameResult) -> str:
    if set(result.outcomes) == {"drawn"}:
        return "calls it a draw"
    seats = " and ".join(f"seat {seat}" for seat, outcome in enumerate(result.outcomes, 1) if outcome != "lost")
    return f"has {seats} share first place" if "drawn" in result.outcomes else f"gives the win to {seats or 'nobody'}"


def _pays(result: GameResult) -> str:
    return f"pays {', '.join(map(str, result.payoffs))}" if result.payoffs else "states no payoffs"


def _decided(result: GameResult) -> str:
    if result.tie_break:
        return f"breaks the tie by `{result.tie_break}`"
    return _DECIDED.get(result.decided_by, f"decides it by the rule `{result.decided_by}`")


def _contrast_ends(old: Position, new: Position) -> tuple[Any, str, str] | None:
    before, after = old.result, new.result
    assert before and after
    aspects = (
        ("winners", _fates(before), _fates(after)),
        ("payoffs", _pays(before), _pays(after)),
        ("ending", f"ends by the rule `{old.ended_by}`", f"ends by the rule `{new.ended_by}`"),
        ("winners", _decided(before), _decided(after)),
    )
    return next((one for one in aspects if one[1] != one[2]), None)


def _contrast(old: _Side, new: _Side) -> tuple[Any, str, str] | None:
    """What differs, and what each version does. Where both fault, neither has a game to compare."""
    if old.fault or new.fault:
        return None if old.fault and new.fault else ("fault", _status(old), _status(new))
    if bool(old.legal) != bool(new.legal):
        return "ending", _status(old), _status(new)
    if old.rested and new.rested and old.scores != new.scores:
        words = "has scores so far of" if old.legal else "has final scores of"
        was, now = (f"{words} {', '.join(map(str, side.scores))}" for side in (old, new))
        return "scores", was, now
    for name in (one for one in old.points if one in new.points) if old.rested and new.rested else ():
        if old.points[name] != new.points[name]:
            was, now = (f"scores `{name}` as {', '.join(map(str, side.points[name]))}" for side in (old, new))
            return "scores", was, now
    if old.mover != new.mover:
        return "mover", _status(old), _status(new)
    if old.legal.keys() != new.legal.keys():
        return "moves", _offers(old, new), _offers(new, old)
    if not old.legal:
        return _contrast_ends(old.position, new.position)
    if not old.mover and (old.version.uneven[old.stepper.cells[PAUSE]] or new.version.uneven[new.stepper.cells[PAUSE]]):
        if old.weights() == new.weights():
            return None
        before, after = old.position.chances(), new.position.chances()
        if changed := [move for move in before if before[move] != after[move]]:
            was, now = (_some([f"`{move}` {odds[move]}" for move in changed]) for odds in (before, after))
            return "chances", f"has the chances {was}", f"has the chances {now}"
    return None
