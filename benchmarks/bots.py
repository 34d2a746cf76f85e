"""How strong the tree search is, with 2 players who change seats. It exits with 1 if a target is missed.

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
    rules = shared_rules(ROOT / "spec")
    for edition in ("family", "standard"):
        played = Experiment(
            rules.sources, variant(rules, edition, 2), ("mcts+racer", "racer"), 1, MOVE_LIMIT, "rotated"
        )
        with closing(LocalWorkers(None, 100, native=True)) as workers:
            wins = simulate(played, 100, workers).report.by_bot[0]
        report(f"{edition:<14}{wins.games:>6}{wins.share:>8.1%} ({wins.low:.1%} to {wins.high:.1%})", wins.low >= 0.6)
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
