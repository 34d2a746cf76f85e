"""Lemmas that are read off the rules, for rests and for the heads of loops. Each is proved or dropped."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence, Set
from functools import cache
from itertools import count, product
from typing import NamedTuple

from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.claims import reads
from fuzznet_rules.ir.domains import NUMBER, Domain
from fuzznet_rules.ir.expressions import All, Checked, Expr, Load, Site, Some, cells_read, nodes
from fuzznet_rules.ir.idle_checks import IdleChecks
from fuzznet_rules.ir.program import Program
from fuzznet_rules.verify.places import move_lemmas
from fuzznet_rules.verify.places.sketch import Unknowns
from fuzznet_rules.verify.proof import lemmas

_FEW_CELLS = 50
"""An array with more cells than this gets no guess for each."""
_SMALL, _SAMPLES, _IN_STEP = 60, 2_000, 4
WRITTEN_OUT = 2_500
"""The most weight of a loop that is not cut."""
_MANY_PASSES = 8
"""So many passes are cut however light, if how many are made isn't known beforehand."""
_IN_SETUP = 10
"""Set-up is walked only once, and from a known position, so it gets so many times as much."""
_MOST_CARRIED = 2_000
"""The most work of a formula that is carried through a turn."""


class Trend(NamedTuple):
    """A guess that an amount, times `sign`, never gets below what it was on entry; or not by more than one a pass."""

    sign: int
    by_passes: bool

    def allows(self, change: int, passes: int) -> bool:
        return self.sign * change + (passes if self.by_passes else 0) >= 0


TRENDS = [Trend(sign, by_passes) for sign in (1, -1) for by_passes in (False, True)]


def parts_of(formula: Expr) -> tuple[Expr, ...]:
    """Formulas that can't fault, and that all hold just where this one does, unless it faults."""
    plain = build.without_faults(formula)
    if isinstance(plain, Some) and len(joined := [one for one in plain.parts if isinstance(one, All)]) == 1:
        others = [one for one in plain.parts if one is not joined[0]]
        if sum(one.work for one in others) <= _SMALL:
            return tuple(build.some((*others, one)) for one in joined[0].parts)
    return plain.parts if isinstance(plain, All) else (plain,)


def _checks_passed(body: ir.Body) -> Iterator[Expr]:
    """For each small check of a range outside a handling, that its value is not too high, and not too low."""
    handled = {inner for one in ir.walk(body) if isinstance(one, ir.Handling) for inner in ir.walk(one.then)}
    roots = (expr for one in ir.walk(body) if one not in handled for expr in ir.own_expressions(one) if expr.faults)
    for check in nodes(*roots):
        if isinstance(check, Checked) and check.site.kind != "limit" and check.work <= _SMALL and check.reads:
            value = build.without_faults(check.operand)
            yield from (build.at_most(build.const(check.low), value), build.at_most(value, build.const(check.high)))


def _stops_when_told(loop: ir.Loop) -> bool:
    first = loop.body[0] if loop.body else None
    return isinstance(first, ir.When) and any(isinstance(one, ir.Leave) for one in (*first.then, *first.otherwise))


class Guesses:
    """`assumable` are the formulas that a turn may start from. `amounts` are the cells that count something."""

    def __init__(self, program: Program, unknowns: Unknowns, checks: IdleChecks) -> None:
        self.program, self.checks, self.numbers, self._unknowns = program, checks, count(), unknowns
        self.domains = [Domain(NUMBER, range(1)), *(one.domain for one in program.arrays for _ in range(one.size))]
        secrets = program.secrets
        told = {secrets.veil, secrets.revealed, *(one.array for one in secrets.showings)} if secrets else set()
        self._small = [
            one for one in program.arrays if one.size <= _FEW_CELLS and one.role != "trace" and one not in told
        ]
        counters = [one for one in self._small if one.domain.sort is NUMBER and one.shape == "values"]
        self.amounts = {one.base + at for one in counters for at in range(one.size)}
        self._endings = dict.fromkeys(part for one in lemmas.about_the_end(program) for part in parts_of(one))
        loads = [build.load(one, build.const(at)) for one in counters for at in range(one.size)]
        self._signs = [build.at_most(build.FALSE, one) for one in loads if one.low < 0]
        self._passed = [one for one in dict.fromkeys(_checks_passed(program.setup + program.turn)) if one.reads]
        self._only_in_setup = {*ir.walk(program.setup)}.difference(ir.walk(program.turn))
        self.from_samples: dict[Expr, None] = {}
        self._paid_for: list[Expr] = []
        self.assumable: list[Expr] = []
        self.carried: list[Expr] = []
        self.unless_ending: dict[Expr, Expr] = {}
        """Weaker forms of formulas that say nothing once the game is over, each with its formula."""
        self.false: dict[tuple[ir.Statement, int], set[Hashable]] = defaultdict(set)
        """By statement and seat, or 0 for set-up: the guesses that a real game breaks at its head, or after it."""
        self.reads, self._weight = cache(cells_read), cache(self._weigh)
        self._arrays = cache(lambda formula: {one.array for one in nodes(formula) if isinstance(one, Load)})
        self._for_heads: dict[ir.Statement, list[Expr]] = {}

    def is_plain(self, formula: Expr) -> bool:
        return self._unknowns.work(formula) <= _MOST_CARRIED and not any(map(self._unknowns.is_large, nodes(formula)))

    def _in_step(self, samples: Sequence[Sequence[int]]) -> Iterator[Expr]:
        """For an amount that is checked, and one that keeps in step with it: a bound on their sum or difference."""
        loads = {one.base + at: build.load(one, build.const(at)) for one in self._small for at in range(one.size)}
        columns = {cell: [one[cell] for one in samples[:_SAMPLES]] for cell in sorted(self.amounts) if samples}
        checked = sorted(columns.keys() & cells_read(*self._passed))
        for cell, other, sign in product(checked, columns, (1, -1)):
            values = [one + sign * another for one, another in zip(columns[cell], columns[other], strict=True)]
            spread = min(max(columns[one]) - min(columns[one]) for one in (cell, other))
            if cell != other and _IN_STEP * (max(values) - min(values)) < spread:
                both = build.total((loads[cell], build.scale(loads[other], sign)))
                yield build.at_most(both, build.const(max(values)))

    def about_rests(self, samples: Sequence[Sequence[int]] | None) -> list[Expr]:
        """Guesses that hold in all the samples."""
        program = self.program
        if samples is None:
            return [one for one in (*lemmas.about_resets(program, ()), *self._endings) if self.is_plain(one)]
        written = {one.array for one in ir.walk(program.setup + program.turn) if isinstance(one, ir.Store)}
        blanks, samples = list[Expr](), [one for one in samples if not one[program.over.base]]
        for array in (one for one in self._small if one in written and one.shape in ("values", "set")):
            for at, start in enumerate(array.initial):
                load, seen = build.load(array, build.const(at)), {one[array.base + at] for one in samples} or {start}
                if len(seen) == 1:
                    blanks.append(build.equal(load, build.const(min(seen))))
                elif load.low == 0 < min(seen):
                    blanks.append(build.less(build.FALSE, load))
        self.from_samples = dict.fromkeys(map(self.in_play, [*self._passed, *blanks, *self._in_step(samples)]))
        return self.fitting(
            [*lemmas.about_resets(program, ()), *self._endings, *self._signs, *self.from_samples], samples
        )

    def in_play(self, formula: Expr) -> Expr:
        """That the formula holds until the game is over, which is all that a turn needs."""
        return build.some((build.load(self.program.over), formula))

    def about_moves(self, open_places: Set[Site], samples: Sequence[Sequence[int]]) -> list[Expr]:
        """Guesses from what goes with the moving of cards. Those that no rest keeps to may still serve at a head."""
        stores = (one for one in ir.walk(self.program.turn) if isinstance(one, ir.Store))
        amounts = {one.array for one in stores if isinstance(one.value, Checked) and one.value.site in open_places}
        self._paid_for = list(move_lemmas.paid_for(self.program, amounts))
        others = *move_lemmas.still_required(self.program), *move_lemmas.something_to_take(self.program, open_places)
        return self.fitting(map(self.in_play, [*self._paid_for, *others]), samples)

    def fitting(self, guesses: Iterable[Expr], samples: Sequence[Sequence[int]]) -> list[Expr]:
        left = [one for one in dict.fromkeys(guesses) if one.reads and not one.variables and self.is_plain(one)]
        test = compile_expressions(*left)
        holds = [all(column) for column in zip(*map(test, samples), strict=True)] or [True] * len(left)
        return [one for one, is_true in zip(left, holds, strict=True) if is_true]

    def assume(self, formulas: Iterable[Expr], claims: Set[Expr], lemmas: Set[Expr]) -> None:
        self._for_heads.clear()
        self.assumable = [one for one in formulas if not reads(one, "trace")]
        self.carried = [one for one in self.assumable if (one in claims or one in lemmas) and self.is_plain(one)]
        # Within a turn, an end trigger may hold though the game isn't over yet.
        triggers = [build.without_faults(one.condition) for one in self.program.endings]
        ending = build.some(one for one in triggers if self.is_plain(one))
        self.unless_ending = {
            changed: one
            for one in self.carried
            if one in claims and (changed := build.replaced(one, {build.load(self.program.over): ending})) is not one
        }
        self.carried = [*(one for one in self.carried if one not in self.unless_ending.values()), *self.unless_ending]

    def for_heads(self, cut: ir.Statement) -> list[Expr]:
        """Guesses for the head of a loop or a call. A routine's are the same for each call, so they read no local."""
        if cut not in self._for_heads:
            written = {one for statement in ir.walk((cut,)) for one in ir.own_writes(statement)}
            guesses = (
                one
                for one in dict.fromkeys(
                    [*self.assumable, *self.unless_ending, *self._signs, *self._passed, *self._paid_for]
                )
                if one not in self._endings
            )
            self._for_heads[cut] = [
                one
                for one in guesses
                if not written.isdisjoint(self._arrays(one)) and written.isdisjoint(one.variables)
                if not (one.variables and isinstance(cut, ir.Call))
            ]
        return self._for_heads[cut]

    def _weigh(self, statement: ir.Statement) -> int:
        """Roughly how many terms the statement makes."""
        if isinstance(statement, ir.Call) and statement.routine.most_open > 1:
            return WRITTEN_OUT
        own = 1 + sum(min(self._unknowns.work(one), 2_000) for one in ir.own_expressions(statement)) // 25
        own += (statement.index.high - statement.index.low) // 25 if isinstance(statement, ir.Store) else 0
        parts = [statement.routine.body] if isinstance(statement, ir.Call) else ir.bodies(statement)
        passes = statement.var.high + 1 if isinstance(statement, ir.Loop) and not self.is_cut(statement) else 1
        return own + passes * sum(self._weight(one) for part in parts for one in part)

    def is_cut(self, loop: ir.Loop) -> bool:
        if isinstance(loop, ir.Unending) or (loop.var.high >= _MANY_PASSES and _stops_when_told(loop)):
            return True
        most = WRITTEN_OUT * (_IN_SETUP if loop in self._only_in_setup else 1)
        return (loop.var.high + 1) * sum(map(self._weight, loop.body)) > most
