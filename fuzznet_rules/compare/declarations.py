"""Compares what two rule sets say, declaration by declaration. Layout, comments and file names make no difference."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from difflib import unified_diff
from textwrap import dedent

from fuzznet_rules.compare.report import Change, RuleChange, SettingChange
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition, name_of
from fuzznet_rules.language.parsing.spacing import quoted
from fuzznet_rules.language.roles import role_of
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Span

_KINDS: dict[type, str] = {
    s.NamesKind: "kind", s.SetKind: "kind", s.RowsKind: "kind", s.OrderingsKind: "kind", s.Definition: "let",
    s.Ending: "end", s.NamedProse: "passage", s.Announcement: "outcome",
}  # fmt: skip


@dataclass(frozen=True)
class _Written:
    edition: str | None
    label: str
    node: s.Node

    @property
    def text(self) -> list[str]:
        span, holder = self.node.span, self.node.replacement if isinstance(self.node, s.Replace) else self.node
        first = holder.prose.span if isinstance(holder, s.Documented) and holder.prose else span
        start = span.source.text.rfind("\n", 0, min(first.start, span.start)) + 1
        end = span.source.text.find("\n", span.start) if isinstance(self.node, s.Edition) else span.end
        if isinstance(holder, s.Documented) and holder.other_words:
            end = max(end, holder.other_words[-1].span.end)
        return [*dedent(span.source.text[start : end if end >= 0 else None]).splitlines(), *_rows_from_file(holder)]


def _rows_from_file(node: s.Node) -> Iterator[str]:
    """The members that come from a table, much as they would be written in the rules."""
    if isinstance(node, s.NamesKind):
        for at, label in ((at, label) for at, label in enumerate(node.labels) if label):
            values = ", ".join(_cell(one.entries[one.places[at]].value) for one in node.columns)
            copies = f" \u00d7{node.copies[at]}" if node.copies and node.copies[at] > 1 else ""
            yield f"    {label}{copies}: {values}".removesuffix(": ")


def _cell(value: s.Node) -> str:
    match value:
        case s.Template():
            return '"' + value.raw.replace("\n", "\\n") + '"'
        case s.TableOf():
            pairs = zip(value.keys, value.values, strict=True)
            return "{" + ", ".join(f"{_cell(member)}: {_cell(copies)}" for member, copies in pairs) + "}"
        case s.SetOf():
            return "{" + ", ".join(map(_cell, s.children(value))) + "}"
        case s.Unary():
            return f"-{_cell(value.operand)}"
        case s.Number():
            return str(value.value)
        case s.Name():
            return value.text
        case s.Word():
            return value.word
    return value.span.text


def _starts_by_key(state: s.State) -> bool:
    used = {one.text for one in s.descendants(state.initial) if isinstance(one, s.Name)} if state.initial else set()
    return any(name and name.text in used for name in state.key_names)


def _shape(value: object, *, wording: bool) -> Hashable:
    """A key to a node's meaning, and with `wording`, to its prose and strings too. An edition is just its heading."""
    if isinstance(value, s.Template):
        return " ".join(value.raw.split()) if wording else None
    if isinstance(value, s.Node):
        ignored: tuple[str, ...] = ("changes",) if wording else ("changes", "other_words")
        if not wording and isinstance(value, s.State) and not _starts_by_key(value):
            ignored += ("key_names",)
        if isinstance(value, s.Entry):
            ignored += ("where",)
        fields = (getattr(value, name) for name in s.field_names(value) if name not in ignored)
        return (type(value), *(_shape(field, wording=wording) for field in fields if not isinstance(field, Span)))
    if isinstance(value, tuple):
        return tuple(_shape(item, wording=wording) for item in value if wording or not isinstance(item, s.Say))
    return value


def _label(node: s.Node) -> str:
    match node:
        case s.Replace():
            return _label(node.replacement)
        case s.Header():
            return node.word
        case s.Remove():
            return f"remove {node.names[0].text}"
        case s.Example() | s.Term():
            return f'{type(node).__name__.lower()} "{node.title.raw}"'
        case s.Prose() if not isinstance(node, s.NamedProse):
            opening = (node.prose.raw if node.prose else "").lstrip("# \n").partition("\n")[0]
            return f'text "{" ".join(opening.split()[:6])}"'
        case s.Answer():
            values = ", ".join(one.span.text for one in node.values)
            return f"{'before' if node.is_early else 'when'} {node.event.text}" + (f"({values})" if values else "")
        case s.Look():
            return f"show {node.subject.span.text}"
        case s.TieBreak():
            return "break ties"
        case s.LowestWins():
            return "lowest score wins"
        case s.Payoff():
            return "payoff"
        case s.Result():
            return node.verdict
        case s.Phase(phase="turn"):
            return "turn"
    kind = node.phase if isinstance(node, s.Phase) else _KINDS.get(type(node), type(node).__name__.lower())
    name = name_of(node)
    return f"{kind} {name.text}" if name and name.text.isidentifier() else kind


def _written(rules: RuleSet) -> dict[Hashable, _Written]:
    found: dict[Hashable, _Written] = {}
    for item in rules.top_level:
        inner = [(item.name.text, change) for change in item.changes] if isinstance(item, s.Edition) else []
        for edition, node in [(None, item), *inner]:
            label, repeat = _label(node), 0
            while (edition, label, repeat) in found:
                repeat += 1
            if label != "language" or not repeat:
                found[edition, label, repeat] = _Written(edition, label, node)
    return found


def _lines(old: list[str], new: list[str]) -> list[str]:
    lines = [" ..." if line.startswith("@@") else line for line in unified_diff(old, new, n=1, lineterm="")]
    return lines[3:]


def _change(where: _Written, change: Change, old: list[str], new: list[str]) -> RuleChange:
    span, lines = where.node.span, _lines(old, new)
    return RuleChange(
        rule=where.label, edition=where.edition, change=change, file=span.file, line=span.line, lines=lines
    )


def _sequence(one: _Written) -> str | None:
    """Which list a declaration belongs to, where the order of the list is part of the game."""
    if isinstance(one.node, s.Result):
        return "results"
    ordered = isinstance(one.node, s.Phase | s.Ending | s.NamesKind | s.Edition)
    return one.label.rpartition(" ")[0] or one.label if ordered else None


def rule_changes(old: RuleSet, new: RuleSet) -> Iterator[RuleChange]:
    before, after = _written(old), _written(new)
    for key, one in after.items():
        if key not in before:
            yield _change(one, "added", [], one.text)
        elif _shape(before[key].node, wording=True) != _shape(one.node, wording=True):
            same = _shape(before[key].node, wording=False) == _shape(one.node, wording=False)
            yield _change(one, "reworded" if same else "changed", before[key].text, one.text)
    yield from (_change(one, "removed", one.text, []) for key, one in before.items() if key not in after)
    for sequence in dict.fromkeys(filter(None, map(_sequence, after.values()))):
        earlier, later = (
            [key for key in version if key in before and key in after and _sequence(version[key]) == sequence]
            for version in (before, after)
        )
        if moved := next((key for key, was in zip(later, earlier, strict=True) if key != was), None):
            labels = ([after[key].label for key in keys] for keys in (earlier, later))
            yield _change(after[moved], "reordered", *labels)


def setting_changes(old: RuleSet, new: RuleSet) -> Iterator[SettingChange]:
    def defaults(rules: RuleSet) -> dict[tuple[str | None, str], s.Expr]:
        nodes = ((one.edition, getattr(one.node, "replacement", one.node)) for one in _written(rules).values())
        return {(edition, node.name.text): node.value for edition, node in nodes if isinstance(node, s.Setting)}

    before, after = defaults(old), defaults(new)
    for key in after | before:
        was, now = before.get(key), after.get(key)
        if _shape(was, wording=False) != _shape(now, wording=False):
            old_text, new_text = (quoted(value.span) if value else None for value in (was, now))
            yield SettingChange(setting=key[1], edition=key[0], old=old_text, new=new_text)


def plays_the_same(old: Edition, new: Edition) -> bool:
    """Whether two editions surely play alike: true only if nothing that could affect play differs."""
    before, after = (
        [_shape(one, wording=False) for one in edition.declarations if role_of(one) in ("play", "support")]
        for edition in (old, new)
    )
    return before == after
