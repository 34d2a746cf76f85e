"""What `check`, `simulate` and `docs` cost on large games, and how that grows with the game.

Each run is the whole command, on a copy of the rules, in CPU seconds on one thread. More rule files or folders can be
named on the command line. It exits with 1 if a target is missed.
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import large_games
from measuring import MODERN, ROOT, Verdicts, copy_of, cost_of

from fuzznet_rules.ir.flow import flow_of
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_game

CHECK_SECONDS, SIMULATE_SECONDS, MEGABYTES = 2, 10, 300
DOCS_SECONDS, DOCS_MEGABYTES = 20, 600
TENFOLD = 12
"""How many times as much a game may cost that is ten times the size."""
SIMULATE = ("--games", "20", "--move-limit", "5000", "--jobs", "1")
GROWTH: dict[str, tuple[Callable[[Path, int], None], int, int]] = {
    "cards": (large_games.cards, 500, 5_000),
    "effects, as `if`": (large_games.effects, 50, 500),
    "effects, as `else if`": (large_games.chained_effects, 50, 500),
    "spaces": (large_games.board, 36, 361),
}
LARGE: dict[str, Callable[[Path], None]] = {
    "500 cards, 200 `if`": lambda folder: large_games.effects(folder, 200),
    "500 cards, 200 `else if`": lambda folder: large_games.chained_effects(folder, 200),
    "10 players, 4 piles each": lambda folder: large_games.cards(folder, 100, players=10),
    "a 19 by 19 board": lambda folder: large_games.board(folder, 361),
    "a 31 by 31 connection game": lambda folder: large_games.connection(folder, 961),
}


def measure(name: str, rules: Path, verdicts: Verdicts) -> None:
    check, play = cost_of("check", rules), cost_of("simulate", rules, *SIMULATE)
    docs = cost_of("docs", rules, "--draft", "--time-limit", "1", "--out", rules.with_name(f"{rules.name} site"))
    checked = read_rules(rules)
    cells = flow_of(compile_game(checked, variant(checked)).program).size
    figures = f"{check.seconds:>7.1f}{play.seconds:>10.1f}{play.megabytes:>6.0f}{docs.seconds:>7.1f}"
    verdicts.report(
        f"{name:<28}{figures}{docs.megabytes:>6.0f}{cells:>8}",
        met=check.seconds <= CHECK_SECONDS
        and play.seconds <= SIMULATE_SECONDS
        and max(check.megabytes, play.megabytes) <= MEGABYTES
        and docs.seconds <= DOCS_SECONDS
        and docs.megabytes <= DOCS_MEGABYTES,
    )


def main() -> int:
    verdicts = Verdicts()
    with tempfile.TemporaryDirectory() as scratch:
        print(f"{'':<28}{'check':>7}{'simulate':>10}{'MB':>6}{'docs':>7}{'MB':>6}{'cells':>8}")
        for number, (name, write) in enumerate(LARGE.items()):
            write(folder := Path(scratch, f"large {number}"))
            measure(name, folder, verdicts)
        for number, given in enumerate(map(Path, sys.argv[1:])):
            measure(given.stem, copy_of(given, Path(scratch, f"given {number}")), verdicts)
        print(f"\n{'Modern games':<28}{'check':>7}{'100 games':>10}")
        for name in MODERN:
            rules = ROOT / "docs/examples" / name
            check, play = cost_of("check", rules), cost_of("simulate", rules, *SIMULATE, "--games", "100")
            is_met = check.seconds <= CHECK_SECONDS and play.seconds <= SIMULATE_SECONDS
            verdicts.report(f"{name:<28}{check.seconds:>7.1f}{play.seconds:>10.1f}", met=is_met)
        print(f"\n{'Ten times the':<28}{'check':>16}{'one game':>16}")
        for number, (name, (write_sized, *sizes)) in enumerate(GROWTH.items()):
            for size in sizes:
                write_sized(Path(scratch, f"{number} {size}"), size)
            pairs = [
                [cost_of(verb, Path(scratch, f"{number} {size}"), *more).seconds for size in sizes]
                for verb, *more in (("check",), ("simulate", "--games", "1", "--jobs", "1"))
            ]
            figures = "".join(f"{small:>8.1f} to {large:>4.1f}" for small, large in pairs)
            verdicts.report(f"{name:<28}{figures}", met=all(large <= TENFOLD * small for small, large in pairs))
    print(f"\n`fuzznet check spec`: {min(cost_of('check', ROOT / 'spec').seconds for _ in range(5)):.2f}")
    return verdicts.exit_code


if __name__ == "__main__":
    sys.exit(main())
