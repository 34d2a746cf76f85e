"""Reads the cells of one column as the values of an attribute. Nothing in a cell is dropped in silence."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.characters import as_typed
from fuzznet_rules.language.diagnostics import did_you_mean
from fuzznet_rules.language.files.tables.grid import Row, key, one_line, quoted
from fuzznet_rules.language.files.tables.headings import COUNTS_COPIES, FILE_NAME, Headings, add_line
from fuzznet_rules.language.files.tables.lists import Item, items
from fuzznet_rules.language.files.tables.mistakes import UNSAVED, failed_formula, spoilt
from fuzznet_rules.language.files.tables.naming import plain_name
from fuzznet_rules.language.files.tables.numbers import Amount, amount
from fuzznet_rules.language.files.tables.wanted import Wanted
from fuzznet_rules.language.source import Span

FLAGS = {
    **dict.fromkeys(
        ("true", "yes", "y", "x", "1", "wahr", "vrai", "verdadero", "\u2713", "\u2714", "\u2611", "\u2705"), True
    ),
    **dict.fromkeys(("false", "no", "n", "", "-", "0", "falsch", "faux", "falso", "\u2610"), False),
}
NOTHING = ("", "-", "--", "none")
_FREE = ("free", "nothing", "n/a", "nil")
_PHRASE = re.compile(r"\s(?:or|and|an?|plus|per)\s|[0-9]\s*-\s*[0-9]", re.IGNORECASE)
_MOST_HINTS = 50
_LONGEST_LIST = 200


class BadCell(Exception):
    def __init__(self, message: str, advice: str | None) -> None:
        self.message, self.advice = message, advice


class Place(NamedTuple):
    headings: Headings
    attribute: s.Parameter
    column: int


class Column:
    """Reads the cells of one column. It `counts_copies` if the rules fill a pile by it."""

    def __init__(
        self, place: Place, rows: Sequence[Row], wanted: Wanted, readings: Sequence[s.Reading], *, counts_copies: bool
    ) -> None:
        headings, self._attribute, column = place
        name, self._type, self._wanted = self._attribute.name.text, self._attribute.type, wanted
        self._kind, self._path, self._heading = (
            headings.kind,
            f"{headings.kind.name.text}.{name}",
            headings.heading(column),
        )
        self._is_from_a_sheet, self._point = bool(headings.source.sheets), "," if headings.separator == ";" else "."
        self._counts_copies = counts_copies or any(
            COUNTS_COPIES.fullmatch(key(one)) for one in (name, self._heading) if one != "x"
        )
        own = [one for one in readings if isinstance(one, s.ReadCell) and one.attribute and one.attribute.text == name]
        self._is_text, self._hints = s.is_text(self._type), 0
        self._is_several = self._type.form in ("set", "pile", "list")
        swaps = [one for one in own if isinstance(one.value, s.Template) and not self._is_text and one.cell]
        self._swaps = [(one.cell, one.value.raw) for one in swaps if isinstance(one.value, s.Template)]
        self._told = {key(one.cell): one.value for one in own if one not in swaps}
        self._cells = Counter(row.cell(column) for row in rows)
        self.unit = self._unit() if wanted.can_be_numbers and not self._is_text else None

    def _swapped(self, cell: str) -> str:
        for old, new in self._swaps:
            cell = cell.replace(old, new)
        return cell.strip()

    def _unit(self) -> Amount | None:
        """A number with the unit of the whole column: one that most of its numbers have, or its heading, or money."""
        read = (
            (amount(self._swapped(cell), self._point), count)
            for cell, count in self._cells.items()
            if key(cell) not in self._told
        )
        amounts = [(one, count) for one, count in read if one and (one.value or one.unit)]
        uses = Counter[str]()
        for one, count in amounts:
            uses[one.unit_key] += count
        best = max((one for one, _ in amounts if one.unit), key=lambda one: uses[one.unit_key], default=None)
        is_headed = best and best.unit_key in (
            word.removesuffix("s") for word in re.findall(r"\w+|%", self._heading.casefold())
        )
        return best if best and (best.is_money or is_headed or uses[best.unit_key] > uses[""]) else None

    def unknown_words(self) -> Iterator[str]:
        """The words in the column that stand for no member."""
        for cell in (self._swapped(one) for one in self._cells if key(one) not in self._told):
            if key(cell) in NOTHING or failed_formula(cell):
                continue
            found = self._items(cell) if self._is_several else [Item(cell, self._meaning(cell))]
            yield from (one_line(one.words) for one in found if one.meant is None)

    def value(self, cell: str, span: Span) -> s.Expr | s.Template:
        """The value that the cell stands for. Raises `BadCell`."""
        if self._told and key(cell) in self._told:
            return self._told[key(cell)]
        if why := failed_formula(cell) if self._is_text else spoilt(cell, is_from_a_sheet=self._is_from_a_sheet):
            raise BadCell(why, None) if cell == UNSAVED else self._bad(cell, why)
        if self._is_text:
            return s.Template(span, (cell if FILE_NAME.fullmatch(cell) else cell.replace("\\n", "\n"),))
        text = self._swapped(cell)
        if self._is_several:
            return self._several(cell, text, span)
        if self._wanted.is_flag:
            if (is_so := FLAGS.get(key(text).strip("\ufe0f"))) is None:
                raise self._bad(cell, f"`{one_line(cell)}` should be yes or no")
            return s.Word(span, "true" if is_so else "false")
        if (meant := self._meaning(text)) is not None:
            return self._written(cell, meant, span)
        if key(text) in NOTHING and self._type.form == "optional":
            return s.Word(span, "none")
        if key(text) not in NOTHING[:3]:
            raise self._unknown(cell, text)
        if not self._wanted.can_be_numbers:
            raise self._bad(cell, f"this is empty, and should be `{self._type.values.span.text}`")
        if self._counts_copies and not text:
            raise self._bad(cell, "this is empty, which could mean no copies or one", "1")
        return self._written(cell, 0, span)

    def _meaning(self, words: str) -> object | None:
        if isinstance(told := self._told.get(key(words)), s.Name):
            return told.text
        found = amount(words, self._point) if self._wanted.can_be_numbers else None
        if found and (not found.unit or (self.unit and found.unit_key == self.unit.unit_key)):
            return found.value
        return self._wanted.member(words)

    def _written(self, cell: str, meant: object, span: Span) -> s.Expr:
        if not isinstance(meant, int):
            return s.Name(span, str(meant))
        if (allowed := self._wanted.numbers) is not None and meant not in allowed:
            message = f"`{self._attribute.name.text}` would be {meant}, outside {self._type.values.span.text}"
            if key(cell) in NOTHING:
                raise self._bad(cell, f"this is empty, so {message}")
            wider = f"{min(meant, allowed.start)} to {max(meant, allowed.stop - 1)}"
            raise BadCell(message, f"if the cell is right, write `{wider}` in the rules")
        return s.Number(span, meant) if meant >= 0 else s.Unary(span, "-", s.Number(span, -meant))

    def _items(self, text: str) -> list[Item]:
        typed = "\n".join(
            as_typed(line) if "\u00d7" not in line else line.replace("\u00d7", " x ") for line in text.split("\n")
        )
        return list(items(typed, self._meaning, is_counted=self._type.form != "set"))

    def _several(self, cell: str, text: str, span: Span) -> s.Expr:
        is_empty = self._meaning(text) is None and key(text) in (*NOTHING, "0")
        copies, found = Counter[object](), [] if is_empty and self._type.form != "list" else self._items(text)
        for item in found:
            if item.meant is None:
                raise self._unknown(cell, item.words)
            copies[item.meant] += item.copies
        if self._type.form == "list":
            if not 0 < copies.total() <= _LONGEST_LIST:
                raise self._bad(cell, f"a list should have from 1 to {_LONGEST_LIST} things in it")
            values = tuple(self._written(cell, item.meant, span) for item in found for _ in range(item.copies))
            return s.TableOf(span, tuple(s.Number(span, at) for at in range(1, len(values) + 1)), values)
        members = tuple(self._written(cell, meant, span) for meant, count in copies.items() if count)
        if self._type.form == "pile" and members:
            return s.TableOf(span, members, tuple(s.Number(span, count) for count in copies.values() if count))
        if max(copies.values(), default=0) > 1:
            own, whole = self._type.span, self._kind.span
            line = whole.text[: own.start - whole.start] + "pile" + whole.text[own.start - whole.start + len("set") :]
            message = f"`{one_line(cell)}` has more than one of something, and a set holds each thing once"
            raise BadCell(message, f"to count them, change the line in the rules to `{one_line(line)}`")
        return s.SetOf(span, members)

    def _unknown(self, cell: str, words: str) -> BadCell:
        wanted, shown = self._wanted, one_line(words)[:100]
        if wanted.can_be_numbers:
            if (found := amount(words, self._point)) and found.unit:
                others = f"`{self.unit.unit}`" if self.unit else "none"
                return self._bad(
                    cell, f"`{shown}` has the unit `{found.unit}`, and the rest of its column has {others}"
                )
            if re.fullmatch(r"\D*[0-9]{1,3}[.,][0-9]{3}\D*", words):
                return self._bad(
                    cell, f"`{shown}` could have a decimal point, or be in thousands", re.sub(r"\D", "", words)
                )
            or_member = ", or a member of any kind" if wanted.labels else ""
            return self._bad(cell, f"`{shown}` is not a whole number{or_member}")
        message = f"`{shown}` is not a member of {self._type.values.span.text}"
        self._hints += 1
        close = (
            self._hints < _MOST_HINTS
            and plain_name(words) == words.replace(" ", "_")
            and did_you_mean(words, wanted.labels)
        )
        if self._type.form in ("set", "pile") and "/" not in words and (known := self._known_in(cell)) is not None:
            return self._bad(cell, f"`{one_line(cell)}` is not a plain list of {self._type.values.span.text}", known)
        if not wanted.can_grow:
            return self._bad(cell, message, close.split("`")[1] if close else None)
        advice = f"to make it one, {add_line(f'read new {self._type.values.span.text} from {self._path}')}"
        if "/" in words and self._type.form in ("set", "pile"):
            message = f"`{shown}` could mean both, or a choice between them"
            advice = f"for a choice, which is then a member of its own, {advice.removeprefix('to make it one, ')}"
            advice += f'; or for both, `read "/" in {self._path} as ","`'
        return BadCell(message, f"{close} Or {advice}" if close else advice)

    def _known_in(self, cell: str) -> str | None:
        """What a phrase such as `2 clay or 1 reed` mentions, as a value. None if the cell could be a name."""
        if key(cell) in _FREE:
            return "{}"
        pairs = re.findall(r"(?:([0-9]{1,6})\s*)?([^\W\d]+)", cell) if _PHRASE.search(cell) else []
        found = {meant: count or "1" for count, word in pairs if (meant := self._wanted.member(word)) is not None}
        parts = [f"{meant}: {count}" if self._type.form == "pile" else str(meant) for meant, count in found.items()]
        return "{" + ", ".join(parts) + "}" if parts else None

    def _bad(self, cell: str, message: str, meaning: str | None = None) -> BadCell:
        meaning = meaning or self._sample(cell)
        line = f"read {quoted(cell) if cell else 'blank'} in {self._path} as {meaning}"
        return BadCell(message, f"if it means {meaning}, {add_line(line)}")

    def _sample(self, cell: str) -> str:
        """A value that the cell might stand for."""
        if self._type.form == "list":
            number = self._wanted.numbers.start if self._wanted.numbers else 0
            return f"[{number if self._wanted.can_be_numbers else self._wanted.first}]"
        if self._is_text or self._wanted.is_flag or self._type.form in ("set", "pile"):
            return '""' if self._is_text else "true" if self._wanted.is_flag and self._type.form == "plain" else "{}"
        if not self._wanted.can_be_numbers:
            return "none" if self._type.form == "optional" else self._wanted.first
        digits, allowed = re.search(r"(?<!\w)-?[0-9]{1,15}|[0-9]{1,15}", as_typed(cell)), self._wanted.numbers
        number = (int(digits[0]) if digits else 0) * (-1 if re.fullmatch(r"\(.*\)|.*[0-9]-", cell) else 1)
        return str(number if allowed is None or number in allowed else allowed.start)
