"""Writes a program as the functions behind the intrinsics. They do to a position just what `Machine` does."""

from collections.abc import Callable, Iterator, Sequence
from typing import assert_never

from fuzznet_rules.backends.llvm.listing import LISTING, write_lister
from fuzznet_rules.backends.llvm.values import Unit, Writer
from fuzznet_rules.backends.protocol import FAULT
from fuzznet_rules.ir import build
from fuzznet_rules.ir.candidates import arguments
from fuzznet_rules.ir.expressions import Expr, Var, nodes
from fuzznet_rules.ir.flow import Block, Branch, Flow, Jump, Pause, Rest
from fuzznet_rules.ir.program import AT_REST, PAUSE
from fuzznet_rules.ir.readings import refusals
from fuzznet_rules.ir.statements import Bind, Guard, Option, Statement, Store, When, own_expressions, walk

_LARGEST_TABLE = 1 << 15
PIECE = 600
_READING = "ptr %e, ptr noalias %s"
_PASSED = "ptr %e, ptr %s, ptr %moves"


def write_play(unit: Unit) -> None:
    """Writes `start`, `resume`, `play`, `moves`, `actor`, `weight`, `tidy` and `kind`."""
    for pause in unit.layout.flow.pauses:
        write_lister(unit, pause)
    for write in (_run, _entries, _moves, _actor, _tidy, _kind):
        write(unit)
    _of_move(unit, "weight", lambda option: option.weight)


def write_rating(unit: Unit, strategy: int) -> None:
    _of_move(unit, f"rating{strategy}", lambda option: option.ratings[strategy])


def write_probe(unit: Unit, number: int, expr: Expr) -> None:
    writer = Writer(unit, f"i64 @probe{number}({_READING})", 0, {})
    writer.out.end(f"ret i64 {writer.number(expr)}")
    writer.out.finish()


def write_survey(unit: Unit, number: int, expressions: Sequence[Expr]) -> None:
    writer = Writer(unit, f"i64 @survey{number}({_READING}, ptr noalias %values)", FAULT, {})
    _report(writer, expressions)
    writer.out.end(f"ret i64 {len(expressions)}")
    writer.out.finish()


def write_refusal(unit: Unit, explain: Callable[[Guard], tuple[int, Sequence[Expr]]]) -> None:
    """Writes `refusal`, which returns 0 if a move that is on offer is legal. Otherwise it finds the first guard that
    the move doesn't meet, and returns the number and writes the values that `explain` gives for it."""
    heading = f"i64 @refusal({_READING}, i64 %move, ptr noalias %values)"
    writer = Writer(unit, heading, FAULT, unit.layout.flow.cells)
    out = writer.out
    for pause in _pauses(writer, _pause_number(writer)):
        for option, _, values in _options(writer, pause):
            for var, value in values.items():
                writer.assume(var, value)
            for guard in refusals(option):
                (number, shown), onward, refused = explain(guard), out.label(), out.label()
                out.branch(writer.flag(guard.condition), onward, refused)
                out.begin(refused)
                with writer.scope():
                    _report(writer, shown)
                out.end(f"ret i64 {number}")
                out.begin(onward)
            out.end("ret i64 0")
    out.finish()


def _report(writer: Writer, expressions: Sequence[Expr]) -> None:
    out = writer.out
    for at, expr in enumerate(expressions):
        out.do(f"store i64 {writer.number(expr)}, ptr {out.let(f'getelementptr i64, ptr %values, i64 {at}')}")


def _pause_number(writer: Writer) -> str:
    return writer.load(writer.unit.cell, writer.address(PAUSE), signed=False)


def _pauses(writer: Writer, number: str, *others: tuple[int, str]) -> Iterator[Pause]:
    """Yields each pause, with the writer in a block that runs only there."""
    labels = {pause: writer.out.label() for pause in writer.unit.layout.flow.pauses}
    writer.out.switch(number, [*others, *((pause.number, label) for pause, label in labels.items())])
    for pause, label in labels.items():
        writer.out.begin(label)
        writer.forget()
        yield pause


def _options(writer: Writer, pause: Pause) -> Iterator[tuple[Option, int, dict[Var, str]]]:
    """Yields each option with its target and arguments, with the writer in a block that runs only if `%move` is its."""
    out = writer.out
    for option, target in zip(pause.choice.options, pause.targets, strict=True):
        kind, other = option.kind, out.label()
        if not kind.count:
            continue
        if len(pause.targets) > 1:
            out.only_if(out.let(f"icmp ult i64 {out.let(f'sub i64 %move, {kind.base}')}, {kind.count}"), other)
        move = build.variable("move", kind.base, kind.base + kind.count - 1)
        writer.forget()
        writer.assume(move, "%move")
        yield option, target, {var: writer.number(value) for var, value in arguments(option, move).items()}
        out.begin(other)


def _weight(body: Sequence[Statement]) -> int:
    """About how many instructions the statements take."""
    return sum(1 + len(nodes(*own_expressions(one))) for one in walk(tuple(body)))


def _in_pieces(writer: Writer, body: Sequence[Statement]) -> None:
    """Writes long runs of statements as functions of their own, as LLVM's time grows much faster than a function."""
    piece, weight = list[Statement](), 0
    for statement in body:
        piece.append(statement)
        if (weight := weight + _weight([statement])) > PIECE:
            _call_piece(writer, piece)
            piece, weight = [], 0
    (_call_piece if weight > PIECE // 10 else _statements)(writer, piece)


def _call_piece(writer: Writer, body: Sequence[Statement]) -> None:
    """Writes `body` as a function of its own, and calls it. The locals that have no cell go to and fro in a frame."""
    unit, out, everything = writer.unit, writer.out, list(walk(tuple(body)))
    bound = {one.var for one in everything if isinstance(one, Bind)} - unit.layout.flow.cells.keys()
    read = {var for one in everything for expr in own_expressions(one) for var in expr.variables}
    shared = sorted((read | bound) - unit.layout.flow.cells.keys(), key=lambda var: var.number)
    name, frame = f"piece{next(unit.pieces)}", out.slot(f"[{len(shared)} x i64]")
    inner = Writer(
        unit, f"internal i64 @{name}({_READING}, ptr noalias %frame) noinline", FAULT, unit.layout.flow.cells
    )

    def place(function: Writer, base: str, var: Var) -> str:
        return function.out.let(f"getelementptr i64, ptr {base}, i64 {shared.index(var)}")

    for var in shared:
        out.do(f"store i64 {writer.number(var)}, ptr {place(writer, frame, var)}")
        inner.bind(var, inner.out.let(f"load i64, ptr {place(inner, '%frame', var)}"))
    _statements(inner, body, may_split=True)
    for var in (var for var in shared if var in bound):
        inner.out.do(f"store i64 {inner.number(var)}, ptr {place(inner, '%frame', var)}")
    inner.out.end("ret i64 0")
    inner.out.finish()
    failed, result = out.label(), out.let(f"call i64 @{name}(ptr %e, ptr %s, ptr {frame})")
    out.branch(out.let(f"icmp eq i64 {result}, 0"), onward := out.label(), failed)
    out.begin(failed)
    out.end(f"ret i64 {FAULT}")
    out.begin(onward)
    for var in (var for var in shared if var in bound):
        writer.bind(var, out.let(f"load i64, ptr {place(writer, frame, var)}"))
    writer.forget()


def _statements(writer: Writer, body: Sequence[Statement], *, may_split: bool = False) -> None:
    out = writer.out
    for statement in body:
        writer.forget()
        if isinstance(statement, Store):
            writer.store(writer.address(statement.array.base, statement.index), writer.number(statement.value))
        elif isinstance(statement, Bind):
            writer.bind(statement.var, writer.number(statement.value))
        else:
            assert isinstance(statement, When)
            otherwise, after = out.label(), out.label()
            out.only_if(writer.flag(statement.condition), otherwise)
            branch = _in_pieces if may_split and _weight([statement]) > 2 * PIECE else _statements
            branch(writer, statement.then)
            out.jump(after)
            out.begin(otherwise)
            branch(writer, statement.otherwise)
            out.enter(after)
    writer.forget()


def _block(writer: Writer, block: Block, *, is_long: bool) -> None:
    out = writer.out
    (_in_pieces if is_long else _statements)(writer, block.statements)
    match leaving := block.exit:
        case Jump():
            out.jump(f"block{leaving.target}")
        case Branch():
            out.branch(writer.flag(leaving.condition), f"block{leaving.then}", f"block{leaving.otherwise}")
        case Pause():
            writer.store(writer.address(PAUSE), str(leaving.number))
            count, stuck = out.let(f"call i64 @list{leaving.number}({_PASSED})"), out.label()
            out.only_if(out.let(f"icmp ne i64 {count}, 0"), stuck)
            out.end(f"ret i64 {count}")
            out.begin(stuck)
            if leaving.otherwise is None:
                writer.fault(leaving.choice.site, "0")
            else:
                out.jump(f"block{leaving.otherwise}")
        case Rest():
            writer.store(writer.address(PAUSE), str(AT_REST))
            out.end("ret i64 0")
        case _:
            assert_never(leaving)


def _run(unit: Unit) -> None:
    """Writes `run`, which carries on from pause `%from`, where set-up is -1 and a turn is `AT_REST`."""
    flow = unit.layout.flow
    writer = Writer(unit, f"internal i64 @run({LISTING}, i64 %move, i64 %from) noinline", FAULT, flow.cells)
    for pause in _pauses(writer, "%from", (-1, f"block{Flow.SETUP}"), (AT_REST, f"block{Flow.TURN}")):
        for _, target, values in _options(writer, pause):
            for var, value in values.items():
                writer.bind(var, value)
            writer.out.jump(f"block{target}")
    is_long = sum(_weight(block.statements) for block in flow.blocks) > 10 * PIECE
    for number, block in enumerate(flow.blocks):
        writer.out.begin(f"block{number}")
        _block(writer, block, is_long=is_long)
    writer.out.finish()


def _entries(unit: Unit) -> None:
    layout = unit.layout
    initial = layout.flow.program.initial
    blank = unit.module.table(unit.cell, initial + [0] * (layout.stride - len(initial)))
    unit.module.add("declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)")
    for name in ("start", "resume", "play"):
        writer = Writer(unit, f"i64 @{name}({LISTING}, i64 %move)", FAULT, {})
        out = writer.out
        if name == "start":
            size = layout.stride * layout.cell_bytes
            out.do(f"call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr {blank}, i64 {size}, i1 false)")
        origin = _pause_number(writer) if name == "play" else -1 if name == "start" else AT_REST
        out.end(f"ret i64 {out.let(f'tail call i64 @run({_PASSED}, i64 %move, i64 {origin})')}")
        out.finish()


def _moves(unit: Unit) -> None:
    writer = Writer(unit, f"i64 @moves({LISTING}, i64 %move)", FAULT, {})
    out = writer.out
    for pause in _pauses(writer, _pause_number(writer), (AT_REST, "rest")):
        out.end(f"ret i64 {out.let(f'call i64 @list{pause.number}({_PASSED})')}")
    out.begin("rest")
    out.end("ret i64 0")
    out.finish()


def _actor(unit: Unit) -> None:
    writer = Writer(unit, f"i64 @actor({_READING})", 0, unit.layout.flow.cells)
    for pause in _pauses(writer, _pause_number(writer)):
        writer.out.end(f"ret i64 {writer.number(pause.choice.actor)}")
    writer.out.finish()


def _of_move(unit: Unit, name: str, pick: Callable[[Option], Expr]) -> None:
    writer = Writer(unit, f"i64 @{name}({_READING}, i64 %move)", 0, unit.layout.flow.cells)
    for pause in _pauses(writer, _pause_number(writer)):
        for option, _, values in _options(writer, pause):
            for var, value in values.items():
                writer.assume(var, value)
            writer.out.end(f"ret i64 {writer.number(pick(option))}")
    writer.out.finish()


def _tidy(unit: Unit) -> None:
    flow = unit.layout.flow
    writer = Writer(unit, f"i64 @tidy({_READING})", 0, {})
    out, kept = writer.out, range(flow.first_local, flow.size)
    if kept:
        masks = unit.module.table(unit.cell, (-(cell in live) for live in flow.live for cell in kept))
        row = out.let(f"getelementptr [{len(kept)} x {unit.cell}], ptr {masks}, i64 {_pause_number(writer)}")
        vector, address = f"<{len(kept)} x {unit.cell}>", writer.address(flow.first_local)
        mask, cells = (out.let(f"load {vector}, ptr {at}, align 1") for at in (row, address))
        out.do(f"store {vector} {out.let(f'and {vector} {cells}, {mask}')}, ptr {address}, align 1")
    out.end("ret i64 0")
    out.finish()


def _kind(unit: Unit) -> None:
    writer, kinds = Writer(unit, "i64 @kind(i64 %move)", 0, {}), unit.layout.flow.program.move_kinds
    count = sum(kind.count for kind in kinds)
    move = build.variable("move", 0, count)
    writer.assume(move, "%move")
    if 0 < count <= _LARGEST_TABLE:
        found = writer.look_up(tuple(at for at, kind in enumerate(kinds) for _ in range(kind.count)), "%move")
    else:
        found = writer.number(build.total((build.at_most(build.const(kind.base), move) for kind in kinds), -1))
    writer.out.end(f"ret i64 {found}")
    writer.out.finish()
