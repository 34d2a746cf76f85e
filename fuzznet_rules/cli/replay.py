"""`fuzznet replay`."""

from pathlib import Path
from typing import Annotated

import typer

from fuzznet_rules.cli import options
from fuzznet_rules.cli.terminal import say, say_json, show_diagnostics, warn
from fuzznet_rules.game.positions import Playable, Position, cells_of
from fuzznet_rules.ir.variant import parse_assignments, setting_text
from fuzznet_rules.language.files import read_source
from fuzznet_rules.language.phrases import counted
from fuzznet_rules.language.ruleset import read_rules


def standing(playable: Playable, position: Position) -> str:
    scores = "Scores: " + ", ".join(f"seat {seat} has {points}" for seat, points in enumerate(position.scores, 1))
    if not position.is_over:
        return (
            f"The game is not over: {f'seat {position.player}' if position.player else 'chance'} is to move. {scores}."
        )
    return f"The game is over: {playable.view.result(cells_of(position))}. {scores}."


def _headers(playable: Playable, example: str | None) -> list[str]:
    """Those that it takes to play the same game from the output."""
    rules, played = playable.compiled.rules, playable.compiled.variant
    lines = [f"edition: {played.edition}"] * (played.edition != rules.edition(None).name)
    lines += [f"players: {played.players}"] * (played.players != rules.player_counts[0])
    lines += [f"set: {name}={setting_text(value)}" for name, value in played.settings]
    return lines + [f"from-example: {example}"] * bool(example)


def replay(
    record: Annotated[Path, typer.Argument(metavar="RECORD", help="A game record.")],
    rules: options.Rules = options.DEFAULT_RULES,
    edition: options.EditionName = None,
    players: options.Players = None,
    settings: options.Settings = None,
    output: options.Output = options.Format.text,
    html: Annotated[
        Path | None, typer.Option("--html", metavar="FILE", help="Also write a page that steps through the game.")
    ] = None,
) -> None:
    """Play a recorded game through the rules, and say what each move changed. Options override its header lines."""
    from fuzznet_rules.game.records.inference import Explainer
    from fuzznet_rules.game.records.opening import open_record
    from fuzznet_rules.game.records.record import ReplayReport

    source = read_source(record)
    asked = edition, players, parse_assignments(settings or [])
    recorded = open_record(
        read_rules(rules),
        source,
        *asked,
        explainer_for=lambda one: Explainer(one.program, one.program.totals + one.program.leaders),
    )
    playable, game = recorded.playable, recorded.game
    show_diagnostics(recorded.warnings)
    last, found = game.last, recorded.explanation
    inferred = [number for number, step in enumerate(game.steps, 1) if step.inferred]
    if html:
        from fuzznet_rules.rulebook.viewer import write_page

        write_page(html, playable, record.name, game)
    if output is options.Format.json:
        report = ReplayReport(
            ok=game.problem is None,
            moves=[step.move for step in game.steps],
            is_over=bool(last and last.is_over),
            scores=last.scores if last else None,
            winners=last.winners if last else [],
            problem=str(game.problem) if game.problem else None,
            inferred=inferred,
        )
        say_json(report)
    else:
        for line in _headers(playable, recorded.located.example):
            say(line)
        for number, step in enumerate(game.steps, 1):
            say(step.line(number))
        if last and not game.problem:
            say(standing(playable, last))
    if found and not game.problem:
        is_sure = found.is_over and None not in found.figures
        doubt = "" if is_sure else "; others that fit the record may give other scores"
        warn(f"note: {counted(len(inferred), 'outcome')} of chance had to be inferred{doubt}")
    if recorded.refusal:
        show_diagnostics([recorded.refusal])
        raise typer.Exit(1)
    if game.problem:
        raise game.problem
