import io
import os
import signal
import subprocess
import sys

import pytest
import typer
from rich.console import Console

from fuzznet_rules import RuleFault, RulesError, load
from fuzznet_rules.cli.commands.play import play as play_command
from fuzznet_rules.cli.play.menu import ROOM, MenuItem, entries, numbered, starting_with
from fuzznet_rules.cli.play.table import Tabletop
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.records.record import parse_record
from fuzznet_rules.game.session.in_progress import GameInProgress
from fuzznet_rules.ir.moves import MoveKind
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.files.reading import read_source
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_game

DEALT = """arrange frog fish squirrel rabbit dog; draft dog; draft frog; draft fish; draft rabbit
    preseed dog A4 B3 C4; preseed rabbit A4 B3 C3; preseed frog A1 B1 C1; preseed fish A1 B1 C1
    draw design_cards top; draw design_cards bottom; draw training_cards dog; draw training_cards rabbit
    draw test_cards dog; draw test_cards frog""".replace("\n", ";").split(";")


def moves_in(path):
    return parse_record(read_source(path)).record.moves


@pytest.fixture
def play(monkeypatch, capsys, tmp_path, root):
    """Types the lines into the command, and returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(rules, *lines, seed=1, **options):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        play_command(root / "docs/examples" / rules, seed=seed, **options)
        return capsys.readouterr().out

    return run


def test_a_whole_game_by_notation_and_by_number(play, tmp_path):
    out = play("tic_tac_toe", "mark a 1", "MARK a 1", "0", "3", "mark a", "2", "mark b", "mark b 2", "1")
    assert "`MARK a 1` is not legal: that square is taken" in out and "There is no number 0" in out
    assert "The game is over: seat 1 wins." in out
    assert moves_in(tmp_path / "game-1.txt") == ["mark a 1", "mark b 1", "mark a 2", "mark b 2", "mark a 3"]


def test_a_typed_number_never_means_another_number(play, tmp_path):
    play("connect_four", *["1"] * 6, "1", "2")
    assert moves_in(tmp_path / "game-1.txt") == ["drop 1"] * 6 + ["drop 2"]


@pytest.mark.parametrize("bot", ["random", "hold_at_twenty", "mcts:20"])
def test_undo_takes_back_the_bots_reply_and_repeats_the_luck(play, tmp_path, bot):
    play("pig", "roll", "stop", bots=bot)
    out = play("pig", "undo", "roll", "undo", "roll", "stop", "undo", "stop", bots=bot)
    assert "There is nothing to undo." in out and "Took back: stop; " in out and "seat 2>" not in out
    assert moves_in(tmp_path / "game-1.txt") == moves_in(tmp_path / "game-2.txt")


def test_bots_take_the_seats_that_are_named(play, tmp_path):
    (tmp_path / "g").write_text("mark a 1\nmark b 1\nmark a 2\nmark b 2\n")
    assert "seat 1 wins" in play("tic_tac_toe", bots="mcts,human", record=tmp_path / "g")
    with pytest.raises(RulesError, match="did you mean `mcts`"):
        play("tic_tac_toe", bots="mtcs")


def test_resuming_keeps_what_was_typed(play, tmp_path):
    (record := tmp_path / "friday.txt").write_text("# Friday\nset: target=6\nROLL  # bold\nface 3\n  stop # timid")
    play("pig", "undo", "roll", "face 4", record=record, ask_chance=True)
    typed = "# Friday\nset: target=6\nROLL  # bold\nface 3\n"
    assert record.read_text() == typed + "# undone: stop # timid\nroll\nface 4\n"
    with pytest.raises(RulesError, match="holds a game of standard, 2 players, target=6"):
        play("pig", "stop", record=record, settings=["target=7"])
    assert "seat 1 wins" in play("pig", "stop", record=record, settings=["target=6"])


@pytest.mark.parametrize("text", ["Dear diary\n", "roll\nface 7\nroll\n"])
def test_a_file_that_does_not_replay_is_left_alone(play, tmp_path, text):
    (record := tmp_path / "notes.txt").write_text(text)
    with pytest.raises(typer.Exit):
        play("pig", "roll", record=record)
    assert record.read_text() == text


def test_saving_overwrites_nothing(play, tmp_path):
    (tmp_path / "game-1.txt").write_text("mine")
    out = play("tic_tac_toe", "1", "save game-1.txt", "save no/such/folder", "save my game.txt", "1", "quit", "1")
    assert "game-1.txt exists already" in out and "can't be saved there" in out
    assert (tmp_path / "game-1.txt").read_text() == "mine"
    assert moves_in(tmp_path / "my game.txt") == ["mark a 1", "mark a 2"]


def test_a_record_must_be_a_file_and_may_be_a_link(play, tmp_path):
    with pytest.raises(RulesError, match="not an ordinary file"):
        play("tic_tac_toe", "1", record=tmp_path)
    (tmp_path / "real.txt").write_text("mark b 2\n")
    (tmp_path / "link.txt").symlink_to("real.txt")
    play("tic_tac_toe", "1", record=tmp_path / "link.txt")
    assert moves_in(tmp_path / "real.txt") == ["mark b 2", "mark a 1"]


def test_a_game_that_cannot_be_saved_is_printed(play, tmp_path):
    (tmp_path / "file").touch()
    assert play("tic_tac_toe", "1", "1", record=tmp_path / "file/game.txt").endswith("mark a 1\nmark a 2\n\n")


def test_a_fault_leaves_a_record_that_shows_it(play, write_rules, tmp_path):
    rules = write_rules("state pot: 0 to 1\nturn:\n    choose:\n        show: pot += 1\n        wait: do nothing")
    with pytest.raises(RuleFault):
        play(rules, "/show", "show", "show")
    assert moves_in(tmp_path / "game-1.txt") == ["show", "show"]
    with pytest.raises(RuleFault):
        play(rules, "show", bots="mcts:5")
    assert moves_in(tmp_path / "game-2.txt") == ["show"]


@pytest.mark.parametrize("played", [0, len(DEALT)], ids=["arrangements", "refreshes"])
def test_every_move_of_a_long_choice_is_a_few_short_lists_away(root, played):
    position = load(root / "spec").start()
    for move in DEALT[:played]:
        position = position.play(move)
    moves, menu = position.moves(), [MenuItem((), 2)]
    for _ in range(3):
        lists = [entries(starting_with(moves, entry.text)) if entry.count > 1 else [entry] for entry in menu]
        assert all(len(numbered(one, {})) == len(one) <= ROOM for one in lists)
        menu = [entry for one in lists for entry in one]
    assert len(moves) > 60 and [entry.text for entry in menu] == moves


def table(path, moves, encoding="utf-8", **options):
    rules = read_rules(path)
    sitting = GameInProgress(Playable(compile_game(rules, variant(rules))))
    for move in moves:
        sitting.play(move)
    out = io.TextIOWrapper(io.BytesIO(), encoding)
    Tabletop(sitting, Console(file=out, width=80)).show(**options)
    out.seek(0)
    return out.read()


def test_the_table_shows_boards_market_and_dice(root):
    training = ["train dog A4 B3 C4", "data A4", "data A4", "draw training_cards frog", "train frog A1 B1 C1"]
    training += ["data A1", "data B1", "draw training_cards fish", "train rabbit A4 B3 C3", "data A4", "block A4 B1"]
    shown = table(root / "spec", DEALT + training)
    assert "A4●(3) → B1✕ B3" in shown and "O5●dog" in shown
    assert "training cards: fish and rabbit face up; 1 to draw; frog and dog discarded" in shown
    assert "[1]" not in shown and "Design Card" not in shown and "placed" not in shown
    assert "The market" not in shown
    rolled = table(root / "spec", [*DEALT, "test dog A4 B3 C4", "roll 1", "roll 1", "roll 1"], "ascii")
    assert "[1]  [1]  [1]" in rolled and "A4* > B1 B3" in rolled
    everything = table(root / "spec", DEALT, everything=True)
    assert "Design Card top" in everything and "seat 2's placed = {A1, B1, C1}" in everything


def test_a_picture_is_only_text_and_cannot_stop_the_game(write_rules):
    rules = """
        state pot: 0 to 2
        turn: choose pass
        picture good "[red]Pot":
            show grid across 0 to 2
            mark pot with disc labelled "[b]"
        picture bad "Share":
            show grid across 0 to 2
            mark 2 / pot with disc
    """
    shown = table(write_rules(rules), [])
    assert "[red]Pot\n0     1  2\n●[b]  ·  ·\n" in shown and "This can't be drawn" in shown


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("bots", "wait_for"), [("human", b"seat 2> "), ("mcts:10000000", b"1. seat 1: drop 4")])
@pytest.mark.slow
def test_ctrl_c_at_a_terminal_loses_no_move(root, tmp_path, bots, wait_for):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "fuzznet_rules", "play", root / "docs/examples/connect_four", "--bots", bots]
    streams = {"stdin": theirs, "stdout": theirs, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(root)}, **streams) as process:
        os.close(theirs)
        try:
            seen = b""
            for expected, typed in [(b"seat 1> ", b"drop 4\n"), (wait_for, b"")]:
                while expected not in seen:
                    seen += os.read(ours, 4096)
                os.write(ours, typed)
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.5)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[1] == b"" and process.returncode == 130
        finally:
            process.kill()
            os.close(ours)
    assert moves_in(tmp_path / "game-1.txt") == ["drop 4"]


@pytest.mark.parametrize(
    "text",
    [
        "# Friday\nmark a 1\nmark b 1\n\n# Feedback:\n# too weak\n",
        "Friday's game\n\n1. mark a 1 2. mark b 1 (too weak)",
        "Friday\nplayers: 2\nAl: mark a 1; Bo: mark b 1 # too weak",
        'Friday,,\n,,\nPlayer,Move,Notes\nAl,mark a 1,\nBo,mark b 1,"hm,\ntoo weak"\n,,\n',
    ],
)
@pytest.mark.parametrize("undos", [1, 2])
def test_notes_survive_undo(play, tmp_path, text, undos):
    (record := tmp_path / "friday.txt").write_text(text)
    play("tic_tac_toe", *["undo"] * undos, record=record)
    out = play("tic_tac_toe", "mark c 3", record=record)
    assert "Friday" in record.read_text() and "too weak" in record.read_text()
    assert f"{3 - undos}. seat {3 - undos}: mark c 3" in out
    assert f"after move {3 - undos}, mark c 3" in play("tic_tac_toe", record=record)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_record_keeps_its_encoding_and_line_ends(play, tmp_path, encoding):
    (record := tmp_path / "friday.txt").write_bytes("# Caf\u00e9\r\nmark a 1\r\n".encode(encoding))
    play("tic_tac_toe", "mark b 1", record=record)
    assert record.read_bytes() == "# Caf\u00e9\r\nmark a 1\r\nmark b 1\r\n".encode(encoding)


@pytest.mark.parametrize("before", [[], ["mark a 1"]])
@pytest.mark.parametrize("after", [["mark b 1"], ["mark b 1", "mark c 1"], []])
def test_a_record_that_changes_meanwhile_is_left_alone(root, tmp_path, monkeypatch, capsys, before, after):
    def typist():
        yield from before
        record.write_text("# mine\n")
        yield from [*after, "quit"]

    record, lines = tmp_path / "friday.txt", typist()
    monkeypatch.setattr("builtins.input", lambda _: next(lines))
    play_command(root / "docs/examples/tic_tac_toe", record=record)
    assert record.read_text() == "# mine\n"
    if before or after:
        assert moves_in(tmp_path / "friday-2.txt") == before + after
        assert capsys.readouterr().err.count("has been changed") == 1


def test_a_write_protected_record_is_left_alone(play, tmp_path):
    (record := tmp_path / "friday.txt").write_text("mark a 1\n")
    record.chmod(0o444)
    assert "friday-2.txt" in play("tic_tac_toe", "mark b 1", record=record)
    assert (moves_in(record), moves_in(tmp_path / "friday-2.txt")) == (["mark a 1"], ["mark a 1", "mark b 1"])


@pytest.mark.parametrize("with_first_line", [False, True])
def test_the_history_is_a_record(play, tmp_path, with_first_line):
    out = play("pig", "roll", "face 3", "history", settings=["target=7"], ask_chance=True)
    history = out[out.index("seat 1> history") : out.rindex("seat 1> ")]
    (record := tmp_path / "pasted.txt").write_text(f"{out.splitlines()[0]}\n{history}" if with_first_line else history)
    again = play("pig", record=record)
    assert "target=7" in again and "after move 2, face 3" in again


def test_closed_input_ends_the_game(root, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    play_command(root / "docs/examples/tic_tac_toe")


def test_control_codes_in_a_title_stay_out_of_the_record(play, tmp_path):
    (rules := tmp_path / "game.rules").write_text('language 1\ngame "A\x1b[2J\x07"\nplayers 2\nturn: choose go')
    play(rules, "go")
    assert (tmp_path / "game-1.txt").read_text().startswith("# A [2J \n")


@pytest.mark.slow
def test_a_million_moves_are_offered_without_being_written_out(play, write_rules, tmp_path, monkeypatch):
    rules = write_rules("""
        kind Card = 1 to 20
        turn:
            choose:
                keep(cards in any of Card): do nothing
                bid(amount in 0 to 20000): do nothing
                pass: do nothing
    """)
    written, notation = [], MoveKind.notation
    monkeypatch.setattr(MoveKind, "notation", lambda kind, move: written.append(move) or notation(kind, move))
    out = play(rules, "1", "3", "KEEP {20, 7}", "keep {21}", "keep", "{5}", "bid", "15000", "pass")
    assert "keep ... (1,048,576 moves)" in out and "and 1,048,516 more moves" in out and "`keep {21}` is not" in out
    assert moves_in(tmp_path / "game-1.txt") == ["keep {2}", "keep {7,20}", "keep {5}", "bid 15000", "pass"]
    assert len(written) < 20_000


def test_a_long_choice_is_narrowed_by_its_words(play, write_rules, tmp_path):
    rules = write_rules("kind Card = 1 to 14\nturn: choose give(p in Player, cards in any of Card, n in 1 to 2)")
    assert "give 2 ... (32,768 moves)" in play(rules, "give 2", "{3,1}", "2")
    assert moves_in(tmp_path / "game-1.txt") == ["give 2 {1,3} 2"]
