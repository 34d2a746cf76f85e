"""Carcassonne has the legal moves, followers and scores of a referee written from the rules of the base game."""

import csv
from collections import Counter
from itertools import groupby, product
from random import Random

import pytest

from fuzznet_rules import load

# The 24 designs. Each has its copies; its sides from the top, clockwise; the sides of each of its
# cities and roads; the half sides of each of its fields, from the left of the top side; and `+` for a cloister or `P`
# for a pennant. Nothing here is read from the example's table.
DESIGNS = {
    "cloister_by_a_road": (2, "ffrf", "2", "01234567", "+"),
    "lone_cloister": (4, "ffff", "", "01234567", "+"),
    "whole_city": (1, "cccc", "0123", "", "P"),
    "city_by_a_road": (4, "crfr", "0 13", "27 3456", ""),
    "city_edge": (5, "cfff", "0", "234567", ""),
    "rich_city_street": (2, "fcfc", "13", "01 45", "P"),
    "city_street": (1, "fcfc", "13", "01 45", ""),
    "facing_cities": (3, "cfcf", "0 2", "2367", ""),
    "neighbouring_cities": (2, "ccff", "0 1", "4567", ""),
    "city_by_a_right_bend": (3, "crrf", "0 12", "34 2567", ""),
    "city_by_a_left_bend": (3, "cfrr", "0 23", "56 2347", ""),
    "city_by_a_junction": (3, "crrr", "0 1 2 3", "27 34 56", ""),
    "rich_city_corner": (2, "cffc", "03", "2345", "P"),
    "city_corner": (3, "cffc", "03", "2345", ""),
    "rich_corner_by_a_bend": (2, "crrc", "03 12", "25 34", "P"),
    "corner_by_a_bend": (3, "crrc", "03 12", "25 34", ""),
    "rich_city_wall": (1, "ccfc", "013", "45", "P"),
    "city_wall": (3, "ccfc", "013", "45", ""),
    "rich_city_gate": (2, "ccrc", "013 2", "4 5", "P"),
    "city_gate": (1, "ccrc", "013 2", "4 5", ""),
    "straight": (8, "rfrf", "02", "1234 5670", ""),
    "bend": (9, "ffrr", "23", "56 701234", ""),
    "junction": (4, "frrr", "1 2 3", "7012 34 56", ""),
    "crossroads": (1, "rrrr", "0 1 2 3", "12 34 56 70", ""),
}
STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))


def beside(at, side):
    return at[0] + STEPS[side][0], at[1] + STEPS[side][1]


class Tile:
    """A piece of it is ("side", number) for a city or a road, or ("half", number) for a field."""

    def __init__(self, name, turn):
        _, sides, ways, fields, self.sign = DESIGNS[name]
        self.sides = [sides[(side - turn) % 4] for side in range(4)]
        self.groups = [{("side", (int(one) + turn) % 4) for one in way} for way in ways.split()]
        self.groups += [{("half", (int(one) + 2 * turn) % 8) for one in field} for field in fields.split()]

    def group(self, piece):
        return next((one for one in self.groups if piece in one), set())

    def piece_at(self, point):
        side, along = divmod(point - 1, 3)
        is_way = self.sides[side] == "c" or (self.sides[side], along) == ("r", 1)
        return ("side", side) if is_way else ("half", 2 * side + along // 2)


class Referee:
    def __init__(self, players):
        self.tiles, self.followers = {(0, 0): Tile("city_by_a_road", 0)}, {}
        self.bag = Counter({name: design[0] for name, design in DESIGNS.items()}) - Counter(["city_by_a_road"])
        self.points, self.seen = dict.fromkeys(range(1, players + 1), 0), Counter()

    def placements(self, name):
        gaps = {beside(at, side) for at in self.tiles for side in range(4)} - self.tiles.keys()
        for at, turn in product(gaps, range(4)):
            others = ((side, self.tiles.get(beside(at, side))) for side in range(4))
            if all(Tile(name, turn).sides[side] == one.sides[side - 2] for side, one in others if one):
                yield f"lay {at[0]} {at[1]} {turn}"

    def flood(self, start):
        """All the pieces that are joined to this one, and whether they have no open end."""
        found, waiting, is_closed = set(), [start], True
        while waiting:
            at, (form, number) = here = waiting.pop()
            if at not in self.tiles:
                is_closed = False
            elif here not in found:
                found.add(here)
                waiting += [(at, one) for one in self.tiles[at].group((form, number))]
                across = (number + 2) % 4 if form == "side" else ((number + 4) % 8) ^ 1
                waiting.append((beside(at, number if form == "side" else number // 2), (form, across)))
        return frozenset(found), is_closed

    def deployments(self, at, seat):
        yield "decline"
        if list(self.followers.values()).count(seat) < 7:
            yield from ["pray"] * (self.tiles[at].sign == "+")
            for point in range(1, 13):
                if not self.flood((at, self.tiles[at].piece_at(point)))[0] & self.followers.keys():
                    yield f"claim place_{len(self.tiles)}_{point}"
        else:
            self.seen["turns with no follower left"] += 1

    def appraise(self, post):
        """What a follower is on, the pieces of it, whether it is finished, and its worth."""
        at, (form, number) = post
        if form == "cloister":
            around = sum((at[0] + x, at[1] + y) in self.tiles for x, y in product((-1, 0, 1), repeat=2))
            return "cloister", {post}, around == 9, around
        pieces, is_closed = self.flood(post)
        if form == "half":
            walls = {(on, (half // 2 + (1 if half % 2 else -1)) % 4) for on, (_, half) in pieces}
            cities = {self.flood((on, ("side", side))) for on, side in walls if self.tiles[on].sides[side] == "c"}
            return "field", pieces, False, 3 * sum(closed for _, closed in cities)
        tiles = {on for on, _ in pieces}
        if self.tiles[at].sides[number] == "r":
            return "road", pieces, is_closed, len(tiles)
        pennants = sum(self.tiles[on].sign == "P" for on in tiles)
        return "city", pieces, is_closed, (len(tiles) + pennants) * (2 if is_closed else 1)

    def score(self):
        for post in (one for one in list(self.followers) if one in self.followers):
            land, pieces, is_finished, worth = self.appraise(post)
            if is_finished or not self.bag:
                strength = Counter(self.followers.pop(one) for one in pieces & self.followers.keys())
                for seat in (one for one in strength if strength[one] == max(strength.values())):
                    self.points[seat] += worth
                self.seen[f"{'' if is_finished else 'un'}finished {land}"] += worth > 0
                self.seen["contested"] += len(strength) > 1


def play(position, players, random):
    """Most tiles are laid close to the middle, so that features get finished and joined."""
    referee, seat = Referee(players), 1
    while referee.bag:
        assert set(position.moves()) == {f"draw bag {name}" for name in referee.bag}
        name = random.choice(sorted(referee.bag.elements()))
        referee.bag -= Counter([name])
        position = position.play(f"draw bag {name}")
        if legal := sorted(referee.placements(name)):
            assert (position.player, sorted(position.moves())) == (seat, legal)
            move = min(random.choices(legal, k=8), key=lambda one: sum(int(n) ** 2 for n in one.split()[1:3]))
            column, row, turn = map(int, move.split()[1:])
            tile = referee.tiles[column, row] = Tile(name, turn)
            position, legal = position.play(move), sorted(referee.deployments((column, row), seat))
            assert (position.player, sorted(position.moves())) == (seat, legal)
            move = "pray" if "pray" in legal else random.choice([*legal, *["decline"] * 8])
            if move != "decline":
                piece = ("cloister", 0) if move == "pray" else tile.piece_at(int(move.split("_")[-1]))
                referee.followers[(column, row), piece] = seat
            position, seat = position.play(move), seat % players + 1
        referee.score()
        state = position.view(1).state
        assert state["points"] == referee.points
        assert Counter(filter(None, state["follower"].values())) == Counter(referee.followers.values())
    best = max(referee.points.values())
    assert position.is_over and position.winners == [one for one, points in referee.points.items() if points == best]
    return referee.seen


def test_the_tiles_are_those_of_the_base_game(root):
    with (root / "docs/examples/carcassonne/tiles.csv").open(encoding="utf-8") as file:
        rows = {row["name"].replace(" ", "_"): row for row in csv.DictReader(file)}
    assert rows.keys() == DESIGNS.keys() and sum(int(row["copies"]) for row in rows.values()) == 72
    for name, row in rows.items():
        tile, rim = Tile(name, 0), row["rim"].split(", ")
        sign = "P" * (row["pennant"] == "yes") + "+" * (row["cloister"] == "yes")
        assert (int(row["copies"]), sign, [part[0] for part in rim[1::3]]) == (DESIGNS[name][0], tile.sign, tile.sides)
        parts = groupby(sorted(zip(rim, range(1, 13), strict=True)), key=lambda pair: pair[0])
        groups = [sorted({tile.piece_at(point) for _, point in points}) for _, points in parts]
        assert sorted(groups) == sorted(map(sorted, tile.groups)), name
    signs = Counter(design[4] for design in DESIGNS.values() for _ in range(design[0]))
    assert (signs["+"], signs["P"]) == (6, 10)


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 4])
def test_whole_games_agree_with_the_referee(root, players):
    game = load(root / "docs/examples/carcassonne", players=players)
    seen = sum((play(game.start(), players, Random(seed)) for seed in range(3)), Counter())
    wanted = {f"{how}finished {land}" for how in ("", "un") for land in ("road", "city", "cloister")}
    assert seen.keys() >= wanted | {"unfinished field", "contested", "turns with no follower left"}, seen


@pytest.mark.slow
def test_a_tile_that_fits_nowhere_is_put_aside_and_its_player_draws_again(root):
    position = load(root / "docs/examples/carcassonne", players=2).start()
    for move in ("draw bag city_edge", "lay 0 1 2", "decline", "draw bag whole_city", "draw bag bend"):
        position = position.play(move)
    assert position.player == 2 and position.view(1).state["bag"] == 68
