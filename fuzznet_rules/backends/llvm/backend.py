"""The native backend: compiles each part of a program, and each kernel, when it is first needed."""

import ctypes
import math
import os
import struct
import time
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, Concatenate, cast

from fuzznet_rules.backends.llvm.assembly import Module
from fuzznet_rules.backends.llvm.intrinsics import Link
from fuzznet_rules.backends.llvm.jit import Code, Optimisation
from fuzznet_rules.backends.llvm.rules import write_play, write_probe, write_rating, write_survey
from fuzznet_rules.backends.llvm.signatures import ARENA, BACKEND, BOOL, FLOAT, FLOATS, INT, INTS, Type, signature
from fuzznet_rules.backends.llvm.streamlining import Streamliner
from fuzznet_rules.backends.llvm.translate import Translation
from fuzznet_rules.backends.llvm.values import Unit
from fuzznet_rules.backends.protocol import Backend, Ints, P, R, ints
from fuzznet_rules.backends.python.backend import PythonBackend
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.program import Program
from fuzznet_rules.long_steps import abandonable

WARMING_SECONDS, _DEARER = 0.2, 3
"""Compiling a kernel with the rules takes about that long, and so many times as long as the rules took alone."""
_LINES_OF_A_KERNEL, _MOST_LINES_AS_ONE = 8_000, 60_000


class _Kernel:
    def __init__(self, kernel: Callable[..., object], cell_bytes: int, rules: Module | None = None) -> None:
        translation = Translation(kernel, f"i{8 * cell_bytes}", rules, checked="FUZZNET_CHECK_KERNELS" in os.environ)
        self.rates = "rating" in translation.used
        self._code = Code(str(translation.module), Optimisation.HOT if rules else Optimisation.KERNEL)
        self.call = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(self._code.address("entry"))


_compiled = cache(_Kernel)


def _address(buffer: "array[Any]") -> int:
    return buffer.buffer_info()[0]


class NativeBackend(PythonBackend):
    """The native back end. Only `run` is native: an intrinsic that is called straight from Python runs as Python."""

    native = True

    def __init__(self, program: Program, *, optimise: bool = False, samples: bool = False, heats: bool = True) -> None:
        super().__init__(program, samples=samples)
        self._effort = Optimisation.RULES if optimise else Optimisation.LIGHT
        self._heats = optimise and heats
        self._code: list[Code] = []
        self._streamlined = Streamliner() if optimise else lambda node: node
        self._hot: dict[Callable[..., object], _Kernel] = {}
        self._seconds_left: dict[Callable[..., object], float] = {}
        """How much longer each kernel is to run, before it is compiled again with the rules."""
        self._lines, self._compiling = 0, 0.0
        self._uneven, self._probes, self._ratings = array("q", self.layout.uneven), ints(0), ints(0)
        self._registers += ints(len(Link))
        self._registers[Link.WORDS] = self.layout.stride * self.layout.cell_bytes // 8
        self._registers[Link.OVER] = program.over.base

    def _unit(self, inlining: str = "noinline") -> Unit:
        unit = Unit(Module(), self.layout, self._number_site, inlining=inlining, streamlined=self._streamlined)
        return replace(unit, samplings=self._samplings)

    def _compile(self, unit: Unit, functions: Iterable[str]) -> Ints:
        self._code.append(Code(str(unit.module), self._effort))
        return array("q", map(self._code[-1].address, functions))

    def add_probes(self, expressions: Iterable[Expr]) -> range:
        numbers, unit = super().add_probes(expressions), self._unit()
        for number in numbers:
            write_probe(unit, number, *self._probed[number])
        self._probes += self._compile(unit, (f"probe{number}" for number in numbers))
        return numbers

    def add_survey(self, expressions: Iterable[Expr]) -> int:
        number, unit = super().add_survey(expressions), self._unit()
        write_survey(unit, number, self._probed[number])
        self._probes += self._compile(unit, [f"survey{number}"])
        return number

    def prepare(self, *kernels: Callable[..., object], strategies: Iterable[int] | None = None) -> None:
        if not self._registers[Link.START]:
            started = time.thread_time()
            write_play(unit := self._unit())
            self._lines = unit.module.lines
            self._registers[Link.START :] = self._compile(unit, (at.name.lower() for at in Link if at >= Link.START))
            self._compiling = time.thread_time() - started
        compiled = [_compiled(kernel, self.layout.cell_bytes) for kernel in kernels]
        if strategies is None and not self._ratings and any(kernel.rates for kernel in compiled):
            strategies = range(len(self.program.strategies))
        if strategies is not None:
            self._ratings += ints(len(self.program.strategies) - len(self._ratings))
            for strategy in strategies:
                if not self._ratings[strategy]:
                    write_rating(unit := self._unit(), strategy)
                    [self._ratings[strategy]] = self._compile(unit, [f"rating{strategy}"])

    def run(self, kernel: Callable[Concatenate[Backend, P], R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        self.prepare(kernel)
        for link, table in ((Link.UNEVEN, self._uneven), (Link.PROBES, self._probes), (Link.RATINGS, self._ratings)):
            self._registers[link] = _address(table)
        shape, kept = signature(kernel), list[Ints]()
        values = [self, *args, *(kwargs[name] for name in list(shape.parameters)[1 + len(args) :])]
        record = self._pack(values, shape.parameters.values(), kept)
        started, compiled = time.thread_time(), self._hot.get(kernel) or _compiled(kernel, self.layout.cell_bytes)
        with abandonable():
            line = compiled.call(_address(record))
        if self._heats and self._lines <= _MOST_LINES_AS_ONE:
            self._warm(kernel, time.thread_time() - started)
        if line:
            raise IndexError(f"an index is outside its buffer at line {line}, in `{kernel.__name__}` or what it calls")
        if shape.result == FLOAT:
            return cast(R, struct.unpack_from("d", record)[0])
        return cast(R, {INT: record[0], BOOL: bool(record[0])}.get(shape.result))

    def _warm(self, kernel: Callable[..., object], seconds: float) -> None:
        """Heats a kernel once it has run for about as long as that would take."""
        left = self._seconds_left.get(kernel, WARMING_SECONDS + _DEARER * self._compiling) - seconds
        self._seconds_left[kernel] = left if left > 0 else math.inf
        if left <= 0:
            self.heat(kernel)

    def heat(self, kernel: Callable[..., object]) -> None:
        """Compiles the kernel and the rules as one, for its later runs."""
        self.prepare(kernel)
        write_play(unit := self._unit("alwaysinline" if self._lines <= _LINES_OF_A_KERNEL else ""))
        facts = dict.fromkeys(range(len(self._registers)), "i64 0")
        facts |= {link: f"i64 {self._registers[link]}" for link in (Link.WORDS, Link.OVER)}
        facts |= {link: f"ptr @{link.name.lower()}" for link in Link if link >= Link.START}
        facts[Link.UNEVEN] = f"ptr {unit.module.table('i64', self._uneven)}"
        types = ", ".join(one.split()[0] for one in facts.values())
        unit.module.add(f"@facts = internal constant {{{types}}} {{{', '.join(facts.values())}}}")
        self._hot[kernel] = _Kernel(kernel, self.layout.cell_bytes, unit.module)

    def _pack(self, values: Sequence[Any], types: Iterable[Type], kept: list[Ints]) -> Ints:
        """The values as a record. `kept` keeps the records inside it alive."""
        record = ints(0)
        for value, held in zip(values, types, strict=True):
            if held.element:
                if value.typecode != {INTS: "q", FLOATS: "d", ARENA: self.layout.typecode}[held]:
                    raise TypeError(f"an array of type '{value.typecode}' is not {held.name}")
                record.extend(value.buffer_info())
            elif held.fields:
                kept.append(self._pack(value, (field for _, field in held.fields), kept))
                record.append(_address(kept[-1]))
            elif held == FLOAT:
                record.frombytes(struct.pack("d", value))
            else:
                record.append(_address(self._registers) if held == BACKEND else value)
        return record
