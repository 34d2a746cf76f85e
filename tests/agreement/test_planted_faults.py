"""Faults and false claims that lie deep in the example games are not proved away."""

import shutil
from pathlib import Path

import pytest

from fuzznet_rules.ir.claims import Holds
from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.verify.options import Options
from fuzznet_rules.verify.variant import Verification
from tests.agreement.trials import SCALE

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
THRONES = {
    "        lay_down(chosen)\n": """\
        lay_down(chosen)
        if chosen == Throne_Room:
            thrones += 1
            if copies(Throne_Room, me.table) == 4: dynasty = 1
""",
    "        move old from me.hand to trash\n        gain(old.cost + Remodel.amount)\n": """\
        move old from me.hand to trash
        gain(old.cost + Remodel.amount)
        if old == Province and count(me.table) > 6: move Gold from me.hand to trash
""",
    "state trash: pile of Card\n": """\
state trash: pile of Card
state thrones: 0 to 2, reset each turn
state dynasty: 0 to 1
always planted_dynasty "No dynasty": dynasty == 0
always planted_trash "Few Provinces are trashed": copies(Province, trash) < 6
""",
}
FIFTH_ROW = {
    "                        move me.line[row] to lid\n": """\
                        move me.line[row] to lid
                        if row == 5 and count(me.wall[row]) == 5 and count(me.wall[4]) == 5: nearly[me] += 2
""",
    "state lid: pile of Colour\n": """\
state lid: pile of Colour
state nearly[p in Player]: 0 to 1
always planted_wall "No wall is filled from below": every p in Player: count(p.wall[5]) < 5 or count(p.wall[1]) > 0
""",
}

WIPE_OUT = {
    "        for other in captured: stone[other] = none\n": """\
        for other in captured: stone[other] = none
        if count(captured) == 79 and stone[a1] == me: big += 2
        if count(captured) == 79: wiped = 1
""",
    "history boards of stone\n": """\
history boards of stone
state big: 0 to 1
state wiped: 0 to 1
always planted_wipe "No side is wiped out": wiped == 0
""",
}

NINTH_KNIGHT = {
    "                piece[end] = new\n": """\
                piece[end] = new
                if (count square in Square: holds(square, me, {knight})) == 9: stable += 2
""",
    "state skipped ": """\
state stable: 0 to 1
always planted_queens "Few queens": (count square in Square: piece[square] == queen) < 12
state skipped """,
}
LAST_CITY = {
    "    add corner to cities\n": """\
    add corner to cities
    if cities_of(me) == 4 and count(me.hand) > 20: hoard += 2
""",
    "state robber: Hex\n": """\
state robber: Hex
state hoard: 0 to 1
always planted_roads "Nobody builds every road": every p in Player: (count edge in Edge: road[edge] == p) < 15
""",
}
LAST_MONK = {
    "            follower[last_laid] = me\n\n": """\
            follower[last_laid] = me
            if in_hand(me) == 0 and count(bag) == 0: abbey += 2

""",
    'each player has points "": number\n': """\
each player has points "": number
state abbey: 0 to 1
always planted_followers "Somebody has a follower left": some p in Player: in_hand(p) > 0
""",
}
LONG = pytest.mark.skipif(SCALE <= 1, reason="it is part of `make agreement`")


def edited(folder, game, edits, claim=""):
    shutil.copytree(EXAMPLES / game, folder := folder / game, ignore=shutil.ignore_patterns(".*"))
    for old, new in edits.items():
        [path] = (one for one in folder.glob("*.rules") if old in one.read_text(encoding="utf-8"))
        path.write_text(path.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")
    (folder / "claims.rules").write_text(claim, encoding="utf-8")
    return read_rules(folder)


def planted(folder, game, edits, claim):
    """The proof of the game's first variant once it is edited, and its claims by name."""
    rules = edited(folder, game, edits, claim)
    verification = Verification(rules, variants(rules)[0], Options(jobs=0))
    claims = {one.name: one.statement.formula for one in verification.claims if isinstance(one.statement, Holds)}
    return verification.places.prover.prove(list(claims.values())), claims


def open_lines(outcome):
    return [site.span.source.text.splitlines()[site.span.line - 1] for site in outcome.open_places]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "edits", "faults", "true"),
    [
        pytest.param(
            "dominion",
            THRONES,
            ["thrones += 1", "move Gold"],
            "every p in Player: count(p.table) == 0",
            marks=LONG,
        ),
        ("azul", FIFTH_ROW, ["nearly[me] += 2"], "every p in Player: p.points >= 0"),
        ("go", WIPE_OUT, ["big += 2"], "passes < 2 or game_over"),
    ],
    ids=["Throne Room on Throne Room", "the fifth row", "a capture of 79 stones"],
)
def test_what_is_planted_is_not_proved(tmp_path, game, edits, faults, true):
    outcome, claims = planted(tmp_path, game, edits, f'always sound "Sound": {true}\n')
    lines = open_lines(outcome)
    assert all(any(fault in line for line in lines) for fault in faults) and len(lines) == len(faults)
    assert all(formula in outcome.unproved for name, formula in claims.items() if name.startswith("planted"))
    assert claims["sound"] in outcome.held


@pytest.mark.parametrize(
    ("game", "edits"),
    [("dominion", THRONES), ("chess", NINTH_KNIGHT), ("catan", LAST_CITY), ("carcassonne", LAST_MONK)],
    ids=["dominion", "chess", "catan", "carcassonne"],
)
def test_the_edits_of_the_long_run_still_fit_the_examples(tmp_path, game, edits):
    assert any(name.startswith("planted") for name in edited(tmp_path, game, edits).edition(None).rules)


@LONG
@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "edits", "fault"),
    [
        ("chess", NINTH_KNIGHT, "stable += 2"),
        ("catan", LAST_CITY, "hoard += 2"),
        ("carcassonne", LAST_MONK, "abbey += 2"),
    ],
    ids=["a ninth knight", "the last city", "the last monk"],
)
def test_what_is_planted_among_other_open_places_is_not_proved(tmp_path, game, edits, fault):
    outcome, claims = planted(tmp_path, game, edits, "")
    [false] = (formula for name, formula in claims.items() if name.startswith("planted"))
    assert any(fault in line for line in open_lines(outcome))
    assert false in outcome.unproved and false not in outcome.held
