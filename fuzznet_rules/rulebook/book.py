"""Puts a whole rulebook together, as Markdown pages and their order.

MkDocs reads only the headings as Markdown. All else is HTML that is already escaped, one block to a line.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from markupsafe import Markup, escape

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition, name_of
from fuzznet_rules.language.phrases import listed, player_counts
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.playtest.odds import declared_odds
from fuzznet_rules.rulebook import appendices
from fuzznet_rules.rulebook.editions import Changes, changes_in
from fuzznet_rules.rulebook.outline import FAQ, ODDS, VERIFIED, Heading, Outline, Page, rule_title, slug
from fuzznet_rules.rulebook.passages import PagePart, PassageWriter, RuleLink, source_of
from fuzznet_rules.rulebook.templating import render
from fuzznet_rules.rulebook.variant_cache import VariantCache
from fuzznet_rules.rulebook.verdicts import Objection
from fuzznet_rules.rulebook.verified import what_is_verified
from fuzznet_rules.rulebook.wording import edition_title
from fuzznet_rules.verify.reports.model import Report

Nav: TypeAlias = list["dict[str, str | Nav] | str"]
_RULES_OF_PLAY = s.Action | s.Phase | s.Ending | s.Score | s.TieBreak | s.Example
_WAYS_BACK = Markup(
    '<p>Back to <a href="index.html">the rules</a>, or to <a href="verified.html">the verdicts</a>.</p>'
)
_VIEWER_SETTINGS = "---\ntitle: Games to step through\nhide: [navigation, toc, footer]\nsearch: {exclude: true}\n---"


@dataclass(frozen=True)
class Book:
    """`pages` are by file name. If there are `objections`, every page says that it is a draft."""

    title: str
    pages: dict[str, str]
    nav: Nav
    objections: list[Objection]


def _markdown(block: PagePart) -> str:
    if isinstance(block, Heading):
        title = re.sub(r"[^\w ,.?'’-]|_", lambda found: f"&#{ord(found[0])};", block.title)  # noqa: RUF001
        return f"{'#' * block.level} {title} {{#{block.anchor}}}"
    return re.sub(r"\r\n?|\n", "&#10;", block)


def for_theme(title: str) -> str:
    """The theme treats titles as HTML, and in places undoes their escaping, so angle brackets become look-alikes."""
    return str(escape(title.replace("<", "\uff1c").replace(">", "\uff1e")))


def _nav(pages: Iterable[Page]) -> Nav:
    return [{for_theme(page.title): f"{page.name}.md"} for page in pages]


def _items(writer: PassageWriter, page: Page) -> Iterator[PagePart]:
    return (item if isinstance(item, Heading) else writer.passage(item) for item in page.items)


def _ways_to_play(writer: PassageWriter, page: Page) -> Iterator[PagePart]:
    outline = writer.outline
    if writer.editions:
        pages = {changes.edition: f"{changes.page.name}.html" for changes in writer.editions}
        editions = [
            (edition_title(one), pages.get(one), writer.whole_prose(one, one.syntax) if one.syntax else "")
            for one in outline.rules.editions.values()
        ]
        yield from (page.heading(2, "Ways to play"), render("ways_to_play", editions=editions))


def _edition(writer: PassageWriter, changes: Changes) -> Iterator[PagePart]:
    outline, page = writer.outline, changes.page
    base = next((f"{one.page.name}.html" for one in writer.editions if one.edition is changes.base), "index.html")
    yield Markup('<p class="subtitle">How it differs from <a href="{}">{}</a></p>').format(
        base, edition_title(changes.base)
    )
    yield from _items(writer, page)
    left_out = []
    for node in changes.removed:
        home, is_part = outline.homes.get(node.span), isinstance(node, s.Step | s.Require)
        if home and (is_part or isinstance(node, s.Action | s.Phase | s.Ending | s.Score | s.TieBreak | s.Deck)):
            quoted = writer.whole_prose(changes.base, node) if is_part else ""
            named = is_part or (isinstance(node, s.Phase) and node.prose is not None)
            left_out.append((RuleLink(home.heading if named else rule_title(node), home.address), quoted))
        elif is_part:
            left_out.append((RuleLink(rule_title(node), ""), ""))
    if left_out:
        yield page.heading(2, "What is left out")
        yield render("left_out", left_out=left_out, source=source_of(changes.removals))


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
            elsewhere=[],
            source=source_of(outline.untold),
        )


def _generation(edition: Edition) -> int:
    return 1 + _generation(edition.parent) if edition.parent else 0


def write_book(rules: RuleSet, report: Report) -> Book:
    outline = Outline(VariantCache(rules))
    others = sorted(list(rules.editions.values())[1:], key=_generation)
    editions = [changes_in(outline, edition) for edition in others]
    writer, chapters, edition_pages = PassageWriter(outline, editions), outline.chapters, [one.page for one in editions]
    faq, odds, verified = Page(FAQ, "FAQ"), Page(ODDS, "Odds"), Page(VERIFIED, "What is verified")
    gathered = [faq] * any(map(appendices.rulings_on, chapters + edition_pages)) + [odds] * bool(declared_odds(rules))
    for page in (*edition_pages, *gathered, verified):
        outline.addresses.setdefault(slug(page.title), f"{page.name}.html")

    blocks: dict[Page, list[PagePart]] = {page: list(_items(writer, page)) for page in chapters}
    blocks[chapters[0]][:0] = [Markup('<p class="subtitle">For {}</p>').format(player_counts(rules.player_counts))]
    blocks[chapters[0]] += _ways_to_play(writer, chapters[0])
    blocks |= {changes.page: list(_edition(writer, changes)) for changes in editions}
    if faq in gathered:
        blocks[faq] = list(appendices.faq(writer, faq, chapters + edition_pages))
    if odds in gathered:
        blocks[odds] = list(appendices.odds_tables(writer, odds))
    blocks[verified] = list(what_is_verified(writer, verified, report))
    blocks[verified] += _untold(outline, verified)
    viewers: dict[Page, list[PagePart]] = {
        page: [viewer.html(), _WAYS_BACK] for page, viewer in writer.viewers.values()
    }

    reasons = listed(dict.fromkeys(objection.words for objection in writer.objections))
    banner = render("draft", reasons=reasons) if writer.objections else Markup()
    pages = {}
    for page, body in (blocks | viewers).items():
        whole: list[PagePart] = [Heading(1, page.title, "top"), banner, *body]
        lines = [_markdown(block) for block in whole if block]
        pages[f"{page.name}.md"] = "\n\n".join([_VIEWER_SETTINGS] * (page in viewers) + lines) + "\n"

    plays = (at for at, page in enumerate(chapters) for one in page.passages if isinstance(one.node, _RULES_OF_PLAY))
    split = max(plays, default=0) + 1
    groups = {
        "How to play": chapters[:split],
        "Editions": edition_pages,
        "Reference": chapters[split : split + 1] + gathered + chapters[split + 1 :],
        "For designers": [verified],
    }
    nav: Nav = [{title: _nav(group)} for title, group in groups.items() if group]
    return Book(rules.title, pages, nav, writer.objections)
