"""Proves one variant place by place, and enters what comes of it in the ledger."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.verify.places.proving import PlaceProver
from fuzznet_rules.verify.schedule import BY_INDUCTION, LEMMAS_AT_ONCE, SAMPLED_MOVES, WITH_LEMMAS, Schedule

_LEMMA_ROUNDS, _WATCHED_GAMES = 2, 12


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
        wanted = schedule.unproved(formulas)
        outcome = self.prover.prove(wanted)
        for _ in range(_LEMMA_ROUNDS if schedule.effort.lemmas else 0):
            doubts = [*outcome.open_places.values(), *outcome.unproved.values()]
            offers = (schedule.templates.against(one.start, one.about) for one in doubts if one.start and one.about)
            fresh = [
                lemma
                for own in offers
                for lemma in islice((one for one in own if one.value not in words), LEMMAS_AT_ONCE)
            ]
            if not fresh or outcome.is_complete(wanted) or not self.prover.can_go_again:
                break
            words |= {one.value: one.words for one in fresh[: schedule.effort.lemmas // 4]}
            outcome = self.prover.prove(wanted, list(words))
        ledger.until_a_fault.update((build.negate(one),) for one in outcome.held if one in wanted)
        ledger.doubts = outcome.unproved
        if ledger.faultless or not outcome.open_places:
            prover.faultless, ledger.open_places = True, {}
            prover.learn(one for one in outcome.held if one not in prover.known)
            prover.found += (found := [words[one] for one in outcome.held if one in words])
            schedule.learn([one for one in wanted if one in outcome.held], {}, WITH_LEMMAS if found else BY_INDUCTION)
        else:
            ledger.open_places = outcome.open_places
