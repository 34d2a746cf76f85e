"""Turns a value that is known before the game starts into a plain constant."""

from fuzznet_rules.ir import build
from fuzznet_rules.ir.constants import Constant, Copies, Single
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering.expressions.evaluator import Evaluator
from fuzznet_rules.lowering.expressions.values import Members, Scalar, Table, Value, as_members, constant, fixed, single


def fixed_value(x: Evaluator, value: Value, span: Span) -> Constant:
    x.step(span)
    if isinstance(value, Table):
        return {single(key): fixed_value(x, entry, span) for key, entry in value.entries(span)}
    if isinstance(value, Scalar):
        return Single(constant(value.expr, span), value.sort)
    x.go_through((members := as_members(value, span)).universe, span)
    held = fixed(Members(members.universe, members.known), span)  # It refuses too many to write out.
    if not members.copies:
        return held
    return Copies(tuple((one, constant(members.copies(build.const(one)), span)) for one in held.values), held.sort)
