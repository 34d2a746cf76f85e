"""Writes a program as the functions behind the intrinsics. They do to a position just what `Machine` does."""

from collections.abc import Callable, Iterator, Sequence
from typing import assert_never

from fuzznet_rules.backends.llvm import statements
from fuzznet_rules.backends.llvm.listing import LISTING, write_lister
from fuzznet_rules.backends.llvm.values import READING, Unit, Writer
from fuzznet_rules.backends.protocol import FAULT
from fuzznet_rules.ir import build
from fuzznet_rules.ir.candidates import arguments
from fuzznet_rules.ir.expressions import Expr, Var
from fuzznet_rules.ir.flow import Block, Branch, Flow, Jump, Pause, Rest
from fuzznet_rules.ir.program import AT_REST, PAUSE
from fuzznet_rules.ir.readings import refusals
from fuzznet_rules.ir.statements import Guard, Option

_LARGEST_TABLE = 1 << 15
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
    writer = Writer(unit, f"i64 @probe{number}({READING})", 0, {})
    writer.out.end(f"ret i64 {writer.number(expr)}")
    writer.out.finish()


def write_survey(unit: Unit, number: int, expressions: Sequence[Expr]) -> None:
    writer = Writer(unit, f"i64 @survey{number}({READING}, ptr noalias %values)", FAULT, {})
    _report(writer, expressions)
    writer.out.end(f"ret i64 {len(expressions)}")
    writer.out.finish()


def write_refusal(unit: Unit, explain: Callable[[Guard], tuple[int, Sequence[Expr]]]) -> None:
    """Writes `refusal`, which returns 0 if a move that is on offer is legal. Otherwise it finds the first guard that
    the move doesn't meet, and returns the number and writes the values that `explain` gives for it."""
    heading = f"i64 @refusal({READING}, i64 %move, ptr noalias %values)"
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
        value = writer.number(writer.unit.streamlined(expr))
        out.do(f"store i64 {value}, ptr {out.let(f'getelementptr i64, ptr %values, i64 {at}')}")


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


def _block(writer: Writer, block: Block, *, is_long: bool) -> None:
    out = writer.out
    writer.forget()
    statements.StatementWriter(writer, in_pieces=is_long).body(block.statements)
    match leaving := block.exit:
        case Jump():
            out.jump(f"block{leaving.target}")
        case Branch():
            out.branch(
                writer.flag(writer.unit.streamlined(leaving.condition)),
                f"block{leaving.then}",
                f"block{leaving.otherwise}",
            )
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
    writer = Writer(unit, f"internal i64 @run({LISTING}, i64 %move, i64 %from) {unit.inlining}", FAULT, flow.cells)
    for pause in _pauses(writer, "%from", (-1, f"block{Flow.SETUP}"), (AT_REST, f"block{Flow.TURN}")):
        for _, target, values in _options(writer, pause):
            for var, value in values.items():
                writer.bind(var, value)
            writer.out.jump(f"block{target}")
    is_long = sum(statements.weight(block.statements, unit.weights) for block in flow.blocks) > 10 * statements.PIECE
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
        writer = Writer(unit, f"{unit.linkage}i64 @{name}({LISTING}, i64 %move) {unit.inlining}", FAULT, {})
        out = writer.out
        if name == "start":
            size = layout.stride * layout.cell_bytes
            out.do(f"call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr {blank}, i64 {size}, i1 false)")
        origin = _pause_number(writer) if name == "play" else -1 if name == "start" else AT_REST
        out.end(f"ret i64 {out.let(f'tail call i64 @run({_PASSED}, i64 %move, i64 {origin})')}")
        out.finish()


def _moves(unit: Unit) -> None:
    writer = Writer(unit, f"{unit.linkage}i64 @moves({LISTING}, i64 %move)", FAULT, {})
    out = writer.out
    for pause in _pauses(writer, _pause_number(writer), (AT_REST, "rest")):
        out.end(f"ret i64 {out.let(f'call i64 @list{pause.number}({_PASSED})')}")
    out.begin("rest")
    out.end("ret i64 0")
    out.finish()


def _actor(unit: Unit) -> None:
    writer = Writer(unit, f"{unit.linkage}i64 @actor({READING})", 0, unit.layout.flow.cells)
    for pause in _pauses(writer, _pause_number(writer)):
        writer.out.end(f"ret i64 {writer.number(pause.choice.actor)}")
    writer.out.finish()


def _of_move(unit: Unit, name: str, pick: Callable[[Option], Expr]) -> None:
    writer = Writer(unit, f"{unit.linkage}i64 @{name}({READING}, i64 %move)", 0, unit.layout.flow.cells)
    for pause in _pauses(writer, _pause_number(writer)):
        for option, _, values in _options(writer, pause):
            for var, value in values.items():
                writer.assume(var, value)
            writer.out.end(f"ret i64 {writer.number(unit.streamlined(pick(option)))}")
    writer.out.finish()


def _tidy(unit: Unit) -> None:
    flow = unit.layout.flow
    writer = Writer(unit, f"{unit.linkage}i64 @tidy({READING})", 0, {})
    out, kept = writer.out, range(flow.first_local, flow.size)
    if kept:
        in_use = [{flow.cells[var] for var in live} for live in flow.live]
        masks = unit.module.table(unit.cell, (-(cell in cells) for cells in in_use for cell in kept))
        row = out.let(f"getelementptr [{len(kept)} x {unit.cell}], ptr {masks}, i64 {_pause_number(writer)}")
        vector, address = f"<{len(kept)} x {unit.cell}>", writer.address(flow.first_local)
        mask, cells = (out.let(f"load {vector}, ptr {at}, align 1") for at in (row, address))
        out.do(f"store {vector} {out.let(f'and {vector} {cells}, {mask}')}, ptr {address}, align 1")
    out.end("ret i64 0")
    out.finish()


def _kind(unit: Unit) -> None:
    writer, kinds = Writer(unit, f"{unit.linkage}i64 @kind(i64 %move)", 0, {}), unit.layout.flow.program.move_kinds
    count = sum(kind.count for kind in kinds)
    move = build.variable("move", 0, count)
    writer.assume(move, "%move")
    if 0 < count <= _LARGEST_TABLE:
        found = writer.look_up(tuple(at for at, kind in enumerate(kinds) for _ in range(kind.count)), "%move")
    else:
        found = writer.number(build.total((build.at_most(build.const(kind.base), move) for kind in kinds), -1))
    writer.out.end(f"ret i64 {found}")
    writer.out.finish()
