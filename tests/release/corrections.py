"""Results that a release got wrong, and what is right instead. The corpora themselves are never edited."""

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


# For example:
# Correction("2bbf407", "odds.json", ("odds orchard", "luck basic 2 coins=0"), "4/25", "1/5", "Ties were lost.")
CORRECTIONS: list[Correction] = []
