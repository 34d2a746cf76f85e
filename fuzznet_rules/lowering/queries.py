"""What can be asked of a variant apart from its program: the values in its prose, its examples and its pictures."""

from collections.abc import Callable, Sequence
from functools import cached_property

from fuzznet_rules.ir import build
from fuzznet_rules.ir.claims import Claim
from fuzznet_rules.ir.constants import Constant, Names, Single
from fuzznet_rules.ir.domains import Domain
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.pictures import Picture, Piece
from fuzznet_rules.ir.statements import Body, Text
from fuzznet_rules.ir.variant import SettingValue, Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.lowering.claims.blame import blame, figures
from fuzznet_rules.lowering.claims.formulas import applies, fixed_text, lower_claim
from fuzznet_rules.lowering.claims.odds import NamedSeat, named_seats
from fuzznet_rules.lowering.expressions.evaluator import Env
from fuzznet_rules.lowering.expressions.fixed_values import fixed_value
from fuzznet_rules.lowering.expressions.lowerer import ExpressionLowerer
from fuzznet_rules.lowering.expressions.values import Scalar, single
from fuzznet_rules.lowering.looks.faces import Faces
from fuzznet_rules.lowering.looks.pictures import lower_component, lower_picture
from fuzznet_rules.lowering.looks.unpictured_boards import unpictured_boards
from fuzznet_rules.lowering.statements.lowerer import StatementLowerer
from fuzznet_rules.lowering.statements.place import Place
from fuzznet_rules.lowering.statements.seating import is_in_play, next_seat
from fuzznet_rules.lowering.statements.writing import put, when


class Queries:
    """Questions about a variant. Each raises `RulesError` for what only the settings and the players can show."""

    def __init__(self, x: ExpressionLowerer) -> None:
        self._x = x

    def _env(self, names: Names | None, me: Expr | None = None) -> Env:
        values = {name: Scalar(build.const(one.value), one.sort) for name, one in (names or {}).items()}
        return Env(me or self._x.top.me, values)

    def setting(self, rule: s.Setting) -> tuple[Single, Domain]:
        """The setting's value, and the values that it could have."""
        return single(self._x.declared.setting(rule)), self._x.declared.setting_domain(rule)

    def members(self, kind: s.Rule) -> Domain:
        return self._x.declared.kind(kind)

    def as_set(self, name: str) -> SettingValue:
        """The value of a setting or of a member's attribute, as `--set` would give it."""
        return self._x.declared.as_set(name)

    def changed_settings(self) -> dict[str, SettingValue]:
        return self._x.declared.changed_settings()

    def applies(self, claim: s.Claim) -> bool:
        return applies(self._x, claim)

    def claims_in(self, claim: s.Claim) -> list[tuple[Claim, bool]]:
        """The claim for each of its `for each` values, without its formulas, and whether it is made in this variant."""
        found, is_here = lower_claim(self._x, claim, formulas=False), self.applies(claim)
        wanted = claim.only_when
        return [
            (one, is_here and (not wanted or bool(self._x.constant(wanted, self._env(one.names))))) for one in found
        ]

    def text(self, template: s.Template, *, for_players: bool = False) -> str:
        """A string whose values are known before the game starts, and are not tables."""
        return fixed_text(self._x, template, self._x.top, for_players=for_players)

    def constant(self, expr: s.Expr) -> Constant:
        return fixed_value(self._x, self._x.value(expr, self._x.top), expr.span)

    def instances(self, binders: tuple[s.Binder, ...]) -> list[Names]:
        x = self._x
        return [
            {one.name.text: single(x.scalar(one.name, env)) for one in binders} for env in x.instances(binders, x.top)
        ]

    def expression(self, expr: s.Expr, names: Names | None = None) -> Expr:
        return self._x.expr(expr, self._env(names))

    def goal(self, odds: s.Odds, names: Names, me: Expr) -> Expr:
        """The table's goal, to be read at the rest after a turn, in a game that was compiled for `odds`."""
        return self._x.expr(odds.goal, self._env(names, me))

    def player(self, expr: s.Expr, names: Names, me: Expr) -> Expr:
        return self._x.player(expr, self._env(names, me))

    def named_seats(self, odds: s.Odds, names: Names, me: Expr, is_settled: Callable[[Expr], bool]) -> list[NamedSeat]:
        """The seats that the table's goal names."""
        return named_seats(self._x, odds.goal, self._env(names, me), is_settled)

    def given(self, body: s.Body, names: Names | None = None) -> Body:
        """Statements that turn the cells before set-up into a given position, at rest after the first round."""
        statements, layout, me = StatementLowerer(self._x.declared, []), self._x.layout, self._x.top.me
        statements.in_given = True
        flags = (layout.first_round, build.FALSE), (layout.is_given, build.TRUE)
        start = tuple(put(flag, value) for flag, value in flags if flag)
        passed_on = when(build.negate(is_in_play(layout, me)), (put(layout.to_move, next_seat(layout, me)),))
        return start + statements.body(body, Place(self._env(names))) + passed_on

    def why_not(self, formula: s.Expr, wanted: bool, cells: Sequence[int], names: Names | None = None) -> str:
        """Which part keeps the formula from coming out as `wanted` in this position."""
        return blame(self._x, formula, self._env(names), wanted, cells)

    def figures(self, formula: s.Expr, cells: Sequence[int], names: Names | None = None) -> list[str]:
        """The numbers that make the formula come out as it does in this position, in words."""
        return figures(self._x, formula, self._env(names), cells)

    def wording(self, template: s.Template, names: Names | None = None) -> Text:
        return self._x.text(template, self._env(names))

    def pieces(self, component: s.Component) -> list[Piece]:
        return lower_component(self._x, component, self.pictures)

    @cached_property
    def pictures(self) -> tuple[Picture, ...]:
        return tuple(one for rule in self._x.edition.all(s.Picture) for one in lower_picture(self._x.declared, rule))

    @cached_property
    def boards(self) -> tuple[Picture, ...]:
        """A picture of each board that the rules draw none of. None of them can fault."""
        return tuple(unpictured_boards(self._x.declared, self.pictures))

    @cached_property
    def faces(self) -> Faces:
        return Faces(self._x.declared, lambda: self.pictures)


def queries_about(rules: RuleSet, variant: Variant) -> Queries:
    """Queries for settings and fixed values alone. This is far quicker than compiling the game."""
    return Queries(ExpressionLowerer(rules, variant))
