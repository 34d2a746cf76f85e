"""Writes the IR's sorts, domains and texts as JSON, for the scripts that put a game into words."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import NUMBER, Domain, RowSort, Sort
from fuzznet_rules.ir.expressions import Const, Expr
from fuzznet_rules.ir.statements import Text

Json: TypeAlias = Any


class Blanks:
    """Numbers the values that the compiled rules are to work out. A constant is written as itself, and any other value
    as its number in brackets."""

    def __init__(self, known: Iterable[Expr] = ()) -> None:
        self._numbers = {value: number for number, value in enumerate(known)}

    def __call__(self, value: Expr) -> Json:
        return value.value if isinstance(value, Const) else [self._numbers.setdefault(value, len(self._numbers))]

    @property
    def values(self) -> list[Expr]:
        """The numbered values, without their faults. They are asked for only where they can't fault."""
        done: dict[Expr, Expr] = {}
        return [build.without_faults(value, done) for value in self._numbers]


class Sorts:
    """Numbers sorts and writes them as JSON. `written` lists those that have been asked for."""

    def __init__(self, players: int) -> None:
        self._players, self._numbers = players, dict[Sort, int]()
        self.written: list[Json] = []

    def __call__(self, sort: Sort) -> int:
        if sort not in self._numbers:
            self._numbers[sort] = len(self.written)
            self.written.append(entry := dict[str, Json](family=sort.family))
            size = {"flag": 2, "player": self._players + 1, "none": 1}.get(sort.family, len(sort.names))
            if sort is not NUMBER:
                entry["words"] = [sort.spoken(value) for value in range(size)]
                entry["notation"] = [sort.notation(value) for value in range(size)]
            if isinstance(sort, RowSort):
                names = [sort.keys.sort.spoken(key) for key in sort.keys.values] if sort.keys else sort.fields
                entry |= {"parts": [*map(self, sort.parts)], "rows": sort.rows, "isOrdering": bool(sort.keys)}
                entry["names"] = [name.replace("_", " ") for name in names]
        return self._numbers[sort]

    def domain(self, domain: Domain) -> Json:
        values = (
            {"low": domain.low, "count": len(domain)}
            if domain.gapless
            else {"values": domain.values, "count": len(domain)}
        )
        return {"sort": self(domain.sort), **values}

    def text(self, text: Text, blanks: Blanks) -> Json:
        return [
            part
            if isinstance(part, str)
            else {"sort": self(part.sort), "items": [[blanks(present), blanks(item)] for present, item in part.items]}
            for part in text
        ]
