"""Reads moves as people type them, and says in the rules' own words why one is refused."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.game.labels import Labels
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.ir.moves import MoveKind, Slot
from fuzznet_rules.ir.readings import refusals
from fuzznet_rules.ir.statements import Option
from fuzznet_rules.ir.texts import write
from fuzznet_rules.language.diagnostics import did_you_mean
from fuzznet_rules.language.source import Span

UNKNOWN = "?"
"""In a record, an outcome of chance that wasn't written down, or a part of one."""
_WORD = re.compile(r"\{[^{}]*\}|[^\s{}]+|[{}]")


class IllegalMove(ValueError):
    """The move can't be made in this position. `span` is the rule that refuses it, if a single one does."""

    def __init__(self, move: str, reason: str, span: Span | None = None) -> None:
        super().__init__(move, reason, span)
        self.move = move
        self.reason = reason
        self.span = span

    def __str__(self) -> str:
        return f"`{self.move}` is not legal: {self.reason}"


def fold(text: str) -> str:
    """The text without the differences that a typist shouldn't have to mind."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def words_of(move: str) -> list[str]:
    """The words of a move. A set in braces is one word."""
    return _WORD.findall(move)


def _width(slot: Slot) -> int:
    return 1 if slot.subset else len(slot.domain.sort.notation(slot.domain.low).split())


class Reader:
    def __init__(self, machine: Machine) -> None:
        self.machine, self.labels = machine, Labels(machine.program.move_kinds)
        self._spellings: dict[Slot, dict[str, list[int]]] = {}

    def read(self, cells: Sequence[int], legal: Sequence[int], text: str) -> int:
        """The number of a legal move. Letter case matters only where it is all that tells two names apart."""
        text = " ".join(text.split())
        if self.machine.is_over(cells):
            raise IllegalMove(text, "the game is over")
        name, *words = words_of(text) or [""]
        written, is_blind = self.machine.pause(cells).choice.options, self.machine.program.is_blind
        options = [one for one in written if not is_blind(one.kind) or any(map(one.kind.has, legal))]
        named = [option for option in options if option.kind.name == name]
        if not (named := named or [option for option in options if fold(option.kind.name) == fold(name)]):
            open_now = [one.kind.name for one in options if any(map(one.kind.has, legal))]
            advice = did_you_mean(name, open_now)
            raise IllegalMove(text, f"the move here is {' or '.join(open_now)}" + (f"; {advice}" if advice else ""))
        option = named[0]
        if (digits := self.digits(option.kind, words)) is None:
            digits = self.digits(option.kind, words_of(self.labels.named(text))[1:])
        if digits is None:
            like = self.labels.shown(option.kind.notation(next(filter(option.kind.has, legal), option.kind.base)))
            raise IllegalMove(text, f"there is no such move; it is written like `{like}`", option.span)
        move = option.kind.number(digits)
        if move not in legal:
            raise self._refusal(cells, option, digits, self.labels.shown(text))
        return move

    def starting_with(self, cells: Sequence[int], words: list[str]) -> Iterator[range]:
        """The numbers of the moves of this choice, legal or not, that start with `words`, in ascending order."""
        kinds = {option.kind for option in self.machine.pause(cells).choice.options}
        for kind in sorted(kinds, key=lambda kind: kind.base):
            if fold(kind.name) == fold(words[0]):
                yield from self._runs(kind.slots, words[1:], range(kind.base, kind.base + kind.count))

    def _runs(self, slots: tuple[Slot, ...], words: list[str], moves: range) -> Iterator[range]:
        if not (slots and words):
            yield from [] if words else [moves]
            return
        slot, width, size = slots[0], _width(slots[0]), len(moves) // slots[0].radix
        if len(words) < width:
            start = f"{fold(' '.join(words))} "
            digits = [digit for digit in range(slot.radix) if fold(slot.notation(digit)).startswith(start)]
        else:
            digits = self.digits(MoveKind("", (slot,), 0), words[:width]) or []
        for digit in digits:
            yield from self._runs(slots[1:], words[width:], moves[digit * size : (digit + 1) * size])

    def _place(self, slot: Slot, text: str) -> int | None:
        write_value, values = slot.domain.sort.notation, slot.domain.values
        if slot not in self._spellings:
            spellings: dict[str, list[int]] = {}
            for place, value in enumerate(values):
                spellings.setdefault(fold(write_value(value)), []).append(place)
            self._spellings[slot] = spellings  # Only once it is whole, since threads share a reader.
        places = self._spellings[slot].get(fold(text), [])
        return places[0] if len(places) == 1 else next((at for at in places if write_value(values[at]) == text), None)

    def digits(self, kind: MoveKind, words: list[str]) -> list[int] | None:
        """The digit of each argument, or None unless the words are arguments of this kind of move."""
        digits = []
        for slot in kind.slots:
            width = _width(slot)
            text, words = " ".join(words[:width]), words[width:]
            if slot.subset and not (text.startswith("{") and text.endswith("}")):
                return None
            items = [item.strip() for item in text[1:-1].split(",") if item.strip()] if slot.subset else [text]
            places = [place for item in items if (place := self._place(slot, item)) is not None]
            if len(places) != len(items) or (digit := slot.digit(places)) is None:
                return None
            digits.append(digit)
        return None if words else digits

    def _refusal(self, cells: Sequence[int], option: Option, digits: list[int], text: str) -> IllegalMove:
        known = self.machine.locals(cells)
        known.update(pair for param, digit in zip(option.params, digits, strict=True) for pair in param.values(digit))
        for guard in refusals(option):
            if not evaluate(guard.condition, cells, known):
                return IllegalMove(text, write(guard.reason, cells, known), guard.span)
        raise AssertionError("the engine and the interpreter disagree about a move")
