"""The attributes that kinds give their members, as tables."""

from dataclasses import replace

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import Domain, Sort
from fuzznet_rules.ir.interpret import write
from fuzznet_rules.ir.statements import Shown
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.lowering.evaluator import Evaluator
from fuzznet_rules.lowering.values import Members, Scalar, Table, Value, constant, fixed, table_of, within


class Attributes:
    def __init__(self, x: Evaluator, names: Sort) -> None:
        self._x, self._names = x, names
        self._tables: dict[str, Table] = {}
        self._texts = ["none"]
        self._text_sort = Sort("name", self._texts)

    def of(self, name: str) -> Table:
        """For every member of any kind that has it."""
        if name not in self._tables:
            numbers = {member: number for number, member in enumerate(self._names.labels)}
            entries = {
                numbers[member.text]: self._located(attribute, entry)
                for kind in self._x.edition.all(s.NamesKind)
                for attribute in kind.attributes
                if attribute.name.text == name
                for member, entry in zip(kind.members, kind.column(attribute), strict=True)
            }
            self._tables[name] = table_of(Members(Domain.of(self._names, list(entries))), list(entries.values()))
        return self._tables[name]

    def _located(self, attribute: s.Parameter, entry: s.Entry) -> Value:
        try:
            return self._value(attribute, entry.value)
        except RulesError as problem:
            if not entry.where:
                raise
            raise RulesError(
                *(replace(one, message=f"{entry.where}: {one.message}") for one in problem.diagnostics)
            ) from None

    def _value(self, attribute: s.Parameter, value: s.Expr | s.Template) -> Value:
        x, what = self._x, f"`{attribute.name.text}`"
        if isinstance(value, s.Template):
            text = x.text(value, x.top)
            for part in (part for shown in text if isinstance(shown, Shown) for item in shown.items for part in item):
                constant(part, value.span)
            if (words := write(text)) not in self._texts[1:]:
                self._texts.append(words)
            return Scalar(build.const(self._texts.index(words, 1)), self._text_sort)
        if s.is_text(attribute.type):
            return x.value(value, x.top)
        domain = x.type_domain(attribute.type)
        if attribute.type.form != "set":
            return Scalar(
                build.const(constant(within(domain, x.expr(value, x.top), what, value.span), value.span)), domain.sort
            )
        members = fixed(x.members(value, x.top), value.span).values
        for member in members:
            constant(within(domain, build.const(member), f"a member of {what}", value.span), value.span)
        return Members(Domain(domain.sort, members))
