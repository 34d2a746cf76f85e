"""Writes the statements of a block. LLVM's time grows much faster than a function does, so in a long program, long runs
of them get functions of their own."""

from collections.abc import Sequence
from typing import assert_never

from fuzznet_rules.backends.llvm.values import READING, Writer
from fuzznet_rules.backends.protocol import FAULT
from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Var, nodes

PIECE = 600
"""About how many instructions such a function has."""
_VECTOR_BYTES = 64


def weight(body: Sequence[ir.Statement], known: dict[ir.Statement, int]) -> int:
    """About how many instructions the statements take."""
    for one in body:
        if one not in known:
            known[one] = 1 + len(nodes(*ir.own_expressions(one))) + sum(weight(part, known) for part in ir.bodies(one))
    return sum(map(known.__getitem__, body))


class StatementWriter:
    def __init__(self, writer: Writer, *, in_pieces: bool) -> None:
        self._writer, self._out, self._unit, self._in_pieces = writer, writer.out, writer.unit, in_pieces
        self._after: dict[int, str] = {}
        """By label, the block that follows each scope."""

    def body(self, body: Sequence[ir.Statement]) -> None:
        piece, size, weights = list[ir.Statement](), 0, self._unit.weights
        for statement in body:
            if (
                not self._in_pieces
                or self._unit.layout.flow.labels_left(statement)
                or weight([statement], weights) > 2 * PIECE
            ):
                self._piece(piece, size)
                self._statement(statement)
                piece, size = [], 0
                continue
            piece.append(statement)
            if (size := size + weights[statement]) > PIECE:
                self._piece(piece, size)
                piece, size = [], 0
        self._piece(piece, size)
        self._writer.forget()

    def _piece(self, body: Sequence[ir.Statement], size: int) -> None:
        """Writes `body` as a function of its own, unless it is short. Locals with no cell go to and fro in a frame."""
        if size <= PIECE // 20:
            for statement in body:
                self._statement(statement)
            return
        unit, out, writer, cells = self._unit, self._out, self._writer, self._unit.layout.flow.cells
        read = sorted(ir.free_variables(body) - cells.keys(), key=lambda var: var.number)
        bound = [one.var for one in body if isinstance(one, ir.Bind) and one.var not in cells]
        name, frame = f"piece{next(unit.pieces)}", out.slot(f"[{max(len(read), len(bound))} x i64]")
        inner = Writer(unit, f"internal i64 @{name}({READING}, ptr noalias %frame) noinline", FAULT, cells)

        def place(function: Writer, base: str, at: int) -> str:
            return function.out.let(f"getelementptr i64, ptr {base}, i64 {at}")

        writer.forget()
        for at, var in enumerate(read):
            out.do(f"store i64 {writer.number(var)}, ptr {place(writer, frame, at)}")
            inner.bind(var, inner.out.let(f"load i64, ptr {place(inner, '%frame', at)}"))
        StatementWriter(inner, in_pieces=False).body(body)
        for at, var in enumerate(bound):
            inner.out.do(f"store i64 {inner.number(var)}, ptr {place(inner, '%frame', at)}")
        inner.out.end("ret i64 0")
        inner.out.finish()
        writer.unless_failed(out.let(f"call i64 @{name}(ptr %e, ptr %s, ptr {frame})"), FAULT)
        for at, var in enumerate(bound):
            writer.bind(var, out.let(f"load i64, ptr {place(writer, frame, at)}"))

    def _statement(self, statement: ir.Statement) -> None:
        writer, out, streamlined = self._writer, self._out, self._unit.streamlined
        writer.forget()
        match statement:
            case ir.Store():
                address = writer.address(statement.array.base, streamlined(statement.index))
                writer.store(address, writer.number(streamlined(statement.value)))
            case ir.Bind():
                writer.bind(statement.var, writer.number(streamlined(statement.value)))
            case ir.Move(places=None):
                self._move_all(statement)
            case ir.When() if statement.condition is build.TRUE:
                self.body(statement.then)
            case ir.When():
                otherwise, after = out.label(), out.label()
                out.only_if(writer.flag(streamlined(statement.condition)), otherwise)
                self.body(statement.then)
                out.jump(after)
                out.begin(otherwise)
                self.body(statement.otherwise)
                out.enter(after)
            case ir.Fill() if statement.value in (0, -1) or self._unit.layout.cell_bytes == 1:
                start = writer.address(statement.array.base, statement.start)
                size = (statement.var.high + 1) * self._unit.layout.cell_bytes
                self._unit.module.add("declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)")
                out.do(f"call void @llvm.memset.p0.i64(ptr {start}, i8 {statement.value}, i64 {size}, i1 false)")
            case ir.Loop():
                self._loop(statement.var, statement.body)
            case ir.Scope():
                self._after[statement.label] = after = out.label()
                self.body(statement.body)
                out.enter(after)
            case ir.Leave():
                out.jump(self._after[statement.label])
            case ir.Choose() | ir.Call():
                raise AssertionError("a block ends there")
            case _:
                assert_never(statement)

    def _loop(self, var: Var, body: ir.Body) -> None:
        with self._out.counting("0", str(var.high)) as now:
            self._writer.bind(var, now)
            self.body(body)

    def _move_all(self, move: ir.Move) -> None:
        """Adds whole runs of counts at once. They can't pass their range, since no card is ever made."""
        writer, out, layout = self._writer, self._out, self._unit.layout
        self.body(move.then[:-2])
        cards, step = len(move.source[0].cards), _VECTOR_BYTES // layout.cell_bytes
        rows = [(pile.loose.base, pile.loose_index(row, build.FALSE)) for pile, row in (move.source, move.target)]
        starts = [writer.address(*row) for row in rows]

        def moved(first: str, width: int) -> None:
            vector = f"<{width} x {self._unit.cell}>"
            source, target = (out.let(f"getelementptr {self._unit.cell}, ptr {one}, i64 {first}") for one in starts)
            taken = out.let(f"load {vector}, ptr {source}, align 1")
            out.do(f"store {vector} zeroinitializer, ptr {source}, align 1")
            total = out.let(f"add {vector} {taken}, {out.let(f'load {vector}, ptr {target}, align 1')}")
            out.do(f"store {vector} {total}, ptr {target}, align 1")

        if cards >= step:
            with out.counting("0", str(cards // step - 1)) as now:
                moved(out.let(f"mul i64 {now}, {step}"), step)
        for width in (1 << power for power in reversed(range(step.bit_length() - 1)) if cards >> power & 1):
            moved(str(cards // (2 * width) * 2 * width), width)
        self.body(move.then[-1:])
