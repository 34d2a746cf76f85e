"""Which procedures call which, and what a block holds once they are followed."""

from collections.abc import Iterator, Sequence
from functools import cache

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition


class CallGraph:
    def __init__(self, edition: Edition) -> None:
        self._rules = edition.rules
        self._own = cache(self._nodes)
        self.reached = cache(self._reached)
        """The procedures that a block can come to call."""
        self.forms = cache(self._forms)
        """The types of the nodes in a block, and in the procedures that it can come to call."""
        self.weight = cache(self._weight)
        """How many nodes a block has, with each procedure put in line unless it is recursive."""

    @staticmethod
    def _nodes(body: s.Body) -> list[s.Node]:
        return [node for statement in body for node in s.descendants(statement)]

    def _called(self, nodes: Sequence[s.Node]) -> Iterator[s.Procedure]:
        rules = (self._rules.get(one.call.name.text) for one in nodes if isinstance(one, s.Do))
        return (rule for rule in rules if isinstance(rule, s.Procedure))

    def _reached(self, body: s.Body) -> set[s.Procedure]:
        found, waiting = set[s.Procedure](), [body]
        while waiting:
            fresh = set(self._called(self._own(waiting.pop()))) - found
            found |= fresh
            waiting += (one.body for one in fresh)
        return found

    def nodes_reached(self, body: s.Body) -> Iterator[s.Node]:
        return (node for one in (body, *(one.body for one in self.reached(body))) for node in self._own(one))

    def _forms(self, body: s.Body) -> set[type]:
        return set(map(type, self.nodes_reached(body)))

    def _weight(self, body: s.Body) -> int:
        inlined = (one for one in self._called(self._own(body)) if not self.is_recursive(one))
        return len(self._own(body)) + sum(self.weight(one.body) for one in inlined)

    def is_recursive(self, procedure: s.Procedure) -> bool:
        return procedure in self.reached(procedure.body)

    def never_stops(self, chain: Sequence[s.Procedure]) -> bool:
        """Whether each of these is sure to call the next, and the last the first."""
        pairs = zip(chain, [*chain[1:], chain[0]], strict=True)
        return all(called in self._called(one.body) and s.Control not in self.forms(one.body) for one, called in pairs)
