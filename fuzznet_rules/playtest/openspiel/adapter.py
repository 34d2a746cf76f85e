"""The game and its states, which are registered with OpenSpiel on import.

An action is a move's number. A game with secrets is one of imperfect information, in which a seat's information state
is its history.
"""

import os
import re
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote_to_bytes

import pyspiel

from fuzznet_rules.game.hidden.resampling import NoGuess, Resampler
from fuzznet_rules.game.positions import Playable, Position, cells_of
from fuzznet_rules.ir.variant import parse_assignments, variant
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.ruleset import MOST_PLAYERS, RuleSet
from fuzznet_rules.language.source import Source
from fuzznet_rules.lowering import compile_game
from fuzznet_rules.playtest.openspiel.information_states import Recollection
from fuzznet_rules.playtest.openspiel.observations import Audience
from fuzznet_rules.playtest.openspiel.observers import OpenObserver, SecretObserver, history_rows, seat_of, witness_of
from fuzznet_rules.playtest.returns import Returns
from fuzznet_rules.playtest.running.experiment import checked_rules, shared_rules

PARAMETERS: dict[str, Any] = {"rules": "spec", "edition": "", "players": 0, "settings": "", "move_limit": 100_000}
"""The game's parameters. OpenSpiel keeps `=` and `,` for itself, so settings read `name:value;name:value`."""
MOST_ACTIONS = 2**31 - 1
_UTILITY_KINDS = {"zero sum": "ZERO_SUM", "identical": "IDENTICAL", "general": "GENERAL_SUM"}
_QUOTED = "quoted:"
_playables: dict[object, Playable] = {}
"""The engines by identity. OpenSpiel copies and pickles all that a state holds, so it holds only that identity."""
_returns, _resampler = cache(Returns), cache(Resampler)


@lru_cache(maxsize=16)
def _playable_for(rules: RuleSet, edition: str, players: int, settings: str) -> Playable:
    """The compiled game, which is cached because OpenSpiel loads the game anew each time that it restores a state."""
    asked = parse_assignments([pair.replace(":", "=") for pair in settings.split(";") if pair])
    return Playable(compile_game(rules, variant(rules, edition or None, players or None, asked)))


def _actions(playable: Playable) -> int:
    if (actions := sum(kind.count for kind in playable.program.move_kinds)) > MOST_ACTIONS:
        options = (option for pause in playable.machine.flow.pauses for option in pause.choice.options)
        largest = max(options, key=lambda option: option.kind.count)
        message = f"this game has {actions:,} different moves, and OpenSpiel can number only {MOST_ACTIONS:,}"
        advice = f"`{largest.kind.name}` has {largest.kind.count:,}; have its cards or arguments chosen one at a time"
        raise error("too-large", message, largest.span, advice)
    return actions


def _game_type(*, chance: bool, secrets: bool, history_tensor: bool, utility: str) -> Any:
    kinds = pyspiel.GameType
    return kinds(
        short_name="fuzznet",
        long_name="A game in the fuzznet rule language",
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC if chance else kinds.ChanceMode.DETERMINISTIC,
        information=kinds.Information.IMPERFECT_INFORMATION if secrets else kinds.Information.PERFECT_INFORMATION,
        utility=getattr(kinds.Utility, _UTILITY_KINDS[utility]),
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=MOST_PLAYERS,
        min_num_players=1,
        provides_information_state_string=True,
        provides_information_state_tensor=history_tensor,
        provides_observation_string=True,
        provides_observation_tensor=True,
        provides_factored_observation_string=secrets,
        parameter_specification=PARAMETERS,
        default_loadable=False,
    )


def _quoted(path: str) -> str:
    """The path, quoted if need be. In a game's name, OpenSpiel would split `My game (v2)` and take `2026` as a
    number."""
    if re.search(r"[(),=\n]|^([-+.\d]+|[Tt]rue|[Ff]alse)$", path) and not path.startswith(_QUOTED):
        return _QUOTED + quote(os.fsencode(path))
    return path


def _unquoted(name: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(name.removeprefix(_QUOTED))) if name.startswith(_QUOTED) else name)


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    """A rule set as an OpenSpiel game. A pickle carries the rules' text as `sources`, so it needs no files."""

    def __init__(self, parameters: Mapping[str, Any] | None = None, sources: tuple[Source, ...] = ()) -> None:
        self._parameters = dict(parameters or {})
        if "rules" in self._parameters:
            self._parameters["rules"] = _quoted(os.fspath(self._parameters["rules"]))
        given = PARAMETERS | self._parameters
        rules = checked_rules(sources) if sources else shared_rules(_unquoted(given["rules"]))
        playable = _playable_for(rules, given["edition"], given["players"], given["settings"])
        self.playable = _playables.setdefault(playable.identity, playable)
        self.move_limit: int = given["move_limit"]
        program, actions, returns = playable.program, _actions(playable), _returns(self.playable)
        chance = any(pause.choice.actor.low <= 0 for pause in playable.machine.flow.pauses)
        facts = pyspiel.GameInfo(
            num_distinct_actions=actions,
            max_chance_outcomes=actions if chance else 0,
            num_players=program.players,
            min_utility=returns.bounds[0],
            max_utility=returns.bounds[1],
            utility_sum=0.0 if returns.kind == "zero sum" else None,
            max_game_length=self.move_limit,
        )
        secrets, has_tensor = bool(program.secrets), history_rows(self.playable, self.move_limit) is not None
        game_type = _game_type(chance=chance, secrets=secrets, history_tensor=has_tensor, utility=returns.kind)
        super().__init__(game_type, facts, self._parameters)

    def __reduce__(self) -> tuple[Any, ...]:
        return SpielGame, (self._parameters, self.playable.compiled.rules.sources)

    def new_initial_state(self) -> "SpielState":
        return SpielState(self)

    def max_chance_nodes_in_history(self) -> int:
        return self.move_limit if self.max_chance_outcomes() else 0

    def make_py_observer(self, kind: Any = None, parameters: Any = None) -> OpenObserver | SecretObserver:
        """An observer of that kind. With no type of observation, OpenSpiel's C++ passes the parameters first."""
        if not isinstance(kind, pyspiel.IIGObservationType):
            kind, parameters = pyspiel.IIGObservationType(perfect_recall=False), parameters or kind
        if parameters:
            raise ValueError("observations take no parameters")
        if self.playable.program.secrets:
            return SecretObserver(self.playable, kind, self.move_limit)
        return OpenObserver(self.playable, kind)


class SpielState(pyspiel.State):  # type: ignore[misc]
    """An OpenSpiel state. A game that reaches the move limit ends with nothing paid."""

    def __init__(self, game: SpielGame) -> None:
        super().__init__(game)
        self._identity, self._moves_left = game.playable.identity, game.move_limit
        self._recalled: dict[Audience, Recollection] = {}
        self._settle(game.playable.start())

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.get_game(), self.serialize())

    def __deepcopy__(self, memo: object) -> Any:
        return self.clone()

    def _settle(self, position: Position) -> None:
        self.cells = cells_of(position)
        self._legal = tuple(sorted(self._playable().machine.moves(self.cells))) if self._moves_left > 0 else ()
        self._seat = position.player

    def _playable(self) -> Playable:
        return _playables[self._identity]

    def _position(self) -> Position:
        return Position(self._playable(), self.cells, self._legal)

    def is_terminal(self) -> bool:
        return not self._legal

    def current_player(self) -> int:
        if self.is_terminal():
            return int(pyspiel.PlayerId.TERMINAL)
        return self._seat - 1 if self._seat else int(pyspiel.PlayerId.CHANCE)

    def _legal_actions(self, player: int) -> list[int]:
        return list(self._legal)

    def chance_outcomes(self) -> list[tuple[int, float]]:
        weights = [self._playable().machine.weight(self.cells, move) for move in self._legal]
        total = sum(weights)
        return [(move, weight / total) for move, weight in zip(self._legal, weights, strict=True)]

    def _apply_action(self, action: int) -> None:
        if action not in self._legal:
            raise ValueError(f"action {action} is not legal here")
        position, _ = self._playable().advance(self._position(), action)
        self._moves_left -= 1
        self._settle(position)

    def _action_to_string(self, player: int, action: int) -> str:
        return self._playable().notation(action)

    def returns(self) -> list[float]:
        playable = self._playable()
        if not playable.machine.is_over(self.cells):
            return [0.0] * playable.program.players
        return _returns(playable).at_the_end(self.cells)

    def recalled_by(self, audience: Audience) -> str:
        """The audience's history, which is worked out only when it is asked for, and then from where it was left."""
        witness = witness_of(self._playable(), audience)
        earlier = self._recalled.get(audience) or witness.at_the_start()
        self._recalled[audience] = witness.after(earlier, self.history()[earlier.moves :])
        return self._recalled[audience].text

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> Any:
        """A state that the player can't tell from this one. It depends only on what they saw and on the sampler."""
        program = self._playable().program
        seat = seat_of(player, program.players)
        if not program.secrets:
            return self.clone()
        try:
            moves = _resampler(program).draw(self.history(), seat, int(sampler() * 2**53))
        except NoGuess:
            raise pyspiel.SpielError(f"no game was found that fits all that player {player} has seen") from None
        state = self.get_game().new_initial_state()
        for move in moves:
            state.apply_action(move)
        return state

    def __str__(self) -> str:
        return self._playable().view.observation(self.cells)


def _restored(game: SpielGame, state: str) -> Any:
    return game.deserialize_state(state)


pyspiel.register_game(_game_type(chance=True, secrets=True, history_tensor=False, utility="general"), SpielGame)
