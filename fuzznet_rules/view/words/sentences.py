"""Tells moves and results as sentences: in the rules' own wording, or else from their names."""

from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import NUMBER, PLAYER
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.ir.narration import Narration
from fuzznet_rules.ir.program import Program
from fuzznet_rules.ir.results import WON, Decider
from fuzznet_rules.ir.secrets import ONLOOKER, Veil
from fuzznet_rules.ir.statements import Option, Shown, Text
from fuzznet_rules.ir.texts import tell
from fuzznet_rules.language.builtins import DRAW_MOVE
from fuzznet_rules.language.phrases import sentence, spoken
from fuzznet_rules.view.stencils import Filling, Stencil, Stencils, joined, when

_UNWORDED, _NO_TABLES = WeakKeyDictionary[Option, Stencil](), Stencils(0)


def said(narration: Narration, cells: Sequence[int], seat: int = ONLOOKER) -> Iterator[tuple[str, bool]]:
    """What the log holds for that seat, each with whether it is a move's own wording."""
    log = narration.log
    entries = iter(cells[log.entries.base : log.entries.base + cells[log.length.base]] if log else ())
    for number in entries:
        saying = narration.sayings[number]
        values = {var: next(entries) for var in saying.values}
        if saying.heard is None or evaluate(saying.heard, (), values) >> seat & 1:
            yield sentence(tell(saying.text, (), values)), saying.is_move


def is_draw(option: Option) -> bool:
    """Whether the option is the move that `refill` makes."""
    return option.kind.name == DRAW_MOVE and len(option.params) == 2 and not option.params[0].sources


def veiled_notation(option: Option, move: int, veil: Veil) -> str:
    """A move's notation, with `?` for what is kept from a seat."""
    if veil == Veil.ARGUMENTS:
        digits = enumerate(zip(option.kind.slots, option.kind.digits(move), strict=True))
        seen = (slot.notation(digit) if at in option.open_arguments else "?" for at, (slot, digit) in digits)
        return " ".join([option.kind.name, *seen])
    return "?" if veil else option.kind.notation(move)


def unworded(option: Option) -> Stencil:
    """A sentence for a move that has no wording of its own. Its values are the seat, or 0 for chance; the `Veil`; and
    for each argument, the words for its members."""
    seat, veil, name = ["value", 0], ["value", 1], spoken(option.kind.name)
    values = [["value", at + 2] for at in range(len(option.params))]
    chooses = when(["is", seat, ["you"]], "You choose", joined("Seat ", seat, " chooses"))
    told = [
        when(one, joined(f"{spoken(param.name)} ", ["listed", one]))
        for param, one in zip(option.params, values, strict=True)
    ]
    details = [
        "join",
        "; ",
        *(one if at in option.open_arguments else when(veil, None, one) for at, one in enumerate(told)),
    ]
    rest = when(
        details, joined(": ", details, when(veil, "; the rest in secret")), when(veil, ", in secret") if told else None
    )
    words = joined(when(seat, joined(chooses, f" to {name}"), f"By chance, {name}"), rest, ".")
    if is_draw(option):
        words = joined("Drawn from the ", values[0], ": ", when(veil, "a card", values[1]), ".")
    return when(
        ["is", veil, Veil.ALL.value], when(seat, joined(chooses, " in secret."), "Chance decides in secret."), words
    )


def plain_move(option: Option, move: int, seat: int, veil: Veil = Veil.NOTHING) -> str:
    slots = zip(option.kind.slots, option.kind.digits(move), strict=True)
    arguments = ([one.domain.sort.spoken(one.domain.values[at]) for at in one.places(digit)] for one, digit in slots)
    if option not in _UNWORDED:
        _UNWORDED[option] = unworded(option)
    return str(Filling(_NO_TABLES, (), values=[seat, veil, *arguments])(_UNWORDED[option]))


def outcomes(program: Program, narration: Narration) -> list[tuple[Expr, Text]]:
    """The ways that a game can come out, each a condition and a text. The first that holds tells a game that is over. A
    dealt side isn't named, since the rules may never have shown who was on it."""
    result, contest = program.result, program.contest
    leaders, seats = result.leaders, [build.const(seat) for seat in range(1, program.players + 1)]

    def of_leaders(values: Sequence[Expr]) -> Shown:
        return Shown(NUMBER, tuple(zip(leaders, values, strict=True)))

    def decides(number: int) -> Expr:
        return build.equal(result.deciding_line, build.const(number))

    found, winner = list(narration.outcomes), Shown(PLAYER, of_leaders(seats).items)
    found.append((build.negate(build.some(leaders)), ("everybody loses",)))
    found.append((result.is_decided_by(Decider.IT_IS_A_DRAW), ("it is a draw",)))
    if program.players > 1 or contest.is_cooperative:
        found.append((build.every(build.equal(fate, build.const(WON)) for fate in result.fates), ("everybody wins",)))
    for team in contest.teams:
        alone = build.every(
            leads if seat in team.seats else build.negate(leads) for seat, leads in enumerate(leaders, 1)
        )
        for number, line in enumerate(program.tie_breaks, 1):
            words = f"the tie goes to {team.title}, on “{spoken(line.title)}”"
            found.append((build.every((alone, decides(number))), (words,)))
        found.append((alone, (f"the win goes to {team.title}",)))
    for number, (line, tied) in enumerate(zip(program.tie_breaks, result.tied, strict=True), 1):
        beaten = [build.every((level, build.negate(leads))) for level, leads in zip(tied, leaders, strict=True)]
        rivals = Shown(PLAYER, tuple(zip(beaten, seats, strict=True)))
        against = Shown(NUMBER, tuple(zip(beaten, line.points, strict=True)))
        tie: Text = (winner, " wins the tie with ", rivals, " at ", of_leaders(program.totals))
        why: Text = (f", on “{spoken(line.title)}”: ", of_leaders(line.points), " against ", against)
        found.append((decides(number), (*tie, *why)))
    found.append((build.equal(build.total(leaders), build.TRUE), (winner, " wins")))
    found.append((build.negate(result.is_drawn), ("seats ", of_leaders(seats), " win")))
    if not program.tie_breaks:
        found.append((build.every(leaders), ("it is a draw",)))
    found = [one for one in found if one[0] is not build.FALSE]
    return [*found, (build.TRUE, ("seats ", of_leaders(seats), " share the win"))]
