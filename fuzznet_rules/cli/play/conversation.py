"""The conversation in `fuzznet play`: it shows the table, takes moves and commands, and keeps the record saved."""

import io
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice, zip_longest
from pathlib import Path

from rich.console import Console
from rich.text import Text

from fuzznet_rules.cli.output.standing import standing
from fuzznet_rules.cli.output.terminal import plain, say, warn
from fuzznet_rules.cli.play.menu import MANY, MenuItem, entries, next_words, numbered, offered, shared_words
from fuzznet_rules.cli.play.pictures import aligned
from fuzznet_rules.cli.play.record_file import RecordFile
from fuzznet_rules.cli.play.screen import Screen, ask
from fuzznet_rules.cli.play.table import Tabletop
from fuzznet_rules.game.notation import IllegalMove, fold, words_of
from fuzznet_rules.game.positions import Position, legal_moves
from fuzznet_rules.game.records.notices import with_notices
from fuzznet_rules.game.records.told_headers import told_headers
from fuzznet_rules.game.session.turns import Turns
from fuzznet_rules.ir.secrets import ONLOOKER
from fuzznet_rules.language.phrases import counted

HELP = """\
Type a move, or its number. The first words of a move narrow the list, and an empty line widens it again.
  undo        take back the last move that a person made
  show        the table; `show all` adds every picture and all of the state
  moves       every legal move
  history     the game so far
  save FILE   keep the record in this new file from now on
  quit        leave; the game is saved, as it is after Ctrl-C
If the game has a move of the same name, start the command with a slash: /show"""
_COMMANDS = ("undo", "show", "moves", "history", "save", "quit", "help")
_LONGEST_MENU = 60
_MOST_UNDONE = 12


class Conversation:
    def __init__(self, turns: Turns, file: RecordFile) -> None:
        self._turns, self.file = turns, file
        self.game = game = turns.game
        self._console = Console(highlight=False, markup=False, emoji=False)
        self._table = Tabletop(game, self._console)
        self.screen = Screen(game, turns.seats)
        self._saved, self._labels = game.record(), game.playable.labels
        self._narrowed = ""
        self._menu: dict[int, MenuItem] = {}
        self._last_asked: int | None = 0

    def run(self) -> None:
        """Plays until the game is over or the players leave."""
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(errors="replace")
        self._offer_completion()
        try:
            if self._play_on():
                self._conclude()
        except BaseException:
            self.screen.cover()
            raise
        finally:
            self.screen.catch_up()

    def _play_on(self) -> bool:
        """Plays the game to its end. Returns False if the players leave before that."""
        for position, is_typed in self._turns:
            if position.player or is_typed or not self.game.playable.program.piles:
                self.screen.catch_up()
            if not is_typed:
                self._last_asked = 0 if position.player else self._last_asked
            elif not self._take_move(position):
                self.screen.cover()
                return False
        return True

    def _take_move(self, position: Position) -> bool:
        """Takes commands until a move is made or taken back. Returns False if the players leave."""
        self.save()
        if position.player is not None:
            if not self.screen.hand_to(position.player):
                return False
            self._show(changes_only=position.player == self._last_asked)
            self._last_asked = position.player
        self._list("")
        steps, who = len(self.game.steps), f"seat {position.player}" if position.player else "chance"
        while steps == len(self.game.steps):
            line = ask(f"{who}> {self._labels.shown(self._narrowed)}{' ' if self._narrowed else ''}")
            if line is None or not self._obey(line):
                return False
        self.save()
        return True

    def _conclude(self) -> None:
        """Shows the result. Hidden cards stay hidden, so each person has a last look of their own."""
        self.screen.catch_up()
        self.save()
        result, looks = standing(self.game.playable, self.game.position), self.screen.seats or [ONLOOKER]
        for seat in sorted(looks, key=lambda seat: seat != self.screen.watcher):
            if not self.screen.hand_to(seat):
                if self.screen.watcher is None:
                    say(result)
                return
            self._show()
            say(result)

    def _show(self, *, changes_only: bool = False, everything: bool = False) -> None:
        if self.screen.watcher is None:
            say("The table is covered until a seat is to move.")
        else:
            self._table.show(self.screen.watcher, changes_only=changes_only, everything=everything)

    def save(self) -> bool:
        """Saves the game, and returns whether the file is up to date. A full or read-only disk doesn't stop play."""
        if (text := self.game.record()) != self._saved or self.file.has_lost_moves():
            try:
                self.file.write(text)
            except OSError as problem:
                warn(f"warning: the game can't be saved: {problem.strerror}; try `save FILE`")
                return False
            self._saved = text
        return True

    def _obey(self, line: str) -> bool:
        """Acts on a typed line. Returns False if the players leave."""
        position = self.game.position
        attempts = [f"{self._narrowed} {line}"] if self._narrowed and line else []
        texts = (one for text in (*attempts, line) for one in (self._labels.named(text), text))
        fitting = next((text for text in texts if offered(position, text)), None)
        command, _, rest = line.removeprefix("/").partition(" ")
        if line.isdecimal() and len(line) < 10:
            if entry := self._numbered(int(line)):
                (self._list if entry.count > 1 else self._play)(entry.text)
            else:
                say(f"There is no number {line} in the list.")
        elif fitting is None and (fold(command) in _COMMANDS or line.startswith(("/", "?"))):
            return self._command(fold(command), rest.strip())
        elif fitting is not None and len(offered(position, fitting)[0]) > len(words_of(fitting)):
            self._list(fitting)
        else:
            self._try(fitting or (attempts[0] if attempts and not offered(position, command) else line))
        return True

    def _command(self, command: str, rest: str) -> bool:
        match command:
            case "quit":
                return False
            case "undo":
                self._undo()
            case "show":
                self._show(everything=fold(rest) == "all")
            case "moves":
                self._list_all()
            case "history":
                self._tell_history()
            case "save":
                self._save_as(rest)
            case _:
                say(HELP)
        return True

    def _undo(self) -> None:
        game, seat = self.game, self.screen.watcher
        undone = self._turns.undoable
        if not undone:
            say("There is nothing to undo.")
            return
        if seat is None or (game.playable.program.piles and len(undone) > _MOST_UNDONE):
            first = "" if seat is None else f", starting with {game.seen(undone.start, seat).shown}"
            say(f"Took back {counted(len(undone), 'move')}{first}.")
        else:
            say(f"Took back: {'; '.join(game.seen(at, seat).shown for at in undone)}")
        game.undo(undone.start)
        self.screen.rewind()
        self._last_asked = 0

    def _tell_history(self) -> None:
        if (seat := self.screen.watcher) is None:
            self._show()
            return
        lines = [self.game.seen(at, seat).line(at + 1) for at in range(len(self.game.steps))]
        headers = told_headers(self.game.playable, self.game.example)
        for line in (*headers, *with_notices(lines, self.game.notices, with_secrets=False)):
            say(line)

    def _save_as(self, name: str) -> None:
        path = Path(os.path.expanduser(name.strip("\"'"))) if name else self.file.path
        try:
            if path and path != self.file.path:
                self.file.move_to(path)
        except FileExistsError:
            say(f"{path} exists already; name a new file.")
        except (OSError, ValueError) as problem:
            say(f"The game can't be saved there: {problem}")
        else:
            self._saved = ""
            if self.save():
                say(f"Saved in {self.file.path}.")

    def _try(self, move: str) -> None:
        try:
            self._play(move)
        except IllegalMove as refusal:
            say(f"{refusal}" + (f"  ({refusal.span.file}:{refusal.span.line})" if refusal.span else ""))

    def _play(self, move: str) -> None:
        self.game.play(move)
        self.screen.catch_up()

    def _list(self, start: str) -> None:
        moves = offered(self.game.position, start)
        shared = shared_words(moves)
        self._narrowed = " ".join(shared if len(moves) > 1 else shared[: len(words_of(start))]) if start else ""
        self._show_menu(entries(moves), _LONGEST_MENU, len(moves))

    def _list_all(self) -> None:
        self._narrowed = ""
        if len(moves := offered(self.game.position, "")) <= MANY:
            self._show_menu([MenuItem(words) for words in moves], None, len(moves))
        else:
            for words in moves:
                say(self._labels.shown(" ".join(words)))

    def _numbered(self, number: int) -> MenuItem | None:
        """The menu's entry with that number. A list of numbers that was cut short goes on in the same way."""
        if number not in self._menu and len(self._menu) > 1:
            start = shared_words([entry.words for entry in self._menu.values()])
            if all(entry.words[len(start) :][:1] == (str(key),) for key, entry in self._menu.items()):
                moves = offered(self.game.position, " ".join((*start, str(number))))
                return MenuItem(shared_words(moves), len(moves)) if moves else None
        return self._menu.get(number)

    def _show_menu(self, menu: list[MenuItem], most: int | None, total: int) -> None:
        position = self.game.position
        self._menu, chances = (
            numbered(menu, self._labels.by_name),
            position.chances() if len(legal_moves(position)[1]) <= MANY else {},
        )
        lines = [
            Text.assemble(
                (f"{number:>3} ", "bold"), plain(self._labels.shown(entry.text)), (_aside(entry, chances), "dim")
            )
            for number, entry in islice(self._menu.items(), most)
        ]
        across = max(1, self._console.width // (2 + max(line.cell_len for line in lines)))
        down = -(-len(lines) // across)
        columns = (lines[at : at + down] for at in range(0, len(lines), down))
        self._console.print(Text("\n").join(aligned(list(zip_longest(*columns, fillvalue=Text())), 2)), soft_wrap=True)
        if (listed := sum(entry.count for entry in menu)) < total:
            left = total - listed + sum(entry.count for entry in menu[len(lines) :])
            say(f"    and {left:,} more moves; type the one that you want, or `moves` to list them all")
        elif len(lines) < len(menu):
            last = self._labels.shown(menu[-1].text)
            say(f"    and {len(menu) - len(lines):,} more, up to {last}; `moves` lists them all")

    def _offer_completion(self) -> None:
        with suppress(ImportError):
            if sys.platform != "win32" and sys.stdin and sys.stdin.isatty():
                import readline

                readline.set_completer_delims(" ")
                readline.set_completer(
                    lambda *at: self._complete(readline.get_line_buffer()[: readline.get_begidx()], *at)
                )
                is_libedit = "libedit" in (readline.__doc__ or "")
                readline.parse_and_bind("bind ^I rl_complete" if is_libedit else "tab: complete")

    def _complete(self, typed: str, text: str, number: int) -> str | None:
        if not self.screen.shows_moves_of(self.game.position.player):
            return None
        start = self._labels.named(f"{self._narrowed} {typed}")
        depth = len(words_of(start))
        words = [self._labels.by_name.get(one, one) for one in next_words(offered(self.game.position, start), depth)]
        if not depth:
            words += _COMMANDS
        found = [word for word in dict.fromkeys(words) if word.startswith(text)]
        return f"{found[number]} " if number < len(found) else None


def _aside(entry: MenuItem, chances: Mapping[str, object]) -> str:
    if entry.count > 1:
        return f" ... ({entry.count:,} moves)"
    return f" ({chances[entry.text]})" if entry.text in chances else ""
