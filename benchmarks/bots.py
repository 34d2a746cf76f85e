"""How strong the tree search is, with players who change seats. It exits with 1 if a target is missed.

Against the search of release 2bbf407, today's gets as many simulations as take the same CPU time as that one's 200.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import released_search

from fuzznet_rules.backends.choosing import open_backend
from fuzznet_rules.backends.playout import onward, random_move
from fuzznet_rules.backends.protocol import Arena, Backend, Ints, ints, mix
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.lowering import compile_game
from fuzznet_rules.playtest.bots import NO_STRATEGY, SIMULATIONS
from fuzznet_rules.playtest.estimates import Share
from fuzznet_rules.playtest.experiment import Experiment, shared_rules
from fuzznet_rules.playtest.likings import forget
from fuzznet_rules.playtest.report import BalanceReport
from fuzznet_rules.playtest.simulation import simulate
from fuzznet_rules.playtest.tree_search import Tree, plant, searched_move
from fuzznet_rules.playtest.workers import LocalWorkers

ROOT = Path(__file__).parent.parent
MOVE_LIMIT = 5000
DUELS = [
    ("docs/examples/connect_four", None, 1000),
    ("docs/examples/pig", None, 400),
    ("spec", "family", 300),
    ("spec", "standard", 200),
]
CARD_GAMES = {"hearts": (4, 200), "love_letter": (2, 200)}
"""With the players, of whom one searches, and the games."""
HANABI_GAMES = 100


def _draw(backend: Backend, arena: Arena, moves: Ints, count: int, seed: int) -> int:
    backend.seed(seed)
    return random_move(backend, arena, 0, moves, count)


def _begin(backend: Backend, tree: Tree, arena: Arena, moves: Ints) -> int:
    forget(tree.likings)
    return onward(backend, arena, 0, moves, backend.start(arena, 0, moves))


def _advance(backend: Backend, arena: Arena, moves: Ints, move: int) -> int:
    return onward(backend, arena, 0, moves, backend.play(arena, 0, move, moves))


class Duel:
    def __init__(self, path: str, edition: str | None) -> None:
        rules = shared_rules(ROOT / path)
        self._backend = backend = open_backend(compile_game(rules, variant(rules, edition, 2)).program, optimise=True)
        self._new, self._old = plant(backend, 2 * SIMULATIONS), released_search.plant(backend, SIMULATIONS)
        self._arena, self._moves = backend.arena(1), backend.move_buffer()
        backend.prepare(_draw, _begin, _advance, searched_move, released_search.searched_move)
        self.seconds, self.thoughts = [0.0, 0.0], [0, 0]
        """For today's search, and then the released one."""

    def _think(self, side: int, count: int, simulations: int) -> int:
        """The time that it takes to call a kernel from Python is taken off."""
        search, tree = (released_search.searched_move, self._old) if side else (searched_move, self._new)
        times, more = [time.thread_time()], () if side else (NO_STRATEGY,)
        for offered in (1, count):
            move = self._backend.run(search, tree, self._arena, self._moves, offered, simulations, *more, ints(1))
            times.append(time.thread_time())
        self.seconds[side] += times[2] - 2 * times[1] + times[0]
        self.thoughts[side] += count > 1
        return move

    def play(self, number: int, simulations: int) -> Fraction | None:
        """The share of the win that today's search took. Each pair of games has the same luck."""
        backend, arena, moves, seat = self._backend, self._arena, self._moves, 1 + number % 2
        count = backend.run(_begin, self._new, arena, moves)
        for made in range(MOVE_LIMIT):
            if count == 0:
                values = ints(4)
                backend.survey(self._old.standing, arena, 0, values)
                return Fraction(values[seat - 1], values[0] + values[1])
            move, actor = backend.run(_draw, arena, moves, count, mix(number // 2, made)), backend.actor(arena, 0)
            if actor:
                move = self._think(0, count, simulations) if actor == seat else self._think(1, count, SIMULATIONS)
            count = backend.run(_advance, arena, moves, move)
        return None

    @property
    def cost(self) -> float:
        """Today's time for a move, as a share of the released one's."""
        return self.seconds[0] / self.thoughts[0] / (self.seconds[1] / self.thoughts[1])


def in_equal_time(path: str, edition: str | None, games: int) -> tuple[str, bool]:
    duel, simulations, results = Duel(path, edition), SIMULATIONS, []
    duel.play(games, simulations)  # The one try at solving the game isn't counted.
    duel.seconds, duel.thoughts, spent = [0.0, 0.0], [0, 0], 0
    for number in range(games):
        results.append(duel.play(number, simulations))
        spent += simulations
        simulations = min(2 * SIMULATIONS, int(spent / (number + 1) / duel.cost))
    finished = [one for one in results if one is not None]
    share, name = Share.of(sum(finished), len(finished)), edition or Path(path).name
    line = f"{name:<14}{len(finished):>6}{spent / games:>13.0f}{duel.cost:>6.2f}"
    return f"{line}{share.share:>8.1%} ({share.low:.1%} to {share.high:.1%})", share.share > 0.5 and duel.cost < 1.05


def played(path: str, edition: str | None, bots: tuple[str, ...], games: int) -> BalanceReport:
    rules = shared_rules(ROOT / path)
    experiment = Experiment(rules.sources, variant(rules, edition, len(bots)), bots, 1, MOVE_LIMIT, "rotated")
    with closing(LocalWorkers(None, games, native=True)) as workers:
        return simulate(experiment, games, workers).report


def _view_alone(report: BalanceReport) -> str:
    return f"{(report.by_view_alone or 0) / (report.searches or 1):.1%} by view alone"


def against_random(name: str, players: int, games: int) -> tuple[str, bool]:
    report = played(f"docs/examples/{name}", None, ("mcts", *["random"] * (players - 1)), games)
    wins, paid = report.by_bot[0], " against ".join(f"{one.mean:.1f}" for one in report.payoffs_by_bot)
    line = f"{name:<14}{wins.games:>6}{wins.share:>8.1%} ({wins.low:.1%} to {wins.high:.1%})"
    line += f", fair share {wins.fair_share:.0%}" + f", paid {paid}" * bool(paid)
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

    print(f"{'mcts against 2bbf407':<20}{'simulations':>13}{'time':>6}{'wins':>8}")
    with ThreadPoolExecutor(2) as threads:
        for line, met in threads.map(lambda duel: in_equal_time(*duel), reversed(DUELS)):
            report(line, met)
    print("\nmcts+racer against racer (target 60%)")
    for edition in ("family", "standard"):
        wins = played("spec", edition, ("mcts+racer", "racer"), 100).by_bot[0]
        report(f"{edition:<14}{wins.games:>6}{wins.share:>8.1%} ({wins.low:.1%} to {wins.high:.1%})", wins.low >= 0.6)
    print("\nmcts against random, with secrets (target: surely over a fair share of the wins)")
    for name, (players, games) in CARD_GAMES.items():
        report(*against_random(name, players, games))
    print("\nTwo mcts against two random, by mean score (target: surely higher)")
    report(*at_hanabi())
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
