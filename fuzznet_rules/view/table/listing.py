"""Decides what a seat's table shows: which pictures, and which pieces of state lie beside them because none draws
them."""

from collections.abc import Sequence

from fuzznet_rules.ir.expressions import Array, Load, nodes
from fuzznet_rules.ir.pictures import Mark
from fuzznet_rules.ir.secrets import sees
from fuzznet_rules.view.pictures.scenes import Scene
from fuzznet_rules.view.stencils import Stencil, among
from fuzznet_rules.view.words.piles import PileWords
from fuzznet_rules.view.words.state import StateWords


def is_on_show(scene: Scene, seat: int) -> bool:
    """Whether a seat is shown a picture: not if it can never see any of it, since another's hand would look empty."""
    return not (seat and scene.picture.marks) or any(_can_be_seen(mark, seat) for mark in scene.picture.marks)


def _can_be_seen(mark: Mark, seat: int) -> bool:
    return not (seat and mark.seen) or mark.seen[seat - 1].high > 0


def _read_by(marks: Sequence[Mark]) -> dict[Array, set[int]]:
    found: dict[Array, set[int]] = {}
    for node in nodes(*(value for mark in marks for value in mark.readings())):
        if isinstance(node, Load):
            found.setdefault(node.array, set()).update(range(node.index.low, node.index.high + 1))
    return found


class Listing:
    def __init__(self, scenes: Sequence[Scene], watchers: range, *, has_secrets: bool) -> None:
        self.drawn, self._watchers = {array for scene in scenes for array in scene.arrays}, watchers
        marks = [mark for scene in scenes if has_secrets for mark in scene.picture.marks]
        seen = [[mark for mark in marks if _can_be_seen(mark, seat)] for seat in watchers]
        self._backs = [_read_by(own) for own in seen]
        self._faces = [_read_by([mark for mark in own if mark.seen]) for own in seen]

    def is_left_over(self, words: StateWords, at: int) -> Stencil:
        """Whether no picture shows the watcher what that label stands for."""
        if words.array.shape == "deck" or words.array.seen_by == "all":
            return words.array.shape == "deck" or words.array not in self.drawn
        return among(not self._is_drawn(words, at, seat) for seat in self._watchers)

    def _is_drawn(self, words: StateWords, at: int, seat: int) -> bool:
        """A mark that everybody sees can only draw the back of a secret, which isn't enough for one who knows it."""
        array, width = words.array, len(words.members) or 1
        cells = range(at * width, (at + 1) * width)
        if sees(array, seat, at * width):
            return not self._faces[seat].get(array, set()).isdisjoint(cells)
        is_counted = isinstance(words, PileWords) and at in self._backs[seat].get(words.pile.held, ())
        return is_counted or not self._backs[seat].get(array, set()).isdisjoint(cells)
