"""Rotation, round robins, sweeps, versions, breakdowns and saved games, as a designer asks for them."""

import json
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from fuzznet_rules import RulesError, load
from fuzznet_rules.playtest.running.lineups import games_needed, lineups
from tests.playtest.playing import invoke, said, timeless

RACE = """
    setting finish: 3 to 40 = 8
    setting head_start = 0
    kind Shoe: boots, skates
    state shoe: Shoe or none
    each player has at: 0 to 50
    setup:
        chance issue(pair in Shoe)
        shoe = pair
        seat(1).at = head_start + (if pair == skates then 3 else 0)
    turn:
        choose:
            run:
                chance stride(n in 1 to 3)
                me.at += n
            stroll:
                me.at += 1
    end home after the round when me.at >= finish
    score distance = me.at
    measure footwear = shoe
    measure past "{p} passed the mark":
        for each p in Player, mark in {5, 100}
        p.at >= mark
    strategy fast:
        rate run = 1
    strategy slow:
        rate stroll = 1
    edition plain
    edition long extends plain:
        replace setting finish: 3 to 40 = 20
        setting wind = false
"""


@pytest.fixture
def race(write_rules):
    return write_rules(RACE, "2 to 4")


def run(*arguments):
    return json.loads(invoke("simulate", *arguments, "--format", "json"))


@pytest.mark.parametrize("names", ["ab", "abc", "abb", "abab", "abcd", "aabcdef"])
@pytest.mark.parametrize("games", [1, 100])
def test_each_bot_has_each_seat_equally_often(names, games):
    seated, needed = lineups(names, len(names), "rotated"), games_needed(games, names, len(names), "rotated")
    sat = Counter(pair for number in range(needed) for pair in enumerate(seated[number % len(seated)]))
    assert games <= needed < games + len(names)
    assert sat == {(seat, bot): needed // len(names) * names.count(bot) for seat in range(len(names)) for bot in names}


def test_rotation_tells_seats_from_bots(race):
    report = run(race, "--bots", "fast,slow,slow", "--rotate", "--games", 600, "--set", "finish=30")
    fast, slow = report["by_bot"]
    assert fast["share"] > 0.99 and fast["games_by_seat"] == [200] * 3 and slow["fair_share"] == pytest.approx(2 / 3)
    assert report["win_share"] == pytest.approx([1 / 3] * 3, abs=0.01)
    assert said(report, "bots")["text"].startswith("fast is stronger than slow")


@pytest.mark.parametrize("players", [2, 3])
def test_a_round_robin(race, players):
    report = run(race, "--bots", "slow,random,fast", "--round-robin", "--games", 300, "--players", players)
    assert [(one["bots"], one["games"], one["fair_share"], one["high"] < 0.5) for one in report["matches"]] == [
        (pair, 300, 0.5, True) for pair in (["slow", "random"], ["slow", "fast"], ["random", "fast"])
    ]
    assert said(report, "bots")["text"].startswith("fast is the strongest bot")


def test_a_sweep_has_every_combination(race):
    sweeps = ["--sweep", "players=2..3", "--sweep", "edition=plain,long", "--sweep", "WIND=yes,no"]
    sweep = run(race, *sweeps, "--games", 20, "--bots", "fast,slow")
    assert [tuple(case.values()) for case in sweep["cases"]] == [
        (players, *rest) for players in (2, 3) for rest in (["plain"], ["long", True], ["long", False])
    ]
    single = run(race, "--edition", "long", "--set", "wind=true", "--games", 20, "--bots", "fast,slow,fast")
    assert sweep["reports"][4] | {"seconds": 0} == single | {"seconds": 0}


def test_a_sweep_is_ranked_by_what_is_wanted(race):
    asked = [
        race,
        "--bots",
        "fast",
        "--sweep",
        "finish=10,20,30",
        "--sweep",
        "head_start=0,6",
        "--want",
        "even seats,turns=20",
    ]
    sweep = run(*asked)
    assert sweep["cases"][sweep["ranking"][0]["case"]] == {"finish": 20, "head_start": 0}
    assert [one["miss"] for one in sweep["ranking"]] == sorted(one["miss"] for one in sweep["ranking"])
    assert "- Closest to even_seats and turns=20: finish=20, head_start=0." in invoke("simulate", *asked)
    assert said(sweep, "length")["found"] and said(sweep, "wins")["found"]


def test_two_versions_from_files_or_git(race, write_rules, monkeypatch):
    old = write_rules(RACE.replace("then 3 else 0", "then 3 else 3"), "2 to 4", name="old.rules")
    from_file = run(race, "--against", old)
    assert from_file["values"] == [str(old), str(race)] and said(from_file, "wins")["found"]
    assert from_file["reports"][1] | {"seconds": 0} == run(race) | {"seconds": 0}

    monkeypatch.chdir(race.parent)
    new = race.read_text()
    race.write_text(old.read_text())
    for command in ("init -q", f"add {race.name}", "-c user.name=x -c user.email=x@example.org commit -qm old"):
        subprocess.run(["git", *command.split()], check=True)
    race.write_text(new)
    from_git = run(race.name, "--against", "HEAD")
    assert [one["win_share"] for one in from_git["reports"]] == [one["win_share"] for one in from_file["reports"]]


def test_results_are_broken_down_by_a_measure_a_move_or_a_formula(race):
    report = run(race, "--by", "footwear", "--by", "issue", "--by", "shoe == skates", "--by", "past")
    measure, move, formula, each = ([(one.pop("label"), one) for one in by["groups"]] for by in report["breakdowns"])
    assert [label for label, _ in measure + move + formula] == [
        *("footwear: boots", "footwear: skates", "chance: issue boots", "chance: issue skates"),
        *("shoe == skates: false", "shoe == skates: true"),
    ]
    boots, skates = (group for _, group in measure)
    assert [boots, skates] == [group for _, group in move] == [group for _, group in formula]
    assert boots["seats"][0]["low"] < 0.5 < boots["seats"][0]["high"] < skates["seats"][0]["low"]
    assert boots["games"] + skates["games"] == dict(each)["seat 2 passed the mark (100): false"]["games"] == 1000
    assert [one["found"] for one in report["conclusions"] if one["topic"] == "breakdown"][:3] == [True] * 3
    assert [one["keys"] for one in report["measures"]] == [
        {"p": p, "mark": mark} for p in "12" for mark in ("5", "100")
    ]


def test_a_measure_with_for_each_has_no_value(write_rules):
    with pytest.raises(RulesError, match="no single value"):
        load(write_rules(RACE + "    let both = past\n"))


def played(race, path):
    position = load(race).start()
    for move in json.loads(invoke("replay", path, race, "--format", "json"))["moves"]:
        position = position.play(move)
    return position


def test_the_games_worth_seeing_are_saved(race, tmp_path):
    asked = [race, "--games", 600, "--move-limit", 19, "--save", tmp_path / "seen", "--save-if", "seat(2).at == 10"]
    report = run(*asked)
    saved = {
        why: [one["path"] for one in report["saved"] if one["why"] == why]
        for why in ("cut-off", "longest", "closest", "matching")
    }
    assert [len(paths) for paths in saved.values()] == [3, 3, 3, 20] and 20 < report["matching"] < 100
    assert not any(played(race, path).is_over for path in saved["cut-off"])
    assert all(played(race, path).winners == [1, 2] for path in saved["closest"])
    assert all(played(race, path).scores[1] == 10 for path in saved["matching"][:4])
    longest = Path(saved["longest"][0]).read_text()
    assert longest.count("\nrun") + longest.count("\nstroll") == report["length_in_turns"]["most"]

    Path(saved["longest"][0]).write_text(longest + "# my note\n")
    again = run(*asked)["saved"]
    assert Path(saved["longest"][0]).read_text().endswith("# my note\n")
    assert [one["path"][-6:] for one in again if one not in report["saved"]] == ["-2.txt"]


def test_jobs_and_engines_make_no_difference(race, tmp_path, fuzznet):
    asked = [
        "simulate",
        race,
        "--bots",
        "fast,slow,mcts+fast:2",
        "--round-robin",
        "--games",
        8,
        "--sweep",
        "finish=4,5",
    ]
    asked += [
        "--by",
        "issue",
        "--by",
        "past",
        "--save",
        tmp_path,
        "--save-if",
        "first_round and me.at > 4",
        "--format",
        "json",
    ]
    in_processes = fuzznet(*asked, "--jobs", 2, env={"FUZZNET_ENGINE": "python"})
    assert (
        timeless(invoke(*asked, "--jobs", 1)) == timeless(invoke(*asked, "--jobs", 3)) == timeless(in_processes.stdout)
    )


def test_a_condition_sees_what_the_turn_resets(write_rules, tmp_path):
    rules = RACE.replace("    setup:", "    state last: 0 to 3, reset each turn\n    setup:")
    report = run(
        write_rules(rules.replace("me.at += n", "last = n\n                me.at += n")),
        "--save",
        tmp_path,
        "--save-if",
        "last == 3",
    )
    assert 500 < report["matching"] < 1000


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--bots", "fast,slow", "--sweep", "finish=5,6", "--want", "even_seats"], "add --rotate"),
        (["--sweep", "finish=5-8"], "16..20"),
        (["--sweep", "haste=1,2"], "--bots fast:haste=VALUE"),
    ],
)
def test_a_question_that_is_put_wrongly_gets_advice(write_rules, options, words):
    with pytest.raises(RulesError, match=words):
        run(write_rules(RACE.replace("rate run = 1", "setting haste = 1\n        rate run = haste")), *options)
