"""`fuzznet replay`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fuzznet_rules.cli import options
from fuzznet_rules.cli.terminal import say, say_json, show_diagnostics
from fuzznet_rules.engine.game import Engine, Position
from fuzznet_rules.ir.variant import parse_assignments, setting_text
from fuzznet_rules.language.characters import visible
from fuzznet_rules.language.files import read_source
from fuzznet_rules.language.ruleset import read_rules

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


def _headers(engine: Engine) -> list[str]:
    """Those that it takes to play the same game from the output."""
    rules, played = engine.lowered.rules, engine.lowered.variant
    lines = [f"edition: {played.edition}"] * (played.edition != rules.edition(None).name)
    lines += [f"players: {played.players}"] * (played.players != rules.player_counts[0])
    return lines + [f"set: {name}={setting_text(value)}" for name, value in played.settings]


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
    from fuzznet_rules.engine.recorded_game import open_record
    from fuzznet_rules.engine.records import ReplayReport

    source = read_source(record)
    recorded = open_record(read_rules(rules), source, edition, players, parse_assignments(settings or []))
    engine, game = recorded.engine, recorded.game
    show_diagnostics(recorded.warnings)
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
            problem=visible(str(game.problem)) if game.problem else None,
        )
        say_json(report)
    else:
        for line in _headers(engine):
            say(line)
        for number, step in enumerate(game.steps, 1):
            say(step_line(number, step))
        if last and not game.problem:
            say(standing(last))
    if recorded.refusal:
        show_diagnostics([recorded.refusal])
        raise typer.Exit(1)
    if game.problem:
        raise game.problem
