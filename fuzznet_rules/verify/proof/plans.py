"""Plans: some of a turn's choices fixed, with the rest left to an adversary. None is trusted, so any will do."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Var
from fuzznet_rules.ir.moves import Slot

AIM = "@"
"""An argument that starts with this is the aim of that name."""
FIRST = "{...}"
"""The argument that stands for a subset with only the first member that can be in it."""


class ChoicePoint(NamedTuple):
    """A place in the turn that offers a move: the move's name, which of the places that offer that name it is, and how
    far each loop around it has come. It means much the same in other variants of the game."""

    name: str
    number: int = 0
    counters: tuple[int, ...] = ()


class PlannedMove(NamedTuple):
    """A move that a plan fixes. `arguments` are in notation, and with None the adversary picks them. The move is made
    only if those `after`, each a choice point and arguments, were made earlier in the turn."""

    point: ChoicePoint
    arguments: tuple[str, ...] | None = None
    after: tuple[tuple[ChoicePoint, tuple[str, ...]], ...] = ()


class TurnPlan(NamedTuple):
    """A plan for one turn. Unless it meets the goal, it lowers this `part` of the measure, from 1. With 0 it has to
    meet it; with None, any part will do."""

    moves: tuple[PlannedMove, ...] = ()
    part: int | None = None


class ChoicePoints:
    """The places in a body that offer moves."""

    def __init__(self, body: ir.Body) -> None:
        self._body = body

    @cached_property
    def _found(self) -> dict[ir.Option, tuple[int, tuple[Var, ...]]]:
        found: dict[ir.Option, tuple[int, tuple[Var, ...]]] = {}
        seen = Counter[str]()

        def visit(body: ir.Body, counters: tuple[Var, ...]) -> None:
            for statement in body:
                for option in statement.options if isinstance(statement, ir.Choose) else ():
                    found.setdefault(option, (seen[option.kind.name], counters))
                    seen[option.kind.name] += 1
                for inner in ir.bodies(statement):
                    visit(inner, (*counters, statement.var) if isinstance(statement, ir.Loop) else counters)

        for body in (self._body, *(routine.body for routine in ir.routines(self._body))):
            visit(body, ())
        return found

    @property
    def names(self) -> list[ChoicePoint]:
        """The first place that offers each name, the first time round."""
        found = self._found.items()
        return [self.of(option, {}) for option, (number, _) in found if number == 0]

    def of(self, option: ir.Option, values: Mapping[Var, int]) -> ChoicePoint:
        number, counters = self._found[option]
        return ChoicePoint(option.kind.name, number, tuple(values.get(counter, 0) for counter in counters))


def argument_value(slot: Slot, text: str) -> int | None:
    """What the notation stands for, if anything."""
    write, values = slot.domain.sort.notation, slot.domain.values
    if not slot.subset:
        return next((value for value in values if write(value) == text), None)
    members = text.strip("{}").split(",")
    return sum(1 << place for place, value in enumerate(values) if write(value) in members)
