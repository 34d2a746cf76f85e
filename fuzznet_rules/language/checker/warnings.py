"""Finds what is allowed but is probably a slip. It runs only on rules that have no errors."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.checker.context import Analysis
from fuzznet_rules.language.dependencies import dependencies_in
from fuzznet_rules.language.diagnostics import Diagnostic
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.source import Span

_MEANT_TO_BE_USED = (
    s.Setting, s.NamesKind, s.SetKind, s.RowsKind, s.OrderingsKind, s.Deck, s.State, s.Note, s.Definition, s.Procedure,
    s.History,
)  # fmt: skip


def _warning(code: str, message: str, span: Span, help: str | None = None) -> Diagnostic:
    return Diagnostic(code, message, span, help, severity="warning")


def warnings(editions: Sequence[Edition], analysis: Analysis) -> Iterator[Diagnostic]:
    for rule in dict.fromkeys(one for edition in editions for one in edition.all(s.Rule)):
        name = rule.name
        if isinstance(rule, _MEANT_TO_BE_USED):
            if analysis.used.isdisjoint((name, *rule.members) if isinstance(rule, s.NamesKind) else (name,)):
                yield from _unused(name)
            elif isinstance(rule, s.State) and name not in analysis.changed:
                advice = "if it is meant to stay the same, declare it with `let`"
                yield _warning("never-changed", f"no rule ever changes `{name.text}`", name.span, advice)
        elif isinstance(rule, s.Action) and name not in analysis.used:
            advice = "write `take an action` in the `turn:` block"
            yield _warning("unused", f"the action `{name.text}` is never offered", name.span, advice)
    for name in analysis.lets - analysis.used:
        yield from _unused(name)
    for edition in editions:
        yield from _whose_turn(edition)
        for board in edition.all(s.Board):
            yield from _disconnected(board, edition)
        if not edition.all(s.Ending):
            turn = edition.rules["turn"].name
            advice = "add a line such as `end out_of_cards at once when ...`"
            yield _warning("no-end", "the game has no `end` rule, so the turns never stop", turn.span, advice)


def _whose_turn(edition: Edition) -> Iterator[Diagnostic]:
    dependencies = dependencies_in(edition)
    advice = "write `mover` for the player who has just had a turn, or `to_move` for the one who is next"
    made: list[tuple[tuple[s.Binder, ...], s.Expr | None]] = [(one.binders, one.becomes) for one in edition.all(s.Note)]
    for claim in edition.all(s.Claim):
        if claim.is_made_in(edition.name):
            made += ((claim.each, formula) for formula in (claim.whenever, claim.body, claim.later))
    for binders, formula in made:
        if formula and (word := dependencies.of(formula, [one.name.text for one in binders]).get("me")):
            name = word.name if isinstance(word, s.Call) else word
            through = "" if isinstance(word, s.Word) else f"`{name.span.text}` uses `me`, and "
            yield _warning(
                "whose-turn", f"{through}between turns, `me` is the player who moves next", name.span, advice
            )


def _unused(name: s.Name) -> Iterator[Diagnostic]:
    if not name.text.startswith("_"):
        advice = "remove it, or start its name with `_` to keep it"
        yield _warning("unused", f"`{name.text}` is never used", name.span, advice)


def _spaces(column: s.Expr, edition: Edition) -> list[s.Name] | None:
    """Where each space of a column is declared, if that can be seen without working anything out."""
    match column:
        case s.Name() if isinstance(kind := edition.rules.get(column.text), s.NamesKind):
            return list(kind.members)
        case s.Name() if isinstance(kind := edition.rules.get(column.text), s.SetKind):
            return _spaces(kind.value, edition)
        case s.SetOf():
            named = [item for item in column.items if isinstance(item, s.Name) and item.text not in edition.rules]
            return named if len(named) == len(column.items) else None
        case _:
            return None


def _disconnected(board: s.Board, edition: Edition) -> Iterator[Diagnostic]:
    """Warns of spaces that lack a line. Where every line runs from one column to the next, a space needs a line on each
    side that has a column."""
    columns = [_spaces(column, edition) or [] for column in board.columns]
    wires = {(wire.start.text, end.text) for wire in board.wires for end in wire.ends}
    place = {space.text: at for at, column in enumerate(columns) for space in column}
    layered = all(start in place and place.get(end) == place[start] + 1 for start, end in wires)
    starts, ends = {start for start, _ in wires}, {end for _, end in wires}
    related = ((board.name.span, "the board's lines are listed here"),)
    for at, column in enumerate(columns):
        for space in column:
            if space.text not in starts and space.text not in ends:
                what = "joins"
            elif layered and at > 0 and space.text not in ends:
                what = "leads to"
            elif layered and at < len(columns) - 1 and space.text not in starts:
                what = "leads on from"
            else:
                continue
            message = f"no line of `{board.name.text}` {what} `{space.text}`"
            yield Diagnostic("disconnected", message, space.span, None, related, "warning")


def unreachable(body: s.Body) -> Iterator[Diagnostic]:
    for statement, following in pairwise(body):
        if isinstance(statement, s.Control) and statement.word != "do nothing":
            message = f"this never happens, because it comes after `{statement.word}`"
            yield _warning("unreachable", message, following.span)
