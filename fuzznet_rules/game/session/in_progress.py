"""A game in progress, with its history and its record."""

from collections.abc import Callable
from dataclasses import replace

from fuzznet_rules.game.notation import IllegalMove, fold
from fuzznet_rules.game.positions import Playable, Position
from fuzznet_rules.game.records.notices import NOTICE_LINE, GameNotice, taken_back, with_notices
from fuzznet_rules.game.records.opening import given_start
from fuzznet_rules.game.records.record import LocatedRecord, Record
from fuzznet_rules.game.replay import Step, as_seen_by, replay


class GameInProgress:
    """A game with its steps and its record. A resumed record keeps its own text. A line that holds more than an undone
    move is kept as a comment."""

    def __init__(self, playable: Playable, resumed: LocatedRecord | None = None, text: str = "") -> None:
        self.playable, self.example = playable, resumed.example if resumed else None
        given = given_start(playable, resumed) if resumed else None
        self.start, self._is_given = given or playable.start(), given is not None
        self._numbers: list[int] = []
        self.steps: list[Step] = []
        self._typed = text or Record.of(playable.compiled.variant, []).text(playable.compiled.rules.title)
        self._typed_rows = list(resumed.rows) if resumed else []
        self._needs_header = bool(resumed and resumed.has_title and not resumed.headers)
        self.notices = list(resumed.notices) if resumed else []
        self._typed_notices = len(self.notices)
        self._answered = max((one.after for one in self.notices), default=0)
        """How many steps had been answered by moves that have since been taken back."""

    @property
    def position(self) -> Position:
        """The last position that the rules didn't fault on the way to."""
        return next((step.after for step in reversed(self.steps) if step.after), self.start)

    @property
    def this_turn(self) -> list[Step]:
        since = next((at for at in range(len(self.steps), 0, -1) if self.steps[at - 1].ends_turn), 0)
        return self.steps[since:]

    @property
    def earlier(self) -> list[int] | None:
        """The numbers of the moves from set-up, unless the game started from a given position."""
        return None if self._is_given else self._numbers

    def before(self, at: int) -> Position:
        """The position in which the step in that place was made."""
        return (self.steps[at - 1].after if at else None) or self.start

    def seen(self, at: int, seat: int) -> Step:
        return as_seen_by(seat, self.before(at), self.steps[at])

    def last_made(self, is_wanted: Callable[[Position], bool]) -> int:
        """The place of the last step that was made in such a position, or else the number of steps."""
        return next((at for at in reversed(range(len(self.steps))) if is_wanted(self.before(at))), len(self.steps))

    def play(self, move: str) -> Step:
        """Makes a move, or raises `IllegalMove` or `RuleFault`. A move that faults stays in the record to show it."""
        played = replay(self.playable, [move], self.position)
        if not isinstance(played.problem, IllegalMove):
            self._numbers += [self.playable.read(self.position, step.move) for step in played.steps]
            self.steps += played.steps
        if played.problem:
            raise played.problem
        return self.steps[-1]

    def undo(self, at: int) -> None:
        """Takes back the step in that place, and all that followed it. It leaves a notice if they may have shown
        something. Whether a move did can itself be a secret, so in a game with secrets it always leaves one."""
        answered = self._answered_steps()
        notices = [replace(one, after=min(one.after, at)) for one in self.notices]
        if at < len(self.steps) and (self.playable.program.secrets or at < answered):
            notices.append(taken_back(at, self.steps[at].who, [step.move for step in self.steps[at:]]))
        self.notices, self._answered = notices, min(answered, at)
        if len(self._typed_rows) > at:
            self._untype(at)
        del self.steps[at:], self._numbers[at:]

    def notify(self, words: str) -> None:
        """Leaves a notice for every seat, where the game stands."""
        self.notices.append(GameNotice(len(self.steps), words))

    def _answered_steps(self) -> int:
        """How many steps, from the first, are chance's or have ever been followed by chance's or another seat's."""
        mover, at = self.steps[-1].player if self.steps else None, len(self.steps)
        while mover and at and self.steps[at - 1].player == mover:
            at -= 1
        return max(at, self._answered)

    def _untype(self, at: int) -> None:
        """Takes the moves from that place on out of the record's own text."""
        # From the end, so that the places of earlier rows hold. Moves that share an undone one's row are written anew.
        while len(self._typed_rows) > at:
            row = self._typed_rows[-1]
            del self._typed_rows[self._typed_rows.index(row) :]
            start = self._typed.rfind("\n", 0, row.start) + 1
            end = self._typed.find("\n", row.end) + 1 or len(self._typed)
            lines = self._typed[start:end].removesuffix("\n")
            is_bare = fold(lines) == fold(self.steps[len(self._typed_rows)].shown)
            kept = "" if is_bare else "".join(f"# undone: {line.strip()}\n" for line in lines.split("\n"))
            self._typed = self._typed[:start] + kept + self._typed[end:]
        # The notices below the last row that is left are written anew too, which keeps them in their places.
        last = self._typed_rows[-1] if self._typed_rows else None
        end = (self._typed.find("\n", last.end) + 1 or len(self._typed)) if last else 0
        tail, moved = NOTICE_LINE.subn("", self._typed[end:])
        self._typed, self._typed_notices = self._typed[:end] + tail, self._typed_notices - moved
        if self._needs_header and not self._typed_rows:
            # A title with nothing under it would be read as a move.
            self._typed, self._needs_header = self._typed.rstrip("\n") + "\n" + Record().text(), False

    def record(self) -> str:
        typed = self._typed.rstrip(" \t")
        first = len(self._typed_rows)
        notices = [replace(one, after=one.after - first) for one in self.notices[self._typed_notices :]]
        lines = with_notices([step.shown for step in self.steps[first:]], notices, with_secrets=True)
        later = "".join(f"{line}\n" for line in lines)
        return typed + ("\n" if typed and not typed.endswith("\n") else "") + later
