"""Parses one top-level declaration at a time, so that a mistake in one doesn't hide those in others."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from fuzznet_rules.language import limits, syntax
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, error
from fuzznet_rules.language.parsing import lexer
from fuzznet_rules.language.parsing.driver import Stuck, closes_bracket, read_declaration, read_formula
from fuzznet_rules.language.parsing.lexer import Line
from fuzznet_rules.language.parsing.repairs import Repairer
from fuzznet_rules.language.parsing.syntax_errors import describe
from fuzznet_rules.language.parsing.tree import TreeBuilder, attach_other_words, attach_prose
from fuzznet_rules.language.source import Source, Span


@dataclass
class Parsed:
    """The declarations that could be read, and what is wrong with the others."""

    declarations: list[syntax.TopLevel] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    unreadable: set[str] = field(default_factory=set)
    """The words of the declarations that couldn't be read, any of which may be a name that they declare."""
    tokens: int = 0


def by_declaration(lines: list[Line]) -> Iterator[list[Line]]:
    group: list[Line] = []
    for line in lines:
        if group and line.indent == 0 and not closes_bracket(line.tokens[0]):
            yield group
            group = []
        group.append(line)
    if group:
        yield group


def parse_expression(span: Span) -> syntax.Expr:
    advice = "braces hold a value to fill in; write `{{` and `}}` for plain braces"
    return _expression(span, "there is nothing between these braces", advice)


def parse_formula(source: Source) -> syntax.Expr:
    """Parses a formula that was typed as an option of a command."""
    advice = 'write a formula as in the rule files, such as "total(seat(1)) == 20", with quotes round it'
    formula = _expression(Span(source, 0, len(source.text)), "this formula is empty", advice)
    _check_size(formula)
    return formula


def _expression(span: Span, if_empty: str, advice: str) -> syntax.Expr:
    tokens = tuple(lexer.tokens(span.source, span.start, span.end))
    if not tokens:
        raise error("syntax", if_empty, span, advice)
    try:
        tree = read_formula([Line("", tokens)])
    except Stuck as stuck:
        found = describe(stuck, [Line("", tokens)], in_braces=True)
        raise error(found.code, found.message, found.span, advice) from None
    expression: syntax.Expr = TreeBuilder(span.source, parse_expression).build(tree)
    return expression


def _check_size(declaration: syntax.Node) -> None:
    """Refuses a declaration with too long a list, or too deep, since all that follows walks it by recursion."""
    level = [declaration]
    for _ in range(limits.NESTING):
        for node in level:
            for parts in (getattr(node, name) for name in _LISTS.get(type(node), ())):
                if len(parts) > limits.LIST_PARTS:
                    raise limits.too_large("this list has too many parts", limits.LIST_PARTS, parts[-1].span)
        if not (level := [child for node in level for child in syntax.children(node)]):
            return
    raise limits.too_deep(level[0].span)


_LISTS: dict[type, tuple[str, ...]] = {
    **dict.fromkeys((syntax.Quantified, syntax.For, syntax.RowsKind, syntax.Note), ("binders",)),
    **dict.fromkeys((syntax.Claim, syntax.Odds, syntax.Picture, syntax.Component, syntax.Measure), ("each",)),
    syntax.Option: ("arguments",),
    syntax.State: ("keys",),
    syntax.TieBreak: ("lines",),
}


@lru_cache(maxsize=64)
def parse(source: Source) -> Parsed:
    """Parses a file. Don't change the result: it is shared, as an editor asks about the same files again and again."""
    lines, count = lexer.lines(source, limits.TOKENS)
    parsed = Parsed(tokens=count)
    if count > limits.TOKENS:
        return parsed
    builder, repairer = TreeBuilder(source, parse_expression), Repairer()
    after_mistake = False
    for group in by_declaration(lines):
        try:
            declaration = builder.build(read_declaration(group).tree)
            _check_size(declaration)
        except Stuck as stuck:
            # A block that lost its indentation, or a paragraph without its `>`, is one mistake and not one a line.
            adjoins = after_mistake and source.text[group[0].tokens[0].span.start - 2] != "\n"
            if not (adjoins and stuck.token is group[0].tokens[0]):
                parsed.diagnostics += repairer.explain(group, stuck)
        except RulesError as problem:
            parsed.diagnostics += problem.diagnostics
        else:
            parsed.declarations.append(declaration)
            after_mistake = False
            continue
        after_mistake = True
        parsed.unreadable.update(token.text for line in group for token in line.tokens if token.kind != "symbol")
    misplaced: list[Diagnostic] = []
    parsed.declarations = attach_other_words(attach_prose(parsed.declarations), misplaced)
    parsed.diagnostics = parsed.diagnostics or misplaced  # What such a line follows may be what couldn't be read.
    return parsed
