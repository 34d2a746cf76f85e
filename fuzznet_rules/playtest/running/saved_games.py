"""Writes the games that are worth seeing as records. Each is played again from its number."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

from fuzznet_rules.atomic_files import write_atomically
from fuzznet_rules.game.records.record import Record
from fuzznet_rules.language.phrases import counted
from fuzznet_rules.playtest.reports.model import SavedGame
from fuzznet_rules.playtest.running.experiment import Experiment
from fuzznet_rules.playtest.running.tally import MOST_SAVED, Notable, Tally
from fuzznet_rules.playtest.running.workers import Workers


def _why(experiment: Experiment, kind: Notable, figure: int) -> str:
    contest = experiment.compiled().program.contest
    totals = f"{'lowest' if contest.lowest_wins else 'highest'} {'team totals' if contest.teams else 'totals'}"
    return {
        "cut-off": f"It was cut off at {counted(experiment.move_limit, 'move')}.",
        "longest": f"It is one of the longest, at {counted(-figure, 'turn')}.",
        "closest": f"It is one of the closest: the two {totals} are {counted(figure, 'point')} apart.",
        "matching": f"It meets the condition {experiment.condition}",
    }[kind]


def _write(folder: Path, stem: str, text: str) -> Path:
    """Writes a file named after `stem`, and returns its path. A file that holds anything else is left alone."""
    for path in (folder / (f"{stem}-{number}.txt" if number > 1 else f"{stem}.txt") for number in count(1)):
        if not (path.exists() or path.is_symlink()):
            write_atomically(path, text)
            break
        if path.is_file() and path.read_bytes() == text.encode(errors="replace"):
            break
    return path


def save_games(experiment: Experiment, tally: Tally, workers: Workers, folder: Path) -> Iterator[SavedGame]:
    compiled, lineups = experiment.compiled(), experiment.lineups
    chosen = [(kind, ranked) for kind in MOST_SAVED for ranked in tally.notable[kind]]
    numbers = sorted({ranked[-1] for _, ranked in chosen})
    played = {number: workers.submit(experiment, range(number, number + 1)) for number in numbers}
    for kind, ranked in chosen:
        number = ranked[-1]
        record = Record.of(compiled.variant, list(map(compiled.program.notation, played[number]().moves)))
        origin = f"Game {number + 1} of seed {experiment.seed}, between {', '.join(lineups[number % len(lineups)])}."
        text = record.text(f"{compiled.rules.title}\n{origin}\n{_why(experiment, kind, ranked[0])}")
        yield SavedGame(why=kind, game=number + 1, path=str(_write(folder, f"{kind}-game-{number + 1}", text)))
