"""Says when some seat sees a position of one version differently from a position of the other."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, TypeAlias

from fuzznet_rules.game.positions import Playable
from fuzznet_rules.ir.expressions import Array
from fuzznet_rules.ir.program import Program
from fuzznet_rules.ir.secrets import Veil
from fuzznet_rules.language.phrases import listed
from fuzznet_rules.view.table.plain_data import shown_data, state_data

Contrast: TypeAlias = tuple[Literal["secrets", "state", "ending"], str, str]
"""What differs, and what each version does."""
_SEEN_BY = {"all": "everybody", "owner": "its owner alone", "others": "all but its owner", "nobody": "nobody"}
_VEILS = {Veil.NOTHING: "all", Veil.ARGUMENTS: "only the name", Veil.ALL: "nothing"}
_UNSEEN = object()


def _state(program: Program) -> dict[str, Array]:
    return {one.name: one for one in program.arrays if one.role == "state"}


def _meaning(array: Array) -> object:
    """A key that is equal for arrays whose equal cells read the same."""
    sorts = [(one.sort.family, tuple(one.sort.names)) for one in (array.domain, *array.axes)]
    return array.shape, array.seen_by, sorts, [tuple(axis.values) for axis in array.axes]


def _told(value: object) -> str:
    if isinstance(value, list):
        return "{" + ", ".join(map(_told, value)) + "}"
    if isinstance(value, dict):
        return ", ".join(f"{_told(key)}: {_told(one)}" for key, one in value.items())
    return str(value).lower() if isinstance(value, bool) or value is None else str(value)


def _entries(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict):
        yield name, value
        return
    for key, one in value.items():
        yield from _entries(f"{name}[{_told(key)}]", one)


class _Seen:
    """What the seats see in one version."""

    def __init__(self, playable: Playable) -> None:
        self.playable, self.program, secrets = playable, playable.program, playable.program.secrets
        self._shown = [*filter(None, [secrets.revealed]), *(one.array for one in secrets.showings)] if secrets else []

    def entries(self, seat: int, cells: Sequence[int]) -> dict[str, Any]:
        state = state_data(self.program, seat, cells)
        return dict(entry for name, value in state.items() for entry in _entries(name, value))

    @cached_property
    def at_first(self) -> list[dict[str, Any]]:
        return [self.entries(seat, self.program.initial) for seat in range(1, self.program.players + 1)]

    def ending(self, cells: Sequence[int]) -> str:
        ending = self.playable.view.ending(cells)
        return f"ends by the rule `{ending.name}`" if ending else "has not triggered the end"

    def seating(self, cells: Sequence[int]) -> str:
        told = self.playable.view.seating(cells)
        return f"says that {listed(told)}" if told else "has play go plainly round the table"

    def secrets(self, cells: Sequence[int]) -> Iterator[tuple[Veil, list[str], list[int]]]:
        """For each seat: how much it saw of the last move, what it has been shown since, and whose scores it can't
        tell."""
        is_shown, seats = any(any(cells[array.cells]) for array in self._shown), range(1, self.program.players + 1)
        for seat in seats:
            view, shown = self.playable.view_of(seat), shown_data(self.program, seat, cells) if is_shown else []
            unknown = [other for other in seats if not view.sees_score(other, cells)]
            yield view.veil(cells), sorted(_told(one) for _, one in shown), unknown


class Sights:
    """Compares what the seats see in two versions. State is matched by name. What only one version has is a difference
    once a seat sees it change."""

    def __init__(self, old: Playable, new: Playable) -> None:
        self._old, self._new = _Seen(old), _Seen(new)
        self._before, self._after = before, after = _state(old.program), _state(new.program)
        self._are_alike = all(_meaning(before[name]) == _meaning(after[name]) for name in before.keys() & after.keys())
        sizes = [{pile.loose.name: pile.held for pile in one.program.piles} for one in (old, new)]
        self._hidden_sizes = [{name for name, held in own.items() if held.seen_by != "all"} for own in sizes]
        was, now = (
            {name: one for name, one in own.items() if one.seen_by != "nobody"}
            | {one.name: one for one in held.values() if one.seen_by != "nobody"}
            for own, held in zip((before, after), sizes, strict=True)
        )
        self._in_both = [(was[name].cells, now[name].cells) for name in was if name in now]
        self._in_one = [[own[name] for name in own if name not in other] for own, other in ((was, now), (now, was))]

    def declared(self) -> Contrast | None:
        for name, old in self._before.items():
            if old.shape != "order" and old.seen_by != (seen_by := self._after.get(name, old).seen_by):
                return "secrets", f"has `{name}` seen by {_SEEN_BY[old.seen_by]}", f"has it seen by {_SEEN_BY[seen_by]}"
        for name in sorted((self._hidden_sizes[0] ^ self._hidden_sizes[1]) & self._before.keys() & self._after.keys()):
            was, now = ("hidden" if name in own else "seen by everybody" for own in self._hidden_sizes)
            return "secrets", f"has the size of `{name}` {was}", f"has it {now}"
        return None

    def contrast(self, old: Sequence[int], new: Sequence[int]) -> Contrast | None:
        has_secrets = self._old.program.secrets or self._new.program.secrets
        if has_secrets and (found := self._contrast_secrets(old, new)):
            return found
        if not self._surely_look_alike(old, new) and (found := self._contrast_state(old, new)):
            return found
        if (was := self._old.ending(old)) != (now := self._new.ending(new)):
            return "ending", was, now
        if (was := self._old.seating(old)) != (now := self._new.seating(new)):
            return "state", was, now
        return None

    def _surely_look_alike(self, old: Sequence[int], new: Sequence[int]) -> bool:
        """Whether the cells alone show that the positions look alike, which is far quicker than reading each seat's."""
        alone = ((cells, one) for cells, arrays in zip((old, new), self._in_one, strict=True) for one in arrays)
        return (
            self._are_alike
            and all(old[was] == new[now] for was, now in self._in_both)
            and all(tuple(cells[one.cells]) == one.initial for cells, one in alone)
        )

    def _contrast_state(self, old: Sequence[int], new: Sequence[int]) -> Contrast | None:
        for at in range(self._old.program.players):
            was, now = self._old.entries(at + 1, old), self._new.entries(at + 1, new)
            for name in was | now:
                before, after = was.get(name, _UNSEEN), now.get(name, _UNSEEN)
                is_idle = (before is _UNSEEN and after == self._new.at_first[at].get(name)) or (
                    after is _UNSEEN and before == self._old.at_first[at].get(name)
                )
                if before != after and not is_idle:
                    old_words, new_words = (
                        f"shows seat {at + 1} no `{name}`"
                        if one is _UNSEEN
                        else f"shows seat {at + 1} `{name}` as {_told(one)}"
                        for one in (before, after)
                    )
                    return "state", old_words, new_words
        return None

    def _contrast_secrets(self, old: Sequence[int], new: Sequence[int]) -> Contrast | None:
        pairs = zip(self._old.secrets(old), self._new.secrets(new), strict=True)
        for seat, ((veil, shown, unknown), (new_veil, newly_shown, newly_unknown)) in enumerate(pairs, 1):
            if veil != new_veil:
                was, now = (f"lets seat {seat} see {_VEILS[one]} of the last move" for one in (veil, new_veil))
                return "secrets", was, now
            if shown != newly_shown:
                return "secrets", f"shows seat {seat} {listed(shown)}", f"shows seat {seat} {listed(newly_shown)}"
            if other := min(set(unknown) ^ set(newly_unknown), default=0):
                was, now = (
                    f"{'hides' if other in one else 'shows'} seat {other}'s score {'from' if other in one else 'to'} "
                    f"seat {seat}"
                    for one in (unknown, newly_unknown)
                )
                return "secrets", was, now
        return None
