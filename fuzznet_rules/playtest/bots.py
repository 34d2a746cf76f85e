"""The players of simulated games, by name: `random`, `mcts`, and the strategies in the rule files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from fuzznet_rules.backends.protocol import Arena, Backend, Ints
from fuzznet_rules.ir.program import Program
from fuzznet_rules.language.diagnostics import did_you_mean, error

RANDOM, SEARCH, STRATEGY = range(3)
SIMULATIONS = 200
MOST_SIMULATIONS = 10_000_000


@dataclass(frozen=True)
class Bot:
    name: str
    method: int
    detail: int
    """The search's simulations for each move, or the strategy's number."""


def is_built_in(name: str) -> bool:
    return name in ("random", "mcts") or name.startswith("mcts:")


def seat_bots(names: Sequence[str], program: Program) -> tuple[Bot, ...]:
    """One name for each seat, or one for them all."""
    if len(names) not in (1, program.players):
        raise error(
            "bad-bot", f"{len(names)} bots can't fill {program.players} seats", help="name one for each, or one for all"
        )
    return tuple(_bot(name, program.strategies) for name in names) * (program.players // len(names))


def _bot(name: str, strategies: Sequence[str]) -> Bot:
    if name == "random":
        return Bot(name, RANDOM, 0)
    if name == "mcts":
        return Bot(name, SEARCH, SIMULATIONS)
    if name.startswith("mcts:"):
        if not re.fullmatch("[0-9]{1,9}", name[5:]) or not 0 < int(name[5:]) <= MOST_SIMULATIONS:
            raise error("bad-bot", f"`{name}` needs from 1 to {MOST_SIMULATIONS:,} simulations", help="try mcts:1000")
        return Bot(name, SEARCH, int(name[5:]))
    if name in strategies:
        return Bot(name, STRATEGY, strategies.index(name))
    known = ["random", "mcts", *strategies]
    advice = did_you_mean(name, known) or f"the bots are {', '.join(known)}"
    raise error("bad-bot", f"there is no bot called `{name}`", help=advice)


def rated_move(backend: Backend, arena: Arena, moves: Ints, count: int, strategy: int) -> int:
    """The move that the strategy rates highest in slot 0, with ties settled at random. It reorders `moves`."""
    level, best = 0, 0
    for at in range(count):
        rating = backend.rating(arena, 0, moves[at], strategy)
        if level == 0 or rating > best:
            level, best = 0, rating
        if rating == best:
            moves[level] = moves[at]
            level += 1
    return moves[backend.below(level)]
