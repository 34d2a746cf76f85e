"""The rulebook of FuzzNet Labs follows its rule files."""

import re
from collections import Counter
from itertools import product

import pytest

from fuzznet_rules.game.positions import cells_of
from fuzznet_rules.game.scenarios import run_scenario
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.parsing.parser import parse_expression
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.language.source import Source, Span
from fuzznet_rules.rulebook.drawing.figures import with_cards_drawn


@pytest.fixture
def book(fuzznet_labs):
    return fuzznet_labs[0]


@pytest.fixture
def rules(book):
    return book.library.rules


def pictures(page, title):
    return re.findall(rf'<svg [^>]*aria-label="{title}.*?</svg>', page)


def chance(book, tokens, cleanings):
    row = re.search(rf'<th scope="row">{tokens}</th>(.*?)</tr>', book.pages["odds.md"])[1]
    return re.findall(r'title="(.*?)">(.*?)<', row)[cleanings]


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
        if not name.rpartition("/")[2].startswith(("games-", "play")):
            assert not re.search(r"\w_\w|[{}\[\]]|==", re.sub(r"\{#.*?}", "", read(page))), name

    faq = book.pages["faq.md"]
    rulings = rules.edition(None).all(s.Ruling)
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


def whole(book, number, read):
    own = book.books[number]
    return {page.name.rpartition("/")[2]: read(book.pages[f"{page.name}.md"]) for page in own.rules + own.reference}


def test_family_mode_can_be_learnt_from_its_own_book(book, read):
    pages = whole(book, 1, read)
    assert (
        "Draft two animals" in pages["set-up"]
        and "18 or more" in pages["test-model"]
        and "Overfitting" in pages["train-model"]
    )
    assert "May I train on a blocked route? {#rule-training_a_blocked_route} Yes." in pages["faq"]
    assert "FuzzNet Labs: Family Mode" in pages["quick-reference"] and "Training Card \u00d7 5" in pages["components"]
    pages["index"] = pages["index"].partition("Ways to play")[0]
    assert re.findall("market|Refresh|Design Card|Not in", " ".join(pages.values()), re.IGNORECASE) == []
    assert not book.library.warnings


def test_the_online_book_has_no_cards_and_no_draft(book, read):
    pages = whole(book, 2, read)
    assert "3 actions" in pages["the-turn"] and "You may always pass" in pages["the-turn"]
    del pages["index"]
    assert re.findall(r"\bcards?\b|draft|preseed|stuck", " ".join(pages.values()), re.IGNORECASE) == []


def test_parts_are_shown_before_they_are_used_and_scoring_has_its_numbers(book, read):
    components, scoring = book.pages["components.md"], read(book.pages["game-end-and-scoring.md"])
    assert pictures(components, "A Clean Data track") and len(pictures(components, "Design Card")) == 6
    assert all(
        pictures(book.pages["set-up.md"], one)
        for one in ("Design cards", "Test cards", "Score Board", "Player board of seat 2")
    )
    assert "Players 1st 2nd 3rd 4th 2 5 3 3 5 3 2 4 5 4 3 2" in scoring and "Points 0 -1 -2 -4 -6" in scoring
    assert "Seat 2 wins the tie with seat 1 at 21, on “Score Board columns”: 21 against 16." in scoring
    assert "1 point in all" in (quick := read(book.pages["quick-reference.md"])) and "-1, -2, -4 or -6" in quick


COULD_ARISE = """
    (every p in Player, animal in Animal where passed(p, animal):
        some route in Route: complete(p, route) and leads(animal, route))
    and (every p in Player: sum(p.data) mod data_per_train == 0)
    and (every p in Player:
        (count animal in Animal: some route in Route: complete(p, route) and leads(animal, route)) >= 2)
    and (no animal in Animal: output_of[animal] == level_with(animal))
"""


def test_the_examples_show_positions_that_could_arise(book, rules):
    formula = parse_expression(Span(source := Source("formula", " ".join(COULD_ARISE.split())), 0, len(source.text)))
    cache, shown = book.library.cache, Counter()
    for edition, example in product(rules.editions.values(), rules.scenarios()):
        if isinstance(example, s.Example) and example.published and (variant := cache.scenario_in(edition, example)):
            playable = cache.playable(variant)
            game = with_cards_drawn(playable, run_scenario(playable, example.scenario).game)
            assert evaluate(playable.compiled.queries.expression(formula), cells_of(game.start)), example.title.raw
            assert game.steps[-1].ends_turn, example.title.raw
            shown[edition.name] += 1
    assert min(shown.values()) >= 8 and len(shown) == 3
