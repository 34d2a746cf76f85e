"""The IR's expressions: a shared graph over integers, with no side effects, whose only loops are folds and searches.

Flags are 0 and 1. Every node's value lies in `low..high`, so indexes are in bounds and nothing overflows 64 bits.
Only `Checked` can fault. Operands are evaluated left to right; `All`, `Some` and `If` evaluate only what they need.
A node whose `faults` is false may be evaluated early, twice or not at all. Build nodes with `ir.build`, which shares
equal nodes, so they compare by identity.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, TypeAlias, assert_never

from fuzznet_rules.ir.domains import Domain
from fuzznet_rules.language.source import Span
from fuzznet_rules.language.syntax import SeenBy
from fuzznet_rules.language.syntax import node as tree_node

FaultKind: TypeAlias = Literal["range", "division", "weight", "no_move", "discard", "pile", "mark", "limit"]
"""A `limit` is the engine's and not the game's, so no proof has to rule it out."""
Operator: TypeAlias = Literal["mul", "div", "mod", "min", "max", "eq", "lt", "le", "bit"]
"""`div` rounds down, `mod` takes the divisor's sign, and both give 0 for 0. `bit` is `(left >> right) & 1`."""
FoldOperator: TypeAlias = Literal["every", "some", "first", "sum", "min", "max"]
Role: TypeAlias = Literal["state", "system", "note", "trace"]
"""Declared state; the turn order and ending; a claim's notes; what claims may see of the last turn."""


Shape: TypeAlias = Literal["values", "set", "deck", "pile", "order"]
"""How an array's last axis reads: as keys, as members, as cards that each lie in one of `PILES`, or as in a `Pile`."""


@dataclass(frozen=True, slots=True)
class Site:
    """A place where the rules can fault. `{value}` in the message stands for the offending value."""

    kind: FaultKind
    message: str
    span: Span
    cards: tuple[Domain, Domain] | None = None
    """A deck's cards and its piles. With them, the complement of the value counts through each card in each pile."""
    among: Domain | None = None
    """The values that a fault can name. With them, the complement of the value is the place of one of them."""

    def describe(self, value: int) -> str:
        if self.among:
            return self.message.replace("{value}", self.among.sort.words(self.among.values[~value]))
        if self.cards:
            places = zip(self.cards, divmod(~value, len(self.cards[1])), strict=True)
            card, pile = (domain.sort.words(domain.values[place]) for domain, place in places)
            return self.message.replace("{value}", f"the card {card} is {pile}")
        return self.message.replace("{value}", str(value))


@dataclass(frozen=True, slots=True, eq=False)
class Array:
    """Cells `base` onwards of a position: one for each combination of `axes`, the last axis changing fastest."""

    name: str
    base: int
    axes: tuple[Domain, ...]
    domain: Domain
    initial: tuple[int, ...]
    role: Role
    shape: Shape = "values"
    reset: Literal["turn", "round"] | None = None
    seen_by: SeenBy = "all"
    """Who sees the cells. For `owner` and `others`, the first axis is the seats."""

    @property
    def is_in_play(self) -> bool:
        """Whether the array is part of play. Notes and traces are for claims alone."""
        return self.role in ("state", "system")

    @property
    def cells(self) -> slice:
        return slice(self.base, self.base + self.size)

    @property
    def size(self) -> int:
        return len(self.initial)


@tree_node
class Node:
    low: int
    high: int
    size: int
    """Nodes in this expression, written out as a tree, with the body of a fold counted once."""
    work: int
    """Like `size`, with the body of a fold counted for each value."""
    depth: int
    faults: bool
    reads: bool
    """Whether the expression reads the position."""
    variables: "frozenset[Var]"
    """The variables that it takes from outside itself."""

    @property
    def loops(self) -> bool:
        """Whether the expression holds a fold."""
        return self.work > self.size


@tree_node
class Const(Node):
    value: int


@tree_node
class Var(Node):
    """A local of set-up or a turn: a move's argument, a loop's counter, or a `let`."""

    name: str
    number: int


@tree_node
class Load(Node):
    array: Array
    index: "Expr"


@tree_node
class Lookup(Node):
    table: tuple[int, ...]
    index: "Expr"


@tree_node
class Sum(Node):
    terms: "tuple[Expr, ...]"
    constant: int


@tree_node
class Binary(Node):
    operator: Operator
    left: "Expr"
    right: "Expr"


@tree_node
class Not(Node):
    operand: "Expr"


@tree_node
class All(Node):
    parts: "tuple[Expr, ...]"


@tree_node
class Some(Node):
    parts: "tuple[Expr, ...]"


@tree_node
class If(Node):
    condition: "Expr"
    then: "Expr"
    otherwise: "Expr"


@tree_node
class Checked(Node):
    """`operand`, or a fault at `site` if it lies outside this node's `low..high`."""

    operand: "Expr"
    site: Site


@tree_node
class Named(Node):
    """`operand`, marked as a quantity with a name of its own, which a proof may treat as one unknown."""

    operand: "Expr"


@tree_node
class Linked(Node):
    """Whether a path leads from point 0 to point 1, with each point on it `open`. All of `open` is evaluated."""

    onward: "Graph"
    open: "tuple[Expr, ...]"


@tree_node
class Fold(Node):
    """`body` for each value of `var` in ascending order, of which there are at least two. `every` stops where it is
    false. `some` and `first` stop where it is true, and `first` gives that value, or else one more than the last.

    `ends` can't fault. Outside them the body can't fault or change the result, so an engine need only go between them.
    """

    operator: FoldOperator
    var: Var
    body: "Expr"
    ends: "tuple[Expr, Expr]"


@tree_node
class Search(Node):
    """A walk over a graph, which works out its `parts` for the values that it gives the variables in `bound`."""

    graph: "Graph"
    bound: tuple[Var, Var]
    parts: "tuple[Expr, Expr]"


@tree_node
class Steps(Search):
    """The fewest steps from the point `parts[0]` to a goal, or 0 if none leads there. `parts[1]` is asked about a step
    from `bound[0]` to `bound[1]`, in the order of `searches.fewest_steps`. It is 0 if that can't be taken, 1 if it can,
    and 2 if it also arrives at a goal. With an empty `graph`, any point may lead to any other."""


@tree_node
class Trail(Search):
    """The greatest length of a way that uses no link twice. `graph` has the two ends of each link. `parts[0]` is the
    length of the link `bound[0]`, or 0 if it can't be used, and `parts[1]` says whether a way can pass through the
    point `bound[1]`. Each is worked out for every value, in order."""


Graph: TypeAlias = tuple[tuple[int, ...], ...]
"""For each point, the points that it leads to."""
Expr: TypeAlias = (
    Const | Var | Load | Lookup | Sum | Binary | Not | All | Some | If | Checked | Named | Linked | Fold | Steps | Trail
)


def operands(node: Expr) -> tuple[Expr, ...]:
    match node:
        case Const() | Var():
            return ()
        case Load() | Lookup():
            return (node.index,)
        case Sum():
            return node.terms
        case Binary():
            return (node.left, node.right)
        case Not() | Checked() | Named():
            return (node.operand,)
        case All() | Some() | Steps() | Trail():
            return node.parts
        case If():
            return (node.condition, node.then, node.otherwise)
        case Linked():
            return node.open
        case Fold():
            return (*node.ends, node.body)
        case _:
            assert_never(node)


def nodes(*roots: Expr) -> list[Expr]:
    """Each node under `roots` once, in a repeatable order."""
    seen: dict[Expr, None] = {}
    waiting = list(reversed(roots))
    while waiting:
        node = waiting.pop()
        if node not in seen:
            seen[node] = None
            waiting.extend(reversed(operands(node)))
    return list(seen)


def in_order(variables: Iterable[Var]) -> tuple[Var, ...]:
    return tuple(sorted(variables, key=lambda var: var.number))


def steady_folds(fold: Fold | Steps | Trail) -> list[Fold | Steps | Trail]:
    """The outermost folds and searches in it that are the same on every pass."""
    seen, found, waiting = set[Expr](), list[Fold | Steps | Trail](), list(operands(fold))
    changing = [fold.var] if isinstance(fold, Fold) else fold.bound
    while waiting:
        if (node := waiting.pop()).loops and node not in seen:
            seen.add(node)
            if not isinstance(node, Fold | Steps | Trail):
                waiting += operands(node)
            elif node.variables.isdisjoint(changing):
                found.append(node)
    return found


def shared_work(root: Expr) -> int:
    """Like `work`, but what an engine works out only once counts once: a node that is used again within one pass, and
    a fold that is the same on every pass."""

    @cache
    def of_loop(loop: Fold | Steps | Trail) -> int:
        steady, parts = steady_folds(loop), operands(loop)
        passes = loop.work // sum(one.work for one in parts) + 1
        return sum(map(of_loop, steady)) + passes * of(parts, set(steady))

    def of(roots: Sequence[Expr], seen: set[Expr]) -> int:
        waiting, total = list(roots), 0
        while waiting:
            if (node := waiting.pop()) not in seen:
                seen.add(node)
                total += of_loop(node) if isinstance(node, Fold | Steps | Trail) else 1
                waiting += () if isinstance(node, Fold | Search) else operands(node)
        return total

    return of([root], set())


def cells_read(*roots: Expr) -> set[int]:
    """At least the cells that evaluating `roots` can read."""
    loads = (node for node in nodes(*roots) if isinstance(node, Load))
    return {load.array.base + place for load in loads for place in range(load.index.low, load.index.high + 1)}


def is_linked(onward: Graph, is_open: Sequence[int]) -> int:
    """The meaning of `Linked`."""
    reached, waiting = {0}, [0] if is_open[0] else []
    while waiting:
        fresh = [point for point in onward[waiting.pop()] if is_open[point] and point not in reached]
        reached.update(fresh)
        waiting += fresh
    return int(1 in reached)


def apply(operator: Operator, left: int, right: int) -> int:
    """The meaning of each operator, which every back end must match."""
    match operator:
        case "mul":
            return left * right
        case "div":
            return left // right if right else 0
        case "mod":
            return left % right if right else 0
        case "min":
            return min(left, right)
        case "max":
            return max(left, right)
        case "eq":
            return int(left == right)
        case "lt":
            return int(left < right)
        case "le":
            return int(left <= right)
        case "bit":
            return (left >> right) & 1
        case _:
            assert_never(operator)
