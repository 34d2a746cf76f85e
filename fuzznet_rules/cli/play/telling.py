"""Tells the moves of `fuzznet play` as one seat saw them, with a long deal in a few lines."""

from collections.abc import Iterator
from itertools import groupby

from fuzznet_rules.game.positions import cells_of
from fuzznet_rules.game.replay import Step
from fuzznet_rules.game.session.in_progress import GameInProgress
from fuzznet_rules.language.builtins import DRAW_MOVE

LONG_DEAL = 5
"""The fewest draws in a row that are told together."""


def _only_deals(step: Step) -> bool:
    """Whether nothing is seen to happen but that a card leaves one pile for another."""
    is_draw = step.player is None and step.move.startswith(f"{DRAW_MOVE} ")
    return is_draw and not step.said and len(step.changes) <= 2


def news(game: GameInProgress, seat: int, first: int, stop: int) -> Iterator[str]:
    """The lines that tell a seat the steps from `first` up to `stop`, counted from 0."""
    has_piles, view = bool(game.playable.program.piles), game.playable.view_of(seat)
    steps = [(at, game.seen(at, seat)) for at in range(first, stop) if game.steps[at].after]
    for is_deal, group in groupby(steps, lambda pair: has_piles and _only_deals(pair[1])):
        run = list(group)
        if not is_deal or len(run) < LONG_DEAL:
            yield from (step.line(at + 1) for at, step in run)
            continue
        (start, _), (end, last) = run[0], run[-1]
        assert last.after
        yield f"{start + 1:>4}. chance: {len(run)} cards are dealt, up to move {end + 1}"
        changes = view.changes(cells_of(game.before(start)), cells_of(last.after), last.rest)
        yield from (f"        {change}" for change in changes)
