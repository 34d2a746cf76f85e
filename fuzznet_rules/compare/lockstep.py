"""Plays one game in two versions at once, and says when a player could tell them apart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from fuzznet_rules.backends.buffers import BufferLayout
from fuzznet_rules.compare.report import Difference
from fuzznet_rules.game.notation import IllegalMove
from fuzznet_rules.game.positions import Playable, Position
from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.ir.program import PAUSE
from fuzznet_rules.ir.secrets import Veil
from fuzznet_rules.language.phrases import listed
from fuzznet_rules.view.plain_data import shown_data

_LISTED = 6
_FREE_TO_LIST, _LISTED_IN_A_MOVE = 500, 10
_FREE_TO_WEIGH, _WEIGHED_IN_A_MOVE = 20, 2
_SEEN_BY = {"all": "everybody", "owner": "its owner alone", "others": "all but its owner", "nobody": "nobody"}
_VEILS = {Veil.NOTHING: "all", Veil.ARGUMENTS: "only the name", Veil.ALL: "nothing"}


class Version:
    """It works on cells in place: building a `Position` for each move would halve the number of games tried."""

    def __init__(self, playable: Playable) -> None:
        self.playable = playable
        self.uneven = BufferLayout(playable.program).uneven
        secrets = playable.program.secrets
        self.shown = [*filter(None, [secrets.revealed]), *(one.array for one in secrets.showings)] if secrets else []


@dataclass(slots=True)
class _Side:
    version: Version
    stepper: Stepper
    legal: dict[str, int]
    mover: int = 0
    rested: bool = False
    scores: tuple[int, ...] = ()
    points: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """By scoring line."""
    fault: RuleFault | None = None

    def play(self, move: str | None) -> None:
        """None starts the game."""
        playable, stepper = self.version.playable, self.stepper
        try:
            self.rested = not (stepper.set_up() if move is None else stepper.play(self.legal[move])).legal
            if self.rested:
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

    def decided(self) -> str:
        program = self.version.playable.program
        line = evaluate(program.deciding_line, self.stepper.cells)
        return f"breaks the tie by `{program.tie_breaks[line - 1].name}`" if line else "breaks no tie"

    def result(self) -> str:
        """Of a game that is over."""
        if evaluate(self.version.playable.program.contest.is_drawn, self.stepper.cells):
            return "calls it a draw"
        return f"gives the win to {' and '.join(f'seat {seat}' for seat in self.position.winners) or 'nobody'}"

    def pays(self) -> str:
        payoffs = self.position.payoffs
        return f"pays {', '.join(map(str, payoffs))}" if payoffs else "states no payoffs"

    def sights(self) -> Iterator[tuple[Veil, list[str]]]:
        """For each seat, how much it saw of the last move, and what it has been shown since."""
        playable, cells = self.version.playable, self.stepper.cells
        is_shown = any(any(cells[array.cells]) for array in self.version.shown)
        for seat in range(1, playable.program.players + 1):
            shown = shown_data(playable.program, seat, cells) if is_shown else []
            yield playable.view_of(seat).veil(cells), sorted(_told(one) for _, one in shown)

    def refusal(self, move: str) -> str:
        try:
            self.version.playable.read(self.position, move)
        except IllegalMove as refused:
            return f"refuses `{move}`: {refused.reason}"
        return f"spells `{move}` differently"


class Pair:
    """`difference` is set as soon as there is one. The game can go on while there are `moves`."""

    def __init__(self, old: Version, new: Version) -> None:
        self._old, self._new = (_Side(version, Stepper.at(version.playable.machine), {}) for version in (old, new))
        self.played: list[str] = []
        self.movers: list[int | None] = []
        self.turn_starts: list[int] = []
        self.difference: Difference | None = None
        self._step(None)

    @property
    def moves(self) -> dict[str, int]:
        return {} if self.difference else self._old.legal

    @property
    def mover(self) -> int:
        """0 for chance."""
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
        twin.played, twin.movers, twin.turn_starts = self.played[:], self.movers[:], self.turn_starts[:]
        twin.difference = self.difference
        return twin

    def play(self, move: str) -> None:
        self.played.append(move)
        self.movers.append(self.mover or None)
        self._step(move)

    def _step(self, move: str | None) -> None:
        self._old.play(move)
        self._new.play(move)
        if self._old.rested:
            self.turn_starts.append(len(self.played))
        if found := _contrast(self._old, self._new) or _contrast_secrets(self._old, self._new, at_start=move is None):
            about, old, new = found
            faults = self._new.fault is not None
            self.difference = Difference(
                about=about, moves=self.played, movers=self.movers, old=old, new=new, new_faults=faults
            )


def _some(items: Sequence[str]) -> str:
    more = f" and {len(items) - _LISTED:,} more" if items[_LISTED:] else ""
    return ", ".join(items[:_LISTED]) + more


def _told(shown: object) -> str:
    return "{" + ", ".join(map(str, shown)) + "}" if isinstance(shown, list) else str(shown)


def _status(side: _Side) -> str:
    if side.fault:
        return f"faults at {side.fault}"
    names = " or ".join(dict.fromkeys(f"`{move.partition(' ')[0]}`" for move in side.legal))
    return f"waits for {f'seat {side.mover}' if side.mover else 'chance'} to {names}" if names else "has ended"


def _offers(side: _Side, other: _Side) -> str:
    only = [f"`{move}`" for move in side.legal if move not in other.legal]
    missing = next((move for move in other.legal if move not in side.legal), None)
    return "; ".join([f"allows {_some(only)}"] * bool(only) + ([side.refusal(missing)] if missing else []))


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
    if not old.legal and (was := old.result()) != (now := new.result()):
        is_together = any(side.version.playable.program.contest.is_cooperative for side in (old, new))
        if is_together or old.position.winners != new.position.winners:
            return "winners", was, now
    if not old.legal and (was := old.pays()) != (now := new.pays()):
        return "payoffs", was, now
    if not old.legal and (was := old.position.ended_by or "") != (now := new.position.ended_by or ""):
        return "ending", f"ends by the rule `{was}`", f"ends by the rule `{now}`"
    if not old.legal and (was := old.decided()) != (now := new.decided()):
        return "winners", was, now
    if not old.mover and (old.version.uneven[old.stepper.cells[PAUSE]] or new.version.uneven[new.stepper.cells[PAUSE]]):
        if old.weights() == new.weights():
            return None
        before, after = old.position.chances(), new.position.chances()
        if changed := [move for move in before if before[move] != after[move]]:
            was, now = (_some([f"`{move}` {odds[move]}" for move in changed]) for odds in (before, after))
            return "chances", f"has the chances {was}", f"has the chances {now}"
    return None


def _contrast_secrets(old: _Side, new: _Side, *, at_start: bool) -> tuple[Any, str, str] | None:
    """As `_contrast`, for what each seat is allowed to see."""
    programs = old.version.playable.program, new.version.playable.program
    if old.fault or new.fault or not any(program.secrets for program in programs):
        return None
    if at_start:
        before, after = (
            {one.name: one.seen_by for one in program.arrays if one.role == "state" and one.shape != "order"}
            for program in programs
        )
        if name := next((name for name in before if before[name] != after.get(name, before[name])), None):
            return (
                "secrets",
                f"has `{name}` seen by {_SEEN_BY[before[name]]}",
                f"has it seen by {_SEEN_BY[after[name]]}",
            )
    for seat, ((veil, shown), (new_veil, newly_shown)) in enumerate(zip(old.sights(), new.sights(), strict=True), 1):
        if veil != new_veil:
            was, now = (f"lets seat {seat} see {_VEILS[one]} of the last move" for one in (veil, new_veil))
            return "secrets", was, now
        if shown != newly_shown:
            return "secrets", f"shows seat {seat} {listed(shown)}", f"shows seat {seat} {listed(newly_shown)}"
    return None
