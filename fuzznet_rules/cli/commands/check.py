"""`fuzznet check`."""

import gc
from collections.abc import Sequence

import typer

from fuzznet_rules.cli.commands import options
from fuzznet_rules.cli.output.terminal import say, say_json, show_diagnostics
from fuzznet_rules.ir.variant import parse_assignments, variants
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_everything


def _say_json(diagnostics: list[Diagnostic], tables: Sequence[str] = ()) -> None:
    from fuzznet_rules.language.report import CheckReport

    say_json(CheckReport.of(diagnostics, tables))


def check(
    rules: options.Rules = options.DEFAULT_RULES,
    edition: options.EditionName = None,
    players: options.Players = None,
    settings: options.Settings = None,
    output: options.Output = options.Format.text,
) -> None:
    """Compile the rules and report mistakes, without proving anything."""
    gc.disable()  # The command is over before there is garbage worth collecting.
    try:
        checked = read_rules(rules)
        chosen = variants(checked, edition, players, parse_assignments(settings or []))
        warnings = compile_everything(checked, chosen)
    except RulesError as problem:
        if output is options.Format.text:
            raise
        _say_json(list(problem.diagnostics))
        raise typer.Exit(2) from None
    finally:
        gc.freeze()
        gc.enable()
    if output is options.Format.json:
        _say_json(warnings, checked.analysis.tables)
        return
    show_diagnostics(warnings)
    for note in checked.analysis.tables:
        say(note)
    editions = ", ".join(dict.fromkeys(one.edition for one in chosen))
    counts = ", ".join(dict.fromkeys(str(one.players) for one in chosen))
    noun = "player" if counts == "1" else "players"
    say(f"{checked.title}: the rules compile ({editions}; for {counts} {noun}).")
