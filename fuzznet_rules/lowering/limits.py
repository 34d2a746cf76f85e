"""How large a game may be. Each limit is far above what a tabletop game needs, and is refused with a location."""

from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Expr, shared_work
from fuzznet_rules.language.limits import too_large as too_large
from fuzznet_rules.language.source import Span

LARGEST_NUMBER = 10**15
ANY_NUMBER = 1_000_000
"""What a value of the type `number` can reach, either side of 0."""
TOTAL_WEIGHT = 10**18
POSITION_CELLS = 200_000
COLLECTION_MEMBERS = 50_000
AIMS = 10_000
SAID_VALUES = 400
MEASURES = 500
PIECES = 2_000
CARDS = 10_000
SPACES = 2_000
LINKS = 500
REMEMBERED = 5_000
"""The length of a history that doesn't give its own."""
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
CONSTANT_WORK = 10_000_000
WORK = 10**11
"""The steps from one move to the next, if every loop ran to its end and no condition cut one short."""
PASSES = 1_000_000
CALL_DEPTH = 30
STATEMENTS = 200_000
TURN_NODES = 5_000_000
TURN_DEPTH = 90
"""How deeply blocks may nest. Python can't compile more than 100 levels of indentation."""


def too_much_work(span: Span) -> Exception:
    advice = "kinds, pictures and `for each` are worked out for every combination, so go through fewer sets at once"
    return too_large("compiling the rules takes too many steps", LOWERING_STEPS, span, advice)


def check_work(work: int, span: Span, most: int = WORK) -> None:
    if work > most:
        raise too_large("this could take too many steps", most, span, "go through fewer sets at once")


def check_passes(passes: int, span: Span) -> None:
    if passes > PASSES:
        raise too_large("this has too many members to go through", PASSES, span)


def check_expression(expr: Expr, span: Span) -> None:
    if expr.high > LARGEST_NUMBER or expr.low < -LARGEST_NUMBER:
        raise too_large("this number could be too large", LARGEST_NUMBER, span)
    if expr.size > EXPRESSION_NODES:
        advice = "an argument is put in wherever it is used; name a long one with `some x in Kind where x == ...:`"
        raise too_large("with each `let` put in line, this has too many parts", EXPRESSION_NODES, span, advice)
    if expr.depth > EXPRESSION_DEPTH:
        raise too_large("with each `let` put in line, this is nested too deeply", EXPRESSION_DEPTH, span)
    check_work(_work(expr), span)


def _work(expr: Expr) -> int:
    return shared_work(expr) if expr.work > WORK // 1000 else expr.work


def check_loop(loop: ir.Loop, span: Span) -> None:
    if loop.var.high >= PASSES:
        raise too_large("this loop could go round too many times", PASSES, span)
    check_run((loop,), span)


def check_run(body: ir.Body, span: Span) -> None:
    """Statements that make moves do their work a little at a time, and only play can tell how far recursion goes."""
    walked = list(ir.walk(body))
    is_recursive = any(one.routine.most_open > 1 for one in walked if isinstance(one, ir.Call))
    if not (is_recursive or any(isinstance(one, ir.Choose) for one in walked)):
        check_work(ir.along_longest_run(body, lambda one: 1 + sum(map(_work, ir.own_expressions(one)))), span)


def check_body(body: ir.Body, span: Span) -> None:
    """Checks the whole of set-up, or of a turn."""
    level, nodes = body + tuple(one for routine in ir.routines(body) for one in routine.body), 0
    for _ in range(TURN_DEPTH):
        nodes += sum(expr.size for statement in level for expr in ir.own_expressions(statement))
        level = tuple(inner for statement in level for part in ir.bodies(statement) for inner in part)
    if level:
        raise too_large("with each procedure put in line, the blocks in this are nested too deeply", TURN_DEPTH, span)
    if nodes > TURN_NODES:
        raise too_large("with each `let` and procedure put in line, this has too many parts", TURN_NODES, span)
