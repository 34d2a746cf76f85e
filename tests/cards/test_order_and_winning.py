import pytest

from fuzznet_rules import RuleFault, load
from fuzznet_rules.game.positions import Playable, cells_of, legal_moves
from fuzznet_rules.game.replay import replay
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Linked, cells_read, nodes
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_game
from fuzznet_rules.verify.options import Options
from fuzznet_rules.verify.run import verify

ORDER = """
state rounds: 0 to 99
state begun: flag, reset each round
turn:
    if not begun:
        begun = true
        rounds += 1
    choose:
        wait
        turn_back: reverse play
        stun(p in Player): skip p
        oust(p in Player): eliminate p
        pardon(p in Player): bring back p
        again: go again
        give(p in Player): next turn goes to p
score round = rounds
"""


@pytest.mark.parametrize(
    ("moves", "turns"),
    [
        ("wait; wait; wait; wait", "11 21 31 12 22"),
        ("wait; turn_back; wait; wait; wait", "11 21 12 32 22 13"),
        ("stun 2; wait; wait", "11 31 12 22"),
        ("wait; stun 1; wait; wait; wait", "11 21 31 22 32 13"),
        ("wait; oust 1; wait; wait; wait", "11 21 31 22 32 23"),
        ("oust 1; wait; pardon 1; wait", "11 21 31 12 22"),
        ("again; again; wait", "11 11 11 21"),
        ("oust 3; give 3", "11 21 12"),
        ("oust 2; oust 1; wait", "11 31 32 33"),
    ],
)
def test_whose_turn_it_is_and_in_which_round(after, moves, turns):
    positions = [after(ORDER, "", "3")]
    for move in moves.split(";"):
        positions.append(positions[-1].play(move))
    assert " ".join(f"{one.player}{one.scores[0]}" for one in positions) == turns


def test_eliminating_everybody_is_a_fault_unless_the_game_ends(after):
    with pytest.raises(RuleFault, match="everybody has been eliminated"):
        after(ORDER, "oust 1; oust 2")
    assert after(ORDER + "end empty at once when count(in_play) == 0", "oust 1; oust 2").is_over


def test_rounds_follow_the_first_player(after):
    rules = (
        "each player has turns: 0 to 4\nsetup:\n    chance starter(p in Player): next turn goes to p\n"
        "turn:\n    choose work: me.turns += 1\nend two after the round when me.turns == 2\n"
        "score first = if me == first_player then 1 else 0"
    )
    assert after(rules, "starter 3", "3").player == 3
    assert not after(rules, "starter 3" + "; work" * 5, "3").is_over
    assert after(rules, "starter 3" + "; work" * 6, "3").winners == [3]


SCORED = """
each player has points: 0 to 9
each player has coins: 0 to 9
state done: 0 to 4
turn:
    choose get(n in 0 to 9, c in 0 to 9)
    me.points = n
    me.coins = c
    done += 1
end all_done at once when done == players
score scored = me.points
"""
TEAMS = 'team odd "Odd" = {seat(1), seat(3)}\nteam even "Even" = {seat(2), seat(4)}\n'


@pytest.mark.parametrize(
    ("rules", "got", "winners", "words"),
    [
        ("lowest score wins", "30 10 20 10", [2, 4], "seats 2 and 4 share the win"),
        (TEAMS, "90 50 00 50", [2, 4], "the win goes to Even"),
        (TEAMS + "lowest score wins", "90 50 00 50", [1, 3], "the win goes to Odd"),
        (TEAMS + 'break ties by lowest me.coins "coins"', "13 10 10 12", [2, 4], "the tie goes to Even, on “coins”"),
        (TEAMS, "10 10 10 10", [1, 2, 3, 4], "it is a draw"),
        (
            "break ties by highest me.coins",
            "51 52 09 09",
            [2],
            "seat 2 wins the tie with seat 1 at 5, on “highest me.coins”: 2 against 1",
        ),
        ("everybody wins when seat(1).points == 9", "90 00 00 00", [1, 2, 3, 4], "everybody wins"),
        ("everybody wins when seat(1).points == 9", "80 00 00 00", [], "everybody loses"),
        ("everybody loses when seat(1).coins == 9", "19 20 00 00", [], "everybody loses"),
        ("everybody loses when seat(1).coins == 9", "18 20 00 00", [2], "seat 2 wins"),
        (
            "it is a draw when seat(1).coins == 9\na player wins when me.coins > 0",
            "19 20 00 00",
            [1, 2, 3, 4],
            "it is a draw",
        ),
        ("a player wins when me.coins > 0\nit is a draw when seat(1).coins == 9", "19 20 00 00", [1], "seat 1 wins"),
        (TEAMS + "a player wins when me.coins > 0", "90 00 00 01", [2, 4], "the win goes to Even"),
        ("after each turn:\n    if me.coins == 9: eliminate me", "99 10 00 00", [2], "seat 2 wins"),
    ],
)
def test_how_a_game_comes_out(after, rules, got, winners, words):
    position = after(SCORED + rules, ";".join(f"get {one[0]} {one[1]}" for one in got.split()), "4")
    assert position.winners == winners
    assert legal_moves(position)[0].view.result(cells_of(position)) == words


def test_payoffs_are_stated_only_at_the_end(after):
    rules = SCORED + "payoff = me.points - next_player(me).points"
    assert after(rules, "get 7 0").payoffs == [] and after(rules, "get 7 0; get 2 0").payoffs == [5, -5]
    assert after(SCORED, "get 7 0; get 2 0").payoffs == []


def test_a_seat_is_in_one_team_only(refusal):
    found = refusal(SCORED + "team all = Player\nteam one = {seat(2)}")
    assert (found.message, found.span.text) == ("seat 2 is in two teams", "one")


ROADS = """
kind Town = 1 to 4
state road[Town, Town]: flag
state shut: set of Town
let leads(a: Town, b: Town) = road[a, b]
turn:
    choose:
        build(a in Town, b in Town): road[a, b] = true
        close(a in Town): add a to shut
score reach = count town in Town: connected({1}, {town}, Town - shut, leads)
"""


@pytest.mark.parametrize(
    ("moves", "reached"),
    [("", 1), ("build 1 3; build 3 2", 3), ("build 3 1", 1), ("build 1 3; build 3 2; close 3", 1), ("close 1", 0)],
)
def test_a_connection_follows_links_that_change(after, moves, reached):
    assert after(ROADS, moves).scores[0] == reached


def test_a_winding_chain_wins_at_hex(root):
    position = load(root / "docs/examples/hex", settings={"size": 4}).start()
    for column, row in zip("abacbacbdadbdc", "11222313142433", strict=True):
        position = position.play(f"place {column} {row}")
    assert not position.is_over and position.play("place d 4").winners == [1]


def test_a_search_for_the_mover_is_made_of_the_searches_for_each_seat(root):
    program = legal_moves(load(root / "docs/examples/hex", edition="small").start())[0].program
    read = (one for statement in ir.walk(program.turn) for one in ir.own_expressions(statement))
    searches = {node for node in nodes(*read) if isinstance(node, Linked)}
    assert len(searches) == 2 and not any(program.to_move.base in cells_read(one) for one in searches)


def test_a_missed_turn_and_the_first_player_are_told(write_rules):
    rules = read_rules(write_rules("setup: next turn goes to seat(2)\nturn:\n    choose go: skip next_player(me)", "3"))
    playable = Playable(compile_game(rules, variant(rules), narrated=True))
    assert playable.view.said(cells_of(playable.start())) == [("Seat 2 is to go first.", False)]
    assert replay(playable, ["go"]).steps[0].words.endswith("Seat 3 misses a turn.")


def test_a_given_position_passes_over_a_seat_that_is_out(write_rules):
    text = """
    turn:
        choose oust(p in in_play): eliminate p
    end last at once when count(in_play) == 1
    check "out":
        given:
            eliminate seat(1)
        expect to_move == seat(2)
    """
    assert [one.passed for one in verify(read_rules(write_rules(text, "3")), Options()).examples] == [True]


def test_a_team_that_is_dealt_is_refused_with_what_to_write_instead(refusal):
    found = refusal(SCORED + "state spies: set of Player\nteam baddies = spies")
    assert found.code == "not-fixed" and "a player wins when" in found.help
