"""Chooses the pictures that go with a declaration, and those that show what an example changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from fuzznet_rules.game.positions import Position, cells_of
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.rulebook.drawing import Drawing
from fuzznet_rules.rulebook.templating import render
from fuzznet_rules.rulebook.variant_cache import VariantCache
from fuzznet_rules.view.scenes import Placed
from fuzznet_rules.view.seat import View


@dataclass(frozen=True)
class _Figure:
    title: str
    width: float
    views: tuple[Markup, ...]
    key: list[tuple[Markup, str]]


def gallery(cache: VariantCache, edition: Edition, picture: s.Picture) -> Markup:
    """As it stands before set-up: once for each player count that changes it, and one player's for all."""
    figures: dict[Markup, _Figure] = {}
    for variant in cache.variants(edition):
        cells = cache.compiled(variant).program.initial
        for drawing in cache.drawings(variant):
            if drawing.picture.name == picture.name.text and drawing.picture.seat <= 1:
                marks = drawing.scene.marks_before_set_up(cells)
                view = drawing.svg(marks)
                figures[view] = _Figure(drawing.scene.title, drawing.frame.width, (view,), drawing.key(marks))
    key = dict.fromkeys(entry for figure in figures.values() for entry in figure.key)
    return render("gallery", figures=figures.values(), key=key)


def before_and_after(drawings: Sequence[Drawing], before: Position, after: Position) -> Markup:
    """The pictures that changed, with a halo round whatever arrived, and round whatever is about to go."""
    figures = []
    for drawing in drawings:
        old, new = drawing.scene.marks(cells_of(before)), drawing.scene.marks(cells_of(after))
        if old != new:
            views = drawing.svg(old, _only_in(old, new)), drawing.svg(new, _only_in(new, old))
            figures.append(_Figure(drawing.scene.title, drawing.frame.width, views, drawing.key(old + new)))
    return render("comparison", figures=figures)


def _only_in(marks: Sequence[Placed], others: Sequence[Placed]) -> list[Placed]:
    """Beside an empty picture, nothing needs pointing out."""
    same = {mark.identity for mark in others}
    return [mark for mark in marks if same and mark.identity not in same]


def score_sheet(view: View, position: Position) -> Markup:
    lines = [(line.title, points) for line, points in view.points(cells_of(position)).items()]
    return render("score_sheet", lines=lines, totals=position.scores, winners=position.winners)
