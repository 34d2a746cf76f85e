"""What each form of claim means, and that no empty or false one passes."""

import pytest

RACE = """
each player has steps: 0 to 3
turn:
    choose:
        walk: me.steps += 1
        rest
end arrival at once when me.steps == 3
score distance = me.steps
"""

TRUE = [
    ("always", "every p in Player: p.steps <= 3", "proved"),
    ("never", "game_over and not ended_by(arrival)", "proved"),
    ("at the end", "count(winners) == 1", "proved"),
    ("every turn", "played(walk) == (mover.steps > before(mover.steps))", "proved"),
    ("possible", "seat(1).steps == 2\n    and later seat(2).steps == 3", "witnessed"),
    ("still possible", "testing is enough\n    game_over", "tested"),
]
FALSE = [
    ("always", "every p in Player: p.steps < 3", 5),
    ("always", "seat(1).steps > 0", 0),
    ("never", "seat(2).steps == 1", 2),
    ("never", "to_move == seat(1)", 0),
    ("at the end", "winners == {seat(1)}", 6),
    ("every turn", "played(walk)", 1),
    ("every turn", "mover == seat(1)", 2),
    ("possible", "every p in Player: p.steps == 3", None),
    ("possible", "game_over and not end_triggered\n    and later true", None),
]


@pytest.mark.parametrize(("form", "body", "verdict"), TRUE)
def test_a_true_claim_of_each_form(verified, form, body, verdict):
    found = verified(f'{RACE}{form} it "It":\n    {body}\n')
    assert (found["it"].verdict, found.report.exit_code) == (verdict, 0)


@pytest.mark.parametrize(("form", "body", "moves"), FALSE)
def test_a_false_claim_of_each_form_is_refuted_by_a_shortest_game(verified, form, body, moves):
    found = verified(f'{RACE}{form} it "It":\n    {body}\n', effort={"positions": 1000})
    assert (found["it"].verdict, found.report.exit_code) == ("refuted", 1)
    assert (None if found["it"].moves is None else len(found["it"].moves)) == moves


def test_stages_must_come_in_order(verified):
    rules = RACE + 'possible it "It":\n    seat(1).steps == 2\n    and later seat(1).steps == 1\n'
    assert verified(rules)["it"].verdict == "unknown"
    assert verified(rules, effort={"positions": 1000})["it"].verdict == "refuted"


def test_only_a_refutation_meets_a_known_finding(verified):
    found = verified(
        RACE
        + 'always false_one "F":\n    known finding\n    seat(1).steps < 2\n'
        + 'always true_one "T":\n    known finding\n    seat(1).steps < 4\n'
    )
    assert (found["false_one"].verdict, found["false_one"].as_expected) == ("refuted", True)
    assert (found["true_one"].verdict, found["true_one"].outcome) == ("proved", "failed")


def test_tested_is_undecided_unless_it_is_accepted(verified):
    found = verified(RACE + 'still possible it "It": game_over')
    assert (found["it"].verdict, found.report.exit_code) == ("tested", 3)
    assert found["it"].games_tested > 0


def test_each_value_is_a_claim_and_those_left_out_are_listed(verified):
    found = verified(
        RACE + 'possible it "{n} steps":\n    for each n in 1 to 4\n    only when n < 4\n    seat(1).steps == n\n'
    )
    assert [(one.for_, one.title) for one in found.report.results[:3]] == [({"n": n}, f"{n} steps") for n in (1, 2, 3)]
    assert [one.for_ for one in found.report.left_out] == [{"n": 4}]


@pytest.mark.parametrize(
    "claim",
    [
        'always it "It": seat(1).steps > 3 implies false',
        'always it "It":\n    whenever game_over and not end_triggered\n    false',
        'always it "It": every p in Player where p.steps > 3: false',
        'let rule = seat(1).steps > 3 implies false\nalways it "It": rule',
        'every turn it "It": played(walk) and played(rest) implies false',
        'still possible it "It":\n    testing is enough\n    whenever seat(1).steps > 3\n    game_over',
    ],
)
def test_a_claim_whose_condition_can_never_arise_fails(verified, claim):
    found = verified(RACE + claim)
    assert found["it"].outcome == "failed"
    assert found["it"].verdict != "proved"
    assert "can never arise" in found["it"].reason


def test_a_claim_about_the_end_of_a_game_that_never_ends_fails(verified):
    found = verified('turn: choose wait\nat the end it "It": false', effort={"positions": 100})
    assert found["it"].outcome == "failed"


def test_a_condition_that_no_game_is_found_for_is_undecided(verified):
    rules = "state n: 0 to 99999\nturn:\n    choose tick\n    n = min(n + 1, 99999)\n"
    found = verified(rules + 'always it "It": n > 99990 implies n > 5')
    assert (found["it"].verdict, found.report.exit_code) == ("unknown", 3)


def test_a_set_up_that_cannot_be_completed_fails_and_proves_nothing(verified):
    found = verified('setup:\n    choose pick(n in 1 to 3) where n > 3\nturn: choose wait\nalways it "It": false')
    assert found.report.exit_code == 1
    assert "set-up can never be completed" in found.report.problems[0].message
    assert "proved" not in {result.verdict for result in found.report.results}


def test_a_set_up_whose_only_move_is_hard_to_find_is_not_called_impossible(verified):
    pair = "setup:\n    choose take(few in some of 1 to 12) where few == {2, 9}\n"
    found = verified(pair + 'state n: 0 to 1\nturn:\n    choose go: n += 1\nalways it "It": n < 2')
    assert found["every_value_in_range"].verdict == "refuted"
    assert not found.report.problems


def test_a_run_with_nothing_to_check_fails(verified):
    found = verified(RACE)
    assert found.report.exit_code == 1
    assert "nothing to check" in found.report.problems[0].message


def test_unreached_moves_branches_and_end_triggers_are_warned_of(verified):
    found = verified(
        """
        state n: 0 to 5
        turn: take an action
        action wait:
            if n == 4:
                n = 5
        action leap:
            require n == 3
            n = 0
        end top at once when n == 5
        always it "It": n == 0
        """
    )
    assert found.report.exit_code == 0
    assert [(one.line, one.message.split("reaches ")[1]) for one in found.report.warnings] == [
        (9, "this branch"),
        (10, "the move `leap`"),
        (13, "the end trigger `top`"),
    ]


def test_endless_stuck_and_finished_games_are_told_apart(verified):
    endless = verified('state n: 0 to 1\nturn: choose wait\nalways it "It": n == 0')
    assert endless["every_choice_has_a_move"].verdict == "proved"
    assert [run.finished for run in endless.report.property_runs] == [0]
    stuck = verified('state n: 0 to 2\nturn:\n    choose go where n < 2\n    n += 1\nalways it "It": n <= 2')
    assert (stuck["every_choice_has_a_move"].verdict, stuck["every_choice_has_a_move"].moves) == ("refuted", ["go"] * 2)
    finished = verified(RACE + 'always it "It": true', effort={"property_games": 5})
    assert finished.report.property_runs[0].finished > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("left", "right", "quotient", "remainder"), [(7, -2, -4, -1), (-7, 2, -4, 1), (-7, -2, 3, -1), (7, 2, 3, 1)]
)
def test_the_solver_divides_as_the_engine_does(verified, left, right, quotient, remainder):
    rules = f"""
        state a: -9 to 9 = 1
        state b: -9 to 9 = 1
        turn:
            choose set(x in -9 to 9, y in -9 to 9) where y != 0
            a = x
            b = y
        never zero "Never zero": b == 0
        always it "It": a == {left} and b == {right} implies a / b == {quotient} and a mod b == {remainder}
        """
    assert verified(rules)["it"].verdict == "proved"
    assert verified(rules.replace(f"== {quotient} and", f"== {quotient + 1} and"))["it"].verdict == "refuted"


def test_a_negative_weight_is_refuted(verified):
    rules = 'state n: 0 to 3\nturn:\n    chance roll(x in 0 to 3) weight x + 1 - n\n    n = x\nalways it "It": true'
    assert verified(rules)["no_negative_weight"].verdict == "refuted"


def test_empty_collections_and_ranges_that_depend_on_the_position(verified):
    found = verified(
        """
        kind Card = 1 to 3
        deck pile of Card, 0 face up
        state n: 0 to 4
        turn:
            choose take(card in face_up(pile)):
                n = 4
            otherwise:
                choose skip(to_n in 0 to min(n + 1, 3))
                n = to_n
        always empty "Nothing is face up":
            sum(face_up(pile)) == 0 and (every card in face_up(pile): false) and not some card in face_up(pile): true
        always triangle "Triangle numbers": 2 * (sum x in 1 to n: x) == n * (n + 1) and n < 4
        """
    )
    assert found["empty"].verdict == found["triangle"].verdict == "proved"
    rules = 'state s: set of 1 to 3\nturn: choose wait\nalways it "It": (largest x in s: x) > 0'
    assert verified(rules)["every_value_in_range"].verdict == "refuted"


def test_a_move_with_many_subsets_is_shown_to_exist(verified):
    found = verified(
        """
        state hand: set of 1 to 14 = 1 to 14
        turn:
            choose show(cards in some of hand) where count(cards) == 3
        always enough "Enough cards": count(hand) >= 3
        """,
        effort={"wandering": 40, "property_games": 0},
    )
    assert found["every_choice_has_a_move"].verdict == "proved"


@pytest.mark.parametrize("game", ["tic_tac_toe", "connect_four", "pig"])
def test_the_example_games_verify(verify_path, root, game):
    assert verify_path(root / "docs/examples" / game, effort={"searching": 10_000_000}).report.exit_code == 0


STOCK = """
state tokens: 0 to 9
state day: 0 to 9
let box = 2
turn:
    choose take: tokens = min(tokens + 1, 9)
    chance weather(number in 1 to 2)
    day = number
"""


@pytest.mark.parametrize(
    ("lines", "why"),
    [
        ("tokens <= box", "Tokens (3) is more than box (2)."),
        ('say "{tokens} are in use; the box holds {box}"\n    tokens <= box', "3 are in use; the box holds 2."),
    ],
)
def test_a_counterexample_names_the_move_that_matters_and_says_why(verified, lines, why):
    result = verified(f'{STOCK}always enough "Enough":\n    {lines}\n')["enough"]
    assert (len(result.moves), result.moves[result.moment - 1], result.moment, result.why) == (6, "take", 5, why)
