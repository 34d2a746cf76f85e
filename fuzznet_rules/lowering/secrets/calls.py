"""What the seats know inside a routine, which is no more than they know at every call of it.

A doubt that stands at a call, or when the routine returns, is taken never to be cleared up.
"""

from typing import NamedTuple

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Var
from fuzznet_rules.lowering.secrets.knowledge import Doubt, Knowledge, Locals, Secret
from fuzznet_rules.lowering.secrets.sight import Seers, Sight


class _Passed(NamedTuple):
    seers: Seers
    is_known_to_me: bool
    secret: Secret | None


class CallKnowledge:
    """It only ever learns that less is known, so the rules are followed again until it `has_changed` no more. A
    routine's first parameter is `me`."""

    def __init__(self, sight: Sight) -> None:
        self._sight = sight
        self._passed: dict[Var, _Passed] = {}
        self._before: dict[ir.Routine, Doubt] = {}
        self._after: dict[ir.Routine, Doubt] = {}
        self._is_changed = True

    def has_changed(self) -> bool:
        """Whether anything has been learnt since this was last asked."""
        was, self._is_changed = self._is_changed, False
        return was

    def _anywhere(self, one: Seers, other: Seers) -> Seers:
        """Those who are among both, as far as that can be said with no locals."""
        pairs = zip(one, other, strict=True)
        common = (b if a is build.TRUE else a if b in (a, build.TRUE) else build.FALSE for a, b in pairs)
        return tuple(build.FALSE if seer.variables else seer for seer in self._sight.lasting(tuple(common)))

    def _doubt(self, doubts: dict[ir.Routine, Doubt], routine: ir.Routine, known: Knowledge) -> None:
        for one in known.doubts:
            old = doubts.get(routine)
            seers = self._anywhere(old.seers if old else self._sight.everybody, one.seers)
            if not old or seers != old.seers:
                doubts[routine], self._is_changed = Doubt(seers, one.secret, True, None), True

    def made(self, call: ir.Call, known: Knowledge) -> Knowledge:
        """Takes in a call, and returns what is known of the way once it has returned."""
        everybody, me = self._sight.everybody, call.arguments[0]
        for var, value in zip(call.routine.parameters, call.arguments, strict=True):
            sure, old = known.remembering([value]), self._passed.get(var)
            is_mine = known.remembering([me]) == everybody and known.includes(sure, me)
            new = _Passed(
                self._anywhere(old.seers if old else everybody, sure),
                is_mine and (not old or old.is_known_to_me),
                (old and old.secret) or (None if sure == everybody else known.blame([value])[1]),
            )
            self._passed[var], self._is_changed = new, self._is_changed or new != old
        self._doubt(self._before, call.routine, known)
        return known.doubting([*known.doubts, *filter(None, [self._after.get(call.routine)])])

    def on_entry(self, routine: ir.Routine) -> Knowledge | None:
        """What is known where the routine starts, or None if no call of it has been reached."""
        if routine.parameters[0] not in self._passed:
            return None
        known = Knowledge(self._sight, Locals(), tuple(filter(None, [self._before.get(routine)])))
        for var in routine.parameters:
            seers, is_known_to_me, secret = self._passed[var]
            mine = self._sight.only(routine.parameters[0]) if is_known_to_me else self._sight.nobody
            known.declare(var, self._sight.either(seers, mine), secret)
        return known

    def returned(self, routine: ir.Routine, known: Knowledge) -> None:
        self._doubt(self._after, routine, known)
