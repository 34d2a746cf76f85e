"""Keeps a choice from telling its player a secret by a reason, a rating, or where in the rules it stands."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import All, Expr, Var
from fuzznet_rules.ir.readings import requirements, told_values
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.checker.statements import split_requirements
from fuzznet_rules.language.diagnostics import RulesError, error
from fuzznet_rules.lowering.secrets.cues import Origin, origin_of, wording_of
from fuzznet_rules.lowering.secrets.knowledge import Knowledge, Secret
from fuzznet_rules.lowering.statements.guards import with_guards

_SEEN = "use only what the player sees, such as public state, their own `seen by owner` state, or the `count` of a pile"
_ONE_PLACE = "make the choice in one place, and test the secret inside its block"


class JudgedOption(NamedTuple):
    """`head` is the option as it is to be offered, whatever its body. With `is_unplaced`, some seat may not know which
    statement offers it. With `is_blind`, its own player, or for chance any, may not know where play is paused."""

    head: ir.Option
    is_unplaced: bool = False
    is_blind: bool = False


def likeness(option: ir.Option) -> Hashable:
    """A key that is the same for options that can write a move alike."""
    return option.kind.name, tuple((one.domain.sort, one.subset) for one in option.kind.slots)


def _unseen(what: str, written: s.Node, name: str, secret: Secret) -> RulesError:
    """The error for a formula that reads a secret. It points at the secret's name, or at the local that holds it."""
    named = [
        one
        for one in s.descendants(written)
        if (isinstance(one, s.Field) and one.name.text == name) or (isinstance(one, s.Name) and one.text == name)
    ]
    own = [one for one in named if isinstance(one, s.Field) and one.base.span.text == "me"]
    fields = [one for one in named if isinstance(one, s.Field) and one not in own] + own
    place = next(iter(fields + named), written)
    through = f"`{name}`, and so " if name and name != secret.name else ""
    return error("secret", f"this {what} reads {through}{secret}", place.span, _SEEN)


class Offers:
    def __init__(self, choices: Iterable[ir.Choose]) -> None:
        self._alike: dict[Hashable, list[ir.Option]] = defaultdict(list)
        for option in (option for choice in choices for option in choice.options):
            self._alike[likeness(option)].append(option)
        self._stand_in = cache(lambda _, low, high: build.variable("argument", low, high))
        self._wordings = cache(lambda key: {self._wording(one) for one in self._alike[key]})
        self._refusals = cache(lambda key: {self._refusal(one) for one in self._alike[key]})

    def _anywhere(self, option: ir.Option, values: Iterable[Expr]) -> tuple[Expr, ...]:
        """The values, with nothing that tells this option's arguments or range checks from another's."""
        arguments: dict[Var, Expr] = {
            var: self._stand_in(at, var.low, var.high) for at, var in enumerate(option.variables)
        }
        return tuple(build.substitute(build.without_faults(one), arguments) for one in values)

    def _text(self, option: ir.Option, text: ir.Text) -> Hashable:
        return tuple(
            part if isinstance(part, str) else (part.sort, self._anywhere(option, told_values((part,))))
            for part in text
        )

    def _wording(self, option: ir.Option) -> Hashable:
        return self._text(option, wording.text) if (wording := wording_of(option)) else ()

    def _refusal(self, option: ir.Option) -> Hashable:
        guards = requirements(option)
        return option.kind, *(
            (self._anywhere(option, [one.condition]), self._text(option, one.reason)) for one in guards
        )

    def is_worded_alike(self, option: ir.Option) -> bool:
        """Whether the move has this wording wherever it is offered."""
        return len(self._wordings(likeness(option))) == 1

    def judged(self, option: ir.Option, seat: Expr, known: Knowledge, at_the_pause: Knowledge) -> JudgedOption:
        """The option as it is to be offered to the seat. `known` takes in what the move's name says of the way."""
        if (origin := origin_of(option)) is None:
            return JudgedOption(option)
        head, first, is_chance = option, self._alike[likeness(option)][0], seat.high == 0
        lost = None if is_chance else next((one for one in known.doubts if not known.includes(one.seers, seat)), None)
        if not is_chance:
            trying = known.learnt(option.variables, known.sight.everybody)
            if lost:
                self._check_placeless(option, origin, lost.secret)
            head = with_guards(option, origin.guards, _check(option, origin, seat, trying))
            head = replace(head, unsaid=_unsaid(head, seat, trying))
        if lost:
            head = self._refused_alike(head, first)
        if known.doubts:
            pairs = zip(head.params, first.params, strict=True)
            params = tuple(replace(one, name=its.name, sources=its.sources) for one, its in pairs)
            head = replace(head, params=params, span=first.span)
        is_blind = bool(at_the_pause.doubts) if is_chance else not at_the_pause.includes(at_the_pause.way, seat)
        return JudgedOption(head, bool(known.doubts), is_blind)

    def _refused_alike(self, option: ir.Option, first: ir.Option) -> ir.Option:
        """The option with the lines of the first like it, if all have the same reasons; otherwise with no reasons."""
        is_alike = len(self._refusals(likeness(option))) == 1 and not option.unsaid
        if not is_alike:
            return without_reasons(option)
        spans = iter([one.span for one in first.all_guards])
        guards = tuple(replace(one, span=next(spans)) for one in option.guards)
        params = tuple(
            replace(param, guards=tuple(replace(one, span=next(spans)) for one in param.guards))
            for param in option.params
        )
        return replace(option, guards=guards, params=params)

    def _check_placeless(self, option: ir.Option, origin: Origin, secret: Secret) -> None:
        """Refuses an option if anything that its player reads could say which statement offers the move."""
        own, ratings = [one.name.text for one in origin.syntax.arguments], list(filter(None, origin.ratings))
        reasons = filter(None, (one.reason for one in split_requirements(origin.syntax.body)[0]))
        used = [name for one in ratings for name in one.uses]
        used += (name for one in reasons for name in s.descendants(one) if isinstance(name, s.Name))
        for name in (one for one in used if one.text in origin.outer and one.text not in own):
            message = f"`{name.text}` could give away {secret}, since that decides where this move is offered"
            raise error("secret", message, name.span, _ONE_PLACE)
        for other in filter(None, map(origin_of, self._alike[likeness(option)])):
            names = [one.name.text for one in other.syntax.arguments]
            for rating, its in zip(origin.ratings, other.ratings, strict=True):
                if rating and (rating is not its or (rating.uses and own != names)):
                    message = f"this rating fits only some `{option.kind.name}` moves, so it could give away {secret}"
                    raise error("secret", message, rating.move.span, "name the move's arguments alike each time")


def without_reasons(option: ir.Option) -> ir.Option:
    return replace(option, unsaid=frozenset(range(len(list(requirements(option))))))


def _check(option: ir.Option, origin: Origin, seat: Expr, known: Knowledge) -> Sequence[ir.Guard]:
    """Refuses reasons and ratings that read a secret. Returns the guards whose reasons may be given only once those
    before them are met."""
    met, waiting = list[Expr](), []
    written = {one.span: one.reason for one in split_requirements(origin.syntax.body)[0]}
    for guard in origin.guards:
        if not known.is_known_to(seat, told := list(told_values(guard.reason))):
            waiting.append(guard)
            if (reason := written.get(guard.span)) and not known.is_known_to(seat, told, met):
                raise _unseen("reason", reason, *known.blame(told, seat, met))
        met += guard.condition.parts if isinstance(guard.condition, All) else (guard.condition,)
    for value, rating in zip(option.ratings, origin.ratings, strict=True):
        if rating and not known.is_known_to(seat, [value], met):
            raise _unseen("rating", rating.value, *known.blame([value], seat, met))
    return waiting


def _unsaid(option: ir.Option, seat: Expr, known: Knowledge) -> frozenset[int]:
    """The places of the requirements that the seat can't judge. One that can fault is unsaid too, once one that may
    protect it is."""
    met, unsaid = list[Expr](), set[int]()
    for at, guard in enumerate(requirements(option)):
        read = [guard.condition, *told_values(guard.reason)]
        if (unsaid and any(one.faults for one in read)) or not known.is_known_to(seat, read, met):
            unsaid.add(at)
        else:
            met.append(guard.condition)
    return frozenset(unsaid)
