"""What a network knows a move by: its name, each of its arguments, and what the seat sees at those arguments.

So `test route` has a trait for the route, and one for the sum of `me.data[node]` over the route's nodes. What is learnt
about that sum holds for every route. Each trait is an output of the network, and a move's score is their sum.

The arguments of earlier moves that the rules still hold are the *context* of a choice, and their traits are inputs.
"""

from array import array
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from fuzznet_rules.backends.arguments import Arguments, arguments_of, take_apart
from fuzznet_rules.backends.protocol import Arena, Backend, Ints
from fuzznet_rules.ir.domains import FLAG, PLAYER, Domain, RowSort, Sort
from fuzznet_rules.ir.expressions import Var
from fuzznet_rules.ir.flow import Pause, flow_of
from fuzznet_rules.ir.program import PAUSE, Program
from fuzznet_rules.playtest.learning.senses import BANDS, Sense, band, is_by_seat

MOST_TRAITS = 64
_MOST_WHOLE = 4096
_MOST_READINGS = 12
_MOST_PLACES = 2048


class Traits(NamedTuple):
    arguments: Arguments
    rows: Ints
    """By kind of move: the row of its name. With `wholes`, a row for each of its moves follows."""
    wholes: Ints
    is_seated: Ints
    """By slot: whether it holds a player, who is then counted from the seat that chooses."""
    places: Ints
    """By slot: where its places start in `readings_at`."""
    readings_at: Ints
    readings: Ints
    """For each place of each slot: its own row; then for each reading, its first row, a count, and so many senses."""
    contexts_at: Ints
    contexts: Ints
    """For each pause: its own row; then for each argument that is held there, its cell, its slot, its lowest value, how
    many values it has, and the place of each."""


_Keyed: TypeAlias = dict[tuple[Sort, int], list[tuple[object, int]]]


def _keyed(read: Sequence[Sense], players: int) -> _Keyed:
    """For each key: the senses that have it as their only key but for a seat, each with its array and that seat."""
    found: _Keyed = {}
    for number, (one, at) in enumerate(read):
        keys = one.axes[1:] if is_by_seat(one, players) else one.axes
        if len(keys) == 1:
            seat, place = divmod(at, len(keys[0]))
            found.setdefault((keys[0].sort, keys[0].values[place]), []).append(((one.base, seat), number))
        elif one.axes and not keys:
            found.setdefault((PLAYER, at + 1), []).append(((one.base, 0), number))
    return found


def _readings(keyed: _Keyed, sort: Sort, value: int) -> dict[object, list[int]]:
    """The senses that the value is the key of, or if it is a row, that its parts are."""
    parts = zip(sort.parts, sort.rows[value - 1], strict=True) if isinstance(sort, RowSort) and value else ()
    together: dict[object, list[int]] = {}
    for part in (one for one in ((sort, value), *parts) if one[0] is not FLAG):
        for name, number in keyed.get(part, ()):
            together.setdefault(name, []).append(number)
    return together


def _choice_name(pause: Pause) -> str:
    return " ".join(sorted({option.kind.name for option in pause.choice.options}))


def _held(program: Program, pause: Pause) -> Iterator[tuple[str, Var]]:
    """The locals at this pause that every seat knows, each by a name that doesn't vary with how it is compiled."""
    flow, secrets = flow_of(program), program.secrets
    for var in sorted(flow.live[pause.number], key=flow.cells.__getitem__):
        if not (secrets and var in secrets.locals):
            yield f"{_choice_name(pause)}: {var.name}", var


def _known_pauses(program: Program) -> list[Pause]:
    """The players' choices. There are none to go by in a game where the pause itself can be a secret."""
    is_blind = program.secrets and program.secrets.blind_moves
    return [] if is_blind else [one for one in flow_of(program).pauses if one.choice.actor.high]


def context_names(program: Program) -> list[str]:
    return [name for one in _known_pauses(program) for name in (_choice_name(one), *dict(_held(program, one)))]


class _Builder:
    def __init__(self, program: Program, read: Sequence[Sense], names: Sequence[str]) -> None:
        self._program, self._keyed, self.rows = program, _keyed(read, program.players), 0
        self.found = found = Traits(arguments_of(program), *(array("q") for _ in Traits._fields[1:]))
        for kind in program.move_kinds:
            is_played = kind in program.player_kinds
            found.wholes.append(kind.count if is_played and kind.slots[1:] and kind.count <= _MOST_WHOLE else 0)
            found.rows.append(self._take(1 + found.wholes[-1]))
            for slot in kind.slots:
                self._add_slot(slot.domain, is_played)
        found.readings_at.append(len(found.readings))
        self._add_contexts({name: self._take(1) for name in names})

    def _take(self, rows: int) -> int:
        self.rows += rows
        return self.rows - rows

    def _add_slot(self, domain: Domain, is_played: bool) -> None:
        found, firsts = self.found, dict[object, int]()
        is_seated = domain.sort is PLAYER and list(domain.values) == list(range(1, self._program.players + 1))
        found.is_seated.append(is_seated)
        found.places.append(len(found.readings_at))
        for value in domain.values[:_MOST_PLACES] if is_played else ():
            found.readings_at.append(len(found.readings))
            found.readings.append(self._take(1))
            readings = _readings(self._keyed, domain.sort, value) if is_seated or domain.sort is not PLAYER else {}
            for name, senses in readings.items():
                if name not in firsts and len(firsts) < _MOST_READINGS:
                    firsts[name] = self._take(2 * BANDS)
                found.readings.extend([firsts[name], len(senses), *senses] if name in firsts else [])

    def _add_contexts(self, rows: dict[str, int]) -> None:
        """A local counts as an argument if it has the name and the range of one, as when it is passed on."""
        program, found, flow = self._program, self.found, flow_of(self._program)
        slots, pauses = dict(zip(program.move_kinds, found.arguments.slots, strict=False)), _known_pauses(program)
        options = sorted((one for pause in pauses for one in pause.choice.options), key=lambda one: one.kind.base)
        arguments = {
            (param.var.name, param.var.low, param.var.high): (slots[option.kind] + at, param.slot.domain)
            for option in options
            for at, param in enumerate(option.params)
            if not param.slot.subset and param.var.high - param.var.low < _MOST_PLACES
        }
        known: Container[int] = {one.number for one in pauses if _choice_name(one) in rows}
        for pause in flow.pauses:
            found.contexts_at.append(len(found.contexts))
            found.contexts.extend([rows[_choice_name(pause)]] if pause.number in known else [])
            for name, var in _held(program, pause) if pause.number in known else ():
                if name in rows and (key := (var.name, var.low, var.high)) in arguments:
                    slot, domain = arguments[key]
                    places = [domain.find(value) for value in range(var.low, var.high + 1)]
                    found.contexts.extend([flow.cells[var], slot, var.low, len(places), *places])
        found.contexts_at.append(len(found.contexts))


def traits_of(program: Program, read: Sequence[Sense], contexts: Sequence[str]) -> tuple[Traits, int]:
    """The traits, with those of `context_names` that are wanted, and how many rows they have."""
    built = _Builder(program, read, contexts)
    return built.found, built.rows


def _add_argument(
    traits: Traits, levels: Ints, own: int, seat: int, slot: int, place: int, out: Ints, end: int, most: int
) -> int:
    place = (place + 1 - seat) % traits.arguments.sizes[slot] if traits.is_seated[slot] != 0 else place % _MOST_PLACES
    readings, at = traits.readings, traits.readings_at[traits.places[slot] + place] + 1
    if end < most:
        out[end], end = readings[at - 1], end + 1
    while at < traits.readings_at[traits.places[slot] + place + 1] and end < most:
        level = 0
        for sense in range(at + 2, at + 2 + readings[at + 1]):
            level += levels[own + readings[sense]]
        out[end], end = readings[at] + (band(level) if level >= 0 else BANDS + band(-level)), end + 1
        at += 2 + readings[at + 1]
    return end


def list_traits(traits: Traits, levels: Ints, own: int, seat: int, kind: int, move: int, out: Ints, end: int) -> int:
    """Writes the move's rows in `out` from `end`, and returns the new end. The seat's `levels` start at `own`."""
    found, most = traits.arguments.found, end + MOST_TRAITS
    out[end], end = traits.rows[kind], end + 1
    if traits.wholes[kind] != 0:
        out[end], end = traits.rows[kind] + 1 + move - traits.arguments.bases[kind], end + 1
    for at in range(0, take_apart(traits.arguments, kind, move), 2):
        end = _add_argument(traits, levels, own, seat, found[at], found[at + 1], out, end, most)
    return end


def list_context(backend: Backend, traits: Traits, arena: Arena, levels: Ints, own: int, seat: int, out: Ints) -> int:
    """Writes the rows of the context in slot 0, and returns how many there are."""
    pause, contexts = backend.cell(arena, 0, PAUSE), traits.contexts
    at, last, end = traits.contexts_at[pause - 1] + 1, traits.contexts_at[pause], 0
    if at <= last:
        out[0], end = contexts[at - 1], 1
    while at < last:
        offset = backend.cell(arena, 0, contexts[at]) - contexts[at + 2]
        if 0 <= offset < contexts[at + 3] and contexts[at + 4 + offset] >= 0:
            place = contexts[at + 4 + offset]
            end = _add_argument(traits, levels, own, seat, contexts[at + 1], place, out, end, MOST_TRAITS)
        at += 4 + contexts[at + 3]
    return end
