"""Turns Lark's parse trees into syntax nodes. Each method is named after a rule of the grammar."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import lark

from fuzznet_rules.language import limits
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, error
from fuzznet_rules.language.parsing.lexer import SPACES
from fuzznet_rules.language.phrases import counted, listed
from fuzznet_rules.language.source import Source, Span

N = TypeVar("N", bound=s.Node)
_TEMPLATE = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]|[^{}]+")
_PROSE_LINE = re.compile(f"[{SPACES}]*>[ \u00a0]?(.*)")
_LONGEST_NUMBER = 15

# Rules whose parts are a node's fields, in order.
_DIRECT: dict[str, Callable[..., s.Node]] = {
    "setting": s.Setting, "kind_names": s.NamesKind, "kind_set": s.SetKind, "kind_rows": s.RowsKind,
    "kind_orderings": s.OrderingsKind, "deck": s.Deck, "definition": s.Definition, "procedure": s.Procedure,
    "score": s.Score, "measure": s.Measure, "term": s.Term, "wire": s.Wire, "parameter": s.Parameter,
    "replace": s.Replace, "remove": s.Remove, "example": s.Example, "scenario": s.Scenario, "pin": s.Pin,
    "expect": s.Expect, "repeat": s.Repeat, "act_as": s.As, "take_action": s.TakeAction, "step": s.Step,
    "requirement": s.Require, "let": s.Let, "assign": s.Assign, "card": s.MoveCard, "refill": s.Refill,
    "next_turn": s.NextTurn, "mark": s.Mark, "field": s.Field, "quantified": s.Quantified,
    "if_then_else": s.Conditional, "binder": s.Binder, "say": s.Say, "named_prose": s.NamedProse,
    "announcement": s.Announcement, "team": s.Team, "pass_round": s.PassRound, "peek": s.Peek,
    "show": s.Show, "reseat": s.Reseat, "reverse_play": s.ReversePlay, "read_without": s.ReadWithout,
    "history": s.History, "remember": s.Remember, "lay": s.Lay, "background": s.Background, "look_line": s.LookLine,
}  # fmt: skip
_SEQUENCES = {"names", "exprs", "parameters", "arguments", "binders", "pins", "entry", "piece", "showing",
              "attributes", "member_row", "columns", "scenery"}  # fmt: skip
_PHRASES = {"owner", "trait", "timing", "assumed", "direction", "claim_form", "reverse", "chooser", "how_many",
            "assign_op", "card_op", "quantifier", "slope", "reach", "extreme", "result", "seating",
            "landing", "lacking", "answer_order", "recalling"}  # fmt: skip
_CLAUSES = {"only_in", "only_when", "whenever", "known_finding", "known_in", "testing_is_enough", "by", "keeping",
            "wording"}  # fmt: skip
_ONLY_PART = {"name", "number", "otherwise", "later", "board_layout"}


def attach_prose(items: Sequence[N]) -> list[N]:
    """Gives each passage to the declaration on the line directly below it, if there is one."""
    attached: list[Any] = []
    for item in items:
        above = attached[-1] if attached else None
        holder: Any = item.replacement if isinstance(item, s.Replace) else item
        if type(above) is s.Prose and isinstance(holder, s.Documented) and type(holder) is not s.Prose:
            between = item.span.source.text[above.span.end : item.span.start].split("\n")[1:-1]
            if all(line.strip().startswith("#") for line in between):
                told: Any = replace(holder, prose=above.prose)
                attached[-1] = replace(item, replacement=told) if isinstance(item, s.Replace) else told
                continue
        attached.append(item)
    return attached


def attach_other_words(items: Sequence[N], misplaced: list[Diagnostic]) -> list[N]:
    """Gives each `also called` line to the declaration or the prose before it."""
    attached: list[Any] = []
    for item in items:
        above = attached[-1] if attached else None
        holder: Any = above.replacement if isinstance(above, s.Replace) else above
        if not isinstance(item, _OtherWords):
            attached.append(item)
        elif isinstance(holder, s.Documented) and not isinstance(holder, s.Header | s.Remove):
            named: Any = replace(holder, other_words=holder.other_words + item.words)
            attached[-1] = replace(above, replacement=named) if isinstance(above, s.Replace) else named
        else:
            advice = "put it below the rule, term or prose that these words should find"
            misplaced.append(Diagnostic("misplaced", "`also called` follows no rule", item.span, advice))
    return attached


class TreeBuilder:
    def __init__(self, source: Source, parse_expression: Callable[[Span], s.Expr]) -> None:
        self._source = source
        self._parse_expression = parse_expression

    def build(self, tree: lark.Tree[lark.Token] | lark.Token | None, depth: int = 0) -> Any:
        if tree is None:
            return None
        if isinstance(tree, lark.Token):
            return self._token(tree)
        rule = str(tree.data)
        span = (
            Span(self._source, 0, 0) if tree.meta.empty else Span(self._source, tree.meta.start_pos, tree.meta.end_pos)
        )
        if depth > 3 * limits.NESTING:
            raise limits.too_deep(span)
        if rule in _PHRASES:
            return " ".join(map(str, tree.children))
        if rule.endswith("_op"):
            return span
        parts = [self.build(child, depth + 1) for child in tree.children]
        if rule in _DIRECT:
            return _DIRECT[rule](span, *parts)
        if rule in _SEQUENCES:
            return tuple(parts)
        if rule in _ONLY_PART:
            return parts[0]
        if rule in _CLAUSES:
            return span, rule, parts[0] if parts else True
        if rule in ("true", "false", "none", "me"):
            return s.Word(span, rule)  # type: ignore[arg-type]
        return getattr(self, rule)(span, *parts)

    def _token(self, token: lark.Token) -> s.Node | Span:
        span = Span(self._source, token.start_pos or 0, token.end_pos or 0)
        match token.type:
            case "NAME":
                if len(token) > limits.NAME_LENGTH:
                    raise limits.too_large("this name has too many letters", limits.NAME_LENGTH, span)
                return s.Name(span, str(token))
            case "NUMBER":
                if len(token) > _LONGEST_NUMBER:
                    raise error("too-large", f"a number can have at most {_LONGEST_NUMBER} digits", span)
                return s.Number(span, int(token))
            case "STRING":
                return s.Template(span, tuple(self._fill(span.start + 1, span.end - 1)))
            case "PROSE":
                parts: list[str | s.Expr] = []
                for line in _PROSE_LINE.finditer(self._source.text, span.start, span.end):
                    parts += [*self._fill(*line.span(1)), "\n"]
                return s.Template(span, tuple(parts[:-1]))
            case _:
                return span

    def _fill(self, start: int, end: int) -> list[str | s.Expr]:
        parts: list[str | s.Expr] = []
        for found in _TEMPLATE.finditer(self._source.text, start, end):
            if found[1] is not None:
                parts.append(self._parse_expression(Span(self._source, *found.span(1))))
            elif found[0] in ("{", "}"):
                advice = f"write `{found[0] * 2}` for a plain brace"
                raise error("unclosed-bracket", "this brace has no partner", Span(self._source, *found.span()), advice)
            else:
                parts.append(found[0][0] if found[0] in ("{{", "}}") else found[0])
        return parts

    def _keyword_name(self, span: Span, word: str, text: str | None = None) -> s.Name:
        return s.Name(Span(self._source, span.start, span.start + len(word)), text or word)

    # Declarations

    def language(self, span: Span, version: s.Number) -> s.Header:
        return s.Header(span, "language", (version.value,))

    def game(self, span: Span, title: s.Template) -> s.Header:
        return s.Header(span, "game", title=title.raw)

    def players(self, span: Span, fewest: s.Number, most: s.Number | None) -> s.Header:
        return s.Header(span, "players", (fewest.value, (most or fewest).value))

    def prose(self, span: Span, text: s.Template) -> s.Prose:
        return s.Prose(span, prose=text)

    def edition(self, span: Span, name: s.Name, title: Any, extends: s.Name | None, *changes: Any) -> s.Edition:
        misplaced: list[Diagnostic] = []
        attached = attach_other_words(attach_prose(changes), misplaced)
        if misplaced:
            raise RulesError(*misplaced)
        return s.Edition(span, name, title, extends, tuple(attached))

    def other_words(self, span: Span, *words: s.Template) -> s.Node:
        return _OtherWords(span, words)

    def component(self, span: Span, name: s.Name, title: s.Template, *parts: Any) -> s.Component:
        *each, (shape, pictures, *rest) = filter(None, parts)
        return s.Component(span, name, title, each[0][2] if each else (), shape, pictures or (), *rest)

    def board(self, span: Span, name: s.Name, columns: tuple[s.Expr, ...], *wires: s.Wire) -> s.Board:
        return s.Board(span, name, columns, wires)

    def state(self, span: Span, owner: str, name: s.Name, keys: Any, wording: Any, *rest: Any) -> s.State:
        """A declaration of state, in which a key can be written `name in Kind`."""
        (type, start, traits), named = rest, [_named(key) for key in keys or ()]
        names, sources = tuple(name for name, _ in named), tuple(source for _, source in named)
        initial, stock = (None, start) if isinstance(start, s.Stock) else (start, None)
        reset, seen_by = traits.get("reset"), traits.get("seen", "all")
        own = (sources, type, initial, reset, wording, names, seen_by, stock, "top" in traits, "size" in traits)
        return s.State(span, name, owner != "state", *own)

    def traits(self, span: Span, *phrases: str) -> dict[str, str]:
        found = {phrase.split()[1]: phrase.split()[-1] for phrase in phrases}
        if len(found) < len(phrases):
            raise error("repeated-clause", "this says the same sort of thing twice", span, "keep one of them")
        return found

    def stock(self, span: Span, copies: s.Expr, cards: s.Expr) -> s.Stock:
        return s.Stock(span, copies, *_named(cards))

    def kind_table(self, span: Span, name: s.Name, attributes: tuple[s.Parameter, ...], *rows: Any) -> s.NamesKind:
        for member, *values in rows:
            if len(values) != len(attributes):
                message = f"`{member.text}` has {counted(len(values), 'value')}, and should have {len(attributes)}"
                advice = f"give its {listed(f'`{one.name.text}`' for one in attributes)}, with commas between them"
                raise error("wrong-size", message, member.span, advice)
        members, *values = zip(*rows, strict=True)
        columns = (s.Column(span, tuple(s.Entry(one.span, one) for one in own), range(len(rows))) for own in values)
        return s.NamesKind(span, name, members, attributes, tuple(columns))

    def kind_lattice(self, span: Span, name: s.Name, lattice: s.Lattice) -> s.NamesKind:
        return s.NamesKind(span, name, (), lattice=lattice)

    def squares(self, span: Span, across: s.Number, up: s.Number) -> s.Lattice:
        return s.Lattice(span, "squares", (across.value, up.value), None)

    def hexes(self, span: Span, side: s.Number) -> s.Lattice:
        return s.Lattice(span, "hexes", (side.value,), None)

    def corners(self, span: Span, hexes: s.Name) -> s.Lattice:
        return s.Lattice(span, "corners", (), hexes)

    def edges(self, span: Span, corners: s.Name) -> s.Lattice:
        return s.Lattice(span, "edges", (), corners)

    def places(self, span: Span, count: s.Number, tiles: s.Name) -> s.Lattice:
        return s.Lattice(span, "places", (count.value,), tiles)

    def points(self, span: Span, count: s.Number, places: s.Name) -> s.Lattice:
        return s.Lattice(span, "points", (count.value,), places)

    def kind_file(self, span: Span, name: s.Name, file: s.Template, sheet: Any, attributes: Any) -> s.NamesKind:
        return s.NamesKind(span, name, (), attributes or (), (), file, sheet)

    def labelled(self, span: Span, kind: s.Name, label: s.Template) -> s.Name:
        return s.Name(span, s.by_label(kind.text, label.raw))

    def read_names(self, span: Span, kind: s.Name, columns: Any) -> s.Reading:
        return s.ReadColumns(span, kind, None, columns)

    def read_column(self, span: Span, kind: s.Name, attribute: s.Name, column: Any) -> s.Reading:
        return s.ReadColumns(span, kind, attribute, (column,))

    def leave_out(self, span: Span, kind: s.Name, *rows: Any) -> s.Reading:
        return s.ReadRows(span, kind, rows, keeps=False)

    def keep_in(self, span: Span, kind: s.Name, *rows: Any) -> s.Reading:
        return s.ReadRows(span, kind, rows, keeps=True)

    def read_cell(self, span: Span, cell: s.Template | s.Name, kind: s.Name, attribute: Any, value: Any) -> s.Reading:
        if isinstance(cell, s.Name) and cell.text != "blank":
            raise error("syntax", "this should be a cell in quotes, or `blank`", cell.span, f'write `"{cell.text}"`')
        if not (attribute or isinstance(value, s.Template)):
            raise error(
                "syntax", "a new name goes in quotes", value.span, f"for a value, write `{kind.text}.ATTRIBUTE`"
            )
        return s.ReadCell(span, kind, attribute, "" if isinstance(cell, s.Name) else cell.raw, value)

    def read_new(self, span: Span, grown: s.Name, kind: s.Name, attribute: s.Name) -> s.Reading:
        return s.ReadNew(span, kind, attribute, grown)

    def note(self, span: Span, name: s.Name, binders: Any, type: s.Type, start: Any, becomes: s.Expr) -> s.Note:
        return s.Note(span, name, binders or (), type, start, becomes)

    def event_kind(self, span: Span, name: s.Name, parameters: Any) -> s.Event:
        return s.Event(span, name, parameters or (), ())

    def answer(self, span: Span, order: str, event: s.Name, values: Any, where: Any, body: s.Body) -> s.Answer:
        return s.Answer(span, event, values or (), where, body, is_early=order == "before")

    def action(self, span: Span, name: s.Name, arguments: Any, wording: Any, body: s.Body) -> s.Action:
        return s.Action(span, name, s.Option(span, name, arguments or (), None, None, body, wording))

    def setup(self, span: Span, name: s.Name | None, body: s.Body) -> s.Phase:
        return s.Phase(span, name or self._keyword_name(span, "setup"), "setup", body)

    def turn(self, span: Span, body: s.Body) -> s.Phase:
        return s.Phase(span, self._keyword_name(span, "turn"), "turn", body)

    def after_turn(self, span: Span, name: s.Name | None, body: s.Body) -> s.Phase:
        return s.Phase(span, name or self._keyword_name(span, "after", "after_each_turn"), "after each turn", body)

    def ending(self, span: Span, name: s.Name, title: Any, timing: str, condition: s.Expr) -> s.Ending:
        return s.Ending(span, name, title, timing == "at once", condition)

    def tie_break(self, span: Span, *lines: s.Name | s.TieValue) -> s.TieBreak:
        return s.TieBreak(span, self._keyword_name(span, "break", "break_ties"), lines)

    def tie_value(self, span: Span, extreme: str, value: s.Expr, title: s.Template | None) -> s.TieValue:
        return s.TieValue(span, extreme == "lowest", value, title)

    def lowest_wins(self, span: Span) -> s.LowestWins:
        return s.LowestWins(span, self._keyword_name(span, "lowest", "lowest_score_wins"))

    def result_rule(self, span: Span, verdict: Any, condition: s.Expr) -> s.Result:
        name = self._keyword_name(span, verdict.split()[0], verdict.replace(" ", "_"))
        return s.Result(span, name, verdict, condition)

    def payoff(self, span: Span, value: s.Expr) -> s.Payoff:
        return s.Payoff(span, self._keyword_name(span, "payoff"), value)

    def ruling(self, span: Span, name: s.Name, question: s.Template, assumed: Any, settings: Any) -> s.Ruling:
        return s.Ruling(span, name, question, assumed is not None, settings or ())

    def picture(self, span: Span, name: s.Name, title: s.Template, each: Any, *parts: Any) -> s.Picture:
        layout, scenery, *body = parts
        return s.Picture(span, name, title, each[2] if each else (), layout, self.block(span, *body), scenery)

    def border(self, span: Span, *parts: Any) -> s.Border:
        return s.Border(span, parts[:-1], parts[-1])

    def look(self, span: Span, each: s.Name | None, subject: s.Expr, style: str | None, *lines: s.LookLine) -> s.Look:
        return s.Look(span, each, subject, style or "", lines)

    def style(self, span: Span, *words: s.Name) -> str:
        return " ".join(word.text for word in words)

    def grid_layout(self, span: Span, across: s.Expr, direction: str | None, rows: s.Expr | None) -> s.Grid:
        return s.Grid(span, across, rows, direction == "up")

    def hex_layout(self, span: Span, across: s.Expr, direction: str, rows: s.Expr) -> s.Grid:
        return s.Grid(span, across, rows, direction == "up", hexagonal=True)

    def strategy(self, span: Span, name: s.Name, title: Any, extends: s.Name | None, *lines: s.Node) -> s.Strategy:
        settings = tuple(one for one in lines if isinstance(one, s.Setting))
        return s.Strategy(
            span, name, title, extends, settings, tuple(one for one in lines if isinstance(one, s.Rating))
        )

    def measure_for_each(self, span: Span, name: s.Name, title: Any, each: Any, value: s.Expr) -> s.Measure:
        return s.Measure(span, name, title, value, each[2])

    def rating(self, span: Span, move: s.Name, uses: Any, value: s.Expr) -> s.Rating:
        return s.Rating(span, move, uses or (), value)

    def plain_type(self, span: Span, values: s.Expr) -> s.Type:
        return s.Type(span, "plain", values)

    def optional_type(self, span: Span, values: s.Expr) -> s.Type:
        return s.Type(span, "optional", values)

    def set_type(self, span: Span, values: s.Expr) -> s.Type:
        return s.Type(span, "set", values)

    def pile_type(self, span: Span, values: s.Expr) -> s.Type:
        return s.Type(span, "pile", values)

    def list_type(self, span: Span, values: s.Expr) -> s.Type:
        return s.Type(span, "list", values)

    def for_each(self, span: Span, binders: tuple[s.Binder, ...]) -> tuple[Span, str, tuple[s.Binder, ...]]:
        return span, "each", binders

    def aiming(self, span: Span, binders: tuple[s.Binder, ...], where: s.Expr | None) -> tuple[Span, str, s.Aiming]:
        return span, "aiming", s.Aiming(span, binders, where)

    def measure_part(self, span: Span, slope: str, value: s.Expr) -> s.MeasurePart:
        return s.MeasurePart(span, slope == "raising", value)

    def measured(self, span: Span, *parts: s.MeasurePart) -> tuple[Span, str, tuple[s.MeasurePart, ...]]:
        return span, "measure", parts

    def claim(self, span: Span, form: s.ClaimForm, name: s.Name, title: s.Template, *rest: Any) -> s.Claim:
        *clauses, body, later = [*rest, None] if len(rest) == 1 else list(rest)
        assert body is not None
        given: dict[str, Any] = {}
        for place, clause, value in filter(None, clauses):
            if clause in given:
                raise error("repeated-clause", "this claim already has such a line", place, "join the two into one")
            given[clause] = value
        return s.Claim(span, name, form, title, body, later, **given)

    def odds(self, span: Span, name: s.Name, title: s.Template, each: Any, *lines: Any) -> s.Odds:
        scenario, *others, goal = lines
        seats = [line for line in others if isinstance(line, s.Expr)]
        looking = [line for line in others if isinstance(line, str)]
        if len(seats) > 1:
            raise error("repeated-clause", "this table already has a `by` line", seats[1].span, "keep one of them")
        if len(looking) > 1:
            raise error("repeated-clause", "this table has two `look ahead` lines", name.span, "keep one of them")
        reach: s.Reach = "turn" if not looking else "game" if looking[0].endswith("end") else "go-again"
        return s.Odds(span, name, title, each[2] if each else (), scenario, goal, reach, seats[0] if seats else None)

    def check(self, span: Span, title: s.Template, scenario: s.Scenario) -> s.Example:
        return s.Example(span, title, scenario, published=False)

    def events(self, span: Span, *events: s.Expect | list[s.Move]) -> tuple[s.Move | s.Expect, ...]:
        return tuple(one for event in events for one in (event if isinstance(event, list) else [event]))

    def play(self, span: Span, moves: Span, refused: bool = False) -> list[s.Move]:
        found = re.compile(r"[^;\s](?:[^;]*[^;\s])?").finditer(self._source.text, moves.start, moves.end)
        return [s.Move(Span(self._source, *move.span()), move[0], refused) for move in found]

    def refuse(self, span: Span, moves: Span) -> list[s.Move]:
        return self.play(span, moves, refused=True)

    # Statements

    def block(self, span: Span, *items: Any) -> s.Body:
        """A block's statements. A choice without a colon takes the rest of its block as what follows the move."""
        body: list[s.Statement] = []
        for item in reversed(attach_prose(items)):
            if isinstance(item, s.Prose):
                advice = "move it above the whole rule, or put it directly above a `step` or `require`"
                raise error("stray-prose", "this prose belongs to nothing", item.span, advice)
            if isinstance(item, _OpenChoice):
                body = [self.single_choice(item.span, item.chooser, item.option, tuple(reversed(body)), None)]
            else:
                body.append(item)
        return tuple(reversed(body))

    def conditional(self, span: Span, condition: s.Expr, then: s.Body, *others: Any) -> s.If:
        return s.If(span, condition, then, others[:-1], others[-1] or ())

    def else_if(self, span: Span, condition: s.Expr, then: s.Body) -> s.If:
        return s.If(span, condition, then, (), ())

    def for_loop(self, span: Span, binders: Any, reverse: str | None, where: s.Expr | None, body: s.Body) -> s.For:
        return s.For(span, binders, reverse is not None, where, body)

    def keep_repeating(self, span: Span, condition: s.Expr | None, body: s.Body) -> s.KeepRepeating:
        return s.KeepRepeating(span, condition, body)

    def phase(self, span: Span, name: s.Name, condition: s.Expr | None, body: s.Body) -> s.Step:
        return s.Step(span, name, (s.KeepRepeating(span, condition, body),))

    def choice_line(self, span: Span, chooser: str, offer: s.Option) -> s.Node:
        if "may" in chooser:
            advice = "end the line with `:` and indent what happens if the move is made"
            raise error("syntax", "an optional choice needs a block of its own", span, advice)
        if "everybody" in chooser:
            advice = "end the line with `:` and indent what happens for each player"
            raise error("syntax", "a choice that everybody makes needs a block of its own", span, advice)
        return _OpenChoice(span, chooser, offer)

    def single_choice(self, span: Span, chooser: str, offer: s.Option, body: s.Body, otherwise: Any) -> s.Choice:
        return self.menu(span, chooser, replace(offer, body=body), otherwise)

    def menu(self, span: Span, chooser: str, *parts: Any) -> s.Choice:
        *options, otherwise = parts
        if "may" in chooser:
            name = self._keyword_name(span, chooser.split()[0], "decline")
            options.append(s.Option(name.span, name, (), None, None, ()))
        return s.Choice(
            span, "chance" in chooser, tuple(options), otherwise, "secretly" in chooser, "everybody" in chooser
        )

    def option(self, span: Span, offer: s.Option, body: s.Body = ()) -> s.Option:
        return replace(offer, body=body)

    def offer(self, span: Span, name: s.Name, arguments: Any, wording: Any, where: Any, weight: Any) -> s.Option:
        return s.Option(span, name, arguments or (), where, weight, (), wording)

    def subset_binder(self, span: Span, name: s.Name, how_many: Any, source: s.Expr) -> s.Binder:
        return s.Binder(span, name, source, how_many)

    def sized_binder(self, span: Span, name: s.Name, size: s.Expr, source: s.Expr) -> s.Binder:
        return s.Binder(span, name, source, "any", size)

    def deal(self, span: Span, how_far: Any, source: s.Expr, landing: str, target: s.Expr, *rest: Any) -> s.Deal:
        (count, may_run_out), (name, reserve) = how_far or (None, False), rest
        reshuffle = reserve and s.Transfer(reserve.span, "shuffle", None, reserve, source)
        return s.Deal(span, count, source, target, name, landing != "to", may_run_out, reshuffle)

    def exactly(self, span: Span, count: s.Expr) -> tuple[s.Expr, bool]:
        return count, False

    def at_most(self, span: Span, count: s.Expr) -> tuple[s.Expr, bool]:
        return count, True

    def put_under(self, span: Span, card: s.Expr, source: s.Expr, target: s.Expr) -> s.Insertion:
        return s.Insertion(span, "put", card, source, target, None)

    def put_within(self, span: Span, card: s.Expr, source: s.Expr, depth: s.Expr, target: s.Expr) -> s.Insertion:
        return s.Insertion(span, "put", card, source, target, depth)

    def shuffle_onto(self, span: Span, source: s.Expr, target: s.Expr) -> s.Insertion:
        return s.Insertion(span, "shuffle", None, source, target, None)

    def move_cards(self, span: Span, cards: s.Expr, source: s.Expr, target: s.Expr) -> s.Transfer:
        return s.Transfer(span, "move", cards, source, target)

    def move_pile(self, span: Span, source: s.Expr, target: s.Expr) -> s.Transfer:
        return s.Transfer(span, "move", None, source, target)

    def put_on_top(self, span: Span, card: s.Expr, source: s.Expr, target: s.Expr) -> s.Transfer:
        return s.Transfer(span, "put", card, source, target)

    def shuffle(self, span: Span, source: s.Expr, target: s.Expr | None) -> s.Transfer:
        return s.Transfer(span, "shuffle", None, source, target or source)

    def swap(self, span: Span, first: s.Expr, second: s.Expr) -> s.Transfer:
        return s.Transfer(span, "swap", None, first, second)

    def reveal(self, span: Span, value: s.Expr, wording: s.Template | None) -> s.Show:
        return s.Show(span, value, None, wording)

    def reveal_words(self, span: Span, wording: s.Template) -> s.Show:
        return s.Show(span, None, None, wording)

    def show_words(self, span: Span, wording: s.Template, audience: s.Expr) -> s.Show:
        return s.Show(span, None, audience, wording)

    def look_at(self, span: Span, value: s.Expr, wording: s.Template | None) -> s.Show:
        return s.Show(span, value, s.Word(span, "me"), wording)

    def call_statement(self, span: Span, name: s.Name, arguments: Any) -> s.Do:
        return s.Do(span, self.call(span, name, arguments))

    def add(self, span: Span, item: s.Expr, target: s.Expr) -> s.Include:
        return s.Include(span, item, target, True)

    def take_out(self, span: Span, item: s.Expr, target: s.Expr) -> s.Include:
        return s.Include(span, item, target, False)

    def go_again(self, span: Span) -> s.NextTurn:
        return s.NextTurn(span, s.Word(span, "me"))

    def end_turn(self, span: Span) -> s.Control:
        return s.Control(span, "end the turn")

    def stop(self, span: Span) -> s.Control:
        return s.Control(span, "stop repeating")

    def stop_event(self, span: Span) -> s.Control:
        return s.Control(span, "stop the event")

    def nothing(self, span: Span) -> s.Control:
        return s.Control(span, "do nothing")

    # Expressions

    def binary(self, span: Span, left: s.Expr, operator: Span, right: s.Expr) -> s.Binary:
        return s.Binary(span, " ".join(operator.text.split()), operator, left, right)

    def negation(self, span: Span, operand: s.Expr) -> s.Unary:
        return s.Unary(span, "not", operand)

    def minus(self, span: Span, operand: s.Expr) -> s.Unary:
        return s.Unary(span, "-", operand)

    def group(self, span: Span, inner: s.Expr) -> s.Expr:
        return inner

    def call(self, span: Span, name: s.Name, arguments: tuple[s.Expr, ...] | None) -> s.Call:
        return s.Call(span, name, arguments or ())

    def index(self, span: Span, base: s.Expr, keys: tuple[s.Expr, ...]) -> s.Expr:
        for key in keys:
            base = s.Index(span, base, key)
        return base

    def set_of(self, span: Span, *items: s.Expr) -> s.SetOf:
        return s.SetOf(span, items)

    def filter(self, span: Span, head: s.Expr, condition: s.Expr) -> s.Filter:
        if not (isinstance(head, s.Binary) and head.operator == "in" and isinstance(head.left, s.Name)):
            raise error("syntax", "this should read like `item in Kind`", head.span, "write `{x in Kind where ...}`")
        return s.Filter(span, s.Binder(head.span, head.left, head.right), condition)

    def map_of(self, span: Span, *entries: tuple[s.Expr, s.Expr]) -> s.TableOf:
        return s.TableOf(span, tuple(key for key, _ in entries), tuple(value for _, value in entries))

    def list_of(self, span: Span, *items: s.Expr) -> s.TableOf:
        return s.TableOf(span, tuple(s.Number(item.span, at) for at, item in enumerate(items, 1)), items)


def _named(source: s.Expr) -> tuple[s.Name | None, s.Expr]:
    """Takes `name in Kind` apart."""
    if isinstance(source, s.Binary) and source.operator == "in" and isinstance(source.left, s.Name):
        return source.left, source.right
    return None, source


@s.node
class _OpenChoice(s.Node):
    chooser: str
    option: s.Option


@s.node
class _OtherWords(s.Node):
    words: tuple[s.Template, ...]
