"""The types of the kernel subset, and how they are read from annotations."""

import ast
import inspect
import sys
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any


@dataclass(frozen=True)
class Type:
    """A type of the kernel subset. A buffer is held as its address and length. A record is held as the address of its
    fields, a word for each scalar or record and two for each buffer."""

    name: str
    llvm: str
    element: "Type | None" = None
    fields: "tuple[tuple[str, Type], ...]" = ()

    @property
    def words(self) -> int:
        return 2 if self.element else 1


INT, FLOAT, BOOL, NONE = Type("int", "i64"), Type("float", "double"), Type("bool", "i1"), Type("None", "void")
BACKEND = Type("Backend", "ptr")
INTS, FLOATS, ARENA = (Type(name, "{ptr, i64}", of) for name, of in (("Ints", INT), ("Floats", FLOAT), ("Arena", INT)))
_NAMED = {each.name: each for each in (INT, FLOAT, BOOL, NONE, BACKEND, INTS, FLOATS, ARENA)}


@dataclass(frozen=True)
class KernelSignature:
    tree: ast.FunctionDef
    parameters: dict[str, Type]
    result: Type


def _parse(thing: Any) -> ast.stmt:
    lines, first = inspect.getsourcelines(thing)
    return ast.increment_lineno(ast.parse(textwrap.dedent("".join(lines))), first - 1).body[0]


def read_type(annotation: ast.expr | None, names: Mapping[str, Any]) -> Type:
    name = "nothing" if annotation is None else ast.unparse(annotation).strip("'")
    if name in _NAMED:
        return _NAMED[name]
    if hasattr(names.get(name), "_fields"):
        return _record(names[name])
    raise TypeError(f"a kernel can't have a value annotated with {name}")


@cache
def _record(shape: type) -> Type:
    tree, names = _parse(shape), vars(sys.modules[shape.__module__])
    assert isinstance(tree, ast.ClassDef)
    declared = (line for line in tree.body if isinstance(line, ast.AnnAssign))
    fields = tuple((ast.unparse(line.target), read_type(line.annotation, names)) for line in declared)
    return Type(shape.__name__, "ptr", fields=fields)


@cache
def signature(function: Callable[..., object]) -> KernelSignature:
    """A function's syntax tree and types. The parameters leave out a method's `self`."""
    tree, names = _parse(function), function.__globals__
    assert isinstance(tree, ast.FunctionDef)
    parameters = {arg.arg: read_type(arg.annotation, names) for arg in tree.args.args if arg.arg != "self"}
    return KernelSignature(tree, parameters, read_type(tree.returns, names))
