"""Two games that differ only in what a seat didn't see give it the same bytes on every surface, and the same bot move.

Rules that can't keep their secrets are refused instead, by an error that names the secret.
"""

from collections import defaultdict
from pathlib import Path
from random import Random

import pytest

from fuzznet_rules import RulesError
from fuzznet_rules.game.replay import as_seen_by, replay
from fuzznet_rules.ir.interpret import RuleFault
from tests.agreement.programs import SECRETIVE
from tests.agreement.surfaces import Surfaces
from tests.agreement.trials import run_trials
from tests.agreement.values import Fault
from tests.agreement.witness import Witness
from tests.rulebook.conftest import browser, page, playwright, report_for, site_of  # noqa: F401

GAMES, MOVES, PAIRS = 40, 8, 3
pytestmark = pytest.mark.slow


@pytest.fixture
def surfaces_of(page, site_of, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv("FUZZNET_ENGINE", "python")  # Its bots are the same, and need no compiling.

    def open_all(text):
        (path := tmp_path / "game.rules").write_text(text, encoding="utf-8")
        return Surfaces(path, page, site_of)

    return open_all


def assert_alike(surfaces, one, other):
    first, second = surfaces.after(one), surfaces.after(other)
    differing = [name for name in first if first[name] != second[name]]
    assert not differing, (differing, one, other, first[differing[0]], second[differing[0]])


def leaks():
    """Each has a title, two games that must look alike to whoever is to move, and what any refusal must say."""
    for case in Path(__file__).with_name("leaks.txt").read_text(encoding="utf-8").split("\n\n")[1:]:
        title, one, other, refusal, *lines = case.splitlines()
        text = "\n".join(["language 1", 'game "Leak"', "players 2", *lines, ""])
        games = [line.removeprefix("# ").split("; ") for line in (one, other)]
        yield pytest.param(text, games, refusal.removeprefix("#").strip(), id=title.strip("# ."))


@pytest.mark.parametrize(("text", "games", "refusal"), list(leaks()))
def test_each_kind_of_leak(surfaces_of, text, games, refusal):
    try:
        surfaces = surfaces_of(text)
    except RulesError as problem:
        error = problem.diagnostics[0]
        assert error.code == "secret" and refusal and refusal in error.message and error.help
    else:
        assert_alike(surfaces, *games)
        assert not refusal


def games_that_look_alike(playable, random):
    """In groups, by the referee. Each stops at a choice, and has offered its player the same moves at all of theirs."""
    witness, groups = Witness(playable.compiled.rules, playable.compiled.variant), defaultdict(dict)

    def play(hidden):
        witness.begin()
        position, moves, offers = playable.start(), (), defaultdict(tuple)
        while len(moves) < MOVES and not position.is_over:
            choice = witness.now
            for player in (one for one in witness.seats if one.order == choice.actor):
                offers[player] += (frozenset(choice.weights),)
                groups[player, witness.histories[player], witness.glimpses[player], offers[player]][moves] = 1
            is_public = choice.watchers >= set(witness.seats)
            move = (Random(len(moves) + hidden) if is_public else random).choice(sorted(choice.weights))
            (made,) = replay(playable, [move], position).steps
            witness.play(move, [as_seen_by(player.order, position, made).move for player in witness.seats])
            position, moves = made.after, (*moves, move)

    for game in range(GAMES):
        try:
            play(game % 4)
        except (Fault, RuleFault):
            continue
    return [list(group) for group in groups.values() if len(group) > 1]


def test_generated_games(surfaces_of):
    def on_every_surface(text, random, seen):
        surfaces = surfaces_of(text)
        groups = games_that_look_alike(surfaces.playable, random)
        for group in random.sample(groups, min(PAIRS, len(groups))):
            assert_alike(surfaces, *random.sample(group, 2))
            seen["pairs of games"] += 1

    run_trials(on_every_surface, SECRETIVE, 6, lambda seen: seen["pairs of games"] > 9)
