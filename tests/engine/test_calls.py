"""Procedures that call themselves, and what a position keeps of loops and calls."""

import pytest

from fuzznet_rules import RuleFault, RulesError, load
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.flow import flow_of
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_game

TWICE = """
state total: 0 to 9999
score points = total
procedure resolve(worth: 1 to 99):
    choose:
        gain: total = total * 2 + worth
        twice(next in 1 to 2):
            repeat up to 2 times: resolve(worth + next)
            total += worth
turn:
    resolve(1)
end done at once when true
"""


def played(path, *moves):
    position = load(path).start()
    for move in moves:
        position = position.play(move)
    return position


def test_each_call_keeps_its_own_locals_across_moves(write_rules):
    position = played(write_rules(TWICE), "twice 1", "twice 2", "gain", "gain", "gain")
    assert position.scores[0] == ((4 * 2 + 4) + 2) * 2 + 2 + 1 and position.is_over


def test_one_call_too_deep_is_a_located_fault(write_rules):
    position = played(write_rules(TWICE), *["twice 1"] * 29)
    with pytest.raises(RuleFault, match=r"game\.rules:11:.*more than 30 deep"):
        position.play("twice 1")


def test_procedures_can_call_each_other(write_rules):
    rules = """
    state trail: 0 to 9999
    score points = trail
    procedure odd(n: 0 to 9):
        trail = trail * 10 + 1
        if n > 0: even(n - 1)
    procedure even(n: 0 to 9):
        trail = trail * 10 + 2
        if n > 0: odd(n - 1)
    turn:
        choose go(n in 0 to 3): odd(n)
    """
    assert [played(write_rules(rules), f"go {n}").scores[0] for n in range(4)] == [1, 12, 121, 1212]


def test_a_call_that_nothing_stops_is_refused(write_rules):
    with pytest.raises(RulesError, match="defined in terms of itself"):
        load(write_rules("state n: 0 to 1\nprocedure p():\n    n = 1\n    p()\nturn:\n    choose go: p()"))


def program_of(path):
    rules = read_rules(path)
    return compile_game(rules, variant(rules)).program


def test_a_position_keeps_only_the_locals_that_are_live(write_rules):
    def cells(effects):
        blocks = (f"    choose go_{at}(n in 1 to 9):\n        choose more_{at}: total = n\n" for at in range(effects))
        return flow_of(program_of(write_rules("state total: 0 to 9\nturn:\n" + "".join(blocks)))).size

    assert cells(40) == cells(1)


def test_a_program_grows_with_its_text_and_not_with_its_cards(write_rules):
    def size(cards):
        rules = f"""
        kind Card = 1 to {cards}
        state stock: pile of Card = 2 of each Card
        each player has hand: pile of Card
        state marks[Card]: 0 to 2
        turn:
            choose take(card in stock) where no other in me.hand: other mod 7 == card mod 7:
                move card from stock to me.hand
                for held in me.hand: marks[held] = copies(held, me.hand)
                if count(me.hand) == 5: move me.hand to stock
        """
        statements = list(ir.walk(program_of(write_rules(rules)).turn))
        return len(statements), sum(one.size for statement in statements for one in ir.own_expressions(statement))

    assert size(2000) == size(200)
