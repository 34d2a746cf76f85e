"""`play` and `replay` in games with secrets, teams and hexes."""

import io
import json
import os
import re
import subprocess
import sys

import pytest

from fuzznet_rules import RulesError
from fuzznet_rules.cli.commands.play import play as play_command
from fuzznet_rules.playtest.bots.opponents import Opponents
from tests.playtest.playing import invoke

SECRETS = """
    kind Card: ant, bee, cat, dog, eel
    state stock: pile of Card = Card, seen by nobody
    each player has hand: pile of Card, seen by owner
    each player has luck: 0 to 2, seen by owner, reset each turn
    each player has bid "": 0 to 2, seen by owner
    state turns: 0 to 9
    picture hands "Hand of {p}":
        for each p in Player
        show grid across Card
        for card in p.hand: mark card with square
    setup:
        for p in Player: deal 1 from stock to p.hand
    turn:
        secretly choose offer(n in 1 to 2):
            me.bid = n
        secretly chance bless(n in 0 to 2):
            me.luck = n
        as next_player(me):
            choose nod
        chance roll(n in 1 to 6)
        turns += 1
    end done at once when turns == 4
    score worth = me.bid + sum card in me.hand: rank(card, Card)
    example "Late":
        given:
            turns = 2
        expect turns == 2
"""
PRIEST = """draw stock King; draw stock Baron; draw stock Baron; draw stock Prince; draw stock Priest
    draw stock Princess; draw stock Guard""".replace("\n", ";").split(";")


@pytest.fixture
def play(monkeypatch, capsys, tmp_path, root):
    """Types the lines into the command, after the moves `made`, and returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(rules, *lines, made=(), seed=1, **options):
        (tmp_path / "game.txt").write_text("".join(f"{move.strip()}\n" for move in made))
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        play_command(root / "docs/examples" / rules, seed=seed, record=tmp_path / "game.txt", **options)
        return capsys.readouterr().out

    return run


def test_nothing_on_the_screen_depends_on_what_the_seat_cannot_see(play, write_rules):
    def screen(own, other, offer, luck):
        made = [f"draw stock {own}", f"draw stock {other}", "offer 1", "bless 0", "nod", "roll 3", offer, luck]
        typed = "show", "show all", "history", "moves", "offer 2", "quit"
        return play(write_rules(SECRETS), *typed, made=made, bots="random")

    first = screen("ant", "bee", "offer 1", "bless 0")
    assert first == screen("ant", "eel", "offer 2", "bless 2") != screen("cat", "bee", "offer 1", "bless 0")
    assert "Carrying on after move 8, bless ?." in first and "seat 2: secret" in first and "seat 1: 2\n" in first
    assert "seat 1's hand: ant" in first and "seat 2's hand: 1 card" in first and "Hand of seat 2" not in first
    assert "7. seat 2: offer ?" in first and "1. chance: draw stock ant" in first


def test_undo_tells_only_what_was_seen(play, write_rules):
    out = play(write_rules(SECRETS), "offer 2", "undo", made=["draw stock ant", "draw stock bee"], bots="random")
    assert re.search(r"Took back: offer 2; bless \?; nod; roll \d; offer \?; bless \?\n", out)


def test_the_table_is_covered_between_people_and_each_is_told_what_they_missed(play):
    out = play("love_letter", "", "play Priest", "inspect 2", "", "", "undo", "", "", "quit", made=PRIEST)
    welcome, first, second, again = out.split("The table is covered.")
    assert "Carrying on after move 7." in welcome and "Priest" not in welcome
    assert "Seat 1 can see seat 2's hand: Princess." in first and "press Enter to cover the table" in first
    assert "seat 2's hand: Princess added" in second and "Seat 1 looks at the card of seat 2." in second
    assert "seat 1's hand: 2 cards" in second and "seat 1's hand: Guard" not in second and "1 can see" not in second
    assert "Told to all: Seat 1's move 9 and the one after it were taken back." in again


def test_each_person_has_a_last_look_and_a_folded_card_stays_hidden(play):
    out = play("kuhn_poker", "", "bet", "", "", "fold", "", "", made=["draw stock jack", "draw stock king"])
    *_, second, last = out.split("The table is covered.")
    result = "The game is over: seat 1 wins. Payoffs: seat 1 gets 1, seat 2 gets -1."
    assert result in second and "jack" not in second and "Seat 2 is out." in second
    assert result in last and "king" not in last.replace("looking", "") and "4. seat 2: fold" in last
    assert "The seed was 1." in last


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_is_wiped_with_its_scrollback_and_the_keys_bring_nothing_back(root, tmp_path):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "fuzznet_rules", "play", root / "docs/examples/goofspiel"]
    env = {**os.environ, "PYTHONPATH": str(root), "TERM": "xterm"}
    steps = [(b"looking. ", b"\n"), (b"seat 1> ", b"bid 13\n"), (b"cover the table. ", b"\n"), (b"looking. ", b"\n")]
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdin=theirs, stdout=theirs) as process:
        os.close(theirs)
        try:
            screens = []
            for prompt, typed in [*steps, (b"seat 2> ", b"\x1b[A\n"), (b"seat 2> ", b"quit\n"), (b"To carry on", b"")]:
                screens.append(b"")
                while prompt not in screens[-1]:
                    screens[-1] += os.read(ours, 4096)
                os.write(ours, typed)
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(ours)
    wiped = [at for at, screen in enumerate(screens) if b"\x1b[2J\x1b[3J" in screen]
    assert wiped == [3, 6] and b"seat 1: bid ?" in screens[4]
    assert (tmp_path / "game-1.txt").read_text().count("bid") == 1


def test_the_seed_is_kept_back_and_a_deal_takes_a_few_lines(play):
    out = play("hearts", "quit", bots="random", seed=None)
    assert "seed hidden" in out and "--seed" not in out and "The saved record holds every secret" in out
    assert re.search(r"   2\. chance: 5[12] cards are dealt, up to move 5[23]\n        stock: .* \(was 52\)\n", out)
    assert out.count("draw stock") <= 1 and "Scores (lowest wins)" in out


def test_bots_alone_show_everything_with_their_teams(play):
    out = play("whist", bots="random,random,random,random", seed=4)
    assert "seed 4" in out and "?" not in out and all(f"seat {seat}'s hand: " in out for seat in "1234")
    assert "East and West (seats 2 and 4): 9" in out and "the win goes to East and West." in out
    assert "Teams: North and South has 4, East and West has 9. Payoffs: seat 1 gets -3, seat 2 gets 3," in out


def test_a_lost_cooperative_game_says_so(play):
    out = play("hanabi", bots="random,random")
    assert "All win or lose together." in out and "The game is over: the show blows up. Everybody loses." in out


def test_only_open_chance_is_asked_for(play, write_rules, tmp_path):
    out = play(write_rules(SECRETS), "offer 1", "roll 5", "undo", "roll 6", "quit", bots="random", ask_chance=True)
    assert re.findall(r"(.*)> (.*)", out)[:3] == [("seat 1", "offer 1"), ("chance", "roll 5"), ("seat 1", "undo")]
    assert "Took back: roll 5; offer ?; bless ?" in out and "roll 6" in (tmp_path / "game.txt").read_text()
    out = play("kuhn_poker", "draw stock king", "draw stock jack", bots="honest,honest", ask_chance=True)
    assert "draw stock queen (1/2)" in out and "seat 1 wins" in out


def test_bots_are_given_the_moves_from_set_up(play, write_rules, monkeypatch):
    given, choose = [], Opponents.choose

    def spy(self, position, number, earlier):
        given.append(None if earlier is None else list(map(self._backend.program.notation, earlier)))
        return choose(self, position, number, earlier)

    monkeypatch.setattr(Opponents, "choose", spy)
    deal = ["draw stock ant", "draw stock bee"]
    play(write_rules(SECRETS), "offer 1", "undo", "offer 2", made=deal, bots="random")
    assert [one for one in given if len(one) == 3] == [[*deal, "offer 1"], [*deal, "offer 2"]]
    given.clear()
    play(write_rules(SECRETS), "offer 1", made=["from-example: late"], bots="random")
    assert set(given) == {None}


def test_each_row_of_hexes_is_half_a_place_further_on(play):
    out = play("hex", made=["edition: small", "place b 2", "place c 3"])
    assert "   a   b   c\n  1  ·   ·   ·\n    2  ·   ●1  ·\n      3  ·   ·   ●2\n" in out and "Scores" not in out


def test_replay_tells_a_game_as_one_seat_saw_it(root, tmp_path, write_rules):
    (record := tmp_path / "game.txt").write_text("\n".join([*PRIEST, "play Priest", "inspect 2"]))
    rules = root / "docs/examples/love_letter"
    first, second = (invoke("replay", record, rules, "--seat", seat) for seat in (1, 2))
    assert "6. chance: draw stock ?" in first and "can see seat 2's hand: Princess" in first and "King" not in first
    assert "6. chance: draw stock Princess" in second and "Guard" not in second and "1 can see" not in second
    record.write_text("draw stock cat\ndraw stock eel\noffer 2\n")
    told = json.loads(invoke("replay", record, write_rules(SECRETS), "--seat", 2, "--format", "json"))
    assert (told["moves"], told["scores"]) == (["draw stock ?", "draw stock eel", "offer ?"], [None, 5])
    assert "seat 1 has a secret score, seat 2 has 5" in invoke("replay", record, write_rules(SECRETS), "--seat", 2)
    with pytest.raises(RulesError, match="there is no seat 3 in a game for 2 players"):
        invoke("replay", record, write_rules(SECRETS), "--seat", 3)
    with pytest.raises(RulesError, match="holds every secret"):
        invoke("replay", record, rules, "--seat", 1, "--html", tmp_path / "page.html")
