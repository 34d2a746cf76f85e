"""Gets the learner its lesson, for the commands that seat bots."""

from collections.abc import Sequence
from pathlib import Path

from fuzznet_rules.cli.output.progress import progress_bar
from fuzznet_rules.cli.output.terminal import warn
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language.files.store import store_beside
from fuzznet_rules.language.phrases import counted
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.playtest.bots.names import schooling_among
from fuzznet_rules.playtest.learning.lessons import FULL_EFFORT, Tutor
from fuzznet_rules.playtest.learning.policy import Lesson


def lesson_for(path: Path, rules: RuleSet, variant: Variant, bots: Sequence[str]) -> Lesson | None:
    """The lesson, if the learner is among the bots. Raises `FaultInPlay`."""
    if not (asked := schooling_among(bots, rules.edition(variant.edition))):
        return None
    tutor = Tutor(rules, variant, asked, store_beside(path))
    if not (lesson := tutor.saved()):
        wait = " That takes up to two minutes, once; `learner:10` is quicker." if asked.effort is None else ""
        warn(f"The learner is playing itself ({variant}).{wait}")
        with progress_bar("Learning") as show:
            lesson = tutor.teach(show)
        warn(f"It learnt from {counted(lesson.games, 'game')}.")
    if asked.effort is None and lesson.effort < FULL_EFFORT:
        warn(f"note: to keep within two minutes, it learnt as `learner:{lesson.effort}`; `learner:100` takes longer")
    return lesson
