"""How a program's positions and moves are laid out in flat buffers, the same on both back ends."""

from fuzznet_rules.ir.domains import Domain
from fuzznet_rules.ir.expressions import Const, Var
from fuzznet_rules.ir.flow import flow_of
from fuzznet_rules.ir.program import Program
from fuzznet_rules.ir.statements import Choose

_TYPECODES = {1: "b", 2: "h", 4: "i", 8: "q"}


class BufferLayout:
    SLACK = 8
    """How far past the last legal move native code may write."""

    def __init__(self, program: Program) -> None:
        self.flow = flow = flow_of(program)
        arrays = (*program.arrays, *(flow.stack.arrays if flow.stack else ()))
        ranged: list[Domain | Var] = [*(array.domain for array in arrays), *flow.cells]
        ends = [len(flow.pauses), *program.initial, *(end for each in ranged for end in (each.low, each.high))]
        bits = 1 + max((end if end >= 0 else ~end).bit_length() for end in ends)
        self.cell_bytes = min(size for size in _TYPECODES if 8 * size >= bits)
        self.typecode = _TYPECODES[self.cell_bytes]
        self.stride = flow.size + -flow.size % (8 // self.cell_bytes)
        """Cells from one position to the next: a whole number of 64-bit words, padded with zeros."""
        choices = [pause.choice for pause in flow.pauses]
        self.most_moves = max((sum(one.kind.most_legal for one in choice.options) for choice in choices), default=0)
        self.uneven = (False, *map(_uneven, choices))
        """By pause: whether it may be a chance choice with unequal weights."""


def _uneven(choice: Choose) -> bool:
    weights = {option.weight for option in choice.options}
    return choice.actor.low <= 0 and not (len(weights) == 1 and isinstance(weights.pop(), Const))
