"""Results that a release got wrong, and the upgrade steps that its rule files need. The corpora are never edited."""

from typing import NamedTuple

GONE = object()
"""As `now`, it takes the entry out."""


class Correction(NamedTuple):
    release: str
    file: str
    path: tuple
    """The keys and indices that lead to the value."""
    was: object
    now: object
    reason: str


class Upgrade(NamedTuple):
    """An edit that CHANGELOG.md asks for. Verdicts and plans are checked after it, and all else without it."""

    release: str
    file: str
    was: str
    now: str


# For example:
# Correction("2bbf407", "odds.json", ("odds orchard", "luck basic 2 coins=0"), "4/25", "1/5", "Ties were lost.")
CORRECTIONS: list[Correction] = []

# Claims see what the last turn left, and `round_leaders_are_remembered` counted on seeing a reset.
UPGRADES = [
    Upgrade(
        "d9d6682",
        "spec/claims.rules",
        "to_move == seat(1) or no p in Player: passed_this_round[p, animal]",
        "no p in Player: passed_this_round[p, animal]",
    ),
    Upgrade(
        "d9d6682",
        "spec/claims.rules",
        "to_move != seat(1)\n            and passed_this_round[first_this_round[animal], animal]",
        "passed_this_round[first_this_round[animal], animal]",
    ),
]
