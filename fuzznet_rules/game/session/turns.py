"""Who acts next in a game that people take part in, and what they can take back. It neither reads nor prints."""

from collections.abc import Callable, Collection, Iterator, Sequence

from fuzznet_rules.game.positions import Position
from fuzznet_rules.game.session.in_progress import GameInProgress
from fuzznet_rules.game.session.open_chance import is_open_to

Opponent = Callable[[Position, int, Sequence[int] | None], str]
"""Gives a bot's move or chance's, from the position, the number of moves so far, and `GameInProgress.earlier`."""


class Turns:
    """The turns of a game. `people` are the seats whose moves are asked for, with None for chance."""

    def __init__(self, game: GameInProgress, opponent: Opponent, people: Collection[int | None]) -> None:
        self.game, self._opponent, self._people = game, opponent, people
        self.seats = [seat for seat in people if seat]

    def is_asked(self, position: Position) -> bool:
        return position.player in self._people and bool(position.player or is_open_to(self.seats, position))

    def __iter__(self) -> Iterator[tuple[Position, bool]]:
        """Each position until the game is over, with whether a person is to move. If none is, the move is made once
        the position has been yielded."""
        game = self.game
        while not (position := game.position).is_over:
            yield position, (is_asked := self.is_asked(position))
            if not is_asked:
                game.play(self._opponent(position, len(game.steps), game.earlier))

    @property
    def undoable(self) -> range:
        """The places of the last move that a person made, and of all that followed it."""
        return range(self.game.last_made(self.is_asked), len(self.game.steps))
