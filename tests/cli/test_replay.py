import json

import pytest

from fuzznet_rules import RulesError
from fuzznet_rules.game.records.opening import playable_for
from fuzznet_rules.game.records.record import parse_record
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.language.source import Source

WIN = ["mark a 1", "mark b 1", "mark a 2", "mark b 2", "mark a 3"]


@pytest.fixture
def replay(fuzznet, tmp_path, root):
    def run(text, *options, rules=root / "docs/examples/tic_tac_toe"):
        (tmp_path / "game.txt").write_bytes(text.encode())
        return fuzznet("replay", "game.txt", rules, *options)

    return run


def test_a_record_as_a_playtester_types_it(replay):
    done = replay("\ufeff# Friday\r\nPlayers :  2\r\nEDITION: Standard\r\n\r\n" + "  # ok\r\n".join(WIN).upper())
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines()[1] == "   2. seat 2: mark b 1  (Seat 2 marks b1. Square b1: seat 2)"
    assert done.stdout.splitlines()[-1] == "The game is over: seat 1 wins. Scores: seat 1 has 1, seat 2 has 0."


def test_an_illegal_move_is_located_in_the_record_and_in_the_rules(replay):
    done = replay("players: 2\n\nmark a 1\n  mark a 1\nmark b 1\n", "--format", "json")
    assert done.returncode == 1
    assert done.stderr.startswith("game.txt:4:3: error[illegal-move]: `mark a 1` is not legal: that square is taken")
    assert "tic_tac_toe.rules:" in done.stderr
    report = json.loads(done.stdout)
    assert (report["ok"], report["moves"], report["is_over"]) == (False, ["mark a 1"], False)


def test_options_override_the_headers(replay, root):
    record, pig = "set: target=7\nroll\nface 6\nstop\n", root / "docs/examples/pig"
    assert json.loads(replay(record, "--format", "json", "--set", "target=6", rules=pig).stdout)["winners"] == [1]


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("\nplayers: 3\n", "game.txt:2:1: error[player-count]"),
        ("edition: family\n", "game.txt:1:1: error[unknown-edition]"),
        ("set: size=4\n", "game.txt:1:1: error[bad-setting]"),
        ("format: 2\n", "game.txt:1:1: error[bad-record]"),
        ("mark a 1\nplayers: 2\n", "game.txt:2:1: error[bad-record]"),
    ],
)
def test_a_bad_header_is_reported_on_its_line(root, text, start):
    with pytest.raises(RulesError) as problem:
        playable_for(read_rules(root / "docs/examples/tic_tac_toe"), parse_record(Source("game.txt", text)))
    assert str(problem.value).startswith(start)


def test_a_fault_names_the_rule_and_shows_the_game(replay, write_rules):
    done = replay("bet\nbet\n", rules=write_rules("state pot: 0 to 1\nturn:\n    choose bet\n    pot += 1"))
    assert done.returncode == 1
    assert "game.rules:7:" in done.stderr and "2. seat 2: bet" in done.stdout


def test_control_codes_in_a_record_stay_text(replay):
    done = replay("mark \x1b[2J\n")
    assert done.returncode == 1
    assert "\x1b" not in done.stderr and "<U+001B>[2J" in done.stderr


def test_a_record_can_start_from_an_example(fuzznet, root, tmp_path):
    rules = root / "docs/examples/cant_stop"
    (tmp_path / "game.txt").write_text("from-example: claiming-a-column\nstop\n")
    done = fuzznet("replay", "game.txt", rules)
    assert done.returncode == 0 and "Seat 1 claims column 2." in done.stdout
    (tmp_path / "again.txt").write_text(done.stdout, encoding="utf-8")
    assert fuzznet("replay", "again.txt", rules).stdout == done.stdout
    assert "seat 1: 1" in fuzznet("play", rules, "--record", "game.txt", input="quit\n").stdout
    (tmp_path / "game.txt").write_text("from-example: claiming-a-colum\nstop\n")
    refused = fuzznet("replay", "game.txt", rules)
    assert refused.returncode == 2 and "game.txt:1:1" in refused.stderr and "claiming-a-column" in refused.stderr
