"""The words of each number and fact that a lemma can use mean what the prover takes them to mean."""

from dataclasses import replace

from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.verify.proof.quantities import Quantities
from fuzznet_rules.verify.proof.templates import Templates
from tests.agreement.programs import TINY
from tests.agreement.trials import any_rest, lower, run_trials


def lemmas_read_back(text, random, seen):
    compiled = lower(text)
    machine, quantities = Machine(compiled.program), Quantities(compiled)
    sample, *others = (any_rest(machine, random) for _ in range(8))
    templates = Templates(quantities, [sample] * 20 + others[:2], [])
    lemmas = {one.words: one.value for cells in others for one in templates.against(cells, range(len(cells)))}
    chosen = random.sample(sorted(lemmas), min(len(lemmas), 40))
    claims = "".join(f'always pasted_{number} "Pasted": {words}\n' for number, words in enumerate(chosen))
    pasted = {claim.name: claim for claim in lower(text + claims).claims}
    for number, words in enumerate(chosen):
        assert evaluate(lemmas[words], sample)
        for cells in (sample, *others):
            assert evaluate(pasted[f"pasted_{number}"].statement.formula, cells) == evaluate(lemmas[words], cells), (
                words
            )
    seen["lemmas"] += len(chosen)


def test_lemmas_mean_what_they_say():
    assert run_trials(lemmas_read_back, replace(TINY, states=6, claims=0), 9)["lemmas"] > 100
