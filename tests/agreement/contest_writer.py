"""Writes the order of turns, the rules for winning, and what `connected` follows; and short games about who wins."""

from tests.agreement.expression_writer import ExpressionWriter
from tests.agreement.vocabulary import WHOLE, Scope, indented, unbracketed

VERDICTS = ("a player wins", "everybody wins", "everybody loses", "it is a draw")
FINISHES = (0, 1, 2, 3)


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
        ends = f"a: {kind.text}, b: {kind.text}"
        given = f"let touches_for(p: Player, {ends}) = touches(a, b) != (rank(p, Player) == rank(a, {kind.text}))"
        return [f"let touches({ends}) = {touching}", *[given] * ("partial calls" in self.topics)]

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


class ResultWriter:
    """Writes a whole game of one round, in which little happens but what bears on the result.

    Chance picks a `finish` on each turn. A dealt side is a set of roles that win on the same finishes.
    """

    def __init__(self, random):
        self.random = random
        self.players = random.choice([1, 2, 2, 3, 3, 4])
        self.has_dealt_sides = self.players > 1 and random.random() < 0.35
        self.can_eliminate = self.players > 1 and random.random() < 0.4

    def perhaps(self, probability, *lines):
        return list(lines) if self.random.random() < probability else []

    def finishes(self):
        return f"finish in {{{', '.join(map(str, self.random.sample(FINISHES, self.random.randint(1, 2))))}}}"

    def roles(self):
        """The declarations, the deal, and a test of `me` for each role but the last."""
        picked, each = "chance pick(first in Player)", "for p in Player:"
        return self.random.choice(
            [
                (
                    ["each player has role: Role"],
                    [each, *indented(["chance cast(part in Role)", "p.role = part"])],
                    ["me.role == fox", "me.role == hen"],
                ),
                (
                    [
                        "state box: pile of Role = 2 of each r in Role, seen by nobody",
                        "each player has card: pile of Role, seen by owner",
                    ],
                    [each, *indented(["draw from box to p.card"])],
                    ["fox in me.card", "hen in me.card"],
                ),
                (["state traitor: Player"], [picked, "traitor = first"], ["me == traitor"]),
                (["each player has is_thief: flag"], [picked, "first.is_thief = true"], ["me.is_thief"]),
                (["state gang: set of Player"], [picked, "gang = {first, seat(1)}"], ["me in gang"]),
            ]
        )

    def rule_for_sides(self, tests):
        """Of three roles, two may have one aim."""
        aims = [f"finish == {finish}" for finish in self.random.sample(FINISHES, 3)]
        aims = [aims[0], self.random.choice([aims[1], f"not {aims[0]}"]), self.random.choice(aims)][: len(tests) + 1]
        rule = self.random.choice(
            [
                "".join(f"if {test} then {aim} else " for test, aim in zip(tests, aims, strict=False)) + aims[-1],
                f"({tests[0]}) == ({aims[0]})",
                f"{tests[0]} and {aims[0]}",
            ]
        )
        return f"me in in_play and ({rule})" if self.can_eliminate and self.random.random() < 0.5 else rule

    def rules_for_winning(self, tests):
        verdicts = self.random.sample(VERDICTS, self.random.choice([0, 0, 1, 1, 2, 3]))
        if tests and VERDICTS[0] not in verdicts:
            verdicts.insert(self.random.randint(0, len(verdicts)), VERDICTS[0])
        own = self.rule_for_sides(tests) if tests else self.random.choice(["me.coins > 1", "me.coins == finish"])
        return [f"{verdict} when {own if verdict == VERDICTS[0] else self.finishes()}" for verdict in verdicts]

    def scoring(self):
        ties = ["highest me.gems", 'lowest me.coins "thrift"', "highest rank(me, Player) mod 2"]
        return [
            *self.perhaps(0.6, "score wealth = me.coins", *self.perhaps(0.3, "lowest score wins")),
            *self.perhaps(0.4, f"break ties by {', '.join(self.random.sample(ties, self.random.randint(1, 2)))}"),
            *self.perhaps(0.3, f"payoff = me.gems - finish{self.random.choice(['', ' + count(winners - {me})'])}"),
            *self.perhaps(0.2, f"team ends = {self.random.choice(['{seat(1), seat(players)}', 'Player'])}"),
        ]

    def program(self):
        lines = ["language 1", 'game "Generated"', f"players {self.players}", "kind Role: fox, hen, owl"]
        lines += [f"state finish: {FINISHES[0]} to {FINISHES[-1]}", "each player has coins: 0 to 2"]
        lines += ["each player has gems: 0 to 1"]
        state, deal, tests = self.roles() if self.has_dealt_sides else ([], [], [])
        lines += [*state, "setup:", *indented(deal)] if deal else []
        turn = ["choose earn(many in 0 to 2, few in 0 to 1)", "me.coins = many", "me.gems = few"]
        turn += [f"chance roll(face in {FINISHES[0]} to {FINISHES[-1]})", "finish = face"]
        turn += ["if few == 0: eliminate me"] * self.can_eliminate
        lines += ["turn:", *indented(turn), "end over after the round when true"]
        return "\n".join([*lines, *self.rules_for_winning(tests), *self.scoring(), ""])
