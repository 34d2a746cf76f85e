"""Keeps each variant's game and drawings, since a rulebook asks for the same few again and again."""

from functools import cache

from fuzznet_rules.game.positions import Playable
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.lowering import compile_game
from fuzznet_rules.rulebook.drawing import Drawing


class VariantCache:
    def __init__(self, rules: RuleSet) -> None:
        self.rules = rules
        self.compiled = cache(lambda variant: compile_game(rules, variant))
        self.playable = cache(lambda variant: Playable(self.compiled(variant)))
        self.drawings = cache(lambda variant: [*map(Drawing, self.playable(variant).view.scenes)])

    def variants(self, edition: Edition) -> list[Variant]:
        return [Variant(edition.name, players) for players in self.rules.player_counts]
