"""What the book says of cards, teams, results and the order of play."""

import re
from pathlib import Path

import pytest

from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.rulebook.printing.decks import decks

PARTNERS = Path(__file__).with_name("partners.rules")


@pytest.fixture(scope="module")
def partners(book_of):
    return book_of(read_rules(PARTNERS))


def test_attributes_make_a_table_of_text_that_can_be_searched(partners, read):
    page = partners.pages["index.md"]
    assert "Sign Cost Motto Zebra 0 Runs <b>far</b> away Walrus 1 Swims" in read(page) and "<b>far" not in page
    assert any("Swims" in entry.text for entry in partners.volumes[0].search)


def test_a_table_from_a_spreadsheet_is_shown_and_printed_but_is_not_source(book_of, read, root):
    rules = read_rules(root / "docs/examples/love_letter")
    published = book_of(rules)
    assert "Priest 2 2 Look at another player's card." in read(published.pages["index.md"])
    assert "as seat 1 sees it" in read(published.pages["index.md"])
    assert not any("Value,Copies" in re.sub("<[^>]*>", "", page) for page in published.pages.values())
    [deck] = decks(cache := published.library.cache, cache.variants(rules.edition(None)))
    assert (deck.cards.total(), [*deck.cards.elements()][5].front.name) == (16, "Priest")


def test_piles_are_printed_where_no_components_are_listed(partners):
    [deck] = decks(cache := partners.library.cache, cache.variants(partners.library.first.edition))
    assert {card.front.name: copies for card, copies in deck.cards.items()} == {"Zebra": 2, "Walrus": 2, "Quokka": 2}


def test_teams_and_a_lowest_score_are_told_without_prose(partners, read):
    book, quick = (read(partners.pages[f"{name}.md"]) for name in ("index", "quick-reference"))
    assert "The odd seats Seats 1 and 3 play together." in book and "The lowest total wins." in book
    assert "Everybody chooses at the same time." in quick and "highest total" not in quick
    assert "Partners add up their totals. The lowest total wins." in quick
    assert "Break a tie by the darkest brow, then by the lowest count(flags)." in quick


@pytest.mark.parametrize(
    ("added", "said", "unsaid"),
    [
        ("everybody wins when left == 0", "You all win or lose together.", "highest"),
        (
            "> The last to take wins.\na player wins when me == taker",
            "A player wins The last to take wins.",
            "The highest",
        ),
        ("setup first:\n    next turn goes to seat(2)", "Set-up says who starts", "Choose who starts"),
        (
            "after each turn odd:\n    reverse play\n    skip me",
            "reverses play or makes somebody miss a turn",
            "is out",
        ),
        ("after each turn odd:\n    if left == 1: eliminate me", "come behind all who aren't", "unless"),
    ],
)
def test_the_quick_reference_follows_the_rules_of_winning_and_turn_order(nim, book_of, read, added, said, unsaid):
    quick = read(book_of(nim(after=added)).pages["quick-reference.md"])
    assert said in quick and unsaid not in quick


def test_a_score_sheet_adds_up_partners(nim, book_of, read):
    added = 'team pair = {seat(1), seat(3)}\nlowest score wins\nexample "E":\n    play take 2; take 2'
    page = read(book_of(nim(after=added, players="3")).pages["index.md"])
    assert "Total 0 1 0 With partners 0 (wins) 1 0 (wins) Pair: seats 1 and 3. The lowest score wins." in page


def test_an_edition_says_which_rules_of_winning_it_adds_and_leaves_out(nim, book_of, read):
    added = """
        team pair "the old friends" = {seat(1), seat(3)}
        kind Prize with worth: 0 to 9:
            cup: heap
        edition usual
        edition reversed extends usual:
            remove pair
            replace setting heap = 5
            lowest score wins
        """
    page = read(book_of(nim(after=added, players="3")).pages["edition-reversed.md"])
    assert all(words in page for words in ("Worth 5", "The lowest total wins.", "the old friends"))


def test_the_verifiers_own_claims_and_both_games_that_give_a_secret_away(book_of, read, root):
    def dealt(card):
        return ["draw stock jack", f"draw stock {card}"]

    kept = {"claim": "every_card_is_in_one_place", "title": "No card is ever lost", "verdict": "proved"}
    leak = {
        "claim": "moves_keep_secrets",
        "title": "No secret is given away",
        "verdict": "refuted",
        "outcome": "failed",
    }
    leak |= {"moves": dealt("queen"), "other_moves": dealt("king")}
    pages = book_of(read_rules(root / "docs/examples/kuhn_poker"), kept, leak).pages
    assert 'id="rule-every_card_is_in_one_place"' in pages["verified.md"]
    assert "just the cards that the game started with" in read(pages["verified.md"])
    games = set(re.findall(r"\?game=([\w-]+)", pages["verified.md"]))
    assert len(games) == 2 and all(f'<option value="{game}">' in pages["games-standard-2.md"] for game in games)
    assert "Drawn for seat 1's hand: jack; for seat 2's hand: queen." in read(pages["index.md"])
