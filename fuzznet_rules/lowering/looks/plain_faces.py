"""The face that a member has if no rule gives it one: its name, with its attributes where a player would look for
them."""

import re
from collections.abc import Mapping

from fuzznet_rules.ir.constants import Constant, Copies, Single, constant_words
from fuzznet_rules.ir.domains import FLAG, NOBODY, NUMBER, Domain
from fuzznet_rules.ir.faces import Corner, Face
from fuzznet_rules.language.files.tables.headings import PRIVATE_REMARKS
from fuzznet_rules.language.phrases import sentence_case, spoken
from fuzznet_rules.lowering.looks.colours import css_colour, named_colour, picked_colour

_IN_CORNERS = ("cost", "price", "value", "number", "rank", "level", "strength", "power", "points", "vp")
_COLOURS = ("colour", "color")
_NOT_FOR_PLAYERS = re.compile(r"copies|count|quantity|qty|id|notes?|art|image|picture|file(name)?", re.IGNORECASE)


def _members(value: Constant) -> list[Single]:
    if isinstance(value, Domain):
        return [Single(one, value.sort) for one in value.values]
    return [value] if isinstance(value, Single) and value.sort not in (FLAG, NUMBER) and value.value != NOBODY else []


def _is_blank(value: Constant) -> bool:
    if isinstance(value, Single):
        return not value.value
    return not any(count for _, count in value.counts) if isinstance(value, Copies) else not len(value)


def plain_face(member: Single, values: Mapping[str, Constant], texts: Mapping[str, str], *, is_row: bool) -> Face:
    """`texts` are the member's attributes that hold words, and `values` are the others, or the parts of a row."""
    name = member.sort.labels.get(member.value) or sentence_case(member.sort.spoken(member.value))
    texts = {key: one for key, one in texts.items() if not PRIVATE_REMARKS.fullmatch(key)}
    values = {key: value for key, value in values.items() if not _NOT_FOR_PLAYERS.fullmatch(key)}
    numbers = {key: one.value for key, one in values.items() if isinstance(one, Single) and one.sort is NUMBER}
    cornered = [key for wanted in _IN_CORNERS for key in numbers if key.casefold() == wanted][:2]
    cornered = cornered or list(numbers)[: 2 * (len(numbers) <= 2)]
    sorts = next((key for key, value in values.items() if _members(value)), "")
    given = [
        texts[key] if key in texts else constant_words(values[key]) for key in {**values, **texts} if key in _COLOURS
    ]
    colours = (
        *(named_colour(one) or css_colour(one) for one in given),
        *(named_colour(constant_words(one)) for one in (member, *values.values())),
        picked_colour(_members(values[sorts])[-1].value if sorts else 0 if member.sort is NUMBER else member.value),
    )
    lines = [
        sentence_case(spoken(key))
        + ("" if isinstance(one, Single) and one.sort is FLAG else f": {constant_words(one)}")
        for key, one in values.items()
        if not (is_row or key in cornered or key == sorts or _is_blank(one))
    ]
    lines += (one for key, one in texts.items() if one and key not in _COLOURS and not _NOT_FOR_PLAYERS.fullmatch(key))
    corners = [Corner(f"{numbers[key]}", "" if is_row else spoken(key)) for key in cornered]
    return Face(
        name,
        corners=(Corner(name),)
        if member.sort is NUMBER
        else tuple(corners[:1] + [one for one in corners[1:] if one.value != "0"]),
        caption="" if is_row or not sorts else sentence_case(", ".join(map(constant_words, _members(values[sorts])))),
        text="\n".join(lines),
        colour=next(filter(None, colours)),
    )
