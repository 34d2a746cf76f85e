"""`fuzznet cards`."""

import tempfile
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from fuzznet_rules.atomic_files import check_folder
from fuzznet_rules.cli.commands import options
from fuzznet_rules.cli.output.terminal import say, show_diagnostics
from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language.builtins import CARD_SIZES
from fuzznet_rules.language.diagnostics import RulesError, error
from fuzznet_rules.language.phrases import counted, listed
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.leftovers import scratch_folder

_MOST_BLEED = 10


class PaperName(StrEnum):
    a4 = "a4"
    letter = "letter"


Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write into.")]
Players = Annotated[
    int | None, typer.Option("--players", metavar="N", help="The number of players; by default, enough for any.")
]
Size = Annotated[
    str | None,
    typer.Option("--size", metavar="SIZE", help=f"{listed(CARD_SIZES, 'or')}, or millimetres as in 63x88."),
]
Paper = Annotated[PaperName, typer.Option("--paper", case_sensitive=False, help="The paper of the PDF.")]
Bleed = Annotated[
    float | None,
    typer.Option("--bleed", metavar="MM", help="Colour beyond each cut; by default 3, unless that wastes the paper."),
]
Dpi = Annotated[int, typer.Option("--dpi", metavar="N", min=30, max=1200, help="The PNGs' pixels to the inch.")]


def _size(words: str) -> tuple[float, float]:
    from fuzznet_rules.lowering import read_size

    try:
        return read_size(words.strip(), None)
    except RulesError as problem:
        first = problem.diagnostics[0]
        raise error("bad-option", f"--size: {first.message}", help=first.help) from None


def cards(
    rules: options.Rules = options.DEFAULT_RULES,
    out: Out = Path("cards"),
    edition: options.EditionName = None,
    players: Players = None,
    size: Size = None,
    paper: Paper = PaperName.a4,
    bleed: Bleed = None,
    dpi: Dpi = 300,
) -> None:
    """Write the cards as a PDF with backs, as PNGs, and as sheets for Tabletop Simulator."""
    from fuzznet_rules.rulebook.printing.card_files import PDF, PICTURES, SIMULATOR, card_files
    from fuzznet_rules.rulebook.printing.card_sheets import card_sheets
    from fuzznet_rules.rulebook.printing.decks import decks
    from fuzznet_rules.rulebook.printing.paper import PAPERS
    from fuzznet_rules.rulebook.printing.press import can_print, open_press
    from fuzznet_rules.rulebook.site.output import Output, check_site_folder, write_site
    from fuzznet_rules.rulebook.variant_cache import VariantCache

    if not can_print():
        advice = "install fuzznet with its extra `print`"
        raise error("no-typst", "cards are set by Typst, which isn't installed", help=advice)
    if bleed is not None and not 0 <= bleed <= _MOST_BLEED:
        raise error("bad-option", f"--bleed can be from 0 to {_MOST_BLEED} millimetres")
    asked, checked, output = (
        None if size is None else _size(size),
        read_rules(rules),
        Output(".fuzznet-cards.json", (PDF,)),
    )
    show_diagnostics(checked.analysis.diagnostics)
    wanted, cache = variants(checked, checked.edition(edition).name, players), VariantCache(checked)
    with options.checking_destination("--out"):
        check_site_folder(out, output)
    check_folder(Path(tempfile.gettempdir()))
    if not (found := decks(cache, wanted, asked)):
        advice = "cards come from a `component` that is a `card`, or else from the piles and decks"
        raise error("no-cards", f"{checked.title} has no cards to print", help=advice)
    with open_press(cache.art, PDF, dpi) as press, scratch_folder() as folder:
        pages = list(card_sheets(press, found, PAPERS[paper], checked.title, bleed))
        files = card_files(folder, press, found, pages, checked.title, dpi)
        show_diagnostics(press.warnings())
        write_site(out, files, output)
    total, sheets = sum(deck.cards.total() for deck in found), counted(len(pages) // 2, "sheet")
    say(f"Wrote {counted(total, 'card')} on {sheets} of {PAPERS[paper].name} to {out / PDF}.")
    say("Print it at its true size on both sides, flipped on the long edge.")
    say(f"Each card is also in {out / PICTURES}, and sheets for Tabletop Simulator are in {out / SIMULATOR}.")
