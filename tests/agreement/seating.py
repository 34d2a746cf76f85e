"""Whose turn comes next, and when a round ends, as "Turn order" in docs/language.md has it."""

from typing import NamedTuple

from fuzznet_rules.language import syntax as s
from tests.agreement.values import Item, seat


def has_turn_order(edition):
    """Whether it has any of the statements that change when a round ends."""
    for rule in edition.declarations:
        shapes = (s.Reseat, s.ReversePlay, *[s.NextTurn] * (getattr(rule, "phase", None) == "setup"))
        if not isinstance(rule, s.Example | s.Odds) and any(isinstance(one, shapes) for one in s.descendants(rule)):
            return True
    return False


class Seating(NamedTuple):
    """`served` have had or missed a turn in this round."""

    players: int
    first: Item = seat(1)
    direction: int = 1
    out: frozenset = frozenset()
    skipped: frozenset = frozenset()
    served: frozenset = frozenset()

    @property
    def in_play(self):
        return frozenset(map(seat, range(1, self.players + 1))) - self.out

    def after(self, player):
        around = (seat((player.order - 1 + self.direction * n) % self.players + 1) for n in range(1, self.players))
        return next((one for one in around if one not in self.out), player)

    def told_to(self, verb, player):
        if verb == "skip":
            return self._replace(skipped=self.skipped | {player})
        return self._replace(out=self.out | {player} if verb == "eliminate" else self.out - {player})

    def passed_to(self, player, *, again=False):
        """The seating once somebody can take the turn, who that is, and whether a round has ended on the way."""
        if player in self.out:
            player, again = self.after(player), False
        skipped, served, ended = self.skipped, self.served, False
        while True:
            if player in served and not again:
                served, ended = frozenset(), True
            if player not in skipped:
                return self._replace(skipped=skipped, served=served), player, ended
            skipped, served, player, again = skipped - {player}, served | {player}, self.after(player), False
