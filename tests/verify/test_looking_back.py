"""A claim that looks back means what it reads, whatever the compiler folds and whatever passes through a `let`."""

from pathlib import Path

import pytest

from fuzznet_rules import RulesError
from fuzznet_rules.language.ruleset import read_rules

CASES = Path(__file__).with_name("cases")
EARNING = """
    kind Suit: hearts, clubs
    each player has coins: 0 to 9
    state pot: 0 to 9
    state lit: flag
    state seen: set of 0 to 9
    state height[0 to 9]: 0 to 9
    state trump: Suit
    turn:
        choose earn
        me.coins = min(me.coins + 1, 9)
        pot = min(pot + 1, 9)
        height[pot] = pot
        add pot to seen
        lit = not lit
        trump = clubs
    end full at once when pot == 9
    score wealth = me.coins
"""


@pytest.mark.parametrize(
    ("definitions", "claim"),
    [
        ("let same(v: 0 to 9) = v == before(v)", "same(pot)"),
        ("let same(v: 0 to 9) = v + pot == before(v + pot) + 1", "same(me.coins)"),
        ("let same(v: flag) = v == before(v)", "same(lit)"),
        ("let same(v: set of 0 to 9) = count(v) == before(count(v))", "same(seen)"),
        ("let same(v: set of 0 to 9) = before(every n in v: n < pot)", "same(seen)"),
        ("let same(v: Suit) = v == before(v)", "same(trump)"),
        ("let same(p: Player) = p == before(p)", "same(to_move)"),
        ("let was(v: 0 to 9) = before(v)\nlet same(w: 0 to 9) = was(w + 0) == w", "same(pot)"),
        ("let id(v: 0 to 9) = v\nlet same(w: 0 to 9) = before(id(w)) == w", "same(pot)"),
        ("let was(v: 0 to 9) = before(v)\nlet same = was(pot) == pot", "same"),
        ("let same(v: 0 to 9) = every n in {v}: n == before(n)", "same(pot)"),
        ("let was(v: 0 to 9) = before(v)\nnote old: 0 to 9 becomes was(pot)", "old == pot"),
    ],
)
def test_a_changing_argument_that_before_would_not_look_back_at_is_refused(write_rules, definitions, claim):
    path = write_rules(EARNING)
    path.write_text(f'{path.read_text()}{definitions}\nevery turn still "Still": {claim}\n')
    with pytest.raises(RulesError) as refusal:
        read_rules(path)
    [error] = [one for one in refusal.value.diagnostics if one.severity == "error"]
    assert error.code == "misplaced" and error.related[0][0].text.startswith("before(")


def test_the_refusal_points_at_the_argument():
    with pytest.raises(RulesError, match=r"11:53: error\[misplaced\]: this changes in play"):
        read_rules(CASES / "before_of_a_parameter.rules")


def test_a_parameter_that_picks_something_out_keeps_its_value(verified):
    verdicts = verified(
        EARNING
        + """
    let gained(p: Player) = p.coins > before(p.coins)
    let richer(p: Player) = wealth(p) > before(wealth(p))
    let at(n: 0 to 9) = height[n]
    let was_bare(n: 0 to 9) = before(n > 0 and at(n) == 0 and n not in seen)
    let rose_to(n: 0 to 9) = before(pot < n) and pot == n
    every turn by_mover "": gained(mover) and richer(next_player(to_move))
    every turn by_next "": gained(to_move)
    every turn by_key "": was_bare(pot)
    possible by_number "": rose_to(3)
    """,
        effort={"positions": 100},
    )
    found = [verdicts[name].verdict for name in ("by_mover", "by_next", "by_number", "by_key")]
    assert found == ["proved", "refuted", "witnessed", "proved"]


def test_before_of_a_bound_name_alone_gets_a_warning(write_rules):
    rules = read_rules(write_rules(EARNING + '    every turn same "": every n in seen: before(n) == n\n'))
    assert [one.span.text for one in rules.analysis.diagnostics if one.code == "idle-before"] == ["before(n)"]


def test_a_look_back_that_folds_away_still_looks_back(verify_path):
    verdicts = verify_path(CASES / "look_back_folded_away.rules", {"positions": 1000})
    assert [one.verdict for one in verdicts.report.results[:3]] == ["refuted", "proved", "refuted"]


@pytest.mark.parametrize(
    ("condition", "verdict"),
    [
        ("before(players) == 2 and pot == 0", "refuted"),
        ("(played(earn) or true) and pot == 0", "witnessed"),
        ("played(earn) == played(earn) and pot == 0", "refuted"),
        ("pot == 0 and (every p in Player: before(p.coins) >= 0)", "refuted"),
        ("pot == 0 and (some p in Player: p.coins == 0 or mover == p)", "witnessed"),
        ("either(before(pot) >= 0, false) and pot == 0", "refuted"),
        ("either(before(pot) >= 0 or pot == 0, false) and pot == 0", "witnessed"),
    ],
)
def test_the_first_rest_is_judged_by_the_text(verified, condition, verdict):
    text = f'{EARNING}    let either(a: flag, b: flag) = a or b\n    possible wanted "": {condition}\n'
    assert verified(text)["wanted"].verdict == verdict


def test_me_is_to_move_inside_before_too(verify_path):
    verdicts = verify_path(CASES / "me_inside_before.rules")
    assert [verdicts[name].verdict for name in ("tautology", "by_me", "by_to_move")] == ["proved", "refuted", "refuted"]
    warnings = read_rules(CASES / "me_inside_before.rules").analysis.diagnostics
    assert [(one.span.line, one.span.text) for one in warnings if one.code == "whose-turn"] == [
        (11, "my_coins"),
        (12, "my_coins"),
    ]
