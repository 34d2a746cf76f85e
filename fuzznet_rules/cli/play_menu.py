"""The numbered list of moves in `fuzznet play`. A long choice is narrowed down one word at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

from fuzznet_rules.engine.notation import fold, words_of

ROOM = 20
Words = tuple[str, ...]


@dataclass(frozen=True)
class Entry:
    """One move, or with a `count` above 1, the words that several moves start with."""

    words: Words
    count: int = 1

    @property
    def text(self) -> str:
        return " ".join(self.words)


def _key(word: str) -> frozenset[str] | str:
    """The order of a set makes no difference."""
    return frozenset(map(fold, word[1:-1].split(","))) if word.startswith("{") else fold(word)


def starting_with(moves: Sequence[str], start: str) -> list[Words]:
    keys = [_key(word) for word in words_of(start)]
    split = (tuple(words_of(move)) for move in moves)
    return [words for words in split if [_key(word) for word in words[: len(keys)]] == keys]


def shared_words(moves: Sequence[Words]) -> Words:
    columns = zip(*moves, strict=False)
    return moves[0][: next((at for at, words in enumerate(columns) if len(set(words)) > 1), min(map(len, moves)))]


def entries(moves: Sequence[Words]) -> list[Entry]:
    """The moves are grouped by the first word in which they differ, and the small groups written out as room allows."""
    depth = len(shared_words(moves)) + 1
    groups: dict[Words, list[Words]] = {}
    for words in moves:
        groups.setdefault(words[:depth], []).append(words)
    spare, written_out = ROOM - len(groups), set()
    for size in sorted({len(group) for group in groups.values()}):
        alike = [start for start, group in groups.items() if len(group) == size]
        spare -= (size - 1) * len(alike)
        if spare >= 0 or size == 1:
            written_out.update(alike)
    found: list[Entry] = []
    for start, group in groups.items():
        found += map(Entry, group) if start in written_out else [Entry(shared_words(group), len(group))]
    return found


def numbered(menu: Sequence[Entry]) -> dict[int, Entry]:
    """Where the entries differ first by a number, that is the one to type: 7 should never mean `bid 8`."""
    depth = len(shared_words([entry.words for entry in menu])) - (len(menu) == 1)
    own = {int(word): entry for entry in menu for word in entry.words[depth:][:1] if word.isdecimal()}
    return own if len(own) == len(menu) else dict(enumerate(menu, 1))
