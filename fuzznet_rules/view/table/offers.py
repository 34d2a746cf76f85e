"""What a screen needs to offer moves: how they are numbered and written, what to ask for, and where they can be
tapped."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict

from fuzznet_rules.ir.constants import Single
from fuzznet_rules.ir.domains import FLAG, NUMBER, PLAYER, Domain, RowSort, Sort
from fuzznet_rules.ir.faces import Face
from fuzznet_rules.ir.statements import Choose, Option, Param
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.phrases import sentence_case, spoken
from fuzznet_rules.language.source import Span
from fuzznet_rules.view.stencils import Json
from fuzznet_rules.view.table.description import Table
from fuzznet_rules.view.table.targets import Target, pile_named, targets
from fuzznet_rules.view.words.second_person import as_an_order
from fuzznet_rules.view.words.sentences import is_draw, unworded

_MOST_FACES = 2000


def _with_article(noun: str) -> str:
    return f"{'an' if re.match('[aeio]|u(?!ni|s)', noun) else 'a'} {noun}"


class Offers:
    def __init__(self, table: Table, address_of: Callable[[Span], str | None]) -> None:
        """`address_of` finds a rule in the book."""
        self._table, self._program, self._address_of = table, table.compiled.program, address_of
        self._faces = table.compiled.queries.faces
        playing = (one for one in table.compiled.edition.declarations if isinstance(one, s.Playing))
        self._written = {one.span: one for rule in playing for one in s.descendants(rule) if isinstance(one, s.Option)}
        self._numbers, self._sorts = dict[Sort, int](), list[Json]()

    def _sort(self, sort: Sort) -> int:
        if sort not in self._numbers:
            self._numbers[sort] = len(self._sorts)
            self._sorts.append(entry := dict[str, Json]())
            size = {"flag": 2, "player": self._program.players + 1, "none": 1}.get(sort.family, len(sort.names))
            if sort is not NUMBER:
                entry["words"] = [sort.spoken(value) for value in range(size)]
                entry["notation"] = [sort.notation(value) for value in range(size)]
            if isinstance(sort, RowSort):
                names = [sort.keys.sort.spoken(key) for key in sort.keys.values] if sort.keys else sort.fields
                entry |= {"parts": [*map(self._sort, sort.parts)], "rows": sort.rows, "isOrdering": bool(sort.keys)}
                entry["names"] = [name.replace("_", " ") for name in names]
                entry["nouns"] = [
                    self._faces.noun(Domain.of(*one)) for one in zip(sort.parts, sort.columns, strict=True)
                ]
        return self._numbers[sort]

    def _noun(self, param: Param) -> str:
        """What an argument is, by its kind. A name that the rules made up for it is the last resort."""
        written = param.sources[0] if param.sources else ""
        kind = written if written.isidentifier() and written[0].isupper() and written != "Coordinate" else ""
        is_from_a_pile = any(zone.array and zone.array.name == pile_named(written).name for zone in self._table.zones)
        return self._faces.noun(param.slot.domain) or spoken(kind).lower() or ("card" if is_from_a_pile else "")

    def _wanted(self, param: Param, option: Option) -> str:
        noun, name = self._noun(param), spoken(param.name)
        if param.slot.domain.sort is FLAG or not noun:
            return f"the {name}"
        if sum(self._noun(one) == noun for one in option.params) > 1:
            return f"the {name}" if noun in name or param.slot.subset else f"the {name} {noun}"
        return _with_article(noun)

    def _heading(self, option: Option) -> list[str | int] | None:
        """A move's own wording as an order, with the place of each argument, if it is of `me` and the arguments
        alone."""
        written, names = self._written.get(option.span), [one.name for one in option.params]
        first, *parts = written.wording.parts if written and written.wording and written.wording.parts[1:] else ("", "")
        if isinstance(first, str) or first.span.text != "me" or not isinstance(parts[0], str) or parts[0][:1] != " ":
            return None
        if not all(isinstance(one, str) or one.span.text in names for one in parts):
            return None
        parts[0] = sentence_case(as_an_order(parts[0]))
        return [one if isinstance(one, str) else names.index(one.span.text) for one in parts]

    def _faces_of(self, param: Param) -> list[int | None] | None:
        """A face for each of the argument's values, if they are cards or the rules show them somehow."""
        domain, tabletop = param.slot.domain, self._table.tabletop
        if domain.sort in (FLAG, PLAYER) or len(domain) > _MOST_FACES:
            return None
        piles = [
            one.array
            for one in self._table.zones
            if one.array and one.array.name in (pile_named(written).name for written in param.sources)
        ]
        names = (*param.sources, *(name for array in piles for name in tabletop.names_of(array)))
        find: Callable[..., Face | None] = (
            self._faces.of if piles or tabletop.are_cards(domain) else self._faces.written
        )
        faces = [
            find(Single(one, domain.sort), *names) if one or domain.sort is NUMBER else None for one in domain.values
        ]
        return [self._table.stencils.face(face) if face else None for face in faces] if any(faces) else None

    def _argument(self, option: Option, at: int, found: Sequence[Sequence[Target]]) -> Json:
        param, piles = option.params[at], {pile.loose.name for pile in self._program.piles}
        follows_a_gap = at > 1 and any(one.every == "gap" for one in found[at - 2])
        return {
            "name": spoken(param.name),
            "noun": self._noun(param),
            "wanted": self._wanted(param, option),
            "isOpen": at in option.open_arguments,
            "isFromAPile": bool(param.sources) and pile_named(param.sources[0]).name in piles,
            "isATurn": follows_a_gap and param.slot.domain == Domain(NUMBER, range(4)),
            "faces": None if is_draw(option) else self._faces_of(param),
            "targets": [{key: value for key, value in asdict(one).items() if value is not None} for one in found[at]],
        }

    def _offer(self, option: Option, *, is_chance: bool) -> Json:
        found = [[] for _ in option.params] if is_chance else targets(option, self._table.zones)
        return {
            "kind": self._program.move_kinds.index(option.kind),
            "arguments": [self._argument(option, at, found) for at in range(len(option.params))],
            "heading": self._heading(option),
            "isDraw": is_draw(option),
            "unworded": unworded(option),
            "rule": self._address_of(option.span),
        }

    def data(self, choices: Sequence[Choose]) -> Json:
        """`choices` are those at which the game can pause, in order."""
        offers: dict[str, int] = {}
        written = (
            [json.dumps(self._offer(one, is_chance=not choice.actor.high)) for one in choice.options]
            for choice in choices
        )
        pauses = [[offers.setdefault(one, len(offers)) for one in options] for options in written]
        kinds = [
            {
                "name": kind.name,
                "words": spoken(kind.name),
                "title": sentence_case(spoken(kind.name)),
                "base": kind.base,
                "count": kind.count,
                "isBlind": self._program.is_blind(kind),
                "slots": [
                    {**self._domain(slot.domain), "isSubset": slot.subset, "picks": slot.picks} for slot in kind.slots
                ],
            }
            for kind in self._program.move_kinds
        ]
        return {"kinds": kinds, "offers": [*map(json.loads, offers)], "pauses": [[], *pauses], "sorts": self._sorts}

    def _domain(self, domain: Domain) -> Json:
        return {"sort": self._sort(domain.sort), "count": len(domain)} | (
            {"low": domain.low} if domain.gapless else {"values": domain.values}
        )
