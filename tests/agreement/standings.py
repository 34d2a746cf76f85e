"""Who wins, as "Winning" in docs/language.md has it."""

from dataclasses import replace

from fuzznet_rules.language import syntax as s
from tests.agreement.values import only_if_needed


class Standings:
    def __init__(self, meaning, view):
        self.meaning, self.edition, self.view = meaning, meaning.edition, view

    def of(self, player, expr):
        return self.meaning.value(expr, replace(self.view, me=player, names={}, passed={}))

    def payoffs(self):
        return [self.of(player, rule.value) for rule in self.edition.all(s.Payoff) for player in self.meaning.seats]

    def _comparisons(self):
        """For the total and then each tie-break: the values to add up, and 1 if more is better or else -1."""
        usual = -1 if self.edition.all(s.LowestWins) else 1
        yield [line.value for line in self.edition.all(s.Score)], usual
        for line in (line for rule in self.edition.all(s.TieBreak) for line in rule.lines):
            if isinstance(line, s.TieValue):
                yield [line.value], -1 if line.lowest else 1
            else:
                yield [self.meaning.rules[line.text].value], usual

    def must_make_sense(self):
        values = [value for values, _ in self._comparisons() for value in values]
        for player in self.meaning.seats:
            for value in values:
                self.of(player, value)
        self._stated()
        self.payoffs()

    def result(self):
        """Who would win, and the number of the tie-break line that would decide it."""
        with only_if_needed():
            stated = self._stated()
            return self._by_scores() if stated is None else (stated, 0)

    def _sides(self):
        return set(map(self.meaning.team_of, self.meaning.seats))

    def _fits(self, rule, side):
        return any(self.of(player, rule.condition) for player in self.meaning.seats if player in side)

    def _stated(self):
        everybody, rules = frozenset(self.meaning.seats), self.edition.all(s.Result)
        for rule in rules:
            if fitting := [side for side in self._sides() if self._fits(rule, side)]:
                if rule.verdict == "a player wins":
                    return frozenset().union(*fitting)
                return frozenset() if rule.verdict == "everybody loses" else everybody
        verdicts = {rule.verdict for rule in rules}
        all_lose = len(self._sides()) == 1 if "a player wins" in verdicts else "everybody wins" in verdicts
        return frozenset() if all_lose else None

    def _by_scores(self):
        in_play = self.view.state["the seating"].in_play
        level = [side for side in self._sides() if side & in_play] or self._sides()
        for number, (values, sign) in enumerate(self._comparisons()):
            points = {side: sign * sum(self.of(one, value) for one in side for value in values) for side in level}
            level = [side for side in level if points[side] == max(points.values())]
            if len(level) == 1:
                return level[0], number
        return frozenset().union(*level), 0
