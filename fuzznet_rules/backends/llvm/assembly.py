"""LLVM modules and functions under construction. They are plain text, which is many times quicker to build than
llvmlite's objects."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

LONGEST_OPTIMISED = 20_000
"""Instructions in one function. The time to optimise one grows much faster than it does."""


def narrowest(values: Sequence[int]) -> str:
    bits = 1 + max((value if value >= 0 else ~value).bit_length() for value in values)
    return f"i{min(size for size in (8, 16, 32, 64) if size >= bits)}"


class Module:
    def __init__(self) -> None:
        self._parts: dict[str, None] = {}
        self._tables: dict[tuple[str, tuple[int, ...]], str] = {}

    def add(self, text: str) -> None:
        """Adds a definition or declaration, unless it is there already."""
        self._parts[text] = None

    def table(self, element: str, values: Iterable[int]) -> str:
        key = element, tuple(values)
        if key not in self._tables:
            name = self._tables[key] = f"@table{len(self._tables)}"
            entries = ", ".join(f"{element} {value:d}" for value in key[1])
            self.add(f"{name} = private unnamed_addr constant [{len(key[1])} x {element}] [{entries}]")
        return self._tables[key]

    @property
    def lines(self) -> int:
        return sum(part.count("\n") for part in self._parts)

    def __str__(self) -> str:
        return "\n".join(self._parts)


class Function:
    """An LLVM function. Instructions go at the end of the current block. A block that is never ended is unreachable."""

    def __init__(self, module: Module, heading: str) -> None:
        self.module = module
        self.block = "entry"
        self._heading = heading
        self._slots: list[str] = []
        self._lines: list[str] = []
        self._serial = 0
        self._open = True

    def label(self) -> str:
        self._serial += 1
        return f"b{self._serial}"

    def slot(self, of: str) -> str:
        """A variable. LLVM moves it to a register."""
        self._serial += 1
        self._slots.append(f"%m{self._serial} = alloca {of}")
        return f"%m{self._serial}"

    def do(self, instruction: str) -> None:
        if not self._open:
            self.begin(self.label())
        self._lines.append(instruction)

    def let(self, instruction: str) -> str:
        if not self._open:
            self.begin(self.label())
        self._serial += 1
        name = f"%t{self._serial}"
        self._lines.append(f"{name} = {instruction}")
        return name

    def intrinsic(self, name: str, result: str, *arguments: str) -> str:
        """Calls one of LLVM's own functions. Each argument starts with its type."""
        self.module.add(f"declare {result} @llvm.{name}({', '.join(each.rpartition(' ')[0] for each in arguments)})")
        return self.let(f"call {result} @llvm.{name}({', '.join(arguments)})")

    def end(self, terminator: str) -> None:
        self.do(terminator)
        self._open = False

    def jump(self, label: str) -> None:
        self.end(f"br label %{label}")

    def branch(self, flag: str, then: str, otherwise: str) -> None:
        # Or LLVM would split a condition into a branch for each part.
        self.end(f"br i1 {flag}, label %{then}, label %{otherwise}, !unpredictable !{{}}")

    def only_if(self, flag: str, otherwise: str) -> None:
        """Carries on in a new block if `flag` holds."""
        then = self.label()
        self.branch(flag, then, otherwise)
        self.begin(then)

    def switch(self, value: str, cases: Iterable[tuple[int, str]]) -> None:
        """Jumps to the label for `value`, which must be one of the cases."""
        default = self.label()
        listed = " ".join(f"i64 {case}, label %{label}" for case, label in cases)
        self.end(f"switch i64 {value}, label %{default} [{listed}]")
        self.begin(default)
        self.end("unreachable")

    def begin(self, label: str) -> None:
        if self._open:
            self._lines.append("unreachable")
        self._lines.append(f"{label}:")
        self.block, self._open = label, True

    def enter(self, label: str) -> None:
        """Runs on into a new block."""
        self.jump(label)
        self.begin(label)

    @contextmanager
    def counting(self, first: str, last: str) -> Iterator[str]:
        """What is written within runs for each number from `first` to `last`, of which there is at least one."""
        counter, top, after = self.slot("i64"), self.label(), self.label()
        self.do(f"store i64 {first}, ptr {counter}")
        self.enter(top)
        yield (now := self.let(f"load i64, ptr {counter}"))
        self.do(f"store i64 {self.let(f'add nsw i64 {now}, 1')}, ptr {counter}")
        self.branch(self.let(f"icmp eq i64 {now}, {last}"), after, top)
        self.begin(after)

    @contextmanager
    def each_bit(self, mask: str) -> Iterator[str]:
        """What is written within runs for the place of each bit that is set, from the lowest."""
        left, top, after = self.slot("i64"), self.label(), self.label()
        self.do(f"store i64 {mask}, ptr {left}")
        self.enter(top)
        now = self.let(f"load i64, ptr {left}")
        self.only_if(self.let(f"icmp ne i64 {now}, 0"), after)
        self.do(f"store i64 {self.let(f'and i64 {now}, ' + self.let(f'sub i64 {now}, 1'))}, ptr {left}")
        yield self.intrinsic("cttz.i64", "i64", f"i64 {now}", "i1 true")
        self.jump(top)
        self.begin(after)

    def floor_divide(self, left: str, right: str, *, remainder: bool) -> str:
        """Python's `//` or `%`. `right` must not be 0."""
        rest = self.let(f"srem i64 {left}, {right}")
        signs_differ = self.let(f"icmp slt i64 {self.let(f'xor i64 {rest}, {right}')}, 0")
        adjust = self.let(f"and i1 {signs_differ}, {self.let(f'icmp ne i64 {rest}, 0')}")
        if remainder:
            return self.let(f"add i64 {rest}, {self.let(f'select i1 {adjust}, i64 {right}, i64 0')}")
        return self.let(f"sub i64 {self.let(f'sdiv i64 {left}, {right}')}, {self.let(f'zext i1 {adjust} to i64')}")

    def finish(self) -> None:
        last = ["unreachable"] if self._open else []
        is_long = len(self._lines) > LONGEST_OPTIMISED
        heading = f"{self._heading.replace(' alwaysinline', '')} noinline optnone" if is_long else self._heading
        self.module.add("\n".join([f"define {heading} {{", "entry:", *self._slots, *self._lines, *last, "}"]))
