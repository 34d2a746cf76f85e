"""Plays a list of moves, and tells the game in plain words: who moved, the move, and only what it changed."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Literal

from fuzznet_rules.engine.game import Engine, Position, cells_of
from fuzznet_rules.engine.notation import IllegalMove
from fuzznet_rules.engine.records import LocatedRecord
from fuzznet_rules.ir.domains import FLAG, NOBODY, NUMBER, PLAYER
from fuzznet_rules.ir.expressions import Array
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.lower import Lowered
from fuzznet_rules.ir.lowering.declarations import PILES
from fuzznet_rules.ir.program import Program
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.ruleset import RuleSet


@dataclass(frozen=True)
class Step:
    player: int | None
    """None for chance."""
    move: str
    changes: tuple[str, ...]
    after: Position | None
    """None if the rules faulted."""
    ends_turn: bool = False

    @property
    def who(self) -> str:
        return f"seat {self.player}" if self.player else "chance"


@dataclass
class Replay:
    """The game as far as it went. `start` is None if the rules fault before the first move."""

    start: Position | None
    steps: list[Step] = field(default_factory=list)
    problem: IllegalMove | RuleFault | None = None

    @property
    def last(self) -> Position | None:
        return self.steps[-1].after if self.steps else self.start


def cell_names(array: Array, depth: int | None = None) -> list[str]:
    """Each cell as a designer would say it, such as `seat 2's hand[king]`; or each part with `depth` keys."""
    names, axes = [], array.axes[:depth]
    for keys in product(*(axis.values for axis in axes)):
        words = [axis.sort.words(key) for axis, key in zip(axes, keys, strict=True)]
        owner = f"{words.pop(0)}'s " if words and axes[0].sort is PLAYER else ""
        names.append(f"{owner}{array.name}[{', '.join(words)}]" if words else f"{owner}{array.name}")
    return names


def rows(array: Array, cells: Sequence[int]) -> Iterator[tuple[str, dict[str, int]]]:
    """The array cut along its last axis: each row's name, and its values by key."""
    last = array.axes[-1]
    keys = [last.sort.words(key) for key in last.values]
    for number, name in enumerate(cell_names(array, -1)):
        start = array.base + number * len(keys)
        yield name, dict(zip(keys, cells[start : start + len(keys)], strict=True))


def is_set(array: Array) -> bool:
    """Whether it reads best as members. A flag for each player doesn't."""
    return array.domain.sort is FLAG and [axis.sort for axis in array.axes] not in ([], [PLAYER])


def reset_each(moment: Literal["turn", "round"], lowered: Lowered) -> list[Array]:
    names = {state.name.text for state in lowered.edition.all(s.State) if state.reset == moment}
    return [array for array in lowered.program.arrays if array.name in names]


def is_blank(array: Array, cells: Sequence[int]) -> bool:
    return tuple(cells[array.base : array.base + array.size]) == array.initial


def _changes_in(array: Array, before: Sequence[int], after: Sequence[int]) -> Iterator[str]:
    words, cells = array.domain.sort.words, slice(array.base, array.base + array.size)
    if not is_set(array) and array.domain is not PILES:
        for name, old, new in zip(cell_names(array), before[cells], after[cells], strict=True):
            if old != new:
                obvious = array.domain.sort is FLAG or (old == NOBODY and array.domain.sort is not NUMBER)
                yield f"{name} is {words(new)}" + ("" if obvious else f" (was {words(old)})")
        return
    for (name, earlier), (_, later) in zip(rows(array, before), rows(array, after), strict=True):
        for value in reversed(array.domain.values):
            if moved := ", ".join(key for key in later if earlier[key] != later[key] == value):
                verb = "gains" if value else "loses"
                yield f"{name} {verb} {moved}" if is_set(array) else f"{name}: {moved} now {words(value)}"


def changes(
    program: Program, before: Sequence[int], after: Sequence[int], unsaid: Container[Array] = ()
) -> tuple[str, ...]:
    told: list[str] = []
    for array in program.arrays:
        cells = slice(array.base, array.base + array.size)
        if array.role == "state" and array not in unsaid and before[cells] != after[cells]:
            told += _changes_in(array, before, after)
    if (ending := after[program.ending.base]) != before[program.ending.base]:
        told.append(f"the end is triggered: {program.endings[ending - 1].title}")
    return tuple(told)


def replay(engine: Engine, moves: Iterable[str], start: Position | None = None) -> Replay:
    game = Replay(start)
    by_turn, by_round = reset_each("turn", engine.lowered), reset_each("round", engine.lowered)
    try:
        position = game.start = start or engine.start()
        for text in moves:
            move = engine.spelling(position, text)
            game.steps.append(Step(position.player, move, (), None))
            after, rested = engine.advance(position, move)
            cells = cells_of(after)
            resets = by_turn + by_round * (cells[engine.program.to_move.base] == 1) if rested else []
            changed = changes(
                engine.program, cells_of(position), cells, [one for one in resets if is_blank(one, cells)]
            )
            game.steps[-1] = Step(position.player, move, changed, after, rested)
            position = after
    except (IllegalMove, RuleFault) as problem:
        game.problem = problem
    return game


def engine_for(rules: RuleSet, located: LocatedRecord) -> Engine:
    """The engine that a record asks for. What is wrong with a header is reported on its line."""
    record = located.record
    by_folded = {name.casefold(): name for name in rules.editions}
    edition = record.edition if record.edition in (None, *rules.editions) else None
    edition = edition or (record.edition and by_folded.get(record.edition.casefold(), record.edition))
    try:
        return Engine(Lowered(rules, variant(rules, edition, record.players, record.settings)))
    except RulesError as problem:
        first = problem.diagnostics[0]
        header = {"unknown-edition": "edition", "player-count": "players", "bad-setting": "set"}.get(first.code)
        if header not in located.headers:
            raise
        raise RulesError(replace(first, span=located.headers[header])) from None
