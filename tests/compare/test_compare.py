import textwrap

import pytest

from fuzznet_rules import RuleFault
from fuzznet_rules.compare.declarations import rule_changes, setting_changes
from fuzznet_rules.compare.run import compare
from fuzznet_rules.compare.versions import NamedRules
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.replay import replay
from fuzznet_rules.language.ruleset import check_rules, read_rules
from fuzznet_rules.language.source import Source
from fuzznet_rules.lowering import compile_game
from fuzznet_rules.verify.run import Options, verify

RACE = textwrap.dedent("""\
    language 1
    game "Race"
    players 2
    setting goal = 6
    each player has at: 0 to goal + 2
    each player has rested: flag

    > Run, or rest.
    turn:
        choose:
            run:
                chance pace(n in 1 to 2) weight 1
                me.at += n
            rest:
                require not me.rested else "once only"
                me.rested = true
    end home after the round when me.at >= goal
    end tired at once when every p in Player: p.rested and p.at == 3
    score arrived = if me.at >= goal then 1 else 0
    score fresh = 0
    score far = 0 * me.at
    break ties by fresh
    edition standard
    edition short extends standard:
        replace setting goal = 4
""")


def version(*edits):
    text = RACE
    for old, new in edits:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return check_rules([Source("race.rules", text)])


def compared(old, new, edition="standard", moves=30_000, verify=None, **options):
    asked = Options(**{"edition": edition, "players": 2, "seed": 1, "jobs": 0, **options})
    return compare(NamedRules("old", old, None), NamedRules("new", new, None), asked, moves, verify)


def seen(rules, search, moves):
    """All that the Python API shows after these moves."""
    game = replay(Playable(compile_game(rules, search.variant)), moves)
    if isinstance(game.problem, RuleFault) and len(game.steps) == len(moves):
        return "fault"
    assert game.problem is None
    return game.last.player, set(game.last.moves()), game.last.chances(), game.last.scores, game.last.winners


def assert_first_differs_at_the_end(old, new, search):
    moves = search.difference.moves
    assert seen(old, search, moves) != seen(new, search, moves)
    assert not moves or seen(old, search, moves[:-1]) == seen(new, search, moves[:-1])


@pytest.mark.parametrize(
    ("edit", "changes"),
    [
        (("me.at += n", "me.at   +=   (n)  # moved"), []),
        (("Run, or rest.", "Run,\n> or rest."), []),
        (("Run, or rest.", "Run or rest."), [("turn", None, "reworded")]),
        (('"once only"', '"just once"'), [("turn", None, "reworded")]),
        (("            me.rested = true", "            do nothing\n    me.rested = true"), [("turn", None, "changed")]),
        (("score far = 0 * me.at", "let near = 1"), [("let near", None, "added"), ("score far", None, "removed")]),
        (("goal = 4", "goal = 5"), [("setting goal", "short", "changed")]),
        (("players 2", "players 2 to 3"), [("players", None, "changed")]),
    ],
)
def test_which_rules_changed(edit, changes):
    assert [(one.rule, one.edition, one.change) for one in rule_changes(version(), version(edit))] == changes


def test_order_counts_only_where_it_is_part_of_the_game():
    home, arrived = (next(line for line in RACE.splitlines(True) if start in line) for start in ("end h", "score a"))
    moved = version((home, ""), (arrived, ""), ("break ties", f"{home}{arrived}break ties"))
    [change] = rule_changes(version(), moved)
    assert (change.change, change.lines) == ("reordered", ["+end tired", " end home", "-end tired"])


def test_which_settings_changed():
    found = setting_changes(version(), version(("setting goal = 6", "setting goal = 3 + 4\nsetting wind = false")))
    assert [(one.setting, one.old, one.new) for one in found] == [("goal", "6", "3 + 4"), ("wind", None, "false")]


@pytest.mark.parametrize(
    ("edit", "about", "length", "new"),
    [
        (("not me.rested", "me.at > 0 and not me.rested"), "moves", 0, "refuses `rest`: once only"),
        (("weight 1", "weight n"), "chances", 1, "has the chances `pace 1` 1/3, `pace 2` 2/3"),
        (("me.rested = true", "me.rested = true\n            go again"), "mover", 1, "waits for seat 1 to `run`"),
        (("p.at == 3", "p.at == 0"), "ending", 2, "has ended"),
        (("0 * me.at", "me.at / 4"), "scores", 5, "has scores so far of 1, 0"),
        (("0 to goal + 2", "0 to 3"), "fault", 5, "faults at race.rules:13:"),
    ],
)
def test_the_shortest_game_that_differs(edit, about, length, new):
    comparison = compared(version(), version(edit))
    [search] = comparison.searches
    assert (search.difference.about, len(search.difference.moves), search.exhaustive) == (about, length, True)
    assert search.difference.new.startswith(new) and comparison.exit_code == (about == "fault")
    assert_first_differs_at_the_end(version(), version(edit), search)


def test_a_tie_break_changes_only_the_winner():
    lines = [("fresh = 0", "fresh = if me.rested then 0 else 1"), ("0 * me.at", "if me.rested then 1 else 0")]
    old, new = version(*lines), version(*lines, ("by fresh", "by far"))
    [search] = compared(old, new).searches
    assert search.difference.about == "winners"
    assert_first_differs_at_the_end(old, new, search)


def test_it_says_how_hard_it_looked():
    same = version(("me.at += n", "me.at = n + me.at"))
    [whole], [part] = compared(version(), same).searches, compared(version(), same, moves=90).searches
    assert (whole.difference, whole.exhaustive) == (None, True)
    assert (part.difference, part.exhaustive, part.moves) == (None, False, 90) and part.games >= part.finished > 0


def test_a_change_in_one_edition_or_under_a_setting():
    comparison = compared(version(), version(("goal = 4", "goal = 5")), edition=None)
    assert comparison.same_play == ["standard"] and [one.edition for one in comparison.searches] == ["short"]
    [search] = compared(version(), version(("goal = 6", "goal = 5")), settings={"goal": 3}).searches
    assert (search.difference, search.exhaustive) == (None, True)


CLAIMS = """always bounded "Bounded": every p in Player: p.at <= 7
possible together "Together": every p in Player: p.at == goal + 1
example "Pace":
    play run; pace 2
    expect seat(1).at == 2
edition standard
"""


def test_which_verdicts_changed():
    claims = ("edition standard\n", CLAIMS)
    old, new = version(claims), version(claims, ("me.at += n", "me.at += 2 * n - 1"), ("together", "level"))
    comparison = compared(old, new, verify=verify)
    assert {(one.claim, one.old, one.new, one.as_expected) for one in comparison.verdicts} == {
        ("bounded", "proved", "refuted", False),
        ('example "Pace"', "passed", "failed", False),
        ("together", "witnessed", None, True),
        ("level", None, "witnessed", True),
    }
    assert comparison.exit_code == 1


def test_options_that_only_the_new_version_has():
    claims = ("edition standard\n", CLAIMS)
    new = version(claims, ("players 2", "players 2 to 3\nsetting wind = false"))
    for options in ({"players": 3}, {"settings": {"wind": True}}):
        comparison = compared(version(claims), new, verify=verify, moves=100, **options)
        assert (comparison.verdicts, comparison.exit_code) == ([], 0)


def test_a_rare_difference_is_found_in_the_verifiers_games():
    rare = ("edition standard\n", 'possible level "Level": every p in Player: p.at == 7\nedition standard\n')
    old, new = version(rare), version(rare, ("fresh = 0", "fresh = if (sum p in Player: p.at) == 14 then 1 else 0"))
    assert not compared(old, new, moves=10).searches[0].difference
    assert compared(old, new, moves=10, verify=verify).searches[0].difference.about == "scores"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "edition", "longest"),
    [
        (("require train_on_blocked_path or", "require not train_on_blocked_path or"), "standard", 45),
        (("if finished(me) then 1", "if finished(me) then 2"), "family", 80),
    ],
)
def test_a_deep_difference_gets_a_short_game(root, edited_spec, edit, edition, longest):
    old, new = read_rules(root / "spec"), read_rules(edited_spec(edit))
    [search] = compared(old, new, edition).searches
    assert len(search.difference.moves) <= longest and not search.exhaustive
    assert_first_differs_at_the_end(old, new, search)


@pytest.mark.parametrize(
    ("old", "new", "about", "words"),
    [
        (
            [],
            [("end home after the round when", "end away after the round when")],
            "ending",
            "ends by the rule `away`",
        ),
        (
            [("score far = 0 * me.at", "score far = 0 * me.at\nscore early = me.at\nscore late = -me.at")],
            [("score far = 0 * me.at", "score far = 0 * me.at\nscore early = -me.at\nscore late = me.at")],
            "scores",
            "scores `early` as -",
        ),
        (
            [("break ties by fresh", "score a = me.at\nscore b = me.at\nscore c = -2 * me.at\nbreak ties by a, b")],
            [("break ties by fresh", "score a = me.at\nscore b = me.at\nscore c = -2 * me.at\nbreak ties by b, a")],
            "winners",
            "breaks the tie by `b`",
        ),
    ],
)
def test_the_same_result_by_another_rule_is_a_difference(old, new, about, words):
    [search] = compared(version(*old), version(*new)).searches
    assert search.difference.about == about and words in search.difference.new


def test_two_end_rules_that_swap_places_differ(root):
    old, new = (read_rules(root / f"tests/verify/cases/ending_{age}.rules") for age in ("old", "new"))
    [search] = compared(old, new).searches
    assert (search.difference.old, search.difference.new) == ("ends by the rule `victory`", "ends by the rule `defeat`")
