"""Who is looking at the screen in `fuzznet play`, and what they have yet to be told."""

import os
import sys
from collections.abc import Collection
from contextlib import suppress

from fuzznet_rules.cli.output.terminal import plain, say
from fuzznet_rules.cli.play.telling import news
from fuzznet_rules.game.positions import cells_of
from fuzznet_rules.game.session.in_progress import GameInProgress
from fuzznet_rules.ir.secrets import ONLOOKER

_WIPE = "\x1b[H\x1b[2J\x1b[3J"
"""The codes that clear the screen, and then the scrollback."""
_BLANK_LINES = 200


def ask(prompt: str) -> str | None:
    """The line that is typed at a prompt, or None when there is no more input."""
    try:
        line = input(plain(prompt))
    except (EOFError, OSError, RuntimeError):  # The last two mean that standard input is closed.
        say()
        return None
    if not sys.stdin.isatty():
        say(line)
    return line.strip()


def _wipe() -> None:
    """Clears the screen, the line history and any waiting keys. The arrow keys mustn't bring back a secret move, nor a
    key that was pressed twice uncover the next hand."""
    if not sys.stdout.isatty():
        say()
    elif os.environ.get("TERM") == "dumb":
        say("\n" * _BLANK_LINES)
    else:
        if sys.platform == "win32":
            os.system("cls")
        print(_WIPE, end="", flush=True)
    if readline := sys.modules.get("readline"):
        with suppress(AttributeError):
            readline.clear_history()
    if sys.platform != "win32" and sys.stdin and sys.stdin.isatty():
        import termios

        with suppress(termios.error):
            termios.tcflush(sys.stdin, termios.TCIFLUSH)


class Screen:
    """The screen that the players share. `watcher` is the seat whose view is on show, or None while the table is
    covered. Where nothing is secret, or only bots play, it is an onlooker."""

    def __init__(self, game: GameInProgress, people: Collection[int]) -> None:
        self._game = game
        self.seats = sorted(people) if game.playable.program.secrets else []
        """The seats from which something has to be kept."""
        self.watcher = None if self.seats[1:] else next(iter(self.seats), ONLOOKER)
        own = {step.player: at for at, step in enumerate(game.steps)}
        self._told = {seat: own.get(seat, 0) for seat in self.seats} or {ONLOOKER: len(game.steps)}
        """How many steps each seat has been told. A seat that carries on a game is told again from its last move."""
        self._notified = {seat: sum(one.after < told for one in game.notices) for seat, told in self._told.items()}
        """How many notices each seat has been told."""
        self._unwelcomed = {seat for seat, told in self._told.items() if not told and game.playable.program.secrets}

    def catch_up(self) -> None:
        if (seat := self.watcher) is None:
            return
        if seat in self._unwelcomed:
            self._unwelcomed.remove(seat)
            for words, _ in self._game.playable.view_of(seat).said(cells_of(self._game.start)):
                say(words)
        for notice in self._game.notices[self._notified[seat] :]:
            self._tell_up_to(seat, notice.after)
            self._notified[seat] += 1
            say(f"Told to all: {notice.words}")
        self._tell_up_to(seat, len(self._game.steps))

    def _tell_up_to(self, seat: int, stop: int) -> None:
        first, self._told[seat] = self._told[seat], max(self._told[seat], stop)
        for line in news(self._game, seat, first, stop):
            say(line)

    def rewind(self) -> None:
        """Brings what each seat has been told into line, after moves have been taken back."""
        for seat, told in self._told.items():
            self._told[seat] = min(told, len(self._game.steps))
        self.catch_up()

    def shows_moves_of(self, mover: int | None) -> bool:
        """Whether the person at the screen may see which moves are on offer. `mover` is None for chance."""
        return not self.seats or mover in (None, self.watcher)

    def cover(self) -> None:
        if self.seats[1:] and self.watcher is not None:
            self.watcher = None
            _wipe()

    def hand_to(self, seat: int) -> bool:
        """Hands the screen to a seat. Returns False if the players leave instead."""
        if not self.seats or seat == self.watcher:
            return True
        if self.watcher is not None and not self._wait(f"Seat {self.watcher}, press Enter to cover the table. "):
            return False
        self.cover()
        if not self._wait(f"The table is covered. Seat {seat}, press Enter when nobody else is looking. "):
            return False
        self.watcher = seat
        self.catch_up()
        return True

    def _wait(self, prompt: str) -> bool:
        line = ask(prompt)
        return line is not None and line.casefold().removeprefix("/") != "quit"
