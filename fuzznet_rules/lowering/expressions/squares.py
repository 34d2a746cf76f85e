"""Lowers the built-in functions about a board of squares: `offset`, `between`, `nearest` and `run`."""

from collections.abc import Callable

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import NOBODY, NUMBER, Domain
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.expressions.evaluator import Env
from fuzznet_rules.lowering.expressions.values import Members, Scalar, Value, place_in

_SHORT_RUN = 6


class _Board:
    """The squares of the kind that `written` is one of. Columns and rows count from 0."""

    def __init__(self, declared: Declarations, written: s.Expr, env: Env) -> None:
        self._x, self._env, square = declared.x, env, declared.x.expr(written, env)
        for kind in declared.edition.all(s.NamesKind):
            if kind.lattice and kind.lattice.form == "squares":
                self.squares, (self.across, self._up) = declared.kind(kind), kind.lattice.size
                if self.squares.low <= square.high <= self.squares.high:
                    self.reach = max(self.across, self._up)
                    return
        raise error("fault", "this is always `none`, which lies nowhere", written.span)

    def where(self, written: s.Expr) -> tuple[Expr, Expr]:
        return self.placed(place_in(self.squares, self._x.expr(written, self._env), "the square", written.span))

    def placed(self, place: Expr) -> tuple[Expr, Expr]:
        places = range(len(self.squares))
        column, row = (tuple(divmod(at, self.across)[part] for at in places) for part in (1, 0))
        return build.lookup(column, place), build.lookup(row, place)

    def at(self, start: tuple[Expr, Expr], step: tuple[Expr, Expr], times: Expr) -> tuple[Expr, Expr]:
        """Whether so many steps stay on the board, and the square that they come to if they do."""
        column, row = (build.total((one, build.binary("mul", by, times))) for one, by in zip(start, step, strict=True))
        sizes = (column, self.across), (row, self._up)
        is_on = build.every(build.member(Domain(NUMBER, range(size)), one) for one, size in sizes)
        place = build.clamp(build.total((build.scale(row, self.across), column)), 0, len(self.squares) - 1)
        return is_on, build.nth(self.squares, place)


def _sign(value: Expr) -> Expr:
    return build.clamp(value, -1, 1)


def _between(board: _Board, start: tuple[Expr, Expr], end: tuple[Expr, Expr]) -> Members:
    def leg(first: tuple[Expr, Expr], second: tuple[Expr, Expr]) -> tuple[tuple[Expr, Expr], Expr]:
        """The step from one towards the other, and how many of those lead there, or 0."""
        right, up = map(build.subtract, second, first)
        wide, high = (build.binary("max", one, build.scale(one, -1)) for one in (right, up))
        is_line = build.some((build.equal(wide, high), build.equal(wide, build.FALSE), build.equal(high, build.FALSE)))
        return (_sign(right), _sign(up)), build.choose(is_line, build.binary("max", wide, high), build.FALSE)

    step, steps = leg(start, end)

    def holds(square: Expr) -> Expr:
        its_step, its_steps = leg(start, board.placed(build.place(board.squares, square)))
        is_nearer = build.less(build.FALSE, its_steps), build.less(its_steps, steps)
        return build.every((*is_nearer, *map(build.equal, step, its_step)))

    def finds(is_wanted: Callable[[Expr], Expr]) -> Expr:
        times = build.variable("steps", 1, max(board.reach - 2, 1))
        found = build.every((build.less(times, steps), is_wanted(board.at(start, step, times)[1])))
        return build.fold("some", times, found, None if steps.faults else (build.TRUE, build.shift(steps, -1)))

    return Members(board.squares, holds, finds=finds)


def on_squares(declared: Declarations, call: s.Call, env: Env, enough: int | None = None) -> Value:
    """A `run` that is longer than `enough` may be given as any length from there up."""
    x, name, (first, *others) = declared.x, call.name.text, call.arguments
    board = _Board(declared, first, env)
    start = board.where(first)
    if name == "between":
        return _between(board, start, board.where(others[0]))
    step = x.expr(others[0], env), x.expr(others[1], env)

    def square_after(times: Expr) -> Scalar:
        is_on, square = board.at(start, step, times)
        return Scalar(build.choose(is_on, square, build.const(NOBODY)), board.squares.sort)

    if name == "offset":
        return square_after(build.TRUE)
    among = x.members(others[2], env)

    def steps_until(way: int, *, is_among: bool) -> Expr:
        """The steps to the first square that is, or isn't, among them; or to the first place off the board."""

        def stops(times: Expr) -> Expr:
            is_on, square = board.at(start, step, build.scale(times, way))
            return build.some((build.negate(is_on), among.has(square) if is_among else build.negate(among.has(square))))

        return build.shift(x.fold("first", Domain(NUMBER, range(1, board.reach)), call.span, stops), 1)

    is_still = build.every(build.equal(one, build.FALSE) for one in step)
    if name == "nearest":
        found = square_after(steps_until(1, is_among=True))
        return Scalar(build.choose(is_still, build.const(NOBODY), found.expr), found.sort)

    def streak(way: int) -> Expr:
        """How many follow the square, going one way. It is counted without a branch, and then cut off at the edge."""
        assert enough
        place = build.total((build.scale(start[1], board.across), start[0]))
        stride = build.scale(build.total((build.scale(step[1], board.across), step[0])), way)
        unbroken: list[Expr] = [build.TRUE]
        for times in range(1, enough):
            at = build.clamp(build.total((place, build.scale(stride, times))), 0, len(board.squares) - 1)
            unbroken.append(build.binary("mul", unbroken[-1], among.has(build.nth(board.squares, at))))
        room = build.total(board.at(start, step, build.const(way * times))[0] for times in range(1, enough))
        return build.binary("min", build.total(unbroken[1:]), room)

    probe = among.has(build.variable("square", board.squares.low, board.squares.high))
    if enough and enough <= _SHORT_RUN and not (probe.faults or probe.loops):
        length = build.total((streak(1), streak(-1)), 1)
    else:
        length = build.total((steps_until(1, is_among=False), steps_until(-1, is_among=False)), -1)
    is_there = among.has(board.at(start, step, build.FALSE)[1])
    return Scalar(build.choose(is_there, build.choose(is_still, build.TRUE, length), build.FALSE), NUMBER)
