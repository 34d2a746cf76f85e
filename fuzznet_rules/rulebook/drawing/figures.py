"""Chooses the pictures that go with a declaration, and those that show set-up or what an example changed."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, zip_longest
from random import Random

from markupsafe import Markup

from fuzznet_rules.game.positions import Playable, Position, cells_of
from fuzznet_rules.game.replay import Replay, Step, replay
from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir.domains import PLAYER
from fuzznet_rules.ir.faces import Face
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.pictures import BoardLayout, Piece, TableLayout
from fuzznet_rules.ir.secrets import ONLOOKER
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.builtins import DRAW_MOVE
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.phrases import counted, sentence
from fuzznet_rules.lowering import CompiledGame
from fuzznet_rules.rulebook.drawing.elements import SEAT_COLOURS
from fuzznet_rules.rulebook.drawing.svg import Drawing, Easel
from fuzznet_rules.rulebook.drawing.zones import shown_in, zone_svg
from fuzznet_rules.rulebook.pages.deals import with_deals_folded
from fuzznet_rules.rulebook.templating import render
from fuzznet_rules.rulebook.variant_cache import VariantCache
from fuzznet_rules.view.pictures.scenes import DIE, Placed, Scene
from fuzznet_rules.view.stencils import Json
from fuzznet_rules.view.table.listing import is_on_show
from fuzznet_rules.view.table.standing import contest_words
from fuzznet_rules.view.words.sentences import is_draw

_MOST_CARDS = 21
"""The most different cards that a figure shows of a pile."""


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
    rolled = [
        Placed("die", tuple(at.low for at in one.at), face, 0, one.meaning, face=DIE[face]) for one, face in faces
    ]
    return (cells and scene.marks_before_set_up(cells)) or rolled


def _gallery(figures: Collection[_Figure]) -> Markup:
    return render("gallery", figures=figures, key=dict.fromkeys(entry for one in figures for entry in one.key))


def gallery(cache: VariantCache, edition: Edition, picture: s.Picture) -> Markup:
    """A picture, drawn once for each player count that changes it. One player's stands for all.
    A table with no edge starts empty, so its tiles are drawn instead."""
    figures: dict[Markup, _Figure] = {}
    for variant in cache.variants(edition):
        for drawing in cache.drawings(variant):
            if drawing.picture.name == picture.name.text and drawing.picture.seat <= 1:
                if isinstance(drawing.picture.layout, TableLayout):
                    return face_gallery(cache.easel(variant), drawing.scene.faces_on(drawing.picture.marks[0]).values())
                marks = _sample(cache.playable(variant), drawing.scene)
                figure = _Figure(drawing.scene.title, drawing.frame.width, (drawing.svg(marks),), drawing.key(marks))
                figures.setdefault(
                    drawing.svg(drawing.scene.marks_before_set_up(cache.compiled(variant).program.initial)), figure
                )
    return _gallery(figures.values())


def face_gallery(easel: Easel, faces: Iterable[Face]) -> Markup:
    return render("faces", faces=[(face, easel.faces.svg(face, is_named=True)) for face in faces])


def _zone_title(zone: Json) -> str:
    return f"Seat {zone['seat']}: {zone['title']}" if zone["seat"] else str(zone["title"])


def _card_zones(playable: Playable, cells: Sequence[int], seat: int = ONLOOKER) -> dict[int, Json]:
    zones = playable.table.describe(cells, seat)["zones"]
    return {zone["number"]: zone for zone in zones if zone.get("places") and zone["places"][0]["lay"] != "dice"}


def laid_out_table(cache: VariantCache, edition: Edition) -> Markup:
    """All that seat 1 sees drawn of a game for the fewest players, as it might stand before the first turn."""
    variant = cache.variants(edition)[0]
    playable, figures = cache.playable(variant), list[tuple[int, _Figure]]()
    cells, seat = _after_set_up(playable), int(bool(playable.program.secrets))
    for drawing in cache.drawings(variant) if cells else ():
        scene, marks = drawing.scene, drawing.scene.marks_before_set_up(cells or (), seat)
        if scene.is_live and (marks or not scene.shows_dice) and is_on_show(scene, 1):
            figures.append(
                (
                    scene.picture.seat,
                    _Figure(scene.title, drawing.frame.width, (drawing.svg(marks),), drawing.key(marks)),
                )
            )
    for zone in filter(shown_in, _card_zones(playable, cells, seat).values() if cells else ()):
        if len(shown_in(zone)) <= _MOST_CARDS:
            svg, width = zone_svg(zone, playable.table.faces, cache.easel(variant).faces)
            figures.append((zone["seat"], _Figure(_zone_title(zone), width, (svg,), [])))
    players = counted(variant.players, "player") + (", as seat 1 sees it" if seat else "")
    in_order = [figure for _, figure in sorted(figures, key=lambda pair: pair[0])]
    return render("laid_out", players=players, gallery=_gallery(in_order)) if figures else Markup()


def face_of(compiled: CompiledGame, piece: Piece, declared: s.Component) -> Face | None:
    """A piece's face, if a `show` gives one to what it is about, or its label is just the name of a card."""
    faces, about = compiled.queries.faces, piece.about
    if not about or piece.shape == "board" or about.sort is PLAYER:
        return faces.seat(piece.owner) if piece.owner and piece.shape not in ("board", "card") else None
    names = [one.source.span.text for one in declared.each]
    is_named = piece.shape == "card" and piece.label == about.sort.spoken(about.value) and not piece.picture
    return faces.of(about, *names) if is_named else faces.written(about, *names)


def component(cache: VariantCache, edition: Edition, declared: s.Component) -> tuple[Markup, int]:
    """Small pictures of a component, and how many the box holds."""
    pieces, variant = pieces_in_the_box(cache, edition, declared), cache.variants(edition)[-1]
    faced = [
        (piece, face_of(cache.compiled(variant), piece, declared))
        for piece in cache.compiled(variant).queries.pieces(declared)
    ]
    by_face = {face: (piece, face) for piece, face in reversed(faced) if face and not face.is_a_seat}
    by_owner = {0 if declared.pictures else piece.owner: (piece, face) for piece, face in reversed(faced)}
    samples = sorted((by_face or by_owner).values(), key=faced.index)[:SEAT_COLOURS]
    swatches = Markup().join(cache.easel(variant).piece(*one) for one in samples)
    return Markup('<p class="pieces">{}</p>').format(swatches), sum(piece.copies for piece in pieces)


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
        found |= {key: piece for key, piece in here.items() if key not in found or piece.copies >= found[key].copies}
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
            now = [one.scene.marks(playable.table.pictured(cells_of(step.after), step.rest)) for one in dice]
            lines[-1][1].extend(
                one.svg(new) for one, old, new in zip(dice, showing, now, strict=True) if new and new != old
            )
            showing = [()] * len(dice) if step.ends_turn else now
    result = sentence(view.result(cells_of(game.last))) if game.last and game.last.is_over else ""
    return render("moves_told", lines=lines, result=result)


def before_and_after(playable: Playable, easel: Easel, game: Replay) -> Markup:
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
    for drawing in map(easel.drawing, playable.table.scenes):
        old, new = drawing.scene.marks(cells_of(before)), drawing.scene.marks(cells_of(after))
        if has_piles and old and not new:
            emptied.append(_Figure(f"Before: {drawing.scene.title}", drawing.frame.width, (drawing.svg(old),), []))
        elif old != new and not drawing.scene.shows_dice:
            views = (
                drawing.svg(old, _only_in(drawing.scene, old, new)),
                drawing.svg(new, _only_in(drawing.scene, new, old)),
            )
            figures.append(_Figure(drawing.scene.title, drawing.frame.width, views, drawing.key(old + new)))
    zones, faces = _card_zones(playable, cells_of(after)), playable.table.faces
    for number, was in _card_zones(playable, cells_of(before)).items():
        here, there = set(shown_in(was)), set(shown_in(zones.get(number, was)))
        changed = {one for one in here ^ there if not faces[one[0]].is_reverse}
        if changed and len(here | there) <= _MOST_CARDS // 2:
            pair = (
                zone_svg(was, faces, easel.faces, changed),
                zone_svg(zones[number], faces, easel.faces, changed),
            )
            figures.append(_Figure(_zone_title(was), max(pair[0][1], pair[1][1]), (pair[0][0], pair[1][0]), []))
    return (_gallery(emptied) if emptied else Markup()) + render("comparison", figures=figures)


def _only_in(scene: Scene, marks: Sequence[Placed], others: Sequence[Placed]) -> list[Placed]:
    """Beside an empty picture, nothing needs pointing out."""
    same = set(map(scene.identity, others))
    return [mark for mark in marks if same and scene.identity(mark) not in same]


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
