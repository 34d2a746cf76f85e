"""One variant of a copy of the rules, ready to be played at any number of tables."""

import json
import threading
from collections.abc import Sequence
from pathlib import Path
from random import Random

from fuzznet_rules.game.positions import Playable, Position, cells_of, legal_moves
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.diagnostics import did_you_mean, error
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import compile_game
from fuzznet_rules.playtest.bots.names import LEARNER, LEARNT, Bot
from fuzznet_rules.playtest.bots.opponents import Opponents
from fuzznet_rules.playtest.learning.policy import Lesson
from fuzznet_rules.rulebook.drawing.art_shelf import ArtShelf
from fuzznet_rules.rulebook.drawing.kit import kit
from fuzznet_rules.rulebook.drawing.svg import Easel
from fuzznet_rules.rulebook.pages.wording import variant_words
from fuzznet_rules.rulebook.play.page import bots_on_offer
from fuzznet_rules.serve.preview.building import library_for
from fuzznet_rules.view.table.as_json import JsonTable
from fuzznet_rules.view.table.offers import Offers

MOST_ASKED = 40
"""Of how many moves at once a browser may ask why they aren't legal."""
_compiling = threading.Lock()


class Engine:
    """`files` are what any browser at such a table may load. None of them depends on a game."""

    def __init__(self, copy: Path, edition: str | None, players: int) -> None:
        self.copy = copy
        self.lesson: Lesson | None = None
        with _compiling:
            rules = read_rules(copy)
            compiled = compile_game(rules, variant(rules, edition, players), "playtest", narrated=True)
            self.playable, self.program, self.narration = Playable(compiled), compiled.program, compiled.narration
            outline = library_for(rules, compiled.edition.name).outlines[compiled.edition]
            self._addresses, self.book = outline.rule_addresses(), f"book/{outline.folder}index.html"
            self.table, self.words = self.playable.table, variant_words(rules, compiled.variant)
            self.json_table, pauses = JsonTable(self.table), self.playable.machine.flow.pauses
            offered = Offers(self.table, self.rule_at).data([one.choice for one in pauses])
            self.offers, self._pauses = offered["offers"], offered.pop("pauses")
            self.sayings = [*map(self.table.saying, self.narration.sayings)]
            drawn = kit(self.table, Easel(compiled, art := ArtShelf()))
            self.bots = {one.name: one for one in bots_on_offer(compiled)}
        data = {**offered, "kit": drawn, "title": rules.title, "hasSecrets": bool(self.program.secrets)}
        self.files = {"game.json": json.dumps(data | {"mostAsked": MOST_ASKED}).encode(), **art.files()}
        self._opponents, self._thinking = dict[str, Opponents](), threading.Lock()

    def rule_at(self, span: Span) -> str | None:
        return (address := self._addresses.find(span)) and f"book/{address}"

    def offer_of(self, position: Position, move: int) -> int:
        """The number of the offer that the move is made by."""
        kinds = self.program.move_kinds
        return int(next(one for one in self._offers_at(position) if kinds[self.offers[one]["kind"]].has(move)))

    def _offers_at(self, position: Position) -> Sequence[int]:
        return list(self._pauses[self.playable.machine.pause(cells_of(position)).number])

    def offered(self, position: Position) -> list[int]:
        """The offers that the player is shown. Where a secret may decide which choice this is, they are told neither
        which statement offers a move, nor what else it could have offered."""
        legal, found = legal_moves(position)[1], list[int]()
        for number in self._offers_at(position):
            kind = self.program.move_kinds[place := self.offers[number]["kind"]]
            if not self.program.is_blind(kind):
                found.append(number)
            elif any(map(kind.has, legal)):
                found.append(next(at for at, one in enumerate(self.offers) if one["kind"] == place))
        return sorted(found, key=lambda number: self.offers[number]["kind"])

    def luck(self, position: Position, seed: str) -> int:
        """Chance's move. Each is drawn from a hash of its own, so no number of them gives the next away."""
        legal, cells = legal_moves(position)[1], cells_of(position)
        weights = [self.playable.machine.weight(cells, move) for move in legal]
        return Random(seed).sample(legal, 1, counts=weights)[0]

    def is_learner(self, bot: str) -> bool:
        return bot == LEARNER and bot not in self.bots

    def check_bot(self, bot: str) -> None:
        if not (bot in self.bots or self.is_learner(bot)):
            raise error("bad-bot", f"this edition has no bot called `{bot}`", help=did_you_mean(bot, self.bots))

    def bot_move(self, bot: str, position: Position, seed: str, earlier: Sequence[int]) -> int:
        """Raises `FaultInPlay`. The learner needs the `lesson`."""
        with self._thinking:
            if bot not in self._opponents:
                offered = self.bots.get(bot)
                plays = Bot(offered.simulations, offered.strategy) if offered else Bot(0, LEARNT)
                seats = dict.fromkeys(range(1, self.program.players + 1), plays)
                self._opponents[bot] = Opponents(self.program, seats, 0, None if offered else self.lesson)
            move = self._opponents[bot].choose(position, Random(seed).getrandbits(62), earlier)
        return self.playable.read(position, move)
