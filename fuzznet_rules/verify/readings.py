"""Settles whether a picture, a reason or a rating can fault. None of them affects play, so no claim waits for this."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from fuzznet_rules.engine.game import Engine
from fuzznet_rules.engine.python_source import compile_expressions
from fuzznet_rules.ir.expressions import FaultKind
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.lower import Lowered
from fuzznet_rules.ir.readings import ratings, reasons, with_readings
from fuzznet_rules.verify import verdicts
from fuzznet_rules.verify.inquiry import Inquiry
from fuzznet_rules.verify.judge import Faulted, Game, Judge
from fuzznet_rules.verify.proofs import Prover
from fuzznet_rules.verify.verdicts import Finding


class Readings:
    """`kinds` are the faults that they could have, to judge by their text alone."""

    def __init__(self, lowered: Lowered, play: Inquiry) -> None:
        self._lowered, self._play = lowered, play
        self._shown = [one for picture in lowered.pictures for one in picture.readings() if one.faults]
        self._in_reasons = verdicts.fault_kinds(reasons(lowered.program))
        self.kinds = verdicts.fault_kinds([*self._shown, *ratings(lowered.program)]) | self._in_reasons
        self._inquiry: Inquiry | None = None
        self._faults: dict[FaultKind, Faulted] = {}

    def settle(self, known_games: Sequence[Game]) -> None:
        play = self._play
        if not self.kinds or play.faults:
            return
        if play.faultless and not self._in_reasons and play.prover.can_be_read(self._shown):
            return
        checked = copy(self._lowered)
        checked.program = with_readings(checked.program, self._shown)
        prover = Prover(checked.program, play.prover.checker, play.prover.known)
        self._inquiry = inquiry = Inquiry(Judge(Engine(checked), ()), prover, play.effort, play.seed)
        inquiry.prove([], [])
        if not inquiry.faultless:
            inquiry.note_faults(known_games)
            inquiry.wander()
            inquiry.rule_out()
            inquiry.shorten_faults(play.effort.shortening)
        for faulted in filter(None, (self._read_along(inquiry.judge, one.game) for one in inquiry.faults.values())):
            self._faults[faulted.fault.site.kind] = faulted

    def _read_along(self, checked: Judge, game: Game) -> Faulted | None:
        """Plays the real game, and in each position reads what a person or a bot could."""
        machine, look = self._play.judge.machine, compile_expressions(*self._shown)
        cells, played = machine.blank(), 0
        try:
            legal = machine.start(cells)
            while True:
                look(cells)
                for move in checked.machine.moves(cells):
                    for strategy in range(len(machine.program.strategies)):
                        machine.rating(cells, move, strategy)
                if machine.is_over(cells) or (legal and played == len(game)):
                    return None
                played += bool(legal)
                legal = machine.play(cells, game[played - 1]) if legal else machine.resume(cells)
        except RuleFault as fault:
            return Faulted(game[:played], fault)

    def finding(self, kind: FaultKind, of_play: Finding) -> Finding:
        """The verdict on an obligation, given that for play alone."""
        if faulted := self._faults.get(kind):
            return verdicts.fault_finding(faulted)
        inquiry = self._inquiry
        if of_play.verdict != "proved" or kind not in self.kinds or inquiry is None or inquiry.faultless:
            return of_play
        if self._faults:
            return Finding("unknown", "it holds in play, but a picture, a reason or a rating can fault in another way")
        unproved = verdicts.obligation_finding(inquiry, kind, inquiry.random_games)
        why = "it is proved of play, but not of every picture, reason and rating"
        if unproved.verdict == "refuted":
            return Finding("tested", why, tested=inquiry.random_games, excused=True)
        return replace(unproved, verdict="tested", reason=f"{why}: {unproved.reason}", excused=True)
