"""Sets each edition's PDF: its book, and then its components to cut out."""

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import Diagnostic
from fuzznet_rules.language.phrases import player_counts
from fuzznet_rules.rulebook.pages.book import Book, pdf_address
from fuzznet_rules.rulebook.pages.publication import Publication
from fuzznet_rules.rulebook.pages.wording import edition_title
from fuzznet_rules.rulebook.printing.card_sheets import card_sheets
from fuzznet_rules.rulebook.printing.content import Setter
from fuzznet_rules.rulebook.printing.decks import decks
from fuzznet_rules.rulebook.printing.paper import EITHER_PAPER
from fuzznet_rules.rulebook.printing.piece_sheets import piece_sheets
from fuzznet_rules.rulebook.printing.pieces import cutouts
from fuzznet_rules.rulebook.printing.press import can_print, open_press

__all__ = ["can_print", "pdfs"]


def _pdf(book: Book, why_a_draft: str, warnings: list[Diagnostic]) -> bytes:
    outline, rules, cache = book.outline, book.outline.rules, book.outline.cache
    variants = cache.variants(outline.edition)
    (pieces, wanted), cards = cutouts(cache, variants), decks(cache, variants)
    in_order = [page for page in (*book.rules, *book.reference) if page is not book.quick_reference]
    with open_press(cache.art, f"the PDF of {book.title}") as press:
        sheets = (
            *piece_sheets(press, pieces, EITHER_PAPER, book.title),
            *card_sheets(press, cards, EITHER_PAPER, book.title),
        )
        data = {
            "game": rules.title,
            "title": book.title,
            "edition": edition_title(outline.edition) if book.title != rules.title else "",
            "players": player_counts(rules.player_counts),
            "draft": why_a_draft,
            "chapters": list(Setter(book, press).chapters([*in_order, book.quick_reference])),
            "sheets": [page.data for page in sheets],
            "backed": bool(cards),
            "wanted": wanted,
            "listed": bool(outline.edition.all(s.Component)),
        }
        pdf = press.pdf("rulebook.typ", data)
        warnings += press.warnings()
        return pdf


def pdfs(publication: Publication) -> dict[str, bytes]:
    """Each book's PDF, by path. Text that can't be printed adds to the library's warnings."""
    books = publication.books if publication.printable else []
    warnings = publication.library.warnings
    return {pdf_address(book.outline): _pdf(book, publication.why_a_draft, warnings) for book in books}
