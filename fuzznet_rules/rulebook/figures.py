"""Chooses the pictures that go with a declaration, and those that show what an example changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from fuzznet_rules.engine.game import Position, cells_of
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.ir.program import Program
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.rulebook.drawing import Drawing
from fuzznet_rules.rulebook.scene import Placed
from fuzznet_rules.rulebook.workshop import Workshop, render


@dataclass(frozen=True)
class _Figure:
    title: str
    width: float
    views: tuple[Markup, ...]
    key: list[tuple[Markup, str]]


def gallery(workshop: Workshop, edition: Edition, picture: s.Picture) -> Markup:
    """As it stands before set-up: once for each player count that changes it, and one player's for all."""
    figures: dict[Markup, _Figure] = {}
    for variant in workshop.variants(edition):
        cells = workshop.lowered(variant).program.initial
        for drawing in workshop.drawings(variant):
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


def score_sheet(program: Program, position: Position) -> Markup:
    cells = cells_of(position)
    lines = [(line.title, [evaluate(points, cells) for points in line.points]) for line in program.score_lines]
    return render("score_sheet", lines=lines, totals=position.scores, winners=position.winners)
