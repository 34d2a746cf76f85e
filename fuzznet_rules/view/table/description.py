"""The one description of the table. The terminal, the play page, the viewer and the books all draw it.

It is plain data, and holds only what one watcher sees:

- `zones`: each picture with its `marks`, and each pile, deck or set of dice with its `places`;
- `facts`: the rest of the state, each a label and a value;
- `lines`: all that no picture draws, in words;
- `standing`: the scores, and at the end the result;
- `turn`: whose turn it is.

A card or a mark gives its face as a number among `Table.faces`.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Array, Expr, Load, nodes
from fuzznet_rules.ir.faces import Face
from fuzznet_rules.ir.narration import Saying
from fuzznet_rules.ir.readings import text_values
from fuzznet_rules.ir.secrets import ONLOOKER, sees
from fuzznet_rules.lowering import CompiledGame
from fuzznet_rules.view.pictures.scenes import Scene
from fuzznet_rules.view.stencils import Filling, Json, Stencil, Stencils, among, when
from fuzznet_rules.view.table.listing import Listing, is_on_show
from fuzznet_rules.view.table.seat import View
from fuzznet_rules.view.table.standing import seating, standing
from fuzznet_rules.view.table.targets import pile_named
from fuzznet_rules.view.table.zones import Tabletop, Zone, is_secret, without_owner


class Table:
    def __init__(self, compiled: CompiledGame, onlooker: View) -> None:
        self.compiled, self._program, self._view = compiled, compiled.program, onlooker
        self.stencils = Stencils(compiled.program.players)

    @cached_property
    def scenes(self) -> list[Scene]:
        queries = self.compiled.queries
        return [Scene(picture, self.compiled) for picture in (*queries.pictures, *queries.boards)]

    @cached_property
    def _listing(self) -> Listing:
        return Listing(self.scenes, self.stencils.watchers, has_secrets=bool(self._program.secrets))

    @cached_property
    def tabletop(self) -> Tabletop:
        choices = (one for one in ir.walk((*self._program.setup, *self._program.turn)) if isinstance(one, ir.Choose))
        sources = (
            source for one in choices for option in one.options for param in option.params for source in param.sources
        )
        return Tabletop(
            self.compiled,
            self._view.state_words,
            self._listing,
            self.stencils,
            {pile_named(one).name for one in sources},
        )

    @cached_property
    def zones(self) -> list[Zone]:
        pictures = []
        for scene in (one for one in self.scenes if one.is_live):
            seat, is_shown = scene.picture.seat, among(is_on_show(scene, one) for one in self.stencils.watchers)
            pictures.append(Zone(without_owner(scene.title, seat), seat, scene.stencil(self.stencils), is_shown, scene))
        return [*pictures, *self.tabletop.zones]

    def _lines(self) -> Iterator[Stencil]:
        for words in self._view.state_words:
            for at in range(len(words.labels)):
                line = words.line(at, self.stencils)
                told = {"state": words.array.name, "words": line, "isSecret": is_secret(words, at, self.stencils)}
                yield when(self._listing.is_left_over(words, at), when(words.holding(at, self.stencils), told))
        for _, sentence, holds in seating(self._program):
            yield when(holds, {"state": "", "words": sentence, "isSecret": False})

    @cached_property
    def stencil(self) -> Stencil:
        zones = (
            when(
                zone.is_shown,
                {
                    "number": at,
                    "title": zone.title,
                    "seat": zone.seat,
                    "marks" if zone.scene else "places": zone.contents,
                },
            )
            for at, zone in enumerate(self.zones)
        )
        order = (
            when(
                holds, {"seat": seat, "label": without_owner(words, seat), "value": "", "face": None, "isSecret": False}
            )
            for seat, words, holds in seating(self._program)
        )
        return {
            "zones": ["all", *zones],
            "facts": ["all", *order, self.tabletop.facts],
            "lines": ["all", *self._lines()],
            "standing": standing(self._program, self._view.outcomes, self.stencils),
            "turn": ["cell", self._program.to_move.base],
        }

    @property
    def faces(self) -> list[Face]:
        _ = self.stencil
        return self.stencils.faces

    @cached_property
    def values(self) -> list[Expr]:
        """What the stencil needs besides the cells."""
        _ = self.stencil
        return self.stencils.safe_values

    @cached_property
    def survey(self) -> Callable[[Sequence[int]], tuple[int, ...]]:
        return compile_expressions(*self.values)

    @cached_property
    def dice(self) -> list[Array]:
        """The state that is drawn as dice, and reset each turn."""
        marks = (mark for one in self.compiled.queries.pictures for mark in one.marks if mark.shape == "die")
        read = [
            one.array
            for one in nodes(*(value for mark in marks for value in text_values(mark.label)))
            if isinstance(one, Load)
        ]
        return [one for one in dict.fromkeys([*read, *self.tabletop.dice]) if one.reset == "turn"]

    def pictured(self, cells: Sequence[int], rest: Sequence[int], seat: int = ONLOOKER) -> Sequence[int]:
        """The cells to draw. After a move that ended a turn at `rest`, dice that have been reset since lie as they
        fell."""
        left, filling = list(cells), Filling(self.stencils, cells, seat)
        for one in filling(self.lingering) if rest else ():
            left[one["first"] : one["end"]] = rest[one["first"] : one["end"]]
        return left

    @cached_property
    def lingering(self) -> Stencil:
        """The runs of cells that hold dice which are as they were reset, as far as the watcher sees."""
        runs = []
        for array in self.dice:
            rolled = (
                when(
                    among(sees(array, seat, at) for seat in self.stencils.watchers),
                    when(["is", ["cell", array.base + at], blank], None, 1),
                )
                for at, blank in enumerate(array.initial)
            )
            runs.append(when(["all", *rolled], None, {"first": array.base, "end": array.base + array.size}))
        return ["all", *runs]

    def saying(self, saying: Saying) -> Stencil:
        """The saying's sentence, or null for a watcher who doesn't hear it. Its values are those in the log."""
        own = self.stencils.with_values(saying.values)
        return when(
            saying.heard is None or ["among", own.value(saying.heard)], ["sentence", own.addressed(saying.text)]
        )

    def describe(
        self, cells: Sequence[int], seat: int = ONLOOKER, rest: Sequence[int] = (), you: int = ONLOOKER
    ) -> Json:
        cells = self.pictured(cells, rest, seat)
        return Filling(self.stencils, cells, seat, self.survey(cells), you)(self.stencil)
