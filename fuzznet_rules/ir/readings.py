"""What is worked out for people and bots to read, and is no part of play: pictures, reasons and ratings.

A program with these written in as checks has the same moves and positions, and faults wherever reading one would. It
can also fault on a reason that nobody would be shown, at a choice that has no legal move.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import assert_never

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.program import Program


def text_values(text: ir.Text) -> Iterator[Expr]:
    """What writing the text evaluates."""
    for present, item in (item for part in text if isinstance(part, ir.Shown) for item in part.items):
        yield build.choose(present, item, build.const(item.low))


def told_values(text: ir.Text) -> Iterator[Expr]:
    """All that a reader of the text learns, which takes in which members a set has."""
    yield from (present for part in text if isinstance(part, ir.Shown) for present, _ in part.items)
    yield from text_values(text)


def refusals(option: ir.Option) -> Iterator[ir.Guard]:
    """The option's guards, in such an order that the first that a move doesn't meet says why it is refused."""
    guards = list(requirements(option))
    yield from (guard for at, guard in enumerate(guards) if at not in option.unsaid)
    yield from (ir.Guard(guards[at].condition, ("it is not on offer",), option.span) for at in sorted(option.unsaid))


def requirements(option: ir.Option) -> Iterator[ir.Guard]:
    """All that a move must meet, in the order that they are tried."""
    yield from option.guards
    for param in option.params:
        domain = param.slot.domain
        for place, eligible in enumerate(param.eligible):
            member = ir.Shown(domain.sort, ((build.TRUE, build.const(domain.values[place])),))
            condition = build.implies(build.binary("bit", param.var, build.const(place)), eligible)
            yield ir.Guard(condition, (member, " is not among those that can be chosen"), option.span)
        for pick, fits in zip(param.picking.picks, param.picking.fits, strict=True) if param.picking else ():
            card = build.nth(domain, build.clamp(build.shift(pick, -1), 0, len(domain) - 1))
            reason = ("there is no ", ir.Shown(domain.sort, ((build.TRUE, card),)), " left to choose")
            yield ir.Guard(build.implies(build.less(build.FALSE, pick), fits), reason, option.span)
        yield from param.guards


def checks(values: Sequence[Expr]) -> ir.Body:
    """Statements that evaluate `values` only for their faults."""
    return tuple(ir.Bind(build.variable("checked", one.low, one.high), one) for one in values if one.faults)


def with_readings(program: Program, shown: Sequence[Expr]) -> Program:
    """The program with its readings as checks. `shown` is read in every position: at each rest, and at each choice."""
    looked_at = checks(shown)

    def guarded(guards: tuple[ir.Guard, ...]) -> tuple[ir.Guard, ...]:
        def checked(guard: ir.Guard) -> ir.Guard:
            said = build.total(one for one in text_values(guard.reason) if one.faults)
            refused = build.less(said, build.const(said.low))
            return replace(guard, condition=build.some((guard.condition, refused)))

        return tuple(map(checked, guards))

    def option(one: ir.Option, first: ir.Body) -> ir.Option:
        params = tuple(replace(param, guards=guarded(param.guards)) for param in one.params)
        return replace(
            one, guards=guarded(one.guards), params=params, body=first + checks(one.ratings) + body(one.body)
        )

    def statement(one: ir.Statement) -> ir.Body:
        match one:
            case ir.When() | ir.Loop() | ir.Scope():
                return (ir.with_bodies(one, body),)
            case ir.Choose(otherwise=None):
                return (*looked_at, replace(one, options=tuple(option(each, ()) for each in one.options)))
            case ir.Choose():
                options = tuple(option(each, looked_at) for each in one.options)
                return (replace(one, options=options, otherwise=body(one.otherwise or ())),)
            case ir.Store() | ir.Bind() | ir.Leave() | ir.Call():
                return (one,)
            case _:
                assert_never(one)

    def body(statements: ir.Body) -> ir.Body:
        return tuple(new for one in statements for new in statement(one))

    setup, turn = ir.throughout(body, program.setup, program.turn)
    return replace(program, setup=setup + looked_at, turn=turn + looked_at)


def _options(program: Program) -> Iterator[ir.Option]:
    choices = (one for one in ir.walk(program.setup + program.turn) if isinstance(one, ir.Choose))
    return (option for choice in choices for option in choice.options)


def ratings(program: Program) -> list[Expr]:
    return [rating for option in _options(program) for rating in option.ratings]


def reasons(program: Program) -> list[Expr]:
    """The values in the reasons for refusing a move."""
    return [one for option in _options(program) for guard in option.all_guards for one in text_values(guard.reason)]
