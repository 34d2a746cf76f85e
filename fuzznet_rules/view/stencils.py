"""Plain data with blanks, which are filled in from a position. It is how one description serves Python and the browser.

A stencil is JSON. A list is one of the forms that `Filling` has, with its arguments. An object is filled entry by
entry, and anything else stands for itself. `web/table/filling.js` fills the same forms.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import NUMBER, PLAYER, Sort
from fuzznet_rules.ir.expressions import Const, Expr, Load
from fuzznet_rules.ir.faces import Face
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.ir.secrets import ONLOOKER
from fuzznet_rules.ir.statements import Shown, Text
from fuzznet_rules.language.phrases import counted, listed, sentence
from fuzznet_rules.view.words.second_person import as_you

Stencil: TypeAlias = Any
Json: TypeAlias = Any
HELD, PLACE = ["held"], ["place"]
SPECTATOR = -1
"""In place of a seat: somebody who sees only what every seat sees."""


def when(test: Stencil, then: Stencil, otherwise: Stencil = None) -> Stencil:
    return ["if", test, then, otherwise] if isinstance(test, list) else then if test else otherwise


def joined(*parts: Stencil) -> Stencil:
    return (
        ["join", "", *parts]
        if any(isinstance(one, list) for one in parts)
        else "".join(f"{one}" for one in parts if one is not None)
    )


def among(flags: Iterable[bool]) -> Stencil:
    """Whether the watcher is one of these: an onlooker, and then each seat. A `SPECTATOR` is only if every seat is, so
    a secret must hang on this being true, never on its being false."""
    flags = list(flags)
    return flags[0] if len(set(flags)) == 1 else ["among", sum(flag << seat for seat, flag in enumerate(flags))]


class Stencils:
    """Makes stencils, and numbers the values, tables and faces that they refer to."""

    def __init__(self, players: int) -> None:
        self.watchers = range(players + 1)
        self._values: dict[Expr, int] = {}
        self._tables: dict[object, int] = {}
        self._faces: dict[Face, int] = {}
        self.tables: list[Sequence[Json] | Mapping[str, Json]] = []

    def with_values(self, known: Iterable[Expr] = ()) -> "Stencils":
        """For stencils that are filled with values of their own, and share these tables."""
        (other := copy(self))._values = {value: number for number, value in enumerate(known)}
        return other

    @property
    def values(self) -> list[Expr]:
        return list(self._values)

    @property
    def safe_values(self) -> list[Expr]:
        """The values without their faults, to be worked out all at once. They count only where they can't fault."""
        done: dict[Expr, Expr] = {}
        return [build.without_faults(value, done) for value in self._values]

    @property
    def faces(self) -> list[Face]:
        return list(self._faces)

    def face(self, face: Face) -> int:
        return self._faces.setdefault(face, len(self._faces))

    def value(self, value: Expr) -> Stencil:
        if isinstance(value, Const):
            return value.value
        if isinstance(value, Load) and isinstance(value.index, Const) and value not in self._values:
            return ["cell", value.array.base + value.index.value]
        return ["value", self._values.setdefault(value, len(self._values))]

    def seen_by(self, seats: Sequence[Expr]) -> Stencil:
        """Whether the watcher is an onlooker, or a seat whose entry holds."""
        if all(isinstance(one, Const) for one in seats):
            return among([True, *(bool(one.low) for one in seats)])
        return [
            "among",
            self.value(build.total((build.TRUE, *(build.scale(one, 1 << at) for at, one in enumerate(seats, 1))))),
        ]

    def entry(self, table: Sequence[Json] | Mapping[Any, Json], key: Stencil) -> Stencil:
        """The table's entry, or null if it has none."""
        written = {f"{key}": one for key, one in table.items()} if isinstance(table, Mapping) else list(table)
        if not isinstance(key, list):
            return _entry(written, key)
        if (known := tuple(written.items() if isinstance(written, dict) else written)) not in self._tables:
            self._tables[known] = len(self.tables)
            self.tables.append(written)
        return ["entry", self._tables[known], key]

    def words(self, sort: Sort, value: Stencil) -> Stencil:
        if sort is NUMBER or not isinstance(value, list):
            return joined(value) if isinstance(value, list) else sort.spoken(value)
        if sort not in self._tables:
            size = {"flag": 2, "player": len(self.watchers), "none": 1}.get(sort.family, len(sort.names))
            self._tables[sort] = self.entry([sort.spoken(one) for one in range(size)], value)[1]
        return ["entry", self._tables[sort], value]

    def _shown(self, part: str | Shown) -> Stencil:
        if isinstance(part, str):
            return part
        items = [when(self.value(present), self.words(part.sort, self.value(item))) for present, item in part.items]
        return items[0] if [one for one, _ in part.items] == [build.TRUE] else ["listed", *items]

    def text(self, text: Text) -> Stencil:
        return joined(*map(self._shown, text))

    def addressed(self, text: Text) -> Stencil:
        """The text, with `you` for the watcher's own seat if the filling asks for that."""
        starts = [at for at, part in enumerate(text) if isinstance(part, Shown) and part.sort is PLAYER]
        parts = [self.text(text[: starts[0] if starts else None])]
        for start, end in zip(starts, [*starts[1:], len(text)], strict=False):
            is_you = ["is", self._shown(text[start]), ["entry", self.words(PLAYER, PLACE)[1], ["you"]]]
            parts.append(
                when(is_you, self.text(as_you(text[:start], text[start + 1 : end])), self.text(text[start:end]))
            )
        return joined(*parts)


def _entry(table: Sequence[Json] | Mapping[str, Json], key: Json) -> Json:
    return table.get(f"{key}") if isinstance(table, Mapping) else table[key] if 0 <= key < len(table) else None


class Values(Protocol):
    def __getitem__(self, number: int, /) -> Json: ...


@dataclass(frozen=True)
class AsNeeded:
    """Values that are worked out only when a stencil comes to them, with their faults."""

    values: Sequence[Expr]
    cells: Sequence[int]

    def __getitem__(self, number: int) -> int:
        return evaluate(self.values[number], self.cells)


class Filling:
    """Fills stencils for one watcher. The seat that is `you`, if any, is spoken to."""

    def __init__(
        self, stencils: Stencils, cells: Sequence[int], seat: int = ONLOOKER, values: Values = (), you: int = ONLOOKER
    ) -> None:
        self._tables, self._cells, self._values, self._you = stencils.tables, cells, values, you
        self._bits = (1 << len(stencils.watchers)) - 2 if seat == SPECTATOR else 1 << seat
        self._place = self._held = 0

    def __call__(self, stencil: Stencil) -> Json:
        if isinstance(stencil, dict):
            return {key: self(one) for key, one in stencil.items()}
        if not isinstance(stencil, list):
            return stencil
        form, *parts = stencil
        match form:
            case "cell":
                return int(self._cells[parts[0]])
            case "value":
                return self._values[parts[0]]
            case "if":
                return self(parts[1] if self(parts[0]) else parts[2])
            case "is":
                return self(parts[0]) == self(parts[1])
            case "among":
                return self(parts[0]) & self._bits == self._bits
            case "entry":
                return _entry(self._tables[parts[0]], self(parts[1]))
            case "join":
                return parts[0].join(f"{one}" for one in self._all(parts[1:]))
            case "all":
                return list(self._all(parts))
            case "each":
                return list(self._each(*parts))
            case "place" | "held" | "you":
                return {"place": self._place, "held": self._held, "you": self._you or -1}[form]
            case "sum":
                return sum(self._all(parts))
            case "listed":
                return listed(self._all(parts))
            case "counted":
                return counted(self(parts[0]), parts[1])
            case "sentence":
                return sentence(self(parts[0]))
        raise ValueError(form)

    def _all(self, parts: Iterable[Stencil]) -> Iterator[Json]:
        """Each part that isn't null, and the items of each that is a list."""
        for found in map(self, parts):
            yield from found if isinstance(found, list) else () if found is None else (found,)

    def _each(self, first: int, count: int, body: Stencil) -> Iterator[Json]:
        """The body for each of a run of cells that isn't 0, with its `place` in the run and what is `held` there."""
        for place, held in enumerate(self._cells[first : first + count]):
            if held:
                self._place, self._held = place, int(held)
                yield from self._all([body])
