"""Puts a proof that didn't go through into words: the turn, and the few values that break it."""

import contextlib
from collections.abc import Sequence

from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.game.stepper import Moves
from fuzznet_rules.ir import expressions as e
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.ir.unrolling import one_level
from fuzznet_rules.verify.judge import Judge
from fuzznet_rules.verify.proof.prover import NO_FAULT, Gap, Property

MOST_VALUES = 10


def _deciding_cells(formula: e.Expr, cells: Sequence[int]) -> list[int]:
    """Cells that are enough to give the formula the value that it has."""
    found: dict[int, None] = {}
    seen: set[e.Expr] = set()

    def visit(node: e.Expr) -> None:
        if node in seen:
            return
        seen.add(node)
        below: Sequence[e.Expr] = [one_level(node)] if isinstance(node, e.Fold) else e.operands(node)
        if isinstance(node, e.Search):
            found.update(dict.fromkeys(sorted(e.cells_read(node))))
            return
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


def _breach(judge: Judge, start: Sequence[int], moves: Moves, formula: Property) -> e.Site | e.Expr | None:
    """Where the turn faults, or else the formula if the turn ends with it false."""
    if faulted := judge.fault(moves, start):
        return faulted.fault.site
    after = next((cells for _, cells in judge.rests(moves, start)), None)
    return formula if formula is not NO_FAULT and after is not None and not evaluate(formula, after) else None


def _plainest(judge: Judge, gap: Gap, formula: Property) -> list[int]:
    """The gap's position, with as much as can be put back to how a game starts."""
    assert gap.start is not None and gap.moves is not None
    program, cells = judge.playable.program, list(gap.start)
    assumed, initial = compile_expressions(*gap.assumed), program.initial
    wanted = _breach(judge, gap.start, gap.moves, formula)
    for array in (array for array in program.arrays if wanted and array is not program.to_move):
        whole = range(array.base, array.base + array.size)
        for part in (whole, *([cell] for cell in whole)):
            if any(cells[cell] != initial[cell] for cell in part):
                trial = [initial[cell] if cell in part else value for cell, value in enumerate(cells)]
                with contextlib.suppress(RuleFault):
                    if all(assumed(trial)) and _breach(judge, trial, gap.moves, formula) == wanted:
                        cells = trial
    return cells


def explain(judge: Judge, gap: Gap, formula: Property) -> list[str]:
    if gap.start is None or gap.moves is None:
        return []
    program, moves, before = judge.playable.program, gap.moves, _plainest(judge, gap, formula)
    cells = [
        cell
        for cell, value in enumerate(program.initial)
        if before[cell] != value and cell != program.to_move.base
        if not _breach(judge, [*before[:cell], value, *before[cell + 1 :]], moves, formula)
    ]
    after, lines = before, []
    if faulted := judge.fault(moves, before):
        moves, site = faulted.game, faulted.fault.site
        lines.append(f"Then {site.span}: {site.describe(faulted.fault.value)}.")
    elif formula is not NO_FAULT:
        after = next((cells for _, cells in judge.rests(moves, before)), before)
        deciding = _deciding_cells(formula, after)
        changed = [cell for cell in deciding if before[cell] != after[cell]]
        cells = sorted(dict.fromkeys([*cells, *changed]), key=lambda cell: cell not in deciding) or deciding
    lines += [judge.playable.view.value(cell, before, after) for cell in cells[:MOST_VALUES]]
    if not cells:
        lines.append("No one value matters: it happens even with each as it was declared, before any set-up.")
    if len(cells) > MOST_VALUES:
        lines.append(f"and {len(cells) - MOST_VALUES} more values")
    seat, played = f"seat {before[program.to_move.base]}", "; ".join(judge.write(moves))
    return [
        f"From a position that may be unreachable, {seat} " + (f"plays: {played}" if played else "is to move."),
        *lines,
    ]
