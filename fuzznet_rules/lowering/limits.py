"""How large a game may be. Each limit is far above what a tabletop game needs, and is refused with a location."""

from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.language.limits import too_large as too_large
from fuzznet_rules.language.source import Span

LARGEST_NUMBER = 10**15
TOTAL_WEIGHT = 10**18
POSITION_CELLS = 20_000
COLLECTION_MEMBERS = 50_000
AIMS = 10_000
SAID_VALUES = 400
MEASURES = 500
PIECES = 2_000
CARDS = 2_000
SPACES = 1_000
SUBSET_MEMBERS = 20
"""The most members of a set whose subsets are bit masks."""
PICKS = 16
SUBSETS = 2**48
"""The most numbers for one argument's subsets."""
SUBSETS_ON_OFFER = 2**20
MOVE_NUMBERS = 2**53
"""The most move numbers. A browser can count no further exactly."""
CHOICE_MOVES = 4_000_000
EXPRESSION_NODES = 5_000_000
EXPRESSION_DEPTH = 120
LOWERING_STEPS = 500_000
TURN_STATEMENTS = 50_000
TURN_NODES = 1_000_000
TURN_DEPTH = 90
"""How deeply blocks may nest. Python can't compile more than 100 levels of indentation."""


def too_much_work(span: Span) -> Exception:
    advice = "every combination is written out when the rules are compiled, so go through fewer sets at once"
    return too_large("written out in full, the rules take too many steps", LOWERING_STEPS, span, advice)


def check_expression(expr: Expr, span: Span) -> None:
    if expr.high > LARGEST_NUMBER or expr.low < -LARGEST_NUMBER:
        raise too_large("this number could be too large", LARGEST_NUMBER, span)
    if expr.size > EXPRESSION_NODES:
        raise too_large("written out in full, this has too many parts", EXPRESSION_NODES, span)
    if expr.depth > EXPRESSION_DEPTH:
        raise too_large("written out in full, this is nested too deeply", EXPRESSION_DEPTH, span)


def check_body(body: ir.Body, span: Span) -> None:
    """Refuses the whole of set-up, or of a turn, if it is too large."""
    level, nodes = body, 0
    for _ in range(TURN_DEPTH):
        nodes += sum(expr.size for statement in level for expr in ir.own_expressions(statement))
        level = tuple(inner for statement in level for part in ir.bodies(statement) for inner in part)
    if level:
        raise too_large("written out in full, the blocks in this are nested too deeply", TURN_DEPTH, span)
    if nodes > TURN_NODES:
        raise too_large("written out in full, this has too many parts", TURN_NODES, span)
    if ir.unrolled_size(body) > TURN_STATEMENTS:
        raise too_large("written out in full, this has too many statements", TURN_STATEMENTS, span)
