"""OpenSpiel's observers: a state as a string, and as a tensor whose named pieces are in `dict`."""

from collections.abc import Mapping
from functools import cache
from itertools import accumulate, pairwise
from math import prod
from typing import Protocol

import numpy
import pyspiel

from fuzznet_rules.game.positions import Playable
from fuzznet_rules.playtest.openspiel.information_states import Witness, longest_game
from fuzznet_rules.playtest.openspiel.observations import Audience

MOST_RECALLED = 1 << 17
"""The most numbers in the tensor of a history."""
MOST_EXACT = 1 << 24
"""The largest whole number that a tensor is sure to hold exactly."""
witness_of, _longest_game = cache(Witness), cache(longest_game)


class ObservedState(Protocol):
    cells: tuple[int, ...]

    def history(self) -> list[int]: ...

    def history_str(self) -> str: ...

    def recalled_by(self, audience: Audience) -> str: ...


def seat_of(player: int, players: int) -> int:
    """The seat of an OpenSpiel player. Its numbers for chance and for the end are refused: they must never be taken for
    the onlooker, who sees every secret."""
    if player not in range(players):
        raise pyspiel.SpielError(f"there is no player {player}; they run from 0 to {players - 1}")
    return player + 1


def history_rows(playable: Playable, move_limit: int) -> int | None:
    """How many rows the tensor of a history has. None where there is no such tensor."""
    program = playable.program
    if not program.secrets or sum(kind.count for kind in program.move_kinds) >= MOST_EXACT:
        return None
    rows = 1 + max(0, min(move_limit, _longest_game(playable.machine) or move_limit))
    return rows if rows * witness_of(playable, Audience(True, (1,))).row_length <= MOST_RECALLED else None


class _Tensor:
    def __init__(self, shapes: Mapping[str, tuple[int, ...]]) -> None:
        ends = list(accumulate(map(prod, shapes.values()), initial=0))
        tensor = numpy.zeros(ends[-1], numpy.float32)
        pieces = zip(shapes.items(), pairwise(ends), strict=True)
        self.tensor = tensor if shapes else None
        self.dict = {name: tensor[start:end].reshape(shape) for (name, shape), (start, end) in pieces}


class OpenObserver(_Tensor):
    """The observer for a game without secrets, in which nothing is private and the moves are the whole history."""

    def __init__(self, playable: Playable, kind: pyspiel.IIGObservationType) -> None:
        has_tensor = kind.public_info and not kind.perfect_recall
        super().__init__({"cells": (playable.machine.flow.size,)} if has_tensor else {})
        self._playable, self._is_public, self._recalls = playable, kind.public_info, kind.perfect_recall

    def set_from(self, state: ObservedState, player: int) -> None:
        seat_of(player, self._playable.program.players)
        if self.tensor is not None:
            self.tensor[:] = state.cells

    def string_from(self, state: ObservedState, player: int) -> str:
        seat = seat_of(player, self._playable.program.players)
        if not self._is_public:
            return ""
        return state.history_str() if self._recalls else self._playable.view_of(seat).observation(state.cells)


class SecretObserver(_Tensor):
    """The observer for a game with secrets. Without perfect recall, the tensor has a piece for each seen piece of
    state."""

    def __init__(self, playable: Playable, kind: pyspiel.IIGObservationType, move_limit: int) -> None:
        self._playable, self._recalls, self._is_public = playable, kind.perfect_recall, kind.public_info
        self._private, self._players = kind.private_info, playable.program.players
        witness, shapes = witness_of(playable, self._audience(0)), dict[str, tuple[int, ...]]()
        if not self._recalls:
            for array, places in witness.observation.places.items():
                shapes[f"{array.name} {array.base}" if array.name in shapes else array.name] = (len(places),)
        elif (rows := history_rows(playable, move_limit)) and not self._audience(0).is_empty:
            shapes = {"player": (self._players,), "history": (rows, witness.row_length)}
        super().__init__(shapes)

    def _audience(self, player: int) -> Audience:
        seat, kinds = seat_of(player, self._players), pyspiel.PrivateInfoType
        if self._private == kinds.ALL_PLAYERS:
            return Audience(self._is_public, tuple(range(1, self._players + 1)))
        return Audience(self._is_public, (seat,) if self._private == kinds.SINGLE_PLAYER else ())

    def set_from(self, state: ObservedState, player: int) -> None:
        witness = witness_of(self._playable, audience := self._audience(player))
        if self.tensor is not None and self._recalls:
            self.tensor.fill(0)
            self.dict["player"][[seat - 1 for seat in audience.seats]] = 1
            rows = list(witness.rows(state.history()))
            self.dict["history"][: len(rows)] = rows
        elif self.tensor is not None:
            self.tensor[:] = witness.observation.values(state.cells)

    def string_from(self, state: ObservedState, player: int) -> str:
        if (audience := self._audience(player)).is_empty:
            return ""
        if self._recalls:
            return state.recalled_by(audience)
        if audience.is_public and len(audience.seats) == 1:
            return self._playable.view_of(audience.seats[0]).observation(state.cells)
        return witness_of(self._playable, audience).observation.text(state.cells)
