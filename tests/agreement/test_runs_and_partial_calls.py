"""Games that ask whether a run is long enough, and that search by a `let` which is given its first arguments."""

import re
from dataclasses import replace

import pytest

from tests.agreement.programs import RICH, TINY
from tests.agreement.test_meaning import meaning
from tests.agreement.test_symbolic_turns import symbolic_turns
from tests.agreement.trials import run_trials
from tests.agreement.vocabulary import BOARD_TOPICS, TOPICS
from tests.native_engine import HAS_LLVM

NEEDED = ("boards", "chains")
SMALL = replace(TINY, claims=1, probes=4, topics=(*BOARD_TOPICS, *NEEDED), omitted=tuple(sorted({*TOPICS} - {*NEEDED})))
FORMS = {
    **{f"games with a run of {n}": rf"run\(.*\) >= {n} then {1 << n} else 0" for n in range(8)},
    "games with a partial call on a board": r", near_for\(",
    "games with a partial call in a chain": r", touches_for\(",
}
pytestmark = pytest.mark.slow


def test_they_keep_their_meaning():
    def counted(text, random, seen):
        meaning(text, random, seen)
        seen.update(what for what, form in FORMS.items() if re.search(form, text))

    run_trials(counted, replace(SMALL, probes=RICH.probes), 12, lambda seen: all(seen[what] for what in FORMS))


def test_symbolic_turns_agree():
    assert run_trials(symbolic_turns, SMALL, 3)["runs"] > 5


@pytest.mark.skipif(not HAS_LLVM, reason="needs llvmlite")
def test_native_code_agrees():
    from tests.agreement.test_native_code import native_code

    assert run_trials(native_code, SMALL, 3)["moves"] > 5
