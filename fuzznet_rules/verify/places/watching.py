"""Plays sampled games a statement at a time, to see which guesses are false in the middle of a turn. It only spares the
solver from finding that out, so nothing here is trusted."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache

from fuzznet_rules.backends.python.source import PythonModule, PythonWriter, compile_expressions
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.moves import kind_of
from fuzznet_rules.language.source import Span
from fuzznet_rules.verify.places.guesses import TRENDS, Guesses

Played = Sequence[tuple[Span, int]]
"""The moves of a game, each with where its choice is written."""


class _Left(Exception):
    """With no label, the watching is over."""

    def __init__(self, label: int | None = None) -> None:
        self.label = label


def _compiled(expr: Expr) -> Callable[[list[int], dict[int, int]], int]:
    module = PythonModule()
    writer = PythonWriter(module, {var: f"v[{var.number}]" for var in expr.variables}, [expr])
    module.define("value", "s,v", [f"return {writer.write(expr, {})}"])
    return module.run()["value"]


class Watcher:
    """Adds to the guesses' `false` as it goes, until it has run so many statements."""

    def __init__(self, guesses: Guesses, statements: int) -> None:
        self._guesses, self._left, self._compiled = guesses, statements, cache(_compiled)
        self._carried = compile_expressions(*guesses.carried)
        self._cells, self._locals, self._moves = list[int](), dict[int, int](), list[tuple[Span, int]]()
        self._entries: dict[ir.Routine, tuple[ir.Call, list[int]]] = {}
        self._seat, self._broken, self._is_changed = 0, list[Expr](), True

    def watch(self, games: Iterable[Played]) -> None:
        program = self._guesses.program
        for game in games:
            self._cells, self._moves, self._seat, self._is_changed = program.initial, list(game)[::-1], 0, True
            self._entries.clear()
            with suppress(_Left, RuleFault):
                self._body(program.setup)
                while not self._cells[program.over.base]:
                    self._seat = self._cells[program.to_move.base]
                    self._body(program.turn)
            if self._left <= 0:
                return

    def _value(self, expr: Expr) -> int:
        return int(self._compiled(expr)(self._cells, self._locals))

    def _at_head(self, cut: ir.Statement, entry: Sequence[int], passes: int) -> None:
        false, cells = self._guesses.false[cut, self._seat], self._cells
        formulas = (one for one in self._guesses.for_heads(cut) if one not in false)
        false.update(
            [
                one
                for one in formulas
                if all(var.number in self._locals for var in one.variables) and not self._value(one)
            ]
        )
        for cell in (one for one in self._guesses.amounts if cells[one] != entry[one]):
            false.update((cell, trend) for trend in TRENDS if not trend.allows(cells[cell] - entry[cell], passes))

    def _body(self, body: ir.Body) -> None:
        for statement in body:
            if (left := self._left - 1) <= 0:
                raise _Left
            self._left = left
            self._statement(statement)
            if isinstance(statement, ir.When | ir.Scope | ir.Choose) and not isinstance(statement, ir.Handling):
                if self._is_changed:
                    values = zip(self._guesses.carried, self._carried(self._cells), strict=True)
                    self._broken, self._is_changed = [one for one, holds in values if not holds], False
                self._guesses.false[statement, self._seat].update(self._broken)

    def _statement(self, statement: ir.Statement) -> None:
        match statement:
            case ir.Store():
                self._cells[statement.array.base + self._value(statement.index)] = self._value(statement.value)
                self._is_changed = True
            case ir.Bind():
                self._locals[statement.var.number] = self._value(statement.value)
            case ir.When():
                self._body(statement.then if self._value(statement.condition) else statement.otherwise)
            case ir.Fill():
                start, length = statement.array.base + self._value(statement.start), statement.var.high + 1
                self._cells[start : start + length], self._is_changed = [statement.value] * length, True
            case ir.Loop():
                self._loop(statement)
            case ir.Scope():
                try:
                    self._body(statement.body)
                except _Left as left:
                    if left.label != statement.label:
                        raise
            case ir.Leave():
                raise _Left(statement.label)
            case ir.Call():
                self._call(statement)
            case ir.Choose():
                self._choose(statement)

    def _loop(self, loop: ir.Loop) -> None:
        is_cut, passes = self._guesses.is_cut(loop), 0
        entry = list(self._cells) if is_cut else []
        while passes <= loop.var.high or isinstance(loop, ir.Unending):
            self._locals[loop.var.number] = passes
            if is_cut:
                self._at_head(loop, entry, passes)
            self._body(loop.body)
            passes += 1

    def _call(self, call: ir.Call) -> None:
        routine, outer = call.routine, self._locals
        is_outermost = routine not in self._entries
        first, entry = self._entries.setdefault(routine, (call, list(self._cells)))
        self._locals = dict(
            zip((var.number for var in routine.parameters), map(self._value, call.arguments), strict=True)
        )
        try:
            for part in ((), routine.body):
                self._body(part)
                if routine.most_open > 1:
                    self._at_head(first, entry, 0)
        finally:
            self._locals = outer
            if is_outermost:
                del self._entries[routine]

    def _choose(self, choice: ir.Choose) -> None:
        if not self._moves:
            raise _Left
        span, move = self._moves[-1]
        kind = kind_of(self._guesses.program.move_kinds, move)
        option = next((one for one in choice.options if one.kind is kind and span == choice.site.span), None)
        if option:
            self._moves.pop()
            self._locals.update((var.number, value) for var, value in option.arguments(move))
        elif choice.otherwise is None:
            raise _Left
        self._body(option.body if option else choice.otherwise or ())
