"""Rule files as text, and places in them."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Source:
    """One file. `text` has only `\\n` line ends and no byte-order mark."""

    path: str
    text: str = field(repr=False)
    named: tuple[str, str] | None = None
    """For a table, what the rules call its file and its sheet."""
    sheets: tuple[str, ...] = ()
    """For a sheet of a workbook, all the workbook's sheets."""
    struck: frozenset[tuple[int, int]] = frozenset()
    """For a sheet, the row and column, from 0, of each cell that is struck through."""

    def line(self, number: int) -> str:
        lines = self.text.split("\n", number)
        return lines[number - 1] if 0 < number <= len(lines) else ""


@dataclass(frozen=True, slots=True)
class Span:
    """Characters `start` up to `end` of a file. Lines and columns count from 1."""

    source: Source
    start: int
    end: int

    @property
    def file(self) -> str:
        return self.source.path

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def first_line(self) -> "Span":
        return Span(self.source, self.start, self.start + len(self.text.partition("\n")[0]))

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"
