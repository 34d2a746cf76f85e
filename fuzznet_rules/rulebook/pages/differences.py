"""The page that lists what an edition changes, for those who know the one that it is based on."""

from collections.abc import Iterator

from markupsafe import Markup

from fuzznet_rules.language import syntax as s
from fuzznet_rules.rulebook.pages.editions import Changes
from fuzznet_rules.rulebook.pages.outline import rule_title
from fuzznet_rules.rulebook.pages.passages import PagePart, PassageWriter, RuleLink, source_of
from fuzznet_rules.rulebook.pages.wording import edition_title
from fuzznet_rules.rulebook.templating import render


def differences(writer: PassageWriter, changes: Changes) -> Iterator[PagePart]:
    page, own, base = changes.page, *(writer.library.outlines[one] for one in (changes.edition, changes.base))
    opening = Markup(
        '<p class="subtitle">How it differs from <a href="{}index.html">{}</a></p>'
        '<p>To learn it, read <a href="{}index.html">its own rulebook</a>.</p>'
    )
    yield opening.format(base.folder, edition_title(changes.base), own.folder)
    yield from writer.parts(page.items)
    left_out = []
    for node in changes.removed:
        home, is_part = base.homes.get(node.span), isinstance(node, s.Step | s.Require)
        if home and (is_part or isinstance(node, s.Action | s.Phase | s.Ending | s.Score | s.Winning | s.Component)):
            quoted = writer.whole_prose(changes.base, node) if is_part else ""
            named = is_part or (isinstance(node, s.Phase) and node.prose is not None)
            worded = node.title if isinstance(node, s.Component | s.Team) else None
            title = writer.words(changes.base, worded) if worded else rule_title(node)
            left_out.append((RuleLink(home.heading if named else title, home.address), quoted))
        elif home and isinstance(node, s.Deck) and not changes.base.all(s.Component):
            left_out.append((RuleLink(rule_title(node), home.address), ""))
        elif is_part:
            left_out.append((RuleLink(rule_title(node), ""), ""))
    if left_out:
        yield page.heading(2, "What is left out")
        yield render("left_out", left_out=left_out, source=source_of(changes.removals))
