"""Lowers the built-in values and functions."""

from dataclasses import replace
from typing import TYPE_CHECKING

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import FLAGS, NUMBER, PLAYER, Domain
from fuzznet_rules.ir.expressions import Array, Const, Expr
from fuzznet_rules.ir.lowering import scoring
from fuzznet_rules.ir.lowering.store import Moment
from fuzznet_rules.ir.lowering.values import (
    Deck,
    Members,
    Scalar,
    Table,
    Value,
    as_members,
    flag,
    known_place,
    place_in,
    set_of,
    within,
)
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.builtins import DECK_PILES
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.source import Span

if TYPE_CHECKING:
    from fuzznet_rules.ir.lowering.declarations import Declarations
    from fuzznet_rules.ir.lowering.expressions import Env, Expressions


def _read(declared: "Declarations", array: Array, env: "Env") -> Expr:
    return build.load(declared.layout.at(array, env.moment))


def _of_outcome(env: "Env") -> Moment:
    """Who has won is settled after the resets, so it is never read from before them."""
    return "now" if env.moment == "before resets" else env.moment


def builtin_value(declared: "Declarations", name: str, env: "Env") -> Value:
    layout = declared.layout
    match name:
        case "players":
            return Scalar(build.const(len(layout.seats)), NUMBER)
        case "Player":
            return Members(layout.seats)
        case "flag":
            return Members(FLAGS)
        case "to_move":
            return Scalar(_read(declared, layout.to_move, env), PLAYER)
        case "mover":
            return Scalar(build.load(layout.mover_cell()), PLAYER)
        case "first_round":
            return flag(_read(declared, layout.first_round_cell(), env))
        case "end_triggered":
            return flag(build.less(build.FALSE, _read(declared, layout.ending, env)))
        case "game_over":
            return flag(_read(declared, layout.over, env))
        case "winners":
            over, leaders = _read(declared, layout.over, env), scoring.standings(declared, _of_outcome(env)).leaders
            return set_of(layout.seats, [build.every((over, leads)) for leads in leaders])
        case "deciding_line":
            line = scoring.standings(declared, _of_outcome(env)).deciding_line
            return Scalar(build.choose(_read(declared, layout.over, env), line, build.FALSE), NUMBER)
        case _:
            raise AssertionError(f"the checker let through {name}")


def next_seat(seats: Domain, seat: Expr) -> Expr:
    return build.lookup((*seats.values[1:], seats.low), build.shift(seat, -1))


def pile(deck: Deck, name: str) -> Members:
    cards, number = deck.array.axes[0], build.const(DECK_PILES.index(name) + 1)
    return Members(cards, lambda card: build.equal(build.load(deck.array, known_place(cards, card)), number))


def builtin_call(x: "Expressions", call: s.Call, env: "Env") -> Value:
    declared, layout = x.declared, x.declared.layout
    first, last = call.arguments[0], call.arguments[-1]
    match name := call.name.text:
        case "seat":
            return Scalar(
                within(Domain(NUMBER, layout.seats.values), x.expr(first, env), "the seat", first.span), PLAYER
            )
        case "next_player":
            return Scalar(next_seat(layout.seats, x.player(first, env)), PLAYER)
        case "total":
            return Scalar(scoring.total(declared, x.player(first, env), env.moment), NUMBER)
        case "min" | "max":
            return Scalar(build.binary(name, x.expr(first, env), x.expr(last, env)), NUMBER)
        case "abs":
            number = x.expr(first, env)
            return Scalar(build.clamp(build.binary("max", number, build.scale(number, -1)), 0, 2**62), NUMBER)
        case "count" | "sum":
            return Scalar(_add_up(x, x.value(first, env), name == "count", first), NUMBER)
        case "rank":
            return Scalar(build.shift(place_in(x.domain(last, env), x.expr(first, env), "this", first.span), 1), NUMBER)
        case "nth":
            kind = x.domain(first, env)
            place = place_in(Domain(NUMBER, range(1, len(kind) + 1)), x.expr(last, env), "the place", last.span)
            return Scalar(build.nth(kind, place), kind.sort)
        case "wired":
            return flag(_wired(declared, x.expr(first, env), x.expr(last, env), call.span))
        case "ended_by":
            ending = [rule.name.text for rule in declared.edition.all(s.Ending)].index(first.span.text) + 1
            return flag(build.equal(_read(declared, layout.ending, env), build.const(ending)))
        case "played" | "before" if env.moment == "turn start":
            message = f"this `{name}` is used inside `before`, but a claim can look back only one turn"
            raise error("misplaced", message, call.span, "keep what is needed from earlier turns in a `note`")
        case "played":
            return flag(build.load(layout.played_cell(first.span.text)))
        case "before":
            layout.mover_cell()
            # Only a claim or a note can get here, and there `me` is `to_move`.
            me = build.load(layout.at(layout.to_move, "turn start")) if x.uses_me(first) else env.me
            return x.value(first, replace(env, me=me, moment="turn start"))
        case _:
            deck = x.value(first, env)
            assert isinstance(deck, Deck)
            return pile(deck, name)


def _add_up(x: "Expressions", value: Value, counting: bool, at: s.Expr) -> Expr:
    def amount(item: Scalar) -> Expr:
        entry = value.get(item.expr, at.span) if isinstance(value, Table) else item
        assert isinstance(entry, Scalar)
        return entry.expr

    members = value.keys if isinstance(value, Table) else as_members(value, at.span)
    if counting and members.holds is None:
        return build.const(len(members.universe))
    x.go_through(members.universe, at.span)
    candidates = members.candidates(at.span)
    return build.total(
        build.choose(present, build.TRUE if counting else amount(item), build.FALSE) for present, item in candidates
    )


def _wired(declared: "Declarations", start: Expr, end: Expr, span: Span) -> Expr:
    if isinstance(start, Const) and isinstance(end, Const):
        return build.const((start.value, end.value) in declared.wires)
    starts, ends = range(start.low, start.high + 1), range(end.low, end.high + 1)
    declared.x.step(span, len(starts) * len(ends) // 16)
    table = tuple(int((one, other) in declared.wires) for one in starts for other in ends)
    index = build.total((build.scale(build.shift(start, -start.low), len(ends)), end), -end.low)
    return build.lookup(table, index)
