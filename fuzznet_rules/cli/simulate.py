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
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.phrases import counted
from fuzznet_rules.playtest.workers import Workers

if TYPE_CHECKING:
    from fuzznet_rules.playtest.experiment import Experiment
    from fuzznet_rules.playtest.game_runner import FaultInPlay
    from fuzznet_rules.playtest.report import BalanceReport, Sweep


class SimulateFormat(StrEnum):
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


def _show_fault(experiment: "Experiment", found: "FaultInPlay", output: SimulateFormat) -> None:
    from fuzznet_rules.game.records.record import Record
    from fuzznet_rules.playtest.report import FaultReport

    record = Record.of(experiment.compiled().variant, found.moves)
    where = f"game {found.number + 1} of seed {experiment.seed}"
    if output is SimulateFormat.json:
        say_json(FaultReport(fault=str(found.fault), game=found.number + 1, seed=experiment.seed, record=record))
    elif output is SimulateFormat.text:
        say(record.text(f"The rules faulted in {where}, after these moves.").rstrip("\n"))
    else:
        warn(f"note: the rules faulted in {where}; `--format text` writes its moves")


def _show(result: "BalanceReport | Sweep", title: str, output: SimulateFormat) -> None:
    from fuzznet_rules.playtest.report_tables import as_csv, caption, report_tables

    if output is SimulateFormat.json:
        say_json(result)
    elif output is SimulateFormat.csv:
        say(as_csv(result).rstrip("\n"))
    elif output is SimulateFormat.html:
        from fuzznet_rules.playtest.page import as_html

        say(as_html(result, title))
    else:
        from fuzznet_rules.cli.figure_tables import show_table

        say(f"{title}, {caption(result)}.")
        moves = counted(result.moves, "move")
        say(f"{moves} in {result.seconds:.2f} s. Ranges in brackets are 95% confidence intervals.")
        for table in report_tables(result):
            gap = " " if len(table.headings) == 1 or table.histograms else "\n"
            rows = [
                [at, *(f.text + (f"{gap}({f.interval})" if f.interval else "") for f in row)] for at, row in table.rows
            ]
            show_table(table.title, table.headings, rows)


def simulate(
    rules: options.Rules = options.DEFAULT_RULES,
    edition: options.EditionName = None,
    players: options.Players = None,
    settings: options.Settings = None,
    games: Games = 1000,
    bots: Bots = "random",
    seed: options.Seed = 1,
    move_limit: MoveLimit = 100_000,
    sweeps: Sweeps = None,
    jobs: options.Jobs = None,
    cluster: Address = None,
    output: Annotated[SimulateFormat, typer.Option("--format", help="How to write the report.")] = SimulateFormat.text,
) -> None:
    """Have bots play many games, and report on the game's balance."""
    from fuzznet_rules.backends.choosing import why_not_native
    from fuzznet_rules.playtest import simulation
    from fuzznet_rules.playtest.experiment import Experiment, shared_rules
    from fuzznet_rules.playtest.game_runner import FaultInPlay
    from fuzznet_rules.playtest.sweeps import Sweeping
    from fuzznet_rules.playtest.workers import LocalWorkers, WorkersError
    from fuzznet_rules.worker_pool import WorkerDied

    if sweeps and len(sweeps) > 1:
        raise error("bad-sweep", "only one setting can be swept at a time")
    if cluster is not None and jobs:
        raise error("bad-option", "`--jobs` is for this machine; a cluster uses all of its workers")
    checked, names = shared_rules(rules), tuple(name.strip() for name in bots.split(","))
    seats = len(names) if players is None and len(names) > 1 else players
    chosen = variant(checked, edition, seats, parse_assignments(settings or []))
    plain = Experiment(checked.sources, chosen, names, seed, move_limit)
    sweeping = Sweeping(sweeps[0], checked, plain) if sweeps else None
    experiments = sweeping.experiments if sweeping else [plain]
    for experiment in experiments:
        experiment.compiled()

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
        with closing(workers), _progress(games * len(experiments)) as advance:
            for experiment in experiments:
                reports.append(simulation.simulate(experiment, games, workers, advance))
    except WorkerDied:
        raise WorkersError("a worker process was killed, perhaps for lack of memory; try fewer --jobs") from None
    except FaultInPlay as found:
        _show_fault(experiment, found, output)
        raise found.fault from None
    if cluster is not None and any(report.engine == "python" for report in reports):
        warn("note: some workers used the slower Python engine")
    _show(sweeping.compare(reports) if sweeping else reports[0], checked.title, output)
