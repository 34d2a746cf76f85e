"""Records that leave chance out, and reports on folders of records."""

import json
import re
from functools import cache
from random import Random

import pytest
from typer.testing import CliRunner

from fuzznet_rules import RulesError, load
from fuzznet_rules.cli.app import app
from fuzznet_rules.game.records import inference
from tests.native_engine import needs_native
from tests.playtest.playing import invoke, said

MARKET = """
    kind Card: ace, two, three, four, five, six
    deck cards of Card, 2 face up
    each player has points: 0 to 40
    each player has luck: 0 to 6
    state taken: 0 to 6
    setup:
        refill cards
    turn:
        choose take(card in Card):
            require card in face_up(cards) else "{card} is not on show"
            require card != six or taken > 0 else "nobody may start with the six"
            retire card from cards
            me.points += rank(card, Card)
            taken += 1
        chance roll(n in 1 to 6)
        me.luck = n
        refill cards
    end four_taken at once when taken == 4
    score cards_taken = me.points
    measure gone = taken
    measure last_roll = seat(1).luck
"""
GAME = ["take five", "take ace", "take two", "take three"]


@pytest.fixture
def replayed(tmp_path):
    def run(rules, text, *options, code=0):
        (tmp_path / "game.txt").write_text(text if isinstance(text, str) else "\n".join(text))
        return invoke("replay", tmp_path / "game.txt", rules, *options, code=code)

    return run


def as_json(replayed, rules, text, code=0):
    return json.loads(replayed(rules, text, "--format", "json", code=code))


def written(report):
    return [move for number, move in enumerate(report["moves"], 1) if number not in report["inferred"]]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(GAME),
        "?\n?\ntake five\n?\n?\ntake ace\nroll ?\ndraw cards ?\ntake two\ndraw ?\ntake three\n",
        "? ? take five ? take ace; roll ?; take two, ?, take three",
        "My game\n\n1. Ann: take five\n2. chance: ?\n3. Bo: take ace\n4. Ann: take two\n5. Bo: take three",
    ],
)
def test_outcomes_are_inferred_and_marked(write_rules, replayed, text):
    report = as_json(replayed, rules := write_rules(MARKET), text)
    assert (written(report), report["is_over"], report["scores"], len(report["inferred"])) == (GAME, True, [7, 4], 10)
    position = load(rules).start()
    for move in report["moves"]:
        position = position.play(move)
    assert position.is_over
    printed = replayed(rules, text)
    assert printed.count("(inferred") == 10 and as_json(replayed, rules, printed)["inferred"] == report["inferred"]


def test_a_written_outcome_is_kept(write_rules, replayed):
    report = as_json(replayed, write_rules(MARKET), ["take five", "roll 4", "take ace", "draw cards two", "take two"])
    assert (
        written(report) == ["take five", "roll 4", "take ace", "draw cards two", "take two"] and not report["is_over"]
    )


@pytest.mark.parametrize(
    ("moves", "line", "reason"),
    [
        (["take five", "take ace", "take five", "take two"], 3, "five is not on show"),
        (["take six"], 1, "nobody may start with the six"),
        (["draw cards ace", "draw cards two", "take ace", "draw cards four", "take five"], 5, "five is not on show"),
        (["take five", "seat 1: take ace"], 2, "gives it to seat 1, but seat 2"),
        (["take five", "take ?"], 2, "no such move"),
        ([*GAME, "take four"], 5, "the game is over"),
    ],
)
def test_the_first_move_that_no_outcomes_allow_is_named(write_rules, tmp_path, moves, line, reason):
    (tmp_path / "game.txt").write_text("\n".join(moves))
    told = CliRunner().invoke(app, ["replay", str(tmp_path / "game.txt"), str(write_rules(MARKET))])
    assert told.exit_code == 1
    assert re.search(rf"game.txt:{line}:.*no outcomes of chance allow it.*{reason}", told.stderr), told.stderr


def test_it_agrees_with_trying_every_outcome(write_rules, replayed):
    rules, random, verdicts = (
        write_rules(
            MARKET.replace("1 to 6)", "1 to 1)")
            .replace("2 face", "1 face")
            .replace("retire", "discard")
            .replace("card != six or", "card != six or taken == 0 or")
        ),
        Random(2),
        set(),
    )

    @cache
    def reach(position, moves):
        if position.is_over or not moves:
            return 0
        if not position.player:
            return max(reach(position.play(move), moves) for move in position.moves())
        return 1 + reach(position.play(moves[0]), moves[1:]) if moves[0] in position.moves() else 0

    start = load(rules).start()
    for _ in range(25):
        moves = tuple(
            f"take {random.choice(['ace', 'two', 'three', 'four', 'five', 'six'])}" for _ in range(random.randint(1, 5))
        )
        legal = reach(start, moves)
        assert written(as_json(replayed, rules, moves, code=int(legal < len(moves)))) == list(moves[:legal])
        verdicts.add(legal == len(moves))
    assert verdicts == {True, False}


def test_a_deal_with_too_many_ways_is_still_explained(write_rules, replayed, monkeypatch):
    monkeypatch.setattr(inference, "ROOMS", (1 << 10,))
    monkeypatch.setattr(inference, "PYTHON_ROOMS", (1 << 10,))
    rules = """
        kind Card = 1 to 52
        each player has hand: set of Card
        setup:
            for p in Player, _n in 1 to 4:
                chance deal(card in Card) where no other in Player: card in other.hand
                add card to p.hand
        turn:
            choose lead(card in me.hand)
            remove card from me.hand
        end out after the round when me.hand == {}
    """
    moves = [f"lead {card}" for card in (40, 7, 52, 1, 13, 30, 2, 45)]
    report = as_json(replayed, path := write_rules(rules), moves)
    assert written(report) == moves and report["is_over"]
    assert "too many to try them all" in as_json(replayed, path, [*moves[:3], "lead 7"], code=1)["problem"]


def bots_games(rules, folder, games, *options):
    return json.loads(
        invoke("simulate", rules, "--games", games, "--save", folder, "--save-if", "true", *options, "--format", "json")
    )


def keep_matching(folder, leaving_out=()):
    for path in folder.iterdir():
        if not path.name.startswith("matching"):
            path.unlink()
        else:
            path.write_text(
                "".join(line for line in path.read_text().splitlines(True) if not line.startswith(leaving_out))
            )


def reported(folder, rules, *options, code=0):
    return json.loads(invoke("report", folder, rules, *options, "--format", "json", code=code))


RESULTS = ("games", "finished", "win_share", "length_in_turns", "endings", "tie_breaks", "totals", "score_lines")


def test_records_give_the_report_that_the_bots_gave(write_rules, tmp_path):
    rules, by = (
        write_rules(MARKET.replace("require card != six or taken > 0", "require true")),
        ("--by", "take", "--by", "last_roll"),
    )
    theirs = bots_games(rules, folder := tmp_path / "games", 20, *by)
    keep_matching(folder)
    ours = reported(folder, rules, *by)
    for report in (ours, theirs):
        for group in (group for one in report["breakdowns"] for group in one["groups"]):
            del group["by_bot"]
    same = (*RESULTS, "moves", "length_in_moves", "move_use", "measures", "breakdowns")
    assert {name: ours[name] for name in same} == {name: theirs[name] for name in same}
    assert said(ours, "seats") == said(theirs, "seats")

    keep_matching(folder, ("draw", "roll"))
    ours = reported(folder, rules, *by)
    assert {name: ours[name] for name in RESULTS} == {name: theirs[name] for name in RESULTS}
    assert {use["name"]: use["count"] for use in ours["move_use"]} == {"draw": 0, "take": 80, "roll": 0}
    assert (ours["moves"], ours["inferred"], ours["length_in_moves"]) == (80, 200, None)
    assert [(one["at_end"] and one["at_end"]["mean"], one["peak"]) for one in ours["measures"]] == [
        (4, None),
        (None, None),
    ]
    assert [bool(one["groups"]) for one in ours["breakdowns"]] == [True, False]
    assert not [one for one in ours["conclusions"] if one["topic"] == "never"]


@needs_native
@pytest.mark.slow
def test_fuzznet_games_without_their_draws_or_dice(root, tmp_path):
    theirs = bots_games(root / "spec", tmp_path, 4, "--bots", "racer")
    keep_matching(tmp_path, ("draw", "roll"))
    ours = reported(tmp_path, root / "spec")
    assert {name: ours[name] for name in RESULTS} == {name: theirs[name] for name in RESULTS} and ours["inferred"] > 300


def test_a_result_that_rests_on_a_guess_is_not_counted(write_rules, tmp_path):
    rules = write_rules(MARKET.replace("= me.points", "= me.points + me.luck"))
    (folder := tmp_path / "games").mkdir()
    (folder / "guessed.txt").write_text("\n".join(GAME))
    with pytest.raises(RulesError, match="no game that can be counted"):
        invoke("report", folder, rules)
    (folder / "known.txt").write_text("take five\ntake ace\ntake two\nroll 1\ntake three\nroll 6")
    (folder / "short.txt").write_text("take five")
    (folder / "wrong.txt").write_text("take five\ntake five")
    (folder / "photo.jpg").write_bytes(b"\xff\xd8")
    report = reported(folder, rules, code=1)
    assert (report["games"], report["finished"], report["win_share"]) == (2, 1, [0, 1])
    assert [re.split(r"[/\\]", one["path"])[-1] for one in report["left_out"]] == [
        "photo.jpg",
        "guessed.txt",
        "wrong.txt",
    ]


@pytest.mark.slow
def test_people_are_compared_by_name_and_variants_side_by_side(write_rules, tmp_path):
    rules = write_rules(MARKET, "2 to 3")
    (folder := tmp_path / "games").mkdir()

    def record(name, people, moves):
        (folder / name).write_text("".join(f"{people[at % 2]}: {move}\n" for at, move in enumerate(moves)))

    for number in range(10):
        record(f"a{number}.txt", ["Ann", "Bo"], GAME)
    assert "Ann had seat 1 in 10 of 10 games" in said(reported(folder, rules), "confounded")["text"]
    for number in range(10):
        record(f"b{number}.txt", ["Bo", "ANN"], ["take ace", "take five", "take two", "take three"])
    report = reported(folder, rules)
    assert said(report, "bots")["text"].startswith("Ann is stronger than Bo") and not said(report, "seats")["found"]
    (folder / "three.txt").write_text("players: 3\n" + "\n".join(GAME))
    assert reported(folder, rules)["cases"] == [{"players": 2}, {"players": 3}]
    assert "21 recorded games" in invoke("report", folder, rules, "--format", "html")


def test_turns_in_which_only_chance_moves_can_be_left_out(write_rules, tmp_path):
    rules = """
        each player has out: 0 to 2
        turn:
            chance roll(n in 1 to 6)
            if n == 6:
                choose enter
                me.out += 1
        end home at once when me.out == 2
        score pieces = me.out
    """
    (folder := tmp_path / "games").mkdir()
    (folder / "game.txt").write_text("seat 2: enter\nseat 1: enter\nseat 2: enter\n")
    report = reported(folder, write_rules(rules))
    assert (report["win_share"], report["length_in_turns"]) == ([0, 1], None)


BUST = """
    each player has kept: 0 to 9
    state bust: flag
    turn:
        chance roll(n in 1 to 3)
        if n == 1:
            bust = true
        else:
            choose keep(some_dice in some of 1 to 2)
            me.kept = count(some_dice)
    end over at once when bust
    score dice = me.kept
"""


def test_a_game_can_end_on_an_outcome_that_was_left_out(write_rules, replayed, tmp_path):
    rules = write_rules(BUST)
    assert as_json(replayed, rules, "keep {1,2}\nkeep {1}")["winners"] == [1]
    (folder := tmp_path / "games").mkdir()
    (folder / "maybe_over.txt").write_text("keep {1}\nkeep {1,2}")
    (folder / "over.txt").write_text("keep {1,2}\nkeep {1}\n?")
    report = reported(folder, rules)
    assert (report["games"], report["win_share"], report["length_in_turns"]["most"], len(report["left_out"])) == (
        1,
        [1, 0],
        3,
        1,
    )


def test_a_mistyped_move_after_a_gap_is_explained(write_rules, replayed):
    assert "it is written like `keep {1}`" in as_json(replayed, write_rules(BUST), "keep 1 2", code=1)["problem"]
