"""Puts a proof that didn't go through into words: the turn, and the few values that break it."""

from collections.abc import Sequence

from fuzznet_rules.engine.replay import cell_names
from fuzznet_rules.ir import expressions as e
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.verify.judge import Judge
from fuzznet_rules.verify.proofs import Gap

MOST_VALUES = 10


def _deciding_cells(formula: e.Expr, cells: Sequence[int]) -> list[int]:
    """Cells that are enough to give the formula the value that it has."""
    found: dict[int, None] = {}
    seen: set[e.Expr] = set()

    def visit(node: e.Expr) -> None:
        if node in seen:
            return
        seen.add(node)
        below: Sequence[e.Expr] = e.operands(node)
        if isinstance(node, e.Load):
            found[node.array.base + evaluate(node.index, cells)] = None
        elif isinstance(node, e.If):
            below = [node.condition, node.then if evaluate(node.condition, cells) else node.otherwise]
        elif isinstance(node, e.All | e.Some):
            deciding = (part for part in below if evaluate(part, cells) == isinstance(node, e.Some))
            below = [first] if (first := next(deciding, None)) else below
        for operand in below:
            visit(operand)

    visit(formula)
    return list(found)


def _cells_near(site: e.Site, judge: Judge) -> list[int]:
    """The cells that the rule which faulted can read."""
    roots: list[e.Expr] = []
    for statement in ir.walk(judge.engine.program.turn):
        own = list(ir.own_expressions(statement))
        if isinstance(statement, ir.Choose) and statement.site == site:
            roots += own
        roots += [node for node in e.nodes(*own) if isinstance(node, e.Checked) and node.site == site]
    loads = [node for node in e.nodes(*roots) if isinstance(node, e.Load)]
    return list(
        dict.fromkeys(load.array.base + at for load in loads for at in range(load.index.low, load.index.high + 1))
    )


def explain(judge: Judge, gap: Gap, formula: e.Expr | None) -> list[str]:
    """`formula` is None for a fault."""
    if gap.start is None or gap.moves is None:
        return []
    program, before = judge.engine.program, gap.start
    lines, moves = [], gap.moves
    after: Sequence[int] = before
    if faulted := judge.fault(moves, before):
        moves, site = faulted.game, faulted.fault.site
        near = _cells_near(site, judge)
        cells = [cell for cell in near if before[cell] != program.initial[cell]] or near
        lines.append(f"Then {site.span}: {site.describe(faulted.fault.value)}.")
    elif formula is not None:
        try:
            after = tuple(next(judge.rests(moves, before), before))
            cells = sorted(_deciding_cells(formula, after), key=lambda cell: before[cell] == after[cell])
        except RuleFault:
            cells = []
    else:
        cells = []
    for cell in cells[:MOST_VALUES]:
        array = next(array for array in program.arrays if array.base <= cell < array.base + array.size)
        words, name = array.domain.sort.words, cell_names(array)[cell - array.base]
        changed = before[cell] != after[cell] and array.role != "trace"
        lines.append(f"{name} {f'goes from {words(before[cell])} to' if changed else 'is'} {words(after[cell])}")
    if len(cells) > MOST_VALUES:
        lines.append(f"and {len(cells) - MOST_VALUES} more values")
    played = "; ".join(judge.write(moves)) or "nothing"
    return [f"From a position that may be unreachable, seat {before[program.to_move.base]} plays: {played}", *lines]
