"""Writes the bodies of the functions that `Steps` and `Trail` stand for."""

from collections.abc import Callable
from itertools import accumulate
from typing import TypeAlias

from fuzznet_rules.backends.llvm.assembly import Function
from fuzznet_rules.ir.expressions import Steps, Trail
from fuzznet_rules.ir.searches import GOAL, links_at

Part: TypeAlias = Callable[[int, str, str], str]
"""Writes one of a search's parts, given the values of its two variables."""

_ONWARD = """define internal i64 @trail(ptr %left, ptr %open, ptr %starts, ptr %links, i64 %point) nounwind noinline {
entry:
  %row = getelementptr [2 x i32], ptr %starts, i64 %point
  %first = load i32, ptr %row
  %row.end = getelementptr i32, ptr %row, i64 1
  %end = load i32, ptr %row.end
  br label %test
test:
  %at = phi i32 [%first, %entry], [%next, %try], [%next, %tried]
  %best = phi i64 [0, %entry], [%best, %try], [%better, %tried]
  %is_done = icmp eq i32 %at, %end
  br i1 %is_done, label %done, label %try
try:
  %next = add i32 %at, 1
  %pair = getelementptr [2 x i32], ptr %links, i32 %at
  %link = load i32, ptr %pair
  %place = getelementptr i64, ptr %left, i32 %link
  %length = load i64, ptr %place
  %is_used = icmp eq i64 %length, 0
  br i1 %is_used, label %test, label %take
take:
  %pair.far = getelementptr i32, ptr %pair, i64 1
  %narrow = load i32, ptr %pair.far
  %far = zext i32 %narrow to i64
  %gate = getelementptr i64, ptr %open, i64 %far
  %passable = load i64, ptr %gate
  %is_shut = icmp eq i64 %passable, 0
  br i1 %is_shut, label %tried, label %deeper
deeper:
  store i64 0, ptr %place
  %found = call i64 @trail(ptr %left, ptr %open, ptr %starts, ptr %links, i64 %far)
  store i64 %length, ptr %place
  br label %tried
tried:
  %rest = phi i64 [0, %take], [%found, %deeper]
  %whole = add i64 %length, %rest
  %is_better = icmp sgt i64 %whole, %best
  %better = select i1 %is_better, i64 %whole, i64 %best
  br label %test
done:
  ret i64 %best
}"""


def _at(out: Function, element: str, base: str, index: str) -> str:
    return out.let(f"getelementptr {element}, ptr {base}, i64 {index}")


def _read(out: Function, base: str, index: str, element: str = "i16") -> str:
    narrow = out.let(f"load {element}, ptr {_at(out, element, base, index)}")
    return out.let(f"zext {element} {narrow} to i64")


def _write(out: Function, base: str, index: str, value: str) -> None:
    out.do(f"store i16 {out.let(f'trunc i64 {value} to i16')}, ptr {_at(out, 'i16', base, index)}")


def write_steps(out: Function, node: Steps, part: Part) -> None:
    """`levels` holds, for each point that has been reached, one more than its number of steps."""
    points, start = node.bound[1].high + 1, part(0, "0", "0")
    levels, queue, taken, added = (*(out.slot(f"[{points} x i16]") for _ in range(2)), out.slot("i64"), out.slot("i64"))
    out.module.add("declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)")
    out.do(f"call void @llvm.memset.p0.i64(ptr {levels}, i8 0, i64 {2 * points}, i1 false)")
    _write(out, levels, start, "1")
    _write(out, queue, "0", start)
    out.do(f"store i64 0, ptr {taken}")
    out.do(f"store i64 1, ptr {added}")
    top, none, arrived = out.label(), out.label(), out.label()
    out.enter(top)
    head = out.let(f"load i64, ptr {taken}")
    out.only_if(out.let(f"icmp ne i64 {head}, {out.let(f'load i64, ptr {added}')}"), none)
    out.do(f"store i64 {out.let(f'add i64 {head}, 1')}, ptr {taken}")
    level = _read(out, levels, here := _read(out, queue, head))
    first, last = "0", str(points - 1)
    if node.graph:
        starts = out.module.table("i32", accumulate(map(len, node.graph), initial=0))
        first, end = (_read(out, starts, at, "i32") for at in (here, out.let(f"add i64 {here}, 1")))
        out.only_if(out.let(f"icmp ne i64 {first}, {end}"), top)
        last = out.let(f"sub i64 {end}, 1")
    with out.counting(first, last) as at:
        onward, passed = [there for row in node.graph for there in row] or [0], out.label()
        there = _read(out, out.module.table("i16", onward), at) if node.graph else at
        out.only_if(out.let(f"icmp eq i64 {_read(out, levels, there)}, 0"), passed)
        found = part(1, here, there)
        out.only_if(out.let(f"icmp ne i64 {found}, 0"), passed)
        out.only_if(out.let(f"icmp ne i64 {found}, {GOAL}"), arrived)
        _write(out, levels, there, out.let(f"add i64 {level}, 1"))
        _write(out, queue, tail := out.let(f"load i64, ptr {added}"), there)
        out.do(f"store i64 {out.let(f'add i64 {tail}, 1')}, ptr {added}")
        out.enter(passed)
    out.jump(top)
    for label, result in ((arrived, level), (none, "0")):
        out.begin(label)
        out.end(f"ret i64 {result}")


def write_trail(out: Function, node: Trail, part: Part) -> None:
    points, best = node.bound[1].high + 1, out.slot("i64")
    buffers = [out.slot(f"[{size} x i64]") for size in (len(node.graph), points)]
    for number, size in enumerate((len(node.graph), points)):
        with out.counting("0", str(size - 1)) as at:
            out.do(f"store i64 {part(number, at, at)}, ptr {_at(out, 'i64', buffers[number], at)}")
    links = links_at(node.graph, points)
    ends = list(accumulate(map(len, links), initial=0))
    starts = out.module.table("i32", (end for at in range(points) for end in ends[at : at + 2]))
    pairs = out.module.table("i32", (number for own in links for pair in own for number in pair))
    out.module.add(_ONWARD)
    out.do(f"store i64 0, ptr {best}")
    with out.counting("0", str(points - 1)) as at:
        found = out.let(f"call i64 @trail(ptr {buffers[0]}, ptr {buffers[1]}, ptr {starts}, ptr {pairs}, i64 {at})")
        most = out.intrinsic("smax.i64", "i64", f"i64 {found}", f"i64 {out.let(f'load i64, ptr {best}')}")
        out.do(f"store i64 {most}, ptr {best}")
    out.end(f"ret i64 {out.let(f'load i64, ptr {best}')}")
