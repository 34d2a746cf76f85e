"""A control character, in whatever text, is spelled out in what is published and stops none of it."""

import json
import re
from xml.etree import ElementTree

import pytest

from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.rulebook.pages.publication import publish
from fuzznet_rules.rulebook.printing.pdf import can_print, pdfs
from fuzznet_rules.rulebook.site.building import build_site
from fuzznet_rules.verify.options import Effort, Options
from fuzznet_rules.verify.reports import ci
from fuzznet_rules.verify.run import verify

# All but those that end a line or count as a space in a rule file.
CONTROLS = "".join(map(chr, [*range(1, 9), *range(14, 32), *range(0x7F, 0x85), *range(0x86, 0xA0), 0xFFFE, 0xFFFF]))
RAW = re.compile(f"[{CONTROLS}\0\x0b\x0c\x85]")
RULES = """language 1
game "Ga~me"
players 2

> # Chap~ter
> Pro~se, `co~de`, [a li~nk](https://example.org/a~b "ti~p") and {ace.effect}.
>
> ## ~
>
> | Hea~d |
> | --- |
> | ce~ll |
>
>     blo~ck
kind Card from "cards.csv" with effect: text
state stock: pile of Card = 1 of each card in Card
state n: 0 to 2  # com~ment

picture row "Pic~ture":
    show grid across 1 to 2
    mark 1 with disc meaning "mea~ning"
    mark 2 with text labelled "la~{n}"

> Tu~rn.
turn:
    choose go(size in 1 to 2):
        require size == 1 else "rea~son"
        n = 1
        say "sa~id"
also called "ali~as"

end over "en~d" at once when n == 1
score points "Sco~re" = n

> Mean~ing.
term "Te~rm"

> Ans~wer.
ruling why "Wh~y?"

strategy keen "Ke~en":
    rate go = 1

odds luck "Od~ds":
    goal n == 1

example "Exam~ple":
    play go 1

possible ends "Cla~im": game_over
always stays "Fal~se": n == 0

edition usual "Usu~al"
edition other "Edi~tion" extends usual:
    setting _spare = 1
"""
COMPONENTS = """
component board_of_play "Boa~rd": board showing row
component chip "Chi~p": disc labelled "x~"
component cards "Car~d":
    for each card in Card
    card labelled "{card.effect}"
"""


@pytest.fixture(scope="module", params=["", COMPONENTS], ids=["no components", "components"])
def verified(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("controls")
    (folder / "cards.csv").write_text(f'name,effect\nace,"eff{CONTROLS}\x0b\x0c\x85\r\nect"\n', encoding="utf-8")
    (folder / "game.rules").write_text((RULES + request.param).replace("~", CONTROLS), encoding="utf-8")
    rules = read_rules(folder)
    return rules, verify(rules, Options(jobs=0, effort=Effort().times(0.01)))


def test_the_site_spells_them_out(verified):
    site = build_site(publish(*verified))
    pages = {name: data.decode() for name, data in site.items() if name.endswith(".html")}
    pages["search"] = json.dumps(json.loads(site["search/search_index.json"])["docs"], ensure_ascii=False)
    assert [name for name, text in pages.items() if RAW.search(text)] == []
    for word in ("Ga", "Chap", "Pro", "co", "ce", "blo", "Pic", "mea", "la", "Te", "Wh", "Exam"):
        assert f"{word}\\x01\\x02" in pages["index.html"], word
    assert "\\uffff" in pages["index.html"].partition(" and eff")[2].partition("ect")[0]


@pytest.mark.skipif(not can_print(), reason="it needs the extra `print`")
def test_each_pdf_is_set(verified):
    assert [data[:5] for data in pdfs(publish(*verified, printable=True)).values()] == [b"%PDF-"] * 2


def test_reports_for_ci_spell_them_out(verified):
    root = ElementTree.fromstring(ci.junit(*verified))
    assert root.get("name").startswith("Ga\\x01\\x02") and not RAW.search(ElementTree.tostring(root, "unicode"))
    assert "Ga&#92;x01" in ci.github_summary(*verified)
