"""Compiles a rule set without playing it, to find the mistakes that depend on the edition, players and settings.

Lowering all of every variant is slow, and nearly all of it finds the same mistakes again. So each variant has its fixed
values worked out, each edition's play is lowered for its most players, where the limits bite first, and each claim and
strategy is lowered in the first variant that it applies to.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from fuzznet_rules.ir import build
from fuzznet_rules.ir.unrolling import FOR_PLAY, Appetite
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, in_order
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.long_steps import shown
from fuzznet_rules.lowering.claims.formulas import lower_claim
from fuzznet_rules.lowering.claims.pins import scenario_variant
from fuzznet_rules.lowering.claims.playtesting import lower_measure
from fuzznet_rules.lowering.compiled import collector_paused, declare, lower_game
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.expressions.lowerer import ExpressionLowerer
from fuzznet_rules.lowering.looks.pictures import lower_component, lower_picture
from fuzznet_rules.lowering.looks.prose_pictures import unusable_pictures
from fuzznet_rules.lowering.queries import Queries
from fuzznet_rules.lowering.statements import turns
from fuzznet_rules.lowering.statements.lowerer import StatementLowerer
from fuzznet_rules.lowering.statements.place import Place


@shown("compiling the rules")
@collector_paused()
def compile_everything(rules: RuleSet, variants: Sequence[Variant]) -> list[Diagnostic]:
    """Compiles the variants. Returns the warnings, the checker's among them, or raises `RulesError` with all the errors
    that it finds."""
    has_secrets = any(edition.has_secrets for edition in rules.editions.values())
    # Writing nothing out is far quicker. It leaves intervals wider, so only what it accepts is final.
    for appetite in (FOR_PLAY,) if has_secrets else (None, FOR_PLAY):
        compiler = _Compiler(rules, variants, appetite)
        with suppress(_TooLarge):
            compiler.run()
        if not compiler.found:
            break
    if compiler.found:
        raise RulesError(*compiler.errors())
    found = (one for lowering in compiler.lowered.values() for one in lowering.declared.warnings.items())
    return in_order([*rules.analysis.diagnostics, *dict(found).values(), *unusable_pictures(rules)])


class _TooLarge(Exception):
    """Ends the search at the first refusal of rules that are too large, since they can be slow to refuse."""


class _Compiler:
    def __init__(self, rules: RuleSet, variants: Sequence[Variant], appetite: Appetite | None) -> None:
        self._appetite = appetite
        self.rules = rules
        self.variants = variants
        self.largest = {variant.edition: variant for variant in variants}.values()
        self.lowered: dict[Variant, ExpressionLowerer] = {}
        self.found: dict[object, tuple[Diagnostic, dict[Variant, None]]] = {}
        self._done: set[s.Rule] = set()

    @contextmanager
    def part_of(self, variant: Variant) -> Iterator[None]:
        """Notes a mistake and goes on."""
        try:
            yield
        except RulesError as problem:
            for one in problem.diagnostics:
                self.found.setdefault((one.code, one.span or one.message), (one, {}))[1][variant] = None
            if problem.diagnostics[0].code == "too-large":
                raise _TooLarge from None

    def errors(self) -> list[Diagnostic]:
        """Each mistake once. Unless the first edition has it for every number of players, it says where it was seen."""
        usual = {variant for variant in self.variants if variant.edition == self.variants[0].edition}
        return in_order(
            one
            if usual <= where.keys() or one.note or (one.code == "too-large" and self.variants[0] in where)
            else replace(one, note=f"this happens in: {next(iter(where))}")
            for one, where in self.found.values()
        )

    def run(self) -> None:
        for variant in self.variants:
            if lowering := self._lowering(variant):
                self._texts_and_claims(lowering, variant)
        for variant in self.variants if self.found else ():
            if variant not in self.largest and variant in self.lowered:
                with self.part_of(variant):  # Only to say whether a mistake depends on the number of players.
                    _compile_alone(self.lowered[variant].declared, self.rules.edition(variant.edition).rules["turn"])
        for declaration in self.rules.scenarios():
            with self.part_of(Variant(self.rules.edition_of(declaration).name, self.rules.player_counts[0])):
                pinned = scenario_variant(self.rules, declaration)
                if lowering := self.lowered.get(pinned) or self._lowering(pinned):
                    with self.part_of(pinned):
                        _compile_scenario(Queries(lowering), declaration)

    def _lowering(self, variant: Variant) -> ExpressionLowerer | None:
        """The variant's lowerer, if any. Lowering stops at its first mistake, so then each rule is tried alone."""
        if variant in self.largest:
            with self.part_of(variant):
                strategies = set(self.rules.edition(variant.edition).all(s.Strategy)) - self._done
                x = declare(self.rules, variant, self._appetite)
                lower_game(self.rules, x, "playtest" if strategies else "play", narrated=True)
                self.lowered[variant] = x
                self._done |= strategies
        failed = variant in self.largest and variant not in self.lowered
        if variant not in self.lowered:
            with self.part_of(variant):
                self.lowered[variant] = declare(self.rules, variant, self._appetite)
        lowering = self.lowered.get(variant)
        declared = (lowering or ExpressionLowerer(self.rules, variant)).declared
        inherited = set(declared.edition.parent.declarations if declared.edition.parent else ())
        for rule in declared.edition.all(s.Rule):
            with self.part_of(variant):
                if isinstance(rule, s.SetKind | s.RowsKind | s.OrderingsKind) and rule not in inherited:
                    declared.kind(rule)
                elif isinstance(rule, s.Picture) and variant in self.largest:
                    lower_picture(declared, rule)
                elif isinstance(rule, s.Component):
                    lower_component(declared.x, rule, ())
                elif failed or not lowering:
                    _compile_alone(declared, rule)
        if lowering and variant in self.largest and declared.edition.all(s.Look):
            with self.part_of(variant):
                Queries(lowering).faces.check()
        return lowering

    def _texts_and_claims(self, lowering: ExpressionLowerer, variant: Variant) -> None:
        declared = lowering.declared
        for template in self.rules.analysis.fixed_texts.get(variant.edition, ()):
            for part in (part for part in template.parts if not isinstance(part, str)):
                with self.part_of(variant):
                    Queries(lowering).constant(part)
        for claim in declared.edition.all(s.Claim):
            with self.part_of(variant):
                if any(one.statement for one in lower_claim(lowering, claim, formulas=claim not in self._done)):
                    self._done.add(claim)
        if not self._done.issuperset(notes := declared.edition.all(s.Note)):
            with self.part_of(variant):
                turns.note_updates(StatementLowerer(declared, []))
                self._done.update(notes)


def _compile_alone(declared: Declarations, rule: s.Rule) -> None:
    match rule:
        case s.Setting():
            declared.setting(rule)
        case s.State() | s.Deck():
            declared.ref(rule)
        case s.Phase():
            StatementLowerer(declared, []).body(rule.body, Place(declared.top))
        case s.Action():
            StatementLowerer(declared, []).body(
                (s.Choice(rule.span, False, (rule.option,), None),), Place(declared.top)
            )
        case s.Ending():
            declared.x.value(rule.condition, declared.top)
        case s.Measure():
            list(lower_measure(declared.x, rule))
        case s.Score():
            declared.x.value(rule.value, replace(declared.top, me=build.TRUE))


def _compile_scenario(queries: Queries, declaration: s.Example | s.Odds) -> None:
    scenario = declaration.scenario
    for names in queries.instances(declaration.each if isinstance(declaration, s.Odds) else ())[:1]:
        queries.given(scenario.given or (), names)
        for event in scenario.events:
            if isinstance(event, s.Expect):
                queries.expression(event.condition, names)
        if isinstance(declaration, s.Odds):
            queries.expression(declaration.goal, names)
