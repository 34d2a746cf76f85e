"""`fuzznet simulate`."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from fuzznet_rules.cli import options
from fuzznet_rules.cli.progress import progress_bar
from fuzznet_rules.cli.terminal import say, say_json, warn
from fuzznet_rules.ir.variant import parse_assignments, variant
from fuzznet_rules.language.diagnostics import counted, error

if TYPE_CHECKING:
    from fuzznet_rules.playtest.report import Report, Sweep
    from fuzznet_rules.playtest.table import FaultInPlay
    from fuzznet_rules.playtest.trial import Trial


class Format(StrEnum):
    text = "text"
    json = "json"
    csv = "csv"
    html = "html"


Games = Annotated[int, typer.Option("--games", metavar="N", min=1, max=10**15, help="How many games to play.")]
Bots = Annotated[
    str,
    typer.Option(
        "--bots",
        metavar="NAME[,NAME...]",
        help="By seat, or one for all: random, mcts, mcts:SIMULATIONS, or a strategy in the rules.",
    ),
]
MoveLimit = Annotated[
    int, typer.Option("--move-limit", metavar="N", min=1, max=10**7, help="Cut a game off after this many moves.")
]
Sweeps = Annotated[
    list[str] | None,
    typer.Option("--sweep", metavar="NAME=VALUES", help="Compare a setting's values: 16..20, or true,false."),
]
Address = Annotated[str | None, typer.Option("--cluster", metavar="ADDRESS", help="Play on this Dask scheduler.")]


@contextmanager
def _progress(games: int) -> Iterator[Callable[[int], None]]:
    played = 0

    def advance(more: int) -> None:
        nonlocal played
        played += more
        show(played, games)

    with progress_bar("Playing") as show:
        advance(0)
        yield advance


def _show_fault(trial: "Trial", found: "FaultInPlay", output: Format) -> None:
    from fuzznet_rules.engine.records import Record
    from fuzznet_rules.playtest.report import FaultReport

    record = Record.of(trial.lowered().variant, found.moves)
    where = f"game {found.number + 1} of seed {trial.seed}"
    if output is Format.json:
        say_json(FaultReport(fault=str(found.fault), game=found.number + 1, seed=trial.seed, record=record))
    elif output is Format.text:
        say(record.text(f"The rules faulted in {where}, after these moves.").rstrip("\n"))
    else:
        warn(f"note: the rules faulted in {where}; `--format text` writes its moves")


def _show(result: "Report | Sweep", title: str, output: Format) -> None:
    from fuzznet_rules.playtest.sheets import as_csv, caption, sheets

    if output is Format.json:
        say_json(result)
    elif output is Format.csv:
        say(as_csv(result).rstrip("\n"))
    elif output is Format.html:
        from fuzznet_rules.playtest.page import as_html

        say(as_html(result, title))
    else:
        from fuzznet_rules.cli.tables import show_table

        say(f"{title}, {caption(result)}.")
        moves = counted(result.moves, "move")
        say(f"{moves} in {result.seconds:.2f} s. Ranges in brackets are 95% confidence intervals.")
        for sheet in sheets(result):
            gap = " " if len(sheet.headings) == 1 or sheet.histograms else "\n"
            rows = [
                [at, *(f.text + (f"{gap}({f.interval})" if f.interval else "") for f in row)] for at, row in sheet.rows
            ]
            show_table(sheet.title, sheet.headings, rows)


def simulate(
    rules: options.Rules = options.DEFAULT_RULES,
    edition: options.Edition = None,
    players: options.Players = None,
    settings: options.Settings = None,
    games: Games = 1000,
    bots: Bots = "random",
    seed: options.Seed = 1,
    move_limit: MoveLimit = 100_000,
    sweeps: Sweeps = None,
    jobs: options.Jobs = None,
    cluster: Address = None,
    output: Annotated[Format, typer.Option("--format", help="How to write the report.")] = Format.text,
) -> None:
    """Have bots play many games, and report on the game's balance."""
    from fuzznet_rules.engine.kernel import why_not_native
    from fuzznet_rules.playtest import simulation
    from fuzznet_rules.playtest.sweeps import Sweeping
    from fuzznet_rules.playtest.table import FaultInPlay
    from fuzznet_rules.playtest.trial import Trial, shared_rules
    from fuzznet_rules.playtest.workers import LocalWorkers, Workers

    if sweeps and len(sweeps) > 1:
        raise error("bad-sweep", "only one setting can be swept at a time")
    if cluster is not None and jobs:
        raise error("bad-option", "`--jobs` is for this machine; a cluster uses all of its workers")
    checked, names = shared_rules(rules), tuple(name.strip() for name in bots.split(","))
    seats = len(names) if players is None and len(names) > 1 else players
    chosen = variant(checked, edition, seats, parse_assignments(settings or []))
    plain = Trial(checked.sources, chosen, names, seed, move_limit)
    sweeping = Sweeping(sweeps[0], checked, plain) if sweeps else None
    trials = sweeping.trials if sweeping else [plain]
    for trial in trials:
        trial.lowered()

    reason = None if cluster is not None else why_not_native()
    if reason:
        warn(f"note: using the slower Python engine, because {reason}")
    if cluster is None:
        workers: Workers = LocalWorkers(jobs, games, native=not reason)
    else:
        from fuzznet_rules.playtest.cluster import Cluster

        workers = Cluster(cluster)
    reports = []
    try:
        with closing(workers), _progress(games * len(trials)) as advance:
            for trial in trials:
                reports.append(simulation.simulate(trial, games, workers, advance))
    except FaultInPlay as found:
        _show_fault(trial, found, output)
        raise found.fault from None
    if cluster is not None and any(report.engine == "python" for report in reports):
        warn("note: some workers used the slower Python engine")
    _show(sweeping.compare(reports) if sweeping else reports[0], checked.title, output)
