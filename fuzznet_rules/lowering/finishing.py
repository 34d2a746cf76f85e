"""Turns set-up and the turn, as they were lowered, into what a program holds: its sentences written for those who may
hear them, its moves numbered, and what each seat saw of a move noted. No cue is left."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import fields, replace
from functools import partial
from typing import Any, NamedTuple

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.candidates import number_of
from fuzznet_rules.ir.domains import NUMBER, Domain
from fuzznet_rules.ir.expressions import Array, Expr, Var
from fuzznet_rules.ir.idling import with_idle_passes_checked
from fuzznet_rules.ir.moves import MoveKind
from fuzznet_rules.ir.secrets import Secrets, Veil
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.cell_layout import CellLayout
from fuzznet_rules.lowering.secrets.cues import Cue, Displayed, Revealed, Said, WrittenOption
from fuzznet_rules.lowering.secrets.following import FlowFollower
from fuzznet_rules.lowering.secrets.offers import JudgedOption, likeness, without_reasons
from fuzznet_rules.lowering.secrets.telling import Sentence
from fuzznet_rules.lowering.statements.lowerer import StatementLowerer
from fuzznet_rules.lowering.statements.numbering import common_kind, numbered, widened
from fuzznet_rules.lowering.statements.writing import clear, put, when


class Finished(NamedTuple):
    setup: ir.Body
    turn: ir.Body
    move_kinds: tuple[MoveKind, ...]
    secrets: Secrets | None


def finished(statements: StatementLowerer, setup: ir.Body, turn: ir.Body, totals: Sequence[Expr]) -> Finished:
    """Finishes set-up and the turn. Raises `RulesError` where the rules can't keep a secret that they declare."""
    layout = statements.declared.layout
    follower = FlowFollower(layout.sight, [setup, turn]) if layout.sight.is_needed else None
    finisher = _Finisher(statements, setup + turn, follower)
    bodies, kinds = ir.throughout(finisher.body, setup, turn), tuple(finisher.kinds.values())
    bodies = _with_loops_checked(layout, bodies)
    if not follower:
        return Finished(bodies[0], bodies[1], kinds, None)
    veil = layout.add("veil", [layout.seats], Domain(NUMBER, range(len(Veil))), "system", seen_by="nobody")
    bodies, showings = statements.showing.lists.laid_out(*bodies)
    cleared = clear([*(one.array for one in showings), *filter(None, [finisher.revealed])])

    def opening(option: ir.Option) -> ir.Body:
        """The statements with which each move takes away what was shown before it, and notes who saw it."""
        return (*(put(veil, one, at) for at, one in enumerate(option.veils or layout.sight.nobody)), *cleared)

    secrets = Secrets(
        veil=veil,
        showings=showings,
        revealed=finisher.revealed,
        locals=frozenset(follower.secret_locals | finisher.wider_arguments),
        totals_seen=tuple(zip(*(layout.sight.of([total]) for total in totals), strict=True)),
        blind_moves=frozenset(one.head.kind.name for one in follower.offers.values() if one.is_blind),
    )
    setup, turn = ir.throughout(partial(ir.opened_with, opening=opening), *bodies)
    return Finished(setup, turn, kinds, secrets)


def _with_loops_checked(layout: CellLayout, bodies: list[ir.Body]) -> list[ir.Body]:
    """This comes after the work on secrets, since all that it adds is a fault."""
    loops = sum(isinstance(one, ir.Unending) and bool(one.idle) for body in bodies for one in ir.walk(body))
    if not loops:
        return bodies
    depths = Domain(NUMBER, range(loops * (limits.CALL_DEPTH + 1) + 1))
    idle = layout.add("passes with no move", (), depths, "system", seen_by=layout.next_player.seen_by)
    return ir.throughout(partial(with_idle_passes_checked, idle=idle), *bodies)


class _Finisher:
    def __init__(self, statements: StatementLowerer, whole: ir.Body, follower: FlowFollower | None) -> None:
        self._declared, self._narrator, self._follower = statements.declared, statements.narrator, follower
        everything = list(ir.walk(whole))
        options = [option for one in everything if isinstance(one, ir.Choose) for option in one.options]
        offers = {one: (follower and follower.offers.get(one)) or JudgedOption(one) for one in options}
        self._heads = {one: (offer.head, tuple[ir.Statement, ...]()) for one, offer in offers.items()}
        self.wider_arguments: set[Var] = set()
        unplaced: dict[Hashable, list[ir.Option]] = defaultdict(list)
        for option in (one for one in options if offers[one].is_unplaced):
            unplaced[likeness(option)].append(option)
        for alike in (one for one in unplaced.values() if len({option.kind for option in one}) > 1):
            kind = common_kind(alike)
            for option in alike:
                head, opening = widened(offers[option].head, kind)
                self._heads[option] = without_reasons(head), opening
                self.wider_arguments.update(head.variables)
        self.kinds = numbered(head for head, _ in self._heads.values())
        self._by_origin = {one.origin: self._heads[one][0] for one in options if isinstance(one, WrittenOption)}
        self.revealed: Array | None = None
        if numbers := [self._number(one) for one in everything if isinstance(one, Revealed)]:
            layout, domain = self._declared.layout, Domain(NUMBER, range(max(one.high for one in numbers) + 1))
            self.revealed = layout.add("revealed", [layout.seats], domain, "system")

    def _number(self, cue: Revealed) -> Expr:
        """1 more than the number of the move that is revealed."""
        kind = self.kinds[self._by_origin[cue.option.origin].kind]
        params = tuple(replace(one, slot=slot) for one, slot in zip(cue.option.params, kind.slots, strict=True))
        number = number_of(replace(cue.option, kind=kind, params=params))
        return build.clamp(build.shift(number, 1), 0, kind.base + kind.count)

    def body(self, body: ir.Body) -> ir.Body:
        return tuple(new for one in body for new in self._statement(one))

    def _statement(self, statement: ir.Statement) -> ir.Body:
        if isinstance(statement, Said | Displayed):
            return self._written(statement)
        if isinstance(statement, Revealed):
            assert self.revealed
            return (ir.Store(self.revealed, statement.place, self._number(statement)),)
        if isinstance(statement, Cue):
            return ()
        if isinstance(statement, ir.Store | ir.Bind | ir.Leave | ir.Call | ir.Handling | ir.Fill):
            return (statement,)
        if isinstance(statement, ir.When):
            return when(statement.condition, self.body(statement.then), self.body(statement.otherwise))
        if isinstance(statement, ir.Choose):
            options = sorted(map(self._option, statement.options), key=lambda one: one.kind.base)
            otherwise = statement.otherwise and self.body(statement.otherwise)
            return (replace(statement, options=tuple(options), otherwise=otherwise),)
        inner = self.body(statement.body)
        return (replace(statement, body=inner),) if inner or isinstance(statement, ir.Unending) else ()

    def _option(self, option: ir.Option) -> ir.Option:
        head, opening = self._heads[option]
        plain: dict[str, Any] = {field.name: getattr(head, field.name) for field in fields(ir.Option)}
        return replace(ir.Option(**plain), kind=self.kinds[head.kind], body=opening + self.body(option.body))

    def _written(self, cue: Said | Displayed) -> ir.Body:
        """The statements that log a cue's sentences. A sentence that play never comes to has none."""
        assert self._narrator
        public = [Sentence(cue.text if isinstance(cue, Said) else cue.plain, self._declared.layout.sight.everybody)]
        out, is_move = list[ir.Statement](), isinstance(cue, Said) and cue.is_move
        for at, one in enumerate(self._follower.sentences.get(cue, []) if self._follower else public):
            out += self._narrator.written(one.text, one.hearers, cue.span, is_move=is_move, for_onlookers=not at)
            self._declared.warnings |= {cue.span: one.warning} if one.warning else {}
        return tuple(out)
