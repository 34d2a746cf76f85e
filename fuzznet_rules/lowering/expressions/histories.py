"""Lowers a `history`. Each time that it is remembered, it keeps two digests of its values, each a sum of them with
random weights. Different values have the same two about once in 4 * 10**18."""

from functools import partial
from random import Random
from typing import NamedTuple

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import NUMBER, Domain
from fuzznet_rules.ir.expressions import Array, Expr, FaultKind, Site
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.expressions.evaluator import Env, Evaluator
from fuzznet_rules.lowering.expressions.values import Scalar, Table, Value, as_members, known_place

_PRIME = 2**31 - 1
_SMALL = 2**10
"""A product with a larger value is reduced at once, so that no sum overflows."""


class _Kept(NamedTuple):
    length: Array
    digests: tuple[Array, ...]


def _reduced(value: Expr) -> Expr:
    return build.binary("mod", value, build.const(_PRIME))


class Histories:
    def __init__(self, x: Evaluator) -> None:
        self._x, self._kept = x, dict[str, _Kept]()

    def lay_out(self, history: s.History) -> None:
        x, name, span = self._x, history.name.text, history.name.span
        if (longest := x.constant(history.longest, x.top) if history.longest else limits.REMEMBERED) < 1:
            raise error("wrong-size", "a history must have room for something", (history.longest or history).span)
        hidden: s.SeenBy = "nobody" if x.edition.has_secrets else "all"
        places, values = Domain(NUMBER, range(longest)), Domain(NUMBER, range(_PRIME))
        length = x.layout.add(f"length of {name}", (), Domain(NUMBER, range(longest + 1)), "system", seen_by=hidden)
        digests = tuple(x.layout.add(name, [places], values, "system", span=span, seen_by=hidden) for _ in range(2))
        self._kept[name] = _Kept(length, digests)

    def _weighed(self, value: Value, path: tuple[int, ...], span: Span) -> Expr:
        """The value as a number. `path` seeds its weights, which go by each key's own number, whatever the others."""
        if isinstance(value, Scalar):
            return value.expr
        members = value.keys if isinstance(value, Table) else as_members(value, span)
        keys = members.universe
        weights = tuple(Random(f"{path} {key}").randrange(1, _PRIME) for key in keys.values)

        def term(key: Expr) -> Expr:
            if isinstance(value, Table):
                inner = build.choose(
                    members.known(key), self._weighed(value.get(key, span), (*path, 0), span), build.FALSE
                )
            else:
                inner = (members.copies or members.known)(key)
            return self._product(build.lookup(weights, known_place(keys, key)), inner)

        return self._x.fold("sum", keys, span, term) if len(keys) else build.FALSE

    @staticmethod
    def _product(weight: Expr, value: Expr) -> Expr:
        if value.low >= 0 and value.high <= _SMALL:
            return build.binary("mul", weight, value)
        return _reduced(build.binary("mul", weight, _reduced(value)))

    def _digest(self, name: str, which: int, env: Env) -> Expr:
        x, history = self._x, self._x.edition.rules[name]
        assert isinstance(history, s.History)
        inner, terms = Env(env.me, moment=env.moment), list[Expr]()
        for at, written in enumerate(history.values):
            weight = build.const(Random(f"{which} {at}").randrange(1, _PRIME))
            terms.append(self._product(weight, self._weighed(x.value(written, inner), (which, at), written.span)))
        return _reduced(build.total(terms))

    def times_seen(self, name: s.Expr, env: Env) -> Expr:
        kept, at_that_time = self._kept[name.span.text], partial(self._x.layout.at, moment=env.moment)
        length, place = build.load(at_that_time(kept.length)), build.variable("place", 0, kept.length.domain.high - 1)
        alike = (
            build.equal(build.load(at_that_time(array), place), self._digest(name.span.text, which, env))
            for which, array in enumerate(kept.digests)
        )
        is_same = build.every((build.less(place, length), *alike))
        return build.fold("sum", place, is_same, (build.FALSE, build.shift(length, -1)))

    def statement(self, statement: s.Remember, env: Env) -> ir.Body:
        kept, name = self._kept[statement.history.text], statement.history.text
        length, longest = build.load(kept.length), kept.length.domain.high
        if statement.verb == "forget":
            cleared = (one for array in kept.digests for one in ir.fill(array, build.FALSE, longest, 0))
            return (*cleared, ir.Store(kept.length, build.FALSE, build.FALSE))
        history = self._x.edition.rules[name]
        kind: FaultKind = "range" if isinstance(history, s.History) and history.longest else "limit"
        site = Site(kind, f"`{name}` would be more than {longest:,} long", statement.span)
        place = build.checked(length, 0, longest - 1, site)
        stores = (ir.Store(array, place, self._digest(name, which, env)) for which, array in enumerate(kept.digests))
        return (*stores, ir.Store(kept.length, build.FALSE, build.shift(place, 1)))
