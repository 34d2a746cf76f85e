"""What the seats know at one point of a turn: which values, and whether they know that play has come this way."""

from collections import ChainMap
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Array, Expr, Load, Var, nodes, operands
from fuzznet_rules.lowering.secrets.sight import Seers, Sight

_WHO_SEES = {"nobody": "is seen by nobody", "owner": "only its owner sees", "others": "its owner doesn't see"}


class Secret(NamedTuple):
    """What to blame. `is_chosen` if it is an argument of a secret move."""

    name: str
    why: str
    is_chosen: bool = False

    def __str__(self) -> str:
        return f"`{self.name}`, which {self.why}"


@dataclass(frozen=True, eq=False)
class Doubt:
    """A fork whose side only the seers know. Unless the doubt `persists`, the next move shows the others."""

    seers: Seers
    secret: Secret
    persists: bool
    until: object
    """The label of the scope, or the statement, at whose end the sides join in step; or None if they never do."""


@dataclass(frozen=True, eq=False)
class Fact:
    values: frozenset[Expr]
    seers: Seers

    @cached_property
    def read(self) -> frozenset[Array | Var]:
        found = (one for one in nodes(*self.values, *self.seers) if isinstance(one, Load | Var))
        return frozenset(one.array if isinstance(one, Load) else one for one in found)


class Locals:
    """Each local, as it was last bound. `seers` saw what went into it, and `sure` also know when that was."""

    def __init__(self) -> None:
        self.seers: dict[Expr | Array, Seers] = {}
        self.sure: dict[Expr | Array, Seers] = {}
        self.secrets: dict[Expr | Array, Secret] = {}
        self.aliases: dict[Var, Expr] = {}


@dataclass(frozen=True, eq=False)
class Knowledge:
    sight: Sight
    locals: Locals
    doubts: tuple[Doubt, ...] = ()
    facts: tuple[Fact, ...] = ()

    @cached_property
    def way(self) -> Seers:
        """Who knows that play has come here."""
        return self.sight.both(one.seers for one in self.doubts)

    @cached_property
    def _told(self) -> dict[Expr | Array, Seers]:
        told: dict[Expr | Array, Seers] = {}
        for value, seers in ((value, fact.seers) for fact in self.facts for value in fact.values):
            told[value] = self.sight.either(seers, told[value]) if value in told else seers
        return told

    def seers(self, values: Iterable[Expr], *, in_step: bool = False) -> Seers:
        """Who can work the values out. `in_step` takes it that all know how each local came to be bound."""
        bound = self.locals.seers if in_step else self.locals.sure
        both = {var: self.sight.either(told, bound[var]) for var, told in self._told.items() if var in bound}
        return self.sight.of(values, ChainMap(both, self._told, bound))

    def remembering(self, values: Sequence[Expr], *, in_step: bool = False) -> Seers:
        """Who knows what the values were, whatever has happened to the position since."""
        now = self.seers(values, in_step=in_step)
        if (lasting := self.sight.lasting(now)) == now:
            return now
        read = [one for one in nodes(*map(self.sight.written_out, values)) if isinstance(one, Load | Var)]
        return self.sight.either(lasting, self.sight.lasting(self.seers(read, in_step=in_step)))

    def includes(self, seers: Seers, seat: Expr, given: Sequence[Expr] = ()) -> bool:
        return self.sight.includes(seers, seat, given, self.locals.aliases)

    def is_known_to(self, seat: Expr, values: Sequence[Expr], given: Sequence[Expr] = ()) -> bool:
        """Whether that seat can always work the values out, wherever all that is `given` holds."""
        return self.includes(self.seers(values), seat, given)

    def blame(self, values: Sequence[Expr], seat: Expr | None = None, given: Sequence[Expr] = ()) -> tuple[str, Secret]:
        """The name of something in the values that the seat, or some seat, can't see, and the secret behind it."""
        for node in (one for one in self._untold(values) if isinstance(one, Load | Var)):
            seers = self.seers([node])
            if self.includes(seers, seat, given) if seat else seers == self.sight.everybody:
                continue
            if isinstance(node, Var) and node in self.locals.secrets:
                return node.name, self.locals.secrets[node]
            if isinstance(node, Load) and node.array in self.locals.secrets:
                return "", self.locals.secrets[node.array]
            if isinstance(node, Load) and node.array.seen_by != "all" and not node.index.variables - self._open:
                name = node.array.name.removeprefix("top of ").removeprefix("chosen: ")
                return name, Secret(name, _WHO_SEES[node.array.seen_by])
        return "", next((one.secret for one in self.doubts), Secret("a value", "isn't seen by all"))

    def _untold(self, values: Sequence[Expr]) -> list[Expr]:
        """The nodes of the values, but for those that matter only to a part which everybody has been shown."""
        whole = [self.sight.written_out(one) for one in values]
        found, waiting = set[Expr](), list(whole)
        while waiting:
            if (node := waiting.pop()) not in found and self._told.get(node) != self.sight.everybody:
                found.add(node)
                waiting += operands(node)
        return [one for one in nodes(*whole) if one in found]

    @property
    def _open(self) -> set[Expr | Array]:
        return self.locals.sure.keys() - self.locals.secrets.keys()

    def declare(self, var: Var | Array, seers: Seers, secret: Secret | None, sure: Seers | None = None) -> None:
        lost = [one for one in self.doubts if one.persists]
        self.locals.seers[var] = self.sight.lasting(seers)
        self.locals.sure[var] = self.sight.both([self.sight.lasting(sure or seers), *(one.seers for one in lost)])
        if secret := secret or next((one.secret for one in lost), None):
            self.locals.secrets.setdefault(var, secret)

    def bind(self, var: Var | Array, value: Expr) -> None:
        sure = self.remembering([value])
        if sure == self.sight.everybody:
            self.declare(var, sure, None)
        else:
            self.declare(var, self.remembering([value], in_step=True), self.blame([value])[1], sure)
        if isinstance(var, Var) and self.sight.lasts(value):
            self.locals.aliases[var] = build.substitute(build.without_faults(value), self.locals.aliases)

    def learnt(self, values: Iterable[Expr], seers: Seers) -> Self:
        forms = frozenset(form for one in values for form in (one, self.sight.written_out(one)))
        return replace(self, facts=(*self.facts, Fact(forms, self.sight.lasting(seers))))

    def changed(self, written: Collection[Array | Var]) -> Self:
        kept = tuple(one for one in self.facts if one.read.isdisjoint(written))
        return self if len(kept) == len(self.facts) else replace(self, facts=kept)

    def doubting(self, doubts: Iterable[Doubt]) -> Self:
        return self if (wanted := tuple(dict.fromkeys(doubts))) == self.doubts else replace(self, doubts=wanted)
