"""Runs the scenario of an example or an odds table: its given position, its moves and what it expects."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fuzznet_rules.engine.game import Engine, cells_of
from fuzznet_rules.engine.misspelling import misspelling
from fuzznet_rules.engine.notation import IllegalMove
from fuzznet_rules.engine.replay import Replay, replay
from fuzznet_rules.ir.interpret import RuleFault, evaluate, execute, write
from fuzznet_rules.ir.lower import Lowered
from fuzznet_rules.ir.lowering.values import Members, Scalar, Value
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.source import Span


@dataclass
class Run:
    """`given` holds the cells of the given position, at rest. `failure` is the first thing that went wrong."""

    given: tuple[int, ...] | None = None
    game: Replay = field(default_factory=lambda: Replay(None))
    failure: tuple[Span, str] | None = None


def given_cells(engine: Engine, given: s.Body, names: Mapping[str, Value] | None = None) -> list[int]:
    cells = engine.machine.blank()
    execute(engine.lowered.given(given, names), cells, {})
    return cells


def run_scenario(engine: Engine, scenario: s.Scenario, names: Mapping[str, Value] | None = None) -> Run:
    run = Run()
    try:
        if scenario.given is None:
            run.game.start = engine.start()
        else:
            cells = given_cells(engine, scenario.given, names)
            run.given = tuple(cells)
            run.game.start = engine.position(cells, [])
        for event in scenario.events:
            if complaint := _happen(engine, run.game, event, names):
                run.failure = (event.span, complaint)
                break
    except RuleFault as fault:
        run.failure = (fault.site.span, fault.site.describe(fault.value))
    return run


def _happen(engine: Engine, game: Replay, event: s.Move | s.Expect, names: Mapping[str, Value] | None) -> str | None:
    position = game.last
    assert position is not None
    if isinstance(event, s.Expect):
        return _unmet(engine.lowered, event.condition, cells_of(position), names)
    played = replay(engine, [event.text], position)
    if isinstance(played.problem, RuleFault):
        raise played.problem
    if event.refused:
        if played.problem:
            return misspelling(engine.lowered, event.text)
        return f"`{event.text}` should be refused, but it is legal"
    game.steps += played.steps
    return str(played.problem) if isinstance(played.problem, IllegalMove) else None


def _unmet(lowered: Lowered, expr: s.Expr, cells: tuple[int, ...], names: Mapping[str, Value] | None) -> str | None:
    if evaluate(lowered.expression(expr, names), cells):
        return None
    if isinstance(expr, s.Binary) and expr.operator == "and":
        return _unmet(lowered, expr.left, cells, names) or _unmet(lowered, expr.right, cells, names)
    complaint = f"expected `{' '.join(expr.span.text.split())}`"
    compares = isinstance(expr, s.Binary) and expr.operator in ("==", "!=", "<", "<=", ">", ">=")
    if compares and isinstance(expr, s.Binary) and isinstance(lowered.value(expr.left, names), Scalar | Members):
        found = write(lowered.live_text(s.Template(expr.span, (expr.left,)), names), cells)
        return f"{complaint}, but the left side is {found}"
    return complaint
