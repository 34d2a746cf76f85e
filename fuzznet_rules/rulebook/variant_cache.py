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
from fuzznet_rules.rulebook.drawing.art_shelf import ArtShelf
from fuzznet_rules.rulebook.drawing.svg import Easel
from fuzznet_rules.verify.examples import example_failure


class VariantCache:
    def __init__(self, rules: RuleSet) -> None:
        self.rules, self.art = rules, ArtShelf()
        self.compiled = cache(lambda variant: compile_game(rules, variant, narrated=True))
        self.playable = cache(lambda variant: Playable(self.compiled(variant)))
        self._easels: dict[Variant, Easel] = {}
        self.drawings = cache(lambda variant: [*map(self.easel(variant).drawing, self.playable(variant).table.scenes)])
        self.scenario_in = cache(self._scenario_in)
        self._with_claims = cache(lambda variant: Playable(compile_game(rules, variant, "examples")))

    def easel(self, variant: Variant) -> Easel:
        if variant not in self._easels:
            self._easels[variant] = Easel(self.compiled(variant), self.art)
        return self._easels[variant]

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
