"""All that a page needs to draw the table: its stencil, and the ready-made parts that the description refers to."""

from dataclasses import asdict

from fuzznet_rules.ir.faces import Face
from fuzznet_rules.ir.pictures import TableLayout
from fuzznet_rules.rulebook.drawing.faces import sides
from fuzznet_rules.rulebook.drawing.sprites import SHARING, sprite
from fuzznet_rules.rulebook.drawing.svg import Drawing, Easel
from fuzznet_rules.rulebook.drawing.tile_table import SIDE
from fuzznet_rules.view.stencils import Json
from fuzznet_rules.view.table.description import Table

TABLE_SCRIPTS = tuple(
    f"table/{name}.js" for name in ("filling", "marks", "zooming", "cards", "changes", "inspecting", "table")
)


def _picture(drawing: Drawing, easel: Easel, sprites: dict[str, Json]) -> Json:
    scene, frame, is_endless = drawing.scene, drawing.frame, isinstance(drawing.picture.layout, TableLayout)
    spots = {
        ",".join(map(str, at[2:] if is_endless else at)): (frame.spot(at), scene.place_words(at)) for at in scene.places
    }
    looks = {
        (mark.shape, easel.paint(face)["look"]) for mark in scene.layered for face in scene.faces_on(mark).values()
    }
    plain = {"text": ("short", "long", "aside"), "die": ("short", "long", "bare")}
    looks |= {(mark.shape, look) for mark in scene.layered for look in plain.get(mark.shape, ("short", "long"))}
    for room in sorted({spot.room for spot, _ in spots.values()}):
        sprites |= {f"{shape} {room} {look}": sprite(shape, room, look) for shape, look in sorted(looks)}

    def rounded(value: Json) -> Json:
        return (
            round(value, 2)
            if isinstance(value, float)
            else [*map(rounded, value)]
            if isinstance(value, tuple)
            else value
        )

    return {
        "title": scene.title,
        "layout": scene.layout_words(),
        "size": [round(frame.width, 1), round(frame.height, 1)],
        "backdrop": "" if is_endless else drawing.backdrop((0, 0, frame.width, frame.height)),
        "foreground": drawing.foreground,
        "tile": SIDE if is_endless else 0,
        "showsDice": scene.shows_dice,
        "showsCards": all(mark.shape == "card" for mark in scene.layered),
        "numbersSeats": drawing.numbers_seats,
        "key": drawing.key(scene.every_sort_of_mark()),
        "spots": {
            at: {key: rounded(value) for key, value in asdict(spot).items() if value not in ("", ())}
            | {"room": spot.room, "words": words}
            for at, (spot, words) in spots.items()
        },
    }


def _face(face: Face, easel: Easel) -> Json:
    width, height = sides(face)
    about = {
        "name": face.name,
        "words": face.words,
        "style": face.style,
        "order": face.order,
        "shape": round(width / height, 3),
    }
    return {**about, **easel.paint(face), "isCard": face.is_card, "isLaid": bool(face.rim)}


def kit(table: Table, easel: Easel) -> Json:
    """Ask for it last, once all the stencils that share the table's tables and faces have been made."""
    sprites: dict[str, Json] = {}
    return {
        "players": table.compiled.program.players,
        "stencil": table.stencil,
        "lingering": table.lingering,
        "tables": table.stencils.tables,
        "pictures": [zone.scene and _picture(easel.drawing(zone.scene), easel, sprites) for zone in table.zones],
        "sprites": sprites,
        "sharing": SHARING,
        "seatStyles": [easel.seat_style(seat) for seat in table.stencils.watchers],
        "faces": [_face(face, easel) for face in table.faces],
    }
