"""The page that lists what an edition changes, for those who know the one that it is based on."""

from collections.abc import Iterator

from markupsafe import Markup

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition, named_parts
from fuzznet_rules.language.phrases import sentence_case
from fuzznet_rules.rulebook.pages.editions import Changes, is_only_code
from fuzznet_rules.rulebook.pages.outline import Home, Outline, Passage, rule_title
from fuzznet_rules.rulebook.pages.passages import PagePart, PassageWriter, RuleLink, source_of
from fuzznet_rules.rulebook.pages.wording import edition_title
from fuzznet_rules.rulebook.templating import render


def _own_title(writer: PassageWriter, edition: Edition, node: s.Node) -> str | None:
    title = node.title if isinstance(node, s.Component | s.Team | s.Ending | s.Score) else None
    return writer.words(edition, title) if title else None


class _ChangeWriter(PassageWriter):
    """Writes changes. These include rules that have no prose, which mustn't go by their names in the code."""

    def title(self, passage: Passage) -> str:
        if isinstance(passage.node, s.Ending) and not passage.node.prose:
            return sentence_case(_own_title(self, passage.edition, passage.node) or rule_title(passage.node))
        return "" if is_only_code(passage.node) else super().title(passage)


def _home_of(book: Outline, node: s.Node) -> Home | None:
    """Where a book tells of a node, or else of the rule that it is a part of."""
    wholes = (one for one in book.edition.declarations if any(part.span == node.span for _, part in named_parts(one)))
    return book.homes.get(node.span) or book.homes.get(next(wholes, node).span)


def _left_out(writer: PassageWriter, changes: Changes) -> Iterator[tuple[RuleLink, str]]:
    """Each rule that is removed, as the base's book calls it, with its words if it is only a part of a rule."""
    base, book = changes.base, writer.library.outlines[changes.base]
    headings = [home.heading for one in (*base.all(s.Phase), *base.all(s.Action)) if (home := book.homes.get(one.span))]
    for node in changes.removed:
        home = _home_of(book, node)
        if isinstance(node, s.Step | s.Require):
            quoted, part = writer.whole_prose(base, node), "A step" if isinstance(node, s.Step) else "A condition"
            words = part if not home else home.heading if quoted else f"{part} of “{home.heading}”"
            yield RuleLink(words, home.address if home else ""), quoted
        elif home and isinstance(node, s.Action | s.Phase | s.Ending | s.Score | s.Winning | s.Component):
            has_heading = isinstance(node, s.Action) and headings.count(home.heading) == 1
            named = node.prose and (has_heading or isinstance(node, s.Phase))
            yield (
                RuleLink(home.heading if named else _own_title(writer, base, node) or rule_title(node), home.address),
                "",
            )
        elif home and isinstance(node, s.Deck) and not base.all(s.Component):
            yield RuleLink(rule_title(node), home.address), ""


def differences(writer: PassageWriter, changes: Changes) -> Iterator[PagePart]:
    page, own, base = changes.page, *(writer.library.outlines[one] for one in (changes.edition, changes.base))
    opening = Markup(
        '<p class="subtitle">How it differs from <a href="{}index.html">{}</a></p>'
        '<p>To learn it, read <a href="{}index.html">its own rulebook</a>.</p>'
    )
    yield opening.format(base.folder, edition_title(changes.base), own.folder)
    yield from _ChangeWriter(writer.library, writer.outline).parts(page.items)
    if changes.wordless:
        homes = filter(None, (_home_of(base, old) for old, _ in changes.wordless))
        links = {home.heading: home.address for home in homes}
        yield page.heading(2, "Changes of detail")
        yield render("details", links=links, source=source_of([new for _, new in changes.wordless]))
    if left_out := list(dict.fromkeys(_left_out(writer, changes))):
        yield page.heading(2, "What is left out")
        yield render("left_out", left_out=left_out, source=source_of(changes.removals))
