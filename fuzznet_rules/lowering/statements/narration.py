"""Lowers the wording of moves, state and outcomes. What is said is written into a log in the position."""

from collections.abc import Iterator
from itertools import product

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.candidates import mask
from fuzznet_rules.ir.domains import FLAG, NUMBER, Domain
from fuzznet_rules.ir.expressions import Const, Expr, Var
from fuzznet_rules.ir.narration import Log, Narration, Saying
from fuzznet_rules.ir.readings import text_values
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.claims.formulas import fixed_text
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.expressions.evaluator import Env
from fuzznet_rules.lowering.expressions.values import Scalar
from fuzznet_rules.lowering.secrets.sight import Seers


def _can_be_written(text: ir.Text) -> Expr:
    return build.every(map(build.succeeds, text_values(text)))


class Narrator:
    def __init__(self, declared: Declarations) -> None:
        self._declared, self._x, self._layout = declared, declared.x, declared.layout
        self._log: Log | None = None
        self._sayings: list[Saying] = []

    def written(self, text: ir.Text, seers: Seers, span: Span, *, is_move: bool, for_onlookers: bool) -> ir.Body:
        """Statements that log a sentence. Nothing is said if a value can't be worked out, or if the log is full."""
        blanks = dict[Expr, Var]()

        def blank(value: Expr) -> Expr:
            if not isinstance(value, Const) and value not in blanks:
                blanks[value] = build.variable("said", value.low, value.high)
            return blanks.get(value, value)

        with_blanks = tuple(
            part if isinstance(part, str) else ir.Shown(part.sort, tuple((blank(a), blank(b)) for a, b in part.items))
            for part in text
        )
        is_public = for_onlookers and seers == self._layout.sight.everybody
        heard = None if is_public else blank(mask((build.const(for_onlookers), *seers)))
        entry = [build.const(len(self._sayings)), *map(build.without_faults, blanks)]
        self._sayings.append(Saying(with_blanks, tuple(blanks.values()), is_move, heard))
        if (last := limits.SAID_VALUES - len(entry)) < 0:
            raise limits.too_large("these words have too many values to fill in", limits.SAID_VALUES, span)
        if self._log is None:
            numbers = Domain(NUMBER, range(-limits.LARGEST_NUMBER, limits.LARGEST_NUMBER + 1))
            self._log = Log(
                self._layout.add("how much was said", (), Domain(NUMBER, range(limits.SAID_VALUES + 1)), "trace"),
                self._layout.add("what was said", [Domain(NUMBER, range(limits.SAID_VALUES))], numbers, "trace"),
            )
        length = build.load(self._log.length)
        start = build.clamp(length, 0, last)
        stores = [ir.Store(self._log.entries, build.shift(start, at), value) for at, value in enumerate(entry)]
        stores.append(ir.Store(self._log.length, build.FALSE, build.shift(start, len(entry))))
        condition = build.every((build.at_most(length, build.const(last)), _can_be_written(text)))
        return () if condition is build.FALSE else (ir.When(condition, tuple(stores)),)

    def narration(self) -> Narration:
        x, outcomes = self._x, []
        for rule in x.edition.all(s.Announcement):
            condition, text = x.expr(rule.condition, x.top), x.text(rule.wording, x.top)
            applies = build.succeeds(condition), build.without_faults(condition), _can_be_written(text)
            outcomes.append((build.every(applies), text))
        worded = ((one, one.wording) for one in x.edition.all(s.State) if one.wording)
        labels = {self._declared.ref(one).array: tuple(self._labels(one, wording)) for one, wording in worded}
        for part, array in self._declared.table.state.items() if x.edition.table else ():
            labels[array] = tuple(f"{part} of {array.axes[0].sort.spoken(one)}" for one in array.axes[0].values)
        return Narration(self._log, tuple(self._sayings), labels, tuple(outcomes))

    def _labels(self, state: s.State, wording: s.Template) -> Iterator[str]:
        """The state's wording for each entry. An owner or a key that the wording doesn't mention is added to it."""
        x = self._x
        names = (None, *state.key_names) if state.per_player else state.key_names
        axes = self._declared.ref(state).array.axes[: len(names)]
        used = {node.text for node in s.descendants(wording) if isinstance(node, s.Name)}
        names_owner = any(x.uses_me(part) for part in wording.parts if not isinstance(part, str))
        for keys in product(*(axis.values for axis in axes)) if wording.parts else ():
            env, unnamed = Env(build.const(keys[0])) if state.per_player else x.top, []
            for name, axis, key in list(zip(names, axes, keys, strict=True))[state.per_player :]:
                if name and name.text in used:
                    env = env.bind(name, Scalar(build.const(key), axis.sort))
                else:
                    unnamed.append(axis.sort.words(key) if axis.sort is FLAG else axis.sort.spoken(key))
            owner = f"seat {keys[0]}'s " if state.per_player and not names_owner else ""
            yield (
                owner
                + fixed_text(x, wording, env, for_players=True)
                + (f" for {', '.join(unnamed)}" if unnamed else "")
            )
