"""Tells moves and results as sentences: in the rules' own wording, or else from their names."""

import unicodedata
from collections.abc import Iterator, Sequence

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
from fuzznet_rules.language.phrases import listed, sentence_case, spoken


def sentence(words: str) -> str:
    words = sentence_case(words.strip())
    is_open = words and (words[-1] in ")_*%" or unicodedata.category(words[-1])[0] in "LNS")
    return f"{words}." if is_open else words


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


def plain_move(option: Option, move: int, seat: int, veil: Veil = Veil.NOTHING) -> str:
    """A sentence for a move that has no wording of its own. `seat` is 0 for chance."""
    if veil == Veil.ALL:
        return f"Seat {seat} chooses in secret." if seat else "Chance decides in secret."
    arguments = []
    for place, (param, digit) in enumerate(zip(option.params, option.kind.digits(move), strict=True)):
        domain, places = param.slot.domain, param.slot.places(digit)
        if places and (not veil or place in option.open_arguments):
            words = listed(domain.sort.spoken(domain.values[at]) for at in places)
            arguments.append((spoken(param.name), words))
    if is_draw(option):
        return f"Drawn from the {arguments[0][1]}: {'a card' if veil else arguments[1][1]}."
    name, details = spoken(option.kind.name), "; ".join(map(" ".join, arguments))
    if details:
        details = f": {details}; the rest in secret" if veil else f": {details}"
    elif veil and option.params:
        details = ", in secret"
    return (f"Seat {seat} chooses to {name}" if seat else f"By chance, {name}") + details + "."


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
