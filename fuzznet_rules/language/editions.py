"""Works out which declarations are in force in each edition."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

from fuzznet_rules.language import builtins
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import Diagnostic, did_you_mean

N = TypeVar("N", bound=s.Node)
DEFAULT_EDITION = "standard"


@dataclass(frozen=True, eq=False)
class Edition:
    """An edition's declarations, in rulebook order. A replacement stands where the rule it replaces stood."""

    name: str
    syntax: s.Edition | None
    parent: "Edition | None"
    declarations: tuple[s.Declaration, ...]

    @property
    def title(self) -> str:
        return self.syntax.title.raw if self.syntax and self.syntax.title else self.name

    @cached_property
    def rules(self) -> dict[str, s.Rule]:
        return {rule.name.text: rule for rule in reversed(self.all(s.Rule))}

    @cached_property
    def members(self) -> dict[str, tuple[s.Name, s.NamesKind]]:
        """Each member and its kind, by each way that the rules can refer to it: name, code, or kind with label."""
        found: dict[str, tuple[s.Name, s.NamesKind]] = {}
        for kind in self.all(s.NamesKind):
            found |= {code: (name, kind) for name, code in zip(kind.members, kind.codes, strict=False) if code}
            found |= {s.by_label(kind.name.text, label or name.text): (name, kind) for name, label in kind.labelled}
        return found | {name.text: (name, kind) for kind in self.all(s.NamesKind) for name in kind.members}

    @cached_property
    def labels(self) -> dict[str, str]:
        """The labels of the members that come from tables, by name."""
        return {name.text: label for kind in self.all(s.NamesKind) for name, label in kind.labelled if label}

    def all(self, shape: type[N]) -> list[N]:
        if shape not in self._by_shape:
            self._by_shape[shape] = [one for one in self.declarations if isinstance(one, shape)]
        return list(self._by_shape[shape])

    def is_unused(self, name: str) -> bool:
        """Whether the name means nothing outside a rule."""
        return name not in self.rules and name not in builtins.VALUES

    def lineage(self, strategy: s.Strategy) -> list[s.Strategy]:
        """The strategy, the one that it extends, and so on. It stops short of a circle or an unknown name."""
        found = [strategy]
        while (name := found[-1].extends) and isinstance(base := self.rules.get(name.text), s.Strategy):
            if base in found:
                break
            found.append(base)
        return found

    def spaces(self, name: s.Name) -> list[s.NamesKind]:
        """If this names a kind of squares, hexes or places: that kind, and then those that are made from it."""
        kinds = [one for one in self.all(s.NamesKind) if one.lattice]
        found = [one for one in kinds if one.name.text == name.text and s.has_form(one, "squares", "hexes", "places")]
        for source in found:
            found += (
                one for one in kinds if one.lattice and one.lattice.of and one.lattice.of.text == source.name.text
            )
        return found

    def map(self, name: s.Name) -> tuple[s.NamesKind, tuple[s.Parameter, ...]] | None:
        """If this names a kind that makes a map: the kind of its places, and the attributes that join them. Those are a
        place's neighbours, or a route's two ends as one set or as two attributes."""
        kind = self.rules.get(name.text)
        if not isinstance(kind, s.NamesKind) or kind.lattice:
            return None
        for first in kind.attributes:
            alike = [one for one in kind.attributes if one.type.values.span.text == first.type.values.span.text]
            places, ends = (
                self.rules.get(first.type.values.span.text),
                [one for one in alike if one.type.form == "plain"],
            )
            if isinstance(places, s.NamesKind) and not places.lattice:
                if first.type.form == "set":
                    return places, (first,)
                if len(ends) == 2 and places is not kind:
                    return places, tuple(ends)
        return None

    @cached_property
    def table(self) -> s.NamesKind | None:
        """The kind of places on a table with no edge, if there is one."""
        return next((one for one in self.all(s.NamesKind) if s.has_form(one, "places")), None)

    def answers(self, event: s.Event) -> list[s.Answer]:
        """The rules that answer an event, in the order in which they run."""
        return sorted(self._answers.get(event.name.text, ()), key=lambda one: not one.is_early)

    def parts_of(self, procedure: s.Procedure) -> tuple[s.Statement | s.Answer, ...]:
        """What a use of the procedure runs."""
        return tuple(self.answers(procedure)) if isinstance(procedure, s.Event) else procedure.body

    @cached_property
    def _answers(self) -> dict[str, list[s.Answer]]:
        found: dict[str, list[s.Answer]] = {}
        for one in self.all(s.Answer):
            found.setdefault(one.event.text, []).append(one)
        return found

    def statements(self, shape: type[N]) -> list[N]:
        """The statements of this shape in the edition's set-up, turns, actions and procedures."""
        return [one for one in self._statements if isinstance(one, shape)]

    @property
    def changes_seating(self) -> bool:
        """Whether who comes after a player can change."""
        eliminates = any(one.verb != "skip" for one in self.statements(s.Reseat))
        return eliminates or bool(self.statements(s.ReversePlay))

    @cached_property
    def picks_first_player(self) -> bool:
        """Whether set-up can say whose turn is next, or pass over seat 1."""
        waiting: list[s.Node] = [one for one in self.all(s.Phase) if one.phase == "setup"]
        seen = set(waiting)
        while waiting:
            for node in s.descendants(waiting.pop()):
                called = self.rules.get(node.call.name.text) if isinstance(node, s.Do) else None
                if isinstance(node, s.NextTurn | s.Reseat):
                    return True
                if isinstance(called, s.Procedure) and called not in seen:
                    seen.add(called)
                    waiting += self.parts_of(called)
        return False

    @property
    def has_secrets(self) -> bool:
        """Whether a seat can be kept from seeing any state, move or value."""
        hidden = any(state.seen_by != "all" for state in self.all(s.State))
        chosen = any(choice.secret or choice.together for choice in self.statements(s.Choice))
        return hidden or chosen or bool(self.statements(s.Show) or self.statements(s.Peek))

    @cached_property
    def _statements(self) -> list[s.Node]:
        holders = (one for one in self.declarations if isinstance(one, s.Playing))
        return [node for one in holders for node in s.descendants(one) if isinstance(node, s.Statement)]

    @cached_property
    def _by_shape(self) -> dict[type, list[Any]]:
        return {}


def name_of(node: s.Node) -> s.Name | None:
    """The name by which an edition can replace or remove this node."""
    return node.name if isinstance(node, s.Rule | s.Step | s.Require | s.Term) else None


def named_parts(declaration: s.Node) -> list[tuple[s.Name, s.Node]]:
    inner = s.descendants(declaration) if isinstance(declaration, s.Playing) else [declaration]
    return [(name, part) for part in inner if (name := name_of(part))]


def _swap(node: N, old: s.Node, new: s.Node | None) -> N:
    """`node` with `old` replaced or removed. Whatever doesn't contain `old` stays the same object."""
    changes: dict[str, object] = {}
    for field in s.field_names(node):
        before = getattr(node, field)
        after = _swap(before, old, new) if isinstance(before, s.Option) else before
        if isinstance(before, tuple):
            items = (new if item is old else _swap(item, old, new) if _holds_parts(item) else item for item in before)
            after = tuple(item for item in items if item is not None)
        if after != before:
            changes[field] = after
    return replace(node, **changes) if changes else node  # type: ignore[arg-type]


def _holds_parts(item: object) -> bool:
    loops = s.For | s.Repeat | s.KeepRepeating
    return isinstance(item, s.Option | s.Step | s.If | loops | s.As | s.Choice | s.TakeAction)


def _goes_with(declaration: s.Declaration, removed: s.Name) -> bool:
    """Whether this is an answer to that event, or a `show` that mentions that rule. Neither has a name to remove it
    by."""
    if isinstance(declaration, s.Look):
        words = {line.word for line in declaration.lines}
        return any(
            isinstance(one, s.Name) and one.text == removed.text and one not in words
            for one in s.descendants(declaration)
        )
    return isinstance(declaration, s.Answer) and declaration.event.text == removed.text


class Resolver:
    """Works out the editions. `references` links each name in a `replace` or `remove` to what it changes."""

    def __init__(self, top_level: list[s.TopLevel], diagnostics: list[Diagnostic]) -> None:
        self.diagnostics = diagnostics
        self.references: dict[s.Name, s.Name] = {}
        self.editions: dict[str, Edition] = {}
        common = tuple(item for item in top_level if not isinstance(item, s.Header | s.Edition | s.Reading))
        written: dict[str, s.Edition] = {}
        for edition in (item for item in top_level if isinstance(item, s.Edition)):
            if (earlier := written.setdefault(edition.name.text, edition)) is not edition:
                diagnostics.append(named_twice(edition.name, earlier.name))
        for edition in written.values():
            self._resolve(edition, written, common, ())
        self.editions = {name: self.editions[name] for name in written}
        if not written:
            self.editions[DEFAULT_EDITION] = Edition(DEFAULT_EDITION, None, None, common)

    def _resolve(
        self,
        edition: s.Edition,
        written: dict[str, s.Edition],
        common: tuple[s.Declaration, ...],
        path: tuple[s.Edition, ...],
    ) -> Edition:
        name, base, parent = edition.name.text, edition.extends, None
        if name in self.editions:
            return self.editions[name]
        if base and base.text not in written:
            message = f"there is no edition called `{base.text}`"
            self.diagnostics.append(Diagnostic("unknown-edition", message, base.span, did_you_mean(base.text, written)))
        elif base and written[base.text] in (*path, edition):
            self.diagnostics.append(Diagnostic("circular", f"the edition `{name}` extends itself", base.span))
        elif base:
            self.references[base] = written[base.text].name
            parent = self._resolve(written[base.text], written, common, (*path, edition))
        declarations = list(parent.declarations if parent else common)
        orphan = bool(base) and parent is None
        parts = {name.text: (at, part) for at, one in enumerate(declarations) for name, part in named_parts(one)}
        removed: set[int] = set()
        for change in () if orphan else edition.changes:
            if not isinstance(change, s.Remove | s.Replace):
                declarations += [] if isinstance(change, s.Reading) else [change]
                continue
            new = change.replacement if isinstance(change, s.Replace) else None
            for target in change.names if isinstance(change, s.Remove) else self._replaced_name(change):
                if not self._can_change(target, new, parts):
                    continue
                at, old = parts.pop(target.text)
                if isinstance(old, s.Step | s.Require):
                    current = (part for own, part in named_parts(declarations[at]) if own.text == target.text)
                    declarations[at] = _swap(declarations[at], next(current, old), new)
                elif new is None:
                    removed.add(at)
                    removed.update(at for at, one in enumerate(declarations) if _goes_with(one, target))
                else:
                    assert not isinstance(new, s.Step | s.Require)
                    declarations[at] = new
        kept = tuple(declaration for at, declaration in enumerate(declarations) if at not in removed)
        self.editions[name] = Edition(name, edition, parent, kept)
        return self.editions[name]

    def _replaced_name(self, change: s.Replace) -> tuple[s.Name, ...]:
        if name := name_of(change.replacement):
            return (name,)
        message, advice = "only something with a name can be replaced", "write `replace require NAME: ...`"
        self.diagnostics.append(Diagnostic("bad-replacement", message, change.span, advice))
        return ()

    def _can_change(self, target: s.Name, new: s.Node | None, parts: dict[str, tuple[int, s.Node]]) -> bool:
        if target.text not in parts:
            message = f"there is no `{target.text}` to {'replace' if new else 'remove'} in this edition"
            self.diagnostics.append(Diagnostic("unknown-rule", message, target.span, did_you_mean(target.text, parts)))
            return False
        old = parts[target.text][1]
        self.references[target] = original = name_of(old) or target
        if new and type(new) is not type(old) and s.Rule not in set(type(new).__mro__) & set(type(old).__mro__):
            message = f"this is a different sort of rule from the `{target.text}` that it replaces"
            related = ((original.span, "the original is here"),)
            self.diagnostics.append(Diagnostic("bad-replacement", message, target.span, related=related))
            return False
        return True


def named_twice(name: s.Name, earlier: s.Name) -> Diagnostic:
    related = ((earlier.span, "it is first used here"),)
    advice = "rename one of them; in an edition, write `replace` to change a rule"
    return Diagnostic("named-twice", f"the name `{name.text}` is used twice", name.span, advice, related)
