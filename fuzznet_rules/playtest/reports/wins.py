"""Shares out the wins of finished games between sides and bots, and their payoffs between bots."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations
from math import lcm

from fuzznet_rules.ir.program import Contest
from fuzznet_rules.playtest.reports import model as r
from fuzznet_rules.playtest.reports.estimates import Share, Spread
from fuzznet_rules.playtest.running.lineups import Lineup
from fuzznet_rules.playtest.running.tally import Column, Placing


class Wins:
    """The wins of some finished games, shared out. A seat has the whole of a win, however many win with it, and a draw
    is split equally between the rivals who share it. Bots are compared on one win a game, which is split between the
    leading sides and then between their seats."""

    def __init__(self, contest: Contest, columns: Mapping[Column, Counter[int]], lineups: Sequence[Lineup]) -> None:
        def placings(at: int) -> Counter[Placing]:
            return Counter({Placing.unpacked(one): n for one, n in columns.get(Column("result", at), {}).items()})

        self._lineups = [(lineup, placings(at)) for at, lineup in enumerate(lineups)]
        self._players, self.bots = len(lineups[0]), list(dict.fromkeys(name for one in lineups for name in one))
        self._placings = sum((counts for _, counts in self._lineups), Counter[Placing]())
        self._is_cooperative, sides, everybody = contest.is_cooperative, contest.sides, (1 << self._players) - 1
        self._all_won, self._all_drew = Placing(everybody, is_drawn=False), Placing(everybody, is_drawn=True)
        self._first_seats = sum(1 << side[0] - 1 for side in sides)
        self._parts = [Fraction(1, len(contest.side_of(at + 1))) for at in range(self._players)]
        """Each seat's part of its side."""
        self._weights = [part * self._players / len(sides) for part in self._parts]
        """Each seat's fair share, as a multiple of an equal one."""
        self.games, self.won_by_all = self._placings.total(), self._placings[self._all_won]
        self.drawn_by_all = self._placings[self._all_drew]
        self.drawn = sum(games for one, games in self._placings.items() if one.is_drawn)
        self.unwon = sum(games for one, games in self._placings.items() if not one.leaders)
        self.joint = sum(games for one, games in self._placings.items() if not one.is_drawn and self._sides_in(one) > 1)
        """Games that several rivals won."""

    def _sides_in(self, placing: Placing) -> int:
        return (placing.leaders & self._first_seats).bit_count()

    def _split(self, placings: Counter[Placing], at: int) -> Fraction:
        parts = (Fraction(games, self._sides_in(one)) for one, games in placings.items() if one.leaders >> at & 1)
        return sum(parts, Fraction(0))

    def _of(self, bot: str, played: Sequence[tuple[Lineup, Counter[Placing]]]) -> Fraction:
        if self._is_cooperative:
            return Fraction(sum(counts[self._all_won] for _, counts in played))
        own = ((counts, at) for lineup, counts in played for at, name in enumerate(lineup) if name == bot)
        return sum((self._split(counts, at) * self._parts[at] for counts, at in own), Fraction(0))

    def _held(self, bot: str, lineup: Lineup) -> Fraction:
        return sum((weight for weight, name in zip(self._weights, lineup, strict=True) if name == bot), Fraction(0))

    def _played(self, *bots: str) -> list[tuple[Lineup, Counter[Placing]]]:
        return [pair for pair in self._lineups if all(bot in pair[0] for bot in bots)]

    def of_seat(self, seat: int) -> Share:
        won = sum(games for one, games in self._placings.items() if one.leaders >> seat - 1 & 1 and not one.is_drawn)
        draws = Counter({one: games for one, games in self._placings.items() if one.is_drawn})
        return Share.of(won if self._is_cooperative else won + self._split(draws, seat - 1), self.games)

    def of_bot(self, bot: str) -> r.BotWins:
        played, places = self._played(bot), range(self._players)
        games = sum(counts.total() for _, counts in played)
        won = 1 - (self.unwon + (self.drawn if self._is_cooperative else 0)) / (self.games or 1)
        held = sum(self._held(bot, lineup) * (counts.total() if games else 1) for lineup, counts in played)
        return r.BotWins(
            bot=bot,
            seats=[at + 1 for at in places if any(lineup[at] == bot for lineup, _ in played)],
            games=games,
            games_by_seat=[sum(counts.total() for lineup, counts in played if lineup[at] == bot) for at in places],
            fair_share=won if self._is_cooperative else float(held / (games or len(played))) / self._players * won,
            **Share.of(self._of(bot, played), games).model_dump(),
        )

    def matches(self) -> Iterator[r.Match]:
        for pair in () if self._is_cooperative else combinations(self.bots, 2):
            played = self._played(*pair)
            if games := sum(counts.total() for _, counts in played):
                first, second = (self._of(bot, played) for bot in pair)
                sat = [sum(self._held(bot, lineup) * counts.total() for lineup, counts in played) for bot in pair]
                even = [(one, counts[self._all_won] + counts[self._all_drew]) for one, counts in played]
                level = sum(self._held(bot, one) * count for one, count in even for bot in pair)
                yield r.Match(
                    bots=[*pair],
                    games=games,
                    wins=float(first + second),
                    level=float(level / self._players),
                    fair_share=float(sat[0] / sum(sat)),
                    **Share.of(first, first + second).model_dump(),
                )


def bot_payoffs(payoffs: Counter[tuple[int, tuple[int, ...]]], lineups: Sequence[Lineup]) -> Iterator[r.BotPayoff]:
    """Each bot's mean payoff. Its seats in one game are not independent, so each game gives one figure: their mean."""
    bots, scale = dict.fromkeys(name for one in lineups for name in one), lcm(*range(1, len(lineups[0]) + 1))
    for bot in bots if len(bots) > 1 else ():
        scaled = Counter[int]()
        for (lineup, paid), games in payoffs.items():
            if own := [one for one, name in zip(paid, lineups[lineup], strict=True) if name == bot]:
                scaled[sum(own) * scale // len(own)] += games
        if spread := Spread.of(scaled):
            margin = None if spread.margin is None else spread.margin / scale
            yield r.BotPayoff(bot=bot, games=spread.games, mean=spread.mean / scale, margin=margin)
