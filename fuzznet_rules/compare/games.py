"""Looks for a short game in which two versions differ: first among all short games, then among known games, then at
random. Whatever it finds has been played in both versions."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from random import Random

from fuzznet_rules.compare.lockstep import Pair, Version
from fuzznet_rules.compare.report import GameSearch
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.replay import replay

LONGEST_GAME = 3000
_LONG = 100
"""Each try at shortening a game costs its length, so past this, looking for another comes first."""
_LOOK_AHEAD = 3
Turn = list[str]


class _Style:
    """Each random game has its own leanings, so that some games roll only sixes and others never pass."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._leanings: dict[str, tuple[float, int, float]] = {}

    def _leaning(self, name: str) -> tuple[float, int, float]:
        """How often the move is made, which end of its list it favours, and how strongly."""
        if name not in self._leanings:
            rng = self._rng
            self._leanings[name] = rng.choice((0.01, 1, 1, 5)), rng.choice((0, -1)), rng.choice((0, 0, 0.6, 0.9, 1))
        return self._leanings[name]

    def choose(self, moves: Iterable[str]) -> str:
        by_name: dict[str, list[str]] = {}
        for move in moves:
            by_name.setdefault(move.partition(" ")[0], []).append(move)
        [name] = self._rng.choices(list(by_name), [self._leaning(name)[0] for name in by_name])
        _, end, strength = self._leaning(name)
        return by_name[name][end] if self._rng.random() < strength else self._rng.choice(by_name[name])


class _Search:
    def __init__(self, start: Pair, result: GameSearch, rng: Random) -> None:
        self.start, self.result, self.rng = start, result, rng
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
            pair, style = self.start.copy(), _Style(self.rng)
            while pair.moves and len(pair.played) < longest and self.spent < limit:
                self.play(pair, style.choose(pair.moves))
            self.result.games += 1
            if pair.difference:
                return pair
            self.result.finished += not pair.moves
        return None

    def shortened(self, best: Pair, moves: int) -> Pair:
        """Leaves out runs of turns, from long to short, and when that stalls, tries its luck."""
        limit = self.spent + moves
        while len(best.played) > _LONG and (luckier := self.at_random(moves // 8, len(best.played) // 3)):
            best = luckier
        while self.spent < limit:
            before = len(best.played)
            size = max(1, len(best.turn_starts) // 2)
            while size:
                at = 0
                while at < len(turns := _turns(best)) and self.spent < limit:
                    tried = self.acted_out(turns[:at] + turns[at + size :], len(best.played) - 1)
                    best, at = (tried, at) if tried.difference else (best, at + max(1, size // 2))
                size = size // 2 if size > 8 else size - 1
            if len(best.played) == before:
                share = min(limit - self.spent, moves // 4) // 2
                if not (luckier := self.retold(best, share) or self.at_random(share, before - 1)):
                    break
                best = luckier
        return best

    def retold(self, pair: Pair, moves: int) -> Pair | None:
        """Keeps the set-up and how each turn begins, and plays the rest afresh: with better dice, less is needed."""
        first, *later = _turns(pair)
        for _ in range(moves // len(pair.played) if later else 0):
            tried = self.acted_out([first, *(turn[:1] for turn in later)], len(pair.played) - 1, _Style(self.rng))
            if tried.difference:
                return tried
        return None

    def acted_out(self, script: list[Turn], longest: int, style: _Style | None = None) -> Pair:
        """Follows the turns as well as it can, now that some are missing. What comes of it is a real game."""
        pair, turn, started = self.start.copy(), Turn(), -1
        while pair.moves and len(pair.played) < longest:
            if started != (started := len(pair.turn_starts)):
                if not script:
                    break
                at = next((at for at, one in enumerate(script[:_LOOK_AHEAD]) if one[0] in pair.moves), 0)
                turn = script.pop(at)[:]
            at = next((at for at, move in enumerate(turn) if move in pair.moves), -1)
            if at >= 0:
                move, turn = turn[at], turn[at + 1 :]
            elif style and not turn:
                move = style.choose(pair.moves)
            else:
                move = _most_like(pair.moves, turn[0] if turn and pair.mover else script[0][0] if script else "")
            self.play(pair, move)
        return pair


def _turns(pair: Pair) -> list[Turn]:
    """Set-up counts as one."""
    return [pair.played[start:end] for start, end in pairwise(sorted({0, *pair.turn_starts, len(pair.played)}))]


def _most_like(moves: Iterable[str], wanted: str) -> str:
    words = set(wanted.split())
    return max(moves, key=lambda move: len(words.intersection(move.split())))


def search(old: Playable, new: Playable, known: Iterable[Sequence[str]], moves: int, seed: int) -> GameSearch:
    """`moves` is the budget for finding a game, beyond the known ones. Twice as many may go on shortening it."""
    variant = new.compiled.variant
    result = GameSearch(edition=variant.edition, players=variant.players, settings=dict(variant.settings))
    start = Pair(Version(old), Version(new))
    if start.difference or not start.moves:
        return result.model_copy(update={"difference": start.difference, "exhaustive": True})
    looking = _Search(start, result, Random(seed))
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
