"""Guesses the moves that a seat didn't see, so that replaying the game gives the history that it did see.

A guess is mended where it first goes wrong, by changing an earlier hidden move and keeping whatever gets no less far.
Where a card was wanted or unwanted there, that card is tried first. A card that is given to one draw is taken from the
draw that had it, which gets the first one's in return. Once a guess fits, the same changes stir it, and are kept
whenever it still fits.
"""

from array import array
from typing import NamedTuple

from fuzznet_rules.backends.playout import random_move
from fuzznet_rules.backends.protocol import FAULT, Arena, Backend, Ints, ints
from fuzznet_rules.game.hidden.seat_history import HIDDEN, LENGTH, SEAT, SeatHistory, as_seen, view_hash
from fuzznet_rules.ir.domains import Sort
from fuzznet_rules.ir.secrets import seen_cells

NONE = -1
STEP = 1 << 16
"""What a move is worth in a guess's score, from which each value that differs at the next takes 1."""
SCORE, WANTED, UNWANTED, TRIED_WANTED, TRIED_UNWANTED, OUT, IN, HIDDEN_MOVES, SPENT = range(9)
"""Places in `Guess.notes`. `OUT` and `IN` are the cards of the latest change, and `SPENT` counts moves replayed."""
PATIENCE = 400
"""Changes without progress, after which a worse guess is now and then kept."""
_MOST_CARDS = 5_000


class Guess(NamedTuple):
    kept: Ints
    """For each seat from 1, the moves of its guess, or `NONE`. They carry over from one of its moves to the next."""
    cold: Ints
    """Like `kept`: how often changing that move has been of no use lately."""
    tried: Ints
    line: Arena
    """The guess's position at each choice, as far as it fits."""
    trial: Arena
    hidden: Ints
    notes: Ints
    moves: Ints
    first_move: Ints
    first_card: Ints
    """Where `cards` lists what a move's last argument can be: by kind, with one more at the end."""
    cards: Ints
    counted: Ints
    """For each seat from 1, by place in its view: the card of which that value counts the copies, or `NONE`."""


def blank_guess(backend: Backend, history: SeatHistory) -> Guess:
    program, room, seats = backend.program, len(history.moves), len(history.surveys)
    numbers: dict[tuple[Sort, int], int] = {}
    first_card, cards, counted = [0], list[int](), [NONE] * history.width * seats
    for kind in program.move_kinds:
        for slot in (one for one in kind.slots[-1:] if not one.subset and len(one.domain) <= _MOST_CARDS):
            cards += (numbers.setdefault((slot.domain.sort, value), len(numbers)) for value in slot.domain.values)
        first_card.append(len(cards))
    for seat in range(1, seats):
        for at, (one, index) in enumerate(seen_cells(program.arrays, seat)):
            if one.shape == "pile":
                card = one.axes[-1].sort, one.axes[-1].values[index % len(one.axes[-1])]
                counted[seat * history.width + at] = numbers.get(card, NONE)
    return Guess(
        kept=array("q", [NONE]) * (room * seats),
        cold=ints(room * seats),
        tried=ints(room),
        line=backend.arena(room + 1),
        trial=backend.arena(room + 1),
        hidden=ints(room),
        notes=ints(SPENT + 1),
        moves=backend.move_buffer(),
        first_move=array("q", [kind.base for kind in program.move_kinds]),
        first_card=array("q", first_card),
        cards=array("q", cards),
        counted=array("q", counted),
    )


def forget_guesses(guess: Guess) -> None:
    for at in range(len(guess.kept)):
        guess.kept[at], guess.cold[at] = NONE, 0


def _card(backend: Backend, guess: Guess, move: int) -> int:
    if move < 0:
        return NONE
    kind = backend.kind(move)
    first, count = guess.first_card[kind], guess.first_card[kind + 1] - guess.first_card[kind]
    return guess.cards[first + (move - guess.first_move[kind]) % count] if count > 0 else NONE


def _with_card(backend: Backend, guess: Guess, move: int, card: int) -> int:
    """The move with that card for its own, or `NONE`."""
    if move >= 0 and card != NONE:
        kind = backend.kind(move)
        first, count = guess.first_card[kind], guess.first_card[kind + 1] - guess.first_card[kind]
        for place in range(count):
            if guess.cards[first + place] == card:
                return move - (move - guess.first_move[kind]) % count + place
    return NONE


def is_among(move: int, moves: Ints, count: int) -> bool:
    found = False
    for at in range(count):
        found |= moves[at] == move
    return found


def _of_that_name(backend: Backend, history: SeatHistory, moves: Ints, count: int, seen: int) -> int:
    """Keeps the moves that would have been seen as `seen`, and returns how many."""
    if seen == HIDDEN:
        return count
    kept = 0
    for at in range(count):
        moves[kept] = moves[at]
        kept += int(HIDDEN - 1 - history.names[backend.kind(moves[at])] == seen)
    return kept


def _hidden_move(backend: Backend, history: SeatHistory, guess: Guess, step: int, count: int) -> int:
    """The move that is to be tried at this step if it is legal, or else the nearest that is."""
    moves, move = guess.moves, guess.tried[step]
    count = _of_that_name(backend, history, moves, count, history.moves[step])
    if is_among(move, moves, count):
        return move
    card, out, back = _card(backend, guess, move), guess.notes[OUT], guess.notes[IN]
    move = _with_card(backend, guess, move, back if card == out else out if card == back else NONE)
    if is_among(move, moves, count):
        return move
    return random_move(backend, guess.trial, step, moves, count) if count > 0 else NONE


def _differences(backend: Backend, history: SeatHistory, guess: Guess, step: int) -> int:
    """How many values differ between what the seat saw at this choice, and what it would have seen."""
    seat, values, start, found = history.about[SEAT], history.values, step * history.width, 0
    backend.survey(history.surveys[seat], guess.trial, step, values)
    for at in range(history.width):
        found += int(values[at] != history.views[start + at])
    if found > 0:
        wanted, unwanted = 0, 0
        for at in range(history.width):
            card, seen = guess.counted[seat * history.width + at], history.views[start + at]
            if card != NONE and values[at] < seen:
                wanted += 1
                guess.notes[TRIED_WANTED] = card if backend.below(wanted) == 0 else guess.notes[TRIED_WANTED]
            elif card != NONE and values[at] > seen:
                unwanted += 1
                guess.notes[TRIED_UNWANTED] = card if backend.below(unwanted) == 0 else guess.notes[TRIED_UNWANTED]
    return found


def _replay(backend: Backend, history: SeatHistory, guess: Guess, first: int) -> int:
    """Plays `tried` from that choice on, for as long as it fits, and returns its score."""
    trial, moves, notes, seat = guess.trial, guess.moves, guess.notes, history.about[SEAT]
    notes[TRIED_WANTED], notes[TRIED_UNWANTED] = NONE, NONE
    backend.copy(trial, first, guess.line, first)
    count = backend.moves(trial, first, moves)
    for step in range(first, history.about[LENGTH]):
        notes[SPENT] += 1
        move = history.moves[step]
        if move <= HIDDEN:
            move = _hidden_move(backend, history, guess, step, count)
        elif not is_among(move, moves, count):
            notes[TRIED_WANTED], move = _card(backend, guess, move), NONE
        if move == NONE:
            return step * STEP
        guess.tried[step] = move
        backend.copy(trial, step + 1, trial, step)
        count, rest = backend.play(trial, step + 1, move, moves), 0
        wrong = int(count != FAULT and as_seen(backend, history, seat, move, trial, step + 1) != history.moves[step])
        if count == 0:
            rest = view_hash(backend, history, seat, trial, step + 1) if history.rests_matter else 1
            count = 0 if backend.is_over(trial, step + 1) else backend.resume(trial, step + 1, moves)
        if count == FAULT:
            backend.clear_fault()
            return step * STEP
        wrong += int(
            count == 0 or rest != history.rests[step + 1] or backend.actor(trial, step + 1) != history.actors[step + 1]
        )
        wrong += _differences(backend, history, guess, step + 1)
        if wrong > 0:
            return (step + 1) * STEP - min(wrong, STEP - 1)
    return history.about[LENGTH] * STEP


def _keep(backend: Backend, history: SeatHistory, guess: Guess, first: int, score: int) -> None:
    own, notes = history.about[SEAT] * len(guess.tried), guess.notes
    notes[SCORE], notes[WANTED], notes[UNWANTED] = score, notes[TRIED_WANTED], notes[TRIED_UNWANTED]
    for step in range(first, history.about[LENGTH]):
        guess.kept[own + step] = guess.tried[step]
    for step in range(first + 1, score // STEP + 1):
        backend.copy(guess.line, step, guess.trial, step)


def _step_to_change(backend: Backend, guess: Guess, own: int, choices: int) -> int:
    """One of the first so many hidden moves: often a late one, and seldom one that has gone cold."""
    best = NONE
    for _ in range(1 + backend.below(6)):
        recent = min(choices, 2 << backend.below(8))
        step = guess.hidden[choices - 1 - backend.below(recent)]
        best = step if best == NONE or guess.cold[own + step] < guess.cold[own + best] else best
    return best


def _step_with(backend: Backend, history: SeatHistory, guess: Guess, card: int, choices: int, last: int) -> int:
    """A hidden move up to `last` that has this card, more likely a late one; or `NONE`."""
    found = NONE
    for at in range(choices - 1, -1, -1):
        step = guess.hidden[at]
        if step <= last and history.actors[step] == 0 and _card(backend, guess, guess.tried[step]) == card:
            found = step
            if backend.below(2) == 0:
                break
    return found


def _change(backend: Backend, history: SeatHistory, guess: Guess, step: int, card: int, choices: int) -> int:
    """Gives that move another card, or any other form. Returns the first move that is changed."""
    old, moves = guess.tried[step], guess.moves
    count = _of_that_name(backend, history, moves, backend.moves(guess.line, step, moves), history.moves[step])
    if card == NONE and history.actors[step] == 0 and backend.below(2) == 0:
        card = _card(backend, guess, guess.tried[guess.hidden[backend.below(choices)]])
    new = _with_card(backend, guess, old, card)
    if new == NONE and count > 0:
        new = random_move(backend, guess.line, step, moves, count)
    guess.notes[OUT], guess.notes[IN] = _card(backend, guess, old), _card(backend, guess, new)
    other = NONE
    if not is_among(new, moves, count):
        other = _step_with(backend, history, guess, guess.notes[IN], choices, step - 1)
    guess.tried[step] = new
    if other == NONE:
        return step
    guess.tried[other] = _with_card(backend, guess, guess.tried[other], guess.notes[OUT])
    return other


def _try_changes(backend: Backend, history: SeatHistory, guess: Guess, changes: int, slack: int) -> bool:
    """Tries changes to the guess, and returns whether they were kept. `slack` is how much of its score it may lose."""
    notes, own, reached = guess.notes, history.about[SEAT] * len(guess.tried), guess.notes[SCORE] // STEP
    choices, length = 0, history.about[LENGTH]
    while choices < notes[HIDDEN_MOVES] and guess.hidden[choices] <= reached:
        choices += 1
    notes[SPENT] += 1
    if choices == 0:
        return False
    for at in range(length):
        guess.tried[at] = guess.kept[own + at]
    first, step = length, NONE
    for _ in range(changes):
        step = NONE
        if notes[UNWANTED] != NONE and backend.below(2) == 0:
            step = _step_with(backend, history, guess, notes[UNWANTED], choices, reached)
        step = _step_to_change(backend, guess, own, choices) if step == NONE else step
        first = min(
            first, _change(backend, history, guess, step, notes[WANTED] if backend.below(3) > 0 else NONE, choices)
        )
    score = _replay(backend, history, guess, first)
    is_idle = score == notes[SCORE] and first < reached and backend.same(guess.trial, reached, guess.line, reached)
    is_kept = score >= notes[SCORE] - slack
    guess.cold[own + step] = guess.cold[own + step] + 1 if is_idle or not is_kept else guess.cold[own + step] // 2
    if is_kept:
        _keep(backend, history, guess, first, score)
    return is_kept


def begin(backend: Backend, guess: Guess) -> None:
    """Leaves the first choice of a game at the start of `line`, which then reaches no further."""
    if backend.start(guess.line, 0, guess.moves) == 0:
        backend.resume(guess.line, 0, guess.moves)
    guess.notes[SCORE] = 0


def fit(backend: Backend, history: SeatHistory, guess: Guess, budget: int, stop: Ints) -> bool:
    """Whether a guess was found that fits, by replaying about `budget` moves. `line` then ends in its position."""
    notes, length, own = guess.notes, history.about[LENGTH], history.about[SEAT] * len(guess.tried)
    notes[HIDDEN_MOVES], notes[SPENT], notes[OUT], notes[IN] = 0, 0, NONE, NONE
    for step in range(length):
        guess.tried[step] = guess.kept[own + step]
        if history.moves[step] <= HIDDEN:
            guess.hidden[notes[HIDDEN_MOVES]] = step
            notes[HIDDEN_MOVES] += 1
    _keep(backend, history, guess, 0, _replay(backend, history, guess, 0))
    idle = 0
    while notes[SCORE] < length * STEP and notes[SPENT] < budget and not stop[0]:
        before, is_desperate = notes[SCORE], idle > PATIENCE and backend.below(PATIENCE // 8) == 0
        _try_changes(
            backend,
            history,
            guess,
            1 + int(idle > PATIENCE // 2 and backend.below(3) == 0),
            length * STEP if is_desperate else 0,
        )
        idle = idle + 1 if notes[SCORE] == before else 0
    return notes[SCORE] == length * STEP


def stir(backend: Backend, history: SeatHistory, guess: Guess, budget: int) -> None:
    """Deals the unseen anew, within a guess that fits. It makes more changes at once while they go on fitting."""
    guess.notes[SPENT], changes = 0, 1
    while guess.notes[SPENT] < budget and guess.notes[HIDDEN_MOVES] > 0:
        changes = min(2 * changes, 8) if _try_changes(backend, history, guess, changes, 0) else 1
