"""What a book's search looks through: each section, ruling, term and example. `web/search.js` ranks them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from pydantic import BaseModel

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition, name_of
from fuzznet_rules.rulebook.html_tree import read_html
from fuzznet_rules.rulebook.pages.book import Book, is_set_up
from fuzznet_rules.rulebook.pages.outline import FAQ, Heading, Page, Passage, documented_parts
from fuzznet_rules.rulebook.pages.passages import PagePart, PassageWriter

_RULE, _TERM, _SUMMARY, _ASIDE = 1.0, 0.85, 0.5, 0.3
_LONGEST_LEAD = 400
_USUAL_WORDS: dict[object, tuple[str, ...]] = {
    "setup": ("setup", "prepare", "start of the game", "begin"),
    "turn": ("turn order", "whose turn"),
    s.NextTurn: ("another turn", "extra turn", "second turn", "two turns", "go again", "play again", "move again"),
    s.Ending: ("game over", "end of the game", "game end", "finish", "how long"),
    s.Score: ("winner", "who wins", "how to win", "scoring", "victory points"),
    s.TieBreak: ("tiebreaker", "tie break", "tied", "same score", "equal points"),
    s.Result: ("winner", "who wins", "how to win"),
    s.LowestWins: ("winner", "who wins", "how to win"),
    s.Team: ("teams", "partners", "partnerships", "sides"),
    s.Payoff: ("payoff", "stakes", "winnings", "settle up"),
    s.Component: ("components", "in the box", "pieces", "contents"),
}
"""What players call the first rule of each sort, in any game."""


class SearchEntry(BaseModel):
    """Something to search for, all in plain text. `words` are other words for it, and `weight` is at most 1."""

    location: str
    title: str
    text: str = ""
    lead: str = ""
    """For a heading with no text of its own: what comes next, which is shown but not searched."""
    words: list[str] = []
    weight: float = _RULE


def _plain(html: str) -> str:
    return read_html(html).text(lambda one: "data-search-exclude" in one.attributes)


def _on_going_again(edition: Edition) -> s.Node | None:
    """The rule that says whether a player gets another turn: the first that gives one, or else the turn itself."""
    for rule in (one for one in edition.declarations if isinstance(one, s.Playing)):
        for part in (*reversed(documented_parts(rule)), rule):
            next_players = (one.player for one in s.descendants(part) if isinstance(one, s.NextTurn))
            if any(isinstance(one, s.Word) and one.word == "me" for one in next_players):
                return part
    return edition.rules.get("turn")


class _Indexer:
    def __init__(self, writer: PassageWriter) -> None:
        self._writer, self._usual = writer, dict(_USUAL_WORDS)
        self._again = _on_going_again(writer.outline.edition)

    def _other_words(self, edition: Edition, nodes: Iterable[s.Node]) -> Iterator[str]:
        """The other words that these nodes are found by. A rule that replaces another answers to its words too."""
        for node in nodes:
            yield from self._usual.pop(node.phase if isinstance(node, s.Phase) else type(node), ())
            yield from self._usual.pop(s.NextTurn, ()) if self._again and node.span == self._again.span else ()
            versions, ancestor, name = [(edition, node)], edition.parent, name_of(node)
            while ancestor and name:
                versions += [(ancestor, ancestor.rules[name.text])] if name.text in ancestor.rules else []
                ancestor = ancestor.parent
            for told_in, version in versions:
                yield from (self._writer.words(told_in, word) for word in getattr(version, "other_words", ()))

    def chapter(self, page: Page, weight: float) -> Iterator[SearchEntry]:
        writer, address = self._writer, self._writer.link(f"{page.name}.html")
        yield (section := SearchEntry(location=address, title=page.title, weight=weight))
        if page is not writer.outline.chapters[0] and any(map(is_set_up, page.items)):
            section.words += self._usual.pop("setup", ())
        for item in page.items:
            if isinstance(item, Heading):
                yield (section := SearchEntry(location=f"{address}#{item.anchor}", title=item.title, weight=weight))
                continue
            node, nodes = item.node, dict.fromkeys([item.node, *item.sources]) if item.is_last else item.sources
            prose = writer.prose(item)
            text = _plain(prose + writer.unwritten(item.edition, node) if item.is_last else prose)
            words = list(dict.fromkeys(self._other_words(item.edition, nodes)))
            if item.is_last and isinstance(node, s.Ruling | s.Term | s.Example):
                yield self._on_its_own(item, address, weight).model_copy(update={"text": text, "words": words})
            elif section.text and item.anchors and item.is_last and any(self._other_words(item.edition, [node])):
                where = {"location": f"{address}#{item.anchors[0]}", "title": writer.title(item) or section.title}
                yield section.model_copy(update={**where, "text": text, "words": words})
            else:
                section.text = " ".join(filter(None, (section.text, writer.title(item), text)))
                section.words += words

    def _on_its_own(self, passage: Passage, address: str, weight: float) -> SearchEntry:
        node, title = passage.node, self._writer.title(passage)
        if isinstance(node, s.Ruling):
            return SearchEntry(location=f"{FAQ}.html#rule-{node.name.text}", title=title)
        if isinstance(node, s.Term):
            return SearchEntry(location=f"{address}#{passage.anchors[0]}", title=title, weight=_TERM)
        return SearchEntry(
            location=f"{address}#{passage.anchors[0]}", title=f"Example: {title}", weight=weight * _SUMMARY
        )

    def written(self, page: Page, parts: Sequence[PagePart], weight: float) -> Iterator[SearchEntry]:
        """The entries of a page that is made of more than passages."""
        address = self._writer.link(f"{page.name}.html")
        yield (section := SearchEntry(location=address, title=page.title, weight=weight))
        for part in parts:
            if isinstance(part, Heading):
                yield (section := SearchEntry(location=f"{address}#{part.anchor}", title=part.title, weight=weight))
            else:
                section.text = f"{section.text} {_plain(part)}".strip()


def search_entries(writer: PassageWriter, book: Book, shared: Mapping[Page, Sequence[PagePart]]) -> list[SearchEntry]:
    """A book's entries. The rules count for most, then what sums them up, and last what isn't needed to play."""
    indexer, entries = _Indexer(writer), list[SearchEntry]()
    for page in (*book.rules, *book.reference):
        weight = _SUMMARY if page is book.quick_reference else _RULE if page in book.rules else _ASIDE
        if page in book.outline.chapters:
            entries += indexer.chapter(page, weight)
        elif not page.name.endswith(FAQ):
            entries += indexer.written(page, book.parts[page], _SUMMARY)
    for page, parts in shared.items():
        entries += indexer.written(page, parts, _ASIDE / 2)
    for entry, following in reversed(list(pairwise(entries))):
        if not entry.text and entry.location.partition("#")[0] == following.location.partition("#")[0]:
            entry.lead = following.text[:_LONGEST_LEAD] or following.lead
    return entries
