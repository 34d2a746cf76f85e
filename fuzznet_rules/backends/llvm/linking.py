"""Writes the search for a path that a `Linked` expression stands for."""

from collections.abc import Iterable
from itertools import accumulate

from fuzznet_rules.backends.llvm.assembly import Function
from fuzznet_rules.ir.expressions import Graph

_SEARCH = """define internal i64 @linked(ptr %open, ptr %waiting, ptr %starts, ptr %onward) nounwind noinline {
entry:
  %first = load i8, ptr %open
  store i8 0, ptr %open
  store i32 0, ptr %waiting
  %any = zext i8 %first to i32
  br label %next
next:
  %count = phi i32 [%any, %entry], [%held, %edges]
  %is_done = icmp eq i32 %count, 0
  br i1 %is_done, label %apart, label %take
take:
  %left = sub i32 %count, 1
  %top = getelementptr i32, ptr %waiting, i32 %left
  %point = load i32, ptr %top
  %is_end = icmp eq i32 %point, 1
  br i1 %is_end, label %joined, label %spread
spread:
  %start = getelementptr i32, ptr %starts, i32 %point
  %from = load i32, ptr %start
  %following = getelementptr i32, ptr %start, i32 1
  %to = load i32, ptr %following
  br label %edges
edges:
  %edge = phi i32 [%from, %spread], [%later, %visit]
  %held = phi i32 [%left, %spread], [%more, %visit]
  %is_last = icmp eq i32 %edge, %to
  br i1 %is_last, label %next, label %visit
visit:
  %entry_at = getelementptr i32, ptr %onward, i32 %edge
  %other = load i32, ptr %entry_at
  %flag_at = getelementptr i8, ptr %open, i32 %other
  %flag = load i8, ptr %flag_at
  store i8 0, ptr %flag_at
  %room = getelementptr i32, ptr %waiting, i32 %held
  store i32 %other, ptr %room
  %is_new = zext i8 %flag to i32
  %more = add i32 %held, %is_new
  %later = add i32 %edge, 1
  br label %edges
joined:
  ret i64 1
apart:
  ret i64 0
}"""
"""The search for a path, in LLVM. A point is closed when it is first reached, so it waits at most once."""


def write_search(out: Function, onward: Graph, is_open: Iterable[str]) -> str:
    module, flags, waiting = out.module, out.slot(f"[{len(onward)} x i8]"), out.slot(f"[{len(onward) + 1} x i32]")
    module.add(_SEARCH)
    for point, flag in enumerate(is_open):
        address = out.let(f"getelementptr i8, ptr {flags}, i64 {point}")
        out.do(f"store i8 {out.let(f'trunc i64 {flag} to i8')}, ptr {address}")
    starts = module.table("i32", accumulate(map(len, onward), initial=0))
    ends = module.table("i32", (end for ends in onward for end in ends))
    return out.let(f"call i64 @linked(ptr {flags}, ptr {waiting}, ptr {starts}, ptr {ends})")
