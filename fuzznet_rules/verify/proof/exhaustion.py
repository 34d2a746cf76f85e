"""Visits every position of a small game, or every position that can follow a given one, in the reference engine."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fuzznet_rules.backends.python.backend import PythonBackend
from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.game.stepper import Moves
from fuzznet_rules.ir import build
from fuzznet_rules.ir.claims import Pursuit, Stages
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.program import AT_REST, PAUSE
from fuzznet_rules.search.enumeration import NODES, RESTING, RESUME, ROOT
from fuzznet_rules.search.whole_game import WholeGame
from fuzznet_rules.verify.judge import Judge
from fuzznet_rules.verify.proof.shortest_loops import shortest_way


@dataclass(frozen=True)
class Defeat:
    """A game to where a claim is false, and one way in which play goes `onward` from there: to the end, to a rest that
    it has been at before, or to one that was to be kept from happening."""

    game: Moves
    onward: Moves = ()
    is_within_a_turn: bool = False
    """Whether it instead comes back to a choice of the same turn."""


class TooLarge(Exception):
    """There are more positions than the limit, so nothing follows from those that were visited."""


class GameGraph:
    """All the stops, numbered from the start: the choices, and the rests between them. `limit` and `len` count as
    `WholeGame` does. `fault` is a shortest game in which the rules fault, if there is one; the graph is then empty."""

    def __init__(self, judge: Judge, limit: int, start: Sequence[int] | None = None) -> None:
        self._machine, backend = judge.machine, PythonBackend(judge.machine.program, judge.machine)
        whole = WholeGame(backend, limit, start)
        if whole.is_whole:
            whole.shortest_games(judge.evaluated)
        self.fault, self._count, graph = whole.fault, whole.positions, whole.graph
        if not whole.is_whole and whole.fault is None:
            raise TooLarge
        nodes = range(ROOT, graph.used[NODES] if whole.fault is None else ROOT)
        self._positions = [backend.read(graph.arena, node) for node in nodes]
        self._edges: list[list[tuple[int, int]]] = []
        for node, cells in zip(nodes, self._positions, strict=True):
            targets = graph.target[graph.first_edge[node] : graph.first_edge[node + 1]]
            moves = [RESUME] if graph.actor[node] == RESTING else self._machine.moves(cells)
            self._edges.append([(move, to - ROOT) for move, to in zip(moves, targets, strict=True)])

    def __len__(self) -> int:
        return self._count

    @property
    def how(self) -> str:
        return f"by visiting all {len(self):,} positions" if len(self) > 1 else "by visiting its only position"

    def _where(self, formula: Expr) -> set[int]:
        holds = compile_expressions(formula)
        return {at for at, cells in enumerate(self._positions) if cells[PAUSE] == AT_REST and holds(cells)[0]}

    def find(self, stages: Stages) -> Moves | None:
        """A shortest game that meets the stages, or None if there is none."""
        found = self._shortest([self._where(stage) for stage in stages])
        return found and found[0]

    def _shortest(self, targets: Sequence[set[int]]) -> tuple[Moves, int] | None:
        """A shortest game through the targets in turn, with the stop that it ends at, or None if there is none."""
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

    def trap(self) -> Moves | None:
        """A shortest game into a turn that can't ever end, if there is one."""
        free = self._drawn_to(self._where(build.TRUE), lambda _: True)
        found = self._shortest([set(range(len(self._positions))) - free.keys()])
        return found and found[0]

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
        exempt, this_turn = claim.later and not claim.from_start, set[int]()
        failing = self._where(build.negate(claim.goal)) if claim.for_ever else set()
        while claim.steering != "all" and self._edges[at] and (exempt or at not in failing):
            if at in seen and (self._positions[at][PAUSE] == AT_REST or at in this_turn):
                break
            this_turn = set() if self._positions[at][PAUSE] == AT_REST else this_turn | {at}
            seen.update([] if exempt else [at])
            ways = [(ranks.get(to, to), move, to) for move, to in self._edges[at] if to in lost]
            (_, move, at), exempt = max(ways) if claim.for_ever and ours(at) else min(ways), False
            onward += [] if move == RESUME else [move]
        if at in this_turn:
            return Defeat(game, tuple(onward), is_within_a_turn=True)
        if claim.steering == "nobody":
            onward[:] = shortest_way(
                self._edges, lost, found[1], lambda one: self._positions[one][PAUSE] == AT_REST, tuple(onward)
            )
        return Defeat(game, tuple(onward))
