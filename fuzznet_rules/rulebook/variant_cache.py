"""Keeps each variant's game and drawings, since a rulebook asks for the same few again and again."""

from contextlib import suppress
from functools import cache

from fuzznet_rules.game.positions import Playable
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.lowering import compile_game, queries_about, scenario_variant
from fuzznet_rules.rulebook.drawing.svg import Drawing
from fuzznet_rules.verify.examples import example_failure


class VariantCache:
    def __init__(self, rules: RuleSet) -> None:
        self.rules = rules
        self.compiled = cache(lambda variant: compile_game(rules, variant, narrated=True))
        self.playable = cache(lambda variant: Playable(self.compiled(variant)))
        self.drawings = cache(lambda variant: [*map(Drawing, self.playable(variant).view.scenes)])
        self.scenario_in = cache(self._scenario_in)
        self._with_claims = cache(lambda variant: Playable(compile_game(rules, variant, "examples")))

    def variants(self, edition: Edition) -> list[Variant]:
        return [Variant(edition.name, players) for players in self.rules.player_counts]

    def _scenario_in(self, edition: Edition, declared: s.Example | s.Odds) -> Variant | None:
        """The variant in which this edition's book plays a scenario, if any. An inherited scenario is shown where it
        holds just as well."""
        own, ancestor = self.rules.edition_of(declared), edition.parent
        if edition is own:
            return self._pinned(edition, declared)
        while ancestor and ancestor is not own:
            ancestor = ancestor.parent
        if declared not in edition.declarations or (declared.scenario.edition and not ancestor):
            return None
        with suppress(RulesError):
            if self.rules.makes_sense_in(edition, declared):
                variant = self._pinned(edition, declared)
                if isinstance(declared, s.Odds) or not example_failure(self._with_claims(variant), declared):
                    return variant
        return None

    def _pinned(self, edition: Edition, declared: s.Example | s.Odds) -> Variant:
        """A scenario's variant, with only the settings that differ from the rules' own."""
        pinned = scenario_variant(self.rules, declared, edition=edition)
        changed = queries_about(self.rules, pinned).changed_settings()
        return Variant(pinned.edition, pinned.players, tuple(sorted(changed.items())))
