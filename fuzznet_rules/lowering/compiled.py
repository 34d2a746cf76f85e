"""Compiles one variant of a checked rule set to a game that never changes again."""

import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Literal

from fuzznet_rules.ir import build
from fuzznet_rules.ir.claims import Claim
from fuzznet_rules.ir.domains import FLAGS, Domain
from fuzznet_rules.ir.expressions import Array, Expr
from fuzznet_rules.ir.narration import Narration
from fuzznet_rules.ir.program import Contest, Ending, Measure, Program, ScoreLine, Seating, Team
from fuzznet_rules.ir.readings import checks
from fuzznet_rules.ir.unrolling import FOR_PLAY, FOR_PROOFS, Appetite
from fuzznet_rules.ir.variant import TunedStrategy, Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.parsing.spacing import quoted
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Span
from fuzznet_rules.long_steps import abandonable, shown
from fuzznet_rules.lowering import scoring
from fuzznet_rules.lowering.claims.formulas import card_claim, fixed_text, is_invariant, lower_claim
from fuzznet_rules.lowering.claims.playtesting import Rater, lower_measure
from fuzznet_rules.lowering.dealt_sides import dealt_sides
from fuzznet_rules.lowering.expressions.lowerer import ExpressionLowerer
from fuzznet_rules.lowering.finishing import finished
from fuzznet_rules.lowering.queries import Queries
from fuzznet_rules.lowering.statements import turns
from fuzznet_rules.lowering.statements.lowerer import StatementLowerer
from fuzznet_rules.lowering.statements.narration import Narrator

Purpose = Literal["play", "playtest", "examples", "odds", "verify"]
"""What is compiled besides play. `playtest`: the strategies' ratings. `examples`: the claims that a given position must
meet. `odds`: who moved last, and whether they go again. `verify`: ratings, all claims, and the notes and traces."""


@dataclass(frozen=True)
class Playtest:
    """The strategies to compile in place of the rules' own list, and measures that are no part of the rules."""

    strategies: tuple[TunedStrategy, ...] = ()
    measures: tuple[s.Measure, ...] = ()


@dataclass(frozen=True, eq=False)
class CompiledGame:
    """One variant of a rule set, compiled. `variant` has only the settings that differ from their defaults. `visits`
    holds, for each move, branch and end trigger, whether the last turn reached it. `asked` holds the measures of a
    `Playtest`."""

    rules: RuleSet
    edition: Edition
    variant: Variant
    program: Program
    claims: tuple[Claim, ...]
    visits: Mapping[tuple[Span, str], Expr]
    queries: Queries
    narration: Narration
    asked: tuple[Measure, ...] = ()


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pauses garbage collection. Lowering makes many objects and frees few, so looking for garbage is wasted time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@shown("compiling the rules")
@abandonable()
@collector_paused()
def compile_game(
    rules: RuleSet, variant: Variant, purpose: Purpose | Playtest = "play", *, narrated: bool = False
) -> CompiledGame:
    """Compiles a variant. Raises `RulesError` for what can only be found out once the settings and players are known.

    A `narrated` game has the same moves, and carries the rules' own wording. Its positions hold what was last said.
    """
    try:
        x = declare(rules, variant, FOR_PROOFS if purpose == "verify" else FOR_PLAY)
        game = lower_game(rules, x, purpose, narrated=narrated)
    except RulesError as problem:
        if purpose != "verify" or problem.diagnostics[0].code != "too-large":
            raise
        game = lower_game(rules, x := declare(rules, variant, FOR_PLAY), purpose, narrated=narrated)
    x.layout.is_final = True
    return game


def declare(rules: RuleSet, variant: Variant, appetite: Appetite | None) -> ExpressionLowerer:
    """A lowerer with the variant's settings worked out, and its state laid out."""
    x = ExpressionLowerer(rules, variant, appetite)
    for setting in x.edition.all(s.Setting):
        x.declared.setting(setting)
    _lay_out_seating(x)
    for stored in x.edition.declarations:
        if isinstance(stored, s.State | s.Deck):
            x.declared.ref(stored)
    for history in x.edition.all(s.History):
        x.declared.histories.lay_out(history)
    if reads_first_round(rules, x.edition):
        x.layout.first_round_cell()
    x.declared.attributes.check()
    if x.edition.table:
        _ = x.declared.table.rims
    scoring.teams(x)
    return x


def _lay_out_seating(x: ExpressionLowerer) -> None:
    layout, edition = x.layout, x.edition
    verbs = {one.verb for one in edition.statements(s.Reseat)}
    reverses = bool(edition.statements(s.ReversePlay))

    def flags(name: str, *axes: Domain) -> Array:
        return layout.add(name, axes, FLAGS, "system")

    if verbs or reverses or edition.picks_first_player:
        layout.seating = Seating(
            flags("had a turn", layout.seats),
            flags("the round is over"),
            layout.add("first_player", (), layout.seats, "system") if edition.picks_first_player else None,
            flags("eliminated", layout.seats) if verbs - {"skip"} else None,
            flags("to miss a turn", layout.seats) if "skip" in verbs else None,
            flags("play is reversed") if reverses else None,
        )


def lower_game(
    rules: RuleSet, x: ExpressionLowerer, purpose: Purpose | Playtest, *, narrated: bool = False
) -> CompiledGame:
    edition, layout, verifying = x.edition, x.layout, purpose == "verify"
    own = edition.all(s.Strategy) if purpose in ("playtest", "verify") else []
    playtest = (
        purpose if isinstance(purpose, Playtest) else Playtest(tuple(TunedStrategy(one.name.text) for one in own))
    )
    strategies = [Rater(x.declared, one) for one in playtest.strategies]
    asked = tuple(found for one in playtest.measures for found in lower_measure(x, one))
    narrator = Narrator(x.declared) if narrated else None
    statements = StatementLowerer(x.declared, strategies, coverage=verifying, narrator=narrator)
    made = (one for one in edition.all(s.Claim) if verifying or (purpose == "examples" and is_invariant(edition, one)))
    claims = tuple(one for claim in made for one in lower_claim(x, claim))
    claims += (card_claim(x),) if layout.piles and verifying else ()
    notes = turns.note_updates(statements) if verifying else ()
    if purpose == "odds":
        layout.mover_cell()
        layout.went_again = layout.add("went again", (), FLAGS, "trace")
    has_givens = any(one.scenario.given is not None for one in rules.scenarios())
    if has_givens and not verifying and any(array.reset for array in layout.arrays):
        layout.is_given = layout.add("the position was given", (), FLAGS, "system")
    setup = turns.phase(statements, "setup", build.TRUE) + turns.first_turn(statements)
    play = turns.play_of_turn(statements)
    opening = turns.start_of_trace(statements) + turns.resets(layout, setup, play)
    turn = opening + play + turns.hand_over(statements, play) + notes

    def tie_line(line: s.Score | s.TieValue, points: tuple[Expr, ...]) -> ScoreLine:
        if isinstance(line, s.Score):
            return ScoreLine(*named(line), points)
        written = quoted(line.span).partition('"')[0].strip()
        return ScoreLine(written, fixed_text(x, line.title, x.top) if line.title else written, points)

    def named(rule: s.Ending | s.Score | s.Team) -> tuple[str, str]:
        return rule.name.text, fixed_text(x, rule.title, x.top) if rule.title else rule.name.text.replace("_", " ")

    standings, seats = x.declared.standings("now"), [build.const(seat) for seat in layout.seats.values]
    measures = tuple(found for one in edition.all(s.Measure) for found in lower_measure(x, one))
    totals = tuple(scoring.total(x, seat) for seat in seats)
    tie_breaks = tuple(map(tie_line, scoring.tie_breaks(x), standings.comparisons[1:]))
    result = scoring.result(x, standings, tuple(line.name for line in tie_breaks), dealt_sides(x, turn))
    contest = Contest(
        compared=standings.comparisons[0],
        lowest_wins=bool(edition.all(s.LowestWins)),
        teams=tuple(Team(*named(team), members) for team, members in scoring.teams(x).items()),
        is_cooperative=scoring.is_cooperative(x),
        payoffs=result.payoffs,
    )
    at_rest = [*totals, *(measure.value for measure in measures), *result.payoffs] if verifying else []
    if verifying:
        written = zip(scoring.tie_breaks(x), tie_breaks, strict=True)
        at_rest += (one for line, lowered in written if isinstance(line, s.TieValue) for one in lowered.points)
        at_rest += result.leaders if edition.all(s.Result) else ()
    setup, turn, move_kinds, secrets = finished(statements, setup, turn, totals)
    endings = tuple(Ending(*named(one), x.expr(one.condition, x.top)) for one in edition.all(s.Ending))
    lines = tuple(ScoreLine(*named(one), tuple(x.score(one, seat) for seat in seats)) for one in edition.all(s.Score))
    program = Program(
        players=len(seats),
        arrays=tuple(layout.arrays),
        setup=setup + checks(at_rest),
        turn=turn + checks(at_rest),
        move_kinds=move_kinds,
        to_move=layout.to_move,
        over=layout.over,
        ending=layout.ending,
        first_round=layout.first_round,
        mover=layout.mover,
        round_ended=layout.round_ended,
        went_again=layout.went_again,
        endings=endings,
        score_lines=lines,
        totals=totals,
        contest=contest,
        piles=tuple(layout.piles.values()),
        secrets=secrets,
        seating=layout.seating,
        result=result,
        tie_breaks=tie_breaks,
        measures=measures,
        strategies=tuple(strategy.name for strategy in strategies),
    )
    variant = replace(x.declared.variant, settings=tuple(sorted(x.declared.changed_settings().items())))
    visits = MappingProxyType({place: build.load(flag) for place, flag in (statements.visits or {}).items()})
    narration = narrator.narration() if narrator else Narration()
    return CompiledGame(rules, edition, variant, program, claims, visits, Queries(x), narration, asked)


def reads_first_round(rules: RuleSet, edition: Edition) -> bool:
    """Whether a rule reads `first_round`. If none does, it isn't kept, or it would tell equal positions apart."""
    uses: set[s.Node] = {name for name in rules.analysis.types if name.text == "first_round"}
    others = set(rules.editions.values())
    ancestor: Edition | None = edition
    while ancestor:
        others.discard(ancestor)
        ancestor = ancestor.parent
    foreign: list[s.Node] = [other.syntax for other in others if other.syntax]
    for claim in edition.all(s.Claim):
        foreign += [] if claim.is_made_in(edition.name) else [claim]
    return bool(uses and uses.difference(*map(s.descendants, foreign)))
