"""Lowers what only playtests read: the strategies' ratings, and the measures."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.program import Measure
from fuzznet_rules.ir.variant import TunedStrategy
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import did_you_mean, error
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.claims.formulas import fixed_text
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.expressions.evaluator import Env, Evaluator
from fuzznet_rules.lowering.expressions.values import single


class Rater:
    """Rates moves for a strategy. Its own ratings come before inherited ones, and its settings hold for both."""

    def __init__(self, declared: Declarations, tuned: TunedStrategy) -> None:
        strategy = declared.edition.rules[tuned.name]
        assert isinstance(strategy, s.Strategy)
        lineage = declared.edition.lineage(strategy)
        self.name, self._x = str(tuned), declared.x
        self._ratings = [
            (rating, _setting_names(lineage[at:])) for at, one in enumerate(lineage) for rating in one.ratings
        ]
        settings: dict[str, s.Setting] = {}
        for rule in (rule for one in reversed(lineage) for rule in one.settings):
            settings[rule.name.text] = replace(settings.get(rule.name.text, rule), value=rule.value)
        asked = dict(tuned.settings)
        for name in (name for name in asked if name not in settings):
            advice = did_you_mean(name, settings) or f"its settings are: {', '.join(settings) or 'none'}"
            raise error("bad-bot", f"`{tuned.name}` has no setting called `{name}`", strategy.name.span, advice)
        self._settings = {name: declared.set_to(rule, asked.get(name)) for name, rule in settings.items()}

    def rating(self, option: s.Option, env: Env) -> tuple[Expr, s.Rating] | None:
        for rating, known in self._ratings:
            if rating.move.text == option.name.text and all(name.text in env.locals for name in rating.uses):
                used = {name.text: env.locals[name.text] for name in rating.uses}
                names = {name: self._settings[name] for name in known} | used
                return self._x.expr(rating.value, Env(env.me, names)), rating
        return None


def _setting_names(lineage: list[s.Strategy]) -> set[str]:
    """The names of a lineage's settings. A new one must not hide a name of the game's that an inherited rating uses."""
    return {rule.name.text for one in lineage for rule in one.settings}


def lower_measure(x: Evaluator, rule: s.Measure) -> Iterator[Measure]:
    """The measure for each of its `for each` values. A value that the title doesn't mention is added to it."""
    instances = list(islice(x.instances(rule.each, x.top), limits.MEASURES + 1))
    if len(instances) > limits.MEASURES:
        raise limits.too_large("this measure has too many `for each` values", limits.MEASURES, rule.name.span)
    mentioned = {one.text for one in s.descendants(rule.title) if isinstance(one, s.Name)} if rule.title else set()
    for env in instances:
        keys = {one.name.text: single(x.scalar(one.name, env)) for one in rule.each}
        title = fixed_text(x, rule.title, env) if rule.title else rule.name.text.replace("_", " ")
        others = ", ".join(key.sort.words(key.value) for name, key in keys.items() if name not in mentioned)
        found = x.scalar(rule.value, env)
        written = tuple((name, key.sort.notation(key.value)) for name, key in keys.items())
        yield Measure(rule.name.text, f"{title} ({others})" if others else title, found.expr, found.sort, written)
