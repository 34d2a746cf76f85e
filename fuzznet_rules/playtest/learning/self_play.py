"""Improves a policy by having it play itself: policy gradient, with a judge.

The judge is a second network, which sees every secret and learns what a position will bring a seat. A move is made
likelier if things then go better than the judge expected. Only the policy is kept, so no secret reaches play. Effort is
counted in work and not in time, so one seed always gives the same weights.
"""

import math
from array import array
from random import Random
from typing import NamedTuple

from fuzznet_rules.backends.playout import random_move
from fuzznet_rules.backends.protocol import FAULT, ROW, Arena, Backend, Floats, Ints, floats, ints, mix
from fuzznet_rules.ir.results import LOST
from fuzznet_rules.playtest.bots.appraisal import Appraisal, appraisal_of
from fuzznet_rules.playtest.learning.network import (
    Gradient,
    Network,
    blame_look,
    blame_output,
    finish_blame,
    gradient_of,
    improve,
    look,
    look_away,
    network_of,
    output,
    think,
)
from fuzznet_rules.playtest.learning.policy import MOST_WEIGHED, Lesson, Policy, draw, policy_of, sample, take_in, weigh
from fuzznet_rules.playtest.learning.senses import senses_of
from fuzznet_rules.playtest.learning.traits import MOST_TRAITS

MOST_CHOICES = 2000
MOST_MOVES = 20 * MOST_CHOICES
_TAPE = 1 << 18
_SAMPLED = 24
_GAMES_A_STEP = 8
_RATE, _JUDGE_RATE, _FLOOR = 0.002, 0.0012, 0.3
_FIRST_TRUST, _LAST_TRUST = 0.94, 0.75
"""How far a move is judged by what then happened, and not by the judge's opinion a turn later: the lambda of GAE. It
falls as the judge gets better."""
_VARIETY = 0.02
"""The reward for keeping several moves likely."""
_FOR_POINTS = 0.3
"""What a usual lead in points is worth, where a win is worth 1."""
_PATIENCE, _UNFINISHED = 0.999, -0.3
GAMES, WORK, PLAYED, CHOICES, OUTPUTS, TURNS = range(6)
POINTS, SURPRISE, LENGTH = range(3)


class Diary(NamedTuple):
    """Each choice of the game so far."""

    seats: Ints
    turns: Ints
    is_own: Ints
    """Whether the policy chose the move, or else it was made at random."""
    leads: Floats
    opinions: Floats
    hidden: Floats
    judged: Floats
    """The judge's hidden layer, as `hidden` is the policy's."""
    tape_ends: Ints
    judge_tape_ends: Ints
    output_ends: Ints
    rows: Ints
    """The outputs of each choice, up to its place in `output_ends`."""
    towards: Floats
    """For each of `rows`: how raising it makes the chosen move likelier; and in `apart`, the moves more even."""
    apart: Floats
    places: Ints
    """By row: where it last was in `rows`."""


class School(NamedTuple):
    arena: Arena
    moves: Ints
    trail: Ints
    policy: Policy
    judge: Network
    policy_gradient: Gradient
    judge_gradient: Gradient
    appraisal: Appraisal
    diary: Diary
    leads: Floats
    """By seat from 0: how far it is ahead, or its stake."""
    next_turns: Ints
    next_opinions: Floats
    surprises: Floats
    """By seat, like `next_opinions`, while a game is gone back through."""
    errors: Floats
    usual: Floats
    """The usual size of a final lead in `POINTS`, the mean square of a `SURPRISE`, and a game's `LENGTH`."""
    counters: Ints


def _note_leads(backend: Backend, school: School) -> None:
    appraisal, players = school.appraisal, len(school.leads)
    if backend.survey(appraisal.survey, school.arena, 0, appraisal.values) == FAULT:
        backend.clear_fault()  # Before the end, a rule for winning may have no answer.
        return
    for seat in range(players):
        rival, found = 0, False
        for other in range(players if appraisal.least_paid == appraisal.most_paid else 0):
            if appraisal.sides[other] != appraisal.sides[seat] and (
                not found or appraisal.values[players + other] > rival
            ):
                rival, found = appraisal.values[players + other], True
        school.leads[seat] = float(appraisal.values[players + seat] - rival)


def _note_outputs(school: School, count: int, chosen: int) -> None:
    policy, diary, first = school.policy, school.diary, school.counters[OUTPUTS]
    end, spread = first, 0.0
    for at in range(count):
        spread -= policy.chances[at] * math.log(policy.chances[at] + 1e-12)
    for at in range(count):
        chance = policy.chances[at]
        towards, apart = float(at == chosen) - chance, -chance * (math.log(chance + 1e-12) + spread)
        for trait in range(policy.ends[at], policy.ends[at + 1] if at == chosen or chance > 1e-3 else 0):
            row = policy.rows[trait]
            place = diary.places[row]
            if not (first <= place < end and diary.rows[place] == row):
                place, diary.places[row], diary.rows[end], diary.towards[end], diary.apart[end] = (
                    end,
                    end,
                    row,
                    0.0,
                    0.0,
                )
                end += 1
            diary.towards[place] += towards
            diary.apart[place] += apart
    school.counters[OUTPUTS] = end
    school.counters[WORK] += 4 * (end - first) + policy.ends[count] // 2


def _choose(backend: Backend, school: School, seat: int, count: int, at_random: bool) -> int:
    policy, judge, diary, number = school.policy, school.judge, school.diary, school.counters[CHOICES]
    count = sample(backend, school.moves, count, _SAMPLED)
    length = take_in(backend, policy, school.arena, seat)
    look(backend, judge, school.arena, seat)
    think(judge, seat, policy.rows, length)
    weigh(backend, policy, seat, school.moves, count, 0.0 if at_random else 1.0)
    chosen = draw(backend, policy, count)
    if not at_random:
        _note_outputs(school, count, chosen)
    diary.seats[number], diary.is_own[number], diary.leads[number] = seat, int(not at_random), school.leads[seat - 1]
    diary.turns[number] = school.counters[TURNS]
    diary.opinions[number] = output(judge, 0)
    for at in range(ROW):
        diary.hidden[number * ROW + at], diary.judged[number * ROW + at] = policy.network.hidden[at], judge.hidden[at]
    diary.tape_ends[number + 1], diary.judge_tape_ends[number + 1] = policy.network.taped[0], judge.taped[0]
    diary.output_ends[number + 1], school.counters[CHOICES] = school.counters[OUTPUTS], number + 1
    school.counters[WORK] += 20 + (len(policy.network.senses.forms) + len(judge.senses.forms)) // 10
    return school.moves[chosen]


def _has_room(school: School) -> bool:
    taped = max(school.policy.network.taped[0], school.judge.taped[0], school.counters[OUTPUTS])
    return (
        school.counters[CHOICES] < min(MOST_CHOICES, int(3.0 * school.usual[LENGTH]) + 50)
        and school.counters[PLAYED] < MOST_MOVES
        and taped < _TAPE
    )


def _play(backend: Backend, school: School) -> None:
    """Plays a game, or as much of one as is worth noting. Some games open at random, so that the policy also
    meets positions that it wouldn't choose."""
    arena, counters, opening = school.arena, school.counters, max(0, backend.below(12) - 6)
    counters[PLAYED], counters[CHOICES], counters[OUTPUTS] = 0, 0, 0
    for seat in range(len(school.leads)):
        school.leads[seat] = 0.0
        look_away(school.policy.network, seat + 1)
        look_away(school.judge, seat + 1)
    count = backend.start(arena, 0, school.moves)
    while count != FAULT and _has_room(school):
        if count == 0:
            _note_leads(backend, school)
            if backend.is_over(arena, 0):
                return
            counters[TURNS] += 1
            count = backend.resume(arena, 0, school.moves)
        else:
            seat = backend.actor(arena, 0)
            counters[WORK] += 4 + count // 4
            if seat == 0 or count == 1:
                move = random_move(backend, arena, 0, school.moves, count)
            else:
                move = _choose(backend, school, seat, count, counters[CHOICES] < opening)
            school.trail[counters[PLAYED]] = move
            counters[PLAYED] += 1
            count = backend.play(arena, 0, move, school.moves)


def _start_review(backend: Backend, school: School) -> float:
    """Sets out what the game has brought each seat, and returns the worth of a point. One that never ends is lost."""
    appraisal, players, widest = school.appraisal, len(school.leads), 0.0
    has_stakes, is_over = appraisal.least_paid < appraisal.most_paid, backend.is_over(school.arena, 0)
    for seat in range(players):
        fate = LOST if has_stakes else appraisal.values[seat]
        school.next_opinions[seat] = 0.5 * fate if is_over else _UNFINISHED
        school.next_turns[seat] = -1
        school.surprises[seat], widest = 0.0, max(widest, abs(school.leads[seat]))
    school.usual[POINTS] += (widest - school.usual[POINTS]) / min(school.counters[GAMES] + 1, 1000)
    if is_over:
        school.usual[LENGTH] += (school.counters[CHOICES] - school.usual[LENGTH]) / 100.0
    return (0.5 if has_stakes else _FOR_POINTS) / max(school.usual[POINTS], 1.0)


def _review(backend: Backend, school: School, variety: float, trust: float) -> None:
    """Goes back through the game, and adds what each choice has to teach to the gradients."""
    diary, network, judge, errors = school.diary, school.policy.network, school.judge, school.errors
    point, squares = _start_review(backend, school), 0.0
    scale = 1.0 / math.sqrt(school.usual[SURPRISE] + 1e-6)
    for number in range(school.counters[CHOICES] - 1, -1, -1):
        seat, start = diary.seats[number], number * ROW
        gained = point * (school.leads[seat - 1] - diary.leads[number])
        surprise = gained + _PATIENCE * school.next_opinions[seat - 1] - diary.opinions[number]
        surprise += school.surprises[seat - 1] * (1.0 if school.next_turns[seat - 1] == diary.turns[number] else trust)
        school.next_turns[seat - 1] = diary.turns[number]
        school.leads[seat - 1], school.next_opinions[seat - 1] = diary.leads[number], diary.opinions[number]
        school.surprises[seat - 1] = surprise * diary.is_own[number]
        squares += surprise * surprise
        surprise = max(-4.0, min(scale * surprise, 4.0)) * diary.is_own[number]
        for at in range(diary.output_ends[number], diary.output_ends[number + 1]):
            error = surprise * diary.towards[at] + variety * diary.apart[at]
            if abs(error) > 1e-3:
                blame_output(network, school.policy_gradient, diary.rows[at], error, diary.hidden, start, errors)
        first, end = diary.tape_ends[number], diary.tape_ends[number + 1]
        blame_look(network, school.policy_gradient, seat, diary.hidden, start, errors, first, end)
        blame_output(judge, school.judge_gradient, 0, surprise, diary.judged, start, errors)
        first, end = diary.judge_tape_ends[number], diary.judge_tape_ends[number + 1]
        blame_look(judge, school.judge_gradient, seat, diary.judged, start, errors, first, end)
    finish_blame(school.policy_gradient)
    finish_blame(school.judge_gradient)
    mean = squares / max(school.counters[CHOICES], 1)
    school.usual[SURPRISE] += (mean - school.usual[SURPRISE]) / min(school.counters[GAMES] + 1, 100)
    school.counters[WORK] += 2 * (network.taped[0] + judge.taped[0])


def practise(backend: Backend, school: School, seed: int, until: int, effort: int) -> None:
    """Plays and learns until this much of the whole `effort` is spent. The steps shrink as the end comes near."""
    counters = school.counters
    while counters[WORK] < until:
        backend.seed(mix(seed, counters[GAMES]))
        _play(backend, school)
        if backend.faulted():
            return
        left = max(1.0 - counters[WORK] / effort, 0.05)
        _review(backend, school, _VARIETY * left, _LAST_TRUST + (_FIRST_TRUST - _LAST_TRUST) * left * left * left)
        counters[GAMES] += 1
        if counters[GAMES] % _GAMES_A_STEP == 0:
            improve(school.policy.network, school.policy_gradient, _RATE * left, _FLOOR)
            improve(school.judge, school.judge_gradient, _JUDGE_RATE * left, _FLOOR)
            counters[WORK] += (len(school.policy_gradient.sizes) + len(school.judge_gradient.sizes)) // 2


def _scatter(network: Network, random: Random) -> None:
    """Gives the senses small weights at random, so that the hidden layer has something to tell apart."""
    for at in range(network.outputs * ROW):
        network.weights[at] = 0.2 * (random.random() - 0.5)


def school_for(backend: Backend, seed: int) -> School:
    program, random, blank = backend.program, Random(seed), Lesson.blank(backend.program)
    policy, players = policy_of(program, blank, _TAPE), program.players
    judge = network_of(senses_of(program, blank.arrays, sees_all=True)[0], len(policy.scores), 1, _TAPE)
    _scatter(policy.network, random)
    _scatter(judge, random)
    choices, outputs = MOST_CHOICES + 1, _TAPE + MOST_WEIGHED * MOST_TRAITS
    diary = Diary(
        seats=ints(choices),
        turns=ints(choices),
        is_own=ints(choices),
        leads=floats(choices),
        opinions=floats(choices),
        hidden=floats(choices * ROW),
        judged=floats(choices * ROW),
        tape_ends=ints(choices),
        judge_tape_ends=ints(choices),
        output_ends=ints(choices),
        rows=ints(outputs),
        towards=floats(outputs),
        apart=floats(outputs),
        places=ints(len(policy.scores)),
    )
    return School(
        arena=backend.arena(1),
        moves=backend.move_buffer(),
        trail=ints(MOST_MOVES),
        policy=policy,
        judge=judge,
        policy_gradient=gradient_of(policy.network),
        judge_gradient=gradient_of(judge),
        appraisal=appraisal_of(backend, wanted=True),
        diary=diary,
        leads=floats(players),
        next_turns=ints(players),
        next_opinions=floats(players),
        surprises=floats(players),
        errors=floats(ROW),
        usual=array("d", [0.0, 0.0, MOST_CHOICES]),
        counters=ints(6),
    )
