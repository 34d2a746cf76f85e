"""Turns the names in a move into the labels that people see, and what people type back into names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from fuzznet_rules.ir.domains import Domain, RowSort, Sort
from fuzznet_rules.ir.moves import MoveKind, Slot
from fuzznet_rules.language.characters import DOUBLE_QUOTES, as_typed
from fuzznet_rules.language.phrases import spoken

_TOKEN = re.compile(r"[\w\u0300-\u036f\u0900-\u0dff]+|[^\s\u200b-\u200f\ufe0f\ufeff]")
_NAME = re.compile(r"[^\s{},]+")
_GAPS = {",", ";", "|"}
_LONGEST = 5_000
_MOST_READINGS = 200


class _Token(NamedTuple):
    key: str
    start: int
    end: int


class _Reading(NamedTuple):
    """A reading of a text up to the token at `end`. Each of `names` stands for the characters between two places."""

    end: int
    names: tuple[tuple[int, int, str], ...] = ()


def _tokens(text: str) -> list[_Token]:
    """The words and signs of a text. Quotation marks make no difference, but for parting two labels."""

    def key(word: str) -> str:
        return '"' if word in DOUBLE_QUOTES else unicodedata.normalize("NFKC", as_typed(word)).casefold()

    return [
        _Token(key(one[0]).replace("\u2019", "'").replace("\u2018", "'"), *one.span()) for one in _TOKEN.finditer(text)
    ]


def _keys(text: str) -> tuple[str, ...]:
    return tuple(one.key for one in _tokens(text) if one.key != '"')


def _parts(domain: Domain) -> list[Domain]:
    if not isinstance(sort := domain.sort, RowSort):
        return [domain]
    return [
        one for part, column in zip(sort.parts, sort.columns, strict=True) for one in _parts(Domain.of(part, column))
    ]


class Labels:
    def __init__(self, kinds: Sequence[MoveKind]) -> None:
        self._kinds: dict[tuple[str, ...], list[MoveKind]] = defaultdict(list)
        for kind in kinds:
            self._kinds[_keys(kind.name)].append(kind)
        self._parts, self._spellings = cache(_parts), cache(self._find_spellings)

    @cached_property
    def _sorts(self) -> list[Sort]:
        slots = (slot for own in self._kinds.values() for kind in own for slot in kind.slots)
        return list({part.sort: 0 for slot in slots for part in self._parts(slot.domain) if part.sort.labels})

    @cached_property
    def by_name(self) -> dict[str, str]:
        return {sort.notation(value): label for sort in self._sorts for value, label in sort.labels.items()}

    def shown(self, move: str) -> str:
        """The move with labels in place of names, in quotes where they would run into each other."""
        name, space, rest = move.partition(" ")
        if not self.by_name or (plain := _NAME.sub(lambda one: self.by_name.get(one[0], one[0]), rest)) == rest:
            return move
        if self.named(f"{name} {plain}") == move or "?" in rest.split():
            return f"{name} {plain}"
        return (
            name
            + space
            + _NAME.sub(lambda one: f'"{self.by_name[one[0]]}"' if one[0] in self.by_name else one[0], rest)
        )

    def _find_spellings(self, domain: Domain) -> tuple[dict[tuple[str, ...], list[int]], int]:
        """The domain's values by each of their spellings, and the most tokens that any spelling has."""
        sort, found = domain.sort, dict[tuple[str, ...], list[int]]()
        for spelling in (
            lambda one: spoken(sort.notation(one)),
            lambda one: sort.codes.get(one, ""),
            sort.words,
            sort.notation,
        ):
            own = defaultdict(list)
            for value in domain.values:
                own[_keys(spelling(value))].append(value)
            found |= own
        return found, max(map(len, found))

    def _value(self, domain: Domain, text: str, tokens: Sequence[_Token], so_far: _Reading) -> Iterator[_Reading]:
        start = so_far.end
        if domain.sort.family != "name":
            end = start + 1 + (start < len(tokens) and tokens[start].key == "-")
            if end <= len(tokens) and (tokens[end - 1].key.isdecimal() or domain.sort.family != "number"):
                yield so_far._replace(end=end)
            return
        (spellings, longest), keys = self._spellings(domain), list[str]()
        is_quoted = start < len(tokens) and tokens[start].key == '"'
        for end in range(start + 1, min(len(tokens), start + 2 * longest + 2) + 1):
            if (key := tokens[end - 1].key) != '"':
                keys.append(key)
            is_closed = key == '"' or not is_quoted
            if keys and is_closed and (values := [0] if keys == ["?"] else spellings.get(tuple(keys))):
                first, last = tokens[start].start, tokens[end - 1].end
                exact = [
                    one
                    for one in values
                    if text[first:last].strip('"') in (domain.sort.notation(one), domain.sort.words(one))
                ]
                if keys == ["?"] and ("?",) not in spellings:
                    yield so_far._replace(end=end)
                elif len(values := exact or spellings[tuple(keys)]) == 1:
                    yield _Reading(end, (*so_far.names, (first, last, domain.sort.notation(values[0]))))
                    if is_quoted and text[first:last].count('"') == 2 and '"' not in domain.sort.words(values[0]):
                        return

    def _sequence(
        self, parts: Sequence[Domain], text: str, tokens: Sequence[_Token], ways: list[_Reading]
    ) -> list[_Reading]:
        for part in parts:
            ways = [
                found
                for way in ways
                for start in _past_gaps(tokens, way)
                for found in self._value(part, text, tokens, start)
            ]
        return ways[:_MOST_READINGS]

    def _slot(self, slot: Slot, text: str, tokens: Sequence[_Token], ways: list[_Reading]) -> list[_Reading]:
        def past(sign: str, ways: list[_Reading]) -> list[_Reading]:
            return [
                one._replace(end=one.end + 1) for one in ways if one.end < len(tokens) and tokens[one.end].key == sign
            ]

        if not slot.subset:
            return self._sequence(self._parts(slot.domain), text, tokens, ways)
        done, ways = past("?", ways), past("{", [start for way in ways for start in _past_gaps(tokens, way)])
        done += past("}", ways)
        while ways := self._sequence(self._parts(slot.domain), text, tokens, ways):
            done += past("}", ways)
            ways = [one for one in ways if one.end < len(tokens) and tokens[one.end].key in _GAPS]
        return done

    def _best(self, kinds: Sequence[MoveKind], text: str, tokens: Sequence[_Token], start: int) -> _Reading:
        """The reading that takes in the most. If there are several, the text is left as it is."""
        found: list[tuple[int, bool, _Reading]] = []
        for kind in kinds:
            ways = [_Reading(start)]
            for number, slot in enumerate(kind.slots, 1):
                ways = self._slot(slot, text, tokens, ways)
                found += ((one.end, number == len(kind.slots), one) for one in ways)
        most = max((one[:2] for one in found), default=None)
        best = {tuple(name for _, _, name in one.names): one for *rank, one in found if tuple(rank) == most}
        return next(iter(best.values())) if len(best) == 1 else _Reading(start)

    def named(self, text: str) -> str:
        """The text with a name for each label, or name with spaces, after a move's name. All else stays as it is."""
        if len(text) > _LONGEST:
            return text
        tokens, at, names = _tokens(text), 0, list[tuple[int, int, str]]()
        while at < len(tokens):
            at, own = self._best(self._kinds.get((tokens[at].key,), ()), text, tokens, at + 1)
            names += own
        for start, end, name in reversed(names):
            text = text[:start] + name + text[end:]
        return text


def _past_gaps(tokens: Sequence[_Token], way: _Reading) -> Iterator[_Reading]:
    """The reading, and the same past a delimiter: a spreadsheet's record may give each argument its own cell."""
    yield way
    if way.end < len(tokens) and tokens[way.end].key in _GAPS:
        yield way._replace(end=way.end + 1)
