"""All that is published about a rule set: a book for each edition, and the pages that they share, as Markdown.

MkDocs reads only the headings as Markdown. All else is HTML that is already escaped, one block to a line.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias
from urllib.parse import quote

from markupsafe import Markup, escape

from fuzznet_rules.backends.choosing import why_not_wasm
from fuzznet_rules.language.characters import spelled_out
from fuzznet_rules.language.editions import name_of
from fuzznet_rules.language.phrases import listed
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.rulebook.pages.book import Book, BookWriter, pdf_address
from fuzznet_rules.rulebook.pages.differences import differences
from fuzznet_rules.rulebook.pages.library import Library, seen_from
from fuzznet_rules.rulebook.pages.outline import VERIFIED, Heading, Outline, Page, anchor_for
from fuzznet_rules.rulebook.pages.passages import PagePart, PassageWriter, source_of
from fuzznet_rules.rulebook.pages.verdicts import Objection
from fuzznet_rules.rulebook.pages.verified import what_is_verified
from fuzznet_rules.rulebook.pages.wording import edition_title
from fuzznet_rules.rulebook.play.links import PLAY
from fuzznet_rules.rulebook.play.page import play_page
from fuzznet_rules.rulebook.site.search_index import SearchEntry, search_entries
from fuzznet_rules.rulebook.templating import render
from fuzznet_rules.verify.reports.model import Report

Nav: TypeAlias = list["dict[str, str | Nav] | str"]
ELSEWHERE = "site:"
"""Starts a menu entry that leads out of the book. MkDocs takes it for a link to the web, and the menu takes it off."""
_WAYS_BACK = Markup(
    '<p>Back to <a href="index.html">the rules</a>, or to <a href="{}verified.html">the verdicts</a>.</p>'
)
_WHOLE_WIDTH = "---\ntitle: {}\nhide: [navigation, toc, footer]\n---"


@dataclass(frozen=True)
class Volume:
    """One build of MkDocs, which has a menu and a search of its own."""

    folder: str
    title: str
    nav: Nav
    search: list[SearchEntry]


@dataclass(frozen=True)
class Publication:
    """All that is published. `pages` are by file name. With `objections`, every page says that it is a draft."""

    library: Library
    books: list[Book]
    volumes: list[Volume]
    pages: dict[str, str]
    why_a_draft: str
    printable: bool

    @property
    def objections(self) -> list[Objection]:
        return list(dict.fromkeys(self.library.objections))


def _markdown(block: PagePart) -> str:
    if isinstance(block, Heading):
        title = re.sub(r"[^\w ,.?'’-]|_", lambda found: f"&#{ord(found[0])};", spelled_out(block.title))  # noqa: RUF001
        return f"{'#' * block.level} {title} {{#{block.anchor}}}"
    return re.sub(r"\r\n?|\n", "&#10;", spelled_out(block))


def for_theme(title: str) -> str:
    """A title with look-alikes for angle brackets, since the theme treats it as HTML and in places unescapes it."""
    return str(escape(spelled_out(title).replace("<", "\uff1c").replace(">", "\uff1e")))


def _untold(outline: Outline, page: Page) -> Iterator[PagePart]:
    if outline.untold:
        yield page.heading(2, "Other definitions")
        names = dict.fromkeys(f"rule-{name.text}" for node in outline.untold if (name := name_of(node)))
        yield render(
            "rule",
            css="rule",
            anchors=[name for name in names if name not in page.anchors],
            title="",
            body=Markup("<p>The rule files also hold these, which no passage of the rulebook describes.</p>"),
            below="",
            source=source_of(outline.untold),
        )


def _nav(library: Library, book: Book, own: Iterable[Page], *, printable: bool) -> Nav:
    folder, built_here = book.outline.folder, {page.name for page in own}

    def entry(title: str, name: str, rest: str = "") -> dict[str, str | Nav]:
        if name in built_here and not rest:
            return {for_theme(title): f"{name.removeprefix(folder)}.md"}
        return {for_theme(title): ELSEWHERE + seen_from(folder, name + (rest or ".html"))}

    others = [(edition, outline) for edition, outline in library.outlines.items() if outline is not book.outline]
    to_take: Nav = [entry("Play in the browser", PLAY, f".html#edition={quote(book.outline.edition.name)}")]
    if printable:
        to_take.append(entry("Print and play (PDF)", pdf_address(book.outline).removesuffix(".pdf"), ".pdf"))
    groups: dict[str, Nav] = {
        "How to play": [entry(page.title, page.name) for page in book.rules],
        "Reference": [entry(page.title, page.name) for page in book.reference],
        "Play": to_take,
        "Other editions": [
            *(entry(edition_title(edition), f"{outline.folder}index", ".html") for edition, outline in others),
            *(entry(f"How {one.page.title} differs", one.page.name) for one in library.changes),
        ],
        "For designers": [entry("What is verified", VERIFIED)],
    }
    return [{title: group} for title, group in groups.items() if group]


def publish(rules: RuleSet, report: Report, *, playable: bool = False, printable: bool = False) -> Publication:
    """Writes the books, with links to the game in the browser if `playable`, and to the PDFs if `printable`."""
    return _publish(Library(rules, playable=playable), report, printable=printable)


def preview(rules: RuleSet, only: Collection[str] | None = None) -> Publication:
    """The books of rules that are being edited, with no verdicts. With `only`, the other pages are left blank."""
    return _publish(Library(rules, playable=not why_not_wasm(), is_live=True, only=only), None, printable=False)


def _publish(library: Library, report: Report | None, *, printable: bool) -> Publication:
    rules = library.rules
    first, verified = PassageWriter(library, library.first), Page(VERIFIED, "What is verified")
    writers = [BookWriter(PassageWriter(library, outline)) for outline in library.outlines.values()]
    for page in (*(one.page for one in library.changes), verified):
        library.share(page.title, f"{page.name}.html")
    for opener in library.first.claim_headings.values():
        for section in library.first.sections(library.first.edition, opener.prose):
            library.share(section.title, f"{VERIFIED}.html#{anchor_for(section.title)}")

    books = [writer.write(printable=printable) for writer in writers]
    shared = {
        changes.page: [*differences(first, changes)] if library.wants(changes.page.name) else []
        for changes in library.changes
    }
    shared[verified] = [*what_is_verified(first, verified, report)] if report else []
    shared[verified] += _untold(library.first, verified)
    linked = {address.partition("#")[2] for address in library.shared.values() if address.startswith(f"{VERIFIED}.")}
    # Prose can link to a group of claims that has no verdicts here. Such a link leads to the top of the page.
    shared[verified][:0] = map(Markup('<div id="{}"></div>').format, sorted(linked - verified.anchors - {""}))
    searches = [
        search_entries(PassageWriter(library, book.outline), book, shared if book is books[0] else {}) for book in books
    ]

    parts = {page: list(blocks) for book in books for page, blocks in book.parts.items()} | shared
    viewers = ((page, viewer, "../" * page.name.count("/")) for page, viewer in library.viewers.values())
    wide = {page: [viewer.html(top), _WAYS_BACK.format(top)] for page, viewer, top in viewers}
    play = Page(PLAY, f"Play {rules.title}")
    wide[play] = [play_page(library, why_not_wasm())] if library.wants(PLAY) else []

    reasons = listed(dict.fromkeys(objection.words for objection in library.objections))
    pages = {}
    for page, body in (parts | wide).items():
        up = "../" * page.name.count("/")
        banner = render("draft", reasons=reasons, up=up) if library.objections and report else Markup()
        whole: list[PagePart] = [Heading(1, page.title, "top"), banner, *body]
        settings = [_WHOLE_WIDTH.format("Play" if page is play else "Games to step through")] if page in wide else []
        pages[f"{page.name}.md"] = "\n\n".join([*settings, *(_markdown(block) for block in whole if block)]) + "\n"
    volumes = [
        Volume(
            book.outline.folder,
            rules.title if book is books[0] else book.title,
            _nav(library, book, [*book.parts, *(shared if book is books[0] else ())], printable=printable),
            search,
        )
        for book, search in zip(books, searches, strict=True)
        if library.wants_book(book.outline.folder)
    ]
    return Publication(library, books, volumes, pages, reasons if library.objections else "", printable)
