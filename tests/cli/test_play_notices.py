"""What every seat is told when moves are taken back at the terminal, and the other ways in which `play` could peek."""

import io
import json
import sys
import tempfile

import pytest
import typer

from fuzznet_rules import RuleFault
from fuzznet_rules.cli.commands.play import play as play_command
from fuzznet_rules.cli.play import conversation, screen
from fuzznet_rules.game.records.record import parse_record
from fuzznet_rules.language.files.reading import read_source
from tests.playtest.playing import invoke

DRAWING = """
    kind Card = 11 to 30
    state stock: pile of Card = Card, seen by nobody
    each player has hand: pile of Card, seen by owner
    turn:
        choose:
            take: draw from stock to me.hand
            pry:
                if 11 in next_player(me).hand:
                    look at next_player(me).hand
            pass_up: do nothing
    end done at once when count(me.hand) == 3
"""
OPEN = """
    state pot: 0 to 99
    turn:
        choose:
            add: pot += 1
            gamble:
                chance roll(n in 1 to 6): pot += n
    end done at once when pot > 20
"""
FAULTY = """
    kind Card = 11 to 12
    state stock: pile of Card = Card, seen by nobody
    each player has hand: pile of Card, seen by owner
    state pot: 0 to 1
    setup:
        for p in Player: deal 1 from stock to p.hand
    turn:
        choose:
            wait: do nothing
            spill: pot = sum card in seat(2).hand: card
"""
FIRST_TWO = "Seat 1's move 1 and the one after it were taken back. They may have shown something."


@pytest.fixture
def record(tmp_path):
    return tmp_path / "game.txt"


@pytest.fixture
def play(monkeypatch, capsys, record, write_rules):
    """Types the lines into the command, and returns what it printed."""

    def run(rules, *lines, players="2", record=record, **options):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        play_command(write_rules(rules, players), seed=3, record=record, **options)
        return capsys.readouterr().out

    return run


def kept(record):
    located = parse_record(read_source(record))
    return located.record.moves, [(one.after, one.undone) for one in located.notices]


def test_a_look_at_the_next_card_is_told_and_kept(play, record):
    out = play(DRAWING, "take", "undo", "pass_up", "history", "quit", players="1")
    card = out.partition("Took back: take; draw stock ")[2][:2]
    assert f"Told to all: {FIRST_TWO}\n" in out and f"# told to all: {FIRST_TWO}\n   1. seat 1: pass_up" in out
    assert record.read_text().endswith(f"# told to all: {FIRST_TWO} (undone: take; draw stock {card})\npass_up\n")


def test_each_person_is_told_once_in_the_same_words_even_of_moves_that_they_never_saw(play):
    out = play(DRAWING, "", "take", "", "", "undo", "", "", "pass_up", "", "", "pass_up", "", "", "quit", players="3")
    _, first, second, first_again, second_again, third = out.split("The table is covered.")
    told = [screen.count(f"Told to all: {FIRST_TWO}") for screen in (first, second, first_again, second_again, third)]
    assert told == [0, 1, 1, 0, 1] and "draw stock" not in third
    assert "Took back: take; draw stock ?\n" in second and third.index("Told to all") < third.index("1. seat 1")


def test_somebody_who_was_away_is_told_when_the_game_is_carried_on(play):
    play(DRAWING, "", "pass_up", "", "", "take", "", "", "undo", "quit", players="3")
    out = play(DRAWING, "", "pass_up", "", "", "pass_up", "", "", "quit", players="3")
    assert [screen.count("Seat 2's move 2 and") for screen in out.split("The table is covered.")] == [0, 1, 1, 1]


def test_the_notice_does_not_say_whether_a_move_showed_anything(play, record):
    def third_seats_screen(card):
        record.write_text(f"pass_up\ntake\ndraw stock {card}\npass_up\npry\n")
        out = play(DRAWING, "", "undo", "", "", "pass_up", "", "", "pass_up", "", "", "quit", players="3")
        return out.rpartition("The table is covered.")[2]

    assert third_seats_screen("11") == third_seats_screen("12")
    assert "Told to all: Seat 1's move 5 was taken back. It may have shown something." in third_seats_screen("11")


@pytest.mark.parametrize(
    ("typed", "options", "notices"),
    [
        (["add", "undo"], {}, []),
        (["add", "add", "undo"], {}, []),
        (["gamble", "add", "undo"], {}, []),
        (["gamble", "undo"], {}, [0]),
        (["add", "undo"], {"bots": "random"}, [0]),
        (["add", "add", "undo", "undo"], {}, [0]),
        (["gamble", "roll 1", "undo", "roll 6"], {"ask_chance": True}, [1]),
        (["gamble", "undo"], {"ask_chance": True}, []),
    ],
    ids=["a slip", "a slip in reply", "after a roll", "a roll", "a bot", "a reply", "a typed roll", "before a roll"],
)
def test_without_secrets_only_chance_and_replies_show_something(play, record, typed, options, notices):
    out = play(OPEN, *typed, **options)
    assert [after for after, _ in kept(record)[1]] == notices and out.count("Told to all") == len(notices)


@pytest.mark.parametrize(
    "text", ["add\nadd\nadd\n", "# Friday\n\nadd; add; add # bold", "No.,Move\n1,add\n2,add\n3,add"]
)
def test_a_notice_stays_in_its_place_through_later_sittings_and_undos(play, record, text):
    record.write_text(text)
    roll = "gamble; roll 4"
    play(OPEN, "gamble", "roll 4", "undo", "undo", "add", ask_chance=True)
    assert kept(record) == (["add"] * 4, [(3, "roll 4"), (3, "gamble")])
    play(OPEN, "undo", "undo", "gamble", "roll 4", ask_chance=True)
    assert kept(record) == (["add", "add", *roll.split("; ")], [(2, "roll 4"), (2, "gamble"), (2, "add")])
    play(OPEN, "undo", "undo", "undo")
    assert kept(record) == ([], [(0, moves) for moves in ("roll 4", "gamble", "add", roll, "add", "add")])
    play(OPEN, "add")
    assert kept(record)[0] == ["add"] and len(kept(record)[1]) == 6


def test_ctrl_c_loses_no_notice(play, record, monkeypatch):
    def interrupt(text=""):
        if text.startswith("Told to all"):
            raise KeyboardInterrupt

    monkeypatch.setattr(screen, "say", interrupt)
    with pytest.raises(KeyboardInterrupt):
        play(DRAWING, "take", "undo", players="1")
    assert kept(record)[0] == [] and FIRST_TWO in record.read_text()


def test_replay_shows_a_notice_and_keeps_its_moves_from_a_seat(record, write_rules):
    notice = f"# told to all: {FIRST_TWO}"

    def replayed(card, *options):
        record.write_text(f"take\n{notice} (undone: take; draw stock {card})\npass_up\n")
        return invoke("replay", record, write_rules(DRAWING), *options)

    for options in (("--seat", 2), ("--seat", 1, "--format", "json")):
        assert replayed(27, *options) == replayed(28, *options)
    assert f"\n{notice}\n   3. seat 2: pass_up" in replayed(27, "--seat", 2)  # The draw that is left out is move 2.
    assert json.loads(replayed(27, "--format", "json"))["notices"] == [{"after": 2, "words": FIRST_TWO}]
    record.write_text(replayed(27))
    assert kept(record)[1] == [(2, "take; draw stock 27")]


def test_a_report_reads_a_record_with_notices(play, record, write_rules):
    assert "The game is over" in play(DRAWING, "take", "undo", "take", "take", "take", players="1")
    report = json.loads(invoke("report", record.parent, write_rules(DRAWING, "1"), "--format", "json"))
    assert FIRST_TWO in record.read_text() and report["games"] == 1


def test_tab_offers_nothing_while_the_screen_changes_hands(play, monkeypatch):
    sessions, offers, ask = [], {}, screen.ask

    def press_tab(prompt):
        offers[prompt] = sessions[0]._complete("", "ta", 0)
        return ask(prompt)

    monkeypatch.setattr(conversation.Conversation, "_offer_completion", lambda session: sessions.append(session))
    for module in (screen, conversation):
        monkeypatch.setattr(module, "ask", press_tab)
    play(DRAWING, "", "take", "", "", "quit")
    assert len(offers) == 5 and {one: word for one, word in offers.items() if word} == dict.fromkeys(
        ["seat 1> ", "seat 2> "], "take "
    )


@pytest.mark.parametrize(
    ("typed", "bots"), [("spill", "random"), ("wait", "mcts:5")], ids=["a move", "a bot's thought"]
)
def test_a_fault_is_spelled_out_only_on_request_and_then_all_are_told(play, record, capsys, typed, bots):
    record.write_text("draw stock 11\ndraw stock 12\n")
    with pytest.raises(typer.Exit) as left:
        play(FAULTY, typed, bots=bots)
    warned = capsys.readouterr().err
    assert (
        left.value.exit_code == 1
        and warned == "fault: the rules have broken down, and the message may give away a secret\n"
    )
    if typed == "spill":
        with pytest.raises(typer.Exit):
            play(FAULTY, bots=bots)
        assert "spill" not in capsys.readouterr().out
    assert "told to all" not in record.read_text()
    with pytest.raises(RuleFault, match="12"):
        play(FAULTY, "show", bots=bots)
    assert "\n# told to all: The message of a fault in the rules was read." in record.read_text()


def test_secrets_that_cannot_be_saved_go_to_a_spare_file_and_not_to_the_screen(play, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    out = play(FAULTY, "quit", bots="random", record=tmp_path / "file/game.txt")
    [spare] = tmp_path.glob("game-*.txt")
    assert f"saved in {spare} instead" in out and kept(spare)[0][1] not in out
