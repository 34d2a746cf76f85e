"""Plays a list of moves, and tells the game in plain words: who moved, the move, and only what it changed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from fuzznet_rules.engine.game import Engine, Position, cells_of
from fuzznet_rules.engine.notation import IllegalMove
from fuzznet_rules.engine.records import LocatedRecord
from fuzznet_rules.ir.domains import FLAG, PLAYER
from fuzznet_rules.ir.expressions import Array
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.lower import Lowered
from fuzznet_rules.ir.program import Program
from fuzznet_rules.ir.variant import variant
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


def cell_names(array: Array) -> list[str]:
    """Each cell as a designer would say it, such as `seat 2's hand[king]`."""
    names = []
    for keys in product(*(axis.values for axis in array.axes)):
        words = [axis.sort.words(key) for axis, key in zip(array.axes, keys, strict=True)]
        owner = f"{words.pop(0)}'s " if words and array.axes[0].sort is PLAYER else ""
        names.append(f"{owner}{array.name}[{', '.join(words)}]" if words else f"{owner}{array.name}")
    return names


def changes(program: Program, before: Sequence[int], after: Sequence[int]) -> tuple[str, ...]:
    told = []
    for array in program.arrays:
        cells = slice(array.base, array.base + array.size)
        if array.role != "state" or before[cells] == after[cells]:
            continue
        words = array.domain.sort.words
        for name, old, new in zip(cell_names(array), before[cells], after[cells], strict=True):
            if old != new:
                was = "" if array.domain.sort is FLAG else f" (was {words(old)})"
                told.append(f"{name} is {words(new)}{was}")
    if (ending := after[program.ending.base]) != before[program.ending.base]:
        told.append(f"the end is triggered: {program.endings[ending - 1].title}")
    return tuple(told)


def replay(engine: Engine, moves: Iterable[str], start: Position | None = None) -> Replay:
    game = Replay(start)
    try:
        position = game.start = start or engine.start()
        for text in moves:
            move = engine.spelling(position, text)
            game.steps.append(Step(position.player, move, (), None))
            after = position.play(move)
            changed = changes(engine.program, cells_of(position), cells_of(after))
            game.steps[-1] = replace(game.steps[-1], changes=changed, after=after)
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
