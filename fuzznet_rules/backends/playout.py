"""Kernels for random play, which bots and searches share."""

from fuzznet_rules.backends.protocol import Arena, Backend, Ints


def random_move(backend: Backend, arena: Arena, slot: int, moves: Ints, count: int) -> int:
    """One of the `count` legal moves: by weight when chance moves, and otherwise uniformly."""
    if not backend.uneven(arena, slot) or backend.actor(arena, slot) != 0:
        return moves[backend.below(count)]
    total = 0
    for at in range(count):
        total += backend.weight(arena, slot, moves[at])
    left = backend.below(total)
    for at in range(count - 1):
        left -= backend.weight(arena, slot, moves[at])
        if left < 0:
            return moves[at]
    return moves[count - 1]


def onward(backend: Backend, arena: Arena, slot: int, moves: Ints, count: int) -> int:
    """Carries on past a rest, given what `start` or `play` returned. Then 0 means that the game is over."""
    while count == 0 and not backend.is_over(arena, slot):
        count = backend.resume(arena, slot, moves)
    return count
