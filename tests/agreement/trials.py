"""Runs a check on generated games, and cuts down one that fails.

FUZZNET_AGREEMENT_SCALE multiplies the number of games, and FUZZNET_AGREEMENT_SEED picks other ones.
"""

import os
import traceback
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from hypothesis import Phase, given, seed, settings

from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.ruleset import check_rules
from fuzznet_rules.language.source import Source
from fuzznet_rules.lowering import compile_game
from tests.agreement.programs import programs
from tests.native_engine import HAS_LLVM

SCALE = float(os.environ.get("FUZZNET_AGREEMENT_SCALE", "1"))
SEED = int(os.environ.get("FUZZNET_AGREEMENT_SEED", "0"))
LOW_THRESHOLDS = {
    "fuzznet_rules.ir.candidates.UNROLLED_MOVES": 2,
    "fuzznet_rules.ir.flow.DEEPEST_LOOPS": 2,
    "fuzznet_rules.ir.piles.FEW_LEVELS": 1,
    "fuzznet_rules.ir.scans.FEWEST_CELLS": 4,
    "fuzznet_rules.ir.statements.FEWEST_FILLED": 2,
    "fuzznet_rules.ir.unrolling.Scale.still_fits": lambda _: False,
    "fuzznet_rules.lowering.cards.moving._FEW_MOVES": 1,
    "fuzznet_rules.lowering.expressions.values._FEW_OPTIONS": 1,
    "fuzznet_rules.lowering.statements.loops.FEW_PASSES": 0,
    "fuzznet_rules.lowering.statements.loops.WRITTEN_OUT": 0,
    "fuzznet_rules.lowering.statements.loops._TRIED_ONE_BY_ONE": 1,
    "fuzznet_rules.lowering.statements.lowerer.NESTED_BRANCHES": 1,
    "fuzznet_rules.lowering.statements.procedures.ALWAYS_IN_LINE": 0,
    "fuzznet_rules.lowering.statements.procedures.IN_LINE": -1,
    "fuzznet_rules.lowering.statements.writing.FEW": 1,
    "fuzznet_rules.lowering.statements.writing.FEW_SECRETS": 1,
    "fuzznet_rules.backends.python.source.DEEPEST": 2,
    "fuzznet_rules.backends.python.source.LONGEST_SUM": 1,
    "fuzznet_rules.verify.proof.long_sums.FEWEST_BITS": 1,
    "fuzznet_rules.verify.proof.prover._LONG_TURN": 0,
    "fuzznet_rules.verify.proof.card_keeping.DEEP": 0,
    "solver.integers.LONG": 3,
    "solver.counts.LONG": 3,
}
if HAS_LLVM:
    LOW_THRESHOLDS["fuzznet_rules.backends.llvm.values.WORTH_SKIPPING"] = 2
    LOW_THRESHOLDS["fuzznet_rules.backends.llvm.statements.PIECE"] = 40
    LOW_THRESHOLDS["fuzznet_rules.backends.llvm.streamlining.FEWEST_NODES"] = 3


def awkward_games():
    games = Path(__file__).with_name("awkward_games.txt").read_text(encoding="utf-8").split("\n\n")[1:]
    header = 'language 1\ngame "Awkward"\nplayers 2\n'
    return [pytest.param(f"{header}{game}\n", id=game.splitlines()[0].strip("# .")) for game in games]


def read(text):
    return check_rules([Source("generated.rules", text)])


def lower(text, purpose="verify", **options):
    """The last edition, which for a generated game changes the first."""
    rules = read(text)
    return compile_game(rules, variants(rules)[-1], purpose, **options)


def _failure(check, text):
    try:
        check(text, Random(0), Counter())
    except Exception as problem:
        return type(problem), traceback.extract_tb(problem.__traceback__)[-1].lineno
    return None


def cut_down(check, text, tries=150):
    """Drops lines, each with the block under it, for as long as the check fails in the same way."""
    wanted, lines = _failure(check, text), text.splitlines()
    for at in reversed(range(len(lines))):
        indent, end = len(lines[at]) - len(lines[at].lstrip()), at + 1
        while end < len(lines) and lines[end].startswith(" " * (indent + 1)):
            end += 1
        if tries and _failure(check, "\n".join([*lines[:at], *lines[end:], ""])) == wanted:
            del lines[at:end]
        tries = max(tries - 1, 0)
    return "\n".join(lines)


def run_trials(check, size, games, enough=lambda seen: True):
    """`check(text, random, seen)` counts what it has compared in `seen`, which is returned.

    A third of the games are compiled in the ways that are meant for very large ones. A few more are tried until
    `enough` has been seen, and it fails if that doesn't happen.
    """
    seen, games = Counter(), round(games * SCALE)
    _run(check, size, games - games // 3, 2 * SEED, seen)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in LOW_THRESHOLDS.items():
            patch.setattr(name, value)
        _run(check, size, games // 3, 2 * SEED + 1, seen)
    for more in range(1, 11):
        if not enough(seen):
            _run(check, size, 4, 1000 * more + SEED, seen)
    print(f"\n{check.__name__}:", ", ".join(f"{count:,} {what}" for what, count in sorted(seen.items())))
    assert seen["games past a limit of the compiler"] <= seen["games"] / 4 and enough(seen)
    return seen


def _run(check, size, games, number, seen):
    failing = []

    @seed(number)
    @settings(max_examples=max(games, 1), phases=[Phase.generate])
    @given(programs(size))
    def trial(text):
        failing[:] = [text]
        try:
            check(text, Random(0), seen)
            seen["games"] += 1
        except RulesError as problem:
            first = problem.diagnostics[0]
            if first.code != "too-large" and not first.message.startswith("a procedure that calls itself, within"):
                raise
            seen["games past a limit of the compiler"] += 1

    try:
        trial()
    except Exception as problem:
        problem.__notes__ = [f"It fails on this game:\n\n{cut_down(check, failing[0])}"]
        raise


def any_rest(machine, random, *, real_cards=False):
    """Cells between turns, with any values that their types allow. No game need reach them. With `real_cards`, the
    piles hold just the cards of the game and have their true sizes, as in every real position."""
    cells = machine.blank()
    for array in machine.program.arrays:
        for cell in range(array.base, array.base + array.size):
            cells[cell] = random.choice(array.domain.values)
    cells[machine.program.over.base] = 0
    if random.random() < 0.8 or real_cards:
        _deal_out(machine.program.piles, cells, random)
    for pile in machine.program.piles if real_cards else ():
        cells[pile.held.cells] = [sum(map(len, pile.contents(cells, row))) for row in range(pile.rows)]
    return cells


def _deal_out(piles, cells, random):
    """Puts each card of the game in some pile that can hold it."""
    start = [0] * len(cells)
    for array in filter(None, (array for pile in piles for array in (pile.loose, pile.order))):
        start[array.cells], cells[array.cells] = array.initial, [0] * array.size
    for source in piles:
        for card in (card for row in range(source.rows) for card in source.contents(start, row)[1]):
            pile = random.choice([one for one in piles if one.family == source.family and card in one.cards.values])
            row, place = random.randrange(pile.rows), pile.cards.values.index(card)
            if (level := len(pile.contents(cells, row)[0])) < pile.depth and random.random() < 0.4:
                cells[pile.order.base + row * pile.depth + level] = place + 1
            else:
                cells[pile.loose.base + row * len(pile.cards) + place] += 1
