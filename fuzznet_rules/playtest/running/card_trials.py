"""Finds what taking each card does, by experiment.

Winners take more cards because they are winning, so counting who took what would mislead. Instead, when one seat first
has the choice of a card, the game is played out twice from there with the same luck: once with that choice made, and
once with it forbidden to that seat for good. The seat goes by the game's number, and never by how the game stands.
"""

from array import array
from collections.abc import Sequence
from copy import copy, deepcopy
from dataclasses import dataclass
from enum import IntEnum
from itertools import compress
from typing import NamedTuple, Self

from fuzznet_rules.backends.arguments import Arguments, arguments_of, take_apart
from fuzznet_rules.backends.playout import onward
from fuzznet_rules.backends.protocol import FAULT, Arena, Backend, Ints, ints, mix
from fuzznet_rules.ir.domains import NUMBER, Domain
from fuzznet_rules.ir.program import Program
from fuzznet_rules.ir.results import LOST
from fuzznet_rules.ir.secrets import sees
from fuzznet_rules.playtest.bots.names import LEARNT, NO_STRATEGY, Bot
from fuzznet_rules.playtest.bots.opponents import FaultInPlay, quick_move
from fuzznet_rules.playtest.learning.policy import Lesson, Policy, idle_policy, learnt_move, policy_of
from fuzznet_rules.playtest.learning.senses import is_by_seat
from fuzznet_rules.playtest.running.tally import Tally

_NO_CARD = -1


class Count(IntEnum):
    """What is counted for each card. The first two count games. After the last come a pair for each kind of move: how
    often it named the card, and how often the player then had more of them."""

    SEEN = 0
    OFFERED = 1
    TRIALS = 2
    GAIN = 3
    """Over the trials, in half wins: the result with the card less the result without it."""
    SQUARES = 4
    BY_MOVE = 5


@dataclass(frozen=True)
class CardStudy:
    """The kind whose members are studied, and the kinds of move, by number, that are made and forbidden."""

    kind: str
    tried: tuple[int, ...] = ()


class Bench(NamedTuple):
    arena: Arena
    """The game is in slot 0. It is kept in slot 1 during a trial."""
    moves: Ints
    trail: Ints
    players: int
    strategies: Ints
    """For each line-up by seat, with chance at 0."""
    policy: Policy
    arguments: Arguments
    cards_at: Ints
    cards: Ints
    """For each slot from its place in `cards_at`, by place: the number of the card, or `_NO_CARD`."""
    is_tried: Ints
    owned_at: Ints
    owned: Ints
    """For each seat and card, from its place in `owned_at`: the cells that count the seat's own copies."""
    shown_at: Ints
    shown: Ints
    """Likewise, the cells in which the seat can see the card."""
    fates: int
    values: Ints
    marks: Ints
    """For each card: a bit for each of `SEEN`, `OFFERED` and `TRIALS` that this game has counted."""
    due: Ints
    before: Ints
    counts: Ints
    played: Ints
    """How many moves are in `trail`."""


def _card(bench: Bench, at: int) -> int:
    return bench.cards[bench.cards_at[bench.arguments.found[at]] + bench.arguments.found[at + 1]]


def _count(bench: Bench, card: int, what: int, amount: int) -> None:
    bench.counts[what * len(bench.marks) + card] += amount


def _mark(bench: Bench, card: int, what: int) -> bool:
    """Marks the card for this game, and returns whether that is new."""
    is_new = bench.marks[card] >> what & 1 == 0
    bench.marks[card] |= 1 << what
    return is_new


def _copies(backend: Backend, bench: Bench, starts: Ints, cells: Ints, seat: int, card: int) -> int:
    at, total = (seat - 1) * len(bench.marks) + card, 0
    for place in range(starts[at], starts[at + 1]):
        total += backend.cell(bench.arena, 0, cells[place])
    return total


def _keep(backend: Backend, bench: Bench, count: int, card: int, wanted: bool) -> int:
    """Puts first the moves that choose the card, or those that don't, and returns how many they are."""
    moves, kept = bench.moves, 0
    for place in range(count):
        kind, chooses = backend.kind(moves[place]), False
        for at in range(0, take_apart(bench.arguments, kind, moves[place]) if bench.is_tried[kind] != 0 else 0, 2):
            chooses = chooses or _card(bench, at) == card
        if chooses == wanted:
            moves[kept], moves[place], kept = moves[place], moves[kept], kept + 1
    return kept


def _choose(backend: Backend, bench: Bench, seated: int, count: int) -> int:
    strategy = bench.strategies[seated + backend.actor(bench.arena, 0)]
    if strategy == LEARNT:
        return learnt_move(backend, bench.policy, bench.arena, bench.moves, count)
    return quick_move(backend, bench.arena, bench.moves, count, strategy)


def _make(backend: Backend, bench: Bench, move: int) -> int:
    if backend.faulted():
        return FAULT
    bench.trail[bench.played[0]] = move
    bench.played[0] += 1
    return backend.play(bench.arena, 0, move, bench.moves)


def _play_out(backend: Backend, bench: Bench, seated: int, card: int, is_made: bool) -> int:
    """Plays on from slot 1 with the choice made or forbidden, and returns the seat's result in half wins. A game that
    is cut off isn't won."""
    arena, moves = bench.arena, bench.moves
    backend.copy(arena, 0, arena, 1)
    seat, count = backend.actor(arena, 0), _keep(backend, bench, backend.moves(arena, 0, moves), card, is_made)
    while count > 0 and bench.played[0] < len(bench.trail):
        count = onward(backend, arena, 0, moves, _make(backend, bench, _choose(backend, bench, seated, count)))
        if count > 0 and not is_made and backend.actor(arena, 0) == seat:
            others = _keep(backend, bench, count, card, False)
            count = others if others > 0 else count
    if count != 0 or backend.survey(bench.fates, arena, 0, bench.values) == FAULT:
        return LOST
    return bench.values[seat - 1]


def _try_cards(backend: Backend, bench: Bench, seated: int, count: int, seed: int) -> None:
    """Runs a trial of each card that the seat can both choose and do without, for the first time in this game."""
    due, played = 0, bench.played[0]
    for place in range(count):
        kind = backend.kind(bench.moves[place])
        end = take_apart(bench.arguments, kind, bench.moves[place]) if bench.is_tried[kind] != 0 else 0
        for at in range(0, end, 2):
            if _card(bench, at) != _NO_CARD and _mark(bench, _card(bench, at), Count.TRIALS):
                bench.due[due], due = _card(bench, at), due + 1
    if due > 0:
        backend.copy(bench.arena, 1, bench.arena, 0)
    for at in range(due):
        card = bench.due[at]
        if _keep(backend, bench, count, card, False) == 0:
            bench.marks[card] ^= 1 << Count.TRIALS
            continue
        gain = 0
        for side in range(2):
            backend.seed(mix(seed, card))
            result = _play_out(backend, bench, seated, card, side == 0)
            if backend.faulted():
                return
            gain, bench.played[0] = gain + (result if side == 0 else -result), played
        _count(bench, card, Count.TRIALS, 1)
        _count(bench, card, Count.GAIN, gain)
        _count(bench, card, Count.SQUARES, gain * gain)
        backend.copy(bench.arena, 0, bench.arena, 1)
        backend.moves(bench.arena, 0, bench.moves)


def _note_offers(backend: Backend, bench: Bench, seat: int, count: int) -> None:
    for place in range(count):
        for at in range(0, take_apart(bench.arguments, backend.kind(bench.moves[place]), bench.moves[place]), 2):
            if _card(bench, at) != _NO_CARD and _mark(bench, _card(bench, at), Count.OFFERED):
                _count(bench, _card(bench, at), Count.OFFERED, 1)
    for card in range(len(bench.marks)):
        if bench.marks[card] >> Count.SEEN & 1 == 0 and (
            bench.marks[card] >> Count.OFFERED & 1 != 0
            or _copies(backend, bench, bench.shown_at, bench.shown, seat, card) > 0
        ):
            _count(bench, card, Count.SEEN, int(_mark(bench, card, Count.SEEN)))


def _make_and_note(backend: Backend, bench: Bench, seat: int, move: int) -> int:
    kind = backend.kind(move)
    end = take_apart(bench.arguments, kind, move) if seat != 0 else 0
    for at in range(0, end, 2):
        if _card(bench, at) != _NO_CARD:
            bench.before[at] = _copies(backend, bench, bench.owned_at, bench.owned, seat, _card(bench, at))
    count = _make(backend, bench, move)
    for at in range(0, end, 2):
        card = _card(bench, at)
        if card != _NO_CARD:
            has_more = _copies(backend, bench, bench.owned_at, bench.owned, seat, card) > bench.before[at]
            _count(bench, card, Count.BY_MOVE + 2 * kind, 1)
            _count(bench, card, Count.BY_MOVE + 2 * kind + 1, int(has_more))
    return count


def study_games(backend: Backend, bench: Bench, seed: int, first: int, last: int, stop: Ints) -> int:
    """Plays games with their trials, and returns the number of the first that wasn't completed."""
    arena, moves, lineups = bench.arena, bench.moves, len(bench.strategies) // (bench.players + 1)
    for number in range(first, last):
        seated, subject = number % lineups * (bench.players + 1), number // lineups % bench.players + 1
        for card in range(len(bench.marks)):
            bench.marks[card] = 0
        bench.played[0], count = 0, onward(backend, arena, 0, moves, backend.start(arena, 0, moves))
        while count > 0 and bench.played[0] < len(bench.trail) and stop[0] == 0:
            seat, luck = backend.actor(arena, 0), mix(mix(seed, number), bench.played[0])
            if seat != 0:
                _note_offers(backend, bench, seat, count)
            if seat == subject:
                _try_cards(backend, bench, seated, count, luck)
            if backend.faulted():
                return number
            backend.seed(luck)
            move = _choose(backend, bench, seated, count)
            count = onward(backend, arena, 0, moves, _make_and_note(backend, bench, seat, move))
        if backend.faulted() or stop[0] != 0:
            return number
    return last


def _packed(lists: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    starts = array("q", [0])
    for one in lists:
        starts.append(starts[-1] + len(one))
    return starts, array("q", [entry for one in lists for entry in one])


def _holds(domain: Domain, cards: Domain) -> bool:
    """Whether the domain is of these cards. Numbers are cards only where all of them, and no others, can stand."""
    return domain.sort is cards.sort and (cards.sort is not NUMBER or list(domain.values) == list(cards.values))


def _cells(program: Program, cards: Domain) -> tuple[list[list[int]], list[list[int]]]:
    """For each seat and card: the cells that count its own copies, and those in which it sees any."""
    owned, shown = ([list[int]() for _ in range(program.players * len(cards))] for _ in range(2))
    for one in program.arrays:
        if one.role == "state" and one.shape in ("pile", "set") and _holds(one.axes[-1], cards):
            held, is_own = one.axes[-1].values, len(one.axes) > 1 and is_by_seat(one, program.players)
            for at, card in ((at, cards.find(held[at % len(held)])) for at in range(one.size)):
                for seat in range(program.players if card >= 0 else 0):
                    shown[seat * len(cards) + card] += [one.base + at] if sees(one, seat + 1, at) else []
                    is_mine = is_own and at * program.players // one.size == seat
                    owned[seat * len(cards) + card] += [one.base + at] if is_mine else []
    return owned, shown


class CardRunner:
    """As a `GameRunner`, for a study of cards by bots that don't search."""

    def __init__(
        self,
        backend: Backend,
        cards: Domain,
        tried: Sequence[int],
        lineups: Sequence[Sequence[Bot]],
        move_limit: int,
        lesson: Lesson | None,
    ) -> None:
        program, arguments = backend.program, arguments_of(backend.program)
        domains = (slot.domain for kind in program.move_kinds for slot in kind.slots)
        cards_at, numbers = _packed(
            [[cards.find(value) if _holds(one, cards) else _NO_CARD for value in one.values] for one in domains]
        )
        (owned_at, owned), (shown_at, shown) = map(_packed, _cells(program, cards))
        self._backend, self.native = backend, backend.native
        self._bench = Bench(
            arena=backend.arena(2),
            moves=backend.move_buffer(),
            trail=ints(move_limit),
            players=program.players,
            strategies=array("q", [bot.strategy for lineup in lineups for bot in (Bot(), *lineup)]),
            policy=policy_of(program, lesson) if lesson else idle_policy(),
            arguments=arguments,
            cards_at=cards_at,
            cards=numbers,
            is_tried=array("q", [kind in tried for kind in range(len(program.move_kinds))]),
            owned_at=owned_at,
            owned=owned,
            shown_at=shown_at,
            shown=shown,
            fates=backend.add_survey(program.result.fates),
            values=ints(program.players),
            marks=ints(len(cards)),
            due=ints(len(cards)),
            before=ints(len(arguments.found)),
            counts=ints(len(cards) * (Count.BY_MOVE + 2 * len(program.move_kinds))),
            played=ints(1),
        )
        backend.prepare(study_games, strategies=set(self._bench.strategies) - {NO_STRATEGY, LEARNT})

    def fork(self) -> Self:
        twin = copy(self)
        twin._backend, twin._bench = self._backend.fork(), deepcopy(self._bench)
        return twin

    def last_moves(self) -> list[int]:
        return list(self._bench.trail[: self._bench.played[0]])

    def play(self, seed: int, numbers: range, stop: Ints) -> Tally:
        backend, counts, tally = self._backend, self._bench.counts, Tally(games=len(numbers))
        counts[:] = ints(len(counts))
        number = backend.run(study_games, self._bench, seed, numbers.start, numbers.stop, stop)
        if fault := backend.take_fault():
            raise FaultInPlay(fault, number, list(map(backend.program.notation, self.last_moves())))
        width = len(self._bench.marks)
        tally.cards.update({divmod(at, width): counts[at] for at in compress(range(len(counts)), counts)})
        return tally
