"""Lowers a choice that everybody makes at the same time: each chooses in secret, on the position as it is, and only
then are the moves revealed and carried out, in seat order."""

from collections.abc import Callable
from dataclasses import replace

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.candidates import number_of
from fuzznet_rules.ir.domains import NUMBER, PLAYER, Domain
from fuzznet_rules.ir.expressions import Array, Expr, Site
from fuzznet_rules.ir.secrets import Veil
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.phrases import spoken
from fuzznet_rules.lowering.choices import ChoiceLowerer
from fuzznet_rules.lowering.evaluator import Env
from fuzznet_rules.lowering.narration import Narrator
from fuzznet_rules.lowering.seating import is_in_play
from fuzznet_rules.lowering.showing import Shower
from fuzznet_rules.lowering.writing import StatementWriter, clear, when


class Together:
    """`lower` gives the statements for an option's body, or with no option, for `otherwise`."""

    def __init__(
        self, writer: StatementWriter, choices: ChoiceLowerer, shower: Shower, narrator: Narrator | None
    ) -> None:
        self._writer, self._choices, self._shower, self._narrator = writer, choices, shower, narrator
        self._x, self._layout = writer.x, writer.x.layout

    def _pending(self, name: str, low: int, high: int, choice: s.Choice) -> Array:
        axes, domain = [self._layout.seats], Domain(NUMBER, range(low, high + 1))
        return self._layout.add(f"chosen: {name}", axes, domain, "system", span=choice.span, seen_by="nobody")

    def _plain(self, option: s.Option, env: Env) -> ir.Text:
        text: list[str | ir.Shown] = [
            ir.Shown(PLAYER, ((build.TRUE, env.me),)),
            f" chose to {spoken(option.name.text)}",
        ]
        for at, binder in enumerate(option.arguments):
            value = self._x.text(s.Template(binder.span, (binder.name,)), env)
            text += [f"{'; ' if at else ': '}{spoken(binder.name.text)} ", *value]
        return tuple(text)

    def lowered(
        self, choice: s.Choice, env: Env, site: Site, lower: Callable[[s.Option | None, s.Body, Env], ir.Body]
    ) -> ir.Body:
        writer, layout, sight, narrator = self._writer, self._layout, self._layout.sight, self._narrator
        seat = build.variable("seat", 0, len(layout.seats) - 1)
        env, chooser = replace(env, me=build.shift(seat, 1)), sight.only(build.shift(seat, 1))
        veils = self._shower.veils(chooser, Veil.ALL if choice.options[1:] else Veil.ARGUMENTS)
        offers = [(one, offer) for one in choice.options if (offer := self._choices.offer(one, env, seers=chooser))]
        which = self._pending("move", 0, len(offers) + 1, choice)
        moves = max((head.kind.base + head.kind.count for _, (head, _, _) in offers), default=0)
        heads, reveals, bodies, arrays = list[ir.Option](), list[ir.Statement](), list[ir.Statement](), [which]

        def chosen(array: Array) -> Expr:
            return build.load(array, seat)

        for number, (option, (head, inner, rest)) in enumerate(offers, 1):
            kept = {var: self._pending(var.name, var.low, var.high, choice) for var in head.variables}
            arrays += kept.values()
            noted = [ir.Store(array, seat, var) for var, array in kept.items()]
            noted.append(ir.Store(which, seat, build.const(number)))
            recalled = tuple(ir.Bind(var, chosen(array)) for var, array in kept.items())
            is_chosen, said = build.equal(chosen(which), build.const(number)), tuple[ir.Statement, ...]()
            if not choice.secret:
                sight.learn(kept, sight.everybody)
                told = (
                    narrator.reveal(option.wording, self._plain(option, inner), inner, option.span) if narrator else ()
                )
                move = build.clamp(build.shift(number_of(head), 1), 0, moves)
                reveals += when(is_chosen, (*recalled, self._shower.reveal_move(seat, move), *told))
            elif narrator and option.wording:
                said = narrator.say(option.wording, inner, is_move=True, seers=chooser)
            heads.append(
                replace(
                    head,
                    veils=veils if head.params or choice.options[1:] else (),
                    body=(*self._choices.noted(option.name.text), *said, *noted),
                )
            )
            bodies += when(is_chosen, (*recalled, *lower(option, rest, inner)))
        passed = None
        if choice.otherwise is not None:
            passed = (ir.Store(which, seat, stuck := build.const(len(offers) + 1)),)
            bodies += when(build.equal(chosen(which), stuck), lower(None, choice.otherwise, env))
        asked = when(is_in_play(layout, env.me), (ir.Choose(env.me, tuple(heads), passed, site),))
        rounds = [writer.loop(seat, tuple(one), choice) for one in (asked, reveals, bodies)]
        return _tidied(rounds[0] + rounds[1] + rounds[2], clear(arrays))


def _tidied(body: ir.Body, cleared: ir.Body) -> ir.Body:
    """What was chosen is forgotten on every way out."""
    inside = {one.label for one in ir.walk(body) if isinstance(one, ir.Scope)}

    def changed(statements: ir.Body) -> ir.Body:
        return tuple(new for one in statements for new in statement(one))

    def statement(one: ir.Statement) -> ir.Body:
        if isinstance(one, ir.Leave) and one.label not in inside:
            return (*cleared, one)
        return (ir.with_bodies(one, changed),)

    return changed(body) + cleared
