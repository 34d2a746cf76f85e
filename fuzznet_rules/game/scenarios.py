"""Runs the scenario of an example or an odds table: its given position, its moves and what it expects."""

from dataclasses import dataclass, field
from itertools import count

from fuzznet_rules.game.misspelling import misspelling
from fuzznet_rules.game.notation import IllegalMove
from fuzznet_rules.game.positions import Playable, cells_of
from fuzznet_rules.game.replay import Replay, replay
from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir.constants import Names
from fuzznet_rules.ir.execution import execute
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.phrases import hyphenated
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Span


@dataclass
class ScenarioRun:
    """How a scenario went: the cells of its `given` position, at rest, and as `failure`, what first went wrong."""

    given: tuple[int, ...] | None = None
    game: Replay = field(default_factory=lambda: Replay(None))
    failure: tuple[Span, str] | None = None


def example_names(rules: RuleSet) -> dict[s.Example, str]:
    """What a record or a link calls each example whose given position it can start from."""
    names: dict[s.Example, str] = {}
    for example in (one for one in rules.scenarios() if isinstance(one, s.Example) and one.scenario.given is not None):
        stem = hyphenated(example.title.raw) or "example"
        candidates = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        names[example] = next(name for name in candidates if name not in names.values())
    return names


def given_cells(playable: Playable, given: s.Body, names: Names | None = None) -> list[int]:
    execute(playable.compiled.queries.given(given, names), cells := playable.machine.blank(), {})
    return cells


def run_scenario(playable: Playable, scenario: s.Scenario, names: Names | None = None) -> ScenarioRun:
    run, event = ScenarioRun(), None
    try:
        if scenario.given is None:
            run.game.start = playable.start()
        else:
            run.given = tuple(cells := given_cells(playable, scenario.given, names))
            run.game.start = playable.position(Stepper(playable.machine, cells))
        for event in scenario.events:
            if complaint := _happen(playable, run.game, event, names):
                number, of = _place_in_line(scenario, event)
                place = f"move {number} of {of} on this line, at column {event.span.column}: " if of > 1 else ""
                run.failure = (event.span, place + complaint)
                break
    except RuleFault as fault:
        cause = ""
        if isinstance(event, s.Move):
            number, of = _place_in_line(scenario, event)
            cause = f", after `{event.text}` ({f'move {number} of {of} ' if of > 1 else ''}at {event.span})"
        run.failure = (fault.site.span, fault.site.describe(fault.value) + cause)
    return run


def _place_in_line(scenario: s.Scenario, event: s.Move | s.Expect) -> tuple[int, int]:
    """Which of its line's moves the event is, from 1, and how many there are."""
    line = [one for one in scenario.events if one.span.line == event.span.line]
    return line.index(event) + 1, len(line)


def _happen(playable: Playable, game: Replay, event: s.Move | s.Expect, names: Names | None) -> str | None:
    position = game.last
    assert position is not None
    if isinstance(event, s.Expect):
        queries, cells = playable.compiled.queries, cells_of(position)
        holds = evaluate(queries.expression(event.condition, names), cells)
        return None if holds else queries.why_not(event.condition, True, cells, names)
    played = replay(playable, [event.text], position)
    if isinstance(played.problem, RuleFault):
        raise played.problem
    if event.refused:
        if played.problem:
            return misspelling(playable.compiled, event.text)
        return f"`{event.text}` should be refused, but it is legal"
    game.steps += played.steps
    return str(played.problem) if isinstance(played.problem, IllegalMove) else None
