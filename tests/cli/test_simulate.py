"""`fuzznet simulate` and `fuzznet odds` as a user runs them."""

import csv
import io
import json
import os
import re
import select
import signal
import subprocess
import sys
import time

import pytest

from fuzznet_rules import RulesError
from tests.playtest.playing import invoke

DICE = """
    setting sides: 2 to 9 = 6
    setting kind_dice = false
    each player has rolled: 0 to sides
    turn:
        chance roll(face in 1 to sides)
        me.rolled = face
        choose keep
    end done "=cmd() <b>[red]é" after the round when true
    measure last "=cmd() <b>[red]é" = seat(1).rolled
    score pips = me.rolled
    odds high "At least this much":
        for each least in 1 to 2
        given: do nothing
        goal seat(1).rolled >= least
"""


def test_the_fallback_says_so_and_plays_the_same_games_in_processes(fuzznet, write_rules):
    arguments = ["simulate", write_rules(DICE), "--games", 500, "--seed", 9, "--format", "json"]
    run, here = fuzznet(*arguments, "--jobs", 2, env={"FUZZNET_ENGINE": "python"}), json.loads(invoke(*arguments))
    assert run.returncode == 0 and "Python engine" in run.stderr
    assert json.loads(run.stdout) | {"seconds": 0} == here | {"seconds": 0, "engine": "python"}
    assert (here["games"], here["moves"], len(here["win_share"])) == (500, 2000, 2)


def test_a_sweep_holds_the_reports_of_single_runs(write_rules):
    arguments = ["simulate", write_rules(DICE), "--games", 50]
    sweep = json.loads(invoke(*arguments, "--sweep", "sides=5..6,9", "--format", "json"))
    single = json.loads(invoke(*arguments, "--set", "sides=9", "--format", "json"))
    assert sweep["values"] == [5, 6, 9]
    assert sweep["reports"][2] | {"seconds": 0} == single | {"seconds": 0}
    assert re.search("kind_dice=true +kind_dice=false", invoke(*arguments, "--sweep", "kind_dice=true,false"))


@pytest.mark.parametrize("more", [[], ["--sweep", "sides=2..3"], ["--move-limit", 1], ["--games", 1]])
def test_every_format_keeps_titles_as_text(write_rules, more):
    text, table, page = (invoke("simulate", write_rules(DICE), *more, "--format", f) for f in ("text", "csv", "html"))
    assert ("=cmd() <b>[red]é" in text) == ("--move-limit" not in more)
    endings = [row for row in csv.DictReader(io.StringIO(table)) if row["table"] == "How games end"]
    assert (endings[0]["row"], endings[0]["value"]) == ("'=cmd() <b>[red]é", "" if "--move-limit" in more else "1.0")
    assert ("=cmd() &lt;b&gt;[red]&#233;" in page) == ("--move-limit" not in more) and "<b>" not in page
    assert not re.search("<script|https?:|src=", page)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--bots", "randum"], "did you mean `random`"),
        (["--bots", "mcts:0"], "simulations"),
        (["--bots", "random,random,random"], "is for 2 players"),
        (["--bots", "random,random,random", "--players", 2], "3 bots can't fill 2 seats"),
        (["--sweep", "sides=6..2"], "can't read the sweep"),
        (["--sweep", "sides"], "can't read the sweep"),
        (["--sweep", "sides=1..999999999999"], "at most 32"),
        (["--sweep", "sides=8..10"], "10"),
        (["--sweep", "side=2..3"], "did you mean `sides`"),
        (["--sweep", "sides=2..3", "--set", "SIDES=4"], "both set and swept"),
        (["--sweep", "sides=2..3", "--sweep", "Sides=4"], "swept twice"),
        (["--sweep", "players=2..3"], "is for 2 players"),
        (["--sweep", "players=two"], "whole numbers"),
        (["--sweep", "players=2", "--players", 2], "both set and swept"),
        (["--sweep", "edition=delux"], "no edition called"),
        (["--bots", "mcts+nobody"], "no strategy called"),
        (["--bots", "random+mcts"], "only `mcts`"),
        (["--bots", "mcts:depth=3"], "only a strategy has settings"),
        (["--round-robin"], "different bots"),
        (["--want", "even_seats"], "add --sweep"),
        (["--sweep", "sides=2..3", "--want", "turn=3"], "did you mean `turns`"),
        (["--sweep", "sides=2..3", "--want", "turns"], "turns=30"),
        (["--by", "lats"], "did you mean `last`"),
        (["--by", "{1, 2}"], "a single value"),
        (["--by", "1 +"], "--by:1:"),
        (["--by", ""], "empty"),
        (["--save-if", "true"], "add --save"),
        (["--save", "out", "--save-if", "last"], "--save-if:1:1"),
        (["--save", __file__], "a file is in the way"),
    ],
)
def test_bad_options_are_explained(write_rules, arguments, words):
    with pytest.raises(RulesError, match=re.escape(words)):
        invoke("simulate", write_rules(DICE), *arguments)


def test_a_fault_comes_with_a_record_that_replays_to_it(fuzznet, write_rules, tmp_path):
    rules = write_rules(DICE.replace("= face", "= face + 1"))
    run = fuzznet("simulate", rules, "--set", "sides=9")
    (tmp_path / "fault.txt").write_text(run.stdout)
    replayed = fuzznet("replay", "fault.txt", rules)
    assert (run.returncode, replayed.returncode) == (1, 1)
    assert replayed.stderr.startswith(f"{rules}:10:") and run.stderr.endswith(replayed.stderr)


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["", "python"])
def test_ctrl_c_stops_a_search_that_would_take_hours(root, engine):
    screen, terminal = pytest.importorskip("pty").openpty()
    arguments = ["simulate", "docs/examples/pig", "--bots", "mcts:10000000", "--jobs", "2"]
    environment = {**os.environ, "FUZZNET_ENGINE": engine, "TERM": "xterm"}
    command = [sys.executable, "-m", "fuzznet_rules", *arguments]
    with subprocess.Popen(command, cwd=root, env=environment, stderr=terminal, start_new_session=True) as run:
        try:
            shown = b""
            while b"Playing" not in shown and select.select([screen], [], [], 60)[0]:
                shown += os.read(screen, 4096)
            time.sleep(3)  # The search has begun.
            os.killpg(run.pid, signal.SIGINT)
            assert run.wait(30) == 130
        finally:
            run.kill()
    assert b"Traceback" not in os.read(screen, 1 << 16)
    os.close(screen)
    os.close(terminal)


def test_odds_are_fractions(write_rules):
    [table] = json.loads(invoke("odds", write_rules(DICE), "--set", "sides=8", "--format", "json"))["tables"]
    assert table["settings"] == {"sides": 8}
    assert table["entries"] == [
        {"for": {"least": 1}, "probability": "1/1"},
        {"for": {"least": 2}, "probability": "7/8"},
    ]
    assert re.search(r"2 +83\.3%\s+5/6", invoke("odds", write_rules(DICE)))


def test_odds_with_no_table_is_an_error(root):
    with pytest.raises(RulesError, match="no odds table"):
        invoke("odds", root / "docs/examples/tic_tac_toe")
