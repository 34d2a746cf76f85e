"""Builds a book into a static site with MkDocs, strictly, and checks every link in the result."""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from html.parser import HTMLParser
from io import StringIO
from pathlib import Path
from posixpath import dirname, join, normpath
from typing import Any
from urllib.parse import unquote, urlsplit

import yaml
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import MkDocsException
from pydantic import BaseModel, ValidationError

from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, error
from fuzznet_rules.language.files import read_source
from fuzznet_rules.language.source import Span
from fuzznet_rules.rulebook.book import Book, for_theme
from fuzznet_rules.rulebook.viewer import asset

MANUAL = "manual"
_STYLES = ("pictures.css", "viewer.css", "rulebook.css")
_OTHER_ASSETS = ("viewer.js", "iframe-worker.js", "icon.svg")


class Manual(BaseModel):
    """What is taken from an `mkdocs.yml` whose pages are to follow the rulebook."""

    docs_dir: Path = Path("docs")
    nav: list[Any]
    markdown_extensions: list[str | dict[str, Any]] = []
    site_url: str | None = None

    @staticmethod
    def read(path: Path) -> "Manual":
        source = read_source(path)
        try:
            manual = Manual.model_validate(yaml.safe_load(source.text))
        except yaml.YAMLError as problem:
            at = problem.problem_mark.index if isinstance(problem, yaml.MarkedYAMLError) and problem.problem_mark else 0
            raise error("bad-manual", "this is not plain YAML", Span(source, at, at)) from None
        except ValidationError as problem:
            first = problem.errors()[0]
            message = f"{'.'.join(map(str, first['loc'])) or 'the file'}: {first['msg'].lower()}"
            raise error("bad-manual", message, Span(source, 0, 0)) from None
        manual.docs_dir = path.parent / manual.docs_dir
        if not manual.docs_dir.is_dir():
            raise error("bad-manual", f"there is no folder {manual.docs_dir}", Span(source, 0, 0))
        return manual


def _moved(nav: Any) -> Any:
    """The manual's pages lie in a folder of their own, so that their names can't clash with the rulebook's."""
    if isinstance(nav, list):
        return [*map(_moved, nav)]
    if isinstance(nav, dict):
        return {title: _moved(entry) for title, entry in nav.items()}
    return f"{MANUAL}/{nav}" if isinstance(nav, str) and not urlsplit(nav).scheme else nav


def _settings(book: Book, manual: Manual | None) -> dict[str, Any]:
    def palette(media: str, scheme: str, icon: str, name: str) -> dict[str, Any]:
        toggle = {"icon": f"material/{icon}", "name": name}
        return {"media": f"(prefers-color-scheme: {media})", "scheme": scheme, "primary": "custom", "toggle": toggle}

    return {
        "site_name": for_theme(book.title) or "Rulebook",
        "site_url": manual and manual.site_url,
        "nav": [{"Rulebook": book.nav}, *_moved(manual.nav)] if manual else book.nav,
        "not_in_nav": "/games-*.md",
        "strict": True,
        "validation": {"anchors": "warn", "unrecognized_links": "warn", "absolute_links": "warn"},
        "theme": {
            "name": "material",
            "font": False,
            "logo": "assets/icon.svg",
            "favicon": "assets/icon.svg",
            "features": ["navigation.sections", "navigation.footer", *["navigation.tabs"] * bool(manual)],
            "palette": [
                palette("light", "default", "weather-night", "Switch to dark"),
                palette("dark", "slate", "weather-sunny", "Switch to light"),
            ],
        },
        # With the offline plugin the site, search included, also works straight from a folder.
        "plugins": ["search", "offline"],
        "extra": {"generator": False, "polyfills": ["assets/iframe-worker.js"]},
        "extra_css": [f"assets/{name}" for name in _STYLES],
        "extra_javascript": ["assets/viewer.js"],
        "markdown_extensions": [
            "attr_list",
            {"toc": {"permalink": True}},
            "pymdownx.highlight",
            "pymdownx.superfences",
            *(manual.markdown_extensions if manual else ()),
        ],
    }


class _Complaints(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


def build_site(book: Book, manual: Manual | None = None) -> dict[str, bytes]:
    """The site's files, by path."""
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")
    with tempfile.TemporaryDirectory(prefix="fuzznet-docs-") as folder:
        docs, site = Path(folder, "docs"), Path(folder, "site")
        (docs / "assets").mkdir(parents=True)
        for name, text in (*book.pages.items(), *((f"assets/{one}", asset(one)) for one in _STYLES + _OTHER_ASSETS)):
            (docs / name).write_text(text, encoding="utf-8")
        if manual:
            shutil.copytree(manual.docs_dir, docs / MANUAL, copy_function=shutil.copyfile)
        settings = StringIO(yaml.safe_dump({**_settings(book, manual), "docs_dir": str(docs), "site_dir": str(site)}))
        log, complaints = logging.getLogger("mkdocs"), _Complaints()
        log.addHandler(complaints)
        try:
            build(load_config(settings))
        except MkDocsException as problem:
            raise RulesError(*(Diagnostic("bad-page", one) for one in complaints.messages or [str(problem)])) from None
        finally:
            log.removeHandler(complaints)
        files = {path.relative_to(site).as_posix(): path.read_bytes() for path in site.rglob("*") if path.is_file()}
    if not (manual and manual.site_url):
        # These need to know the site's address.
        files = {name: data for name, data in files.items() if name != "404.html" and not name.startswith("sitemap.")}
    if broken := [Diagnostic("broken-link", message) for message in broken_links(files)]:
        raise RulesError(*broken)
    return files


class _Links(HTMLParser):
    def __init__(self, page: bytes) -> None:
        super().__init__()
        self.anchors = {""}
        self.links: list[tuple[str, bool]] = []
        """Each address, and whether the browser loads it without being asked."""
        self.feed(page.decode(errors="replace"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        found = {name: value or "" for name, value in attrs}
        self.anchors.add(found.get("id", ""))
        loads = tag != "a" and found.get("rel") != "canonical"
        self.links += ((found[name], loads) for name in ("href", "src") if name in found)


def broken_links(files: dict[str, bytes]) -> Iterator[str]:
    """MkDocs checks only links that are written in Markdown."""
    pages = {name: _Links(data) for name, data in files.items() if name.endswith(".html") and name != "404.html"}
    for name, page in sorted(pages.items()):
        for link, loads in dict.fromkeys(page.links):
            parts = urlsplit(link)
            if parts.scheme or parts.netloc:
                if loads and parts.scheme != "data":
                    yield f"{name} would load {link} from the network"
                continue
            target = normpath(join(dirname(name), unquote(parts.path))) if parts.path else name
            target = target if target in files else normpath(join(target, "index.html"))
            if target not in files:
                yield f"{name} links to {link}, which is not in the site"
            elif target in pages and unquote(parts.fragment) not in pages[target].anchors:
                yield f"{name} links to {link}, but that page has no such anchor"
