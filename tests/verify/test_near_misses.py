"""Steering by near misses finds a fault that lies too deep for play at random."""

from random import Random

import pytest

from fuzznet_rules.search.near_misses import faulting_game
from fuzznet_rules.verify.variant import Verification
from tests.native_engine import needs_native
from tests.places import trial_of

SAFE = """
    state pins: 0 to 6
    state tried: flag
    turn:
        for lock in 1 to 7:
            choose dial(wheel in 1 to 7, n in 0 to 5) where wheel == lock:
                if n == lock mod 6: pins += 1
        tried = true
    end done at once when tried
"""
"""One game in 280,000 at random overflows `pins`."""
TWO_SAFES = """
    state pins: 0 to 11
    state tries: 0 to 2
    turn:
        for lock in 1 to 6:
            choose dial(wheel in 1 to 6, n in 0 to 5) where wheel == lock:
                if n == (lock + (if me == seat(1) then 0 else 3)) mod 6: pins += 1
        tries += 1
    end done at once when tries == 2
"""
"""`pins` overflows only if the seats never make the same move."""


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["python", pytest.param("native", marks=needs_native)])
def test_a_deep_fault_is_found(monkeypatch, engine):
    monkeypatch.setenv("FUZZNET_ENGINE", engine)
    trial = trial_of(SAFE, 0)
    for seed in range(20):
        trial.random_game(Random(seed))
    assert not trial.faults
    game = faulting_game(trial.program, trial.sites, 1_500_000, seed=1)
    assert game and "pins" in trial.judge.fault(game).fault.site.message


@pytest.mark.slow
@needs_native
def test_the_seats_can_play_differently():
    trial = trial_of(TWO_SAFES, 0)
    game = faulting_game(trial.program, trial.sites, 3_000_000, seed=1)
    assert game and "pins" in trial.judge.fault(game).fault.site.message


@pytest.mark.slow
def test_a_fault_that_is_found_between_attempts_leaves_nothing_proved(verified, monkeypatch):
    games = []

    def noted(*arguments):
        games.append(faulting_game(*arguments))
        return games[-1]

    monkeypatch.setattr("fuzznet_rules.verify.places.settling.faulting_game", noted)
    monkeypatch.setattr(Verification, "_is_large", True)
    found = verified(
        SAFE + '    always over "Tried": tried == game_over\n', effort={"lemmas": 24, "searching": 3_000_000}
    )
    assert any(games) and found["every_value_in_range"].verdict == "refuted"
    for name in ("over", "every_choice_has_a_move"):
        assert found[name].verdict == "unknown" and "holds until a fault" in found[name].reason
