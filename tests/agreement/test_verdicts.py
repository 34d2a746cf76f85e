"""Every verdict on a small game is the truth, as a census of all its positions finds it."""

from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from fuzznet_rules.ir.variant import setting_text, variants
from fuzznet_rules.language import syntax as s
from fuzznet_rules.verify.options import Effort
from fuzznet_rules.verify.run import Options, verify
from tests.agreement.census import Census, Undecidable, replay
from tests.agreement.leaks import judge_secrecy
from tests.agreement.programs import GUESSING, PURSUITS, TINY
from tests.agreement.referee import Referee
from tests.agreement.trials import awkward_games, read, run_trials
from tests.agreement.values import Fault, written

CLAIMS = 12
SMALL = Effort(
    solver_steps=5_000_000,
    wandering=60,
    searching=2000,
    samples=3,
    property_games=0,
    shortening=200,
    unrolled=2,
    lemmas=6,
    plans=24,
)
EFFORTS = {
    "by induction alone": replace(SMALL, positions=0, wandering=1, searching=1, shortening=0, lemmas=0, plans=0),
    "with guesses": replace(SMALL, positions=0, searching=1, shortening=0),
    "with a census of its own": SMALL,
}
SECRECY_EFFORTS = {
    "by proof alone": replace(EFFORTS["by induction alone"], wandering=0, unrolled=0),
    "with a census of its own": replace(SMALL, wandering=0, searching=1, unrolled=0, lemmas=0, shortening=0),
}
"""With no random play, which would find most leaks before a wrong proof could be given."""


def census_of(rules):
    return Census(Referee(rules, variants(rules)[-1]), most_runs=1200)


def hardest_claims(text, census, random):
    """The game with those of its claims that a wrong proof would most likely get past, and some others."""

    def lateness(claim):
        try:
            found = [at for names in census.referee.instances(claim) for at in census.evidence(claim, names)]
        except Fault as fault:
            return random.choice([-1, 1]) if fault.certain else -1
        if found:
            return min(census.depths[at] for at in found) + 1 / len(found) + (claim.form == "possible") / 2
        ends = claim.form != "at the end" or any(rest.state["game_over"] for rest in census.rests)
        return random.random() * (2 if ends and not claim.whenever else 1)

    claims = census.referee.edition.all(s.Claim)
    if len(claims) <= CLAIMS:
        return text
    scores = {claim: lateness(claim) for claim in claims}
    kept = [claim for claim in sorted(claims, key=scores.get)[-CLAIMS:] if scores[claim] >= 0]
    starts = [claim.span.start for claim in claims]
    written_out = dict(zip(claims, (text[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)), strict=True))
    return text[: starts[0]] + "".join(written_out[claim] for claim in kept)


def judge_claim(result, census, claim, names, faulty):
    referee, possible = census.referee, claim.form == "possible"
    if result.verdict == ("refuted" if possible else "proved"):
        assert not faulty
        assert not census.evidence(claim, names)
    elif result.verdict == ("witnessed" if possible else "refuted"):
        rests, fault = replay(referee, result.moves)
        assert fault is None
        if possible:
            assert referee.says(claim.later or claim.body, rests[-1], names)
            assert not claim.later or any(referee.says(claim.body, rest, names) for rest in rests[:-1])
        elif claim.form == "still possible":
            assert faulty or census.number(rests[-1]) in census.evidence(claim, names)
        elif claim.form in PURSUITS:
            assert faulty or census.evidence(claim, names) & set(map(census.number, rests))
        else:
            assert referee.breaks(claim, rests[-1], names)
    else:
        assert result.verdict in ("tested", "unknown")


def verdicts(text, random, seen):
    try:
        rules = read(hardest_claims(text, census_of(read(text)), random))
        census = census_of(rules)
    except Undecidable:
        seen["games with no census"] += 1
        return
    referee, faulty = census.referee, census.faulty
    claims = {
        (claim.name.text, *map(written, names.values())): (claim, names)
        for claim in referee.edition.all(s.Claim)
        for names in referee.instances(claim)
    }
    try:
        for claim, names in claims.values():
            census.evidence(claim, names)
    except Fault:
        faulty = True
    for how, effort in EFFORTS.items():
        report = verify(rules, Options(edition=referee.edition.name, jobs=0, effort=effort))
        assert not any("contradicts" in problem.message for problem in report.problems)
        results = {(one.claim, *map(setting_text, one.for_.values())): one for one in report.results}
        for key, (claim, names) in claims.items():
            judge_claim(result := results.pop(key), census, claim, names, faulty)
            seen[f"{result.verdict} {how}"] += 1
            if result.verdict == "proved" and not effort.positions:
                seen.update([f"`{claim.form}` proved by plans"] * (claim.form in PURSUITS))
                seen["proved with lemmas"] += "lemmas" in result.reason
            if effort.positions and not faulty:
                if claim.form == "possible" and result.moves and not claim.later and effort.shortening:
                    assert len(result.moves) == min(census.lengths[at] for at in census.evidence(claim, names))
                assert result.verdict in ("proved", "refuted", "witnessed") or "condition" in result.reason
        if secrecy := results.pop(("moves_keep_secrets",), None):
            judge_secrecy(secrecy, census)
        if cards := results.pop(("every_card_is_in_one_place",), None):
            assert cards.verdict != "refuted" and (faulty or not effort.positions or cards.verdict == "proved")
        found = {obligation.verdict for obligation in results.values()}
        assert ("proved" if faulty else "refuted") not in found
        assert not effort.positions or ("refuted" if faulty else "proved") in found
    seen["games that can fault"] += faulty


@pytest.mark.slow
def test_verdicts_are_true():
    wanted = [f"{verdict} {how}" for verdict in ("proved", "refuted", "witnessed") for how in EFFORTS]
    run_trials(verdicts, TINY, 12, lambda seen: all(seen[one] >= 5 for one in wanted))


def secrecy(text, random, seen):
    try:
        census = census_of(rules := read(text))
    except Undecidable:
        seen["games with no census"] += 1
        return
    for how, effort in SECRECY_EFFORTS.items():
        options = Options(edition=census.referee.edition.name, jobs=0, effort=effort, needs_witnesses=False)
        report = verify(rules, options)
        assert not any("contradicts" in problem.message for problem in report.problems)
        (result,) = (one for one in report.results if one.claim == "moves_keep_secrets")
        seen[f"{'leaky' if judge_secrecy(result, census) else 'tight'} and {result.verdict} {how}"] += 1


@pytest.mark.slow
def test_verdicts_on_secrecy_are_true():
    def enough(seen):
        withheld = seen["leaky and unknown by proof alone"] + seen["leaky and tested by proof alone"]
        others = seen["leaky and refuted with a census of its own"], seen["tight and proved by proof alone"]
        return min(withheld, *others) >= 2

    run_trials(secrecy, GUESSING, 12, enough)


@pytest.mark.slow
@pytest.mark.parametrize("text", awkward_games())
def test_awkward_games(text):
    verdicts(text, Random(0), seen := Counter())
    assert not seen["games with no census"]
