"""What an editor asks about a name: what it is, where it is declared, and where it is used."""

import re
from collections.abc import Iterator

from fuzznet_rules.language import builtins
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language import types as t
from fuzznet_rules.language.editions import name_of
from fuzznet_rules.language.parsing.spacing import quoted
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Source, Span

_SHOWN_WHOLE = (
    s.Setting, s.NamesKind, s.SetKind, s.RowsKind, s.OrderingsKind, s.Definition, s.Score, s.Ending, s.Team,
)  # fmt: skip
_MOST_LINES = 8


def nodes(rules: RuleSet) -> Iterator[s.Node]:
    return (node for declaration in rules.top_level for node in s.descendants(declaration))


def name_at(rules: RuleSet, source: Source, offset: int) -> s.Name | None:
    """The name at the cursor, which may be just after it."""
    for declaration in (one for one in rules.top_level if one.span.source == source):
        filled_in = {one.span for one in s.descendants(declaration) if isinstance(one, s.Lattice)}
        for node in (one for one in s.descendants(declaration) if isinstance(one, s.Name)):
            is_here = node.span.source == source and node.span.start <= offset <= node.span.end
            if is_here and node.span not in filled_in:
                return node
    return None


def declaration_of(rules: RuleSet, name: s.Name) -> s.Name:
    """Where a name is declared: the name itself, if it is a declaration, a built-in name or unknown."""
    return rules.analysis.references.get(name, name)


def uses_of(rules: RuleSet, name: s.Name) -> list[Span]:
    """Where a name is used. What an edition replaces counts as the same rule."""
    references = rules.analysis.references

    def original(one: s.Name) -> s.Name:
        while one in references and references[one] is not one:
            one = references[one]
        return one

    wanted = original(name)
    found = {use.span for use in references if use.text == name.text and original(use) is wanted}
    return sorted((span for span in found if span.text == name.text), key=lambda span: (span.file, span.start))


def heading(node: s.Node) -> str:
    """The start of a rule as it is written: a short one whole, and otherwise its first line."""
    lines = node.span.text.split("\n")
    return "\n".join(lines) if isinstance(node, _SHOWN_WHOLE) and len(lines) <= _MOST_LINES else lines[0]


def builtin_heading(name: str) -> str:
    return f"{name}({', '.join(builtins.FUNCTIONS[name].parameters)})" if name in builtins.FUNCTIONS else name


def inert(prose: str) -> str:
    """Markdown that keeps its emphasis, but can hold no HTML, link or image."""
    return re.sub(r"(?<=\])[(:]", r"\\\g<0>", re.sub(r"<(?![\s=])", "&lt;", prose))


def about(rules: RuleSet, name: s.Name) -> str | None:
    """In Markdown: how the name is declared, what values it has, and its prose."""
    types = rules.analysis.types
    declared = name if any(name_of(node) is name for node in nodes(rules)) else declaration_of(rules, name)
    owner = next((node for node in nodes(rules) if _declares(node, declared)), None)
    prose = owner.prose.raw if isinstance(owner, s.Documented) and owner.prose else ""
    builtin = builtins.FUNCTIONS.get(name.text) or builtins.VALUES.get(name.text)
    if owner is None and builtin:
        prose = builtin.meaning
    type = types.get(name, types.get(declared, t.UNKNOWN))
    if owner is None and not prose and type == t.UNKNOWN:
        return None
    code = (heading(owner) if owner else builtin_heading(name.text)).replace("```", "'''")
    described = "" if type == t.UNKNOWN else f"`{name.text}` is {t.describe(type)}."
    return "\n\n".join(filter(None, [f"```fuzznet\n{code}\n```", described, inert(prose)]))


def _declares(node: s.Node, name: s.Name) -> bool:
    if isinstance(node, s.NamesKind) and (name in node.members or (node.lattice and name.span == node.lattice.span)):
        return True
    return (
        node.name if isinstance(node, s.Binder | s.Parameter | s.Let | s.Option | s.Deal) else name_of(node)
    ) is name


def parts(node: s.Node) -> Iterator[tuple[s.Node, s.Name | s.Template]]:
    """For an outline: the nearest things inside `node` that have a name or a title, each with it."""
    for child in s.children(node):
        if label := label_of(child):
            yield child, label
        else:
            yield from parts(child)


def label_of(node: s.Node) -> s.Name | s.Template | None:
    if isinstance(node, s.Answer):
        values = ", ".join(quoted(one.span) for one in node.values)
        words = f"{'before' if node.is_early else 'when'} {node.event.text}{f'({values})' if values else ''}"
        return s.Name(node.event.span, words)
    if isinstance(node, s.Look):
        return s.Name(node.subject.span, f"show {node.subject.span.text}")
    return node.title if isinstance(node, s.Example | s.Term) else name_of(node)
