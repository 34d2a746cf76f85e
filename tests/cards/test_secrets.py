import random

import pytest

from fuzznet_rules.game.positions import Playable, cells_of, legal_moves
from fuzznet_rules.game.replay import as_seen_by, replay
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_game

HANDS = """
kind Card: jack, queen, king
state stock: pile of Card = 2 of each Card, seen by nobody
state table: pile of Card
each player has hand: pile of Card, seen by owner
each player has hat: 0 to 3, seen by others
setup:
    for p in Player: deal 1 from stock to p.hand
"""
DEAL = "draw stock jack; draw stock king"
THROW = """
kind Sign: rock, paper, scissors
each player has sign: Sign or none
turn:
    everybody chooses throw(shown in Sign) "{me} throws {shown}":
        me.sign = shown
end thrown at once when true
a player wins when me.sign != none and (rank(me.sign, Sign) - rank(next_player(me).sign, Sign)) mod 3 == 1
"""


@pytest.fixture
def heard(write_rules):
    """What a seat is told of the last move."""

    def told(text, moves, seat, players="2"):
        rules = read_rules(write_rules(text, players))
        game = replay(Playable(compile_game(rules, variant(rules), narrated=True)), moves.split(";"))
        assert game.problem is None
        step = as_seen_by(seat, game.steps[-2].after if game.steps[1:] else game.start, game.steps[-1])
        return step.move, step.words, step.changes

    return told


def test_a_view_holds_what_its_seat_sees(after):
    position = after(HANDS + "turn: choose wait\nscore kings = copies(king, me.hand)", DEAL)
    view = position.view(2)
    assert view.state == {"stock": 4, "table": [], "hand": {1: 1, 2: ["king"]}, "hat": {1: 0}}
    assert (view.player, view.moves, view.scores, view.in_play) == (1, [], [None, 1], [1, 2])
    assert position.view(1).moves == ["wait"]
    other = after(HANDS + "turn: choose wait\nscore kings = copies(king, me.hand)", "draw stock queen; draw stock king")
    assert other.view(2) == view and other.view(1) != position.view(1)
    with pytest.raises(ValueError, match="there is no seat 3"):
        position.view(3)


def test_a_draw_is_seen_by_those_who_see_either_pile(heard):
    rules = HANDS + "turn: choose wait"
    assert heard(rules, DEAL, 2) == (
        "draw stock king",
        "Drawn from the stock: king.",
        ("stock: 4 cards (was 5)", "seat 2's hand: king added"),
    )
    assert heard(rules, DEAL, 1) == (
        "draw stock ?",
        "Drawn from the stock: a card.",
        ("stock: 4 cards (was 5)", "seat 2's hand: 1 card (was 0)"),
    )


@pytest.mark.parametrize(
    ("choice", "move", "seen"),
    [
        (
            'secretly choose pick(n in 1 to 3) "{me} picks {n}"',
            "pick 2",
            ("pick ?", "Seat 1 chooses to pick, in secret."),
        ),
        ("secretly choose:\n        fight\n        flee", "flee", ("?", "Seat 1 chooses in secret.")),
        ("secretly chance roll(n in 1 to 3)", "roll 2", ("roll ?", "By chance, roll, in secret.")),
    ],
)
def test_a_secret_move(heard, choice, move, seen):
    assert heard(f"turn:\n    {choice}", move, 2)[:2] == seen
    assert heard(f"turn:\n    {choice}", move, 0)[0] == move


def test_nobody_sees_a_throw_until_all_have_thrown(after, heard):
    assert len({repr(after(THROW, f"throw {sign}").view(2)) for sign in ("rock", "paper", "scissors")}) == 1
    assert heard(THROW, "throw rock", 2)[:2] == ("throw ?", "Seat 1 chooses to throw, in secret.")
    assert "Seat 1 throws rock. Seat 2 throws paper." in heard(THROW, "throw rock; throw paper", 1)[1]
    end = after(THROW, "throw rock; throw paper")
    assert end.winners == [2] and end.view(1).shown == [
        ("seat 1's move", "throw rock"),
        ("seat 2's move", "throw paper"),
    ]
    assert after(THROW, "throw rock; throw rock").winners == [1, 2]


def test_all_choose_from_the_position_as_it_was(after):
    rules = "state pot: 0 to 9 = 2\nturn:\n    everybody chooses add(n in 1 to pot): pot += n\nscore s = pot"
    assert after(rules, "add 2").moves() == ["add 1", "add 2"] and after(rules, "add 2; add 1").scores[0] == 5


def test_a_shown_value_is_for_its_audience_until_the_next_move(after, heard):
    rules = HANDS + "turn:\n    choose:\n        wait\n        spy(p in Player): look at p.hand"
    moves = DEAL + "; draw stock queen; spy 3"
    position = after(rules, moves, "3")
    assert [position.view(seat).shown for seat in (1, 2, 3)] == [[("p.hand", ["queen"])], [], []]
    assert position.play("wait").view(1).shown == []
    assert heard(rules, moves, 1, "3")[1].endswith("Seat 1 can see seat 3's hand: queen.")
    assert "queen" not in str(heard(rules, moves, 2, "3"))


def test_a_sentence_is_heard_by_those_who_know_its_values(heard):
    rules = HANDS + (
        "turn:\n    choose go\n    let card = first one in me.hand: true\n"
        '    say "held {card}"\n    move card from me.hand to table\n    say "laid {card}"'
    )
    assert heard(rules, DEAL + "; go", 1)[1].endswith("Held jack. Laid jack.")
    assert heard(rules, DEAL + "; go", 2)[1] == "Seat 1 chooses to go. Laid jack."


def test_a_picture_leaves_out_what_a_seat_cannot_see(after):
    picture = (
        'picture hands "Hands":\n    show grid across Player\n    for p in Player:\n'
        "        if count(p.hand) > 0: mark p with square\n"
        '        for card in p.hand: mark p with text labelled "{card}"\n'
    )
    position = after(HANDS + picture + "turn: choose wait", DEAL)
    playable = legal_moves(position)[0]
    drawn = [[mark.label for mark in playable.table.scenes[0].marks(cells_of(position), seat)] for seat in range(3)]
    assert drawn == [["", "", "jack", "king"], ["", "", "jack"], ["", "", "king"]]


@pytest.mark.parametrize(
    ("formula", "is_seen"),
    [
        ("copies(king, me.hand)", True),
        ("count(p.hand) + count(stock)", True),
        ("next_player(me).hat", True),
        ("if p == me then 0 else p.hat", True),
        ("kings(me)", True),
        ("own", True),
        ("kings(p)", False),
        ("kings(next_player(me))", False),
        ("copies(king, stock)", False),
        ("me.hat", False),
        ("p.hat", False),
        ("theirs", False),
        ("luck", False),
    ],
)
def test_a_rating_or_a_reason_reads_only_what_is_seen(refusal, write_rules, formula, is_seen):
    start = HANDS + (
        "let kings(one: Player) = copies(king, one.hand)\nturn:\n    secretly chance roll(luck in 1 to 2)\n"
        "    let own = kings(me)\n    let theirs = kings(next_player(me))\n    choose pick(p in Player):\n"
    )
    rated = f"{start}        do nothing\nstrategy s:\n    rate pick(p, own, theirs, luck) = {formula}"
    for text in (rated, f'{start}        require own < 9 else "it is {{{formula}}}"'):
        if is_seen:
            rules = read_rules(write_rules(text))
            assert compile_game(rules, variant(rules), "playtest").program.secrets
        else:
            assert refusal(text).code == "secret"


def test_no_player_can_be_said_to_force_anything(refusal):
    assert refusal(THROW + 'can force wins "W":\n    by seat(2)\n    winners == {seat(2)}').code == "misplaced"


@pytest.mark.parametrize("game", ["kuhn_poker", "love_letter", "hanabi"])
def test_equal_observations_are_equal_views(root, game):
    rules, rng, views = read_rules(root / "docs/examples" / game), random.Random(0), {}
    playable = Playable(compile_game(rules, variant(rules)))
    for _ in range(30):
        position = playable.start()
        for _ in range(12):
            if not position.is_over:
                key = position.player, playable.view_of(1).observation(cells_of(position))
                assert views.setdefault(key, position.view(1)) == position.view(1)
                position = position.play(rng.choice(position.moves()))
    assert 5 < len(views) < 300


def test_a_set_of_players_is_told_as_a_set(heard, after):
    rules = "state crew: set of Player\nturn:\n    choose pick(p in Player): add p to crew"
    assert heard(rules, "pick 2", 1)[2] == ("crew: seat 2 added",)
    assert after(rules, "pick 2").view(1).state == {"crew": [2]}
