"""How long tree search takes over a move in each example, as `play` and a hosted table run it.

Each game is for its fewest players, who all search, for up to 150 of their moves. The first move, which compiles the
search, is timed apart. It exits with 1 if any other takes more than a second of CPU time. The arguments pick games.
"""

import sys
import time
from pathlib import Path

from measuring import ROOT, Verdicts

from fuzznet_rules.game.positions import Playable, legal_moves
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_game
from fuzznet_rules.playtest.bots.names import SIMULATIONS, Bot
from fuzznet_rules.playtest.bots.opponents import Opponents

MOVES, TARGET_SECONDS = 150, 1


def times_of(path: Path) -> list[float]:
    rules = read_rules(path)
    playable = Playable(compile_game(rules, variant(rules), "playtest"))
    bots = Opponents(playable.program, dict.fromkeys(range(1, playable.program.players + 1), Bot(SIMULATIONS)), 1)
    position, earlier, times = playable.start(), list[int](), list[float]()
    while not position.is_over and len(times) < MOVES:
        began = time.process_time()
        move = bots.choose(position, len(earlier), earlier)
        if not earlier or (position.player and len(legal_moves(position)[1]) > 1):
            times.append(time.process_time() - began)
        earlier.append(playable.read(position, move))
        position = position.play(move)
    return times


if __name__ == "__main__":
    verdicts = Verdicts()
    print(f"{'CPU seconds':<16}{'First':>7}{'Mean':>7}{'Most':>7}")
    for game in (ROOT / "spec", *sorted((ROOT / "docs/examples").iterdir())):
        if game.name in sys.argv[1:] or not sys.argv[1:]:
            first, *rest = times_of(game)
            line = f"{game.name:<16}{first:>7.2f}{sum(rest) / len(rest):>7.2f}{max(rest):>7.2f}"
            verdicts.report(line, met=max(rest) <= TARGET_SECONDS)
    sys.exit(verdicts.exit_code)
