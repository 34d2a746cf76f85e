"""Dominion agrees with pyminion after every turn, on the same draws and choices."""

from collections import Counter, deque
from contextlib import suppress
from random import Random

import pytest

from fuzznet_rules import load

pyminion = pytest.importorskip("pyminion")
from pyminion import core, game, player  # noqa: E402
from pyminion.expansions import base  # noqa: E402

KINGDOM = "cellar market merchant militia mine moat remodel smithy village workshop throne_room"
IDLE = ("decline", "end_actions", "end_treasures", "end_buys")
"""Moves that pyminion asks for only when there is something else to do."""


def name_of(card):
    return card.name.replace(" ", "_")


class NothingToDo(Exception):
    """pyminion fails an assertion where there is no card to trash or to gain, and where a Throne Room is given no
    card. By the second edition's rulebook, that part is skipped."""


def skipping(play):
    def played(*arguments, **more):
        with suppress(NothingToDo):
            play(*arguments, **more)

    return played


class Script:
    """Answers pyminion with the moves of one of our turns."""

    def __init__(self):
        self.moves, self.offered = deque(), deque()

    def take(self, verb, cards, seat=None):
        while verb != "discard" and self.moves and self.moves[0][1] == "redraw":  # It doesn't ask with an empty hand.
            self.moves.popleft()
        actor, word, *rest = self.moves[0] if self.moves else (None, None)
        found = next((one for one in cards if word == verb and name_of(one) == rest[-1]), None)
        if found and seat in (None, actor):
            self.moves.popleft()
            return found
        return None

    def several(self, verb, cards, most, seat=None):
        left, found = list(cards), []
        while len(found) != most and (card := self.take(verb, left, seat)):
            left.remove(card)
            found.append(card)
        return found

    def action_phase_decision(self, valid_actions, player, game):
        return self.take("play", valid_actions)

    def treasure_phase_decision(self, valid_treasures, player, game):
        return self.several("play", valid_treasures, -1)

    def buy_phase_decision(self, valid_cards, player, game):
        assert {name_of(card) for card in valid_cards} == self.offered.popleft()
        return self.take("buy", valid_cards)

    def binary_decision(self, prompt, card, player, game, relevant_cards=None):
        assert card.name == "Moat"
        return bool(self.moves and self.moves[0] == (player.player_id, "show_moat") and self.moves.popleft())

    def discard_decision(self, prompt, card, valid_cards, player, game, min_num_discard=0, max_num_discard=-1):
        found = self.several("discard", valid_cards, max_num_discard, player.player_id)
        assert card.name != "Cellar" or self.moves.popleft()[1] == "redraw"
        return found

    def trash_decision(self, prompt, card, valid_cards, player, game, min_num_trash=0, max_num_trash=-1):
        if not valid_cards:
            raise NothingToDo
        return self.several("trash", valid_cards, max_num_trash)

    def gain_decision(self, prompt, card, valid_cards, player, game, min_num_gain=0, max_num_gain=-1):
        if not valid_cards:
            raise NothingToDo
        return self.several("gain", valid_cards, max_num_gain)

    def multi_play_decision(self, prompt, card, valid_cards, player, game, required=True):
        if not (chosen := self.take("enthrone", valid_cards)):
            raise NothingToDo
        return chosen

    def draw(self, deck):
        card = self.take("draw", deck.cards)
        deck.cards.remove(card)
        return card


def pick(position, random):
    """Seldom passes, and likes Throne Rooms, so that long chains are played. A Merchant is never played twice:
    pyminion then pays its bonus once, and the rulebook twice."""
    moves = [one for one in position.moves() if one != "enthrone Merchant"]
    weights = [
        0.03 if one in IDLE else 4 if "Throne" in one else 0.2 if "Cu" in one or "Cop" in one else 1 for one in moves
    ]
    return random.choices(
        moves, [3 * one if "play" in move else one for move, one in zip(moves, weights, strict=True)]
    )[0]


def our_turn(position, script, random, seen):
    """Plays up to the next player's first choice."""
    turns = position.view(1).state["turns"]
    while not position.is_over and (position.player is None or position.view(1).state["turns"] == turns):
        if offered := {one.split()[1] for one in position.moves() if one.startswith("buy")}:
            script.offered.append(offered)
        move = pick(position, random)
        script.moves += [] if move in IDLE else [(position.player, *move.split())]
        seen[move if move.startswith(("play", "enthrone", "show")) else "others"] += 1
        position = position.play(move)
    return position


def lock_step(rules, players, seed, monkeypatch, seen):
    script, random, position = Script(), Random(seed), load(rules, players=players).start()
    monkeypatch.setattr(core.Deck, "draw", lambda deck: script.draw(deck))
    seats = [player.Player(script, player_id=seat) for seat in range(1, players + 1)]
    kingdom = [getattr(base, name) for name in KINGDOM.split()]
    theirs = game.Game(seats, [base.base_set], kingdom[:10], random_order=False, log_stdout=False)
    while position.player is None:
        script.moves.append((None, *(move := random.choice(position.moves())).split()))
        position = position.play(move)
    theirs.start()
    theirs.supply.piles.append(core.Pile(kingdom[10:] * 10))
    while not position.is_over:
        mover, position = position.player, our_turn(position, script, random, seen)
        theirs.players = (
            seats[mover - 1 :] + seats[: mover - 1]
        )  # Its attacks go by seat, the rulebook's from the left.
        seats[mover - 1].take_turn(theirs)
        assert not script.moves
        script.offered.clear()
        for seat in seats:
            state = position.view(seat.player_id).state
            for ours, other in (("hand", seat.hand), ("discards", seat.discard_pile)):
                assert Counter(state[ours][seat.player_id]) == Counter(map(name_of, other.cards))
        assert Counter(state["supply"]) == Counter(name_of(card) for pile in theirs.supply.piles for card in pile.cards)
        assert position.is_over == theirs.is_over()
    assert position.scores == [seat.get_victory_points() for seat in seats]
    assert position.winners == sorted(seat.player_id for seat in theirs.get_winners())


@pytest.mark.parametrize(
    "players", [2, pytest.param(3, marks=pytest.mark.slow), pytest.param(4, marks=pytest.mark.slow)]
)
def test_lock_step_with_pyminion(root, monkeypatch, players):
    seen = Counter()
    for card in (base.Remodel, base.Mine, base.Workshop, base.ThroneRoom):
        monkeypatch.setattr(card, "play", skipping(card.play))
    for seed in range(6):
        lock_step(root / "docs/examples/dominion", players, seed, monkeypatch, seen)
    assert {f"play {name.title()}" for name in KINGDOM.split()} | {"show_moat"} <= seen.keys()
    assert seen["enthrone Throne_Room"]
