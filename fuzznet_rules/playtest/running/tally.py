"""What is counted over games. It is all whole numbers, so batches add up to the same totals in any order."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from fuzznet_rules.ir import build
from fuzznet_rules.ir.candidates import mask
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.program import Program
from fuzznet_rules.ir.results import DealtSide, Decider, ResultFormulas
from fuzznet_rules.lowering import CompiledGame

Topic = Literal[
    "moves", "turns", "result", "decider", "ending", "tie_break", "total", "line", "measure", "peak", "asked", "met",
    "payoff", "team", "side", "margin",
]  # fmt: skip
Notable: TypeAlias = Literal["cut-off", "longest", "closest", "matching"]
MOST_SAVED: dict[Notable, int] = {"cut-off": 3, "longest": 3, "closest": 3, "matching": 20}
ABSENT = -1
IN_GROUPS = ("side", "payoff", "turns")
"""What is counted in each group besides the result."""


class Column(NamedTuple):
    """One figure of a finished game. `result` is a packed `Placing`; `peak` is a measure's highest between turns;
    `asked` is a formula from the command line, and `met` whether the condition for saving ever held. `team` is a team's
    total, under its first seat. `side` is the best fate on a dealt side, or `ABSENT`. `margin` is the winners' lead in
    points, or `ABSENT` if the points didn't decide."""

    topic: Topic
    number: int = 0
    """Which scoring line, measure, formula or dealt side. A tally keeps `result` apart by line-up."""
    seat: int = 0


class Placing(NamedTuple):
    """The fates of all the seats: a bit for each that didn't lose, and whether those drew or else won."""

    leaders: int
    is_drawn: bool

    @classmethod
    def unpacked(cls, figure: int) -> "Placing":
        return cls(figure >> 1, bool(figure & 1))


class GroupKey(NamedTuple):
    """Games in which one of a measure's parts had a value, or in which a seat made a move."""

    grouping: int
    part: int
    value: int


def _fate_of(side: DealtSide, result: ResultFormulas) -> Expr:
    best: Expr = build.const(ABSENT)
    for is_member, fate in zip(side.members, result.fates, strict=True):
        best = build.binary("max", best, build.choose(is_member, fate, build.const(ABSENT)))
    return best


def _winning_margin(program: Program) -> Expr:
    """How far the winners' total is ahead of that of their best rival who is still in play. It is 0 for a tie."""
    contest, result, out = program.contest, program.result, program.seating and program.seating.eliminated
    points = {
        side: build.scale(contest.compared[side[0] - 1], -1 if contest.lowest_wins else 1) for side in contest.sides
    }
    least = build.const(min(one.low for one in points.values()))
    winners, rivals = [], []
    for side, own in points.items():
        leads = result.leaders[side[0] - 1]
        is_out = build.every(build.load(out, build.const(seat - 1)) for seat in side) if out else build.FALSE
        winners.append(build.choose(leads, own, least))
        rivals.append(build.choose(build.some((leads, is_out)), least, own))
    lead = build.subtract(build.extreme("max", winners), build.extreme("max", rivals))
    tied = build.choose(result.is_decided_by(Decider.TIE_BREAK, Decider.LEVEL), build.const(0), build.const(ABSENT))
    return build.choose(result.is_decided_by(Decider.TOTAL), lead, tied)


def closing_figures(compiled: CompiledGame) -> dict[Column, Expr]:
    """What can be read from the last position. The result comes first."""
    program, contest, result = compiled.program, compiled.program.contest, compiled.program.result
    figures = {
        Column("result"): mask((result.is_drawn, *result.leaders)),
        Column("decider"): result.decider,
        Column("ending"): build.load(program.ending),
        Column("tie_break"): result.deciding_line,
    }
    figures |= {Column("side", at): _fate_of(side, result) for at, side in enumerate(result.dealt_sides)}
    figures |= {Column("payoff", 0, seat): paid for seat, paid in enumerate(result.payoffs, 1)}
    figures |= {Column("team", 0, one.seats[0]): contest.compared[one.seats[0] - 1] for one in contest.teams}
    figures |= {Column("total", 0, seat): total for seat, total in enumerate(program.totals, 1)}
    if len(contest.sides) > 1 and Decider.TOTAL in result.deciders:
        figures[Column("margin")] = _winning_margin(program)
    for number, line in enumerate(program.score_lines):
        figures |= {Column("line", number, seat): points for seat, points in enumerate(line.points, 1)}
    figures |= {Column("measure", number): measure.value for number, measure in enumerate(program.measures)}
    return figures | {Column("asked", number): measure.value for number, measure in enumerate(compiled.asked)}


@dataclass
class Tally:
    games: int = 0
    cut_off: int = 0
    uses: Counter[tuple[int, int]] = field(default_factory=Counter)
    """Moves played in all games, by seat (0 for chance) and kind of move."""
    columns: defaultdict[Column, Counter[int]] = field(default_factory=lambda: defaultdict(Counter))
    """How many finished games had each value."""
    groups: defaultdict[GroupKey, defaultdict[Column, Counter[int]]] = field(
        default_factory=lambda: defaultdict(_columns)
    )
    """The result and all that is `IN_GROUPS`, over each group's games."""
    notable: defaultdict[Notable, list[tuple[int, ...]]] = field(default_factory=lambda: defaultdict(list))
    """The games most worth saving first. Each is what it is ranked by, and then its number."""
    payoffs: Counter[tuple[int, tuple[int, ...]]] = field(default_factory=Counter)
    """Finished games by line-up and all the seats' payoffs, where different bots are paid."""
    cards: Counter[tuple[int, int]] = field(default_factory=Counter)
    """In a study of cards: by what is counted, and the card's place in its kind."""
    matching: int = 0
    searches: int = 0
    """In a game with secrets, the moves that tree search thought about."""
    by_view_alone: int = 0
    """How many of the `searches` found no guess that fits the seat's whole history."""

    @property
    def finished(self) -> int:
        return self.games - self.cut_off

    def note(self, kind: Notable, *games: tuple[int, ...]) -> None:
        self.notable[kind] = sorted([*self.notable[kind], *games])[: MOST_SAVED[kind]]

    def add(self, other: "Tally") -> None:
        self.games += other.games
        self.cut_off += other.cut_off
        self.matching += other.matching
        self.searches += other.searches
        self.by_view_alone += other.by_view_alone
        self.uses.update(other.uses)
        self.payoffs.update(other.payoffs)
        self.cards.update(other.cards)
        pairs = [(self.groups[key], columns) for key, columns in other.groups.items()]
        for own, columns in [(self.columns, other.columns), *pairs]:
            for column, counts in columns.items():
                own[column].update(counts)
        for kind, games in other.notable.items():
            self.note(kind, *games)


def _columns() -> defaultdict[Column, Counter[int]]:
    return defaultdict(Counter)
