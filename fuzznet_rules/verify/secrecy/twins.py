"""Looks for a leak in a large game: it plays at random, and changes what the mover hasn't seen."""

from array import array
from collections.abc import Iterator

from fuzznet_rules.backends.playout import onward, random_move
from fuzznet_rules.backends.protocol import Arena, Backend, Ints, ints, mix
from fuzznet_rules.game.hidden.guessing import Guess, begin, blank_guess, fit, is_among, stir
from fuzznet_rules.game.hidden.seat_history import SeatHistory, blank_history, witness
from fuzznet_rules.game.stepper import Moves

_TRIES = 6
_LONGEST = 400


def twin_length(
    backend: Backend,
    history: SeatHistory,
    guess: Guess,
    arena: Arena,
    moves: Ints,
    trail: Ints,
    budget: int,
    stop: Ints,
) -> int:
    """Plays one game into `trail`. If it comes to a choice that a guess offers other moves at, the result is the
    number of moves before that, and the guess is in `guess.tried`. Otherwise it is the complement of the work done."""
    count, work = onward(backend, arena, 0, moves, backend.start(arena, 0, moves)), 1
    for length in range(len(trail)):
        if count <= 0 or work > budget:
            break
        seat = backend.actor(arena, 0)
        if seat != 0:
            witness(backend, history, arena, trail, length, 0)
            own = seat * len(guess.tried)
            for step in range(length):
                guess.kept[own + step] = trail[step]
            begin(backend, guess)
            for _ in range(_TRIES if fit(backend, history, guess, 0, stop) else 0):
                stir(backend, history, guess, length)
                differs = backend.moves(guess.line, length, guess.moves) != count
                for at in range(0 if differs else count):
                    differs |= guess.moves[at] != moves[at] and not is_among(guess.moves[at], moves, count)
                if differs:
                    for step in range(length):
                        guess.tried[step] = guess.kept[own + step]
                    return length
            work += (2 + 2 * _TRIES) * length
        trail[length] = random_move(backend, arena, 0, moves, count)
        count = onward(backend, arena, 0, moves, backend.play(arena, 0, trail[length], moves))
        work += 1
    backend.clear_fault()
    return ~work


def twins(backend: Backend, seed: int, work: int) -> Iterator[tuple[Moves, Moves] | None]:
    """For each game, within about so many moves of work: two games that may show a leak, or None."""
    history = blank_history(backend, wanted=True)
    guess, trail = blank_guess(backend, history), array("q", [0]) * min(len(history.moves), _LONGEST)
    arena, moves = backend.arena(1), backend.move_buffer()
    backend.seed(mix(seed, 7))
    while work > 0:
        length = backend.run(twin_length, history, guess, arena, moves, trail, work, ints(1))
        work -= max(~length, 1000)
        yield (tuple(trail[:length]), tuple(guess.tried[:length])) if length >= 0 else None
