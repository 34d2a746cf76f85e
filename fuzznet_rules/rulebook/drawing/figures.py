"""Chooses the pictures that go with a declaration, and those that show set-up or what an example changed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, zip_longest
from random import Random

from markupsafe import Markup

from fuzznet_rules.game.positions import Playable, Position, cells_of
from fuzznet_rules.game.replay import Replay, Step, replay
from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.pictures import BoardLayout, Piece, TableLayout
from fuzznet_rules.ir.secrets import ONLOOKER
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.builtins import DRAW_MOVE
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.phrases import counted, sentence_case
from fuzznet_rules.rulebook.drawing.listing import is_on_show
from fuzznet_rules.rulebook.drawing.svg import SEAT_COLOURS, Drawing, piece_svg
from fuzznet_rules.rulebook.drawing.tile_table import SIDE, TileTable
from fuzznet_rules.rulebook.pages.deals import with_deals_folded
from fuzznet_rules.rulebook.pages.wording import contest_words
from fuzznet_rules.rulebook.templating import render
from fuzznet_rules.rulebook.variant_cache import VariantCache
from fuzznet_rules.view.pictures.scenes import Placed, Scene
from fuzznet_rules.view.words.sentences import is_draw, sentence


@dataclass(frozen=True)
class _Figure:
    title: str
    width: float
    views: tuple[Markup, ...]
    key: list[tuple[Markup, str]]


def _after_set_up(playable: Playable) -> Sequence[int] | None:
    """The cells after one way of setting up, which is always the same."""
    chance = Random(1)
    try:
        return next(Stepper.at(playable.machine).set_up().rests(lambda stepper: chance.choice(stepper.legal)))
    except RuleFault:
        return None


def _sample(playable: Playable, scene: Scene) -> Sequence[Placed]:
    """A picture's marks before set-up. An empty grid says nothing, so that is shown after set-up, or with its dice."""
    marks = scene.marks_before_set_up(playable.program.initial)
    if marks or isinstance(scene.picture.layout, BoardLayout):
        return marks
    cells = _after_set_up(playable)
    dice = (mark for mark in scene.layered if mark.shape == "die" and not any(at.reads for at in mark.at))
    faces = zip(dice, cycle("526341"), strict=False)
    rolled = [Placed("die", tuple(at.low for at in one.at), face, 0, one.meaning) for one, face in faces]
    return (cells and scene.marks_before_set_up(cells)) or rolled


def _tiles(frame: TileTable, layout: TableLayout) -> list[_Figure]:
    names = ((tile, sentence_case(layout.tiles.sort.spoken(tile))) for tile in layout.rims)
    return [_Figure(name, 1.5 * SIDE, (frame.loose(tile, name),), []) for tile, name in names]


def _gallery(figures: Collection[_Figure]) -> Markup:
    return render("gallery", figures=figures, key=dict.fromkeys(entry for one in figures for entry in one.key))


def gallery(cache: VariantCache, edition: Edition, picture: s.Picture) -> Markup:
    """A picture, drawn once for each player count that changes it. One player's stands for all.
    A table with no edge starts empty, so its tiles are drawn instead."""
    figures: dict[Markup, _Figure] = {}
    for variant in cache.variants(edition):
        for drawing in cache.drawings(variant):
            if drawing.picture.name == picture.name.text and drawing.picture.seat <= 1:
                if isinstance(layout := drawing.picture.layout, TableLayout) and layout.rims:
                    return _gallery(_tiles(TileTable(layout), layout))
                marks = _sample(cache.playable(variant), drawing.scene)
                figure = _Figure(drawing.scene.title, drawing.frame.width, (drawing.svg(marks),), drawing.key(marks))
                figures.setdefault(
                    drawing.svg(drawing.scene.marks_before_set_up(cache.compiled(variant).program.initial)), figure
                )
    return _gallery(figures.values())


def laid_out_table(cache: VariantCache, edition: Edition) -> Markup:
    """All that seat 1 sees drawn of a game for the fewest players, as it might stand before the first turn."""
    variant, figures = cache.variants(edition)[0], []
    playable = cache.playable(variant)
    cells, has_secrets = _after_set_up(playable), bool(playable.program.secrets)
    seen = zip(cache.drawings(variant), playable.view_of(int(has_secrets)).scenes, strict=True)
    for drawing, scene in sorted(seen, key=lambda pair: pair[0].picture.seat) if cells else ():
        marks = scene.marks_before_set_up(cells or ())
        if drawing.scene.is_live and (marks or not drawing.scene.shows_dice) and is_on_show(drawing.scene, 1):
            figures.append(_Figure(drawing.scene.title, drawing.frame.width, (drawing.svg(marks),), drawing.key(marks)))
    players = counted(variant.players, "player") + (", as seat 1 sees it" if has_secrets else "")
    return render("laid_out", players=players, gallery=_gallery(figures)) if figures else Markup()


def component(cache: VariantCache, edition: Edition, declared: s.Component) -> tuple[Markup, int]:
    """A small picture of a component, and how many the box holds."""
    pieces = pieces_in_the_box(cache, edition, declared)
    samples = {piece.owner: piece for piece in reversed(pieces)}
    swatches = [piece_svg(samples[owner]) for owner in sorted(samples)][: 1 if declared.pictures else SEAT_COLOURS]
    return Markup('<p class="pieces">{}</p>').format(Markup().join(swatches)), sum(piece.copies for piece in pieces)


def pieces_in_the_box(cache: VariantCache, edition: Edition, declared: s.Component) -> list[Piece]:
    """A component's pieces, enough for any player count. A picture that depends on it is there once for each."""
    found: dict[object, Piece] = {}
    for variant in cache.variants(edition):
        compiled, here = cache.compiled(variant), dict[object, Piece]()
        for piece in compiled.queries.pieces(declared):
            drawing = next((one for one in cache.drawings(variant) if one.picture is piece.picture), None)
            looks = drawing and drawing.svg(drawing.scene.marks_before_set_up(compiled.program.initial))
            key = piece.label, piece.owner, looks
            here[key] = replace(piece, copies=piece.copies + (here[key].copies if key in here else 0))
        found |= {key: piece for key, piece in here.items() if key not in found or piece.copies > found[key].copies}
    return list(found.values())


def with_cards_drawn(playable: Playable, game: Replay) -> Replay:
    """The game, with some cards drawn if it stops short of refilling a deck, so that no row is shown with a hole."""
    if playable.program.piles:
        return game
    chance, whole = Random(1), Replay(game.start, list(game.steps))
    while (last := whole.last) and whole.steps and not (last.is_over or whole.steps[-1].ends_turn):
        if not all(map(is_draw, playable.machine.pause(cells_of(last)).choice.options)):
            break
        drawn = replay(playable, [chance.choice(last.moves())], last)
        if drawn.problem:
            break
        whole.steps += drawn.steps
    return whole


def _with_cards_received(step: Step) -> str:
    """A step's words, or for a plain draw, which doesn't say where the card goes, who received it."""
    received = [one.removesuffix(" added") for one in step.changes if step.player is None and one.endswith(" added")]
    is_plain_draw = received and step.move.startswith(f"{DRAW_MOVE} ") and not step.said
    return f"Drawn for {'; for '.join(received)}." if is_plain_draw else step.words


def moves_told(playable: Playable, drawings: Sequence[Drawing], game: Replay) -> Markup:
    """Each choice with the luck that follows it, and the dice where that changed them."""
    lines: list[tuple[list[str], list[Markup]]] = []
    dice = [drawing for drawing in drawings if drawing.scene.shows_dice]
    showing: list[tuple[Placed, ...]] = [()] * len(dice)
    view, has_piles = playable.view, bool(playable.program.piles)
    steps = list(with_deals_folded(playable, ONLOOKER, game.start, game.steps)) if game.start else []
    for step, following in zip_longest(steps, steps[1:]):
        if step.player or not lines:
            lines.append(([], []))
        lines[-1][0].append(_with_cards_received(step) if has_piles else step.words)
        if step.after and not (following and following.player is None):
            now = [one.scene.marks(view.pictured(cells_of(step.after), step.rest)) for one in dice]
            lines[-1][1].extend(
                one.svg(new) for one, old, new in zip(dice, showing, now, strict=True) if new and new != old
            )
            showing = [()] * len(dice) if step.ends_turn else now
    result = sentence(view.result(cells_of(game.last))) if game.last and game.last.is_over else ""
    return render("moves_told", lines=lines, result=result)


def before_and_after(playable: Playable, drawings: Sequence[Drawing], game: Replay) -> Markup:
    """The pictures that changed, with a halo round whatever arrived, and round whatever is about to go.

    With piles, it starts after the opening deal, and a hand that runs out is shown once.
    """
    positions, has_piles = (
        [one for one in (game.start, *(step.after for step in game.steps)) if one],
        playable.program.piles,
    )
    choices = [at for at, step in enumerate(game.steps) if step.player and has_piles]
    before, after = positions[choices[0] if choices else 0], positions[-1]
    figures, emptied = [], []
    for drawing in drawings:
        old, new = drawing.scene.marks(cells_of(before)), drawing.scene.marks(cells_of(after))
        if has_piles and old and not new:
            emptied.append(_Figure(f"Before: {drawing.scene.title}", drawing.frame.width, (drawing.svg(old),), []))
        elif old != new and not drawing.scene.shows_dice:
            views = drawing.svg(old, _only_in(old, new)), drawing.svg(new, _only_in(new, old))
            figures.append(_Figure(drawing.scene.title, drawing.frame.width, views, drawing.key(old + new)))
    return (_gallery(emptied) if emptied else Markup()) + render("comparison", figures=figures)


def _only_in(marks: Sequence[Placed], others: Sequence[Placed]) -> list[Placed]:
    """Beside an empty picture, nothing needs pointing out."""
    same = {mark.identity for mark in others}
    return [mark for mark in marks if same and mark.identity not in same]


def score_sheet(playable: Playable, position: Position) -> Markup:
    """The table of scores, or nothing if there is no more to a result than one line on which the highest wins."""
    program, scores = playable.program, position.scores
    lines = [(line.title, points) for line, points in playable.view.points(cells_of(position)).items()]
    about, contest = contest_words(program), program.contest
    if len(lines) < (1 if about else 2):
        return Markup()
    sides = [contest.side_of(seat + 1) for seat in range(program.players)] if contest.teams else []
    return render(
        "score_sheet",
        lines=lines,
        totals=scores,
        shared=[sum(scores[seat - 1] for seat in side) for side in sides],
        winners=position.winners,
        about=about,
    )
