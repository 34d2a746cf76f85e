"""Writes events, loops with no limit, requirements that look ahead, and histories."""

from dataclasses import replace

from tests.agreement.expression_writer import ExpressionWriter
from tests.agreement.vocabulary import WHOLE, Routine, Scope, indented


class EffectWriter(ExpressionWriter):
    """A base of `ProgramWriter`, whose blocks it uses."""

    def event(self):
        if "events" not in self.topics:
            return []
        parameters, written, at = self.parameters(Scope(part="action"))
        routine = Routine(self.fresh("happening"), parameters)
        lines = [f"event {routine.name}{written if parameters else ''}"]
        for _ in range(self.random.randint(1, 3)):
            self.room, values = 1, []
            for kind, is_set in parameters:
                if is_set or self.chance(0.4):
                    break
                values.append(self.pick(*kind.values, f"{{{', '.join(self.random.sample(kind.values, 2))}}}"))
            head = f"{self.pick('when', 'when', 'before')} {routine.name}" + f"({', '.join(values)})" * bool(values)
            stop = [f"    if {self.flag(at, 1)}: stop the event"] * self.chance(0.4)
            lines += [head + f" where {self.flag(at, 1)}" * self.chance(0.4) + ":", *stop, *self.block(at)]
        self.procedures += [routine] * 3
        return lines

    def unending(self, at):
        """In a tiny game it mostly ends soon, so that every run can be listed."""
        head = self.pick("repeat", lambda: f"phase {self.fresh('stage')}")
        room, lines = f"pot < {self.low.values[-1]}", ["pot += 1"]
        if not self.size.tiny and self.chance(0.4):
            room, lines = self.flag(at, 1), [f"may choose {self.fresh('halt')}: stop repeating"]
        if self.chance(0.5):
            head += f" while {room}"
        else:
            lines.insert(0, f"if not ({room}): stop repeating")
        return [f"{head}:", *indented([*lines, f"choose {self.fresh('pass')}"]), *self.block(replace(at, in_loop=True))]

    def history_lines(self):
        if "foresight" not in self.topics:
            return []
        at = Scope(has_me=False)
        tables = [one.name for one in self.states if one.keys and not one.per_player]
        values = ["pot", self.pick(*tables, self.set(self.sort(), at, 0), self.one(self.sort(), at, 0))]
        self.has_history = True
        return [f"history past of {', '.join(values[: self.random.randint(1, 2)])} up to 3 long"]

    def _changes(self, at, depth):
        """Statements that `afterwards` can follow."""
        name, sort = self.local(), self.pick("Suit", "Player", "flag")
        inner = at.bind(name, sort)

        def block(scope):
            return indented(self._changes(scope, depth - 1))

        def wide():
            flag = self.pick("true", f"rank(d, Large) mod 3 == {self.low.values[0]} mod 3", "d mod 2 == pot mod 2")
            return [f"for d in Large where {flag}:", f"    ticked[d] = {self.pick('true', 'not ticked[d]')}"]

        forms = [lambda: self.assignment(at)] * 4 + [not self.size.tiny and wide]
        if depth:
            forms += [
                lambda: [f"if {self.flag(at, 1)}:", *block(at), "else:", *block(at)],
                lambda: [f"as {self.one('Player', at, 0)}:", *block(at)],
                lambda: [f"for {name} in {sort} where {self.flag(inner, 1)}:", *block(inner)],
                lambda: ["if true:", f"    let {name} = {self.one(sort, at, 1)}", *block(inner)],
                lambda: [f"if {self.flag(at, 0)}:", f"    choose {self.fresh('pass')}", *block(at)],
            ]
        return [line for _ in range(self.random.randint(1, 2)) for line in self.pick(*forms)]

    def foresight(self, at):
        def ahead():
            kind = self.pick(WHOLE["Suit"], self.low)
            inner = at.bind("d", kind.sort)
            ticks = not self.size.tiny and "(count c in Large: ticked[c]) mod 3 != pot mod 3"
            condition = self.pick(lambda: self.flag(inner, 2), "pot mod 2 == 0", "times_seen(past) < 2", ticks)
            body = self._changes(inner, 2) + ["forget past", "remember past"] * self.chance(0.3)
            head = f"may choose {self.fresh('venture')}(d in {kind.text}):"
            return [head, *indented([f"require afterwards({condition})", *body])]

        def asked():
            player, (name, sorts) = self.one("Player", at, 0), self.random.choice(self.action_heads)
            arguments = f"({', '.join(self.one(sort, at, 0) for sort in sorts)})" * bool(sorts)
            return [f"if {self.pick(f'can_act({player})', f'can_play({player}, {name}{arguments})')}:", *self.block(at)]

        can_ask = at.part == "turn" and self.actions and all(None not in sorts for _, sorts in self.action_heads)
        return self.pick(
            ahead,
            ahead,
            *[can_ask and asked] * 3,
            ["if times_seen(past) == 0: remember past"],
            lambda: [f"if {self.flag(at, 0)}: forget past", "remember past"],
        )
