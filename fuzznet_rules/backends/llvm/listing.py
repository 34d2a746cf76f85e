"""Writes the function that lists a choice's legal moves."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import assert_never

from fuzznet_rules.backends.llvm.intrinsics import definitions
from fuzznet_rules.backends.llvm.values import Unit, Writer
from fuzznet_rules.backends.protocol import FAULT, GOLDEN, Register
from fuzznet_rules.ir import build
from fuzznet_rules.ir.candidates import Each, Gate, Offer, Plan, Subsets, arguments, plan_choice, plan_expressions
from fuzznet_rules.ir.expressions import Var
from fuzznet_rules.ir.flow import Pause
from fuzznet_rules.ir.sampling import Sampling
from fuzznet_rules.ir.scans import Scan, scan_for

LISTING = "ptr %e, ptr noalias %s, ptr noalias %moves"
_AHEAD = 12


def _loop_variables(plan: Plan) -> Iterator[Var]:
    for step in plan:
        if isinstance(step, Each | Subsets):
            yield step.var
        if not isinstance(step, Offer):
            yield from _loop_variables(step.plan)


def _is_plain(step: Offer | Gate | Each | Subsets) -> bool:
    return isinstance(step, Offer) or (isinstance(step, Gate) and [*map(type, step.plan)] == [Offer])


def _scan(each: Each) -> Scan | None:
    is_whole = each.domain.values == range(each.var.low, each.var.high + 1) and not each.only_first
    only = each.plan[0] if is_whole and len(each.plan) == 1 else None
    return scan_for(only.condition, each.var) if isinstance(only, Gate) else None


def _streamlined(plan: Plan, unit: Unit) -> Plan:
    def changed(step: Offer | Gate | Each | Subsets) -> Offer | Gate | Each | Subsets:
        if isinstance(step, Gate):
            return Gate(unit.streamlined(step.condition), _streamlined(step.plan, unit))
        return step if isinstance(step, Offer) else replace(step, plan=_streamlined(step.plan, unit))

    return tuple(map(changed, plan))


def _draw_one(writer: Writer, sampling: Sampling, count: str) -> None:
    """Returns 1 with a legal move at the head of the list, or else empties the list."""
    out, state = writer.out, writer.out.slot("i64")
    top, none, found, next_one = (out.label() for _ in range(4))

    def entry(at: str) -> str:
        return out.let(f"getelementptr i64, ptr %moves, i64 {at}")

    out.module.add(definitions(writer.unit.cell)["scramble"])
    ahead = out.let(f"getelementptr i64, ptr %e, i64 {Register.AHEAD:d}")
    out.do(f"store i64 {out.let(f'load i64, ptr {ahead}')}, ptr {state}")
    out.enter(top)
    left = out.let(f"load i64, ptr {count}")
    out.only_if(out.let(f"icmp ne i64 {left}, 0"), none)
    out.do(f"store i64 {(now := out.let(f'add i64 {GOLDEN}, ' + out.let(f'load i64, ptr {state}')))}, ptr {state}")
    word = out.let(f"lshr i64 {out.let(f'call i64 @scramble(i64 {now})')}, 32")
    drawn = entry(out.let(f"lshr i64 {out.let(f'mul i64 {word}, {left}')}, 32"))
    number = out.let(f"load i64, ptr {drawn}")
    for option, test in zip(sampling.rough.options, sampling.tests, strict=True):
        if test is not build.TRUE:
            kind, other = option.kind, out.label()
            out.only_if(out.let(f"icmp ult i64 {out.let(f'sub i64 {number}, {kind.base}')}, {kind.count}"), other)
            writer.forget()
            writer.assume(move := build.variable("move", kind.base, kind.base + kind.count - 1), number)
            for var, value in arguments(option, move).items():
                writer.assume(var, writer.number(value))
            out.branch(writer.flag(writer.unit.streamlined(test)), found, next_one)
            out.begin(other)
    out.enter(found)
    out.do(f"store i64 {number}, ptr %moves")
    out.end("ret i64 1")
    out.begin(next_one)
    out.do(f"store i64 {(last := out.let(f'sub i64 {left}, 1'))}, ptr {count}")
    out.do(f"store i64 {out.let(f'load i64, ptr {entry(last)}')}, ptr {drawn}")
    out.jump(top)
    out.begin(none)


def write_lister(unit: Unit, pause: Pause) -> None:
    cells = {var: unit.layout.flow.cells[var] for var in unit.layout.flow.live[pause.number]}
    writer = Writer(unit, f"internal i64 @list{pause.number}({LISTING}) {unit.inlining}", FAULT, cells)
    out = writer.out
    count = out.slot("i64")

    def offer(step: Offer, legal: str) -> None:
        """Always writes the move, and counts it only if it is legal, since a branch here would be unpredictable."""
        move, at = writer.number(step.move), out.let(f"load i64, ptr {count}")
        out.do(f"store i64 {move}, ptr {out.let(f'getelementptr i64, ptr %moves, i64 {at}')}")
        out.do(f"store i64 {out.let(f'add i64 {at}, {legal}')}, ptr {count}")

    def loop(step: Each | Subsets) -> None:
        eligible = writer.number(step.eligible) if isinstance(step, Subsets) else ""
        writer.hoist(plan_expressions(step.plan), {step.var, *_loop_variables(step.plan)})
        if isinstance(step, Each) and (scan := _scan(step)):
            with writer.scanning(scan, step.var) as value:
                writer.assume(step.var, value)
                steps(step.plan)
            return
        counter, top, after = out.slot("i64"), out.label(), out.label()
        out.do(f"store i64 0, ptr {counter}")
        out.enter(top)
        now = out.let(f"load i64, ptr {counter}")
        if isinstance(step, Subsets):
            value, last = now, "0"
            following = out.let(f"and i64 {out.let(f'sub i64 {now}, {eligible}')}, {eligible}")
        else:
            domain, last = step.domain, writer.number(step.only_first) if step.only_first else str(len(step.domain))
            following = out.let(f"add i64 {now}, 1")
            gapless = domain.gapless
            value = out.let(f"add i64 {now}, {domain.low}") if gapless else writer.look_up(tuple(domain.values), now)
        with writer.scope():
            writer.assume(step.var, value)
            steps(step.plan)
        out.do(f"store i64 {following}, ptr {counter}")
        out.branch(out.let(f"icmp eq i64 {following}, {last}"), after, top)
        out.begin(after)

    def steps(plan: Plan) -> None:
        for at, step in enumerate(plan):
            if at % _AHEAD == 0:  # A load would wait for the address of each store before it.
                for near in takewhile(_is_plain, plan[at : at + _AHEAD]):
                    writer.number(near.condition if isinstance(near, Gate) else build.TRUE)
            match step:
                case Offer():
                    offer(step, "1")
                case Gate(plan=(Offer() as only,)):
                    offer(only, writer.number(step.condition))
                case Gate():
                    after = out.label()
                    out.only_if(writer.flag(step.condition), after)
                    with writer.scope():
                        steps(step.plan)
                    out.enter(after)
                case Each() | Subsets():
                    if isinstance(step, Subsets) or len(step.domain):
                        loop(step)
                case _:
                    assert_never(step)

    out.do(f"store i64 0, ptr {count}")
    sampling = unit.samplings.get(pause.number)
    steps(_streamlined(plan_choice(sampling.rough if sampling else pause.choice), unit))
    if sampling:
        _draw_one(writer, sampling, count)
    out.end(f"ret i64 {out.let(f'load i64, ptr {count}')}")
    out.finish()
