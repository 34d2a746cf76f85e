"""Tells a run of cards that are drawn as one step, so that a deal doesn't drown the moves."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from fuzznet_rules.game.positions import Playable, Position, cells_of
from fuzznet_rules.game.replay import Step


def with_deals_folded(playable: Playable, seat: int, start: Position, steps: Sequence[Step]) -> Iterator[Step]:
    """The steps, which are as that seat saw them, with each run of draws as one."""
    before = start
    for is_deal, group in groupby(steps, lambda step: step.only_deals):
        *earlier, last = run = list(group)
        if is_deal and earlier and last.after:
            changes = playable.view_of(seat).changes(cells_of(before), cells_of(last.after), last.rest)
            yield replace(last, changes=changes, unworded=f"{len(run)} cards are drawn.")
        else:
            yield from run
        before = last.after or before
