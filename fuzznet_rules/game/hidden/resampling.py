"""Draws a game that one seat can't tell from the real one, about as often as chance would have dealt it.

The real moves are read only to take down what the seat saw. `guessing` finds a game that fits that, without regard to
how likely it is, and Metropolis-Hastings steps then correct for it. A player's unseen moves count as equally likely,
and nothing is inferred from the moves that were seen.
"""

import math
from array import array
from collections.abc import Sequence
from typing import NamedTuple

from fuzznet_rules.backends.choosing import open_backend
from fuzznet_rules.backends.playout import random_move
from fuzznet_rules.backends.protocol import FAULT, Backend, Floats, Ints, floats, ints, mix
from fuzznet_rules.game.hidden.guessing import NONE, Guess, begin, blank_guess, fit, forget_guesses, is_among
from fuzznet_rules.game.hidden.seat_history import HIDDEN, LENGTH, SEAT, SeatHistory, as_seen, blank_history, view_hash
from fuzznet_rules.ir.program import Program

FIRST_FITTING, MOST_FITTING, ATTEMPTS = 100_000, 2_000_000, 40
"""Moves that may be replayed to find a guess, which doubles with each attempt."""
LEAST_STEPS, STEPS_FOR_A_SECRET = 40, 4
"""The steps of Metropolis-Hastings: in any case, and for each move that wasn't seen."""
REST, SIGHT, MOVE = range(3)
"""Places in `_Sample.noted`."""


class NoGuess(Exception):
    """No game was found that fits what the seat saw."""


class _Line(NamedTuple):
    """A game's moves, each with the logarithm of its chance, and of the chance that the seat saw it as it did."""

    moves: Ints
    chances: Floats
    seen_chances: Floats


class _Sample(NamedTuple):
    history: SeatHistory
    guess: Guess
    sights: Ints
    """For each move, a hash of all that the seat saw of it and up to the next choice, and of what it was offered."""
    kept: _Line
    tried: _Line
    hidden: Ints
    noted: Ints
    stop: Ints


def _go_on(backend: Backend, sample: _Sample, count: int) -> int:
    """Takes `history.now` to its next choice, noting what the seat sees, and returns how many moves are on offer."""
    history, noted, now = sample.history, sample.noted, sample.history.now
    seat, actor, noted[REST] = history.about[SEAT], NONE, 0
    if count == 0:
        noted[REST] = view_hash(backend, history, seat, now, 0) if history.rests_matter else 1
        count = 0 if backend.is_over(now, 0) else backend.resume(now, 0, history.replies)
    if count > 0:
        actor = backend.actor(now, 0)
    offered = 0
    for at in range(count if actor == seat else 0):
        offered ^= mix(1, history.replies[at])
    noted[SIGHT] = mix(mix(noted[REST], view_hash(backend, history, seat, now, 0)), mix(actor, offered))
    return count


def _play(backend: Backend, sample: _Sample, move: int) -> int:
    history, noted = sample.history, sample.noted
    count = backend.play(history.now, 0, move, history.replies)
    if count != FAULT:
        noted[MOVE] = as_seen(backend, history, history.about[SEAT], move, history.now, 0)
        count = _go_on(backend, sample, count)
        noted[SIGHT] = mix(noted[SIGHT], noted[MOVE])
    return count


def _take_down(backend: Backend, sample: _Sample, real: Ints, length: int) -> int:
    """Notes what the seat saw of the real game, and returns how many moves it didn't see. `history` stops at the last
    choice, as `fit` needs."""
    history, hidden = sample.history, 0
    count = _go_on(backend, sample, backend.start(history.now, 0, history.replies))
    for step in range(length + 1):
        if count > 0:
            history.about[LENGTH], history.rests[step] = step, sample.noted[REST]
            history.actors[step] = backend.actor(history.now, 0)
            for at in range(history.width):
                history.views[step * history.width + at] = history.values[at]
        if step < length:
            count = _play(backend, sample, real[step])
            history.moves[step], sample.sights[step] = sample.noted[MOVE], sample.noted[SIGHT]
            sample.hidden[hidden] = step
            hidden += int(history.moves[step] <= HIDDEN)
    return hidden


def _weight(backend: Backend, history: SeatHistory, count: int) -> float:
    """The total weight of the first `count` moves on offer."""
    if not backend.uneven(history.now, 0) or backend.actor(history.now, 0) != 0:
        return float(count)
    total = 0.0
    for at in range(count):
        total += float(backend.weight(history.now, 0, history.replies[at]))
    return total


def _could_be_seen_as(backend: Backend, history: SeatHistory, move: int, seen: int) -> bool:
    if seen < HIDDEN:
        return HIDDEN - 1 - history.names[backend.kind(move)] == seen
    return move == seen if seen > HIDDEN else True


def _fits(backend: Backend, sample: _Sample, length: int) -> bool:
    """Whether the seat would have seen the same of the `tried` game. Each move of it that is `NONE` is drawn anew."""
    history, tried, moves = sample.history, sample.tried, sample.history.replies
    count = _go_on(backend, sample, backend.start(history.now, 0, moves))
    for step in range(length):
        seen, alike, in_all = history.moves[step], 0, _weight(backend, history, count)
        for at in range(count):
            moves[alike] = moves[at]
            alike += int(_could_be_seen_as(backend, history, moves[at], seen))
        if alike == 0:
            return False
        if tried.moves[step] == NONE:
            tried.moves[step] = random_move(backend, history.now, 0, moves, alike)
        if not is_among(tried.moves[step], moves, alike):
            return False
        as_likely = _weight(backend, history, alike)
        in_all = in_all if history.actors[step] == 0 else as_likely
        moves[0] = tried.moves[step]
        tried.chances[step] = math.log(_weight(backend, history, 1) / in_all)
        tried.seen_chances[step] = math.log(as_likely / in_all)
        count = _play(backend, sample, tried.moves[step])
        if backend.faulted() or sample.noted[SIGHT] != sample.sights[step]:
            backend.clear_fault()
            return False
    return True


def _try_another(backend: Backend, sample: _Sample, length: int, hidden: int, has_one: bool) -> bool:
    """Exchanges two unseen moves, or draws a run of them anew. Returns whether a game that fits is now kept."""
    kept, tried = sample.kept, sample.tried
    for step in range(length):
        tried.moves[step] = kept.moves[step]
    one, other = sample.hidden[backend.below(hidden)], sample.hidden[backend.below(hidden)]
    way, first, last = backend.below(4), 0, NONE
    if way < 2:
        tried.moves[one], tried.moves[other] = kept.moves[other], kept.moves[one]
    else:
        first, last = one, one if way == 2 else length - 1
    for step in range(first, last + 1):
        tried.moves[step] = NONE if sample.history.moves[step] <= HIDDEN else tried.moves[step]
    if not _fits(backend, sample, length):
        return has_one
    gain = 0.0
    for step in range(length):
        if first <= step <= last:
            gain += tried.seen_chances[step] - kept.seen_chances[step]
        else:
            gain += tried.chances[step] - kept.chances[step]
    if not has_one or backend.uniform() < math.exp(min(gain, 0.0)):
        _keep(sample, length)
    return True


def _keep(sample: _Sample, length: int) -> None:
    kept, tried = sample.kept, sample.tried
    for step in range(length):
        kept.moves[step], kept.chances[step] = tried.moves[step], tried.chances[step]
        kept.seen_chances[step] = tried.seen_chances[step]


def _draw(backend: Backend, sample: _Sample, length: int, hidden: int, budget: int) -> bool:
    """Whether a game that fits is left in `kept`."""
    history, guess = sample.history, sample.guess
    forget_guesses(guess)
    begin(backend, guess)
    if not fit(backend, history, guess, budget, sample.stop):
        return False
    for step in range(length):
        guessed = guess.kept[history.about[SEAT] * len(guess.tried) + step]
        sample.tried.moves[step] = guessed if history.moves[step] <= HIDDEN else history.moves[step]
    has_one = _fits(backend, sample, length)
    _keep(sample, length)
    for _ in range(LEAST_STEPS + STEPS_FOR_A_SECRET * hidden):
        has_one = _try_another(backend, sample, length, hidden, has_one)
    return has_one


class Resampler:
    """Draws games that a seat can't tell from the real one, for one program with secrets."""

    def __init__(self, program: Program) -> None:
        self._backend = open_backend(program)
        self._blank = blank_history(self._backend, wanted=True)
        self._sample = self._with_room(1)

    def _with_room(self, room: int) -> _Sample:
        """A sample with room for so many moves. A bot's history has a limit on its length, which this hasn't."""
        views = ints((room + 1) * self._blank.width)
        history = self._blank._replace(moves=ints(room), actors=ints(room + 1), views=views, rests=ints(room + 1))
        kept, tried = (_Line(ints(room), floats(room), floats(room)) for _ in range(2))
        guess = blank_guess(self._backend, history)
        return _Sample(history, guess, ints(room), kept, tried, ints(room), ints(MOVE + 1), ints(1))

    def draw(self, real: Sequence[int], seat: int, seed: int) -> list[int]:
        """The moves of a game, which depend only on the seed and on what the seat saw of the `real` ones."""
        if len(real) > len(self._sample.sights):
            self._sample = self._with_room(2 * len(real))
        backend, sample = self._backend, self._sample
        sample.history.about[SEAT] = seat
        hidden = backend.run(_take_down, sample, array("q", [*real, NONE]), len(real))
        if not hidden:
            return list(real)
        backend.seed(seed)
        for attempt in range(ATTEMPTS):
            if backend.run(_draw, sample, len(real), hidden, min(FIRST_FITTING << attempt, MOST_FITTING)):
                return list(sample.kept.moves[: len(real)])
        raise NoGuess
