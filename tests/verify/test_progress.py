"""Claims about where play can or must go, in games that are taken to be too large to visit."""

import json

import pytest

from fuzznet_rules import RulesError, load

PROVING = {"plans": 60, "lemmas": 20}
VISITING = {"positions": 5000}
NIM = """
state left: 0 to 100 = {}
state taker: Player or none
turn:
    choose take(n in 1 to 2) where n <= left
    left -= n
    taker = me
end empty at once when left == 0
score last = if left == 0 and taker == me then 1 else 0
"""
FIRST_WINS = """
can force first_wins "Seat 1 wins":
    by seat(1)
    while keeping not game_over and (left mod 3 == 0) == (to_move == seat(2))
    winners == {seat(1)}
"""
PASSING = """
state n: 0 to 30
turn:
    choose:
        pass: do nothing
        work: n += 1
end done at once when n == 30
"""
DICE = """
state n: 0 to 30
turn:
    chance roll(f in 1 to 3)
    choose call(g in 1 to 3)
    if f == g: n += 1
end done at once when n == 30
can force ends "Seat 1 can end it":
    by seat(1)
    game_over
"""


def test_nim_needs_no_measure(verified):
    found = verified(
        NIM.format(100) + 'still possible a "A": game_over\nsooner or later b "B": game_over', effort=PROVING
    )
    assert (found["a"].verdict, found["b"].verdict) == ("proved", "proved")
    assert found["b"].reason == "by lowering left, which was guessed"


def test_a_guessed_measure_can_be_pasted_in(verified, root):
    with_go_again = root / "tests/release/d9d6682/rules/pig/pig.rules"
    pig = with_go_again.read_text(encoding="utf-8").split("players 2", 1)[1].split("\n", 1)[1]
    guessed = verified(pig + '\nstill possible again "A": game_over', effort=PROVING, claims=("again",))["again"]
    assert guessed.verdict == "proved"
    line = guessed.reason.removesuffix(", which was guessed")
    given = verified(f'{pig}\nstill possible again "A":\n    {line}\n    game_over', effort=PROVING, claims=("again",))
    assert (given["again"].verdict, given["again"].reason) == ("proved", "by its measure of progress")


@pytest.mark.parametrize("effort", [PROVING, VISITING])
def test_a_game_that_loops_is_shown_with_its_loop(verified, effort):
    found = verified(
        PASSING + 'sooner or later ends "Ends": game_over\nstill possible can "Can": game_over', effort=effort
    )
    assert (found["ends"].verdict, found["ends"].moves) == ("refuted", ["pass", "pass"])
    assert found["ends"].reason.endswith("by repeating moves 1 to 2")
    assert found["can"].verdict == "proved"


@pytest.mark.parametrize("effort", [PROVING, VISITING])
def test_a_game_can_end_without_what_was_to_come(verified, effort):
    found = verified(NIM.format(9) + 'sooner or later five "Five": left == 5', effort=effort)
    assert found["five"].verdict == "refuted" and found.replayed(found["five"]).is_over


@pytest.mark.parametrize("effort", [PROVING, VISITING])
def test_the_first_player_wins_nim_unless_the_heap_is_a_multiple_of_three(verified, effort):
    assert verified(NIM.format(100) + FIRST_WINS, effort=effort)["first_wins"].verdict == "proved"
    lost = verified(NIM.format(99) + FIRST_WINS, effort=effort)
    assert lost["first_wins"].verdict == ("refuted" if effort is VISITING else "unknown")
    assert effort is PROVING or lost.replayed(lost["first_wins"]).winners == [2]


@pytest.mark.parametrize("effort", [PROVING, VISITING])
def test_a_player_can_answer_the_dice_but_not_foresee_them(verified, effort):
    assert verified(DICE, counts="1", effort=effort)["ends"].verdict == "proved"
    blind = DICE.replace(
        "chance roll(f in 1 to 3)\n    choose call(g in 1 to 3)",
        "choose call(g in 1 to 3)\n    chance roll(f in 1 to 3)",
    )
    assert verified(blind, counts="1", effort=effort)["ends"].verdict == (
        "refuted" if effort is VISITING else "unknown"
    )


@pytest.mark.parametrize("effort", [PROVING, VISITING])
def test_one_player_can_stall_only_if_the_other_cannot_work(verified, effort):
    claim = 'can keep stall "Stall":\n    by seat(1)\n    not game_over'
    assert (
        verified(PASSING.replace("work:", "work where me == seat(1):") + claim, effort=effort)["stall"].verdict
        == "proved"
    )
    assert verified(PASSING + claim, effort=effort)["stall"].verdict == ("refuted" if effort is VISITING else "unknown")


def test_a_wrong_measure_is_shown_the_position_in_which_no_turn_helps(verified):
    rules = """
        state n: 0 to 30
        state noise: 0 to 9
        turn:
            choose:
                on where n != 20: n += 1
                back where n > 0: n -= 1
                leap where n == 19: n += 2
                fidget(x in 0 to 9): noise = x
        end done at once when n == 30
        still possible can "Can":
            by raising n
            game_over
        """
    result = verified(rules, counts="1", effort=PROVING)["can"]
    assert (result.verdict, result.outcome) == ("tested", "undecided")
    assert "no turn helps in this position" in result.reason
    assert result.details[1:] == ["The measure stands at -20.", "n is 20", "All else is as it is before set-up."]


def test_a_dead_end_is_refuted_however_unlikely_the_way_there(verified):
    rules = """
        state n: 0 to 9
        state locked: flag
        turn:
            chance first(a in 0 to 199)
            chance second(b in 0 to 199)
            if a * 200 + b == 27182: locked = true
            if not locked: n += 1
        end done at once when n == 9
        still possible can "Can": game_over
        """
    result = verified(rules, counts="1", effort=PROVING | {"unrolled": 3, "wandering": 200})["can"]
    assert (result.verdict, result.moves) == ("refuted", ["first 135", "second 182"])


def test_a_dead_end_is_shown_up_to_the_turn_that_lost_the_way(verified):
    rules = (
        PASSING.replace("work: n += 1", "work where not lost: n += 1\n        fall: lost = true") + "state lost: flag\n"
    )
    result = verified(rules + 'still possible can "Can": game_over')["can"]
    assert (result.verdict, result.moves.index("fall")) == ("refuted", len(result.moves) - 1)


# Each of these claims is false, and would be proved without one rule of the proof.
COUNT_TO_NINE = "state n: 0 to 9\nstate odd: flag\nend done at once when n == 9\nturn:\n"
CAN = 'still possible false_claim "F":\n    by raising n\n    game_over\n'
UNSOUND = {
    "a planned move must be legal": "    choose:\n        on where n != 5: n += 1\n        wait\n" + CAN,
    "a planned name must have a legal move": (
        "    choose:\n        on(x in 1 to 2) where n != 5: n += 1\n        wait\n" + CAN
    ),
    "the measure must fall": "    choose on\n    if n != 5: n += 1\n" + CAN,
    "an earlier part must not rise": (
        "    choose on\n    odd = not odd\n"
        'sooner or later false_claim "F":\n'
        "    by lowering if odd then 1 else 0, then lowering if odd then 0 else 1\n    game_over\n"
    ),
    "the condition must be kept": (
        "    choose on\n    if n == 5: odd = true\n    if n != 6: n += 1\n"
        + CAN.replace("    by", "    whenever not odd and n < 6\n    by")
    ),
    "what is kept must hold at first": (
        "    choose on\n    if n != 0: n += 1\n" + CAN.replace("    by", "    while keeping n > 0\n    by")
    ),
    "the game must not be over first": (
        '    choose on\n    n += 1\nsooner or later false_claim "F":\n    by raising n\n    odd\n'
    ),
    "set-up must lead to what is kept": (
        '    choose on\n    if n != 0: n += 1\nsooner or later false_claim "F":\n'
        "    while keeping n > 0\n    by raising n\n    game_over\n"
    ),
    "there must be something to aim for": (
        "    choose wait\n" + CAN.replace("    by", "    aiming for x in 1 to 2 where n > 9\n    by")
    ),
    "an aim must stay good": (
        "    choose on\n    odd = not odd\n"
        'still possible false_claim "F":\n    aiming for x in flag where x != odd\n'
        "    by lowering if x == odd then 0 else 1\n    game_over\n"
    ),
    "the dice are not the player's": (
        "    chance roll(f in 0 to 1)\n    n += f\n"
        'can force false_claim "F":\n    by seat(1)\n    by raising n\n    game_over\n'
    ),
    "what is to be kept must hold at first": (
        '    choose on\n    odd = true\ncan keep false_claim "F":\n    by seat(1)\n    odd\n'
    ),
    "a goal that looks back needs another turn": (
        "    choose:\n        on where n == 0: n = 1\n        wait where n > 0\n"
        'still possible false_claim "F":\n    whenever played(on)\n    by raising n\n    played(on)\n'
    ),
}
HINTED = [
    [[[["on", 0, []], None, []]], None],
    [[[["on", 0, []], [], []]], None],
    [[[["roll", 0, []], ["1"], []]], None],
    [[], None],
]


def with_hints(folder, plans):
    proofs = {"false_claim": {"0": [list(range(len(plans))), 0]}}
    (folder / "game.plans").mkdir()
    file = {"format": 1, "plans": plans, "unused": [["some_claim"]], "proofs": proofs}
    (folder / "game.plans/standard-1.json").write_text(json.dumps(file), encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("rule", UNSOUND)
def test_a_false_claim_is_not_proved_whatever_the_hints_say(verified, tmp_path, rule):
    with_hints(tmp_path, HINTED)
    assert verified(COUNT_TO_NINE + UNSOUND[rule], counts="1", effort=PROVING)["false_claim"].verdict != "proved"
    assert verified(COUNT_TO_NINE + UNSOUND[rule], counts="1", effort=VISITING)["false_claim"].verdict == "refuted"


def test_each_plan_meets_an_adversary_of_its_own(verified, tmp_path):
    """Whatever the die shows, one of the plans has called it."""
    rules = "    choose call(g in flag)\n    chance roll(f in flag)\n    if f == g: n += 1\n"
    rules += 'can force false_claim "F":\n    by seat(1)\n    by raising n\n    game_over\n'
    with_hints(tmp_path, [[[[["call", 0, []], [side], []]], None] for side in ("true", "false")])
    assert verified(COUNT_TO_NINE + rules, counts="1", effort=PROVING)["false_claim"].verdict != "proved"


def test_a_note_is_part_of_the_position_that_a_loop_comes_back_to(verified):
    rules = 'turn: choose wait\nnote age: 0 to 9 becomes min(age + 1, 9)\nsooner or later old "Old": age == 9'
    assert verified(rules, counts="1")["old"].verdict == "tested"


@pytest.mark.slow
def test_saved_plans_spare_the_search_and_damaged_ones_do_no_harm(verified, tmp_path):
    rules = PASSING + 'still possible can "Can":\n    by raising n\n    game_over'
    assert verified(rules, effort={"plans": 1})["can"].verdict == "tested"
    assert verified(rules, effort=PROVING, save_plans=True)["can"].verdict == "proved"
    assert verified(rules, effort={"plans": 1})["can"].verdict == "proved"
    [file] = (tmp_path / "game.plans").iterdir()
    for damage in (file.read_bytes()[:40], b"\xff", file.read_bytes().replace(b"[[0],0]", b"[[7],0]")):
        file.write_bytes(damage)
        assert verified(rules, effort=PROVING)["can"].verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ('can force a "A": game_over', "needs to say who can"),
        ('always a "A":\n    by seat(1)\n    n < 40', "only a `can force` or `can keep` claim"),
        ('can keep a "A":\n    by seat(1)\n    by raising n\n    n < 40', "can have a measure"),
        ('still possible a "A":\n    aiming for x in 1 to 3\n    game_over', "of use only to a measure"),
        ('can force a "A":\n    by to_move\n    game_over', "before the game starts"),
        (
            'still possible a "A":\n    aiming for x in 1 to 99999\n    by raising n + x\n    game_over',
            "too many",
        ),
    ],
)
def test_a_line_that_does_not_go_with_its_claim_is_an_error(verified, claim, words):
    with pytest.raises(RulesError, match=words):
        verified(PASSING + claim)


def test_the_new_words_can_still_be_names(write_rules):
    names = ["can", "force", "keep", "sooner", "later", "aiming", "keeping", "lowering", "raising", "by", "while"]
    rules = "".join(f"state {name}: flag\n" for name in names) + "turn:\n    choose go\n"
    rules += "".join(f"    if true:\n        do nothing\n    {name} = true\n" for name in names)
    rules += "".join(
        f'possible is_{name} "A":\n    {name}\npossible so_{name} "B":\n    {name} and by\n' for name in names
    )
    assert load(write_rules(rules)).start().moves() == ["go"]


def test_the_loop_that_is_shown_is_the_shortest(verified):
    ring = """
        state n: 0 to 20
        turn:
            choose:
                creep: n = (n + 1) mod 21
                back where n == 3: n = 2
        sooner or later ends "It ends": game_over
        end never_ends at once when n > 20
    """
    result = verified(ring, counts="1", effort={"positions": 60_000})["ends"]
    assert result.moves == ["creep", "creep", "creep", "back"] and "repeating moves 3 to 4" in result.reason


@pytest.mark.parametrize("second", ["x", "z"])
def test_two_aims_are_two_unknowns_even_with_one_name(verified, second):
    wandering = f"""
        state n: 0 to 999999
        turn:
            choose step(k in 0 to 9): n = (n * 7 + k) mod 1000000
        end done at once when n == 999999
        sooner or later ends "It ends":
            aiming for x in 1 to 2, {second} in {{y in 1 to 2 where y != x}}
            by lowering n
            game_over
    """
    assert verified(wandering, effort=PROVING)["ends"].verdict == "refuted"
