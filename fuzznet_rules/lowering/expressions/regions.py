"""Lowers `region`, `distance` and `longest_trail` to searches."""

from collections.abc import Callable

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import Domain
from fuzznet_rules.ir.expressions import Expr, Graph, Site, Steps, Trail
from fuzznet_rules.ir.searches import GOAL, OPEN
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.expressions.connection import completed, fixed_links, leads_to, let_named
from fuzznet_rules.lowering.expressions.evaluator import Env
from fuzznet_rules.lowering.expressions.values import (
    Members,
    Scalar,
    Value,
    as_members,
    fixed,
    known_place,
    union,
    within,
)


def _check_size(spaces: Domain, span: Span) -> None:
    if len(spaces) > limits.SPACES:
        raise limits.too_large("there are too many spaces to look through", limits.SPACES, span)


def _steps(
    declared: Declarations, call: s.Call, env: Env, spaces: Domain, start: Expr, is_goal: Callable[[Expr], Expr]
) -> Expr:
    """The fewest steps from `start`, which is one of the spaces, to a goal; or 0."""
    x, relation = declared.x, call.arguments[-1]
    _check_size(spaces, call.span)
    bound = build.variable("here", 0, len(spaces) - 1), build.variable("there", 0, len(spaces) - 1)
    there = build.nth(spaces, bound[1])
    is_open, graph = x.members(call.arguments[-2], env).has(there), Graph()
    if (links := fixed_links(declared, relation, spaces, env)) is not None:
        onward: list[list[int]] = [[] for _ in spaces.values]
        for first, second in links:
            onward[spaces.find(first)].append(spaces.find(second))
        graph = tuple(map(tuple, onward))
    else:
        is_open = build.every((is_open, leads_to(x, relation, spaces, bound, env)))
    step = build.choose(is_open, build.choose(is_goal(there), build.const(GOAL), build.const(OPEN)), build.FALSE)
    return build.search(Steps, graph, bound, (known_place(spaces, start), step))


def region(declared: Declarations, call: s.Call, env: Env) -> Members:
    start, through = declared.x.expr(call.arguments[0], env), declared.x.members(call.arguments[1], env)
    spaces = through.universe
    if not len(spaces):
        return through

    def finds(is_goal: Callable[[Expr], Expr]) -> Expr:
        first = build.nth(spaces, known_place(spaces, start))
        further = build.less(build.FALSE, _steps(declared, call, env, spaces, start, is_goal))
        return build.every((through.has(start), build.some((is_goal(first), further))))

    def holds(space: Expr) -> Expr:
        return build.every((through.known(space), finds(lambda other: build.equal(other, space))))

    return Members(spaces, holds, finds=finds)


def distance(declared: Declarations, call: s.Call, env: Env) -> Expr:
    x, written = declared.x, call.arguments[0]
    start, (ends, through) = x.scalar(written, env), (x.members(one, env) for one in call.arguments[1:3])
    lowest = max(start.expr.low, 1) if start.sort.family in ("name", "row", "player") else start.expr.low
    spaces = union([through.universe, Domain(start.sort, range(lowest, max(start.expr.high, lowest) + 1))], call.span)
    first = within(spaces, start.expr, "the start", written.span)
    steps = _steps(declared, call, env, spaces, first, ends.has)
    return build.choose(
        ends.has(first), build.FALSE, build.choose(build.less(build.FALSE, steps), steps, build.const(-1))
    )


def _of_each(declared: Declarations, written: s.Expr, item: Scalar, env: Env) -> Value:
    """What a number, an attribute or a `let` of one value gives for an item."""
    x, name = declared.x, written.span.text
    if isinstance(written, s.Number):
        return x.value(written, env)
    if let_named(x, written):
        return completed(x, written, [item], env)
    return declared.attributes.of(name).get(item.expr, written.span)


def longest_trail(declared: Declarations, call: s.Call, env: Env) -> Expr:
    x, (_, ends, _, written_length) = declared.x, call.arguments
    usable, through = (x.members(one, env) for one in call.arguments[::2])
    links = usable.universe
    if not len(links):
        return build.FALSE
    if len(links) > limits.LINKS:
        raise limits.too_large("there are too many links to look through", limits.LINKS, call.span)
    pairs = [
        fixed(as_members(_of_each(declared, ends, Scalar(build.const(one), links.sort), env), ends.span), ends.span)
        for one in links.values
    ]
    if odd := [(one, pair) for one, pair in zip(links.values, pairs, strict=True) if len(pair) != 2]:
        raise error(
            "wrong-size", f"{links.sort.words(odd[0][0])} should have 2 ends, and has {len(odd[0][1])}", ends.span
        )
    points = union(pairs, call.span)
    bound = build.variable("link", 0, len(links) - 1), build.variable("point", 0, len(points) - 1)
    length = _of_each(declared, written_length, Scalar(link := build.nth(links, bound[0]), links.sort), env)
    assert isinstance(length, Scalar)
    site = Site("range", "a link can't have a length of {value}", written_length.span)
    counted = build.choose(
        usable.known(link), build.checked(length.expr, 1, max(length.expr.high, 1), site), build.FALSE
    )
    graph = tuple(tuple(map(points.find, pair.values)) for pair in pairs)
    return build.search(Trail, graph, bound, (counted, through.has(build.nth(points, bound[1]))))
