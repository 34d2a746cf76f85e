"""The syntax tree of the rule language. Nodes compare by identity, so results can be kept beside the tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, TypeVar, dataclass_transform

from fuzznet_rules.language.source import Span

T = TypeVar("T")
_QUOTES = dict.fromkeys(map(ord, '"\u201c\u201d\u201e')) | {0x2018: "'", 0x2019: "'"}


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def node(shape: type[T]) -> type[T]:
    """Declares a class of tree nodes. Only the type checker keeps them frozen: at run time that is slow."""
    return dataclass(eq=False, repr=False)(shape)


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
    """`name in source`. A move's argument can also be `some of` (at least one) or `any of` the source, or as many of
    it as `size` says."""

    name: Name
    source: "Expr"
    subset: Literal["some", "any"] | None = None
    size: "Expr | None" = None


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
    form: Literal["plain", "optional", "set", "pile", "list"]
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
    """The words by which a player might search for this part of the rules."""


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
    chained: "tuple[If, ...]"
    """Each `else if`, which has only a condition and a block."""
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
class KeepRepeating(Node):
    """A `repeat` with no limit, for as long as any `condition` holds. A `phase` is a step that holds one."""

    condition: Expr | None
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
    """A choice of moves. `may choose` has the further option `decline`. A choice made `together` is everybody's."""

    chance: bool
    options: tuple[Option, ...]
    otherwise: "Body | None"
    secret: bool = False
    together: bool = False


@node
class TakeAction(Node):
    otherwise: "Body | None" = None


@node
class MoveCard(Node):
    verb: Literal["discard", "retire", "turn up"]
    card: Expr
    deck: Name


@node
class Remember(Node):
    verb: Literal["remember", "forget"]
    history: Name


@node
class Lay(Node):
    tile: Expr
    column: Expr
    row: Expr
    turn: Expr | None


@node
class Refill(Node):
    deck: Name


@node
class Deal(Node):
    """A deal of `count` cards at random, or of one, which the rest of the block may know as `name`."""

    count: Expr | None
    source: Expr
    target: Expr
    name: Name | None
    on_top: bool
    may_run_out: bool = False
    reshuffle: "Transfer | None" = None
    """What happens first, whenever a card is to be drawn and there is none."""


@node
class Transfer(Node):
    """A transfer of `cards`, or of the whole pile. `shuffle A` has the same pile at both ends."""

    verb: Literal["move", "put", "shuffle", "swap"]
    cards: Expr | None
    source: Expr
    target: Expr


@node
class Insertion(Transfer):
    """A transfer that first has chance settle the whole order of the target. A card is `put` under so many others, or
    with no `depth` under them all. A pile that is shuffled goes on top."""

    verb: Literal["put", "shuffle"]
    depth: Expr | None


@node
class PassRound(Node):
    pile: Name
    receiver: Expr


@node
class Peek(Node):
    count: Expr | None
    pile: Expr


@node
class Show(Node):
    """Shows `value` to `audience`, or to everybody. With no `value`, it shows the wording and every value in it."""

    value: Expr | None
    audience: Expr | None
    wording: Template | None


@node
class Reseat(Node):
    verb: Literal["eliminate", "bring back", "skip"]
    player: Expr


@node
class ReversePlay(Node):
    pass


@node
class NextTurn(Node):
    player: Expr


@node
class Control(Node):
    word: Literal["end the turn", "stop repeating", "stop the event", "do nothing"]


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


PileStatement: TypeAlias = Deal | Transfer | PassRound | Peek
Statement: TypeAlias = (
    Require | Step | Let | Assign | Include | Do | If | For | Repeat | KeepRepeating | As
    | Choice | TakeAction | MoveCard | Refill | NextTurn | Control | Say | Mark
    | PileStatement | Show | Reseat | ReversePlay | Remember | Lay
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
class Entry(Node):
    """What one member of a kind has for one attribute. `where` names its row and column, if it is from a file."""

    value: Expr | Template
    where: str = ""


@node
class Column(Node):
    """What the members of a kind have for one attribute: for each of them, the place of its entry."""

    entries: tuple[Entry, ...]
    places: Sequence[int]


@node
class Lattice(Node):
    """The spaces of a regular board: so many squares or hexes, the corners `of` hexes, or the edges between those.
    Or so many places for tiles on a table with no edge, or points round each of those."""

    form: Literal["squares", "hexes", "corners", "edges", "places", "points"]
    size: tuple[int, ...]
    of: Name | None


@node
class NamesKind(Rule):
    """A kind that lists its members. With a `file`, the members and all that follows them here are filled in when it is
    read. By member, `labels` are as they were typed there, `codes` are other names from there, and `copies` counts its
    rows."""

    members: tuple[Name, ...]
    attributes: tuple[Parameter, ...] = ()
    columns: tuple[Column, ...] = ()
    file: Template | None = None
    sheet: Template | None = None
    labels: Sequence[str] = ()
    codes: Sequence[str] = ()
    copies: Sequence[int] = ()
    lattice: Lattice | None = None
    """With one, the members and their attributes are filled in from it."""
    built_in: tuple[Parameter, ...] = ()
    """The attributes of a place or a point, which have no columns."""

    @property
    def table(self) -> tuple[str, str]:
        return self.file.raw if self.file else "", self.sheet.raw if self.sheet else ""

    @property
    def labelled(self) -> Iterator[tuple[Name, str]]:
        """Each member with its label, which is empty for a member that is written in the rules."""
        return zip(self.members, self.labels or [""] * len(self.members), strict=True)

    def column(self, attribute: Parameter) -> Column:
        return self.columns[self.attributes.index(attribute)]


def has_form(kind: Rule | None, *forms: str) -> bool:
    """Whether the rule is a kind whose lattice has one of these forms."""
    return isinstance(kind, NamesKind) and kind.lattice is not None and kind.lattice.form in forms


def by_label(kind: str, label: str) -> str:
    """What `Card("Jab+")` is a name for. A string can't hold a quotation mark, so those make no difference."""
    return f'{kind}("{" ".join(label.translate(_QUOTES).split())}")'


@node
class Reading(Node):
    """A `read` line, which says how to take the table of a kind. None is left once the tables are in."""

    kind: Name


@node
class ReadColumns(Reading):
    """A `read` line that names columns, each by a heading or a letter. With no `attribute`, they give the names."""

    attribute: Name | None
    columns: tuple[Template | Name, ...]


@node
class ReadWithout(Reading):
    what: Literal["headings", "names"]


@node
class ReadRows(Reading):
    """A `read` line that keeps rows or leaves them out. Each row is given by one of its cells, or by its number."""

    rows: tuple[Template | Number, ...]
    keeps: bool


@node
class ReadCell(Reading):
    """A `read` line that says what a cell means. With no `attribute`, the cell is a name."""

    attribute: Name | None
    cell: str
    value: Expr | Template


@node
class ReadNew(Reading):
    attribute: Name
    grown: Name


def is_text(type: Type) -> bool:
    """Whether an attribute of this type holds words to print."""
    return type.form == "plain" and isinstance(type.values, Name) and type.values.text == "text"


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
class Stock(Node):
    """What a pile starts with: so many `copies` of each of `cards`, which they may call by `name`."""

    copies: Expr
    name: Name | None
    cards: Expr


SeenBy: TypeAlias = Literal["all", "owner", "others", "nobody"]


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
    seen_by: SeenBy = "all"
    stock: Stock | None = None
    shows_top: bool = False
    hides_size: bool = False


@node
class History(Rule):
    """What the `values` were, each time that the rules said `remember`."""

    values: tuple[Expr, ...]
    longest: Expr | None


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
class Event(Procedure):
    """A procedure with no `body` of its own. The rules that answer it run in its place."""


@node
class Answer(Documented):
    """A `when` or `before` rule. It applies if the event's first arguments are, or are among, the `values`."""

    event: Name
    values: tuple[Expr, ...]
    where: Expr | None
    body: Body
    is_early: bool


@node
class Action(Rule):
    option: Option


@node
class Phase(Rule):
    phase: Literal["setup", "turn", "after each turn"]
    body: Body


Playing: TypeAlias = Phase | Action | Procedure | Answer
"""The declarations that hold statements of play."""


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
class TieValue(Node):
    """A tie-break that isn't a scoring line."""

    lowest: bool
    value: Expr
    title: Template | None


@node
class TieBreak(Rule):
    lines: tuple[Name | TieValue, ...]


@node
class LowestWins(Rule):
    pass


@node
class Result(Rule):
    verdict: Literal["everybody wins", "everybody loses", "a player wins", "it is a draw"]
    condition: Expr


@node
class Team(Rule):
    title: Template | None
    members: Expr


@node
class Payoff(Rule):
    value: Expr


Winning: TypeAlias = TieBreak | LowestWins | Result | Team | Payoff
"""The rules that say, with the scoring lines, how a game comes out."""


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
    hexagonal: bool = False


@node
class Background(Node):
    """A colour or a picture file to lie behind a picture, and a `pattern` for its grid."""

    fill: Template | None
    pattern: Name | None


@node
class Border(Node):
    """The sides of a grid that belong to a player."""

    sides: tuple[Name, ...]
    owner: Expr


@node
class Picture(Rule):
    title: Template
    each: tuple[Binder, ...]
    layout: Name | Grid
    body: Body
    scenery: tuple[Background | Border, ...] = ()


@node
class LookLine(Node):
    word: Name
    value: Template | Name
    condition: Expr | None


@node
class Look(Documented):
    """A `show` rule: how the members of a set, or the values of a piece of state, are drawn. Its lines call one
    `each`."""

    each: Name | None
    subject: Expr
    style: str
    lines: tuple[LookLine, ...]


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
    known_in: tuple[Name, ...] = ()
    testing_is_enough: bool = False
    by: Expr | None = None
    keeping: Expr | None = None
    aiming: Aiming | None = None
    measure: tuple[MeasurePart, ...] = ()
    wording: Template | None = None

    def is_known_to_fail_in(self, edition: str) -> bool:
        return self.known_finding or edition in (name.text for name in self.known_in)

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
    by: Expr | None = None
    """Who plays for the goal."""


Declaration: TypeAlias = (
    Prose | Term | Example | Setting | NamesKind | SetKind | RowsKind | OrderingsKind | Board | Deck | State | Note
    | Definition | Procedure | Action | Phase | Ending | Score | Winning | Measure | Ruling | Picture | Strategy
    | Claim | Odds | Announcement | Component | Answer | History | Look
)  # fmt: skip


@node
class Replace(Node):
    replacement: Declaration | Step | Require


@node
class Remove(Documented):
    names: tuple[Name, ...]


Change: TypeAlias = Declaration | Replace | Remove | Reading


@node
class Edition(Rule):
    title: Template | None
    extends: Name | None
    changes: tuple[Change, ...]


TopLevel: TypeAlias = Declaration | Header | Edition | Reading


def root_of(target: Expr) -> Expr:
    """The target without its keys: `me.hand` for `me.hand[slot]`."""
    while isinstance(target, Index):
        target = target.base
    return target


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
