"""Verifies one variant, from the cheapest means to the dearest. Nothing is shared with any other variant."""

import gc
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path

from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.stepper import Moves
from fuzznet_rules.ir import build
from fuzznet_rules.ir.claims import Holds, Possible, Pursuit, Stages
from fuzznet_rules.ir.expressions import Expr, FaultKind
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.phrases import counted
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.lowering import collector_paused, compile_game
from fuzznet_rules.search.weighing import heaviness
from fuzznet_rules.verify import verdicts
from fuzznet_rules.verify.conclusion import Conclusion, VariantReport, label, main_goal
from fuzznet_rules.verify.judge import Judge
from fuzznet_rules.verify.ledger import Ledger
from fuzznet_rules.verify.options import Effort, Options
from fuzznet_rules.verify.places.settling import Places
from fuzznet_rules.verify.progress.endless_rounds import endless_round
from fuzznet_rules.verify.progress.hints import PlanBook, check_plans_can_be_saved
from fuzznet_rules.verify.progress.pursuits import Pursuits, dead_end
from fuzznet_rules.verify.proof.prover import NO_FAULT, Prover
from fuzznet_rules.verify.properties import MOST_MOVES, play_against
from fuzznet_rules.verify.readings import Readings
from fuzznet_rules.verify.saved import SavedGames
from fuzznet_rules.verify.schedule import QUICK, Priority, Schedule
from solver.solving import Solver

_HEAVY, _HEAVY_MOVES = 6, 60
"""A game whose turns are that heavy is written out only if they are short, and Hypothesis plays only so far into it."""


class Verification:
    """The verifying of one variant. `glance` and then `settle` do the work. Each yields what it is about to do, and
    `conclusion` can then report what is known so far."""

    def __init__(self, rules: RuleSet, variant: Variant, options: Options) -> None:
        self.options = options
        self.compiled = compiled = compile_game(rules, variant, "verify")
        asked = [claim for claim in compiled.claims if claim.name in options.claims or not options.claims]
        self.claims = [claim for claim in asked if claim.statement]
        evaluated = list(dict.fromkeys(one for claim in compiled.claims for one in claim.formulas if one.faults))
        self.judge = Judge(Playable(compiled), evaluated)
        solver = Solver(options.effort.solver_steps, options.store and options.store / "proofs", options.read_only)
        self.ledger = Ledger(self.judge, can_do_more=solver.can_do_more)
        weight = heaviness(self.judge.machine)
        prover = Prover(compiled.program, solver, is_heavy=weight >= _HEAVY)
        self.schedule = Schedule(self.ledger, prover, options.effort.for_turns_of(weight), options.seed)
        self.places = Places(self.schedule)
        self.readings = Readings(compiled, self.schedule)
        self.saved = SavedGames(options.store, compiled.variant, options.read_only)
        self.conclusion = Conclusion(self.schedule, self.readings, self.saved, asked, options.claims)
        self._pursuits = {claim: claim.statement for claim in self.claims if isinstance(claim.statement, Pursuit)}
        self._labels: dict[Stages, str] = {}
        self._unwanted: list[Stages] = []
        """The goals that fail the run if they are met."""
        self._short: set[Stages] = set()
        self._short_faults: set[FaultKind] = set()
        self._load = cache(self._read)
        self._set_goals()

    def _set_goals(self) -> None:
        def want(stages: Stages, priority: Priority, name: str) -> None:
            self.schedule.want(stages, priority)
            self._labels.setdefault(stages, name)

        for claim in self.claims:
            if goal := main_goal(claim):
                hoped_for = isinstance(claim.statement, Possible) != claim.is_known_finding
                want(goal, Priority.WANTED if hoped_for else Priority.DOUBT, label(claim))
                self._unwanted += [] if hoped_for else [goal]
        for claim, ending in zip(self._pursuits, self._dead_ends(), strict=True):
            if ending is not build.FALSE:
                want((ending,), Priority.DOUBT, f"{label(claim)} dead end")
        for claim in self.claims:
            if isinstance(claim.statement, Holds | Pursuit):
                want((claim.statement.condition,), Priority.WANTED, f"{label(claim)} condition")
            for number, part in enumerate(claim.statement.parts.values() if isinstance(claim.statement, Holds) else ()):
                want((part,), Priority.DOUBT, f"{label(claim)} part {number}")
        for number, flag in enumerate(() if self.options.claims else self.compiled.visits.values()):
            want((flag,), Priority.COVERAGE, f"coverage {number}")

    def _dead_ends(self) -> list[Expr]:
        return [dead_end(statement, self.compiled.program) for statement in self._pursuits.values()]

    def _read(self, name: str) -> Moves | None:
        moves = self.saved.load(name)
        return None if moves is None else self.judge.read(moves)

    def glance(self) -> Iterator[str]:
        """The cheap refutations."""
        yield "replaying saved games, and playing random ones"
        names = [*self._labels.values(), *(name for name, _ in verdicts.OBLIGATIONS.values())]
        self.schedule.glance(self._unwanted, [game for game in map(self._load, names) if game is not None])
        self.conclusion.games = self.schedule.random_games
        self._shorten_failures()
        if secrecy := self.conclusion.secrecy:
            name = verdicts.SECRETS_KEPT[0]
            secrecy.glance([game for game in map(self._load, (name, f"{name} other")) if game is not None])

    def settle(self) -> Iterator[str]:
        schedule, conclusion = self.schedule, self.conclusion
        yield "looking for games"
        self._look_for_games()
        yield "proving the claims by induction"
        throughout, at_the_end = self._expected(at_the_end=False), self._expected(at_the_end=True)
        if self._is_large:
            self.places.prove(throughout + at_the_end)
        if not self._is_large or schedule.needs_proof(throughout + at_the_end):
            schedule.prove(throughout, at_the_end, QUICK)
        if self.ledger.faults and schedule.prover.setup_is_impossible():
            fault = (faulted := next(iter(self.ledger.faults.values()))).fault
            plain = Judge(Playable(compile_game(self.compiled.rules, self.compiled.variant)), ())
            in_play = plain.fault(plain.read(self.judge.write(faulted.game)))
            words = "set-up can never be completed" if in_play else "a score or a measure faults before the first turn"
            conclusion.problem(f"{words}: {fault.site.describe(fault.value)}", fault.site.span)
        else:
            for stage in (self._settle_goals, self._settle_secrets, self._settle_pursuits, self._check_further):
                for activity in stage():
                    self._shorten_failures()
                    yield activity
        self.ledger.is_finished = True
        if self.ledger.contradicted:
            conclusion.problem("a real game contradicts a proof; this is a bug in fuzznet, so please report it")
        for goal in schedule.climbed - {main_goal(claim) for claim in self.claims}:
            self.saved.save(self._labels[goal], self.judge.write(self.ledger.found[goal]))

    def _expected(self, *, at_the_end: bool) -> list[Expr]:
        """The formulas that should hold. Claims not asked for are proved too, as support. Those about the end support
        none."""
        formulas = [
            claim.statement.formula
            for claim in (self.claims if at_the_end else self.compiled.claims)
            if isinstance(claim.statement, Holds) and not claim.is_known_finding
            if (claim.syntax.form == "at the end") == at_the_end
        ]
        return formulas + [build.negate(one) for one in self._dead_ends() if at_the_end and one is not build.FALSE]

    @property
    def _is_large(self) -> bool:
        return self.schedule.prover.is_large or not self.schedule.prover.can_follow

    def _look_for_games(self) -> None:
        schedule, games = self.schedule, []
        for goal in schedule.open():
            if (game := self._load(self._labels[goal])) is not None:
                games.append(game)
                self._short.update([goal] if self.ledger.offer(goal, game) else [])
        schedule.share(games)
        schedule.wander(min(schedule.effort.wandering, Effort.wandering), seed=1)  # Proofs wait for this.
        self.conclusion.games = schedule.random_games

    def _settle_goals(self) -> Iterator[str]:
        schedule, expected = self.schedule, self._expected(at_the_end=False) + self._expected(at_the_end=True)
        if NO_FAULT in self.ledger.gaps or self.ledger.open_places:
            yield "looking for a fault"
            schedule.wander(schedule.effort.wandering * (1 if self.ledger.faults else 9), seed=7)
        elif (turns := schedule.effort.wandering - Effort.wandering) > 0:
            yield "looking for games"
            schedule.wander(turns, seed=7)
        self.conclusion.games = schedule.random_games
        yield "proving what is left, with guesses about the end"
        schedule.prove_with_guesses(expected)
        yield from self._search(range(2), 1)
        yield from self._search(range(2, 3), self._share_of_effort())
        yield "ruling out what no game was found for"
        schedule.rule_out()
        if not self._is_large:
            yield "proving what is left, place by place"
            self.places.prove(expected)
        yield "finding lemmas"
        schedule.prove_with_lemmas(expected)
        yield "asking the solver for a short counterexample"
        schedule.unroll(Priority.DOUBT)
        yield "proving what is left, with the whole budget"
        schedule.prove_with_patience(expected)
        schedule.prove_with_lemmas(expected)
        yield from self._search(range(3, Priority.WANTED), self._share_of_effort())
        if self._share_of_effort() == 1 and self.options.needs_witnesses:
            yield "asking the solver about what the search didn't find"
            schedule.unroll(Priority.WANTED)
            schedule.prove_with_lemmas(schedule.denials())
            schedule.prove_with_patience(schedule.denials())

    def _search(self, rounds: range, share_of_effort: float) -> Iterator[str]:
        return (f"searching for {counted(goals, 'game')}" for goals in self.schedule.search(rounds, share_of_effort))

    def _share_of_effort(self) -> float:
        """The share of the search's effort to spend. Once the run is sure to fail, the designer would rather see why
        than wait for the last witnesses."""
        for claim in self.claims:
            goal = main_goal(claim) or ()
            refuted = goal in self.ledger.found if isinstance(claim.statement, Holds) else self.ledger.ruled_out(goal)
            if refuted and not claim.is_known_finding:
                return 0.02
        return 1

    def _settle_pursuits(self) -> Iterator[str]:
        options, cached = self.options, self.options.store and self.options.store / "plans"
        if not self._pursuits:
            return
        book = PlanBook(cached, options.plans, self.compiled.variant, is_thrifty=options.save_plans)
        pursuits = Pursuits(self.schedule, list(self._pursuits.values()), book)
        for claim, statement in self._pursuits.items():
            yield f"settling {label(claim)}"
            doubted = claim.is_known_finding or self._share_of_effort() < 1
            self.conclusion.pursued[claim] = pursuits.settle(
                statement,
                label(claim),
                self._load(label(claim)),
                doubted=doubted,
                lenient=claim.syntax.testing_is_enough,
            )
        if options.save_plans and options.plans:
            self._save_plans(book, options.plans)
        if cached and not options.read_only:
            with suppress(OSError):
                book.save(cached)

    def _save_plans(self, book: PlanBook, folder: Path) -> None:
        """Saves the plans. The folder was checked before the run; if it has changed since, the report says so, and is
        not lost."""
        try:
            check_plans_can_be_saved(folder, self.compiled.variant)
            book.save(folder)
        except RulesError as problem:
            self.conclusion.problem(f"the plans weren't saved: {problem.diagnostics[0].message}")
        except OSError as problem:
            self.conclusion.problem(f"the plans weren't saved: {problem.filename}: {problem.strerror}")

    def _check_further(self) -> Iterator[str]:
        yield "having Hypothesis play against the claims"
        self._test_properties()
        yield "shortening the games that were found"
        found = [goal for claim in self.claims if (goal := main_goal(claim)) and goal in self.ledger.found]
        new, old = ([goal for goal in found if (goal in self._short) == short] for short in (False, True))
        self.schedule.shorten(new, self.schedule.effort.shortening // 20, old)
        yield "checking pictures, reasons and ratings"
        names = [verdicts.OBLIGATIONS[kind][0] for kind in self.readings.kinds]
        if not self.options.claims or set(names) & set(self.options.claims):
            self.readings.settle([game for game in map(self._load, sorted(names)) if game is not None])
        self._test_rounds()

    def _settle_secrets(self) -> Iterator[str]:
        if secrecy := self.conclusion.secrecy:
            yield "proving that the moves keep secrets"
            secrecy.settle()

    def _test_properties(self) -> None:
        """Has Hypothesis play against the claims, even proved ones: breaking one would show a bug in the proofs."""
        games = self.schedule.effort.property_games
        if not games or self.ledger.faults:
            return
        goals = [goal for claim in self.claims if (goal := main_goal(claim)) and len(goal) == 1]
        unmet = [goal[0] for goal in goals if goal not in self.ledger.found]
        moves = _HEAVY_MOVES if self.schedule.prover.is_heavy else MOST_MOVES
        played = play_against(self.judge, unmet, games, self.options.seed, moves)
        for formula, game in played.failures.items():
            self.ledger.note_faults([game]) if formula is NO_FAULT else self.ledger.offer((formula,), game)
        self.conclusion.property_run(played)

    def _test_rounds(self) -> None:
        wanted = self.compiled.program.round_ended and not (self.options.claims or self.ledger.faults)
        if wanted and (game := endless_round(self.schedule)) is not None:
            moves = self.judge.write(game)
            shown = "; ".join(["...", *moves[-8:]] if len(moves) > 8 else moves) or "set-up"
            words = "a round can last for ever, since it ends only when play comes back to seat 1 from another seat"
            self.conclusion.warn(f"{words}. No way to end it was found after: {shown}")

    def _shorten_failures(self) -> None:
        """Shortens the games of new failures at once, since a failure is shown as soon as it is found."""
        moves, ledger = self.schedule.effort.shortening, self.ledger
        self.schedule.shorten(
            new := [one for one in self._unwanted if one in ledger.found and one not in self._short], moves
        )
        self._short.update(new)
        if ledger.faults.keys() - self._short_faults:
            self.schedule.shorten_faults(moves)
            self._short_faults = set(ledger.faults)


def verify_variant(rules: RuleSet, variant: Variant, options: Options) -> VariantReport:
    gc.collect()  # What the last variant left refers to itself, and nothing is collected during one.
    with collector_paused():
        verification = Verification(rules, variant, options)
        for _ in chain(verification.glance(), verification.settle()):
            pass
        return verification.conclusion.report()
