"""`fuzznet replay`."""

from pathlib import Path
from typing import Annotated

import typer

from fuzznet_rules.cli.commands import options
from fuzznet_rules.cli.output.standing import seen_scores, standing
from fuzznet_rules.cli.output.terminal import say, say_json, show_diagnostics, warn
from fuzznet_rules.game.records.told_headers import told_headers
from fuzznet_rules.game.replay import Replay, Step, as_seen_by
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.program import Program
from fuzznet_rules.ir.secrets import ONLOOKER
from fuzznet_rules.ir.variant import parse_assignments
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.files.reading import read_source
from fuzznet_rules.language.phrases import counted
from fuzznet_rules.language.ruleset import read_rules

Seat = Annotated[int | None, typer.Option("--seat", metavar="N", min=1, help="Tell only what this seat saw.")]


def _results(program: Program) -> tuple[Expr, ...]:
    """All that is told of a finished game."""
    return (*program.totals, *program.result.fates, program.result.deciding_line, *program.result.payoffs)


def _seen_steps(game: Replay, seat: int) -> list[Step]:
    """The game's steps as the seat saw them. A move on which the rules faulted is told as it was written."""
    before = [game.start, *(step.after for step in game.steps)]
    return [as_seen_by(seat, position, step) for position, step in zip(before, game.steps, strict=False) if position]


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
    seat: Seat = None,
) -> None:
    """Play a recorded game through the rules, and say what each move changed. Options override its header lines."""
    from fuzznet_rules.game.records.inference import Explainer
    from fuzznet_rules.game.records.notices import with_notices
    from fuzznet_rules.game.records.opening import open_record
    from fuzznet_rules.game.records.record import ReplayReport, ReportedNotice

    if seat and html:
        raise error("bad-option", "--html writes a page that holds every secret, so it can't be used with --seat")
    source = read_source(record)
    asked = edition, players, parse_assignments(settings or [])
    recorded = open_record(
        read_rules(rules),
        source,
        *asked,
        explainer_for=lambda one: Explainer(one.program, _results(one.program)),
    )
    playable, game = recorded.playable, recorded.game
    if seat and seat > playable.program.players:
        raise error(
            "bad-option", f"there is no seat {seat} in a game for {counted(playable.program.players, 'player')}"
        )
    show_diagnostics(recorded.warnings)
    last, found, steps = game.last, recorded.explanation, _seen_steps(game, seat or ONLOOKER)
    inferred = [number for number, step in enumerate(game.steps, 1) if step.inferred]
    if html:
        from fuzznet_rules.rulebook.pages.viewer import write_page

        write_page(html, playable, record.name, game)
    if output is options.Format.json:
        report = ReplayReport(
            ok=game.problem is None,
            moves=[step.move for step in steps],
            is_over=bool(last and last.is_over),
            scores=seen_scores(last, seat or ONLOOKER) if last else None,
            winners=last.winners if last else [],
            problem=str(game.problem) if game.problem else None,
            inferred=inferred,
            payoffs=last.payoffs if last else [],
            seat=seat,
            notices=[ReportedNotice(after=one.after, words=one.words) for one in recorded.notices],
        )
        say_json(report)
    else:
        for line in told_headers(playable, recorded.located.example):
            say(line)
        lines = [step.line(number) for number, step in enumerate(steps, 1)]
        for line in with_notices(lines, recorded.notices, with_secrets=not seat):
            say(line)
        if last and not game.problem:
            say(standing(playable, last, seat or ONLOOKER))
    if found and not game.problem:
        is_sure = found.is_over and None not in found.figures
        is_scored = playable.program.score_lines and not playable.program.result.payoffs
        other = "other scores" if is_scored else "another result"
        doubt = "" if is_sure else f"; others that fit the record may give {other}"
        warn(f"note: {counted(len(inferred), 'outcome')} of chance had to be inferred{doubt}")
    if recorded.refusal:
        show_diagnostics([recorded.refusal])
        raise typer.Exit(1)
    if game.problem:
        raise game.problem
