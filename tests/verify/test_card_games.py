from dataclasses import replace
from itertools import chain, islice

import pytest

from fuzznet_rules import load
from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_game
from fuzznet_rules.lowering.cards.pile_rows import PileRow
from fuzznet_rules.verify.options import Options
from fuzznet_rules.verify.proof.card_keeping import CardKeeping
from fuzznet_rules.verify.proof.deep_piles import DEEP
from fuzznet_rules.verify.proof.prover import Prover
from fuzznet_rules.verify.reports.text import trouble
from fuzznet_rules.verify.run import verify
from fuzznet_rules.verify.secrecy.two_runs import TwoRuns
from fuzznet_rules.verify.variant import Verification
from solver.solving import Solver

CARDS = """
kind Card = 1 to 4
state stock: pile of Card = 2 of each Card, seen by nobody
state table: pile of Card
each player has hand: pile of Card, seen by owner
state code: 0 to 2, seen by nobody
state turns: 0 to 2
setup:
    for p in Player: deal 2 from stock to p.hand
    secretly chance pick(n in 1 to 2)
    code = n
after each turn: turns += 1
end done at once when turns == 2
always going "G": turns < 2 or game_over
"""
LAY = """
turn:
    choose lay(card in me.hand): move card from me.hand to table
always held "H": every p in Player: count(p.hand) + turns >= 2
"""
TIGHT = {
    "its own hand": "choose a(card in Card) where card not in me.hand",
    "the size of another": "choose a(n in 0 to count(next_player(me).hand))",
    "its own secret move": "secretly choose a(n in 1 to 2)\n    choose b(m in 1 to n)",
    "another's public move": "choose a(n in 1 to 2)\n    as next_player(me): choose b(m in 1 to n)",
    "what it was shown": "look at code\n    choose a\n    choose b(m in 0 to code)",
    "a revealed move": "everybody chooses a(n in 1 to 2):\n        as seat(1): choose b(m in 1 to n)",
    "the same moves either way": "if code == 1: choose a(n in 1 to 2)\n    else: choose a(n in 1 to 2)",
    "a secret that cancels out": "choose a where code < 2 or code == 2",
    "several of its own cards": "choose a(cards in 0 to 2 of me.hand)",
}
LEAKY = {
    "another's hand": "choose a(card in Card) where card not in next_player(me).hand",
    "the stock": "choose a(card in Card) where card in stock or card == 1",
    "another's secret move": "secretly choose a(n in 1 to 2)\n    as next_player(me): choose b(m in 1 to n)",
    "a secret roll": "secretly chance a(n in 1 to 2)\n    choose b(m in 1 to n)",
    "which choice it is": "if code == 1:\n        choose a\n    else:\n        choose b",
    "a local": "let kept = code\n    code = 0\n    choose a(m in 0 to kept)",
    "what another was shown": "show code to next_player(me)\n    choose a(m in 0 to code)",
    "the name of a secret move": (
        "secretly choose:\n        a:\n            as next_player(me): choose x\n"
        "        b:\n            as next_player(me): choose y"
    ),
    "falling through": "choose a where code == 1:\n        do nothing\n    otherwise:\n        choose b",
    "an unrevealed move": "everybody secretly chooses a(n in 1 to 2):\n        as seat(1): choose b(m in 1 to n)",
    "going again": "if code == 1: go again\n    choose a(m in 0 to code)",
    "which of two like choices all made": (
        "if code == 1:\n        everybody chooses a(n in 1 to 2): do nothing\n"
        "    else:\n        everybody chooses a(n in 1 to 2): do nothing\n"
        "    choose b(m in 0 to code)"
    ),
    "a secret move with nothing to hide": (
        "if code == 1: secretly choose a\n    else: choose a\n    as next_player(me): choose b(m in 0 to code)"
    ),
    "several of another's cards": "choose a(cards in 0 to 1 of next_player(me).hand)",
}


def prover_of(path, change=lambda program: program):
    rules = read_rules(path)
    compiled = compile_game(rules, variant(rules), "verify")
    return compiled, Prover(change(compiled.program), Solver(50_000_000))


@pytest.mark.slow
@pytest.mark.parametrize("way", TIGHT)
def test_moves_that_keep_secrets_are_proved_to(verified, way):
    found = verified(f'{CARDS}turn:\n    {TIGHT[way]}\nalways two "T": every p in Player: count(p.hand) == 2')
    assert found["moves_keep_secrets"].verdict == "proved"
    compiled, prover = prover_of(found.path)
    prover.start([claim.statement.formula for claim in compiled.claims], [])
    assert TwoRuns(prover).doubt() is None


@pytest.mark.slow
@pytest.mark.parametrize("way", LEAKY)
def test_a_leak_is_refuted_with_two_games_and_never_proved(verified, way):
    found = verified(f'{CARDS}turn:\n    {LEAKY[way]}\nalways two "T": every p in Player: count(p.hand) == 2')
    result = found["moves_keep_secrets"]
    one, other = (
        found.replayed(result.model_copy(update={"moves": moves})) for moves in (result.moves, result.other_moves)
    )
    assert result.outcome == "failed" and one.player == other.player and set(one.moves()) - set(other.moves())
    assert replace(one.view(one.player), moves=[]) == replace(other.view(one.player), moves=[])
    compiled, prover = prover_of(found.path)
    prover.start([claim.statement.formula for claim in compiled.claims], [])
    assert prover.faultless and TwoRuns(prover).doubt().span is not None


def test_both_games_of_a_leak_are_told_and_saved(verified, tmp_path):
    found = verified(f"{CARDS}turn:\n    {LEAKY['which choice it is']}", store=tmp_path / "store")
    result = found["moves_keep_secrets"]
    text = "\n".join(trouble(read_rules(found.path), result))
    assert (
        f"The first game, saved in {result.record}:" in text and f"second game, saved in {result.other_record}:" in text
    )
    assert text.count("pick 1") == text.count("pick 2") == 1


def test_a_secret_that_the_view_settles_needs_support_or_a_small_game(verified):
    rules = """
    state told: 0 to 2
    state code: 0 to 2, seen by nobody
    turn:
        choose a(m in 0 to code)
        secretly chance roll(n in 1 to 2)
        code = n
        told = n
    """
    doubted = verified(rules)["moves_keep_secrets"]
    assert doubted.verdict == "tested" and "add a claim" in doubted.reason and doubted.line == 8
    assert verified(rules, effort={"positions": 1000})["moves_keep_secrets"].reason == "by visiting every position"
    assert verified(rules + 'always same "S": told == code')["moves_keep_secrets"].verdict == "proved"


def test_a_leak_between_the_first_choice_and_a_later_one_is_found(verified):
    rules = """
    state armed: flag, seen by nobody
    turn:
        choose:
            wait:
                secretly chance arm(is_armed in {true, false}): armed = is_armed
            fire where armed: do nothing
    """
    assert verified(rules, effort={"positions": 1000})["moves_keep_secrets"].verdict == "refuted"


def test_a_revealed_move_looks_the_same_whatever_its_number(verified):
    rules = """
    state code: 1 to 2, seen by nobody
    end done at once when true
    turn:
        secretly chance pick(n in 1 to 2): code = n
        if code == 1:
            everybody chooses a(n in 1 to 2): do nothing
        else:
            everybody chooses a(n in 1 to 3) where n < 3: do nothing
        choose b(m in 0 to code)
    """
    assert verified(rules, effort={"positions": 1000})["moves_keep_secrets"].verdict == "refuted"


def test_a_run_that_is_stopped_says_what_the_proofs_wait_for(write_rules):
    rules = read_rules(write_rules("state a: 0 to 9\nstate b: 0 to 9\nturn:\n    choose go: b = b + a"))
    verification = Verification(rules, variant(rules), Options())
    list(chain(verification.glance(), islice(verification.settle(), 3)))
    results = {one.claim: one for one in verification.conclusion.report().results}
    assert "waiting for a supporting claim" in results["every_value_in_range"].reason
    assert "may be unreachable" in "\n".join(trouble(rules, results["every_value_in_range"]))


def test_a_leak_between_games_with_different_pasts_is_found(verified):
    rules = """
    state code: 0 to 2, seen by nobody
    turn:
        choose a(m in 0 to 2) where m != code
        {}chance pick(n in 0 to 2): code = n
    """
    assert verified(rules.format("secretly "), effort={"positions": 1000})["moves_keep_secrets"].verdict == "refuted"
    assert verified(rules.format(""), effort={"positions": 1000})["moves_keep_secrets"].verdict == "proved"


@pytest.mark.slow
def test_a_leak_planted_in_hearts_is_found(root, tmp_path, verify_path):
    for file in (root / "docs/examples/hearts").glob("1_*.rules"):
        text = file.read_text(encoding="utf-8")
        planted = text.replace("or not can_follow", "or not can_follow or Card(ace, led) in next_player(me).hand")
        assert planted != text
        (tmp_path / file.name).write_text(planted, encoding="utf-8")
    [result] = verify_path(tmp_path, fail_fast=True).report.results
    assert (result.claim, result.verdict) == ("moves_keep_secrets", "refuted") and result.moves != result.other_moves


@pytest.mark.slow
def test_cards_are_kept_through_every_kind_of_handling(verified):
    found = verified(
        CARDS
        + """
turn:
    choose:
        peek: look at the top 2 of stock
        back(card in me.hand): put card from me.hand on top of stock
        take where count(stock) > 0: draw from stock to me.hand
        trade: swap me.hand with table
        pass: everybody passes hand to next_player(me)
        mix: shuffle table into stock
"""
    )
    assert {one.verdict for one in found.report.results} == {"proved"}
    assert prover_of(found.path)[1].cards.is_proved and found["every_card_is_in_one_place"].verdict == "proved"


@pytest.mark.parametrize("lost", ["loose_taken", "given", "resize"])
def test_a_handling_that_loses_a_card_is_refuted(verified, monkeypatch, lost):
    nothing = (lambda row, by: row.set_size(row.size)) if lost == "resize" else (lambda *_, **__: ())
    monkeypatch.setattr(PileRow, lost, nothing)
    found = verified(CARDS + LAY.replace("move card from me.hand to", "put card from me.hand on top of"))
    assert found["every_card_is_in_one_place"].verdict == "refuted" and not prover_of(found.path)[1].cards.is_proved


def test_a_pile_that_changes_outside_a_handling_is_not_trusted(write_rules):
    def spoilt(program):
        return replace(program, turn=(*program.turn, ir.Store(program.piles[1].loose, build.FALSE, build.TRUE)))

    assert not prover_of(write_rules(CARDS + LAY), spoilt)[1].cards.is_proved


@pytest.mark.parametrize(
    ("statement", "obligation"),
    [
        ("move 1 from me.hand to table", "only_cards_that_are_there_are_taken"),
        ("deal 3 from stock to table", "every_choice_has_a_move"),
        ("move me.hand to low", "every_value_in_range"),
        ("choose meld(cards in 3 of me.hand)", "every_choice_has_a_move"),
    ],
)
def test_a_fault_with_cards_is_never_proved_away(verified, statement, obligation):
    text = f"{CARDS}state low: pile of 1 to 2\nturn:\n    choose go\n    {statement}"
    found = verified(text)
    assert found[obligation].verdict == "refuted"
    compiled, prover = prover_of(found.path)
    prover.start([claim.statement.formula for claim in compiled.claims], [])
    assert not prover.faultless


SAMPLES = {
    "three of a hand from 52": (
        "2",
        """
        kind Card = 1 to 52
        each player has hand: set of Card = {1, 2, 3, 4, 5}
        turn:
            choose pass(cs in some of me.hand) where count(cs) == 3
            me.hand = me.hand - cs
        end over at once when count(me.hand) < 3
        at the end two_left "T": count(seat(1).hand) == 2
        """,
    ),
    "a meld of four from 100": (
        "2",
        """
        state stock: pile of 1 to 100 = 1 to 100, seen by nobody
        state melds: pile of 1 to 100
        each player has hand: pile of 1 to 100, seen by owner
        setup:
            for p in Player: deal 9 from stock to p.hand
        turn:
            choose meld(cards in 4 of me.hand): move cards from me.hand to melds
        end out at once when count(me.hand) < 4
        at the end three_melds "T": count(melds) == 12
        """,
    ),
    "a random first player": (
        "3",
        """
        each player has turns: 0 to 4
        setup:
            chance starter(p in Player): next turn goes to p
        turn:
            choose work: me.turns += 1
        end two after the round when me.turns == 2
        at the end equal_turns "E": every p in Player, q in Player: p.turns == q.turns
        """,
    ),
    "missing a turn": (
        "3",
        """
        state n: 0 to 6
        turn:
            choose:
                stun: skip next_player(me)
                work: n += 1
        end done at once when n == 6
        still possible can_end "C": game_over
        """,
    ),
    "reversing, with rounds that end": (
        "4",
        """
        turn:
            choose:
                back: reverse play
                oust(p in in_play - {me}): eliminate p
                stun: skip next_player(me)
        end late after the round when not first_round
        sooner or later ends "E": game_over
        """,
    ),
}


@pytest.mark.parametrize("name", [pytest.param(one, marks=[pytest.mark.slow] * ("100" in one)) for one in SAMPLES])
def test_plain_games_verify_with_no_help(write_rules, name):
    players, text = SAMPLES[name]
    report = verify(read_rules(write_rules(text, players)), Options(jobs=0))
    assert [(one.claim, one.reason) for one in report.results if one.outcome != "met"] == [] and not report.warnings


@pytest.mark.parametrize(
    "game",
    ["kuhn_poker", "leduc_poker"]
    + [
        pytest.param(one, marks=pytest.mark.slow)
        for one in ("goofspiel", "hex", "love_letter", "hanabi", "hearts", "whist")
    ],
)
def test_the_example_games_verify(root, game):
    path = root / "docs/examples" / game
    report = verify(read_rules(path), Options(jobs=0, players=load(path).players))
    assert report.exit_code == 0 and {one.verdict for one in report.results} == {"proved", "witnessed"}
    built_in = {"every_card_is_in_one_place", "moves_keep_secrets"}
    assert game == "hex" or built_in <= {one.claim for one in report.results}


def test_the_fault_that_is_reported_is_the_one_that_no_lemma_rules_out(verified):
    rules = """
    state a: 0 to 900
    state b: 0 to 900
    state points: 0 to 900
    end done at once when a == 30
    turn:
        choose go where a == b
        points += a
        a += 1
        b += 1
    """
    found = verified(rules, effort={"lemmas": 20})
    assert "`points`" in " ".join(found["every_value_in_range"].details)
    assert "holds until a fault" in found["every_choice_has_a_move"].reason


DEEP_PILE = """
kind Card = 1 to 6
state stock: pile of Card = 2 of each Card
state hand: pile of Card
turn:
    choose:
        take(card in stock): move card from stock to hand
        back(card in hand): put card from hand on top of stock
"""


@pytest.mark.parametrize("spoilt", [None, 0, 5, 11])
def test_a_pile_in_order_all_the_way_down_is_kept_unless_a_level_is_left_behind(write_rules, monkeypatch, spoilt):
    set_order = PileRow.set_order

    def leaving_a_level(row, level, card):
        is_spoilt = build.equal(level, build.const(-1 if spoilt is None else spoilt))
        return set_order(row, level, build.choose(is_spoilt, row.lying_at(level), card))

    monkeypatch.setattr(PileRow, "set_order", leaving_a_level)
    compiled, prover = prover_of(write_rules(DEEP_PILE))
    by_levels = []
    keeps = CardKeeping._keeps_by_levels
    monkeypatch.setattr(
        CardKeeping, "_keeps_by_levels", lambda *given: by_levels.append(keeps(*given)) or by_levels[-1]
    )
    assert compiled.program.piles[0].depth > DEEP
    assert prover.cards.is_proved == all(by_levels) == (spoilt is None) and by_levels
