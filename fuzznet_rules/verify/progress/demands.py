"""What a proof of progress asks of each turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from fuzznet_rules.ir import build
from fuzznet_rules.ir.claims import Aim, Guide, Handle, Pursuit
from fuzznet_rules.ir.expressions import Expr, Var
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.verify.proof.formulas import Formulas
from fuzznet_rules.verify.proof.long_sums import long_sums_in
from fuzznet_rules.verify.proof.symbolic import Run
from solver.terms import Term


@dataclass(frozen=True)
class Demand:
    """What a proof asks of each turn. From a rest with `start`, and aims that are `aimed`, a turn must end with `goal`;
    or else end with `stay` and a lower `measure`. With no measure, staying is enough. Only the choices of whoever is
    `steering` may be planned."""

    start: Expr
    goal: Expr
    stay: Expr
    measure: tuple[Expr, ...] | None
    steering: int | str
    aims: tuple[Aim, ...] = ()
    aimed: Expr = build.TRUE
    handles: tuple[Handle, ...] = ()

    @staticmethod
    def of(claim: Pursuit, guide: Guide) -> "Demand":
        region = guide.region or claim.condition
        if claim.for_ever:
            stay = build.every((region, claim.goal))
            return Demand(region if claim.later else stay, build.FALSE, stay, None, claim.steering)
        start = region if claim.later else build.every((region, build.negate(claim.goal)))
        return Demand(start, claim.goal, region, guide.measure, claim.steering, guide.aims, guide.aimed, guide.handles)

    @property
    def seat(self) -> int | None:
        """Whose choices a plan may fix: None for anybody's, and for nobody's, a seat that there isn't."""
        return self.steering if isinstance(self.steering, int) else None if self.steering == "all" else -1

    @property
    def of_set_up(self) -> "Demand":
        return Demand(build.TRUE, self.goal, self.stay, None, self.steering)

    @cached_property
    def _outer(self) -> int:
        """How many parts of the measure come before any that reads an aim. Lowering one lets aims be chosen anew."""
        return len(list(takewhile(lambda part: not part.variables, self.measure or ())))

    @cached_property
    def can_aim(self) -> Expr:
        found = self.aimed
        for aim in self.aims:
            found = build.some([build.substitute(found, {aim.var: build.const(one)}) for one in aim.domain.values])
        return found

    def missed(self, run: Run, before: Formulas, after: Formulas, part: int | None) -> Term:
        """When the run is blocked, or ends without doing what is asked."""
        terms = after.terms
        ways, no_higher, read = [after.holds(self.goal)], terms.true, [self.goal]
        for number, value in enumerate((self.measure or ())[:part], 1):
            old, new = before.value(value), after.value(value)
            if part in (None, number):
                aimed = terms.true if number <= self._outer else after.holds(self.aimed)
                ways.append(terms.all((after.holds(self.stay), aimed, no_higher, terms.lt(new, old))))
            no_higher, read = terms.all((no_higher, terms.le(new, old))), [self.goal, self.stay]
        if self.measure is None:
            ways, read = [*ways, after.holds(self.stay)], [self.goal, self.stay]
        short = terms.all((run.completed, terms.no(terms.any(ways)), after.nothing_counted(long_sums_in(*read))))
        return terms.any((run.blocked, short))

    def values(self, cells: Sequence[int], aims: Mapping[Var, int]) -> list[int]:
        return [evaluate(part, cells, aims) for part in self.measure or ()]

    def part_met(self, values: Sequence[int], after: Sequence[int], aims: Mapping[Var, int]) -> int | None:
        """What a real turn achieves from a rest with these values of the measure: 0 for the goal, or the part that it
        lowers."""
        if evaluate(self.goal, after):
            return 0
        if not evaluate(self.stay, after):
            return None
        if self.measure is None:
            return 1
        for number, (old, new) in enumerate(zip(values, self.values(after, aims), strict=True), 1):
            if new != old:
                return number if new < old and (number <= self._outer or evaluate(self.aimed, after, aims)) else None
        return None
