"""The grammar, and the traps in Lark."""
# ruff: noqa: E501 - each case is one line of a table

import re

import pytest

from fuzznet_rules.language.files.reading import source_from_text
from fuzznet_rules.language.parsing import table_cache
from fuzznet_rules.language.parsing.driver import RESERVED, keywords
from fuzznet_rules.language.parsing.parser import parse
from fuzznet_rules.language.ruleset import check_rules

FREE_WORDS = sorted(word for word in keywords() if word.isalpha() and word not in RESERVED)
AS_STATE = """
state WORD: 0 to 9
turn:
    choose act(amount_ in 1 to 2) where WORD < 9 and not WORD == 8 or WORD in {WORD, 1}:
        require WORD >= 0 else "it is {WORD}"
        WORD += 1
        if WORD > 2: WORD = if WORD == 3 then WORD else WORD
        repeat up to WORD times: do nothing
end done at once when WORD >= 3
score points_ = WORD
always fits "Fits":
    WORD <= 9
"""
AS_OTHERS = {
    "a member": "kind Kind_: other_, WORD\nstate held: set of Kind_\nturn:\n    choose act(it_ in {WORD})\n    add WORD to held\n    remove WORD from held",
    "a procedure": "procedure WORD(): do nothing\nturn:\n    choose act\n    WORD()",
    "a move": "turn:\n    choose:\n        WORD\n        other_:\n            choose WORD(it_ in 1 to 2)",
    "a move after a block": 'turn:\n    chance:\n        other_:\n            do nothing\n        WORD "said":\n            do nothing\n    choose:\n        other_:\n            do nothing\n        WORD:\n            do nothing',
    "a tie-break": "score WORD = 1\nturn:\n    choose act\nscore other_ = 1\nbreak ties by WORD, other_",
    "a call": "procedure WORD(n_: -1 to 1, m_: set of 1 to 2): do nothing\nturn:\n    choose act\n    WORD(-1, 1 to 2)",
    "a local": "state seen_[1 to 2]: flag\nturn:\n    choose act(WORD in 1 to 2)\n    for WORD in 1 to WORD: seen_[WORD] = some it_ in {WORD}: it_ == WORD\n    let WORD = 1",
    "a kind": "kind WORD: one_, two_\nstate held[WORD]: set of WORD\nstate last_: WORD or none\nturn:\n    choose act(it_ in WORD, those in some of WORD)\n    for each_ in WORD in reverse: last_ = each_",
    "a player's": "each player has WORD: flag\nturn:\n    choose act\n    me.WORD = not me.WORD",
    "a player": "let WORD = me\neach player has mark_: flag\nturn:\n    as WORD: choose act\n    WORD.mark_ = true\n    next turn goes to WORD",
}


def rules_of(text):
    return check_rules([source_from_text("game.rules", f'language 1\ngame "Test"\nplayers 2\n{text}')])


def test_the_grammar_has_no_conflicts():
    assert table_cache.build_parser(strict=True).rules


def test_the_manual_lists_the_reserved_words(root):
    listed = re.search(r"can't be names: `([^`]*)`", (root / "docs/language.md").read_text(encoding="utf-8"))
    assert set(listed[1].split()) == RESERVED


@pytest.mark.parametrize("word", FREE_WORDS)
def test_every_other_keyword_can_be_a_name(word, random_game):
    for text in AS_OTHERS.values():
        if word != "turn" or text.startswith("turn:"):  # The turn has that name already.
            assert rules_of(text.replace("WORD", word)).title == "Test"
    if word != "turn":
        assert random_game(rules_of(AS_STATE.replace("WORD", word)))[-2:] == [[3, 3], [1, 2]]


@pytest.mark.parametrize(
    "statement",
    [
        "add (1 + 1) to held",
        "add -1 to held",
        "remove [1, 2][1] from held",
        "discard (1) from cards",
        "retire -1 from cards",
        "as (if true then me else seat(1)): do nothing",
        "add[1] = 1 to 2",
        "remove((1 to 2) - {1})",
    ],
)
def test_a_bracket_or_a_minus_after_a_keyword(statement):
    declared = "state held: set of -1 to 2\nstate add[1 to 2]: set of 1 to 2\ndeck cards of -1 to 2, 1 face up\n"
    declared += "procedure remove(these: set of 1 to 2): do nothing\n"
    assert rules_of(f"{declared}turn:\n    choose act\n    {statement}").title == "Test"


def test_a_keyword_is_never_split_off_a_name(diagnose):
    found = diagnose('language 1\ngame "Test"\nplayers 2\nturn:\n    choose go\n    letx = 1\n')
    assert [(one.code, one.span.text) for one in found] == [("unknown-name", "letx")]


@pytest.mark.parametrize("ending", ["\n# The end", "  # The end", "\n        # The end", "\n\n    ", "\n> The end"])
def test_a_last_line_with_no_newline(ending):
    assert rules_of(f"turn:\n    choose go{ending}").edition(None).rules.keys() == {"turn"}


def test_a_bad_dedent_has_its_line():
    [found] = parse(source_from_text("game.rules", "turn:\n    if true:\n        choose go\n  choose on")).diagnostics
    assert (found.code, found.span.line, found.span.column) == ("indentation", 4, 3)


class TestSavedTables:
    @pytest.fixture
    def load(self, tmp_path, monkeypatch):
        """Loads the parser as a new process would, and says whether it had to be built."""
        built, builds = table_cache.parser(), []
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setattr(table_cache, "build_parser", lambda: builds.append(True) or built)

        def load():
            builds.clear()
            assert table_cache.parser.__wrapped__().parse_interactive(start="top").accepts() >= {"LET", "TURN"}
            return bool(builds)

        return load

    def test_they_are_used_again(self, load):
        assert [load(), load()] == [True, False]

    @pytest.mark.parametrize(
        "damage", [lambda data: data[:-9], lambda data: data.replace(b"LET", b"LOT"), lambda _: b"\xff"]
    )
    def test_damaged_ones_are_replaced(self, load, damage, tmp_path):
        load()
        [file] = (tmp_path / "cache/fuzznet").iterdir()
        file.write_bytes(damage(file.read_bytes()))
        assert [load(), load()] == [True, False]

    def test_a_folder_that_cannot_be_made_does_no_harm(self, load, tmp_path):
        (tmp_path / "cache").write_text("a file")
        assert [load(), load()] == [True, True]
