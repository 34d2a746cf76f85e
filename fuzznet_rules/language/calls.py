"""Which procedures call which, and what a block holds once they are followed."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TypeAlias

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition

Block: TypeAlias = s.Body | s.Procedure


class CallGraph:
    def __init__(self, edition: Edition) -> None:
        self._edition = edition
        self._own = cache(self._nodes)
        self.reached = cache(self._reached)
        """The procedures that a block can come to call."""
        self.forms = cache(self._forms)
        """The types of the nodes in a block, and in the procedures that it can come to call."""
        self.weight = cache(self._weight)
        """How many nodes a block has, with each procedure put in line unless it is recursive."""

    def _nodes(self, block: Block) -> list[s.Node]:
        parts = self._edition.parts_of(block) if isinstance(block, s.Procedure) else block
        return [node for part in parts for node in s.descendants(part)]

    def _called(self, nodes: Sequence[s.Node]) -> Iterator[s.Procedure]:
        rules = (self._edition.rules.get(one.call.name.text) for one in nodes if isinstance(one, s.Do))
        return (rule for rule in rules if isinstance(rule, s.Procedure))

    def _reached(self, block: Block) -> set[s.Procedure]:
        found, waiting = set[s.Procedure](), [block]
        while waiting:
            fresh = set(self._called(self._own(waiting.pop()))) - found
            found |= fresh
            waiting += fresh
        return found

    def nodes_reached(self, block: Block) -> Iterator[s.Node]:
        return (node for one in (block, *self.reached(block)) for node in self._own(one))

    def _forms(self, block: Block) -> set[type]:
        return set(map(type, self.nodes_reached(block)))

    def _weight(self, block: Block) -> int:
        inlined = (one for one in self._called(self._own(block)) if not self.is_recursive(one))
        return len(self._own(block)) + sum(map(self.weight, inlined))

    def is_recursive(self, procedure: s.Procedure) -> bool:
        return procedure in self.reached(procedure)

    def never_stops(self, chain: Sequence[s.Procedure]) -> bool:
        """Whether each of these is sure to call the next, and the last the first."""
        pairs = zip(chain, [*chain[1:], chain[0]], strict=True)
        return all(called in self._called(one.body) and s.Control not in self.forms(one) for one, called in pairs)
