"""Chess has python-chess's moves and endings, and the well-known counts of positions."""

import shutil
from random import Random

import pytest

from fuzznet_rules import load
from fuzznet_rules.backends.choosing import open_backend
from fuzznet_rules.backends.playout import onward
from fuzznet_rules.backends.protocol import Arena, Backend, Ints, ints
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_game

chess = pytest.importorskip("chess")
KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
ENDINGS = {
    "checkmate": chess.Termination.CHECKMATE,
    "stalemate": chess.Termination.STALEMATE,
    "dead_position": chess.Termination.INSUFFICIENT_MATERIAL,
    "seventy_five_moves": chess.Termination.SEVENTYFIVE_MOVES,
    "repetition": chess.Termination.FIVEFOLD_REPETITION,
}


@pytest.fixture
def rules_from(root, tmp_path):
    """The rules, with set-up changed to give a position in which White is to move."""

    def write(fen):
        board, lines = chess.Board(fen), ["setup arranging:", "    for square in Square: clear(square)"]
        for square, piece in board.piece_map().items():
            lines.append(f"    piece[{chess.square_name(square)}] = {chess.piece_name(piece.piece_type)}")
            lines.append(f"    side[{chess.square_name(square)}] = seat({2 - piece.color})")
        lines.append(f"    unmoved = {{{', '.join(map(chess.square_name, chess.SquareSet(board.castling_rights)))}}}")
        (tmp_path / "0_position.rules").write_text("\n".join(lines) + "\n")
        shutil.copy(root / "docs/examples/chess/1_rules.rules", tmp_path)
        return tmp_path

    return write


def written(move):
    return f"move {chess.square_name(move.from_square)} {chess.square_name(move.to_square)}"


def in_lock_step(position, board, choose):
    while not board.is_game_over():
        assert set(position.moves()) == set(map(written, board.legal_moves)), board.fen()
        board.push(move := choose(board))
        position = position.play(written(move))
        position = position.play(f"promote {chess.piece_name(move.promotion)}") if move.promotion else position
    outcome = board.outcome()
    assert ENDINGS[position.ended_by] == outcome.termination
    assert position.winners == ([1, 2] if outcome.winner is None else [2 - outcome.winner])
    return position.ended_by


@pytest.mark.slow
def test_random_games_are_in_lock_step(root):
    game, random = load(root / "docs/examples/chess"), Random(2)
    for _ in range(3):
        in_lock_step(game.start(), chess.Board(), lambda board: random.choice(list(board.legal_moves)))


@pytest.mark.parametrize(
    ("fen", "opening", "cycle", "ending"),
    [
        ("k7/8/1K6/8/8/8/8/2Q5 w - - 0 1", "c1c7", "", "stalemate"),
        ("k7/8/8/8/8/8/1r6/KB6 w - - 0 1", "a1b2", "", "dead_position"),
        ("k7/8/8/8/3p4/8/4P3/K7 w - - 0 1", "e2e4", "a8b8 a1b1 b8a8 b1a1", "repetition"),
        ("3k4/8/8/8/3p4/8/4P3/K2R4 w - - 0 1", "e2e4", "d8c8 a1b1 c8d8 b1a1", "repetition"),
        ("4k3/8/8/8/8/8/8/4K2R w K - 0 1", "", "h1h2 e8d8 h2h1 d8e8", "repetition"),
    ],
    ids=["stalemate", "a lone bishop", "a pawn that could be taken", "a pinned captor", "a lost right to castle"],
)
def test_each_way_to_draw(rules_from, fen, opening, cycle, ending):
    moves = map(chess.Move.from_uci, opening.split() + cycle.split() * 6)
    assert in_lock_step(load(rules_from(fen)).start(), chess.Board(fen), lambda _: next(moves)) == ending


def _leaves(backend: Backend, arena: Arena, moves: Ints, kept: Ints, slot: int, depth: int) -> int:
    """How many games go on from the slot for so many more turns. A promotion is part of its turn."""
    count, total = backend.moves(arena, slot, moves), 0
    for at in range(count):
        kept[256 * slot + at] = moves[at]
    for at in range(count):
        backend.copy(arena, slot + 1, arena, slot)
        if backend.play(arena, slot + 1, kept[256 * slot + at], moves) > 0:
            total += _leaves(backend, arena, moves, kept, slot + 1, depth)
        elif depth == 1:
            total += 1
        elif onward(backend, arena, slot + 1, moves, 0) > 0:
            total += _leaves(backend, arena, moves, kept, slot + 1, depth - 1)
    return total


def _perft(backend: Backend, arena: Arena, moves: Ints, kept: Ints, depth: int) -> int:
    onward(backend, arena, 0, moves, backend.start(arena, 0, moves))
    return _leaves(backend, arena, moves, kept, 0, depth)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fen", "counts"), [(chess.STARTING_FEN, [20, 400, 8_902, 197_281]), (KIWIPETE, [48, 2_039, 97_862])]
)
def test_perft(rules_from, fen, counts):
    pytest.importorskip("llvmlite")
    rules = read_rules(rules_from(fen))
    backend = open_backend(compile_game(rules, variant(rules)).program)
    room = backend.arena(10), backend.move_buffer(), ints(2560)
    assert [backend.run(_perft, *room, depth) for depth in range(1, len(counts) + 1)] == counts
