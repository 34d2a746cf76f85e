"""What a verification run found, as it is written in JSON."""

from typing import Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from fuzznet_rules.ir.variant import SettingValue, Variant

Verdict: TypeAlias = Literal["proved", "witnessed", "refuted", "tested", "unknown"]
Outcome: TypeAlias = Literal["met", "failed", "undecided"]
Stop: TypeAlias = Literal["first failure", "time limit", "interrupted"]


class _Model(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)


class _Located(_Model):
    edition: str
    players: int
    settings: dict[str, SettingValue]
    file: str
    line: int

    @property
    def variant(self) -> Variant:
        return Variant(self.edition, self.players, tuple(self.settings.items()))


class _AboutClaim(_Located):
    claim: str
    for_: dict[str, SettingValue] = Field(default={}, alias="for")
    title: str

    @property
    def label(self) -> str:
        return self.claim + "".join(f"[{value}]" for value in self.for_.values())


class Result(_AboutClaim):
    """The verdict on one claim. `moves` is the whole game from set-up to the point that shows it."""

    verdict: Verdict
    as_expected: bool
    outcome: Outcome
    known_finding: bool = False
    moves: list[str] | None = None
    reason: str = ""
    """One sentence on how the verdict came about."""
    details: list[str] = []
    """Which part of a refuted claim is false, or the turn and the values that a proof didn't get past."""
    moment: int | None = None
    """The number, from 1, of the move in `moves` that settles the claim. The rest only finish that turn."""
    why: str = ""
    """What the game comes to, in the claim's own wording, or else as the numbers that decide it."""
    games_tested: int | None = None
    record: str | None = None
    """The file in which `moves` was saved."""
    other_moves: list[str] | None = None
    """For a secret that is given away: a game that looks the same as `moves`, and offers other moves."""
    other_record: str | None = None


class LeftOut(_AboutClaim):
    """A claim that its own `only` lines keep out of this variant."""


class FoundLemmas(_Located):
    """What the proofs of one variant leaned on, as claims that can be pasted into the rules."""

    claims: list[str]


class ExampleResult(_Located):
    example: str
    passed: bool
    reason: str = ""


class Notice(_Model):
    message: str
    file: str
    line: int


class PropertyRun(_Model):
    """What Hypothesis played in one variant."""

    edition: str
    players: int
    games: int
    finished: int
    moves: int


MEANING = 2
"""The version of what the rule language means. In 1, state was reset at the end of a turn, and a pile that was moved
whole lost its order."""


class Report(_Model):
    """The report of a run. `rules_digest` identifies the exact text of the rule files. `problems` are failures of the
    run as a whole."""

    format: Literal[1] = 1
    ok: bool
    seed: int
    rules_digest: str
    meaning: int = 1
    """The version of the rule language's meaning. It goes up when the same text comes to mean something else."""
    complete: bool
    """Whether the run covers every claim, edition and player count, with the rules' own settings."""
    versions: dict[str, str] = {}
    """The versions of fuzznet, Z3 and Hypothesis. A seed is sure to give the same verdicts only with the same ones."""
    results: list[Result]
    examples: list[ExampleResult] = []
    left_out: list[LeftOut] = []
    problems: list[Notice] = []
    warnings: list[Notice] = []
    property_runs: list[PropertyRun] = []
    lemmas: list[FoundLemmas] = []
    stopped: Stop | None = None
    """Why the run didn't go on to the end. Such a run never passes."""

    @property
    def failed(self) -> bool:
        failed_claim = any(result.outcome == "failed" for result in self.results)
        return failed_claim or bool(self.problems) or not all(example.passed for example in self.examples)

    @property
    def exit_code(self) -> int:
        undecided = self.stopped or any(result.outcome == "undecided" for result in self.results)
        return 1 if self.failed else 3 if undecided else 0
