"""Draws a zone of cards from its description, for a book."""

from collections.abc import Collection, Sequence

from markupsafe import Markup

from fuzznet_rules.ir.faces import Face
from fuzznet_rules.rulebook.drawing.elements import Spot, element, moved
from fuzznet_rules.rulebook.drawing.faces import FaceDrawer, sides
from fuzznet_rules.view.stencils import Json

_ACROSS, _CARD, _TOKEN, _GAP, _CAPTION = 7, 0.62, 0.36, 10, 18


def shown_in(zone: Json) -> list[tuple[int, int, str]]:
    """Each face that shows, with how many cards it stands for, and its caption."""
    found = []
    for place in zone["places"]:
        caption = f"Seat {place['by']}" if place["by"] else place["caption"]
        if place["cards"] is not None and place["lay"] != "stack":
            found += [(card["face"], card["copies"], caption) for card in place["cards"]]
        elif place["count"]:
            found.append((place["back"] if place["top"] is None else place["top"], place["count"], caption))
    return found


def zone_svg(
    zone: Json, faces: Sequence[Face], drawer: FaceDrawer, stressed: Collection[tuple[int, int, str]] = ()
) -> tuple[Markup, float]:
    """The drawing and its width."""
    shown = sorted(shown_in(zone), key=lambda one: faces[one[0]].order if len(zone["places"]) == 1 else 0)
    sample = faces[shown[0][0] if shown else zone["places"][0]["back"]]
    scale = _CARD if sample.is_card else _TOKEN
    width, height = (side * scale for side in sides(sample))
    down, parts, told = height + _GAP + _CAPTION * any(caption for _, _, caption in shown), [], []
    for at, (number, copies, caption) in enumerate(shown):
        x, y, face = _GAP + at % _ACROSS * (width + _GAP), _GAP + at // _ACROSS * down, faces[number]
        count = Spot(x + width - 4, y + height - 4, 12 + 7 * len(f"{copies}"), 18)
        parts.append(
            moved(drawer.drawing(face), x, y, scale) + Spot(x + width / 2, y + height + 12).text(caption, "axis")
        )
        parts.append(count.box("tab") + count.text(f"{copies}", "on-tab") if copies > 1 else Markup())
        parts.append(
            Spot(x + width / 2, y + height / 2, width, height).box("halo", 7, 3) if shown[at] in stressed else Markup()
        )
        told.append(
            ", ".join(
                filter(
                    None, ("Face down" if face.is_reverse else face.name, caption, f"{copies} of them" * (copies > 1))
                )
            )
        )
    whole = _GAP + min(len(shown) or 1, _ACROSS) * (width + _GAP), _GAP + (-(-len(shown) // _ACROSS) or 1) * down
    paper = Spot(whole[0] / 2, whole[1] / 2, *whole).box("paper", 12, -1)
    about = {"role": "img", "aria_label": f"{zone['title']}. {'. '.join(told) or 'Empty'}."}
    return element(
        "svg",
        paper + Markup().join(parts),
        css="picture",
        viewBox=f"0 0 {whole[0]:g} {whole[1]:g}",
        width=whole[0],
        height=whole[1],
        **about,
    ), whole[0]
