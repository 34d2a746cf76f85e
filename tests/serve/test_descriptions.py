"""What a hosted table tells each viewer, against what the table's one description says."""

import json
from random import Random

import pytest

from fuzznet_rules.game.positions import cells_of, legal_moves
from fuzznet_rules.serve.tables.engine import Engine
from fuzznet_rules.view.stencils import SPECTATOR


@pytest.mark.parametrize("game", ["fuzznet_rules/starters/dice", "docs/examples/hanabi", "docs/examples/love_letter"])
def test_sharing_parts_between_viewers_and_positions_changes_nothing(root, game):
    engine, random = Engine(root / game, None, 3), Random(1)
    position, rest = engine.playable.start(), ()
    for _ in range(100):
        for viewer in (1, 2, SPECTATOR, 3):
            asked = cells_of(position), viewer, rest, max(viewer, 0)
            assert json.loads(engine.json_table.describe(*asked)) == engine.table.describe(*asked)
        if not position.is_over:
            position, rest = engine.playable.advance(position, random.choice(legal_moves(position)[1]))
