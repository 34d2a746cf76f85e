"""Game records as people type them, as spreadsheets export them, and as the commands print them."""

import json
import shutil

import pytest
import typer

from fuzznet_rules import RulesError
from fuzznet_rules.cli.commands.options import Format
from fuzznet_rules.cli.commands.replay import replay as replay_command

GAME = ["mark a 1", "mark b 1", "mark c 2"]
PIG = ["roll", "face 3", "stop", "roll"]
CARDS = """
    kind Card = 1 to 3
    kind Call: set, pass, players
    setting goal: 1 to 9 = 3
    state pot: 0 to 9
    turn:
        choose:
            keep(cards in any of Card): pot += 1
            bid(amount in -2 to 2): do nothing
            set(call in Call): do nothing
            players(n in Card): do nothing
            p1: do nothing
            pass: do nothing
    end full "the #1 pot (of two); it is full" at once when pot >= goal
    edition long:
        replace setting goal: 1 to 9 = 3
    edition short:
        replace setting goal: 1 to 9 = 2
"""


@pytest.fixture
def replay(tmp_path, root, capsys):
    """The exit code, the moves or else the text printed, and the messages."""

    def run(text, rules="tic_tac_toe", output=Format.json, **options):
        (path := tmp_path / "game.txt").write_bytes(text.encode())
        try:
            code = replay_command(path, root / "docs/examples" / rules, output=output, **options) or 0
        except typer.Exit as leaving:
            code = leaving.exit_code
        except RulesError as problem:
            return 2, None, str(problem)
        out, err = capsys.readouterr()
        return code, json.loads(out)["moves"] if output is Format.json else out, err

    return run


@pytest.mark.parametrize(
    "form",
    [
        *("{n}. {m}", "{n}) {m}", "{n} {m}", "({n}) {m}", "{n}.{m}", "{n}: {m}", "{n} - {m}", "[{n}] {m}", "{n}.\t{m}"),
        *("Move {n}: {m}", "Turn {n} - {m}", "1. {m}", "- {m}", "* {m}", "\u2022\t{m}", "\u2013 {m}", "- [x] {m}"),
        *("seat {s}: {m}", "P{s}: {m}", "P{s} {m}", "Player {s} - {m}", "player{s}:{m}", "({n}) SEAT {s}. {m}"),
        *("{who}: {m}", "{who} \u2013 {m}", "{n}. {who}: {m}", "{who} (P{s}): {m}", "Seat {s} ({who}): {m}"),
        *("[{who}] {m}", "{m};", "{m}.", "{m},,", '"{m}"', "{m} (good; or not)", "{m} ({who})", "{m} // why?"),
        *("{n},{who},{m}", "{n};{s};{m};", "{n}\tP{s}\t{m}", '"{n}","{who}","{m}",""', ",,{m}", "| {n} | {m} |"),
    ],
)
def test_each_move_dressed_up(form, replay):
    names = ["Mary Ann", "Mark"]
    text = "\n".join(form.format(n=at + 1, s=at % 2 + 1, who=names[at % 2], m=move) for at, move in enumerate(GAME))
    assert replay(text) == (0, GAME, "")


@pytest.mark.parametrize(
    "text",
    [
        "mark a 1; mark b 1;mark c 2",
        "mark a 1, mark b 1, mark c 2",
        "1. mark a 1 # a good, move\nAl: mark b 1 # player; move\nmark c 2",
        "1. mark a 1 2. mark b 1 3. mark c 2",
        "1 mark a 1 2 mark b 1 3 mark c 2",
        "(1) mark a 1 (2) mark b 1 (3) mark c 2",
        "1. mark a 1 mark b 1\n2. mark c 2\n3.",
        "Alice: mark a 1 Bob: mark b 1; Alice: mark c 2",
        "Seth: mark a 1\nEd: mark b 1\nSeth: mark c 2",
        "P1: mark a 1 P2: mark b 1\nmark c 2",
        "mark,a,1\nmark;b;1\nmark\tc\t2",
        "players: 2,,\n,,\nmark a 1,,\n,,\nmark b 1,,\nmark c 2,,",
        'sep=;\n"# Friday; late";\nplayers;2\nedition:;standard\nmark a 1;\nmark b 1;\nmark c 2;',
        "Move\nmark a 1\nmark b 1\nmark c 2",
        "No.,Player,Move\n1,Al,mark a 1\n2,Bo,mark b 1\n3,Al,mark c 2\n4,Bo,\n5,,",
        "#,Seat,Move,Notes\n1,1,mark a 1,hm\n2,2,mark b 1,\n3,1,mark c 2,mark c 3 was better",
        'Move #;Move;Who;Comment\n1;mark a 1;1;"my #1; ""best""\nmove"\n2;mark b 1;2;\n3;mark c 2;1;',
        "Move,Player,Action,Column,Row,Notes\n1,Al,mark,a,1,x\n2,Bo,mark,b,1,\n3,Al,mark,c,2,",
        "Friday's game,,\n,,\nTime,Player,Move\n10:01,Al,mark a 1\n10:02,Bo,mark b 1\nmark c 2,,",
        "Move,Player,Move\n1,Al,mark a 1\n2,Bo,mark b 1\n3,Al,mark c 2",
        "Round,Alice,Bob\n1,mark a 1,mark b 1\n2,mark c 2,",
        "| Player | Move |\n| --- | --- |\n| 1 | mark a 1 |\n| 2 | mark b 1 |\n| 1 | mark c 2 |",
        "\tmark a\t1\n\tmark b 1\t# a, b\n#,Seat,Move\nmark c 2",
    ],
)
def test_the_layout_makes_no_difference(text, replay):
    assert replay(text) == (0, GAME, "")


@pytest.mark.parametrize(
    "title",
    [
        *(
            "Friday's game\nplayers: 2\n",
            "Friday's game",
            "Tic-tac-toe",
            "Game 1\n",
            "Playtest notes\n",
            "Alice vs Bob\n",
            "2026-01-02",
        ),
        *("Playtest 3: Alice vs Bob\n=====", "Title: the rematch\nDate: 2 May\n\nMoves:", "Mark's game", "2 May 2026"),
    ],
)
def test_a_title(title, replay):
    assert replay("\n".join([title, *GAME])) == (0, GAME, "")


@pytest.mark.parametrize(
    "first",
    ["mrak a 1", "Mrak a 1", "Put a 1", "marka1", "mark a1", "Mark z 9", "a 1", "A1", "1. oops", "Al mark a 1", "zz"],
)
@pytest.mark.parametrize("gap", ["\n", "; "])
def test_a_mistyped_first_move_is_no_title(first, gap, replay):
    code, moves, told = replay(f"{first}{gap}mark b 1")
    assert (code, moves) == (1, []) and "game.txt:1:" in told


@pytest.mark.parametrize("line", ["Throw", "Friday: the rematch", "Family edition\n"])
def test_a_doubtful_title_is_pointed_out(line, replay):
    code, moves, told = replay(f"{line}\nroll", "pig")
    assert (code, moves) == (0, ["roll"]) and "game.txt:1:1: warning" in told and "read as a title" in told


@pytest.mark.parametrize(
    ("text", "code", "place", "words"),
    [
        ("playrs: 2\nroll", 2, "1:1", "did you mean `players`"),
        ("editon: roll\nroll", 2, "1:1", "did you mean `edition`"),
        ("sett: target=5\nroll", 2, "1:1", "did you mean `set`"),
        ("Playrs 2\n\nroll", 2, "1:1", "did you mean `players"),
        ("target=5\n\nroll", 2, "1:1", "set: NAME=VALUE"),
        ("target: 5\n\nroll", 2, "1:1", "not a header"),
        ("Rol\nplayers: 2\nroll", 2, "2:1", "line 1 is read as the move `Rol`"),
        ("roll\nseat 1:", 2, "2:1", "no move follows"),
        ("  (3 earlier moves)\n  4. seat 2: roll", 2, "1:3", "left out"),
        ("No,Player,Move\n1,rol", 1, "2:3", "did you mean `roll`"),
        ("Alice: rol", 1, "1:8", "did you mean `roll`"),
        ("roll; face 3; stpo", 1, "1:15", "`stpo` is not legal"),
        ("roll\nface 3\nseat 2: stop", 1, "3:9", "gives it to seat 2, but seat 1 is to move"),
        ("chance: roll", 1, "1:9", "gives it to chance"),
        ("roll\nP2: face 3", 1, "2:5", "but chance is to move"),
        ("Seat,Move\n2,roll", 1, "2:3", "gives it to seat 2"),
        ("P1: roll\nP1: face 3", 0, "2:1", "that seat's luck"),
        ("Al: roll\nAl: face 1\nAl: roll", 0, "3:1", "`Al` moves for seat 2 here, and for seat 1 earlier"),
        ("Al: roll\nface 2\nBo: roll", 0, "3:1", "seat 1 is `Bo` here, and `Al` earlier"),
        ("1. roll\n2. face 2\n5. stop", 0, "3:1", "no number 4"),
        ("#1 roll\n#2 face 3", 0, "1:1", "`#` starts a comment"),
        ("", 0, "1:1", "no moves were read"),
        ("players: 2\n", 0, "1:1", "no moves were read"),
    ],
)
def test_a_doubt_or_a_mistake_is_located_and_named(text, code, place, words, replay):
    found, _, told = replay(text, "pig")
    assert found == code and f"game.txt:{place}: " in told and words in told


@pytest.mark.parametrize(
    "text",
    [
        "1. P1: roll; chance: face 3; stop\n2. P2: roll",
        "roll face 3 stop roll",
        "n,player,move,value\n1,1,roll,\n2,chance,face,3\n3,1,stop,\n4,2,roll,",
    ],
)
def test_chance_moves(text, replay):
    assert replay(text, "pig") == (0, PIG, "")


@pytest.mark.parametrize(
    "text",
    [
        "set pass\nplayers 2\np1\npass\nbid -2\nkeep {3, 1}",
        "set\tpass\nplayers\t2\n\tp1\npass\nbid\t-2\nkeep\t{1,\t3}",
        'set,pass\nplayers,2\np1,\npass,\nbid,-2\nkeep,"{1,3}"',
        "set pass; players 2; p1; pass; bid -2; keep {1;3}",
        '1,set pass\n2,players 2\n3,p1\n4,pass\n5,bid -2\n6,"keep {1,3}"',
        "- set pass\n- players 2\n- p1: p1\n- p2 pass\n- bid \u22122\n- keep {1,3},,",
    ],
)
def test_sets_and_moves_that_look_like_something_else(text, replay, write_rules):
    assert replay(text, write_rules(CARDS)) == (0, ["set pass", "players 2", "p1", "pass", "bid -2", "keep {1,3}"], "")


@pytest.mark.parametrize("options", [{}, {"edition": "short"}, {"players": 3}, {"settings": ["goal=2"]}])
def test_what_replay_prints_is_a_record(options, replay, write_rules):
    rules = write_rules(CARDS, "2 to 3")
    code, printed, _ = replay("keep {1,3}\npass\nkeep {}", rules, Format.text, **options)
    assert code == 0 and replay(printed, rules, Format.text) == (0, printed, "")


@pytest.mark.slow
def test_what_verify_and_diff_print_is_a_record(replay, write_rules, fuzznet, tmp_path):
    rules = write_rules(CARDS + '    always low "Low": pot < 2', "2 to 3")
    variant = ["--edition", "short", "--players", "3", "--set", "goal=4"]
    code, printed, told = replay(fuzznet("verify", rules, *variant).stdout, rules, Format.text)
    assert (code, told) == (0, "") and printed.startswith("edition: short\nplayers: 3\nset: goal=4\n")
    assert printed.count(": keep {") == 2
    (new := shutil.copy(rules, tmp_path / "new.rules")).write_text(rules.read_text().replace("+= 1", "+= 2"))
    for style in ("text", "markdown"):
        code, moves, told = replay(fuzznet("diff", rules, new, *variant[:4], "--format", style).stdout, rules)
        assert (code, len(moves), told) == (0, 1, "")
    code, _, told = replay(fuzznet("diff", rules, new).stdout, rules)
    assert code == 2 and "a second game" in told


def test_a_page_replaces_only_an_unchanged_page(replay, tmp_path):
    assert "didn't write it" in replay("mark a 1", html=tmp_path / "game.txt")[2]
    (link := tmp_path / "link.html").symlink_to(page := tmp_path / "game.html")
    assert replay("mark a 1", html=page)[0] == replay("mark b 1", html=link)[0] == 0 and link.is_symlink()
    page.write_bytes(edited := page.read_bytes().replace(b"<main>", b"<main>My notes"))
    assert "has been changed" in replay("mark a 1", html=page)[2] and page.read_bytes() == edited


def test_a_page_for_a_record_whose_name_is_not_utf_8(root, tmp_path):
    try:
        (record := tmp_path / "caf\udce9.txt").write_text("mark a 1")
    except (OSError, UnicodeError):
        pytest.skip("this file system has no such names")
    replay_command(record, root / "docs/examples/tic_tac_toe", html=tmp_path / "game.html")
    assert "<title>caf .txt" in (tmp_path / "game.html").read_text(encoding="utf-8")
