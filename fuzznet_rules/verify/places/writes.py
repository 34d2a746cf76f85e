"""Finds at least the cells that a block can write, however often it runs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Expr, Load, Var, nodes
from fuzznet_rules.verify.places.sketch import Sketch, Unknowns
from solver.terms import Term

_WORTH_FOLLOWING = 200


@cache
def steady_parameters(routine: ir.Routine) -> set[Var]:
    """Those that every call from within the routine passes on as they are."""
    calls = [one for one in ir.walk(routine.body) if isinstance(one, ir.Call) and one.routine is routine]
    return {var for at, var in enumerate(routine.parameters) if all(one.arguments[at] is var for one in calls)}


def cells_written(unknowns: Unknowns, body: ir.Body, cells: Sequence[Term], given: Mapping[Var, Term]) -> list[int]:
    """The block is read once. Each array that it writes, and each local that it binds twice, is a fresh unknown in
    every expression, since it may have changed since the last."""
    terms, blurred, variables, found = unknowns.terms, list(cells), dict(given), set[int]()
    writes = Counter(one for statement in ir.walk(body) for one in ir.own_writes(statement))
    unsteady = {one for one in writes if isinstance(one, Var) and (writes[one] > 1 or one in given)}

    def value(expr: Expr) -> Term:
        if expr.work > _WORTH_FOLLOWING or not expr.variables <= variables.keys():
            return terms.unknown(expr.low, expr.high)
        for load in (one for one in nodes(expr) if isinstance(one, Load) and one.array in writes):
            for place in range(load.index.low, load.index.high + 1):
                blurred[load.array.base + place] = terms.unknown(load.low, load.high)
        variables.update((var, terms.unknown(var.low, var.high)) for var in expr.variables & unsteady)
        return terms.narrow(Sketch(unknowns, blurred, variables).value(expr), expr.low, expr.high)

    def read(statements: ir.Body, open_routines: tuple[ir.Routine, ...]) -> None:
        for one in statements:
            if isinstance(one, ir.Store):
                index = value(one.index)
                found.update(range(one.array.base + index.low, one.array.base + index.high + 1))
            elif isinstance(one, ir.Bind) and one.var not in unsteady:
                variables[one.var] = value(one.value)
            elif isinstance(one, ir.Call) and one.routine not in open_routines:
                passed = zip(one.routine.parameters, [*map(value, one.arguments)], strict=True)
                outer = dict(variables)
                for var, argument in passed:
                    variables[var] = (
                        argument if var in steady_parameters(one.routine) else terms.unknown(var.low, var.high)
                    )
                read(one.routine.body, (*open_routines, one.routine))
                variables.update(outer)
            else:
                own = (var for var in ir.own_writes(one) if isinstance(var, Var))
                variables.update((var, terms.unknown(var.low, var.high)) for var in own)
                for inner in ir.bodies(one):
                    read(inner, open_routines)

    variables.update((var, terms.unknown(var.low, var.high)) for var in unsteady)
    read(body, ())
    return sorted(found)
