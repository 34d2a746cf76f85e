"""What `fuzznet diff` found, as it is written in JSON."""

from typing import Literal, TypeAlias

from pydantic import BaseModel, Field

from fuzznet_rules.ir.variant import SettingValue, Variant

Change: TypeAlias = Literal["added", "removed", "changed", "reworded", "reordered"]


class RuleChange(BaseModel):
    """A rule that differs. `reworded` means that only prose or strings do. The place is in the new version, unless the
    rule was removed."""

    rule: str
    edition: str | None
    """The edition that the rule is written in, or None if it belongs to all."""
    change: Change
    file: str
    line: int
    lines: list[str]
    """The text, with each line led by `-`, `+` or a space."""


class SettingChange(BaseModel):
    """A setting's old and new defaults, as written. None where there is no such setting."""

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
    """A verdict that differs, with None where a version doesn't make the claim. An example is `passed` or `failed`."""

    claim: str
    old: str | None
    new: str | None
    as_expected: bool


class Difference(BaseModel):
    """A game that tells the versions apart. Both versions accept all of `moves`, and agree until after the last. Then
    `old` and `new` hold."""

    about: Literal["fault", "ending", "mover", "moves", "chances", "scores", "winners", "payoffs", "secrets", "state"]
    moves: list[str]
    shown: list[str] = Field(default=[], exclude=True)
    """The moves, with labels in place of names."""
    movers: list[int | None]
    old: str
    new: str
    new_faults: bool = False
    old_changes: list[str] = []
    new_changes: list[str] = []
    """What the last move changed in one version and not in the other."""


class GameSearch(_InVariant):
    """A search of one variant. If `exhaustive`, nothing was missed: no game differs, or no shorter one does."""

    difference: Difference | None = None
    exhaustive: bool = False
    depth: int = 0
    """The number of moves for which every game was tried."""
    known_games: int = 0
    games: int = 0
    finished: int = 0
    moves: int = 0


class Comparison(BaseModel):
    """All that differs between two versions. `verdicts` is None if they weren't compared. `same_play` lists the
    editions whose rules of play are unchanged."""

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
