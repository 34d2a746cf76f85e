"""Works out the odds tables that the rule files declare."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Literal

from pydantic import BaseModel, Field, PlainSerializer

from fuzznet_rules.backends.choosing import open_backend
from fuzznet_rules.game.positions import Playable, cells_of
from fuzznet_rules.game.scenarios import run_scenario
from fuzznet_rules.ir.constants import Names
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.ir.variant import SettingValue, setting_text
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, error
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import compile_game, scenario_variant
from fuzznet_rules.playtest.best_play import best_chance
from fuzznet_rules.playtest.position_graph import BlindChoice, TooManyPositions, map_positions

MEMORY = 1000
"""In MB."""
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
    """How far off it can be at most. An exact fraction has none."""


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
        """For percentages. Over many turns, edges are small."""
        return 1 if self.reach == "turn" else 2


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


def work_out(
    rules: RuleSet,
    odds: s.Odds,
    players: int | None = None,
    settings: Mapping[str, SettingValue] | None = None,
    edition: Edition | None = None,
    reach: s.Reach | None = None,
    memory: int = MEMORY,
) -> OddsTable:
    """The optional arguments take the place of what the table says."""
    reach = reach or odds.reach
    asked = scenario_variant(rules, odds, players, settings, edition)
    compiled = compile_game(rules, asked, "odds")
    playable, fast = Playable(compiled), open_backend(compiled.program)

    def entry(names: Names) -> Entry:
        values = {name: value.as_setting() for name, value in names.items()}
        where = "".join(f", with {name} = {setting_text(value)}" for name, value in values.items())
        run = run_scenario(playable, odds.scenario, names)
        if run.failure:
            raise ScenarioFailed(run.failure[0], run.failure[1] + where)
        position = run.game.last
        assert position is not None
        cells = cells_of(position)
        assert compiled.program.mover
        mover = cells[(compiled.program.mover if position.is_over else compiled.program.to_move).base] or 1
        goal = compiled.queries.goal(odds, names, mover)
        if position.is_over:
            return Entry(values=values, probability=Fraction(evaluate(goal, cells)))
        try:
            graph = map_positions(fast, cells, goal, reach, memory * 10**6)
        except BlindChoice as blind:
            message = f"a player has a choice to make{where}, and best play can't be worked out in a game with secrets"
            advice = "make the choices with `play`, so that only chance is left, or estimate it with `fuzznet simulate`"
            related = ((blind.args[0], "this is the choice"),)
            raise RulesError(Diagnostic("no-odds", message, odds.name.span, advice, related)) from None
        except TooManyPositions as full:
            what = "the rest of this turn has" if reach == "turn" else "what lies ahead has"
            limit = f"{memory:,} MB" if fast.native or reach == "turn" else "the Python engine"
            message = f"{what} over {full.args[0]:,} positions, which is too many for {limit}{where}"
            advice = "start later with `given` or `play`, shrink the game with `setting`, or raise --memory"
            raise error("too-large", message, odds.name.span, advice) from None
        side = compiled.program.contest.side_of(mover)[0]
        low, high = best_chance(fast, graph, side, must_be_exact=reach == "turn")
        if high - low > 2 * WIDEST_MARGIN or low == 0 < high:
            message = f"this chance can only be said to lie between {float(low):.2g} and {float(high):.2g}{where}"
            raise error("too-large", message, odds.name.span, "it turns on very long or very unlikely runs of play")
        chance = low if low == high else Fraction(round((low + high) / 2 * 10**14), 10**14)
        return Entry(values=values, probability=chance, margin=float(max(chance - low, high - chance)))

    entries = list(map(entry, compiled.queries.instances(odds.each)))
    return OddsTable(
        name=odds.name.text,
        title=compiled.queries.text(odds.title),
        edition=asked.edition,
        players=asked.players,
        settings=dict(compiled.variant.settings),
        axes=[binder.name.text for binder in odds.each],
        entries=entries,
        reach=reach,
        note=_ONE_TURN if reach == "turn" and entries and not any(one.probability for one in entries) else None,
    )
