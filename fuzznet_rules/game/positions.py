"""Games and positions as outside programs see them."""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, lru_cache, partial
from os import PathLike
from typing import Any

from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.game.notation import Reader
from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir.results import GameResult
from fuzznet_rules.ir.secrets import ONLOOKER
from fuzznet_rules.ir.variant import SettingValue, variant
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import CompiledGame, compile_game
from fuzznet_rules.view.table.description import Table
from fuzznet_rules.view.table.plain_data import shown_data, state_data
from fuzznet_rules.view.table.seat import View

_MOST_KEPT = 10_000
"""The most moves that a position keeps. With more it lists them again when asked, so that a history stays small."""


class Playable:
    """A compiled game with what it takes to play it: its machine, its notation, and what can be seen of it."""

    def __init__(self, compiled: CompiledGame) -> None:
        self.compiled = compiled
        self.program = compiled.program
        self.machine = Machine(self.program)
        self.reader = Reader(self.machine)
        self.identity = (compiled.variant, compiled.rules.digest)
        self.labels = self.reader.labels
        self.notation = lru_cache(maxsize=1 << 16)(self.program.notation)
        self._scores_fault = any(total.faults for total in self.program.totals)
        self._long_choice: tuple[tuple[int, ...], Sequence[int]] = (), ()

        self.view_of = cache(partial(View, compiled))
        """Gives a seat's view."""

    @property
    def view(self) -> View:
        """What somebody sees who is shown every secret."""
        return self.view_of(ONLOOKER)

    @cached_property
    def table(self) -> Table:
        return Table(self.compiled, self.view)

    def read(self, position: "Position", text: str) -> int:
        """The number of a legal move, however it was typed."""
        return self.reader.read(position._cells, position._moves, text)

    def start(self) -> "Position":
        return self.position(Stepper.at(self.machine).set_up())

    def advance(self, position: "Position", move: int) -> tuple["Position", tuple[int, ...]]:
        """The position after a legal move, and the rest on the way there if the move finished a turn or the set-up."""
        stepper = Stepper(self.machine, list(position._cells))
        if log := self.compiled.narration.log:
            stepper.cells[log.length.base] = 0
        rest = () if stepper.play(move).legal else tuple(stepper.cells)
        return self.position(stepper, position._rest), rest

    def position(self, stepper: Stepper, rest: Sequence[int] = ()) -> "Position":
        """The position in which the stepper's next move is to be made."""
        rest = tuple(stepper.cells) if self._scores_fault and not stepper.legal else rest
        moves, tidied = stepper.go_on().legal, self.machine.tidy(stepper.cells)
        if len(moves) <= _MOST_KEPT:
            return Position(self, tidied, moves, rest)
        self._long_choice = tidied, array("q", moves)
        return Position(self, tidied, None, rest)

    def long_choice(self, cells: tuple[int, ...]) -> Sequence[int]:
        if (last := self._long_choice)[0] != cells:
            last = self._long_choice = cells, array("q", self.machine.moves(cells))
        return last[1]


@dataclass(frozen=True)
class SeatView:
    """What one seat sees of a position. Two positions that look the same to it have equal views."""

    seat: int
    player: int | None
    """The seat to move. None when chance moves or the game is over."""
    state: dict[str, Any]
    """The state by name, and then by seat and key. What the seat can't see is left out, but for a pile, which is then
    its number of cards."""
    shown: list[tuple[str, Any]]
    """What the rules have shown the seat since the last move."""
    scores: list[int | None]
    """Each seat's score, with None for a score that depends on a secret, until the game is over."""
    in_play: list[int]
    moves: list[str]
    """The legal moves. Empty unless it is this seat's move."""


class Position:
    """An immutable state of a game, at a choice or at the end. Get the first from `Game.start`."""

    __slots__ = ("_cells", "_kept", "_playable", "_rest")

    def __init__(
        self, playable: Playable, cells: tuple[int, ...], moves: Sequence[int] | None, rest: Sequence[int] = ()
    ) -> None:
        """`rest` holds the cells at the last rest, where the scores can fault."""
        self._playable, self._cells, self._kept, self._rest = playable, cells, moves, rest

    @property
    def _moves(self) -> Sequence[int]:
        return self._playable.long_choice(self._cells) if self._kept is None else self._kept

    @property
    def is_over(self) -> bool:
        return self._kept is not None and not self._kept

    @property
    def player(self) -> int | None:
        """The seat to move, from 1. None when chance moves or the game is over."""
        return None if self.is_over else self._playable.machine.actor(self._cells) or None

    @property
    def scores(self) -> list[int]:
        """Each seat's score, as if the game ended now. Within a turn, a line that can't be worked out counts as 0."""
        if self._rest or self.is_over:
            self._playable.view.totals(self._rest or self._cells)  # Between turns, a fault is a fault.
        return self._playable.view.scores_so_far(self._cells)

    @property
    def result(self) -> GameResult | None:
        """Who won, drew and lost, what each is paid, and what decided. None until the game is over."""
        return self._playable.program.result.at(self._cells) if self.is_over else None

    @property
    def winners(self) -> list[int]:
        """The seats that won or drew. Empty until the game is over."""
        return self._playable.program.result.winners(self._cells) if self.is_over else []

    @property
    def payoffs(self) -> list[int]:
        """Each seat's payoff. Empty until the game is over, and if the rules state none."""
        return self._playable.program.result.paid(self._cells) if self.is_over else []

    def view(self, seat: int) -> SeatView:
        """What one seat sees. Everything else about a position is the referee's, and gives its secrets away."""
        program, cells = self._playable.program, self._cells
        if seat not in range(1, program.players + 1):
            raise ValueError(f"there is no seat {seat!r}; they run from 1 to {program.players}")
        view, out = self._playable.view_of(seat), program.seating and program.seating.eliminated
        return SeatView(
            seat,
            self.player,
            state_data(program, seat, cells),
            shown_data(program, seat, cells),
            [score if view.sees_score(at, cells) else None for at, score in enumerate(self.scores, 1)],
            [at + 1 for at in range(program.players) if not (out and cells[out.base + at])],
            self.moves() if self.player == seat else [],
        )

    @property
    def ended_by(self) -> str | None:
        """The name of the `end` rule that finished the game. None until it is over."""
        program = self._playable.program
        return program.endings[self._cells[program.ending.base] - 1].name if self.is_over else None

    def moves(self) -> list[str]:
        """The legal moves in notation, or the outcomes when chance moves."""
        return [self._playable.notation(move) for move in self._moves]

    def chances(self) -> dict[str, Fraction]:
        """The exact probability of each outcome. Empty unless chance moves."""
        if self.is_over or self.player is not None:
            return {}
        weights = [self._playable.machine.weight(self._cells, move) for move in self._moves]
        total = sum(weights)
        return {move: Fraction(weight, total) for move, weight in zip(self.moves(), weights, strict=True)}

    def play(self, move: str) -> "Position":
        """The position after `move`. Raises `IllegalMove`, or `RuleFault` if the rules break their own limits."""
        return self._playable.advance(self, self._playable.read(self, move))[0]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Position):
            return NotImplemented
        return self._cells == other._cells and self._playable.identity == other._playable.identity

    def __hash__(self) -> int:
        return hash(self._cells)

    def __copy__(self) -> "Position":
        return self

    def __deepcopy__(self, memo: object) -> "Position":
        return self

    def __repr__(self) -> str:
        turn = "over" if self.is_over else f"seat {self.player} to move" if self.player else "chance to move"
        return f"<Position: {turn}>"


def cells_of(position: Position) -> tuple[int, ...]:
    """For the toolkit's own use: what pictures and formulas are evaluated on."""
    return position._cells


def legal_moves(position: Position) -> tuple[Playable, Sequence[int]]:
    """For the toolkit's own use: the moves as numbers, with the engine that they belong to."""
    return position._playable, position._moves


class Game:
    """One edition of a rule set, for one player count and choice of settings. Get one from `load`."""

    def __init__(self, playable: Playable) -> None:
        self._playable = playable

    @property
    def title(self) -> str:
        return self._playable.compiled.rules.title

    @property
    def edition(self) -> str:
        return self._playable.compiled.variant.edition

    @property
    def players(self) -> int:
        return self._playable.program.players

    def start(self) -> Position:
        return self._playable.start()

    def __repr__(self) -> str:
        return f"<Game: {self.title}, {self._playable.compiled.variant}>"


def load(
    path: str | PathLike[str] = "spec",
    edition: str | None = None,
    players: int | None = None,
    settings: Mapping[str, SettingValue] | None = None,
) -> Game:
    """Reads a folder of rule files, or one file. Raises `RulesError` if they, or the other arguments, are invalid."""
    rules = read_rules(path)
    return Game(Playable(compile_game(rules, variant(rules, edition, players, settings))))
