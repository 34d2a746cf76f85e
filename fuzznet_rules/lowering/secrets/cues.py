"""What lowering leaves in the IR for the work on secrets. A cue does nothing, and none is left in a compiled game."""

from dataclasses import dataclass
from typing import NamedTuple

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Array, Expr, Var
from fuzznet_rules.ir.piles import Pile
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering.secrets.sight import Seers

_NOTHING = build.variable("cue", 0, 1)


@dataclass(frozen=True, eq=False)
class Origin:
    """An option as the rules wrote it. `guards` are in the order written, and `outer` names the locals around it. It
    `is_discreet` if it is written so that others learn little from the choice: that is secret, or can be declined."""

    syntax: s.Option
    guards: tuple[ir.Guard, ...]
    ratings: tuple[s.Rating | None, ...]
    outer: frozenset[str]
    is_secret: bool
    is_discreet: bool


@dataclass(frozen=True, eq=False)
class WrittenOption(ir.Option):
    """An option with its `origin` in the rules, which a draw doesn't have."""

    origin: Origin | None = None


def origin_of(option: ir.Option) -> Origin | None:
    return option.origin if isinstance(option, WrittenOption) else None


class Lying(NamedTuple):
    """One pile on the table. `row` is as the rules worked it out, with no local put in its place."""

    pile: Pile
    row: Expr
    written: s.Expr


@dataclass(frozen=True, eq=False, kw_only=True)
class Cue(ir.Bind):
    var: Var = _NOTHING
    value: Expr = build.FALSE


@dataclass(frozen=True, eq=False, kw_only=True)
class Said(Cue):
    """A sentence, for those of `audience` who know already what it would tell them."""

    text: ir.Text
    audience: Seers
    speaker: Expr
    span: Span
    is_move: bool


def wording_of(option: ir.Option) -> Said | None:
    return next((one for one in option.body if isinstance(one, Said) and one.is_move), None)


@dataclass(frozen=True, eq=False, kw_only=True)
class Displayed(Cue):
    """The words that go with something that `audience` has just been shown. `bare` gives nothing else away."""

    wording: ir.Text | None
    plain: ir.Text
    bare: ir.Text
    audience: Seers
    span: Span


@dataclass(frozen=True, eq=False, kw_only=True)
class Learnt(Cue):
    """A cue that the seers know these values, until something changes them."""

    values: tuple[Expr, ...]
    seers: Seers


@dataclass(frozen=True, eq=False, kw_only=True)
class Held(Cue):
    """A scratch array is about to be given the values that `whole` goes through."""

    array: Array
    whole: Expr


@dataclass(frozen=True, eq=False, kw_only=True)
class Moved(Cue):
    """A cue that cards go from one pile to another. `argument` is that of a move that named them, if one did."""

    source: Lying
    target: Lying
    argument: Var | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Revealed(Cue):
    """A cue that everybody sees the move that the seat at `place` chose at the same time as the others."""

    place: Expr
    option: WrittenOption
