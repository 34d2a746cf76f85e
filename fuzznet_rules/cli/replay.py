"""`fuzznet replay`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fuzznet_rules.cli import options
from fuzznet_rules.cli.terminal import say, say_json, show_diagnostics
from fuzznet_rules.engine.game import Position
from fuzznet_rules.engine.notation import IllegalMove
from fuzznet_rules.ir.variant import parse_assignments
from fuzznet_rules.language.diagnostics import Diagnostic
from fuzznet_rules.language.files import read_source
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.language.source import Span

if TYPE_CHECKING:
    from fuzznet_rules.engine.replay import Step


def step_line(number: int, step: "Step") -> str:
    return f"{number:>4}. {step.who}: {step.move}" + (f"  ({'; '.join(step.changes)})" if step.changes else "")


def standing(position: Position) -> str:
    scores = "Scores: " + ", ".join(f"seat {seat} has {points}" for seat, points in enumerate(position.scores, 1))
    if not position.is_over:
        return (
            f"The game is not over: {f'seat {position.player}' if position.player else 'chance'} is to move. {scores}."
        )
    *others, last = position.winners
    result = f"seats {', '.join(map(str, others))} and {last} share the win" if others else f"seat {last} wins"
    return f"The game is over: {result}. {scores}."


def refuse(where: Span, refusal: IllegalMove) -> typer.Exit:
    """Reports a record's illegal move."""
    related = ((refusal.span, "this is the rule"),) if refusal.span else ()
    show_diagnostics([Diagnostic("illegal-move", str(refusal), where, related=related)])
    return typer.Exit(1)


def replay(
    record: Annotated[Path, typer.Argument(metavar="RECORD", help="A game record.")],
    rules: options.Rules = options.DEFAULT_RULES,
    edition: options.Edition = None,
    players: options.Players = None,
    settings: options.Settings = None,
    output: options.Output = options.Format.text,
    html: Annotated[
        Path | None, typer.Option("--html", metavar="FILE", help="Also write a page that steps through the game.")
    ] = None,
) -> None:
    """Play a recorded game through the rules, and say what each move changed. Options override its header lines."""
    from fuzznet_rules.engine import replay as replaying
    from fuzznet_rules.engine.records import ReplayReport, parse_record

    located = parse_record(read_source(record))
    asked = {"edition": edition, "players": players, "set": settings}
    update = {name: value for name, value in asked.items() if value is not None and name != "set"}
    update_settings = {"settings": located.record.settings | parse_assignments(settings or [])}
    located = replace(
        located,
        record=located.record.model_copy(update={**update, **update_settings}),
        headers={name: span for name, span in located.headers.items() if asked.get(name) is None},
    )
    engine = replaying.engine_for(read_rules(rules), located)
    game = replaying.replay(engine, located.record.moves)
    last = game.last
    if html:
        from fuzznet_rules.rulebook.viewer import write_page

        write_page(html, engine, record.name, game)
    if output is options.Format.json:
        report = ReplayReport(
            ok=game.problem is None,
            moves=[step.move for step in game.steps],
            is_over=bool(last and last.is_over),
            scores=last.scores if last else None,
            winners=last.winners if last else [],
            problem=str(game.problem) if game.problem else None,
        )
        say_json(report)
    else:
        for number, step in enumerate(game.steps, 1):
            say(step_line(number, step))
        if last and not game.problem:
            say(standing(last))
    if isinstance(game.problem, IllegalMove):
        raise refuse(located.moves[len(game.steps)], game.problem)
    if game.problem:
        raise game.problem
