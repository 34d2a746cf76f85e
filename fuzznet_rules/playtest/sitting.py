"""A game in progress, with its history and its record."""

from collections.abc import Container

from fuzznet_rules.engine.game import Engine, Position
from fuzznet_rules.engine.notation import IllegalMove
from fuzznet_rules.engine.records import LocatedRecord, Record
from fuzznet_rules.engine.replay import Step, replay


class Sitting:
    """A resumed record keeps its own text, comments and all, as far as its moves still stand."""

    def __init__(self, engine: Engine, resumed: LocatedRecord | None = None, text: str = "") -> None:
        self.engine = engine
        self.start = engine.start()
        self.steps: list[Step] = []
        self._typed = text or Record.of(engine.lowered.variant, []).text(engine.lowered.rules.title)
        self._typed_moves = list(resumed.moves) if resumed else []

    @property
    def position(self) -> Position:
        """The last position that the rules didn't fault on the way to."""
        return next((step.after for step in reversed(self.steps) if step.after), self.start)

    @property
    def this_turn(self) -> list[Step]:
        since = next((at for at in range(len(self.steps), 0, -1) if self.steps[at - 1].ends_turn), 0)
        return self.steps[since:]

    def play(self, move: str) -> Step:
        """Raises `IllegalMove` or `RuleFault`. A move that faults stays in the record, which then shows the fault."""
        played = replay(self.engine, [move], self.position)
        if not isinstance(played.problem, IllegalMove):
            self.steps += played.steps
        if played.problem:
            raise played.problem
        return self.steps[-1]

    def undo(self, movers: Container[int | None]) -> list[Step]:
        """Takes back the last move by one of `movers`, and all that followed it."""
        at = next((at for at in reversed(range(len(self.steps))) if self.steps[at].player in movers), len(self.steps))
        if at < len(self._typed_moves):
            self._typed, self._typed_moves = self._typed[: self._typed_moves[at].start], self._typed_moves[:at]
        self.steps, undone = self.steps[:at], self.steps[at:]
        return undone

    def record(self) -> str:
        typed = self._typed.rstrip(" \t")
        later = "".join(f"{step.move}\n" for step in self.steps[len(self._typed_moves) :])
        return typed + ("\n" if typed and not typed.endswith("\n") else "") + later
