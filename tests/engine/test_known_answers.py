"""Figures that were worked out without this project's code."""

from collections import Counter
from fractions import Fraction

import pytest

from fuzznet_rules import load

ROUTES = {
    "frog": [1, 2, 2, 2, 1],
    "fish": [2, 5, 5, 3, 1],
    "squirrel": [1, 4, 6, 4, 1],
    "rabbit": [1, 3, 5, 5, 2],
    "dog": [1, 2, 2, 2, 1],
}


def layers(position):
    """For each number of moves, how many ways there are to reach each position."""
    layer = Counter([position])
    while layer:
        yield layer
        following = Counter()
        for position, ways in layer.items():
            for move in position.moves():
                following[position.play(move)] += ways
        layer = following


@pytest.fixture(scope="module")
def family(root):
    return load(root / "spec", edition="family")


@pytest.mark.parametrize("animal", ROUTES)
def test_routes_from_each_photo_to_each_output(family, animal):
    others = [other for other in ROUTES if other != animal]
    found = []
    for output in range(5):
        position = family.start().play("arrange " + " ".join([*others[:output], animal, *others[output:]]))
        for pick in (animal, *others[:3]):
            position = position.play(f"draft {pick}")
        found.append(sum(move.startswith(f"preseed {animal} ") for move in position.moves()))
    assert found == ROUTES[animal]


def test_arrangements(root, family):
    assert len(family.start().moves()) == 120
    assert list(load(root / "spec", edition="online").start().chances().values()) == [Fraction(1, 44)] * 44


def test_tic_tac_toe(root):
    everything = list(layers(load(root / "docs/examples/tic_tac_toe").start()))
    assert sum(map(len, everything)) == 5478
    endings = Counter()
    for position, ways in (pair for layer in everything for pair in layer.items() if pair[0].is_over):
        endings[tuple(position.winners)] += ways
    assert endings == {(1,): 131_184, (2,): 77_904, (1, 2): 46_080}
    assert endings.total() == 255_168


def test_connect_four(root):
    found = zip(range(7), layers(load(root / "docs/examples/connect_four").start()), strict=False)
    assert [len(layer) for _, layer in found] == [1, 7, 49, 238, 1120, 4263, 16422]
