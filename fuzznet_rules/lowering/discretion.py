"""Keeps a choice from telling its player a secret through a reason, a rating or the numbering of its moves."""

from collections.abc import Sequence
from dataclasses import replace

from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import All, Expr
from fuzznet_rules.ir.moves import MoveKind
from fuzznet_rules.ir.readings import requirements, told_values
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.checker.statements import split_requirements
from fuzznet_rules.language.diagnostics import Diagnostic, error
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering.declarations import Declarations

_UNSEEN = "a player's own secret is read through `me`, and anybody may `count` a pile"


class Discretion:
    def __init__(self, declared: Declarations) -> None:
        self._declared, self._sight = declared, declared.layout.sight
        self.blind: dict[str, MoveKind] = {}
        """The moves that are offered under a condition which the player may not see."""

    def check(
        self, option: s.Option, seat: Expr, guards: Sequence[ir.Guard], ratings: Sequence[tuple[Expr, s.Rating]]
    ) -> list[ir.Guard]:
        """Returns the guards whose reasons may be given only once those before them are met."""
        sight, met, waiting = self._sight, list[Expr](), []
        written = {one.span for one in split_requirements(option.body)[0]}
        for guard in guards:
            if not sight.is_seen_by(seat, told := list(told_values(guard.reason))):
                waiting.append(guard)
                if guard.span in written and not sight.is_seen_by(seat, told, met):
                    message = "this reason tells the player something that they can't see"
                    raise error("secret", message, guard.span, _UNSEEN)
            met += guard.condition.parts if isinstance(guard.condition, All) else (guard.condition,)
        own = {binder.name.text for binder in option.arguments}
        for value, rating in ratings:
            if not sight.is_seen_by(seat, [value], met):
                raise error(
                    "secret", "this rating reads something that the player can't see", rating.value.span, _UNSEEN
                )
            if (outer := [name for name in rating.uses if name.text not in own]) and not sight.knows_the_way(seat):
                message = f"`{outer[0].text}` could give away a secret on which it depends whether this move is offered"
                raise error("secret", message, outer[0].span)
        return waiting

    def check_asking(self, choice: s.Choice, seat: Expr) -> None:
        if not self._sight.is_plain_to_all(seat):
            message = "everybody sees whose move it is, so this gives away the secret that decides who is asked"
            self._warn(message, choice.span, "ask each player who might be, and limit their moves with `where`")

    def _warn(self, message: str, span: Span, advice: str) -> None:
        self._declared.warnings[span] = Diagnostic("secret", message, span, advice, severity="warning")

    def applied(self, option: ir.Option, seat: Expr) -> ir.Option:
        """A requirement that can fault is unsaid too, once one that may protect it is."""
        sight, met, unsaid = self._sight, list[Expr](), set[int]()
        for at, guard in enumerate(requirements(option)):
            read = [guard.condition, *told_values(guard.reason)]
            if (unsaid and any(one.faults for one in read)) or not sight.is_seen_by(seat, read, met):
                unsaid.add(at)
            else:
                met.append(guard.condition)
        if not sight.knows_the_way(seat) and self.blind.setdefault(option.kind.name, option.kind) is not option.kind:
            message = "a secret may decide what this move's arguments range over, and tree search can tell which"
            advice = "use the same ranges each time, and narrow them with `where`"
            self._warn(message, option.span, advice)
        return replace(option, unsaid=frozenset(unsaid))
