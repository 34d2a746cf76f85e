"""The attributes that kinds give their members, as tables."""

from collections import Counter
from dataclasses import replace

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import NUMBER, Domain, Sort
from fuzznet_rules.ir.expressions import Expr, Site
from fuzznet_rules.ir.statements import Shown
from fuzznet_rules.ir.texts import tell
from fuzznet_rules.ir.variant import SettingValue, Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, error
from fuzznet_rules.language.settable import MemberAttribute, attribute_named
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering.expressions.evaluator import Evaluator
from fuzznet_rules.lowering.expressions.typed_values import read_setting, read_several
from fuzznet_rules.lowering.expressions.values import (
    Members,
    Scalar,
    Table,
    Value,
    cards_of,
    constant,
    fixed,
    place_in,
    single,
    table_of,
    within,
)


def _of_lists(keys: Domain, lists: list[Table], span: Span) -> Table:
    """The table of those lists, as one constant table, so that its code doesn't grow with their number."""
    rows = [[one for _, one in table.entries(span) if isinstance(one, Scalar)] for table in lists]
    width, sort, lengths = max(map(len, rows)), rows[0][0].sort, tuple(map(len, rows))
    flat = tuple(row[min(at, len(row) - 1)].expr.low for row in rows for at in range(width))

    def get(member: Expr, span: Span) -> Table:
        row, places = place_in(keys, member, "the key", span), Domain(NUMBER, range(1, width + 1))
        length = build.lookup(lengths, row)

        def entry(key: Expr, span: Span) -> Scalar:
            place = place_in(places, key, "the key", span)
            missing = build.fail(Site("range", "this list has no such entry", span), 0)
            place = build.choose(build.less(place, length), place, missing)
            return Scalar(build.lookup(flat, build.total((build.scale(row, width), place))), sort)

        return Table(Members(places, lambda key: build.at_most(key, length)), entry)

    return Table(Members(keys), get)


def _pile_of(domain: Domain, copies: Counter[int]) -> Members:
    held = Domain.of(domain.sort, list(copies) or domain.values[:1])
    return cards_of(held, [build.const(copies[member]) for member in held.values])


def _list_of(domain: Domain, members: list[int]) -> Table:
    places = Members(Domain(NUMBER, range(1, len(members) + 1)))
    return table_of(places, [Scalar(build.const(one), domain.sort) for one in members])


class Attributes:
    def __init__(self, x: Evaluator, names: Sort, variant: Variant) -> None:
        self._x, self._names = x, names
        self._asked = {one: to for name, to in variant.settings if (one := attribute_named(x.edition, name))}
        self._written: dict[str, dict[int, Value]] = {}
        """By attribute and member, the values that the rules give, whatever has been set in their place."""
        self._tables: dict[str, Table] = {}
        self._texts, self._labels, self._numbers = ["none"], dict[int, str](), dict[str, int]()
        self._text_sort = Sort("name", self._texts, labels=self._labels)

    def check(self) -> None:
        """Raises `RulesError` with every entry that doesn't fit."""
        problems: list[Diagnostic] = []
        for name in dict.fromkeys(
            one.name.text for kind in self._x.edition.all(s.NamesKind) for one in kind.attributes
        ):
            try:
                self.of(name)
            except RulesError as problem:
                problems += problem.diagnostics
        if problems:
            raise RulesError(*problems)

    def of(self, name: str) -> Table:
        """The attribute's table, for every member of any kind that has it."""
        if name not in self._tables:
            numbers, entries = {member: at for at, member in enumerate(self._names.names)}, dict[int, Value]()
            for kind in self._x.edition.all(s.NamesKind):
                for attribute in (one for one in kind.attributes if one.name.text == name):
                    values, places = self._values(attribute, kind.column(attribute)), kind.column(attribute).places
                    entries |= {numbers[one.text]: values[at] for one, at in zip(kind.members, places, strict=True)}
            self._written[name] = dict(entries)
            for one in (one for one in self._asked if one.attribute.name.text == name):
                entries[numbers[one.member.text]] = self._value_asked(one)
            keys, values = Domain.of(self._names, list(entries)), list(entries.values())
            lists = [one for one in values if isinstance(one, Table)]
            self._tables[name] = _of_lists(keys, lists, self._x.start) if lists else table_of(Members(keys), values)
        return self._tables[name]

    def _value_asked(self, asked: MemberAttribute) -> Value:
        name, span, type = str(asked), asked.attribute.span, asked.attribute.type
        if s.is_text(type):
            raise error("bad-setting", f"`{name}` is text, which can't be set", span, "change it where it is written")
        domain = self._x.type_domain(type)
        if type.form not in ("set", "pile", "list"):
            return Scalar(build.const(read_setting(name, span, domain, self._asked[asked])), domain.sort)
        members = read_several(name, span, domain, self._asked[asked])
        if type.form == "set":
            return Members(Domain(domain.sort, tuple(sorted(set(members)))))
        if type.form == "pile":
            return _pile_of(domain, Counter(members))
        if not members:
            raise error("bad-setting", f"`{name}` is a list, which can't be empty", span)
        return _list_of(domain, members)

    def _spelt(self, value: Value) -> SettingValue:
        span = self._x.start
        if isinstance(value, Scalar):
            return single(value).as_setting()
        if isinstance(value, Table):
            return "+".join(str(self._spelt(one)) for _, one in value.entries(span))
        assert isinstance(value, Members)
        held = ((one, (value.copies or value.known)(build.const(one)).low) for one in value.universe.values)
        return "+".join(value.universe.sort.notation(one) for one, copies in held for _ in range(copies)) or "none"

    def _as_written(self, one: MemberAttribute) -> Value:
        self.of(one.attribute.name.text)
        return self._written[one.attribute.name.text][self._names.names.index(one.member.text)]

    def as_set(self, name: str) -> SettingValue:
        one = attribute_named(self._x.edition, name)
        assert one
        return self._spelt(self._value_asked(one) if one in self._asked else self._as_written(one))

    def changed(self) -> list[str]:
        """The attributes that have been set to something other than what the rules give them."""
        return [str(one) for one in self._asked if self.as_set(str(one)) != self._spelt(self._as_written(one))]

    def list_of(self, name: str, member: int) -> list[int]:
        """The entries of a member's list."""
        found = self.of(name).get(build.const(member), self._x.start)
        assert isinstance(found, Table)
        return [one.expr.low for _, one in found.entries(self._x.start) if isinstance(one, Scalar)]

    def _values(self, attribute: s.Parameter, column: s.Column) -> list[Value]:
        values, problems = list[Value](), list[Diagnostic]()
        for entry in column.entries:
            try:
                values.append(self._value(attribute, entry.value))
            except RulesError as problem:
                if not entry.where or problem.diagnostics[0].span != entry.value.span:
                    raise
                problems += (replace(one, message=f"{entry.where}: {one.message}") for one in problem.diagnostics)
        if problems:
            raise RulesError(*problems)
        return values

    def _text(self, words: str) -> Scalar:
        if words not in self._numbers:
            self._numbers[words] = len(self._texts)
            self._labels[len(self._texts)] = words
            self._texts.append(words)
        return Scalar(build.const(self._numbers[words]), self._text_sort)

    def _pile(self, domain: Domain, value: s.Expr, what: str) -> Members:
        """The pile that an attribute's value gives. `{clay, clay}` and `{clay: 2}` are the same."""
        x, copies = self._x, Counter[int]()
        if isinstance(value, s.TableOf | s.SetOf):
            keys = value.keys if isinstance(value, s.TableOf) else value.items
            amounts = (
                [x.constant(one, x.top) for one in value.values] if isinstance(value, s.TableOf) else [1] * len(keys)
            )
            for key, amount in zip(keys, amounts, strict=True):
                if amount < 0:
                    raise error("wrong-size", f"there can't be {amount} copies", value.span)
                copies[x.constant(key, x.top)] += amount
        else:
            copies.update(fixed(x.members(value, x.top), value.span).values)
        for member in copies:
            constant(within(domain, build.const(member), f"a member of {what}", value.span), value.span)
        return _pile_of(domain, copies)

    def _value(self, attribute: s.Parameter, value: s.Expr | s.Template) -> Value:
        x, what = self._x, f"`{attribute.name.text}`"
        if isinstance(value, s.Template):
            text = x.text(value, x.top)
            for part in (part for shown in text if isinstance(shown, Shown) for item in shown.items for part in item):
                constant(part, value.span)
            return self._text(tell(text))
        if s.is_text(attribute.type):
            return x.value(value, x.top)
        domain = x.type_domain(attribute.type)
        if attribute.type.form == "list":
            table = x.value(value, x.top)
            assert isinstance(table, Table)
            keys = fixed(table.keys, value.span)
            if keys != Domain(NUMBER, range(1, len(keys) + 1)):
                raise error("wrong-type", "this should be a list, in square brackets", value.span)
            items = (one.expr for _, one in table.entries(value.span) if isinstance(one, Scalar))
            fitted = (constant(within(domain, one, f"an entry of {what}", value.span), value.span) for one in items)
            return _list_of(domain, list(fitted))
        if attribute.type.form == "pile":
            return self._pile(domain, value, what)
        if attribute.type.form != "set":
            return Scalar(
                build.const(constant(within(domain, x.expr(value, x.top), what, value.span), value.span)), domain.sort
            )
        members = fixed(x.members(value, x.top), value.span).values
        for member in members:
            constant(within(domain, build.const(member), f"a member of {what}", value.span), value.span)
        return Members(Domain(domain.sort, members))
