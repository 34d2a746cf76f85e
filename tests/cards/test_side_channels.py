"""Ways in which a secret could reach a seat, its bot or the proof's idea of what it sees, other than through state."""

import pytest

from fuzznet_rules import IllegalMove
from fuzznet_rules.game.positions import Playable, legal_moves
from fuzznet_rules.game.replay import as_seen_by, replay
from fuzznet_rules.ir.variant import variant, variants
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_everything, compile_game
from fuzznet_rules.playtest.bots.names import Bot
from fuzznet_rules.playtest.bots.opponents import Opponents

COIN = """
state coin: 1 to 2, seen by nobody
each player has points: 0 to 1
end finished at once when true
score right = me.points
turn:
    secretly chance toss(side in 1 to 2): coin = side
"""
CARDS = """
kind Card = 1 to 5
state stock: pile of Card = Card, seen by nobody
state tokens: 0 to 1
each player has hand: pile of Card, seen by {}
setup:
    for p in Player: deal 1 from stock to p.hand
"""
DEAL = "draw stock 1; draw stock 3"
EACH_CARD = CARDS.format("owner") + "turn:\n    for card in seat(2).hand:\n"


def reason(position, move):
    with pytest.raises(IllegalMove) as caught:
        position.play(move)
    return caught.value.reason


def warnings(path):
    rules = read_rules(path)
    return [one.message for one in compile_everything(rules, variants(rules)) if one.code == "secret"]


def test_a_reason_waits_for_the_condition_that_makes_it_safe(after):
    rules = """
turn:
    may choose hint(p in Player) where p != me:
        require tokens > 0 else "no token for a hint about {p.hand}"
"""
    position = after(CARDS.format("others") + rules, DEAL)
    assert reason(position, "hint 1") == "it needs `p != me`"
    assert reason(position, "hint 2") == "no token for a hint about 3"


def test_which_reason_is_given_depends_on_no_secret(after):
    rules = """
turn:
    choose play(card in Card):
        require card not in stock else "that card has not been dealt"
        require card in me.hand else "you do not hold it"
"""
    position = after(CARDS.format("owner") + rules, DEAL)
    assert {reason(position, f"play {card}") for card in (2, 3, 4)} == {"you do not hold it"}


def test_a_requirement_that_the_player_cannot_judge_gives_no_reason(after):
    position = after(
        COIN + '    choose guess(side in 1 to 2):\n        require side == coin else "wrong side"', "toss 1"
    )
    assert reason(position, "guess 2") == "it is not on offer"


@pytest.mark.parametrize(
    "rest",
    [
        '        choose stop:\n            require tokens > 0 else "not on {card}"',
        '        choose guess(n in Card)\nstrategy cheat "C":\n    rate guess(n, card) = if n == card then 1 else 0',
    ],
)
def test_a_card_in_a_loop_over_a_hidden_pile_is_hidden(refusal, rest):
    assert refusal(EACH_CARD + rest).code == "secret"


def test_a_secret_number_to_choose_is_not_told_in_a_refusal(after):
    position = after(COIN + "    choose take(some_ in coin of 1 to 3)", "toss 2")
    assert reason(position, "take {1}") == "it is not on offer"


def test_a_rating_may_not_read_a_constant_that_a_secret_picked(refusal):
    rules = """
    for n in 1 to 2 where n == coin: choose guess(side in 1 to 2)
strategy cheat "C":
    rate guess(side, n) = if side == n then 1 else 0
"""
    assert refusal(COIN + rules).span.text == "n"


def told(path, moves, seat):
    rules = read_rules(path)
    game = replay(Playable(compile_game(rules, variant(rules), narrated=True)), moves.split(";"))
    step = as_seen_by(seat, game.steps[-2].after if game.steps[1:] else game.start, game.steps[-1])
    return " ".join((step.words, *step.changes))


def test_a_sentence_about_each_hidden_card_is_for_those_who_see_it(write_rules):
    path = write_rules(EACH_CARD + '        say "Seat 2 keeps {card}"\n    choose wait')
    assert "keeps" not in told(path, DEAL, 1) and "Seat 2 keeps 3" in told(path, DEAL, 2)


@pytest.mark.parametrize("cards", ["seat(2).hand", "{card in Card where card in seat(2).hand}"])
def test_a_sentence_that_lists_hidden_cards_is_for_those_who_see_them(write_rules, cards):
    path = write_rules(
        CARDS.format("owner") + f'turn:\n    let held = {cards}\n    say "Held: {{held}}"\n    choose wait'
    )
    assert "Held" not in told(path, DEAL, 1) and "Held: 3" in told(path, DEAL, 2)


def test_a_reason_may_not_list_hidden_cards(refusal):
    rules = 'turn:\n    may choose stop:\n        require tokens > 0 else "not with {stock} left"'
    assert refusal(CARDS.format("owner") + rules).code == "secret"


def test_a_secret_move_that_a_secret_leads_to_is_refused(write_rules, refusal):
    for cause in ("if coin == 1", "as seat(coin)"):
        message = refusal(COIN + f"    {cause}: secretly choose act(n in 1 to 2)").message
        assert "whose move it is" in message and "`coin`" in message
    assert not warnings(write_rules(COIN + "    as next_player(me): secretly choose act(n in 1 to 2)"))


DRAWN = CARDS.format("owner") + "turn:\n    draw from stock to me.hand as card\n"


@pytest.mark.parametrize(
    ("lines", "blamed"),
    [
        ("if card == 1:\n        if 2 in me.hand: secretly choose defuse(n in 1 to 2)", "hand"),
        ("reveal card == 1\n    if card == 1 and 2 in me.hand: secretly choose defuse(n in 1 to 2)", "hand"),
        ("if card == 1:\n        reveal card\n        if 2 in me.hand: secretly choose defuse(n in 1 to 2)", "hand"),
        (
            "if 2 in me.hand:\n        move 2 from me.hand to stock\n        reveal 2 in me.hand\n"
            "        may choose defuse: go again",
            "hand",
        ),
        ("if card == 1:\n        may choose defuse where 2 in me.hand: do nothing", "card"),
    ],
)
def test_the_secret_that_leads_to_the_asking_is_blamed(refusal, lines, blamed):
    assert f"asking gives away `{blamed}`" in refusal(f"{DRAWN}    {lines}\n").message


def test_a_secret_can_be_revealed_within_its_branch(after):
    rules = DRAWN + "    if card == 2:\n        reveal card\n        may choose defuse: do nothing\n"
    assert after(rules, f"{DEAL}; draw stock 2").moves() == ["defuse", "decline"]


@pytest.mark.parametrize(
    ("shown", "words"),
    [
        ("card == 2", "whether the card is 2: yes"),
        ("4 in me.hand or card > 2", "whether 4 is in seat 1's hand or the card is more than 2: no"),
        ("covers(me.hand, {card})", "whether `covers(me.hand, {card})`: yes"),
        ("card + 1", "the value of `card + 1`: 3"),
    ],
)
def test_a_formula_that_is_revealed_is_told_in_its_words(write_rules, shown, words):
    path = write_rules(f"{DRAWN}    reveal {shown}\n    choose wait\n")
    assert f"Everybody can see {words}" in told(path, f"{DEAL}; draw stock 2", 2)


def test_a_sentence_that_nobody_hears_gets_a_warning(write_rules):
    [warning] = warnings(write_rules(COIN + '    say "It is {coin}"\n    choose wait'))
    assert "no player is told this" in warning
    assert not warnings(write_rules(COIN + '    reveal coin "It is {coin}"\n    choose wait'))


def test_whether_a_reset_is_told_depends_on_no_secret(write_rules):
    rules = """
state coin: 0 to 1, seen by nobody
each player has jotted: 0 to 3, reset each round, seen by owner
setup:
    secretly chance toss(side in 0 to 1): coin = side
turn:
    choose write: seat(1).jotted = 2
    seat(2).jotted = coin
"""
    path = write_rules(rules)
    assert told(path, "toss 0; write; write", 1) == told(path, "toss 1; write; write", 1)


def test_a_move_has_one_number_wherever_a_secret_offers_it(after):
    rules = COIN + "    if coin == 1: choose guess(n in 1 to 2)\n    else: choose guess(n in 1 to 3) where n < 3"
    assert legal_moves(after(rules, "toss 1"))[1] == legal_moves(after(rules, "toss 2"))[1]


@pytest.mark.parametrize("has_history", [True, False])
@pytest.mark.parametrize(
    "rest",
    [
        "    if coin == 1: go again\n    choose guess(side in 1 to 2):\n        if side == coin: me.points = 1",
        "    if coin == 1:\n        choose guess(side in 1 to 2): me.points = 2 - side\n"
        "    else:\n        choose guess(side in 1 to 2): me.points = side - 1",
    ],
)
def test_a_bot_cannot_tell_where_a_secret_has_sent_the_rules(write_rules, rest, has_history):
    rules = read_rules(write_rules(COIN + rest))
    playable, bot = Playable(compile_game(rules, variant(rules))), Bot(20)
    guesses = []
    for toss in legal_moves(playable.start())[1]:
        position = playable.advance(playable.start(), toss)[0]
        earlier = [toss] if has_history else None
        guesses.append([Opponents(playable.program, {1: bot}, 1).choose(position, n, earlier) for n in range(8)])
    assert guesses[0] == guesses[1]


def test_words_can_be_revealed_from_under_a_secret(write_rules):
    rules = COIN + '    if coin == 1: {} "It is heads"\n    choose wait'
    assert told(write_rules(rules.format("say")), "toss 1", 2) == told(write_rules(rules.format("say")), "toss 2", 2)
    assert "It is heads" in str(told(write_rules(rules.format("reveal")), "toss 1", 2))
    assert not warnings(write_rules(rules.format("reveal")))


def test_a_card_that_goes_face_down_is_hidden_and_the_rest_of_the_move_is_not(write_rules):
    rules = """
turn:
    choose give(card in me.hand, fee in 0 to 1): move card from me.hand to stock
"""
    heard = str(told(write_rules(CARDS.format("owner") + rules), f"{DEAL}; give 1 0", 2))
    assert heard.startswith("Seat 1 chooses to give: fee 0; the rest in secret.")
