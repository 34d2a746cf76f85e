"""How large rule text may be. `lowering.limits` has the limits on the game that it describes."""

from fuzznet_rules.language.diagnostics import RulesError, error
from fuzznet_rules.language.source import Span

FILE_BYTES = 4_000_000
WORKBOOK_BYTES = 100_000_000
"""The most bytes in a workbook with its pictures, which don't count towards `UNPACKED_BYTES`."""
UNPACKED_BYTES = 50_000_000
TABLE_BYTES = 20_000_000
TABLE_ROWS = 20_000
TABLE_CELLS = 1_000_000
PICTURE_BYTES = 40_000_000
PICTURE_PIXELS = 64_000_000
LONGEST_CARD, SHORTEST_CARD = 180, 15
"""In millimetres."""
TOKENS = 100_000
"""The most tokens in all the files together. A line of prose counts as one, as does each character in its braces."""
NAME_LENGTH = 200
NESTING = 100
"""The deepest nesting, with each definition and procedure put where it is used. Lowering needs up to seven Python
frames for a level."""
LIST_PARTS = 16
"""The most of a move's arguments, a table's keys, the names after `for`, and the lines of a tie-break."""
EDITIONS = 32
BOARD_SIDE = 26
"""The most squares along a side. A board of hexes can have half as many."""
PLACES = 500
POINTS_ROUND = 24


def too_large(what: str, limit: int, span: Span, help: str | None = None) -> RulesError:
    return error("too-large", f"{what}; the limit is {limit:,}", span, help)


def too_deep(span: Span) -> RulesError:
    advice = "each operator, block, `then` and use of a `let` is a level; a table or `sum` can replace a long chain"
    return too_large("this is nested too deeply", NESTING, span, advice)
