"""Writes a board of squares or hexes, and questions about the ways across it."""

from tests.agreement.expression_writer import ExpressionWriter
from tests.agreement.vocabulary import Scope


class BoardWriter(ExpressionWriter):
    """A base of `ProgramWriter`. Its spaces appear only within numbers."""

    def board_lines(self):
        if "boards" not in self.topics:
            return []
        near = f"let near(q: Space, r: Space) = r in q.neighbours and (q < r or {self.flag(Scope(has_me=False), 1)})"
        self.lattice = self.pick("squares", "squares", "hexes")
        if self.lattice == "squares":
            return [f"kind Space: squares {self.random.randint(2, 4)} by {self.random.randint(2, 4)}", near]
        return [
            *("kind Space: hexes 2 to a side", "kind Tip: corners of Space", "kind Side: edges between Tip"),
            *("let reach(side: Side) = count(side.hexes) + 1", near),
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

        relation = self.pick("neighbours", "neighbours", not self.is_discreet and "near")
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
