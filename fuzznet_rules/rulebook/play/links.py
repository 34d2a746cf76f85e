"""Addresses that open `play.html` at a position. `web/links.js` reads them."""

import zlib
from base64 import urlsafe_b64encode
from collections.abc import Sequence
from functools import cache
from urllib.parse import urlencode

from fuzznet_rules.game.scenarios import example_names
from fuzznet_rules.ir.fingerprint import fingerprint
from fuzznet_rules.ir.variant import Variant, setting_text, variants
from fuzznet_rules.language import syntax as s
from fuzznet_rules.lowering import compile_game
from fuzznet_rules.rulebook.variant_cache import VariantCache

PLAY = "play"
LIVE = "live"
"""The mark of rules that are being edited, with which any game goes on if it can."""


def variant_fields(variant: Variant) -> dict[str, str]:
    settings = ",".join(f"{name}={setting_text(value)}" for name, value in variant.settings)
    return {"edition": variant.edition, "players": str(variant.players), **({"set": settings} if settings else {})}


class PlayLinks:
    """Makes links into the game in the browser. `starts` has each variant that the page can play, with the examples
    that a game of it can start from."""

    def __init__(self, games: VariantCache, *, is_live: bool = False) -> None:
        self._names = example_names(games.rules)
        self.starts: dict[Variant, dict[str, s.Example]] = {variant: {} for variant in variants(games.rules)}
        self.rules_mark = cache(
            lambda variant: LIVE if is_live else fingerprint(compile_game(games.rules, variant).program)[:8]
        )
        """Gives a variant's fingerprint, which is the same for rules that differ only in their wording."""

    def fields(self, variant: Variant, example: s.Example | None = None) -> dict[str, str]:
        fields, starts = variant_fields(variant), self.starts.setdefault(variant, {})
        if example in self._names and example:
            starts[self._names[example]], fields["example"] = example, self._names[example]
        return {**fields, "rules": self.rules_mark(variant)}


def play_address(fields: dict[str, str], moves: Sequence[str]) -> str:
    packed = urlsafe_b64encode(zlib.compress("\n".join(moves).encode(), 9)).decode().rstrip("=")
    return f"{PLAY}.html#{urlencode({**fields, 'moves': packed})}"
