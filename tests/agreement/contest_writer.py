"""Writes the order of turns, the rules for winning, and what `connected` follows."""

from tests.agreement.expression_writer import ExpressionWriter
from tests.agreement.vocabulary import WHOLE, Scope, indented, unbracketed

VERDICTS = ("a player wins", "everybody wins", "everybody loses", "it is a draw")


class ContestWriter(ExpressionWriter):
    """A base of `ProgramWriter`."""

    def order_statement(self, at):
        player = self.pick("me", "next_player(me)", *[lambda: unbracketed(self.one("Player", at, 1))] * 2)
        elimination = f"eliminate {player}" if self.risky() else f"if count(in_play) > 1: eliminate {player}"
        line = self.pick(elimination, elimination, f"bring back {player}", *[f"skip {player}"] * 2, "reverse play")
        return self.pick([line], lambda: [f"if {self.flag(at, 1)}:", *indented([line])])

    def opening_order(self):
        if "turn order" not in self.topics:
            return []
        if self.size.scenarios:  # A given position can only have what some rule does.
            return [
                "setup starting:",
                "    if limit > 99:",
                *indented(indented(["eliminate me", "skip me", "reverse play"])),
            ]
        if self.chance(0.5):
            return []
        chosen = ["chance start(d in Player)", "next turn goes to d"]
        return ["setup starting:", *indented(self.pick(chosen, ["next turn goes to seat(players)"]))]

    def team_lines(self):
        if "winning" not in self.topics or self.chance(0.5):
            return []
        teams = {"north": "{seat(1), seat(players)}"}
        if self.most_players > 2 and not self.size.scenarios and self.chance(0.6):
            teams['south "The others"'] = "Player - {seat(1), seat(players)}"
        self.teams = [head.split()[0] for head in teams]
        return [f"team {head} = {members}" for head, members in teams.items()]

    def link_lines(self):
        if "chains" not in self.topics:
            return []
        kind = self.pick(WHOLE["Suit"], self.low, self.gap)
        at = Scope(has_me=False).bind("a", kind.sort).bind("b", kind.sort)
        step = f"rank(b, {kind.text}) - rank(a, {kind.text})"
        near = self.pick(f"{step} == 1", f"{step} == -1", f"abs({step}) == 1", f"{step} in {{2, -1}}")
        touching = self.pick(near, lambda: f"{near} {self.pick('and', 'or')} {self.flag(at, 1)}")
        self.links = {"wired": WHOLE["Suit"], "touches": kind}
        return [f"let touches(a: {kind.text}, b: {kind.text}) = {touching}"]

    def winning_lines(self):
        ties = self.random.sample(self.scores, 2) if len(self.scores) > 1 else []
        lines = []
        if "winning" in self.topics:
            for _ in self.some(2):
                value = self.pick("rank(me, Player) mod 2", lambda: self.one("number", Scope(), 2))
                title = ' "some measure"' * self.chance(0.5)
                ties.insert(self.random.randint(0, len(ties)), f"{self.pick('highest', 'lowest')} ({value}){title}")
            lines += ["lowest score wins"] * self.chance(0.4)
            for verdict in self.random.sample(VERDICTS, self.random.choice([0, 0, 1, 1, 2, 3])):
                is_own = verdict == "a player wins"
                own = is_own and f"total(me) + rank(me, Player) > {self.one('number', Scope(), 0)}"
                lines.append(f"{verdict} when {self.pick(own, self.flag(Scope(has_me=is_own), 2))}")
            if self.chance(0.5):
                lines.append(
                    f"payoff = {self.one('number', Scope(), 2)}{' + count(winners - {me})' * self.chance(0.5)}"
                )
        return lines + [f"break ties by {', '.join(ties)}"] * bool(ties)
