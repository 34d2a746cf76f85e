"""Translates kernels from Python's syntax tree to LLVM text. `backends.protocol` describes the subset."""

import ast
import builtins
import math
import struct
from collections.abc import Callable, Mapping, Sequence
from types import FunctionType
from typing import NamedTuple, NoReturn

from fuzznet_rules.backends.llvm.assembly import Function, Module
from fuzznet_rules.backends.llvm.intrinsics import definitions
from fuzznet_rules.backends.llvm.signatures import ARENA, BACKEND, BOOL, FLOAT, INT, NONE, Type, read_type, signature
from fuzznet_rules.backends.protocol import Backend, add_row, dot, mix

_ON_INTS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.LShift: "shl", ast.RShift: "ashr"}
_ON_BITS = {ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor"}
_ON_FLOATS = {ast.Add: "fadd", ast.Sub: "fsub", ast.Mult: "fmul", ast.Div: "fdiv"}
_ORDERS = {
    ast.Eq: ("eq", "oeq"),
    ast.NotEq: ("ne", "une"),
    ast.Lt: ("slt", "olt"),
    ast.LtE: ("sle", "ole"),
    ast.Gt: ("sgt", "ogt"),
    ast.GtE: ("sge", "oge"),
}


class Operand(NamedTuple):
    type: Type
    text: str

    def __str__(self) -> str:
        return f"{self.type.llvm} {self.text}"


class Translation:
    """A kernel and all that it calls. The function `entry` takes its arguments as a record, and leaves its result in
    the record's first word. It returns 0, or if it is `checked`, the line of an index that was outside its buffer."""

    def __init__(
        self, kernel: Callable[..., object], cell: str, rules: Module | None = None, *, checked: bool = False
    ) -> None:
        """With `rules`, the kernel is added to that module, and calls them through its `@facts`."""
        self.module, self.cell, self.checked = rules or Module(), cell, checked
        self.module.add("@stray = internal global i64 0\n@spare = internal global i64 0")
        self.intrinsics = definitions(cell, "@facts" if rules else "%e")
        self.used: set[str] = set()
        """The back end's methods that are called."""
        self._names: dict[object, str] = {}
        for text in self.intrinsics.values():
            self.module.add(text)
        shape, out = signature(kernel), Function(self.module, "i64 @entry(ptr %record) nounwind")
        record = Operand(Type("arguments", "ptr", fields=tuple(shape.parameters.items())), "%record")
        result = _call(out, self.name(kernel), shape.result, [str(_field(out, record, at)) for at in shape.parameters])
        if shape.result != NONE:
            out.do(f"store {_number(out, result)}, ptr %record")
        out.end(f"ret i64 {out.let('atomicrmw xchg ptr @stray, i64 0 monotonic') if checked else 0}")
        out.finish()

    def name(self, kernel: Callable[..., object], switches: Mapping[str, bool] | None = None) -> str:
        """The name of the kernel's function, which is written if it is new. `switches` are the parameters that are
        known to be true or false. Each set of them gets its own function."""
        tree = signature(kernel).tree
        assigned = {one.id for one in ast.walk(tree) if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store)}
        fixed = {name: value for name, value in (switches or {}).items() if name not in assigned}
        if (key := (kernel, *fixed.items())) not in self._names:
            self._names[key] = f"kernel{len(self._names)}.{kernel.__name__}"
            _Statements(self, kernel, self._names[key], fixed).write()
        return self._names[key]


def _call(out: Function, name: str, result: Type, arguments: Sequence[str]) -> Operand:
    instruction = f"call {result.llvm} @{name}({', '.join(arguments)})"
    if result == NONE:
        out.do(instruction)
        return Operand(NONE, "")
    return Operand(result, out.let(instruction))


def _field(out: Function, record: Operand, name: str) -> Operand:
    offset = 0
    for field, held in record.type.fields:
        if field == name:
            address = out.let(f"getelementptr i64, ptr {record.text}, i64 {offset}")
            loaded = out.let(f"load {'i64' if held == BOOL else held.llvm}, ptr {address}, !invariant.load !{{}}")
            return Operand(held, out.let(f"icmp ne i64 {loaded}, 0") if held == BOOL else loaded)
        offset += held.words
    raise TypeError(f"{record.type.name} has no field {name}")


def _number(out: Function, value: Operand) -> Operand:
    return Operand(INT, out.let(f"zext {value} to i64")) if value.type == BOOL else value


class _Expressions:
    def __init__(
        self, translation: Translation, kernel: Callable[..., object], name: str, switches: Mapping[str, bool]
    ) -> None:
        self.translation, self.kernel, self.shape, self.switches = translation, kernel, signature(kernel), switches
        parameters = ", ".join(f"{held.llvm} %p{at}" for at, held in enumerate(self.shape.parameters.values()))
        self.out = Function(translation.module, f"internal {self.shape.result.llvm} @{name}({parameters}) nounwind")
        self.locals: dict[str, Operand] = {}
        """Each local's type and address."""

    def refuse(self, node: ast.expr | ast.stmt, why: str = "is outside the kernel subset") -> NoReturn:
        raise TypeError(f"{self.kernel.__code__.co_filename}:{node.lineno}: `{ast.unparse(node)}` {why}")

    def static(self, node: ast.expr) -> object:
        """What a global name, or an attribute of one, stands for. None for anything else."""
        if isinstance(node, ast.Name) and node.id not in self.kernel.__code__.co_varnames:
            return self.kernel.__globals__.get(node.id, getattr(builtins, node.id, None))
        if isinstance(node, ast.Attribute) and (owner := self.static(node.value)) is not None:
            return getattr(owner, node.attr)
        return None

    def switch(self, node: ast.expr) -> bool | None:
        """The node's value, if it is `True`, `False` or a parameter that was given as one."""
        if isinstance(node, ast.Constant) and isinstance(node.value, bool):
            return node.value
        return self.switches.get(node.id) if isinstance(node, ast.Name) else None

    def constant(self, node: ast.expr, value: object) -> Operand:
        if isinstance(value, bool):
            return Operand(BOOL, "true" if value else "false")
        if isinstance(value, int) and -(1 << 63) <= value < 1 << 63:
            return Operand(INT, f"{value:d}")
        if isinstance(value, float):
            return Operand(FLOAT, "0x" + struct.pack(">d", value).hex())
        self.refuse(node, "is neither an assigned local nor a constant number")

    def expect(self, node: ast.expr | ast.stmt, value: Operand, wanted: Type) -> Operand:
        value = _number(self.out, value) if wanted == INT else value
        if value.type != wanted:
            self.refuse(node, f"has {value.type.name} where {wanted.name} is needed")
        return value

    def typed(self, node: ast.expr, wanted: Type) -> Operand:
        return self.expect(node, self.value(node), wanted)

    def real(self, node: ast.expr | ast.stmt, value: Operand) -> Operand:
        if value.type == FLOAT:
            return value
        return Operand(FLOAT, self.out.let(f"sitofp {self.expect(node, value, INT)} to double"))

    def truth(self, node: ast.expr) -> str:
        if isinstance(node, ast.BoolOp):
            return self.chain(node.values, self.truth, node.op).text
        value = self.value(node)
        return value.text if value.type == BOOL else self.compare(node, ast.NotEq(), value, Operand(INT, "0"))

    def element(self, node: ast.Subscript) -> tuple[Type, str, str]:
        """The type of a buffer's element, the LLVM type that it is stored as, and its address."""
        buffer, index = self.value(node.value), self.typed(node.slice, INT)
        if buffer.type.element is None:
            self.refuse(node, "indexes something that isn't a buffer")
        stored = self.translation.cell if buffer.type == ARENA else buffer.type.element.llvm
        base = self.out.let(f"extractvalue {buffer}, 0")
        let = self.out.let
        address = let(f"getelementptr {stored}, ptr {base}, {index}")
        if self.translation.checked:
            inside = let(f"icmp ult {index}, {let(f'extractvalue {buffer}, 1')}")
            self.out.do(f"store i64 {node.lineno}, ptr {let(f'select i1 {inside}, ptr @spare, ptr @stray')}")
            address = let(f"select i1 {inside}, ptr {address}, ptr @spare")
        return buffer.type.element, stored, address

    def load(self, held: Type, stored: str, address: str) -> Operand:
        loaded = self.out.let(f"load {stored}, ptr {address}")
        return Operand(held, loaded if stored == held.llvm else self.out.let(f"sext {stored} {loaded} to i64"))

    def value(self, node: ast.expr) -> Operand:
        out = self.out
        match node:
            case ast.Constant():
                return self.constant(node, node.value)
            case ast.Name() if node.id in self.locals:
                held, address = self.locals[node.id]
                return self.load(held, held.llvm, address)
            case ast.Attribute() if self.static(node) is None:
                return _field(out, self.value(node.value), node.attr)
            case ast.Name() | ast.Attribute():
                return self.constant(node, self.static(node))
            case ast.Subscript():
                return self.load(*self.element(node))
            case ast.BinOp():
                return self.arithmetic(node, node.op, self.value(node.left), self.value(node.right))
            case ast.UnaryOp(op=ast.Not()):
                return Operand(BOOL, out.let(f"xor i1 {self.truth(node.operand)}, true"))
            case ast.UnaryOp(op=ast.USub()):
                return self.arithmetic(node, ast.Mult(), self.value(node.operand), Operand(INT, "-1"))
            case ast.UnaryOp(op=ast.Invert()):
                return Operand(INT, out.let(f"xor {self.typed(node.operand, INT)}, -1"))
            case ast.BoolOp():
                return self.chain(node.values, lambda part: self.typed(part, BOOL).text, node.op)
            case ast.Compare():
                operands = [self.value(node.left)]

                def link(comparator: ast.expr) -> str:
                    operands.append(self.value(comparator))
                    return self.compare(node, node.ops[len(operands) - 2], operands[-2], operands[-1])

                return self.chain(node.comparators, link, ast.And())
            case ast.IfExp():
                otherwise, after = out.label(), out.label()
                out.only_if(self.truth(node.test), otherwise)
                first, first_block = self.value(node.body), out.block
                out.jump(after)
                out.begin(otherwise)
                second, second_block = self.typed(node.orelse, first.type), out.block
                out.enter(after)
                arrivals = f"[{first.text}, %{first_block}], [{second.text}, %{second_block}]"
                return Operand(first.type, out.let(f"phi {first.type.llvm} {arrivals}"))
            case ast.Call(keywords=[]):
                return self.call(node)
            case _:
                self.refuse(node)

    def chain(self, parts: Sequence[ast.expr], write: Callable[[ast.expr], str], operator: ast.boolop) -> Operand:
        out = self.out
        result, after = out.slot("i1"), out.label()
        for part in parts:
            flag, onward = write(part), out.label()
            out.do(f"store i1 {flag}, ptr {result}")
            out.branch(flag, *((onward, after) if isinstance(operator, ast.And) else (after, onward)))
            out.begin(onward)
        out.enter(after)
        return self.load(BOOL, "i1", result)

    def compare(self, node: ast.expr, operator: ast.cmpop, left: Operand, right: Operand) -> str:
        on_ints, on_floats = _ORDERS.get(type(operator)) or self.refuse(node)
        if FLOAT in (left.type, right.type):
            return self.out.let(f"fcmp {on_floats} {self.real(node, left)}, {self.real(node, right).text}")
        return self.out.let(f"icmp {on_ints} {self.expect(node, left, INT)}, {self.expect(node, right, INT).text}")

    def arithmetic(self, node: ast.expr | ast.stmt, operator: ast.operator, left: Operand, right: Operand) -> Operand:
        out, shape = self.out, type(operator)
        if shape is ast.Div or FLOAT in (left.type, right.type):
            instruction = _ON_FLOATS.get(shape) or self.refuse(node)
            return Operand(FLOAT, out.let(f"{instruction} {self.real(node, left)}, {self.real(node, right).text}"))
        if shape in _ON_BITS and left.type == right.type == BOOL:
            return Operand(BOOL, out.let(f"{_ON_BITS[shape]} {left}, {right.text}"))
        left, right = self.expect(node, left, INT), self.expect(node, right, INT)
        if shape in (ast.FloorDiv, ast.Mod):
            return Operand(INT, out.floor_divide(left.text, right.text, remainder=shape is ast.Mod))
        instruction = _ON_INTS.get(shape) or _ON_BITS.get(shape) or self.refuse(node)
        return Operand(INT, out.let(f"{instruction} {left}, {right.text}"))

    def arguments(self, node: ast.Call, function: Callable[..., object]) -> list[Operand]:
        wanted = signature(function).parameters.values()
        if len(node.args) != len(wanted):
            self.refuse(node, f"needs {len(wanted)} arguments")
        return list(map(self.typed, node.args, wanted))

    def call(self, node: ast.Call) -> Operand:
        out, called = self.out, self.static(node.func)
        if called is None and isinstance(node.func, ast.Attribute):
            name = f"backend.{node.func.attr}"
            if name not in self.translation.intrinsics:
                self.refuse(node, "is not an intrinsic")
            self.translation.used.add(node.func.attr)
            method = getattr(Backend, node.func.attr)
            values = [self.typed(node.func.value, BACKEND), *self.arguments(node, method)]
            bare = [f"ptr {out.let(f'extractvalue {each}, 0')}" if each.type.element else str(each) for each in values]
            return _call(out, name, signature(method).result, bare)
        if isinstance(called, FunctionType):
            given = zip(signature(called).parameters, map(self.switch, node.args), strict=False)
            switches = {parameter: value for parameter, value in given if value is not None}
            name = called.__name__ if called in (mix, add_row, dot) else self.translation.name(called, switches)
            return _call(out, name, signature(called).result, list(map(str, self.arguments(node, called))))
        if called in (min, max) and len(node.args) > 1:
            best = _number(out, self.value(node.args[0]))
            for argument in node.args[1:]:
                rival = self.typed(argument, best.type)
                better = self.compare(node, ast.Lt() if called is min else ast.Gt(), rival, best)
                best = Operand(best.type, out.let(f"select i1 {better}, {rival}, {best}"))
            return best
        if len(node.args) != 1:
            self.refuse(node)
        if called is bool:
            return Operand(BOOL, self.truth(node.args[0]))
        return self.builtin(node, called, _number(out, self.value(node.args[0])))

    def builtin(self, node: ast.Call, called: object, operand: Operand) -> Operand:
        out = self.out
        if called is len and operand.type.element:
            return Operand(INT, out.let(f"extractvalue {operand}, 1"))
        if called is float:
            return self.real(node, operand)
        if called is int and operand.type in (INT, FLOAT):
            return operand if operand.type == INT else Operand(INT, out.let(f"fptosi {operand} to i64"))
        if called is abs and operand.type == INT:
            return Operand(INT, out.intrinsic("abs.i64", "i64", str(operand), "i1 false"))
        for function, name in ((abs, "fabs"), (math.sqrt, "sqrt"), (math.log, "log"), (math.exp, "exp")):
            if called is function:
                return Operand(FLOAT, out.intrinsic(f"{name}.f64", "double", str(self.real(node, operand))))
        self.refuse(node)


class _Statements(_Expressions):
    def write(self) -> None:
        for at, (name, held) in enumerate(self.shape.parameters.items()):
            self.assign(ast.Name(name), Operand(held, f"%p{at}"))
        self.body(self.shape.tree.body, None)
        if self.shape.result == NONE:
            self.out.end("ret void")
        self.out.finish()

    def store(self, node: ast.expr, value: Operand, held: Type, stored: str, address: str) -> None:
        value = self.real(node, value) if held == FLOAT and isinstance(node, ast.Subscript) else value
        value = self.expect(node, value, held)
        narrow = value.text if stored == held.llvm else self.out.let(f"trunc {value} to {stored}")
        self.out.do(f"store {stored} {narrow}, ptr {address}")

    def place(self, target: ast.expr) -> tuple[Type, str, str]:
        if isinstance(target, ast.Subscript):
            return self.element(target)
        if not isinstance(target, ast.Name) or target.id not in self.locals:
            self.refuse(target, "can't be assigned")
        held, address = self.locals[target.id]
        return held, held.llvm, address

    def assign(self, target: ast.expr, value: Operand) -> None:
        if isinstance(target, ast.Name) and target.id not in self.locals:
            self.locals[target.id] = Operand(value.type, self.out.slot(value.type.llvm))
        self.store(target, value, *self.place(target))

    def body(self, statements: Sequence[ast.stmt], loop: tuple[str, str] | None) -> None:
        """Writes the statements. `loop` holds the labels that `continue` and `break` go to."""
        out = self.out
        for node in statements:
            match node:
                case ast.Pass() | ast.Expr(value=ast.Constant()):
                    pass
                case ast.Expr():
                    self.value(node.value)
                case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                    for target, value in zip(targets, list(map(self.value, values)), strict=True):
                        self.assign(target, value)
                case ast.Assign():
                    value = self.value(node.value)
                    for target in node.targets:
                        self.assign(target, value)
                case ast.AnnAssign(value=ast.expr() as given):
                    self.assign(node.target, self.typed(given, read_type(node.annotation, self.kernel.__globals__)))
                case ast.AugAssign():
                    place = self.place(node.target)
                    value = self.arithmetic(node, node.op, self.load(*place), self.value(node.value))
                    self.store(node.target, value, *place)
                case ast.If() if self.switch(node.test) is not None:
                    self.body(node.body if self.switch(node.test) else node.orelse, loop)
                case ast.If():
                    otherwise, after = out.label(), out.label()
                    out.only_if(self.truth(node.test), otherwise)
                    self.body(node.body, loop)
                    out.jump(after)
                    out.begin(otherwise)
                    self.body(node.orelse, loop)
                    out.enter(after)
                case ast.While(orelse=[]):
                    top, after = out.label(), out.label()
                    out.enter(top)
                    out.only_if(self.truth(node.test), after)
                    self.body(node.body, (top, after))
                    out.jump(top)
                    out.begin(after)
                case ast.For(iter=ast.Call(func=ast.Name(id="range"), args=bounds), orelse=[]):
                    self.count(node, bounds)
                case ast.Continue() | ast.Break() if loop:
                    out.jump(loop[isinstance(node, ast.Break)])
                case ast.Return():
                    out.end(f"ret {self.typed(node.value, self.shape.result)}" if node.value else "ret void")
                case _:
                    self.refuse(node)

    def count(self, node: ast.For, bounds: list[ast.expr]) -> None:
        out = self.out
        first = self.typed(bounds[0], INT) if len(bounds) > 1 else Operand(INT, "0")
        stop = self.typed(bounds[len(bounds) > 1], INT)
        step = 1 if len(bounds) < 3 else self.static(bounds[2]) or ast.literal_eval(bounds[2])
        assert isinstance(step, int)
        counter, top, after = out.slot("i64"), out.label(), out.label()
        out.do(f"store {first}, ptr {counter}")
        out.enter(top)
        now = self.load(INT, "i64", counter)
        out.only_if(out.let(f"icmp {'slt' if step > 0 else 'sgt'} {now}, {stop.text}"), after)
        out.do(f"store i64 {out.let(f'add {now}, {step:d}')}, ptr {counter}")
        self.assign(node.target, now)
        self.body(node.body, (top, after))
        out.jump(top)
        out.begin(after)
