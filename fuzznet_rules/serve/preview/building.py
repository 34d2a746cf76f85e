"""The jobs that build the site of one version of the rules. They send what is being looked at first."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from posixpath import dirname

from fuzznet_rules.game.scenarios import example_names
from fuzznet_rules.ir.variant import Variant, variants
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError
from fuzznet_rules.language.files.reading import Stamp, noting_named_files
from fuzznet_rules.language.ruleset import RuleSet, check_rules, read_rules
from fuzznet_rules.language.source import Source
from fuzznet_rules.lowering import compile_everything
from fuzznet_rules.playtest.bots.names import is_built_in
from fuzznet_rules.rulebook.pages.library import Library
from fuzznet_rules.rulebook.pages.publication import preview
from fuzznet_rules.rulebook.pages.wording import edition_title
from fuzznet_rules.rulebook.play.engines import engine_files
from fuzznet_rules.rulebook.play.page import engine_address
from fuzznet_rules.rulebook.site.building import build_site
from fuzznet_rules.serve.jobs import Send, give_way

_SEARCH = "search/search_index."


@dataclass(frozen=True)
class Summary:
    """What the server's own pages need to know of the rules. `editions` has each one's title."""

    sources: tuple[Source, ...]
    title: str
    editions: dict[str, str]
    players: tuple[int, ...]
    strategies: tuple[str, ...]


@dataclass(frozen=True)
class Pages:
    """Some of the site's files, or all of them but the `engines`, which are built when they are asked for."""

    files: dict[str, bytes]
    engines: dict[str, Variant]
    is_whole: bool


@dataclass(frozen=True)
class Checked:
    warnings: tuple[Diagnostic, ...]


@dataclass(frozen=True)
class Named:
    files: dict[Path, Stamp]


def _summary(rules: RuleSet) -> Summary:
    editions = rules.editions.values()
    strategies = dict.fromkeys(one.name.text for edition in editions for one in edition.all(s.Strategy))
    return Summary(
        rules.sources,
        rules.title,
        {one.name: edition_title(one) for one in editions},
        tuple(rules.player_counts),
        tuple(name for name in strategies if not is_built_in(name)),
    )


def pages_of(rules: RuleSet, only: Collection[str] | None) -> Pages:
    publication = preview(rules, only)
    files, links = build_site(publication), publication.library.play_links
    if only is not None:
        is_right = {f"{name}.html" for name in only if not name.rpartition("/")[2].startswith("games-")}
        is_partial = (name for name in files if name.endswith(".html") or _SEARCH in name)
        files = {name: files[name] for name in files.keys() - (set(is_partial) - is_right)}
    engines = {engine_address(at): one for at, one in enumerate(links.starts if links else ())}
    return Pages(files, engines, only is None)


def build(origin: Path | tuple[Source, ...], wanted: Collection[str], send: Send) -> None:
    """Sends a `Summary`, the `wanted` pages, `Checked` and then the whole site, and now and then what is `Named`."""
    with noting_named_files() as named:
        try:
            rules = read_rules(origin) if isinstance(origin, Path) else check_rules(origin)
            send(_summary(rules))
            # The check has all the mistakes, and a link may lead to a page that is left out.
            with suppress(RulesError):
                send(pages_of(rules, wanted))
            warnings = compile_everything(rules, variants(rules))
            send(Named(named))
            send(Checked(tuple(warnings)))
            give_way()
            send(pages_of(rules, None))
        finally:
            send(Named(named))


def library_for(rules: RuleSet, edition: str) -> Library:
    """A library in which that edition's rules have their addresses."""
    library = Library(rules, playable=False, only=())
    folder = library.outlines[rules.edition(edition)].folder
    return Library(rules, playable=False, only=[f"{dirname(folder)}/index"]) if folder else library


def build_engine(sources: tuple[Source, ...], address: str, variant: Variant, send: Send) -> None:
    rules = check_rules(sources)
    library, edition = library_for(rules, variant.edition), rules.edition(variant.edition)
    starts = [name for one, name in example_names(rules).items() if library.cache.scenario_in(edition, one) == variant]
    send(engine_files(address, variant, starts, library.outlines[edition].rule_addresses(), rules))
