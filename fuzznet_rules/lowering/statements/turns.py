"""Wraps the designer's set-up and turn in what every game shares: end triggers, rounds, resets and who moves next."""

from collections.abc import Container
from functools import partial

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import FLAGS
from fuzznet_rules.ir.expressions import Array, Expr, Site
from fuzznet_rules.ir.idling import exits_without_move
from fuzznet_rules.ir.program import Seating
from fuzznet_rules.ir.readings import checks
from fuzznet_rules.language import syntax as s
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.cell_layout import CellLayout
from fuzznet_rules.lowering.expressions.evaluator import Env, Evaluator
from fuzznet_rules.lowering.expressions.values import within
from fuzznet_rules.lowering.statements.lowerer import StatementLowerer
from fuzznet_rules.lowering.statements.place import Place
from fuzznet_rules.lowering.statements.seating import is_in_play, next_seat
from fuzznet_rules.lowering.statements.writing import TURN_LABEL, clear, each, put, scope, when


def phase(statements: StatementLowerer, name: str, me: Expr) -> ir.Body:
    phases = [one for one in statements.declared.edition.all(s.Phase) if one.phase == name]
    body: ir.Body = ()
    statements.in_setup = name == "setup"
    for one in phases:
        body += statements.body(one.body, Place(Env(me)))
        limits.check_body(body, one.name.span)
    return body


def _reset_each(layout: CellLayout, period: str) -> list[Array]:
    return [array for array in layout.arrays if array.reset == period]


def _writes(body: ir.Body, arrays: Container[Array]) -> bool:
    return any(isinstance(one, ir.Store) and one.array in arrays for one in ir.walk(body))


def resets(layout: CellLayout, setup: ir.Body, play: ir.Body) -> ir.Body:
    """Statements that reset state. They are the first thing that a turn does, so that every rest shows what the last
    turn left. Set-up isn't a round, and a given position is played as it stands."""
    each_round = _reset_each(layout, "round")
    if each_round and (layout.seating or _writes(play, [layout.next_player]) or _writes(setup, each_round)):
        layout.new_round = layout.add("a round has just ended", (), FLAGS, "system")
        due = when(build.load(layout.new_round), clear([*each_round, layout.new_round]))
    else:
        due = when(build.equal(build.load(layout.to_move), build.TRUE), clear(each_round))
    due += clear(_reset_each(layout, "turn"))
    return when(build.load(layout.is_given), clear([layout.is_given]), due) if layout.is_given else due


def play_of_turn(statements: StatementLowerer) -> ir.Body:
    """The turn and what follows it, up to and including the end triggers."""
    declared, me = statements.declared, statements.declared.top.me
    body = scope(TURN_LABEL, phase(statements, "turn", me))
    if any(map(ir.labels_left, ir.routines(body))):  # That way out passes by whatever its callers would have cleared.
        body += clear([array for alike in statements.writer.scratch.values() for array in alike])
    body += phase(statements, "after each turn", me)
    if exits_without_move(body):
        moved = declared.layout.add("a move was made", (), FLAGS, "system")
        turn = next(one for one in declared.edition.all(s.Phase) if one.phase == "turn")
        site = Site("no_move", "a whole turn has gone by without any move", turn.name.span)
        check = checks([build.checked(build.load(moved), 1, 1, site)])
        body = (
            put(moved, build.FALSE),
            *ir.throughout(partial(ir.opened_with, opening=lambda _: (put(moved, build.TRUE),)), body)[0],
            *check,
            put(moved, build.FALSE),
        )
    layout = declared.layout
    for number, ending in enumerate(declared.edition.all(s.Ending), 1):
        if ending.at_once:
            waiting = build.negate(build.load(layout.over))
        else:
            waiting = build.equal(build.load(layout.ending), build.FALSE)
        trigger = (
            put(layout.ending, build.const(number)),
            *statements.visit(ending.name.span, f"the end trigger `{ending.name.text}`"),
        )
        condition = build.every((waiting, declared.x.expr(ending.condition, declared.top)))
        check = when(condition, (*trigger, put(layout.over, build.TRUE)) if ending.at_once else trigger)
        limits.check_body(check, ending.name.span)
        body += check
    return body


def hand_over(statements: StatementLowerer, play: ir.Body) -> ir.Body:
    """Hands play to the next seat. A round ends when play comes back to seat 1, unless that is seat 1 going again."""
    layout = statements.declared.layout
    me = build.load(layout.to_move)
    following, ends_round = next_seat(layout, me), build.equal(me, build.const(layout.seats.high))
    forget: ir.Body = ()
    passed: ir.Body = ()
    if seating := layout.seating:
        passed = _passed_on(statements, seating)
        following = build.clamp(build.load(layout.next_player), 1, layout.seats.high)
        ends_round = build.load(seating.round_over)
        forget = (*clear([layout.next_player, seating.round_over]), *_somebody_is_left(statements))
    elif _writes(play, [layout.next_player]):
        chosen = build.load(layout.next_player)
        usual = build.equal(chosen, build.FALSE)
        back_to_first = build.every((build.equal(chosen, build.TRUE), build.less(build.TRUE, me)))
        following = build.choose(usual, following, build.clamp(chosen, 1, layout.seats.high))
        ends_round, forget = build.choose(usual, ends_round, back_to_first), (put(layout.next_player, build.FALSE),)
    new_round: ir.Body = (put(layout.new_round, build.TRUE),) if layout.new_round else ()
    if layout.first_round:
        new_round += (put(layout.first_round, build.FALSE),)
    new_round += when(build.less(build.FALSE, build.load(layout.ending)), (put(layout.over, build.TRUE),))
    kept: ir.Body = ()
    if layout.went_again:
        kept += (put(layout.went_again, build.equal(build.load(layout.next_player), me)),)
        passed += when(build.negate(build.equal(following, me)), (put(layout.went_again, build.FALSE),))
    if forget and not seating and statements.visits is not None and _has_rounds(statements.x):
        layout.round_ended = layout.add("the round ended", (), FLAGS, "trace")
        kept += (put(layout.round_ended, ends_round),)
    return (*kept, *passed, *when(ends_round, new_round), put(layout.to_move, following), *forget)


def _misses(statements: StatementLowerer, seat: Expr, skipped: Array, had_turn: Array) -> ir.Body:
    place, span = build.shift(seat, -1), statements.declared.edition.rules["turn"].name.span
    told = statements.announce(seat, "misses a turn", span)
    return (ir.Store(skipped, place, build.FALSE), ir.Store(had_turn, place, build.TRUE), *told)


def _passed_on(statements: StatementLowerer, seating: Seating) -> ir.Body:
    """Leaves who is next in `next_player`. A round ends when play passes to somebody who has had a turn in it, or
    missed one."""
    layout = statements.declared.layout
    me, chosen = build.load(layout.to_move), build.load(layout.next_player)
    seat = build.clamp(chosen, 1, layout.seats.high)
    place, onward = build.shift(seat, -1), put(layout.next_player, next_seat(layout, seat))
    arrived = when(
        build.load(seating.had_turn, place), (put(seating.round_over, build.TRUE), *clear([seating.had_turn]))
    )
    goes_again = build.every((build.equal(chosen, me), is_in_play(layout, me)))
    out = when(build.negate(goes_again), (ir.Store(seating.had_turn, build.shift(me, -1), build.TRUE),))
    out += when(build.equal(chosen, build.FALSE), (put(layout.next_player, next_seat(layout, me)),))
    out += when(build.negate(is_in_play(layout, seat)), (onward,)) + arrived
    if seating.skipped:
        missed = _misses(statements, seat, seating.skipped, seating.had_turn)
        out += when(build.load(seating.skipped, place), (*missed, onward, *arrived)) * len(layout.seats)
    return out


def first_turn(statements: StatementLowerer) -> ir.Body:
    """Hands play from set-up to the first player who is in play, and isn't to miss a turn."""
    layout = statements.declared.layout
    if not (seating := layout.seating):
        return ()
    me = build.load(layout.to_move)
    out: ir.Body = (put(layout.to_move, build.load(seating.first)),) if seating.first else ()
    onward = put(layout.to_move, next_seat(layout, me))
    out += when(build.negate(is_in_play(layout, me)), (onward,))
    if skipped := seating.skipped:
        place = build.shift(me, -1)
        missed = (*_misses(statements, me, skipped, seating.had_turn), onward)
        out += when(build.load(skipped, place), missed) * len(layout.seats)
        out += when(build.load(seating.had_turn, place), clear([seating.had_turn]))
    return (*out, *([put(seating.first, me)] if seating.first else []), *_somebody_is_left(statements))


def _somebody_is_left(statements: StatementLowerer) -> ir.Body:
    layout, edition = statements.declared.layout, statements.declared.edition
    playing = build.some((build.load(layout.over), is_in_play(layout, build.load(layout.to_move))))
    site = Site("no_move", "everybody has been eliminated, but the game isn't over", edition.rules["turn"].name.span)
    return checks([build.checked(playing, 1, 1, site)])


def _has_rounds(x: Evaluator) -> bool:
    """Whether any rule waits for the end of a round."""
    waiting = any(not ending.at_once for ending in x.edition.all(s.Ending))
    return waiting or bool(x.layout.first_round or _reset_each(x.layout, "round"))


def note_updates(statements: StatementLowerer) -> ir.Body:
    """Statements that update the notes. All change at once, so each reads the others as they were before the turn."""
    declared, x = statements.declared, statements.x
    out: list[ir.Statement] = []
    stores, in_use = list[ir.Statement](), len(statements.writer.in_use)
    for note in declared.edition.all(s.Note):
        for env in x.instances(note.binders, declared.top):
            ref = declared.ref(note)
            for binder in note.binders:
                ref = ref.at(x.expr(binder.name, env), binder.span)
            if ref.is_set:
                stores += statements.set_stores(ref, x.members(note.becomes, env), note.becomes.span, out)
            else:
                value = within(
                    ref.array.domain, x.expr(note.becomes, env), f"the note `{note.name.text}`", note.becomes.span
                )
                stores.append(ir.Store(ref.array, ref.index, statements.writer.keep(value, note.name.text, out)))
    return statements.writer.released((*out, *stores), in_use)


def _copied(array: Array, copy: Array) -> ir.Body:
    return each(array.size, lambda at: [ir.Store(copy, at, build.load(array, at))])


def start_of_trace(statements: StatementLowerer) -> ir.Body:
    layout = statements.declared.layout
    mover = [put(layout.mover, build.load(layout.to_move))] if layout.mover else []
    cleared = clear([*layout.played.values(), *(statements.visits or {}).values()])
    copies = (statement for array, shadow in layout.shadows.items() for statement in _copied(array, shadow))
    return (*copies, *mover, *cleared)
