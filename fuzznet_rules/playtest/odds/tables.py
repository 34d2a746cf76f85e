"""Works out the odds tables that the rule files declare."""

from array import array
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Annotated, Literal

from pydantic import BaseModel, Field, PlainSerializer

from fuzznet_rules.backends.choosing import open_backend
from fuzznet_rules.backends.protocol import Backend
from fuzznet_rules.game.positions import Playable, cells_of
from fuzznet_rules.game.scenarios import run_scenario
from fuzznet_rules.ir.constants import Names
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.ir.variant import SettingValue, setting_text
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, error
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.phrases import listed
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import compile_game, scenario_variant
from fuzznet_rules.playtest.odds.best_play import Chance, best_chance
from fuzznet_rules.playtest.odds.goal_seats import GoalSeat, GoalSeats, Unclear, is_unwanted
from fuzznet_rules.playtest.odds.position_graph import (
    AGAINST,
    CHANCE,
    EITHER,
    FOR,
    MET,
    MISSED,
    BlindChoice,
    Mapped,
    Objective,
    PositionGraph,
    TooManyPositions,
    map_positions,
)

MEMORY = 1000
"""The default limit on memory, in MB."""
WIDEST_MARGIN = Fraction(1, 10**6)
REACH_WORDS = {
    "turn": "by the end of this turn",
    "go-again": "before play passes on",
    "game": "by the end of the game",
}
_ONE_TURN = (
    "This table looks one turn ahead, and the goal can't be met so soon. To look further, write "
    "`look ahead to the end` or `look ahead through go again` above its `goal`, or try --reach."
)


def fraction_text(chance: Fraction) -> str:
    return f"{chance.numerator}/{chance.denominator}"


class Entry(BaseModel):
    values: Annotated[dict[str, SettingValue], Field(serialization_alias="for")]
    probability: Annotated[Fraction, PlainSerializer(fraction_text)]
    margin: float = Field(default=0.0, exclude_if=lambda margin: not margin)
    """How far off the probability can be at most. An exact fraction has no margin."""
    by: str | None = Field(default=None, exclude_if=lambda by: not by)
    """Who plays for the goal, unless nobody has a choice, or no seat is named and it makes no difference."""


class OddsTable(BaseModel):
    name: str
    title: str
    edition: str
    players: int
    settings: dict[str, SettingValue]
    axes: list[str]
    entries: list[Entry]
    reach: s.Reach = "turn"
    note: str | None = None

    @property
    def places(self) -> int:
        """The decimal places for percentages. Over many turns, edges are small."""
        return 1 if self.reach == "turn" else 2

    @property
    def who_plays(self) -> str | None:
        """A sentence on who plays for the goal. Where that varies, it goes by one axis if one decides it."""
        entries = [entry for entry in self.entries if entry.by]

        def cases(axes: Sequence[str]) -> dict[str, set[str | None]]:
            found: dict[str, set[str | None]] = {}
            for entry in entries:
                where = listed(f"{axis} is {setting_text(entry.values[axis])}" for axis in axes)
                found.setdefault(f" where {where}" if axes else "", set()).add(entry.by)
            return found

        ways = map(cases, [[], *([axis] for axis in self.axes), self.axes])
        simplest = next(way for way in ways if all(len(who) == 1 for who in way.values()))
        who = "; ".join(f"{by}{where}" for where, [by] in simplest.items())
        return f"Playing for the goal: {who}. Any other player plays against it." if who else None


class OddsReport(BaseModel):
    format: Literal[1] = 1
    tables: list[OddsTable]


class ScenarioFailed(Exception):
    """A table's position can't be reached as it is written."""

    def __init__(self, span: Span, message: str) -> None:
        super().__init__(f"{span}: error[odds-failed]: {message}")


def declared_odds(rules: RuleSet, edition: str | None = None) -> list[s.Odds]:
    """All the tables, or those that are set in one edition."""
    tables = [one for one in rules.scenarios() if isinstance(one, s.Odds)]
    return [one for one in tables if edition is None or rules.edition_of(one) is rules.edition(edition)]


def _with_choosers(graph: PositionGraph, changes: Mapping[int, int]) -> PositionGraph:
    table = [changes.get(chooser, chooser) for chooser in (CHANCE, FOR, AGAINST, EITHER)]
    return graph._replace(chooser=array("q", map(table.__getitem__, graph.chooser)))


def _chance(backend: Backend, graph: PositionGraph, reach: s.Reach) -> Chance | None:
    """The goal's chance, or None if it turns on the moves of players who may be either for the goal or against it."""
    if EITHER not in graph.chooser:
        return best_chance(backend, graph, must_be_exact=reach == "turn")
    worst, best = (
        best_chance(backend, _with_choosers(graph, {EITHER: stance}), must_be_exact=reach == "turn")
        for stance in (AGAINST, FOR)
    )
    return None if best.low > worst.high else Chance(worst.low, best.high)


class _Solver:
    """Works out the entries of one table."""

    def __init__(self, playable: Playable, odds: s.Odds, reach: s.Reach, memory: int) -> None:
        self._playable, self._odds, self._reach, self._memory = playable, odds, reach, memory
        self._backend = backend = open_backend(playable.program)
        self._probe: Callable[[Expr], int] = cache(lambda expr: backend.add_probes([expr])[0])
        self.is_in_reach = False
        """Whether any play at all meets the goal, in an entry so far."""

    def _map(self, cells: Sequence[int], aim: Objective, where: str) -> Mapped:
        reach, span = self._reach, self._odds.name.span
        try:
            return map_positions(self._backend, self._probe, cells, aim, reach, self._memory * 10**6)
        except BlindChoice as blind:
            message = f"a player has a choice to make{where}, and best play can't be worked out in a game with secrets"
            advice = "make the choices with `play`, so that only chance is left, or estimate it with `fuzznet simulate`"
            related = ((blind.args[0], "this is the choice"),)
            raise RulesError(Diagnostic("no-odds", message, span, advice, related)) from None
        except TooManyPositions as full:
            what = "the rest of this turn has" if reach == "turn" else "what lies ahead has"
            limit = f"{self._memory:,} MB" if self._backend.native or reach == "turn" else "the Python engine"
            message = f"{what} over {full.args[0]:,} positions, which is too many for {limit}{where}"
            advice = "start later with `given` or `play`, shrink the game with `setting`, or raise --memory"
            raise error("too-large", message, span, advice) from None

    def _unclear(self, seat: GoalSeat | Unclear, where: str) -> RulesError:
        advice = "name them on a line above the goal, such as `by seat(1)`, `by me` or `by first_player`"
        if isinstance(seat, Unclear):
            message = f"it can't be told who plays for this table{where}: {seat.reason}"
        else:
            message = f"a player has a choice to make in set-up{where}, before it is settled who {seat.words} is"
            advice = "name a seat on a line above the goal, such as `by seat(1)`, or make the choice with `play`"
        return error("no-odds", message, (self._odds.by or self._odds.goal).span, advice)

    def _best_play(self, seats: GoalSeats, goal: Expr, cells: Sequence[int], where: str) -> tuple[Chance, str | None]:
        """The chance, and who plays for it."""
        seat = seats.find()
        aim = Objective(goal, seats.stances(seat), seats.standing(seat), [goal])
        graph, standings, has_choices = self._map(cells, aim, where)
        is_another = isinstance(seat, GoalSeat) and seat.is_inferred and not seats.is_to_move(seat)
        if has_choices and is_another and self._reach == "turn":
            # The rest of the turn can't change the goal, but may show that the seat has lost by it.
            graph, standings, _ = self._map(cells, aim._replace(watched=[goal, aim.standing]), where)
        self.is_in_reach |= bool(standings[MET])
        if isinstance(seat, GoalSeat) and is_unwanted(standings[MET], standings[MISSED]):
            seat = seats.if_unwanted(seat)
            changes = {FOR: EITHER, AGAINST: EITHER} if isinstance(seat, Unclear) else {FOR: AGAINST, AGAINST: FOR}
            graph = _with_choosers(graph, changes)
        if (chance := _chance(self._backend, graph, self._reach)) is None:
            raise self._unclear(seat, where)
        return chance, seats.words(seat) if has_choices and isinstance(seat, GoalSeat) else None

    def entry(self, names: Names) -> Entry:
        odds, compiled = self._odds, self._playable.compiled
        values = {name: value.as_setting() for name, value in names.items()}
        where = "".join(f", with {name} = {setting_text(value)}" for name, value in values.items())
        run = run_scenario(self._playable, odds.scenario, names)
        if run.failure:
            raise ScenarioFailed(run.failure[0], run.failure[1] + where)
        position = run.game.last
        assert position is not None
        seats = GoalSeats(compiled, odds, names, cells := cells_of(position))
        goal = compiled.queries.goal(odds, names, seats.me)
        if position.is_over:
            self.is_in_reach |= bool(is_met := evaluate(goal, cells))
            return Entry(values=values, probability=Fraction(is_met))
        (low, high), by = self._best_play(seats, goal, cells, where)
        if high - low > 2 * WIDEST_MARGIN or low == 0 < high:
            message = f"this chance can only be said to lie between {float(low):.2g} and {float(high):.2g}{where}"
            raise error("too-large", message, odds.name.span, "it turns on very long or very unlikely runs of play")
        chance = low if low == high else Fraction(round((low + high) / 2 * 10**14), 10**14)
        return Entry(values=values, probability=chance, margin=float(max(chance - low, high - chance)), by=by)


def work_out(
    rules: RuleSet,
    odds: s.Odds,
    players: int | None = None,
    settings: Mapping[str, SettingValue] | None = None,
    edition: Edition | None = None,
    reach: s.Reach | None = None,
    memory: int = MEMORY,
) -> OddsTable:
    """Works out an odds table. The optional arguments take the place of what the table says."""
    reach = reach or odds.reach
    asked = scenario_variant(rules, odds, players, settings, edition)
    compiled = compile_game(rules, asked, "odds")
    solver = _Solver(Playable(compiled), odds, reach, memory)
    entries = list(map(solver.entry, compiled.queries.instances(odds.each)))
    return OddsTable(
        name=odds.name.text,
        title=compiled.queries.text(odds.title),
        edition=asked.edition,
        players=asked.players,
        settings=dict(compiled.variant.settings),
        axes=[binder.name.text for binder in odds.each],
        entries=entries,
        reach=reach,
        note=_ONE_TURN if reach == "turn" and entries and not solver.is_in_reach else None,
    )
