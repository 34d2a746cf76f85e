"""Builds a publication into a static site with MkDocs, strictly, and checks every link in the result."""

import json
import logging
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from html.parser import HTMLParser
from io import StringIO
from pathlib import Path
from posixpath import basename, dirname, join, normpath
from typing import Any
from urllib.parse import unquote, urlsplit

import yaml
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import MkDocsException
from pydantic import BaseModel, ValidationError

from fuzznet_rules.language.characters import spelled_throughout
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, error
from fuzznet_rules.language.files.reading import read_source
from fuzznet_rules.language.source import Span
from fuzznet_rules.leftovers import scratch_folder
from fuzznet_rules.rulebook.html_tree import read_html
from fuzznet_rules.rulebook.pages.publication import Publication, Volume, for_theme
from fuzznet_rules.rulebook.pages.viewer import VIEWER_SCRIPTS
from fuzznet_rules.rulebook.play.page import PLAY_SCRIPTS
from fuzznet_rules.rulebook.site.search_index import SearchEntry
from fuzznet_rules.rulebook.templating import asset

MANUAL = "manual"
_STYLES = ("pictures.css", "table.css", "viewer.css", "play.css", "rulebook.css")
_SCRIPTS = ("menu.js", "links.js")
_OTHER_ASSETS = ("search.js", "icon.svg", *PLAY_SCRIPTS, *VIEWER_SCRIPTS)
_ASSET_LINK = re.compile(rb'(href|src)=(\\?")(assets/)')
_INDEX = "search/search_index.json"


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
    """The manual's menu, with its pages in their own folder so that their names can't clash with the rulebook's."""
    if isinstance(nav, list):
        return [*map(_moved, nav)]
    if isinstance(nav, dict):
        return {title: _moved(entry) for title, entry in nav.items()}
    return f"{MANUAL}/{nav}" if isinstance(nav, str) and not urlsplit(nav).scheme else nav


def _settings(volume: Volume, manual: Manual | None) -> dict[str, Any]:
    def palette(media: str, scheme: str, icon: str, name: str) -> dict[str, Any]:
        toggle = {"icon": f"material/{icon}", "name": name}
        return {"media": f"(prefers-color-scheme: {media})", "scheme": scheme, "primary": "custom", "toggle": toggle}

    return {
        "site_name": for_theme(volume.title) or "Rulebook",
        "site_url": manual and manual.site_url,
        "nav": [{"Rulebook": volume.nav}, *_moved(manual.nav if manual else [])],
        "not_in_nav": "/*.md",
        "use_directory_urls": False,  # So that the site also works straight from a folder.
        "strict": True,
        "validation": {"anchors": "warn", "unrecognized_links": "warn", "absolute_links": "warn"},
        "theme": {
            "name": "material",
            "font": False,
            "logo": "assets/icon.svg",
            "favicon": "assets/icon.svg",
            "features": ["navigation.footer", "content.code.copy"],
            "palette": [
                palette("light", "default", "weather-night", "Switch to dark"),
                palette("dark", "slate", "weather-sunny", "Switch to light"),
            ],
        },
        "plugins": ["search"],
        "extra": {"generator": False, "polyfills": ["assets/search.js"]},
        "extra_css": [f"assets/{name}" for name in _STYLES],
        "extra_javascript": [f"assets/{name}" for name in _SCRIPTS],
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


def _build(volume: Volume, pages: Mapping[str, str], manual: Manual | None) -> dict[str, bytes]:
    with scratch_folder() as folder:
        docs, site, theme = (Path(folder, name) for name in ("docs", "site", "theme"))
        texts = {docs / "assets" / name: asset(name) for name in (*_STYLES, *_SCRIPTS, *_OTHER_ASSETS)}
        texts |= {docs / name: text for name, text in pages.items()} | {theme / "partials/nav.html": asset("nav.html")}
        for path, text in texts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        if manual:
            shutil.copytree(manual.docs_dir, docs / MANUAL, copy_function=shutil.copyfile)
        settings = {**_settings(volume, manual), "docs_dir": str(docs), "site_dir": str(site)}
        settings["theme"]["custom_dir"] = str(theme)
        log, complaints = logging.getLogger("mkdocs"), _Complaints()
        log.addHandler(complaints)
        try:
            build(load_config(StringIO(yaml.safe_dump(settings))))
        except MkDocsException as problem:
            raise RulesError(*(Diagnostic("bad-page", one) for one in complaints.messages or [str(problem)])) from None
        finally:
            log.removeHandler(complaints)
        files = {path.relative_to(site).as_posix(): path.read_bytes() for path in site.rglob("*") if path.is_file()}
    return files | _search_files(volume, json.loads(files[_INDEX]))


def _search_files(volume: Volume, built: dict[str, Any]) -> dict[str, bytes]:
    """The search index, as JSON and as a script. Of the index that MkDocs built, only the manual's part is kept. A page
    in a folder can load only the script."""
    of_manual = [
        SearchEntry(location=one["location"], title=read_html(one["title"]).text(), text=read_html(one["text"]).text())
        for one in built["docs"]
        if one["location"].startswith(f"{MANUAL}/")
    ]
    entries = [spelled_throughout(one.model_dump()) for one in (*volume.search, *of_manual)]
    index = json.dumps({"config": built["config"], "docs": entries})
    return {_INDEX: index.encode(), _INDEX.removesuffix("on"): f"var __index = {index}".encode()}


def build_site(
    publication: Publication, manual: Manual | None = None, attachments: Mapping[str, bytes] | None = None
) -> dict[str, bytes]:
    """The site's files, by path. `attachments` are the engines and PDFs that its pages lead to."""
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")
    files = {**publication.library.cache.art.files(), **(attachments or {})}
    for volume in publication.volumes:
        own = {name: text for name, text in publication.pages.items() if dirname(name) == volume.folder.rstrip("/")}
        pages = {basename(name): text for name, text in own.items()}
        for name, data in _build(volume, pages, None if volume.folder else manual).items():
            if not volume.folder:
                files[name] = data
            elif not name.startswith(("assets/", "404.", "sitemap.")):
                files[volume.folder + name] = _ASSET_LINK.sub(rb"\1=\2../\3", data) if name.endswith(".html") else data
    if not (manual and manual.site_url):
        # These need to know the site's address.
        files = {name: data for name, data in files.items() if name != "404.html" and not name.startswith("sitemap.")}
    if publication.library.is_live:  # It has no verdicts to link to.
        return files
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
    """A message for each broken link, since MkDocs checks only those that are written in Markdown. A fragment with `=`
    in it holds a game, not an anchor."""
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
            elif target in pages and "=" not in parts.fragment and unquote(parts.fragment) not in pages[target].anchors:
                yield f"{name} links to {link}, but that page has no such anchor"
