"""Writes random well-typed expressions.

The checker refuses to compare names that can never be the same. So an expression's type is its whole sort, unless it
is asked for as `loose`, which is done only where it meets a whole one.
"""

from dataclasses import replace

from tests.agreement.vocabulary import CAN_BE_NONE, ODD, SORTS, WHOLE, numbers

LOCALS = ("a", "b", "c", "d", "limit")
"""Few, and one of them a setting's name too, so that they often hide one another."""


class ExpressionWriter:
    """`risk` is the chance that something which could fault is left without its guard. `topics` are among `TOPICS`."""

    def __init__(self, random, risk, topics):
        self.topics = topics
        self.random = random
        self.risk = risk
        low = random.randint(-3, 1)
        self.low = numbers("Low", range(low, low + random.randint(2, 4)))
        self.gap = numbers("Gap", sorted(random.sample(range(-4, 6), 3)))
        self.far = numbers("Far", (-2000, random.randint(-1, 1), 3000))
        self.order_keys = random.choice([self.gap, numbers("1 to 3", (1, 2, 3))])
        self.kinds = [self.low, self.low, self.gap, self.far, numbers("0 to 2", range(3)), ODD, *WHOLE.values()]
        self.states, self.notes, self.definitions = [], [], []
        self.decks, self.scores, self.endings, self.moves = {}, [], [], []
        self.piles, self.teams, self.links = [], [], {}
        self.stacked = None
        """A pile that set-up puts a card on top of."""
        self.standings = self.has_history = self.is_discreet = False
        self.lattice, self.points = "", None
        """`points` is how many there are round each place, if there is a table with no edge."""

    def chance(self, probability):
        return self.random.random() < probability

    def risky(self):
        return self.chance(self.risk)

    def pick(self, *options):
        """One of the options that are on offer. A function among them is called."""
        option = self.random.choice([option for option in options if option])
        return option() if callable(option) else option

    def sort(self):
        return self.random.choice(["number", "number", "number", "Suit", "Suit", "Player", *SORTS[:-1], *SORTS])

    def local(self):
        return self.random.choice(LOCALS)

    def fitting(self, kind, at, depth):
        """A value of the kind, unless a risk is taken."""
        if self.chance(0.15) and kind.values:
            return self.random.choice(kind.values)
        value = self.one(kind.sort, at, depth)
        if kind.whole or self.risky():
            return value
        size = len(kind.values)
        return self.pick(
            f"(if {value} in {kind.text} then {value} else {self.random.choice(kind.values)})",
            kind.sort == "number" and f"nth({kind.text}, {value} mod {size} + 1)",
            kind is self.low and f"max({kind.values[0]}, min({value}, {kind.values[-1]}))",
        )

    def fitting_set(self, kind, at, depth):
        members = self.set(kind.sort, at, depth)
        return members if kind.whole or self.risky() else f"({members} - ({members} - ({kind.text})))"

    def small(self, at, depth):
        """A number with few possible values, as a set's members must be."""
        value = self.one("number", at, depth)
        return self.pick(f"({value} mod 4 - 1)", f"min(max({value}, -2), 2)", str(self.random.randint(-2, 3)))

    def place(self, holder, at, depth, keys=None):
        owner = f"{self.one('Player', at, depth - 1)}." if holder.per_player else ""
        written = [self.fitting(key, at, depth - 1) for key in holder.keys[:keys]]
        return owner + holder.name + (f"[{', '.join(written)}]" if written else "")

    def pile(self, sort, at, depth):
        """A function that names a pile, if there is one of that sort."""
        piles = [one for one in self.piles if one.kind.sort == sort and one.kind is not ODD]
        return piles and (lambda: self.place(self.random.choice(piles), at, min(depth, 1)))

    def _attribute(self, name, at, depth):
        return "attributes" in self.topics and (lambda: f"{self.one('Suit', at, depth)}.{name}")

    def _chain(self, at, depth):
        touching = self.random.choice(sorted(self.links))
        kind = self.links[touching]
        starts, ends = (
            self.pick(f"{{{self.random.choice(kind.values)}}}", lambda: self.fitting_set(kind, at, depth)) for _ in "ab"
        )
        through = self.pick(f"({kind.text})", lambda: self.fitting_set(kind, at, depth))
        if touching == "touches" and "partial calls" in self.topics and self.chance(0.8):
            touching = f"touches_for({self.one('Player', at, 0)})"
        return f"connected({starts}, {ends}, {through}, {touching})"

    def _holders(self, sort, form, at, loose=True):
        holders = self.states + (self.notes if at.notes else [])
        return [one for one in holders if (one.kind.sort, one.form) == (sort, form) and (loose or one.kind is not ODD)]

    def _read(self, sort, form, at, depth, loose):
        holders = self._holders(sort, form, at, loose)
        holders = [one for one in holders if depth >= 0 or not (one.keys or one.per_player)]
        return holders and (lambda: self.place(self.random.choice(holders), at, depth))

    def call(self, routine, at, depth):
        if routine.parameters is None:
            return routine.name
        arguments = [
            self.set(kind.sort, at, depth - 1) if is_set else self.fitting(kind, at, depth - 1)
            for kind, is_set in routine.parameters
        ]
        return f"{routine.name}({', '.join(arguments)})"

    def _shared(self, sort, is_set, at, depth):
        """The forms that every type has."""
        write = self.set if is_set else self.one
        routines = [one for one in self.definitions if (one.sort, one.is_set) == (sort, is_set)]
        routines = [one for one in routines if not one.looks_back or (at.looks_back and at.in_claim)]

        def entry():
            kind = self.random.choice([WHOLE["Suit"], WHOLE["flag"], self.gap, self.far])
            entries = [
                f"{key}: {write(sort, at, depth - 2)}" for key in self.random.sample(kind.values, len(kind.values))
            ]
            return f"{{{', '.join(entries)}}}[{self.fitting(kind, at, depth - 1)}]"

        return [
            lambda: (
                f"(if {self.flag(at, depth - 1)} then {write(sort, at, depth - 1)} "
                f"else {write(sort, at, depth - 1, loose=True)})"
            ),
            self.chance(0.4) and entry,
            routines and (lambda: self.call(self.random.choice(routines), at, depth)),
            at.looks_back and (lambda: f"before({write(sort, replace(at, looks_back=False), depth - 1)})"),
        ]

    def flag(self, at, depth):
        return self.one("flag", at, depth)

    def one(self, sort, at, depth, loose=False):
        if depth <= 0 or self.chance(0.15):
            return self._leaf(sort, at, depth, loose)
        own = {"number": self._numbers, "flag": self._flags}.get(sort)
        forms = own(at, depth - 1) if own else self._items(sort, at, depth - 1)
        if self.stacked in self.piles and self.stacked.kind.sort == sort and self.risk and self.chance(0.2):
            return f"top({self.place(self.stacked, at, 0)})"
        return self.pick(*forms, *self._shared(sort, False, at, depth), lambda: self._first(sort, at, depth - 1))

    def _leaf(self, sort, at, depth, loose):
        read, names = self._read(sort, "plain", at, depth, loose), at.of(sort)
        if (read or names) and self.chance(0.75):
            return self.pick(read, names and self.random.choice(names))
        if sort == "number":
            hidden = any(name == "limit" for name, _, _ in at.names)
            number = str(self.random.randint(-4, 7))
            return self.pick(number, number, number, "players", not hidden and "limit")
        if sort == "flag":
            played = at.looks_back and self.moves and f"played({self.random.choice(self.moves)})"
            ended = self.endings and f"ended_by({self.random.choice(self.endings)})"
            compared = depth >= 0 and (lambda: self._comparison("number", at, -1))
            rare = self.pick("true", "false", "first_round", "end_triggered", "game_over", ended)
            return self.pick(rare, played, at.looks_back and (lambda: self._foldable(at)), compared, compared, compared)
        if sort == "Player":
            own = [at.has_me and "me", "turn order" in self.topics and "first_player"]
            return self.pick(*own, "to_move", at.looks_back and "mover", *WHOLE[sort].values)
        if sort == "Suit" and not loose:
            return f"nth(Suit, {self.random.randint(1, 3)})"
        return self.random.choice(WHOLE[sort].values)

    def _foldable(self, at):
        """A flag that looks back, though the compiler can tell its value without doing so."""
        low, move = self.low.values[0], self.moves and self.random.choice(self.moves)
        return self.pick(
            f"(before(pot) {self.pick('>=', '<')} {low})",
            f"(before(players) {self.pick('==', '>')} players)",
            move and f"(played({move}) == played({move}))",
            f"(count(before(Suit)) + rank(to_move, Player) {self.pick('>', '<')} 3)",
            f"(mover {self.pick('<=', '>')} seat(players))",
        )

    def binders(self, at, depth):
        """`x in X, y in Y where c`, and the scope inside it."""
        written = []
        for name in self.random.sample(LOCALS, self.random.choice([1, 1, 1, 2])):
            sort = self.sort()
            written.append(f"{name} in {self.set(sort, at, depth)}")
            at = at.bind(name, sort)
        return ", ".join(written), f" where {self.flag(at, depth)}" if self.chance(0.3) else "", at

    def _quantified(self, quantifier, sort, at, depth):
        binders, where, inner = self.binders(at, depth - 1)
        text = f"({quantifier} {binders}{where}: {self.one(sort, inner, depth)})"
        if quantifier in ("largest", "smallest") and not self.risky():
            return f"(if (some {binders}{where}: true) then {text} else {self.one(sort, at, 0)})"
        return text

    def _first(self, sort, at, depth):
        name = self.local()
        search = f"{name} in {self.set(sort, at, depth)}: {self.flag(at.bind(name, sort), depth)}"
        if self.risky():
            return f"(first {search})"
        return f"(if (no {search}) then {self.one(sort, at, 0)} else (first {search}))"

    def _table(self, at, depth):
        """A table of numbers. Which keys it has may depend on the position."""

        def listed():
            return f"[{', '.join(self.one('number', at, depth - 1) for _ in range(self.random.randint(1, 3)))}]"

        stored = [one for one in self._holders("number", "plain", at) if one.keys]
        return self.pick(
            listed,
            *["lists" in self.topics and self._attribute("steps", at, depth)] * 2,
            lambda: f"(if {self.flag(at, depth)} then {listed()} else {listed()})",
            lambda: f"{{false: {listed()}, true: {listed()}}}[{self.flag(at, depth)}]",
            stored and (lambda: self.place(self.random.choice(stored), at, depth, keys=-1)),
        )

    def _numbers(self, at, depth):
        def number():
            return self.one("number", at, depth)

        def divided():
            left, operator, right = number(), self.pick("/", "mod"), number()
            if self.risky():
                return f"({left} {operator} {right})"
            return self.pick(
                f"({left} {operator} {self.random.choice([-4, -3, -2, -1, 1, 2, 3, 4, 8])})",
                f"(if {right} == 0 then 1 else {left} {operator} {right})",
            )

        def gap():
            return self.fitting(self.gap, at, depth)

        def ranked():
            kind = self.random.choice(self.kinds)
            return f"rank({self.fitting(kind, at, depth)}, {kind.text})"

        def listed():
            return f"[{number()}, {number()}, {number()}][{self.fitting(numbers('1 to 3', (1, 2, 3)), at, depth)}]"

        def stepped():
            steps, key = self._attribute("steps", at, depth)(), number()
            return f"{steps}[{key if self.risky() else f'{key} mod count({steps}) + 1'}]"

        def scored():
            line = self.pick(self.standings and "total", *self.scores)
            return f"{line}({self.one('Player', at, depth)})"

        def of_cards():
            sort = self.piles[0].kind.sort
            cards = self.pick(self.pile(sort, at, depth), lambda: self.set(sort, at, depth))
            many = f"({self.small(at, 0)} mod 3) * {self.set(sort, at, 0)}"
            return self.pick(
                *[f"count({cards})", lambda: f"copies({self.one(sort, at, depth)}, {cards})"] * 2,
                f"count({many} - {cards})",
                f"(if covers({cards}, {many}) then 1 else 0)",
            )

        return [
            *[self.piles and of_cards] * 4,
            *[self.lattice and (lambda: self.on_the_board(at, depth))] * 2,
            *[self.points is not None and (lambda: self.on_the_table(at, depth))] * 4,
            self.has_history and not self.is_discreet and "times_seen(past)",
            *[self._attribute("worth", at, depth), "lists" in self.topics and stepped] * 2,
            *[lambda: f"({number()} {self.pick('+', '+', '-', '-', '*')} {number()})"] * 4,
            *[divided] * 3,
            lambda: self.pick(lambda: f"(-{number()})", lambda: f"abs({number()})"),
            lambda: f"{self.pick('min', 'max')}({number()}, {number()})",
            lambda: f"count({self.set(self.sort(), at, depth, loose=True)})",
            lambda: f"sum({self.set('number', at, depth)})",
            lambda: f"{self.pick('count', 'sum')}({self._table(at, depth)})",
            lambda: self._quantified("count", "flag", at, depth),
            lambda: self._quantified(self.pick("sum", "largest", "smallest"), "number", at, depth),
            lambda: self.pick(f"nth(Ramp, {number()} mod 6 + 1).rise", f"rank(Ramp(bottom, {gap()}), Ramp)"),
            ranked,
            listed,
            self.scores and scored,
            self.standings and self.chance(0.3) and "deciding_line",
        ]

    def _comparison(self, sort, at, depth):
        operator = self.pick("==", "!=", "<", "<=", ">", ">=")
        return f"({self.one(sort, at, depth)} {operator} {self.one(sort, at, depth, loose=True)})"

    def maybe(self, sort, at, depth):
        """A value whose type allows `none`."""
        read = self._read(sort, "optional", at, depth, False)
        return self.pick(
            read,
            read,
            lambda: f"(if {self._unfixed(at, depth)} then {self.one(sort, at, depth)} else none)",
            sort == "Suit"
            and "attributes" in self.topics
            and (lambda: f"(if {self._unfixed(at, 0)} then nth(Suit, 1) else {self.one(sort, at, depth)}).mate"),
        )

    def _unfixed(self, at, depth):
        """A flag that doesn't fold to a constant: reading a part of what is always `none` doesn't compile."""
        return f"(pot > {self.low.values[0]}) == {self.flag(at, depth)}"

    def _flags(self, at, depth):
        sort = self.sort()

        def flag():
            return self.flag(at, depth)

        def item():
            return (self.maybe if sort in CAN_BE_NONE and self.chance(0.3) else self.one)(sort, at, depth)

        def is_none():
            sort = self.random.choice(CAN_BE_NONE)
            other = self.pick("none", lambda: self.one(sort, at, depth, loose=True))
            return f"({self.maybe(sort, at, depth)} {self.pick('==', '!=')} {other})"

        def protected():
            divisor = self.one("number", at, depth)
            test = f"{self.one('number', at, depth)} / {divisor} < {self.one('number', at, 0)}"
            return self.pick(f"({divisor} != 0 and {test})", f"({divisor} == 0 or {test})")

        return [
            *[lambda: self._comparison(self.sort(), at, depth)] * 4,
            *[lambda: f"({flag()} {self.pick('and', 'or', 'implies')} {flag()})"] * 3,
            lambda: f"(not {flag()})",
            lambda: f"({item()} {self.pick('in', 'not in')} {self.set(sort, at, depth, loose=True)})",
            lambda: f"{self.set(sort, at, depth)}[{item()}]",
            lambda: f"({self.set(sort, at, depth)} {self.pick('==', '!=')} {self.set(sort, at, depth, loose=True)})",
            *[lambda: self._quantified(self.pick("every", "some", "no"), "flag", at, depth)] * 2,
            lambda: f"wired({self.pick('top', 'bottom', self.one('Suit', at, 0))}, {self.one('Suit', at, depth)})",
            *[self.links and (lambda: self._chain(at, depth))] * 3,
            self._attribute("is_wild", at, depth),
            is_none,
            protected,
        ]

    def _items(self, sort, at, depth):
        def present():
            value = self.maybe(sort, at, depth)
            return value if self.risky() else f"(if {value} == none then {self.one(sort, at, 0)} else {value})"

        def place():
            number = self.one("number", at, depth)
            return number if self.risky() else f"{number} mod count({sort}) + 1"

        def pair():
            left, right = self.one("Suit", at, depth), self.one("Suit", at, depth)
            found = f"Pair({left}, {right})"
            return found if self.risky() else f"(if {left} < {right} then {found} else Pair(hearts, spades))"

        own = {
            "Player": [lambda: f"seat({place()})", lambda: f"next_player({self.one(sort, at, depth)})"],
            "Suit": [
                lambda: f"{self.one('Pair', at, depth)}.{self.pick('left', 'right')}",
                lambda: f"{self.one('Order', at, depth)}[{self.fitting(self.order_keys, at, depth)}]",
            ],
            "Pair": [pair],
            "Order": [],
        }
        return [present, lambda: f"nth({sort}, {place()})", *own[sort]]

    def set(self, sort, at, depth, loose=False):
        if depth <= 0 or self.chance(0.2):
            read, names = self._read(sort, "set", at, depth, loose), at.of(sort, True)
            kinds = [f"({one.text})" for one in self.kinds if one.sort == sort and (loose or one is not ODD)]
            decks = [name for name, kind in self.decks.items() if kind.sort == sort]
            pile = self.pick("face_up", "face_up", "draw_pile", "discards", "retired")
            return self.pick(
                *[read, names and self.random.choice(names)] * 2,
                *[self.pile(sort, at, depth)] * 3,
                *[sort == "Player" and "turn order" in self.topics and "in_play"] * 2,
                sort == "Player" and self.teams and self.random.choice(self.teams),
                self.random.choice(kinds),
                decks and f"{pile}({self.random.choice(decks)})",
                self.standings and sort == "Player" and self.chance(0.5) and "winners",
            )

        def item():
            if sort == "number":
                return self.small(at, depth - 1)
            return (self.maybe if sort in CAN_BE_NONE and self.chance(0.2) else self.one)(sort, at, depth - 1)

        def filtered():
            name = self.local()
            return f"{{{name} in {self.set(sort, at, depth - 1)} where {self.flag(at.bind(name, sort), depth - 1)}}}"

        def combined():
            right = "{}" if self.chance(0.1) else self.set(sort, at, depth - 1, loose=True)
            return f"({self.set(sort, at, depth - 1)} {self.pick('+', '-')} {right})"

        return self.pick(
            lambda: f"{{{', '.join(item() for _ in range(self.random.randint(1, 3)))}}}",
            *[filtered, combined] * 2,
            *[sort == "number" and (lambda: f"({item()} to {item()})")] * 2,
            sort == "Suit" and (lambda: f"({self.one('Pair', at, depth - 1)} - {self.pick('{}', 'Odd')})"),
            sort == "Suit" and self._attribute("beats", at, depth - 1),
            sort == "Player" and "winning" in self.topics and (lambda: f"team_of({self.one(sort, at, depth - 1)})"),
            *self._shared(sort, True, at, depth),
        )
