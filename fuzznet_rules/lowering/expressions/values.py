"""Values while lowering. Sets and tables exist only here: what reaches the IR is their members and entries."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from fuzznet_rules.ir import build
from fuzznet_rules.ir.constants import Single
from fuzznet_rules.ir.domains import FLAG, NOBODY, NONE, AnyNumber, Domain, RowSort, Sort
from fuzznet_rules.ir.expressions import Array, Const, Expr, FaultKind, Load, Site
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import limits

_FEW_OPTIONS, _LARGEST_TABLE = 8, 1_000_000


class Scalar(NamedTuple):
    expr: Expr
    sort: Sort


@dataclass(frozen=True, eq=False)
class Members:
    """A set. It lies within `universe`, and `holds` is asked only about values of it. None means all of them."""

    universe: Domain
    holds: Callable[[Expr], Expr] | None = None
    stored: bool = False
    """Whether asking about a member only reads a cell, which can't fault."""
    copies: Callable[[Expr], Expr] | None = None
    """For the cards of a pile: how many there are of a value of the universe. Make these with `counted_members`."""
    size: Expr | None = None
    """The number of members, if there is a quicker way than counting."""
    picks: tuple[tuple[Expr, Expr], ...] | None = None
    """For a set that was chosen a member at a time: each pick, with whether it is there."""
    ends: tuple[Expr, Expr] | None = None
    """For a range whose ends depend on the position: its first and last members."""
    finds: Callable[[Callable[[Expr], Expr]], Expr] | None = None
    """Whether some member meets a condition, if there is a quicker way than asking about each value."""
    _known: dict[Expr, Expr] = field(default_factory=dict, init=False, repr=False)

    def has(self, value: Expr) -> Expr:
        if isinstance(value, Const):
            return self.known(value) if self.universe.find(value.value) >= 0 else build.FALSE
        inside = build.member(self.universe, value) if len(self.universe) else build.FALSE
        if self.holds is None or inside is build.FALSE:
            return inside
        return build.every((inside, self.holds(build.clamp(value, self.universe.low, self.universe.high))))

    def known(self, value: Expr) -> Expr:
        """`has`, for a value that is sure to be in the universe."""
        if self.holds is None:
            return build.TRUE
        if value not in self._known:
            self._known[value] = self.holds(value)
        return self._known[value]

    def candidates(self, span: Span) -> Iterator[tuple[Expr, Scalar]]:
        """In order, each value that can be a member, with the condition that it is one."""
        if len(self.universe) > limits.COLLECTION_MEMBERS:
            raise limits.too_large("this has too many members to go through", limits.COLLECTION_MEMBERS, span)
        for item in self._items:
            if (present := self.known(item.expr)) is not build.FALSE:
                yield present, item

    def each_copy(self, span: Span) -> Iterator[tuple[Expr, Scalar]]:
        """`candidates` for each copy, the last first, so each is met whether or not those before were taken away."""
        for present, item in self.candidates(span):
            copies = self.copies(item.expr) if self.copies else present
            yield from ((build.less(build.const(more), copies), item) for more in range(copies.high - 1, 0, -1))
            yield present, item

    def amount(self, value: Expr) -> Expr:
        """How many copies there are of `value`, which need not be in the universe."""
        if not self.copies or not len(self.universe):
            return self.has(value)
        inside = build.member(self.universe, value)
        return build.choose(inside, self.copies(build.clamp(value, self.universe.low, self.universe.high)), build.FALSE)

    @cached_property
    def _items(self) -> list[Scalar]:
        return [Scalar(build.const(value), self.universe.sort) for value in self.universe.values]


@dataclass(frozen=True, eq=False)
class Table:
    """A table of values. `get` faults, at the span it is given, for a key that the table doesn't have.

    Which keys it has depends on the position if it is one of several tables that differ in them.
    """

    keys: Members
    get: Callable[[Expr, Span], "Value"]

    def entries(self, span: Span) -> Iterator[tuple[Scalar, "Value"]]:
        """Each key with its entry, for a table whose keys are known before the game starts."""
        for _, key in Members(fixed(self.keys, span)).candidates(span):
            yield key, self.get(key.expr, span)


@dataclass(frozen=True, eq=False)
class Deck:
    """A deck of cards. Each card's cell holds the number, from 1, of the pile it lies in."""

    name: str
    array: Array
    face_up: int


Value: TypeAlias = Scalar | Members | Table | Deck


def flag(expr: Expr) -> Scalar:
    return Scalar(expr, FLAG)


def constant(expr: Expr, span: Span) -> int:
    if isinstance(expr, Const):
        return expr.value
    if expr.reads or expr.variables:
        advice = "it can use settings and the number of players, but nothing that changes in play"
        raise error("not-fixed", "this must be known before the game starts", span, advice)
    limits.check_work(expr.work if expr.loops else 0, span, limits.CONSTANT_WORK)
    try:
        return evaluate(expr, ())
    except RuleFault as fault:
        raise error("fault", fault.site.describe(fault.value), fault.site.span) from None


def single(value: Scalar) -> Single:
    """The `Single` for a value that has folded to a constant."""
    return Single(value.expr.low, value.sort)


def fixed(members: Members, span: Span) -> Domain:
    if members.holds is None:
        return members.universe
    kept = [constant(item.expr, span) for present, item in members.candidates(span) if constant(present, span)]
    return Domain.of(members.universe.sort, kept)


def words(domain: Domain) -> str:
    names = [domain.sort.words(value) for value in domain.values[:7]]
    if len(domain) > 1 and (domain.gapless and domain.sort.family == "number"):
        return f"{domain.low} to {domain.high}"
    return ", ".join(names[:6]) + (", ..." if len(names) > 6 else "") if names else "nothing"


def _out_of(domain: Domain, what: str, span: Span) -> Site:
    if domain.gapless and domain.sort.family == "number":
        allowed = f"outside {words(domain)}" if len(domain) != 1 else f"but it can only be {domain.low}"
        kind: FaultKind = "limit" if isinstance(domain, AnyNumber) else "range"
        return Site(kind, f"{what} would be {{value}}, {allowed}", span)
    return Site("range", f"{what} would not be one of: {words(domain)}", span)


def within(domain: Domain, value: Expr, what: str, span: Span) -> Expr:
    """`value`, with a fault if it isn't in `domain`."""
    values = domain.values
    if isinstance(values, range) and values.start <= value.low and value.high < values.stop:
        return value
    if isinstance(value, Load) and value.array.domain == domain:
        return value
    site = _out_of(domain, what, span)
    if not len(domain):
        return build.fail(site, 0)
    if domain.gapless:
        return build.checked(value, domain.low, domain.high, site)
    inside = build.clamp(value, domain.low, domain.high)
    return build.choose(build.member(domain, value), inside, build.fail(site, domain.low))


def members_within(domain: Domain, members: Members, what: str, span: Span) -> Members:
    """`members`, with a fault if one of them isn't in `domain`."""
    stray = build.some(present for present, item in members.candidates(span) if domain.find(item.expr.low) < 0)
    fault = build.fail(_out_of(domain, f"a member of {what}", span), 0)
    if members.copies:
        return counted_members(domain, lambda value: build.choose(stray, fault, members.amount(value)))
    return Members(domain, lambda value: build.choose(stray, fault, members.has(value)))


def place_in(domain: Domain, value: Expr, what: str, span: Span) -> Expr:
    """Where `value` stands in `domain`, which isn't empty, with a fault if it isn't there."""
    if isinstance(value, Const) and (found := domain.find(value.value)) >= 0:
        return build.const(found)
    if domain.gapless:
        return build.place(domain, within(domain, value, what, span))
    at = build.place(domain, value)
    return at if at.low >= 0 else build.checked(at, 0, len(domain) - 1, _out_of(domain, what, span))


def known_place(domain: Domain, value: Expr) -> Expr:
    if isinstance(value, Const) and (found := domain.find(value.value)) >= 0:
        return build.const(found)
    return build.clamp(build.place(domain, value), 0, len(domain) - 1)


def common_sort(sorts: Sequence[Sort]) -> Sort:
    return next((sort for sort in sorts if sort is not NONE), NONE)


def union(domains: Sequence[Domain], span: Span) -> Domain:
    if sum(map(len, domains := list(dict.fromkeys(domains)))) > limits.COLLECTION_MEMBERS:
        raise limits.too_large("this has too many members", limits.COLLECTION_MEMBERS, span)
    sort = common_sort([domain.sort for domain in domains])
    return Domain.of(sort, [value for domain in domains for value in domain.values])


def pick(place: Expr, options: Sequence[Expr]) -> Expr:
    """`options[place]`. Only the chosen one is evaluated."""
    if isinstance(place, Const):
        return options[place.value]
    if all(isinstance(option, Const) for option in options):
        return build.lookup(tuple(option.low for option in options), place)

    def between(low: int, high: int) -> Expr:
        middle = (low + high + 1) // 2
        if low == high:
            return options[low]
        return build.choose(build.less(place, build.const(middle)), between(low, middle - 1), between(middle, high))

    found = between(place.low, place.high)
    return build.choose(build.equal(place, place), found, found) if place.faults else found


def _from_a_table(place: Expr, sets: Sequence[Members], universe: Domain) -> Members | None:
    """`sets[place]`, if they are all known before the game starts, so that its code doesn't grow with their number."""
    width = len(universe)
    if not 0 < len(sets) * width <= _LARGEST_TABLE:
        return None
    table = [0] * (len(sets) * width)
    for row, one in enumerate(sets):
        for value in one.universe.values:
            if not isinstance(amount := one.amount(build.const(value)), Const):
                return None
            table[row * width + universe.find(value)] = amount.value
    entries, start = tuple(table), build.scale(place, width)

    def amount_of(value: Expr) -> Expr:
        return build.lookup(entries, build.total((start, known_place(universe, value))))

    if any(one.copies for one in sets):
        return counted_members(universe, amount_of)
    rows = [
        [value for value in one.universe.values if table[row * width + universe.find(value)]]
        for row, one in enumerate(sets)
    ]
    if not 0 < (most := max(map(len, rows))) <= min(_FEW_OPTIONS, width // _FEW_OPTIONS):
        return Members(universe, amount_of)
    picks = tuple(
        (
            build.lookup(tuple(int(at < len(row)) for row in rows), place),
            build.lookup(tuple(row[at] if at < len(row) else universe.low for row in rows), place),
        )
        for at in range(most)
    )
    return Members(universe, amount_of, picks=picks)


def select(place: Expr, options: Sequence[Value], span: Span) -> Value:
    """`options[place]`, for options of one shape."""
    if isinstance(place, Const):
        return options[place.value]
    if scalars := [option for option in options if isinstance(option, Scalar)]:
        return Scalar(pick(place, [one.expr for one in scalars]), common_sort([one.sort for one in scalars]))
    if sets := [option for option in options if isinstance(option, Members)]:
        if len(sets) > _FEW_OPTIONS:
            place, sets = build.shift(place, -place.low), sets[place.low : place.high + 1]
        universe = union([one.universe for one in sets], span)
        if len(sets) > _FEW_OPTIONS and (dense := _from_a_table(place, sets, universe)):
            return dense
        if any(one.copies for one in sets):
            return counted_members(universe, lambda value: pick(place, [one.amount(value) for one in sets]))
        return Members(universe, lambda value: pick(place, [one.has(value) for one in sets]))
    tables = [option for option in options if isinstance(option, Table)]
    keys = Members(union([table.keys.universe for table in tables], span))
    if any(table.keys.holds or len(table.keys.universe) < len(keys.universe) for table in tables):
        keys = as_members(select(place, [table.keys for table in tables], span), span)
    return Table(keys, cache(lambda key, at: select(place, [table.get(key, at) for table in tables], at)))


def table_of(keys: Members, entries: Sequence[Value]) -> Table:
    """The table of `entries`, of which there is one for each value of the keys' universe."""

    def get(key: Expr, span: Span) -> Value:
        place = place_in(keys.universe, key, "the key", span)
        if keys.holds:
            place = build.choose(keys.has(key), place, build.fail(Site("range", "there is no such key", span), 0))
        return select(place, entries, span)

    return Table(keys, get)


def set_of(universe: Domain, flags: Sequence[Expr]) -> Members:
    return Members(universe, lambda value: pick(known_place(universe, value), flags))


def counted_members(
    universe: Domain,
    copies: Callable[[Expr], Expr],
    size: Expr | None = None,
    picks: tuple[tuple[Expr, Expr], ...] | None = None,
) -> Members:
    def holds(value: Expr) -> Expr:
        return found if (found := known(value)).high <= 1 else build.less(build.FALSE, found)

    known = cache(copies)
    return Members(universe, holds, False, known, size, picks)


def cards_of(universe: Domain, copies: Sequence[Expr]) -> Members:
    return counted_members(universe, lambda value: pick(known_place(universe, value), copies))


def distinct(members: Members) -> Members:
    """The members, with each card once. Picks are in order, with those that aren't there first."""
    if not members.copies:
        return members
    picks = members.picks and (
        *(
            (build.every((present, build.less(card, later))), card)
            for (present, card), (_, later) in pairwise(members.picks)
        ),
        members.picks[-1],
    )
    return Members(members.universe, members.known, picks=picks)


def row_place(row: Scalar, span: Span) -> tuple[RowSort, Expr]:
    sort = row.sort
    assert isinstance(sort, RowSort)
    return sort, place_in(sort.everything, row.expr, f"the {sort.name}", span)


def as_members(value: Value, span: Span) -> Members:
    """The value as a set. A row stands for the set of its parts."""
    if isinstance(value, Members):
        return value
    assert isinstance(value, Scalar)
    if value.sort is NONE:
        raise error("fault", "this is always `none`, which has no parts", span)
    sort, at = row_place(value, span)
    if isinstance(at, Const):
        return Members(Domain.of(sort.parts[0], sort.rows[at.value]))

    def holds(part: Expr) -> Expr:
        if isinstance(part, Const):
            return build.lookup(tuple(int(part.value in row) for row in sort.rows), at)
        return build.some(build.equal(build.lookup(column, at), part) for column in sort.columns)

    return Members(sort.all_parts, holds)


def with_none(domain: Domain) -> Domain:
    return Domain.of(domain.sort, [NOBODY, *domain.values])
