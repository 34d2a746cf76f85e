"""Random playouts against OpenSpiel's C++ engine, native start-up, and memory. It exits with 1 if a target is missed.

Speeds are moves (chance included) per second of CPU time on one thread. The contenders take turns, and each keeps its
best round, so that a busy machine hinders them alike.
"""

import platform
import random
import subprocess
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import pyspiel
from measuring import ROOT, Verdicts, cost_of

from fuzznet_rules.ir.variant import variant
from fuzznet_rules.playtest.running.experiment import Experiment, play_batch, shared_rules

ROUNDS = 7
ROUND_SECONDS = 0.2
WARMING_SECONDS = 4
EXAMPLES = {"tic_tac_toe": 6.15, "connect_four": 15, "pig": 4.35, "hearts": 6.45, "chess": 2, "go": 1}
"""With how many times the speed of OpenSpiel's own version each should reach."""
EDITIONS = {"family": 11.4, "online": 9.6, "standard": 5.85}
"""With how many times the speed of OpenSpiel's Connect Four each should reach."""
START_UP_SECONDS = 1.2
MEMORY_GROWTH = 1.05

Player = Callable[[int], float]
"""Plays so many games, and returns the number of moves."""


def trial_of(path: Path, edition: str | None = None, players: int | None = None) -> Experiment:
    rules = shared_rules(path)
    return Experiment(rules.sources, variant(rules, edition, players), ("random",), 1, 100_000)


def ours(experiment: Experiment) -> Player:
    """The same loop as `fuzznet simulate`, with all its counting, once it has run for long enough to be hot."""
    started = time.process_time()
    while time.process_time() - started < WARMING_SECONDS:
        play_batch(experiment, range(500))
    return lambda games: play_batch(experiment, range(games)).tally.uses.total()


def theirs(name: str) -> Player:
    """A search of one simulation is nothing but rollouts from the start. They aren't counted, so their mean length is
    sampled separately. Chance is uniform in these games."""
    game, rng, moves, samples = (
        pyspiel.load_game(name, {"board_size": 9} if name == "go" else {}),
        random.Random(1),
        0,
        0,
    )
    while moves < 200_000:
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
        moves, samples = moves + len(state.history()), samples + 1

    def play(games: int) -> float:
        bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(games, 1), 2.0, 1, 1000, False, 1, False)
        bot.mcts_search(game.new_initial_state())
        return games * moves / samples

    def play_dealt(games: int) -> float:
        """OpenSpiel's search crashes if it starts at a move of chance, so its random bots play, a game to each call."""
        bots = [pyspiel.make_uniform_random_bot(player, 1) for player in range(game.num_players())]
        for seed in range(games):
            pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)
        return games * moves / samples

    return play_dealt if game.new_initial_state().is_chance_node() else play


def speeds(*players: Player) -> list[float]:
    best, sizes = [0.0] * len(players), [100] * len(players)
    for _ in range(ROUNDS):
        for at, play in enumerate(players):
            play(1)
            started = time.process_time()
            moves = play(sizes[at])
            seconds = max(time.process_time() - started, 1e-4)
            best[at] = max(best[at], moves / seconds if seconds > ROUND_SECONDS / 2 else 0)
            sizes[at] = max(1, int(sizes[at] * ROUND_SECONDS / seconds))
    return best


def start_up(edition: str) -> None:
    """Runs in a fresh process. Prints the CPU time from lowered rules to a finished game, loading LLVM included."""
    experiment = trial_of(ROOT / "spec", edition, 4)
    experiment.compiled()
    started = time.process_time()
    play_batch(experiment, range(1))
    print(time.process_time() - started)


def main() -> None:
    verdicts = Verdicts()
    print(f"{platform.platform()}, Python {platform.python_version()}")
    print(f"llvmlite {version('llvmlite')}, OpenSpiel {version('open_spiel')}\n")
    print(f"{'Million moves a second':<32}{'fuzznet':>8}{'OpenSpiel':>11}{'ratio':>7}{'target':>8}")
    contests = [(name, trial_of(ROOT / "docs/examples" / name), name, target) for name, target in EXAMPLES.items()]
    for edition, target in EDITIONS.items():
        contests.append((f"{edition}, 4 players", trial_of(ROOT / "spec", edition, 4), "connect_four", target))
    for label, experiment, rival, target in contests:
        fast, slow = speeds(ours(experiment), theirs(rival))
        line = f"{label:<32}{fast / 1e6:>8.1f}{slow / 1e6:>11.2f}{fast / slow:>7.1f}{target:>8}"
        verdicts.report(line, met=fast >= target * slow)

    print(f"\n{'Start-up, CPU seconds':<32}{'native':>8}{'command':>11}{'target':>15}")
    for edition in EDITIONS:
        cold = min(float(subprocess.check_output([sys.executable, __file__, edition])) for _ in range(3))
        whole, _ = cost_of("simulate", "--edition", edition, "--players", "4", "--games", "1")
        line = f"{edition + ', 4 players':<32}{cold:>8.2f}{whole:>11.2f}{START_UP_SECONDS:>15}"
        verdicts.report(line, met=cold <= START_UP_SECONDS)

    print(f"\n{'Peak memory in MB, by games':<32}{'100,000':>8}{'1,000,000':>11}")
    few, many = (cost_of("simulate", "--edition", "family", "--games", str(games))[1] for games in (100_000, 1_000_000))
    verdicts.report(f"{'family, 2 players':<32}{few:>8.0f}{many:>11.0f}{'':>15}", met=many <= few * MEMORY_GROWTH)
    sys.exit(verdicts.exit_code)


if __name__ == "__main__":
    start_up(sys.argv[1]) if sys.argv[1:] else main()
