"""Sorts the declarations into pages of headings and passages, and gives each its address."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeAlias

from markdown.extensions.toc import slugify, unique

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import did_you_mean, error
from fuzznet_rules.language.editions import Edition, name_of
from fuzznet_rules.language.phrases import sentence_case, spoken
from fuzznet_rules.language.source import Span
from fuzznet_rules.rulebook.prose import Section, sections
from fuzznet_rules.rulebook.variant_cache import VariantCache

FAQ, ODDS, VERIFIED = "faq", "odds", "verified"
_LONGEST_SLUG = 60
_SHOWN_WITHOUT_PROSE = s.Example | s.Picture | s.Ruling | s.Term | s.Action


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
    title: str
    items: list[Item] = field(default_factory=list)
    anchors: set[str] = field(default_factory=set)

    @property
    def passages(self) -> list[Passage]:
        return [item for item in self.items if isinstance(item, Passage)]

    def heading(self, level: int, title: str, anchor: str | None = None) -> Heading:
        return Heading(level, title, unique(anchor or slug(title), self.anchors))


@dataclass(frozen=True)
class Home:
    """Where a rule is told, and the heading that it stands under."""

    page: Page
    anchor: str
    heading: str

    @property
    def address(self) -> str:
        return f"{self.page.name}.html#{self.anchor}"


def slug(title: str) -> str:
    return slugify(title.replace("_", "-").replace("'", ""), "-")[:_LONGEST_SLUG].strip("-") or "part"


def rule_title(node: s.Node) -> str:
    name = name_of(node)
    return sentence_case(spoken(name.text)) if name else ""


def _anchor(node: s.Node) -> str | None:
    if isinstance(node, s.Example | s.Term):
        return f"{'example' if isinstance(node, s.Example) else 'term'}-{slug(node.title.raw)}"
    name = name_of(node)
    return f"rule-{name.text}" if name else None


def documented_parts(declaration: s.Node) -> list[s.Step | s.Require]:
    if not isinstance(declaration, s.Action | s.Procedure | s.Phase):
        return []
    return [part for part in s.descendants(declaration) if isinstance(part, s.Step | s.Require) and part.prose]


class Outline:
    """The chapters of the first edition. Pages that are added later share its names and addresses."""

    def __init__(self, cache: VariantCache) -> None:
        self.cache = cache
        self.rules = rules = cache.rules
        self.edition = rules.edition(None)
        self.homes: dict[Span, Home] = {}
        self.addresses: dict[str, str] = {}
        self._names = {"index", "404", FAQ, ODDS, VERIFIED}
        self.chapters: list[Page] = []
        self.untold: list[s.Node] = []
        """Declarations from files that have no prose for players."""
        self.claim_headings: dict[s.Claim, s.Prose] = {}
        """The prose that opens a group of claims."""
        headers = [one for one in rules.top_level if isinstance(one, s.Header) and one.prose]
        declarations = [*headers, *self._for_players(self.edition.declarations)]
        for item in self.items(self.edition, declarations):
            starts = isinstance(item, Section) and item.level == 1
            if starts or not self.chapters:
                title = item.title if isinstance(item, Section) and starts else rules.title
                self.chapters.append(self.page(title) if self.chapters else Page("index", title))
                self.addresses.setdefault(slug(title), f"{self.chapters[-1].name}.html")
                self.chapters[-1].anchors.add(slug(title))
            if not starts:
                self.place(self.chapters[-1], item)
        self.chapters = self.chapters or [Page("index", rules.title)]

    def _for_players(self, declarations: Sequence[s.Declaration]) -> list[s.Declaration]:
        """Claims and odds have pages of their own. So has a heading over claims, in a file that starts no chapter."""
        variants = [self.cache.compiled(self.cache.variants(self.edition)[0])]
        levels = {one: [section.level for section in sections(variants, one.prose)] for one in declarations}
        in_chapters = {one.span.file for one in declarations if 1 in levels[one]}
        for above, one in pairwise(one for one in declarations if not isinstance(one, s.Definition | s.Note)):
            is_heading = levels[above][0] and above.span.file == one.span.file not in in_chapters
            if isinstance(above, s.Prose) and isinstance(one, s.Claim) and is_heading:
                self.claim_headings[one] = above
        elsewhere: set[s.Node] = set(self.claim_headings.values())
        elsewhere.update(one for one in declarations if isinstance(one, s.Example) and not one.published)
        return [one for one in declarations if not isinstance(one, s.Claim | s.Odds) and one not in elsewhere]

    def page(self, title: str, prefix: str = "") -> Page:
        return Page(unique(prefix + slug(title), self._names), title)

    def sections(self, edition: Edition, prose: s.Template | None) -> list[Section]:
        variants = self.cache.variants(edition) if prose else []
        return sections([self.cache.compiled(variant) for variant in variants], prose)

    def told(self, edition: Edition, node: s.Documented) -> Iterator[Section | Passage]:
        """A section stands for its heading."""
        told_in = self.rules.edition_of(node) if isinstance(node, s.Example) else edition
        found = self.sections(told_in if node in told_in.declarations else edition, node.prose)
        for section in found:
            if section.level:
                yield section
            yield Passage(node, edition, section, is_last=section is found[-1])

    def items(self, edition: Edition, declarations: Iterable[s.Documented]) -> list[Section | Passage]:
        """Code without prose joins the next rule under the same heading, or else the passage before it in its file."""
        items: list[Section | Passage] = []
        waiting: list[s.Node] = []
        host: Passage | None = None

        def settle() -> None:
            for node in waiting:
                (host.sources if host and host.node.span.file == node.span.file else self.untold).append(node)
            waiting.clear()

        for node in declarations:
            parts = documented_parts(node)
            if not (node.prose or parts or isinstance(node, _SHOWN_WITHOUT_PROSE)):
                waiting.append(node)
                continue
            for item in self.told(edition, node):
                items.append(item)
                if isinstance(item, Section) or (waiting and waiting[0].span.file != node.span.file):
                    settle()
                if isinstance(item, Section):
                    continue
                if item.is_last and isinstance(node, s.Ruling | s.Term):  # These never take in other code.
                    item.sources += [node] * isinstance(node, s.Ruling)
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
            if anchor := _anchor(node):
                item.anchors.append(anchor := unique(anchor, page.anchors))
                self.homes.setdefault(node.span, home := Home(page, anchor, under))
                self.addresses.setdefault(anchor, home.address)
            elif isinstance(node, s.Prose):
                self.homes.setdefault(node.span, Home(page, "", under))
        page.items.append(item)

    def address(self, anchor: str, span: Span) -> str:
        if anchor not in self.addresses:
            message = f"the rulebook has no heading or rule with the anchor `{anchor}`"
            raise error("broken-link", message, span, did_you_mean(anchor, self.addresses))
        return self.addresses[anchor]
