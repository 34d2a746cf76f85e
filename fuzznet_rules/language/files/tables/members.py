"""Finds the members of a table: what each is called, and which rows are copies of it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.files.tables.grid import Row, key, one_line, quoted
from fuzznet_rules.language.files.tables.headings import UNKNOWN_NAME, Headings, add_line
from fuzznet_rules.language.files.tables.mistakes import Mistakes, spoilt
from fuzznet_rules.language.files.tables.naming import is_a_name, plain_name
from fuzznet_rules.language.files.tables.rows import Sieve, is_lone
from fuzznet_rules.language.phrases import counted, listed

_MOST_TOLD = 12


class Member(NamedTuple):
    """A member of a table, with a row for each copy. `code` is what a column of codes before the names calls it."""

    label: str
    rows: list[Row]
    code: str = ""


def _label(row: Row, columns: Sequence[int]) -> str:
    return one_line(" ".join(map(row.cell, columns)))


class Roster:
    """A table's members. `names` are the columns that give the labels. With none, the members are numbered."""

    def __init__(
        self, headings: Headings, readings: Sequence[s.Reading], mentioned: Collection[str], mistakes: Mistakes
    ) -> None:
        self._headings, self._mistakes, self._title = headings, mistakes, headings.kind.name.text
        cells = (one for one in readings if isinstance(one, s.ReadCell) and not one.attribute)
        self._renamed = {key(one.cell): one.value.raw for one in cells if isinstance(one.value, s.Template)}
        self._sieve = sieve = Sieve(headings, readings, mentioned, mistakes)
        rows, certain = list(sieve.under_the_first_headings()), headings.names_for_certain()
        guesses = (
            [] if certain is not None else headings.could_be_names([one for one in rows if not is_lone(one)] or rows)
        )
        self.is_certain = certain is not None
        likely = certain or guesses[:1]
        self.rows = list(sieve.without_totals(list(sieve.without_banners(rows, likely)), likely))
        self.names = certain or next(([at] for at in guesses if self._tells_apart([at])), [])
        sieve.ask_about_struck(self.rows, self.names)
        self.members = self._named() if self.names else [Member(str(at), [one]) for at, one in enumerate(self.rows, 1)]

    def _by_label(self, columns: Sequence[int]) -> dict[str, list[Row]]:
        groups = defaultdict(list)
        for row in self.rows:
            groups[key((label := _label(row, columns)).replace("_", " ")) or label].append(row)
        return groups

    def _difference(self, row: Row, first: Row) -> int | None:
        """The first column that is read and in which the two rows aren't alike."""
        return next((at for at in self._headings.columns if key(row.cell(at)) != key(first.cell(at))), None)

    def _tells_apart(self, columns: Sequence[int]) -> bool:
        groups = self._by_label(columns).values()
        is_varied = len(groups) > 1 or len(self.rows) == 1
        return is_varied and all(self._difference(row, first) is None for first, *others in groups for row in others)

    def _named(self) -> list[Member]:
        groups, at, members = self._by_label(self.names), self.names[0], []
        for row in groups.pop("", []):
            advice = f"give it one, or {add_line(f'read {self._title} without row {row.number}')}"
            self._mistakes.add(row, at, "this row has no name", advice)
        codes = self._codes([rows[0] for rows in groups.values()])
        for (first, *others), code in zip(groups.values(), codes, strict=True):
            label = _label(first, self.names)
            for row in others:
                self._check_copy(row, first)
            if self._renamed and key(label) in self._renamed:
                label = one_line(self._renamed[key(label)]) or label
            elif why := spoilt(label, is_from_a_sheet=bool(self._headings.source.sheets)):
                line = f"read {quoted(label)} in {self._title} as {UNKNOWN_NAME}"
                self._mistakes.add(first, at, why, f"type it again as text, or {add_line(line)}")
            members.append(Member(label, [first, *others], code))
        return members

    def _codes(self, rows: Sequence[Row]) -> list[str]:
        unread = (at for at in range(self.names[0]) if at not in self._headings.columns)
        column = next((at for at in unread if any(row.cell(at) for row in rows)), None)
        codes = [] if column is None else [plain_name(row.cell(column)) for row in rows]
        return codes if len({*filter(is_a_name, codes)}) == len(rows) else [""] * len(rows)

    def _check_copy(self, row: Row, first: Row) -> None:
        label, column = _label(row, self.names), self._difference(row, first)
        if column is not None:
            message = f"`{label}` is in row {first.number} too, but differs in {self._headings.column_words(column)}"
            advice = f"rows with one name are copies of one card; if these are not, {add_line(self._other_names)}"
            advice += f"; or rename one; or leave it out, with `read {self._title} without row {row.number}`"
            self._mistakes.add(row, self.names[0], message, advice)
        elif label != _label(first, self.names):
            message = f"`{label}` is in row {first.number} too, written `{_label(first, self.names)}`"
            line = f"read {self._title} without row {row.number}"
            self._mistakes.add(row, self.names[0], message, f"write copies of a card alike, or {add_line(line)}")

    @cached_property
    def _other_names(self) -> str:
        """A line that gives each different row a name of its own."""
        others = (at for at in range(self._headings.width) if at not in self.names)
        if (found := next((at for at in others if self._tells_apart([*self.names, at])), None)) is None:
            return f"read {self._title} without names"
        return (
            f"read {self._title} names from columns {', '.join(map(self._headings.as_written, [*self.names, found]))}"
        )

    def notes(self) -> Iterator[str]:
        """What was made of the table, for its designer to check."""
        columns = listed(map(self._headings.column_words, self.names))
        how = f"named by {columns}" if self.names else "numbered in the order of their rows"
        yield f"{counted(len(self.members), 'member')} of {self._title}, {how}"
        by_reason = defaultdict(list)
        for number, why in sorted(self._sieve.left_out.items()):
            by_reason[why].append(str(number))
        for why, numbers in by_reason.items():
            yield f"left out {'rows' if len(numbers) > 1 else 'row'} {listed(numbers)} ({why})"
        if told := [f"{one.label} \u00d7{len(one.rows)}" for one in self.members if one.rows[1:]]:
            more = [f"{len(told) - _MOST_TOLD} more"] if len(told) > _MOST_TOLD else []
            yield f"a row for each copy of {listed(told[:_MOST_TOLD] + more)}"
