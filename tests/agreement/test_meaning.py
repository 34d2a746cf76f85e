"""The lowered program, run as generated Python, does what the referee reads in the syntax tree."""

from collections import Counter
from dataclasses import replace
from itertools import product
from random import Random

import pytest

from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.ir.claims import Holds
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.language import syntax as s
from fuzznet_rules.lowering import compile_game
from tests.agreement.meaning import View
from tests.agreement.programs import RICH
from tests.agreement.referee import Choice, Referee, step
from tests.agreement.sight import PILES, face_up
from tests.agreement.standings import Standings
from tests.agreement.trials import awkward_games, lower, run_trials
from tests.agreement.values import Cards, Fault, each, written


def scalar(compiled, expr):
    x = compiled.queries._x
    return x.scalar(expr, x.top)


def attempt(work, *arguments):
    try:
        return work(*arguments)
    except (Fault, RuleFault) as fault:
        return fault


def both_go_on(expected, found, seen):
    """Whether neither faulted. They must agree on that, unless the language leaves it open."""
    if not isinstance(expected, Fault):
        assert not isinstance(found, RuleFault), found
        return True
    assert isinstance(found, RuleFault) or not expected.certain
    seen["faults" if expected.certain else "faults left open"] += 1
    return False


def entry(value, keys):
    for key in keys:
        if isinstance(value, frozenset):
            return written(key in map(written, value))
        value = next(one for own, one in value.items() if written(own) == key)
    return value if isinstance(value, str) else written(value)


def rows(table):
    return [table] if isinstance(table, Cards) else [row for part in table.values() for row in rows(part)]


def compare_state(program, cells, rest):
    state = rest.state
    for pile in program.piles:
        for row, cards in enumerate(rows(state[pile.loose.name])):
            top, loose = (list(map(pile.cards.sort.notation, part)) for part in pile.contents(cells, row))
            assert top == list(map(written, cards.top[: pile.depth])), pile.loose.name
            assert sorted(top + loose) == sorted(map(written, each(cards))), pile.loose.name
    of_piles = {pile.loose.name for pile in program.piles}
    for array in (one for one in program.arrays if one.name in state.keys() - of_piles):
        axes = [[axis.sort.notation(value) for value in axis.values] for axis in array.axes]
        is_deck = array.name == "stock"
        for cell, keys in enumerate(product(*axes), array.base):
            found = PILES[cells[cell] - 1] if is_deck else array.domain.sort.notation(cells[cell])
            assert found == entry(state[array.name], keys), (array.name, keys)
    assert [None, *(ending.name for ending in program.endings)][cells[program.ending.base]] == state["the ending"]


def compare_what_follows(program, referee, cells, rest, seen):
    """The cells that the engine keeps in step with the piles and the tiles."""
    table, found = rest.state["the table"], face_up(referee.edition, rest.state)
    features = {one: referee.on_table(one, "feature", table) for one in referee.nubs}
    compare_state(program, cells, replace(rest, state=rest.state | found | {"feature": features}))
    seen["tops that are face up"] += any(name.startswith("top") for name in found)
    seen["features over several tiles"] += any(
        one.text[:6] != own.text[:6] for own, one in features.items() if one.order
    )


def compare_formulas(compiled, referee, cells, rest, seen):
    def compare(expected, expr, write, source):
        found = attempt(evaluate, expr, cells)
        if both_go_on(expected, found, seen):
            assert write(found) == written(expected), source.span.text
            seen["values"] += 1

    def truth(value):
        return written(bool(value))

    for probe in (one for one in compiled.edition.all(s.Definition) if one.name.text.startswith("probe")):
        expr, sort = scalar(compiled, probe.value)
        compare(attempt(referee.value, probe.value, rest), expr, sort.notation, probe)
    for syntax in compiled.edition.all(s.Claim):
        made = [claim.statement for claim in compiled.claims if claim.syntax is syntax and claim.statement]
        for statement, names in zip(made, referee.instances(syntax), strict=True):
            if isinstance(statement, Holds):
                broken = attempt(referee.breaks, syntax, rest, names)
                compare(broken, statement.formula, lambda value: truth(not value), syntax)
                continue
            if syntax.form == "possible":
                pairs = zip([syntax.body, syntax.later], statement.stages, strict=False)
            else:
                pairs = [(syntax.whenever, statement.condition), (syntax.body, statement.goal)]
                assert statement.later == referee.looks_back(syntax.body)
                if syntax.form == "can keep" and statement.later and rest.last is None:
                    pairs[1] = (None, statement.goal)
            for source, formula in pairs:
                compare(attempt(referee.says, source, rest, names), formula, truth, syntax)
    program, result = compiled.program, Standings(referee, rest).result()
    assert [evaluate(one, cells) for one in program.contest.payoffs] == Standings(referee, rest).payoffs()
    winners = [seat for seat, leads in enumerate(program.leaders, 1) if evaluate(leads, cells)]
    assert (winners, evaluate(program.deciding_line, cells)) == (sorted(one.order for one in result[0]), result[1])


def compare_with_play(machine, moves, rest):
    """The program that is played has no notes or traces, but must be the same game as the one that is verified."""
    legal = machine.start(cells := machine.blank())
    for name in moves:
        legal = {machine.program.notation(move): move for move in legal or machine.resume(cells)}
        legal = machine.play(cells, legal[name])
    assert not legal
    compare_state(machine.program, cells, rest)


def meaning(text, random, seen):
    compiled = lower(text)
    game = Machine(compile_game(compiled.rules, compiled.variant, "play").program)
    machine, referee = Machine(compiled.program), Referee(compiled.rules, compiled.variant)
    for _ in range(4):
        cells, run, made = machine.blank(), referee.setup(), []
        expected, found = step(run), attempt(machine.start, cells)
        for _ in range(15):
            if not both_go_on(expected, found, seen):
                break
            moves = {compiled.program.notation(move): move for move in found}
            if isinstance(expected, Choice):
                assert {name: machine.weight(cells, move) for name, move in moves.items()} == expected.weights
                assert (machine.actor(cells), len(found)) == (expected.actor, len(moves))
                name = random.choice(sorted(moves))
                made.append(name)
                expected, found = step(run, name), attempt(machine.play, cells, moves[name])
                seen["moves"] += 1
                continue
            assert isinstance(expected, View) and not moves
            compare_state(compiled.program, cells, expected)
            compare_what_follows(compiled.program, referee, cells, expected, seen)
            compare_formulas(compiled, referee, cells, expected, seen)
            seen["rests"] += 1
            compare_with_play(game, made, expected)
            if machine.is_over(cells):
                break
            run = referee.turn(expected.state)
            expected, found = step(run), attempt(machine.resume, cells)


@pytest.mark.slow
def test_lowering_keeps_the_meaning():
    seen = run_trials(meaning, RICH, 39)
    assert min(seen["moves"], seen["rests"], seen["values"], seen["faults"]) > 10


@pytest.mark.parametrize("text", awkward_games())
def test_awkward_games(text):
    meaning(text, Random(0), seen := Counter())
    assert seen["moves"]
