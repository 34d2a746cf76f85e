"""The table of a kind whose members have attributes."""

from itertools import groupby

from markupsafe import Markup

from fuzznet_rules.ir.constants import Constant, Single, constant_words
from fuzznet_rules.ir.domains import Domain
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.files.art import PICTURE_SUFFIXES
from fuzznet_rules.language.phrases import sentence_case, spoken
from fuzznet_rules.lowering import CompiledGame
from fuzznet_rules.rulebook.templating import render

_ACROSS, _SHORT = 7, 4


def has_attributes(node: s.Node) -> bool:
    """Those of a regular board only say how it is laid out, which a picture does better."""
    return isinstance(node, s.NamesKind) and bool(node.attributes) and not node.lattice


def _cell(value: Constant) -> str:
    if not isinstance(value, dict):
        return constant_words(value)
    runs = (list(run) for _, run in groupby(map(constant_words, value.values())))
    return ", ".join(f"{run[0]} \u00d7{len(run)}" if run[2:] else ", ".join(run) for run in runs)


def attribute_rows(compiled: CompiledGame, kind: s.NamesKind) -> list[list[str]]:
    """The headings, and then a row for each member. Where a `show` gives the cards their text, it is what they say.
    Otherwise it is their attributes."""
    members = compiled.queries.constant(kind.name)
    assert isinstance(members, Domain)
    faces = [compiled.queries.faces.written(Single(one, members.sort)) for one in members.values]
    if all(faces) and any(
        line.word.text == "text"
        for look in compiled.edition.all(s.Look)
        if look.subject.span.text == kind.name.text
        for line in look.lines
    ):
        said = [
            [face.name, ", ".join(one.value for one in face.corners), face.caption, face.text] for face in faces if face
        ]
        columns = [
            column
            for column in zip([sentence_case(spoken(kind.name.text)), "Corner", "Type", "Text"], *said, strict=True)
            if any(column[1:])
        ]
        return [*map(list, zip(*columns, strict=True))]
    names = [one.name for one in kind.attributes]
    rows = [[sentence_case(spoken(one.text)) for one in (kind.name, *names)]]
    for member, label in kind.labelled:
        values = (compiled.queries.constant(s.Field(kind.span, member, name)) for name in names)
        rows.append([label or sentence_case(spoken(member.text)), *map(_cell, values)])
    return rows


def _without_pictures(rows: list[list[str]]) -> list[list[str]]:
    """A column of the names of picture files is not for players."""
    names, *columns = zip(*rows, strict=True)
    are_files = ({cell.lower().endswith(PICTURE_SUFFIXES) for cell in one[1:] if cell} == {True} for one in columns)
    kept = (one for one, is_files in zip(columns, are_files, strict=True) if not is_files)
    return [*map(list, zip(names, *kept, strict=True))]


def attribute_table(versions: dict[str, list[list[str]]]) -> Markup:
    """A kind's tables, each with words for when it applies. One short attribute runs across the page, not down it.
    A column that is mostly 0 has blanks there."""
    tables = []
    for when, whole in versions.items():
        every = _without_pictures(whole)
        sparse = [bool(at) and 2 * one.count("0") >= len(one) for at, one in enumerate(zip(*every, strict=True))]
        rows = [["" if sparse[at] and cell == "0" else cell for at, cell in enumerate(row)] for row in every]
        heads, *members = rows
        is_across = len(heads) == 2 and all(len(value) <= _SHORT for _, value in members)
        runs = [[heads, *members[at : at + _ACROSS]] for at in range(0, len(members), _ACROSS)]
        tables.append((when, [[*map(list, zip(*run, strict=True))] for run in runs] if is_across else [rows]))
    return render("attributes", versions=tables)
