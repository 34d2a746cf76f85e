"""Lists the small edits that can be made to the rules of play. Claims, examples and prose are never edited, nor is
anything that only they use."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.roles import role_of
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Source, Span

_OPERATORS = {
    "==": ["!="], "!=": ["=="], "<": ["<=", ">="], "<=": ["<", ">"], ">": [">=", "<="], ">=": [">", "<"],
    "in": ["not in"], "not in": ["in"], "and": ["or"], "or": ["and"], "+": ["-"], "-": ["+"], "*": ["+"], "/": ["*"],
}  # fmt: skip
_QUANTIFIERS = {"every": "some", "some": "every", "no": "some", "largest": "smallest", "smallest": "largest"}
_SIMPLE = s.Assign | s.Include | s.Do | s.MoveCard | s.Refill | s.NextTurn | s.Control | s.Remember | s.Lay
_ABOUT_CARDS_AND_SEATS = s.PileStatement | s.Show | s.Reseat | s.ReversePlay


@dataclass(frozen=True)
class Edit:
    span: Span
    replacement: str
    description: str

    def applied_to(self, sources: tuple[Source, ...]) -> list[Source]:
        span, old = self.span, self.span.source
        new = replace(old, text=old.text[: span.start] + self.replacement + old.text[span.end :])
        return [new if source == old else source for source in sources]


def _code(node: s.Node) -> Iterator[s.Node]:
    """The node and all under it, but for prose and messages."""
    if not isinstance(node, s.Template):
        yield node
        for child in s.children(node):
            yield from _code(child)


def _in_play(edition: Edition) -> Iterator[s.Node]:
    waiting: list[s.Node] = [one for one in edition.declarations if role_of(one) == "play"]
    seen, support = set(waiting), [one for one in edition.declarations if role_of(one) == "support"]
    while waiting:
        for node in _code(waiting.pop()):
            yield node
            used = edition.rules.get(node.text) if isinstance(node, s.Name) else None
            if used in support and used not in seen:
                seen.add(used)
                waiting.append(used)


def _short(span: Span) -> str:
    text = " ".join(span.text.split())
    return f"`{text if len(text) <= 70 else text[:67] + '...'}`"


def _change(span: Span, new: str, within: s.Node | None = None) -> Edit:
    return Edit(span, new, f"{_short(span)} becomes `{new}`" + (f" in {_short(within.span)}" if within else ""))


def _edits(node: s.Node) -> Iterator[Edit]:
    span = node.span
    match node:
        case s.Binary():
            yield from (_change(node.operator_span, new, node) for new in _OPERATORS.get(node.operator, ()))
        case s.Number() if span.text == str(node.value):
            yield from (_change(span, str(node.value + step)) for step in (1, -1))
        case s.Word(word="true" | "false"):
            yield _change(span, "false" if node.word == "true" else "true")
        case s.Unary(operator="not"):
            yield Edit(
                Span(span.source, span.start, span.start + len("not")), "", f"`not` is dropped from {_short(span)}"
            )
        case s.Quantified() if node.quantifier in _QUANTIFIERS:
            word = Span(span.source, span.start, span.start + len(node.quantifier))
            yield _change(word, _QUANTIFIERS[node.quantifier], node)
        case s.Require():
            yield Edit(node.condition.span, "true", f"the requirement {_short(node.condition.span)} is dropped")
        case s.Wire() if len(node.ends) > 1:
            ends = Span(span.source, node.ends[0].span.start, node.ends[-1].span.end)
            for cut in node.ends:
                kept = ", ".join(end.text for end in node.ends if end is not cut)
                yield Edit(ends, kept, f"the line from {node.start.text} to {cut.text} is cut")
        case s.Control(word="do nothing"):
            pass
        case _ if isinstance(node, _SIMPLE | _ABOUT_CARDS_AND_SEATS):
            yield Edit(span, "do nothing", f"the statement {_short(span)} is dropped")


def all_edits(rules: RuleSet) -> list[Edit]:
    """Every edit, in the order of the files. A number in a list is edited, and its place in the list is not."""
    nodes = dict.fromkeys(node for edition in rules.editions.values() for node in _in_play(edition))
    places = {
        key for node in nodes if isinstance(node, s.TableOf) and node.span.text.startswith("[") for key in node.keys
    }
    edits = dict.fromkeys(edit for node in nodes if node not in places for edit in _edits(node))
    return sorted(edits, key=lambda edit: (edit.span.file, edit.span.start, edit.replacement))
