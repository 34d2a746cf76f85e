"""The numbered list of moves in `fuzznet play`. A long choice is narrowed down one word at a time."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import overload

from fuzznet_rules.game.notation import fold, words_of
from fuzznet_rules.game.positions import Position, cells_of, legal_moves
from fuzznet_rules.ir.program import Program

ROOM = 20
MANY = 10_000
"""The most moves that are all put into words. Beyond this, only those that are shown are."""
_MOST_GROUPS = 1000
Words = tuple[str, ...]


@dataclass(frozen=True)
class MenuItem:
    """One move, or with a `count` above 1, the words that several moves start with."""

    words: Words
    count: int = 1

    @property
    def text(self) -> str:
        return " ".join(self.words)


class _Unwritten(Sequence[Words]):
    """Moves by ascending number, which keeps those that start with the same words together."""

    def __init__(self, program: Program, numbers: Sequence[int]) -> None:
        self._program, self._numbers = program, numbers

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, at: int) -> Words: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[Words]: ...
    def __getitem__(self, at: int | slice) -> Words | Sequence[Words]:
        if isinstance(at, slice):
            return _Unwritten(self._program, self._numbers[at])
        return tuple(words_of(self._program.notation(self._numbers[at])))

    def groups(self, depth: int) -> Iterator[MenuItem]:
        """The runs of moves whose first `depth` words are the same."""
        start = 0
        while start < len(self):
            first, end = self[start], start + 1
            if len(first) > depth:
                words = first[:depth]
                end = bisect_left(self, True, end, key=lambda move: move[:depth] != words)
            yield MenuItem(shared_words([first, self[end - 1]]), end - start)
            start = end


@lru_cache(maxsize=1)
def _ascending(position: Position) -> Sequence[int]:
    return array("q", sorted(legal_moves(position)[1]))


def offered(position: Position, start: str) -> Sequence[Words]:
    """The legal moves that start with these words."""
    engine, numbers = legal_moves(position)
    if len(numbers) <= MANY:
        return starting_with(position.moves(), start)
    numbers = _ascending(position)
    if words := words_of(start):
        runs = engine.reader.starting_with(cells_of(position), words)
        ends = [(bisect_left(numbers, run.start), bisect_left(numbers, run.stop)) for run in runs]
        numbers = array("q", chain.from_iterable(numbers[low:high] for low, high in ends))
    moves = _Unwritten(engine.program, numbers)
    return moves if len(moves) > MANY else list(moves)


def next_words(moves: Sequence[Words], depth: int) -> list[str]:
    if isinstance(moves, _Unwritten):
        moves = [entry.words for entry in islice(moves.groups(depth + 1), ROOM * 3)]
    return [word for move in moves for word in move[depth:][:1]]


def _key(word: str) -> list[str] | str:
    """What a word is compared by. The order of a set makes no difference."""
    return sorted(map(fold, word[1:-1].split(","))) if word.startswith("{") else fold(word)


def starting_with(moves: Sequence[str], start: str) -> list[Words]:
    keys = [_key(word) for word in words_of(start)]
    split = (tuple(words_of(move)) for move in moves)
    return [words for words in split if [_key(word) for word in words[: len(keys)]] == keys]


def shared_words(moves: Sequence[Words]) -> Words:
    moves = [moves[0], moves[-1]] if isinstance(moves, _Unwritten) else moves
    columns = zip(*moves, strict=False)
    return moves[0][: next((at for at, words in enumerate(columns) if len(set(words)) > 1), min(map(len, moves)))]


def entries(moves: Sequence[Words]) -> list[MenuItem]:
    """The moves grouped by the first word in which they differ, with small groups written out as room allows."""
    depth = len(shared_words(moves)) + 1
    if isinstance(moves, _Unwritten):
        return list(islice(moves.groups(depth), _MOST_GROUPS))
    groups: dict[Words, list[Words]] = {}
    for words in moves:
        groups.setdefault(words[:depth], []).append(words)
    spare, written_out = ROOM - len(groups), set()
    for size in sorted({len(group) for group in groups.values()}):
        alike = [start for start, group in groups.items() if len(group) == size]
        spare -= (size - 1) * len(alike)
        if spare >= 0 or size == 1:
            written_out.update(alike)
    found: list[MenuItem] = []
    for start, group in groups.items():
        found += map(MenuItem, group) if start in written_out else [MenuItem(shared_words(group), len(group))]
    return found


def numbered(menu: Sequence[MenuItem], labels: Mapping[str, str]) -> dict[int, MenuItem]:
    """The entries by number. If they first differ by a number, that is the one to type: 7 never means `bid 8`."""
    depth = len(shared_words([entry.words for entry in menu])) - (len(menu) == 1)
    shown = ((labels.get(word, word), entry) for entry in menu for word in entry.words[depth:][:1])
    own = {int(word): entry for word, entry in shown if word.isdecimal() and len(word) < 10}
    return own if len(own) == len(menu) else dict(enumerate(menu, 1))
