"""Tree search for a game with secrets. It is given a seat's history and its legal moves, and never the position.

Each simulation starts from a guess at the unseen. A seat's moves are counted by what that seat would have seen since,
so no seat in a simulation can act on another's secret move.
"""

import math
from typing import NamedTuple

from fuzznet_rules.backends.playout import random_move
from fuzznet_rules.backends.protocol import FAULT, Backend, Floats, Ints, floats, ints, mix
from fuzznet_rules.game.hidden.guessing import SCORE, STEP, Guess, begin, blank_guess, fit, is_among, stir
from fuzznet_rules.game.hidden.redealing import Dealer, dealer_of, redeal
from fuzznet_rules.game.hidden.seat_history import LENGTH, SEAT, UNKNOWN, SeatHistory, as_seen, blank_history, view_hash
from fuzznet_rules.playtest.bots.appraisal import judge
from fuzznet_rules.playtest.bots.names import NO_STRATEGY
from fuzznet_rules.playtest.bots.nodes import EXPLORATION, rough_log
from fuzznet_rules.playtest.bots.tree_search import (
    FOR_LEAD,
    FOR_POINTS,
    HORIZON,
    LUCK,
    SALT,
    Tree,
    learn_worth,
    make_move,
    play_on,
    start_search,
    start_simulation,
    worth_scale,
)

FITTING, LEAST_FITTING = 2_500, 100_000
"""Moves that may be replayed to find a guess: for each simulation, and in any case."""
STIRRING = 2
"""How many times the length of the game is replayed to deal anew."""
MOST_ENTRIES = 1 << 20
SEARCHES, BY_VIEW_ALONE = range(2)
"""Places in `Blind.counts`."""
_FAVOUR = 0.25
"""What the strategy's own move is given, as a share of how widely results vary, before it has been tried."""


class Blind(NamedTuple):
    history: SeatHistory
    guess: Guess
    dealer: Dealer
    keys: Ints
    """A hash table. Each entry is for what a seat has seen, or for that and a move. 0 marks a free one."""
    visits: Ints
    reward: Floats
    seen: Ints
    """By seat, a hash of the moves that it has seen in this simulation."""
    path: Ints
    choosers: Ints
    counts: Ints


def blind_room(backend: Backend, simulations: int) -> Blind:
    """Room for searches of a game with secrets. With no simulations, or no secrets, nothing is compiled."""
    wanted, players = bool(simulations and backend.program.secrets), backend.program.players
    history, entries = (
        blank_history(backend, wanted=wanted),
        min(8 * (1 + players) * simulations, MOST_ENTRIES) * wanted,
    )
    return Blind(
        history,
        blank_guess(backend, history),
        dealer_of(backend, wanted=wanted),
        ints(entries),
        ints(entries),
        floats(entries),
        ints(1 + players),
        ints(2 * HORIZON),
        ints(2 * HORIZON),
        ints(2),
    )


def _entry(blind: Blind, key: int) -> int:
    """Where the key is, or would go. In a table that is nearly full, that may be another key's place."""
    at = key % len(blind.keys)
    for _ in range(32):
        if blind.keys[at] == 0 or blind.keys[at] == key:
            break
        at = (at + 1) % len(blind.keys)
    return at


def _visits(blind: Blind, key: int) -> int:
    at = _entry(blind, key)
    return blind.visits[at] if blind.keys[at] == key else 0


def _note(blind: Blind, depth: int, key: int, seat: int) -> None:
    at = _entry(blind, key)
    if blind.keys[at] != key:
        blind.keys[at], blind.visits[at], blind.reward[at] = key, 0, 0.0
    blind.path[depth], blind.choosers[depth] = at, seat


def _most_promising(backend: Backend, tree: Tree, blind: Blind, known: int, count: int, strategy: int) -> int:
    """The move to try, by UCT. An untried one comes first, and the strategy's favourite before any other."""
    scale, best, best_bound = worth_scale(tree, backend.actor(tree.arena, 0)), 0, -1e9
    spread, top = EXPLORATION * scale * math.sqrt(rough_log(_visits(blind, known) + 1)), 0
    for at in range(count if strategy != NO_STRATEGY else 0):
        tree.starts[at] = backend.rating(tree.arena, 0, tree.moves[at], strategy)
        top = tree.starts[at] if at == 0 else max(top, tree.starts[at])
    for at in range(count):
        key = mix(known, tree.moves[at]) | 1
        visits, is_liked = _visits(blind, key), strategy != NO_STRATEGY and tree.starts[at] == top
        bound = 50.0 + float(is_liked) + backend.uniform()
        if visits > 0:
            bound = blind.reward[_entry(blind, key)] / visits + (
                spread + _FAVOUR * scale * float(is_liked)
            ) / math.sqrt(visits)
        if bound > best_bound:
            best, best_bound = at, bound
    return tree.moves[best]


def _simulate(backend: Backend, tree: Tree, blind: Blind, count: int, strategy: int) -> None:
    """Plays one simulation. The first move is the searching seat's, which is known by the key 1."""
    history, depth = blind.history, 0
    for seat in range(len(blind.seen)):
        blind.seen[seat] = seat
    while count > 0 and tree.line[0] < tree.horizon:
        seat = backend.actor(tree.arena, 0)
        move = random_move(backend, tree.arena, 0, tree.moves, count)
        if seat != 0 and count > 1:
            known = (
                1 if tree.line[0] == 0 else mix(blind.seen[seat], view_hash(backend, history, seat, tree.arena, 0)) | 1
            )
            if known != 1 and _visits(blind, known) == 0:
                _note(blind, depth, known, seat)
                depth += 1
                break
            move = _most_promising(backend, tree, blind, known, count, strategy)
            _note(blind, depth, known, seat)
            _note(blind, depth + 1, mix(known, move) | 1, seat)
            if tree.line[0] == 0:
                tree.luck[LUCK] = mix(tree.luck[SALT], blind.visits[blind.path[depth + 1]])
            depth += 2
        if backend.faulted():
            return
        count = make_move(backend, tree, move)
        for other in range(1, len(blind.seen) if count > 0 else 0):
            blind.seen[other] = mix(blind.seen[other], as_seen(backend, history, other, move, tree.arena, 0))
    if play_on(backend, tree, count, strategy) == FAULT:
        return
    if judge(backend, tree.appraisal, tree.arena, 0, FOR_LEAD, FOR_POINTS) != FAULT:
        learn_worth(tree)
        for at in range(depth):
            blind.visits[blind.path[at]] += 1
            blind.reward[blind.path[at]] += tree.appraisal.worth[blind.choosers[at]]


def _deal(backend: Backend, tree: Tree, blind: Blind, fits: bool, moves: Ints, count: int) -> int:
    """Puts a guess in the tree's arena, and lists those of the seat's real moves that are legal there too."""
    history, guess = blind.history, blind.guess
    if fits:
        stir(backend, history, guess, STIRRING * history.about[LENGTH])
    backend.copy(tree.arena, 0, guess.line, guess.notes[SCORE] // STEP)
    if not fits:
        redeal(backend, history, blind.dealer, tree.arena)
    offered, kept = backend.moves(tree.arena, 0, tree.moves), 0
    if offered <= 0 or backend.actor(tree.arena, 0) != history.about[SEAT]:
        return 0
    for at in range(offered):
        tree.moves[kept] = tree.moves[at]
        kept += int((at < count and moves[at] == tree.moves[at]) or is_among(tree.moves[at], moves, count))
    return kept


def blind_move(
    backend: Backend, tree: Tree, blind: Blind, moves: Ints, count: int, simulations: int, strategy: int, stop: Ints
) -> int:
    """One of `moves`, for the seat whose history `blind` holds. A fault in a guess is no fault of the real game, so
    that simulation counts for nothing."""
    history, guess, seat = blind.history, blind.guess, blind.history.about[SEAT]
    begin(backend, guess)
    budget = max(FITTING * simulations, LEAST_FITTING)
    fits = history.about[LENGTH] != UNKNOWN and fit(backend, history, guess, budget, stop)
    blind.counts[SEARCHES] += 1
    blind.counts[BY_VIEW_ALONE] += int(not fits)
    for at in range(0 if fits else count):
        if history.is_blind[backend.kind(moves[at])] != 0:
            return moves[backend.below(count)]
    for at in range(len(blind.keys)):
        blind.keys[at] = 0
    start_search(backend, tree, seat)
    for number in range(simulations):
        start_simulation(backend, tree, number)
        offered = _deal(backend, tree, blind, fits, moves, count)
        if offered > 0 and not backend.faulted():
            _simulate(backend, tree, blind, offered, strategy)
        backend.clear_fault()
        if stop[0]:
            break
    tree.line[0], best, most, mean = 0, moves[backend.below(count)], 0, 0.0
    for at in range(count):
        key = mix(1, moves[at]) | 1
        visits = _visits(blind, key)
        reward = blind.reward[_entry(blind, key)]
        is_better = reward > mean or (reward == mean and key < (mix(1, best) | 1))
        if visits > most or (visits == most and visits > 0 and is_better):
            best, most, mean = moves[at], visits, reward
    return best
