"""What is counted over games. It is all whole numbers, so batches add up to the same totals in any order."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Topic = Literal["moves", "turns", "winners", "ending", "tie_break", "total", "line", "measure", "peak"]


class Column(NamedTuple):
    """One figure of a finished game. `winners` is a bit mask of seats; `peak` is a measure's highest between turns."""

    topic: Topic
    number: int = 0
    """Which scoring line or measure."""
    seat: int = 0


@dataclass
class Tally:
    games: int = 0
    cut_off: int = 0
    uses: Counter[tuple[int, int]] = field(default_factory=Counter)
    """Moves played in all games, by seat (0 for chance) and kind of move."""
    columns: defaultdict[Column, Counter[int]] = field(default_factory=lambda: defaultdict(Counter))
    """How many finished games had each value."""

    @property
    def finished(self) -> int:
        return self.games - self.cut_off

    def add(self, other: "Tally") -> None:
        self.games += other.games
        self.cut_off += other.cut_off
        self.uses.update(other.uses)
        for column, counts in other.columns.items():
            self.columns[column].update(counts)
