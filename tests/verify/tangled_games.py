"""Writes tiny games in which secrets steer calls, loops, exits and who moves, and most moves have the same name. The
games of `tests/agreement` seldom have two runs part and meet again within calls."""

from random import Random

HEAD = """language 1
game "Tangled"
players 2
state code: 1 to 2 = 1, seen by nobody
state spare: 1 to 2 = 1, seen by nobody
state open: 1 to 2 = 1
state turns: 0 to 2
each player has own: 1 to 2 = 1, seen by owner
setup:
    secretly chance pick(n in 1 to 2): code = n
    secretly chance give(n in 1 to 2): seat(1).own = n
after each turn: turns += 1
"""


def _indented(lines):
    return [f"    {line}" for line in lines]


class _Writer:
    def __init__(self, random):
        self.random, self.names, self.is_closing = random, 0, False
        self.procedures = ["f", "g"][: random.choice([0, 1, 1, 2])]

    def fresh(self):
        self.names += 1
        return f"x{self.names}"

    def value(self, names):
        return self.random.choice(["1", "2", "code", "code", "spare", "open", "me.own", *names, *names, *names[-1:]])

    def block(self, names, depth, within):
        names, lines = list(names), []
        for _ in range(self.random.choice([1, 1, 2, 2, 3])):
            lines += self.statement(names, depth, within)
        if self.random.random() < 0.15 and depth < 2 and not self.is_closing:
            lines.append(self.random.choice(["end the turn", *["stop repeating"] * 2 * ("loop" in within)]))
        return lines

    def statement(self, names, depth, within):
        random, value, name = self.random, self.value(names), self.fresh()

        def inner(*more, inside=within):
            return _indented(self.block([*names, *more], depth - 1, inside))

        forms = [
            "move",
            "move",
            "store",
            "store",
            "let",
            "probe",
            "probe",
            "fork",
            *["call"] * 3 * bool(self.procedures),
        ]
        match random.choice(forms + ["if", "if", "either", "for", "repeat", "as", "otherwise", "pick"] * (depth > 0)):
            case "move":
                return [
                    random.choice(["choose a", "choose a", "choose a", "chance roll(n in 1 to 1)"]) + ": do nothing"
                ]
            case "probe":
                return [f"choose c(m in 1 to 2) where m <= {random.choice([*names * 3, 'spare', 'open'])}: do nothing"]
            case "fork":
                return [f"if {random.choice([*names, 'spare'])} == 1: choose a", "else: choose b"]
            case "store":
                return [f"{random.choice(['spare', 'spare', 'open', 'me.own'])} = {value}"]
            case "let":
                names.append(name)
                return [f"let {name} = {value}"]
            case "call":
                call = f"{random.choice(self.procedures)}({{}}, {value})"
                return [f"if depth > 0: {call.format('depth - 1')}" if "call" in within else call.format(2)]
            case "if":
                return [f"if {value} == {random.choice(['1', '2', self.value(names)])}:", *inner()]
            case "either":
                first = inner()
                second = [line.replace("1)", "2)") if "(" in line and " in " not in line else line for line in first]
                return [f"if {value} == 1:", *first, "else:", *random.choice([second, inner()])]
            case "for":
                return [f"for {name} in 1 to 2:", *inner(name)]
            case "repeat":
                return [f"repeat up to {value} times:", *inner(inside={*within, "loop"})]
            case "as":
                return [f"as {random.choice([f'seat({value})', 'next_player(me)'])}:", *inner()]
            case "otherwise":
                return [f"choose a where {value} == 1:", *inner(), "otherwise:", *inner()]
            case _:
                return [f"{random.choice(['', 'secretly '])}choose d({name} in 1 to 2):", *inner(name)]


def tangled_game(seed):
    writer, lines = _Writer(Random(seed)), []
    for name in writer.procedures:
        lines += [f"procedure {name}(depth: 0 to 2, given: 1 to 2):", *_indented(writer.block(["given"], 1, {"call"}))]
    lines += ["turn:", "    choose start", *_indented(writer.block([], 2, set()))]
    if writer.random.random() < 0.3:
        writer.is_closing, writer.procedures = True, []
        lines += ["after each turn closing:", *_indented(writer.block([], 0, set()))]
    return "\n".join([HEAD, f"end done at once when turns == {writer.random.choice([1, 2])}", *lines, ""])
