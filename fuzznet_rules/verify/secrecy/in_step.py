"""Proves that the moves keep secrets, place by place, so the length of a turn doesn't matter.

For one seat, it follows *any two runs with the same history* through the program. A `_Pair` says where each stands, and
with it goes a mask of the cells and locals that are sure to be `alike` in both. The pairs are closed under every step
that two such runs can take, and a mask only loses bits. So for any two real games that look the same, some pair covers
the choices that they have come to. That rests on these rules:

- A value is alike only if both runs worked it out at the same instruction, from what was alike. What one run writes
  alone, or both write under a condition or at an index that isn't alike, is not.
- A test that isn't alike may send the runs different ways. Whether a choice has a legal move is such a test. Each run
  then goes on alone, until they meet or both have paused. Any order would be sound; the one that is behind goes first.
- The view becomes alike only when both have paused. They are dropped there only if the seat can tell them apart: one is
  at rest and the other isn't, different seats have the move, or they are sure to differ in what is now alike.
- Any two moves may follow that have the same name, or whose names may both be veiled. An argument is alike only if it
  is of the same option, and is sure not to be veiled in either run.
- A call that both runs make together returns to the same place in both, with the locals as alike as they were. Any
  other is on that run's own stack, and where that has been cut short, it may return to any caller.
- Wherever the seat may have the move in both runs, they have the same conditions, which read only what is alike.

A run that faults is not followed, so the result counts only once faults have been ruled out.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from heapq import heappop, heappush
from itertools import count, product
from typing import NamedTuple, TypeAlias

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Array, Expr, Var
from fuzznet_rules.ir.program import Program
from fuzznet_rules.ir.secrets import Veil, seen_cells
from fuzznet_rules.language.source import Span
from fuzznet_rules.verify.secrecy.dependence import NO_VALUES, Dependence, Name, Values, conditions, without
from fuzznet_rules.verify.secrecy.listing import (
    Assign,
    Branch,
    Jump,
    Listing,
    Pause,
    Plain,
    Rest,
    Return,
    names_in,
    possible,
)

MOST_WORK = 2_000_000
"""A few seconds' worth."""
_WORK_OF_A_PAIR = 10
_DEEPEST = 3
"""Calls that are kept on one run's own stack."""


class OpenQuestion(NamedTuple):
    """Where a proof stopped. `span` is None if the budget ran out, and `games` are given if it was in set-up."""

    seat: int
    span: Span | None = None
    games: tuple[tuple[int, ...], tuple[int, ...]] | None = None


class _Caller(NamedTuple):
    at: int
    values: Values


_ANY_CALLER = _Caller(-1, NO_VALUES)
"""At the bottom of a stack, for the calls that have been forgotten."""


class _Run(NamedTuple):
    at: int
    values: Values = NO_VALUES
    stack: tuple[_Caller, ...] = ()
    """The calls under way, above those that the runs made together."""


_Frame: TypeAlias = tuple[_Caller, _Caller] | None
"""The last call that the runs made together, and that neither has returned from."""


class _Pair(NamedTuple):
    one: _Run
    other: _Run
    frame: _Frame = None
    differing: int = 0
    """If not 0, the runs are sure to differ in at least one of these cells and locals."""


_Found: TypeAlias = Iterator[tuple[_Pair, int]]
"""Pairs, each with what is alike."""


class _Stuck(Exception):
    def __init__(self, span: Span | None) -> None:
        self.span = span


def _cells_of(values: Values) -> Values:
    return frozenset(one for one in values if isinstance(one[0], Array))


def _locals_of(values: Values) -> Values:
    return values - _cells_of(values)


def _cut_short(stack: tuple[_Caller, ...]) -> tuple[_Caller, ...]:
    return stack if len(stack) <= _DEEPEST else (_ANY_CALLER, *stack[1 - _DEEPEST :])


def _with_run(pair: _Pair, side: int, run: _Run) -> _Pair:
    return pair._replace(other=run) if side else pair._replace(one=run)


@cache
def _argument(place: int, low: int, high: int) -> Var:
    return build.variable(f"argument {place}", low, high)


class _Proof:
    """The proof for one seat."""

    def __init__(self, program: Program, listing: Listing, masks: Dependence, seat: int) -> None:
        assert program.secrets
        self._listing, self._code, self._masks, self._seat = listing, listing.code, masks, seat
        revealed = program.secrets.revealed  # One move can have two numbers there.
        self._view = sum(1 << one.base + at for one, at in seen_cells(program.arrays, seat) if one is not revealed)
        self._alike: dict[_Pair, int] = {}
        self._waiting: list[tuple[int, int, _Pair]] = []
        self._queued: set[_Pair] = set()
        self._order = count()
        self._callers: dict[_Frame, dict[_Frame, int]] = defaultdict(dict)
        """For each frame, those that it was called from, and what was alike then."""
        self._returning: dict[_Frame, dict[_Pair, None]] = defaultdict(dict)

    def run(self, most_work: int) -> None:
        self._reach(_Pair(_Run(0), _Run(0)), self._masks.cells)
        while self._waiting:
            self._queued.remove(pair := heappop(self._waiting)[2])
            for found in self._onward(pair, self._alike[pair]):
                self._reach(*found)
                if self._masks.work > most_work:
                    raise _Stuck(None)

    def _tidy(self, run: _Run) -> _Run:
        wanted = self._listing.wanted[run.at]
        if any(name not in wanted for name, _ in run.values):
            run = run._replace(values=frozenset(one for one in run.values if one[0] in wanted))
        return run._replace(stack=()) if run.stack and run.at < self._listing.first_routine else run

    def _reach(self, pair: _Pair, alike: int) -> None:
        self._masks.work += _WORK_OF_A_PAIR
        one, other = self._tidy(pair.one), self._tidy(pair.other)
        frame = pair.frame if max(one.at, other.at) >= self._listing.first_routine else None
        pair = _Pair(one, other, frame, 0 if one.at == other.at else pair.differing)
        alike |= self._masks.bits(name for name, _ in one.values & other.values)
        before = self._alike.get(pair)
        if before is None or before & ~alike:
            self._alike[pair] = alike if before is None else before & alike
            self._queue(pair)

    def _queue(self, pair: _Pair) -> None:
        if pair not in self._queued:
            self._queued.add(pair)
            heappush(self._waiting, (min(pair.one.at, pair.other.at), next(self._order), pair))

    def _onward(self, pair: _Pair, alike: int) -> _Found:
        runs = pair.one, pair.other
        going = [side for side, run in enumerate(runs) if not isinstance(self._code[run.at], Pause | Rest)]
        if not going:
            return self._paused(pair, alike | self._view)
        if pair.one.at == pair.other.at:
            return self._together(pair, alike)
        behind = min(going, key=lambda side: (*(caller.at for caller in runs[side].stack), runs[side].at))
        return self._alone(pair, behind, alike)

    def _cases(self, pair: _Pair, alike: int, names: Iterable[Name]) -> list[_Pair]:
        """The pair with each value that these pivots can have in each run."""
        found = [pair]
        for name in (one for one in names if one in self._listing.pivots):
            cases, found, is_alike = found, [], self._masks.bit(name) & alike
            for case in cases:
                own = (
                    [value for its, value in run.values if its is name] or possible(name)
                    for run in (case.one, case.other)
                )
                for first, second in product(*own):
                    if first == second or not is_alike:
                        one = case.one._replace(values=case.one.values | {(name, first)})
                        other = case.other._replace(values=case.other.values | {(name, second)})
                        found.append(case._replace(one=one, other=other))
                self._masks.work += _WORK_OF_A_PAIR
        return found

    def _cases_of_alike(self, pair: _Pair, alike: int, names: Iterable[Name]) -> _Found:
        wanted = self._listing.wanted[pair.one.at]
        names = [name for name in names if name in wanted and self._masks.bit(name) & alike]
        return ((case, alike) for case in self._cases(pair, alike, names))

    def _assigned(self, run: _Run, given: Iterable[tuple[Name, Expr]], kept: Values) -> Values:
        """Those of the values that the names are given which are fixed, with the rest of `kept`."""
        found = {name: self._masks.fixed(value, run.values) for name, value in given}
        return without(kept, found) | {
            (name, value.low)
            for name, value in found.items()
            if name in self._listing.pivots and value.low == value.high and value.low in possible(name)
        }

    def _steps(self, run: _Run) -> list[_Run]:
        """Where one run can be after an instruction. It neither pauses nor returns from the pair's frame."""
        at, values, stack = run
        match one := self._code[at]:
            case Plain():
                return [_Run(at + 1, values, stack)]
            case Assign():
                return [_Run(at + 1, self._assigned(run, [(one.name, one.value)], values), stack)]
            case Jump():
                return [_Run(one.target, _cells_of(values) if one.escapes else values, stack)]
            case Branch():
                test = None if isinstance(one.test, ir.Choose) else self._masks.fixed(one.test, values)
                ways = (at + 1, not test or test.low or test.high), (one.otherwise, not test or test.low <= 0)
                return [_Run(target, values, stack) for target, is_possible in ways if is_possible]
            case ir.Call(routine, arguments):
                passed = self._assigned(run, zip(routine.parameters, arguments, strict=True), _cells_of(values))
                stack = _cut_short((*stack, _Caller(at, values)))
                return [_Run(self._listing.entries[routine], passed, stack)]
            case Return() if stack[-1] != _ANY_CALLER:
                return [_Run(stack[-1].at + 1, _locals_of(stack[-1].values) | _cells_of(values), stack[:-1])]
            case Return(routine):
                calls = (at for at, it in enumerate(self._code) if isinstance(it, ir.Call) and it.routine is routine)
                return [_Run(call + 1, _cells_of(values), stack) for call in calls]
            case _:
                raise AssertionError("a run that has paused waits for the other")

    def _changed(self, run: _Run) -> int:
        """At least all that the run's next instruction can change."""
        masks = self._masks
        match one := self._code[run.at]:
            case Plain():
                return masks.writes(one.body, run.values)
            case Assign():
                return masks.bit(one.name)
            case ir.Call():
                return masks.bits(one.routine.parameters)
            case Return():
                return masks.bits(self._listing.locals[one.routine])
            case Jump(escapes=True):
                return ~masks.cells
            case _:
                return 0

    def _alone(self, pair: _Pair, side: int, alike: int) -> _Found:
        run, waiting = (pair.other, pair.one) if side else (pair.one, pair.other)
        changed = self._changed(run)
        alike, later = alike & ~changed, pair._replace(differing=0) if pair.differing & changed else pair
        if run.stack or not isinstance(self._code[run.at], Return):
            yield from ((_with_run(later, side, step), alike) for step in self._steps(run))
            return
        assert pair.frame
        self._returning[pair.frame][pair] = None
        (back,) = self._steps(run._replace(stack=(pair.frame[side],)))
        if _ANY_CALLER not in waiting.stack:
            waiting = waiting._replace(stack=_cut_short((pair.frame[1 - side], *waiting.stack)))
        later = _with_run(_with_run(later, side, back), 1 - side, waiting)
        yield from ((later._replace(frame=frame), alike) for frame in list(self._callers[pair.frame]))

    def _together(self, pair: _Pair, alike: int) -> _Found:
        masks, instruction, values = self._masks, self._code[pair.one.at], pair.one.values & pair.other.values
        is_shared = not (pair.one.stack or pair.other.stack)
        if isinstance(instruction, Return) and is_shared:
            yield from self._returned(pair, alike)
            return
        if isinstance(instruction, Return):
            yield from self._alone(pair, int(len(pair.other.stack) > len(pair.one.stack)), alike)
            return
        for one, other in product(self._steps(pair.one), self._steps(pair.other)):
            later = _Pair(one, other, pair.frame)
            match instruction:
                case Plain():
                    yield later, masks.after(instruction.body, values, alike)
                case Assign():
                    yield from self._bound(later, alike, [(instruction.name, instruction.value)], values)
                case Branch(test) if one.at != other.at:
                    read = masks.offers(test, values) if isinstance(test, ir.Choose) else masks.reads(test, values)
                    if read & ~alike:
                        yield later._replace(differing=read & ~alike), alike
                case ir.Call(routine, arguments):
                    later = self._entered(later, alike) if is_shared else later
                    yield from self._bound(later, alike, list(zip(routine.parameters, arguments, strict=True)), values)
                case _:
                    yield later, alike & ~self._changed(pair.one)

    def _bound(self, pair: _Pair, alike: int, given: list[tuple[Name, Expr]], values: Values) -> _Found:
        """After both runs have given these names their values, all at once."""
        masks, names = self._masks, [name for name, _ in given]
        same = masks.bits(name for name, value in given if not masks.reads(value, values) & ~alike)
        return self._cases_of_alike(pair, alike & ~masks.bits(names) | same, names)

    def _entered(self, pair: _Pair, alike: int) -> _Pair:
        """Makes a frame of the call that is all that each run has on its stack."""
        frame = pair.one.stack[0], pair.other.stack[0]
        before = self._callers[frame].get(pair.frame)
        if before is None or before & ~alike:
            self._callers[frame][pair.frame] = alike if before is None else before & alike
            for returning in self._returning[frame]:
                self._queue(returning)
        return _Pair(pair.one._replace(stack=()), pair.other._replace(stack=()), frame)

    def _returned(self, pair: _Pair, alike: int) -> _Found:
        assert pair.frame
        self._returning[pair.frame][pair] = None
        (one,), (other,) = (
            self._steps(run._replace(stack=(its,))) for run, its in zip((pair.one, pair.other), pair.frame, strict=True)
        )
        cells = self._masks.cells
        for frame, at_the_call in list(self._callers[pair.frame].items()):
            yield _Pair(one, other, frame), alike & cells | at_the_call & ~cells

    def _paused(self, pair: _Pair, alike: int) -> _Found:
        masks, here, there = self._masks, self._code[pair.one.at], self._code[pair.other.at]
        if pair.differing and not pair.differing & ~alike:
            return
        if isinstance(here, Rest) and isinstance(there, Rest):
            one, other = (_Run(self._listing.turn, _cells_of(run.values)) for run in (pair.one, pair.other))
            yield from self._cases_of_alike(_Pair(one, other), alike & masks.cells, self._listing.pivots)
        elif isinstance(here, Pause) and isinstance(there, Pause):
            for case in self._cases(
                pair, alike, dict.fromkeys(names_in(here.choice.actor) + names_in(there.choice.actor))
            ):
                first = masks.fixed(here.choice.actor, case.one.values)
                second = masks.fixed(there.choice.actor, case.other.values)
                actors = range(max(first.low, second.low), min(first.high, second.high) + 1)
                known = alike | masks.bits(name for name, _ in case.one.values & case.other.values)
                if self._seat in actors and not self._offer_the_same(case, here.choice, there.choice, known):
                    raise _Stuck(here.choice.site.span)
                if actors:
                    yield from self._moves(case, here, there, known)

    def _offer_the_same(self, pair: _Pair, choice: ir.Choose, another: ir.Choose, alike: int) -> bool:
        if choice is another:
            return not self._masks.offers(choice, pair.one.values & pair.other.values) & ~alike
        return not self._masks.offers(choice, pair.one.values) & ~alike and (
            {self._form(option, pair.one.values) for option in choice.options}
            == {self._form(option, pair.other.values) for option in another.options}
        )

    def _form(self, option: ir.Option, values: Values) -> Hashable:
        """Equal for two options only if they have the same moves in the same position."""
        renamed = {var: _argument(place, var.low, var.high) for place, var in enumerate(option.variables)}
        outer = without(values, renamed)
        self._masks.work += _WORK_OF_A_PAIR * len(option.all_guards)
        tests = [
            build.without_faults(build.substitute(self._masks.fixed(one, outer), renamed)) for one in conditions(option)
        ]
        guards = len(option.all_guards)
        return option.kind.name, *(one.slot for one in option.params), frozenset(tests[:guards]), *tests[guards:]

    def _veil(self, option: ir.Option, run: _Run) -> int:
        """The most that may be kept from the seat."""
        if not option.veils:
            return Veil.NOTHING
        return self._masks.fixed(option.veils[self._seat - 1], without(run.values, option.variables)).high

    def _moves(self, pair: _Pair, here: Pause, there: Pause, alike: int) -> _Found:
        first, second = (
            [
                (option, target, self._veil(option, run))
                for option, target in zip(pause.choice.options, pause.targets, strict=True)
            ]
            for pause, run in ((here, pair.one), (there, pair.other))
        )
        self._masks.work += len(first) * len(second) // _WORK_OF_A_PAIR
        for (option, target, veil), (another, its_target, its_veil) in product(first, second):
            if option.kind.name != another.kind.name and min(veil, its_veil) < Veil.ALL:
                continue
            most = max(veil, its_veil) if option is another else Veil.ALL
            seen = [
                var
                for place, param in enumerate(option.params)
                if most == Veil.NOTHING or (most == Veil.ARGUMENTS and place in option.open_arguments)
                for var in param.variables
            ]
            known = alike & ~self._masks.bits(option.variables + another.variables) | self._masks.bits(seen)
            one = _Run(target, without(pair.one.values, option.variables), pair.one.stack)
            other = _Run(its_target, without(pair.other.values, another.variables), pair.other.stack)
            yield from self._cases_of_alike(_Pair(one, other, pair.frame), known, seen)


def doubt_in_step(program: Program, most_work: int = MOST_WORK) -> OpenQuestion | None:
    """Where the proof that secrets are kept stopped, or None if it went through."""
    listing, masks = Listing(program), Dependence(program)
    for seat in range(1, program.players + 1):
        try:
            _Proof(program, listing, masks, seat).run(most_work)
        except _Stuck as stuck:
            return OpenQuestion(seat, stuck.span)
    return None
