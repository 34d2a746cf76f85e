"""How large a game may be. Each limit is far above what a tabletop game needs, and is refused with a location."""

from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.language.diagnostics import RulesError, error
from fuzznet_rules.language.source import Span

LARGEST_NUMBER = 10**15
POSITION_CELLS = 20_000
COLLECTION_MEMBERS = 50_000
SUBSET_MEMBERS = 20
CHOICE_MOVES = 4_000_000
EXPRESSION_NODES = 5_000_000
EXPRESSION_DEPTH = 120
LOWERING_STEPS = 3_000_000
TURN_STATEMENTS = 200_000


def too_large(what: str, limit: int, span: Span) -> RulesError:
    return error("too-large", f"{what}; the limit is {limit:,}", span)


def check_expression(expr: Expr, span: Span) -> None:
    if expr.high > LARGEST_NUMBER or expr.low < -LARGEST_NUMBER:
        raise too_large("this number could be too large", LARGEST_NUMBER, span)
    if expr.size > EXPRESSION_NODES:
        raise too_large("written out in full, this has too many parts", EXPRESSION_NODES, span)
    if expr.depth > EXPRESSION_DEPTH:
        raise too_large("written out in full, this is nested too deeply", EXPRESSION_DEPTH, span)
