"""Lowers the built-in values and functions."""

from dataclasses import replace
from typing import assert_never

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import FLAGS, NUMBER, PLAYER, AnyNumber, Domain
from fuzznet_rules.ir.expressions import Array, Const, Expr, Site
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.builtins import DECK_PILES, FUNCTIONS, VALUES, BuiltinFunction, BuiltinValue
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.parsing.spacing import quoted
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import limits, scoring
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.expressions import regions
from fuzznet_rules.lowering.expressions.connection import connected
from fuzznet_rules.lowering.expressions.evaluator import Env, Evaluator
from fuzznet_rules.lowering.expressions.looking_ahead import can_act, can_play
from fuzznet_rules.lowering.expressions.squares import on_squares
from fuzznet_rules.lowering.expressions.values import (
    Deck,
    Members,
    Scalar,
    Table,
    Value,
    as_members,
    flag,
    known_place,
    place_in,
    select,
    set_of,
    within,
)
from fuzznet_rules.lowering.statements.seating import is_in_play, next_seat


def _read(declared: Declarations, array: Array, env: Env) -> Expr:
    return build.load(declared.layout.at(array, env.moment))


def builtin_value(declared: Declarations, name: str, env: Env) -> Value:
    layout = declared.layout
    match builtin := VALUES[name]:
        case BuiltinValue.PLAYERS:
            return Scalar(build.const(len(layout.seats)), NUMBER)
        case BuiltinValue.SEATS:
            return Members(layout.seats)
        case BuiltinValue.FLAG:
            return Members(FLAGS)
        case BuiltinValue.NUMBER:
            return Members(AnyNumber(NUMBER, range(-limits.ANY_NUMBER, limits.ANY_NUMBER + 1)))
        case BuiltinValue.TO_MOVE:
            return Scalar(_read(declared, layout.to_move, env), PLAYER)
        case BuiltinValue.IN_PLAY:
            return set_of(
                layout.seats, [is_in_play(layout, build.const(seat), env.moment) for seat in layout.seats.values]
            )
        case BuiltinValue.FIRST_PLAYER:
            first = layout.seating and layout.seating.first
            return Scalar(_read(declared, first, env) if first else build.TRUE, PLAYER)
        case BuiltinValue.COORDINATES:
            return Members(declared.table.lines)
        case BuiltinValue.LAST_LAID:
            return declared.table.last_laid(env.moment)
        case BuiltinValue.MOVER:
            return Scalar(build.load(layout.mover_cell()), PLAYER)
        case BuiltinValue.FIRST_ROUND:
            return flag(_read(declared, layout.first_round_cell(), env))
        case BuiltinValue.END_TRIGGERED:
            return flag(build.less(build.FALSE, _read(declared, layout.ending, env)))
        case BuiltinValue.GAME_OVER:
            return flag(_read(declared, layout.over, env))
        case BuiltinValue.WINNERS:
            over, leaders = _read(declared, layout.over, env), declared.standings(env.moment).leaders
            return set_of(layout.seats, [build.every((over, leads)) for leads in leaders])
        case BuiltinValue.DECIDING_LINE:
            line = declared.standings(env.moment).deciding_line
            return Scalar(build.choose(_read(declared, layout.over, env), line, build.FALSE), NUMBER)
        case _:
            assert_never(builtin)


def _top(declared: Declarations, written: s.Expr, env: Env) -> Scalar:
    ref = declared.place(written, env)
    pile = declared.layout.pile_at(ref.array, env.moment)
    if not pile.order:
        advice = "write `put CARD from PILE on top of PILE`, or `draw from PILE on top of PILE`"
        raise error("misplaced", "no rule puts a card on top of this pile, or looks at its top", written.span, advice)
    site = Site("pile", f"no card is known to be on top of `{quoted(written.span)}`", written.span)
    lying = build.load(pile.face, ref.index) if pile.face else pile.ordered(ref.index)[0]
    place = build.checked(lying, 1, len(pile.cards), site)
    return Scalar(build.nth(pile.cards, build.shift(place, -1)), pile.cards.sort)


def pile(deck: Deck, name: str) -> Members:
    cards, number = deck.array.axes[0], build.const(DECK_PILES.index(name) + 1)
    return Members(cards, lambda card: build.equal(build.load(deck.array, known_place(cards, card)), number))


def builtin_call(declared: Declarations, call: s.Call, env: Env) -> Value:
    x, layout = declared.x, declared.layout
    first, last = call.arguments[0], call.arguments[-1]
    match builtin := FUNCTIONS[name := call.name.text]:
        case BuiltinFunction.SEAT:
            return Scalar(
                within(Domain(NUMBER, layout.seats.values), x.expr(first, env), "the seat", first.span), PLAYER
            )
        case BuiltinFunction.NEXT_PLAYER:
            return Scalar(next_seat(layout, x.player(first, env), env.moment), PLAYER)
        case BuiltinFunction.TEAM_OF:
            sides = [Members(Domain.of(PLAYER, side)) for side in scoring.sides(x)]
            return select(build.shift(x.player(first, env), -1), sides, call.span)
        case BuiltinFunction.CONNECTED:
            return flag(connected(declared, call, env))
        case BuiltinFunction.REGION:
            return regions.region(declared, call, env)
        case BuiltinFunction.DISTANCE:
            return Scalar(regions.distance(declared, call, env), NUMBER)
        case BuiltinFunction.LONGEST_TRAIL:
            return Scalar(regions.longest_trail(declared, call, env), NUMBER)
        case BuiltinFunction.OFFSET | BuiltinFunction.BETWEEN | BuiltinFunction.NEAREST | BuiltinFunction.RUN:
            return on_squares(declared, call, env)
        case BuiltinFunction.PLACE_AT:
            table = declared.table
            return Scalar(
                table.place_at(x.expr(first, env), x.expr(last, env), call.span, env.moment), table.places.sort
            )
        case BuiltinFunction.IS_GAP:
            return flag(declared.table.is_gap(x.expr(first, env), x.expr(last, env), call.span, env.moment))
        case BuiltinFunction.CAN_ACT:
            return flag(can_act(declared, call, env))
        case BuiltinFunction.CAN_PLAY:
            return flag(can_play(declared, call, env))
        case BuiltinFunction.AFTERWARDS:
            raise AssertionError("handled by the requirement")
        case BuiltinFunction.TIMES_SEEN:
            return Scalar(declared.histories.times_seen(first, env), NUMBER)
        case BuiltinFunction.COPIES:
            return Scalar(x.members(last, env).amount(x.expr(first, env)), NUMBER)
        case BuiltinFunction.COVERS:
            held, cost = x.members(first, env), x.members(last, env)

            def is_covered(card: Expr) -> Expr:
                return build.at_most(cost.amount(card), held.amount(card))

            return flag(x.fold("every", cost.universe, call.span, is_covered))
        case BuiltinFunction.TOP:
            return _top(declared, first, env)
        case BuiltinFunction.TOTAL:
            return Scalar(scoring.total(x, x.player(first, env), env.moment), NUMBER)
        case BuiltinFunction.MIN | BuiltinFunction.MAX:
            return Scalar(
                build.binary("min" if name == "min" else "max", x.expr(first, env), x.expr(last, env)), NUMBER
            )
        case BuiltinFunction.ABS:
            number = x.expr(first, env)
            return Scalar(build.clamp(build.binary("max", number, build.scale(number, -1)), 0, 2**62), NUMBER)
        case BuiltinFunction.COUNT | BuiltinFunction.SUM:
            return Scalar(_add_up(x, x.value(first, env), name == "count", first), NUMBER)
        case BuiltinFunction.RANK:
            return Scalar(build.shift(place_in(x.domain(last, env), x.expr(first, env), "this", first.span), 1), NUMBER)
        case BuiltinFunction.NTH:
            kind = x.domain(first, env)
            place = place_in(Domain(NUMBER, range(1, len(kind) + 1)), x.expr(last, env), "the place", last.span)
            return Scalar(build.nth(kind, place), kind.sort)
        case BuiltinFunction.WIRED:
            return flag(_wired(declared, x.expr(first, env), x.expr(last, env), call.span))
        case BuiltinFunction.ENDED_BY:
            ending = [rule.name.text for rule in declared.edition.all(s.Ending)].index(first.span.text) + 1
            return flag(build.equal(_read(declared, layout.ending, env), build.const(ending)))
        case BuiltinFunction.PLAYED | BuiltinFunction.BEFORE if env.moment == "turn start":
            message = f"this `{name}` is used inside `before`, but a claim can look back only one turn"
            raise error("misplaced", message, call.span, "keep what is needed from earlier turns in a `note`")
        case BuiltinFunction.PLAYED:
            return flag(build.load(layout.played_cell(first.span.text)))
        case BuiltinFunction.BEFORE:
            layout.mover_cell()
            # Only a claim or a note can get here, and there `me` is `to_move`.
            me = build.load(layout.at(layout.to_move, "turn start")) if x.uses_me(first) else env.me
            return x.value(first, replace(env, me=me, moment="turn start"))
        case BuiltinFunction.FACE_UP | BuiltinFunction.DRAW_PILE | BuiltinFunction.DISCARDS | BuiltinFunction.RETIRED:
            deck = x.value(first, env)
            assert isinstance(deck, Deck)
            return pile(deck, name)
        case _:
            assert_never(builtin)


def _add_up(x: Evaluator, value: Value, counting: bool, at: s.Expr) -> Expr:
    members = value.keys if isinstance(value, Table) else as_members(value, at.span)
    if counting and members.holds is None:
        return build.const(len(members.universe))
    if counting and members.size:
        return members.size

    def amount(item: Expr) -> Expr:
        entry = value.get(item, at.span) if isinstance(value, Table) else Scalar(item, NUMBER)
        assert isinstance(entry, Scalar)
        return entry.expr

    def term(item: Expr) -> Expr:
        if (present := members.known(item)) is build.FALSE:
            return present
        each = build.TRUE if counting else amount(item)
        return (
            build.binary("mul", members.copies(item), each)
            if members.copies
            else build.choose(present, each, build.FALSE)
        )

    return x.fold("sum", members.universe, at.span, term, members.ends)


def _wired(declared: Declarations, start: Expr, end: Expr, span: Span) -> Expr:
    if isinstance(start, Const) and isinstance(end, Const):
        return build.const((start.value, end.value) in declared.wires)
    starts, ends = range(start.low, start.high + 1), range(end.low, end.high + 1)
    if (table := declared.wire_tables.get((starts, ends))) is None:
        declared.x.step(span, len(starts) * len(ends) // 16)
        table = tuple(int((one, other) in declared.wires) for one in starts for other in ends)
        declared.wire_tables[starts, ends] = table
    index = build.total((build.scale(build.shift(start, -start.low), len(ends)), end), -end.low)
    return build.lookup(table, index)
