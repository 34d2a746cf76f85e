"""What a book or a PDF goes without is warned of."""

import pytest

from fuzznet_rules.rulebook.printing.pdf import can_print

RULES = """language 1
game "Walk"
players 1
state place: 0 to 2
> # Walking
> Take a step. {words}
turn:
    take an action
action walk:
    place = min(place + 1, 2)
action leap:
    place = 2
end home at once when place == 2
possible arrives "It ends": game_over
"""
EDITIONS = """odds arriving "Arriving":
    {lines}
    goal place == 2
edition full "Full game"
edition slow "Slow game" extends full:
    {change}
"""


def warnings_of(fuzznet, tmp_path, text):
    (rules := tmp_path / "walk.rules").write_text(text, encoding="utf-8")
    done = fuzznet("docs", rules, "--out", tmp_path / "site", "--jobs", "1")
    assert done.returncode == 0, done.stderr
    return [line for line in done.stderr.splitlines() if "warning[left-out]" in line]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lines", "change", "warned"),
    [
        ("play leap", "remove leap", 1),
        ("play leap", "replace action leap:\n        require place == 1\n        place = 2", 1),
        ("edition full\n    play leap", "remove leap", 0),
        ("play walk", "remove leap", 0),
    ],
)
def test_an_inherited_table_of_odds_that_does_not_work(fuzznet, tmp_path, lines, change, warned):
    found = warnings_of(fuzznet, tmp_path, RULES.format(words="") + EDITIONS.format(lines=lines, change=change))
    assert ["table of odds doesn't work in Slow game" in line for line in found] == [True] * warned


@pytest.mark.slow
@pytest.mark.skipif(not can_print(), reason="it needs the extra `print`")
@pytest.mark.parametrize(("words", "warned"), [("Gr\u00f6\u00dfe \u03b1 \u0436", 0), ("\u00e9 \U00018b00", 1)])
def test_a_character_that_no_font_has(fuzznet, tmp_path, monkeypatch, words, warned):
    monkeypatch.setenv("FONTCONFIG_FILE", str(config := tmp_path / "fonts.conf"))
    config.write_text(f"<fontconfig><dir>{tmp_path}</dir></fontconfig>")
    found = warnings_of(fuzznet, tmp_path, RULES.format(words=words))
    assert ["U+18B00" in line for line in found] == [True] * warned
