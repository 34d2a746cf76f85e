"""Games that are sure to have a table with no edge, lists, and piles with a top face up or a hidden size."""

from dataclasses import replace

import pytest

from tests.agreement.programs import RICH, SECRETIVE, TINY
from tests.agreement.test_meaning import meaning
from tests.agreement.test_secrets import views
from tests.agreement.test_symbolic_turns import symbolic_turns
from tests.agreement.trials import run_trials
from tests.agreement.vocabulary import RARE_TOPICS
from tests.native_engine import HAS_LLVM

TOPICS = (*RARE_TOPICS, "piles", "secrets")
SMALL = replace(TINY, claims=1, probes=4, topics=TOPICS, omitted=("loops", "foresight", "boards", "events"))
pytestmark = pytest.mark.slow


def test_they_keep_their_meaning():
    wanted = ("tops that are face up", "features over several tiles")
    run_trials(meaning, replace(SMALL, probes=RICH.probes), 9, lambda seen: min(seen[one] for one in wanted) > 5)


def test_each_seat_sees_its_own_view():
    def counted(text, random, seen):
        views(text, random, seen)
        seen.update(words for words in ("top face up", "size hidden") if words in text)

    run_trials(counted, replace(SECRETIVE, topics=TOPICS), 2, lambda seen: seen["top face up"] and seen["size hidden"])


def test_symbolic_turns_agree():
    assert run_trials(symbolic_turns, SMALL, 3)["runs"] > 5


@pytest.mark.skipif(not HAS_LLVM, reason="needs llvmlite")
def test_native_code_agrees():
    from tests.agreement.test_native_code import native_code

    assert run_trials(native_code, SMALL, 3)["moves"] > 5
