"""The way in to lowering: one variant of a checked rule set becomes a `Program`, with all that is said about it."""

import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Literal

from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.lowering import scoring, turns
from fuzznet_rules.ir.lowering.claims import Claim, fixed_text, lower_claim
from fuzznet_rules.ir.lowering.declarations import Declarations
from fuzznet_rules.ir.lowering.expressions import Env
from fuzznet_rules.ir.lowering.pictures import Picture, lower_picture
from fuzznet_rules.ir.lowering.statements import Place, Statements, put
from fuzznet_rules.ir.lowering.values import Scalar, Value
from fuzznet_rules.ir.program import Ending, Measure, Program, ScoreLine
from fuzznet_rules.ir.readings import checks
from fuzznet_rules.ir.statements import Body, Text
from fuzznet_rules.ir.variant import SettingValue, Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Span

Purpose = Literal["play", "playtest", "verify", "odds"]
"""`playtest` adds the strategies' ratings. `verify` adds those and the claims, with the notes and traces that they
read. `odds` keeps who moved last, and what the resets cleared."""


@contextmanager
def collector_paused() -> Iterator[None]:
    """Lowering makes many objects and frees few, so looking for garbage among them is wasted time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Lowering:
    """A variant's settings, kinds and state, ready to lower what is said about them.

    Raises `RulesError` for what can only be found out once the settings and the number of players are known.
    """

    def __init__(self, rules: RuleSet, variant: Variant) -> None:
        self.rules = rules
        self.declared = declared = Declarations(rules, variant)
        self.edition = edition = declared.edition
        for setting in edition.all(s.Setting):
            declared.setting(setting)
        self.settings: dict[str, SettingValue] = declared.changed_settings()
        self.variant = Variant(variant.edition, variant.players, tuple(sorted(self.settings.items())))
        for stored in edition.declarations:
            if isinstance(stored, s.State | s.Deck):
                declared.ref(stored)
        if _reads_first_round(rules, edition):
            declared.layout.first_round_cell()

    def _env(self, names: Mapping[str, Value] | None) -> Env:
        return Env(self.declared.top.me, names or {})

    def value(self, expr: s.Expr, names: Mapping[str, Value] | None = None) -> Value:
        return self.declared.x.value(expr, self._env(names))

    def expression(self, expr: s.Expr, names: Mapping[str, Value] | None = None) -> Expr:
        return self.declared.x.expr(expr, self._env(names))

    def text(self, template: s.Template, names: Mapping[str, Value] | None = None) -> str:
        """A string whose values are known before the game starts, and are not tables."""
        return fixed_text(self.declared, template, self._env(names))

    def live_text(self, template: s.Template, names: Mapping[str, Value] | None = None) -> Text:
        """A string to be written for a position."""
        return self.declared.x.text(template, self._env(names))

    def instances(self, binders: tuple[s.Binder, ...]) -> list[dict[str, Scalar]]:
        """The values that a `for each` goes through."""
        x = self.declared.x
        return [
            {one.name.text: x.scalar(one.name, env) for one in binders} for env in x.instances(binders, self._env(None))
        ]

    def given(self, body: s.Body, names: Mapping[str, Value] | None = None) -> Body:
        """Statements that turn the cells before set-up into a given position, at rest after the first round."""
        statements = Statements(self.declared, [])
        statements.in_given = True
        first_round = self.declared.layout.first_round
        start = (put(first_round, build.FALSE),) if first_round else ()
        return start + statements.body(body, Place(self._env(names)))

    @cached_property
    def pictures(self) -> list[Picture]:
        return [one for picture in self.edition.all(s.Picture) for one in lower_picture(self.declared, picture)]


class Lowered(Lowering):
    """A whole variant."""

    @collector_paused()
    def __init__(self, rules: RuleSet, variant: Variant, purpose: Purpose = "play") -> None:
        super().__init__(rules, variant)
        declared, edition = self.declared, self.edition
        strategies = edition.all(s.Strategy) if purpose in ("playtest", "verify") else []
        statements = Statements(declared, strategies, coverage=purpose == "verify")
        claims = edition.all(s.Claim) if purpose == "verify" else []
        self.claims: list[Claim] = [one for claim in claims for one in lower_claim(declared, claim)]
        notes = turns.note_updates(statements) if purpose == "verify" else ()
        if purpose == "odds":
            declared.layout.mover_cell()
            for array in (one for one in tuple(declared.layout.arrays) if one in declared.layout.reset):
                declared.layout.at(array, "before resets")
        setup = turns.phase(statements, "setup", build.TRUE) + turns.resets(statements, "turn")
        play = turns.play_of_turn(statements)
        turn = turns.start_of_trace(statements) + play + turns.hand_over(statements, play) + notes
        self.visits: dict[tuple[Span, str], Expr] = {
            place: build.load(flag) for place, flag in (statements.visits or {}).items()
        }

        self.standings = standings = scoring.standings(declared)
        seats = [build.const(seat) for seat in declared.layout.seats.values]
        measures = tuple(
            Measure(one.name.text, self._title(one), self.expression(one.value)) for one in edition.all(s.Measure)
        )
        if purpose == "verify":
            readings = (*standings.comparisons[0], *(measure.value for measure in measures))
            setup, turn = setup + checks(readings), turn + checks(readings)
        self.program = Program(
            players=variant.players,
            arrays=tuple(declared.layout.arrays),
            setup=setup,
            turn=turn,
            move_kinds=tuple(statements.choices.kinds.values()),
            to_move=declared.layout.to_move,
            over=declared.layout.over,
            ending=declared.layout.ending,
            first_round=declared.layout.first_round,
            mover=declared.layout.mover,
            round_ended=declared.layout.round_ended,
            endings=tuple(
                Ending(one.name.text, self._title(one), self.expression(one.condition)) for one in edition.all(s.Ending)
            ),
            score_lines=tuple(
                ScoreLine(line.name.text, self._title(line), tuple(declared.x.score(line, seat) for seat in seats))
                for line in edition.all(s.Score)
            ),
            totals=standings.comparisons[0],
            leaders=standings.leaders,
            tie_breaks=tuple(line.name.text for line in scoring.tie_breaks(declared)),
            deciding_line=standings.deciding_line,
            measures=measures,
            strategies=tuple(strategy.name.text for strategy in strategies),
        )

    def goal(self, odds: s.Odds, names: Mapping[str, Value]) -> Expr:
        """To be read at the rest after a turn, in a variant that was lowered for `odds`."""
        mover = build.clamp(build.load(self.declared.layout.mover_cell()), 1, self.variant.players)
        return self.declared.x.expr(odds.goal, Env(mover, names, "before resets"))

    def _title(self, rule: s.Ending | s.Score | s.Measure) -> str:
        return self.text(rule.title) if rule.title else rule.name.text.replace("_", " ")


def _reads_first_round(rules: RuleSet, edition: Edition) -> bool:
    """Where no rule reads it, it isn't kept, or it would tell equal positions apart."""
    uses: set[s.Node] = {name for name in rules.analysis.types if name.text == "first_round"}
    others = set(rules.editions.values())
    ancestor: Edition | None = edition
    while ancestor:
        others.discard(ancestor)
        ancestor = ancestor.parent
    foreign: list[s.Node] = [other.syntax for other in others if other.syntax]
    for claim in edition.all(s.Claim):
        foreign += [claim] if claim.only_in and edition.name not in (name.text for name in claim.only_in) else []
    return bool(uses and uses.difference(*map(s.descendants, foreign)))
