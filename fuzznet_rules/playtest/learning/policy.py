"""Chooses a move by a network. It reads only what the seat sees, and the moves that the seat is offered."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from fuzznet_rules.backends.arguments import Arguments
from fuzznet_rules.backends.protocol import Arena, Backend, Floats, Ints, floats, ints
from fuzznet_rules.ir.program import Program
from fuzznet_rules.playtest.learning.network import Network, look, look_away, network_of, output, think
from fuzznet_rules.playtest.learning.senses import Senses, senses_of
from fuzznet_rules.playtest.learning.traits import (
    MOST_TRAITS,
    Traits,
    context_names,
    list_context,
    list_traits,
    traits_of,
)

MOST_WEIGHED = 512
"""How many moves are weighed at a choice. With more, they are a sample."""
_RESOLVE = 3.0
"""How much more sharply the best moves are preferred in play than in learning."""


class Policy(NamedTuple):
    network: Network
    traits: Traits
    scores: Floats
    """By row: its output, if `stamps` has the number of this choice, which is at its end."""
    stamps: Ints
    rows: Ints
    """The traits of the moves that are being weighed, each move's up to its place in `ends`."""
    ends: Ints
    chances: Floats
    counts: Ints
    """By kind of move: how many are being weighed."""


@dataclass(frozen=True)
class Lesson:
    """What has been learnt about a variant. A program that is compiled to do more than play, such as to tell the game
    in words, has more to read, so a lesson names what its weights are for."""

    arrays: tuple[str, ...] = ()
    contexts: tuple[str, ...] = ()
    weights: bytes = field(default=b"", repr=False)
    games: int = 0
    effort: float = 0

    @classmethod
    def blank(cls, program: Program) -> Self:
        return cls(tuple(one.name for one in program.arrays), tuple(dict.fromkeys(context_names(program))))


def policy_of(program: Program, lesson: Lesson, more_tape: int = 0) -> Policy:
    senses, read = senses_of(program, set(lesson.arrays), sees_all=False)
    traits, count = traits_of(program, read, lesson.contexts)
    network = network_of(senses, count, count, more_tape)
    if lesson.weights:
        memoryview(network.weights).cast("B")[:] = lesson.weights
    return Policy(
        network,
        traits,
        floats(count),
        ints(count + 1),
        ints(MOST_WEIGHED * MOST_TRAITS),
        ints(MOST_WEIGHED + 1),
        floats(MOST_WEIGHED),
        ints(len(program.move_kinds)),
    )


def idle_policy() -> Policy:
    """Stands in for a policy in a game that has no learner, and must never be asked for a move."""
    none = ints(0)
    network = network_of(Senses(0, none, none, none, none, ints(1)), 0, 0)
    traits = Traits(Arguments._make(none for _ in Arguments._fields), *(none for _ in Traits._fields[1:]))
    return Policy(network, traits, floats(0), none, none, none, floats(0), none)


def sample(backend: Backend, moves: Ints, count: int, most: int) -> int:
    """Keeps up to `most` moves of each name at the start of `moves`, and returns how many that is."""
    if count <= most:
        return count
    kept, first = 0, 0
    while first < count and kept < MOST_WEIGHED:
        kind, end = backend.kind(moves[first]), first + 1
        while end < count and backend.kind(moves[end]) == kind:
            end += 1
        for at in range(first, first + min(end - first, most, MOST_WEIGHED - kept)):
            other = at + backend.below(end - at)
            move, moves[other] = moves[other], moves[at]
            moves[kept] = move
            kept += 1
        first = end
    return kept


def take_in(backend: Backend, policy: Policy, arena: Arena, seat: int) -> int:
    """Has the network look at slot 0. The context is left in `rows`, and its length is returned."""
    network = policy.network
    look(backend, network, arena, seat)
    own = (seat - 1) * len(network.senses.forms)
    length = list_context(backend, policy.traits, arena, network.levels, own, seat, policy.rows)
    think(network, seat, policy.rows, length)
    return length


def weigh(backend: Backend, policy: Policy, seat: int, moves: Ints, count: int, sharpness: float) -> None:
    """Fills `chances`, once the network has looked. With nothing learnt, each name is as likely as any other."""
    network, rows, chances, stamp = policy.network, policy.rows, policy.chances, policy.stamps[len(policy.scores)] + 1
    policy.stamps[len(policy.scores)], own, best = stamp, (seat - 1) * len(network.senses.forms), -1e300
    for kind in range(len(policy.counts)):
        policy.counts[kind] = 0
    for at in range(count):
        kind, score = backend.kind(moves[at]), 0.0
        policy.counts[kind] += 1
        policy.ends[at + 1] = list_traits(
            policy.traits, network.levels, own, seat, kind, moves[at], rows, policy.ends[at]
        )
        for trait in range(policy.ends[at], policy.ends[at + 1]):
            if policy.stamps[rows[trait]] != stamp:
                policy.stamps[rows[trait]], policy.scores[rows[trait]] = stamp, output(network, rows[trait])
            score += policy.scores[rows[trait]]
        chances[at], best = score, max(best, score)
    total = 0.0
    for at in range(count):
        chances[at] = math.exp(sharpness * (chances[at] - best)) / policy.counts[backend.kind(moves[at])]
        total += chances[at]
    for at in range(count):
        chances[at] /= total


def draw(backend: Backend, policy: Policy, count: int) -> int:
    """The place of one of the moves that were weighed."""
    left = backend.uniform()
    for at in range(count - 1):
        left -= policy.chances[at]
        if left < 0.0:
            return at
    return count - 1


def learnt_move(backend: Backend, policy: Policy, arena: Arena, moves: Ints, count: int) -> int:
    """The policy's move in slot 0. It reorders `moves`."""
    if count == 1:
        return moves[0]
    seat, count = backend.actor(arena, 0), sample(backend, moves, count, MOST_WEIGHED - 128)
    look_away(policy.network, seat)
    take_in(backend, policy, arena, seat)
    weigh(backend, policy, seat, moves, count, _RESOLVE)
    return moves[draw(backend, policy, count)]
