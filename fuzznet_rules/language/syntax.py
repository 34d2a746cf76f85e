"""The syntax tree of the rule language. Nodes compare by identity, so results can be kept beside the tree."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, TypeVar, dataclass_transform

from fuzznet_rules.language.source import Span

T = TypeVar("T")


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def node(shape: type[T]) -> type[T]:
    return dataclass(frozen=True, eq=False, repr=False)(shape)


@node
class Node:
    span: Span

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at {self.span}>"


# Expressions


@node
class Name(Node):
    text: str


@node
class Number(Node):
    value: int


@node
class Word(Node):
    word: Literal["true", "false", "none", "me"]


@node
class Field(Node):
    base: "Expr"
    name: Name


@node
class Index(Node):
    base: "Expr"
    key: "Expr"


@node
class Call(Node):
    name: Name
    arguments: "tuple[Expr, ...]"


@node
class Unary(Node):
    operator: Literal["not", "-"]
    operand: "Expr"


@node
class Binary(Node):
    operator: str
    operator_span: Span
    left: "Expr"
    right: "Expr"


@node
class Conditional(Node):
    condition: "Expr"
    then: "Expr"
    otherwise: "Expr"


@node
class Binder(Node):
    """`name in source`. A move's argument can also be `some of` (at least one) or `any of` the source."""

    name: Name
    source: "Expr"
    subset: Literal["some", "any"] | None = None


@node
class Quantified(Node):
    quantifier: Literal["every", "some", "no", "count", "sum", "largest", "smallest", "first"]
    binders: tuple[Binder, ...]
    where: "Expr | None"
    body: "Expr"


@node
class SetOf(Node):
    items: "tuple[Expr, ...]"


@node
class Filter(Node):
    binder: Binder
    condition: "Expr"


@node
class TableOf(Node):
    """`{key: value}`, or `[value]`, whose keys count from 1."""

    keys: "tuple[Expr, ...]"
    values: "tuple[Expr, ...]"


Expr: TypeAlias = (
    Name | Number | Word | Field | Index | Call | Unary | Binary | Conditional | Quantified | SetOf | Filter | TableOf
)


@node
class Template(Node):
    """A string or a passage of prose, with `{expressions}` to fill in."""

    parts: tuple[str | Expr, ...]

    @property
    def raw(self) -> str:
        return "".join(part if isinstance(part, str) else "{" + part.span.text + "}" for part in self.parts)


@node
class Type(Node):
    form: Literal["plain", "optional", "set"]
    values: Expr


@node
class Parameter(Node):
    name: Name
    type: Type


# Statements


@node
class Documented(Node):
    """Something that the prose directly above it belongs to."""

    prose: Template | None = field(default=None, kw_only=True)
    other_words: tuple[Template, ...] = field(default=(), kw_only=True)
    """What a player might search for it by."""


@node
class Require(Documented):
    name: Name | None
    condition: Expr
    reason: Template | None


@node
class Step(Documented):
    name: Name
    body: "Body"


@node
class Let(Node):
    name: Name
    value: Expr


@node
class Assign(Node):
    target: Expr
    operator: Literal["=", "+=", "-="]
    value: Expr


@node
class Include(Node):
    """`add item to target`, or with `present` false, `remove item from target`."""

    item: Expr
    target: Expr
    present: bool


@node
class Do(Node):
    call: Call


@node
class If(Node):
    condition: Expr
    then: "Body"
    otherwise: "Body"


@node
class For(Node):
    binders: tuple[Binder, ...]
    reverse: bool
    where: Expr | None
    body: "Body"


@node
class Repeat(Node):
    times: Expr
    body: "Body"


@node
class As(Node):
    player: Expr
    body: "Body"


@node
class Option(Node):
    name: Name
    arguments: tuple[Binder, ...]
    where: Expr | None
    weight: Expr | None
    body: "Body"
    wording: Template | None = None


@node
class Choice(Node):
    """`may choose` is a choice with the further option `decline`."""

    chance: bool
    options: tuple[Option, ...]
    otherwise: "Body | None"


@node
class TakeAction(Node):
    otherwise: "Body | None" = None


@node
class MoveCard(Node):
    verb: Literal["discard", "retire", "turn up"]
    card: Expr
    deck: Name


@node
class Refill(Node):
    deck: Name


@node
class NextTurn(Node):
    player: Expr


@node
class Control(Node):
    word: Literal["end the turn", "stop repeating", "do nothing"]


@node
class Say(Node):
    wording: Template


@node
class Mark(Node):
    at: tuple[Expr, ...]
    shape: Name
    label: Template | None
    owner: Expr | None
    meaning: Template | None


Statement: TypeAlias = (
    Require | Step | Let | Assign | Include | Do | If | For | Repeat | As
    | Choice | TakeAction | MoveCard | Refill | NextTurn | Control | Say | Mark
)  # fmt: skip
Body: TypeAlias = tuple[Statement, ...]


# Declarations


@node
class Prose(Documented):
    """Prose that belongs to no rule."""


@node
class Header(Documented):
    word: Literal["language", "game", "players"]
    numbers: tuple[int, ...] = ()
    title: str = ""


@node
class Term(Documented):
    name: Name | None
    title: Template


@node
class Rule(Documented):
    """A declaration with a name, by which an edition can replace or remove it."""

    name: Name


@node
class NamedProse(Prose, Rule):
    """A `passage`."""


@node
class Setting(Rule):
    type: Type | None
    value: Expr


@node
class NamesKind(Rule):
    members: tuple[Name, ...]


@node
class SetKind(Rule):
    value: Expr


@node
class RowsKind(Rule):
    binders: tuple[Binder, ...]
    where: Expr | None


@node
class OrderingsKind(Rule):
    items: Expr
    over: Expr | None


@node
class Wire(Node):
    start: Name
    ends: tuple[Name, ...]


@node
class Board(Rule):
    columns: tuple[Expr, ...]
    wires: tuple[Wire, ...]


@node
class Deck(Rule):
    cards: Expr
    face_up: Expr


@node
class State(Rule):
    per_player: bool
    keys: tuple[Expr, ...]
    type: Type
    initial: Expr | None
    reset: Literal["turn", "round"] | None
    wording: Template | None = None
    key_names: tuple[Name | None, ...] = ()
    """What the wording calls each key."""


@node
class Note(Rule):
    binders: tuple[Binder, ...]
    type: Type
    initial: Expr | None
    becomes: Expr


@node
class Definition(Rule):
    parameters: tuple[Parameter, ...] | None
    value: Expr


@node
class Procedure(Rule):
    parameters: tuple[Parameter, ...]
    body: Body


@node
class Action(Rule):
    option: Option


@node
class Phase(Rule):
    phase: Literal["setup", "turn", "after each turn"]
    body: Body


@node
class Ending(Rule):
    title: Template | None
    at_once: bool
    condition: Expr


@node
class Announcement(Rule):
    """An `outcome`: words for how a game has come out."""

    wording: Template
    condition: Expr


@node
class Score(Rule):
    title: Template | None
    value: Expr


@node
class TieBreak(Rule):
    lines: tuple[Name, ...]


@node
class Measure(Rule):
    title: Template | None
    value: Expr
    each: tuple[Binder, ...] = ()


@node
class Ruling(Rule):
    question: Template
    assumed: bool
    settings: tuple[Name, ...]


@node
class Grid(Node):
    across: Expr
    rows: Expr | None
    upwards: bool


@node
class Picture(Rule):
    title: Template
    each: tuple[Binder, ...]
    layout: Name | Grid
    body: Body


@node
class Component(Rule):
    title: Template
    each: tuple[Binder, ...]
    shape: Name
    pictures: tuple[Name, ...]
    label: Template | None
    owner: Expr | None
    copies: Expr | None


@node
class Rating(Node):
    move: Name
    uses: tuple[Name, ...]
    value: Expr


@node
class Strategy(Rule):
    title: Template | None
    extends: Name | None
    settings: tuple[Setting, ...]
    ratings: tuple[Rating, ...]


ClaimForm: TypeAlias = Literal[
    "always", "never", "at the end", "every turn", "possible",
    "still possible", "sooner or later", "can force", "can keep",
]  # fmt: skip


@node
class Aiming(Node):
    binders: tuple[Binder, ...]
    where: Expr | None


@node
class MeasurePart(Node):
    raising: bool
    value: Expr


@node
class Claim(Rule):
    form: ClaimForm
    title: Template
    body: Expr
    later: Expr | None
    each: tuple[Binder, ...] = ()
    only_in: tuple[Name, ...] = ()
    only_when: Expr | None = None
    whenever: Expr | None = None
    known_finding: bool = False
    testing_is_enough: bool = False
    by: Expr | None = None
    keeping: Expr | None = None
    aiming: Aiming | None = None
    measure: tuple[MeasurePart, ...] = ()
    wording: Template | None = None

    def is_made_in(self, edition: str) -> bool:
        return not self.only_in or edition in (name.text for name in self.only_in)


@node
class Move(Node):
    """A move in a scenario, which must be legal, or with `refused`, illegal."""

    text: str
    refused: bool


@node
class Expect(Node):
    condition: Expr


@node
class Pin(Node):
    name: Name
    value: Expr


@node
class Scenario(Node):
    edition: Name | None
    players: Number | None
    settings: tuple[Pin, ...]
    given: Body | None
    events: tuple[Move | Expect, ...]


@node
class Example(Documented):
    title: Template
    scenario: Scenario
    published: bool = True


Reach: TypeAlias = Literal["turn", "go-again", "game"]


@node
class Odds(Rule):
    title: Template
    each: tuple[Binder, ...]
    scenario: Scenario
    goal: Expr
    reach: Reach


Declaration: TypeAlias = (
    Prose | Term | Example | Setting | NamesKind | SetKind | RowsKind | OrderingsKind | Board | Deck | State | Note
    | Definition | Procedure | Action | Phase | Ending | Score | TieBreak | Measure | Ruling | Picture | Strategy
    | Claim | Odds | Announcement | Component
)  # fmt: skip


@node
class Replace(Node):
    replacement: Declaration | Step | Require


@node
class Remove(Documented):
    names: tuple[Name, ...]


@node
class Edition(Rule):
    title: Template | None
    extends: Name | None
    changes: tuple[Declaration | Replace | Remove, ...]


TopLevel: TypeAlias = Declaration | Header | Edition


def field_names(parent: Node) -> list[str]:
    return list(parent.__dataclass_fields__)[1:]


def children(parent: Node) -> Iterator[Node]:
    for value in vars(parent).values():
        if isinstance(value, Node):
            yield value
        elif isinstance(value, tuple):
            yield from (item for item in value if isinstance(item, Node))


def descendants(root: Node) -> Iterator[Node]:
    """`root` and everything under it, parents first."""
    waiting = [root]
    while waiting:
        yield (current := waiting.pop())
        waiting.extend(reversed(list(children(current))))
