"""Plays by one of the rules' strategies."""

from fuzznet_rules.backends.protocol import Arena, Backend, Ints


def rated_move(backend: Backend, arena: Arena, moves: Ints, count: int, strategy: int) -> int:
    """The move that the strategy rates highest in slot 0, with ties settled at random. It reorders `moves`."""
    level, best = 0, 0
    for at in range(count):
        rating = backend.rating(arena, 0, moves[at], strategy)
        if level == 0 or rating > best:
            level, best = 0, rating
        if rating == best:
            moves[level] = moves[at]
            level += 1
    return moves[backend.below(level)]
