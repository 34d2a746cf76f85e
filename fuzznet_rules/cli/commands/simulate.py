"""`fuzznet simulate`."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fuzznet_rules.atomic_files import check_folder
from fuzznet_rules.cli.commands import options
from fuzznet_rules.cli.output.playtest_text import (
    Groupings,
    PlaytestFormat,
    PlaytestOutput,
    one_line_each,
    show_playtest,
)
from fuzznet_rules.cli.output.progress import progress_bar
from fuzznet_rules.cli.output.terminal import in_words, say, say_json, warn
from fuzznet_rules.ir.variant import Variant, parse_assignments
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.phrases import hyphenated

if TYPE_CHECKING:
    from fuzznet_rules.language.ruleset import RuleSet
    from fuzznet_rules.playtest.bots.opponents import FaultInPlay
    from fuzznet_rules.playtest.reports.model import BalanceReport
    from fuzznet_rules.playtest.running.experiment import Experiment
    from fuzznet_rules.playtest.running.sweeps import SweptCase
    from fuzznet_rules.playtest.running.workers import Workers

Games = Annotated[int, typer.Option("--games", metavar="N", min=1, max=10**15, help="How many games to play.")]
Bots = Annotated[
    str | None,
    typer.Option(
        "--bots",
        metavar="NAME[,NAME...]",
        help="By seat, or one for all: random, learner[:EFFORT], mcts[:SIMULATIONS], STRATEGY[:SETTING=VALUE] or "
        "mcts+STRATEGY. By default random, or with --cards, learner.",
    ),
]
MoveLimit = Annotated[
    int, typer.Option("--move-limit", metavar="N", min=1, max=10**7, help="Cut a game off after this many moves.")
]
Sweeps = Annotated[
    list[str] | None,
    typer.Option(
        "--sweep",
        metavar="NAME=VALUES",
        help="Compare the values of a setting or an attribute, players or editions. Repeatable.",
    ),
]
Rotate = Annotated[bool, typer.Option("--rotate", help="Sit each bot in each seat equally often.")]
RoundRobin = Annotated[
    bool, typer.Option("--round-robin", help="Have each pair of the bots play --games games, rotated.")
]
Against = Annotated[
    str | None, typer.Option("--against", metavar="OLD", help="Compare with other rules: a folder, or a git revision.")
]
Wishes = Annotated[
    list[str] | None,
    typer.Option(
        "--want",
        metavar="WISH[,WISH...]",
        help="Rank by: even_seats, even_sides, no_draws, turns=N, moves=N, won=PERCENT, MEASURE=N.",
    ),
]
Save = Annotated[
    Path | None,
    typer.Option("--save", metavar="FOLDER", help="Save the cut-off, longest and closest games as records."),
]
SaveIf = Annotated[
    str | None,
    typer.Option("--save-if", metavar="CONDITION", help="Also save games in which this held after any turn."),
]
Cards = Annotated[
    str | None,
    typer.Option("--cards", metavar="KIND", help="Also find the cards of a kind that are too strong or weak."),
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


def _show_fault(experiment: "Experiment", found: "FaultInPlay", output: PlaytestFormat, where: str) -> None:
    from fuzznet_rules.game.records.record import Record
    from fuzznet_rules.playtest.reports.model import FaultReport

    record = Record.of(experiment.compiled().variant, found.moves)
    if output is PlaytestFormat.json:
        say_json(FaultReport(fault=str(found.fault), game=found.number + 1, seed=experiment.seed, record=record))
    elif output is PlaytestFormat.text:
        say(record.text(f"The rules faulted in {where}, after these moves.").rstrip("\n"))
    else:
        warn(f"note: the rules faulted in {where}; `--format text` writes its moves")


def _versions(rules: Path, against: str | None) -> "dict[str, RuleSet]":
    from fuzznet_rules.playtest.running.experiment import shared_rules

    if against is None:
        return {str(rules): shared_rules(rules)}
    from fuzznet_rules.compare.versions import read_versions

    old, new = read_versions(against, str(rules), options.DEFAULT_RULES)
    if old.name == new.name:
        raise error(
            "bad-option", f"`--against` names {new.name} again", help="name an older folder, or a revision such as HEAD"
        )
    return {old.name: old.rules, new.name: new.rules}


def _workers(jobs: int | None, cluster: str | None, games: int) -> "Workers":
    from fuzznet_rules.backends.choosing import why_not_native
    from fuzznet_rules.playtest.running.workers import LocalWorkers

    if cluster is not None:
        from fuzznet_rules.playtest.running.cluster import Cluster

        return Cluster(cluster)
    if reason := why_not_native():
        warn(f"note: using the slower Python engine, because {reason}")
    return LocalWorkers(jobs, games, native=not reason)


def _folder_for(case: "SweptCase", save: Path) -> Path:
    words = " ".join(f"{key} {value}" for key, value in case.values.items())
    return save / hyphenated(re.sub(r"\W", " ", words))[-120:]


def _taught(case: "SweptCase", rules: Path, output: PlaytestFormat) -> "SweptCase":
    """The case, with the learner's lesson if it plays."""
    from fuzznet_rules.cli.commands.learner import lesson_for
    from fuzznet_rules.playtest.bots.opponents import FaultInPlay
    from fuzznet_rules.playtest.running.experiment import checked_rules

    asked = case.experiment
    try:
        lesson = lesson_for(rules, checked_rules(asked.sources), asked.variant, asked.bots)
    except FaultInPlay as found:
        _show_fault(asked, found, output, f"game {found.number + 1} of the learner's practice")
        raise found.fault from None
    return replace(case, experiment=replace(asked, lesson=lesson))


def _play(
    cases: "list[SweptCase]",
    games: list[int],
    cards: str | None,
    workers: "Workers",
    save: Path | None,
    output: PlaytestFormat,
) -> "tuple[list[BalanceReport], OSError | None]":
    """The reports, and what kept a game from being saved, if anything did."""
    from fuzznet_rules.playtest.bots.opponents import FaultInPlay
    from fuzznet_rules.playtest.running import simulation
    from fuzznet_rules.playtest.running.saved_games import save_games
    from fuzznet_rules.playtest.running.workers import WorkersError
    from fuzznet_rules.worker_pool import WorkerDied

    reports, unsaved = [], None
    try:
        with closing(workers), _progress(sum(games) * (2 if cards else 1)) as advance:
            for case, count in zip(cases, games, strict=True):
                study = cards and simulation.study_cards(case.experiment, cards, count, workers, advance, len(cases))
                played = simulation.simulate(case.experiment, count, workers, advance, study or None)
                if save:
                    try:
                        for saved in save_games(case.experiment, played.tally, workers, _folder_for(case, save)):
                            played.report.saved.append(saved)
                    except OSError as problem:
                        unsaved = problem
                    played.report.matching = None if case.experiment.condition is None else played.tally.matching
                reports.append(played.report)
    except WorkerDied:
        raise WorkersError("a worker process was killed, perhaps for lack of memory; try fewer --jobs") from None
    except FaultInPlay as found:
        _show_fault(case.experiment, found, output, f"game {found.number + 1} of seed {case.experiment.seed}")
        raise found.fault from None
    return reports, unsaved


def simulate(
    rules: options.Rules = options.DEFAULT_RULES,
    edition: options.EditionName = None,
    players: options.Players = None,
    settings: options.Settings = None,
    games: Games = 1000,
    bots: Bots = None,
    cards: Cards = None,
    rotate: Rotate = False,
    round_robin: RoundRobin = False,
    seed: options.Seed = 1,
    move_limit: MoveLimit = 100_000,
    sweeps: Sweeps = None,
    against: Against = None,
    want: Wishes = None,
    by: Groupings = None,
    save: Save = None,
    save_if: SaveIf = None,
    jobs: options.Jobs = None,
    cluster: Address = None,
    output: PlaytestOutput = PlaytestFormat.text,
) -> None:
    """Have bots play many games, and report on the game's balance."""
    from fuzznet_rules.playtest.reports.comparison import compare
    from fuzznet_rules.playtest.reports.ranking import read_wishes
    from fuzznet_rules.playtest.running.experiment import Experiment
    from fuzznet_rules.playtest.running.lineups import Seating
    from fuzznet_rules.playtest.running.sweeps import Asked, Sweeper

    if cluster is not None and jobs:
        raise error("bad-option", "`--jobs` is for this machine; a cluster uses all of its workers")
    if want and not sweeps and against is None:
        raise error(
            "bad-option", "`--want` ranks several cases, and there is only one", help="add --sweep or --against"
        )
    if save_if is not None and save is None:
        raise error("bad-option", "`--save-if` needs somewhere to save the games", help="add --save FOLDER")
    bots = bots if bots is not None else "random" if cards is None else "learner"
    versions, names = _versions(rules, against), tuple(name.strip() for name in bots.split(","))
    seating: Seating = "round robin" if round_robin else "rotated" if rotate else "fixed"
    condition = save_if and " ".join(save_if.split())
    plain = Experiment((), Variant("", 0), names, seed, move_limit, seating, one_line_each(by), bool(save), condition)
    cases = Sweeper(versions, Asked(edition, players, parse_assignments(settings or [])), sweeps or []).cases(plain)
    counts = [case.experiment.games_needed(games) for case in cases]
    wishes = read_wishes(want or [], [case.experiment.compiled().program for case in cases])
    if seating == "fixed" and len(set(names)) > 1 and any(wish.name == "even_seats" for wish in wishes):
        raise error("bad-option", "seats can't be judged while different bots keep to them", help="add --rotate")
    if rotate and not round_robin and set(counts) != {games}:
        warn(f"note: playing up to {max(counts):,} games, so that each bot has each seat equally often")
    if save:
        with options.checking_destination("--save"):
            for case in cases:
                check_folder(_folder_for(case, save))
    for case in cases if cards is not None else ():
        case.experiment.cards(cards or "")

    cases = [_taught(case, rules, output) for case in cases]
    reports, unsaved = _play(cases, counts, cards, _workers(jobs, cluster, max(counts)), save, output)
    if cluster is not None and any(report.engine == "python" for report in reports):
        warn("note: some workers used the slower Python engine")
    is_single = not sweeps and against is None
    result = reports[0] if is_single else compare([case.values for case in cases], reports, wishes)
    show_playtest(result, [*versions.values()][-1].title, output)
    if unsaved:
        warn(f"error: not every game was saved: {in_words(unsaved)}")
        raise typer.Exit(2)
