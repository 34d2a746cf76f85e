"""Squares, hexes, and the ways across them."""

import pytest

SQUARES = "kind Square: squares 4 by 3\nstate walls: set of Square = {b1, b2, d3}\n"
HEXES = "kind Hex: hexes 3 to a side\nkind Corner: corners of Hex\nkind Edge: edges between Corner\n"
RING = """
kind Spot: A, B, C, D, E, F, G
kind Road with ends: set of Spot, miles: 1 to 5:
    ab: {A, B}, 1
    bc: {B, C}, 1
    cd: {C, D}, 1
    de: {D, E}, 1
    ef: {E, F}, 1
    fa: {F, A}, 1
    ag: {A, G}, 5
"""
OWNED = (
    RING
    + """
state owner[road in Road]: Player = if road in {ab, bc} then seat(1) else seat(2)
let linked(p: Player, a: Spot, b: Spot) = some road in Road: owner[road] == p and road.ends == {a, b}
let within(most: 0 to 5, a: Spot, b: Spot) = some road in Road: road.miles <= most and road.ends == {a, b}
let reach(most: 0 to 5) = count(region(A, Spot, within(most)))
let times(factor: 1 to 2, road: Road) = factor * road.miles
"""
)


@pytest.mark.parametrize(
    ("board", "fact"),
    [
        (SQUARES, "b2.neighbours == {b1, a2, c2, b3} and d3.column == 4 and d3.row == 3"),
        (SQUARES, "offset(a1, 2, 1) == c2 and offset(d1, 1, 0) == none"),
        (SQUARES, "between(a1, c3) == {b2} and between(d2, a2) == {b2, c2} and between(a1, c2) == {}"),
        (SQUARES, "nearest(a3, 1, 0, walls) == d3 and nearest(c1, 0, 1, walls) == none"),
        (SQUARES, "run(b2, 0, 1, walls) == 2 and run(b2, 1, 0, walls) == 1 and run(a1, 1, 0, walls) == 0"),
        (SQUARES, "region(b1, walls, neighbours) == {b1, b2} and region(a1, walls, neighbours) == {}"),
        (SQUARES, "distance(a1, {c1}, Square - walls, neighbours) == 6"),
        (SQUARES, "distance(a1, {c1}, Square - walls - {b3}, neighbours) == -1"),
        (HEXES, "count(Hex) == 19 and count(Corner) == 54 and count(Edge) == 72"),
        (HEXES, "a1_3.hexes == {a1, a2} and a1_3.corners == {a1_2, a1_4} and a1_4.hexes == {a1, a2, b2}"),
        (HEXES, "a1.column == b2.column and b2.column == c3.column and distance(a1, {e3}, Hex, neighbours) == 4"),
        (OWNED, "every p in Player: connected({A}, {B}, Spot, linked(p)) == (p == seat(1))"),
        (OWNED, "region(A, Spot, linked(me)) == {A, B, C} and distance(A, {C}, Spot, linked(next_player(me))) == 4"),
        (OWNED, "reach(0) == 1 and reach(1) == 6 and reach(5) == 7 and (sum most in 0 to 5: reach(most)) == 32"),
        (OWNED, "longest_trail(Road, ends, Spot, times(2)) == 22"),
        (RING, "longest_trail(Road, ends, Spot, 1) == 7 and longest_trail(Road, ends, Spot, miles) == 11"),
        (RING, "longest_trail(Road, ends, Spot - {A}, 1) == 6 and longest_trail(Road, ends, Spot - {G}, 1) == 7"),
    ],
)
def test_facts(after, board, fact):
    assert after(f"{board}turn: choose go where {fact}\n").moves() == ["go"]


@pytest.mark.parametrize(
    ("rules", "code", "words"),
    [
        ("kind Square: squares 27 by 2", "wrong-size", "from 1 to 26"),
        ("kind Corner: corners of Hex", "unknown-name", "hexes 3 to a side"),
        (RING + "score s = run(A, 1, 0, Spot)", "wrong-type", "a square"),
        (RING + "score s = count(region(A, Spot, miles))", "wrong-type", "next to another"),
        (OWNED + "score s = count(region(A, Spot, linked(me, A)))", "wrong-type", "all but the last two"),
        (OWNED + "score s = count(region(A, Spot, linked(A)))", "wrong-type", "a player"),
        (OWNED + "score s = count(region(A, Spot, linked(nobody)))", "unknown-name", "nobody"),
        (RING.replace("{A, G}", "{A}") + "score s = longest_trail(Road, ends, Spot, 1)", "wrong-size", "2 ends"),
    ],
)
def test_mistakes(refusal, rules, code, words):
    found = refusal(f"{rules}\nturn: choose go\n")
    assert found.code == code and words in f"{found.message} {found.help}"


def test_claims_and_odds_can_search_one_players_links(fuzznet, write_rules):
    path = write_rules(
        OWNED
        + """
let mine(a: Spot, b: Spot) = linked(me, a, b)
let joined(p: Player) = connected({B}, {G}, Spot, linked(p))
turn:
    chance give(road in {ab, ag}): owner[road] = me
end done at once when true
possible newly "Newly joined": joined(seat(1)) and not before(connected({B}, {G}, Spot, linked(seat(1))))
odds given "Given":
    goal joined(seat(1))
odds named "Named":
    goal connected({B}, {G}, Spot, mine)
        or count(region(A, Spot, mine)) > longest_trail(Road, ends, Spot, miles)
"""
    )
    odds, verify = fuzznet("odds", path), fuzznet("verify", path, "--jobs", 1)
    assert odds.stdout.count("1/2") == 2, odds.stdout + odds.stderr
    assert verify.returncode == 0, verify.stdout + verify.stderr
