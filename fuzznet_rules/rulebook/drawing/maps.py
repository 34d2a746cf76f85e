"""Lays out a map: where the rules put its places, or else so that distances on paper follow those along its routes."""

from collections import Counter
from heapq import heappop, heappush
from math import cos, dist, hypot, sin, sqrt, tau

from markupsafe import Markup

from fuzznet_rules.ir.pictures import MapLayout
from fuzznet_rules.rulebook.drawing.elements import LETTER, Spot, element, mixed
from fuzznet_rules.rulebook.drawing.faces import edge_colour
from fuzznet_rules.view.pictures.scenes import Scene

_TOWN, _SHORTEST, _MARGIN, _APART = 28, 84, 34, 14
_WORK = 1_500_000
"""About how many pairs of places are looked at, however many there are."""


def _distances(layout: MapLayout) -> list[list[float]]:
    """By the shortest way. Places that no way joins are a little further apart than any that one does."""
    onward: list[list[tuple[int, float]]] = [[] for _ in layout.places.values]
    for route in layout.routes:
        one, other = map(layout.places.find, route.ends)
        onward[one].append((other, sqrt(route.length)))
        onward[other].append((one, sqrt(route.length)))
    found = []
    for start in range(len(onward)):
        reached, waiting = dict[int, float](), [(0.0, start)]
        while waiting:
            far, place = heappop(waiting)
            if reached.setdefault(place, far) is far:
                for other, step in (one for one in onward[place] if one[0] not in reached):
                    heappush(waiting, (far + step, other))
        found.append(reached)
    beyond = 1 + max(max(one.values()) for one in found)
    return [[one.get(other, beyond) for other in range(len(found))] for one in found]


def _spread_out(layout: MapLayout) -> list[tuple[float, float]]:
    """Stress majorisation, starting from each place's distances to three that lie far apart."""
    wanted = _distances(layout)
    places = range(len(wanted))
    west = max(places, key=wanted[0].__getitem__)
    east = max(places, key=wanted[west].__getitem__)
    north = max(places, key=lambda one: min(wanted[west][one], wanted[east][one]))
    at = [
        ((wanted[west][one] - wanted[east][one]) / 2 + cos(one * 2.4) / 9, wanted[north][one] + sin(one * tau / 7) / 9)
        for one in places
    ]
    for _ in range(min(200, _WORK // len(at) ** 2)):
        for one, (x, y) in enumerate(at if at[1:] else ()):
            across = down = total = 0.0
            for (x1, y1), far in zip(at, wanted[one], strict=True):
                if far:
                    weight, push = far**-2, far / (hypot(x - x1, y - y1) or 1)
                    across, down, total = (
                        across + weight * (x1 + (x - x1) * push),
                        down + weight * (y1 + (y - y1) * push),
                        total + weight,
                    )
            at[one] = across / total, down / total
    return at


class Map:
    def __init__(self, scene: Scene, layout: MapLayout) -> None:
        places = layout.places.values
        at: list[tuple[float, float]] = (
            [layout.positions[one] for one in places] if layout.positions else _spread_out(layout)
        )
        if art := scene.picture.scenery.art if layout.positions else None:
            (west, east), (north, south) = layout.edges
            at = [((x - west) / (east - west) * art.published.shape, (y - north) / (south - north)) for x, y in at]
        lengths = sorted(
            filter(None, (dist(*(at[layout.places.find(end)] for end in one.ends)) for one in layout.routes))
        ) or [1]
        scale, left, top = _SHORTEST / lengths[len(lengths) // 8], min(x for x, _ in at), min(y for _, y in at)
        side = max(_MARGIN, max(len(scene.names[one]) for one in places) * LETTER // 2 + 6)
        if art:
            points = [(x * scale, y * scale) for x, y in at]
            self.width, self.height = art.published.shape * scale, scale
        else:
            points = [(side + (x - left) * scale, _MARGIN + (y - top) * scale) for x, y in at]
            self.width, self.height = max(x for x, _ in points) + side, max(y for _, y in points) + _MARGIN + 8
        self._spots: dict[tuple[int, ...], Spot] = {
            (one,): Spot(x, y, _TOWN, _TOWN, "town") for one, (x, y) in zip(places, points, strict=True)
        }
        towns = dict(self._spots)
        parts, side_by_side, drawn = (
            [],
            Counter(frozenset(one.ends) for one in layout.routes),
            Counter[frozenset[int]](),
        )
        for route in layout.routes:
            drawn[pair := frozenset(route.ends)] += 1
            spot = self._line(min(route.ends), max(route.ends), (drawn[pair] - (side_by_side[pair] + 1) / 2) * _APART)
            face = scene.face_of(layout.places.sort, route.value)
            length = max(dist(spot.ends[:2], spot.ends[2:]), 1)
            cars = {"stroke_dasharray": f"{max((length + 4) / route.length - 4, 1):.1f} 4"} if route.length > 1 else {}
            colour = {"style": f"stroke:{mixed(edge_colour(face), '#ffffff', 0.25)}"} if face else {}
            parts.append(element("path", css="route", d=spot.path, **cars, **colour))
            self._spots[(route.value,)] = spot
        self.background = Markup().join([*parts, *(spot.box("space") for spot in towns.values())])
        self.foreground = Markup().join(self._name(scene.names[place], spot) for (place,), spot in towns.items())

    def _name(self, name: str, town: Spot) -> Markup:
        """It stands under its town, unless that would be off the map."""
        half, is_low = len(name) * LETTER / 2, town.y + _TOWN + 10 > self.height
        x = max(half, min(town.x, self.width - half))
        return Spot(x, town.y + (-_TOWN if is_low else _TOWN)).text(name, "name place")

    def _line(self, start: int, end: int, aside: float = 0) -> Spot:
        one, other = self._spots[(start,)], self._spots[(end,)]
        length = hypot(other.x - one.x, other.y - one.y) or 1
        x, y, gap = (other.x - one.x) / length, (other.y - one.y) / length, _TOWN / 2 + 3
        ends = (
            one.x + x * gap - y * aside,
            one.y + y * gap + x * aside,
            other.x - x * gap - y * aside,
            other.y - y * gap + x * aside,
        )
        path = "M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*ends)
        return Spot((ends[0] + ends[2]) / 2, (ends[1] + ends[3]) / 2, 20, 20, "edge", path=path, ends=ends)

    def spot(self, at: tuple[int, ...]) -> Spot:
        return self._line(at[0], at[1]) if at[1:] else self._spots[at]
