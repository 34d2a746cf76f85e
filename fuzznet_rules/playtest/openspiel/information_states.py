"""A history as text and as numbers: two games read the same just when its audience can't tell them apart."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.secrets import Veil
from fuzznet_rules.playtest.openspiel.observations import Audience, Observation
from fuzznet_rules.view.words.sentences import veiled_notation

MOST_MOVES, MOST_CELLS = 20_000, 1_000_000
"""Limits on finding the longest game: the moves that are tried, and the cells of the positions that they lead to."""


class Recollection(NamedTuple):
    """A history after so many moves, with the position from which it goes on."""

    moves: int
    text: str
    cells: tuple[int, ...]

    def __deepcopy__(self, memo: object) -> "Recollection":
        return self


class _Step(NamedTuple):
    """What was seen of set-up or a move, and from there up to the next choice."""

    words: str
    """The move as it was seen. Empty for set-up, and for a move of which the audience takes in nothing."""
    number: int
    """1 more than the move's number. For a move seen by name alone, less than -1; for one that wasn't seen, -1."""
    rest: tuple[int, ...] | None
    """The values at the rest between two turns, if there was one."""
    values: tuple[int, ...]
    actor: int | None
    """Who moves next: 0 for chance, and None at the end."""


def longest_game(machine: Machine) -> int | None:
    """The most moves that a game can have. None if the game is too large to tell, needn't end, or faults."""
    moves_left, length = min(MOST_MOVES, MOST_CELLS // machine.flow.size), 0
    try:
        level = [Stepper.at(machine).set_up().go_on()]
        while moves := sum(len(here.legal) for here in level):
            if (moves_left := moves_left - moves) < 0:
                return None
            after = (Stepper(machine, here.cells[:]).play(move).go_on() for here in level for move in here.legal)
            level, length = list({machine.tidy(one.cells): one for one in after}.values()), length + 1
    except RuleFault:
        return None
    return length


class Witness:
    """Writes an audience's history. In the text, each view is what has changed since the last, from before set-up."""

    def __init__(self, playable: Playable, audience: Audience) -> None:
        self._machine, self._audience = playable.machine, audience
        self.observation = Observation(playable.program, audience)
        self._names = {kind.name: place for place, kind in enumerate(playable.program.move_kinds)}

    def _up_to_a_choice(self, stepper: Stepper, words: str = "", number: int = 0) -> _Step:
        values = self.observation.values
        rest = None if stepper.legal or stepper.is_over else values(stepper.cells)
        actor = self._machine.actor(stepper.cells) if stepper.go_on().legal else None
        return _Step(words, number, rest, values(stepper.cells), actor)

    def _steps(self, stepper: Stepper, moves: Iterable[int]) -> Iterator[_Step]:
        for move in moves:
            option = self._machine.option(stepper.cells, move)[0]
            if (veil := self.observation.veil(stepper.play(move).cells)) is None:
                yield self._up_to_a_choice(stepper)
                continue
            number = {Veil.NOTHING: move + 1, Veil.ARGUMENTS: -2 - self._names[option.kind.name], Veil.ALL: -1}[veil]
            yield self._up_to_a_choice(stepper, veiled_notation(option, move, veil), number)

    def _changes(self, before: Sequence[int], after: Sequence[int]) -> str:
        values = zip(self.observation.names, before, after, strict=True)
        return "".join(f"; {name} = {int(new)}" for name, old, new in values if old != new)

    def _told(self, before: Sequence[int], step: _Step, count: int) -> str:
        """The text of one step. `count` is of the moves so far. Without what is public, it alone says when something
        was seen."""
        text = (f" {step.words}" if step.words else "") + self._changes(before, step.rest or step.values)
        later = self._changes(step.rest, step.values) if step.rest else ""
        if not self._audience.is_public:
            text += f"\nnew turn{later}" if later else ""
            return f"\nmove {count}:{text}" if text else ""
        text += "" if step.rest is None else f"\nnew turn{later}"
        return text if step.actor is None else f"{text}\n{f'seat {step.actor}' if step.actor else 'chance'}:"

    def at_the_start(self) -> Recollection:
        stepper, seats = Stepper.at(self._machine), self._audience.seats
        blank = self.observation.values(stepper.cells)
        heading = f"seen by {', '.join(f'seat {seat}' for seat in seats) or 'all'}"
        text = heading + self._told(blank, self._up_to_a_choice(stepper.set_up()), 0)
        return Recollection(0, text, tuple(stepper.cells))

    def after(self, earlier: Recollection, moves: Sequence[int]) -> Recollection:
        stepper, parts = Stepper.at(self._machine, earlier.cells), [earlier.text]
        before = self.observation.values(stepper.cells)
        for count, step in enumerate(self._steps(stepper, moves), earlier.moves + 1):
            parts.append(self._told(before, step, count))
            before = step.values
        return Recollection(earlier.moves + len(moves), "".join(parts), tuple(stepper.cells))

    @property
    def row_length(self) -> int:
        return 3 + 2 * sum(map(len, self.observation.places.values()))

    def rows(self, moves: Iterable[int]) -> Iterator[list[int]]:
        """A row for set-up and for each move: the move; 1 more than who moves next; whether a turn began; how the
        values had changed by the rest before that turn; and how they changed from there."""
        stepper = Stepper.at(self._machine)
        before = self.observation.values(stepper.cells)
        for step in (self._up_to_a_choice(stepper.set_up()), *self._steps(stepper, moves)):
            flow = [0 if step.actor is None else step.actor + 1, int(step.rest is not None)]
            rest = step.rest or step.values
            changes = (new - old for old, new in zip((*before, *rest), (*rest, *step.values), strict=True))
            yield [step.number, *(flow if self._audience.is_public else (0, 0)), *changes]
            before = step.values
