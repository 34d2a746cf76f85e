"""The words that one game's moves are made of, which tell a move in a record from a title, a name or a note."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import cached_property

from fuzznet_rules.game.labels import Labels
from fuzznet_rules.game.notation import UNKNOWN, fold, words_of
from fuzznet_rules.ir.domains import Domain
from fuzznet_rules.ir.moves import MoveKind

_NUMBER = re.compile(r"-?[0-9]{1,18}")


def nearest(word: str, names: Iterable[str]) -> str | None:
    """The name that `word` could be a slip of the fingers for."""
    close = get_close_matches(word[:100], names := list(names), n=1, cutoff=0.7)
    return next(iter(close or (name for name in names if sorted(name) == sorted(word))), None)


class Vocabulary:
    """The words of one game's moves. Without `kinds`, any word may be a move's name or one of its arguments."""

    def __init__(self, kinds: Sequence[MoveKind] = ()) -> None:
        self._domains: list[Domain] = [slot.domain for kind in kinds for slot in kind.slots]
        self._labels = Labels(kinds)
        self.lengths: dict[str, set[int]] = {}
        """How many words can follow each name."""
        for kind in kinds:
            if kind.count:
                self.lengths.setdefault(fold(kind.name), set()).add(len(words_of(kind.notation(kind.base))) - 1)

    @cached_property
    def _values(self) -> set[str]:
        named = {domain for domain in self._domains if domain.sort.family != "number"}
        words = {word for one in named for value in one.values for word in one.sort.notation(value).split()}
        return set(map(fold, words))

    def named(self, line: str) -> str:
        """The line with names in place of any labels, which may hold signs that a record uses for other things."""
        return self._labels.named(line) if self._has_labels and not self.is_move(line) else line

    @cached_property
    def _has_labels(self) -> bool:
        return bool(self._labels.by_name) or any("_" in word for word in self._values)

    def is_name(self, word: str) -> bool:
        return word == UNKNOWN or (fold(word) in self.lengths if self.lengths else word.isidentifier())

    def is_argument(self, word: str) -> bool:
        """Whether a word can be an argument. Any number or set can, so that a wrong one is refused with its move."""
        return word == UNKNOWN or word.startswith("{") or bool(_NUMBER.fullmatch(word)) or fold(word) in self._values

    def is_move(self, text: str) -> bool:
        """Whether the text is exactly one move, in form at least."""
        name, *rest = words_of(text) or [""]
        lengths = self.lengths.get(fold(name), set())
        is_whole = len(rest) in lengths or (rest[-1:] == [UNKNOWN] and len(rest) <= max(lengths, default=0))
        return text == UNKNOWN or (is_whole and all(map(self.is_argument, rest)))

    def starts_like_move(self, text: str) -> bool:
        name, *rest = words_of(fold(text)) or [""]
        meant = nearest(name, self.lengths)
        return meant is not None and len(rest) in self.lengths[meant]

    def resembles_move(self, text: str) -> bool:
        """Whether text could be a move with its name mistyped or left out, a bad argument, or something before it."""
        if not (words := re.findall(r"\{[^{}]*\}|\w+(?:['\u2019]s)?", fold(text))):
            return False
        first, *rest = words
        if (name := nearest(first, self.lengths)) and first.isidentifier() and len(rest) <= max(self.lengths[name]) + 1:
            return True
        has_length = any(len(rest) in lengths for lengths in self.lengths.values())
        if has_length and rest and first.isidentifier() and all(map(self._fits, rest)):
            return True
        if all(map(self._fits, words)) or all(map(self._fits, re.findall(r"\d+|[^\W\d]+", fold(text)) or words)):
            return True
        return any(
            word in self.lengths and (self._fits(after) if after else 0 in self.lengths[word])
            for word, after in zip(words, [*rest, ""], strict=True)
        )

    def _fits(self, word: str) -> bool:
        if _NUMBER.fullmatch(word) and word not in self._values:
            return any(one.sort.family == "number" and one.find(int(word)) >= 0 for one in self._domains)
        return self.is_argument(word)
