"""Puts into words where a proof of progress stopped, in as plain a position as shows it."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.verify.judge import Judge
from fuzznet_rules.verify.progress.demands import Demand
from fuzznet_rules.verify.progress.proving import ProgressProver, StuckProof
from fuzznet_rules.verify.proof.gaps import MOST_VALUES

_MOST_TRIES = 80
REASONS = {
    "outside": "its condition can hold where what is to be kept doesn't, unless no game reaches this position",
    "over": "the game can be over first, unless no game reaches this position",
    "no aim": "there is nothing to aim for in this position, unless no game reaches it",
    "no turn": "no turn helps in this position, unless no game reaches it",
    "set-up": "no way through set-up was found that leads to what is to be kept",
    "solver": "the solver ran out of budget; try a larger --budget",
    "plans": "the search for plans ran out of budget; try a larger --budget",
}


def _plainest(judge: Judge, cells: Sequence[int], shows: Callable[[Sequence[int]], bool]) -> list[int]:
    """The position with as much as can be put back to how a game starts: whole arrays first, and then their cells."""
    program, plain, tries = judge.playable.program, list(cells), 0
    initial, arrays = program.initial, [one for one in program.arrays if one is not program.to_move]
    hidden = [cell for one in arrays if one.role == "trace" for cell in range(len(initial))[one.cells]]
    wholes = [hidden, *(range(len(initial))[one.cells] for one in arrays)]
    for part in (*wholes, *([cell] for whole in wholes[1:] for cell in whole)):
        if tries < _MOST_TRIES and any(plain[cell] != initial[cell] for cell in part):
            trial, tries = list(plain), tries + 1
            for cell in part:
                trial[cell] = initial[cell]
            with suppress(RuleFault):
                plain = trial if shows(trial) else plain
    return plain


def describe(
    judge: Judge, prover: ProgressProver, known: Sequence[Expr], demand: Demand, stop: StuckProof
) -> list[str]:
    if not stop.cells:
        return []
    program, assumed, aims = judge.playable.program, compile_expressions(*known), stop.aims

    def after(cells: Sequence[int]) -> Sequence[int] | None:
        return next((rest for played, rest in judge.rests(stop.turn, cells) if played == len(stop.turn)), None)

    def shows(cells: Sequence[int]) -> bool:
        if not (all(assumed(cells)) and evaluate(demand.start, cells) and evaluate(demand.aimed, cells, aims)):
            return False
        if stop.turn:
            return (end := after(cells)) is not None and demand.part_met(demand.values(cells, aims), end, aims) is None
        return prover.planner(demand, cells, aims).plan([]) is None

    cells = _plainest(judge, stop.cells, shows) if stop.why == "no turn" else list(stop.cells)
    end = (stop.turn and after(cells)) or cells
    seat, turn = f"seat {cells[program.to_move.base]}", "; ".join(judge.write(stop.turn))
    lines = ["In a position that may be unreachable, " + (f"{seat} plays: {turn}" if turn else f"{seat} is to move.")]
    if aims:
        lines += [
            "The aim is " + ", ".join(f"{a.name} = {a.domain.sort.words(aims[a.var])}" for a in demand.aims) + "."
        ]
    if demand.measure and stop.why == "no turn":
        old, new = (", ".join(map(str, demand.values(one, aims))) for one in (cells, end))
        lines.append(f"The measure goes from {old} to {new}." if turn else f"The measure stands at {old}.")
    shown = (one for one in program.arrays if one.role != "trace" and one is not program.to_move)
    initial = program.initial
    told = [at for one in shown for at in range(len(initial))[one.cells] if (cells[at], end[at]) != (initial[at],) * 2]
    lines += [judge.playable.view.value(cell, cells, end) for cell in told[: 2 * MOST_VALUES]]
    more = len(told) - 2 * MOST_VALUES
    return [*lines, f"and {more} more values" if more > 0 else "All else is as it is before set-up."]
