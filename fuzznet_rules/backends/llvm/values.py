"""Writes IR expressions as LLVM instructions, inside a function over the engine `%e` and the position `%s`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import assert_never

from fuzznet_rules.backends.buffers import BufferLayout
from fuzznet_rules.backends.llvm.assembly import Function, Module, narrowest
from fuzznet_rules.backends.llvm.linking import write_search
from fuzznet_rules.backends.llvm.searches import write_steps, write_trail
from fuzznet_rules.backends.protocol import Register
from fuzznet_rules.ir import build
from fuzznet_rules.ir import expressions as e
from fuzznet_rules.ir.sampling import Sampling
from fuzznet_rules.ir.scans import Scan, scan_of
from fuzznet_rules.ir.statements import Statement

READING = "ptr %e, ptr noalias %s"
"""The first parameters of a function that reads a position."""
_COMPARISONS = {"eq": "eq", "lt": "slt", "le": "sle"}
_DENIALS = {"eq": "ne", "lt": "sge", "le": "sgt"}
_WORTH_PASSING, _MOST_PASSED = 12, 24
_TOO_LONG_TO_HOIST = 400
WORTH_SKIPPING = 32
"""Fewer nodes than this cost less to work out than a mispredicted branch around them."""


@dataclass(frozen=True)
class Unit:
    """A module of functions over one program's positions."""

    module: Module
    layout: BufferLayout
    number_site: Callable[[e.Site], int]
    pieces: Iterator[int] = field(default_factory=count)
    folds: dict[e.Expr, tuple[str, tuple[e.Expr, ...]]] = field(default_factory=dict)
    """The name of each one's function, and what is passed to it."""
    inlining: str = "noinline"
    """The attribute of the functions that play and list moves."""
    streamlined: Callable[[e.Expr], e.Expr] = lambda node: node
    weights: dict[Statement, int] = field(default_factory=dict)
    samplings: Mapping[int, Sampling] = field(default_factory=dict)
    """By pause, where only one move is to be listed."""

    @property
    def linkage(self) -> str:
        """That of the functions behind the intrinsics, which a kernel in the same module alone calls."""
        return "" if self.inlining == "noinline" else "internal "

    @property
    def cell(self) -> str:
        return f"i{8 * self.layout.cell_bytes}"


def _invariants(loop: e.Fold | e.Steps | e.Trail) -> list[e.Expr]:
    """The largest parts of a loop, and of those within it, that can be worked out once before it and passed in."""
    seen, found, waiting = set[e.Expr](), list[e.Expr](), list(e.operands(loop))
    while waiting:
        if (node := waiting.pop()) not in seen and node.size >= _WORTH_PASSING:
            seen.add(node)
            if node.faults or node.loops or not node.variables <= loop.variables:
                waiting += e.operands(node)
            else:
                found.append(node)
    return sorted(found, key=lambda one: -one.size)[:_MOST_PASSED]


class Writer:
    """Writes expressions into one function. Each node is worked out once for all the code that it dominates. What is
    small and can't fault is worked out eagerly, without branches. A fault returns `failure` from the function."""

    def __init__(self, unit: Unit, heading: str, failure: int, cells: Mapping[e.Var, int]) -> None:
        self.unit = unit
        self.out = Function(unit.module, f"{heading} nounwind")
        self._failure = failure
        self._cells = cells
        self._slots: dict[e.Var, str] = {}
        self._numbers: dict[e.Expr, str] = {}
        self._flags: dict[e.Expr, str] = {}
        self._distinct: set[e.Expr] = set()
        self._lazy: dict[e.Expr, str] = {}
        """In a loop, the slot that keeps each fold that is the same on every pass, once it is known."""
        self._written = 0

    @contextmanager
    def scope(self) -> Iterator[None]:
        """A scope for code that may be skipped, and that changes nothing."""
        sizes = [(known, len(known)) for known in (self._numbers, self._flags)]
        yield
        for known, size in sizes:
            while len(known) > size:
                known.popitem()

    def forget(self) -> None:
        """Forgets all that has been worked out, for when the position or a variable has changed."""
        self._numbers.clear()
        self._flags.clear()
        self._distinct.clear()
        self._written = 0

    def assume(self, var: e.Expr, number: str) -> None:
        """Gives a variable its value for the rest of the scope."""
        self._numbers[var] = number

    def bind(self, var: e.Var, number: str) -> None:
        if var in self._cells:
            self.store(self.address(self._cells[var]), number)
        else:
            self.out.do(f"store i64 {number}, ptr {self._slot(var)}")

    def address(self, base: int, index: e.Expr | None = None) -> str:
        offset, position = self._offset(base, index), "%s"
        for part in offset:
            position = self.out.let(f"getelementptr {self.unit.cell}, ptr {position}, i64 {part}")
        return position

    def load(self, element: str, address: str, *, signed: bool = True) -> str:
        loaded = self.out.let(f"load {element}, ptr {address}")
        return loaded if element == "i64" else self.out.let(f"{'sext' if signed else 'zext'} {element} {loaded} to i64")

    def store(self, address: str, number: str) -> None:
        cell = self.unit.cell
        narrow = number if cell == "i64" else self.out.let(f"trunc i64 {number} to {cell}")
        self.out.do(f"store {cell} {narrow}, ptr {address}")

    def look_up(self, table: tuple[int, ...], index: str) -> str:
        element = narrowest(table)
        address = self.out.let(f"getelementptr {element}, ptr {self.unit.module.table(element, table)}, i64 {index}")
        return self.load(element, address)

    def fault(self, site: e.Site, number: str) -> None:
        for register, value in ((Register.SITE, str(self.unit.number_site(site))), (Register.VALUE, number)):
            self.out.do(f"store i64 {value}, ptr {self.out.let(f'getelementptr i64, ptr %e, i64 {register:d}')}")
        self.out.end(f"ret i64 {self._failure}")

    def number(self, node: e.Expr) -> str:
        if isinstance(node, e.Const):
            return str(node.value)
        if node not in self._numbers:
            self._note(node)
            self._numbers[node] = self._number(node)
        return self._numbers[node]

    def flag(self, node: e.Expr) -> str:
        if isinstance(node, e.Const):
            return "true" if node.value else "false"
        if node not in self._flags:
            self._note(node)
            self._flags[node] = self._flag(node)
        return self._flags[node]

    def _note(self, node: e.Expr) -> None:
        self._distinct.add(node)
        self._written += 1

    def _worth_skipping(self, roots: Iterable[e.Expr]) -> bool:
        """Whether to put `roots` behind a branch. What is worked out behind a branch must be written again if it is
        needed later, so skipping stops once that has trebled the code. This keeps the code linear in the size of the
        graph."""
        waiting, seen = list(roots), set[e.Expr]()
        if any(one.loops and one not in self._numbers and one not in self._flags for one in waiting):
            return True
        if self._written > 3 * len(self._distinct):
            return False
        while waiting and len(seen) < WORTH_SKIPPING:
            node = waiting.pop()
            if not (isinstance(node, e.Const) or node in seen or node in self._numbers or node in self._flags):
                seen.add(node)
                waiting += e.operands(node)
        return len(seen) == WORTH_SKIPPING

    def _slot(self, var: e.Var) -> str:
        if var not in self._slots:
            self._slots[var] = self.out.slot("i64")
        return self._slots[var]

    def _offset(self, base: int, index: e.Expr | None) -> list[str]:
        """The parts of a cell's offset. The part that varies comes first, so that neighbouring cells share it."""
        if index is None or isinstance(index, e.Const):
            return [str(base + (index.value if index else 0))]
        if isinstance(index, e.Sum) and len(index.terms) == 1:
            return [self.number(index.terms[0]), str(base + index.constant)]
        return [self.number(index), str(base)]

    def _number(self, node: e.Expr) -> str:
        let = self.out.let
        match node:
            case e.Const():
                return str(node.value)
            case e.Var():
                if node in self._cells:
                    return self.load(self.unit.cell, self.address(self._cells[node]), signed=node.low < 0)
                return let(f"load i64, ptr {self._slot(node)}")
            case e.Load():
                return self.load(self.unit.cell, self.address(node.array.base, node.index), signed=node.low < 0)
            case e.Lookup():
                return self.look_up(node.table, self.number(node.index))
            case e.Sum():
                total, *rest = map(self.number, node.terms)
                for term in [*rest, str(node.constant)] if node.constant else rest:
                    total = let(f"add i64 {total}, {term}")
                return total
            case e.Binary() if node.operator not in _COMPARISONS:
                return self._arithmetic(node, self.number(node.left), self.number(node.right))
            case e.Binary() | e.Not() | e.All() | e.Some():
                return let(f"zext i1 {self.flag(node)} to i64")
            case e.If():
                return self._either(node)
            case e.Checked():
                operand, bad = self.number(node.operand), self.out.label()
                above = let(f"sub i64 {operand}, {node.low}")
                self._unless(let(f"icmp ule i64 {above}, {node.high - node.low}"), bad, node.site, operand)
                return operand
            case e.Named():
                return self.number(node.operand)
            case e.Linked():
                return write_search(self.out, node.onward, map(self.number, node.open))
            case e.Fold() | e.Steps() | e.Trail():
                return self._kept(node, self._lazy[node]) if node in self._lazy else self._called(node)
            case _:
                assert_never(node)

    def unless_failed(self, result: str, failure: int) -> None:
        """Passes on the fault of a function that has been called."""
        out, failed = self.out, self.out.label()
        out.branch(out.let(f"icmp ne i64 {result}, {failure}"), onward := out.label(), failed)
        out.begin(failed)
        out.end(f"ret i64 {self._failure}")
        out.begin(onward)

    def _called(self, node: e.Fold | e.Steps | e.Trail) -> str:
        """Each fold or search is a function of its variables, which gives 1 less than its lowest value if it faults."""
        unit = self.unit
        if node not in unit.folds:
            unit.folds[node] = name, given = (
                f"@fold{len(unit.folds)}",
                (*e.in_order(node.variables), *_invariants(node)),
            )
            parameters = "".join(f", i64 %v{at}" for at in range(len(given)))
            inner = Writer(unit, f"internal i64 {name}({READING}{parameters})", node.low - 1, {})
            for at, one in enumerate(given):
                inner.assume(one, f"%v{at}")
            inner._fold(node) if isinstance(node, e.Fold) else inner._search(node)
        name, given = unit.folds[node]
        arguments = "".join(f", i64 {self.number(one)}" for one in given)
        result = self.out.let(f"call i64 {name}(ptr %e, ptr %s{arguments})")
        if node.faults:
            self.unless_failed(result, node.low - 1)
        return result

    def _kept(self, node: e.Fold | e.Steps | e.Trail, slot: str) -> str:
        out, after = self.out, self.out.label()
        out.only_if(out.let(f"icmp slt i64 {out.let(f'load i64, ptr {slot}')}, {node.low}"), after)
        with self.scope():
            out.do(f"store i64 {self._called(node)}, ptr {slot}")
        out.enter(after)
        return out.let(f"load i64, ptr {slot}")

    @contextmanager
    def scanning(self, scan: Scan, var: e.Var) -> Iterator[str]:
        """What is written within runs for each value of `var` that passes the test, in ascending order."""
        out, cells, cell = self.out, var.high - var.low + 1, self.unit.cell
        row, value = self.address(scan.array.base + var.low, scan.start), self.number(scan.value)
        value = value if cell == "i64" else out.let(f"trunc i64 {value} to {cell}")
        width = min(64, 1 << cells.bit_length() - 1)
        vector, words = f"<{width} x {cell}>", -(-cells // 64)
        lone = out.let(f"insertelement {vector} poison, {cell} {value}, i64 0")
        values = out.let(f"shufflevector {vector} {lone}, {vector} poison, <{width} x i32> zeroinitializer")

        def passing(first: str) -> str:
            held = out.let(f"load {vector}, ptr {out.let(f'getelementptr {cell}, ptr {row}, i64 {first}')}, align 1")
            flags = out.let(
                f"icmp {(_DENIALS if scan.is_denied else _COMPARISONS)[scan.operator]} {vector} {held}, {values}"
            )
            bits = out.let(f"bitcast <{width} x i1> {flags} to i{width}")
            return bits if width == 64 else out.let(f"zext i{width} {bits} to i64")

        with out.counting("0", str(words - 1)) as word:
            # The last load overlaps the one before it, so that nothing beyond the row is read.
            if words == 1:
                first, rest = "0", out.let(f"shl i64 {passing(str(cells - width))}, {cells - width}")
                found = out.let(f"or i64 {passing('0')}, {rest}")
            else:
                first = out.let(f"mul i64 {word}, 64")
                start = out.intrinsic("smin.i64", "i64", f"i64 {first}", f"i64 {cells - 64}")
                found = out.let(f"lshr i64 {passing(start)}, {out.let(f'sub i64 {first}, {start}')}")
            with out.each_bit(found) as bit, self.scope():
                self._flags[scan.test] = "true"
                yield out.let(f"add i64 {out.let(f'add i64 {first}, {bit}')}, {var.low}")

    def _keep_steady(self, node: e.Fold | e.Steps | e.Trail) -> None:
        for steady in e.steady_folds(node):
            self._lazy[steady] = self.out.slot("i64")
            self.out.do(f"store i64 {steady.low - 1}, ptr {self._lazy[steady]}")

    def _fold(self, node: e.Fold) -> None:
        out, operator, total, done = self.out, node.operator, self.out.slot("i64"), self.out.label()
        first, last = map(self.number, node.ends)
        unless_found = {"every": 1, "first": node.var.high + 1, "min": node.high, "max": node.low}.get(operator, 0)
        out.do(f"store i64 {unless_found}, ptr {total}")
        out.only_if(out.let(f"icmp sle i64 {first}, {last}"), done)
        self.hoist([node.body], {node.var})
        self._keep_steady(node)
        is_whole = node.ends == (build.const(node.var.low), build.const(node.var.high))
        scan = scan_of(node) if is_whole else None
        with self.scanning(scan, node.var) if scan else out.counting(first, last) as now:
            self.assume(node.var, now)
            if operator in ("every", "some", "first"):
                holds, found, onward = self.flag(node.body), out.label(), out.label()
                out.branch(holds, *((onward, found) if operator == "every" else (found, onward)))
                out.begin(found)
                out.end(f"ret i64 {now if operator == 'first' else 1 - unless_found}")
                out.begin(onward)
            else:
                new, old = self.number(node.body), out.let(f"load i64, ptr {total}")
                if operator == "sum":
                    out.do(f"store i64 {out.let(f'add i64 {old}, {new}')}, ptr {total}")
                else:
                    best = out.intrinsic(f"s{operator}.i64", "i64", f"i64 {old}", f"i64 {new}")
                    out.do(f"store i64 {best}, ptr {total}")
        out.enter(done)
        out.end(f"ret i64 {out.let(f'load i64, ptr {total}')}")
        out.finish()

    def _search(self, node: e.Steps | e.Trail) -> None:
        def part(at: int, *values: str) -> str:
            with self.scope():
                self._numbers.update(zip(node.bound, values, strict=True))
                return self.number(node.parts[at])

        self.hoist(node.parts, {*node.bound})
        self._keep_steady(node)
        write_steps(self.out, node, part) if isinstance(node, e.Steps) else write_trail(self.out, node, part)
        self.out.finish()

    def _unless(self, fine: str, bad: str, site: e.Site, number: str) -> None:
        onward = self.out.label()
        self.unit.module.add('!0 = !{!"branch_weights", i32 1000000, i32 1}')
        self.out.end(f"br i1 {fine}, label %{onward}, label %{bad}, !prof !0")
        self.out.begin(bad)
        self.fault(site, number)
        self.out.begin(onward)

    def _arithmetic(self, node: e.Binary, left: str, right: str) -> str:
        let = self.out.let
        if node.operator == "mul":
            return let(f"mul i64 {left}, {right}")
        if node.operator == "bit":
            return let(f"and i64 {let(f'lshr i64 {left}, {right}')}, 1")
        if node.operator in ("min", "max"):
            first = let(f"icmp {'slt' if node.operator == 'min' else 'sgt'} i64 {left}, {right}")
            return let(f"select i1 {first}, i64 {left}, i64 {right}")
        remainder = node.operator == "mod"
        if node.left.low >= 0 and node.right.low > 0:
            return let(f"{'urem' if remainder else 'udiv'} i64 {left}, {right}")
        zero = let(f"icmp eq i64 {right}, 0")
        result = self.out.floor_divide(left, let(f"select i1 {zero}, i64 1, i64 {right}"), remainder=remainder)
        return let(f"select i1 {zero}, i64 0, i64 {result}")

    def _either(self, node: e.If) -> str:
        out, condition = self.out, self.flag(node.condition)
        sides = node.then, node.otherwise
        if any(side.faults for side in sides):
            self._hoist_unless_long(sides)
        elif not self._worth_skipping(sides):
            return out.let(f"select i1 {condition}, i64 {self.number(node.then)}, i64 {self.number(node.otherwise)}")
        then, otherwise, after = out.label(), out.label(), out.label()
        out.branch(condition, then, otherwise)
        arrivals = []
        for label, side in ((then, node.then), (otherwise, node.otherwise)):
            out.begin(label)
            with self.scope():
                arrivals.append(f"[{self.number(side)}, %{out.block}]")
            out.jump(after)
        out.begin(after)
        return out.let(f"phi i64 {', '.join(arrivals)}")

    def _hoist_unless_long(self, roots: Sequence[e.Expr]) -> None:
        """What may be skipped is too much to work out beforehand if it is long, unless the code is growing too fast."""
        if sum(one.size for one in roots) < _TOO_LONG_TO_HOIST or self._written > 3 * len(self._distinct):
            self.hoist(roots)

    def hoist(self, roots: Iterable[e.Expr], changing: Set[e.Var] = frozenset()) -> None:
        """Works out now all that can't fault, and doesn't depend on `changing`. Otherwise each side of a branch, or
        each turn of a loop, would repeat it."""
        waiting, seen = list(roots), set[e.Expr]()
        while waiting:
            node = waiting.pop()
            if node in seen or node in self._numbers or node in self._flags:
                continue
            seen.add(node)
            if node.faults or node.loops or not changing.isdisjoint(node.variables):
                waiting += () if isinstance(node, e.Fold | e.Search) else e.operands(node)
            elif isinstance(node, e.Not | e.All | e.Some):
                self.flag(node)
            else:
                self.number(node)

    def _flag(self, node: e.Expr) -> str:
        let = self.out.let
        if node in self._numbers:
            return let(f"icmp ne i64 {self._numbers[node]}, 0")
        match node:
            case e.Binary() if node.operator in _COMPARISONS:
                return let(
                    f"icmp {_COMPARISONS[node.operator]} i64 {self.number(node.left)}, {self.number(node.right)}"
                )
            case e.Not():
                return let(f"xor i1 {self.flag(node.operand)}, true")
            case e.All() | e.Some():
                return self._junction(node)
            case _:
                return let(f"icmp ne i64 {self.number(node)}, 0")

    def _junction(self, node: e.All | e.Some) -> str:
        out, every, parts = self.out, isinstance(node, e.All), node.parts
        so_far, after, arrivals = self.flag(parts[0]), out.label(), list[str]()
        self._hoist_unless_long([part for part in parts if part.faults])
        unchecked = parts[0].size
        with ExitStack() as skippable:
            for at, part in enumerate(parts[1:], 1):
                unchecked += part.size
                if part.faults or (
                    (part.loops or unchecked >= WORTH_SKIPPING) and self._worth_skipping(parts[at : at + 64])
                ):
                    if not arrivals:
                        skippable.enter_context(self.scope())
                    onward = out.label()
                    arrivals.append(f"[{'false' if every else 'true'}, %{out.block}]")
                    out.branch(so_far, *((onward, after) if every else (after, onward)))
                    out.begin(onward)
                    so_far, unchecked = self.flag(part), part.size
                else:
                    so_far = out.let(f"{'and' if every else 'or'} i1 {so_far}, {self.flag(part)}")
        if not arrivals:
            return so_far
        arrivals.append(f"[{so_far}, %{out.block}]")
        out.enter(after)
        return out.let(f"phi i1 {', '.join(arrivals)}")
