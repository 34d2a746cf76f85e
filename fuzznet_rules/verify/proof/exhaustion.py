"""Visits every position of a small game, or every position that can follow a given one, in the reference engine."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter

from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.game.stepper import Moves, Stepper
from fuzznet_rules.ir import build
from fuzznet_rules.ir.claims import Pursuit, Stages
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.program import AT_REST, PAUSE
from fuzznet_rules.verify.judge import Judge
from fuzznet_rules.verify.proof.shortest_loops import RESUME, shortest_way

_STOPS_A_POSITION = 12
"""A rest is kept once for each way of reaching it that a claim can tell apart."""
_MOST_CELLS = 20_000_000


@dataclass(frozen=True)
class Defeat:
    """A game to where a claim is false, and one way in which play goes `onward` from there: to the end, to a rest that
    it has been at before, or to one that was to be kept from happening."""

    game: Moves
    onward: Moves = ()


class TooLarge(Exception):
    """There are more positions than the limit, so nothing follows from those that were visited."""


def most_stops(positions: int, cells: int) -> int:
    return min(_STOPS_A_POSITION * positions, _MOST_CELLS // cells)


class GameGraph:
    """All the stops, numbered from the start: the choices, and the rests between them. `limit` and `len` count
    positions as the Python API does, which is without rests, notes or the last turn. `fault` is a shortest game in
    which the rules fault, if there is one; the graph is then incomplete, and must not be used."""

    def __init__(self, judge: Judge, limit: int, start: Sequence[int] | None = None) -> None:
        machine = judge.machine
        self._positions: list[tuple[int, ...]] = []
        self._edges: list[list[tuple[int, int]]] = []
        self.fault: Moves | None = None
        self._machine, most = machine, most_stops(limit, machine.flow.size)
        history = {
            cell
            for one in machine.program.arrays
            if not one.is_in_play
            for cell in range(one.base, one.base + one.size)
        }
        in_play = itemgetter(*(cell for cell in range(machine.flow.size) if cell not in history))
        self._distinct: set[object] = set()
        check = compile_expressions(*judge.evaluated)
        numbers: dict[tuple[int, ...], int] = {}
        self._parents: list[tuple[int, int]] = []

        def visit(cells: list[int], parent: int, move: int) -> int:
            if (position := machine.tidy(cells)) not in numbers:
                if position[PAUSE] != AT_REST or machine.is_over(position):
                    self._distinct.add(in_play(position))
                if len(self._distinct) > limit or len(numbers) >= most:
                    raise TooLarge
                if position[PAUSE] == AT_REST:
                    check(position)
                numbers[position] = len(numbers)
                self._positions.append(position)
                self._parents.append((parent, move))
            return numbers[position]

        at, move = 0, RESUME
        try:
            visit((Stepper.at(machine, start) if start else Stepper.at(machine).set_up()).cells, 0, RESUME)
            for at, position in enumerate(self._positions):
                self._edges.append([])
                for move in machine.moves(position) or ([] if machine.is_over(position) else [RESUME]):
                    stepper = Stepper(machine, list(position))
                    stepper.go_on() if move == RESUME else stepper.play(move)
                    self._edges[at].append((move, visit(stepper.cells, at, move)))
        except RuleFault:
            self.fault = self._game_to(at) + (() if move == RESUME else (move,))

    def __len__(self) -> int:
        return len(self._distinct)

    @property
    def how(self) -> str:
        return f"by visiting all {len(self):,} positions" if len(self) > 1 else "by visiting its only position"

    def _game_to(self, at: int) -> Moves:
        moves = []
        while at:
            at, move = self._parents[at]
            moves.append(move)
        return tuple(move for move in reversed(moves) if move != RESUME)

    def _where(self, formula: Expr) -> set[int]:
        holds = compile_expressions(formula)
        return {at for at, cells in enumerate(self._positions) if cells[PAUSE] == AT_REST and holds(cells)[0]}

    def find(self, stages: Stages) -> Moves | None:
        """A shortest game that meets the stages, or None if there is none."""
        found = self._shortest([self._where(stage) for stage in stages])
        return found and found[0]

    def _shortest(self, targets: Sequence[set[int]]) -> tuple[Moves, int] | None:
        """With the stop that it ends at."""
        first = (0, int(0 in targets[0]))
        came_from: dict[tuple[int, int], tuple[tuple[int, int], int] | None] = {first: None}
        waiting = deque([first])
        while waiting:
            at, met = state = waiting.popleft()
            if met == len(targets):
                moves = []
                while step := came_from[state]:
                    state, move = step
                    moves.append(move)
                return tuple(move for move in reversed(moves) if move != RESUME), at
            for move, to in self._edges[at]:
                if (following := (to, met + (to in targets[met]))) not in came_from:
                    came_from[following] = (state, move)
                    (waiting.appendleft if move == RESUME else waiting.append)(following)
        return None

    def _drawn_to(self, targets: set[int], picks: Callable[[int], bool]) -> dict[int, int]:
        """The stops from which one side can force play to a target, each with its place in the order that they were
        found. `picks` says where that side chooses."""
        sources: list[list[int]] = [[] for _ in self._positions]
        for at, edges in enumerate(self._edges):
            for _, to in edges:
                sources[to].append(at)
        ways_out = [len(edges) for edges in self._edges]
        found = {at: place for place, at in enumerate(sorted(targets))}
        waiting = deque(found)
        while waiting:
            for at in sources[waiting.popleft()]:
                ways_out[at] -= 1
                if at not in found and (not ways_out[at] or picks(at)):
                    found[at] = len(found)
                    waiting.append(at)
        return found

    def defeat(self, claim: Pursuit) -> Defeat | None:
        """Where the claim is first false, if anywhere."""

        def ours(at: int) -> bool:
            cells = self._positions[at]
            if isinstance(claim.steering, int):
                return cells[PAUSE] != AT_REST and self._machine.actor(cells) == claim.steering
            return claim.steering == "all"

        if claim.for_ever:
            ranks = self._drawn_to(self._where(build.negate(claim.goal)), lambda at: not ours(at))
            lost = set(ranks)
        else:
            ranks, lost = {}, set(range(len(self._positions))) - self._drawn_to(self._where(claim.goal), ours).keys()

        def is_lost(at: int) -> bool:
            if claim.later and not claim.from_start:
                return self._edges[at][0][1] in lost if self._edges[at] else not claim.for_ever
            return at in lost

        starts = {0} if claim.from_start else self._where(claim.condition)
        if not (found := self._shortest([set(filter(is_lost, starts))])):
            return None
        (game, at), onward, seen = found, list[int](), set[int]()
        exempt = claim.later and not claim.from_start
        failing = self._where(build.negate(claim.goal)) if claim.for_ever else set()
        while claim.steering != "all" and self._edges[at] and (exempt or at not in failing):
            if at in seen and self._positions[at][PAUSE] == AT_REST:
                break
            seen.update([] if exempt else [at])
            ways = [(ranks.get(to, to), move, to) for move, to in self._edges[at] if to in lost]
            (_, move, at), exempt = max(ways) if claim.for_ever and ours(at) else min(ways), False
            onward += [] if move == RESUME else [move]
        if claim.steering == "nobody":
            onward[:] = shortest_way(
                self._edges, lost, found[1], lambda one: self._positions[one][PAUSE] == AT_REST, tuple(onward)
            )
        return Defeat(game, tuple(onward))
