"""`fuzznet fmt`, on generated games and on the examples, each typed carelessly."""

import re
from dataclasses import fields, is_dataclass
from pathlib import Path
from random import Random

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from fuzznet_rules.ir.fingerprint import fingerprint
from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.formatting import formatted
from fuzznet_rules.language.parsing.parser import parse
from fuzznet_rules.language.ruleset import check_rules
from fuzznet_rules.language.source import Source, Span
from fuzznet_rules.lowering import compile_game
from tests.agreement.programs import RICH, SECRETIVE, programs

ROOT = Path(__file__).parents[2]
OURS = sorted(
    [*ROOT.glob("spec/*.rules"), *ROOT.glob("docs/examples/*/*.rules"), ROOT / "tests/language/orchard.rules"]
)
HEADER = 'language 1\ngame "T"\nplayers 2\n'
PIECE = re.compile(r'"[^"]*"|#.*|->|[=!<>+\-]=|\w+|\S')


def tidy(text):
    return formatted(Source("game.rules", text))


def carelessly(text, random):
    """The same rules with other margins and spaces, and with more comments and blank lines."""
    unit, out, after_prose = random.choice(["\t", "  ", "   ", "    ", "\u00a0\u00a0"]), [], False
    for number, line in enumerate(text.splitlines()):
        content = line.lstrip()
        levels, more = divmod(len(line) - len(content), 4)
        margin, is_prose = unit * levels + unit[0] * bool(more), re.match(r">(?!=)", content)
        if not after_prose and random.random() < 0.2:
            out += random.choices(["", " ", f"{unit * random.randrange(4)}# line {number}: f( x )"], k=2)
        if not (is_prose or re.search(r"\b(play|refuse) ", content)):
            pieces, content = PIECE.findall(content), ""
            for piece in pieces:
                must = content and (piece[0] + content[-1]).replace("_", "a").isalnum()
                must = must or (content[-1:] + piece[0]) in ("--", "=-", ":=", "=<", "->", "..", "-=", "==")
                content += random.choice([" ", "  ", "\t", *([] if must else ["", "", ""])]) * bool(content) + piece
            content += random.choice(["", "", "  ", f'#remark "{number}']) if "#" not in content else ""
        out.append(margin + content)
        after_prose = is_prose
    return "\n".join(out) + random.choice(["", "\n", "\n\n\n"])


def remarks(text):
    """The comments and the lines of prose, in order."""
    found = []
    for line in map(str.lstrip, text.splitlines()):
        found += [line] if re.match(r">(?!=)", line) else [one.rstrip() for one in PIECE.findall(line) if one[0] == "#"]
    return found


def shape(part):
    """A syntax tree without its places. A part that is only a place is compared by its words."""
    if isinstance(part, Span):
        return "".join(re.sub("#.*", "", part.text).split())
    if is_dataclass(part):
        return type(part), [shape(getattr(part, one.name)) for one in fields(part) if one.name != "span"]
    return [*map(shape, part)] if isinstance(part, list | tuple) else part


def meaning(text):
    rules = check_rules([Source("game.rules", text)])
    games = [compile_game(rules, variants(rules)[-1], purpose) for purpose in ("play", "verify")]
    return [fingerprint(one.program, tuple(claim.formulas for claim in one.claims)) for one in games]


def check(text):
    before, after = parse(Source("game.rules", text)), parse(Source("game.rules", once := tidy(text)))
    assert not after.diagnostics and shape(after.declarations) == shape(before.declarations)
    assert remarks(once) == remarks(text)
    assert tidy(once) == once
    return once


@settings(max_examples=12, phases=[Phase.generate])
@given(programs(RICH) | programs(SECRETIVE), st.integers(0, 1000))
@pytest.mark.slow
def test_generated_games_keep_their_meaning_and_their_words(text, seed):
    typed = carelessly(text, Random(seed))
    once = check(typed)
    try:
        wanted = meaning(typed)
    except RulesError as refusal:
        assert refusal.diagnostics[0].code == "too-large" or "calls itself" in refusal.diagnostics[0].message
    else:
        assert meaning(once) == wanted


def test_our_own_files_come_back_from_careless_typing():
    def code(text):
        """Without what careless typing adds, and without the margins of lines that continue others."""
        lines = (re.sub(r' *#remark "\d+$', "", line).strip() for line in text.splitlines())
        return [line for line in lines if line and not line.startswith("# line ")]

    for seed, file in enumerate(OURS):
        text = file.read_text(encoding="utf-8")
        assert code(check(carelessly(text, Random(seed)))) == code(text), file


@pytest.mark.parametrize(
    "typed, wanted",
    [
        ("let a=-b- -3*f (x ,y) [ 1 ] . c", "let a = -b - -3 * f(x, y)[1].c"),
        ("let a={ x in( 1 to 3 )where not( x==2 ) }", "let a = {x in (1 to 3) where not (x == 2)}"),
        ("let t={1 :[2 ,3]}", "let t = {1: [2, 3]}"),
        (
            "turn :\n\tadd(n+1)to marks\n\tadd (n)\n\tdeal-n from a to b",
            "turn:\n    add (n + 1) to marks\n    add(n)\n    deal -n from a to b",
        ),
        ("turn:\n  x = a\n     -b*\n     -c", "turn:\n    x = a\n       - b *\n       -c"),
        ("let a = [\n\t1,\n]", "let a = [\n    1,\n]"),
        (
            "turn:\n  if a:\n    go again\n    # in\n  # out\n# top\nlet b=1#end",
            "turn:\n    if a:\n        go again\n        # in\n    # out\n# top\nlet b = 1  #end",
        ),
        ("turn:\n# first\n  go again", "turn:\n    # first\n    go again"),
        ("\n\n>  A break  \n>b\n\n\n\nlet a=1\n\n", ">  A break  \n>b\n\nlet a = 1"),
        (
            'example "A" :\n play   buy Luck +1 ;pass {a,b}  # so',
            'example "A":\n    play buy Luck +1 ;pass {a,b}  # so',
        ),
        ("  # alone  ", "# alone"),
    ],
)
def test_layout(typed, wanted):
    assert check(typed) == f"{wanted}\n"


def test_a_formula_that_players_are_told_is_quoted_alike():
    text = (
        f"{HEADER}each player has n: 0 to 3\nturn:\n  choose go\n  reveal me . n+1\nbreak ties by highest me.n*( 2 )\n"
    )
    rules = check_rules([Source("game.rules", text)])
    assert compile_game(rules, variants(rules)[0], "play").program.tie_breaks[0].name == "highest me.n * (2)"
    assert meaning(text) == meaning(tidy(text))


def test_the_command(fuzznet, tmp_path):
    (folder := tmp_path / "rules").mkdir()
    typed, broken = "> Caf\u00e9 cr\u00e8me, d\u00e9j\u00e0 vu.\r\nlet a=1\r\n", b"let  b = = 2\n"
    encodings = {"a": "utf-8-sig", "b": "utf-16", "c": "cp1252"}
    for name, encoding in encodings.items():
        (folder / f"{name}.rules").write_bytes(typed.encode(encoding))
    (tmp_path / "linked").write_text("let c=1")
    (folder / "d.rules").symlink_to(tmp_path / "linked")
    done = fuzznet("fmt", "rules", "--check")
    assert (done.returncode, done.stdout.count("Would format")) == (1, 4)
    assert (folder / "a.rules").read_bytes() == typed.encode("utf-8-sig")

    (folder / "broken.rules").write_bytes(broken)
    done = fuzznet("fmt", "rules")
    assert done.returncode == 2 and "broken.rules:1:10: error" in done.stderr
    assert (folder / "broken.rules").read_bytes() == broken
    for name, encoding in encodings.items():
        assert (folder / f"{name}.rules").read_bytes() == typed.replace("a=1", "a = 1").encode(encoding)
    assert (folder / "d.rules").is_symlink() and (tmp_path / "linked").read_text() == "let c = 1\n"

    (folder / "broken.rules").unlink()
    done = fuzznet("fmt", "rules", "--check")
    assert (done.returncode, done.stdout) == (0, "Nothing to change in 4 files.\n")
