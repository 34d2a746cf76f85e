"""The numbers and facts that lemmas and measures are made of. Each comes with its words in the rule language."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, product

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import FLAG, NUMBER, PILES, PLAYER, Domain
from fuzznet_rules.ir.expressions import Array, Expr
from fuzznet_rules.ir.piles import Pile
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.builtins import DECK_PILES
from fuzznet_rules.language.parsing.spacing import quoted
from fuzznet_rules.lowering import CompiledGame

_FEW = 8
"""Up to this many values are told apart one by one."""
_FEW_KEYS = 16
_KEY = "\0"
"""Stands for the names of the keys, until it is known whose they are."""


@dataclass(frozen=True)
class Worded:
    """A value with `words` that need no brackets as a part of a sum, if it is a number, or as a side of `implies`."""

    words: str
    value: Expr


@dataclass(frozen=True)
class KeyedFact:
    """Something that is or isn't so for each key of `axes`. With no axes, it is one plain fact."""

    axes: tuple[Domain, ...]
    sources: tuple[str, ...]
    words: str
    denial: str
    values: tuple[Expr, ...]

    def said(self, holds: bool, keys: Sequence[str]) -> str:
        text = self.words if holds else self.denial
        for place, key in enumerate(keys):
            text = text.replace(f"{_KEY}{place}{_KEY}", key)
        return text


def _written(domain: Domain, value: int) -> str:
    return f"seat({value})" if domain.sort is PLAYER and value else domain.sort.notation(value)


class Quantities:
    def __init__(self, compiled: CompiledGame) -> None:
        self._edition, program = compiled.edition, compiled.program
        self._taken = {*self._edition.rules, *(m.text for kind in self._edition.all(s.NamesKind) for m in kind.members)}
        self.numbers: list[Worded] = []
        self.facts: list[KeyedFact] = []
        to_move = build.load(program.to_move)
        for seat in program.to_move.domain.values if program.players > 1 else ():
            self._flag(f"to_move == seat({seat})", f"to_move != seat({seat})", build.equal(to_move, build.const(seat)))
        self.seat = Worded("rank(to_move, Player)", to_move)
        triggered = build.less(build.FALSE, build.load(program.ending))
        self._flag("game_over", "not game_over", build.load(program.over))
        self._flag("end_triggered", "not end_triggered", triggered)
        if program.first_round:
            self._flag("first_round", "not first_round", build.load(program.first_round))
        self._piles = {pile.loose: pile for pile in program.piles}
        if program.seating and (out := program.seating.eliminated) and "in_play" not in self._taken:
            flags = [build.negate(build.load(out, build.const(at))) for at in range(out.size)]
            for seat, flag in enumerate(flags, 1):
                self._flag(f"seat({seat}) in in_play", f"seat({seat}) not in in_play", flag)
            moves = build.negate(build.load(out, build.shift(to_move, -1)))
            self._flag("to_move in in_play", "to_move not in in_play", moves)
            self.numbers.append(Worded("count(in_play)", build.total(flags)))
        for array in sorted(program.arrays, key=lambda one: one.size):
            rule = self._edition.rules.get(array.name)
            if (
                array.role in ("state", "note")
                and array.reset != "turn"
                and isinstance(rule, s.State | s.Note | s.Deck)
            ):
                self._add(array, rule)

    def names(self, how_many: int, stem: str = "x") -> list[str]:
        """Names that the rules don't use."""
        free = (name for number in count() if (name := f"{stem}{number or ''}") not in self._taken)
        return [next(free) for _ in range(how_many)]

    def _flag(self, words: str, denial: str, value: Expr) -> None:
        self.facts.append(KeyedFact((), (), words, denial, (value,)))
        self.numbers.append(Worded(f"(if {words} then 1 else 0)", value))

    def _add(self, array: Array, rule: s.State | s.Note | s.Deck) -> None:
        loads = [build.load(array, build.const(place)) for place in range(array.size)]
        if isinstance(rule, s.Deck):
            for name, number in zip(DECK_PILES, PILES.values, strict=True):
                lying = [build.equal(load, build.const(number)) for load in loads]
                self.numbers.append(self._set(f"{name}({array.name})", array.axes, [quoted(rule.cards.span)], lying))
            return
        if pile := self._piles.get(array):
            assert isinstance(rule, s.State)
            self._add_pile(pile, rule)
            return
        keys = rule.keys if isinstance(rule, s.State) else [binder.source for binder in rule.binders]
        sources = [quoted(key.span) for key in keys]
        if rule.type.form == "set":
            sources.append(quoted(rule.type.values.span))
        owned = isinstance(rule, s.State) and rule.per_player
        owners = [f"seat({seat})." for seat in array.axes[0].values] if owned else [""]
        axes, size, by_owner = array.axes[owned:], array.size // len(owners), []
        for number, owner in enumerate(owners):
            name, cells = owner + array.name, loads[number * size : (number + 1) * size]
            is_set = rule.type.form == "set"
            totals = [self._set(name, axes, sources, cells)] if is_set else self._table(name, array, sources, cells)
            self.numbers += totals
            by_owner.append(totals)
        for alike in zip(*by_owner, strict=True) if len(owners) > 1 else ():
            [player] = self.names(1, "p")
            words = f"(sum {player} in Player: {alike[0].words.replace(owners[0], player + '.')})"
            self.numbers.append(Worded(words, build.total(one.value for one in alike)))

    def _add_pile(self, pile: Pile, rule: s.State) -> None:
        """Adds the pile's size, for each player and key."""
        axes, sizes = pile.held.axes, list[Worded]()
        if pile.rows > 2 * _FEW_KEYS or any(axis.sort.family == "row" for axis in axes):
            return
        for size, keys in zip(pile.sizes, product(*(axis.values for axis in axes)), strict=True):
            words = [*map(_written, axes, keys)]
            name = f"{words.pop(0)}.{rule.name.text}" if rule.per_player else rule.name.text
            sizes.append(Worded(f"count({name}[{', '.join(words)}])" if words else f"count({name})", size))
            self.facts.append(
                KeyedFact(
                    (), (), f"{sizes[-1].words} == 0", f"{sizes[-1].words} > 0", (build.equal(size, build.FALSE),)
                )
            )
        self.numbers += sizes

    def _binders(self, sources: Sequence[str]) -> tuple[list[str], str]:
        names = self.names(len(sources))
        return names, ", ".join(f"{name} in {source}" for name, source in zip(names, sources, strict=True))

    def _counted(self, fact: KeyedFact) -> Worded:
        names, binders = self._binders(fact.sources)
        return Worded(f"(count {binders}: {fact.said(True, names)})", build.total(fact.values))

    def _set(self, name: str, axes: Sequence[Domain], sources: Sequence[str], members: Sequence[Expr]) -> Worded:
        *keys, member = (f"{_KEY}{place}{_KEY}" for place in range(len(axes)))
        part = f"{name}[{', '.join(keys)}]" if keys else name
        fact = KeyedFact(tuple(axes), tuple(sources), f"{member} in {part}", f"{member} not in {part}", tuple(members))
        self.facts.append(fact)
        return self._counted(fact) if keys else Worded(f"count({name})", build.total(members))

    def _table(self, name: str, array: Array, sources: Sequence[str], cells: Sequence[Expr]) -> list[Worded]:
        """Adds a table's facts and its entries, and returns its totals."""
        axes, domain = array.axes[len(array.axes) - len(sources) :], array.domain
        keys = ", ".join(f"{_KEY}{place}{_KEY}" for place in range(len(axes)))
        entry = f"{name}[{keys}]" if axes else name
        if domain.sort is FLAG:
            told = [(entry, f"not {entry}", 1)]
        else:
            ends = (domain.low, domain.high) if domain.sort is NUMBER else (domain.low,)
            values = domain.values if len(domain) <= _FEW else ends
            written = ((_written(domain, one), one) for one in values if domain.sort.family != "row" or not one)
            told = [(f"{entry} == {words}", f"{entry} != {words}", one) for words, one in written]
        facts = [
            KeyedFact(axes, tuple(sources), words, denial, tuple(build.equal(cell, build.const(one)) for cell in cells))
            for words, denial, one in told
        ]
        self.facts += facts
        if domain.sort is not NUMBER:
            return [self._counted(f) if axes else Worded(f"(if {f.words} then 1 else 0)", f.values[0]) for f in facts]
        if not axes:
            return [Worded(name, cells[0])]
        self.numbers += self._entries(name, axes, cells)
        names, binders = self._binders(sources)
        words = f"(sum {binders}: {name}[{', '.join(names)}])" if names[1:] else f"sum({name})"
        return [Worded(words, build.total(cells))]

    @staticmethod
    def _entries(name: str, axes: Sequence[Domain], cells: Sequence[Expr]) -> Iterator[Worded]:
        if len(cells) <= _FEW_KEYS and all(axis.sort.family != "row" for axis in axes):
            for cell, keys in zip(cells, product(*(axis.values for axis in axes)), strict=True):
                yield Worded(f"{name}[{', '.join(map(_written, axes, keys))}]", cell)
