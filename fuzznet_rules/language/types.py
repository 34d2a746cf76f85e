"""The checker's types. Whether a number fits its range is settled later, by intervals, the engine and proofs."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias


@dataclass(frozen=True)
class One:
    """A single value. For names, `members` are those it can be; for a row, `members` holds the name of its kind."""

    family: Literal["flag", "number", "player", "name", "row", "text", "none"]
    members: frozenset[str] = frozenset()
    optional: bool = False
    kind: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Set:
    item: "One | Unknown"


@dataclass(frozen=True)
class Table:
    key: "One | Unknown"
    value: "Type"


@dataclass(frozen=True)
class Deck:
    card: "One | Unknown"


@dataclass(frozen=True)
class Unknown:
    """The type that fits everywhere: what `{}` holds, and the type of a mistake that has been reported already."""


Type: TypeAlias = One | Set | Table | Deck | Unknown
FLAG = One("flag")
NUMBER = One("number")
PLAYER = One("player")
TEXT = One("text")
NONE = One("none", optional=True)
UNKNOWN = Unknown()


def join(first: Type, second: Type) -> Type | None:
    """The type that covers both, if there is one."""
    match first, second:
        case Unknown(), _:
            return second
        case _, Unknown():
            return first
        case One(), One() if NONE in (first, second):
            other = second if first == NONE else first
            return None if other in (FLAG, NUMBER, TEXT) else One(other.family, other.members, True, other.kind)
        case One(), One() if first.family == second.family and (
            first.family != "row" or first.members == second.members
        ):
            members = first.members | second.members
            kind = next((one.kind for one in (first, second) if one.members == members), None)
            return One(first.family, members, first.optional or second.optional, kind)
        case Set(), Set():
            item = join(first.item, second.item)
            return Set(item) if isinstance(item, One | Unknown) else None
        case Table(), Table():
            key, value = join(first.key, second.key), join(first.value, second.value)
            return Table(key, value) if isinstance(key, One | Unknown) and value else None
        case _:
            return None


def overlaps(first: Type, second: Type) -> bool:
    """Whether some value can have both types."""
    match first, second:
        case One(), One() if NONE in (first, second):
            return first.optional and second.optional
        case One("name"), One("name"):
            return bool(first.members & second.members)
        case Set(), Set():
            return overlaps(first.item, second.item)
        case _:
            return join(first, second) is not None


def describe(type: Type) -> str:
    match type:
        case One("none"):
            return "`none`"
        case One():
            return _one(type) + (" or `none`" if type.optional else "")
        case Set(Unknown()):
            return "a set"
        case Set():
            return f"a set, each member {describe(type.item)}"
        case Table():
            return f"a table with {describe(type.value)} for each key"
        case Deck():
            return "a deck"
        case Unknown():
            return "a value"


def _one(type: One) -> str:
    if type.family == "flag":
        return "`true` or `false`"
    if type.family == "text":
        return "words in quotes"
    if type.family in ("number", "player"):
        return f"a {type.family}"
    if kind := type.kind or (type.family == "row" and min(type.members)):
        return f"{'an' if kind[0] in 'AEIOUaeiou' else 'a'} {kind}"
    names = [f"`{member}`" for member in sorted(type.members)]
    return names[0] if len(names) == 1 else f"one of {', '.join(names[:4])}{', ...' if len(names) > 4 else ''}"
