"""Works out the face of each card and piece, from its attributes and from the `show` rules."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeAlias

from fuzznet_rules.ir import build
from fuzznet_rules.ir.constants import Constant, Single, constant_words
from fuzznet_rules.ir.domains import NUMBER, PLAYER, Domain, RowSort
from fuzznet_rules.ir.faces import Back, Corner, Face
from fuzznet_rules.ir.pictures import Picture
from fuzznet_rules.ir.texts import tell
from fuzznet_rules.language import limits
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.builtins import CARD_SIZES
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, did_you_mean, error
from fuzznet_rules.language.files.art import Art, read_art
from fuzznet_rules.language.phrases import listed, spoken
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering.claims.formulas import fixed_text
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.expressions.evaluator import Env
from fuzznet_rules.lowering.expressions.fixed_values import fixed_value
from fuzznet_rules.lowering.expressions.values import Scalar
from fuzznet_rules.lowering.looks.colours import css_colour, read_colour
from fuzznet_rules.lowering.looks.plain_faces import plain_face
from fuzznet_rules.lowering.looks.standard_sets import ADVICE, SUITS, standard_member

_Key: TypeAlias = tuple[Single, str]
"""A member. A number is also known by the kind or the state that the rules name, since any number could be any
other."""
_NO_FILE = re.compile(r"(^|[/\\])(\.[A-Za-z]+)?$")
"""What is left of a file's name when the cell that gives it is empty."""
_KINDS = s.NamesKind | s.SetKind | s.RowsKind | s.OrderingsKind


def colour_or_art(words: str, span: Span) -> tuple[str, Art | None]:
    return ("", read_art(words, span)) if re.search(r"\.[A-Za-z]+$", words) else (read_colour(words, span), None)


def read_size(words: str, span: Span | None) -> tuple[float, float]:
    """A card's width and height in millimetres, from a name or from two lengths."""
    if words.casefold() in CARD_SIZES:
        return CARD_SIZES[words.casefold()]
    length = r"\s*([0-9]+(?:[.,][0-9]+)?)\s*(?:mm)?\s*"
    if not (found := re.fullmatch(f"{length}(?:by|x|\u00d7){length}", words, re.IGNORECASE)):
        advice = f"write {listed(CARD_SIZES, 'or')}, or millimetres as in `63 by 88`"
        raise error("bad-look", f"`{words}` is not a size", span, did_you_mean(words, CARD_SIZES) or advice)
    (width, height), (least, most) = (
        (float(one.replace(",", ".")) for one in found.groups()),
        (limits.SHORTEST_CARD, limits.LONGEST_CARD),
    )
    if not (least <= min(width, height) and max(width, height) <= most):
        raise error("bad-look", f"a side of a card can be from {least} to {most} millimetres long", span)
    return width, height


class Faces:
    """The faces of one variant. Each is worked out when it is first wanted, which can raise `RulesError`."""

    def __init__(self, declared: Declarations, pictures: Callable[[], Sequence[Picture]]) -> None:
        self._declared, self._x, self._edition, self._pictures = declared, declared.x, declared.edition, pictures
        self._known: dict[_Key, Face] = {}

    @cached_property
    def _looks(self) -> dict[_Key, list[s.Look]]:
        found = defaultdict(list)
        for look in self._edition.all(s.Look):
            named = look.subject.text if isinstance(look.subject, s.Name) else ""
            state = self._edition.rules.get(named)
            domain = (
                self._x.type_domain(state.type)
                if isinstance(state, s.State)
                else self._x.domain(look.subject, self._x.top)
            )
            self._x.go_through(domain, look.subject.span)
            for value in domain.values:
                if value or (domain.sort is NUMBER and look.style != "dice"):
                    found[Single(value, domain.sort), named if domain.sort is NUMBER else ""].append(look)
        return dict(found)

    def _key(self, member: Single, names: Sequence[str]) -> _Key:
        return next(((member, one) for one in names if (member, one) in self._looks), (member, ""))

    def written(self, member: Single, *names: str) -> Face | None:
        """The face, if a `show` gives it. `names` are those of the state or the kind that a number is from."""
        return self.of(member, *names) if self._key(member, names) in self._looks else None

    def of(self, member: Single, *names: str) -> Face:
        if (key := self._key(member, names)) not in self._known:
            face = self._plain(member)
            for look in self._looks.get(key, ()):
                face = self._shown(face, member, look)
            self._known[key] = face
        return self._known[key]

    def seat(self, seat: int) -> Face | None:
        return self.written(Single(seat, PLAYER))

    def check(self) -> None:
        """Raises `RulesError` with each mistake in the `show` rules."""
        problems: list[Diagnostic] = []
        for member, name in self._looks:
            try:
                self.of(member, name)
            except RulesError as problem:
                whose = f"this is for {member.sort.spoken(member.value)}"
                problems += (replace(one, note=one.note or whose) for one in problem.diagnostics)
        if problems:
            raise RulesError(*problems)

    def noun(self, domain: Domain) -> str:
        """What one of these is called: by the first kind that has them all. It is empty for numbers."""
        if domain.sort is PLAYER:
            return "player"
        for rule in self._edition.all(s.Rule) if domain.sort is not NUMBER else ():
            kind = self._declared.kind(rule) if isinstance(rule, _KINDS) else None
            if kind and kind.sort is domain.sort and all(kind.find(one) >= 0 for one in domain.values):
                return spoken(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", rule.name.text).lower())
        return ""

    @cached_property
    def _counts_copies(self) -> set[str]:
        amounts = (one.stock.copies for one in self._edition.all(s.State) if one.stock)
        return {one.name.text for one in amounts if isinstance(one, s.Field)}

    def _attributes(self, member: Single) -> tuple[dict[str, Constant], dict[str, str]]:
        sort, values, texts = member.sort, dict[str, Constant](), dict[str, str]()
        if isinstance(sort, RowSort):
            return dict(zip(sort.fields, map(Single, sort.rows[member.value - 1], sort.parts), strict=False)), texts
        found = self._edition.members.get(sort.notation(member.value)) if sort is self._declared.names else None
        for one in found[1].attributes if found and not found[1].lattice else ():
            value = self._declared.attributes.of(one.name.text).get(build.const(member.value), one.span)
            if s.is_text(one.type):
                texts[one.name.text] = constant_words(fixed_value(self._x, value, one.span))
            elif one.name.text not in self._counts_copies and one.type.form != "list":
                values[one.name.text] = fixed_value(self._x, value, one.span)
        return values, texts

    def _plain(self, member: Single) -> Face:
        face = plain_face(member, *self._attributes(member), is_row=isinstance(member.sort, RowSort))
        face = replace(face, is_a_seat=member.sort is PLAYER)
        table = self._declared.table if self._edition.table else None
        if not (table and member.sort is table.tiles.sort and (place := table.tiles.find(member.value)) >= 0):
            return face
        colours = (
            ((part, self._attributes(Single(part, member.sort))[1].get("colour", "")) for part in table.rims[place])
            if table.rims
            else ()
        )
        return replace(
            face, style="tiles", corners=(), rim=tuple((part, one and css_colour(one)) for part, one in colours)
        )

    def _lines(self, look: s.Look, word: str, env: Env) -> Iterator[tuple[str, s.Template]]:
        """The words of each such line that applies, or of the first that has any if there can be only one."""
        for line in look.lines:
            if line.word.text == word and isinstance(value := line.value, s.Template) and self._applies(line, env):
                written = fixed_text(self._x, value, env)
                yield (written if word == "back" else tell(self._x.text(value, env))).strip(), value
                if written.strip() and word not in ("corner", "text", "back"):
                    return

    def _applies(self, line: s.LookLine, env: Env) -> bool:
        return not line.condition or bool(self._x.constant(line.condition, env))

    def _art(self, look: s.Look, member: Single, env: Env, word: str = "art") -> Iterator[Art | Picture]:
        for line in (one for one in look.lines if one.word.text == word and self._applies(one, env)):
            if isinstance(line.value, s.Name):
                named = (one for one in self._pictures() if one.name == line.value.text)
                yield from (one for one in named if one.about in ((), (member,)))
            elif not _NO_FILE.search(name := fixed_text(self._x, line.value, env).strip()):
                yield read_art(name, line.value.span)

    def _shown(self, face: Face, member: Single, look: s.Look) -> Face:
        env = self._x.top.bind(look.each, Scalar(build.const(member.value), member.sort)) if look.each else self._x.top
        lines = {
            line.word.text: list(self._lines(look, line.word.text, env))
            for line in look.lines
            if line.word.text not in ("art", "front")
        }

        def first(word: str) -> str | None:
            return lines[word][0][0] if lines.get(word) else None

        backs = [colour_or_art(words, value.span) for words, value in lines.get("back", ())]
        if len(corners := tuple(Corner(words) for words, _ in lines.get("corner", ()) if words)) > 2:
            raise error("bad-look", f"{face.name} would have more than two corners", lines["corner"][2][1].span)
        face = replace(
            face,
            name=first("name") or face.name,
            style=look.style or face.style,
            front=next((one for one in self._art(look, member, env, "front") if isinstance(one, Art)), face.front),
            corners=corners if "corner" in lines else face.corners,
            caption=first("caption") or "" if "caption" in lines else face.caption,
            text="\n".join(words for words, _ in lines["text"] if words) if "text" in lines else face.text,
            colour=next(
                (read_colour(words, value.span) for words, value in lines.get("colour", ()) if words), face.colour
            ),
            icon=first("icon") or face.icon,
            art=next(self._art(look, member, env), face.art),
            back=Back(*(next(filter(None, (*own, old)), old) for *own, old in zip(*backs, face.back, strict=True))),
            size=next((read_size(words, value.span) for words, value in lines.get("size", ())), face.size),
        )
        if not look.style:
            return face
        values, texts = self._attributes(member)
        names = [member.sort.words(member.value), face.name, *map(constant_words, values.values()), *texts.values()]
        if (standard := standard_member(look.style, names)) is None:
            message = f"it isn't clear which of the {look.style} `{names[0]}` is"
            raise error("bad-look", message, look.span.first_line, ADVICE[look.style])
        suit = SUITS.index(standard[1]) if standard[1:] and standard[1] else 0
        words = face.name.split()
        name = " of ".join(words) if len(words) == 2 and words[1] in SUITS else face.name
        return replace(face, name=name, standard=standard, order=suit)
