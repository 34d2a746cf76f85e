"""A Hypothesis strategy for whole games, as the text of a rule file."""

from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

from hypothesis import strategies as st

from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.ruleset import analyse, check_rules
from fuzznet_rules.language.source import Source
from fuzznet_rules.lowering import compile_game
from tests.agreement.board_writer import BoardWriter
from tests.agreement.card_writer import CardWriter
from tests.agreement.contest_writer import ContestWriter
from tests.agreement.effect_writer import EffectWriter
from tests.agreement.expression_writer import LOCALS
from tests.agreement.vocabulary import CAN_BE_NONE, TOPICS, WHOLE, Holder, Kind, Routine, Scope, indented, mentions

CLAIM_FORMS = ("always", "never", "at the end", "every turn", "possible", "possible", "still possible")
PURSUITS = ("still possible", "sooner or later", "can force", "can keep")
SECRET_CHOOSERS = (
    *("secretly choose", "secretly choose", "may secretly choose", "secretly chance"),
    *("everybody chooses", "everybody secretly chooses", "everybody may choose", "everybody may secretly choose"),
)
WIDE = [Kind(f"{-end - 1} to {end}", "number", ()) for end in (127, 128, 40_000, 3_000_000_000)]
WIDE.append(Kind("number", "number", ()))
"""They need different widths of cell."""
AGAIN = Kind("0 to 1", "number", ("0", "1"))
"""How many more times a procedure calls itself."""


@dataclass(frozen=True)
class Size:
    states: int
    statements: int
    depth: int
    claims: int
    probes: int
    """Definitions named `probe_N`, which no rule uses."""
    tiny: bool = False
    scenarios: int = 0
    """Examples, and as many odds tables."""
    topics: tuple[str, ...] = ()
    """Those that every game has."""
    pictures: int = 0
    omitted: tuple[str, ...] = ()
    """The topics that no game has."""


RICH = Size(states=7, statements=14, depth=3, claims=4, probes=12)
TINY = Size(states=3, statements=6, depth=2, claims=40, probes=0, tiny=True)
"""Most of these have few enough positions to visit them all."""
STAGED = Size(states=4, statements=5, depth=2, claims=0, probes=0, tiny=True, scenarios=4)
SECRETIVE = Size(states=2, statements=3, depth=2, claims=0, probes=0, tiny=True, topics=("secrets",), pictures=1)

GUESSING = Size(states=1, statements=0, depth=1, claims=0, probes=0, tiny=True, topics=("secrets",))
"""A turn is nothing but a choice that depends on a secret, and what leads up to it."""


class ProgramWriter(CardWriter, ContestWriter, EffectWriter, BoardWriter):
    def __init__(self, random, size):
        share = random.choice([0, 0.4, 0.7])
        topics = {one for one in TOPICS if random.random() < share} | set(size.topics)
        topics |= {"piles"} if "secrets" in topics and random.random() < 0.5 else set()
        topics |= {"burying"} if "piles" in topics and random.random() < 0.5 else set()
        topics |= {"attributes"} if "lists" in topics else set()
        topics -= {*size.omitted, *["secrets"] * bool(size.scenarios)}
        risks = [0] if size.pictures else [0, 0, 0, 0.1] if size.tiny else [0, 0.03, 0.15]
        super().__init__(random, random.choice(risks), topics)
        self.size = size
        self.depth = size.depth
        self.procedures, self.actions, self.removable, self.ratings = [], [], [], []
        self.defaults = [random.randint(-2, 4), random.randint(-2, 4)]
        self.most_players = random.choice([1, 2, 2, 2, 3])
        if topics & {"secrets", "turn order", "winning"} and self.chance(0.8):
            self.most_players = random.choice([2, 2, 3] if size.tiny else [2, 3, 3, 4])
        self.room = 0
        self.action_heads, self._head = [], None
        """Each is a name and the sorts of its arguments, with None for a subset."""
        self._names = 0

    def fresh(self, stem):
        self._names += 1
        return f"{stem}_{self._names}"

    def some(self, most):
        return range(self.random.randint(0, most))

    def expression_depth(self):
        return self.random.randint(0, self.depth - 1)

    def holder(self, stem):
        kind, tiny = self.random.choice(self.kinds), self.size.tiny
        form = self.pick("plain", "plain", "plain", "set", kind.sort in CAN_BE_NONE and "optional")
        keys = self.random.choices(self.kinds[:-1], k=self.random.choice([0] * (9 if tiny else 3) + [1, 1, 2 - tiny]))
        holder = Holder(self.fresh(stem), tuple(keys), kind, form, stem == "value" and self.chance(0.25))
        return self.perhaps_secret(holder) if stem == "value" else holder

    def initial(self, holder):
        if not holder.kind.values or self.chance(0.5):
            return ""
        value = self.random.choice(holder.kind.values)
        return f" = {{{value}}}" if holder.form == "set" else f" = {value}"

    def new_value(self, holder, at, depth):
        if holder.form == "set":
            return self.fitting_set(holder.kind, at, depth)
        if holder.kind in WIDE:
            low, high = holder.kind.text.replace("number", "-1000000 to 1000000").split(" to ")
            value = f"{self.one('number', at, self.depth)} * {self.pick('1', '1', '-37', '1001')}"
            return value if self.risky() else f"max({low}, min({value}, {high}))"
        value = self.fitting(holder.kind, at, depth)
        return f"if {self.flag(at, 0)} then none else {value}" if holder.form == "optional" else value

    def state(self, holder):
        self.states.append(holder)
        keys = f"[{', '.join(key.text for key in holder.keys)}]" if holder.keys else ""
        reset = f", reset each {self.pick('turn', 'round')}" if self.chance(0.5 if self.size.scenarios else 0.2) else ""
        owner = "each player has" if holder.per_player else "state"
        keys += self.random.choice(["", "", ' "its worth"', ' ""'])
        return f"{owner} {holder.name}{keys}: {holder.type}{self.initial(holder)}{reset}{self.secrecy(holder)}"

    def note(self):
        self.notes.append(holder := self.holder("noted"))
        at = Scope(has_me=False, notes=True, looks_back=True)
        for name, key in zip(LOCALS, holder.keys, strict=False):
            at = at.bind(name, key.sort) if key.whole or key.sort == "number" else at
        keys = ", ".join(f"{name} in {key.text}" for name, key in zip(LOCALS, holder.keys, strict=False))
        head = f"note {holder.name}{keys and f'[{keys}]'}: {holder.type}{self.initial(holder)}"
        return f"{head} becomes {self.new_value(holder, at, 2)}"

    def parameters(self, at):
        parameters, written = [], []
        for name in self.random.sample(LOCALS, self.random.randint(0, 2)):
            kind = self.random.choice([one for one in self.kinds if one.whole or one.sort == "number"])
            parameters.append((kind, is_set := kind.whole and self.chance(0.3)))
            form = self.pick("set of ", self.piles and "pile of ") if is_set else ""
            written.append(f"{name}: {form}{kind.text}")
            at = at.bind(name, kind.sort, is_set)
        return tuple(parameters), f"({', '.join(written)})", at

    def definition(self):
        parameters, written, at = self.parameters(Scope())
        routine = Routine(self.fresh("defined"), parameters or None, self.sort(), self.chance(0.25))
        value = (self.set if routine.is_set else self.one)(routine.sort, at, 2)
        self.definitions.append(routine)
        return f"let {routine.name}{written if parameters else ''} = {value}"

    def look_back(self):
        """A `let` with `before` in it. Some of these can't be given an argument that changes."""
        parameters, written, at = self.parameters(Scope())
        routine = Routine(self.fresh("recalled"), parameters or None, "flag", looks_back=True)
        name, sort, is_set = self.random.choice(at.names) if at.names else ("me", "Player", False)
        earlier = [one for one in self.definitions if one.looks_back and one.parameters == routine.parameters]
        passed_on = f"({', '.join(name for name, _, _ in at.names)})" * bool(parameters)
        read = self.one("number", at, 1)
        value = self.pick(
            f"{name} {self.pick('==', '!=')} before({name})",
            sort == "number" and not is_set and f"{name} + {read} > before({name} + {read})",
            f"{read} {self.pick('==', '<', '>=')} before({read})",
            lambda: self.flag(replace(at, looks_back=True), 2),
            *[earlier and f"not {self.random.choice(earlier).name}{passed_on}"] * 3,
        )
        self.definitions.append(routine)
        return f"let {routine.name}{written if parameters else ''} = {value}"

    def procedure(self):
        parameters, written, at = self.parameters(Scope(part="action"))
        routine, self.room = Routine(self.fresh("routine"), parameters), 2
        lines = [f"procedure {routine.name}{written}:", *self.block(at)]
        if self.chance(0.4):
            routine = replace(routine, parameters=(*parameters, (AGAIN, False)))
            head = f"procedure {routine.name}{written[:-1]}{', ' if parameters else ''}again: {AGAIN.text}):"
            call = self.call(replace(routine, parameters=parameters), at, 1)[:-1] + (", " if parameters else "")
            self.room = 0
            lines = [
                head,
                "    if again >= 0:",
                *indented(lines[1:]),
                f"    if again > 0: {call}again - 1)",
                *self.block(at),
            ]
        self.procedures.append(routine)
        return lines

    def block(self, at):
        return indented(self.statements(at))

    def statements(self, at):
        lines = []
        for _ in range(self.random.randint(1, 3)):
            self.room -= 1
            if self.chance(0.12):
                name, sort, is_set = self.local(), self.sort(), self.chance(0.3)
                lines.append(f"let {name} = {(self.set if is_set else self.one)(sort, at, self.expression_depth())}")
                at = at.bind(name, sort, is_set)
            elif self.piles and self.chance(0.3):
                lines += self.pile_statement(at)
            elif "secrets" in self.topics and self.chance(0.35 if self.size.pictures else 0.15):
                lines += self.secret_statement(at)
            elif self.points is not None and self.chance(0.15):
                lines += self.laying(at)
            elif "turn order" in self.topics and self.chance(0.2):
                lines += self.order_statement(at)
            elif "loops" in self.topics and self.room >= 0 and self.chance(0.12):
                lines += self.unending(at)
            elif self.has_history and self.room >= 0 and self.chance(0.25):
                lines += self.foresight(at)
            elif self.room >= 0 and self.chance(0.5):
                lines += self.compound(at)
            else:
                lines += self.simple(at)
        return lines

    def assignment(self, at):
        holder, depth = self.random.choice(self.states), self.expression_depth()
        place = self.place(holder, at, 1)
        if holder.form == "set" and self.chance(0.7):
            item = self.fitting(holder.kind, at, depth)
            return [self.pick(f"add {item} to {place}", f"add {item} to {place}", f"remove {item} from {place}")]
        if holder.form == "plain" and holder.kind.sort == "number" and holder.kind not in WIDE and self.chance(0.4):
            sign, amount = self.pick("+", "-"), self.pick("1", lambda: self.one("number", at, depth))
            change = f"{place} {sign}= {amount}"
            return [change if self.risky() else f"if {place} {sign} {amount} in {holder.kind.text}: {change}"]
        return [f"{place} = {self.new_value(holder, at, depth)}"]

    def cards(self, at):
        deck = self.random.choice(list(self.decks))
        card, verb = self.fitting(self.decks[deck], at, 1), self.pick("discard", "discard", "retire", "turn up")
        line = f"{verb} {card} from {deck}"
        guarded = f"if {card} in face_up({deck}): {line}" if verb == "discard" and not self.risky() else line
        return self.pick([guarded], [f"refill {deck}"], [guarded, f"refill {deck}"])

    def wording(self, at):
        """Its values may fault, which must change nothing but what is said."""
        values = self.one("number", at, 1), self.set(self.sort(), at, 1), self.one(self.sort(), at, 0)
        return f'"told {" and ".join(f"{{{value}}}" for value in values if "{" not in value)}"'

    def simple(self, at):
        if self.chance(0.1):
            return [f"say {self.wording(at)}"]
        if self.chance(0.6):
            return self.assignment(at)
        in_turn = at.part in ("turn", "action")
        leaving = [at.in_loop and "stop repeating"] * 3 + [in_turn and "end the turn", "do nothing"]
        passing = self.pick("go again", lambda: f"next turn goes to {self.one('Player', at, 1)}")
        return self.pick(
            *[self.decks and (lambda: self.cards(at))] * 2,
            *[lambda: [f"if {self.flag(at, 1)}: {self.pick(*leaving)}"]] * (1 + 2 * at.in_loop),
            at.part != "setup" and (lambda: [f"if {self.flag(at, 1)}: {passing}"]),
            in_turn and self.procedures and (lambda: [self.call(self.random.choice(self.procedures), at, 2)]),
        )

    def compound(self, at):
        looping = replace(at, in_loop=True)

        def branch():
            lines = [f"if {self.flag(at, self.expression_depth())}:", *self.block(at)]
            if self.chance(0.2):
                lines += [f"else if {self.flag(at, 1)}:", *self.block(at)]
            return lines + (["else:", *self.block(at)] if self.chance(0.5) else [])

        def loop():
            binders, where, inner = self.binders(looping, self.random.randint(0, 1))
            return [f"for {binders}{' in reverse' * self.chance(0.3)}{where}:", *self.block(inner)]

        def step():
            name, block = self.fresh("part"), self.block(at)
            if not any("move_" in line for line in block):  # Claims may name the moves.
                self.removable.append(name)
            return [f"step {name}:", *block]

        return self.pick(
            branch,
            branch,
            loop,
            lambda: [f"repeat up to {self.small(at, 1)} times:", *self.block(looping)],
            lambda: [f"as {self.one('Player', at, 1)}:", *self.block(at)],
            self.chance(0.4) and step,
            *[lambda: self.choice(at)] * (1 if self.size.tiny else 2),
        )

    def offer(self, at, *, chance=False, where=True):
        """A move's head, its requirements, and the scope in its block."""
        self.moves.append(name := self.fresh("move"))
        arguments, played = {}, []
        for argument in self.random.sample(LOCALS, self.random.choice([0, 1, 1, 1, 2 - self.size.tiny])):
            with self.discreetly():
                sort, subset, source, pile = self.argument(at)
            arguments[argument] = f"{argument} in {subset}{source}"
            at = at.bind(argument, sort, bool(subset))
            played = self.moved(argument, pile, at, many=bool(subset)) if pile and not mentions(pile, argument) else []
        self._head = (
            name,
            [None if is_set else sort for own in arguments for one, sort, is_set in at.names if one == own],
        )
        if not (chance or self.size.tiny):
            own = Scope(tuple(one for one in at.names if one[0] in arguments))
            uses = f"({', '.join(arguments)})" if arguments else ""
            with self.discreetly(always=True):
                self.ratings.append(f"rate {name}{uses} = {self.one('number', own, 1)}")
        head = name + (f"({', '.join(arguments.values())})" if arguments else "")
        head += f" {self.wording(at)}" if self.chance(0.3) else ""
        head += f" where {self.condition(at)}" if where and self.chance(0.3) else ""
        if chance and self.chance(0.6):
            weight = self.one("number", at, 1)
            head += f" weight {weight if self.risky() else f'abs({weight})'}"
        requirements = []
        if self.risk and self.chance(0.3):
            requirements.append(f"require {self.one('number', at, 1)} / {self.one('number', at, 0)} < 5")
        while self.chance(0.2):
            condition = self.condition(at)
            if self.chance(0.5):
                requirements.append(f"require {condition}")
                continue
            self.removable.append(label := self.fresh("rule"))
            requirements.append(f'require {label}: {condition} else "not with {{players}}"')
        return head, indented(requirements + played), at

    def otherwise(self, at, *, must_move):
        if self.risky():
            return []
        return ["otherwise:", *(indented([f"choose {self.fresh('pass')}"]) if must_move else self.block(at))]

    def choice(self, at, *, must_move=False):
        chooser = self.pick("choose", "choose", "may choose", "chance")
        if "secrets" in self.topics and self.chance(0.6):
            chooser = self.random.choice(SECRET_CHOOSERS)

        def option():
            head, requirements, inner = self.offer(at, chance="chance" in chooser)
            return [f"{head}:", *requirements, *self.block(inner)]

        if at.part == "turn" and self.actions and self.chance(0.5):
            lines = ["take an action"]
            if self.risk and self.chance(0.3):
                return lines
        elif self.chance(0.35):
            lines = [f"{chooser}:", *indented(option() + option())]
        else:
            first, *rest = option()
            lines = [f"{chooser} {first}", *rest]
        return lines + ([] if "may" in lines[0].split()[:2] else self.otherwise(at, must_move=must_move))

    def action(self):
        self.room = 1
        head, requirements, at = self.offer(Scope(part="action"), where=False)
        self.action_heads.append(self._head)
        return [f"action {head}:", *requirements, *self.block(at)]

    def turn(self):
        at, self.room = Scope(), self.size.statements
        if not self.room:
            return ["turn:", *indented([*self.guess()])]
        if self.chance(0.25):
            sort = self.pick(*WHOLE)
            self.moves.append(name := self.fresh("move"))
            lines, at = [f"{self.pick('choose', 'chance')} {name}(a in {sort})"], at.bind("a", sort)
        else:
            lines = self.choice(at, must_move=not self.risky())
        if self.plan and self.chance(0.8 if self.size.topics else 0.3):
            lines += self.blind_choice() if self.size.pictures and self.chance(0.5) else self.guess()
        while self.room > 0:
            lines += [f"step {self.fresh('part')}:", *self.block(at)]
        return ["turn:", *indented(lines)]

    def phase(self, opening, part):
        self.room = 2
        return [f"{opening} {self.fresh('phase')}:", *self.block(Scope(part=part))]

    def guide(self, form, at):
        """Mostly nothing, so that a measure is guessed. What is given is as likely to mislead as to help."""
        lines = [f"by seat({self.pick('1', 'players')})"] * form.startswith("can")
        lines += [f"while keeping {self.flag(at, 1)}"] * self.chance(0.15)
        if form != "can keep" and self.chance(0.4):
            if self.chance(0.5):
                at = at.bind("aim", sort := self.pick("Player", "Suit", "flag"))
                another = f", aim in {sort} - {{aim}}" * (sort != "Player" and self.chance(0.3))
                lines.append(f"aiming for aim in {sort}{another}" + f" where {self.flag(at, 1)}" * self.chance(0.6))
            parts = (
                f"{self.pick('lowering', 'raising')} ({self.one('number', at, 1)})"
                for _ in range(self.random.randint(1, 2))
            )
            lines.append("by " + ", then ".join(parts))
        return lines

    def claim(self):
        forms = [one for one in CLAIM_FORMS + PURSUITS if not (one.startswith("can") and "secrets" in self.topics)]
        form, clauses = self.random.choice(forms), []
        at = Scope(has_me=self.chance(0.3), notes=True, in_claim=True)
        if self.chance(0.15):
            sort = self.pick("Player", "Suit", "flag")
            clauses, at = [f"for each a in {sort}"], at.bind("a", sort)

        def formula():
            if form == "always" or self.chance(0.2 if form == "every turn" else 0.6):
                return self.flag(at, self.random.randint(1, 2))
            back = replace(at, looks_back=True)
            recalled = [one for one in self.definitions if one.looks_back]
            inner = self.call(self.random.choice(recalled), at, 1) if self.chance(0.3) else self.flag(back, 2)
            return self.pick(inner, lambda: f"{self.flag(back, 0)} {self.pick('and', 'or', 'implies')} {inner}")

        rare = self.pick(
            "known finding", "known finding in plain", "testing is enough", "only when players > 1", "only in plain"
        )
        clauses += [rare] * self.chance(0.2)
        clauses += [f"whenever {formula()}"] * (form not in ("possible", "never") and self.chance(0.3))
        clauses += self.guide(form, at) if form in PURSUITS else []
        clauses += [formula(), *[f"and later {formula()}"] * (form == "possible" and self.chance(0.5))]
        return [f'{form} {self.fresh("claim")} "A claim":', *indented(clauses)]

    def scenario(self, at):
        """The lines that an example and an odds table share. Its moves are for the test to add."""
        values = {"base": ["limit", "base + 1", "players"], "limit": ["base", "base - 1", "base + players - 2"]}
        pinned = self.random.sample(sorted(values), self.random.choice([0, 1, 2, 2]))
        lines = ["edition altered"] * self.chance(0.5) + [f"players {self.most_players}"] * self.chance(0.6)
        for name in pinned:
            lines.append(f"setting {name} = {self.pick(*values[name], *map(str, self.defaults * 2))}")
        if self.chance(0.6):
            given = [line for _ in self.some(2) for line in self.assignment(at)]
            given += [f"next turn goes to {self.one('Player', at, 0)}"] * self.chance(0.5)
            given += self.rearranged(at) if self.piles else []
            given += self.order_statement(at) if "turn order" in self.topics else []
            given += ["first_round = true"] * self.chance(0.2)
            lines += ["given:", *indented(given or ["do nothing"])]
        return lines

    def example(self):
        expected = self.pick(lambda: self.flag(Scope(), 2), f"limit > {self.random.randint(-2, 3)}")
        return [f'example "{self.fresh("example")}":', *indented([*self.scenario(Scope()), f"expect {expected}"])]

    def odds(self):
        at, each = Scope(), self.chance(0.3)
        at = at.bind("a", "flag") if each else at
        holder = self.random.choice(self.states)
        changed = f"{self.place(holder, at, 0)} {self.pick('==', '!=')} {self.new_value(holder, at, 0)}"
        whose, level = self.pick("me", "me", "to_move", "seat(1)"), self.pick("limit", *self.low.values)
        lucky = f"{whose}.luck {self.pick('==', '>')} {level}"
        goal = self.pick(changed, lucky, lucky, lambda: f"{lucky} {self.pick('and', 'or')} {self.flag(at, 2)}")
        lines = ["for each a in flag"] * each + [*self.scenario(at), f"goal {goal}"]
        return [f'odds {self.fresh("table")} "Odds":', *indented(lines)]

    def kind_lines(self):
        over = " over Gap" if self.order_keys is self.gap else ""
        limit = self.pick(str(self.defaults[1]), "base", "base + players - 2")
        return [
            f"setting base = {self.defaults[0]}",
            f"setting limit{self.pick(': -9 to 9 ', ' ')}= {limit}",
            "kind Edge: top, bottom",
            *self.suit_lines(),
            "kind Large = 1 to 24",
            "kind Odd = Suit - {clubs}",
            f"kind Low = {self.low.values[0]} to {self.low.values[-1]}",
            *(f"kind {kind.text} = {{{', '.join(kind.values)}}}" for kind in (self.gap, self.far)),
            f"kind Pair = rows of left in Suit, right in Suit where left {self.pick('<', '<', '!=')} right",
            "kind Ramp = rows of edge in Edge, rise in Gap",
            f"kind Order = orderings of Suit{over}",
            "board web:",
            *indented(["columns Edge, Suit", "top -> hearts, spades", f"{self.pick('bottom', 'hearts')} -> clubs"]),
        ]

    def editions(self):
        changes = [f"remove {self.random.choice(self.removable)}"] if self.removable else []
        changes += [f"replace setting limit = {self.random.randint(-3, 3)}"]
        return ["edition plain", "edition altered extends plain:", *indented(changes)]

    def program(self):
        size, most = self.size, 1 if self.size.tiny else 2
        lines = ["language 1", 'game "Generated"', f"players {'1 to ' * bool(size.scenarios)}{self.most_players}"]
        lines += self.kind_lines()
        lines.append(self.state(Holder("pot", (), self.low, "plain")))
        lines += [
            self.state(self.holder("value")) for _ in range(self.random.randint(size.states // 2, size.states - 1))
        ]
        luck = Holder("luck", (), self.low, "plain", per_player=True)
        lines += [self.state(luck)] if size.scenarios else []
        lines += [] if size.tiny else [self.state(Holder("wide", (), self.random.choice(WIDE), "plain"))]
        if self.chance(0.2 if size.tiny else 0.6):
            self.decks["stock"] = kind = self.random.choice([WHOLE["Suit"], WHOLE["Pair"], self.gap])
            lines.append(f"deck stock of {kind.text}, {self.random.randint(0, 4)} face up")
        lines += self.pile_lines() + self.secret_lines() + self.team_lines() + self.link_lines()
        lines += self.board_lines() + self.table_lines() + self.history_lines()
        lines += ["state ticked[Large]: flag"] * (self.has_history and not size.tiny)
        lines += [self.definition() for _ in self.some(3)]
        for name in [self.fresh("line") for _ in self.some(3)]:
            lines.append(f"score {name} = {self.one('number', Scope(), 2)}")
            self.scores.append(name)
        lines += self.winning_lines()
        self.standings = True
        self.endings = [self.fresh("ending") for _ in range(self.random.choice([0, 1, 1, 2]))]
        for name in self.endings:
            condition = f"pot == {self.random.choice(self.low.values)} and {self.flag(Scope(), 2)}"
            lines.append(f"end {name} {self.pick('at once', 'after the round')} when {condition}")
        if self.chance(0.3):
            lines.append(f"outcome ended {self.wording(Scope())} when {self.flag(Scope(), 1)}")
        lines += [line for _ in self.some(most) for line in self.procedure()] + self.event()
        self.moves.clear()  # An edition doesn't have the moves of a procedure that it never uses.
        self.actions = [self.action() for _ in self.some(2)] if self.chance(0.4 + 0.4 * self.has_history) else []
        lines += [line for action in self.actions for line in action]
        lines += self.opening_tiles() + self.opening_deal() + self.opening_order()
        lines += [line for _ in self.some(most) for line in self.phase("setup", "setup")]
        lines += self.turn()
        lines += [line for _ in self.some(1) for line in self.phase("after each turn", "after")]
        for opening in ["setup", "after each turn"][self.chance(0.6) :] if size.scenarios else ():
            rolled = ["chance roll(a in Low) weight abs(a) + 1", f"{self.pick('me', 'me', 'seat(1)')}.luck = a"]
            lines += [f"{opening} {self.fresh('phase')}:", *indented(rolled)]
        self.moves += ["draw"] * bool(self.decks or self.piles)
        lines += [self.note() for _ in self.some(most)]
        lines += [f"measure measured = {self.one('number', Scope(has_me=False), 2)}"] * self.chance(0.3)
        lines += ["measure fortune:", *indented(["for each whose in Player", "total(whose)"])] * (len(self.ratings) % 2)
        lines += ["strategy rated:", *indented(self.ratings[:1])] if self.ratings else []
        if self.ratings[1:]:
            lines += ["strategy derived extends rated:", *indented(["setting bias: 0 to 3 = 1", *self.ratings[1:]])]
        for number in range(size.probes):
            lines.append(f"let probe_{number} = {self.one(self.sort(), Scope(has_me=False), self.depth)}")
        lines += [line for _ in range(size.pictures) for line in self.picture()]
        lines += [self.look_back() for _ in range(min(size.claims, 3))]
        lines += self.editions()
        lines += [line for _ in range(size.scenarios) for line in self.example() + self.odds()]
        return "\n".join(lines + [line for _ in range(size.claims) for line in self.claim()]) + "\n"


def without_refused_claims(text):
    """The checker may refuse what is passed to a `let` that looks back. What it lets by must be right."""
    rules = analyse([Source("generated.rules", text)])
    refused = [one.span.start for one in rules.analysis.diagnostics if "would keep its new value" in one.message]
    starts = [one.span.start for one in rules.top_level if isinstance(one, s.Claim)]
    kept = (text[a:b] for a, b in pairwise([0, *starts, len(text)]) if not (a and any(a <= at < b for at in refused)))
    return "".join(kept)


def keeps_its_secrets(text):
    """The compiler refuses rules that hide something and then give it away."""
    try:
        rules = check_rules([Source("generated.rules", without_refused_claims(text))])
        for one in variants(rules):
            compile_game(rules, one, "playtest")
    except RulesError as problem:
        return problem.diagnostics[0].code != "secret"
    return True


def accepted_program(random, size):
    while True:
        writer = ProgramWriter(random, size)
        text = writer.program()
        if "secrets" not in writer.topics or keeps_its_secrets(text):
            return text


def programs(size):
    """Hypothesis's own choices lean too far towards the simplest to give varied games, so it only picks the seed.
    It does that bit by bit, since the numbers that it picks depend on which modules have been imported."""
    seeds = st.lists(st.booleans(), min_size=48, max_size=48).map(bytes)
    written = seeds.map(lambda seed: accepted_program(Random(seed), size))
    return written.map(without_refused_claims) if size.claims else written
