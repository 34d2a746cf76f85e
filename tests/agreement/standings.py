"""The result of a game, as "Winning" in docs/language.md has it."""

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
        """Who would win or draw, and the number of the tie-break line that would decide it."""
        return self._settled()[:2]

    def decided_by(self):
        return self._settled()[2]

    def outcomes(self):
        best, _, decided_by = self._settled()
        fate = "drawn" if decided_by in ("it is a draw", "level") else "won"
        return [fate if player in best else "lost" for player in self.meaning.seats]

    def would_win(self, player):
        """By the rule `a player wins when`, if nobody had been eliminated."""
        seating = self.view.state["the seating"]._replace(out=frozenset())
        revived = Standings(self.meaning, replace(self.view, state=self.view.state | {"the seating": seating}))
        [rule] = (one for one in self.edition.all(s.Result) if one.verdict == "a player wins")
        return revived.of(player, rule.condition)

    def is_cooperative(self):
        """A lone player with nothing but a score is no partner of anybody."""
        verdicts = self._verdicts()
        if len(self._sides()) == 1 and (verdicts or self.edition.all(s.Team)):
            return True
        return "a player wins" not in verdicts and ("everybody wins" in verdicts or self._is_for_survival())

    def _verdicts(self):
        return {rule.verdict for rule in self.edition.all(s.Result)}

    def _is_for_survival(self):
        """Whether the players can lose together, and nothing could set one above another."""
        rules = [rule for rule in self.edition.declarations if not isinstance(rule, s.Example | s.Odds)]
        reseatings = (one for rule in rules for one in s.descendants(rule) if isinstance(one, s.Reseat))
        can_part = self.edition.all(s.Score) or self.edition.all(s.TieBreak)
        can_part = can_part or any(one.verb != "skip" for one in reseatings)
        return "everybody loses" in self._verdicts() and "a player wins" not in self._verdicts() and not can_part

    def _settled(self):
        with only_if_needed():
            stated = self._stated()
            return self._by_scores() if stated is None else (stated[0], 0, stated[1])

    def _sides(self):
        return set(map(self.meaning.team_of, self.meaning.seats))

    def _fits(self, rule, side):
        return any(self.of(player, rule.condition) for player in self.meaning.seats if player in side)

    def _stated(self):
        everybody, verdicts = frozenset(self.meaning.seats), self._verdicts()
        for rule in self.edition.all(s.Result):
            if fitting := [side for side in self._sides() if self._fits(rule, side)]:
                if rule.verdict == "a player wins":
                    return frozenset().union(*fitting), rule.verdict
                return frozenset() if rule.verdict == "everybody loses" else everybody, rule.verdict
        if len(self._sides()) == 1 if "a player wins" in verdicts else "everybody wins" in verdicts:
            return frozenset(), "goal missed"
        return (everybody, "survival") if self._is_for_survival() else None

    def _by_scores(self):
        sides, in_play = self._sides(), self.view.state["the seating"].in_play
        level = [side for side in sides if side & in_play] or sides
        if len(level) == 1 < len(sides):
            return level[0], 0, "elimination"
        for number, (values, sign) in enumerate(self._comparisons()):
            points = {side: sign * sum(self.of(one, value) for one in side for value in values) for side in level}
            level = [side for side in level if points[side] == max(points.values())]
            if len(level) == 1:
                return level[0], number, "tie break" if number else "total"
        return frozenset().union(*level), 0, "level"
