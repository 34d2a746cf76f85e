"""Follows the control flow of set-up and the turn, and notes what the seats know at each choice and each sentence.

It is sound for any two games with the same history for a seat. They go the same way at each fork that the seat can
judge. Any other fork raises a `Doubt`, which stands until the moves show the side taken, or the sides join in step. So
wherever a seat knows the way, both games are at the same statement, on the same pass of each loop.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Array, Load, Var, nodes
from fuzznet_rules.ir.readings import requirements
from fuzznet_rules.lowering.secrets import contradictions
from fuzznet_rules.lowering.secrets.calls import CallKnowledge
from fuzznet_rules.lowering.secrets.cues import Cue, Displayed, Held, Learnt, Moved, Said, origin_of, wording_of
from fuzznet_rules.lowering.secrets.forks import Fork, Forks, Frame, hides_its_name, move_name, moves_made
from fuzznet_rules.lowering.secrets.knowledge import Doubt, Knowledge, Locals, Secret
from fuzznet_rules.lowering.secrets.offers import JudgedOption, Offers
from fuzznet_rules.lowering.secrets.sight import Seers, Sight
from fuzznet_rules.lowering.secrets.telling import Sentence, sentences


class _Effects(NamedTuple):
    """What a statement, and all that it holds, writes. A quiet one has no cue, no choice and no way out but its end."""

    written: frozenset[Array | Var]
    is_quiet: bool


def _without(doubt: Doubt, inner: frozenset[Array | Var]) -> Doubt:
    """The doubt as it stands outside a statement that binds the locals in `inner`."""
    seers = tuple(one if one.variables.isdisjoint(inner) else build.FALSE for one in doubt.seers)
    return doubt if seers == doubt.seers else replace(doubt, seers=seers)


class FlowFollower:
    """Follows what the seats know. Raises `RulesError` where the rules can't keep a secret that they declare."""

    def __init__(self, sight: Sight, bodies: Sequence[ir.Body]) -> None:
        self._sight, self._forks, self._effects = sight, Forks(), cache(self._find_effects)
        self._frames: list[Frame] = []
        self._left: dict[int, list[Knowledge]] = {}
        self._asked: dict[ir.Choose, Knowledge] = {}
        """What was known when play last came to each choice."""
        self._raised: list[Doubt] = []
        """Every doubt so far that can put two games out of step."""
        whole = tuple(statement for body in bodies for statement in body)
        choices, routines = [one for one in ir.walk(whole) if isinstance(one, ir.Choose)], ir.routines(whole)
        # A move in a routine doesn't say which call it is made in, so it counts twice.
        again = [one for routine in routines for one in ir.walk(routine.body) if isinstance(one, ir.Choose)]
        places = ((at.actor.high == 0, one) for at in choices + again for one in at.options)
        self._places = Counter(move_name(one, is_chance=is_chance) for is_chance, one in places)
        self._calls, self._anything = CallKnowledge(sight), ir.Call(ir.Routine((), 1, whole), ())
        self._routine: ir.Routine | None = None
        self._offers = Offers(choices)
        self.sentences: dict[Cue, list[Sentence]] = {}
        self.offers: dict[ir.Option, JudgedOption] = {}
        self.secret_locals: set[Var] = set()
        while self._calls.has_changed():
            for body in bodies:
                self._block(body, None, Knowledge(sight, Locals()))
            for self._routine in routines:
                self._follow_routine(self._routine)

    def _follow_routine(self, routine: ir.Routine) -> None:
        """Anything may come after it, or after the scope that it leaves."""
        if known := self._calls.on_entry(routine):
            for var in routine.parameters:
                self._note(var, known)
            body = (*routine.body, self._anything)
            for label in ir.labels_left(routine):
                body = (ir.Scope(label, body), self._anything)
            self._block(body, None, known)

    def _call(self, call: ir.Call, known: Knowledge) -> Knowledge | None:
        if call is self._anything:
            assert self._routine
            self._calls.returned(self._routine, known)
            return None
        after = self._calls.made(call, known).changed(self._effects(call).written)
        for label in ir.labels_left(call.routine):
            self._left.setdefault(label, []).append(after)
        return after

    def _find_effects(self, statement: ir.Statement) -> _Effects:
        if isinstance(statement, ir.Call):
            stores = (one for one in ir.walk((statement,)) if isinstance(one, ir.Store))
            return _Effects(frozenset(one.array for one in stores), False)
        own, is_quiet = set(ir.own_writes(statement)), not isinstance(statement, Cue | ir.Choose | ir.Leave)
        for inner in (one for body in ir.bodies(statement) for one in body):
            effects = self._effects(inner)
            own |= effects.written
            is_quiet &= effects.is_quiet
        return _Effects(frozenset(own), is_quiet)

    def _block(self, body: ir.Body, holder: ir.Statement | None, known: Knowledge | None) -> Knowledge | None:
        """What is known at the end of the block, or None if play never gets there."""
        for following, statement in enumerate(body, 1):
            if known is None:
                break
            self._frames.append(Frame(body, following, holder))
            known = self._statement(statement, known)
            self._frames.pop()
        return known

    def _statement(self, statement: ir.Statement, known: Knowledge) -> Knowledge | None:
        if isinstance(statement, Cue):
            return self._cue(statement, known)
        if isinstance(statement, ir.Store):
            return known.changed([statement.array])
        if isinstance(statement, ir.Bind):
            known.bind(statement.var, statement.value)
            self._note(statement.var, known)
            return known.changed([statement.var])
        if isinstance(statement, ir.Leave):
            self._left.setdefault(statement.label, []).append(known)
            return None
        if isinstance(statement, ir.Call):
            return self._call(statement, known)
        if (effects := self._effects(statement)).is_quiet:
            return known.changed(effects.written)
        if isinstance(statement, ir.When):
            ends = self._when(statement, known)
        elif isinstance(statement, ir.Loop):
            ends = self._loop(statement, known.changed(effects.written))
        elif isinstance(statement, ir.Scope):
            ends = [self._block(statement.body, statement, known), *self._left.pop(statement.label, [])]
        else:
            ends = self._choose(statement, known)
        return self._joined(statement, [one for one in ends if one], effects)

    def _joined(self, statement: ir.Statement, ends: Sequence[Knowledge], effects: _Effects) -> Knowledge | None:
        if not ends:
            return None
        here = statement.label if isinstance(statement, ir.Scope) else statement
        doubts = dict.fromkeys(one for end in ends for one in end.doubts if one.until != here)
        facts = tuple(one for one in ends[0].facts if all(one in end.facts for end in ends[1:]))
        inner = [one for one in effects.written if isinstance(one, Var)] if facts else []
        return replace(ends[0], facts=facts).changed(inner).doubting(_without(one, effects.written) for one in doubts)

    def _note(self, var: Var, known: Knowledge) -> None:
        if known.locals.sure[var] != self._sight.everybody:
            self.secret_locals.add(var)

    def _cue(self, cue: Cue, known: Knowledge) -> Knowledge:
        if isinstance(cue, Displayed) or (isinstance(cue, Said) and not cue.is_move):
            self.sentences[cue] = sentences(cue, known)
        elif isinstance(cue, Held):
            known.bind(cue.array, cue.whole)
        elif isinstance(cue, Moved):
            contradictions.check_piles_named(cue, known)
        return known.learnt(cue.values, cue.seers) if isinstance(cue, Learnt) else known

    def _forked(self, at: ir.Statement, fork: Fork, seers: Seers, secret: Secret, known: Knowledge) -> Knowledge:
        """What is known on each side of the fork."""
        if fork.shown == "by the next move":
            return known
        doubt = Doubt(seers, secret, False, at if fork.label is None else fork.label)
        if fork.shown == "no":
            doubt = Doubt(seers, secret, True, None if moves_made((at,)) is None else at)
            self._raised += [] if doubt.until else [doubt]
        return known.doubting([*known.doubts, doubt])

    def _when(self, when: ir.When, known: Knowledge) -> list[Knowledge | None]:
        """The branches within are checked first, so that the secret nearest to a choice is blamed for it."""
        if (seers := known.remembering([when.condition])) == self._sight.everybody:
            return [self._block(one, when, known) for one in ir.bodies(when)]

        def is_open(there: Knowledge | None) -> bool:
            return there is not None and there.seers([when.condition], in_step=True) == self._sight.everybody

        fork = self._forks.fork([self._forks.start(one) for one in ir.bodies(when)], self._frames)
        secret, was_open = known.blame([when.condition])[1], is_open(known)
        known = self._forked(when, fork, seers, secret, known)
        ends = [self._block(one, when, known) for one in ir.bodies(when)]
        if not was_open:
            read = (one.array for one in nodes(when.condition) if isinstance(one, Load))
            stays = self._effects(when).written.isdisjoint(read)  # Or else what is revealed may be a later value.
            contradictions.check_branch(when, fork, secret, lambda choice: stays and is_open(self._asked.get(choice)))
        return ends

    def _loop(self, loop: ir.Loop, known: Knowledge) -> list[Knowledge | None]:
        """What is known after a loop. A doubt that one pass leaves open stands in the next. Games out of step may be on
        different passes."""
        inner = self._effects(loop).written
        while True:
            raised = len(self._raised)
            known.declare(loop.var, self._sight.everybody, None)
            self._note(loop.var, known)
            end = self._block(loop.body, loop, known)
            carried = [_without(one, inner) for one in (*(end.doubts if end else ()), *self._raised[raised:])]
            standing = {(one.seers, one.persists, one.until) for one in known.doubts}
            fresh = [one for one in carried if (one.seers, one.persists, one.until) not in standing]
            if not (fresh and loop.var.high):
                lost = (one for one in known.doubts if one.persists)
                return [end and end.doubting([*end.doubts, *lost])]
            known = known.doubting([*known.doubts, *fresh])

    def _choose(self, choice: ir.Choose, known: Knowledge) -> list[Knowledge | None]:
        sight, is_chance, ends = self._sight, choice.actor.high == 0, list[Knowledge | None]()
        contradictions.check_actor(choice, known)
        self._asked[choice] = known
        if choice.otherwise is not None:
            known = self._unless_stuck(choice, choice.otherwise, known)
            ends.append(self._block(choice.otherwise, choice, known))
        known = known.doubting(one for one in known.doubts if one.persists)
        if known.seers([choice.actor]) != sight.everybody:
            known = known.learnt([choice.actor], sight.everybody)
        after = known
        if veiled := next(filter(hides_its_name, choice.options), None):
            fork = self._forks.fork([self._forks.start(one.body) for one in choice.options], self._frames)
            secret = Secret(" or ".join(one.kind.name for one in choice.options), "is chosen in secret")
            after = self._forked(choice, fork, self._watchers(veiled), secret, known)
        for option in choice.options:
            is_unique = self._places[move_name(option, is_chance=is_chance)] == 1
            here = known.doubting([]) if is_unique else known
            self._declare(option, here)
            self.offers[option] = self._offers.judged(option, choice.actor, here, known)
            if wording := wording_of(option):
                self.sentences[wording] = sentences(wording, self._as_it_is_made(option, here))
            ends.append(self._block(option.body, choice, after if veiled else here))
        return ends

    def _as_it_is_made(self, option: ir.Option, known: Knowledge) -> Knowledge:
        """What is known as the move is made. A seat knows the arguments that it has just seen, and wording that is the
        same everywhere shows no way."""
        for var in option.variables:
            known = known.learnt([var], known.locals.seers[var])
        return known.doubting([]) if self._offers.is_worded_alike(option) else known

    def _unless_stuck(self, choice: ir.Choose, otherwise: ir.Body, known: Knowledge) -> Knowledge:
        """What is known after the fork on whether any move is legal. All can tell whether there is a card to draw."""
        if not any(map(origin_of, choice.options)):
            return known
        arguments = [var for option in choice.options for var in option.variables]
        conditions = [guard.condition for option in choice.options for guard in requirements(option)]
        trying = known.learnt(arguments, self._sight.everybody)
        seers = tuple(
            one if one.variables.isdisjoint(arguments) else build.FALSE for one in trying.remembering(conditions)
        )
        if seers == self._sight.everybody:
            return known
        fork = self._forks.fork([self._forks.paused(choice), self._forks.start(otherwise)], self._frames)
        return self._forked(choice, fork, seers, trying.blame(conditions)[1], known)

    def _watchers(self, option: ir.Option) -> Seers:
        """Who sees the whole move."""
        return self._sight.lasting(tuple(build.equal(one, build.FALSE) for one in option.veils))

    def _declare(self, option: ir.Option, known: Knowledge) -> None:
        origin = origin_of(option)
        for place, param in enumerate(option.params):
            is_open = not option.veils or place in option.open_arguments
            why = "is chosen in secret" if origin else "is drawn face down"
            secret = None if is_open else Secret(param.name, why, bool(origin and origin.is_secret))
            for var in param.variables:
                known.declare(var, self._sight.everybody if is_open else self._watchers(option), secret)
                self._note(var, known)
