"""Lays out the state that no picture draws: cards, tokens and dice in zones, and the rest as facts.

A zone belongs to a seat, or to all. It has `places`, each of which holds `cards` if the watcher can look through it,
and otherwise only a `count` under a `back`. How a place is to `lay` them is one of:

- `fan`: a hand;
- `stack`: squared up, with the `top` card showing if it is face up;
- `row`: side by side, with the copies of a card on top of each other;
- `heap`: a row, until there are too many to be worth the room;
- `aside`: only counted, until somebody asks to look;
- `dice`.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

from fuzznet_rules.ir.constants import Single
from fuzznet_rules.ir.domains import FLAG, NOBODY, NUMBER, PILES, PLAYER, Domain
from fuzznet_rules.ir.expressions import Array
from fuzznet_rules.ir.faces import Face
from fuzznet_rules.ir.secrets import sees
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.phrases import sentence_case, spoken
from fuzznet_rules.lowering import CompiledGame
from fuzznet_rules.view.pictures.scenes import Scene
from fuzznet_rules.view.stencils import HELD, PLACE, Stencil, Stencils, among, when
from fuzznet_rules.view.table.listing import Listing
from fuzznet_rules.view.words.piles import PileWords
from fuzznet_rules.view.words.state import StateWords

_FEW_CARDS = 6


@dataclass(frozen=True)
class Zone:
    """A `scene`, or the places of an `array`. `contents` is the stencil of its marks or its places."""

    title: str
    seat: int
    contents: Stencil
    is_shown: Stencil = True
    scene: Scene | None = None
    array: Array | None = None
    cards: Domain | None = None
    keys: tuple[Domain, str] | None = None
    """What tells its places apart, and how the rules write that."""


def without_owner(label: str, seat: int) -> str:
    """A label as it reads beside its owner's name."""
    own = rf"^seat {seat}(?:'s | is )|(?:\s+(?:of|by|for))?\s+seat {seat}\b(?!')" if seat else "^$"
    return sentence_case(re.sub(own, "", label, count=1, flags=re.IGNORECASE).strip() or label)


def _keys(words: StateWords) -> list[tuple[int, tuple[int, ...]]]:
    """For each label: its owner, and its other keys."""
    axes = words.array.axes[: -1 if words.members else None]
    is_owned = bool(axes) and axes[0].sort is PLAYER
    every = product(*(axis.values for axis in axes)) if words.labels else ()
    return [(keys[0], keys[1:]) if is_owned else (NOBODY, keys) for keys in every]


def _cards_of(array: Array) -> Domain:
    """The cards that one of its cells can hold."""
    return Domain.of(array.domain.sort, [one for one in array.domain.values[:4096] if one])


def _place(label: str, lay: str, **rest: Stencil) -> dict[str, Stencil]:
    blank = {"key": None, "caption": "", "by": NOBODY, "count": None, "cards": None, "top": None, "back": None}
    return {"label": label, "lay": lay, **blank, "tags": ["all"], **rest}


class Tabletop:
    def __init__(
        self,
        compiled: CompiledGame,
        state: Sequence[StateWords],
        listing: Listing,
        stencils: Stencils,
        chosen_from: Collection[str],
    ) -> None:
        """`chosen_from` names the piles that some move takes a card from."""
        self._edition, self._faces, self._listing, self._stencils = (
            compiled.edition,
            compiled.queries.faces,
            listing,
            stencils,
        )
        self._state, self._chosen_from = [one for one in state if one.labels], chosen_from
        decks = [one.array.axes[-1] for one in state if one.array.shape == "deck"]
        self._packs = [*(pile.cards for pile in compiled.program.piles), *decks]
        self._laid_out = {pile.face for pile in compiled.program.piles if pile.face}
        self.dice: list[Array] = []
        self._numbers, self._back = cache(self._number_faces), cache(Face.reverse)
        self.zones = [zone for words in self._state for zone in self._zones(words)]
        self.facts = [
            "all",
            *(fact for words in self._state if words.array not in self._laid_out for fact in self._facts(words)),
        ]

    def names_of(self, array: Array) -> tuple[str, ...]:
        rule = self._edition.rules.get(array.name)
        return array.name, rule.type.values.span.text if isinstance(
            rule, s.State
        ) else rule.cards.span.text if isinstance(rule, s.Deck) else ""

    def are_cards(self, domain: Domain) -> bool:
        """Whether these are all in some pile or deck."""
        return domain.sort is not NUMBER and any(
            pack.sort is domain.sort and all(pack.find(one) >= 0 for one in domain.values if one)
            for pack in self._packs
        )

    def _number_faces(self, array: Array, cards: Domain) -> list[int]:
        return [
            self._stencils.face(self._faces.of(Single(one, cards.sort), *self.names_of(array))) for one in cards.values
        ]

    def _card(self, array: Array, cards: Domain, place: Stencil, copies: Stencil = 1) -> Stencil:
        entry = self._stencils.entry
        return {
            "value": entry(cards.values, place),
            "face": entry(self._numbers(array, cards), place),
            "copies": copies,
        }

    def _back_of(self, array: Array, cards: Domain, title: str = "") -> int:
        """One back for all, since backs that differ would tell the cards apart."""
        faces = [self._faces.of(Single(one, cards.sort), *self.names_of(array)) for one in cards.values]
        is_alike = len({face.back for face in faces}) == 1
        return self._stencils.face(
            self._back(faces[0].is_card, faces[0].size, faces[0].back if is_alike else None, title)
        )

    def _written(self, words: StateWords, domain: Domain) -> list[Face]:
        found = (
            self._faces.written(Single(one, domain.sort), *self.names_of(words.array)) for one in domain.values[:64]
        )
        return [face for face in found if face] if domain.sort not in (FLAG, PLAYER) else []

    def _zones(self, words: StateWords) -> Iterator[Zone]:
        array = words.array
        cards = array.axes[-1] if words.members else array.domain
        if array in self._laid_out:
            return
        if array.shape == "deck":
            yield self._deck(words)
        elif isinstance(words, PileWords):
            yield from self._by_owner(words, cards, [self._pile(words, row) for row in range(len(words.labels))])
        elif not ((written := self._written(words, cards)) or self.are_cards(cards)) or array in self._listing.drawn:
            return
        elif words.members:
            yield from self._by_owner(words, cards, [self._set(words, at) for at in range(len(words.labels))])
        elif written and written[0].style == "dice":
            yield from self._dice(words)
        elif all(face.is_card for face in written):
            places = [self._single(words, at) for at in range(len(words.labels))]
            if [axis.sort for axis in array.axes] != [PLAYER] or array.seen_by != "all":
                yield from self._by_owner(words, cards, places)
                return
            self._laid_out.add(array)
            trick = ["all", *({**place, "by": seat} for seat, place in enumerate(places, 1))]
            yield Zone(without_owner(words.labels[0], 1), NOBODY, trick, array=array, cards=cards)

    def _by_owner(self, words: StateWords, cards: Domain, places: Sequence[Stencil]) -> Iterator[Zone]:
        array, keys, rule = words.array, _keys(words), self._edition.rules.get(words.array.name)
        axes = array.axes[: -1 if words.members else None]
        others = axes[len(axes) - len(keys[0][1]) :]
        tagged = [
            one
            for one in self._state
            if others and one.array.shape == "values" and one.array.axes == axes and one is not words
        ]
        tagged = [one for one in tagged if one.array not in self._laid_out and not self.are_cards(one.array.domain)]
        self._laid_out |= {array, *(one.array for one in tagged)}
        for seat in dict.fromkeys(owner for owner, _ in keys):
            own, listed = [at for at, (owner, _) in enumerate(keys) if owner == seat], []
            for at in own:
                caption = sentence_case(
                    ", ".join(axis.sort.spoken(key) for axis, key in zip(others, keys[at][1], strict=True))
                )
                more = {
                    "caption": caption,
                    "key": keys[at][1][0] if len(others) == 1 else None,
                    "tags": ["all", *(self._tag(one, at) for one in tagged)],
                }
                listed.append(when(self._listing.is_left_over(words, at), places[at] | more))
            title = sentence_case(spoken(array.name)) if others else without_owner(words.labels[own[0]], seat)
            keyed = (others[0], rule.keys[-1].span.text) if len(others) == 1 and isinstance(rule, s.State) else None
            is_shown = listed[0] is not None if not isinstance(listed[0], list) else listed[0][1]
            if any(listed):
                yield Zone(
                    title,
                    seat,
                    ["all", *listed],
                    ["all", *listed] if others else is_shown,
                    array=array,
                    cards=cards,
                    keys=keyed,
                )

    def _tag(self, words: StateWords, at: int) -> Stencil:
        cell, sort = ["cell", words.array.base + at], words.array.domain.sort
        value = spoken(words.array.name) if sort is FLAG else self._stencils.words(sort, cell)
        tag = {"label": words.labels[at], "value": value, "face": self._face_in(words, cell)}
        return when(self._listing.is_left_over(words, at), when(words.seers(at, self._stencils), when(cell, tag)))

    def _face_in(self, words: StateWords, cell: Stencil) -> Stencil:
        domain, names = words.array.domain, self.names_of(words.array)
        if words.members or not self._written(words, domain):
            return None
        faces = ((one, self._faces.written(Single(one, domain.sort), *names)) for one in domain.values[:4096])
        return self._stencils.entry({one: self._stencils.face(face) for one, face in faces if face}, cell)

    def _lay(self, words: StateWords) -> str:
        array = words.array
        is_held = array.seen_by in ("owner", "others") or array.name in self._chosen_from
        is_hand = is_held and len(array.axes) == 2 and array.axes[0].sort is PLAYER
        is_open = array.name in self._chosen_from or len(words.members) <= _FEW_CARDS
        return "fan" if is_hand else "row" if is_open else "heap"

    def _pile(self, words: PileWords, row: int) -> Stencil:
        array, pile, stencils = words.array, words.pile, self._stencils
        above = words.in_order(row, self._card(array, pile.cards, ["sum", HELD, -1]))
        top = pile.face and stencils.entry([None, *self._numbers(array, pile.cards)], ["cell", pile.face.base + row])
        is_stack = array.seen_by == "nobody" or pile.face is not None
        cards = when(
            words.seers(row, stencils), ["all", above, words.loose(row, self._card(array, pile.cards, PLACE, HELD))]
        )
        back = self._back_of(array, pile.cards)
        return _place(
            words.labels[row],
            "stack" if is_stack else self._lay(words),
            count=words.size(row, stencils),
            cards=cards,
            top=top,
            back=back,
        )

    def _set(self, words: StateWords, at: int) -> Stencil:
        array, width, is_seen = words.array, len(words.members), words.seers(at, self._stencils)
        first, back = array.base + at * width, self._back_of(array, array.axes[-1])
        cards = ["each", first, width, self._card(array, array.axes[-1], PLACE)]
        count = when(is_seen, ["sum", ["each", first, width, 1]])
        return _place(words.labels[at], self._lay(words), count=count, cards=when(is_seen, cards), back=back)

    def _held_in(self, words: StateWords, at: int) -> Stencil:
        """The card that a cell holds, if any."""
        array, cell = words.array, ["cell", words.array.base + at]
        cards = _cards_of(array)
        face = self._stencils.entry(dict(zip(cards.values, self._numbers(array, cards), strict=True)), cell)
        return when(cell, {"value": cell, "face": face, "copies": 1})

    def _single(self, words: StateWords, at: int) -> Stencil:
        is_seen, array = words.seers(at, self._stencils), words.array
        count = when(is_seen, when(["cell", array.base + at], 1, 0))
        back = self._back_of(array, _cards_of(array))
        return _place(
            words.labels[at], "row", count=count, cards=when(is_seen, ["all", self._held_in(words, at)]), back=back
        )

    def _dice(self, words: StateWords) -> Iterator[Zone]:
        keys, title = _keys(words), sentence_case(spoken(words.array.name))
        self._laid_out.add(words.array)
        self.dice.append(words.array)
        for seat in dict.fromkeys(owner for owner, _ in keys):
            own = [at for at, (owner, _) in enumerate(keys) if owner == seat]
            places = (
                self._single(words, at) | {"key": keys[at][1][0] if keys[at][1] else None, "lay": "dice"} for at in own
            )
            rule = self._edition.rules[words.array.name]
            keyed = (
                (words.array.axes[-1], rule.keys[-1].span.text)
                if isinstance(rule, s.State) and len(rule.keys) == 1
                else None
            )
            yield Zone(
                title,
                seat,
                ["all", *places],
                words.seers(own[0], self._stencils),
                array=words.array,
                cards=words.array.domain,
                keys=keyed,
            )

    def _deck(self, words: StateWords) -> Zone:
        array, cards, title = words.array, words.array.axes[-1], sentence_case(words.labels[0])
        self._laid_out.add(array)

        def lying(pile: int, lay: str, caption: str = "") -> Stencil:
            def each(body: Stencil) -> Stencil:
                return ["each", array.base, array.size, when(["is", HELD, pile], body)]

            label, back = f"{words.labels[0]} {array.domain.sort.words(pile)}", self._back_of(array, cards, title)
            held = None if pile == draw_pile else each(self._card(array, cards, PLACE))
            return _place(label, lay, caption=caption, count=["sum", each(1)], cards=held, back=back)

        draw_pile, face_up, *others = PILES.values
        row = None if array in self._listing.drawn else lying(face_up, "row")
        spent = (lying(one, "aside", sentence_case(array.domain.sort.words(one))) for one in others)
        places = ["all", lying(draw_pile, "stack"), row, *(when(one["count"], one) for one in spent)]
        return Zone(title, NOBODY, places, array=array, cards=cards)

    def _facts(self, words: StateWords) -> Iterator[Stencil]:
        array, stencils = words.array, self._stencils
        for at, (seat, _) in enumerate(_keys(words)):
            holding = words.holding(at, stencils)
            fact = {
                "seat": seat,
                "label": without_owner(words.labels[at], seat),
                "value": "" if array.domain.sort is FLAG and not words.members else holding,
                "face": self._face_in(words, ["cell", array.base + at]),
                "isSecret": is_secret(words, at, stencils),
            }
            yield when(self._listing.is_left_over(words, at), when(holding, fact))


def is_secret(words: StateWords, at: int, stencils: Stencils) -> Stencil:
    """Whether the watcher is a seat that is in on a secret here."""
    array, cell = words.array, at * (len(words.members) or 1)
    return among(bool(seat) and array.seen_by != "all" and sees(array, seat, cell) for seat in stencils.watchers)
