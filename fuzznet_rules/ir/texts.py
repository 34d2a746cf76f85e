"""Fills in the values of a text."""

from collections.abc import Callable, Mapping, Sequence

from fuzznet_rules.ir import expressions as e
from fuzznet_rules.ir.domains import Sort
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.ir.statements import Shown, Text
from fuzznet_rules.language.phrases import listed, spoken


def _filled(
    text: Text, cells: Sequence[int], variables: Mapping[e.Var, int] | None, how: Callable[[Sort, int], str]
) -> str:
    def shown(part: Shown) -> str:
        present = (item for condition, item in part.items if evaluate(condition, cells, variables))
        return listed(how(part.sort, evaluate(item, cells, variables)) for item in present)

    return "".join(part if isinstance(part, str) else shown(part) for part in text)


def write(text: Text, cells: Sequence[int] = (), variables: Mapping[e.Var, int] | None = None) -> str:
    """The text with its values filled in, in words for a designer."""
    return _filled(text, cells, variables, Sort.words)


def tell(text: Text, cells: Sequence[int] = (), variables: Mapping[e.Var, int] | None = None) -> str:
    """The text with its values filled in, in words for players."""
    return _filled(text, cells, variables, Sort.spoken)


def with_spaces(text: Text) -> Text:
    """The text with the names in its own words as they are spoken. Its values are left as they are."""
    return tuple(spoken(part) if isinstance(part, str) else part for part in text)
