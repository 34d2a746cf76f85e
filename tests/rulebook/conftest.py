import html
import re
import textwrap

import pytest

from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language.files import source_from_text
from fuzznet_rules.language.ruleset import check_rules
from fuzznet_rules.rulebook.book import write_book
from fuzznet_rules.verify.reports.model import Report, Result

NIM = """
setting heap = 4
state left: 0 to heap = heap
state taker: Player or none

picture stones "The heap":
    show grid across 1 to heap
    for stone in 1 to left:
        mark stone with disc meaning "Stone"

> Take one or two of the {heap} stones.
turn:
    choose take(stones in 1 to 2):
        require stones <= left
        left -= stones
        taker = me

end empty_heap "the heap is empty" at once when left == 0
score last_stone = if left == 0 and taker == me then 1 else 0

possible second_can_win "Seat 2 can win":
    game_over and winners == {seat(2)}
"""


@pytest.fixture(scope="session")
def nim_text():
    """A small game, after whatever a test puts in front of it."""

    def text(before="", after="", players="2", title="Nim"):
        header = f'language 1\ngame "{title}"\nplayers {players}\n'
        return "\n".join([header, textwrap.dedent(before), NIM, textwrap.dedent(after)])

    return text


@pytest.fixture(scope="session")
def nim(nim_text):
    return lambda *parts, **header: check_rules([source_from_text("nim.rules", nim_text(*parts, **header))])


@pytest.fixture(scope="session")
def report_for():
    """A report with the results that a test names, each as the fields that differ from a witnessed claim's."""

    def report(rules, *results, **fields):
        first = variants(rules)[0]
        usual = {"edition": first.edition, "players": first.players, "settings": {}, "file": "nim.rules", "line": 1}
        usual |= {"claim": "second_can_win", "title": "Seat 2 can win", "verdict": "witnessed", "outcome": "met"}
        results = [Result(**usual | one, as_expected=one.get("outcome", "met") == "met") for one in results]
        return Report(
            **{"ok": True, "seed": 0, "rules_digest": rules.digest, "complete": True} | fields, results=results
        )

    return report


@pytest.fixture(scope="session")
def book_of(report_for):
    return lambda rules, *results, **fields: write_book(rules, report_for(rules, *results, **fields))


@pytest.fixture(scope="session")
def read():
    """What a player reads on a generated page without opening any source."""

    def visible(page):
        page = re.sub(r"<(pre|svg|script)\b.*?</\1>", " ", page)
        return " ".join(html.unescape(re.sub(r"</?(a|b|strong|em)\b[^>]*>|(<[^>]*>)", _gap, page)).split())

    return visible


def _gap(tag):
    return " " if tag[2] else ""
