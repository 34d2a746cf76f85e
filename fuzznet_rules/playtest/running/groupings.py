"""Sorts games into groups, by a measure, by a move that was made, or by a formula."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from fuzznet_rules.ir.moves import kind_of
from fuzznet_rules.ir.program import Measure, Program
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Source
from fuzznet_rules.lowering import CompiledGame
from fuzznet_rules.playtest.running.tally import IN_GROUPS, Column, GroupKey, Tally


def formulas_among(rules: RuleSet, edition: Edition, asked: Iterable[str]) -> tuple[s.Measure, ...]:
    """The formulas in `asked`: whatever isn't the name of a measure or a move. Raises `RulesError`."""
    others = (text for text in asked if not isinstance(edition.rules.get(text), s.Measure))
    return tuple(
        rules.typed_measure(edition, Source("--by", text)) for text in others if text not in rules.analysis.moves
    )


@dataclass(frozen=True)
class Grouping:
    """One way of sorting games into groups. With no `parts`, `name` is a move's."""

    name: str
    parts: tuple[tuple[Column, Measure], ...]

    def label(self, program: Program, key: GroupKey) -> str:
        if not self.parts:
            return f"{f'seat {key.part}' if key.part else 'chance'}: {program.notation(key.value)}"
        measure = self.parts[key.part][1]
        title = self.name if self.parts[key.part][0].topic == "asked" else measure.title
        return f"{title}: {measure.sort.words(key.value)}"


PAYOFFS = Grouping("", ())
"""A grouping that makes no groups, but has each game looked at, so that its payoffs are counted with its line-up."""


def groupings(compiled: CompiledGame, asked: Iterable[str]) -> list[Grouping]:
    measures = [(Column("measure", at), one) for at, one in enumerate(compiled.program.measures)]
    measures += [(Column("asked", at), one) for at, one in enumerate(compiled.asked)]
    return [Grouping(name, tuple(part for part in measures if part[1].name == name)) for name in asked]


def count_in_groups(
    tally: Tally,
    program: Program,
    wanted: Sequence[Grouping],
    lineup: int,
    figures: Mapping[Column, int],
    made: Iterable[tuple[int, int]],
) -> None:
    """Counts one finished game in its groups. Its `figures` may lack some. `made` holds seats and moves."""
    paid = [figures.get(Column("payoff", 0, seat)) for seat in range(1, program.players + 1)]
    if None not in paid:
        tally.payoffs[lineup, tuple(one or 0 for one in paid)] += 1
    for key in _keys(program, wanted, figures, set(made)):
        tally.groups[key][Column("result", lineup)][figures[Column("result")]] += 1
        for column in (one for one in figures if one.topic in IN_GROUPS):
            tally.groups[key][column][figures[column]] += 1


def _keys(
    program: Program, wanted: Sequence[Grouping], figures: Mapping[Column, int], made: set[tuple[int, int]]
) -> Iterator[GroupKey]:
    for number, grouping in enumerate(wanted):
        for at, (column, _) in enumerate(grouping.parts):
            if column in figures:
                yield GroupKey(number, at, figures[column])
        for seat, move in () if grouping.parts else made:
            if kind_of(program.move_kinds, move).name == grouping.name:
                yield GroupKey(number, seat, move)
