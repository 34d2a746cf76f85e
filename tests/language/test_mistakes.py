"""Realistic mistakes made in orchard.rules, and all that is said of them. UPDATE_GOLDEN=1 rewrites mistakes.txt."""
# ruff: noqa: E501 - each case is one line of a table

import os
import re
from pathlib import Path

import pytest

from fuzznet_rules.language.rendering import render

GOLDEN = Path(__file__).with_name("mistakes.txt")
TERM = 'term "Basket"\n'

# Each is its code, then pairs of old and new text.
MISTAKES = {
    "me in a claim": ("whose-turn", TERM, TERM + 'every turn mine "Mine": me == mover\n'),
    "no colon after if": ("missing-colon", "and not frost:", "and not frost"),
    "no colon after a set-up": ("missing-colon", "setup planting:", "setup planting"),
    "no colon after a claim": ("missing-colon", 'can win":', 'can win"'),
    "then in place of a colon": ("syntax", "and not frost:", "and not frost then"),
    "one equals sign in a test": ("syntax", "only when players == 2", "only when players = 2"),
    "two equals signs in an assignment": ("syntax", "leader = me", "leader == me"),
    "elif": ("syntax", "else if oak", "elif oak"),
    "and as in C": ("syntax", "none and first_round", "none && first_round"),
    "a range with dots": ("syntax", "kind Face = 1 to 3", "kind Face = 1..3"),
    "a misspelt keyword": ("syntax", "procedure earn", "procedur earn"),
    "a misspelt statement": ("syntax", "discard fruit from", "dicsard fruit from"),
    "a capital letter": ("syntax", "setting frost", "Setting frost"),
    "a comment with slashes": ("syntax", "leader = me", "leader = me // for now"),
    "a semicolon": ("syntax", "leader = me", "leader = me;"),
    "a while loop": ("syntax", "repeat up to 2 times:", "while me.coins > 0:"),
    "repeat without up to": ("syntax", "repeat up to 2 times", "repeat 2 times"),
    "a missing comma": ("syntax", "apple, pear, plum\n", "apple pear, plum\n"),
    "a space in a name": ("syntax", "score fruit_points", "score fruit points"),
    "a hyphen in a name": ("syntax", "measure most_coins", "measure most-coins"),
    "a reserved word as a name": ("reserved-word", "let tree = path.end", "let to = path.end"),
    "a fraction": ("syntax", "me.coins / 3", "me.coins * 0.5"),
    "a chain of comparisons": ("syntax", "p.coins <= 20 and", "0 <= p.coins <= 20 and"),
    "a value with no else": ("syntax", " then 2 else me.coins / 3", " then 2"),
    "a procedure without brackets": ("syntax", "earn(worth(fruits))", "earn"),
    "an unfinished line": ("syntax", "me.coins -= price[fruit]", "me.coins -= "),
    "an unclosed bracket": ("unclosed-bracket", "earn(worth(fruits))", "earn(worth(fruits)"),
    "a bracket too many": ("unclosed-bracket", "earn(worth(fruits))", "earn(worth(fruits)))"),
    "an unclosed quote": ("unclosed-quote", 'term "Basket"', 'term "Basket'),
    "single quotes": ("stray-character", 'term "Basket"', "term 'Basket'"),
    "a dash from a word processor": ("stray-character", "1 - purchases", "1 \u2013 purchases"),
    "an invisible character": ("stray-character", "leader = me", "leader = \u200bme"),
    "prose without its mark": ("syntax", "> Buy a crate.", "Buy a crate.\nIt is yours to keep."),
    "an unclosed brace in prose": ("unclosed-bracket", "Pick {goal} of", "Pick {goal of"),
    "words in braces in prose": ("syntax", "> Buy a crate.", "> Buy a crate {any one you like}."),
    "prose inside a block": ("stray-prose", "    add path to", "    > Walk.\n    add path to"),
    "a block that is not indented": ("indentation", "    chance plant(order in Order)\n    ripe = order[1]\n    refill", "chance plant(order in Order)\nripe = order[1]\nrefill"),
    "a line indented too far": ("indentation", "    add fruit to", "        add fruit to"),
    "a line between two levels": ("indentation", "            dice[die] = face", "          dice[die] = face"),
    "a declaration that is indented": ("indentation", "let bonus", "  let bonus"),
    "a tab among spaces": ("indentation", "    add fruit to", "\tadd fruit to"),
    "a misspelt name": ("unknown-name", "= price[fruit]\n    add", "= pirce[fruit]\n    add"),
    "new names in braces": ("unknown-name", "language 1\n", "language 1\nkind Pet = {cat, dog}\n"),
    "a misspelt space": ("unknown-name", "east -> elm", "east -> elk"),
    "a misspelt name in prose": ("unknown-name", "Pick {goal}", "Pick {gaol}"),
    "a misspelt move in a strategy": ("unknown-name", "rate buy", "rate bye"),
    "a misspelt argument in a strategy": ("unknown-name", "rate buy(fruit)", "rate buy(fruits)"),
    "a type from programming": ("unknown-name", "coins: 0 to 20", "coins: int"),
    "True with a capital": ("unknown-name", "frost = true", "frost = True"),
    "shared state read from a player": ("unknown-name", "ripe = order[1]", "me.ripe = order[1]"),
    "a rule that an edition still needs": ("unknown-name", "remove greeting,", "remove greeting, fruit_points,"),
    "a misspelt edition": ("unknown-edition", "extends basic", "extends basics"),
    "replacing what is not there": ("unknown-rule", "replace step spend_crate", "replace step spend_crates"),
    "replacing with another sort of rule": ("bad-replacement", "replace step spend_crate", "replace step restocking"),
    "forgetting replace": ("named-twice", "replace let rich", "let rich"),
    "a name in two kinds": ("named-twice", "kind Face", "kind Colour: red, plum\nkind Face"),
    "whose coins": ("whose", "me.coins -= price", "coins -= price"),
    "a number as a condition": ("wrong-type", "require path not in me.walked", "require me.coins"),
    "a seat as a number": ("wrong-type", "leader = me", "leader = 1"),
    "comparing a player with a number": ("wrong-type", "leader != none", "leader != 0"),
    "a range with a dash": ("wrong-type", "coins: 0 to 20", "coins: 0-20"),
    "players for Player": ("wrong-type", "for p in Player in", "for p in players in"),
    "a deck for its row": ("wrong-type", "fruit in face_up(crates)", "fruit in crates"),
    "adding to a set with plus": ("wrong-type", "add fruit to me.basket", "me.basket += fruit"),
    "a count that swallows its comparison": ("wrong-type", "when some p in Player: worth", "when count p in Player: worth"),
    "running an action": ("wrong-type", "earn(worth(fruits))", "gamble()"),
    "a missing argument": ("wrong-arguments", "when rich(me)", "when rich()"),
    "round brackets for a table": ("wrong-arguments", "-= price[fruit]", "-= price(fruit)"),
    "changing a let": ("not-state", "leader = me", "tree = elm"),
    "a circle": ("circular", "= p.coins >= 6", "= total(p) >= 6"),
    "a late requirement": ("misplaced", "    let tree", "    require me.coins > 0\n    let tree"),
    "looking back in a rule": ("misplaced", "if leader != none", "if before(leader) != none"),
    "a claim with two conditions": ("repeated-clause", "    whenever deciding", "    whenever frost\n    whenever deciding"),
    "no turn": ("no-turn", "\nturn:", "\nprocedure play():"),
    "no players line": ("missing-header", "players 2 to 3\n", ""),
    "a later language": ("language-version", "language 1", "language 2"),
    "an example for too many": ("player-count", "    players 2\n", "    players 4\n"),
    "a start outside the range": ("fault", "0 to 20 = 3", "0 to 20 = 30"),
    "a table with no entry for three players": ("fault", "0 to 20 = 3", "0 to 20 = {2: 3}[players]"),
    "state in a range": ("not-fixed", "kind Face = 1 to 3", "kind Face = 1 to seat(1).coins"),
    "state in prose": ("not-fixed", "> Buy a crate.", "> Buy a crate of {ripe}."),
    "state in a title": ("not-fixed", '"Does frost matter?"', '"Does {ripe} matter?"'),
    "a range written backwards": ("empty-kind", "kind Face = 1 to 3", "kind Face = 3 to 1"),
    "too few places": ("wrong-size", "orderings of Fruit", "orderings of Fruit over 1 to 2"),
    "too many orderings": ("too-large", "kind Face", "kind Shuffle = orderings of 1 to 52\nkind Face"),
    "an unused setting": ("unused", TERM, f"{TERM}setting hand_size = 5\n"),
    "an unused local": ("unused", "    let tree", "    let gate = path.start\n    let tree"),
    "state that never changes": ("never-changed", "    ripe = order[1]\n", ""),
    "a space with no line": ("disconnected", "kind Tree: oak, elm", "kind Tree: oak, elm, ash"),
    "a statement after the turn ends": ("unreachable", "end the turn\n", "end the turn\n                earn(1)\n"),
    "an assignment that can't fit": ("certain-fault", "leader = me", "leader = me\n        me.coins = 25"),
    "two syntax errors in one rule": ("missing-colon", "and not frost:", "and not frost", "leader = me", "leader == me"),
    "syntax and type errors in different rules": ("syntax", "let rich(p: Player) = p.coins >= 6", "let rich(p: Player) p.coins >= 6", "leader = me", "leader = apple", "retire fruit", "retire fruti"),
    "errors in several fixed values": ("empty-kind", "kind Face = 1 to 3", "kind Face = 3 to 1", "0 to 20 = 3", "0 to 20 = 30"),
    "a broken edition that another extends": ("syntax", 'edition basic "Basic game"', "edition basic Basic game"),
}  # fmt: skip


def edited(text, edits):
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


@pytest.fixture(scope="module")
def golden(orchard, diagnose):
    if os.environ.get("UPDATE_GOLDEN"):
        found = {name: render(diagnose(edited(orchard, edits))) for name, (_, *edits) in MISTAKES.items()}
        GOLDEN.write_text("\n".join(f"=== {name}\n{text}\n" for name, text in found.items()), encoding="utf-8")
    _, *parts = re.split(r"^=== (.*)\n", GOLDEN.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return {name: text.strip() for name, text in zip(parts[::2], parts[1::2], strict=True)}


@pytest.mark.parametrize("name", MISTAKES)
def test_mistake(name, orchard, diagnose, golden):
    code, *edits = MISTAKES[name]
    found = diagnose(edited(orchard, edits))
    assert found[0].code == code
    assert re.match(r"game\.rules:\d+:\d+: (error|warning)\[", render(found))
    assert render(found) == golden[name]


def test_the_game_itself_has_no_mistakes(orchard, diagnose):
    assert diagnose(orchard) == []
