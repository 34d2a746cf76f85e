"""Games recorded from the publisher's own program must replay move for move."""

import gzip
import json
import os
from pathlib import Path

import pytest

from fuzznet_rules import load


@pytest.mark.parametrize("players", [2, 3, 4])
def test_recorded_online_games_replay(root, players):
    path = Path(os.environ.get("FUZZNET_RECORDINGS", root.parent / "shared" / "online-games.jsonl.gz"))
    if not path.exists():
        pytest.skip("the recorded games are not part of this repository; set FUZZNET_RECORDINGS to their file")
    with gzip.open(path, "rt") as lines:
        recordings = [one for one in map(json.loads, lines) if one["players"] == players]
    assert recordings
    game = load(root / "spec", edition="online", players=players)
    for recording in recordings:
        position = game.start()
        for step in recording["steps"]:
            assert position.player == step.get("player")
            if "legal" in step:
                assert sorted(position.moves()) == sorted(step["legal"])
            if "scores" in step:
                assert position.scores == step["scores"]
            position = position.play(step["move"])
        assert position.is_over
        assert position.scores == recording["scores"]
        assert position.ended_by == recording["ended_by"]
