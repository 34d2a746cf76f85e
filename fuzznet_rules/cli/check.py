"""`fuzznet check`."""

import gc

from fuzznet_rules.cli import options
from fuzznet_rules.cli.terminal import say, show_diagnostics
from fuzznet_rules.engine.compile import compile_everything
from fuzznet_rules.ir.variant import parse_assignments, variants
from fuzznet_rules.language.ruleset import read_rules


def check(
    rules: options.Rules = options.DEFAULT_RULES,
    edition: options.Edition = None,
    players: options.Players = None,
    settings: options.Settings = None,
) -> None:
    """Compile the rules and report mistakes, without proving anything."""
    gc.disable()  # The command is over before there is garbage worth collecting.
    checked = read_rules(rules)
    chosen = variants(checked, edition, players, parse_assignments(settings or []))
    compile_everything(checked, chosen)
    show_diagnostics(checked.analysis.diagnostics)
    editions = ", ".join(dict.fromkeys(one.edition for one in chosen))
    counts = ", ".join(dict.fromkeys(str(one.players) for one in chosen))
    say(f"{checked.title}: the rules compile ({editions}; for {counts} players).")
