"""Runs Typst, which the extra `print` installs, and is its only importer. Each drawing and each photograph is one file
in a scratch folder, so it is read and embedded once however often it is shown."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from io import BytesIO
from math import ceil
from pathlib import Path
from typing import Any, TypeVar
from xml.etree import ElementTree

from PIL import Image

from fuzznet_rules.language.characters import describe, spelled_throughout
from fuzznet_rules.language.diagnostics import Diagnostic, error
from fuzznet_rules.leftovers import scratch_folder
from fuzznet_rules.rulebook.drawing.art_shelf import ArtShelf
from fuzznet_rules.rulebook.printing.styles import with_style
from fuzznet_rules.rulebook.templating import asset

_Given = TypeVar("_Given")
_Made = TypeVar("_Made")
INCH, USUAL_DPI = 25.4, 300
_TEMPLATES = ("rulebook.typ", "sheets.typ")
_ART = re.compile(r'(?<=href=")assets/art/[0-9a-f]+\.[a-z]+(?=")')
_PIXELS_AT_ONCE, _PAGES_AT_ONCE = 3_000_000, 4
"""Typst keeps what it decoded for its last ten runs, so short runs keep its memory small."""
_MOST_THREADS, _LONGEST_RENDERED = 4, 4000
_PNG = b"\x89PNG"
_MOST_COLOURS = 2**14
"""A picture with more colours than this is taken for a photograph."""


def can_print() -> bool:
    return find_spec("typst") is not None


@cache
def _fonts() -> Any:
    import typst

    return typst.Fonts()


def side_by_side(make: Callable[[_Given], _Made], given: Iterable[_Given]) -> Iterator[_Made]:
    """`map` on several cores, which Typst and Pillow can use from threads."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        yield from pool.map(make, given)


def is_photograph(image: Image.Image) -> bool:
    return image.mode == "RGB" and image.getcolors(_MOST_COLOURS) is None


def _reduced(data: bytes, pixels: int) -> bytes:
    """A picture whose shorter side has about that many pixels at most. A photograph becomes a JPEG, which a PDF holds
    without decoding it."""
    with Image.open(BytesIO(data)) as image:
        is_jpeg, scale = image.format == "JPEG", pixels / min(image.size)
        if is_jpeg and scale > 0.8:
            return data
        if scale < 0.8:
            image.thumbnail((ceil(image.width * scale), ceil(image.height * scale)), Image.Resampling.HAMMING, 1)
        kind = "jpeg" if is_jpeg or is_photograph(image) else "png"
        image.save(written := BytesIO(), kind, quality=90, compress_level=1, icc_profile=image.info.get("icc_profile"))
        return written.getvalue()


class Press:
    """`what` names the thing that is printed, for messages."""

    def __init__(self, folder: Path, art: ArtShelf, what: str, dpi: int) -> None:
        self._folder, self._art, self._what, self._dpi = folder, art, what, max(dpi, USUAL_DPI)
        self._names: dict[str, str] = {}
        self._unwritten: dict[str, str] = {}
        self._pixels: dict[str, int] = {}
        self._photographs: dict[str, str] = {}
        self._letters: set[str] = set()
        for name in _TEMPLATES:
            (folder / name).write_text(asset(name), encoding="utf-8")

    def picture(self, svg: str, width: float, height: float) -> str:
        """The file by which Typst knows a drawing, which is to be printed at that size in millimetres."""
        if svg not in self._names:
            self._names[svg] = name = f"{len(self._names)}.svg"
            self._unwritten[name] = svg
            self._letters.update(re.sub("<[^>]*>", "", svg))
        for address in _ART.findall(svg):
            self._pixels[address] = max(self._pixels.get(address, 1), ceil(min(width, height) / INCH * self._dpi))
        return self._names[svg]

    def _rendered(self, address: str, svg: bytes) -> bytes:
        """As a PNG. In a PDF, Typst sets the letters of an SVG that is inside another with the outer one's fonts, and
        so they come out as other letters."""
        (self._folder / (name := Path(address).name)).write_bytes(svg)
        page = f'#set page(width: auto, height: auto, margin: 0pt, fill: none)\n#image("{name}", width: 1in)'
        (self._folder / f"{name}.typ").write_text(page, encoding="utf-8")
        _, _, width, height = map(float, ElementTree.fromstring(svg).attrib["viewBox"].replace(",", " ").split())
        across = min(self._pixels[address], _LONGEST_RENDERED * min(width, height) / max(width, height))
        return bytes(self._set(f"{name}.typ", {}, format="png", ppi=max(across * max(width / height, 1), 1)))

    def _write_photograph(self, address: str, data: bytes) -> str:
        data = _reduced(self._rendered(address, data) if address.endswith(".svg") else data, self._pixels[address])
        name = f"{Path(address).stem}.{'png' if data.startswith(_PNG) else 'jpeg'}"
        (self._folder / name).write_bytes(data)
        return name

    def _write_pictures(self) -> None:
        files = self._art.files()
        unwritten = (one for one in self._pixels if one not in self._photographs)
        new = [one for one in unwritten if not one.endswith(".svg") or b"<text" in files[one]]
        self._photographs.update(
            zip(new, side_by_side(lambda one: self._write_photograph(one, files[one]), new), strict=True)
        )

        def linked(found: re.Match[str]) -> str:
            # Typst follows no link from one SVG to another, so those are written in.
            return self._photographs.get(found[0]) or self._art.embedded(found[0])

        while self._unwritten:
            name, svg = self._unwritten.popitem()
            (self._folder / name).write_text(_ART.sub(linked, with_style(svg)), encoding="utf-8")

    def _set(self, template: str, data: Mapping[str, object], **options: Any) -> Any:
        import typst

        self._letters.update(text := json.dumps(spelled_throughout(dict(data)), ensure_ascii=False))
        source, root = str(self._folder / template), str(self._folder)
        try:
            return typst.compile(source, root=root, font_paths=_fonts(), sys_inputs={"data": text}, **options)
        except RuntimeError as problem:
            raise error("bad-page", f"{self._what} can't be set: {problem}") from None

    def pdf(self, template: str, data: Mapping[str, object]) -> bytes:
        self._write_pictures()
        return bytes(self._set(template, data))

    def pngs(self, pages: Sequence[Mapping[str, Any]], dpi: int) -> Iterator[bytes]:
        """Each of these pages of `sheets.typ` as a PNG."""
        self._write_pictures()
        largest = max(page["width"] * page["height"] for page in pages) * (dpi / INCH) ** 2
        step = min(max(1, int(_PIXELS_AT_ONCE / largest)), _PAGES_AT_ONCE)
        runs = [{"title": "", "sheets": pages[start : start + step]} for start in range(0, len(pages), step)]
        for made in side_by_side(lambda data: self._set("sheets.typ", data, format="png", ppi=dpi), runs):
            yield from made if isinstance(made, list) else [made]

    def warnings(self) -> list[Diagnostic]:
        """Tells of a character that no font here has. Typst sets an empty box for it, and objects only in PDF/A."""
        import typst

        if not (letters := " ".join(sorted(one for one in self._letters if one.isprintable() and not one.isascii()))):
            return []
        try:
            typst.compile(f'#"{letters}"'.encode(), font_paths=_fonts(), pdf_standards=["a-2b"])
        except RuntimeError as problem:
            if "could not be displayed" in str(problem) and (found := re.search(r"[^\0-\x7f]", str(problem))):
                message = f"no font on this computer has {describe(found[0])}, so {self._what} has empty boxes"
                advice = "install a font for that script, and run the command again"
                return [Diagnostic("left-out", message, help=advice, severity="warning")]
        return []


@contextmanager
def open_press(art: ArtShelf, what: str, dpi: int = USUAL_DPI) -> Iterator[Press]:
    with scratch_folder() as folder:
        yield Press(folder, art, what, dpi)
