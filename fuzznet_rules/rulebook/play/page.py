"""The page that plays the game. Its scripts are in `web/table/play`."""

import json
from dataclasses import asdict

from markupsafe import Markup

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.phrases import sentence_case, spoken
from fuzznet_rules.playtest.bots import names
from fuzznet_rules.rulebook.drawing.kit import TABLE_SCRIPTS
from fuzznet_rules.rulebook.pages.library import Library
from fuzznet_rules.rulebook.pages.wording import edition_title, variant_words
from fuzznet_rules.rulebook.play.links import variant_fields
from fuzznet_rules.rulebook.templating import in_script, render

_OWN_SCRIPTS = (
    "machine",
    "moves",
    "game",
    "picker",
    "tapping",
    "pauses",
    "asking",
    "screen",
    "notices",
    "sitting",
    "session",
)
PLAY_SCRIPTS = (*TABLE_SCRIPTS, *(f"table/play/{name}.js" for name in _OWN_SCRIPTS))
MOST_SIMULATIONS = 5000


def engine_address(number: int) -> str:
    return f"assets/engines/{number}.js"


def play_page(library: Library, why_not: str | None) -> Markup:
    """The page that plays the game. Write it last, once all the links into it are known."""
    rules, links, editions = library.rules, library.play_links, []
    if links is None:
        return render("no_play", why=why_not or "it was left out")
    for edition, outline in library.outlines.items():
        queries = library.cache.compiled(library.cache.variants(edition)[0]).queries
        strategies = [
            (at, one) for at, one in enumerate(edition.all(s.Strategy)) if not names.is_built_in(one.name.text)
        ]
        players, guided = [], []
        for at, one in strategies:
            name, words = one.name.text, spoken(one.name.text)
            players.append((name, sentence_case(words), queries.text(one.title) if one.title else "", 0, at))
            about = f"Plays out many games as {words} would, before each move"
            guided.append((f"mcts+{name}", f"Tree search with {words}", about, names.SIMULATIONS, at))
        plain = names.NO_STRATEGY
        players += [
            ("mcts", "Tree search", "Plays out many games before each move", names.SIMULATIONS, plain),
            (f"mcts:{MOST_SIMULATIONS}", "Deep tree search", "The same, with many more", MOST_SIMULATIONS, plain),
            *guided,
            ("random", "Random", "Makes any legal move", 0, plain),
        ]
        keys = ("name", "title", "about", "simulations", "strategy")
        book = f"{outline.folder}index.html"
        editions.append(
            {
                "name": edition.name,
                "title": edition_title(edition),
                "book": book,
                "bots": [dict(zip(keys, one, strict=True)) for one in players],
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
        has_secrets=any(library.cache.compiled(variant).program.secrets for variant in links.starts),
    )
