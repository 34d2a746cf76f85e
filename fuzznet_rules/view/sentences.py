"""Tells moves and results as sentences: in the rules' own wording, or else from their names."""

from collections.abc import Iterator, Mapping, Sequence

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import FLAG, NUMBER, PLAYER, Sort
from fuzznet_rules.ir.expressions import Expr, Var
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.ir.narration import Narration
from fuzznet_rules.ir.program import Program
from fuzznet_rules.ir.secrets import ONLOOKER, Veil
from fuzznet_rules.ir.statements import Option, Shown, Text
from fuzznet_rules.language.builtins import DRAW_MOVE
from fuzznet_rules.language.phrases import listed, sentence_case, spoken


def value_words(sort: Sort, value: int) -> str:
    return ("yes" if value else "no") if sort is FLAG else spoken(sort.words(value))


def tell(text: Text, cells: Sequence[int] = (), variables: Mapping[Var, int] | None = None) -> str:
    def shown(part: Shown) -> str:
        present = (item for condition, item in part.items if evaluate(condition, cells, variables))
        return listed(value_words(part.sort, evaluate(item, cells, variables)) for item in present)

    return "".join(part if isinstance(part, str) else shown(part) for part in text)


def sentence(words: str) -> str:
    words = sentence_case(words.strip())
    return words + "." * (words[-1:].isalnum() or words.endswith(")"))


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
    """Whether it is the move that `refill` makes."""
    return option.kind.name == DRAW_MOVE and len(option.params) == 2 and not option.params[0].sources


def veiled_notation(option: Option, move: int, veil: Veil) -> str:
    """With `?` for what is kept from a seat. Everybody sees which pile is drawn from."""
    if veil == Veil.ARGUMENTS:
        pile = [option.kind.slots[0].notation(0)] * is_draw(option) if option.params else []
        return " ".join([option.kind.name, *pile, *"?" * (len(option.params) - len(pile))])
    return "?" if veil else option.kind.notation(move)


def plain_move(option: Option, move: int, seat: int, veil: Veil = Veil.NOTHING) -> str:
    """For a move that has no wording of its own. `seat` is 0 for chance."""
    if veil == Veil.ALL:
        return f"Seat {seat} chooses in secret." if seat else "Chance decides in secret."
    arguments = []
    for param, digit in zip(option.params, option.kind.digits(move), strict=True):
        domain, places = param.slot.domain, param.slot.places(digit)
        if places:
            arguments.append(
                (spoken(param.var.name), listed(value_words(domain.sort, domain.values[at]) for at in places))
            )
    if is_draw(option):
        return f"Drawn from the {arguments[0][1]}: {'a card' if veil else arguments[1][1]}."
    name, details = spoken(option.kind.name), "; ".join(map(" ".join, arguments))
    details = ", in secret" * bool(option.params) if veil else f": {details}" * bool(details)
    return (f"Seat {seat} chooses to {name}" if seat else f"By chance, {name}") + details + "."


def outcomes(program: Program, narration: Narration) -> list[tuple[Expr, Text]]:
    """The first whose condition holds says how a game that is over has come out."""
    leaders, seats = program.leaders, [build.const(seat) for seat in range(1, program.players + 1)]
    winner, how_many = Shown(PLAYER, tuple(zip(leaders, seats, strict=True))), build.total(leaders)

    def of_winner(points: Sequence[Expr]) -> Shown:
        return Shown(NUMBER, tuple(zip(leaders, points, strict=True)))

    def still_level(rivals: Sequence[Expr], points: Sequence[Expr]) -> list[Expr]:
        best = build.total(build.choose(leads, mine, build.FALSE) for leads, mine in zip(leaders, points, strict=True))
        return [build.every((rival, build.equal(mine, best))) for rival, mine in zip(rivals, points, strict=True)]

    found, contest = list(narration.outcomes), program.contest
    found += [(build.negate(build.some(leaders)), ("everybody loses",)), (contest.is_drawn, ("it is a draw",))]
    if contest.is_cooperative:
        return [*found, (build.TRUE, ("everybody wins",))]
    for team in contest.teams:
        alone = build.every(
            leads if seat in team.seats else build.negate(leads) for seat, leads in enumerate(leaders, 1)
        )
        for number, line in enumerate(program.tie_breaks, 1):
            decides = build.every((alone, build.equal(program.deciding_line, build.const(number))))
            found.append((decides, (f"the tie goes to {team.title}, on “{spoken(line.title)}”",)))
        found.append((alone, (f"the win goes to {team.title}",)))
    rivals = still_level([*map(build.negate, leaders)], contest.compared)
    tied: Text = (" wins the tie with ", Shown(PLAYER, tuple(zip(rivals, seats, strict=True))), " at ")
    for number, line in enumerate(program.tie_breaks, 1):
        against = Shown(NUMBER, tuple(zip(rivals, line.points, strict=True)))
        decided: Text = (f", on “{spoken(line.title)}”: ", of_winner(line.points), " against ", against)
        decides = build.equal(program.deciding_line, build.const(number))
        found.append((decides, (winner, *tied, of_winner(program.totals), *decided)))
        rivals = still_level(rivals, line.points)
    found.append((build.equal(how_many, build.TRUE), (winner, " wins")))
    if not program.tie_breaks:
        found.append((build.every(leaders), ("it is a draw",)))
    found = [one for one in found if one[0] is not build.FALSE]
    return [*found, (build.TRUE, ("seats ", Shown(NUMBER, winner.items), " share the win"))]
