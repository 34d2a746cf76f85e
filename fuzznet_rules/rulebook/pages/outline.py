"""Sorts one edition's declarations into pages of headings and passages, and gives each its address."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeAlias

from markdown.extensions.toc import slugify, unique

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition, name_of
from fuzznet_rules.language.phrases import hyphenated, sentence_case, spoken
from fuzznet_rules.language.source import Span
from fuzznet_rules.rulebook.pages.attribute_tables import has_attributes
from fuzznet_rules.rulebook.pages.prose import Section, sections
from fuzznet_rules.rulebook.play.links import PLAY
from fuzznet_rules.rulebook.variant_cache import VariantCache

FAQ, ODDS, VERIFIED = "faq", "odds", "verified"
_RULES_OF_PLAY = s.Action | s.Answer | s.Phase | s.Ending | s.Score | s.Winning
_LONGEST_SLUG = 60
_SHOWN_WITHOUT_PROSE = s.Example | s.Picture | s.Ruling | s.Term | s.Action | s.Component | s.Team | s.LowestWins


@dataclass(frozen=True)
class Heading:
    level: int
    title: str
    anchor: str


@dataclass(eq=False)
class Passage:
    """A stretch of the prose of `node`. `sources` are the declarations whose code its fold-out shows."""

    node: s.Documented
    edition: Edition
    section: Section
    sources: list[s.Node] = field(default_factory=list)
    anchors: list[str] = field(default_factory=list)
    is_last: bool = True


Item: TypeAlias = Heading | Passage


@dataclass(eq=False)
class Page:
    name: str
    """The page's name, with the folder of its book."""
    title: str
    items: list[Item] = field(default_factory=list)
    anchors: set[str] = field(default_factory=set)

    @property
    def passages(self) -> list[Passage]:
        return [item for item in self.items if isinstance(item, Passage)]

    def heading(self, level: int, title: str, anchor: str | None = None) -> Heading:
        return Heading(level, title, self.new_anchor(anchor or anchor_for(title)))

    def new_anchor(self, wanted: str) -> str:
        return unique(wanted, self.anchors)


@dataclass(frozen=True)
class Home:
    """Where a rule is told, and the heading that it stands under."""

    page: Page
    anchor: str
    heading: str

    @property
    def address(self) -> str:
        return f"{self.page.name}.html#{self.anchor}".removesuffix("#")


@dataclass(frozen=True)
class RuleAddresses:
    """Where each rule is told, by its file and its start and end there."""

    places: dict[tuple[str, int, int], str]

    def find(self, span: Span) -> str | None:
        """The address of the smallest rule that holds this place."""
        around = [
            (end - start, address)
            for (file, start, end), address in self.places.items()
            if file == span.file and start <= span.start < end
        ]
        return min(around)[1] if around else None


def slug(title: str) -> str:
    return slugify(title.replace("_", "-").replace("'", ""), "-")[:_LONGEST_SLUG].strip("-") or "part"


def anchor_for(title: str) -> str:
    """The title's anchor, in its own letters."""
    return slug(title) if title.isascii() else hyphenated(title)[:_LONGEST_SLUG].strip("-") or slug(title)


def rule_title(node: s.Node) -> str:
    name = name_of(node)
    return sentence_case(spoken(name.text)) if name else ""


def _anchor(node: s.Node) -> str | None:
    if isinstance(node, s.Example | s.Term):
        return ("example-" if isinstance(node, s.Example) else "term-") + anchor_for(node.title.raw)
    name = name_of(node)
    return f"rule-{name.text}" if name else None


def documented_parts(declaration: s.Node) -> list[s.Step | s.Require]:
    if not isinstance(declaration, s.Playing):
        return []
    return [part for part in s.descendants(declaration) if isinstance(part, s.Step | s.Require) and part.prose]


def _has_rule_of_play(items: Iterable[Section | Passage]) -> bool:
    nodes = (node for item in items if isinstance(item, Passage) for node in (item.node, *item.sources))
    return any(isinstance(node, _RULES_OF_PLAY) for node in nodes)


def _sections(items: Sequence[Section | Passage]) -> Iterator[tuple[Section, range]]:
    """Each heading, with the places of itself and all that stands under it."""
    for start, item in enumerate(items):
        if isinstance(item, Section):
            later = enumerate(items[start + 1 :], start + 1)
            ends = (at for at, one in later if isinstance(one, Section) and one.level <= item.level)
            yield item, range(start, next(ends, len(items)))


def _headed(items: list[Section | Passage]) -> list[Section | Passage]:
    """What stands above the first chapter with no prose, such as a table of cards, goes to the end of that chapter."""
    starts = [at for at, one in enumerate(items) if isinstance(one, Section) and one.level == 1] + [len(items)] * 2
    above = items[: starts[0]]
    if all(isinstance(one, Passage) and not one.section.bodies for one in above):
        return [*items[starts[0] : starts[1]], *above, *items[starts[1] :]]
    return items


class Outline:
    """The chapters of one edition, in `folder`. Pages that are added later share its names and addresses.

    Every outline but the `first` leaves out the sections that its edition has emptied.
    """

    def __init__(
        self,
        cache: VariantCache,
        edition: Edition,
        declarations: Sequence[s.Documented],
        folder: str = "",
        first: "Outline | None" = None,
    ) -> None:
        self.cache, self.edition, self.folder = cache, edition, folder
        self.rules = rules = cache.rules
        self.homes: dict[Span, Home] = {}
        self.addresses: dict[str, str] = {}
        self._names = {"index", "404", FAQ, ODDS, PLAY, VERIFIED}
        self.chapters: list[Page] = []
        self.untold: list[s.Node] = []
        """Declarations from files that have no prose for players."""
        self.claim_headings: dict[s.Claim, s.Prose] = {}
        """The prose that opens a group of claims."""
        headers = [one for one in rules.top_level if isinstance(one, s.Header) and one.prose]
        items = self.items(edition, [*headers, *self._for_players(declarations)])
        self.about_play: set[str] = {
            one.title for one, at in _sections(items) if _has_rule_of_play(items[at.start : at.stop])
        }
        """The headings that have a rule of play under them."""
        for item in _headed(self._without_emptied(items, first) if first else items):
            starts = isinstance(item, Section) and item.level == 1
            if starts or not self.chapters:
                title = item.title if isinstance(item, Section) and starts else rules.title
                self.chapters.append(self.page(title) if self.chapters else Page(f"{folder}index", title))
                self.name_page(self.chapters[-1])
                self.chapters[-1].anchors.add(anchor_for(title))
            if not starts:
                self.place(self.chapters[-1], item)
        self.chapters = self.chapters or [Page(f"{folder}index", rules.title)]

    def _without_emptied(self, items: list[Section | Passage], first: "Outline") -> list[Section | Passage]:
        dropped: set[int] = set()
        for section, places in list(_sections(items))[::-1]:
            passages = [one for at in places if at not in dropped and isinstance(one := items[at], Passage)]
            is_emptied = section.title in first.about_play - self.about_play
            is_told = (not isinstance(one.node, s.Prose) or (one.section.bodies and not is_emptied) for one in passages)
            if places.start and not any(is_told):
                dropped.update(places)
        return [item for at, item in enumerate(items) if at not in dropped]

    def name_page(self, page: Page) -> None:
        """Lets prose link to a page by its title."""
        self.addresses.setdefault(anchor_for(page.title), f"{page.name}.html")

    def _for_players(self, declarations: Sequence[s.Documented]) -> list[s.Documented]:
        """The declarations that the chapters tell. Claims and odds have pages of their own. So has a heading over
        claims, in a file that starts no chapter."""
        variants = [self.cache.compiled(self.cache.variants(self.edition)[0])]
        here = [one for one in declarations if self._is_told_here(one)]
        levels = {
            one: [part.level for part in sections(variants, one.prose if one in here else None)] for one in declarations
        }
        in_chapters = {one.span.file for one in declarations if 1 in levels[one]}
        for above, one in pairwise(one for one in declarations if not isinstance(one, s.Definition | s.Note)):
            is_heading = levels[above][0] and above.span.file == one.span.file not in in_chapters
            if isinstance(above, s.Prose) and isinstance(one, s.Claim) and is_heading:
                self.claim_headings[one] = above
        elsewhere: set[s.Node] = set(self.claim_headings.values())
        elsewhere.update(one for one in declarations if isinstance(one, s.Example) and not one.published)
        return [one for one in declarations if not isinstance(one, s.Claim | s.Odds) and one not in elsewhere]

    def _is_told_here(self, node: s.Documented) -> bool:
        """Whether a node's prose is for this edition. Another's claim or table may mention what this one lacks."""
        if isinstance(node, s.Claim):
            return node.is_made_in(self.edition.name)
        return not isinstance(node, s.Example | s.Odds) or self.rules.edition_of(node) is self.edition

    def page(self, title: str, prefix: str = "") -> Page:
        return Page(self.folder + unique(prefix + slug(title), self._names), title)

    def sections(self, edition: Edition, prose: s.Template | None) -> list[Section]:
        variants = self.cache.variants(edition) if prose else []
        return sections([self.cache.compiled(variant) for variant in variants], prose)

    def told(self, edition: Edition, node: s.Documented) -> Iterator[Section | Passage]:
        """A node's passages, with sections for headings. Another edition's example is left out, with its last words."""
        is_elsewhere = isinstance(node, s.Example) and not self.cache.scenario_in(edition, node)
        found = self.sections(
            self.rules.edition_of(node) if isinstance(node, s.Example) and is_elsewhere else edition, node.prose
        )
        for section in found:
            if section.level:
                yield section
            if not (is_elsewhere and section is found[-1]):
                yield Passage(node, edition, section, is_last=section is found[-1])

    def items(self, edition: Edition, declarations: Iterable[s.Documented]) -> list[Section | Passage]:
        """The headings and passages of these declarations. Code without prose joins the next rule under the same
        heading, or else the passage before it in its file."""
        items: list[Section | Passage] = []
        waiting: list[s.Node] = []
        host: Passage | None = None

        def settle() -> None:
            for node in waiting:
                (host.sources if host and host.node.span.file == node.span.file else self.untold).append(node)
            waiting.clear()

        for node in declarations:
            parts = documented_parts(node)
            if not (node.prose or parts or isinstance(node, _SHOWN_WITHOUT_PROSE) or has_attributes(node)):
                waiting.append(node)
                continue
            for item in self.told(edition, node):
                items.append(item)
                if isinstance(item, Section) or (waiting and waiting[0].span.file != node.span.file):
                    settle()
                if isinstance(item, Section):
                    continue
                if item.is_last and isinstance(node, s.Ruling | s.Term):  # These never take in other code.
                    if isinstance(node, s.Ruling):
                        item.sources.append(node)
                    continue
                if item.is_last and not isinstance(node, s.Prose | s.Header | s.Remove):
                    item.sources += [*waiting, node]
                    waiting.clear()
                host = item
            items += (item for part in parts for item in self.told(edition, part))
        settle()
        return items

    def place(self, page: Page, item: Section | Passage) -> None:
        if isinstance(item, Section):
            page.items.append(heading := page.heading(max(item.level, 2), item.title))
            self.addresses.setdefault(heading.anchor, f"{page.name}.html#{heading.anchor}")
            return
        under = next((one.title for one in reversed(page.items) if isinstance(one, Heading)), page.title)
        for node in dict.fromkeys([item.node, *item.sources]) if item.is_last else item.sources:
            if wanted := _anchor(node):
                item.anchors.append(anchor := page.new_anchor(wanted))
                self.homes.setdefault(node.span, home := Home(page, anchor, under))
                self.addresses.setdefault(anchor, home.address)
            elif isinstance(node, s.Prose):
                self.homes.setdefault(node.span, Home(page, "", under))
        page.items.append(item)

    def rule_addresses(self) -> RuleAddresses:
        return RuleAddresses({(span.file, span.start, span.end): home.address for span, home in self.homes.items()})
