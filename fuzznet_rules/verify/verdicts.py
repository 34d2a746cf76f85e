"""Turns what the ledger holds into a verdict for each claim and obligation."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import assert_never

from fuzznet_rules.game.stepper import Moves
from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.claims import Claim, Holds, Possible, Pursuit
from fuzznet_rules.ir.expressions import Checked, Expr, FaultKind, Site, nodes
from fuzznet_rules.ir.piles import ALL_CARDS_KEPT
from fuzznet_rules.ir.program import Program
from fuzznet_rules.language.phrases import counted
from fuzznet_rules.language.source import Span
from fuzznet_rules.verify.judge import Faulted
from fuzznet_rules.verify.ledger import Ledger
from fuzznet_rules.verify.places.showing import Doubt
from fuzznet_rules.verify.proof.gaps import MOST_VALUES, explain
from fuzznet_rules.verify.proof.prover import NO_FAULT, Gap, Property
from fuzznet_rules.verify.reports.model import Outcome, Verdict

OBLIGATIONS: dict[FaultKind, tuple[str, str]] = {
    "range": ("every_value_in_range", "Every value stays in its range, and whatever is looked up exists"),
    "no_move": ("every_choice_has_a_move", "There is a legal move at every choice, and a move in every turn"),
    "division": ("no_division_by_zero", "Nothing is divided by zero"),
    "weight": ("no_negative_weight", "No chance has a negative weight"),
    "discard": ("only_face_up_cards_are_discarded", "A card is discarded only from the face-up row"),
    "pile": ("only_cards_that_are_there_are_taken", "A card is taken only from a pile that holds it"),
    "mark": ("every_mark_is_in_its_picture", "Every mark falls inside its picture"),
    "limit": ("no_limit_is_passed", "No game passes a limit of the engine"),
}
SECRETS_KEPT = "moves_keep_secrets", "The moves on offer give no secret away"
BUILT_IN = {name for name, _ in (*OBLIGATIONS.values(), ALL_CARDS_KEPT, SECRETS_KEPT)}
ALWAYS_OBLIGED = ("range", "no_move")
_WITHOUT_A_VALUE = {
    "would be {value}, ": "would be ",
    "no {value}": "no such card",
    "would hold {value}": "would hold too many",
    "there are {value} to": "there are too many to",
    "a weight of {value}, which is": "a weight",
    "{value}": "some value",
}
_HELP_THE_SEARCH = "spell out each condition that it needs, for the search to work towards, or try a larger --budget"
UNTIL_A_FAULT = "it holds until a fault"
STOPPED = "the run stopped before this was settled"


@dataclass(frozen=True)
class Finding:
    """A verdict and its grounds. `empty` marks a claim whose condition can never arise. `span` is where a fault
    happened."""

    verdict: Verdict
    reason: str
    game: Moves | None = None
    tested: int | None = None
    details: list[str] = field(default_factory=list)
    empty: bool = False
    span: Span | None = None
    other_game: Moves | None = None

    def outcome(self, *, known_finding: bool = False, testing_is_enough: bool = False) -> Outcome:
        if self.empty:
            return "failed"
        if self.verdict in ("tested", "unknown"):
            return "met" if self.verdict == "tested" and testing_is_enough else "undecided"
        return "met" if (self.verdict == "refuted") == known_finding else "failed"


def fault_kinds(roots: Iterable[Expr]) -> set[FaultKind]:
    return {node.site.kind for node in nodes(*(one for one in roots if one.faults)) if isinstance(node, Checked)}


def obligations(program: Program, evaluated: Sequence[Expr], further: Collection[FaultKind]) -> list[FaultKind]:
    """The obligations of every game, and those that this one could break."""
    roots = [expr for statement in ir.walk(program.setup + program.turn) for expr in ir.own_expressions(statement)]
    kinds = {*ALWAYS_OBLIGED, *fault_kinds((*roots, *evaluated)), *further}
    return [kind for kind in OBLIGATIONS if kind in kinds and kind != "limit"]


def _place(site: Site) -> str:
    words = site.message
    for exact, vague in _WITHOUT_A_VALUE.items():
        words = words.replace(exact, vague)
    return f"{site.span}: {words}"


def _is_a_sum(site: Site) -> bool:
    return site.kind == "range" and "+=" in site.span.text


def _position(ledger: Ledger, doubt: Doubt) -> list[str]:
    """The values from which a turn may break a goal, if they are few enough to read."""
    start, view = doubt.start, ledger.judge.playable.view
    if doubt.ran_out or not start or not 0 < len(doubt.about) <= MOST_VALUES:
        return []
    values = "; ".join(view.value(cell, start, start) for cell in sorted(doubt.about))
    return [f"  From a position that may be unreachable, in which {values}."]


def _ran_out(ledger: Ledger) -> str:
    if ledger.can_do_more:
        return "the solver ran out of budget; try a larger --budget, or a supporting claim"
    return "the solver ran out, at the most that it can be given; try a supporting claim, or a smaller game"


_FOR_NO_MOVE = "; or say what happens then, with `otherwise` after a choice, or `draw up to`"


def _by_places(ledger: Ledger, formula: Property, kind: FaultKind | None) -> tuple[str, list[str], Span | None] | None:
    """What a proof place by place left of a formula, or of an obligation: why it is undecided, details and a place."""
    if own := [site for site in ledger.open_places if site.kind == kind]:
        advice = "write why it can't happen as a supporting claim, or guard it in the rules"
        advice = _ran_out(ledger) if all(ledger.open_places[site].ran_out for site in own) else advice
        advice += "; a total with no natural limit can be a `number`" if any(map(_is_a_sum, own)) else ""
        advice += _FOR_NO_MOVE if kind == "no_move" else ""
        details = [line for site in own for line in (_place(site), *_position(ledger, ledger.open_places[site]))]
        return f"the proof left {counted(len(own), 'place')} open: {advice}", details, own[0].span
    if formula is not NO_FAULT and (doubt := ledger.doubts.get(formula)):
        why = "the proof needs a supporting claim, unless it rests on a region or a very large formula"
        return _ran_out(ledger) if doubt.ran_out else why, _position(ledger, doubt), None
    is_held = kind or (formula is not NO_FAULT and (build.negate(formula),) in ledger.until_a_fault)
    if is_held and (first := next(iter(ledger.open_places), None)):
        return f"{UNTIL_A_FAULT}, but one is not ruled out", [f"Still open: {_place(first)}"], None
    return None


def _unproved(
    ledger: Ledger, gap: Gap | None, formula: Property, games: int, waits_for: str = "", kind: FaultKind | None = None
) -> Finding:
    """The finding on what wasn't proved. Without a gap of its own, it waits for the obligations."""
    if ledger.contradicted:
        return Finding("unknown", "a game contradicted one of the proofs, so none of them is trusted")
    if ledger.faults:
        is_closed = kind and ledger.open_places and all(site.kind != kind for site in ledger.open_places)
        if is_closed or (formula is not NO_FAULT and (build.negate(formula),) in ledger.until_a_fault):
            places = [f"It faults at {_place(one.fault.site)}" for one in ledger.faults.values()]
            return Finding("unknown", f"{UNTIL_A_FAULT}, but the rules can fault", details=places)
        return Finding("unknown", "nothing can be proved while the rules can fault")
    if gap is None and (finding := _by_places(ledger, formula, kind)):
        why, details, span = finding
        if games:
            return Finding("tested", f"it held in {counted(games, 'game')}, and {why}", None, games, details, span=span)
        return Finding("unknown", why, details=details, span=span)
    if not ledger.is_finished and formula is NO_FAULT and gap and gap.moves is not None:
        why = "the run stopped while every proof was waiting for a supporting claim that rules out this position"
    elif not ledger.is_finished:
        why, gap = STOPPED, None
    elif gap is None:
        why = f"nothing is proved until {f'`{waits_for}` is' if waits_for else 'faults have been ruled out'}"
    elif gap.moves is not None:
        why = "the proof needs a supporting claim that rules out this position, unless a game can reach it"
    else:
        why = _ran_out(ledger)
    if gap and gap.start and gap.moves is not None and (faulted := ledger.judge.fault(gap.moves, gap.start)):
        why += _FOR_NO_MOVE if faulted.fault.site.kind == "no_move" else ""
    details = explain(ledger.judge, gap, formula) if gap else []
    return (
        Finding("tested", f"it held in {counted(games, 'game')}, but {why}", None, games, details)
        if games
        else Finding("unknown", why)
    )


def waiting_for_faults(ledger: Ledger, games: int) -> Finding:
    return _unproved(ledger, None, NO_FAULT, games)


def fault_finding(faulted: Faulted) -> Finding:
    site = faulted.fault.site
    return Finding("refuted", site.describe(faulted.fault.value), faulted.game, span=site.span)


def obligation_finding(ledger: Ledger, kind: FaultKind, games: int) -> Finding:
    """The finding on an obligation. All are proved as one, and a gap in that proof belongs to the one whose fault it
    shows."""
    if faulted := ledger.faults.get(kind):
        return fault_finding(faulted)
    if ledger.faultless:
        return Finding("proved", ledger.faultless)
    gap = ledger.gaps.get(NO_FAULT)
    shown = ledger.judge.fault(gap.moves, gap.start) if gap and gap.moves is not None else None
    if shown and shown.fault.site.kind != kind:
        return _unproved(ledger, None, NO_FAULT, games, OBLIGATIONS[shown.fault.site.kind][0], kind)
    return _unproved(ledger, gap if shown or not ledger.open_places else None, NO_FAULT, games, kind=kind)


def claim_finding(ledger: Ledger, claim: Claim, games: int, pursued: Finding | None) -> Finding:
    """The finding on a claim. `pursued` is that on a claim about progress, if the run got so far."""
    match statement := claim.statement:
        case Possible(stages):
            if stages in ledger.found:
                game = ledger.found[stages]
                return Finding("witnessed", f"in a game of {counted(len(game), 'move')}", game)
            if how := ledger.ruled_out(stages):
                return Finding("refuted", f"it can never happen: proved {how}")
            if not ledger.is_finished:
                return Finding("unknown", STOPPED)
            more = "the search stopped at a fault" if ledger.faults else _HELP_THE_SEARCH
            return Finding("unknown", f"no game was found, and none was ruled out; {more}")
        case Holds(formula, condition):
            failure = (build.negate(formula),)
            if failure in ledger.found:
                game = ledger.found[failure]
                return Finding("refuted", f"it fails after {counted(len(game), 'move')}", game)
            how = ledger.ruled_out(failure)
            gap = None if failure in ledger.until_a_fault else ledger.gaps.get(formula)
            finding = Finding("proved", how) if how else _unproved(ledger, gap, formula, games)
            if finding.verdict == "tested" and claim.is_known_finding and ledger.is_finished:
                finding = Finding("tested", "no game was found that breaks it; try a larger --budget", tested=games)
        case Pursuit(condition):
            finding = pursued or _unproved(ledger, None, NO_FAULT, games * ledger.is_finished)
            if finding.verdict in ("proved", "tested") and (ledger.faults or ledger.contradicted):
                finding = _unproved(ledger, None, NO_FAULT, games)
        case None:
            raise AssertionError("a claim that is left out has no verdict")
        case _:
            assert_never(statement)
    if finding.verdict == "refuted" or (condition,) in ledger.found:
        return finding
    if how := ledger.ruled_out((condition,)):
        return Finding("unknown", f"it says nothing, because its condition can never arise: proved {how}", empty=True)
    if finding.verdict == "unknown":
        return finding
    if not ledger.is_finished:
        return Finding("unknown", STOPPED)
    return replace(
        finding, verdict="unknown", reason="no game was found in which its condition arises, so it may say nothing"
    )
