"""What to verify, and how hard to try."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from fuzznet_rules.ir.variant import SettingValue


@dataclass(frozen=True)
class Effort:
    """How hard to try. Each limit is counted in work and not in time, so the same seed gives the same verdicts on any
    machine that has the same versions of fuzznet, Z3 and Hypothesis."""

    solver_steps: int = 150_000_000
    """The solver's steps for each query. A whole variant gets three times as many."""
    wandering: int = 20_000
    """Turns of random play."""
    searching: int = 40_000_000
    """Turns of guided search, over all the goals of one variant."""
    positions: int = 60_000
    """The size of a game that is worth visiting whole."""
    samples: int = 16
    """Random games to take positions from, for a `still possible` claim."""
    property_games: int = 5
    shortening: int = 1_500_000
    """Moves spent on shortening a counterexample. A witness gets a twentieth of that."""
    unrolled: int = 12
    """Turns from the start within which the solver looks for a game."""
    lemmas: int = 80
    """Lemmas that one proof may try."""
    plans: int = 400
    """Plans that may be found for one claim about progress."""

    def for_turns_of(self, heaviness: int) -> "Effort":
        """The effort for a game whose turns are so many times as much work as most."""
        less = {name: -(-getattr(self, name) // heaviness) for name in ("wandering", "positions")}
        least = {
            name: -(-getattr(self, name) // heaviness // min(heaviness, 4)) for name in ("searching", "shortening")
        }
        return replace(self, **less, **least, property_games=min(self.property_games, -(-20 // heaviness)))

    def times(self, factor: float) -> "Effort":
        return Effort(**{name: amount and max(1, round(amount * factor)) for name, amount in vars(self).items()})


@dataclass(frozen=True)
class Options:
    """The options of a run. `store` is the folder for saved games and cached proofs; with None, nothing is read or
    written, and with `read_only`, nothing is written. `plans` is the folder of plans that are kept with the rules.
    `jobs` is the number of worker processes: None for one a core, or 0 for none. `time_limit` is in seconds. Without
    `needs_witnesses`, the solver isn't asked for a game that the search has missed, nor to rule one out with lemmas or
    the whole budget."""

    edition: str | None = None
    players: int | None = None
    settings: Mapping[str, SettingValue] = field(default_factory=dict)
    claims: tuple[str, ...] = ()
    seed: int = 0
    jobs: int | None = None
    effort: Effort = Effort()
    store: Path | None = None
    read_only: bool = False
    plans: Path | None = None
    save_plans: bool = False
    fail_fast: bool = False
    time_limit: float | None = None
    needs_witnesses: bool = True


def plans_beside(rules: Path) -> Path:
    return rules / "plans" if rules.is_dir() else rules.with_suffix(".plans")
