"""A finished game's result is the one that the referee reads in the syntax tree."""

from collections import Counter
from dataclasses import replace
from itertools import combinations
from random import Random

import pytest

from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.ir.results import Decider
from fuzznet_rules.language import syntax as s
from tests.agreement.contest_writer import FINISHES, ResultWriter
from tests.agreement.meaning import Fault
from tests.agreement.programs import Size
from tests.agreement.referee import Choice, Referee, step
from tests.agreement.standings import Standings
from tests.agreement.test_meaning import attempt, both_go_on
from tests.agreement.trials import SCALE, SEED, lower, run_trials

CONTESTED = Size(states=3, statements=4, depth=2, claims=0, probes=0, tiny=True, topics=("winning", "turn order"))


def rests(compiled, referee, random, seen):
    """The cells and the referee's view at each rest of one random game."""
    machine = Machine(compiled.program)
    cells, run = machine.blank(), referee.setup()
    expected, found = step(run), attempt(machine.start, cells)
    for _ in range(40):
        if isinstance(expected, Fault) and found == []:  # Compiled for play, a result faults only once it is read.
            return
        if not both_go_on(expected, found, seen):
            return
        if isinstance(expected, Choice):
            moves = {compiled.program.notation(move): move for move in found}
            name = random.choice(sorted(expected.weights))
            expected, found = step(run, name), attempt(machine.play, cells, moves[name])
            continue
        yield cells, expected
        if machine.is_over(cells):
            return
        run = referee.turn(expected.state)
        expected, found = step(run), attempt(machine.resume, cells)


def compare_result(program, cells, standings, seen):
    found, (_, line) = program.result.at(cells), standings.result()
    assert (found.outcomes, found.payoffs) == (standings.outcomes(), standings.payoffs())
    assert found.decided_by == standings.decided_by()
    assert found.tie_break == (program.tie_breaks[line - 1].name if line else None)
    assert Decider[found.decided_by.upper().replace(" ", "_")] in program.result.deciders
    assert len(found.sides) == (program.players if program.result.dealt_sides else 0)
    assert program.contest.is_cooperative == standings.is_cooperative()
    seen[found.decided_by] += 1
    seen["payoffs"] += bool(found.payoffs)
    seen["co-operative draws"] += program.contest.is_cooperative and "drawn" in found.outcomes
    seen["wins for all the rivals"] += len(program.contest.sides) > 1 and set(found.outcomes) == {"won"}
    return found


def compare_sides(found, referee, rest, seen):
    """Two players are on one side if the rule would say the same of them, however the game had finished."""
    ends = [replace(rest, state=rest.state | {"finish": finish}) for finish in FINISHES]
    hopes = [[Standings(referee, end).would_win(player) for end in ends] for player in referee.seats]
    assert found.sides
    for first, second in combinations(range(len(hopes)), 2):
        assert (found.sides[first] == found.sides[second]) == (hopes[first] == hopes[second])
        seen["players on one dealt side" if hopes[first] == hopes[second] else "players on rival dealt sides"] += 1


def play_short_games(text, has_dealt_sides, seen):
    compiled, random = lower(text, "play"), Random(0)
    referee = Referee(compiled.rules, compiled.variant)
    for _ in range(8):
        *_, (cells, rest) = rests(compiled, referee, random, seen)
        assert rest.state["game_over"]
        found = compare_result(compiled.program, cells, Standings(referee, rest), seen)
        if has_dealt_sides and not compiled.edition.all(s.Team):
            compare_sides(found, referee, rest, seen)
        else:
            assert not found.sides


def short_games(games):
    seen = Counter()
    for number in range(games):
        writer = ResultWriter(Random(f"{SEED} {number}"))
        text = writer.program()
        try:
            play_short_games(text, writer.has_dealt_sides, seen)
        except Exception as problem:
            problem.add_note(f"It fails on this game:\n\n{text}")
            raise
    return seen


def test_short_games_have_the_referees_result():
    assert short_games(25)["players on rival dealt sides"]


@pytest.mark.slow
def test_short_games_end_in_every_way():
    seen = short_games(round(300 * max(SCALE, 1)))
    kinds = ["payoffs", "co-operative draws", "wins for all the rivals", "players on one dealt side"]
    kinds += ["players on rival dealt sides", *(one.name.lower().replace("_", " ") for one in Decider)]
    assert [kind for kind in kinds if not seen[kind]] == []


def results(text, random, seen):
    """At each rest, the result that the game would have if it ended there."""
    compiled = lower(text, "play")
    referee = Referee(compiled.rules, compiled.variant)
    for _ in range(4):
        for cells, rest in rests(compiled, referee, random, seen):
            compare_result(compiled.program, cells, Standings(referee, rest), seen)
            seen["results"] += 1


@pytest.mark.slow
def test_any_game_has_the_referees_result():
    assert run_trials(results, CONTESTED, 40)["results"] > 200
