"""Describes positions as JSON. A move leaves most of the table as it was, and most of it looks the same to every
watcher, so each part is written once for each state of what it shows."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from fuzznet_rules.view.stencils import Filling, Stencil, Values
from fuzznet_rules.view.table.description import Table

_POSITIONS_KEPT, _TEXTS_KEPT, _FEW_FORMS = 64, 256, 100


def _forms(stencil: Stencil) -> Iterator[list[Stencil]]:
    if isinstance(stencil, list):
        yield stencil
    for part in stencil.values() if isinstance(stencil, dict) else stencil if isinstance(stencil, list) else ():
        yield from _forms(part)


def _is_list(stencil: Stencil) -> bool:
    return isinstance(stencil, list) and stencil[0] == "all"


def _runs(stencil: Stencil) -> list[Stencil]:
    return [run for one in stencil[1:] for run in _runs(one)] if _is_list(stencil) else [stencil]


def _is_costly(stencil: Stencil) -> bool:
    forms = [one[0] for one in _forms(stencil)]
    return "each" in forms or len(forms) > _FEW_FORMS


def _pieces(stencil: Stencil) -> Iterator[Stencil]:
    """A list's costly runs one by one, and the cheap ones between them together, since a look-up has its cost too."""
    for is_costly, group in groupby(_runs(stencil), _is_costly):
        runs = list(group)
        yield from runs if is_costly else [["all", *runs]]


def _picker(places: set[int]) -> Callable[[Values], object]:
    return itemgetter(*places) if places else lambda _: None


class _Part:
    """A run of a list's items, with all that it can read, and its latest texts by that."""

    def __init__(self, stencil: Stencil) -> None:
        forms = list(_forms(stencil))
        spans = (range(one[1], one[1] + one[2]) for one in forms if one[0] == "each")
        self._stencil, self._texts = ["all", stencil], dict[object, str]()
        self._cells = _picker({one[1] for one in forms if one[0] == "cell"}.union(*spans))
        self._values = _picker({one[1] for one in forms if one[0] == "value"})
        self._is_personal = any(one[0] in ("among", "you") for one in forms)

    def text(self, filling: Filling, cells: Sequence[int], values: Values, watcher: object) -> str:
        key = self._cells(cells), self._values(values), self._is_personal and watcher
        if (text := self._texts.pop(key, None)) is None:
            text = json.dumps(filling(self._stencil))[1:-1]
        self._texts[key] = text
        if len(self._texts) > _TEXTS_KEPT:
            del self._texts[next(iter(self._texts))]
        return text


class JsonTable:
    def __init__(self, table: Table) -> None:
        self._table, self._survey = table, lru_cache(_POSITIONS_KEPT)(table.survey)
        self._lists = {key: [*map(_Part, _pieces(one))] for key, one in table.stencil.items() if _is_list(one)}
        self._others = _Part({key: one for key, one in table.stencil.items() if not _is_list(one)})

    def describe(self, cells: Sequence[int], seat: int, rest: Sequence[int], you: int) -> str:
        """What `Table.describe` gives, written out."""
        values = self._survey(shown := tuple(self._table.pictured(cells, rest, seat)))
        asked = Filling(self._table.stencils, shown, seat, values, you), shown, values, (seat, you)
        lists = (
            f', "{key}": [{", ".join(text for one in parts if (text := one.text(*asked)))}]'
            for key, parts in self._lists.items()
        )
        return f"{self._others.text(*asked).removesuffix('}')}{''.join(lists)}}}"
