"""Lowers what tells a seat something that its view doesn't: shown values, and moves that are kept from some."""

from collections.abc import Iterable

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import FLAG, NUMBER, PLAYER
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.readings import checks
from fuzznet_rules.ir.secrets import Veil
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.parsing.spacing import quoted
from fuzznet_rules.language.phrases import spoken
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering.expressions.evaluator import Env
from fuzznet_rules.lowering.expressions.values import Members, Scalar, Table, as_members
from fuzznet_rules.lowering.secrets.cues import Displayed, Learnt, Said
from fuzznet_rules.lowering.secrets.shown_lists import ShownLists
from fuzznet_rules.lowering.secrets.sight import Seers
from fuzznet_rules.lowering.statements.writing import StatementWriter

_VERBS = {
    "==": "is", "!=": "is not", "<": "is less than", "<=": "is at most", ">": "is more than", ">=": "is at least",
    "in": "is in", "not in": "is not in", "and": "and", "or": "or",
}  # fmt: skip


class ShowLowerer:
    """Lowers what is said and shown. Sentences are lowered only if the game `is_narrated`."""

    def __init__(self, writer: StatementWriter, *, is_narrated: bool) -> None:
        self._writer, self._x, self._layout, self._is_narrated = writer, writer.x, writer.x.layout, is_narrated
        self._sight = self._layout.sight
        self.lists = ShownLists(self._layout)

    def veils(self, seers: Seers, veil: Veil = Veil.ARGUMENTS) -> tuple[Expr, ...]:
        is_public = seers == self._sight.everybody
        return () if is_public else tuple(build.choose(one, build.FALSE, build.const(veil)) for one in seers)

    def say(self, wording: s.Template | None, env: Env, *, is_move: bool, audience: Seers | None = None) -> ir.Body:
        if not (self._is_narrated and wording):
            return ()
        text, audience = self._x.text(wording, env), audience or self._sight.everybody
        return (Said(text=text, audience=audience, speaker=env.me, span=wording.span, is_move=is_move),)

    def announce(
        self, plain: ir.Text, span: Span, wording: s.Template | None = None, env: Env | None = None
    ) -> ir.Body:
        """Tells everybody something that they have just seen."""
        if not self._is_narrated:
            return ()
        own = self._x.text(wording, env) if wording and env else None
        return (Displayed(wording=own, plain=plain, bare=plain, audience=self._sight.everybody, span=span),)

    def learnt(self, values: Iterable[Expr], seers: Seers) -> ir.Body:
        return (Learnt(values=tuple(values), seers=seers),) if self._sight.is_needed else ()

    def statement(self, show: s.Show, env: Env) -> ir.Body:
        x, out, seers = self._x, list[ir.Statement](), self._sight.everybody
        value = x.value(show.value, env) if show.value else None
        if show.audience:
            audience = x.value(show.audience, env)
            if isinstance(audience, Scalar):
                seers = self._sight.only(self._writer.keep(x.player(show.audience, env), "audience", out))
            else:
                members, seats = as_members(audience, show.audience.span), self._layout.seats.values
                seers = tuple(self._writer.keep(members.has(build.const(seat)), "audience", out) for seat in seats)
        if not show.value:
            assert show.wording
            return (*out, *self._words(show.wording, env, seers))
        assert isinstance(value, Scalar | Members)
        words = self._name(s.root_of(show.value), env)
        if not words and isinstance(value, Scalar) and value.sort in (FLAG, NUMBER):
            words = ("whether " if value.sort is FLAG else "the value of ", *self._phrase(show.value, env))
        return (*out, *self.show(value, seers, words, show.value.span, show.wording, env))

    def _name(self, written: s.Expr, env: Env) -> ir.Text:
        """What a local or a piece of state is called. Anything else has no name."""
        if isinstance(written, s.Field) and (owner := self._x.scalar(written.base, env)).sort is PLAYER:
            return ir.Shown(PLAYER, ((build.TRUE, owner.expr),)), f"'s {spoken(written.name.text)}"
        return (f"the {spoken(written.text)}",) if isinstance(written, s.Name) else ()

    def _phrase(self, written: s.Expr, env: Env) -> ir.Text:
        """A formula in words, as far as it is made of names and comparisons. The rest is quoted."""
        if isinstance(written, s.Binary) and (verb := _VERBS.get(written.operator)):
            sides = (written.left, written.right)
            if not any(isinstance(one, s.Binary) and one.operator in {"and", "or"} - {verb} for one in sides):
                return (*self._phrase(written.left, env), f" {verb} ", *self._phrase(written.right, env))
        text = quoted(written.span)
        if isinstance(written, s.Number) or (text in self._x.edition.members and text not in env.locals):
            return (spoken(text),)
        is_plain = not isinstance(written, s.Field) or isinstance(written.base, s.Name | s.Word)
        return (is_plain and self._name(written, env)) or (f"`{text}`",)

    def _words(self, wording: s.Template, env: Env, seers: Seers) -> ir.Body:
        """Shows that the words were said, and each value in them."""
        out = list(self.noted(Scalar(build.TRUE, FLAG), seers, wording.raw, wording.span))
        for part in (one for one in wording.parts if not isinstance(one, str)):
            value, label = self._x.value(part, env), quoted(part.span)
            entries = [entry for _, entry in value.entries(part.span)] if isinstance(value, Table) else [value]
            for entry in (one for one in entries if isinstance(one, Scalar | Members)):
                out += self.noted(entry, seers, label, part.span, wording.raw)
        if self._is_narrated:
            text = self._x.text(wording, env)
            out.append(Displayed(wording=None, plain=text, bare=text, audience=seers, span=wording.span))
        return tuple(out)

    def noted(self, value: Scalar | Members, seers: Seers, label: str, span: Span, wording: str = "") -> ir.Body:
        """Puts the value in those seats' views, with no sentence."""
        kept: Expr | dict[int, Expr]
        if isinstance(value, Scalar):
            sort, kept, read = value.sort, value.expr, [value.expr]
        else:
            self._x.go_through(value.universe, span)
            kept = {one: (value.copies or value.known)(build.const(one)) for one in value.universe.values}
            sort, read = value.universe.sort, list(kept.values())
        self._writer.add(len(read) * len(seers), span)
        picks = [one for pair in value.picks or () for one in pair] if isinstance(value, Members) else []
        added = self.lists.add(label, wording, sort, kept, seers, span)
        return (*checks(read), added, *self.learnt([*read, *picks], seers))

    def show(
        self,
        value: Scalar | Members,
        seers: Seers,
        what: ir.Text,
        span: Span,
        wording: s.Template | None = None,
        env: Env | None = None,
    ) -> ir.Body:
        """Shows the value to the seers. `what` says what it is, if that can be said."""
        label = what[0] if len(what) == 1 and isinstance(what[0], str) else quoted(span)
        out = self.noted(value, seers, label, span, wording.raw if wording else "")
        if not self._is_narrated:
            return out
        if isinstance(value, Scalar):
            shown = ir.Shown(value.sort, ((build.TRUE, value.expr),))
        else:
            shown = ir.Shown(value.universe.sort, tuple((there, item.expr) for there, item in value.each_copy(span)))
        audience = ir.Shown(PLAYER, tuple(zip(seers, map(build.const, self._layout.seats.values), strict=True)))
        opening: ir.Text = ("everybody",) if seers == self._sight.everybody else (audience,)
        told = Displayed(
            wording=self._x.text(wording, env) if wording and env else None,
            plain=(*opening, " can see ", *((*what, ": ") if what else ()), shown),
            bare=(f"what is shown of `{label}` is " if shown.sort is FLAG else "what is shown is ", shown),
            audience=seers,
            span=span,
        )
        return (*out, told)
