"""Checks the attributes that a kind gives its members."""

from dataclasses import replace

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language import types as t
from fuzznet_rules.language.checker.context import Surroundings
from fuzznet_rules.language.checker.expressions import ExpressionChecker


def _shape(type: t.Type) -> object:
    if isinstance(type, t.Set):
        return "set", _shape(type.item)
    if isinstance(type, t.Table):
        return "list", _shape(type.value)
    return (type.family, type.family == "row" and type.members) if isinstance(type, t.One) else None


def check_attributes(x: ExpressionChecker, kind: s.NamesKind, scope: Surroundings) -> None:
    diagnostics = x.analysis.diagnostics
    for attribute in kind.attributes:
        name, type = attribute.name, x.attribute_type(attribute, scope)
        x.analysis.types.setdefault(name, type)
        first = next(
            one for other in x.edition.all(s.NamesKind) for one in other.attributes if one.name.text == name.text
        )
        if _shape(x.attribute_type(first, scope)) != _shape(type):
            message = f"another kind has a `{name.text}` of a different sort"
            x.report("named-twice", message, name.span, "rename one of them")
        for entry in kind.column(attribute).entries:
            earlier = len(diagnostics)
            if isinstance(entry.value, s.Template):
                x.template(entry.value, scope)
                if type != t.TEXT:
                    x.mismatch(entry.value, t.describe(type), t.TEXT, f"for words, write `{name.text}: text`")
            elif attribute.type.form == "pile" and isinstance(entry.value, s.TableOf) and isinstance(type, t.Set):
                for member, copies in zip(entry.value.keys, entry.value.values, strict=True):
                    x.expect(member, type.item, scope)
                    x.expect(copies, t.NUMBER, scope)
            elif isinstance(entry.value, s.TableOf) and isinstance(type, t.Table):
                for item in entry.value.values:
                    x.expect(item, type.value, scope)
            else:
                x.expect(entry.value, type, scope)
            if entry.where and diagnostics[earlier:]:
                first_mistake = diagnostics[earlier]
                diagnostics[earlier:] = [replace(first_mistake, message=f"{entry.where}: {first_mistake.message}")]
