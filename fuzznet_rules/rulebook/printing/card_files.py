"""Makes the files of `fuzznet cards`: a PDF, a PNG of each different side, and sheets for Tabletop Simulator."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path

from fuzznet_rules.rulebook.printing import tabletop_simulator
from fuzznet_rules.rulebook.printing.decks import Deck, Side
from fuzznet_rules.rulebook.printing.paper import Box, Page, Paper
from fuzznet_rules.rulebook.printing.press import INCH, Press

PDF, PICTURES, SIMULATOR = "cards.pdf", "png", "tabletop-simulator"
_LONGEST_NAME = 48
_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d")
"""Windows has no files of these names."""


class Files(Mapping[str, bytes]):
    """Files by path, which wait in a scratch folder since together they may be too large for memory."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._paths = folder, dict[str, Path]()

    def add(self, name: str, data: bytes) -> Path:
        self._paths[name] = path = self._folder / f"{len(self._paths)}"
        path.write_bytes(data)
        return path

    def __getitem__(self, name: str) -> bytes:
        return self._paths[name].read_bytes()

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


def _file_name(words: str, otherwise: str, taken: set[str]) -> str:
    """A name that any system takes, and that differs from those `taken` even where case doesn't count."""
    letters = unicodedata.normalize("NFKC", re.sub("['\u2019]", "", words).casefold())
    kept = "".join(one if unicodedata.category(one)[0] in "LMN" else " " for one in letters)
    stem = "-".join(kept.split())[:_LONGEST_NAME].rstrip("-") or otherwise
    numbered = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    taken.add(name := next(one for one in numbered if one not in taken and not _DEVICES.fullmatch(one)))
    return name


def _alone(press: Press, side: Side, dpi: int) -> Page:
    """A page that is just the side, in a whole number of pixels so that no edge is faint."""
    width, height = (round(one / INCH * dpi) * INCH / dpi for one in side.size)
    page = Page(press, Paper("", width, height))
    page.fill(Box(0, 0, width, height).grown(1), side.colour)
    page.picture(side.svg(), Box(0, 0, width, height), side.name)
    return page


def _add_pictures(files: Files, press: Press, deck: Deck, folder: str, dpi: int) -> dict[Side, Path]:
    taken: set[str] = set()
    sides = list(dict.fromkeys([*(card.back for card in deck.cards), *(card.front for card in deck.cards)]))
    pngs = press.pngs([_alone(press, side, dpi).data for side in sides], dpi)
    return {
        side: files.add(f"{PICTURES}/{folder}/{_file_name(side.name, 'card', taken)}.png", png)
        for side, png in zip(sides, pngs, strict=True)
    }


def _add_sheets(files: Files, deck: Deck, name: str, pngs: Mapping[Side, Path]) -> Iterator[dict[str, object]]:
    """Adds a deck's sheets, and gives what the program asks about each."""
    backs: dict[Side, str] = {}
    for number, sheet in enumerate(tabletop_simulator.sheets(deck, pngs.__getitem__), 1):
        data, suffix = tabletop_simulator.grid_picture(sheet, [one.front for one in sheet.cards], pngs.__getitem__)
        files.add(f"{SIMULATOR}/{(face := f'{name}/faces-{number}.{suffix}')}", data)
        if sheet.has_unique_backs:
            data, suffix = tabletop_simulator.grid_picture(sheet, [one.back for one in sheet.cards], pngs.__getitem__)
            files.add(f"{SIMULATOR}/{(back := f'{name}/backs-{number}.{suffix}')}", data)
        elif not (back := backs.get(side := sheet.cards[0].back, "")):
            backs[side] = back = f"{name}/back-{number}.png" if backs else f"{name}/back.png"
            files.add(f"{SIMULATOR}/{back}", pngs[side].read_bytes())
        grid = {"width": sheet.columns, "height": sheet.rows, "number": len(sheet.cards)}
        yield {"deck": deck.title, "face": face, "back": back, "unique_backs": sheet.has_unique_backs, **grid}


def card_files(folder: Path, press: Press, decks: Sequence[Deck], pages: Sequence[Page], title: str, dpi: int) -> Files:
    """All the files, kept in that scratch folder. `pages` are those of the PDF."""
    files, taken, notes = Files(folder), set[str](), list[dict[str, object]]()
    files.add(PDF, press.pdf("sheets.typ", {"title": title, "sheets": [page.data for page in pages]}))
    for deck in decks:
        name = _file_name(deck.title, "deck", taken)
        notes += _add_sheets(files, deck, name, _add_pictures(files, press, deck, name, dpi))
    files.add(f"{SIMULATOR}/sheets.json", f"{json.dumps(notes, indent=2)}\n".encode())
    return files
