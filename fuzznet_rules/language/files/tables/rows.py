"""Sets apart the rows of a table that are no members: titles, banners, totals and the headings again."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.files.tables.grid import Row, key, one_line, quoted
from fuzznet_rules.language.files.tables.headings import Headings, add_line
from fuzznet_rules.language.files.tables.mistakes import Mistakes, failed_formula
from fuzznet_rules.language.files.tables.naming import plain_name

_TOTAL = re.compile(
    r"\W*(?:(?:grand|sub|deck|card)[- ]?)?(?:totals?|totale|totaal|sum|summe|gesamt)"
    r"(?: (?:number )?(?:of |in )?(?:cards|copies|count|deck|all))?\W*"
)
_PART_TOTAL = re.compile(r".*\b(?:sub-?)?total:?|(?:sub-?)?total\b.*")
_DECK_SIZE = re.compile(r"(?:\W|all|cards?|copies|count|deck|size|number|of|in)+")
_AVERAGE = re.compile(r"\W*(?:average|avg|mean|median)\W*")
_DASHES = "-=*~\u2013\u2014\u2500\u2550"
_DECORATED = re.compile(rf"(?:#+\s|//|```|[{_DASHES}_#<>]{{2}}).*|[{_DASHES}] .* [{_DASHES}]|\[.*\]|.*:")
_RULED = re.compile(f"[{_DASHES}_: ]*")
_FIGURE = re.compile(r"[^\w-]*(-?[0-9][0-9,]*(?:\.[0-9]+)?)[^\w]*")


def _figure(cell: str) -> float | None:
    return float(found[1].replace(",", "")) if (found := _FIGURE.fullmatch(cell)) else None


def is_lone(row: Row) -> bool:
    return len(row.cells) - row.cells.count("") == 1


def _adds_up(row: Row, runs: Sequence[Sequence[Row]]) -> bool:
    """Whether one of the row's numbers is the sum of the numbers above it, in one of these runs of rows."""
    for at, figure in enumerate(map(_figure, row.cells)):
        above = ([one for other in run if (one := _figure(other.cell(at)))] for run in runs if figure)
        if any(len(figures) > 1 and abs(sum(figures) - (figure or 0)) < 1e-6 for figures in above):
            return True
    return False


def _is_all_sums(row: Row, above: Sequence[Row]) -> bool:
    """Whether each of the row's numbers is the sum of those above it, in a way that would hardly happen by chance."""
    figures = {at: figure for at, figure in enumerate(map(_figure, row.cells)) if figure}
    sums = (sum(_figure(other.cell(at)) or 0 for other in above) for at in figures)
    lacks_a_cell = any(not cell and all(other.cell(at) for other in above) for at, cell in enumerate(row.cells))
    is_striking = len(above) > 4 or (len(above) > 2 and (len(figures) > 1 or lacks_a_cell))
    return is_striking and bool(figures) and list(sums) == list(figures.values())


class Sieve:
    """Sets apart the rows that are no members. A name that the rules have `mentioned` is a member's. `left_out` says
    why, by the row's number."""

    def __init__(
        self, headings: Headings, readings: Sequence[s.Reading], mentioned: Collection[str], mistakes: Mistakes
    ) -> None:
        self._headings, self._mentioned, self._mistakes = headings, mentioned, mistakes
        told = [(row, one.keeps) for one in readings if isinstance(one, s.ReadRows) for row in one.rows]
        self._told = {row.value if isinstance(row, s.Number) else key(row.raw): keeps for row, keeps in told}
        self.left_out = dict.fromkeys((row.number for row in headings.above), "a title")

    def _is_kept(self, row: Row) -> bool | None:
        """Whether the rules keep the row or leave it out. None if they don't say."""
        marks = (row.number, *map(key, row.cells)) if self._told else ()
        return next((self._told[one] for one in marks if one in self._told), None)

    def under_the_first_headings(self) -> Iterator[Row]:
        """The rows, with their cells in the first headings' order. A later row of headings may have another order."""
        headings, places = self._headings, None
        for row in headings.rows:
            if (is_kept := self._is_kept(row)) is False:
                self.left_out[row.number] = "as the rules say"
            elif not is_kept and (again := headings.repeated_in(row)):
                self.left_out[row.number] = "the headings again"
                places = None if again == list(range(len(again))) else again
            elif not is_kept and "--" in "".join(row.cells) and all(map(_RULED.fullmatch, row.cells)):
                self.left_out[row.number] = "a ruled line"
            else:
                beyond = range(headings.width, len(row.cells)) if headings.separator != "\t" else ()
                for at in filter(row.cell, beyond):
                    advice = "put quotes round a cell that holds a comma"
                    self._mistakes.add(row, at, "this is beyond the last heading", advice)
                yield row._replace(cells=[*map(row.cell, places)]) if places else row

    def without_banners(self, rows: Sequence[Row], names: Sequence[int]) -> Iterator[Row]:
        """The rows that aren't banners. A row with one cell is a banner if it looks like one, or if it opens a section
        and lacks what others have."""
        headings, full = self._headings, [row for row in rows if not is_lone(row)]
        read = zip(headings.columns, headings.kind.attributes, strict=True)
        lacked = [one for at, one in read if len(full) > 1 and all(row.cell(at) for row in full)]
        lacks_a_value = not all(s.is_text(one.type) for one in lacked)
        has_small_letters = any(row.cell(at) != row.cell(at).upper() for row in full for at in names)
        has_gaps = any(is_lone(row) and row.number > above.number + 1 for above, row in pairwise(rows))
        for at, row in enumerate(rows):
            if not is_lone(row) or self._is_kept(row):
                yield row
                continue
            column, text = next((column, cell) for column, cell in enumerate(row.cells) if cell)
            is_above_a_member = at + 1 < len(rows) and not is_lone(rows[at + 1])
            opens_a_section = is_above_a_member and is_lone(rows[0])
            is_after_a_gap = at > 0 and row.number > rows[at - 1].number + 1
            if not _DECORATED.fullmatch(text) and (not full or self._is_a_member_or_a_total(text, column, names)):
                yield row
            elif (
                _DECORATED.fullmatch(text)
                or column not in names
                or (text.isupper() and len(text) > 3 and has_small_letters and is_above_a_member)
                or (lacks_a_value and (opens_a_section or is_after_a_gap))
                or (lacked and opens_a_section and has_gaps)
            ):
                self.left_out[row.number] = "a banner"
            elif lacks_a_value:
                self._ask(row, column, "has nothing else in its row", "a banner")
            else:
                yield row

    def _ask(self, row: Row, column: int, why: str, what: str) -> None:
        text, kind = row.cell(column), self._headings.kind.name.text
        keep, drop = (f"read {kind} {word} {quoted(text)}" for word in ("with", "without"))
        advice = f"if it is {what}, {add_line(drop)}; or to keep it, `{keep}`"
        self._mistakes.add(row, column, f"`{one_line(text)}` {why}", advice)

    def ask_about_struck(self, rows: Sequence[Row], names: Sequence[int]) -> None:
        """Asks about each row whose name is struck through, since the line may cut the card, or only tick it off."""
        column = (names or self._headings.columns or [0])[0]
        for row in rows if (struck := self._headings.source.struck) else ():
            if (row.number - 1, column) in struck and not self._is_kept(row):
                self._ask(row, column, "is struck through", "cut from the game")

    def _is_a_member_or_a_total(self, text: str, column: int, names: Sequence[int]) -> bool:
        if column in names:
            return plain_name(text) in self._mentioned or bool(_TOTAL.fullmatch(key(text)))
        return column in self._headings.columns and (_figure(text) is not None or (not names and column > 0))

    def without_totals(self, rows: Sequence[Row], names: Sequence[int]) -> Iterator[Row]:
        """The rows that aren't totals. A total has numbers and at most one cell of words."""
        kept, section = list[Row](), 0
        for row in rows:
            words = [cell for cell in row.cells if cell and _figure(cell) is None and not _RULED.fullmatch(cell)]
            words = [cell for cell in words if not failed_formula(cell)]
            runs = (kept, kept[section:]) if len(words) < 2 and (not words or "otal" in words[0].lower()) else ()
            if len(words) == 1 and plain_name(words[0]) not in self._mentioned:
                is_total = bool(
                    _TOTAL.fullmatch(label := key(words[0]))
                    or (_PART_TOTAL.fullmatch(label) and _adds_up(row, runs))
                    or (_AVERAGE.fullmatch(label) and row in rows[-3:])
                    or (_DECK_SIZE.fullmatch(label) and _adds_up(row, [kept]))
                )
                if row is rows[-1] and not (is_total or self._is_kept(row)) and _is_all_sums(row, kept):
                    self._ask(row, row.cells.index(words[0]), "has the sums of the rows above it", "a total")
            else:
                is_unnamed = not any(map(row.cell, names)) if names else row is rows[-1] and "" in row.cells
                is_total = not words and is_unnamed and _adds_up(row, runs)
            if is_total and not self._is_kept(row):
                self.left_out[row.number], section = "a total", len(kept)
            else:
                kept.append(row)
                yield row
