"""Single moves by bots and by chance, for a game that people take part in."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

from fuzznet_rules.backends.choosing import open_backend
from fuzznet_rules.backends.playout import random_move
from fuzznet_rules.backends.protocol import Arena, Backend, Ints, ints, mix
from fuzznet_rules.backends.python.backend import PythonBackend
from fuzznet_rules.game.positions import Position, cells_of
from fuzznet_rules.ir.program import Program
from fuzznet_rules.playtest.bots import RANDOM, SEARCH, STRATEGY, Bot, rated_move
from fuzznet_rules.playtest.game_runner import FaultInPlay
from fuzznet_rules.playtest.tree_search import Tree, plant, searched_move
from fuzznet_rules.worker_pool import result_of


def opponent_move(
    backend: Backend,
    tree: Tree,
    arena: Arena,
    moves: Ints,
    method: int,
    detail: int,
    seed: int,
    number: int,
    stop: Ints,
) -> int:
    """A move depends only on the seed, its number in the game and the position, so a roll that is undone repeats."""
    backend.seed(mix(seed, number))
    count = backend.moves(arena, 0, moves)
    if method == SEARCH:
        return searched_move(backend, tree, arena, moves, count, detail, stop)
    if method == STRATEGY:
        return rated_move(backend, arena, moves, count, detail)
    return random_move(backend, arena, 0, moves, count)


class Opponents:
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
        bot, stop, line[0] = self._bots.get(position.player or 0), ints(1), 0
        method, detail = (bot.method, bot.detail) if bot else (RANDOM, 0)
        arguments = self._tree, arena, moves, method, detail, self._seed, number, stop
        # Native code can't be interrupted, so it thinks in another thread, and this one stays free for Ctrl-C.
        with ThreadPoolExecutor(1) as thread:
            try:
                move = result_of(thread.submit(lambda: backend.run(opponent_move, *arguments)))
            finally:
                stop[0] = 1
        if fault := backend.take_fault():
            raise FaultInPlay(fault, 0, [backend.program.notation(one) for one in line[1 : 1 + line[0]]])
        return backend.program.notation(move)
