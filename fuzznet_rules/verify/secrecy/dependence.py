"""What expressions read and statements write, as masks with a bit for each cell and each local; and what two runs
still agree on after statements that hold no choice, call or exit."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import PLAYER
from fuzznet_rules.ir.expressions import Array, Expr, Load, Var, in_order, operands
from fuzznet_rules.ir.program import Program

Name: TypeAlias = Var | Array
"""A local, or an array of one cell."""
Values: TypeAlias = frozenset[tuple[Name, int]]
"""The names whose values are fixed, in one case of a proof."""
NO_VALUES: Values = frozenset()


def _span(array: Array, index: Expr) -> int:
    low, high = max(index.low, 0), min(index.high, array.size - 1)
    return ((1 << max(high + 1 - low, 0)) - 1) << (array.base + low)


def conditions(option: ir.Option) -> Iterator[Expr]:
    """All that decides which of the option's moves are legal."""
    yield from (guard.condition for guard in option.all_guards)
    for param in option.params:
        yield from param.eligible
        yield from param.picking.fits if param.picking else ()


def without(values: Values, names: Iterable[Name]) -> Values:
    dropped = set(names)
    return frozenset(pair for pair in values if pair[0] not in dropped)


def _by_seat(option: ir.Option, values: Values) -> list[Values]:
    """A case for each value of the first argument that is a player, since that may say whose secrets are read."""
    for param in option.params:
        if param.slot.domain.sort is PLAYER and not param.slot.subset:
            return [values | {(param.var, seat)} for seat in range(param.var.low, param.var.high + 1)]
    return [values]


class Dependence:
    """`work` counts the statements and expressions that have been gone through."""

    def __init__(self, program: Program) -> None:
        self._first_local = len(program.initial)
        self.cells = (1 << self._first_local) - 1
        self.work = 0
        self._locals: dict[Var, int] = {}
        self._loads: dict[Expr, int] = {}
        self._with_cells: dict[Values, tuple[int, dict[Expr, Expr]]] = {}
        self._fixed: dict[tuple[Expr, Values], Expr] = {}
        self._reads: dict[Expr, int] = {}
        self._offers: dict[tuple[ir.Choose, Values], int] = {}
        self._writes: dict[tuple[ir.Statement, Values], int] = {}

    def bit(self, name: Name) -> int:
        if isinstance(name, Array):
            return 1 << name.base
        return 1 << self._locals.setdefault(name, self._first_local + len(self._locals))

    def bits(self, names: Iterable[Name]) -> int:
        return sum({self.bit(name) for name in names})

    def _loaded(self, node: Expr) -> int:
        if not node.reads:
            return 0
        if (found := self._loads.get(node)) is None:
            found = _span(node.array, node.index) if isinstance(node, Load) else 0
            for operand in operands(node):
                found |= self._loaded(operand)
            self._loads[node] = found
            self.work += 1
        return found

    def fixed(self, root: Expr, values: Values) -> Expr:
        """`root` with the values put in, which narrows its interval and those of its indexes."""
        if not (values and (root.reads or root.variables)):
            return root
        if (found := self._fixed.get((root, values))) is None:
            found = self._with_fixed_cells(root, frozenset(one for one in values if isinstance(one[0], Array)))
            own = frozenset(one for one in values if one[0] in found.variables)
            if own and (found, own) not in self._fixed:
                given = {name: build.const(value) for name, value in own if isinstance(name, Var)}
                self._fixed[found, own] = build.substitute(found, given)
                self.work += min(found.size, 100)
            found = self._fixed[root, values] = self._fixed[found, own] if own else found
        return found

    def _with_fixed_cells(self, root: Expr, values: Values) -> Expr:
        if values not in self._with_cells:
            given = {build.load(name): build.const(value) for name, value in values if isinstance(name, Array)}
            self._with_cells[values] = self.bits(name for name, _ in values), dict[Expr, Expr](given)
        mask, done = self._with_cells[values]

        def visit(node: Expr) -> Expr:
            if node not in done:
                done[node] = build.rewrite(node, visit) if self._loaded(node) & mask else node
                self.work += 1
            return done[node]

        return visit(root)

    def reads(self, root: Expr, values: Values = NO_VALUES) -> int:
        """At least all that the value depends on, besides `values`."""
        root = self.fixed(root, values)
        if (found := self._reads.get(root)) is None:
            found = self._reads[root] = self._loaded(root) | self.bits(in_order(root.variables))
        return found

    def offers(self, choice: ir.Choose, values: Values) -> int:
        """At least all that decides which moves are legal, besides `values`."""
        if (found := self._offers.get((choice, values))) is None:
            found = 0
            for option in choice.options:
                arguments = self.bits(option.variables)
                for case in _by_seat(option, without(values, option.variables)):
                    if all(self.fixed(guard.condition, case).high for guard in option.all_guards):
                        for condition in conditions(option):
                            found |= self.reads(condition, case) & ~arguments
            self._offers[choice, values] = found
        return found

    def writes(self, body: ir.Body, values: Values) -> int:
        """At least all that plain statements can change. They change none of `values`."""
        found = 0
        for one in body:
            if (own := self._writes.get((one, values))) is None:
                if isinstance(one, ir.Store):
                    own = _span(one.array, self.fixed(one.index, values))
                else:
                    own = self.bits(ir.own_writes(one))
                    for inner in self._ways(one, values):
                        own |= self.writes(inner, values)
                self._writes[one, values] = own
            found |= own
        self.work += len(body)
        return found

    def _ways(self, statement: ir.Statement, values: Values) -> tuple[ir.Body, ...]:
        if isinstance(statement, ir.When):
            condition = self.fixed(statement.condition, values)
            if condition.low == condition.high:
                return (statement.then if condition.low else statement.otherwise,)
        return ir.bodies(statement)

    def after(self, body: ir.Body, values: Values, alike: int) -> int:
        """What is the same in two runs that have both been through these plain statements, if `alike` was before."""
        self.work += len(body)
        for one in body:
            if isinstance(one, ir.Store):
                index = self.fixed(one.index, values)
                if (self.reads(index) | self.reads(one.value, values)) & ~alike:
                    alike &= ~_span(one.array, index)
                elif index.low == index.high:
                    alike |= _span(one.array, index)
            elif isinstance(one, ir.Bind):
                bit = self.bit(one.var)
                alike = alike & ~bit if self.reads(one.value, values) & ~alike else alike | bit
            elif isinstance(one, ir.When) and self.reads(one.condition, values) & ~alike:
                alike &= ~self.writes((one,), values)
            elif isinstance(one, ir.Loop):
                alike |= self.bit(one.var)
                while (again := alike & self.after(one.body, values, alike)) != alike:
                    alike = again
            else:
                before, alike = alike, -1
                for way in self._ways(one, values):
                    alike &= self.after(way, values, before)
        return alike
