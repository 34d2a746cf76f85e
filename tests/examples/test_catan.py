"""Catan has catanatron's legal builds, production and longest roads, along games that our own rules play."""

from collections import Counter
from random import Random

import pytest

from fuzznet_rules import load

pytest.importorskip("catanatron")
from catanatron.models.board import Board, longest_acyclic_path
from catanatron.models.map import BASE_MAP_TEMPLATE, CatanMap, NodeRef
from catanatron.models.player import Color
from catanatron.state import yield_resources

GOODS = {"lumber": "WOOD", "brick": "BRICK", "wool": "SHEEP", "grain": "WHEAT", "ore": "ORE"}
"""In catanatron's order."""
BEARS = {"forest": "WOOD", "hills": "BRICK", "pasture": "SHEEP", "fields": "WHEAT", "mountains": "ORE", "desert": None}
LIKING = {"settle": 300, "enlarge": 100, "pave": 12, "exchange": 1, "offer": 0.01}


class Peer:
    """catanatron's board, with our names for its places."""

    def __init__(self, state):
        self.board = Board(CatanMap.from_template(BASE_MAP_TEMPLATE))
        self.hexes, self.corners, self.edges, in_row = {}, {}, {}, Counter()
        for place, tile in sorted(self.board.map.land_tiles.items(), key=lambda pair: (pair[0][2], pair[0][0])):
            in_row[row := "abcde"[place[2] + 2]] += 1
            self.hexes[name := f"{row}{in_row[row]}"] = place
            tile.resource, tile.number = BEARS[state["land"][name]], state["token"][name] or None
            around = [tile.nodes[way] for way in NodeRef]
            for at, node in enumerate(around):
                self.corners.setdefault(node, f"{name}_{2 * at or 12}")
                self.edges.setdefault(frozenset((node, around[(at + 1) % 6])), f"{name}_{2 * at + 1}")

    def build(self, seat, verb, name, *, is_founding):
        colour = list(Color)[seat - 1]
        [place] = (one for one, own in (self.edges if verb == "pave" else self.corners).items() if own == name)
        if verb == "pave":
            self.board.build_road(colour, tuple(sorted(place)))
        elif verb == "settle":
            self.board.build_settlement(colour, place, is_founding)
        else:
            self.board.build_city(colour, place)

    def places(self, seat, verb, *, is_founding):
        colour = list(Color)[seat - 1]
        if verb == "pave":
            return {self.edges[frozenset(one)] for one in self.board.buildable_edges(colour)}
        return {self.corners[one] for one in self.board.buildable_node_ids(colour, is_founding)}

    def production(self, state, pips):
        self.board.robber_coordinate = self.hexes[state["robber"]]
        paid, short = yield_resources(self.board, [state["bank"].count(good) for good in GOODS], pips)
        return None if short else [Counter(dict(zip(GOODS, paid.get(one, [0] * 5), strict=True))) for one in Color]

    def longest(self, seat):
        colour = list(Color)[seat - 1]
        own = {node for edge, holder in self.board.roads.items() if holder == colour for node in edge}
        return len(longest_acyclic_path(self.board, own, colour)) if own else 0


def hands(position):
    return [Counter(position.view(seat).state["hand"][seat]) for seat in range(1, 5)]


def compare(rules, random, seen):
    position = load(rules, players=4).start()
    while position.player is None:
        position = position.play(random.choice(position.moves()))
    peer, built = Peer(position.view(1).state), 0
    for _ in range(1500):
        seat, moves, state = position.player, position.moves(), position.view(1).state
        for verb in ("settle", "pave") if seat and (built >= 16 or built % 2 == 0) else ():
            offered = {one.split()[1] for one in moves if one.startswith(verb)}
            if offered:
                assert offered == peer.places(seat, verb, is_founding=built < 16)
                seen[verb] += 1
        if position.is_over:
            break
        verb, *rest = (move := random.choices(moves, [LIKING.get(one.split()[0], 2) for one in moves])[0]).split()
        before, position = verb == "dice" and hands(position), position.play(move)
        if verb == "dice" and (pips := sum(map(int, rest))) != 7 and (paid := peer.production(state, pips)):
            assert [new - old for new, old in zip(hands(position), before, strict=True)] == [+one for one in paid]
            seen["rolls"] += 1
        if verb in ("pave", "settle", "enlarge"):
            peer.build(seat, verb, rest[0], is_founding=built < 16)
            built += 1
            holder, lengths = position.view(1).state["road_holder"], [peer.longest(one) for one in range(1, 5)]
            is_open = max(lengths) < 5 or lengths.count(max(lengths)) > 1
            assert lengths[holder - 1] == max(lengths) >= 5 if holder else is_open
            seen["longest roads"] += bool(holder)


@pytest.mark.slow
def test_builds_production_and_roads_agree_with_catanatron(root):
    seen = Counter()
    for seed in range(4):
        compare(root / "docs/examples/catan", Random(seed), seen)
    assert min(seen[what] for what in ("settle", "pave", "rolls", "longest roads")) > 5, seen
