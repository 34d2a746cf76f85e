"""Single moves by bots and by chance."""

from array import array
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from fuzznet_rules.backends.choosing import open_backend
from fuzznet_rules.backends.playout import random_move
from fuzznet_rules.backends.protocol import Arena, Backend, Ints, ints, mix
from fuzznet_rules.backends.python.backend import PythonBackend
from fuzznet_rules.game.hidden.guessing import forget_guesses
from fuzznet_rules.game.hidden.seat_history import UNKNOWN, witness
from fuzznet_rules.game.positions import Position, cells_of
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.program import Program
from fuzznet_rules.playtest.bots.blind_search import Blind, blind_move, blind_room
from fuzznet_rules.playtest.bots.names import LEARNT, NO_STRATEGY, Bot
from fuzznet_rules.playtest.bots.playout_policy import forget
from fuzznet_rules.playtest.bots.strategies import rated_move
from fuzznet_rules.playtest.bots.tree_search import Tree, plant, searched_move
from fuzznet_rules.playtest.learning.policy import Lesson, Policy, learnt_move, policy_of
from fuzznet_rules.worker_pool import result_of


class FaultInPlay(Exception):
    """The rules faulted in game `number`, counted from 0, after these moves from set-up."""

    def __init__(self, fault: RuleFault, number: int, moves: list[str]) -> None:
        super().__init__(fault, number, moves)
        self.fault, self.number, self.moves = fault, number, moves


def quick_move(backend: Backend, arena: Arena, moves: Ints, count: int, strategy: int) -> int:
    if strategy != NO_STRATEGY:
        return rated_move(backend, arena, moves, count, strategy)
    return random_move(backend, arena, 0, moves, count)


def bot_move(
    backend: Backend, tree: Tree, arena: Arena, moves: Ints, count: int, simulations: int, strategy: int, stop: Ints
) -> int:
    if simulations != 0:
        return searched_move(backend, tree, arena, moves, count, simulations, strategy, stop)
    return quick_move(backend, arena, moves, count, strategy)


def opponent_move(
    backend: Backend,
    tree: Tree,
    arena: Arena,
    moves: Ints,
    simulations: int,
    strategy: int,
    seed: int,
    number: int,
    stop: Ints,
) -> int:
    """The move of a bot or of chance. It depends only on the seed, its number in the game and the position, so a roll
    that is undone repeats."""
    backend.seed(mix(seed, number))
    forget(tree.policy)
    return bot_move(backend, tree, arena, moves, backend.moves(arena, 0, moves), simulations, strategy, stop)


def blind_bot_move(
    backend: Backend,
    tree: Tree,
    blind: Blind,
    arena: Arena,
    moves: Ints,
    count: int,
    simulations: int,
    strategy: int,
    trail: Ints,
    length: int,
    shift: int,
    stop: Ints,
) -> int:
    """A bot's move in a game with secrets, whose moves so far are as `witness` takes them."""
    if simulations == 0 or count == 1:
        return quick_move(backend, arena, moves, count, strategy)
    witness(backend, blind.history, arena, trail, length, shift)
    return blind_move(backend, tree, blind, moves, count, simulations, strategy, stop)


def blind_opponent_move(
    backend: Backend,
    tree: Tree,
    arena: Arena,
    moves: Ints,
    simulations: int,
    strategy: int,
    seed: int,
    number: int,
    stop: Ints,
    blind: Blind,
    trail: Ints,
    length: int,
) -> int:
    """As `opponent_move`, for a game with secrets. `trail` has its `length` moves from set-up, unless that is `UNKNOWN`
    or more than `MOST_MOVES`. A bot's move depends only on the seed, its number and that seat's history."""
    backend.seed(mix(seed, number))
    forget(tree.policy)
    forget_guesses(blind.guess)
    count = backend.moves(arena, 0, moves)
    return blind_bot_move(backend, tree, blind, arena, moves, count, simulations, strategy, trail, length, 0, stop)


def learnt_opponent_move(backend: Backend, policy: Policy, arena: Arena, moves: Ints, seed: int, number: int) -> int:
    backend.seed(mix(seed, number))
    return learnt_move(backend, policy, arena, moves, backend.moves(arena, 0, moves))


class Opponents:
    """The bots and chance of a game that people take part in."""

    def __init__(self, program: Program, bots: Mapping[int, Bot], seed: int, lesson: Lesson | None = None) -> None:
        simulations = max((bot.simulations for bot in bots.values()), default=0)
        backend = open_backend(program, optimise=True, heats=False) if simulations else PythonBackend(program)
        self._backend, self._bots, self._seed = backend, bots, seed
        self._policy = lesson and policy_of(program, lesson)
        self._arena, self._moves = backend.arena(1), backend.move_buffer()
        self._tree, self._blind = plant(backend, simulations), blind_room(backend, simulations)

    def choose(self, position: Position, number: int, earlier: Sequence[int] | None = None) -> str:
        """The move of the bot, or of chance, that is to move. `earlier` are the moves from set-up, if the game started
        there. Raises `FaultInPlay`, with the moves from this position on, if a bot meets a fault while it thinks."""
        backend, arena, moves, line = self._backend, self._arena, self._moves, self._tree.line
        backend.write(arena, 0, cells_of(position))
        bot, stop, line[0] = self._bots.get(position.player or 0, Bot()), ints(1), 0
        arguments = self._tree, arena, moves, bot.simulations, bot.strategy, self._seed, number, stop
        think = partial(backend.run, opponent_move, *arguments)
        if self._policy and bot.strategy == LEARNT:
            think = partial(backend.run, learnt_opponent_move, self._policy, arena, moves, self._seed, number)
        elif backend.program.secrets:
            trail, length = array("q", earlier or ()), UNKNOWN if earlier is None else len(earlier)
            think = partial(backend.run, blind_opponent_move, *arguments, self._blind, trail, length)
        # Native code can't be interrupted, so it thinks in another thread, and this one stays free for Ctrl-C.
        with ThreadPoolExecutor(1) as thread:
            try:
                move = result_of(thread.submit(think))
            finally:
                stop[0] = 1
        if fault := backend.take_fault():
            raise FaultInPlay(fault, 0, [backend.program.notation(one) for one in line[1 : 1 + line[0]]])
        return backend.program.notation(move)
