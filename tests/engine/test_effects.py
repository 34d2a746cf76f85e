"""Events, loops with no limit, looking ahead and histories."""

import pytest

from fuzznet_rules import IllegalMove, RuleFault
from tests.native_engine import needs_native

EVENTS = """
kind Card: ash, birch, cedar
kind Hard = {ash, birch}
state trail: number
score digits = trail
event played(card: Card)
procedure note(digit: 1 to 9): trail = trail * 10 + digit
turn:
    choose play(card in Card)
    played(card)
    note(9)
when played: note(1)
when played(Hard): note(2)
when played(cedar): played(ash)
when played where trail == 12: note(3)
before played(birch):
    note(4)
    may choose block: stop the event
"""
AHEAD = """
state pot: 0 to 9
history pots of pot up to 3 long
action add(n in -1 to 2):
    require pot + n >= 0
    require afterwards(times_seen(pots) == 0 and pot < 3) else "not again"
    pot += n
    choose confirm
    pot += 0
setup: remember pots
turn: take an action
after each turn: remember pots
end stuck at once when not can_act(next_player(me))
"""


@pytest.mark.parametrize(
    ("moves", "trail"),
    [("play ash", 1239), ("play cedar", 1129), ("play birch; decline", 4129), ("play birch; block", 49)],
)
def test_rules_answer_an_event_in_order(after, moves, trail):
    assert after(EVENTS, moves).scores[0] == trail


def test_a_number_faults_past_its_limit(after):
    with pytest.raises(RuleFault, match="trail"):
        after(EVENTS, "play ash; play ash")


def test_a_phase_lasts_as_long_as_the_player_likes(after):
    rules = "turn:\n    phase waiting:\n        may choose leave: stop repeating\n"
    assert after(rules, "decline;" * 300).player == 1
    assert after(rules, "decline;" * 300 + "leave").player == 2


ASKING = """
state asked: set of Player
state answered: flag
procedure ask(depth: 0 to 1):
    for p in asked:
        as p:
            may choose respond: answered = true
    if depth == 1: ask(0)
turn:
    choose invite(who in any of Player): asked = who
    phase asking:
        answered = false
        {}
"""


@pytest.mark.parametrize("depth", [0, 1])
def test_a_phase_may_ask_until_nobody_responds(after, depth):
    rules = ASKING.format(f"ask({depth})\n        if not answered: stop repeating")
    assert after(rules, "invite {}").player == 2
    again = "invite {2};" + ("respond;" + "decline;" * depth) * 3
    assert after(rules, again).moves() == ["respond", "decline"]
    assert after(rules, again + "decline;" * (depth + 1)).moves()[0].startswith("invite")


@pytest.mark.parametrize(
    "body",
    [
        "ask(1)\n        asked = {}",
        "ask(0)\n        asked = {}\n        repeat while answered: ask(0)",
    ],
)
def test_a_pass_with_no_move_is_a_fault(after, body):
    moves = "invite {2}; decline" + "; decline" * ("ask(1)" in body)
    with pytest.raises(RuleFault, match="phase `asking` has gone round without any move") as caught:
        after(ASKING.format(body), moves)
    assert (caught.value.site.kind, caught.value.site.span.text) == ("no_move", "phase asking:")


def test_a_loop_whose_only_choice_is_ruled_out_is_a_fault(after):
    with pytest.raises(RuleFault, match="this `repeat`"):
        after("turn:\n    choose go\n    repeat:\n        if players == 3: choose never\n", "go")


@pytest.mark.parametrize("engine", ["python", pytest.param("native", marks=needs_native)])
def test_both_engines_stop_a_pass_with_no_move(fuzznet, write_rules, engine):
    run = fuzznet(
        "simulate",
        write_rules(ASKING.format("ask(1)\n        asked = {}")),
        "--games",
        2,
        "--jobs",
        1,
        env={"FUZZNET_ENGINE": engine},
    )
    assert run.returncode and "has gone round without any move" in run.stderr


def test_a_requirement_can_look_ahead_and_back(after):
    assert after(AHEAD).moves() == ["add 1", "add 2"]
    assert after(AHEAD, "add 2; confirm").moves() == ["add -1"]
    with pytest.raises(IllegalMove, match="not again"):
        after(AHEAD, "add 1; confirm; add -1")
    assert after(AHEAD, "add 2; confirm; add -1; confirm").is_over


def test_a_full_history_is_a_fault(after):
    with pytest.raises(RuleFault, match="more than 2 long"):
        after(AHEAD.replace("up to 3", "up to 2"), "add 2; confirm; add -1; confirm")


@pytest.mark.parametrize(
    ("rules", "code", "words"),
    [
        ("state n: 0 to 9\nturn:\n    choose go\n    repeat while n < 9: n += 1", "no-move", "without any move"),
        ("turn: choose go\nevent played\nwhen plaied: do nothing", "unknown-name", "did you mean `played`"),
        ("turn: choose go\nevent played\nwhen played(1): do nothing", "wrong-arguments", "0 arguments"),
        ("turn:\n    choose go\n    stop the event", "misplaced", "`when` or `before`"),
        ("turn:\n    choose go\n    if afterwards(true): go again", "misplaced", "require"),
        (
            "event rung\nturn:\n    choose go:\n        require afterwards(true)\n        rung()",
            "misplaced",
            "can't look past",
        ),
        ("turn:\n    choose go\n    remember boards", "unknown-name", "history"),
        ("action go:\n    require can_act(me)\nturn: take an action", "circular", "go"),
    ],
)
def test_mistakes(refusal, rules, code, words):
    found = refusal(rules + "\n")
    assert found.code == code and words in f"{found.message} {found.help}"
