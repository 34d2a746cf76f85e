"""`fuzznet docs`."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fuzznet_rules.atomic_files import check_folder
from fuzznet_rules.cli.commands import options
from fuzznet_rules.cli.commands.verify import TimeLimit, run_verifier
from fuzznet_rules.cli.output.terminal import say, show_diagnostics, warn
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.files.reading import read_source
from fuzznet_rules.language.files.store import store_beside
from fuzznet_rules.language.ruleset import RuleSet, read_rules
from fuzznet_rules.language.source import Span
from fuzznet_rules.verify.options import Options, plans_beside

if TYPE_CHECKING:
    from fuzznet_rules.verify.reports.model import Report

_EXIT_CODES = {"failing": 1, "stale": 2, "undecided": 3}


def _saved_report(path: Path, rules: RuleSet) -> "Report | None":
    """The report in a file, or None if its verdicts are about what the rules used to mean."""
    from pydantic import ValidationError

    from fuzznet_rules.verify.reports.model import MEANING, Report

    source = read_source(path)
    try:
        report = Report.model_validate_json(source.text)
    except ValidationError:
        advice = "write one with `fuzznet verify --format json`"
        raise error("bad-report", "this is not a verification report", Span(source, 0, 0), advice) from None
    states = (one for edition in rules.editions.values() for one in edition.all(s.State))
    is_affected = any(one.reset or one.type.form == "pile" for one in states)
    if report.meaning < MEANING and report.rules_digest == rules.digest and is_affected:
        warn(f"note: resets and piles have changed since {path} was written, so the rules are verified again")
        return None
    return report


def docs(
    rules: options.Rules = options.DEFAULT_RULES,
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write the site into.")] = Path(
        "site"
    ),
    report: Annotated[
        Path | None,
        typer.Option("--report", metavar="FILE", help="Use what `fuzznet verify --format json` wrote; don't verify."),
    ] = None,
    draft: Annotated[
        bool, typer.Option("--draft", help="Build even if the rules aren't verified, and say so on every page.")
    ] = False,
    manual: Annotated[
        Path | None, typer.Option("--manual", metavar="FILE", help="An mkdocs.yml whose pages follow the rulebook.")
    ] = None,
    time_limit: TimeLimit = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
) -> None:
    """Verify the rules, and build their rulebook as a static site."""
    from fuzznet_rules.backends.choosing import why_not_wasm
    from fuzznet_rules.rulebook.pages.publication import publish
    from fuzznet_rules.rulebook.play.engines import engine_scripts
    from fuzznet_rules.rulebook.printing.pdf import can_print, pdfs
    from fuzznet_rules.rulebook.site.building import Manual, build_site
    from fuzznet_rules.rulebook.site.output import check_site_folder, write_site

    checked, other_pages = read_rules(rules), Manual.read(manual) if manual else None
    show_diagnostics(checked.analysis.diagnostics)
    with options.checking_destination("--out"):
        check_site_folder(out)
    check_folder(Path(tempfile.gettempdir()))
    asked = Options(seed=seed, jobs=jobs, store=store_beside(rules), plans=plans_beside(rules), time_limit=time_limit)
    verdicts = (report and _saved_report(report, checked)) or run_verifier(checked, asked)
    book = publish(checked, verdicts, playable=not why_not_wasm(), printable=can_print())
    show_diagnostics(book.library.warnings)
    for objection in book.objections:
        warn("\n".join([*objection.details, f"{'warning' if draft else 'error'}[not-verified]: {objection.words}"]))
    if book.objections and not draft:
        warn("help: see `fuzznet verify`, or add --draft to build pages that say they are not verified")
        raise typer.Exit(min(_EXIT_CODES[objection.trouble] for objection in book.objections))
    told, printed = len(book.library.warnings), pdfs(book)
    show_diagnostics(book.library.warnings[told:])
    write_site(out, build_site(book, other_pages, engine_scripts(book.library, jobs) | printed))
    if why := why_not_wasm():
        warn(f"note: the game can't be played in this site, because {why}")
    say(f"Built the {'draft ' if book.objections else ''}rulebook. Open {out / 'index.html'} to read it.")
    if not book.printable:
        say("To add a PDF of each edition, install fuzznet with its extra `print`.")
