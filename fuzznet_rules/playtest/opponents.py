"""Single moves by bots and by chance, for a game that people take part in."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

from fuzznet_rules.engine.game import Position, cells_of
from fuzznet_rules.engine.kernel import Engine, ints, mix, open_engine
from fuzznet_rules.engine.playout import random_move
from fuzznet_rules.engine.pools import result_of
from fuzznet_rules.ir.program import Program
from fuzznet_rules.playtest.bots import SEARCH, STRATEGY, Bot, rated_move
from fuzznet_rules.playtest.table import FaultInPlay
from fuzznet_rules.playtest.tree_search import plant, searched_move


class Opponents:
    """A move depends only on the seed, its number in the game and the position, so a roll that is undone repeats."""

    def __init__(self, program: Program, bots: Mapping[int, Bot], seed: int) -> None:
        simulations = max((bot.detail for bot in bots.values() if bot.method == SEARCH), default=0)
        self._engine = engine = open_engine(program) if simulations else Engine(program)
        self._bots, self._seed = bots, seed
        self._arena, self._moves = engine.arena(1), engine.move_buffer()
        self._tree = plant(engine, simulations)

    def choose(self, position: Position, number: int) -> str:
        """Raises `FaultInPlay`, with the moves from this position on, if a bot meets a fault while it thinks."""
        engine, arena, moves, line = self._engine, self._arena, self._moves, self._tree.line
        engine.write(arena, 0, cells_of(position))
        engine.seed(mix(self._seed, number))
        count, bot, line[0] = engine.moves(arena, 0, moves), self._bots.get(position.player or 0), 0
        if bot and bot.method == SEARCH:
            move = self._search(count, bot.detail)
        elif bot and bot.method == STRATEGY:
            move = rated_move(engine, arena, moves, count, bot.detail)
        else:
            move = random_move(engine, arena, 0, moves, count)
        if fault := engine.take_fault():
            raise FaultInPlay(fault, 0, [engine.program.notation(one) for one in line[1 : 1 + line[0]]])
        return engine.program.notation(move)

    def _search(self, count: int, simulations: int) -> int:
        """Native code can't be interrupted, so it thinks in another thread, and this one stays free for Ctrl-C."""
        stop = ints(1)
        with ThreadPoolExecutor(1) as thread:
            try:
                arguments = self._tree, self._arena, self._moves, count, simulations, stop
                return result_of(thread.submit(lambda: self._engine.run(searched_move, *arguments)))
            finally:
                stop[0] = 1
