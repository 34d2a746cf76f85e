"""Lowers a choice that everybody makes at the same time: each chooses in secret, on the position as it is, and only
then are the moves revealed and carried out, in seat order."""

from collections.abc import Callable
from dataclasses import replace

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import NUMBER, PLAYER, Domain
from fuzznet_rules.ir.expressions import Array, Expr, Site
from fuzznet_rules.ir.secrets import Veil
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.calls import CallGraph
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.phrases import spoken
from fuzznet_rules.lowering.expressions.evaluator import Env
from fuzznet_rules.lowering.secrets.chosen_cards import hidden_arguments
from fuzznet_rules.lowering.secrets.contradictions import check_secret_options
from fuzznet_rules.lowering.secrets.cues import Moved, Revealed
from fuzznet_rules.lowering.secrets.showing import ShowLowerer
from fuzznet_rules.lowering.secrets.sight import Seers
from fuzznet_rules.lowering.statements.choices import ChoiceLowerer
from fuzznet_rules.lowering.statements.seating import is_in_play
from fuzznet_rules.lowering.statements.writing import StatementWriter, clear, tidied, when

Lower = Callable[[tuple[s.Option, ir.Option] | None, s.Body, Env], ir.Body]
"""Gives the statements for an option's body, or with no option, for `otherwise`."""


class Together:
    def __init__(self, writer: StatementWriter, choices: ChoiceLowerer, showing: ShowLowerer, calls: CallGraph) -> None:
        self._calls = calls
        self._writer, self._choices, self._showing = writer, choices, showing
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

    def lowered(self, choice: s.Choice, env: Env, site: Site, lower: Lower) -> ir.Body:
        writer, layout, sight, showing = self._writer, self._layout, self._layout.sight, self._showing
        seat = build.variable("seat", 0, len(layout.seats) - 1)
        env, chooser = replace(env, me=build.shift(seat, 1)), sight.only(build.shift(seat, 1))
        veils = showing.veils(chooser, Veil.ALL if choice.options[1:] else Veil.ARGUMENTS)
        offers = [(one, offer) for one in choice.options if (offer := self._choices.offer(one, env, choice))]
        which = self._pending("move", 0, len(offers) + 1, choice)
        effects: list[ir.Body] = []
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
            effects.append(lower((option, head), rest, inner))
            if choice.secret:
                said = showing.say(option.wording, inner, is_move=True, audience=chooser)
            else:
                _check_revealed(option, next(hidden_arguments(sight, head, effects[-1], env.me), None))
                told = showing.announce(self._plain(option, inner), option.span, option.wording, inner)
                reveals += when(is_chosen, (*recalled, Revealed(place=seat, option=head), *told))
            heads.append(
                replace(
                    head,
                    veils=veils if head.params or choice.options[1:] else (),
                    body=(*self._choices.noted(option.name.text), *said, *noted),
                )
            )
            bodies += when(is_chosen, (*recalled, *effects[-1]))
        passed = None
        if choice.otherwise is not None:
            passed = (ir.Store(which, seat, stuck := build.const(len(offers) + 1)),)
            bodies += when(build.equal(chosen(which), stuck), lower(None, choice.otherwise, env))
        asked = when(is_in_play(layout, env.me), (ir.Choose(env.me, tuple(heads), passed, site),))
        if choice.secret:
            check_secret_options([one.name.text for one, _ in offers], effects)
        known = showing.learnt(map(chosen, arrays), chooser if choice.secret else sight.everybody)
        known += () if choice.options[1:] else showing.learnt([chosen(which)], sight.everybody)
        later = [(*known, *one) if one else () for one in (reveals, bodies)]
        rounds = [writer.loop(seat, one, choice) for one in (asked, *later)]
        _check_calls(choice, rounds[2], self._calls)
        return tidied(rounds[0] + rounds[1] + rounds[2], clear(arrays))


def _check_revealed(option: s.Option, hidden: tuple[int, Seers, Moved] | None) -> None:
    if hidden:
        name, target = option.arguments[hidden[0]].name, hidden[2].target.pile.loose.name
        message = f"these moves are revealed, which would give away the `{name.text}` that goes unseen to `{target}`"
        raise error("secret", message, name.span, "write `everybody secretly chooses`")


def _check_calls(choice: s.Choice, body: ir.Body, calls: CallGraph) -> None:
    """What was chosen is kept in one place, which a call can't save or clear."""
    if ir.routines(body):
        inside = [node for option in choice.options for node in calls.nodes_reached(option.body)]
        inside += calls.nodes_reached(choice.otherwise or ())
        if choice in inside or any(isinstance(one, s.Control) and one.word == "end the turn" for one in inside):
            message = "a procedure that calls itself, within this choice, could come back to it or end the turn"
            raise error("misplaced", message, choice.span, "note what was chosen, and call the procedure afterwards")
