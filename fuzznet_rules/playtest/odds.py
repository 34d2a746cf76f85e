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
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import compile_game, scenario_variant
from fuzznet_rules.playtest.best_play import TooManyPositions, best_chance


def fraction_text(chance: Fraction) -> str:
    return f"{chance.numerator}/{chance.denominator}"


class Entry(BaseModel):
    values: Annotated[dict[str, SettingValue], Field(serialization_alias="for")]
    probability: Annotated[Fraction, PlainSerializer(fraction_text)]


class OddsTable(BaseModel):
    name: str
    title: str
    edition: str
    players: int
    settings: dict[str, SettingValue]
    axes: list[str]
    entries: list[Entry]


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
) -> OddsTable:
    """The last three arguments take the place of what the table pins."""
    asked = scenario_variant(rules, odds, players, settings, edition)
    compiled = compile_game(rules, asked, "odds")
    playable, fast = Playable(compiled), open_backend(compiled.program)

    def entry(names: Names) -> Entry:
        values = {name: value.as_setting() for name, value in names.items()}
        where = "".join(f", with {name} = {setting_text(value)}" for name, value in values.items())
        run, goal = run_scenario(playable, odds.scenario, names), compiled.queries.goal(odds, names)
        if run.failure:
            raise ScenarioFailed(run.failure[0], run.failure[1] + where)
        position = run.game.last
        assert position is not None
        cells = cells_of(position)
        try:
            chance = Fraction(evaluate(goal, cells)) if position.is_over else best_chance(fast, cells, goal)
        except TooManyPositions:
            message = f"the rest of this turn has too many positions to work out exactly{where}"
            raise error("too-large", message, odds.name.span, "`play` further into the turn") from None
        return Entry(values=values, probability=chance)

    return OddsTable(
        name=odds.name.text,
        title=compiled.queries.text(odds.title),
        edition=asked.edition,
        players=asked.players,
        settings=dict(compiled.variant.settings),
        axes=[binder.name.text for binder in odds.each],
        entries=list(map(entry, compiled.queries.instances(odds.each))),
    )
