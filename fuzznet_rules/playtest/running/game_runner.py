"""Plays numbered games between bots. A game depends only on the seed and its number, on either back end."""

from array import array
from collections.abc import Sequence
from copy import copy, deepcopy
from itertools import compress
from typing import NamedTuple, Self

from fuzznet_rules.backends.protocol import FAULT, Arena, Backend, Ints, ints, mix
from fuzznet_rules.game.hidden.guessing import forget_guesses
from fuzznet_rules.ir.program import Contest
from fuzznet_rules.lowering import CompiledGame
from fuzznet_rules.playtest.bots.blind_search import Blind, blind_room
from fuzznet_rules.playtest.bots.names import LEARNT, NO_STRATEGY, Bot
from fuzznet_rules.playtest.bots.opponents import FaultInPlay, blind_bot_move, bot_move, quick_move
from fuzznet_rules.playtest.bots.playout_policy import forget
from fuzznet_rules.playtest.bots.tree_search import Tree, plant
from fuzznet_rules.playtest.learning.policy import Lesson, Policy, idle_policy, learnt_move, policy_of
from fuzznet_rules.playtest.running.groupings import Grouping, count_in_groups
from fuzznet_rules.playtest.running.tally import Column, Placing, Tally, closing_figures

WINDOW = 1024
"""This many values of each column are counted in place. Any other is spilled, and counted in Python."""
SPILL_ROOM = 1 << 14
LOG_ROOM = 1 << 16
MOVES, CUT_OFF, SPILLED, LOGGED = range(4)
"""Places in `Buffers.counters`."""
SEAT_BITS = 5


class Buffers(NamedTuple):
    arena: Arena
    moves: Ints
    trail: Ints
    """The moves of the game so far, each shifted to make room for its seat. Its length is the move limit."""
    players: int
    lineups: int
    simulations: Ints
    strategies: Ints
    """The bots' strategies, like `simulations`: for each line-up by seat, with chance at 0."""
    tree: Tree
    blind: Blind
    policy: Policy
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
    noted: Ints
    """By kind of move: whether the log lists it."""
    log: Ints
    """Empty, or room for each game's number, whether it finished, its row, and a count and a list of noted moves."""


def _count(game: Buffers) -> None:
    for column in range(len(game.row)):
        value, lowest = game.row[column], game.lowest[column]
        if lowest <= value < lowest + WINDOW:
            game.counts[column * WINDOW + value - lowest] += 1
        else:
            at = game.counters[SPILLED]
            game.spill[at], game.spill[at + 1] = column, value
            game.counters[SPILLED] = at + 2


def _log(backend: Backend, game: Buffers, number: int, played: int) -> None:
    log, start = game.log, game.counters[LOGGED]
    log[start], log[start + 1] = number, int(backend.is_over(game.arena, 0))
    for column in range(len(game.row)):
        log[start + 2 + column] = game.row[column]
    first = start + 3 + len(game.row)
    end = first
    for at in range(played):
        if game.noted[backend.kind(game.trail[at] >> SEAT_BITS)] != 0:
            log[end] = game.trail[at]
            end += 1
    log[first - 1], game.counters[LOGGED] = end - first, end


def _learnt_move(backend: Backend, game: Buffers, count: int, recalls: bool) -> int:
    """Compiles to nothing in a kernel that no learner plays in."""
    if recalls:
        return learnt_move(backend, game.policy, game.arena, game.moves, count)
    return 0


def _play(
    backend: Backend, game: Buffers, lineup: int, seed: int, stop: Ints, searches: bool, guesses: bool, recalls: bool
) -> int:
    """Plays one game, and returns how many moves were played."""
    arena, moves, row, seated = game.arena, game.moves, game.row, lineup * (game.players + 1)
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
                row[0] |= lineup << game.players + 1
                row[len(row) - 2], row[len(row) - 1] = turns, played
                _count(game)
                break
            turns += 1
            count = backend.resume(arena, 0, moves)
        elif played == len(game.trail) or stop[0]:
            game.counters[CUT_OFF] += 1
            row[len(row) - 2] = turns
            break
        else:
            seat = backend.actor(arena, 0)
            simulations, strategy = game.simulations[seated + seat], game.strategies[seated + seat]
            if guesses:
                # Neither a bot's random numbers nor the next card may depend on how many another bot has used.
                backend.seed(mix(seed, played))
            if recalls and strategy == LEARNT:
                move = _learnt_move(backend, game, count, recalls)
            elif guesses:
                move = blind_bot_move(
                    backend,
                    game.tree,
                    game.blind,
                    arena,
                    moves,
                    count,
                    simulations,
                    strategy,
                    game.trail,
                    played,
                    SEAT_BITS,
                    stop,
                )
            elif searches:
                move = bot_move(backend, game.tree, arena, moves, count, simulations, strategy, stop)
            else:
                move = quick_move(backend, arena, moves, count, strategy)
            if backend.faulted():
                break
            game.trail[played] = move << SEAT_BITS | seat
            played += 1
            count = backend.play(arena, 0, move, moves)
            game.uses[seat * game.kinds + backend.kind(move)] += 1
    return played


def _play_games(
    backend: Backend,
    game: Buffers,
    seed: int,
    first: int,
    last: int,
    stop: Ints,
    searches: bool,
    guesses: bool,
    recalls: bool,
) -> int:
    """Plays games, and returns the number of the first not completed. Another thread may set `stop[0]` at any time."""
    lineup = first % game.lineups
    for number in range(first, last):
        if stop[0] or game.counters[SPILLED] > SPILL_ROOM or game.counters[LOGGED] > LOG_ROOM:
            return number
        backend.seed(mix(seed, number))
        if searches:
            forget(game.tree.policy)
        if guesses:
            forget_guesses(game.blind.guess)
        game.counters[MOVES] = _play(backend, game, lineup, mix(seed, number), stop, searches, guesses, recalls)
        if backend.faulted():
            return number
        if len(game.log):
            _log(backend, game, number, game.counters[MOVES])
        lineup = 0 if lineup + 1 == game.lineups else lineup + 1
    return last


def play_searched_games(backend: Backend, game: Buffers, seed: int, first: int, last: int, stop: Ints) -> int:
    return _play_games(backend, game, seed, first, last, stop, True, False, True)


def play_guessed_games(backend: Backend, game: Buffers, seed: int, first: int, last: int, stop: Ints) -> int:
    """Plays games for bots that search in a game with secrets."""
    return _play_games(backend, game, seed, first, last, stop, True, True, True)


def play_quick_games(backend: Backend, game: Buffers, seed: int, first: int, last: int, stop: Ints) -> int:
    """Plays games for bots that don't search, and so needn't wait for the search to compile."""
    return _play_games(backend, game, seed, first, last, stop, False, False, False)


def play_learnt_games(backend: Backend, game: Buffers, seed: int, first: int, last: int, stop: Ints) -> int:
    return _play_games(backend, game, seed, first, last, stop, False, False, True)


class GameRunner:
    """Compiled rules and seated bots, for use by one thread. With `has_condition`, the last formula that the game was
    compiled with says which games match."""

    def __init__(
        self,
        backend: Backend,
        compiled: CompiledGame,
        lineups: Sequence[Sequence[Bot]],
        move_limit: int,
        groupings: Sequence[Grouping] = (),
        *,
        notes_games: bool = False,
        has_condition: bool = False,
        lesson: Lesson | None = None,
    ) -> None:
        program, figures = backend.program, closing_figures(compiled)
        watched = {Column("peak", at): one.value for at, one in enumerate(program.measures) if one.is_amount}
        watched |= {Column("met"): compiled.asked[-1].value} if has_condition else {}
        self._columns = [*figures, *watched, Column("turns"), Column("moves")]
        values = (*figures.values(), *watched.values())
        lowest = [max(expr.low, min(expr.high - WINDOW + 1, -WINDOW // 4)) for expr in values]
        self._backend, self.native = backend, backend.native
        self._groupings, self._notes_games = groupings, notes_games
        bots = [bot for lineup in lineups for bot in (Bot(), *lineup)]
        moves_noted = {one.name for one in groupings if not one.parts}
        log_room = LOG_ROOM + 3 + len(self._columns) + move_limit * bool(moves_noted)
        self._game = Buffers(
            arena=backend.arena(1),
            moves=backend.move_buffer(),
            trail=ints(move_limit),
            players=program.players,
            lineups=len(lineups),
            simulations=array("q", [bot.simulations for bot in bots]),
            strategies=array("q", [bot.strategy for bot in bots]),
            tree=plant(backend, max(bot.simulations for bot in bots)),
            blind=blind_room(backend, max(bot.simulations for bot in bots)),
            policy=policy_of(program, lesson) if lesson else idle_policy(),
            kinds=len(program.move_kinds),
            uses=ints((1 + program.players) * len(program.move_kinds)),
            closing=backend.add_survey(figures.values()),
            watch=backend.add_survey(watched.values()),
            measures=ints(len(watched)),
            row=ints(len(self._columns)),
            lowest=array("q", [*lowest, 0, 0]),
            counts=ints(WINDOW * len(self._columns)),
            spill=ints(SPILL_ROOM + 2 * len(self._columns)),
            counters=ints(4),
            noted=array("q", [kind.name in moves_noted for kind in program.move_kinds]),
            log=ints(log_room if groupings or notes_games else 0),
        )
        searching = play_guessed_games if program.secrets else play_searched_games
        quick = play_learnt_games if lesson else play_quick_games
        self._kernel = searching if any(bot.simulations for bot in bots) else quick
        backend.prepare(self._kernel, strategies={bot.strategy for bot in bots} - {NO_STRATEGY, LEARNT})

    def fork(self) -> Self:
        """A runner for another thread, with nothing more to compile."""
        twin = copy(self)
        twin._backend, twin._game = self._backend.fork(), deepcopy(self._game)
        return twin

    def last_moves(self) -> list[int]:
        """The moves of the latest game."""
        return [entry >> SEAT_BITS for entry in self._game.trail[: self._game.counters[MOVES]]]

    def play(self, seed: int, numbers: range, stop: Ints) -> Tally:
        """Plays the numbered games, or raises `FaultInPlay`. If `stop[0]` is set meanwhile, it returns at once with a
        tally that means nothing."""
        backend, game = self._backend, self._game
        tally, number = Tally(games=len(numbers)), numbers.start
        for buffer in (game.uses, game.counts, game.counters, game.tree.line, game.blind.counts):
            buffer[:] = ints(len(buffer))
        while number < numbers.stop and not stop[0]:
            number = backend.run(self._kernel, game, seed, number, numbers.stop, stop)
            if fault := backend.take_fault():
                moves = [*self.last_moves(), *game.tree.line[1 : 1 + game.tree.line[0]]]
                raise FaultInPlay(fault, number, list(map(backend.program.notation, moves)))
            spilled, game.counters[SPILLED] = game.spill[: game.counters[SPILLED]], 0
            for column, value in zip(spilled[::2], spilled[1::2], strict=True):
                self._add(tally, column, value, 1)
            self._read_log(tally)
        for at in compress(range(len(game.counts)), game.counts):
            column, offset = divmod(at, WINDOW)
            self._add(tally, column, game.lowest[column] + offset, game.counts[at])
        tally.uses.update({divmod(at, game.kinds): count for at, count in enumerate(game.uses) if count})
        tally.cut_off, (tally.searches, tally.by_view_alone) = game.counters[CUT_OFF], game.blind.counts
        return tally

    def _add(self, tally: Tally, column: int, value: int, games: int) -> None:
        if column == 0:
            lineup, result = divmod(value, 2 << self._game.players)
            tally.columns[Column("result", lineup)][result] += games
        else:
            tally.columns[self._columns[column]][value] += games

    def _read_log(self, tally: Tally) -> None:
        game, start, width = self._game, 0, len(self._columns)
        while start < game.counters[LOGGED]:
            number, is_finished, *row, count = game.log[start : start + 3 + width]
            start += 3 + width + count
            lineup, row[0] = divmod(row[0], 2 << game.players)
            figures = dict(zip(self._columns, row, strict=True))
            if is_finished:
                made = (divmod(entry, 1 << SEAT_BITS)[::-1] for entry in game.log[start - count : start])
                count_in_groups(tally, self._backend.program, self._groupings, lineup, figures, made)
            if self._notes_games:
                _note(tally, number, figures, self._backend.program.contest, is_finished=bool(is_finished))
        game.counters[LOGGED] = 0


def _note(tally: Tally, number: int, figures: dict[Column, int], contest: Contest, *, is_finished: bool) -> None:
    turns = figures[Column("turns")]
    if (is_finished or turns) and figures.get(Column("met")):
        tally.matching += 1
        tally.note("matching", (number,))
    if not is_finished:
        tally.note("cut-off", (number,))
        return
    tally.note("longest", (-turns, number))
    sides, won = contest.sides, Placing.unpacked(figures[Column("result")]).leaders
    if len(sides) > 1 and won:
        totals = (sum(figures[Column("total", 0, seat)] for seat in side) for side in sides)
        first, second, *_ = sorted(totals, reverse=not contest.lowest_wins)
        sharing, tie_break = sum(won >> side[0] - 1 & 1 for side in sides), figures[Column("tie_break")]
        tally.note("closest", (abs(first - second), -sharing, -tie_break, number))
