"""Says whether the moves that come next show which side of a fork in the rules play took.

Two games that part at a fork can go on looking alike only if their next choices could be taken for each other, or if
both come to where the sides join with no move between. This errs towards saying that they can.
"""

from collections.abc import Sequence
from functools import cache
from itertools import permutations
from typing import Literal, NamedTuple

from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Expr, Lookup, Sum, Var
from fuzznet_rules.ir.secrets import Veil
from fuzznet_rules.language.builtins import DRAW_MOVE

Exit = int | None
"""The label of the scope that is left, or None for running off the end."""


class Frame(NamedTuple):
    """A block that play is in: what is left of it, and the statement that holds it."""

    body: ir.Body
    following: int
    holder: ir.Statement | None


class Next(NamedTuple):
    """A choice that can be the next. `later_pass` is the counter of a loop that has gone round on the way to it."""

    choice: ir.Choose
    later_pass: Var | None = None


class Start(NamedTuple):
    """The choices that can come first, and the ways out with no choice."""

    choices: frozenset[Next]
    exits: frozenset[Exit]


class Fork(NamedTuple):
    """Whether moves show the side taken at a fork. `sides` are as far as the join, which is the end of the scope
    `label`, or of the fork itself."""

    shown: Literal["by the next move", "if a move is made", "no"]
    label: Exit
    sides: tuple[Start, ...]


def move_name(option: ir.Option, *, is_chance: bool) -> str:
    """The move's name, as a seat that doesn't see its arguments sees it. A draw goes by its pile."""
    is_draw = is_chance and option.kind.name == DRAW_MOVE and option.params and not option.params[0].sources
    return f"{DRAW_MOVE} {option.kind.slots[0].notation(0)}" if is_draw else option.kind.name


def hides_its_name(option: ir.Option) -> bool:
    return any(veil.high == Veil.ALL for veil in option.veils)


def _tells_the_pass(actor: Expr, counter: Var) -> bool:
    if isinstance(actor, Lookup):
        return actor.index is counter and len(set(actor.table)) == len(actor.table)
    return actor is counter or (isinstance(actor, Sum) and actor.terms == (counter,))


def _names(choice: ir.Choose) -> set[str]:
    names = {move_name(one, is_chance=choice.actor.high == 0) for one in choice.options}
    return names | {"?" for one in choice.options if hides_its_name(one)}


def _look_alike(one: Next, other: Next) -> bool:
    actor, its_actor = one.choice.actor, other.choice.actor
    if actor.high < its_actor.low or its_actor.high < actor.low:
        return False
    counters = {one.later_pass, other.later_pass}
    if actor is its_actor and None in counters and any(at and _tells_the_pass(actor, at) for at in counters):
        return False
    return not _names(one.choice).isdisjoint(_names(other.choice))


def moves_made(body: ir.Body) -> int | None:
    """How many moves every run of the block makes, or None if that varies or the block can be left."""
    total = 0
    for statement in body:
        inner = {moves_made(one) for one in ir.bodies(statement)} or {0}
        if isinstance(statement, ir.Choose):
            inner = {moves_made(one.body) for one in statement.options if statement.otherwise is None}
        if isinstance(statement, ir.Leave | ir.Call | ir.Unending) or len(inner) != 1 or (each := inner.pop()) is None:
            return None
        total += each * (statement.var.high + 1) if isinstance(statement, ir.Loop) else each
        total += isinstance(statement, ir.Choose)
    return total


class Forks:
    def __init__(self) -> None:
        self._of_statement = cache(self._statement)

    def start(self, body: ir.Body, first: int = 0) -> Start:
        choices, exits = set[Next](), set[Exit]()
        for statement in body[first:]:
            if isinstance(statement, ir.Store | ir.Bind):
                continue
            own = self._of_statement(statement)
            choices |= own.choices
            exits |= own.exits - {None}
            if None not in own.exits:
                return Start(frozenset(choices), frozenset(exits))
        return Start(frozenset(choices), frozenset(exits | {None}))

    def _statement(self, statement: ir.Statement) -> Start:
        if isinstance(statement, ir.Leave):
            return Start(frozenset(), frozenset([statement.label]))
        if isinstance(statement, ir.Call):
            choices = (Next(one) for one in ir.walk((statement,)) if isinstance(one, ir.Choose))
            return Start(frozenset(choices), frozenset([None, *ir.labels_left(statement.routine)]))
        inner = [self.start(one) for one in ir.bodies(statement) if not isinstance(statement, ir.Choose)]
        if isinstance(statement, ir.Choose):
            inner = [
                self.paused(statement),
                *([] if statement.otherwise is None else [self.start(statement.otherwise)]),
            ]
        label = statement.label if isinstance(statement, ir.Scope) else None
        exits = (None if way == label else way for one in inner for way in one.exits)
        return Start(frozenset(choice for one in inner for choice in one.choices), frozenset(exits))

    @staticmethod
    def paused(choice: ir.Choose) -> Start:
        return Start(frozenset([Next(choice)]), frozenset())

    def _onward(self, start: Start, frames: Sequence[Frame]) -> Start:
        """What can come next from the end of a statement, out through `frames`. The innermost is the last."""
        choices, exits = set(start.choices), set(start.exits)
        for body, following, holder in reversed(frames):
            if None in exits:
                rest = self.start(body, following)
                choices, exits = choices | rest.choices, exits - {None} | rest.exits
            if None in exits and isinstance(holder, ir.Loop) and holder.var.high:
                again = self.start(body)
                choices |= {Next(one.choice, holder.var) for one in again.choices}
                exits |= again.exits
            if isinstance(holder, ir.Scope) and holder.label in exits:
                exits = exits - {holder.label} | {None}
        return Start(frozenset(choices), frozenset(exits))

    def fork(self, sides: Sequence[Start], frames: Sequence[Frame]) -> Fork:
        """The fork of a statement that stands in `frames`, and goes one of the ways in `sides`."""
        left = {way for side in sides for way in side.exits}
        scopes = ((at, one.label) for at, (_, _, one) in enumerate(frames) if isinstance(one, ir.Scope))
        depth, label = next(((at, label) for at, label in scopes if label in left), (len(frames), None))
        inside = tuple(self._onward(side, frames[depth:]) for side in sides)
        if any(side.choices for side in inside):
            after = self._onward(Start(frozenset(), frozenset([None])), frames[:depth]).choices
            for one, other in permutations(inside, 2):
                theirs = other.choices | after if None in other.exits else other.choices
                if any(_look_alike(mine, its) for mine in one.choices for its in theirs):
                    return Fork("no", label, inside)
        is_quiet = sum(bool(side.exits) for side in inside) > 1
        return Fork("if a move is made" if is_quiet else "by the next move", label, inside)
