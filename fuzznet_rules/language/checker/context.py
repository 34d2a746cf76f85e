"""What the checker knows: the names in scope, and what it has found so far."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language import types as t
from fuzznet_rules.language.diagnostics import Diagnostic, did_you_mean
from fuzznet_rules.language.phrases import listed
from fuzznet_rules.language.source import Span

MOST_SUGGESTIONS = 200
Need: TypeAlias = Literal["last turn", "note", "choice", "end the turn", "next turn", "action", "show"]
"""Something that only some places allow: the words about the last turn, a note, or one of these statements."""


@dataclass
class Analysis:
    """What the checker has found, shared by all editions. Where they differ, the first edition's answer stands."""

    diagnostics: list[Diagnostic] = field(default_factory=list)
    references: dict[s.Name, s.Name] = field(default_factory=dict)
    """From each use of a name to where it is declared."""
    types: dict[s.Name, t.Type] = field(default_factory=dict)
    """The type of each name that stands for a value, where it is declared and where it is used."""
    fixed_texts: dict[str, list[s.Template]] = field(default_factory=dict)
    """By edition: the prose and titles, whose values must be known before the game starts."""
    used: set[s.Name] = field(default_factory=set)
    """The declared names that any edition uses. `changed` holds those of the state that it assigns."""
    changed: set[s.Name] = field(default_factory=set)
    lets: set[s.Name] = field(default_factory=set)
    """The names given by `let` statements."""
    moves: dict[str, set[str]] = field(default_factory=dict)
    """The name of each move, with the locals that are in scope wherever it is offered."""
    tables: list[str] = field(default_factory=list)
    """For each table, a sentence on what was made of it."""

    def report(self, code: str, message: str, span: Span, help: str | None = None) -> t.Unknown:
        self.diagnostics.append(Diagnostic(code, message, span, help))
        return t.UNKNOWN

    def unknown(self, what: str, name: s.Name, candidates: Iterable[str], help: str | None = None) -> t.Unknown:
        if help is None and len(self.diagnostics) < MOST_SUGGESTIONS:
            names = sorted(candidates)
            choice = f"it can be {listed([f'`{one}`' for one in names], 'or')}" if 0 < len(names) <= 8 else None
            help = did_you_mean(name.text, names) or choice
        return self.report("unknown-name", f"there is no {what} called `{name.text}`", name.span, help)

    def link(self, use: s.Name, declared: s.Name) -> None:
        self.references.setdefault(use, declared)
        self.used.add(declared)


@dataclass(frozen=True)
class Surroundings:
    """Where the checker stands. `needs` collects what the declaration in hand asks of the place where it is used."""

    locals: Mapping[str, tuple[s.Name, t.Type]] = field(default_factory=dict)
    needs: dict[Need, Span] = field(default_factory=dict)
    in_loop: bool = False
    in_answer: bool = False
    picture: s.Picture | None = None

    def with_local(self, name: s.Name, type: t.Type) -> "Surroundings":
        return replace(self, locals={**self.locals, name.text: (name, type)})


@dataclass(frozen=True)
class Signature:
    """What a declaration offers those who use it. `parameters` is None for a plain value."""

    type: t.Type
    parameters: tuple[t.Type, ...] | None = None
    needs: frozenset[Need] = frozenset()
    fields: Mapping[str, tuple[s.Name, t.Type]] = field(default_factory=dict)
    """For a kind of rows, its parts."""
    ordering: t.Table | None = None
    """For a kind of orderings, how one is indexed."""
    depth: int = 0
    """How deeply the declaration is nested, with all that it uses put in line."""
