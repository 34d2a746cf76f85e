"""Piles whose top is face up or whose size is hidden. `tests/agreement/leaks.txt` tries them on every surface."""

import json

import pytest

from fuzznet_rules.game.hidden.redealing import dealer_of, redeal
from fuzznet_rules.game.positions import cells_of
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.ir.piles import all_kept
from tests.cards.test_bots_with_secrets import playable_of, witnessed
from tests.playtest.playing import invoke

GAME = """
kind Card = 0 to 5
kind Way: north, south
state stock: pile of Card = Card, seen by nobody
state heap: pile of Card, seen by nobody, top face up
each player has urn[Way]: pile of Card, seen by owner, size hidden
setup:
    draw 3 from stock on top of heap
turn:
    secretly choose cast(way in Way): draw from stock to me.urn[way]
    may choose lift: draw from heap to stock
end done after the round when true
"""
MOVES = "draw stock 4;draw stock 5;draw stock 0;cast north;draw stock 1;decline"


def test_a_seat_sees_the_top_card_and_only_its_own_urns(after):
    position = after(GAME, MOVES)
    assert position.view(2).state == {
        "stock": 2,
        "heap": 3,
        "top card of heap": 0,
        "urn": {2: {"north": [], "south": []}},
    }
    assert position.view(1).state["urn"] == {1: {"north": [1], "south": []}}
    assert after(GAME, MOVES.replace("decline", "lift;draw heap 0")).view(2).state["top card of heap"] == 5


def test_a_pile_that_is_moved_whole_turns_up_its_top_until_it_is_shuffled(after):
    rules = """
    kind Card: ash, birch
    state stock: pile of Card = Card, seen by nobody
    state heap: pile of Card, seen by nobody, top face up
    setup: look at the top of stock
    turn:
        choose:
            slide: move stock to heap
            mix: shuffle heap
    """
    tops = [
        after(rules, f"draw stock birch;{moves}").view(2).state["top card of heap"] for moves in ("slide", "slide;mix")
    ]
    assert tops == ["birch", None]


def test_dealing_again_keeps_the_top_stacks_the_rest_and_guesses_at_the_sizes(write_rules):
    playable, _ = playable_of(write_rules(GAME))
    position, moves = playable.start(), []
    for move in MOVES.split(";"):
        moves.append(playable.read(position, move))
        position = position.play(move)
    backend, history, _ = witnessed(playable, moves)
    dealer, arena, (_, heap, urn) = dealer_of(backend, wanted=True), backend.arena(1), playable.program.piles
    sizes, under = set(), set()
    for _ in range(60):
        backend.write(arena, 0, cells_of(position))
        backend.run(redeal, history, dealer, arena)
        cells = backend.read(arena, 0)
        assert evaluate(all_kept(playable.program.piles), cells)
        (top, second, _), loose = heap.contents(cells, 0)
        assert (top, loose) == (0, [])
        under.add(second)
        sizes.add(tuple(cells[urn.held.cells]))
    assert under == {1, 2, 3, 4, 5} and sizes == {(1, 0, 0, 0), (0, 1, 0, 0)}


@pytest.mark.parametrize("trait", [", top face up", ", size hidden"])
def test_diff_notices_either(write_rules, trait):
    new = GAME.replace("secretly ", "")
    paths = write_rules(new.replace(trait, ""), name="old.rules"), write_rules(new, name="new.rules")
    for pair in (paths, paths[::-1]):
        [search] = json.loads(invoke("diff", *pair, "--no-verdicts", "--moves", "200", "--format", "json"))["searches"]
        assert search["difference"] and trait.split()[1] in search["difference"]["old"] + search["difference"]["new"]
