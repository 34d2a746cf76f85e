"""Values that are known before the game starts."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from fuzznet_rules.ir.domains import FLAG, NUMBER, Domain, Sort
from fuzznet_rules.ir.variant import SettingValue
from fuzznet_rules.language.phrases import listed


class Single(NamedTuple):
    value: int
    sort: Sort

    def as_setting(self) -> SettingValue:
        return (
            bool(self.value)
            if self.sort is FLAG
            else self.value
            if self.sort is NUMBER
            else self.sort.notation(self.value)
        )


class Copies(NamedTuple):
    """Each member of a pile, with how many there are of it."""

    counts: tuple[tuple[int, int], ...]
    sort: Sort


Constant: TypeAlias = "Single | Domain | Copies | dict[Single, Constant]"
"""One value, a set, a pile or a table."""
Names: TypeAlias = Mapping[str, Single]
"""The values of a `for each`."""


def constant_words(value: Constant) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{constant_words(key)}: {constant_words(entry)}" for key, entry in value.items())
    if isinstance(value, Single):
        return value.sort.spoken(value.value)
    if isinstance(value, Copies):
        return listed(f"{count} {value.sort.spoken(member)}" for member, count in value.counts)
    return listed(map(value.sort.spoken, value.values))
