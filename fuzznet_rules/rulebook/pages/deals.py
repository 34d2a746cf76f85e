"""Tells a run of cards that are drawn as one step, so that a deal doesn't drown the moves."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from fuzznet_rules.game.positions import Playable, Position, cells_of
from fuzznet_rules.game.replay import Step
from fuzznet_rules.language.builtins import DRAW_MOVE


def _is_dealt(step: Step) -> bool:
    """Only where the changes say all that the step's own words would: which card it is, if that is seen."""
    is_draw = step.player is None and step.move.startswith(f"{DRAW_MOVE} ") and not step.said
    return is_draw and (step.move.endswith(" ?") or any(change.endswith(" added") for change in step.changes))


def with_deals_folded(playable: Playable, seat: int, start: Position, steps: Sequence[Step]) -> Iterator[Step]:
    """`steps` are as that seat saw them."""
    before = start
    for is_deal, group in groupby(steps, lambda step: bool(playable.program.piles) and _is_dealt(step)):
        *earlier, last = run = list(group)
        if is_deal and earlier and last.after:
            changes = playable.view_of(seat).changes(cells_of(before), cells_of(last.after), last.rest)
            yield replace(last, changes=changes, unworded=f"{len(run)} cards are drawn.")
        else:
            yield from run
        before = last.after or before
