"""Writes a board of squares or hexes, or a table with no edge, and questions about the ways across it."""

from tests.agreement.expression_writer import ExpressionWriter
from tests.agreement.vocabulary import Scope, indented


class BoardWriter(ExpressionWriter):
    """A base of `ProgramWriter`. Its spaces appear only within numbers."""

    def board_lines(self):
        if "boards" not in self.topics:
            return []
        near = f"let near(q: Space, r: Space) = r in q.neighbours and (q < r or {self.flag(Scope(has_me=False), 1)})"
        relations = [near]
        if "partial calls" in self.topics:
            relations.append(
                "let near_for(p: Player, k: number, q: Space, r: Space) = "
                "r in q.neighbours and (rank(q, Space) + 2 * rank(r, Space) + rank(p, Player) + k) mod 4 != 0"
            )
        self.lattice = self.pick("squares", "squares", "hexes")
        if self.lattice == "squares":
            across, up = self.random.randint(2, 4), self.random.randint(2, 4)
            if "runs" in self.topics:
                across, up = self.random.sample([across, self.random.randint(4, 8)], 2)
            return [f"kind Space: squares {across} by {up}", *relations]
        return [
            *("kind Space: hexes 2 to a side", "kind Tip: corners of Space", "kind Side: edges between Tip"),
            *("let reach(side: Side) = count(side.hexes) + 1", *relations),
        ]

    def on_the_board(self, at, depth):
        def number():
            return self.one("number", at, min(depth, 1))

        def space():
            return f"nth(Space, {number()} mod count(Space) + 1)"

        def some(kind="Space"):
            return f"{{q in {kind} where (rank(q, {kind}) + {number()}) mod {self.random.randint(2, 4)} != 0}}"

        def step():
            return f"{self.small(at, 0)}, {self.small(at, 0)}"

        def told(spaces):
            return self.pick(
                f"count({spaces})",
                f"(sum r in {spaces}: r.column * r.row)",
                lambda: f"(if (some r in {spaces}: r in {some()}) then 1 else 0)",
                lambda: f"(if {space()} in {spaces} then 1 else 0)",
            )

        def placed(found):
            return f"(if {found} == none then 0 else rank({found}, Space))"

        def long_enough():
            """Runs of every length need a set with few gaps, and steps that stay on the board."""
            among = self.pick(some, f"{{q in Space where rank(q, Space) != {number()} mod count(Space)}}")
            way = self.pick(step, lambda: self.pick("0, 1", "1, 0", "-1, 0", "0, -1", "1, 1", "1, -1"))
            start, lengths = space(), self.random.sample(range(8), 3)
            tests = (f"(if run({start}, {way}, {among}) >= {n} then {1 << n} else 0)" for n in lengths)
            return f"({' + '.join(tests)})"

        if "runs" in self.topics and self.lattice == "squares" and self.chance(0.5):
            return long_enough()
        relation = self.pick("neighbours", "neighbours", not self.is_discreet and "near")
        if "partial calls" in self.topics and self.chance(0.7):
            relation = f"near_for({self.one('Player', at, 0)}, {number()})"
        squares = [
            lambda: placed(f"offset({space()}, {step()})"),
            lambda: placed(f"nearest({space()}, {step()}, {some()})"),
            lambda: f"run({space()}, {step()}, {some()})",
            lambda: told(f"between({space()}, {space()})"),
        ]
        hexes = [lambda: f"longest_trail({some('Side')}, corners, {some('Tip')}, {self.pick('1', 'reach')})"] * 2
        return self.pick(
            lambda: told(f"region({space()}, {some()}, {relation})"),
            lambda: f"distance({space()}, {{{space()}, {space()}}}, {some()}, {relation})",
            *(squares if self.lattice == "squares" else hexes),
        )

    def table_lines(self):
        if "tiles" not in self.topics:
            return []
        self.points = self.random.choice([0, 4, 4, 4 if self.size.tiny else 8, 8])
        rims = (", ".join(self.random.choices(["sand", "clay", "moss"], k=self.points or 3)) for _ in range(2))
        return [
            *("kind Ground: sand, clay, moss", "kind Slab with rim: list of Ground:"),
            *indented(f"slab_{number}: [{rim}]" for number, rim in enumerate(rims)),
            f"kind Spot: places for {self.random.randint(3, 4)} of Slab",
            *[f"kind Nub: {self.points} points round each Spot"] * bool(self.points),
        ]

    def _nth(self, kind, at, depth=0):
        return f"nth({kind}, {self.one('number', at, depth)} mod count({kind}) + 1)"

    def opening_tiles(self):
        """Most of the table is taken at once, since few turns of a game are compared."""
        if self.points is None or self.chance(0.2):
            return []
        spots = [(0, 0), *self.random.sample([(1, 0), (0, 1), (-1, 0), (0, -1)], self.random.randint(0, 2))]
        lines = (f"lay slab_{self.random.randrange(2)} at {x}, {y} turned {self.random.randrange(4)}" for x, y in spots)
        return ["setup tiling:", *indented(lines)]

    def laying(self, at):
        def lay(column, row, at):
            turn = self.one("number", at, 0) + " mod 4" * (not self.risky())
            return f"lay {self._nth('Slab', at)} at {column}, {row}" + f" turned {turn}" * self.chance(0.8)

        def anywhere():
            column, row = (f"({self.one('number', at, 0)} mod 3 - 1)" for _ in range(2))
            return self.guarded(f"{has_room} and place_at({column}, {row}) == none", [lay(column, row, at)])

        def chosen():
            inner = at.bind("c", "number").bind("d", "number")
            ahead = f"require afterwards({self.on_the_table(inner, 0, is_foreseen=True)} mod 3 != 1)"
            head = f"may choose {self.fresh('site')}(c in {self.pick('Coordinate', '0 to 1')}, d in -1 to 1):"
            lines = [f"require {has_room} and is_gap(c, d)", *[ahead] * self.chance(0.6), lay("c", "d", inner)]
            return [head, *indented(lines)]

        has_room = "last_laid != nth(Spot, count(Spot))"
        return self.pick(anywhere, self.room >= 0 and chosen)

    def on_the_table(self, at, depth, *, is_foreseen=False):
        """`afterwards` can't follow features, so what `is_foreseen` is made of nothing that might read one."""

        def nth(kind):
            return f"nth({kind}, pot mod count({kind}) + 1)" if is_foreseen else self._nth(kind, at, min(depth, 1))

        def where():
            return ", ".join(self.pick("0", "1", "-1", "pot") if is_foreseen else self.small(at, 0) for _ in range(2))

        def ranked(value, kind):
            return f"(if {value} == none then 0 else rank({value}, {kind}))"

        def of_point():
            name, kind = self.pick(("part", "Ground"), ("facing", "Nub"), not is_foreseen and ("feature", "Nub"))
            return self.pick(
                ranked(f"{nth('Nub')}.{name}", kind),
                f"(sum r in {nth('Spot')}.points: r.number * {ranked(f'r.{name}', kind)})",
                f"(sum r in {nth('Nub')}.neighbours: rank(r.place, Spot) + {ranked(f'r.{name}', kind)})",
            )

        return self.pick(
            lambda: ranked(self.pick("last_laid", f"place_at({where()})"), "Spot"),
            lambda: ranked(f"{nth('Spot')}.tile", "Slab"),
            lambda: f"{nth('Spot')}.{self.pick('column', 'row', 'turn')}",
            lambda: f"(if is_gap({where()}) then 1 else 0)",
            lambda: self.pick("(count r in Coordinate: is_gap(r, 0))", f"rank({nth('Slab')}.rim[3], Ground)"),
            *[self.points and of_point] * 4,
        )
