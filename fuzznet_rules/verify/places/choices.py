"""What makes a move legal, and whether there is one, for a walk that comes to a choice."""

from collections.abc import Iterator

from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.verify.places.sketch import Sketch, Unknowns
from fuzznet_rules.verify.proof.formulas import member
from fuzznet_rules.verify.proof.legal_moves import moves_tried, some_move
from solver.terms import Term

_MOST_LISTED = 400_000
"""The most work in looking through an option's moves for a legal one."""


def any_move(choice: ir.Choose, sketch: Sketch, unknowns: Unknowns) -> Term:
    """A term that implies that there is a legal move."""

    def work(option: ir.Option) -> int:
        return moves_tried(option) * (1 + sum(unknowns.work(one.condition) for one in option.all_guards))

    listed = (one for one in sorted(choice.options, key=work) if work(one) <= _MOST_LISTED or not one.params)
    return sketch.terms.any(some_move(option, sketch) for option in listed)


def requirements(option: ir.Option, sketch: Sketch) -> Iterator[tuple[Term, Expr | Term, bool]]:
    """In the engine's order: when each applies, what it requires, and whether it only says who may be in a subset."""
    terms = sketch.terms

    def parts() -> Iterator[tuple[Term, Expr | Term]]:
        yield from ((terms.true, guard.condition) for guard in option.guards)
        for param in option.params:
            if param.picking:
                picks = zip(param.picking.picks, param.picking.fits, strict=True)
                yield from ((terms.lt(terms.false, sketch.value(pick)), fits) for pick, fits in picks)
            elif param.slot.subset:
                yield from ((terms.bit(sketch.value(param.var), at), one) for at, one in enumerate(param.eligible))
            else:
                yield terms.true, member(terms, param.slot.domain, sketch.value(param.var))
            yield from ((terms.true, guard.condition) for guard in param.guards)

    for is_asked, part in parts():
        yield is_asked, part, any(part is one for param in option.params for one in param.eligible)
