"""Single moves by bots and by chance, for a game that people take part in."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

from fuzznet_rules.backends.choosing import open_backend
from fuzznet_rules.backends.playout import random_move
from fuzznet_rules.backends.protocol import ints, mix
from fuzznet_rules.backends.python.backend import PythonBackend
from fuzznet_rules.game.positions import Position, cells_of
from fuzznet_rules.ir.program import Program
from fuzznet_rules.playtest.bots import SEARCH, STRATEGY, Bot, rated_move
from fuzznet_rules.playtest.game_runner import FaultInPlay
from fuzznet_rules.playtest.tree_search import plant, searched_move
from fuzznet_rules.worker_pool import result_of


class Opponents:
    """A move depends only on the seed, its number in the game and the position, so a roll that is undone repeats."""

    def __init__(self, program: Program, bots: Mapping[int, Bot], seed: int) -> None:
        simulations = max((bot.detail for bot in bots.values() if bot.method == SEARCH), default=0)
        self._backend = backend = open_backend(program) if simulations else PythonBackend(program)
        self._bots, self._seed = bots, seed
        self._arena, self._moves = backend.arena(1), backend.move_buffer()
        self._tree = plant(backend, simulations)

    def choose(self, position: Position, number: int) -> str:
        """Raises `FaultInPlay`, with the moves from this position on, if a bot meets a fault while it thinks."""
        backend, arena, moves, line = self._backend, self._arena, self._moves, self._tree.line
        backend.write(arena, 0, cells_of(position))
        backend.seed(mix(self._seed, number))
        count, bot, line[0] = backend.moves(arena, 0, moves), self._bots.get(position.player or 0), 0
        if bot and bot.method == SEARCH:
            move = self._search(count, bot.detail)
        elif bot and bot.method == STRATEGY:
            move = rated_move(backend, arena, moves, count, bot.detail)
        else:
            move = random_move(backend, arena, 0, moves, count)
        if fault := backend.take_fault():
            raise FaultInPlay(fault, 0, [backend.program.notation(one) for one in line[1 : 1 + line[0]]])
        return backend.program.notation(move)

    def _search(self, count: int, simulations: int) -> int:
        """Native code can't be interrupted, so it thinks in another thread, and this one stays free for Ctrl-C."""
        stop = ints(1)
        with ThreadPoolExecutor(1) as thread:
            try:
                arguments = self._tree, self._arena, self._moves, count, simulations, stop
                return result_of(thread.submit(lambda: self._backend.run(searched_move, *arguments)))
            finally:
                stop[0] = 1
