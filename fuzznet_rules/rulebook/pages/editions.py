"""Works out what an edition changes, and lays out its page of differences."""

from collections.abc import Callable
from dataclasses import dataclass, field

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition, name_of, named_parts
from fuzznet_rules.language.roles import role_of
from fuzznet_rules.language.source import Span
from fuzznet_rules.rulebook.drawing.figures import gallery
from fuzznet_rules.rulebook.pages.attribute_tables import attribute_rows, has_attributes
from fuzznet_rules.rulebook.pages.outline import Outline, Page, Passage, documented_parts
from fuzznet_rules.rulebook.pages.prose import Section, fill
from fuzznet_rules.rulebook.pages.wording import edition_title


def _is_for_players(one: s.Node) -> bool:
    """Whether players are told of a node's change. A `passage`, such as a quick reference, only repeats the rules."""
    if isinstance(one, s.Measure | s.NamedProse | s.Announcement):
        return False
    return not isinstance(one, s.Declaration) or role_of(one) != "analysis"


@dataclass
class Changes:
    """What an edition changes in its base. `replaced` pairs the old with the new. A rule whose numbers or picture
    changed is paired with itself."""

    edition: Edition
    base: Edition
    page: Page
    replaced: list[tuple[s.Documented, s.Documented]] = field(default_factory=list)
    added: list[s.Documented] = field(default_factory=list)
    removed: list[s.Documented] = field(default_factory=list)
    wordless: list[tuple[s.Documented, s.Documented]] = field(default_factory=list)
    """Those of `replaced` that players have no words for, which the page only mentions."""

    @property
    def removals(self) -> list[s.Remove]:
        return [one for one in self.edition.syntax.changes if isinstance(one, s.Remove)] if self.edition.syntax else []


def is_only_code(node: s.Node) -> bool:
    """Whether a node has nothing to call it by but a name that players never see."""
    is_detail = isinstance(node, s.Definition | s.Procedure | s.State | s.Step | s.Require | s.History | s.Note)
    is_kind = isinstance(node, s.NamesKind | s.SetKind | s.RowsKind | s.OrderingsKind) and not has_attributes(node)
    return (is_detail or is_kind) and isinstance(node, s.Documented) and not node.prose


def _reads_differently(outline: Outline, base: Edition, edition: Edition, node: s.Documented) -> bool:
    cache, prose = outline.cache, node.prose
    if isinstance(node, s.Example):
        return False
    if prose and not all(outline.rules.makes_sense_in(one, s.Prose(node.span, prose=prose)) for one in (base, edition)):
        return False
    if isinstance(node, s.Picture) and gallery(cache, base, node) != gallery(cache, edition, node):
        return True
    pairs = list(zip(cache.variants(base), cache.variants(edition), strict=True))
    if isinstance(node, s.NamesKind) and node.attributes:
        tables = ([attribute_rows(cache.compiled(one), node) for one in pair] for pair in pairs)
        if any(old != new for old, new in tables):
            return True
    return prose is not None and any(
        fill(cache.compiled(old), prose) != fill(cache.compiled(new), prose) for old, new in pairs
    )


def _parts(declaration: s.Node) -> dict[str, s.Step | s.Require]:
    return {name.text: part for name, part in named_parts(declaration) if isinstance(part, s.Step | s.Require)}


def changes_in(outline: Outline, edition: Edition, is_wanted: Callable[[str], bool]) -> Changes:
    """The edition's changes. They are left empty unless their page `is_wanted`."""
    base = edition.parent or outline.edition
    page = outline.page(edition.name, "edition-")
    page.title = edition_title(edition)
    changes = Changes(edition, base, page)
    if not is_wanted(page.name):
        return changes
    inherited = {one.span: one for one in base.declarations}
    for new in (one for one in edition.declarations if _is_for_players(one)):
        name = name_of(new)
        if old := inherited.get(new.span):
            kept = [new, *(part for part in documented_parts(new) if part in documented_parts(old))]
            changes.replaced += ((one, one) for one in kept if _reads_differently(outline, base, edition, one))
            parts = _parts(new)
            for part_name, part in _parts(old).items():
                if part_name not in parts:
                    changes.removed.append(part)
                elif parts[part_name].span != part.span:
                    changes.replaced.append((part, parts[part_name]))
        elif name and name.text in base.rules:
            changes.replaced.append((base.rules[name.text], new))
        elif not (
            isinstance(new, s.Term)
            and name
            and any(one.name and one.name.text == name.text for one in base.all(s.Term))
        ):
            changes.added.append(new)
    changes.removed += (
        rule for name, rule in base.rules.items() if name not in edition.rules and _is_for_players(rule)
    )
    order = {part.span: at for at, one in enumerate(base.declarations) for part in (one, *_parts(one).values())}
    changes.removed.sort(key=lambda node: order[node.span])
    _lay_out(outline, changes, order)
    return changes


def _lay_out(outline: Outline, changes: Changes, order: dict[Span, int]) -> None:
    """Fills the page of differences. Each change stands under the heading of the rule that it changes."""
    edition, page, under = changes.edition, changes.page, None
    for item in outline.told(edition, edition.syntax) if edition.syntax and edition.syntax.prose else ():
        outline.place(page, item)
    removed = {name.text: node for node in changes.removed if (name := name_of(node))}
    explained = [
        (removed[one.names[0].text], one) for one in changes.removals if one.prose and one.names[0].text in removed
    ]
    for old, new in sorted([*changes.replaced, *explained], key=lambda pair: order[pair[0].span]):
        if is_only_code(new) and not (old.prose or documented_parts(new)):
            changes.wordless.append((old, new))
            continue
        home = outline.homes.get(old.span)
        if (heading := home.heading if home else "Other changes") != under:
            outline.place(page, Section(2, under := heading, ()))
        is_new_code = old.span != new.span and not isinstance(new, s.Remove)
        for node in (new, *(documented_parts(new) if is_new_code else ())):
            for passage in (item for item in outline.told(edition, node) if isinstance(item, Passage)):
                if passage.is_last and node is new and not isinstance(node, s.Prose):
                    passage.sources.append(node)
                outline.place(page, passage)
    rules = [one for one in changes.added if not isinstance(one, s.Ruling)]
    rulings = [one for one in changes.added if isinstance(one, s.Ruling)]
    for title, declarations in (("New rules", rules), ("Questions", rulings)):
        if items := outline.items(edition, declarations):
            for item in items if isinstance(items[0], Section) else (Section(2, title, ()), *items):
                outline.place(page, item)
