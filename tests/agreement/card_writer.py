"""Writes the part of a game that docs/cards.md describes: piles, attributes, subsets and secrets."""

from contextlib import contextmanager
from dataclasses import replace

from tests.agreement.expression_writer import ExpressionWriter
from tests.agreement.vocabulary import LARGE, ODD, WHOLE, Holder, Scope, indented, mentions, unbracketed


class CardWriter(ExpressionWriter):
    """A base of `ProgramWriter`, whose blocks and wording it uses. Its first two piles are a stock and a hand."""

    def __init__(self, random, risk, topics):
        super().__init__(random, risk, topics)
        self.discretion = random.choice([0, 0.5, 1])
        """The chance that what a choice offers is written without reading a secret."""
        self.all_piles, self.plan = [], None

    def suit_lines(self):
        if "attributes" not in self.topics:
            return ["kind Suit: hearts, clubs, spades"]
        suits = WHOLE["Suit"].values
        rows = [
            f"{suit}: {self.random.randint(-1, 3)}, {self.pick('true', 'false')}, {mate}, "
            f'{{{", ".join(self.random.sample(suits, self.random.randint(0, 2)))}}}, "Of {suit}."'
            for suit, mate in zip(suits, [self.pick(*suits), "none", self.pick("none", *suits)], strict=True)
        ]
        head = "kind Suit with worth: -1 to 3, is_wild: flag, mate: Suit or none, beats: set of Suit, motto: text"
        if "lists" in self.topics:
            head += ", steps: list of -1 to 3"
            rows = [f"{row}, {self.random.choices(range(-1, 4), k=self.random.randint(1, 3))}" for row in rows]
        return [f"{head}:", *indented(rows)]

    def perhaps_secret(self, holder):
        if "secrets" not in self.topics or self.chance(0.4):
            return holder
        return replace(holder, seen_by=self.pick("nobody", *["owner", "owner", "owner", "others"] * holder.per_player))

    @staticmethod
    def secrecy(holder):
        return holder.seen_by and f", seen by {holder.seen_by}"

    @contextmanager
    def discreetly(self, *, always=False):
        """Within it, only public state is read."""
        kept = self.states, self.piles, self.definitions, self.scores, self.standings, self.links
        was_discreet = self.is_discreet
        if "secrets" in self.topics and (always or self.chance(self.discretion)):
            self.states, self.piles = ([one for one in some if not one.seen_by] for some in kept[:2])
            self.piles = [one for one in self.piles if one.kind is not ODD]
            self.definitions, self.scores, self.standings, self.links = [], [], False, {}
            self.is_discreet = True
        yield
        self.is_discreet = was_discreet
        self.states, self.piles, self.definitions, self.scores, self.standings, self.links = kept

    def condition(self, at):
        with self.discreetly():
            return self.flag(at, self.expression_depth())

    def _start(self, kind, most):
        cards = self.random.sample(kind.values, min(len(kind.values), most))
        few, copies = f"{{{', '.join(cards)}}}", self.pick("rank(a, {0}) mod 3", "(if a == {1} then 2 else 1)")
        return self.pick(
            few if kind is LARGE else kind.text,
            f"2 of each {{{', '.join(cards[: 2 if self.size.tiny else 3])}}}",
            *[f"{copies.format(kind.text, cards[0])} of each a in {few}"] * 2,
        )

    def pile_lines(self):
        if "piles" not in self.topics:
            return []
        tiny = self.size.tiny
        kind = self.pick(WHOLE["Suit"], WHOLE["Suit"], self.gap, not tiny and WHOLE["Pair"], not tiny and LARGE)
        keys = self.random.choices([WHOLE["flag"], self.gap], k=self.chance(0.2 if tiny else 0.5))
        narrow = ODD if kind.sort == "Suit" and self.risk and self.chance(0.3) else kind
        piles = [Holder("heap", (), kind, "pile"), Holder("hand", (), kind, "pile", per_player=True)]
        piles += [Holder("tray", tuple(keys), narrow, "pile", self.chance(0.3))] * self.chance(0.4 if tiny else 0.9)
        piles = [self.perhaps_secret(one) for one in piles]
        if piles[1].seen_by and not piles[0].seen_by:
            piles[0] = replace(piles[0], seen_by="nobody")
        self.piles = self.all_piles = piles
        self.stacked = (
            self.random.choice(self.piles[:2]) if self.chance(0.9 if "faces" in self.topics else 0.3) else None
        )
        lines = []
        for pile in self.piles:
            is_full = pile.name == "heap" or self.chance(0.1 if tiny else 0.3)
            start = f" = {self._start(pile.kind, 3 if tiny else 4)}" if is_full else ""
            owner, keys = "each player has" if pile.per_player else "state", "".join(f"[{k.text}]" for k in pile.keys)
            traits = ""
            if "faces" in self.topics and pile.seen_by:
                traits = ", top face up" * (pile is self.stacked) + ", size hidden" * self.chance(0.5)
            lines.append(f"{owner} {pile.name}{keys}: {pile.type}{start}{self.secrecy(pile)}{traits}")
        return lines

    def secret_lines(self):
        if "secrets" not in self.topics:
            return []
        kind, seen_by = self.pick(WHOLE["flag"], self.low), self.pick("owner", "owner", "others", "nobody")
        self.plan = Holder("plan", (), kind, "plain", per_player=True, seen_by=seen_by)
        return [self.state(self.plan)]

    def opening_deal(self):
        lines = []
        if self.piles:
            most = self.pick("1", "1", not self.size.tiny and "2")
            lines += ["for d in Player:", f"    deal min({most}, count(heap)) from heap to d.hand"]
        if self.stacked:
            lines.append(f"if count(heap) > 0: draw from heap on top of {self.place(self.stacked, Scope(), 0)}")
        if "secrets" in self.topics and self.chance(0.4 if self.piles else 0.9):
            lines += self._plot(self.pick("me", "seat(players)"))
        return ["setup dealing:", *indented(lines)] if lines else []

    def any_pile(self, at):
        pile = self.random.choice(self.all_piles)
        owner = f"{self.pick('me', 'me', 'next_player(me)', self.one('Player', at, 0))}." * pile.per_player
        keys = "".join(f"[{self.fitting(key, at, self.random.randint(0, 1))}]" for key in pile.keys)
        return f"{owner}{pile.name}{keys}"

    def argument(self, at):
        """For a move: its sort, any words that make it a subset, what it comes from, and the pile if that is one."""
        sizes = ("1", "2", "2", "1 to 2", "0 to 1", lambda: self.small(at, 0), lambda: f"1 to {self.small(at, 0)}")
        subset = self.pick("some of ", "any of ", "piles" in self.topics and f"{self.pick(*sizes)} of ")
        if self.all_piles and self.chance(0.5):
            pile = self.pick("me.hand", "me.hand", self.piles is self.all_piles and (lambda: self.any_pile(at)))
            is_narrow = "tray" in pile and self.all_piles[-1].kind is ODD
            return (
                self.all_piles[0].kind.sort,
                subset * self.chance(0.4),
                f"({pile} + Suit)" if is_narrow else pile,
                pile,
            )
        if "piles" in self.topics and not self.size.tiny and self.chance(0.2):
            return "number", subset, f"{{d in Large where d mod 8 == {self.one('number', at, 0)} mod 8}}", None
        sort, subset = self.sort(), subset * self.chance(0.2)
        sort = "Suit" if subset and sort == "Order" else sort
        return sort, subset, self.set(sort, at, self.random.randint(0, 1)), None

    def guarded(self, condition, lines):
        return [f"if {'true' if self.risky() else condition}:", *indented(lines)]

    def moved(self, cards, source, at, *, many):
        target = self.any_pile(at)
        if many:
            return self.guarded(f"count({cards} - {source}) == 0", [f"move {cards} from {source} to {target}"])
        line = self.pick(f"move {cards} from {source} to {target}", f"put {cards} from {source} on top of {target}")
        return self.guarded(f"{cards} in {source}", [line])

    def rearranged(self, at):
        """A statement that calls for no move."""
        source, target, sort = self.any_pile(at), self.any_pile(at), self.piles[0].kind.sort
        receiver = self.pick("next_player(me)", "next_player(me)", lambda: self.one("Player", at, 1))
        loop = f"for d in {source}{' in reverse' * self.chance(0.3)}:"
        emptied = self.pick(f"move d from {source} to {target}", f"put d from {source} on top of {target}")
        return self.pick(
            *[lambda: self.moved(self.one(sort, at, 1), source, at, many=False)] * 2,
            lambda: self.moved(self.set(sort, at, 1), source, at, many=True),
            lambda: self.moved(f"{{d in {source} where {self.flag(at.bind('d', sort), 1)}}}", source, at, many=True),
            not mentions(f"{source} {target}", "d") and [loop, *indented(self.guarded(f"d in {source}", [emptied]))],
            *[[f"move {source} to {target}"]] * 2,
            [self.pick(f"shuffle {source}", f"shuffle {source} into {target}")],
            [f"swap {source} with {target}"],
            [f"everybody passes hand to {receiver}"],
        )

    def pile_statement(self, at):
        if self.chance(0.55):
            return self.rearranged(at)
        source, target, sort = self.pick("heap", self.any_pile(at)), self.any_pile(at), self.piles[0].kind.sort
        verb, landing = self.pick("deal", "draw"), self.pick("to", "to", "on top of")
        count, route = self.pick("1", "2", lambda: self.small(at, 0)), f"from {source} {landing} {target}"

        def named():
            name = self.local()
            if landing == "to" or "[" in target:
                lines = [f"{verb} {route} as {name}"]
            else:
                lines = [f"{verb} {route}", f"let {name} = top({target})"]
            return self.guarded(f"count({source}) > 0", lines + self.statements(at.bind(name, sort)))

        def inserted():
            card = self.one(sort, at, 0)
            where = self.pick("on the bottom of", f"under the top {self.pick('1', '2', f'abs({count})')} of")
            return self.guarded(f"{card} in {source}", [f"put {card} from {source} {where} {target}"])

        if "burying" in self.topics and self.chance(0.6):
            reserve = self.any_pile(at)
            return self.pick(
                [f"{verb} up to {count} {route}" + f", reshuffling {reserve}" * self.chance(0.6)],
                self.guarded(f"count({source}) + count({reserve}) > 0", [f"{verb} {route}, reshuffling {reserve}"]),
                inserted,
                [f"shuffle {source} on top of {target}"],
            )
        return self.pick(
            self.guarded(f"count({source}) > 0", [f"{verb} {route}"]),
            self.guarded(f"count({source}) >= {count}", [f"{verb} {count} {route}"]),
            *[self.room >= 0 and named] * 2,
            *["secrets" in self.topics and [f"look at the top {self.pick(' ', count + ' ').lstrip()}of {source}"]] * 2,
        )

    def _plot(self, whose):
        chooser = self.pick("secretly chance", "secretly chance", "secretly choose")
        return [f"{chooser} {self.fresh('plot')}(d in {self.plan.kind.text}):", f"    {whose}.plan = d"]

    def guess(self):
        """A choice that depends on a secret, which its player may or may not have had the means to learn."""
        whose = self.pick("me", "next_player(me)", "next_player(me)", "seat(players)")
        if is_unseen := self.chance(0.5):
            whose = "me" if self.plan.seen_by == "others" else "next_player(me)"
        secret, kind, relation = f"{whose}.plan", self.plan.kind, "!="
        if self.piles and not is_unseen and self.chance(0.7):
            secret, kind, relation = self.pick(f"{whose}.hand", "heap"), self.piles[0].kind, "not in"
        audience = self.pick("me", "next_player(me)", "seat(1)", "Player - {to_move}")
        together = [f"everybody chooses {self.fresh('nod')}: do nothing"]
        hint = self.pick(
            ["do nothing"],
            [f"look at {secret}"],
            [f"show {secret} to {audience}"],
            [f"if {self.flag(Scope(), 0)}: reveal {secret}"],
            [f"if {kind.values[0]} {relation} {secret}: look at pot"],
            [f"if {kind.values[0]} {relation} {secret}: go again"],
            [f'if {kind.values[0]} {relation} {secret}: reveal "so it is"'],
            [f"if {kind.values[0]} {relation} {secret}:", *indented(together), "else:", *indented(together)],
            relation == "not in" and [f"for d in {secret}: reveal {self.pick('d', 'pot')}"],
            relation == "not in" and [f"look at the top 2 of {secret}"],
        )
        offer = f"may choose {self.fresh('guess')}(d in {kind.text}) where d {relation} {secret}: do nothing"
        lines = [hint, *[[f"choose {self.fresh('wait')}"]] * self.chance(0.3)]
        lines.insert(self.random.choice([0, 0, len(lines)]), self._plot(whose) * (is_unseen or self.chance(0.6)))
        return [line for part in lines for line in part] + [offer]

    def blind_choice(self):
        """A move that a secret offers from one place or another, each with its own order, range, reason or pass."""
        whose, name, other = self.pick("me", "next_player(me)"), self.fresh("call"), self.fresh("duck")
        is_so, first = f"{whose}.plan == {self.plan.kind.values[0]}", self.low.values[0]

        def place():
            most = self.pick("2", "3")
            limit = self.pick("require d < 2", 'require d < 2 else "too many"', 'require d != 2 and d != 3 else "no"')
            wording = self.pick(" ", ' "told of a call"', ' "told {d}"').rstrip()
            options = [
                [f"{name}(d in 0 to {most}){wording}:", *indented([limit, f"{whose}.plan = {whose}.plan"])],
                [f"{other}:", f"    {self.pick('do nothing', f'pot = {first}')}"],
                *[[f"{self.fresh('never')} where pot != pot + 0 * count(in_play): do nothing"]] * self.chance(0.3),
            ]
            return ["choose:", *indented([line for one in self.random.sample(options, len(options)) for line in one])]

        def passes():
            self.ratings += [f"rate {name}(d, e) = if d == e then 1 else 0"] * self.chance(0.2)
            wanted = f"(if {is_so} then 0 else 1)"
            choice = f'choose {name}(d in 0 to 1){self.pick(" ", """ "told {e}" """).rstrip()}'
            return [
                "for e in 0 to 1:",
                "    repeat up to 1 times:",
                f"        if e != {wanted}: stop repeating",
                f"        {choice}",
            ]

        branches = [f"if {is_so}:", *indented(place()), "else:", *indented(place())]
        return [*self._plot(whose), *self.pick(branches, branches, passes)]

    def _telling(self, at):
        """Words with a secret in them, by way of some local name."""
        whose = self.one("Player", at, 0)
        secret = self.pick(f"{whose}.plan", self.piles and (lambda: self.any_pile(at)))
        cards = self.any_pile(at) if self.piles and self.chance(0.5) else f"{{{whose}.plan}}"
        if mentions(secret + cards, "d"):
            return [f'say "told {{{secret}}}"']
        telling = self.pick('say "told {d}"', 'look at pot "told {d}"', f'choose {self.fresh("tell")} "told {{d}}"')
        return self.pick(
            [f'say "told {{{self.random.choice(at.names)[0] if at.names else secret}}}"'],
            [
                f"step {self.fresh('part')}:",
                *indented([f"let d = {secret}", *self._plot(whose) * self.chance(0.3), telling]),
            ],
            [f"for d in {cards}:", *indented([telling])],
            [f'if {whose}.plan == {self.plan.kind.values[0]}: {self.pick("say", "say", "reveal")} "told of a plan"'],
            [f'show "told {{{whose}.plan}}" to {self.one("Player", at, 0)}'] * ("{" not in whose) or None,
            [
                f"as (if {whose}.plan == {self.plan.kind.values[0]} then seat(1) else seat(players)):",
                '    say "told {me}"',
            ],
        )

    def secret_statement(self, at):
        if self.chance(0.3):
            return (
                self._telling(at) if self.size.pictures or self.chance(0.3) else self._plot(self.pick("me", "seat(1)"))
            )
        sort = self.sort()
        value = self.pick(
            lambda: self.one(sort, at, 1),
            lambda: self.set(sort, at, 1),
            lambda: f"{self.one('Player', at, 0)}.plan",
            self.piles and (lambda: self.any_pile(at)),
        )
        audience = self.pick(lambda: self.one("Player", at, 1), lambda: self.set("Player", at, 1))
        words = f" {self.wording(at)}" if self.chance(0.3) else ""
        if self.chance(0.2):
            return [self.pick('reveal "told {pot}"', f'show "told {{me.plan}}" to {audience}')]
        return [
            self.pick(
                f"show {value} to {audience}", f"look at {value}", f"reveal {value if words else unbracketed(value)}"
            )
            + words
        ]

    def picture(self):
        def mark(at):
            label = self.one("number", at, 1)
            label = f' labelled "{{{label}}}"' if "{" not in label and self.chance(0.5) else ""
            owner = f" for {self.one('Player', at, 1)}" if self.chance(0.3) else ""
            return f"mark {self.one('Suit', at, 1)} with {self.pick('disc', 'ring', 'square')}{label}{owner}"

        def part(at, depth):
            binders, where, inner = self.binders(at, 0)
            name, sort = self.local(), self.sort()
            return self.pick(
                lambda: [mark(at)],
                depth and (lambda: [f"for {binders}{where}:", *indented(part(inner, depth - 1))]),
                depth == 1 and (lambda: [f"let {name} = {self.one(sort, at, 1)}", mark(at.bind(name, sort))]),
                depth
                and (lambda: [f"if {self.flag(at, 1)}:", *indented(part(at, depth - 1)), "else:", f"    {mark(at)}"]),
            )

        at = Scope(has_me=False)
        lines = ["show grid across Suit", *(line for _ in range(3) for line in part(at, 2))]
        return [f'picture {self.fresh("drawn")} "The table":', *indented(lines)]
