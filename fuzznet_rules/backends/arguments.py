"""Takes a move's number apart into its arguments, within a kernel."""

from array import array
from typing import NamedTuple

from fuzznet_rules.backends.protocol import Ints, ints
from fuzznet_rules.ir.program import Program

_ONE, _MASK, _PICKS = range(3)


class Arguments(NamedTuple):
    """Slots are numbered through all the kinds of move, in order."""

    bases: Ints
    slots: Ints
    """By kind, and one more: the number of its first slot."""
    strides: Ints
    radices: Ints
    forms: Ints
    sizes: Ints
    worths_at: Ints
    worths: Ints
    """For each slot: how many picks it has, and then `Slot.worths`."""
    found: Ints
    """The last move that was taken apart, in pairs: a slot, and a place in its domain. A subset has a pair a member."""


def arguments_of(program: Program) -> Arguments:
    sizes = (
        sum(slot.picks or (len(slot.domain) if slot.subset else 1) for slot in one.slots) for one in program.move_kinds
    )
    table = Arguments._make(array("q") for _ in Arguments._fields)._replace(found=ints(2 * max(sizes, default=0)))
    for kind in program.move_kinds:
        table.bases.append(kind.base)
        table.slots.append(len(table.forms))
        for slot, stride in zip(kind.slots, kind.strides, strict=True):
            table.strides.append(stride)
            table.radices.append(slot.radix)
            table.forms.append(_PICKS if slot.picks else _MASK if slot.subset else _ONE)
            table.sizes.append(len(slot.domain))
            table.worths_at.append(len(table.worths))
            table.worths.extend([slot.picks, *(one for row in slot.worths for one in row)])
    table.slots.append(len(table.forms))
    return table


def take_apart(table: Arguments, kind: int, move: int) -> int:
    """Fills `found`, and returns its end."""
    found, offset, end = table.found, move - table.bases[kind], 0
    for slot in range(table.slots[kind], table.slots[kind + 1]):
        digit, size = offset // table.strides[slot] % table.radices[slot], table.sizes[slot]
        if table.forms[slot] == _ONE:
            found[end], found[end + 1], end = slot, digit, end + 2
        elif table.forms[slot] == _MASK:
            for place in range(size):
                if digit >> place & 1 != 0:
                    found[end], found[end + 1], end = slot, place, end + 2
        else:
            pick = size
            for turn in range(table.worths[table.worths_at[slot]]):
                start = table.worths_at[slot] + 1 + turn * (size + 1)
                while table.worths[start + pick] > digit:
                    pick -= 1
                digit -= table.worths[start + pick]
                if pick != 0:
                    found[end], found[end + 1], end = slot, pick - 1, end + 2
    return end
