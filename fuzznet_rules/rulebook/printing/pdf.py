"""Sets each edition's PDF. The only importer of Typst, which the extra `print` installs."""

import json
import re
from importlib.util import find_spec
from pathlib import Path

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.characters import describe, spelled_throughout
from fuzznet_rules.language.diagnostics import Diagnostic, error
from fuzznet_rules.language.phrases import player_counts
from fuzznet_rules.leftovers import scratch_folder
from fuzznet_rules.rulebook.pages.book import Book, pdf_address
from fuzznet_rules.rulebook.pages.publication import Publication
from fuzznet_rules.rulebook.pages.wording import edition_title
from fuzznet_rules.rulebook.printing import sheets
from fuzznet_rules.rulebook.printing.content import Setter
from fuzznet_rules.rulebook.templating import asset


def can_print() -> bool:
    return find_spec("typst") is not None


def _without_font(text: str) -> str | None:
    """A character of the text that no font here has. Typst sets an empty box for it, and objects only in PDF/A."""
    import typst

    if not (letters := " ".join(sorted(one for one in set(text) if one.isprintable() and not one.isascii()))):
        return None
    try:
        typst.compile(f'#"{letters}"'.encode(), pdf_standards=["a-2b"])
    except RuntimeError as problem:
        if "could not be displayed" in str(problem) and (found := re.search(r"[^\0-\x7f]", str(problem))):
            return found[0]
    return None


def _pdf(book: Book, why_a_draft: str, warnings: list[Diagnostic]) -> bytes:
    import typst

    outline, rules = book.outline, book.outline.rules
    pieces, wanted = sheets.cutouts(outline.cache, outline.edition)
    in_order = [page for page in (*book.rules, *book.reference) if page is not book.quick_reference]
    data = {
        "game": rules.title,
        "title": book.title,
        "edition": edition_title(outline.edition) if book.title != rules.title else "",
        "players": player_counts(rules.player_counts),
        "draft": why_a_draft,
        "chapters": list(Setter(book).chapters([*in_order, book.quick_reference])),
        "sheets": sheets.sheets(pieces),
        "wanted": wanted,
        "listed": bool(outline.edition.all(s.Component)),
    }
    text = json.dumps(spelled_throughout(data), ensure_ascii=False)
    if missing := _without_font(text):
        message = f"no font on this computer has {describe(missing)}, so the PDF of {book.title} has empty boxes"
        advice = "install a font for that script, and build the site again"
        warnings.append(Diagnostic("left-out", message, help=advice, severity="warning"))
    with scratch_folder() as folder:
        Path(folder, "book.json").write_text(text, encoding="utf-8")
        (source := Path(folder, "rulebook.typ")).write_text(asset("rulebook.typ"), encoding="utf-8")
        try:
            return bytes(typst.compile(str(source), root=str(folder)))
        except RuntimeError as problem:
            raise error("bad-page", f"the PDF of {book.title} can't be set: {problem}") from None


def pdfs(publication: Publication) -> dict[str, bytes]:
    """Each book's PDF, by path. Text that can't be printed adds to the library's warnings."""
    books = publication.books if publication.printable else []
    warnings = publication.library.warnings
    return {pdf_address(book.outline): _pdf(book, publication.why_a_draft, warnings) for book in books}
