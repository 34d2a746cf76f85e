"""Decides what a seat's table shows: which pictures, and which pieces of state are listed because none draws them."""

from collections.abc import Iterator, Sequence

from fuzznet_rules.ir.expressions import Array, Load, nodes
from fuzznet_rules.ir.pictures import Mark
from fuzznet_rules.ir.secrets import ONLOOKER
from fuzznet_rules.view.pictures.scenes import Scene
from fuzznet_rules.view.table.seat import View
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
    """The state that is listed in words for one view. `scenes` are the onlooker's."""

    def __init__(self, view: View, scenes: Sequence[Scene]) -> None:
        self._view, self._drawn = view, {array for scene in scenes for array in scene.arrays}
        is_needed = any(array.seen_by != "all" for array in view.arrays)
        marks = [mark for scene in scenes if is_needed for mark in scene.picture.marks if _can_be_seen(mark, view.seat)]
        self._backs, self._faces = _read_by(marks), _read_by([mark for mark in marks if mark.seen])
        self.listed = [self._listed(words) for words in view.state_words]
        """Whether each label of each of the view's `state_words` is listed."""

    def _listed(self, words: StateWords) -> list[bool]:
        """Whether each label is listed. A mark that everybody sees can only draw the back of a secret, which isn't
        enough for one who knows it."""
        array, width = words.array, len(words.members) or 1
        if array.shape == "deck" or array.seen_by == "all":
            return [array.shape == "deck" or array not in self._drawn] * len(words.labels)
        counted = self._backs.get(words.pile.held, set()) if isinstance(words, PileWords) else set()
        faces = {cell // width for cell in self._faces.get(array, ())}
        backs = {cell // width for cell in self._backs.get(array, ())} | counted
        return [at not in (faces if words.is_seen(at) else backs) for at in range(len(words.labels))]

    def lines(self, cells: Sequence[int]) -> Iterator[tuple[str, bool]]:
        """The listed lines, each with whether it is a secret that the seat is in on."""
        for words, listed in zip(self._view.state_words, self.listed, strict=True):
            for line in words.lines(cells) if any(listed) else ():
                at = next(at for at, label in enumerate(words.labels) if line.startswith(f"{label}: "))
                if listed[at]:
                    yield line, self._view.seat != ONLOOKER and words.array.seen_by != "all" and words.is_seen(at)
        yield from ((line, False) for line in self._view.seating(cells))
