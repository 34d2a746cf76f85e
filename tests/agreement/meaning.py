"""What docs/language.md says that expressions mean, worked out on the syntax tree with plain Python values.

It shares nothing with the lowering, so it can catch a mistake that every back end inherits.
"""

import operator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import permutations

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language import types as t
from tests.agreement import geometry
from tests.agreement.sight import PILES
from tests.agreement.standings import Standings
from tests.agreement.values import NONE, Cards, Fault, Item, combined, each, need, only_if_needed, seat, written

_PLAIN = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "*": operator.mul, "/": operator.floordiv, "mod": operator.mod, "+": operator.add, "-": operator.sub,
}  # fmt: skip


@dataclass(frozen=True)
class View:
    """`state` maps each name to its value; tables are dicts. `last` is the state when the last turn began."""

    state: dict
    me: Item = NONE
    names: dict = field(default_factory=dict)
    last: dict | None = None
    mover: Item = NONE
    played: frozenset = frozenset()
    passed: dict = field(default_factory=dict)
    """For each parameter in scope, its argument as it was written, and the view in which that was."""

    def bind(self, name, value):
        passed = self.passed and {key: one for key, one in self.passed.items() if key != name.text}
        names = {**self.names, name.text: value}
        return View(self.state, self.me, names, self.last, self.mover, self.played, passed)


def passed(rule, arguments, view):
    return {one.name.text: (given, view) for one, given in zip(rule.parameters or (), arguments, strict=True)}


class Meaning:
    def __init__(self, rules, variant):
        self.settings = dict(variant.settings)
        self.edition = edition = rules.edition(variant.edition)
        self.rules, self._types = edition.rules, rules.analysis.types
        self.seats = [seat(number) for number in range(1, variant.players + 1)]
        names = [member.text for kind in edition.all(s.NamesKind) for member in kind.members]
        self._names = {name: Item(order, name) for order, name in enumerate(names, 1)}
        wires = [wire for board in edition.all(s.Board) for wire in board.wires]
        self._wires = {(wire.start.text, end.text) for wire in wires for end in wire.ends}
        self._attributes = {
            (self._names[member.text], attribute.name.text): column.entries[place].value
            for kind in edition.all(s.NamesKind)
            for attribute, column in zip(kind.attributes, kind.columns, strict=True)
            for member, place in zip(kind.members, column.places, strict=True)
        }
        self.places, self.nubs = (
            [
                self._names[name.text]
                for kind in edition.all(s.NamesKind)
                if s.has_form(kind, form)
                for name in kind.members
            ]
            for form in ("places", "points")
        )
        self.kind = cache(self._kind)
        self.fixed = cache(self._fixed)

    def _fixed(self, expr):
        if isinstance(expr, s.Binary) and expr.operator == "to":
            return range(self.value(expr.left, View({})), self.value(expr.right, View({})) + 1)
        return range(-(10**6), 10**6 + 1) if expr.span.text == "number" else self.members(expr, View({}))

    def _kind(self, rule):
        match rule:
            case s.NamesKind():
                return frozenset(self._names[member.text] for member in rule.members)
            case s.SetKind():
                return frozenset(self.fixed(rule.value))
            case s.Team():
                return frozenset(self.fixed(rule.members))
            case s.RowsKind():
                rows = [tuple(view.names.items()) for view in self.cases(rule.binders, rule.where, View({}))]
            case s.OrderingsKind():
                items = sorted(self.fixed(rule.items))
                keys = sorted(self.fixed(rule.over)) if rule.over else range(1, len(items) + 1)
                rows = [tuple(zip(keys, order, strict=True)) for order in permutations(items)]
        return frozenset(Item(n, " ".join(written(part) for _, part in row), row) for n, row in enumerate(rows, 1))

    def fit(self, value, type):
        allowed = self.fixed(type.values)
        if type.form in ("set", "pile"):
            need(all(item in allowed for item in value))
            return frozenset(set(value)) if type.form == "set" else value if isinstance(value, Cards) else Cards(value)
        need(value in allowed or (type.form, value) == ("optional", NONE))
        return value

    def team_of(self, player):
        return next((team for team in map(self.kind, self.edition.all(s.Team)) if player in team), frozenset([player]))

    def members(self, expr, view):
        with only_if_needed():
            return self._as_set(self.value(expr, view))

    @staticmethod
    def _as_set(value):
        need(value != NONE)
        return frozenset(part for _, part in value.parts) if isinstance(value, Item) else value

    def player(self, expr, view):
        need((found := self.value(expr, view)) != NONE)
        return found

    def cases(self, binders, where, view):
        if not binders:
            yield from [view] if where is None or self.value(where, view) else []
            return
        for item in each(self.members(binders[0].source, view)):
            yield from self.cases(binders[1:], where, view.bind(binders[0].name, item))

    def _type(self, expr):
        """Just enough to tell a single value from a collection when there is no value to look at."""
        match expr:
            case s.SetOf() | s.Filter() | s.Binary(operator="to"):
                return t.Set(t.UNKNOWN)
            case s.TableOf():
                return t.Table(t.UNKNOWN, self._type(expr.values[0]))
            case s.Binary(operator="+" | "-"):
                left = self._type(expr.left)
                return t.Set(t.UNKNOWN) if getattr(left, "family", None) == "row" else left
            case s.Conditional(then=inner) | s.Call(name=s.Name(text="before"), arguments=(inner,)):
                return self._type(inner)
            case s.Index():
                return getattr(self._type(expr.base), "value", None)
            case s.Field() | s.Call():
                return self._types.get(expr.name)
        return self._types.get(expr)

    def value(self, expr, view):
        try:
            return self._value(expr, view)
        except Fault as fault:
            fault.certain &= not isinstance(self._type(expr), t.Set | t.Table)
            raise

    def _value(self, expr, view):
        value = self.value
        match expr:
            case s.Name():
                return self._name(expr.text, view)
            case s.Number():
                return expr.value
            case s.Binary():
                return self._binary(expr.operator, expr.left, expr.right, view)
            case s.Call():
                return self._call(expr.name.text, expr.arguments, view)
            case s.Word():
                return {"true": True, "false": False, "none": NONE, "me": view.me}[expr.word]
            case s.Unary():
                return not value(expr.operand, view) if expr.operator == "not" else -value(expr.operand, view)
            case s.Conditional():
                return value(expr.then if value(expr.condition, view) else expr.otherwise, view)
            case s.Field():
                base = self.player(expr.base, view)
                if base in self.places or base in self.nubs:
                    return self.on_table(base, expr.name.text, view.state.get("the table", ()))
                if attribute := self._attributes.get((base, expr.name.text)):
                    return value(attribute, View({}))
                return dict(base.parts)[expr.name.text] if base.parts else view.state[expr.name.text][base]
            case s.Index():
                if isinstance(base := value(expr.base, view), frozenset):
                    with only_if_needed():
                        return value(expr.key, view) in base
                table, key = dict(base.parts) if isinstance(base, Item) else base, value(expr.key, view)
                need(key in table)
                return table[key]
            case s.SetOf():
                return frozenset(value(item, view) for item in expr.items) - {NONE}
            case s.Filter(binder=binder):
                kept = [one.names[binder.name.text] for one in self.cases([binder], expr.condition, view)]
                return Cards(kept) if isinstance(self.members(binder.source, view), Cards) else frozenset(kept)
            case s.TableOf():
                return {value(key, view): value(one, view) for key, one in zip(expr.keys, expr.values, strict=True)}
        return self._quantified(expr, view)

    def laid(self, tile, column, row, turn):
        need(max(abs(column), abs(row)) < len(self.places) and turn in range(4))
        rim = self.value(self._attributes[tile, "rim"], View({})).values() if self.nubs else ()
        return geometry.Laid(tile, column, row, turn, tuple(rim))

    def on_table(self, item, name, table):
        """An attribute of a place or a point."""
        size = len(self.nubs) // len(self.places)
        place, number = (self.places.index(item), None) if item in self.places else divmod(self.nubs.index(item), size)
        around = self.nubs[place * size : (place + 1) * size]
        match name:
            case "points":
                return frozenset(around)
            case "place" | "number":
                return self.places[place] if name == "place" else number + 1
            case "neighbours":
                return frozenset([around[number - 1], around[(number + 1) % size]])
            case "part" | "facing" | "feature" if place >= len(table):
                return NONE
            case "part":
                return table[place].part(number)
            case "facing" | "feature":
                found = getattr(geometry, name)(table, place, number)
                return self.nubs[found[0] * size + found[1]] if found else NONE
        return getattr(table[place] if place < len(table) else geometry.Laid(), name)

    def _quantified(self, expr, view):
        cases = self.cases(expr.binders, expr.where, view)
        if expr.quantifier == "first":
            need(found := next((one for one in cases if self.value(expr.body, one)), None))
            return found.names[expr.binders[0].name.text]
        values = (self.value(expr.body, one) for one in cases)
        if expr.quantifier in ("largest", "smallest"):
            need(values := list(values))
        ways = {"every": all, "some": any, "count": sum, "sum": sum, "largest": max, "smallest": min}
        return not any(values) if expr.quantifier == "no" else ways[expr.quantifier](values)

    def _binary(self, sign, left, right, view):
        if sign in ("in", "not in"):
            with only_if_needed():
                return (self.value(left, view) in self.members(right, view)) == (sign == "in")
        first = self.value(left, view)
        if sign in ("and", "or", "implies"):
            return self.value(right, view) if first == (sign != "or") else sign != "and"
        if isinstance(first, frozenset) or (isinstance(first, Item) and sign in "+-"):
            with only_if_needed():
                first, second = self._as_set(first), self.members(right, view)
            return combined(sign, first, second)
        second = self.value(right, view)
        if isinstance(second, frozenset):
            need(first >= 0)
            return Cards(each(second) * first)
        need(second != 0 or sign not in ("/", "mod"))
        return frozenset(range(first, second + 1)) if sign == "to" else _PLAIN[sign](first, second)

    def _name(self, name, view):
        for known in (view.names, view.state, self._names, self.settings):
            if name in known:
                return known[name]
        if isinstance(rule := self.rules.get(name), s.Setting | s.Definition | s.Measure):
            found = self.value(rule.value, replace(view, names={}, passed={}))
            return self.fit(found, rule.type) if getattr(rule, "type", None) else found
        if rule:
            return self.kind(rule)
        if name in ("winners", "deciding_line"):
            winners, line = Standings(self, view).result() if view.state["game_over"] else (frozenset(), 0)
            return winners if name == "winners" else line
        if name == "last_laid":
            return [NONE, *self.places][len(view.state["the table"])]
        if name == "Coordinate":
            return frozenset(range(1 - len(self.places), len(self.places)))
        if name == "end_triggered":
            return view.state["the ending"] is not None
        if name in ("in_play", "first_player"):
            seating = view.state["the seating"]
            return seating.in_play if name == "in_play" else seating.first
        sets = {"Player": frozenset(self.seats), "flag": frozenset([False, True])}
        return {"players": len(self.seats), "mover": view.mover, **sets}[name]

    def points(self, lines, player, view):
        return sum(self.value(line.value, replace(view, me=player, names={}, passed={})) for line in lines)

    def arguments(self, rule, arguments, view):
        pairs = zip(rule.parameters, arguments, strict=True)
        read = {"set": self.members, "pile": self.members}
        return {
            one.name.text: self.fit(read.get(one.type.form, self.value)(given, view), one.type) for one, given in pairs
        }

    def _earlier(self, expr, view):
        """The view inside `before(expr)`. A parameter that plainly picks nothing out reads as its argument would."""
        earlier = replace(view, state=view.last, me=view.last["to_move"])
        picking = {name.text for key in self._keys(expr) for name in s.descendants(key) if isinstance(name, s.Name)}
        names = dict(view.names)
        for use in (one for one in s.descendants(expr) if isinstance(one, s.Name) and one.text in view.passed):
            if use is expr or (use.text not in picking and not isinstance(view.names[use.text], Item)):
                argument, outer = view.passed[use.text]
                with only_if_needed():
                    names[use.text] = self.value(argument, self._earlier(argument, outer))
        return replace(earlier, names=names, passed={})

    def _keys(self, expr):
        """Everything that might say which part of the position is read."""
        for node in s.descendants(expr):
            match node:
                case s.Index(key=key) | s.Field(base=key) | s.Binder(source=key):
                    yield key
                case s.Binary(operator="in" | "not in"):
                    yield node.left
                case s.Call() if node.name.text in self.rules or node.name.text == "total":
                    yield from node.arguments

    def _applied(self, written, view, *items):
        """What a number, an attribute or a `let` gives. The `let` may have been given its first arguments."""
        if isinstance(written, s.Number):
            return written.value
        if isinstance(written, s.Call):
            return self._applied(written.name, view, *(self.value(one, view) for one in written.arguments), *items)
        if not (rule := self.rules.get(written.text)):
            return self.value(self._attributes[items[0], written.text], view)
        names = {one.name.text: self.fit(at, one.type) for one, at in zip(rule.parameters, items, strict=True)}
        return self.value(rule.value, replace(view, names=names, passed={}))

    def _leads(self, touching, view, start, end):
        if isinstance(touching, s.Call) or touching.text in self.rules:
            return self._applied(touching, view, start, end)
        if touching.text == "wired":
            return (start.text, end.text) in self._wires
        return end in self._applied(touching, view, start)

    def _on_board(self, name, arguments, view):
        if name == "longest_trail":
            links, through = (self.members(one, view) for one in arguments[::2])
            ends, lengths = ({link: self._applied(one, view, link) for link in links} for one in arguments[1::2])
            return geometry.longest_trail(ends, lengths, through)
        if name not in ("region", "distance"):
            axes = [s.Name(arguments[0].span, axis) for axis in ("column", "row")]
            squares = {item for item, attribute in self._attributes if attribute == "column"}
            places = {one: tuple(self._applied(axis, view, one) for axis in axes) for one in squares}
            return geometry.on_squares(name, places, *(self.value(one, view) for one in arguments))
        start, *ends, through = (self.value(one, view) for one in arguments[:-1])
        wires = {(a, b) for a in through | {start} for b in through if self._leads(arguments[-1], view, a, b)}
        steps = geometry.steps_from(start, through, lambda *pair: pair in wires)
        if name == "region":
            return frozenset(steps if start in through else ())
        return min((steps[one] for one in ends[0] if one in steps), default=-1)

    def remembered(self, history, view):
        """Its values as they are now. The order of a pile is no part of them."""

        def plain(value):
            return tuple(map(plain, value.values())) if isinstance(value, dict) else written(value)

        with only_if_needed():
            return tuple(plain(self.value(one, replace(view, names={}, passed={}))) for one in history.values)

    def _connected(self, starts, ends, through, touching, view):
        steps = [(start, end) for start in through for end in through if self._leads(touching, view, start, end)]
        reached = set(starts & through)
        while further := {end for start, end in steps if start in reached} - reached:
            reached |= further
        return bool(reached & ends)

    def _call(self, name, arguments, view):
        rule, first = self.rules.get(name), arguments[0]
        if isinstance(rule, s.Definition):
            with only_if_needed():
                names = self.arguments(rule, arguments, view)
            return self.value(rule.value, replace(view, names=names, passed=passed(rule, arguments, view)))
        if isinstance(rule, s.Score) or name == "total":
            with only_if_needed():
                player = self.player(first, view)
            return self.points([rule] if rule else self.edition.all(s.Score), player, view)
        match name:
            case "before":
                return self.value(first, self._earlier(first, view))
            case "played":
                return first.text in view.played
            case "ended_by":
                return view.state["the ending"] == first.text
            case "count" | "sum":
                found = self.members(first, view)
                found = found.values() if isinstance(found, dict) else each(found)
                return len(found) if name == "count" else sum(found)
            case "connected":
                with only_if_needed():
                    return self._connected(*(self.members(one, view) for one in arguments[:3]), arguments[3], view)
            case "region" | "distance" | "longest_trail" | "offset" | "between" | "nearest" | "run":
                with only_if_needed():
                    return self._on_board(name, arguments, view)
            case "times_seen":
                return view.state[f"the {first.text}"].count(self.remembered(self.rules[first.text], view))
            case "can_act" | "can_play":
                with only_if_needed():
                    return self.could_act(self.player(first, view), arguments[1:], view)
            case "covers":
                return not combined("-", *(Cards(each(self.members(one, view))) for one in arguments[::-1]))
            case "copies":
                with only_if_needed():
                    return each(self.members(arguments[1], view)).count(self.value(first, view))
        values = [self.value(argument, view) for argument in arguments]
        if rule:
            need(rows := [row for row in self.kind(rule) if [part for _, part in row.parts] == values])
            return rows[0]
        match name, *values:
            case "seat", number:
                need(1 <= number <= len(self.seats))
                return seat(number)
            case "next_player", player:
                need(player != NONE)
                return view.state["the seating"].after(player)
            case "team_of", player:
                need(player != NONE)
                return self.team_of(player)
            case "place_at", column, row:
                found = geometry.place_at(view.state["the table"], column, row)
                return NONE if found is None else self.places[found]
            case "is_gap", column, row:
                return geometry.is_gap(view.state["the table"], column, row)
            case "top", pile:
                need(pile.top)
                return pile.top[0]
            case "rank", item, kind:
                need(item in kind)
                return sorted(kind).index(item) + 1
            case "nth", kind, number:
                need(1 <= number <= len(kind))
                return sorted(kind)[number - 1]
            case "wired", start, end:
                return (start.text, end.text) in self._wires
            case pile, deck if pile in PILES:
                return frozenset(card for card, where in deck.items() if where == pile)
        return {"min": min, "max": max, "abs": abs}[name](*values)
