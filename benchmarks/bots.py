"""How strong the tree search and the learner are, with players who change seats. It exits with 1 if a target is missed.

Effort is counted in games and simulations, so a busy machine gives the same figures.
"""

import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from fuzznet_rules.ir.variant import variant
from fuzznet_rules.playtest.bots.names import SIMULATIONS, Schooling
from fuzznet_rules.playtest.learning.lessons import Tutor
from fuzznet_rules.playtest.learning.policy import Lesson
from fuzznet_rules.playtest.reports.model import BalanceReport
from fuzznet_rules.playtest.running.experiment import Experiment, shared_rules
from fuzznet_rules.playtest.running.simulation import simulate
from fuzznet_rules.playtest.running.workers import LocalWorkers

ROOT = Path(__file__).parent.parent
MOVE_LIMIT = 5000
DUELS = [
    ("docs/examples/connect_four", None, "mcts", "random", 200, 0.9),
    ("docs/examples/pig", None, "mcts", "random", 200, 0.9),
    ("spec", "family", "mcts", "random", 100, 0.6),
    ("spec", "standard", "mcts", "random", 100, 0.6),
    ("docs/examples/pig", None, "mcts", "hold_at_twenty", 200, 0.3),
    ("spec", "family", "mcts", "racer", 100, None),
    ("spec", "standard", "mcts", "racer", 100, None),
    ("spec", "family", "mcts+racer", "racer", 100, 0.6),
    ("spec", "standard", "mcts+racer", "racer", 100, 0.6),
]
"""The rules, the edition, the search, its rival, the games, and any share that the search must surely win."""
CARD_GAMES = {"hearts": (4, 200), "love_letter": (2, 200)}
"""With the players, of whom one searches, and the games."""
HANABI_GAMES = 100
LEARNT = [("docs/examples/dominion", None, "big_money"), ("spec", "standard", "racer"), ("spec", "family", "racer")]
LEARNER_GAMES, LEARNER_SECONDS = 2000, 120


def played(
    path: str, edition: str | None, bots: tuple[str, ...], games: int, lesson: Lesson | None = None
) -> BalanceReport:
    rules = shared_rules(ROOT / path)
    experiment = Experiment(
        rules.sources, variant(rules, edition, len(bots)), bots, 1, MOVE_LIMIT, "rotated", lesson=lesson
    )
    with closing(LocalWorkers(None, games, native=True)) as workers:
        return simulate(experiment, games, workers).report


def duel(path: str, edition: str | None, search: str, rival: str, games: int, target: float | None) -> tuple[str, bool]:
    wins = played(path, edition, (search, rival), games).by_bot[0]
    line = f"{edition or Path(path).name:<14}{f'{search} against {rival}':<28}{wins.games:>6}{wins.share:>8.1%}"
    wanted = "no target" if target is None else f"target {target:.0%}"
    return f"{line} ({wins.low:.1%} to {wins.high:.1%}), {wanted}", target is None or wins.low >= target


def learner_against(path: str, edition: str | None, rival: str, seed: int = 1) -> tuple[str, bool]:
    rules, began = shared_rules(ROOT / path), time.process_time()
    with tempfile.TemporaryDirectory() as store:
        lesson = Tutor(rules, variant(rules, edition, 2), Schooling(seed=seed), Path(store)).teach()
    seconds = time.process_time() - began
    wins = played(path, edition, ("learner", rival), LEARNER_GAMES, lesson).by_bot[0]
    line = f"{edition or Path(path).name:<14}{rival:<12}{seconds:>4.0f} s, effort {lesson.effort:g}{wins.share:>8.1%}"
    return f"{line} ({wins.low:.1%} to {wins.high:.1%})", wins.low >= 0.5 and seconds <= LEARNER_SECONDS


def _view_alone(report: BalanceReport) -> str:
    return f"{(report.by_view_alone or 0) / (report.searches or 1):.1%} by view alone"


def against_random(name: str, players: int, games: int) -> tuple[str, bool]:
    report = played(f"docs/examples/{name}", None, ("mcts", *["random"] * (players - 1)), games)
    wins, paid = report.by_bot[0], " against ".join(f"{one.mean:.1f}" for one in report.payoffs_by_bot)
    line = f"{name:<14}{wins.games:>6}{wins.share:>8.1%} ({wins.low:.1%} to {wins.high:.1%})"
    line += f", fair share {wins.fair_share:.0%}" + (f", paid {paid}" if paid else "")
    return f"{line}, {_view_alone(report)}", wins.low > wins.fair_share


def at_hanabi() -> tuple[str, bool]:
    searching, blind = (played("docs/examples/hanabi", None, (bot, bot), HANABI_GAMES) for bot in ("mcts", "random"))
    (score, margin), (other, other_margin) = (
        (one.totals[0].mean, one.totals[0].margin or 0) for one in (searching, blind) if one.totals[0]
    )
    line = f"{'hanabi':<14}{searching.finished:>6}{score:>8.2f} ({score - margin:.2f} to {score + margin:.2f})"
    return f"{line} against {other:.2f}, {_view_alone(searching)}", score - margin > other + other_margin


def main() -> None:
    verdicts = []

    def report(line: str, met: bool) -> None:
        verdicts.append(met)
        print(f"{line}  {'met' if met else 'MISSED'}", flush=True)

    print(f"Two players, with {SIMULATIONS} simulations a move")
    for one in DUELS:
        report(*duel(*one))
    print("\nmcts against random, with secrets (target: surely over a fair share of the wins)")
    for name, (players, games) in CARD_GAMES.items():
        report(*against_random(name, players, games))
    print("\nTwo mcts against two random, by mean score (target: surely higher)")
    report(*at_hanabi())
    print(f"\nThe learner (target: surely half of {LEARNER_GAMES:,} games, after at most {LEARNER_SECONDS} CPU s)")
    for one in LEARNT:
        report(*learner_against(*one))
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
