"""Games and positions as outside programs see them."""

from array import array
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from os import PathLike

from fuzznet_rules.engine.machine import Cells, Machine
from fuzznet_rules.engine.notation import Reader
from fuzznet_rules.engine.python_source import compile_expressions
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.ir.lower import Lowered
from fuzznet_rules.ir.variant import SettingValue, variant
from fuzznet_rules.language.ruleset import read_rules

_MOST_KEPT = 10_000
"""A position with more moves than this lists them again when asked, so that a game's history stays small."""


class Engine:
    """A lowered variant with its engine. Unlike `Machine`, it plays on through rests, and speaks notation."""

    def __init__(self, lowered: Lowered) -> None:
        self.lowered = lowered
        self.program = lowered.program
        self.machine = Machine(self.program)
        self.reader = Reader(self.machine)
        self.identity = (lowered.variant, lowered.rules.digest)
        self.notations: dict[int, str] = {}
        self._long_choice: tuple[tuple[int, ...], Sequence[int]] = (), ()

    @cached_property
    def totals(self) -> Callable[[Sequence[int]], tuple[int, ...]]:
        return compile_expressions(*self.program.totals)

    def notation(self, move: int) -> str:
        if move not in self.notations:
            self.notations[move] = self.program.notation(move)
        return self.notations[move]

    def spelling(self, position: "Position", text: str) -> str:
        """A legal move, however it was typed, in notation."""
        return self.notation(self.reader.read(position._cells, position._moves, text))

    def start(self) -> "Position":
        cells = self.machine.blank()
        return self.position(cells, self.machine.start(cells))

    def advance(self, position: "Position", text: str) -> tuple["Position", bool]:
        """The position after a move, and whether the move finished a turn or the set-up."""
        cells = list(position._cells)
        moves = self.machine.play(cells, self.reader.read(cells, position._moves, text))
        return self.position(cells, moves), not moves

    def position(self, cells: Cells, moves: list[int]) -> "Position":
        """`moves` are those that the machine returned on reaching `cells`."""
        if not moves and not self.machine.is_over(cells):
            moves = self.machine.resume(cells)
        tidied = self.machine.tidy(cells)
        if len(moves) <= _MOST_KEPT:
            return Position(self, tidied, moves)
        self._long_choice = tidied, array("q", moves)
        return Position(self, tidied, None)

    def long_choice(self, cells: tuple[int, ...]) -> Sequence[int]:
        if (last := self._long_choice)[0] != cells:
            last = self._long_choice = cells, array("q", self.machine.moves(cells))
        return last[1]


class Position:
    """An immutable state of a game, at a choice or at the end. Get the first from `Game.start`."""

    __slots__ = ("_cells", "_engine", "_kept")

    def __init__(self, engine: Engine, cells: tuple[int, ...], moves: Sequence[int] | None) -> None:
        self._engine = engine
        self._cells = cells
        self._kept = moves

    @property
    def _moves(self) -> Sequence[int]:
        return self._engine.long_choice(self._cells) if self._kept is None else self._kept

    @property
    def is_over(self) -> bool:
        return self._kept is not None and not self._kept

    @property
    def player(self) -> int | None:
        """The seat to move, from 1. None when chance moves or the game is over."""
        return None if self.is_over else self._engine.machine.actor(self._cells) or None

    @property
    def scores(self) -> list[int]:
        """By seat, as if the game ended now. Until it is over, a line that can't be worked out counts as 0."""
        try:
            return list(self._engine.totals(self._cells))
        except RuleFault:
            if self.is_over:
                raise
        lines = self._engine.program.score_lines
        return [
            sum(_or_nothing(line.points[at], self._cells) for line in lines)
            for at in range(self._engine.program.players)
        ]

    @property
    def winners(self) -> list[int]:
        """Seats. Empty until the game is over."""
        leaders = self._engine.program.leaders if self.is_over else ()
        return [seat for seat, leads in enumerate(leaders, 1) if evaluate(leads, self._cells)]

    @property
    def ended_by(self) -> str | None:
        """The name of the `end` rule that finished the game. None until it is over."""
        program = self._engine.program
        return program.endings[self._cells[program.ending.base] - 1].name if self.is_over else None

    def moves(self) -> list[str]:
        """The legal moves in notation, or the outcomes when chance moves."""
        return [self._engine.notation(move) for move in self._moves]

    def chances(self) -> dict[str, Fraction]:
        """The exact probability of each outcome. Empty unless chance moves."""
        if self.is_over or self.player is not None:
            return {}
        weights = [self._engine.machine.weight(self._cells, move) for move in self._moves]
        total = sum(weights)
        return {move: Fraction(weight, total) for move, weight in zip(self.moves(), weights, strict=True)}

    def play(self, move: str) -> "Position":
        """The position after `move`. Raises `IllegalMove`, or `RuleFault` if the rules break their own limits."""
        return self._engine.advance(self, move)[0]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Position):
            return NotImplemented
        return self._cells == other._cells and self._engine.identity == other._engine.identity

    def __hash__(self) -> int:
        return hash(self._cells)

    def __copy__(self) -> "Position":
        return self

    def __deepcopy__(self, memo: object) -> "Position":
        return self

    def __repr__(self) -> str:
        turn = "over" if self.is_over else f"seat {self.player} to move" if self.player else "chance to move"
        return f"<Position: {turn}>"


def _or_nothing(points: Expr, cells: Sequence[int]) -> int:
    try:
        return evaluate(points, cells)
    except RuleFault:
        return 0


def cells_of(position: Position) -> tuple[int, ...]:
    """For the toolkit's own use: what pictures and formulas are evaluated on."""
    return position._cells


def legal_moves(position: Position) -> tuple[Engine, Sequence[int]]:
    """For the toolkit's own use: the moves as numbers, with the engine that they belong to."""
    return position._engine, position._moves


class Game:
    """One edition of a rule set, for one player count and choice of settings. Get one from `load`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    @property
    def title(self) -> str:
        return self._engine.lowered.rules.title

    @property
    def edition(self) -> str:
        return self._engine.lowered.variant.edition

    @property
    def players(self) -> int:
        return self._engine.program.players

    def start(self) -> Position:
        return self._engine.start()

    def __repr__(self) -> str:
        return f"<Game: {self.title}, {self._engine.lowered.variant}>"


def load(
    path: str | PathLike[str] = "spec",
    edition: str | None = None,
    players: int | None = None,
    settings: Mapping[str, SettingValue] | None = None,
) -> Game:
    """Reads a folder of rule files, or one file. Raises `RulesError` if they, or the other arguments, are invalid."""
    rules = read_rules(path)
    return Game(Engine(Lowered(rules, variant(rules, edition, players, settings))))
