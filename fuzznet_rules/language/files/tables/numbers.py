"""Reads a whole number as people type it in a spreadsheet, with any currency sign or unit."""

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

from fuzznet_rules.language.characters import as_typed

_NUMBER = re.compile(
    r"(?P<sign>[-+]?) ?(?P<before>[^-+0-9]*?) ?(?P<inner>[-+]?)"
    r"(?P<digits>[0-9](?:[0-9.,' ]*[0-9])?(?:[eE]\+[0-9]{2})?) ?(?P<after>[^0-9]*)"
)
_FORCED = re.compile(r"""^'|^="?|"$""")
"""What makes a spreadsheet keep digits as text."""
_LARGEST = 10**15


class Amount(NamedTuple):
    value: int
    unit: str
    """The unit as it was typed."""

    @property
    def is_money(self) -> bool:
        return len(self.unit) == 1 and unicodedata.category(self.unit) == "Sc"

    @property
    def unit_key(self) -> str:
        return self.unit.casefold().rstrip(".").removesuffix("s")


def _whole(digits: str, point: str) -> int | None:
    """The whole number that the digits stand for, or None. `point` is the decimal mark that the file's separator
    suggests. Three digits after it might be thousands."""
    if grouped := re.fullmatch(r"([1-9][0-9]{0,2}([.,' ])[0-9]{3}(\2[0-9]{3})*)((?!\2)[.,]00?)?", digits):
        is_doubtful = grouped[2] == point and not (grouped[3] or grouped[4])
        return None if is_doubtful else int(grouped[1].replace(grouped[2], ""))
    if not re.fullmatch(r"[0-9]{1,16}(?:[.,][0-9]{1,15})?(?:[eE]\+[0-9]{2})?", digits):
        return None
    exact = Decimal(digits.replace(",", "."))
    return int(exact) if exact == int(exact) else None


def _is_a_unit(text: str) -> bool:
    is_plain = all(
        unicodedata.category(one) in ("Sc", "So", "Mn") or one.isalpha() or one in " %" for one in text.rstrip(".")
    )
    return is_plain and text.casefold() not in ("k", "m")


def amount(cell: str, point: str) -> Amount | None:
    if cell.isdecimal() and cell.isascii() and len(cell) < 16:
        return Amount(int(cell), "")
    text = _FORCED.sub("", as_typed(cell.replace("\u00d7", "x")))
    if len(text) > 100 or not (found := _NUMBER.fullmatch(text)) or (value := _whole(found["digits"], point)) is None:
        return None
    unit, signs = f"{found['before']} {found['after']}".strip(), found["sign"] + found["inner"]
    read = Amount(-value if signs == "-" else value, unit)
    is_one_sign = len(signs) < 2 and not (found["inner"] and any(map(str.isalpha, found["before"])))
    return read if is_one_sign and _is_a_unit(unit) and value < _LARGEST else None
