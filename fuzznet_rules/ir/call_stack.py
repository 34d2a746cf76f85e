"""The cells in which a position keeps the calls that are under way, and the statements that push and pop them."""

from collections.abc import Sequence

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import NUMBER, Domain
from fuzznet_rules.ir.expressions import Array, Expr, Var


class CallStack:
    """A frame holds the locals that a call saves, and then the call's number. The cells above the top are 0.

    A bot may guess a position whose stack doesn't fit where it is paused, so nothing read from here is trusted to be in
    range.
    """

    def __init__(self, first_cell: int, calls: Sequence[tuple[ir.Routine, Sequence[Var]]]) -> None:
        self._saved = [saved for _, saved in calls]
        widest: dict[ir.Routine, int] = {}
        for routine, saved in calls:
            widest[routine] = max(widest.get(routine, 0), len(saved) + 1)
        room = sum(width * routine.most_open for routine, width in widest.items())
        ends = [0, len(calls), *(end for saved in self._saved for var in saved for end in (var.low, var.high))]
        heights, values = Domain(NUMBER, range(room + 1)), Domain(NUMBER, range(min(ends), max(ends) + 1))
        self._top = Array("calls", first_cell, (), heights, (0,), "system", seen_by="nobody")
        axis = Domain(NUMBER, range(room))
        self._frames = Array("frames", first_cell + 1, (axis,), values, (0,) * room, "system", seen_by="nobody")
        self.arrays, self.size = (self._top, self._frames), 1 + room

    def _start(self, width: int, *, is_pushed: bool) -> Expr:
        """Where the frame of that width starts, which is on top or about to be."""
        start = build.shift(build.load(self._top), -width if is_pushed else 0)
        return build.clamp(start, 0, self._frames.size - width)

    @property
    def caller(self) -> Expr:
        """The number of the latest call."""
        return build.load(self._frames, self._start(1, is_pushed=True))

    def pushed(self, call: int) -> ir.Body:
        values: list[Expr] = [*self._saved[call], build.const(call)]
        start = self._start(len(values), is_pushed=False)
        stores = (ir.Store(self._frames, build.shift(start, at), value) for at, value in enumerate(values))
        return (*stores, ir.Store(self._top, build.FALSE, build.shift(start, len(values))))

    def popped(self, call: int) -> ir.Body:
        saved = self._saved[call]
        start = self._start(len(saved) + 1, is_pushed=True)
        held = (build.load(self._frames, build.shift(start, at)) for at in range(len(saved)))
        restored = (ir.Bind(var, build.clamp(value, var.low, var.high)) for var, value in zip(saved, held, strict=True))
        return (*restored, *ir.fill(self._frames, start, len(saved) + 1, 0), ir.Store(self._top, build.FALSE, start))

    @property
    def emptied(self) -> ir.Body:
        return (
            *ir.fill(self._frames, build.FALSE, self._frames.size, 0),
            ir.Store(self._top, build.FALSE, build.FALSE),
        )
