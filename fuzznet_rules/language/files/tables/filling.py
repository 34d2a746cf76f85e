"""Gives each kind that is read from a table its members and their attributes."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from fuzznet_rules.language import builtins
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, did_you_mean, error
from fuzznet_rules.language.editions import Resolver, named_parts
from fuzznet_rules.language.files.tables.cells import BadCell, Column, Place
from fuzznet_rules.language.files.tables.finding import declared_in
from fuzznet_rules.language.files.tables.grid import key
from fuzznet_rules.language.files.tables.headings import Headings
from fuzznet_rules.language.files.tables.members import Roster
from fuzznet_rules.language.files.tables.mistakes import Mistakes
from fuzznet_rules.language.files.tables.naming import given_names, wished_names
from fuzznet_rules.language.files.tables.wanted import Wanted
from fuzznet_rules.language.phrases import listed
from fuzznet_rules.language.source import Source


class _Table:
    def __init__(
        self, kind: s.NamesKind, readings: list[s.Reading], source: Source, mentioned: Collection[str]
    ) -> None:
        self.readings, self.headings = readings, Headings(kind, readings, source)
        self.mistakes = Mistakes(self.headings)
        self.found = Roster(self.headings, readings, mentioned, self.mistakes)
        self.notes = list(self.found.notes())
        self.wishes = wished_names([one.label for one in self.found.members])


def _unknown(what: str, name: s.Name, known: Collection[str]) -> Diagnostic:
    return Diagnostic(
        "unknown-name", f"there is no {what} called `{name.text}`", name.span, did_you_mean(name.text, known)
    )


class _Filler:
    def __init__(self, top_level: Sequence[s.TopLevel], sources: Sequence[Source]) -> None:
        self._top_level, self._problems = top_level, list[Diagnostic]()
        declared, files = list(declared_in(top_level)), {source.named: source for source in sources}
        self.kinds = {one: one for one in declared if isinstance(one, s.NamesKind)}
        """Each kind as it was written, with what it has become."""
        self._rules: dict[str, list[s.Rule]] = defaultdict(list)
        for rule in (one for one in declared if isinstance(one, s.Rule)):
            self._rules[rule.name.text].append(rule)
        nodes = [node for one in top_level for node in s.descendants(one)]
        mentioned = {one.text for one in nodes if isinstance(one, s.Name)}
        stocks = (one.copies for one in nodes if isinstance(one, s.Stock))
        self._counting = {one.name.text for one in stocks if isinstance(one, s.Field)}
        self._check_readings([one for one in declared if isinstance(one, s.Reading)])
        self._tables: dict[s.NamesKind, _Table] = {}
        for kind, file in ((kind, kind.file) for kind in self.kinds if kind.file):
            try:
                if kind.table not in files:
                    raise error("unreadable-file", "this file can't be read from here", file.span)
                self._tables[kind] = _Table(kind, self._readings_for(kind), files[kind.table], mentioned)
            except RulesError as problem:
                self._problems += problem.diagnostics
        self.notes: list[str] = []

    def _check_readings(self, readings: Sequence[s.Reading]) -> None:
        for reading in readings:
            own = [one for one in self.kinds if one.file and one.name.text == reading.kind.text]
            attributes = {one.name.text for kind in own for one in kind.attributes}
            if not own:
                known = [one.name.text for one in self.kinds if one.file]
                self._problems.append(_unknown("kind from a table", reading.kind, known))
            elif (attribute := getattr(reading, "attribute", None)) and attribute.text not in attributes:
                self._problems.append(_unknown(f"attribute of {reading.kind.text}", attribute, attributes))

    def _readings_for(self, kind: s.NamesKind) -> list[s.Reading]:
        """The kind's `read` lines: those outside any edition, and then those of the edition that declares it."""
        homes = [one for one in self._top_level if isinstance(one, s.Edition) and kind in declared_in([one])]
        lines = (*self._top_level, *declared_in(homes))
        return [one for one in lines if isinstance(one, s.Reading) and one.kind.text == kind.name.text]

    def _taken(self, kind: s.NamesKind, editions: Sequence[Sequence[s.Declaration]]) -> set[str]:
        """The names of all else that shares an edition with the kind."""
        taken: set[str] = set()
        for other in {one for edition in editions if kind in edition for one in edition}:
            taken.update(name.text for name, _ in named_parts(other))
            if isinstance(other, s.NamesKind) and other is not kind:
                taken.update(one.text for one in self.kinds[other].members)
                taken.update(self._tables[other].wishes if other in self._tables else ())
        return taken

    def _wanted(self, attribute: s.Parameter) -> Wanted:
        members: dict[str, dict[str, str]] = defaultdict(dict)
        for kind in self.kinds.values():
            members[kind.name.text] |= {one.text: label or one.text for one, label in kind.labelled}
        return Wanted(attribute.type, self._rules, members)

    def _columns(self, kind: s.NamesKind, table: _Table) -> Iterator[tuple[Place, Column]]:
        for attribute, at in zip(kind.attributes, table.headings.columns, strict=True):
            place, counts = Place(table.headings, attribute, at), attribute.name.text in self._counting
            yield place, Column(place, table.found.rows, self._wanted(attribute), table.readings, counts_copies=counts)

    def fill(self) -> None:
        if self._problems:
            raise RulesError(*self._problems)
        editions = [one.declarations for one in Resolver(list(self._top_level), []).editions.values()]
        for kind, table in self._tables.items():
            members, column = table.found.members, (table.found.names or [0])[0]
            names = given_names(kind.name.text, table.wishes, taken := self._taken(kind, editions))
            taken |= {*names, *builtins.VALUES, *builtins.FUNCTIONS}
            self.kinds[kind] = replace(
                kind,
                members=tuple(s.Name(one.rows[0].span(column), name) for one, name in zip(members, names, strict=True)),
                labels=[one.label for one in members],
                codes=["" if one.code in taken else one.code for one in members],
                copies=[len(one.rows) for one in members],
            )
        for kind, table in self._tables.items():
            for reading in (one for one in table.readings if isinstance(one, s.ReadNew)):
                self._grow(reading, kind, editions)
        for kind, table in self._tables.items():
            self._read_cells(kind, table)
        if problems := [
            *self._problems,
            *(one for table in self._tables.values() for one in table.mistakes.diagnostics()),
        ]:
            raise RulesError(*problems)

    def _grow(self, reading: s.ReadNew, kind: s.NamesKind, editions: Sequence[Sequence[s.Declaration]]) -> None:
        """Adds the words of a column that are no members yet to the kind that the column holds."""
        for place, column in self._columns(kind, self._tables[kind]):
            if place.attribute.name.text != reading.attribute.text:
                continue
            if (
                place.attribute.type.values.span.text != reading.grown.text
                or not self._wanted(place.attribute).can_grow
            ):
                message = f"this should be the kind of `{reading.attribute.text}`, which must be a plain list of names"
                self._problems.append(Diagnostic("wrong-type", message, reading.grown.span))
                continue
            labels = list({key(one): one for one in reversed(list(column.unknown_words()))}.values())[::-1]
            self._tables[kind].notes += [f"new in {reading.grown.text}: {listed(labels)}"] if labels else []
            for written in (one for one in self.kinds if one.name.text == reading.grown.text):
                old = self.kinds[written]
                wishes = wished_names([*(one.text for one in old.members), *labels])[len(old.members) :]
                taken = self._taken(written, editions) | {one.text for one in old.members}
                names = [s.Name(reading.grown.span, name) for name in given_names(old.name.text, wishes, taken)]
                kept = [label for _, label in old.labelled]
                self.kinds[written] = replace(old, members=(*old.members, *names), labels=[*kept, *labels])

    def _read_cells(self, kind: s.NamesKind, table: _Table) -> None:
        columns, notes = list[s.Column](), list(table.notes)
        if not table.found.members and not any(table.mistakes.diagnostics()):
            message = f"this table has no members for {kind.name.text}: {'; '.join(notes[1:])}"
            self._problems.append(Diagnostic("bad-table", message, table.headings.rows[0].span(0)))
        for (_, attribute, at), column in self._columns(kind, table):
            entries, read, places = list[s.Entry](), dict[str, int | BadCell](), list[int]()
            for row in (one.rows[0] for one in table.found.members):
                if (cell := row.cell(at)) not in read:
                    try:
                        entries.append(
                            s.Entry(span := row.span(at), column.value(cell, span), table.mistakes.where(row, at))
                        )
                        read[cell] = len(entries) - 1
                    except BadCell as problem:
                        read[cell] = problem
                if isinstance(found := read[cell], BadCell):
                    table.mistakes.add(row, at, found.message, found.advice)
                else:
                    places.append(found)
            columns.append(s.Column(attribute.span, tuple(entries), places))
            notes += [f"{table.headings.column_words(at)} is in `{column.unit.unit}`"] if column.unit else []
        self.kinds[kind] = replace(self.kinds[kind], columns=tuple(columns))
        file, sheet = kind.table
        where = f"{file}, sheet {sheet}" if sheet else file
        self.notes.append(f"{where}: {'; '.join(notes)}.")


def _without_readings(top_level: Sequence[s.TopLevel]) -> list[s.TopLevel]:
    def edition(one: s.Edition) -> s.Edition:
        changes = tuple(change for change in one.changes if not isinstance(change, s.Reading))
        return one if changes == one.changes else replace(one, changes=changes)

    return [edition(one) if isinstance(one, s.Edition) else one for one in top_level if not isinstance(one, s.Reading)]


def fill_in(top_level: Sequence[s.TopLevel], sources: Sequence[Source]) -> tuple[list[s.TopLevel], list[str]]:
    """The rules with their tables in and no `read` line left, and what was made of each table. Raises `RulesError`."""
    if not any(
        isinstance(one, s.Reading) or (isinstance(one, s.NamesKind) and one.file) for one in declared_in(top_level)
    ):
        return list(top_level), []
    filler = _Filler(top_level, sources)
    filler.fill()
    filled: dict[s.Node, s.NamesKind] = {old: new for old, new in filler.kinds.items() if new is not old}

    def changed(change: s.Change) -> s.Change:
        if isinstance(change, s.Replace) and change.replacement in filled:
            return replace(change, replacement=filled[change.replacement])
        return filled.get(change, change)

    return [
        replace(one, changes=tuple(map(changed, one.changes))) if isinstance(one, s.Edition) else filled.get(one, one)
        for one in _without_readings(top_level)
    ], filler.notes
