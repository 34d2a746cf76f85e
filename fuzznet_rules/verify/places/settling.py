"""Proves one variant place by place, and enters what comes of it in the ledger."""

from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Expr, Site
from fuzznet_rules.search.near_misses import faulting_game
from fuzznet_rules.search.searcher import Ascent
from fuzznet_rules.verify.places.proving import Outcome, PlaceProver
from fuzznet_rules.verify.places.showing import Doubt
from fuzznet_rules.verify.proof.quantities import Worded
from fuzznet_rules.verify.proof.templates import Templates
from fuzznet_rules.verify.schedule import BY_INDUCTION, LEMMAS_AT_ONCE, SAMPLED_MOVES, WITH_LEMMAS, Schedule

_LEMMA_ROUNDS, _WATCHED_GAMES = 4, 12
_SEARCHES, _FOR_FAULTS = 2_000, 4
"""The effort for searching is divided by these: for a game that breaks a lemma, and for all the open places."""


class Places:
    def __init__(self, schedule: Schedule) -> None:
        self._schedule, self._searches_left = schedule, schedule.effort.lemmas
        self._stands = cache(self._search_against)

    @cached_property
    def prover(self) -> PlaceProver:
        schedule = self._schedule
        if not schedule.effort.lemmas:
            return PlaceProver(schedule.prover, schedule.judge.evaluated, None, [])
        games = [moves[:SAMPLED_MOVES] for _, moves in schedule.sampled[:_WATCHED_GAMES]]
        return PlaceProver(schedule.prover, schedule.judge.evaluated, schedule.samples, games, self._stands)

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

    def _look_for_faults(self, sites: Collection[Site]) -> None:
        """Steers games towards the places that are open. One that really faults is not worth more proving."""
        schedule = self._schedule
        game = faulting_game(schedule.prover.program, sites, schedule.effort.searching // _FOR_FAULTS, schedule.seed)
        schedule.ledger.note_faults(filter(None, [game]))

    def _best_outcome(self, wanted: Sequence[Expr], words: dict[Expr, str]) -> Outcome:
        """Small questions come first, with more lemmas each time, which it adds to `words`. Large ones come last."""
        schedule, prover = self._schedule, self.prover
        outcome, from_moves = prover.prove(wanted, is_patient=False), list[Expr]()
        for number in range(_LEMMA_ROUNDS if schedule.effort.lemmas else 0):
            doubts = [*outcome.open_places.values(), *outcome.unproved.values()]
            if all(one.is_final for one in doubts) or not prover.can_go_again:
                break
            if not number:
                from_moves += prover.about_moves(schedule.samples)
                words |= islice(map(self._in_play, self._templates.equations()), schedule.effort.lemmas // 4)
            if number or not (from_moves or words):
                doubts += outcome.failed_lemmas
                if not (fresh := dict(islice(self._against(doubts, words), schedule.effort.lemmas // 4))):
                    break
                words |= fresh
            outcome = prover.prove(wanted, [*from_moves, *words], is_patient=False)
            if not (number or schedule.ledger.faultless):
                self._look_for_faults(outcome.open_places.keys())
            if schedule.ledger.faults:
                return outcome
        return outcome if outcome.is_complete(wanted) else prover.prove(wanted, [*from_moves, *words])

    @cached_property
    def _templates(self) -> Templates:
        schedule, program = self._schedule, self._schedule.prover.program
        rules = [one for statement in ir.walk(program.turn) for one in ir.own_expressions(statement)]
        return Templates(schedule.quantities, (one for one in schedule.samples if not one[program.over.base]), rules)

    def _in_play(self, lemma: Worded) -> tuple[Expr, str]:
        over = build.load(self._schedule.prover.program.over)
        return build.some((over, lemma.value)), f"game_over or ({lemma.words})"

    def _against(self, doubts: Iterable[Doubt], tried: Container[Expr]) -> Iterator[tuple[Expr, str]]:
        """For each doubt, a few lemmas that rule out its position while the game goes on, with their words."""
        for doubt in (one for one in dict.fromkeys(doubts) if one.start and one.about):
            found = map(self._in_play, self._templates.against(doubt.start or (), doubt.about))
            likely = islice((one for one in found if one[0] not in tried), 3 * LEMMAS_AT_ONCE)
            yield from islice((one for one in likely if self._stands(one[0])), LEMMAS_AT_ONCE)

    def _search_against(self, lemma: Expr) -> bool:
        """Whether a short search fails to break the lemma. The solver would take far longer to give up on it."""
        schedule = self._schedule
        self._searches_left -= 1
        return (
            self._searches_left < 0
            or Ascent(schedule.searcher, build.negate(lemma)).go_on(schedule.effort.searching // _SEARCHES) is None
        )
