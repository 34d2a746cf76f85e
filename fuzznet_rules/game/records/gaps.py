"""Plays a record whose outcomes of chance are left out or written `?`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fuzznet_rules.game.notation import UNKNOWN, IllegalMove, fold, words_of
from fuzznet_rules.game.positions import Playable, Position, cells_of
from fuzznet_rules.game.records.inference import Explainer, Explanation
from fuzznet_rules.game.records.mending import mend
from fuzznet_rules.game.records.moves import WrittenMove
from fuzznet_rules.game.records.patterns import ANY_SEAT, pattern
from fuzznet_rules.game.replay import Replay, replay
from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir.interpret import RuleFault


@dataclass(frozen=True)
class FilledIn:
    game: Replay
    written: list[bool]
    """For each step, whether it uses up an entry."""
    explanation: Explanation


def has_gaps(playable: Playable, entries: Sequence[WrittenMove], game: Replay) -> bool:
    """Whether the game, played as it is written, stopped at a `?` or at an outcome that wasn't there."""
    last = game.last
    if not isinstance(game.problem, IllegalMove) or last is None or last.is_over:
        return False
    text = entries[len(game.steps)].move
    offered = {option.kind for option in playable.machine.pause(cells_of(last)).choice.options}
    fitting = {playable.program.move_kinds[at] for at in pattern(playable, text).kinds}
    name = fold(words_of(text)[0])
    fitting = fitting or {kind for kind in playable.program.move_kinds if fold(kind.name) == name}
    return last.player is None and bool(fitting) and (UNKNOWN in words_of(text) or offered.isdisjoint(fitting))


def _stated_seats(entries: Sequence[WrittenMove], playable: Playable) -> list[list[int]]:
    """The seatings to try, in order, each with a seat for every entry. If there is a name for each seat, people are
    first taken to sit as they first move."""
    stated = [entry.seat or ANY_SEAT for entry in entries]
    chance = {at for at, kind in enumerate(playable.program.move_kinds) if kind in playable.program.chance_kinds}
    names = [
        fold(one.name) if one.name and not pattern(playable, one.move).kinds <= chance else None for one in entries
    ]
    seats = {name: seat for seat, name in enumerate(dict.fromkeys(filter(None, names)), 1)}
    by_name = [seats[name] if name and seat == ANY_SEAT else seat for name, seat in zip(names, stated, strict=True)]
    return [by_name, stated] if len(seats) == playable.program.players and by_name != stated else [stated]


def _refusal(playable: Playable, entry: WrittenMove, explanation: Explanation, last: Position) -> IllegalMove:
    """Why the entry is refused: of the reasons in different ways through, the one from the latest line of the rules,
    which came nearest."""
    found, wrong_seat = [], None
    for cells in (*explanation.dead_ends, cells_of(last)):
        try:
            playable.reader.read(
                cells, [] if playable.machine.is_over(cells) else playable.machine.moves(list(cells)), entry.move
            )
            mover = playable.machine.actor(cells)
            wrong_seat = IllegalMove(
                entry.move, f"the record gives it to seat {entry.seat}, but seat {mover} is to move"
            )
        except IllegalMove as refused:
            found.append(refused)
        except RuleFault:
            continue
    nearest = wrong_seat or max(
        found, key=lambda one: one.span.start if one.span else -1, default=IllegalMove(entry.move, "the rules fault")
    )
    if explanation.is_exhaustive:
        return IllegalMove(
            entry.move, f"no outcomes of chance allow it; with those that come closest, {nearest.reason}", nearest.span
        )
    reason = "no outcomes of chance were found that allow it, though there were too many to try them all"
    return IllegalMove(entry.move, f"{reason}; in those tried, {nearest.reason}", nearest.span)


def fill_in(
    playable: Playable, entries: Sequence[WrittenMove], start: Position, explainer: Explainer, *, is_given: bool
) -> FilledIn:
    cells, in_set_up = cells_of(start), not is_given and bool(Stepper.at(playable.machine).set_up().legal)
    for seats in _stated_seats(entries, playable):
        patterns = [pattern(playable, entry.move, seat) for entry, seat in zip(entries, seats, strict=True)]
        found = explainer.explain(cells, patterns, in_set_up=in_set_up)
        if not found.is_exhaustive and found.entries < len(entries):
            found = max(found, mend(playable, cells, patterns), key=lambda one: one.entries)
        if found.entries == len(entries):
            break
    game, written = (
        replay(playable, (playable.notation(move) for move, _ in found.moves), start),
        [used for _, used in found.moves],
    )
    own = iter(patterns)
    game.steps = [
        replace(step, inferred=not used or next(own).is_open) for step, used in zip(game.steps, written, strict=False)
    ]
    if not game.problem and game.last and found.entries < len(entries):
        game.problem = _refusal(playable, entries[found.entries], found, game.last)
    return FilledIn(game, written, found)
