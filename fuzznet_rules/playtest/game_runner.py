"""Plays numbered games between bots. A game depends only on the seed and its number, on either back end."""

from array import array
from collections.abc import Sequence
from copy import copy, deepcopy
from itertools import compress
from typing import NamedTuple, Self

from fuzznet_rules.backends.playout import random_move
from fuzznet_rules.backends.protocol import FAULT, Arena, Backend, Ints, ints, mix
from fuzznet_rules.ir import build
from fuzznet_rules.ir.candidates import mask
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.playtest.bots import RANDOM, SEARCH, STRATEGY, Bot, rated_move
from fuzznet_rules.playtest.tally import Column, Tally
from fuzznet_rules.playtest.tree_search import Tree, plant, searched_move

WINDOW = 1024
"""This many values of each column are counted in place. Any other is spilled, and counted in Python."""
SPILL_ROOM = 1 << 14
MOVES, CUT_OFF, SPILLED = range(3)
"""Places in `Buffers.counters`."""


class FaultInPlay(Exception):
    """The rules faulted in game `number`, counted from 0, after these moves from set-up."""

    def __init__(self, fault: RuleFault, number: int, moves: list[str]) -> None:
        super().__init__(fault, number, moves)
        self.fault, self.number, self.moves = fault, number, moves


class Buffers(NamedTuple):
    arena: Arena
    moves: Ints
    trail: Ints
    """The moves of the game so far. Its length is the move limit."""
    methods: Ints
    details: Ints
    """Like `methods`, by seat, with chance at 0."""
    tree: Tree
    kinds: int
    uses: Ints
    closing: int
    """The survey of a finished game's figures, which fills the start of `row`."""
    watch: int
    """The survey of the measures, which fills `measures`."""
    measures: Ints
    row: Ints
    """A value for each column. The measures' peaks, the turns and the moves come last."""
    lowest: Ints
    counts: Ints
    spill: Ints
    counters: Ints


def _choose(backend: Backend, game: Buffers, seat: int, count: int, stop: Ints) -> int:
    if game.methods[seat] == RANDOM:
        return random_move(backend, game.arena, 0, game.moves, count)
    if game.methods[seat] == STRATEGY:
        return rated_move(backend, game.arena, game.moves, count, game.details[seat])
    return searched_move(backend, game.tree, game.arena, game.moves, count, game.details[seat], stop)


def _count(game: Buffers) -> None:
    for column in range(len(game.row)):
        value, lowest = game.row[column], game.lowest[column]
        if lowest <= value < lowest + WINDOW:
            game.counts[column * WINDOW + value - lowest] += 1
        else:
            at = game.counters[SPILLED]
            game.spill[at], game.spill[at + 1] = column, value
            game.counters[SPILLED] = at + 2


def _play(backend: Backend, game: Buffers, stop: Ints) -> int:
    """Returns how many moves were played."""
    arena, moves, row = game.arena, game.moves, game.row
    played, turns, peaks = 0, 0, len(row) - 2 - len(game.measures)
    count = backend.start(arena, 0, moves)
    while count != FAULT:
        if count == 0:
            if len(game.measures):
                if backend.survey(game.watch, arena, 0, game.measures) == FAULT:
                    break
                for at in range(len(game.measures)):
                    row[peaks + at] = max(row[peaks + at], game.measures[at]) if turns else game.measures[at]
            if backend.is_over(arena, 0):
                backend.survey(game.closing, arena, 0, row)
                row[len(row) - 2], row[len(row) - 1] = turns, played
                _count(game)
                break
            turns += 1
            count = backend.resume(arena, 0, moves)
        elif played == len(game.trail) or stop[0]:
            game.counters[CUT_OFF] += 1
            break
        else:
            seat = backend.actor(arena, 0)
            move = _choose(backend, game, seat, count, stop)
            if backend.faulted():
                break
            game.trail[played] = move
            played += 1
            game.uses[seat * game.kinds + backend.kind(move)] += 1
            count = backend.play(arena, 0, move, moves)
    return played


def play_games(backend: Backend, game: Buffers, seed: int, first: int, last: int, stop: Ints) -> int:
    """Returns the number of the first game that wasn't completed. Another thread may set `stop[0]` at any time."""
    for number in range(first, last):
        if stop[0] or game.counters[SPILLED] + 2 * len(game.row) > len(game.spill):
            return number
        backend.seed(mix(seed, number))
        game.counters[MOVES] = _play(backend, game, stop)
        if backend.faulted():
            return number
    return last


def _figures(backend: Backend) -> dict[Column, Expr]:
    program = backend.program
    figures = {
        Column("winners"): mask(program.leaders),
        Column("ending"): build.load(program.ending),
        Column("tie_break"): program.deciding_line,
    }
    figures |= {Column("total", 0, seat): total for seat, total in enumerate(program.totals, 1)}
    for number, line in enumerate(program.score_lines):
        figures |= {Column("line", number, seat): points for seat, points in enumerate(line.points, 1)}
    return figures | {Column("measure", number): measure.value for number, measure in enumerate(program.measures)}


class GameRunner:
    """Compiled rules and seated bots, for use by one thread."""

    def __init__(self, backend: Backend, bots: Sequence[Bot], move_limit: int) -> None:
        program, figures = backend.program, _figures(backend)
        measures = [measure.value for measure in program.measures]
        peaks = (Column("peak", number) for number in range(len(measures)))
        self._columns = [*figures, *peaks, Column("turns"), Column("moves")]
        lowest = [max(expr.low, min(expr.high - WINDOW + 1, -WINDOW // 4)) for expr in (*figures.values(), *measures)]
        self._backend, self.native = backend, backend.native
        self._game = Buffers(
            arena=backend.arena(1),
            moves=backend.move_buffer(),
            trail=ints(move_limit),
            methods=array("q", [RANDOM, *(bot.method for bot in bots)]),
            details=array("q", [0, *(bot.detail for bot in bots)]),
            tree=plant(backend, max((bot.detail for bot in bots if bot.method == SEARCH), default=0)),
            kinds=len(program.move_kinds),
            uses=ints((1 + program.players) * len(program.move_kinds)),
            closing=backend.add_survey(figures.values()),
            watch=backend.add_survey(measures),
            measures=ints(len(measures)),
            row=ints(len(self._columns)),
            lowest=array("q", [*lowest, 0, 0]),
            counts=ints(WINDOW * len(self._columns)),
            spill=ints(SPILL_ROOM + 2 * len(self._columns)),
            counters=ints(3),
        )
        backend.prepare(play_games, strategies=[bot.detail for bot in bots if bot.method == STRATEGY])

    def fork(self) -> Self:
        """A table for another thread, with nothing more to compile."""
        twin = copy(self)
        twin._backend, twin._game = self._backend.fork(), deepcopy(self._game)
        return twin

    def play(self, seed: int, numbers: range, stop: Ints) -> Tally:
        """Raises `FaultInPlay`. If `stop[0]` is set meanwhile, it returns at once with a tally that means nothing."""
        backend, game = self._backend, self._game
        tally, number = Tally(games=len(numbers)), numbers.start
        for buffer in (game.uses, game.counts, game.counters, game.tree.line):
            buffer[:] = ints(len(buffer))
        while number < numbers.stop and not stop[0]:
            number = backend.run(play_games, game, seed, number, numbers.stop, stop)
            if fault := backend.take_fault():
                moves = game.trail[: game.counters[MOVES]] + game.tree.line[1 : 1 + game.tree.line[0]]
                raise FaultInPlay(fault, number, list(map(backend.program.notation, moves)))
            spilled, game.counters[SPILLED] = game.spill[: game.counters[SPILLED]], 0
            for column, value in zip(spilled[::2], spilled[1::2], strict=True):
                tally.columns[self._columns[column]][value] += 1
        for at in compress(range(len(game.counts)), game.counts):
            column, offset = divmod(at, WINDOW)
            tally.columns[self._columns[column]][game.lowest[column] + offset] += game.counts[at]
        tally.uses.update({divmod(at, game.kinds): count for at, count in enumerate(game.uses) if count})
        tally.cut_off = game.counters[CUT_OFF]
        return tally
