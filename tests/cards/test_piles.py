from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from math import comb

import pytest

from fuzznet_rules import IllegalMove, RuleFault
from fuzznet_rules.backends.choosing import open_backend
from fuzznet_rules.backends.playout import onward
from fuzznet_rules.backends.protocol import Arena, Backend, Ints
from fuzznet_rules.game.positions import cells_of, legal_moves
from fuzznet_rules.ir.domains import NUMBER, Domain
from fuzznet_rules.ir.moves import Slot

PILES = """
kind Card: ace, two, three
state stock: pile of Card = {ace: 3, two: 2, three: 1}[card] of each card in Card
state table: pile of Card
each player has hand: pile of Card
"""


def state(position):
    return position.view(1).state


def test_a_draw_is_weighted_by_copies(after):
    rules = PILES + "turn: draw from stock to me.hand"
    assert after(rules).chances() == {
        "draw stock ace": Fraction(1, 2),
        "draw stock two": Fraction(1, 3),
        "draw stock three": Fraction(1, 6),
    }
    assert after(rules, "draw stock three; draw stock ace").chances() == dict.fromkeys(
        ("draw stock ace", "draw stock two"), Fraction(1, 2)
    )


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("count(stock)", 6),
        ("copies(two, stock)", 2),
        ("count card in stock: card != ace", 3),
        ("sum card in stock: rank(card, Card)", 10),
        ("count({card in stock where card == ace})", 3),
        ("count(stock - {ace})", 5),
        ("count(stock + stock)", 12),
        ("different(stock)", 3),
        ("in_all(stock)", 6),
        ("if stock == Card then 1 else 0", 0),
    ],
)
def test_copies_are_counted(after, formula, value):
    helpers = "let different(cards: set of Card) = count(cards)\nlet in_all(cards: pile of Card) = count(cards)\n"
    assert after(f"{PILES}{helpers}turn: choose wait\nscore it = {formula}").scores[0] == value


@pytest.mark.parametrize(
    "body", ["move card from stock to table", "choose tick\n        move card from stock to table"]
)
def test_a_loop_meets_every_copy_though_it_takes_them_away(after, body):
    position = after(f"{PILES}turn:\n    choose go\n    for card in stock:\n        {body}", "go")
    while position.moves() == ["tick"]:
        position = position.play("tick")
    assert state(position)["table"] == ["ace"] * 3 + ["two"] * 2 + ["three"]


def test_cards_that_are_put_on_top_are_drawn_first_until_a_shuffle(after):
    rules = PILES + (
        "setup:\n    move {two, three} from stock to table\n"
        "    put two from table on top of stock\n    put three from table on top of stock\n"
        "turn:\n    choose:\n        take: draw from stock to me.hand\n        mix: shuffle stock\n"
    )
    assert after(rules, "take").moves() == ["draw stock three"]
    assert after(rules, "take; draw stock three; take").moves() == ["draw stock two"]
    assert after(rules, "take; draw stock three; take; draw stock two; take").chances()["draw stock ace"] == Fraction(
        3, 4
    )
    assert after(rules, "mix; take").chances()["draw stock three"] == Fraction(1, 6)


def test_looking_settles_the_top_cards_once(after):
    rules = PILES.replace("in Card\n", "in Card, seen by nobody\n") + (
        "turn:\n    choose:\n        peek: look at the top 2 of stock\n        take: draw from stock to table\n"
    )
    looked = after(rules, "peek; draw stock three; draw stock ace")
    assert [card for _, card in looked.view(1).shown] == ["three", "ace"]
    assert looked.view(2).shown == [] and looked.view(2).state["stock"] == 6
    assert [card for _, card in looked.play("peek").view(2).shown] == ["three", "ace"]
    assert looked.play("take").moves() == ["draw stock three"]


def test_the_top_of_a_discard_pile(after):
    rules = (
        PILES
        + "turn: draw from stock on top of table\nscore shown = if count(table) > 0 then rank(top(table), Card) else 0"
    )
    assert after(rules, "draw stock three; draw stock two").scores[0] == 2
    assert state(after(rules, "draw stock three; draw stock two"))["table"] == ["two", "three"]


def test_hands_are_passed_all_at_once_and_swapped(after):
    rules = PILES + (
        "setup:\n    for p in Player: move nth(Card, rank(p, Player)) from stock to p.hand\n"
        "turn:\n    choose:\n        pass: everybody passes hand to next_player(me)\n"
        "        trade(p in Player): swap me.hand with p.hand\n"
    )
    assert state(after(rules, "pass", "3"))["hand"] == {1: ["three"], 2: ["ace"], 3: ["two"]}
    assert state(after(rules, "trade 3", "3"))["hand"] == {1: ["three"], 2: ["two"], 3: ["ace"]}
    assert state(after(rules, "trade 1", "3"))["hand"] == {1: ["ace"], 2: ["two"], 3: ["three"]}


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("move two from table to stock", "there is no two in `table` to take"),
        ("draw from table to stock", "a card must be drawn from `table`, but it is empty"),
    ],
)
def test_taking_a_card_that_is_not_there_is_a_fault(after, statement, words):
    with pytest.raises(RuleFault, match=words):
        after(f"{PILES}turn:\n    choose go\n    {statement}", "go")


@pytest.mark.parametrize(
    ("text", "code", "at"),
    [
        ("turn:\n    choose go\n    add ace to table", "not-state", "table"),
        ("turn:\n    choose go\n    table = {}", "not-state", "table"),
        ("state marks: set of Card\nturn: draw from stock to marks", "wrong-type", "marks"),
        ("turn: deal 2 from stock to table as card", "misplaced", "card"),
        ("state gone: pile of Card, reset each turn\nturn: choose go", "misplaced", "gone"),
        ("state mine: flag, seen by owner\nturn: choose go", "misplaced", "mine"),
        ("turn:\n    choose go\nscore s = rank(top(table), Card)", "misplaced", "table"),
        ("state chips: pile of 1 to 3\nturn: draw from stock to chips", "wrong-type", "chips"),
    ],
)
def test_mistakes_are_located(refusal, text, code, at):
    found = refusal(PILES + text)
    assert (found.code, found.span.text) == (code, at)


@pytest.mark.parametrize(("members", "picks"), [(1, 3), (4, 1), (5, 3)])
def test_picks_are_numbered_one_to_one(members, picks):
    slot = Slot(Domain(NUMBER, range(members)), True, picks)
    subsets = [list(one) for size in range(picks + 1) for one in combinations_with_replacement(range(members), size)]
    assert sorted(map(slot.digit, subsets)) == list(range(slot.radix))
    assert all(slot.places(slot.digit(one)) == one for one in subsets)


def first_moves(backend: Backend, arena: Arena, moves: Ints) -> int:
    return onward(backend, arena, 0, moves, backend.start(arena, 0, moves))


def play_one(backend: Backend, arena: Arena, moves: Ints, move: int) -> int:
    count = onward(backend, arena, 0, moves, backend.play(arena, 0, move, moves))
    backend.tidy(arena, 0)
    return count


@pytest.mark.parametrize(
    ("kind", "choice", "sizes"),
    [
        (52, "pass(cards in some of me.hand) where count(cards) == 3", [3]),
        (100, "pass(cards in some of me.hand) where 4 == count(cards)", [4]),
        (100, "pass(cards in some of me.hand)", range(1, 7)),
        (1000, "pass(cards in 0 to 2 of me.hand)", range(3)),
    ],
)
def test_a_choice_ranges_over_the_hand(after, kind, choice, sizes):
    hand = [1, 2, 17, 30, 51, kind]
    position = after(
        f"kind Card = 1 to {kind}\neach player has hand: set of Card = {set(hand)}\n"
        f"turn:\n    choose {choice}\n    me.hand = me.hand - cards\n"
    )
    wanted = {f"pass {{{','.join(map(str, one))}}}" for size in sizes for one in combinations(hand, size)}
    assert set(position.moves()) == wanted and len(wanted) == sum(comb(6, size) for size in sizes)
    playable, numbers = legal_moves(position)
    backend = open_backend(playable.program)
    arena, moves = backend.arena(1), backend.move_buffer()
    assert list(moves[: backend.run(first_moves, arena, moves)]) == list(numbers) == sorted(numbers)
    backend.run(play_one, arena, moves, numbers[-2])
    assert tuple(backend.read(arena, 0)) == cells_of(position.play(position.moves()[-2]))


def test_a_subset_of_a_pile_can_repeat_a_card(after):
    position = after(PILES + "turn:\n    choose take(cards in 2 of stock)\n    move cards from stock to me.hand")
    assert position.moves() == [
        f"take {{{one}}}" for one in ("ace,ace", "ace,two", "two,two", "ace,three", "two,three")
    ]
    assert state(position.play("take {two, two}"))["hand"][1] == ["two", "two"]
    with pytest.raises(IllegalMove, match="there is no three left to choose"):
        position.play("take {three,three}")
    with pytest.raises(IllegalMove, match="choose 2"):
        position.play("take {ace}")


def test_a_hand_too_large_to_choose_from_is_a_fault_and_not_a_short_list(after):
    with pytest.raises(RuleFault, match="there are 11 to choose from, and at most 10 are allowed"):
        after("each player has hand: set of 1 to 100 = 1 to 11\nturn: choose meld(cards in some of me.hand)")


def test_many_picks_can_be_listed(after):
    rules = "each player has hand: pile of 1 to 2 = 3 of each 1 to 2\n"
    rules += "turn: choose go(a in any of me.hand, b in any of me.hand)"
    assert len(after(rules).moves()) == 16 * 16


def test_a_quantifier_over_chosen_cards_counts_copies_only_where_it_should(after):
    rules = """
    kind Card = 1 to 30
    state hand: pile of Card = 2 of each {4, 9}
    state found[1 to 4]: 0 to 99
    let kinds(cards: set of Card) = count card in cards: true
    turn:
        choose lay(cards in 1 to 4 of hand):
            found[1] = sum card in cards: card
            found[2] = kinds(cards)
            found[3] = first card in cards: card > 0
            found[4] = count a in cards, b in cards: a < b
    """
    assert list(after(rules, "lay {4,9,9}").view(1).state["found"].values()) == [22, 2, 4, 2]


def test_each_entry_of_some_state_can_start_differently(after):
    rules = """
    setting rank_: 1 to 9 = 7
    each player has price[item in 1 to 3] "price": 0 to 9 = 2 * item
    state near[item in 1 to 2] "near": set of 1 to 3 = {item, 3}
    state same[rank_ in 1 to 2] "same": 0 to 9 = rank_
    turn: choose wait
    """
    prices = {1: 2, 2: 4, 3: 6}
    expected = {"price": {1: prices, 2: prices}, "near": {1: [1, 3], 2: [2, 3]}, "same": {1: 7, 2: 7}}
    assert after(rules).view(1).state == expected


def test_a_name_can_be_typed_with_spaces_as_it_is_shown(after):
    rules = "kind Card: Royal_Guard, Spy\nstate last: Card = Spy\nturn:\n    choose pick(card in Card): last = card"
    assert after(rules, "pick royal guard").view(1).state == {"last": "Royal_Guard"}


STACKED = """
kind Card = 1 to 4
state box: pile of Card = Card
state packet: pile of Card
state stock: pile of Card
each player has rack: pile of Card
state drawn: pile of Card
setup:
    for card in 1 to 3: put card from box on top of packet
    {0}
turn:
    if count({1}) > 0: draw from {1} to drawn
    else: choose wait
"""


@pytest.mark.parametrize(
    ("statements", "pile", "order"),
    [
        (["move packet to stock"], "stock", [3, 2, 1]),
        (["swap packet with stock"], "stock", [3, 2, 1]),
        (["put 4 from box on top of stock", "move packet to stock"], "stock", [4, 3, 2, 1]),
        (["move box to stock", "move packet to stock"], "stock", [3, 2, 1, 4]),
        (["move packet to me.rack", "everybody passes rack to next_player(me)"], "seat(2).rack", [3, 2, 1]),
    ],
)
def test_a_pile_that_is_moved_whole_keeps_its_order(after, statements, pile, order):
    position = after(STACKED.format("\n    ".join(statements), pile))
    for card in order:
        [move] = position.moves()
        assert move.endswith(f" {card}")
        position = position.play(move)


def test_a_pile_that_is_shuffled_into_another_loses_its_order(after):
    assert len(after(STACKED.format("shuffle packet into stock", "stock")).moves()) == 3
