"""Reads the designer's own pictures. What is published is written afresh, so it holds nothing but the picture."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from fuzznet_rules.language import limits
from fuzznet_rules.language.diagnostics import RulesError, error
from fuzznet_rules.language.files.reading import beside, read_bytes
from fuzznet_rules.language.source import Span

if TYPE_CHECKING:
    from PIL.Image import Image

PICTURE_SUFFIXES = (".svg", ".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff")
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
_LONGEST_SIDE = 1600
"""In pixels: enough for a tarot card at 300 to the inch."""
_SVG, _XLINK, _XML = (
    "http://www.w3.org/2000/svg",
    "http://www.w3.org/1999/xlink",
    "http://www.w3.org/XML/1998/namespace",
)
_DRAWS = re.compile(
    "a|circle|clipPath|defs|ellipse|fe[A-Z][A-Za-z]*|filter|g|image|line|linearGradient|marker|mask|path|pattern|polygon|"
    "polyline|radialGradient|rect|stop|style|svg|switch|symbol|text|textPath|tspan|use"
)
_HELD_INSIDE = re.compile(r"\s*(#|data:(image/(png|jpe?g|gif|webp)|font/|application/(x-)?font))", re.IGNORECASE)
_IN_A_STYLE = re.compile(r"""url\(\s*["']?([^"')]*)|@import\s*["']?([^"';]*)""", re.IGNORECASE)


@dataclass(frozen=True)
class Published:
    data: bytes
    suffix: str
    shape: float
    """The width over the height."""

    @property
    def media_type(self) -> str:
        return "image/svg+xml" if self.suffix == "svg" else f"image/{self.suffix}"


@dataclass(frozen=True, eq=False)
class Art:
    """A picture file. `name` is what the rules call it, at `span`."""

    name: str
    path: Path
    span: Span

    @cached_property
    def key(self) -> str:
        return sha256(self.published.data).hexdigest()[:16]

    @cached_property
    def published(self) -> Published:
        return self._drawing() if self.path.suffix.lower() == ".svg" else self._photograph()

    def check(self) -> None:
        """Raises `RulesError` if the picture can't be used. It is far quicker than publishing a large one."""
        if self.path.suffix.lower() == ".svg":
            _ = self.published
            return
        with self._opened() as image:
            image.draft(None, (1, 1))
            image.verify() if image.format == "PNG" else image.load()

    def _bad(self, what: str, advice: str = "save it again, as PNG, JPEG or SVG") -> RulesError:
        return error("bad-picture", f"`{self.name}` {what}", self.span, advice)

    def _bytes(self) -> bytes:
        if len(data := read_bytes(self.path, limits.PICTURE_BYTES)) > limits.PICTURE_BYTES:
            raise limits.too_large(f"`{self.name}` has too many bytes", limits.PICTURE_BYTES, self.span)
        return data

    @contextmanager
    def _opened(self) -> Iterator["Image"]:
        from PIL import Image, UnidentifiedImageError

        too_large = limits.too_large(f"`{self.name}` has too many pixels", limits.PICTURE_PIXELS, self.span)
        try:
            with (
                warnings.catch_warnings(action="ignore"),
                Image.open(BytesIO(self._bytes()), formats=_FORMATS) as image,
            ):
                if image.width * image.height > limits.PICTURE_PIXELS:
                    raise too_large
                yield image
        except Image.DecompressionBombError:
            raise too_large from None
        except UnidentifiedImageError:
            raise self._bad("is not a picture that can be read") from None
        except (OSError, SyntaxError, ValueError, EOFError):
            raise self._bad("is damaged") from None

    def _photograph(self) -> Published:
        from PIL.ImageOps import exif_transpose

        with self._opened() as image:
            image.draft(None, (_LONGEST_SIDE, _LONGEST_SIDE))
            suffix, upright = "jpeg" if image.format == "JPEG" else "png", exif_transpose(image)
            profile = image.info.get("icc_profile") if image.mode.startswith("RGB") else None
            if upright.mode.startswith("I;16"):
                upright = upright.point(lambda shade: shade / 256)
            plain = upright.convert("RGBA" if upright.has_transparency_data else "RGB")
            plain.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
            plain.info.clear()
            plain.save(written := BytesIO(), suffix, quality=90, compress_level=3, icc_profile=profile)
            return Published(written.getvalue(), suffix, plain.width / plain.height)

    def _drawing(self) -> Published:
        try:
            root = ElementTree.fromstring(self._bytes().lstrip(b" \r\n"))
        except (ElementTree.ParseError, LookupError, ValueError) as problem:
            raise self._bad(f"is damaged: {problem}") from None
        if root.tag.removeprefix(f"{{{_SVG}}}") != "svg":
            raise self._bad("is not an SVG picture")
        self._keep_what_draws(root, 0)
        sides = [re.match(r"\s*([0-9.]+)\s*([a-z]*)\s*$", root.get(side, "")) for side in ("width", "height")]
        scales = {"mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96, "pt": 96 / 72}
        try:
            size = [float(side[1]) * scales.get(side[2], 1) for side in sides if side]
            box = root.attrib.setdefault("viewBox", " ".join(map(str, [0, 0, *size])))
            _, _, width, height = map(float, box.replace(",", " ").split())
            shape = width / height
        except (ValueError, ZeroDivisionError):
            raise self._bad("doesn't say how large it is", "give it a viewBox, or a width and a height") from None
        root.attrib |= {"xmlns": _SVG, "width": f"{width:g}", "height": f"{height:g}"}
        return Published(ElementTree.tostring(root, encoding="utf-8"), "svg", shape)

    def _keep_what_draws(self, element: ElementTree.Element, depth: int) -> None:
        """Takes out scripts, links, and an editor's own notes."""
        if depth > limits.NESTING:
            raise limits.too_large(f"the groups in `{self.name}` are nested too deeply", limits.NESTING, self.span)
        tag, kept = element.tag.removeprefix(f"{{{_SVG}}}"), dict[str, str]()
        for written, value in element.items():
            name = written.removeprefix(f"{{{_XLINK}}}").replace(f"{{{_XML}}}space", "xml:space")
            if "{" not in name and not name.lower().startswith("on") and (tag, name) != ("a", "href"):
                kept[name] = value
        element.tag, element.attrib = "g" if tag == "a" else tag, kept
        styles = " ".join([*kept.values(), (element.text or "") if tag == "style" else ""])
        for address in (kept.get("href", "#"), *(one or other for one, other in _IN_A_STYLE.findall(styles))):
            if not _HELD_INSIDE.match(address):
                raise self._bad(f"needs something from outside itself: {address[:60]}", "embed that in it")
        element[:] = [one for one in element if _DRAWS.fullmatch(one.tag.removeprefix(f"{{{_SVG}}}"))]
        for child in element:
            self._keep_what_draws(child, depth + 1)


@lru_cache(maxsize=4096)
def _checked(name: str, path: Path, span: Span, _version: tuple[int, int]) -> Art:
    (art := Art(name, path, span)).check()
    return art


def read_art(name: str, span: Span) -> Art:
    """The picture that the rule at `span` names. Raises `RulesError` if it is missing, damaged or too large."""
    status = (path := beside(span, name)).stat()
    return _checked(name, path, span, (status.st_mtime_ns, status.st_size))
