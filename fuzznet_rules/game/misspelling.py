"""Tells a move that the rules refuse from one that is refused only because it is misspelt."""

import re
from collections.abc import Collection

from fuzznet_rules.game.labels import Labels
from fuzznet_rules.game.notation import fold, words_of
from fuzznet_rules.ir.moves import MoveKind
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.builtins import DRAW_MOVE
from fuzznet_rules.language.diagnostics import did_you_mean
from fuzznet_rules.lowering import CompiledGame

_NUMBER = re.compile("0|-?[1-9][0-9]*")


def misspelling(compiled: CompiledGame, text: str) -> str | None:
    """What is wrong, if no edition could have such a move. A value that is out of range is no misspelling."""
    nodes = [node for top in compiled.rules.top_level for node in s.descendants(top)]
    decks = {fold(node.name.text) for node in nodes if isinstance(node, s.Deck)}
    decks |= {fold(node.name.text) for node in nodes if isinstance(node, s.State) and node.type.form == "pile"}
    options = [node for node in nodes if isinstance(node, s.Option)]
    moves = {fold(option.name.text) for option in options} | ({DRAW_MOVE} if decks else set())
    names = {fold(member.text) for node in nodes if isinstance(node, s.NamesKind) for member in node.members}
    known = names | decks | {"true", "false", "none"}

    name, *words = words_of(fold(Labels(compiled.program.move_kinds).named(text))) or [""]
    if name not in moves:
        return _no_such(text, f"no move is called `{name}`", did_you_mean(name, moves))
    for value in (value for word in words for value in _values(word)):
        if value not in known and not _NUMBER.fullmatch(value):
            return _no_such(text, f"nothing is called `{value}`", did_you_mean(value, known))
    kinds = [kind for kind in compiled.program.move_kinds if fold(kind.name) == name]
    here = {node for one in compiled.edition.declarations for node in s.descendants(one)}
    only_these = all(option in here for option in options if fold(option.name.text) == name)
    if kinds and only_these and not any(_has_the_form(kind, words, names | decks) for kind in kinds):
        return _no_such(text, f"it is written like `{kinds[0].notation(kinds[0].base)}`", None)
    return None


def _no_such(text: str, why: str, advice: str | None) -> str:
    return f"there is no such move as `{text}` to refuse: {why}" + (f"; {advice}" if advice else "")


def _values(word: str) -> list[str]:
    return word[1:-1].replace(",", " ").split() if len(word) > 1 and word.startswith("{") else [word]


def _has_the_form(kind: MoveKind, words: list[str], names: Collection[str]) -> bool:
    def form(value: str) -> str:
        return "name" if value in names else "number" if _NUMBER.fullmatch(value) else "flag"

    def alike(values: list[str], sample: list[str]) -> bool:
        pairs = zip(values, sample, strict=False)
        return len(values) == len(sample) and all(one == "none" or form(one) == form(other) for one, other in pairs)

    for slot in kind.slots:
        sample = fold(slot.domain.sort.notation(slot.domain.high)).split()
        width = 1 if slot.subset else len(sample)
        given, words = words[:width], words[width:]
        if slot.subset != (bool(given) and given[0].startswith("{")):
            return False
        items = [item.split() for item in given[0][1:-1].split(",") if item.strip()] if slot.subset else [given]
        if not all(alike(item, sample) for item in items):
            return False
    return not words
