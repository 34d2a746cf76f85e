"""The page that plays the game. Its scripts are in `web/table/play`."""

import json
from dataclasses import asdict
from typing import NamedTuple

from markupsafe import Markup

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.phrases import sentence_case, spoken
from fuzznet_rules.lowering import CompiledGame
from fuzznet_rules.playtest.bots import names
from fuzznet_rules.rulebook.drawing.kit import TABLE_SCRIPTS
from fuzznet_rules.rulebook.pages.library import Library
from fuzznet_rules.rulebook.pages.wording import edition_title, variant_words
from fuzznet_rules.rulebook.play.links import variant_fields
from fuzznet_rules.rulebook.templating import in_script, render

_ANY_PLAYERS = ("moves", "story", "picker", "tapping", "pauses", "asking", "presenting")
_IN_THE_PAGE = ("machine", "game", "screen", "notices", "sitting", "session")
PLAYERS_SCRIPTS = (*TABLE_SCRIPTS, *(f"table/play/{name}.js" for name in _ANY_PLAYERS))
"""What it takes to show a game and to ask for moves, wherever its engine runs."""
PLAY_SCRIPTS = (*PLAYERS_SCRIPTS, *(f"table/play/{name}.js" for name in _IN_THE_PAGE))
MOST_SIMULATIONS = 5000


def engine_address(number: int) -> str:
    return f"assets/engines/{number}.js"


class BotOnOffer(NamedTuple):
    """`strategy` is its place among all of the edition's."""

    name: str
    title: str
    about: str
    simulations: int = 0
    strategy: int = names.NO_STRATEGY


def bots_on_offer(compiled: CompiledGame) -> list[BotOnOffer]:
    plain, guided = [], []
    for at, one in enumerate(compiled.edition.all(s.Strategy)):
        if not names.is_built_in(name := one.name.text):
            title, words = compiled.queries.text(one.title) if one.title else "", spoken(name)
            plain.append(BotOnOffer(name, sentence_case(words), title, 0, at))
            about = f"Plays out many games as {words} would, before each move"
            guided.append(BotOnOffer(f"mcts+{name}", f"Tree search with {words}", about, names.SIMULATIONS, at))
    return [
        *plain,
        BotOnOffer("mcts", "Tree search", "Plays out many games before each move", names.SIMULATIONS),
        BotOnOffer(f"mcts:{MOST_SIMULATIONS}", "Deep tree search", "The same, with many more", MOST_SIMULATIONS),
        *guided,
        BotOnOffer("random", "Random", "Makes any legal move"),
    ]


def play_page(library: Library, why_not: str | None) -> Markup:
    """The page that plays the game. Write it last, once all the links into it are known."""
    rules, links, editions = library.rules, library.play_links, []
    if links is None:
        return render("no_play", why=why_not or "it was left out")
    for edition, outline in library.outlines.items():
        bots = bots_on_offer(library.cache.compiled(library.cache.variants(edition)[0]))
        book = f"{outline.folder}index.html"
        editions.append(
            {
                "name": edition.name,
                "title": edition_title(edition),
                "book": book,
                "bots": [one._asdict() for one in bots],
            }
        )
    variants = [
        {
            "fields": variant_fields(variant),
            "rules": links.rules_mark(variant),
            "words": variant_words(rules, variant),
            "script": engine_address(number),
        }
        for number, variant in enumerate(links.starts)
    ]
    data = {"title": rules.title, "editions": editions, "variants": variants, "chance": asdict(names.Bot())}
    return render(
        "play",
        data=in_script(json.dumps(data)),
        editions=editions,
        counts=rules.player_counts,
        scripts=PLAY_SCRIPTS,
        has_secrets=any(
            library.cache.compiled(library.cache.variants(one)[0]).program.secrets for one in library.outlines
        ),
    )
