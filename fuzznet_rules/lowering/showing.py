"""Lowers what tells a seat something that its view doesn't: shown values, and moves that are kept from some."""

from collections.abc import Sequence

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import NUMBER, PLAYER, Domain
from fuzznet_rules.ir.expressions import Array, Expr
from fuzznet_rules.ir.readings import checks
from fuzznet_rules.ir.secrets import Secrets, Veil
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.phrases import spoken
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering.evaluator import Env
from fuzznet_rules.lowering.narration import Narrator
from fuzznet_rules.lowering.shown_lists import ShownLists
from fuzznet_rules.lowering.sight import Seers
from fuzznet_rules.lowering.values import Members, Scalar, as_members
from fuzznet_rules.lowering.writing import StatementWriter, clear, put


class Shower:
    def __init__(self, writer: StatementWriter, narrator: Narrator | None) -> None:
        self._writer, self._narrator, self._x, self._layout = writer, narrator, writer.x, writer.x.layout
        self._lists = ShownLists(self._layout)
        self._reveals: dict[ir.Statement, tuple[Expr, Expr]] = {}

    def veils(self, seers: Seers, veil: Veil = Veil.ARGUMENTS) -> tuple[Expr, ...]:
        is_public = seers == self._layout.sight.everybody
        return () if is_public else tuple(build.choose(one, build.FALSE, build.const(veil)) for one in seers)

    def statement(self, show: s.Show, env: Env) -> ir.Body:
        x, sight, out = self._x, self._layout.sight, list[ir.Statement]()
        value, seers = x.value(show.value, env), sight.everybody
        if show.audience:
            audience = x.value(show.audience, env)
            if isinstance(audience, Scalar):
                seers = sight.only(self._writer.keep(x.player(show.audience, env), "audience", out))
            else:
                members, seats = as_members(audience, show.audience.span), self._layout.seats.values
                seers = tuple(self._writer.keep(members.has(build.const(seat)), "audience", out) for seat in seats)
        assert isinstance(value, Scalar | Members)
        root, words = s.root_of(show.value), list[str | ir.Shown]()
        if isinstance(root, s.Field) and (owner := x.scalar(root.base, env)).sort is PLAYER:
            words = [ir.Shown(PLAYER, ((build.TRUE, owner.expr),)), f"'s {spoken(root.name.text)}"]
        elif isinstance(root, s.Name):
            words = [f"the {spoken(root.text)}"]
        wording = x.text(show.wording, env) if show.wording else None
        return (*out, *self.show(value, seers, tuple(words), show.value.span, wording))

    def show(
        self, value: Scalar | Members, seers: Seers, what: ir.Text, span: Span, wording: ir.Text | None = None
    ) -> ir.Body:
        """`what` says what it is, if that can be said."""
        layout = self._layout
        told: list[tuple[Expr, Expr]]
        kept: Expr | dict[int, Expr]
        if isinstance(value, Scalar):
            sort, kept, read, told = value.sort, value.expr, [value.expr], [(build.TRUE, value.expr)]
        else:
            self._x.go_through(value.universe, span)
            told = [(present, item.expr) for present, item in value.each_copy(span)]
            kept = {one: (value.copies or value.known)(build.const(one)) for one in value.universe.values}
            sort, read = value.universe.sort, list(kept.values())
        label = what[0] if len(what) == 1 and isinstance(what[0], str) else " ".join(span.text.split())
        self._writer.add(len(read) * len(seers), span)
        out = [*checks(read), self._lists.add(label, sort, kept, seers, span)]
        layout.sight.learn(
            [*read, *(card for _, card in (value.picks or () if isinstance(value, Members) else ()))], seers
        )
        if self._narrator:
            audience = ir.Shown(PLAYER, tuple(zip(seers, map(build.const, layout.seats.values), strict=True)))
            opening: ir.Text = ("everybody",) if seers == layout.sight.everybody else (audience,)
            shown = ir.Shown(sort, tuple(told))
            plain = (*opening, " can see ", *what, *[": "] * bool(what), shown)
            out += self._narrator.show(plain, ("what is shown is ", shown), wording, seers, read, span)
        return tuple(out)

    def reveal_move(self, place: Expr, number: Expr) -> ir.Statement:
        """Keeps the place of a store, until it is known how high the numbers go."""
        marker = ir.Bind(build.variable("revealed", 0, 1), build.FALSE)
        self._reveals[marker] = place, number
        return marker

    def _with_reveals(self, bodies: list[ir.Body]) -> tuple[list[ir.Body], Array | None]:
        if not self._reveals:
            return bodies, None
        numbers = Domain(NUMBER, range(max(number.high for _, number in self._reveals.values()) + 1))
        array = self._layout.add("revealed", [self._layout.seats], numbers, "system")

        def filled(body: ir.Body) -> ir.Body:
            return tuple(
                ir.Store(array, *self._reveals[one]) if one in self._reveals else ir.with_bodies(one, filled)
                for one in body
            )

        return list(map(filled, bodies)), array

    def with_veils(
        self, bodies: Sequence[ir.Body], totals: Sequence[Expr], blind_moves: frozenset[str]
    ) -> tuple[list[ir.Body], Secrets | None]:
        """Each move takes away what was shown before it, and notes who saw it."""
        layout, sight = self._layout, self._layout.sight
        if not sight.is_needed:
            return list(bodies), None
        veil = layout.add("veil", [layout.seats], Domain(NUMBER, range(len(Veil))), "system", seen_by="nobody")
        bodies, showings = self._lists.laid_out(*bodies)
        bodies, revealed = self._with_reveals(bodies)
        cleared = clear([*(one.array for one in showings), *filter(None, [revealed])])

        def opening(option: ir.Option) -> ir.Body:
            return (*(put(veil, one, at) for at, one in enumerate(option.veils or sight.nobody)), *cleared)

        seen = tuple(zip(*(sight.of([total]) for total in totals), strict=True))
        secrets = Secrets(veil, showings, revealed, frozenset(sight.secret_locals), seen, blind_moves)
        return [ir.opened_with(body, opening) for body in bodies], secrets
