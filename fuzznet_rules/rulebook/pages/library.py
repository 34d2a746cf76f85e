"""What all the books of a site share: each other's addresses, the games that they link to, and what is wrong."""

from collections.abc import Collection
from posixpath import dirname
from urllib.parse import quote

from fuzznet_rules.game.replay import Replay
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import Diagnostic, did_you_mean, error
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Span
from fuzznet_rules.rulebook.pages.editions import changes_in
from fuzznet_rules.rulebook.pages.outline import Outline, Page, anchor_for
from fuzznet_rules.rulebook.pages.reading_order import ReadingOrder
from fuzznet_rules.rulebook.pages.verdicts import Objection
from fuzznet_rules.rulebook.pages.viewer import GameOnShow, Viewer
from fuzznet_rules.rulebook.pages.wording import edition_title, variant_words
from fuzznet_rules.rulebook.play.links import PlayLinks
from fuzznet_rules.rulebook.variant_cache import VariantCache


def _generation(edition: Edition) -> int:
    return 1 + _generation(edition.parent) if edition.parent else 0


def seen_from(folder: str, address: str) -> str:
    """An address, which is kept as from the top of the site, as a page in `folder` links to it."""
    return address.removeprefix(folder) if address.startswith(folder) else f"../{address}"


class Library:
    """All the books of a site. The first edition's lies at the top, with the pages that belong to no one edition.

    A site that `is_live` is built again at each edit, and its games carry on whatever has changed. With `only`, just
    the pages of those names need be right, which is far quicker.
    """

    def __init__(
        self, rules: RuleSet, *, playable: bool, is_live: bool = False, only: Collection[str] | None = None
    ) -> None:
        self.rules, self.cache, order = rules, VariantCache(rules), ReadingOrder(rules)
        self.is_live, self._only = is_live, only
        first, *others = rules.editions.values()
        self.first = Outline(self.cache, first, order.of(first))
        self.changes = [changes_in(self.first, edition, self.wants) for edition in sorted(others, key=_generation)]
        self.outlines, self.warnings = {first: self.first}, order.warnings
        for edition in others:
            folder = next(f"{one.page.name}/" for one in self.changes if one.edition is edition)
            is_read = self.wants_book(folder) or any(self.wants(one.page.name) for one in self.changes)
            told = order.of(edition) if is_read else ()
            shown = [one for one in told if not isinstance(one, s.Example) or self._shows(edition, one)]
            self.outlines[edition] = Outline(self.cache, edition, shown, folder, self.first)
            for table in edition.all(s.Odds) if is_read else ():
                if not self.cache.scenario_in(edition, table):
                    self.leave_out(edition, table)
        self.play_links = PlayLinks(self.cache, is_live=is_live) if playable else None
        self.viewers: dict[Variant, tuple[Page, Viewer]] = {}
        self.objections: list[Objection] = []
        self.shared: dict[str, str] = {}
        """The addresses that any book's prose can link to."""

    def wants(self, name: str) -> bool:
        return self._only is None or name in self._only

    def wants_book(self, folder: str) -> bool:
        return self._only is None or any(dirname(name) == folder.rstrip("/") for name in self._only)

    def _shows(self, edition: Edition, example: s.Example) -> bool:
        is_shown = example.published and self.cache.scenario_in(edition, example) is not None
        if example.published and not is_shown:
            self.leave_out(edition, example)
        return is_shown

    def leave_out(self, edition: Edition, inherited: s.Example | s.Odds) -> None:
        """Warns that the edition's book goes without an example or table, unless that says which edition it is for."""
        if not inherited.scenario.edition:
            what = "example" if isinstance(inherited, s.Example) else "table of odds"
            message = f"this {what} doesn't work in {edition_title(edition)}, so that book leaves it out"
            own = self.rules.edition_of(inherited).name
            advice = f"write `edition {own}` in it, and give the other edition its own"
            self.warnings.append(Diagnostic("left-out", message, inherited.title.span, advice, severity="warning"))

    def share(self, title: str, address: str) -> None:
        self.shared.setdefault(anchor_for(title), address)

    def address(self, edition: Edition, anchor: str, span: Span) -> str | None:
        """The address of an anchor, or None for a part that another edition has, and this one's book doesn't."""
        own = self.outlines[edition].addresses
        for wanted in dict.fromkeys([anchor, anchor_for(anchor)]):
            if found := own.get(wanted) or self.shared.get(wanted):
                return found
            if any(wanted in outline.addresses for outline in self.outlines.values()):
                return None
        message = f"the rulebook has no heading or rule with the anchor `{anchor}`"
        raise error("broken-link", message, span, did_you_mean(anchor, [*own, *self.shared]))

    def game_address(self, variant: Variant, game: Replay, showing: GameOnShow) -> str:
        if variant not in self.viewers:
            outline = self.outlines[self.rules.edition(variant.edition)]
            page = outline.page(f"{variant.edition} {variant.players}", "games-")
            page.title = f"Games to step through: {variant_words(self.rules, variant)}"
            self.viewers[variant] = page, Viewer(self.cache.playable(variant), self.cache.easel(variant))
        page, viewer = self.viewers[variant]
        return f"{page.name}.html?game={quote(viewer.add(game, showing))}"
