"""Lays out what seats are shown. Values with the same words share one list for each seat, which is filled from the
front, so that where a value lies says nothing about which statement, or which pass of a loop, showed it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import NUMBER, Domain, Sort
from fuzznet_rules.ir.expressions import Expr, Var
from fuzznet_rules.ir.secrets import Showing
from fuzznet_rules.ir.unrolling import FOR_PLAY, Unroller
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering.cell_layout import CellLayout
from fuzznet_rules.lowering.secrets.sight import Seers
from fuzznet_rules.lowering.statements.writing import when


class _Heading(NamedTuple):
    words: str
    wording: str
    sort: Sort
    is_several: bool


class _Addition(NamedTuple):
    """Something to add to a list. `value` is one value, or the copies of each member of a set."""

    heading: _Heading
    value: Expr | Mapping[int, Expr]
    seers: Seers
    span: Span


class ShownLists:
    def __init__(self, layout: CellLayout) -> None:
        self._layout = layout
        self._additions: dict[Var, _Addition] = {}
        self._lengths: Counter[_Heading] = Counter()

    def add(
        self, words: str, wording: str, sort: Sort, value: Expr | Mapping[int, Expr], seers: Seers, span: Span
    ) -> ir.Statement:
        """A statement that keeps the place until the lists are `laid_out`."""
        marker = build.variable("shown", 0, 1)
        self._additions[marker] = _Addition(
            _Heading(words, wording, sort, isinstance(value, Mapping)), value, seers, span
        )
        return ir.Bind(marker, build.FALSE)

    def laid_out(self, setup: ir.Body, turn: ir.Body) -> tuple[list[ir.Body], tuple[Showing, ...]]:
        """Set-up and the turn with their lists laid out, and the lists. Between two moves lie at most the end of set-up
        or a turn, and the start of the next."""
        if not self._additions:
            return [setup, turn], ()
        opening = self._longest(setup, Counter(), {})
        self._longest(turn, opening | self._longest(turn, Counter(), {}), {})
        for routine in ir.routines(setup + turn):
            markers = (one.var for one in ir.walk(routine.body) if isinstance(one, ir.Bind))
            for heading in (self._additions[one].heading for one in markers if one in self._additions):
                self._lengths[heading] += routine.most_open
        alike = defaultdict(list)
        for addition in self._additions.values():
            alike[addition.heading].append(addition)
        showings = {heading: self._showing(heading, additions) for heading, additions in alike.items()}

        def filled(body: ir.Body) -> ir.Body:
            return tuple(new for one in body for new in statement(one))

        def statement(one: ir.Statement) -> ir.Body:
            if isinstance(one, ir.Bind) and (addition := self._additions.get(one.var)):
                return _stores(showings[addition.heading], addition)
            return (ir.with_bodies(one, filled),)

        return ir.throughout(filled, setup, turn), tuple(showings.values())

    def _longest(self, body: ir.Body, held: Counter[_Heading], left: dict[int, Counter[_Heading]]) -> Counter[_Heading]:
        """The most that each list can hold after `body`. `left` has the same for each scope that has been left."""
        for one in body:
            if isinstance(one, ir.Bind) and one.var in self._additions:
                held = held + Counter([self._additions[one.var].heading])
                self._lengths |= held
            elif isinstance(one, ir.When):
                held = self._longest(one.then, held, left) | self._longest(one.otherwise, held, left)
            elif isinstance(one, ir.Choose):
                held = Counter() if one.otherwise is None else self._longest(one.otherwise, held, left)
                for option in one.options:
                    held = held | self._longest(option.body, Counter(), left)
            elif isinstance(one, ir.Loop):
                for _ in range(one.var.high + 1):
                    if held == (held := self._longest(one.body, held, left)):
                        break
            elif isinstance(one, ir.Scope):
                held = self._longest(one.body, held, left) | left.pop(one.label, Counter())
            elif isinstance(one, ir.Leave):
                left[one.label], held = left.get(one.label, Counter()) | held, Counter()
        return held

    def _showing(self, heading: _Heading, additions: Sequence[_Addition]) -> Showing:
        values = [one.value for one in additions if not isinstance(one.value, Mapping)]
        sets = [one.value for one in additions if isinstance(one.value, Mapping)]
        members = Domain.of(heading.sort, [item for one in sets for item in one]) if sets else None
        low = min((one.low for one in values), default=0)
        most = max([1, *(one.high + 1 - low for one in values), *(n.high for one in sets for n in one.values())])
        sizes = max(self._lengths[heading], 1), 1 + len(members or ())
        axes = [self._layout.seats, *(Domain(NUMBER, range(size)) for size in sizes)]
        name, domain = f"shown: {heading.words} {heading.wording}".rstrip(), Domain(NUMBER, range(most + 1))
        array = self._layout.add(name, axes, domain, "system", span=additions[0].span, seen_by="owner")
        return Showing(array, heading.words, heading.sort, low, members)


def _stores(showing: Showing, addition: _Addition) -> ir.Body:
    array, value, out = showing.array, addition.value, list[ir.Statement]()
    length, width = len(array.axes[1]), len(array.axes[2])
    if isinstance(value, Mapping):
        members = showing.members.values if showing.members else ()
        cells = [build.TRUE, *(value.get(member, build.FALSE) for member in members)]
    else:
        cells = [build.shift(value, 1 - showing.low)]
    for seat, is_shown in enumerate(addition.seers):
        first = seat * length * width
        entry = build.variable("entry", 0, max(length - 2, 0))
        is_used = build.less(build.FALSE, build.load(array, build.shift(build.scale(entry, width), first)))
        used = Unroller(FOR_PLAY)(build.fold("sum", entry, is_used)) if length > 1 else build.FALSE
        start, found = build.shift(build.scale(used, width), first), list[ir.Statement]()
        if start.reads:
            found.append(ir.Bind(place := build.variable("place", start.low, start.high), start))
            start = place
        out += when(is_shown, (*found, *(ir.Store(array, build.shift(start, at), one) for at, one in enumerate(cells))))
    return tuple(out)
