"""Maps every position from one up to where a goal is settled, in a kernel and within a limit on memory."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from fuzznet_rules.backends.protocol import Backend, Ints, ints
from fuzznet_rules.backends.traces import traces_of
from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Array, Expr, Load, nodes
from fuzznet_rules.ir.flow import Flow
from fuzznet_rules.ir.program import PAUSE, Program
from fuzznet_rules.ir.statements import Store, own_expressions, walk
from fuzznet_rules.language.syntax import Reach
from fuzznet_rules.search.enumeration import (
    BUSY,
    EDGES,
    FULL,
    NEW,
    NO_PROBE,
    NODES,
    NOTES,
    OPENED,
    ROOT,
    WHOLE,
    Graph,
    blank_graph,
    explore,
    grow,
    plant,
)

FIRST_ROOM = 1 << 12
STEPS_IN_A_RUN = 100_000
MOST_IN_PYTHON = 100_000
"""The most positions, past one turn, without native code."""
SOLVING_BYTES = 56
"""The bytes that each node needs later, when the positions themselves have been let go."""
MISSED, MET = range(2)
"""Nodes 0 and 1 stand for every position in which the goal is settled."""
CHANCE, FOR, AGAINST, EITHER = range(4)
"""Who chooses at a node: chance, or a player who is for the goal, against it, or may be either."""


class TooManyPositions(Exception):
    """There is no room for more positions than the number that this exception holds."""


class BlindChoice(Exception):
    """In a game with secrets, a player has a choice to make. It holds the choice's place in the rules."""


class Objective(NamedTuple):
    goal: Expr
    stances: Sequence[tuple[Expr, Expr]]
    """By seat, once set-up is over: whether it may be playing for the goal, and whether against."""
    standing: Expr
    """A small number, to be noted wherever the goal is settled."""
    watched: Sequence[Expr]
    """The values that matter: a turn is followed for as long as it can change one of them."""


class PositionGraph(NamedTuple):
    """A graph of positions. Node `n` has the edges from `first_edge[n]` up to `first_edge[n + 1]`."""

    chooser: Ints
    first_edge: Ints
    target: Ints
    weight: Ints


class Mapped(NamedTuple):
    graph: PositionGraph
    standings: tuple[int, int]
    """For `MISSED` and `MET`, a bit for each value that the standing had there."""
    has_choices: bool
    """Whether any player has more than one move."""


def _is_in_set_up(backend: Backend, graph: Graph, node: int, mover: int) -> bool:
    return backend.cell(graph.arena, node, mover) == 0


def _stance(stances: int, seat: int) -> int:
    return CHANCE if seat == 0 else stances >> 2 * (seat - 1) & EITHER


def _first_choice(backend: Backend, graph: Graph, first: int) -> int:
    """The first node, from `first` on, at which a player has more than one move, or 0."""
    for node in range(first, graph.used[OPENED]):
        if graph.actor[node] != 0 and graph.first_edge[node + 1] - graph.first_edge[node] > 1:
            return node
    return 0


def _settle_set_up(backend: Backend, graph: Graph, stances: int, mover: int, later: Ints) -> None:
    """Leaves in `later`, for each node in set-up, all that the probe `stances` comes to where set-up ends."""
    arena, changed = graph.arena, True
    for node in range(ROOT, graph.used[NODES]):
        for at in range(backend.moves(arena, node, graph.moves) if _is_in_set_up(backend, graph, node, mover) else 0):
            backend.copy(arena, NEW, arena, node)
            if backend.play(arena, NEW, graph.moves[at], graph.replies) == 0:
                later[node] |= backend.probe(stances, arena, NEW)
    while changed:
        changed = False
        for node in range(graph.used[NODES] - 1, ROOT - 1, -1):
            if _is_in_set_up(backend, graph, node, mover):
                before = later[node]
                for edge in range(graph.first_edge[node], graph.first_edge[node + 1]):
                    later[node] |= later[graph.target[edge]]
                changed = changed or later[node] != before


def _take_sides(backend: Backend, graph: Graph, stances: int, mover: int, later: Ints) -> None:
    """Turns each actor into who chooses. `stances` has two bits for each seat, which are `FOR`, `AGAINST` or `EITHER`.
    A player in set-up is for the goal or against it only if that is so however set-up goes on from there."""
    for node in range(ROOT, graph.used[NODES]):
        if _is_in_set_up(backend, graph, node, mover):
            graph.actor[node] = _stance(later[node], graph.actor[node])
        elif graph.actor[node] != 0:
            graph.actor[node] = _stance(backend.probe(stances, graph.arena, node), graph.actor[node])


def _unsettled(flow: Flow, watched: Sequence[Expr]) -> list[bool]:
    """For each pause, whether the rest of the turn can change one of the `watched` values."""
    read = {node.array for node in nodes(*watched) if isinstance(node, Load)}
    matters = [
        any(isinstance(inner, Store) and inner.array in read for inner in walk(block.statements))
        for block in flow.blocks
    ]
    changed = True
    while changed:
        changed = False
        for at, block in enumerate(flow.blocks):
            if not matters[at] and any(matters[target] for target in block.onward):
                matters[at] = changed = True
    return [any(matters[target] for target in pause.targets) for pause in flow.pauses]


def _unread(program: Program, aim: Objective) -> set[Array]:
    """The state that neither a turn nor the objective reads, such as a die that is kept only for a picture. Positions
    that differ in nothing else have the same chance."""
    played = (expr for statement in walk(program.setup + program.turn) for expr in own_expressions(statement))
    asked = (aim.goal, aim.standing, *aim.watched, *(flag for pair in aim.stances for flag in pair))
    read = {node.array for node in nodes(*played, *asked) if isinstance(node, Load)}
    of_piles = {one for pile in program.piles for one in pile.arrays}
    return {one for one in program.arrays if one.role == "state" and one.shape in ("values", "set")} - read - of_piles


def _endings(backend: Backend, probe: Callable[[Expr], int], aim: Objective, reach: Reach) -> list[int]:
    """The probes for where the goal is settled, as a `Graph` takes them. Nothing is settled until set-up is over."""
    program, flow = backend.program, backend.layout.flow
    assert program.mover and program.went_again
    has_begun = build.less(build.FALSE, build.load(program.mover))
    goes_on = {"turn": build.FALSE, "go-again": build.load(program.went_again)}.get(reach, build.TRUE)
    stops = build.some((aim.goal, build.load(program.over), build.negate(goes_on)))
    ending = build.total((aim.goal, build.scale(aim.standing, 2)), 1)
    at_rest = probe(build.choose(build.every((has_begun, stops)), ending, build.FALSE))
    if reach != "turn":
        return [at_rest, *(NO_PROBE for _ in flow.pauses)]
    in_the_turn = probe(build.choose(has_begun, ending, build.FALSE))
    return [at_rest, *(NO_PROBE if is_open else in_the_turn for is_open in _unsettled(flow, aim.watched))]


def map_positions(
    backend: Backend, probe: Callable[[Expr], int], cells: Sequence[int], aim: Objective, reach: Reach, most_bytes: int
) -> Mapped:
    """Maps the positions that follow `cells`, which must be paused at a choice. If that is in set-up, the turn is the
    first one. `probe` compiles an expression. Raises `BlindChoice`, since play that is best for one who sees every
    secret is no guide."""
    program, choice = backend.program, 0
    traces = traces_of(backend, _unread(program, aim))
    graph = blank_graph(backend, FIRST_ROOM, traces, endings=_endings(backend, probe, aim, reach))
    used, progress = graph.used, BUSY
    backend.write(graph.arena, NEW, cells)
    backend.run(plant, graph)
    while progress in (BUSY, FULL):
        first, progress = used[OPENED], backend.run(explore, graph, STEPS_IN_A_RUN)
        if (choice := choice or backend.run(_first_choice, graph, first)) and program.secrets:
            backend.clear_fault()
            raise BlindChoice(backend.layout.flow.pauses[backend.read(graph.arena, choice)[PAUSE] - 1].choice.site.span)
        is_too_slow = reach != "turn" and not backend.native and used[NODES] > MOST_IN_PYTHON and progress != WHOLE
        if is_too_slow or (progress == FULL and not grow(backend, graph, most_bytes, 16 + SOLVING_BYTES)):
            backend.raise_fault()
            raise TooManyPositions(used[NODES] - ROOT)
    backend.raise_fault()
    assert program.mover
    bits = (flag for pair in aim.stances for flag in pair)
    stances = probe(build.total(build.scale(flag, 1 << place) for place, flag in enumerate(bits)))
    if later := ints(0 if cells[program.mover.base] else used[NODES]):
        backend.run(_settle_set_up, graph, stances, program.mover.base, later)
    backend.run(_take_sides, graph, stances, program.mover.base, later)
    backend.raise_fault()
    del graph.actor[used[NODES] :], graph.first_edge[used[NODES] + 1 :]
    del graph.target[used[EDGES] :], graph.weight[used[EDGES] :]
    solvable = PositionGraph(graph.actor, graph.first_edge, graph.target, graph.weight)
    return Mapped(solvable, (used[NOTES + MISSED], used[NOTES + MET]), bool(choice))
