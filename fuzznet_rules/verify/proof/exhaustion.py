"""Visits every position of a small game, or every position that can follow a given one, in the reference engine."""

from collections import deque
from collections.abc import Sequence
from operator import itemgetter

from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir.claims import StillPossible
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.program import AT_REST, PAUSE
from fuzznet_rules.verify.judge import Judge, Moves, Stages

_STOPS_A_POSITION = 12
"""A rest is kept once for each way of reaching it that a claim can tell apart."""
_MOST_CELLS = 20_000_000
_RESUME = -1


class TooLarge(Exception):
    """There are more positions than the limit, so nothing follows from those that were visited."""


class GameGraph:
    """All the stops, numbered from the start: the choices, and the rests between them. `limit` and `len` count
    positions as the Python API does, which is without rests, notes or the last turn. `fault` is a shortest game in
    which the rules fault, if there is one; the graph is then incomplete, and must not be used."""

    def __init__(self, judge: Judge, limit: int, start: Sequence[int] | None = None) -> None:
        machine = judge.machine
        self._positions: list[tuple[int, ...]] = []
        self._edges: list[list[tuple[int, int]]] = []
        self.fault: Moves | None = None
        most_stops = min(_STOPS_A_POSITION * limit, _MOST_CELLS // machine.flow.size)
        history = {
            cell
            for one in machine.program.arrays
            if not one.is_visible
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
                if len(self._distinct) > limit or len(numbers) >= most_stops:
                    raise TooLarge
                if position[PAUSE] == AT_REST:
                    check(position)
                numbers[position] = len(numbers)
                self._positions.append(position)
                self._parents.append((parent, move))
            return numbers[position]

        at, move = 0, _RESUME
        try:
            visit((Stepper.at(machine, start) if start else Stepper.at(machine).set_up()).cells, 0, _RESUME)
            for at, position in enumerate(self._positions):
                self._edges.append([])
                for move in machine.moves(position) or ([] if machine.is_over(position) else [_RESUME]):
                    stepper = Stepper(machine, list(position))
                    stepper.go_on() if move == _RESUME else stepper.play(move)
                    self._edges[at].append((move, visit(stepper.cells, at, move)))
        except RuleFault:
            self.fault = self._game_to(at) + (() if move == _RESUME else (move,))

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
        return tuple(move for move in reversed(moves) if move != _RESUME)

    def _where(self, formula: Expr) -> set[int]:
        holds = compile_expressions(formula)
        return {at for at, cells in enumerate(self._positions) if cells[PAUSE] == AT_REST and holds(cells)[0]}

    def find(self, stages: Stages) -> Moves | None:
        """A game that meets the stages, or None if there is none."""
        targets = [self._where(stage) for stage in stages]
        first = (0, int(0 in targets[0]))
        came_from: dict[tuple[int, int], tuple[tuple[int, int], int] | None] = {first: None}
        waiting = deque([first])
        while waiting:
            at, met = state = waiting.popleft()
            if met == len(stages):
                moves = []
                while step := came_from[state]:
                    state, move = step
                    moves.append(move)
                return tuple(move for move in reversed(moves) if move != _RESUME)
            for move, to in self._edges[at]:
                if (following := (to, met + (to in targets[met]))) not in came_from:
                    came_from[following] = (state, move)
                    waiting.append(following)
        return None

    def dead_end(self, claim: StillPossible) -> Moves | None:
        """A game to a rest with the condition from which the goal can't be reached, or None if there is none."""
        sources: list[list[int]] = [[] for _ in self._positions]
        for at, edges in enumerate(self._edges):
            for _, to in edges:
                sources[to].append(at)
        arrived = self._where(claim.goal)
        hopeful, waiting = set() if claim.later else set(arrived), list(arrived)
        while waiting:
            new = [at for at in sources[waiting.pop()] if at not in hopeful]
            hopeful.update(new)
            waiting += new
        stranded = self._where(claim.condition) - hopeful
        return self._game_to(min(stranded)) if stranded else None
