"""What `fuzznet diff` found, as it is written in JSON."""

from typing import Literal, TypeAlias

from pydantic import BaseModel, Field

from fuzznet_rules.ir.variant import SettingValue, Variant

Change: TypeAlias = Literal["added", "removed", "changed", "reworded", "reordered"]


class RuleChange(BaseModel):
    """`reworded` means that only prose or strings differ. The place is in the new version, unless it was removed."""

    rule: str
    edition: str | None
    """The edition that it is written in, or None if it belongs to all."""
    change: Change
    file: str
    line: int
    lines: list[str]
    """The text, with each line led by `-`, `+` or a space."""


class SettingChange(BaseModel):
    """The defaults, as written. None where there is no such setting."""

    setting: str
    edition: str | None
    old: str | None
    new: str | None


class _InVariant(BaseModel):
    edition: str
    players: int
    settings: dict[str, SettingValue] = {}

    @property
    def variant(self) -> Variant:
        return Variant(self.edition, self.players, tuple(self.settings.items()))


class VerdictChange(_InVariant):
    """A verdict is None where that version doesn't make the claim. An example is `passed` or `failed`."""

    claim: str
    old: str | None
    new: str | None
    as_expected: bool


class Difference(BaseModel):
    """Both versions accept all of `moves`, and agree until after the last. Then `old` and `new` hold."""

    about: Literal["fault", "ending", "mover", "moves", "chances", "scores", "winners", "payoffs", "secrets", "state"]
    moves: list[str]
    shown: list[str] = Field(default=[], exclude=True)
    """The moves, for people."""
    movers: list[int | None]
    old: str
    new: str
    new_faults: bool = False
    old_changes: list[str] = []
    new_changes: list[str] = []
    """What the last move changed in one version and not in the other."""


class GameSearch(_InVariant):
    """`exhaustive` means that nothing was missed: no game differs, or no shorter one does."""

    difference: Difference | None = None
    exhaustive: bool = False
    depth: int = 0
    """Every game was tried for this many moves."""
    known_games: int = 0
    games: int = 0
    finished: int = 0
    moves: int = 0


class Comparison(BaseModel):
    """`verdicts` is None if they weren't compared. `same_play` lists the editions whose rules of play are unchanged."""

    format: Literal[1] = 1
    old: str
    new: str
    seed: int
    rules: list[RuleChange]
    settings: list[SettingChange]
    same_play: list[str]
    verdicts: list[VerdictChange] | None = None
    searches: list[GameSearch] = []
    exit_code: int = 0
