"""Rule files, game records and settings as people save and type them."""

import codecs
import re
import unicodedata

import pytest

from fuzznet_rules import RulesError, load
from fuzznet_rules.game.records.record import Record, parse_record
from fuzznet_rules.ir.variant import parse_assignments, variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.files.reading import read_source, source_from_text
from fuzznet_rules.language.rendering import render
from fuzznet_rules.language.ruleset import check_rules, read_rules
from fuzznet_rules.lowering import compile_game

SAVED = {
    "a byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CRLF converted twice": lambda text: text.replace("\n", "\r\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16, big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-le"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "two spaces": lambda text: text.replace("    ", "  ").encode(),
    "trailing spaces": lambda text: text.replace("\n", " \t\n").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "an end-of-file mark": lambda text: f"{text}\x1a".encode(),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0").encode(),
    "some no-break spaces": lambda text: text.replace("    ", "\u00a0 \u00a0 ", 20).encode(),
    "ideographic spaces": lambda text: text.replace("    ", "\u3000").encode(),
    "curly quotes": lambda text: re.sub(r'"(.*?)"', "\u201c\\1\u201d", text).encode(),
    "German quotes": lambda text: re.sub(r'"(.*?)"', "\u201e\\1\u201c", text).encode(),
}
RECORD = "# A game\nedition: basic\nplayers: 2\nset: goal=5\n\nplant apple pear plum  # luck\nsell {apple, pear}\n"


def told(rules):
    texts = (node for one in rules.top_level for node in s.descendants(one) if isinstance(node, s.Template))
    return [text.raw.split() for text in texts]


def refusal(read):
    with pytest.raises(RulesError) as caught:
        read()
    [diagnostic] = caught.value.diagnostics
    return diagnostic


@pytest.mark.parametrize("form", SAVED)
def test_a_rule_file_gives_the_same_game(form, orchard, random_game, tmp_path):
    (path := tmp_path / "my game.rules").write_bytes(SAVED[form](orchard))
    plain, saved = check_rules([source_from_text("", orchard)]), read_rules(path)
    assert random_game(saved) == random_game(plain)
    assert told(saved) == told(plain)
    assert saved.analysis.diagnostics == []


@pytest.mark.parametrize("form", SAVED)
def test_a_record_gives_the_same_moves(form, tmp_path):
    (path := tmp_path / "game.txt").write_bytes(SAVED[form](RECORD))
    moves = ["plant apple pear plum", "sell {apple, pear}"]
    assert parse_record(read_source(path)).record == Record(
        edition="basic", players=2, settings={"goal": "5"}, moves=moves
    )


def test_a_record_from_a_word_processor():
    typed = "\u200bPlayers\uff1a \uff13\nset: goal = \u201c5\u201d\n\u200b\nbid \u22122\n"
    assert parse_record(source_from_text("", typed)).record == Record(
        players=3, settings={"goal": "5"}, moves=["bid -2"]
    )


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("roll\nplayers: 2", 2, "before the first move"),
        ("player: 2", 1, "did you mean `players`"),
        ("players: two", 1, "whole number"),
        ("edition:", 1, "nothing follows"),
        ("set: a=1\nset: a=2", 2, "set twice"),
        ("format: 2", 1, "format 1 only"),
    ],
)
def test_a_bad_header_is_located(text, line, words):
    found = refusal(lambda: parse_record(source_from_text("game.txt", text)))
    assert (found.code, found.span.line) == ("bad-record", line)
    assert words in str(found)


@pytest.mark.parametrize(
    "name",
    [
        "pr\u00e9",
        "\u0433\u0440\u0443\u0448\u0430",
        "\u68a8",
        "\u0928\u093e\u0936\u092a\u093e\u0924\u0940",
        "\u0e41\u0e1e\u0e23\u0e4c",
        "\u0645\u06cc\u200c\u0648\u0647",
    ],
)
def test_names_in_any_script_and_either_spelling_of_an_accent(name, orchard, random_game, tmp_path):
    (folder := tmp_path / "mes r\u00e8gles [v2]").mkdir()
    text = orchard.replace("pear", unicodedata.normalize("NFD", name), 1).replace("pear", name)
    (folder / "Jeu.RULES").write_text(text, encoding="utf-8")
    *moves, scores, _ = random_game(check_rules([source_from_text("", orchard)]))
    position = load(folder).start()
    for move in moves:
        position = position.play(move.replace("pear", name))
    assert position.scores == scores


def test_curly_quotes_inside_plain_ones_are_text(write_rules):
    rules = read_rules(write_rules('term "The \u201cpot\u201d"\nturn:\n    choose go'))
    assert rules.top_level[3].title.raw == "The \u201cpot\u201d"


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman"])
def test_an_older_encoding_gives_the_same_game(tmp_path, encoding):
    text = 'language 1\r\ngame "Le caf\u00e9 d\u2019\u00e0 c\u00f4t\u00e9"\r\nplayers 2\r\nturn: choose go\r\n'
    (path := tmp_path / "game.rules").write_bytes(text.encode(encoding))
    assert read_rules(path).title == "Le caf\u00e9 d\u2019\u00e0 c\u00f4t\u00e9"


@pytest.mark.parametrize(
    ("data", "words"), [(b"{\\rtf1\\ansi language 1}", "rich text"), (b"PK\x03\x04..", "word processor")]
)
def test_a_document_is_named(data, words, tmp_path):
    (path := tmp_path / "game.rules").write_bytes(data)
    assert words in refusal(lambda: read_rules(path)).message


def test_what_editors_leave_in_a_folder(orchard, tmp_path):
    for name in ("game.rules", ".#game.rules", "~$game.rules", "._game.rules", "game.rules~", "game.rules.bak"):
        (tmp_path / name).write_text(orchard, encoding="utf-8")
    (tmp_path / "old.rules").mkdir()
    assert [source.path for source in read_rules(tmp_path).sources] == [str(tmp_path / "game.rules")]
    (tmp_path / "claims.rules.txt").touch()
    assert refusal(lambda: read_rules(tmp_path)).code == "misnamed-file"


def test_the_mark_lines_up_under_wide_letters_and_control_codes_stay_text(diagnose):
    shown = render(diagnose('language 1\ngame "\u68a8\x1b[2J" ?\n'))
    assert shown.splitlines()[1:] == ['  2 | game "\u68a8<U+001B>[2J" ?', f"    | {' ' * 21}^"]


def settings(orchard, *typed):
    rules = check_rules([source_from_text("game.rules", orchard)])
    return dict(compile_game(rules, variant(rules, settings=parse_assignments(typed))).variant.settings)


@pytest.mark.parametrize(
    "typed",
    [
        "goal=5",
        " Goal = +5 ",
        "goal='5'",
        '"goal=5"',
        "goal=\u201c5\u201d",
        "goal\u00a0=\u00a05\r",
        "\ufeffgoal\uff1d\uff15",
    ],
)
def test_a_number_as_typed(typed, orchard):
    assert settings(orchard, typed) == {"goal": 5}


def test_words_as_typed(orchard):
    assert settings(orchard, "frost=No", "favourite=PEAR") == {"frost": False, "favourite": "pear"}


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        (["goal=1,000"], "digits only"),
        (["goal=5.0"], "digits only"),
        (["goal=10"], "1 to 9"),
        (["goal=2\u00b2"], "digits only"),
        (["favourite=paer"], "did you mean `pear`"),
        (["gaol=5"], "did you mean `goal`"),
        (["goal"], "NAME=VALUE"),
        (["goal=5", "GOAL=6"], "set twice"),
    ],
)
def test_a_bad_setting_names_the_cause(typed, words, orchard):
    assert words in str(refusal(lambda: settings(orchard, *typed)))


@pytest.mark.parametrize("end", "\v\x85\u2028\u2029")
def test_a_soft_line_break_ends_a_comment_prose_or_a_move(end, write_rules):
    rules = write_rules(
        f"> A pot.{end}state pot: 0 to 1{end}turn:{end}    choose go  # fill it{end}    pot = 1{end}"
        "score points = pot\nend full at once when pot == 1"
    )
    assert load(rules).start().play("go").scores == [1, 1]
    assert parse_record(source_from_text("", f"# Friday{end}roll{end}face 3")).record.moves == ["roll", "face 3"]


def test_a_form_feed_is_a_space_and_is_pointed_out_where_it_may_hide_a_line(write_rules):
    path = write_rules("\f\nstate\fpot: 0 to 1 # one\f\nturn:\n    choose go  # fill it\f    pot = 1\n")
    assert [one.span.line for one in read_rules(path).analysis.diagnostics if one.code == "stray-character"] == [7]


@pytest.mark.parametrize(
    "name", ["claims.rules.rtf", "x.rule", "X.RULES.docx", "x.rules.md", "x.rule.txt", "x.rulse", "x.rules ", "x,rules"]
)
def test_a_file_that_was_meant_as_rules_is_named(name, orchard, tmp_path, fuzznet):
    (tmp_path / name).touch()
    assert name in str(refusal(lambda: read_rules(tmp_path)))
    (tmp_path / "game.rules").write_text(orchard, encoding="utf-8")
    [found] = read_rules(tmp_path).analysis.diagnostics
    assert (found.code, found.severity, found.span.file) == ("misnamed-file", "warning", str(tmp_path / name))
    if name == "x.rule":
        done = fuzznet("check", tmp_path)
        assert done.returncode == 0 and "x.rule:1:1: warning[misnamed-file]" in done.stderr


def test_backups_and_other_files_get_no_warning(orchard, tmp_path):
    names = "game.rules x.rules~ x.rules.bak x.rules.orig x.rules.~1~ #x.rules# .x.rules.swp rules.md x.rules.2 a.rs"
    for name in names.split():
        (tmp_path / name).write_text(orchard, encoding="utf-8")
    assert read_rules(tmp_path).analysis.diagnostics == []
