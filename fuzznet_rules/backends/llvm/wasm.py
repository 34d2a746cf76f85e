"""Compiles a program and one kernel to WebAssembly, and lays out the memory that they work in.

The module exports `link`, which is called once with the registers, and then `start`, `resume`, `play`, `moves`,
`actor`, `refusal`, `survey` and `entry`. They take what the functions of those names take in native code.
"""

from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from fuzznet_rules.backends.llvm.assembly import Function, Module
from fuzznet_rules.backends.llvm.intrinsics import Link
from fuzznet_rules.backends.llvm.jit import web_assembly
from fuzznet_rules.backends.llvm.rules import write_play, write_rating, write_refusal, write_survey
from fuzznet_rules.backends.llvm.signatures import BACKEND, Type, signature
from fuzznet_rules.backends.llvm.translate import Translation
from fuzznet_rules.backends.llvm.values import Unit
from fuzznet_rules.backends.python.backend import PythonBackend
from fuzznet_rules.ir.expressions import Expr, Site
from fuzznet_rules.ir.statements import Guard

_STACK = 1 << 20
_STEP = "ptr %e, ptr %s, ptr %moves, i64 %move"
_EXPORTS = {
    **dict.fromkeys(("start", "resume", "play", "moves"), _STEP),
    "actor": "ptr %e, ptr %s",
    "refusal": "ptr %e, ptr %s, i64 %move, ptr %values",
    "entry": "ptr %record",
}
_WIDE_PRODUCT = """
define i128 @__multi3(i128 %a, i128 %b) noinline optnone nounwind {
  %a64 = trunc i128 %a to i64
  %b64 = trunc i128 %b to i64
  %a0 = and i64 %a64, 4294967295
  %a1 = lshr i64 %a64, 32
  %b0 = and i64 %b64, 4294967295
  %b1 = lshr i64 %b64, 32
  %p00 = mul i64 %a0, %b0
  %p10 = mul i64 %a1, %b0
  %p01 = mul i64 %a0, %b1
  %p11 = mul i64 %a1, %b1
  %c0 = lshr i64 %p00, 32
  %m1 = add i64 %p10, %c0
  %m1low = and i64 %m1, 4294967295
  %m2 = add i64 %p01, %m1low
  %c1 = lshr i64 %m1, 32
  %c2 = lshr i64 %m2, 32
  %h1 = add i64 %p11, %c1
  %high = add i64 %h1, %c2
  %low = mul i64 %a64, %b64
  %wide = zext i64 %high to i128
  %top = shl i128 %wide, 64
  %bottom = zext i64 %low to i128
  %product = or i128 %top, %bottom
  ret i128 %product
}
"""
"""The 128-bit product that LLVM calls on. Its one use is in `below`, whose factors both fit in 64 bits."""
_COMPARISON = """
define i32 @memcmp(ptr %a, ptr %b, i64 %bytes) noinline "no-builtins" nounwind {
entry:
  br label %test
test:
  %at = phi i64 [0, %entry], [%next, %compare]
  %more = icmp ult i64 %at, %bytes
  br i1 %more, label %compare, label %done
compare:
  %in_a = getelementptr i8, ptr %a, i64 %at
  %in_b = getelementptr i8, ptr %b, i64 %at
  %one = load i64, ptr %in_a
  %other = load i64, ptr %in_b
  %next = add i64 %at, 8
  %same = icmp eq i64 %one, %other
  br i1 %same, label %test, label %done
done:
  %differs = phi i32 [0, %test], [1, %compare]
  ret i32 %differs
}
"""
"""A `memcmp` for a browser, which has no C library. Its one caller, `same`, asks only whether whole words differ."""


@dataclass(frozen=True)
class WasmImage:
    """A WebAssembly module and the layout of its memory. `words` are the 64-bit words that memory starts with, by
    address. `places` has the addresses of the registers (`backend`), of `values`, of the kernel's `record`, and of each
    of its other parameters: of a buffer's contents, or of the word that holds a number. A fault leaves the number, from
    1, of its entry in `sites` in a register."""

    code: bytes
    stack: int
    size: int
    words: dict[int, int]
    places: dict[str, int]
    sites: list[Site]
    most_values: int
    functions: int
    """How many functions the module's table must have room for."""


@cache
def _translated(kernel: Callable[..., object], cell_bytes: int) -> str:
    return str(Translation(kernel, f"i{8 * cell_bytes}").module)


class _Memory:
    def __init__(self, start: int) -> None:
        self.end, self.words, self.places = start, dict[int, int](), dict[str, int]()

    def room(self, words: int, holding: Iterable[int] = ()) -> int:
        address, self.end = self.end, self.end + 8 * words
        self.words.update((address + 8 * at, word) for at, word in enumerate(holding) if word)
        return address

    def record(self, fields: Sequence[tuple[str, Type]], values: Sequence[Any], within: str = "") -> int:
        address, words = self.room(sum(held.words for _, held in fields)), list[int]()
        for (name, held), value in zip(fields, values, strict=True):
            place = address + 8 * len(words)
            if isinstance(value, array):
                contents = array("q", value.tobytes() + bytes(-len(value) * value.itemsize % 8))
                place = self.room(len(contents), contents if contents.count(0) < len(contents) else ())
                words += place, len(value)
            elif held.fields:
                words.append(self.record(held.fields, value, f"{name}."))
            elif held == BACKEND:
                words.append(place := self.places["backend"])
            else:
                words.append(value)
            self.places[within + name] = place
        self.words.update((address + 8 * at, word) for at, word in enumerate(words) if word)
        return address


class WasmBackend(PythonBackend):
    """A back end that runs as Python. `image` gives the same program and surveys for a browser."""

    def image(
        self,
        explain: Callable[[Guard], tuple[int, Sequence[Expr]]],
        kernel: Callable[..., object],
        *arguments: object,
    ) -> WasmImage:
        """The image for a browser. `explain` is as for `write_refusal`, `arguments` the kernel's after `backend`."""
        unit, strategies = Unit(Module(), self.layout, self._number_site), range(len(self.program.strategies))
        widths = [0, *map(len, self._probed)]

        def measured(guard: Guard) -> tuple[int, Sequence[Expr]]:
            widths.append(len((explained := explain(guard))[1]))
            return explained

        write_play(unit)
        write_refusal(unit, measured)
        for strategy in strategies:
            write_rating(unit, strategy)
        for number, survey in enumerate(self._probed):
            write_survey(unit, number, survey)
        _write_exports(unit.module, len(self._probed), len(strategies))
        code = web_assembly(str(unit.module), _translated(kernel, self.layout.cell_bytes))

        stack = len(code) + -len(code) % 16 + _STACK  # The module's data is no longer than the module.
        memory, registers = _Memory(stack), [0] * (max(Link) + 1)
        registers[Link.WORDS] = self.layout.stride * self.layout.cell_bytes // 8
        registers[Link.OVER] = self.program.over.base
        registers[Link.UNEVEN] = memory.room(len(self.layout.uneven), map(int, self.layout.uneven))
        registers[Link.PROBES], registers[Link.RATINGS] = memory.room(len(self._probed)), memory.room(len(strategies))
        memory.places["backend"] = memory.room(len(registers), registers)
        memory.places["values"] = memory.room(max(widths))
        memory.places["record"] = memory.record([*signature(kernel).parameters.items()], [self, *arguments])
        functions = len(Link) + len(self._probed) + len(strategies)
        return WasmImage(code, stack, memory.end, memory.words, memory.places, self._sites, max(widths), functions)


def _write_exports(module: Module, surveys: int, strategies: int) -> None:
    def export(name: str, parameters: str) -> Function:
        return Function(module, f'i64 @export.{name}({parameters}) nounwind "wasm-export-name"="{name}"')

    def table(out: Function, link: Link) -> str:
        return out.let(f"load ptr, ptr {out.let(f'getelementptr i64, ptr %e, i64 {link:d}')}")

    module.add("declare i64 @entry(ptr)")
    module.add(_WIDE_PRODUCT)
    module.add(_COMPARISON)
    for name, parameters in _EXPORTS.items():
        out = export(name, parameters)
        out.end(f"ret i64 {out.let(f'call i64 @{name}({parameters})')}")
        out.finish()

    out = export("survey", "ptr %e, ptr %s, ptr %values, i64 %number")
    function = out.let(f"load ptr, ptr {out.let(f'getelementptr i64, ptr {table(out, Link.PROBES)}, i64 %number')}")
    out.end(f"ret i64 {out.let(f'call i64 {function}(ptr %e, ptr %s, ptr %values)')}")
    out.finish()

    out = export("link", "ptr %e")
    links = [("%e", link.value, link.name.lower()) for link in Link if link >= Link.START]
    links += ((table(out, Link.PROBES), number, f"survey{number}") for number in range(surveys))
    links += ((table(out, Link.RATINGS), number, f"rating{number}") for number in range(strategies))
    for base, index, name in links:
        out.do(f"store ptr @{name}, ptr {out.let(f'getelementptr i64, ptr {base}, i64 {index}')}")
    out.end("ret i64 0")
    out.finish()
