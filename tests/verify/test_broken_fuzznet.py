"""Editing FuzzNet's rule files, and nothing else, changes the verdicts."""

import pytest

from fuzznet_rules.game.positions import Playable, cells_of
from fuzznet_rules.game.replay import replay
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_game

pytestmark = pytest.mark.slow
EFFORT = {"wandering": 20_000, "searching": 20_000_000, "samples": 16, "property_games": 0, "shortening": 300_000}
CUT_WIRE = ("C1 -> O1, O2", "C1 -> O2")
KEPT_BLOCK = ("remove line from me.blocked", "do nothing")
NO_TOP_UP = ("me.top_up[animal] = column_value(leader, animal) - column_value(me, animal)", "do nothing")


def final_state(path, result):
    engine = Playable(compile_game(read_rules(path), result.variant))
    game = replay(engine, result.moves)
    assert game.problem is None
    cells = cells_of(game.last)
    return {array.name: cells[array.base : array.base + array.size] for array in engine.program.arrays}


@pytest.mark.parametrize("players", [2, 3, 4])
class TestAtEveryPlayerCount:
    def refuted(self, verify_path, path, claim, players):
        result = verify_path(path, EFFORT, edition="family", players=players, claims=(claim,))[claim]
        assert result.verdict == "refuted"
        return result

    def test_cutting_a_needed_wire(self, verify_path, edited_spec, players):
        path = edited_spec(CUT_WIRE)
        result = self.refuted(verify_path, path, "every_animal_has_a_path", players)
        assert len(result.moves) == 1 + 4 * players
        assert final_state(path, result)

    def test_forgetting_to_lift_a_block(self, verify_path, edited_spec, players):
        path = edited_spec(KEPT_BLOCK)
        result = self.refuted(verify_path, path, "one_block_per_maxed_node", players)
        state = final_state(path, result)
        assert sum(state["blocked"]) > state["data"].count(3)
        assert len(result.moves) < 25 * players

    def test_dropping_the_top_up(self, verify_path, edited_spec, players):
        """With two players the rules have forgotten the round by the time it is over, so only the note can tell."""
        path = edited_spec(NO_TOP_UP)
        result = self.refuted(verify_path, path, "same_round_passers_are_level", players)
        assert max(final_state(path, result)["place"]) >= 2


DETECTOR = "not finished(p) and every animal in Animal: passed(p, animal) or cut_off(p, animal)"
NEEDED = "not finished(p) and no animal in Animal, route in Route: not passed(p, animal) and "
UNBLOCKED = "Line(route.a, route.b) not in p.blocked and Line(route.b, route.c) not in p.blocked"
WRONG_DETECTORS = {
    "some animal is cut off": (
        "some animal in Animal: not passed(p, animal) and cut_off(p, animal)",
        "impossible_is_final",
    ),
    "no route is complete right now": (NEEDED + "usable(p, animal, route)", "impossible_is_final"),
    "a maxed node is a wall": (
        NEEDED + "leads(animal, route) and no node in route: maxed(p, node)",
        "impossible_is_final",
    ),
    "passed animals' routes count": (
        "not finished(p) and every animal in Animal: cut_off(p, animal)",
        "impossible_is_not_late",
    ),
    "a route to any output counts": (NEEDED + f"wired(animal, route.a) and {UNBLOCKED}", "impossible_is_not_late"),
}


@pytest.mark.parametrize("mistake", WRONG_DETECTORS)
def test_each_wrong_detector_is_refuted(verify_path, edited_spec, mistake):
    detector, claim = WRONG_DETECTORS[mistake]
    path = edited_spec((DETECTOR, detector))
    found = verify_path(path, EFFORT, edition="family", players=2, claims=(claim,))
    refuted = [result for result in found.report.results if result.verdict == "refuted"]
    assert refuted
    assert final_state(path, refuted[0])


def test_the_rules_as_they_stand_verify_unaided(verify_path, root):
    found = verify_path(root / "spec", EFFORT | {"plans": 400, "lemmas": 80}, edition="standard", players=2)
    assert found.report.exit_code == 0
    assert len(set(found.replayed(found["shared_win_without_a_finish"]).scores)) == 1
    assert found.replayed(found["game_can_end_by_impossibility"]).ended_by == "impossible"
