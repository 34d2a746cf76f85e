"""Writes the statements of one block as Python source."""

from collections.abc import Iterator, Mapping, Sequence
from typing import assert_never

from fuzznet_rules.backends.python.source import PythonModule, PythonWriter
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Expr, Var
from fuzznet_rules.ir.flow import Flow


class BlockWriter:
    """A scope is a loop that runs once. To leave more than one loop, `k` is set to 1 more than the scope's label."""

    def __init__(self, module: PythonModule, flow: Flow, homes: Mapping[Var, str]) -> None:
        self._module, self._flow, self._homes = module, flow, homes

    def value(self, expr: Expr) -> str:
        return PythonWriter(self._module, self._homes, [expr]).write(expr, {})

    def _variable(self, var: Var) -> str:
        return self._homes.get(var) or f"v{var.number}"

    def lines(self, body: Sequence[ir.Statement], indent: str = "", scope: int | None = None) -> Iterator[str]:
        """`scope` is the label that a `break` here would leave."""
        for statement in body:
            yield from self._statement(statement, indent, scope)

    def _block(self, body: ir.Body, indent: str, scope: int | None) -> list[str]:
        return list(self.lines(body, f"{indent} ", scope)) or [f"{indent} pass"]

    def _statement(self, statement: ir.Statement, indent: str, scope: int | None) -> Iterator[str]:
        match statement:
            case ir.Store():
                writer = PythonWriter(self._module, self._homes, [statement.index])
                target = writer.cell(statement.array, statement.index, {})
                if statement.index.faults:
                    yield f"{indent}{target}"  # Python would evaluate the value first, and report its fault instead.
                yield f"{indent}{target}={self.value(statement.value)}"
            case ir.Bind():
                yield f"{indent}{self._variable(statement.var)}={self.value(statement.value)}"
            case ir.When():
                yield f"{indent}if {self.value(statement.condition)}:"
                yield from self._block(statement.then, indent, scope)
                if statement.otherwise:
                    yield f"{indent}else:"
                    yield from self._block(statement.otherwise, indent, scope)
            case ir.Fill():
                start, cells = f"{statement.array.base}+{self.value(statement.start)}", statement.var.high + 1
                yield f"{indent}a={start};s[a]={statement.value};s[a:a+{cells}]=s[a:a+1]*{cells}"
            case ir.Loop():
                yield f"{indent}for {self._variable(statement.var)} in range({statement.var.high + 1}):"
                yield from self._block(statement.body, indent, None)
                yield from [f"{indent}if k:break"] if self._flow.labels_left(statement) else []
            case ir.Scope():
                yield from (f"{indent}k=0", f"{indent}while 1:")
                yield from self.lines(statement.body, f"{indent} ", statement.label)
                yield from (f"{indent} break", f"{indent}if k=={statement.label + 1}:k=0")
                yield from [f"{indent}if k:break"] if self._flow.labels_left(statement) else []
            case ir.Leave():
                yield f"{indent}break" if statement.label == scope else f"{indent}k={statement.label + 1};break"
            case ir.Choose() | ir.Call():
                raise AssertionError("a block ends there")
            case _:
                assert_never(statement)
