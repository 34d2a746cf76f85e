"""Which moves of chance people can be asked for without giving a secret away."""

from collections.abc import Collection

from fuzznet_rules.game.positions import Position, cells_of, legal_moves
from fuzznet_rules.ir.expressions import Expr, Load, nodes
from fuzznet_rules.ir.interpret import evaluate


def is_open_to(seats: Collection[int], position: Position) -> bool:
    """Whether the seats will all see the outcome, and nothing hidden bears on what it can be or how likely that is."""
    playable, cells = legal_moves(position)[0], cells_of(position)
    if not (seats and (secrets := playable.program.secrets)):
        return True
    known = playable.machine.locals(cells)
    for option in playable.machine.pause(cells).choice.options:
        veils = [option.veils[seat - 1] for seat in seats] if option.veils else []
        if playable.program.is_blind(option.kind) or any(
            one.variables.intersection(option.variables) or evaluate(one, cells, known) for one in veils
        ):
            return False
        read: list[Expr] = [option.weight, *(guard.condition for guard in option.all_guards)]
        for param in option.params:
            read += (*param.eligible, *(param.picking.fits if param.picking else ()))
        if any(node.array.seen_by != "all" for node in nodes(*read) if isinstance(node, Load)):
            return False
        if any(one.variables.difference(option.variables) & secrets.locals for one in read):
            return False
    return True
