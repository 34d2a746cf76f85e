"""What the cells of a column may hold, as far as the attribute's type says before the rules are checked."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.files.tables.grid import key
from fuzznet_rules.language.files.tables.naming import plain_name

_ONLY_WORDS = re.compile(r"[^\W_](?:[\w '.]|(?<=\w)-(?=\w)|\W(?<=[\u0300-\u0dff]))*")
"""Matches text with no sign that could change what it means."""


def _number(expr: s.Expr) -> int | None:
    if isinstance(expr, s.Unary) and isinstance(expr.operand, s.Number):
        return -expr.operand.value
    return expr.value if isinstance(expr, s.Number) else None


class Wanted:
    """What the cells of a column may hold. `rules` has each declaration of a name, in any edition. `members` has each
    kind's names, with their labels."""

    def __init__(
        self, type: s.Type, rules: Mapping[str, Sequence[s.Rule]], members: Mapping[str, Mapping[str, str]]
    ) -> None:
        self._members, values = members, type.values
        self.is_flag = values.span.text == "flag"
        own = rules.get(values.span.text, ())
        self.can_grow = bool(own) and all(
            isinstance(one, s.NamesKind) and not (one.attributes or one.file) for one in own
        )
        is_exact = True
        for _ in range(len(rules) + 20):
            own = rules.get(values.text, ()) if isinstance(values, s.Name) else ()
            if own and isinstance(own[0], s.SetKind | s.Definition):
                values, is_exact = own[0].value, is_exact and len(own) == 1
            elif isinstance(values, s.Filter) or (isinstance(values, s.Binary) and values.operator in "+-"):
                values, is_exact = values.binder.source if isinstance(values, s.Filter) else values.left, False
            elif isinstance(values, s.SetOf) and values.items:
                values, is_exact = values.items[0], False
            else:
                break
        is_range = isinstance(values, s.Binary) and values.operator == "to"
        is_numeric = is_range or _number(values) is not None or values.span.text == "Player"
        is_named = isinstance(values, s.Name) and (
            values.text in members or any(values.text in own for own in members.values())
        )
        self.can_be_numbers = not (is_named or self.is_flag)
        self._kinds = (
            [] if is_numeric else [values.span.text] if is_exact and values.span.text in members else [*members]
        )
        self.numbers: range | None = None
        """The numbers that are allowed, where they are plainly a range."""
        if isinstance(values, s.Binary) and is_range and is_exact:
            low, high = _number(values.left), _number(values.right)
            self.numbers = None if low is None or high is None else range(low, high + 1)

    @property
    def labels(self) -> list[str]:
        return [label for kind in self._kinds for label in self._members[kind].values()]

    @property
    def first(self) -> str:
        return next((name for kind in self._kinds for name in self._members[kind]), "none")

    @cached_property
    def _spellings(self) -> tuple[dict[str, str], dict[str, str]]:
        pairs = [pair for kind in reversed(self._kinds) for pair in self._members[kind].items()]
        exact = {name: name for name, _ in pairs} | {label: name for name, label in pairs}
        loose = {plain_name(label).casefold(): name for name, label in pairs if _ONLY_WORDS.fullmatch(key(label))}
        return exact, loose | {key(words): name for words, name in exact.items()}

    def member(self, words: str) -> str | None:
        """The name of the member meant by `words`. Letter case and the punctuation of ordinary words don't count."""
        exact, loose = self._spellings
        if found := exact.get(words) or loose.get(folded := key(words)):
            return found
        return loose.get(plain_name(words).casefold()) if _ONLY_WORDS.fullmatch(folded) else None
