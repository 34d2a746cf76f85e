"""Tells moves and results as sentences: in the rules' own wording, or else from their names."""

from collections.abc import Iterator, Mapping, Sequence

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import FLAG, NUMBER, PLAYER, Sort
from fuzznet_rules.ir.expressions import Expr, Var
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.ir.narration import Narration
from fuzznet_rules.ir.program import Program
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


def said(narration: Narration, cells: Sequence[int]) -> Iterator[tuple[str, bool]]:
    """What the log holds, each with whether it is a move's own wording."""
    log = narration.log
    entries = iter(cells[log.entries.base : log.entries.base + cells[log.length.base]] if log else ())
    for number in entries:
        saying = narration.sayings[number]
        yield sentence(tell(saying.text, (), {var: next(entries) for var in saying.values})), saying.is_move


def is_draw(option: Option) -> bool:
    """Whether it is the move that `refill` makes."""
    return option.kind.name == DRAW_MOVE and len(option.params) == 2 and not option.params[0].sources


def plain_move(option: Option, move: int, seat: int) -> str:
    """For a move that has no wording of its own. `seat` is 0 for chance."""
    arguments = []
    for param, digit in zip(option.params, option.kind.digits(move), strict=True):
        domain, is_subset = param.slot.domain, param.slot.subset
        places = [at for at in range(len(domain)) if digit >> at & 1] if is_subset else [digit]
        if places:
            arguments.append(
                (spoken(param.var.name), listed(value_words(domain.sort, domain.values[at]) for at in places))
            )
    if is_draw(option):
        return f"Drawn from the {arguments[0][1]}: {arguments[1][1]}."
    name, details = spoken(option.kind.name), "; ".join(map(" ".join, arguments))
    return (f"Seat {seat} chooses to {name}" if seat else f"By chance, {name}") + f": {details}" * bool(details) + "."


def outcomes(program: Program, narration: Narration) -> list[tuple[Expr, Text]]:
    """The first whose condition holds says how a game that is over has come out."""
    leaders, seats = program.leaders, [build.const(seat) for seat in range(1, program.players + 1)]
    winner, how_many = Shown(PLAYER, tuple(zip(leaders, seats, strict=True))), build.total(leaders)

    def of_winner(points: Sequence[Expr]) -> Shown:
        return Shown(NUMBER, tuple(zip(leaders, points, strict=True)))

    def still_level(rivals: Sequence[Expr], points: Sequence[Expr]) -> list[Expr]:
        best = build.total(build.choose(leads, mine, build.FALSE) for leads, mine in zip(leaders, points, strict=True))
        return [build.every((rival, build.equal(mine, best))) for rival, mine in zip(rivals, points, strict=True)]

    found, lines = list(narration.outcomes), {line.name: line for line in program.score_lines}
    rivals = still_level([*map(build.negate, leaders)], program.totals)
    tied: Text = (" wins the tie with ", Shown(PLAYER, tuple(zip(rivals, seats, strict=True))), " at ")
    for number, line in enumerate((lines[name] for name in program.tie_breaks), 1):
        against = Shown(NUMBER, tuple(zip(rivals, line.points, strict=True)))
        decided: Text = (f", on “{spoken(line.title)}”: ", of_winner(line.points), " against ", against)
        decides = build.equal(program.deciding_line, build.const(number))
        found.append((decides, (winner, *tied, of_winner(program.totals), *decided)))
        rivals = still_level(rivals, line.points)
    found.append((build.equal(how_many, build.TRUE), (winner, " wins")))
    if not program.tie_breaks:
        found.append((build.every(leaders), ("it is a draw",)))
    return [*found, (build.TRUE, ("seats ", Shown(NUMBER, winner.items), " share the win"))]
