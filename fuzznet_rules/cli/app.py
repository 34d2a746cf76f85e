"""The commands and their exit codes. Each command imports what it needs when it runs, so that start-up stays quick."""

import sys
from typing import Annotated

import typer

from fuzznet_rules.cli.commands import (
    cards,
    check,
    diff,
    docs,
    fmt,
    init,
    lsp,
    mutate,
    odds,
    play,
    replay,
    report,
    serve,
    simulate,
    verify,
)
from fuzznet_rules.cli.output.terminal import in_words, show_diagnostics, warn
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.language.diagnostics import RulesError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(init.init)
app.command()(check.check)
app.command()(fmt.fmt)
app.command()(serve.serve)
app.command()(verify.verify)
app.command()(mutate.mutate)
app.command()(diff.diff)
app.command()(play.play)
app.command()(replay.replay)
app.command()(simulate.simulate)
app.command()(report.report)
app.command()(odds.odds)
app.command()(docs.docs)
app.command()(cards.cards)
app.command()(lsp.lsp)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"fuzznet {version('fuzznet')}")
        raise typer.Exit


@app.callback()
def fuzznet(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Write a tabletop game's rules once; play them, prove things about them and publish them."""


def run() -> None:
    try:
        try:
            app(prog_name="fuzznet")
        finally:
            if not sys.stdout.closed:  # The language server closes it.
                sys.stdout.flush()
    except RulesError as problem:
        show_diagnostics(problem.diagnostics)
        sys.exit(2)
    except RuleFault as fault:
        warn(f"{fault.site.span}: fault: {fault.site.describe(fault.value)}")
        sys.exit(1)
    except OSError as problem:
        warn(f"error: {in_words(problem)}")
        sys.exit(2)
