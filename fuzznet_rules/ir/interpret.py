"""Evaluates the IR directly. It serves for what is worked out once (text, pictures, given positions), and as the plain
statement of what expressions mean."""

from collections.abc import Callable, Mapping, MutableSequence, Sequence
from typing import assert_never

from fuzznet_rules.ir import expressions as e
from fuzznet_rules.ir.domains import Sort
from fuzznet_rules.ir.statements import Bind, Body, Choose, Leave, Loop, Scope, Shown, Store, Text, When
from fuzznet_rules.language.phrases import listed, spoken


class RuleFault(Exception):
    """The rules broke their own limits in play."""

    def __init__(self, site: e.Site, value: int) -> None:
        super().__init__(site, value)
        self.site = site
        self.value = value

    @property
    def file(self) -> str:
        return self.site.span.file

    @property
    def line(self) -> int:
        return self.site.span.line

    def __str__(self) -> str:
        return f"{self.site.span}: {self.site.describe(self.value)}"


def evaluate(root: e.Expr, cells: Sequence[int], variables: Mapping[e.Var, int] | None = None) -> int:
    done: dict[e.Expr, int] = {}

    def value(node: e.Expr) -> int:
        if node not in done:
            done[node] = work_out(node)
        return done[node]

    def work_out(node: e.Expr) -> int:
        match node:
            case e.Const():
                return node.value
            case e.Load():
                return cells[node.array.base + value(node.index)]
            case e.Var():
                return (variables or {})[node]
            case e.Lookup():
                return node.table[value(node.index)]
            case e.Sum():
                return sum(map(value, node.terms), node.constant)
            case e.Binary():
                return e.apply(node.operator, value(node.left), value(node.right))
            case e.Not():
                return 1 - value(node.operand)
            case e.All():
                return int(all(map(value, node.parts)))
            case e.Some():
                return int(any(map(value, node.parts)))
            case e.If():
                return value(node.then if value(node.condition) else node.otherwise)
            case e.Checked():
                found = value(node.operand)
                if not node.low <= found <= node.high:
                    raise RuleFault(node.site, found)
                return found
            case e.Named():
                return value(node.operand)
            case e.Linked():
                return e.is_linked(node.onward, [value(one) for one in node.open])
            case _:
                assert_never(node)

    return int(value(root))


def execute(body: Body, cells: MutableSequence[int], variables: dict[e.Var, int]) -> int | None:
    """Runs statements that have no choice among them. Returns the label that is being left, if any."""
    for statement in body:
        leaving = None
        match statement:
            case Store():
                index = evaluate(statement.index, cells, variables)
                cells[statement.array.base + index] = evaluate(statement.value, cells, variables)
            case Bind():
                variables[statement.var] = evaluate(statement.value, cells, variables)
            case When():
                holds = evaluate(statement.condition, cells, variables)
                leaving = execute(statement.then if holds else statement.otherwise, cells, variables)
            case Loop():
                for variables[statement.var] in range(statement.var.high + 1):  # noqa: B020
                    if (leaving := execute(statement.body, cells, variables)) is not None:
                        break
            case Scope():
                leaving = execute(statement.body, cells, variables)
                leaving = None if leaving == statement.label else leaving
            case Leave():
                leaving = statement.label
            case Choose():
                raise AssertionError("a choice needs an engine")
            case _:
                assert_never(statement)
        if leaving is not None:
            return leaving
    return None


def _filled(
    text: Text, cells: Sequence[int], variables: Mapping[e.Var, int] | None, how: Callable[[Sort, int], str]
) -> str:
    def shown(part: Shown) -> str:
        present = (item for condition, item in part.items if evaluate(condition, cells, variables))
        return listed(how(part.sort, evaluate(item, cells, variables)) for item in present)

    return "".join(part if isinstance(part, str) else shown(part) for part in text)


def write(text: Text, cells: Sequence[int] = (), variables: Mapping[e.Var, int] | None = None) -> str:
    """The text with its values filled in, in words for a designer."""
    return _filled(text, cells, variables, Sort.words)


def tell(text: Text, cells: Sequence[int] = (), variables: Mapping[e.Var, int] | None = None) -> str:
    """The text with its values filled in, in words for players."""
    return _filled(text, cells, variables, Sort.spoken)


def with_spaces(text: Text) -> Text:
    """The text with the names in its own words as they are spoken. Its values are left as they are."""
    return tuple(spoken(part) if isinstance(part, str) else part for part in text)
