"""The rulebook of FuzzNet Labs follows its rule files."""

import re

import pytest

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.ruleset import read_rules


@pytest.fixture(scope="module")
def rules(root):
    return read_rules(root / "spec")


@pytest.fixture(scope="module")
def book(rules, book_of):
    return book_of(rules)


def pictures(page, title):
    return re.findall(rf'<svg [^>]*aria-label="{title}.*?</svg>', page)


def chance(book, tokens, cleanings):
    row = re.search(rf'<th scope="row">{tokens}</th>(.*?)</tr>', book.pages["odds.md"])[1]
    return re.findall(r'title="(.*?)">(.*?)<', row)[cleanings]


@pytest.mark.slow
def test_text_pictures_and_odds_follow_the_pass_mark_and_a_wire(book, book_of, edited_spec, read):
    edits = ("\nsetting pass_mark = 18", "\nsetting pass_mark = 17"), ("A2 -> B1, B2", "A2 -> B1, B2, B3")
    changed = book_of(read_rules(edited_spec(*edits)))
    assert not book.objections and not changed.objections

    for name in ("test-model.md", "quick-reference.md"):
        assert "18 or more" in read(book.pages[name])
        assert "17 or more" in read(changed.pages[name]) and "18 or more" not in read(changed.pages[name])
    assert "must reach 17" in read(changed.pages["faq.md"])
    assert "This example is played with pass mark set to 18" in read(changed.pages["sample-turns.md"])

    for name, title in (
        ("components.md", "Player board"),
        ("components.md", "Design Card top"),
        ("train-model.md", "Player"),
    ):
        old, new = pictures(book.pages[name], title)[0], pictures(changed.pages[name], title)[0]
        assert "from A2 to B1 and B2;" in old and "from A2 to B1, B2 and B3;" in new
        old_wires, new_wires = (set(re.findall(r'class="wire" d="(.*?)"', svg)) for svg in (old, new))
        assert len(old_wires) == 30 and len(new_wires - old_wires) == 1 and old_wires < new_wires

    assert (chance(book, 0, 0), chance(book, 6, 1)) == (("1/216", "0.5%"), ("29/32", "90.6%"))
    assert (chance(changed, 0, 0), chance(changed, 5, 1)) == (("1/54", "1.9%"), ("29/32", "90.6%"))
    assert pictures(book.pages["odds.md"], "A line chart") != pictures(changed.pages["odds.md"], "A line chart")


def test_the_pages_tell_every_rule_and_show_players_no_code(rules, book, read):
    everything = "".join(book.pages.values())
    declared = {rule for edition in rules.editions.values() for rule in edition.all(s.Rule)}
    names = {rule.name.text for rule in declared if not isinstance(rule, s.Claim)}
    assert [name for name in names if not re.search(f'id="rule-{name}"|{{#rule-{name}}}', everything)] == []

    for name, page in book.pages.items():
        if not name.startswith("games-"):
            assert not re.search(r"\w_\w|[{}\[\]]|==", re.sub(r"\{#.*?}", "", read(page))), name

    faq = book.pages["faq.md"]
    rulings = [rule for rule in declared if isinstance(rule, s.Ruling)]
    assert faq.count("\n### ") == len(rulings)
    marked = re.findall(r"\{#rule-(\w+)}\n\n[^\n]*>Assumed<", faq)
    assert sorted(marked) == sorted(ruling.name.text for ruling in rulings if ruling.assumed) != []
    assert len(pictures(book.pages["components.md"], r"Design Card [\w ]+ \(assumed\)")) == 4

    before, after = pictures(book.pages["train-model.md"], "Player board of seat 1")
    assert "Data Tokens on A4: 2." in before and "Overfitting" not in before
    assert "Data Tokens on A4: 3." in after and "Overfitting Token on the line from A4 to B1." in after

    family, online = read(book.pages["edition-family.md"]), read(book.pages["edition-online.md"])
    assert "Put a Node Token on any empty slot" in family and "Refresh" in family.partition("What is left out")[2]
    assert "differs from Family Mode" in online and "Draft two animals" in online.partition("What is left out")[2]
    assert "any empty slot" not in online
