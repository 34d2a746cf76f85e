"""Proves one variant place by place, and enters what comes of it in the ledger."""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.verify.places.proving import Outcome, PlaceProver
from fuzznet_rules.verify.places.showing import Doubt
from fuzznet_rules.verify.proof.templates import Templates
from fuzznet_rules.verify.schedule import BY_INDUCTION, LEMMAS_AT_ONCE, SAMPLED_MOVES, WITH_LEMMAS, Schedule

_LEMMA_ROUNDS, _WATCHED_GAMES = 4, 12


class Places:
    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule

    @cached_property
    def prover(self) -> PlaceProver:
        schedule = self._schedule
        if not schedule.effort.lemmas:
            return PlaceProver(schedule.prover, schedule.judge.evaluated, None, [])
        games = [moves[:SAMPLED_MOVES] for _, moves in schedule.sampled[:_WATCHED_GAMES]]
        return PlaceProver(schedule.prover, schedule.judge.evaluated, schedule.samples, games)

    def prove(self, formulas: Sequence[Expr]) -> None:
        """Proves each place and each formula by a query of its own. Where one fails, it tries lemmas from samples."""
        if not (schedule := self._schedule).needs_proof(formulas):
            return
        ledger, prover, words = schedule.ledger, schedule.prover, dict[Expr, str]()
        outcome = self._best_outcome(wanted := schedule.unproved(formulas), words)
        ledger.until_a_fault.update((build.negate(one),) for one in outcome.held if one in wanted)
        ledger.doubts = outcome.unproved
        if ledger.faultless or not outcome.open_places:
            prover.faultless, ledger.open_places = True, {}
            prover.learn(one for one in outcome.held if one not in prover.known)
            prover.found += (found := [words[one] for one in outcome.held if one in words])
            schedule.learn([one for one in wanted if one in outcome.held], {}, WITH_LEMMAS if found else BY_INDUCTION)
        else:
            ledger.open_places = outcome.open_places

    def _best_outcome(self, wanted: Sequence[Expr], words: dict[Expr, str]) -> Outcome:
        """Small questions come first, with more lemmas each time, which it adds to `words`. Large ones come last."""
        schedule, prover = self._schedule, self.prover
        outcome, from_moves = prover.prove(wanted, is_patient=False), list[Expr]()
        for number in range(_LEMMA_ROUNDS if schedule.effort.lemmas else 0):
            if outcome.is_complete(wanted):
                break
            from_moves += [] if number else prover.about_moves(schedule.samples)
            doubts = [*outcome.open_places.values(), *outcome.unproved.values(), *outcome.failed_lemmas]
            words |= (fresh := dict(islice(self._against(doubts, words), schedule.effort.lemmas // 4)))
            if not (fresh or (from_moves and not number)) or not prover.can_go_again:
                break
            outcome = prover.prove(wanted, [*from_moves, *words], is_patient=False)
        return outcome if outcome.is_complete(wanted) else prover.prove(wanted, [*from_moves, *words])

    @cached_property
    def _templates(self) -> Templates:
        schedule, program = self._schedule, self._schedule.prover.program
        rules = [one for statement in ir.walk(program.turn) for one in ir.own_expressions(statement)]
        return Templates(schedule.quantities, (one for one in schedule.samples if not one[program.over.base]), rules)

    def _against(self, doubts: Iterable[Doubt], tried: Container[Expr]) -> Iterator[tuple[Expr, str]]:
        """For each doubt, a few lemmas that rule out its position while the game goes on, with their words."""
        over = build.load(self._schedule.prover.program.over)
        for doubt in (one for one in doubts if one.start and one.about):
            found = self._templates.against(doubt.start or (), doubt.about)
            guarded = ((build.some((over, one.value)), f"game_over or ({one.words})") for one in found)
            yield from islice((one for one in guarded if one[0] not in tried), LEMMAS_AT_ONCE)
