"""Puts each edition's book together, as pages of headings and HTML."""

from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote

from markupsafe import Markup

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.phrases import player_counts
from fuzznet_rules.playtest.odds.tables import declared_odds
from fuzznet_rules.rulebook.drawing import figures
from fuzznet_rules.rulebook.pages import appendices
from fuzznet_rules.rulebook.pages.outline import FAQ, ODDS, Heading, Outline, Page, Passage, slug
from fuzznet_rules.rulebook.pages.passages import PagePart, PassageWriter
from fuzznet_rules.rulebook.pages.quick_reference import quick_reference
from fuzznet_rules.rulebook.pages.wording import edition_title
from fuzznet_rules.rulebook.play.links import PLAY
from fuzznet_rules.rulebook.templating import render

WAYS_TO_PLAY = "Ways to play"
_RULES_OF_PLAY = s.Action | s.Answer | s.Phase | s.Ending | s.Score | s.Winning | s.Example
_QUICK_REFERENCES = ("quick-reference", "player-aid")


@dataclass(frozen=True)
class Book:
    """An edition's book. `rules` are the pages that teach the game, in order, and `reference` those that follow."""

    outline: Outline
    rules: list[Page]
    reference: list[Page]
    quick_reference: Page
    parts: dict[Page, list[PagePart]]

    @property
    def title(self) -> str:
        rules, own = self.outline.rules, edition_title(self.outline.edition)
        return f"{rules.title}: {own}" if len(rules.editions) > 1 and own != rules.title else rules.title


def pdf_address(outline: Outline) -> str:
    return f"print/{outline.edition.name}.pdf"


def is_set_up(item: Heading | Passage) -> bool:
    nodes = (item.node, *item.sources) if isinstance(item, Passage) else ()
    return any(isinstance(node, s.Phase) and node.phase == "setup" for node in nodes)


def _chapter(writer: PassageWriter, page: Page, *, ends_set_up: bool) -> Iterator[PagePart]:
    """The parts of a chapter. The laid-out table follows the last step of set-up, and the rulings on it."""
    items, outline = page.items, writer.outline
    end = max((at + 1 for at, item in enumerate(items) if ends_set_up and is_set_up(item)), default=0)
    while end and end < len(items) and isinstance(getattr(items[end], "node", None), s.Ruling | s.Picture):
        end += 1
    yield from writer.parts(items[:end])
    yield figures.laid_out_table(outline.cache, outline.edition) if end else Markup()
    yield from writer.parts(items[end:])


def _front(writer: PassageWriter, *, printable: bool) -> Markup:
    outline, rules = writer.outline, writer.outline.rules
    return render(
        "front",
        players=player_counts(rules.player_counts),
        editions=[
            (edition_title(one), writer.link(f"{other.folder}index.html"), other is outline)
            for one, other in writer.library.outlines.items()
        ],
        play=writer.link(f"{PLAY}.html#edition={quote(outline.edition.name)}") if writer.library.play_links else None,
        pdf=writer.link(pdf_address(outline)) if printable else None,
    )


def _ways_to_play(writer: PassageWriter, page: Page) -> Iterator[PagePart]:
    library = writer.library
    if library.changes:
        differences = {changes.edition: writer.link(f"{changes.page.name}.html") for changes in library.changes}
        editions = [
            (
                edition_title(one),
                None if outline is writer.outline else writer.link(f"{outline.folder}index.html"),
                writer.whole_prose(one, one.syntax) if one.syntax else "",
                differences.get(one),
            )
            for one, outline in library.outlines.items()
        ]
        yield from (page.heading(2, WAYS_TO_PLAY), render("ways_to_play", editions=editions))


class BookWriter:
    """Writes one edition's book. It names the pages first, since any book's prose can link to them."""

    def __init__(self, writer: PassageWriter) -> None:
        self._writer, outline = writer, writer.outline
        self.faq, self.odds = Page(outline.folder + FAQ, "FAQ"), Page(outline.folder + ODDS, "Odds")
        own = (page for page in outline.chapters if slug(page.title) in _QUICK_REFERENCES)
        self._quick = next(own, None) or outline.page("Quick reference")
        self._has_faq = any(map(appendices.rulings_on, outline.chapters))
        self._has_odds = any(outline.cache.scenario_in(outline.edition, one) for one in declared_odds(outline.rules))
        outline.name_page(self._quick)
        if self._has_faq:
            outline.name_page(self.faq)
        if self._has_odds:
            outline.name_page(self.odds)

    def write(self, *, printable: bool) -> Book:
        writer, outline, quick = self._writer, self._writer.outline, self._quick
        chapters = outline.chapters
        last = next((page for page in reversed(chapters) if any(map(is_set_up, page.items))), None)

        def written(page: Page, parts: Iterator[PagePart]) -> list[PagePart]:
            return list(parts) if writer.library.wants(page.name) else []

        parts = {page: written(page, _chapter(writer, page, ends_set_up=page is last)) for page in chapters}
        parts[chapters[0]] = [
            _front(writer, printable=printable),
            *parts[chapters[0]],
            *written(chapters[0], _ways_to_play(writer, chapters[0])),
        ]
        if quick not in parts:
            parts[quick] = written(quick, quick_reference(writer))
        gathered = {self.faq: written(self.faq, appendices.faq(writer, self.faq))} if self._has_faq else {}
        if self._has_odds:
            gathered[self.odds] = written(self.odds, appendices.odds_tables(writer, self.odds))
        plays = (
            at for at, page in enumerate(chapters) for one in page.passages if isinstance(one.node, _RULES_OF_PLAY)
        )
        split = max(plays, default=0) + 1
        later = [page for page in chapters[split:] if page is not quick]
        reference = [*gathered, *later]
        if quick not in chapters[:split]:
            reference.insert(0, quick)
        book = Book(outline, chapters[:split], reference, quick, parts | gathered)
        for page in (*book.rules, *book.reference)[1:]:
            if page is quick or len(outline.rules.editions) > 1:
                words = book.title if page is quick else edition_title(outline.edition)
                css = "subtitle" if page is quick else "subtitle on-screen"
                book.parts[page].insert(0, Markup('<p class="{}" data-search-exclude>{}</p>').format(css, words))
        return book
