"""Hides a card that an open move takes from one hidden pile to another, from those who see neither."""

from collections.abc import Iterator

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Expr, Load, nodes
from fuzznet_rules.ir.readings import requirements
from fuzznet_rules.lowering.expressions.values import known_place
from fuzznet_rules.lowering.secrets.cues import Lying, Moved
from fuzznet_rules.lowering.secrets.sight import Seers, Sight


def pile_seers(sight: Sight, *piles: Lying) -> Seers:
    """Who can look through any of the piles."""
    return sight.either(*(sight.of_part(one.pile.loose, one.row, one.pile.rows) for one in piles))


def _is_offered_from(option: ir.Option, param: ir.Param, source: Lying) -> bool:
    cards = source.pile.cards
    places = [known_place(cards, param.var), *map(build.const, range(len(cards)))] if not param.slot.subset else []
    cells = {source.pile.loose_copies(source.row, one) for one in places or map(build.const, range(len(cards)))}
    own = (one.condition for one in requirements(option) if not one.condition.variables.isdisjoint(param.variables))
    read = nodes(*own, *(param.picking.supply if param.picking else ()))
    return any(isinstance(one, Load) and build.without_faults(one) in cells for one in read)


def hidden_arguments(sight: Sight, head: ir.Option, body: ir.Body, actor: Expr) -> Iterator[tuple[int, Seers, Moved]]:
    """The place of each hidden argument, who sees it, and what moves it. A card that its player can't see, and didn't
    choose from the pile, has been asked for aloud."""
    moves = [one for one in ir.walk(body) if isinstance(one, Moved) and one.argument] if head.params else []
    for place, param in enumerate(head.params):
        own = [one for one in moves if one.argument is param.var]
        sure = next((one for one in own if one in body), None)
        for moved in own[: own.index(sure) + 1] if sure else own:
            seers = pile_seers(sight, moved.source, moved.target)
            is_held = actor.low > 0 and sight.includes(pile_seers(sight, moved.source), actor)
            if seers != sight.everybody and (is_held or _is_offered_from(head, param, moved.source)):
                later = {var for one in ir.walk(body) for var in ir.own_writes(one)}
                is_sure = moved is sure
                seers = tuple(one if is_sure and one.variables.isdisjoint(later) else build.FALSE for one in seers)
                yield place, sight.either(sight.only(actor), sight.lasting(seers)), moved
                break
