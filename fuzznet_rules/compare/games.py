"""Looks for a short game in which two versions differ: first among all short games, then among known games, then at
random. Whatever it finds has been played in both versions."""

from collections.abc import Iterable, Sequence

from fuzznet_rules.compare.lockstep import Pair, Version
from fuzznet_rules.compare.report import GameSearch
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.replay import replay
from fuzznet_rules.game.stepper import Moves
from fuzznet_rules.search.random_player import RandomPlayer
from fuzznet_rules.search.searcher import Searcher

LONGEST_GAME = 3000
_LONG = 100
"""The length past which looking for another game comes before shortening, each try at which costs that length."""
_PLAYED_IN_A_MOVE = 8
"""How many moves the shortener plays in the time that both versions take to play one."""
_FREE_TO_TRY, _TRIED_IN_A_MOVE, _FEWEST_MOVES = 25_000, 1_000, 600
"""A kind of move with very many possible arguments is slow to list, so such a game has a smaller budget."""


class _Search:
    def __init__(self, start: Pair, result: GameSearch, old: Playable, seed: int) -> None:
        self.start, self.result, self._old, self._seed = start, result, old, seed
        self._player = RandomPlayer(old.machine, seed)
        self.spent = 0

    def play(self, pair: Pair, move: str) -> Pair:
        self.result.moves += 1
        pair.play(move)
        self.spent += pair.effort
        return pair

    def breadth_first(self, budget: int) -> Pair | None:
        layer, seen = [self.start], {self.start.state}
        while layer and self.spent + sum(len(pair.moves) for pair in layer) <= budget:
            following = []
            for pair in (self.play(earlier.copy(), move) for earlier in layer for move in earlier.moves):
                if pair.difference:
                    self.result.exhaustive = True
                    return pair
                if self.spent > budget:
                    return None
                if pair.moves and (state := pair.state) not in seen:
                    seen.add(state)
                    following.append(pair)
            layer = following
            self.result.depth += 1
        self.result.exhaustive = not layer
        return None

    def known(self, games: Iterable[Sequence[str]]) -> Pair | None:
        for game in sorted(set(map(tuple, games)), key=lambda game: (len(game), game)):
            pair = self.start.copy()
            self.result.known_games += 1
            for move in game:
                if move not in pair.moves:
                    break
                if self.play(pair, move).difference:
                    return pair
        return None

    def at_random(self, moves: int, longest: int) -> Pair | None:
        limit = self.spent + moves
        while self.spent < limit:
            pair = self.start.copy()
            self._player.restyle()
            while pair.moves and len(pair.played) < longest and self.spent < limit:
                self.play(pair, self._old.notation(self._player.move([*pair.moves.values()])))
            self.result.games += 1
            if pair.difference:
                return pair
            self.result.finished += not pair.moves
        return None

    def shortened(self, best: Pair, moves: int) -> Pair:
        limit = self.spent + moves
        while len(best.played) > _LONG and (luckier := self.at_random(moves // 8, len(best.played) // 3)):
            best = luckier
        searcher, tried = Searcher(self._old.machine, self._seed), set[Moves]()
        games = searcher.shortenings(tuple(best.numbers))
        while self.spent < limit and (game := next(games, None)) is not None:
            pair, self.spent = self.start.copy(), self.spent + 1 + len(game) // _PLAYED_IN_A_MOVE
            for move in () if game in tried else map(self._old.notation, game):
                if self.play(pair, move).difference:
                    best, games = pair, searcher.shortenings(tuple(pair.numbers))
                    break
            tried.add(game)
        return best


def search(old: Playable, new: Playable, known: Iterable[Sequence[str]], moves: int, seed: int) -> GameSearch:
    """Looks for a short game in which the versions differ. `moves` is the budget for finding a game, beyond the known
    ones. Twice as many may go on shortening it."""
    variant = new.compiled.variant
    result = GameSearch(edition=variant.edition, players=variant.players, settings=dict(variant.settings))
    start = Pair(Version(old), Version(new))
    if start.difference or not start.moves:
        return result.model_copy(update={"difference": start.difference, "exhaustive": True})
    widest = max((one.count for one in new.program.move_kinds if not any(slot.subset for slot in one.slots)), default=0)
    moves = max(moves // (1 + max(0, widest - _FREE_TO_TRY) // _TRIED_IN_A_MOVE), min(moves, _FEWEST_MOVES))
    looking = _Search(start, result, old, seed)
    found = looking.breadth_first(moves // 3)
    if not result.exhaustive:
        left = moves - looking.spent
        found = looking.known(known) or looking.at_random(left, LONGEST_GAME)
        found = found and looking.shortened(found, 2 * moves)
    if found and (difference := found.difference):
        was, now = (replay(playable, found.played).steps[-1].changes for playable in (old, new))
        difference.old_changes = [change for change in was if change not in now]
        difference.new_changes = [change for change in now if change not in was]
        result.difference = difference
    return result
