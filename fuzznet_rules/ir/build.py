"""Constructors for IR expressions. They share equal nodes, work out intervals and fold constants, and never fold away
a fault."""

from collections.abc import Callable, Iterable, Mapping
from itertools import count
from operator import attrgetter
from typing import Any, Literal, TypeVar, assert_never, cast
from weakref import WeakValueDictionary

from fuzznet_rules.ir.domains import Domain
from fuzznet_rules.ir.expressions import (
    All,
    Array,
    Binary,
    Checked,
    Const,
    Expr,
    Fold,
    FoldOperator,
    Graph,
    If,
    Linked,
    Load,
    Lookup,
    Named,
    Node,
    Not,
    Operator,
    Search,
    Site,
    Some,
    Steps,
    Sum,
    Trail,
    Var,
    apply,
    is_linked,
    operands,
)
from fuzznet_rules.ir.interpret import evaluate

N = TypeVar("N", bound=Node)
_NO_VARIABLES: frozenset[Var] = frozenset()
_shared: WeakValueDictionary[tuple[object, ...], Node] = WeakValueDictionary()
_constants: dict[int, Const] = {}
_numbers = count()
_WIDEST_GAPS = 1024
"""A domain with gaps that spans more than this is searched, and not looked up in a table."""
_MOST_WORK_AT_ONCE = 1_000_000
"""A fold over constants that takes more than this is left for the engine."""
_FAULTS = attrgetter("faults")


def _make(shape: type[N], low: int, high: int, below: tuple[Expr, ...], *fields: Any) -> N | Const:
    key = (shape, low, high, *fields)
    if (known := _shared.get(key)) is not None:
        return cast(N, known)
    size, work, depth, faults, reads, variables = 1, 1, 0, shape is Checked, shape is Load, _NO_VARIABLES
    for node in below:
        size += node.size
        work += node.work
        if node.depth > depth:
            depth = node.depth
        faults |= node.faults
        reads |= node.reads
        if node.variables:
            variables = variables | node.variables if variables else node.variables
    if low == high and not faults:
        return const(low)
    if shape is Fold:
        var, body = fields[1:3]
        work, variables = work + (var.high - var.low) * body.work, variables - var.variables
    elif issubclass(shape, Search):
        graph, bound = fields[:2]
        tries = sum(map(len, graph)) or (bound[1].high + 1) ** 2
        work, variables = 1 + work * max(tries, 2), variables.difference(bound)
    made = _shared[key] = shape(low, high, size, work, depth + 1, faults, reads, variables, *fields)
    return made


def const(value: int) -> Const:
    known = _constants.get(value)
    if known is None:
        value = int(value)
        known = _constants[value] = Const(value, value, 1, 1, 0, False, False, _NO_VARIABLES, value)
    return known


FALSE: Const = const(0)
TRUE: Const = const(1)


def variable(name: str, low: int, high: int) -> Var:
    made = Var(low, high, 1, 1, 0, False, False, _NO_VARIABLES, name, next(_numbers))
    object.__setattr__(made, "variables", frozenset([made]))
    return made


def load(array: Array, index: Expr = FALSE) -> Expr:
    assert index.low >= 0 and index.high < array.size
    return _make(Load, array.domain.low, array.domain.high, (index,), array, index)


def lookup(table: tuple[int, ...], index: Expr) -> Expr:
    assert index.low >= 0 and index.high < len(table)
    if isinstance(index, Const):
        return const(table[index.value])
    if isinstance(index, Lookup):
        inner = range(index.low, index.high + 1)
        return lookup(tuple(table[entry] if entry in inner else 0 for entry in index.table), index.index)
    scaled, start = (index.terms[0], index.constant) if isinstance(index, Sum) and not index.terms[1:] else (index, 0)
    if isinstance(scaled, Binary) and scaled.operator == "mul" and isinstance(scaled.right, Const):
        values = range(scaled.left.low, scaled.left.high + 1)
        column = tuple(table[start + value * scaled.right.value] for value in values)
        return lookup(column, shift(scaled.left, -scaled.left.low))
    part = table[index.low : index.high + 1]
    if all(entry == part[0] + step for step, entry in enumerate(part)):
        return shift(index, part[0] - index.low)
    return _make(Lookup, min(part), max(part), (index,), table, index)


def total(terms: Iterable[Expr], constant: int = 0) -> Expr:
    """The sum of `terms` and `constant`. Longer sums among them stay whole, so one used twice is worked out once."""
    kept: list[Expr] = []
    for term in terms:
        if isinstance(term, Const):
            constant += term.value
        elif isinstance(term, Sum) and len(term.terms) == 1:
            kept.append(term.terms[0])
            constant += term.constant
        else:
            kept.append(term)
    if not kept:
        return const(constant)
    if len(kept) == 1 and not constant:
        return kept[0]
    below = tuple(kept)
    low, high = sum(term.low for term in below), sum(term.high for term in below)
    return _make(Sum, low + constant, high + constant, below, below, constant)


def flat_total(terms: Iterable[Expr]) -> Expr:
    """The sum of `terms`, with any that is a sum taken apart."""
    parts = ((*one.terms, const(one.constant)) if isinstance(one, Sum) else (one,) for one in terms)
    return total(term for part in parts for term in part)


def shift(operand: Expr, by: int) -> Expr:
    return const(operand.value + by) if isinstance(operand, Const) else total((operand,), by)


def scale(operand: Expr, by: int) -> Expr:
    if isinstance(operand, Sum) and len(operand.terms) == 1:
        return shift(scale(operand.terms[0], by), operand.constant * by)
    return binary("mul", operand, const(by))


def subtract(left: Expr, right: Expr) -> Expr:
    return total((left, scale(right, -1)))


def _bounds(operator: Operator, left: Expr, right: Expr) -> tuple[int, int]:
    match operator:
        case "mul" | "min" | "max" | "lt" | "le":
            corners = [apply(operator, a, b) for a in (left.low, left.high) for b in (right.low, right.high)]
        case "div":
            divisors = [d for d in (right.low, -1, 0, 1, right.high) if right.low <= d <= right.high]
            corners = [apply(operator, a, b) for a in (left.low, left.high) for b in divisors]
        case "mod":
            corners = [min(0, right.low + 1), max(0, right.high - 1)]
        case "eq":
            corners = [0] if left.high < right.low or right.high < left.low else [0, 1]
        case "bit":
            assert left.low >= 0 and right.low >= 0 and right.high < 63
            corners = [0, 1]
        case _:
            assert_never(operator)
    return min(corners), max(corners)


def _whole_rows(index: Sum, width: int) -> Expr | None:
    """`(row * width + place) div width` without the place, if that always lies in the same row."""
    for at, term in enumerate(index.terms if width > 1 and not index.faults else ()):
        if isinstance(term, Binary) and term.operator == "mul" and term.right is const(width):
            place = total((*index.terms[:at], *index.terms[at + 1 :]), index.constant)
            if place.low // width == place.high // width:
                return shift(term.left, place.low // width)
    return None


def binary(operator: Operator, left: Expr, right: Expr) -> Expr:
    if isinstance(left, Const):
        if isinstance(right, Const):
            return const(apply(operator, left.value, right.value))
        if operator in ("mul", "eq", "min", "max"):
            left, right = right, left
    if operator in ("mul", "div") and right is TRUE:
        return left
    if operator == "div" and type(left) is Sum and type(right) is Const and (whole := _whole_rows(left, right.value)):
        return whole
    if left is right and operator in ("eq", "le", "lt") and not left.faults:
        return const(operator != "lt")
    if operator == "eq" and (left.low, left.high) == (0, 1) and right in (TRUE, FALSE):
        return left if right is TRUE else negate(left)
    return _make(Binary, *_bounds(operator, left, right), (left, right), operator, left, right)


def equal(left: Expr, right: Expr) -> Expr:
    return binary("eq", left, right)


def less(left: Expr, right: Expr) -> Expr:
    return binary("lt", left, right)


def at_most(left: Expr, right: Expr) -> Expr:
    return binary("le", left, right)


def negate(operand: Expr) -> Expr:
    if isinstance(operand, Not):
        return operand.operand
    return _make(Not, 1 - operand.high, 1 - operand.low, (operand,), operand)


def _junction(shape: type[All] | type[Some], parts: Iterable[Expr], decisive: Const) -> Expr:
    kept: dict[Expr, None] = {}
    for part in parts:
        if type(part) is Const:
            if part is not decisive:
                continue
            if not any(map(_FAULTS, kept)):
                return decisive
            kept[part] = None
            break
        if type(part) is shape:
            kept.update(dict.fromkeys(part.parts))
            if decisive in kept:
                break
        else:
            kept[part] = None
    below = tuple(kept)
    if len(below) < 2:
        return below[0] if below else const(1 - decisive.value)
    low, high = (decisive.value, decisive.value) if decisive in kept else (0, 1)
    return cast(Expr, _make(shape, low, high, below, below))


def every(parts: Iterable[Expr]) -> Expr:
    """Whether all of `parts` hold. It stops drawing on them at the first that is constantly false."""
    return _junction(All, parts, FALSE)


def some(parts: Iterable[Expr]) -> Expr:
    return _junction(Some, parts, TRUE)


def implies(condition: Expr, consequence: Expr) -> Expr:
    return some((negate(condition), consequence))


def choose(condition: Expr, then: Expr, otherwise: Expr) -> Expr:
    if isinstance(condition, Const):
        return then if condition.value else otherwise
    if then is otherwise and not condition.faults:
        return then
    if then is TRUE and otherwise is FALSE:
        return condition
    if then is FALSE and otherwise is TRUE:
        return negate(condition)
    low, high = min(then.low, otherwise.low), max(then.high, otherwise.high)
    return _make(If, low, high, (condition, then, otherwise), condition, then, otherwise)


def checked(operand: Expr, low: int, high: int, site: Site) -> Expr:
    assert low <= high
    if low <= operand.low and operand.high <= high:
        return operand
    if operand.low <= high and low <= operand.high:
        low, high = max(low, operand.low), min(high, operand.high)
    return _make(Checked, low, high, (operand,), operand, site)


def fail(site: Site, like: int) -> Expr:
    """An expression that always faults. Its interval is `like`, so that it doesn't widen its neighbours'."""
    return checked(const(like - 1), like, like, site)


def named(operand: Expr) -> Expr:
    return _make(Named, operand.low, operand.high, (operand,), operand)


def linked(onward: Graph, is_open: tuple[Expr, ...]) -> Expr:
    low, high = (is_linked(onward, ends) for ends in ([one.low for one in is_open], [one.high for one in is_open]))
    return _make(Linked, low, high, is_open, onward, is_open)


def extreme(operator: Literal["min", "max"], values: list[Expr]) -> Expr:
    while len(values) > 1:
        paired = [binary(operator, left, right) for left, right in zip(values[::2], values[1::2], strict=False)]
        values = paired + values[2 * len(paired) :]
    return values[0]


def fold(operator: FoldOperator, var: Var, body: Expr, ends: tuple[Expr, Expr] | None = None) -> Expr:
    values = var.high - var.low + 1
    if values == 1 or var not in body.variables:
        body = substitute(body, {var: const(var.low)})
        if operator == "first":
            return choose(body, const(var.low), const(var.high + 1))
        return scale(body, values) if operator == "sum" else body
    first, last = ends or (const(var.low), const(var.high))
    ends = clamp(first, var.low, var.high + 1), clamp(last, var.low - 1, var.high)
    times = values if operator == "sum" else 1
    low, high = (var.low, var.high + 1) if operator == "first" else (times * body.low, times * body.high)
    made = _make(Fold, low, high, (*ends, body), operator, var, body, ends)
    is_known = not (made.reads or made.faults or made.variables) and made.work <= _MOST_WORK_AT_ONCE
    return const(evaluate(made, ())) if is_known else made


def search(shape: type[Steps] | type[Trail], graph: Graph, bound: tuple[Var, Var], parts: tuple[Expr, Expr]) -> Expr:
    """The variables in `bound` count from 0, and no other search or fold has them."""
    most = max(bound[1].high, 1) if shape is Steps else max(len(graph) * parts[0].high, 1)
    made: Expr = _make(shape, 0, most, parts, graph, bound, parts)
    is_known = not (made.reads or made.faults or made.variables) and made.work <= _MOST_WORK_AT_ONCE
    return const(evaluate(made, ())) if is_known else made


def clamp(operand: Expr, low: int, high: int) -> Expr:
    if operand.low < low:
        operand = binary("max", operand, const(low))
    return binary("min", operand, const(high)) if operand.high > high else operand


def place(domain: Domain, value: Expr) -> Expr:
    """Where `value` stands in `domain`, from 0. The result is outside `0..len(domain) - 1` if it isn't there."""
    if domain.gapless:
        return shift(value, -domain.low)
    if isinstance(value, Const):
        return const(domain.find(value.value))
    if domain.high - domain.low > max(_WIDEST_GAPS, 8 * len(domain)):
        return _search(domain, value, 0, len(domain) - 1)
    return lookup((-1, *domain.places, -1), clamp(shift(value, 1 - domain.low), 0, len(domain.places) + 1))


def _search(domain: Domain, value: Expr, first: int, last: int) -> Expr:
    if first == last:
        return choose(equal(value, const(domain.values[first])), const(first), const(-1))
    middle = (first + last) // 2
    below = at_most(value, const(domain.values[middle]))
    return choose(below, _search(domain, value, first, middle), _search(domain, value, middle + 1, last))


def member(domain: Domain, value: Expr) -> Expr:
    at = place(domain, value)
    return every((at_most(FALSE, at), less(at, const(len(domain)))))


def nth(domain: Domain, index: Expr) -> Expr:
    return shift(index, domain.low) if domain.gapless else lookup(tuple(domain.values), index)


def rewrite(root: Expr, visit: Callable[[Expr], Expr]) -> Expr:
    """`root` with each operand replaced by `visit(operand)`, folded again."""
    match root:
        case Const() | Var():
            return root
        case Load():
            return load(root.array, clamp(visit(root.index), root.index.low, root.index.high))
        case Lookup():
            return lookup(root.table, clamp(visit(root.index), root.index.low, root.index.high))
        case Sum():
            return total(map(visit, root.terms), root.constant)
        case Binary():
            return binary(root.operator, visit(root.left), visit(root.right))
        case Not():
            return negate(visit(root.operand))
        case All():
            return every(map(visit, root.parts))
        case Some():
            return some(map(visit, root.parts))
        case If():
            return choose(visit(root.condition), visit(root.then), visit(root.otherwise))
        case Checked():
            return checked(visit(root.operand), root.low, root.high, root.site)
        case Named():
            return named(visit(root.operand))
        case Linked():
            return linked(root.onward, tuple(map(visit, root.open)))
        case Fold(ends=(first, last)):
            return fold(root.operator, root.var, visit(root.body), (visit(first), visit(last)))
        case Steps() | Trail():
            return search(type(root), root.graph, root.bound, (visit(root.parts[0]), visit(root.parts[1])))
        case _:
            assert_never(root)


def without_faults(root: Expr, done: dict[Expr, Expr] | None = None) -> Expr:
    """The same value wherever `root` doesn't fault, with each range check turned into a clamp."""
    done = {} if done is None else done
    if root.faults and root not in done:
        if isinstance(root, Checked):
            done[root] = clamp(without_faults(root.operand, done), root.low, root.high)
        else:
            done[root] = rewrite(root, lambda operand: without_faults(operand, done))
    return done.get(root, root)


def succeeds(root: Expr) -> Expr:
    """Whether `root` can be worked out without a fault. This never faults itself."""
    safe, done = dict[Expr, Expr](), dict[Expr, Expr]()

    def in_turn(parts: tuple[Expr, ...], *, stops_at: bool) -> Expr:
        if len(parts) < 2:
            return every(map(visit, parts))
        first, rest = parts[: len(parts) // 2], parts[len(parts) // 2 :]
        values = [without_faults(part, safe) for part in first]
        stopped = some(values) if stops_at else negate(every(values))
        return every((in_turn(first, stops_at=stops_at), some((stopped, in_turn(rest, stops_at=stops_at)))))

    def visit(node: Expr) -> Expr:
        if node.faults and node not in done:
            if isinstance(node, Checked):
                value = without_faults(node.operand, safe)
                inside = at_most(const(node.low), value), at_most(value, const(node.high))
                done[node] = every((visit(node.operand), *inside))
            elif isinstance(node, All | Some):
                done[node] = in_turn(node.parts, stops_at=isinstance(node, Some))
            elif isinstance(node, Fold):
                bad = fold("first", node.var, negate(visit(node.body)), node.ends)
                done[node] = less(const(node.var.high), bad)
                if node.operator in ("every", "some", "first"):
                    value = without_faults(node.body, safe)
                    found = fold("first", node.var, negate(value) if node.operator == "every" else value, node.ends)
                    done[node] = some((done[node], less(found, bad)))
            elif isinstance(node, Search):  # Even for the steps that the search wouldn't come to.
                done[node] = fold("every", node.bound[0], fold("every", node.bound[1], every(map(visit, node.parts))))
            elif isinstance(node, If):
                taken = choose(without_faults(node.condition, safe), visit(node.then), visit(node.otherwise))
                done[node] = every((visit(node.condition), taken))
            else:
                done[node] = every(map(visit, operands(node)))
        return done.get(node, TRUE)

    return visit(root)


def substitute(root: Expr, values: Mapping[Var, Expr]) -> Expr:
    """`root` with variables replaced by `values`. Each replacement must lie within its variable's interval."""
    done: dict[Expr, Expr] = {var: value for var, value in values.items()}  # noqa: C416 - widens the key type

    def visit(node: Expr) -> Expr:
        if node.variables.isdisjoint(values):
            return node
        if node not in done:
            own = (node.var,) if type(node) is Fold else node.bound if isinstance(node, Search) else ()
            is_hiding = any(var in values for var in own)
            others = {var: value for var, value in values.items() if var in node.variables} if is_hiding else None
            done[node] = substitute(node, others) if others else rewrite(node, visit)
        return done[node]

    return visit(root)


def replaced(root: Expr, done: dict[Expr, Expr]) -> Expr:
    """`root` with each node that is in `done` replaced, by one that lies within its interval. It adds to `done`."""
    if root not in done:
        done[root] = rewrite(root, lambda operand: replaced(operand, done))
    return done[root]
