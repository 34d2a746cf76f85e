"""Describes one position to many watchers, as JSON. What all of them see alike is worked out and written once."""

import json
from collections.abc import Sequence
from functools import lru_cache

from fuzznet_rules.view.stencils import Filling, Stencil
from fuzznet_rules.view.table.description import Table

_POSITIONS_KEPT = 64


def _is_personal(stencil: Stencil) -> bool:
    if isinstance(stencil, dict):
        return any(map(_is_personal, stencil.values()))
    return isinstance(stencil, list) and (stencil[0] in ("among", "you") or any(map(_is_personal, stencil[1:])))


class JsonTable:
    def __init__(self, table: Table) -> None:
        whole = dict(table.stencil)
        zones = whole.pop("zones")[1:]
        self._table, self._keys = table, list(whole)
        self._parts = [(one, _is_personal(one)) for one in (*whole.values(), *zones)]
        survey = table.survey
        self._known = lru_cache(_POSITIONS_KEPT)(lambda cells: (survey(cells), dict[int, str]()))

    def describe(self, cells: Sequence[int], seat: int, rest: Sequence[int], you: int) -> str:
        """What `Table.describe` gives, written out."""
        values, shared = self._known(shown := tuple(self._table.pictured(cells, rest, seat)))
        filling, texts = Filling(self._table.stencils, shown, seat, values, you), list[str]()
        for at, (stencil, is_personal) in enumerate(self._parts):
            texts.append(shared.get(at) or json.dumps(filling(stencil)))
            if not is_personal:
                shared[at] = texts[-1]
        zones = ", ".join(one for one in texts[len(self._keys) :] if one != "null")
        others = "".join(f', "{key}": {text}' for key, text in zip(self._keys, texts, strict=False))
        return f'{{"zones": [{zones}]{others}}}'
