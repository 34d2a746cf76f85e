"""Kernels for random play, which bots and searches share."""

from fuzznet_rules.engine.kernel import Cells, Engine, Ints


def random_move(engine: Engine, arena: Cells, slot: int, moves: Ints, count: int) -> int:
    """One of the `count` legal moves: by weight when chance moves, and otherwise uniformly."""
    if not engine.uneven(arena, slot) or engine.actor(arena, slot) != 0:
        return moves[engine.below(count)]
    total = 0
    for at in range(count):
        total += engine.weight(arena, slot, moves[at])
    left = engine.below(total)
    for at in range(count - 1):
        left -= engine.weight(arena, slot, moves[at])
        if left < 0:
            return moves[at]
    return moves[count - 1]


def onward(engine: Engine, arena: Cells, slot: int, moves: Ints, count: int) -> int:
    """Carries on past a rest, given what `start` or `play` returned. Then 0 means that the game is over."""
    while count == 0 and not engine.is_over(arena, slot):
        count = engine.resume(arena, slot, moves)
    return count
