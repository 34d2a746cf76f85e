"""Describes positions as JSON. A move leaves most of the table as it was, and most of it looks the same to every
watcher, so each part is written once for each state of what it shows."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from operator import itemgetter

from fuzznet_rules.view.stencils import Filling, Stencil, Values
from fuzznet_rules.view.table.description import Table

_POSITIONS_KEPT, _TEXTS_KEPT = 64, 256


def _forms(stencil: Stencil) -> Iterator[list[Stencil]]:
    if isinstance(stencil, list):
        yield stencil
    for part in stencil.values() if isinstance(stencil, dict) else stencil if isinstance(stencil, list) else ():
        yield from _forms(part)


def _picker(places: set[int]) -> Callable[[Values], object]:
    return itemgetter(*places) if places else lambda _: None


class _Part:
    """A stencil with all that it can read, and its latest texts by that."""

    def __init__(self, stencil: Stencil) -> None:
        forms = list(_forms(stencil))
        runs = (range(one[1], one[1] + one[2]) for one in forms if one[0] == "each")
        self.stencil, self.texts = stencil, dict[object, str]()
        self.cells = _picker({one[1] for one in forms if one[0] == "cell"}.union(*runs))
        self.values = _picker({one[1] for one in forms if one[0] == "value"})
        self.is_personal = any(one[0] in ("among", "you") for one in forms)


class JsonTable:
    def __init__(self, table: Table) -> None:
        whole = dict(table.stencil)
        zones = whole.pop("zones")[1:]
        self._table, self._keys = table, list(whole)
        self._parts = [_Part(one) for one in (*whole.values(), *zones)]
        self._survey = lru_cache(_POSITIONS_KEPT)(table.survey)

    def describe(self, cells: Sequence[int], seat: int, rest: Sequence[int], you: int) -> str:
        """What `Table.describe` gives, written out."""
        values = self._survey(shown := tuple(self._table.pictured(cells, rest, seat)))
        filling, texts = Filling(self._table.stencils, shown, seat, values, you), list[str]()
        for part in self._parts:
            key = part.cells(shown), part.values(values), part.is_personal and (seat, you)
            texts.append(part.texts.pop(key, "") or json.dumps(filling(part.stencil)))
            part.texts[key] = texts[-1]
            if len(part.texts) > _TEXTS_KEPT:
                del part.texts[next(iter(part.texts))]
        zones = ", ".join(one for one in texts[len(self._keys) :] if one != "null")
        others = "".join(f', "{key}": {text}' for key, text in zip(self._keys, texts, strict=False))
        return f'{{"zones": [{zones}]{others}}}'
