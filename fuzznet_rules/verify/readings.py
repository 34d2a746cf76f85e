"""Settles whether a picture, a reason or a rating can fault. None of them affects play, so no claim waits for this."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.stepper import Moves, Stepper, following
from fuzznet_rules.ir.expressions import FaultKind
from fuzznet_rules.ir.idle_checks import IdleChecks
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.readings import ratings, reasons, with_readings
from fuzznet_rules.lowering import CompiledGame
from fuzznet_rules.verify import verdicts
from fuzznet_rules.verify.judge import Faulted, Judge
from fuzznet_rules.verify.ledger import Ledger
from fuzznet_rules.verify.places.settling import Places
from fuzznet_rules.verify.proof.prover import Prover
from fuzznet_rules.verify.schedule import Schedule
from fuzznet_rules.verify.verdicts import Finding


class Readings:
    """Checks pictures, reasons and ratings. `kinds` are the faults that they could have, by their text alone."""

    def __init__(self, compiled: CompiledGame, play: Schedule) -> None:
        self._compiled, self._play = compiled, play
        self._shown = [one for picture in compiled.queries.pictures for one in picture.readings() if one.faults]
        self.kinds = verdicts.fault_kinds([*self._shown, *ratings(compiled.program), *reasons(compiled.program)])
        self._schedule: Schedule | None = None
        self._faults: dict[FaultKind, Faulted] = {}
        self._is_settled = False

    def settle(self, known_games: Sequence[Moves]) -> None:
        play, self._is_settled = self._play, True
        if not self.kinds or play.ledger.faults:
            return
        is_whole = not play.prover.is_large and play.prover.can_follow
        if play.ledger.faultless and is_whole and play.prover.can_be_read(self._shown):
            return
        shown = [one for one in map(IdleChecks().removed, self._shown) if one.faults]
        if not (shown or any(one.faults for read in (ratings, reasons) for one in read(self._compiled.program))):
            return
        checked = replace(self._compiled, program=with_readings(self._compiled.program, shown))
        prover = Prover(checked.program, play.prover.solver, play.prover.known, is_heavy=play.prover.is_heavy)
        ledger = Ledger(Judge(Playable(checked), ()), can_do_more=play.ledger.can_do_more)
        self._schedule = schedule = Schedule(ledger, prover, play.effort, play.seed)
        schedule.ledger.is_finished = True
        if not is_whole and play.ledger.faultless:
            Places(schedule).prove([])
        if is_whole or (play.ledger.faultless and not schedule.ledger.faultless):
            schedule.prove([])
        if not schedule.ledger.faultless:
            schedule.ledger.note_faults(known_games)
            schedule.wander(play.effort.wandering * (9 if is_whole and not schedule.ledger.faults else 1), seed=7)
            schedule.rule_out()
            schedule.prove_with_lemmas([])
            schedule.shorten_faults(play.effort.shortening)
        for faulted in filter(
            None, (self._read_along(schedule.judge, one.game) for one in schedule.ledger.faults.values())
        ):
            self._faults[faulted.fault.site.kind] = faulted

    def _read_along(self, checked: Judge, game: Moves) -> Faulted | None:
        """Plays the real game, and in each position reads what a person or a bot could."""
        machine, look = self._play.ledger.judge.machine, compile_expressions(*self._shown)
        stepper = Stepper.at(machine)

        def read(_: Stepper) -> int | None:
            look(stepper.cells)
            for move, strategy in product(checked.machine.moves(stepper.cells), range(len(machine.program.strategies))):
                machine.rating(stepper.cells, move, strategy)
            return following(game)(stepper)

        try:
            for cells in stepper.set_up().rests(read):
                look(cells)
        except RuleFault as fault:
            return Faulted(tuple(stepper.played), fault)
        return None

    def finding(self, kind: FaultKind, of_play: Finding) -> Finding:
        """The verdict on an obligation, given that for play alone."""
        if faulted := self._faults.get(kind):
            return verdicts.fault_finding(faulted)
        schedule = self._schedule
        if kind in self.kinds and verdicts.UNTIL_A_FAULT in of_play.reason:
            return replace(
                of_play, reason=of_play.reason.replace(verdicts.UNTIL_A_FAULT, "in play, " + verdicts.UNTIL_A_FAULT)
            )
        if of_play.verdict == "proved" and kind in self.kinds and not self._is_settled:
            return Finding("unknown", verdicts.STOPPED)
        if of_play.verdict != "proved" or kind not in self.kinds or schedule is None or schedule.ledger.faultless:
            return of_play
        if self._faults:
            return Finding("unknown", "it holds in play, but a picture, a reason or a rating can fault in another way")
        unproved = verdicts.obligation_finding(schedule.ledger, kind, schedule.random_games)
        why = "it is proved of play, but not of every picture, reason and rating"
        if unproved.verdict == "refuted":
            advice = "That is at a choice with no legal move, where nobody is shown it. Word it so that it can't fault."
            details = [f"{unproved.span}: {unproved.reason}.", advice]
            return Finding("tested", why, tested=schedule.random_games, details=details)
        return replace(unproved, reason=f"{why}: {unproved.reason}")
