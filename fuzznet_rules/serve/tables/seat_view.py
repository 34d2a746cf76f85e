"""Tells a step of a game to one seat or to a spectator, in the form that `Game.told` has in the page."""

from collections.abc import Sequence
from typing import NamedTuple

from fuzznet_rules.game.positions import Position, cells_of
from fuzznet_rules.ir.secrets import Veil
from fuzznet_rules.serve.tables.engine import Engine
from fuzznet_rules.view.stencils import SPECTATOR, Filling, Json


class Step(NamedTuple):
    """A move with every secret, or with no `before`, the start. There is no `after` if the rules faulted."""

    before: Position | None
    move: int
    after: Position | None
    rest: Sequence[int] = ()


def _veil(engine: Engine, step: Step, viewer: int) -> int:
    secrets, players = engine.program.secrets, engine.program.players
    if not (secrets and step.before):
        return Veil.NOTHING
    if not step.after:
        return Veil.NOTHING if step.before.player == viewer else Veil.ALL
    veils = cells_of(step.after)[secrets.veil.base :][:players]
    return int(max(veils) if viewer == SPECTATOR else veils[viewer - 1])


def _heard(engine: Engine, after: Position | None, viewer: int) -> list[tuple[str, bool]]:
    """The sentences that the viewer hears on the way to a position, each with whether it is the move's own."""
    log, heard = engine.narration.log, list[tuple[str, bool]]()
    cells = cells_of(after) if after else ()
    entries = iter(cells[log.entries.base : log.entries.base + cells[log.length.base]] if log and after else ())
    for number in entries:
        saying = engine.narration.sayings[number]
        values = [int(next(entries)) for _ in saying.values]
        words = Filling(engine.table.stencils, (), viewer, values, max(viewer, 0))(engine.sayings[number])
        heard += [] if words is None else [(words, saying.is_move)]
    return heard


def told(engine: Engine, step: Step, viewer: int) -> Json:
    veil, heard, seat = _veil(engine, step, viewer), _heard(engine, step.after, viewer), 0
    plain, faces, sort, whose = "", list[int](), None, 0
    if step.before:
        seat, offer = step.before.player or 0, engine.offers[engine.offer_of(step.before, step.move)]
        whose, kind = (
            seat or cells_of(step.before)[engine.program.to_move.base],
            engine.program.move_kinds[offer["kind"]],
        )
        chosen = [slot.places(digit) for slot, digit in zip(kind.slots, kind.digits(step.move), strict=True)]
        if not any(is_move for _, is_move in heard):
            domains = (slot.domain for slot in kind.slots)
            words = [
                [one.sort.spoken(one.values[at]) for at in places] for one, places in zip(domains, chosen, strict=True)
            ]
            plain = Filling(engine.table.stencils, (), viewer, [seat, veil, *words], max(viewer, 0))(offer["unworded"])
        is_from_a_pile = False
        for argument, places in zip(offer["arguments"], chosen, strict=True):
            if argument["faces"] and (not veil or (veil == Veil.ARGUMENTS and argument["isOpen"])):
                faces += (argument["faces"][at] for at in places if argument["faces"][at] is not None)
                is_from_a_pile |= argument["isFromAPile"]
        sort = {"isDraw": offer["isDraw"] and veil != Veil.ALL, "arguments": [{"isFromAPile": is_from_a_pile}]}
    sentences = [one for one in (plain, *(words for words, _ in heard)) if one]
    is_dealt = bool(engine.program.piles and sort and sort["isDraw"]) and not any(words for words, _ in heard)
    return {
        "seat": seat,
        "whose": whose,
        "offer": sort,
        "told": {
            "sentences": sentences,
            "isWorded": bool(heard),
            "hasNews": not all(is_move for _, is_move in heard),
            "isDealt": is_dealt,
            "faces": faces,
        },
    }


def described(engine: Engine, step: Step, viewer: int) -> str:
    """The table after the step, or before one that faulted, as JSON."""
    position = step.after or step.before
    assert position
    return engine.json_table.describe(cells_of(position), viewer, step.rest, max(viewer, 0))
