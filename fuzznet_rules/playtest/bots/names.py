"""The bots, by name: `random`, `mcts`, `learner`, the rules' strategies, and `mcts+` a strategy."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fuzznet_rules.ir.variant import TunedStrategy, parse_assignments
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import RulesError, did_you_mean, error
from fuzznet_rules.language.editions import Edition

NO_STRATEGY, LEARNT = -1, -2
LEARNER = "learner"
MOST_EFFORT = 10_000
SIMULATIONS = 200
MOST_SIMULATIONS = 10_000_000


@dataclass(frozen=True)
class Bot:
    """How a bot plays. With simulations it searches. With neither them nor a strategy it is random, like chance."""

    simulations: int = 0
    strategy: int = NO_STRATEGY
    """The place of the bot's strategy among the program's, or `LEARNT`."""


@dataclass(frozen=True)
class Schooling:
    """How the learner is to learn. With no `effort`, it has as much as there is time for."""

    effort: float | None = None
    seed: int = 1


def _schooling(text: str, edition: Edition) -> Schooling | None:
    """How this bot learns, if it is the learner. A strategy of the same name takes its place."""
    head, *details = (part.replace(" ", "") for part in text.split(":"))
    if head != LEARNER or isinstance(edition.rules.get(LEARNER), s.Strategy):
        return None
    efforts = [float(one) for one in details if re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,30})?", one)]
    seeds = [int(one[5:]) for one in details if re.fullmatch("seed=[0-9]{1,18}", one)]
    if efforts[1:] or seeds[1:] or len(efforts + seeds) < len(details):
        raise _unreadable(text, "write learner, with any of :EFFORT and :seed=N after it")
    if efforts and not 0.001 <= efforts[0] <= MOST_EFFORT:
        raise error("bad-bot", f"`{text}` needs an effort from 0.001 to {MOST_EFFORT:,}", help="the usual one is 100")
    return Schooling(efforts[0] if efforts else None, seeds[0] if seeds else 1)


def schooling_among(names: Iterable[str], edition: Edition) -> Schooling | None:
    """How the learner learns, if it is among these bots."""
    found = {one for name in names if (one := _schooling(name, edition))}
    if len(found) > 1:
        raise error("bad-bot", "only one learner can take part", help="it can have several seats")
    return next(iter(found), None)


def is_built_in(name: str) -> bool:
    return name in ("random", "mcts")


def by_seat(names: Sequence[str], players: int) -> tuple[str, ...]:
    """The bot's name for each seat, from one name for each or one for them all."""
    if len(names) not in (1, players):
        raise error(
            "bad-bot", f"{len(names)} bots can't fill {players} seats", help="name one for each, or one for all"
        )
    return tuple(names) * (players // len(names))


def read_bots(names: Sequence[str], edition: Edition) -> tuple[dict[str, Bot], tuple[TunedStrategy, ...]]:
    """Each bot, and the strategies that must be compiled for them."""
    learners = {name: Bot(0, LEARNT) for name in names if _schooling(name, edition)}
    read = {name: _read(name, edition) for name in names if name not in learners}
    strategies = tuple(dict.fromkeys(tuned for _, tuned in read.values() if tuned))
    places = {tuned: at for at, tuned in enumerate(strategies)}
    bots = {name: Bot(count, places[one] if one else NO_STRATEGY) for name, (count, one) in read.items()}
    return bots | learners, strategies


def _read(text: str, edition: Edition) -> tuple[int, TunedStrategy | None]:
    strategies = {one.name.text: one for one in edition.all(s.Strategy)}
    head, *details = (part.strip() for part in text.split(":"))
    first, is_guided, guide = (part.strip() for part in head.partition("+"))
    if is_guided and first != "mcts":
        raise _unreadable(text, "only `mcts` can be joined to a strategy, as in mcts+NAME")
    if is_built_in(first) and first in strategies:
        raise error("bad-bot", f"`{first}` is the name of a built-in bot", strategies[first].name.span, "rename this")
    name = guide if is_guided else None if is_built_in(first) else first
    if name is not None and name not in strategies:
        known = [*([] if is_guided else ["random", "mcts", LEARNER]), *strategies]
        what, choice = ("strategy", "strategies") if is_guided else ("bot", "bots")
        advice = did_you_mean(name, known) or f"the {choice} are: {', '.join(known) or 'none'}"
        raise error("bad-bot", f"there is no {what} called `{name}`", help=advice)
    counts, settings = [one for one in details if "=" not in one], [one for one in details if "=" in one]
    if settings and name is None:
        raise _unreadable(text, "only a strategy has settings")
    if counts and first != "mcts":
        raise _unreadable(text, "a strategy's setting is written NAME:SETTING=VALUE")
    if counts and (
        counts[1:] or not re.fullmatch("[0-9]{1,9}", counts[0]) or not 0 < int(counts[0]) <= MOST_SIMULATIONS
    ):
        raise error("bad-bot", f"`{text}` needs from 1 to {MOST_SIMULATIONS:,} simulations", help=f"try {head}:1000")
    simulations = int(counts[0]) if counts else SIMULATIONS * (first == "mcts")
    asked = tuple(sorted((setting, str(value)) for setting, value in parse_assignments(settings).items()))
    return simulations, None if name is None else TunedStrategy(name, asked)


def _unreadable(text: str, advice: str) -> RulesError:
    return error("bad-bot", f"can't read the bot `{text}`", help=advice)
