"""Monte Carlo tree search, as a kernel that knows nothing of any one game.

Each seat picks the child that is best for itself, and chance picks by weight. A player picks a move's name first and
then its arguments, in the tree and beyond it, so a move with many forms doesn't crowd out the others. A simulation
that reaches its horizon is judged by how the game stands after that turn, and for less than a real win.
"""

from array import array
from itertools import accumulate
from typing import NamedTuple

from fuzznet_rules.backends.playout import onward, random_move
from fuzznet_rules.backends.protocol import FAULT, Arena, Backend, Floats, Ints, floats, ints, mix
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import shared_work
from fuzznet_rules.ir.program import PAUSE, Program
from fuzznet_rules.ir.results import LOST
from fuzznet_rules.playtest.bots.appraisal import (
    Appraisal,
    add_the_way_there,
    appraisal_of,
    judge,
    note_rest,
    start_appraisal,
)
from fuzznet_rules.playtest.bots.names import NO_STRATEGY
from fuzznet_rules.playtest.bots.nodes import (
    Nodes,
    most_favoured,
    most_promising,
    most_visited,
    node_room,
    rank_children,
    settle_fates,
)
from fuzznet_rules.playtest.bots.playout_policy import (
    CONTESTS,
    OWNER,
    PlayoutPolicy,
    blank_policy,
    preferred_move,
    reinforce,
)
from fuzznet_rules.playtest.bots.small_games import MOVES_PER_SIMULATION, Solution, keep_best, solution_room
from fuzznet_rules.playtest.bots.strategies import rated_move
from fuzznet_rules.playtest.bots.tactics import USUAL_ROOM, Tactics, keep_safer, keep_winning, tactics_room

LONGEST_TURN = 2_000
"""A simulation is dropped if the turn that it is in at the horizon takes more moves than this."""
HORIZON = 300
"""The most moves in one simulation, inside the tree and beyond it."""
NEAR_HORIZON, DEAR_LISTING = 30, 10**8
"""The same, in a game where listing the legal moves could take so many steps. The clock isn't asked, so that a seed
always gives the same moves."""
FOR_LEAD, FOR_POINTS = 0.27, 0.03
"""Weights for the lead, which still guides a search that is sure to lose, and for a seat's own points, which guide one
in which all are level."""
FEW_NAMES = 3
"""In a game with no more names for the players' moves than this, a policy costs more time than it is worth."""
NEAR_THE_END = 32
"""How many moves are near the end. Further away a deep tree only adds noise, so a node waits longer for children."""
SECOND_THOUGHTS = 8
"""In a co-operative game, tries at a move that doesn't lose on the spot, as nearly every simulation would."""
MOST_NODES = 1 << 21
SALT, LUCK = range(2)
"""Places in `Tree.luck`: the search's own seed, and the simulation's."""


class Tree(NamedTuple):
    nodes: Nodes
    path: Ints
    choosers: Ints
    arena: Arena
    moves: Ints
    starts: Ints
    """Where each name's run of `moves` starts."""
    kinds: Ints
    """The first move of each kind, and then the number of all moves."""
    lowest: Floats
    highest: Floats
    mean: Floats
    gain: Floats
    """By seat, like `lowest`, `highest` and `mean` of this search's results: how far the latest was from the mean."""
    luck: Ints
    draws: Ints
    to_move: int
    line: Ints
    """The length of the latest simulation and then its moves, which show the way to a fault."""
    horizon: int
    learns: bool
    is_cooperative: bool
    policy: PlayoutPolicy
    appraisal: Appraisal
    solution: Solution
    tactics: Tactics


def _dearest_listing(program: Program) -> int:
    def steps(option: ir.Option) -> int:
        return option.kind.most_legal * sum(shared_work(guard.condition) for guard in option.all_guards)

    return max((sum(map(steps, one.options)) for one in ir.walk(program.turn) if isinstance(one, ir.Choose)), default=0)


def plant(backend: Backend, simulations: int, most_nodes: int = MOST_NODES) -> Tree:
    """Room for searches of up to this many simulations. With none, nothing is compiled."""
    program, widest = backend.program, backend.layout.most_moves
    in_the_open = 0 if program.secrets else simulations
    seats, longest = 1 + program.players, 1 + HORIZON + min(program.longest_turn, LONGEST_TURN)
    return Tree(
        nodes=node_room(1 + (2 * widest + min(simulations * widest, most_nodes) if in_the_open else 0)),
        path=ints(2 * HORIZON),
        choosers=ints(2 * HORIZON),
        arena=backend.arena(2),
        moves=backend.move_buffer(),
        starts=backend.move_buffer(),
        kinds=array("q", accumulate((kind.count for kind in program.move_kinds), initial=0)),
        lowest=floats(seats),
        highest=floats(seats),
        mean=floats(seats),
        gain=floats(seats),
        luck=ints(2),
        draws=ints(seats * (1 + len(backend.layout.flow.pauses))),
        to_move=program.to_move.base,
        line=ints(longest),
        horizon=NEAR_HORIZON if simulations and _dearest_listing(program) > DEAR_LISTING else HORIZON,
        learns=len({kind.name for kind in program.move_kinds if kind in program.player_kinds}) > FEW_NAMES,
        is_cooperative=program.contest.is_cooperative,
        policy=blank_policy(seats, longest if simulations else 0),
        appraisal=appraisal_of(backend, wanted=simulations > 0),
        solution=solution_room(backend, in_the_open, most_nodes),
        tactics=tactics_room(backend, wanted=in_the_open > 0),
    )


def _names(backend: Backend, tree: Tree, count: int) -> int:
    """Fills `starts`, and returns how many names are on offer. Moves of one name are listed together."""
    names, at, moves = 0, 0, tree.moves
    while at < count:
        tree.starts[names], kind = at, backend.kind(moves[at])
        names += 1
        first, end = tree.kinds[kind], tree.kinds[kind + 1]
        at = count if first <= moves[count - 1] < end else at + 1
        while at < count and first <= moves[at] < end:
            at += 1
    tree.starts[names] = count
    return names


def _expand(backend: Backend, tree: Tree, node: int, first: int, count: int, by_name: bool) -> None:
    """Makes the node's children, shuffled so that trying the unvisited ones in order favours none."""
    nodes, used = tree.nodes, tree.nodes.used[0]
    nodes.first_child[node], nodes.children[node], nodes.used[0] = used, count, used + count
    for at in range(count):
        child, other = used + at, used + backend.below(at + 1)
        nodes.move[child] = nodes.move[other]
        nodes.move[other] = ~at if by_name else tree.moves[first + at]
        nodes.children[child], nodes.visits[child], nodes.reward[child], nodes.fates[child] = 0, 0, 0.0, 0


def _rate(backend: Backend, tree: Tree, node: int, strategy: int) -> None:
    """Rates and ranks the node's children by the strategy. A name is rated as its best move is."""
    nodes = tree.nodes
    for child in range(nodes.first_child[node], nodes.first_child[node] + nodes.children[node]):
        move = nodes.move[child]
        best = backend.rating(tree.arena, 0, move if move >= 0 else tree.moves[tree.starts[~move]], strategy)
        if move < 0:
            for at in range(tree.starts[~move] + 1, tree.starts[~move + 1]):
                best = max(best, backend.rating(tree.arena, 0, tree.moves[at], strategy))
        nodes.reward[child] = float(best)
    rank_children(nodes, node)


def make_move(backend: Backend, tree: Tree, move: int) -> int:
    """Makes a simulated move. Past the horizon it stops at a rest, as scores are sure to make sense only there."""
    tree.line[0] += 1
    tree.line[tree.line[0]] = move
    count = backend.play(tree.arena, 0, move, tree.moves)
    if count == 0:
        note_rest(backend, tree.appraisal, tree.arena, 2 * tree.line[0] >= tree.horizon)
    return onward(backend, tree.arena, 0, tree.moves, count) if tree.line[0] < tree.horizon else count


def _line_up_luck(backend: Backend, tree: Tree) -> None:
    """Seeds the next draw so that the nth try of every first move has the same luck: a seat's third roll, say, is the
    same in them all. So they differ by the move more than by chance."""
    stream = backend.cell(tree.arena, 0, PAUSE) * len(tree.mean) + backend.cell(tree.arena, 0, tree.to_move)
    tree.draws[stream] += 1
    backend.seed(tree.luck[LUCK] ^ (stream << 20) ^ tree.draws[stream])


def worth_scale(tree: Tree, seat: int) -> float:
    return max(tree.highest[seat] - tree.lowest[seat], 1e-9)


def _descend(backend: Backend, tree: Tree, node: int, seat: int, count: int, strategy: int) -> int:
    """The child to go on to, after making the node's children if it has none."""
    nodes = tree.nodes
    if nodes.children[node] == 0:
        names = 1 if seat == 0 else _names(backend, tree, count)
        if nodes.move[node] < 0:
            name = ~nodes.move[node]
            _expand(backend, tree, node, tree.starts[name], tree.starts[name + 1] - tree.starts[name], False)
        else:
            _expand(backend, tree, node, 0, names if names > 1 else count, names > 1)
        if seat != 0 and strategy != NO_STRATEGY:
            _rate(backend, tree, node, strategy)
    if seat != 0 and strategy != NO_STRATEGY:
        return most_favoured(nodes, node, seat, worth_scale(tree, seat))
    if seat != 0:
        return most_promising(nodes, node, seat, worth_scale(tree, seat))
    _line_up_luck(backend, tree)
    drawn, child = random_move(backend, tree.arena, 0, tree.moves, count), nodes.first_child[node]
    while nodes.move[child] != drawn:
        child += 1
    return child


def _any_move(backend: Backend, tree: Tree, count: int) -> int:
    if count == 2 or len(tree.kinds) == 2:
        return tree.moves[backend.below(count)]
    name = backend.below(_names(backend, tree, count))
    return tree.moves[tree.starts[name] + backend.below(tree.starts[name + 1] - tree.starts[name])]


def _loses_at_once(backend: Backend, tree: Tree, move: int) -> bool:
    """Whether the move loses a co-operative game on the spot."""
    backend.copy(tree.arena, 1, tree.arena, 0)
    if backend.play(tree.arena, 1, move, tree.starts) != 0 or not backend.is_over(tree.arena, 1):
        backend.clear_fault()
        return False
    return (
        backend.survey(tree.appraisal.survey, tree.arena, 1, tree.appraisal.values) != FAULT
        and tree.appraisal.values[0] == LOST
    )


def play_on(backend: Backend, tree: Tree, count: int, strategy: int) -> int:
    while count > 0:
        if tree.line[0] + 1 == len(tree.line):
            return FAULT
        move = tree.moves[0]
        if count > 1:
            seat = backend.actor(tree.arena, 0)
            if seat == 0 or tree.learns:
                _line_up_luck(backend, tree)
            if seat == 0:
                move = random_move(backend, tree.arena, 0, tree.moves, count)
            elif strategy != NO_STRATEGY:
                move = rated_move(backend, tree.arena, tree.moves, count, strategy)
                if backend.faulted():
                    return FAULT
            elif tree.learns:
                move = preferred_move(backend, tree.policy, seat, tree.moves, tree.starts, _names(backend, tree, count))
            else:
                move = _any_move(backend, tree, count)
            for _ in range(SECOND_THOUGHTS if tree.is_cooperative and seat != 0 and strategy == NO_STRATEGY else 0):
                if not _loses_at_once(backend, tree, move):
                    break
                move = _any_move(backend, tree, count)
        count = make_move(backend, tree, move)
    return count


def learn_worth(tree: Tree) -> None:
    """Takes in how the simulation that has just been judged went, apart from what it says of the tree's nodes."""
    nodes, worth = tree.nodes, tree.appraisal.worth
    add_the_way_there(tree.appraisal, min(tree.line[0] / tree.horizon, 1.0))
    nodes.visits[0] += 1
    for seat in range(1, len(worth)):
        tree.lowest[seat] = min(tree.lowest[seat], worth[seat])
        tree.highest[seat] = max(tree.highest[seat], worth[seat])
        tree.mean[seat] += (worth[seat] - tree.mean[seat]) / nodes.visits[0]
        tree.gain[seat] = (worth[seat] - tree.mean[seat]) / worth_scale(tree, seat)
    reinforce(tree.policy, tree.gain)


def _learn(tree: Tree, depth: int) -> None:
    nodes, worth = tree.nodes, tree.appraisal.worth
    learn_worth(tree)
    for at in range(depth):
        nodes.visits[tree.path[at]] += 1
        nodes.reward[tree.path[at]] += worth[tree.choosers[at]]
    for at in range(depth - 1, 0, -1):
        if nodes.fates[tree.path[at]] == 0:
            break
        settle_fates(nodes, tree.path[at - 1], tree.choosers[at])


def _simulate(backend: Backend, tree: Tree, count: int, strategy: int, patience: int) -> None:
    nodes, node, depth = tree.nodes, 0, 0
    while count > 0 and tree.line[0] < tree.horizon:
        fresh = node != 0 and nodes.move[node] >= 0 and nodes.children[node] == 0 and nodes.visits[node] <= patience
        if fresh or (nodes.children[node] == 0 and nodes.used[0] + count > len(nodes.move)):
            break
        seat = backend.actor(tree.arena, 0)
        node = _descend(backend, tree, node, seat, count, strategy)
        tree.path[depth], tree.choosers[depth] = node, seat
        depth += 1
        if backend.faulted():
            return
        if nodes.move[node] >= 0:
            if tree.line[0] == 0:
                tree.luck[LUCK] = mix(tree.luck[SALT], nodes.visits[node])
            count = make_move(backend, tree, nodes.move[node])
    ends_in_tree = count == 0 and backend.is_over(tree.arena, 0)
    if play_on(backend, tree, count, strategy) != FAULT:
        fates = judge(backend, tree.appraisal, tree.arena, 0, FOR_LEAD, FOR_POINTS)
        if fates != FAULT:
            nodes.fates[node] = fates if ends_in_tree else nodes.fates[node]
            _learn(tree, depth)


def start_search(backend: Backend, tree: Tree, seat: int) -> None:
    tree.nodes.used[0], tree.nodes.children[0], tree.nodes.visits[0] = 1, 0, 0
    tree.luck[SALT], tree.policy.used[OWNER] = backend.below(1 << 62), seat
    tree.luck[LUCK] = tree.luck[SALT]
    for at in range(len(tree.mean)):
        tree.lowest[at], tree.highest[at], tree.mean[at] = 1.0, 0.0, 0.0


def start_simulation(backend: Backend, tree: Tree, number: int) -> None:
    for at in range(len(tree.draws)):
        tree.draws[at] = 0
    tree.line[0], tree.policy.used[CONTESTS] = 0, 0
    start_appraisal(tree.appraisal)
    backend.seed(tree.luck[SALT] + number)


def _favourite(
    backend: Backend, tree: Tree, arena: Arena, moves: Ints, count: int, simulations: int, strategy: int, stop: Ints
) -> int:
    """The one of these moves that a search likes best."""
    if count == 1:
        return moves[0]
    nodes, seat, moves_made = tree.nodes, backend.actor(arena, 0), 0
    start_search(backend, tree, seat)
    for number in range(simulations):
        backend.copy(tree.arena, 0, arena, 0)
        for at in range(count):
            tree.moves[at] = moves[at]
        start_simulation(backend, tree, number)
        length = moves_made // max(number, 1)
        _simulate(backend, tree, count, strategy, length * length // (NEAR_THE_END * NEAR_THE_END))
        moves_made += tree.line[0]
        if backend.faulted() or stop[0]:
            return moves[0]
    tree.line[0] = 0
    backend.seed(~tree.luck[SALT])  # The real game must not share a simulation's luck.
    best = most_visited(nodes, 0, seat)
    return nodes.move[best if nodes.move[best] >= 0 else most_visited(nodes, best, seat)]


def searched_move(
    backend: Backend, tree: Tree, arena: Arena, moves: Ints, count: int, simulations: int, strategy: int, stop: Ints
) -> int:
    """The move to play in slot 0. After a fault it means nothing, and `tree.line` leads on to the fault."""
    if count == 1:
        return moves[0]
    tactics, appraisal, effort = tree.tactics, tree.appraisal, max(simulations * tree.horizon // HORIZON, 1)
    room = effort * MOVES_PER_SIMULATION
    winning = keep_winning(backend, tactics, appraisal, arena, moves, count, effort * USUAL_ROOM)
    count = winning if winning > 0 else keep_best(backend, tree.solution, appraisal, arena, moves, count, room, stop)
    move, is_safe = moves[0], winning > 0
    while count > 0:
        move = _favourite(backend, tree, arena, moves, count, simulations, strategy, stop)
        if is_safe or count == 1 or backend.faulted() or stop[0] != 0:
            break
        count, is_safe = keep_safer(backend, tactics, appraisal, arena, moves, count, move, effort, stop), True
    return move
