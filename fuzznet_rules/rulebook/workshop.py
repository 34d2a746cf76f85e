"""Keeps each variant's engine and drawings, since a rulebook asks for the same few again and again."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fuzznet_rules.engine.game import Engine
from fuzznet_rules.ir.lower import Lowered
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.rulebook.drawing import Drawing

_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


def render(template: str, **values: object) -> Markup:
    return Markup(_TEMPLATES.get_template(f"{template}.html.jinja").render(values).strip())


class Workshop:
    def __init__(self, rules: RuleSet) -> None:
        self.rules = rules
        self.lowered = cache(lambda variant: Lowered(rules, variant))
        self.engine = cache(lambda variant: Engine(self.lowered(variant)))
        self.drawings = cache(lambda variant: [Drawing(picture) for picture in self.lowered(variant).pictures])

    def variants(self, edition: Edition) -> list[Variant]:
        return [Variant(edition.name, players) for players in self.rules.player_counts]
