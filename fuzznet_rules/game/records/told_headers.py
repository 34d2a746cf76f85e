"""The header lines above a game that is told move by move, so that what is printed can be read as a record."""

from fuzznet_rules.game.positions import Playable
from fuzznet_rules.ir.variant import setting_text


def told_headers(playable: Playable, example: str | None) -> list[str]:
    """The header lines that differ from the defaults."""
    rules, played = playable.compiled.rules, playable.compiled.variant
    lines = []
    if played.edition != rules.edition(None).name:
        lines.append(f"edition: {played.edition}")
    if played.players != rules.player_counts[0]:
        lines.append(f"players: {played.players}")
    lines += [f"set: {name}={setting_text(value)}" for name, value in played.settings]
    if example:
        lines.append(f"from-example: {example}")
    return lines
