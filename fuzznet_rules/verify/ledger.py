"""What is known about one variant: which goals a game has met, and which a proof has ruled out.

A goal is something that might happen in a game: a claim failing, what a claim wants, or its condition arising. A game
is entered only once the judge has replayed it, and no proof counts until faults have been ruled out.
"""

from collections.abc import Iterable

from fuzznet_rules.game.stepper import Moves
from fuzznet_rules.ir import build
from fuzznet_rules.ir.claims import Stages
from fuzznet_rules.ir.expressions import Expr, FaultKind, Site
from fuzznet_rules.verify.judge import Faulted, Judge
from fuzznet_rules.verify.places.showing import Doubt
from fuzznet_rules.verify.proof.prover import NO_FAULT, Gap, Property


class Ledger:
    def __init__(self, judge: Judge, *, can_do_more: bool = True) -> None:
        self.judge = judge
        self.can_do_more = can_do_more
        """Whether a larger budget would give the solver more."""
        self.found: dict[Stages, Moves] = {}
        self.faults: dict[FaultKind, Faulted] = {}
        self.gaps: dict[Property, Gap] = {}
        self.open_places: dict[Site, Doubt] = {}
        """The places that may fault, as far as a proof place by place could tell."""
        self.until_a_fault: set[Stages] = set()
        """The goals that no game meets before it faults."""
        self.doubts: dict[Expr, Doubt] = {}
        self._ruled_out: dict[Stages, str] = {}
        self._faultless: str | None = None
        self.is_finished = False
        """Whether all has been tried that is going to be."""

    @property
    def size(self) -> tuple[int, ...]:
        """A value that changes when something is learned."""
        games = [*self.found.values(), *(one.game for one in self.faults.values())]
        return len(games), sum(map(len, games)), len(self._ruled_out), len(self.until_a_fault), bool(self._faultless)

    @property
    def faultless(self) -> str | None:
        """How it was proved that nothing faults, if it was."""
        return None if self.faults or self.contradicted else self._faultless

    def ruled_out(self, stages: Stages) -> str | None:
        """How it was proved that a goal can't happen, or that one of its stages can't."""
        proofs = (self._ruled_out.get(goal) for goal in (stages, *zip(stages)))
        return next(filter(None, proofs), None) if self.faultless else None

    @property
    def contradicted(self) -> bool:
        """Whether a real game shows something that was proved impossible, which would be a bug in the verifier."""
        is_broken = self._faultless and (self.faults.keys() - {"limit"} or self._ruled_out.keys() & self.found.keys())
        sites = (one.fault.site for kind, one in self.faults.items() if kind != "limit")
        was_closed = self.open_places and any(site not in self.open_places for site in sites)
        return bool(is_broken or was_closed or self.until_a_fault & self.found.keys())

    def is_open(self, stages: Stages) -> bool:
        return stages not in self.found and not self.ruled_out(stages)

    def rule_out_faults(self, how: str) -> None:
        self._faultless = self._faultless or how

    def rule_out(self, stages: Stages, how: str) -> None:
        self._ruled_out.setdefault(stages, how)

    def note_gaps(self, gaps: dict[Property, Gap]) -> None:
        """Notes where proofs stopped. A gap in set-up is a real game."""
        self.gaps = gaps | {
            broken: gap for broken, gap in self.gaps.items() if gap.moves is not None or broken not in gaps
        }
        for broken, gap in gaps.items():
            if gap.start is None and gap.moves is not None:
                self.note_faults([gap.moves])
                self.offer(() if broken is NO_FAULT else (build.negate(broken),), gap.moves)

    def offer(self, stages: Stages, game: Moves) -> bool:
        """Keeps the game, up to the turn that meets the goal, if the judge agrees that one does and no shorter game is
        known."""
        if not stages or (stages in self.found and len(self.found[stages]) <= len(game)):
            return False
        if (enough := self.judge.up_to(game, stages)) is not None:
            self.found[stages] = enough
        return enough is not None

    def note_faults(self, games: Iterable[Moves]) -> None:
        for game in sorted(games, key=len)[:20]:
            if faulted := self.judge.fault(game):
                known = self.faults.setdefault(faulted.fault.site.kind, faulted)
                self.faults[faulted.fault.site.kind] = min(known, faulted, key=lambda one: len(one.game))
