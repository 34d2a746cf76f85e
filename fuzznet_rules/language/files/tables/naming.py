"""Gives each member of a table a name in the rules. People see its label, which is the cell as it was typed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Sequence

from fuzznet_rules.language import limits
from fuzznet_rules.language.parsing.driver import RESERVED

_FILLERS = {"sign", "mark", "suit", "hyphen"}
_LONGEST = limits.NAME_LENGTH


def plain_name(label: str) -> str:
    """The label as a name: `King's Guard` as `Kings_Guard`."""
    if label.isascii():
        return "_".join(re.findall("[a-zA-Z0-9]+", label.replace("'", "")))
    kept = (one if f"a{one}".isidentifier() else " " for one in re.sub("['\u2019]", "", label))
    return "_".join("".join(kept).replace("_", " ").split())


def _spelt_name(label: str) -> str:
    """The label as a name with its signs spelt out: `Jab+` as `Jab_plus`."""

    def spelt(sign: str) -> str:
        words = plain_name(unicodedata.name(sign, "")).lower().split("_")
        return f" {' '.join(word for word in words if word not in _FILLERS)} "

    return plain_name("".join(one if f"a{one}".isidentifier() or one.isspace() else spelt(one) for one in label))


def is_a_name(text: str) -> bool:
    return text.isidentifier() and text not in RESERVED and len(text) <= _LONGEST


def wished_names(labels: Sequence[str]) -> list[str]:
    """The name that each label wishes for. Signs are spelt out only where they are all that tells two labels apart."""
    plain = [plain_name(label) for label in labels]
    uses = Counter(name.casefold() for name in plain)
    return [
        name if name and uses[name.casefold()] == 1 else _spelt_name(one)
        for one, name in zip(labels, plain, strict=True)
    ]


def given_names(kind: str, wishes: Sequence[str], taken: Container[str]) -> list[str]:
    """A name for each wish. One that can't be a name, or that is `taken`, gets the name of the kind in front of it."""
    granted = {
        wish.casefold(): at for at, wish in reversed(list(enumerate(wishes))) if is_a_name(wish) and wish not in taken
    }
    names, used = list[str](), set(granted)
    for at, wish in enumerate(wishes):
        name, stem, number = wish, f"{kind}_{wish}".rstrip("_")[: _LONGEST - 10], 1
        if granted.get(wish.casefold()) != at:
            name = stem
            while name.casefold() in used or name in taken:
                name = f"{stem}_{(number := number + 1)}"
            used.add(name.casefold())
        names.append(name)
    return names
