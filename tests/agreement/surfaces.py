"""All that the toolkit gives one seat of a game, on every surface."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

from typer.testing import CliRunner

from fuzznet_rules.cli.app import app
from fuzznet_rules.game.positions import Playable, legal_moves
from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_game
from fuzznet_rules.playtest.bots.names import Bot
from fuzznet_rules.playtest.bots.opponents import FaultInPlay, Opponents
from fuzznet_rules.rulebook.play.links import play_address
from fuzznet_rules.serve.tables.engine import Engine
from fuzznet_rules.serve.tables.journal import Heading, Moved, Seat
from fuzznet_rules.serve.tables.room import REQUEST, Room
from fuzznet_rules.serve.tables.table import Table
from fuzznet_rules.view.stencils import SPECTATOR
from tests.rulebook.playing import MARKUP

MOST_TRIED = 40
PRESS_WHAT_IS_REFUSED = """(markup) => {
    const now = () => [markup(), [...document.querySelectorAll(".in-play *")].indexOf(document.activeElement)].join();
    const buttons = () => document.querySelectorAll(".choices button");
    document.querySelector(".moves").open = true;
    document.querySelector("[data-do=menu]").click();
    document.querySelector(".menu").close();
    document.querySelector(".choices .quiet:not(.back)")?.click();
    const found = [now()];
    for (const card of document.querySelectorAll(".felt .refused")) {
        card.click();
        found.push(now());
    }
    for (let at = 0; at < buttons().length; at++) {
        if (buttons()[at].classList.contains("legal")) continue;
        buttons()[at].click();
        found.push(now());
    }
    return found;
}"""


class Surfaces:
    """Of the first variant of the rules in `path`."""

    def __init__(self, path, page, site_of):
        self.path, self.page, self.record = path, page, path.with_name("game.txt")
        self.variant = variants(rules := read_rules(path))[0]
        self.playable = Playable(compile_game(rules, self.variant, "playtest", narrated=True))
        self.published, self.site = site_of(rules)
        program = self.playable.program
        self.seats = range(1, program.players + 1)
        bots = [Bot(), Bot(6), *(Bot(0, at) for at in range(len(program.strategies)))]
        self.bots = [Opponents(program, dict.fromkeys(self.seats, bot), 5) for bot in bots]
        self.engine = Engine(path, self.variant.edition, self.variant.players)
        self.spiel = None
        if find_spec("pyspiel"):
            import pyspiel

            import fuzznet_rules.playtest.openspiel.adapter  # noqa: F401

            self.spiel = pyspiel.load_game("fuzznet", {"rules": str(path)})

    def after(self, moves):
        """For the seat that is to move."""
        position, numbers = self.playable.start(), []
        for move in moves:
            numbers.append(self.playable.read(position, move))
            position = position.play(move)
        seat = position.player
        with ThreadPoolExecutor(1) as apart:  # Playwright has this thread's event loop.
            hosted, watching = apart.map(asyncio.run, [self._hosted(moves, one) for one in (seat, SPECTATOR)])
        return {
            "view": repr(position.view(seat)),
            "numbers": legal_moves(position)[1],
            "bots": [self._thought(bot, position, numbers, at) for bot in self.bots for at in range(3)],
            "replay": [
                self._run(moves, "replay", self.record, self.path, "--seat", seat, "--format", one)
                for one in ("text", "json")
            ],
            "play": self._played(moves, position),
            "page": self._page(moves, seat),
            "hosted": hosted,
            "watching": watching,
            "OpenSpiel": self.spiel and self._in_openspiel(moves, seat - 1),
        }

    @staticmethod
    def _thought(bot, position, numbers, later):
        try:
            return bot.choose(position, len(numbers) + later, numbers)
        except FaultInPlay:
            return "fault"

    def _run(self, moves, *arguments, typed=""):
        self.record.write_text("".join(f"{move}\n" for move in moves), encoding="utf-8")
        result = CliRunner().invoke(app, list(map(str, arguments)), input=typed, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    def _seating(self, seat, person):
        return ",".join(person if one == seat else "random" for one in self.seats)

    def _played(self, moves, position):
        kinds = self.playable.program.move_kinds
        written = {kind.notation(kind.base + at) for kind in kinds for at in range(min(kind.count, 5))}
        legal = {one.casefold() for one in position.moves()}
        refused = sorted(one for one in written if not any(move.startswith(one.casefold()) for move in legal))
        typed = "\n".join(["show all", "history", "moves", *refused[:MOST_TRIED], "quit", ""])
        bots = self._seating(position.player, "human")
        return self._run(moves, "play", self.path, "--record", self.record, "--bots", bots, "--seed", 1, typed=typed)

    def _page(self, moves, seat):
        fields = self.published.library.play_links.fields(self.variant)
        address = play_address(fields | {"seats": self._seating(seat, "person"), "seed": "1"}, moves)
        self.page.goto("about:blank")
        self.page.goto(f"{self.site.as_uri()}/{address}")
        self.page.wait_for_selector(".in-play[data-waiting]:not([data-waiting=bot])")
        found = self.page.evaluate(f"({PRESS_WHAT_IS_REFUSED})({MARKUP})")
        self.page.evaluate("localStorage.clear()")
        return found

    async def _hosted(self, moves, viewer):
        """What a hosted table sends as the game goes on, to one who then comes late, and about each illegal move."""
        seats = [Seat(name="", token="") for _ in self.seats]
        heading = Heading(opened="", title="", rules="", edition="", seats=seats, watching="", seed="")
        room, position, entries = Room(Table(heading, self.engine, []), *[None] * 4), self.playable.start(), []
        for move in moves:
            entries += [[]] if position.player or not entries else []
            entries[-1].append(move)
            position = position.play(move)
        sent = [await room.news_for(viewer, (0, 0))]
        for entry in entries:
            room.table.apply(Moved(moves=entry))
            sent.append(await room.news_for(viewer, sent[-1][1]))
        sent.append(await room.news_for(viewer, (0, 0)))
        tried = [kind.base + at for kind in self.engine.program.move_kinds for at in range(min(kind.count, 5))]
        for asked in [*([one] for one in tried), tried[:MOST_TRIED]] if viewer != SPECTATOR else ():
            request = REQUEST.validate_python({"id": 0, "do": "why", "turn": room.table.turn, "moves": asked})
            sent.append(await room.handle(viewer, request))
        return sent

    def _in_openspiel(self, moves, player):
        state = self.spiel.new_initial_state()
        for move in moves:
            state.apply_action(state.string_to_action(move))
        actions = [(action, state.action_to_string(action)) for action in state.legal_actions()]
        observed = state.observation_string(player), state.observation_tensor(player)
        return actions, state.information_state_string(player), *observed
