"""Compiles each variant for the browser, as a script that holds its WebAssembly and all that is needed to show it."""

import json
import os
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from fuzznet_rules.backends.protocol import Register, ints
from fuzznet_rules.game.hidden.seat_history import MOST_MOVES
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.scenarios import example_names, given_cells
from fuzznet_rules.ir.expressions import Expr, Site
from fuzznet_rules.ir.narration import Saying
from fuzznet_rules.ir.statements import Guard
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.phrases import spoken
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import CompiledGame, compile_game
from fuzznet_rules.playtest.bots.blind_search import blind_room
from fuzznet_rules.playtest.bots.opponents import blind_opponent_move, opponent_move
from fuzznet_rules.playtest.bots.tree_search import plant
from fuzznet_rules.rulebook.drawing.art_shelf import ArtShelf
from fuzznet_rules.rulebook.drawing.kit import kit
from fuzznet_rules.rulebook.drawing.svg import Easel
from fuzznet_rules.rulebook.pages.library import Library
from fuzznet_rules.rulebook.pages.outline import RuleAddresses
from fuzznet_rules.rulebook.play.page import MOST_SIMULATIONS, engine_address
from fuzznet_rules.verify.workers import run_tasks
from fuzznet_rules.view.stencils import Json
from fuzznet_rules.view.table.offers import Offers

_MOST_NODES = 1 << 18
"""The most nodes in a bot's tree: few enough for a phone's memory."""


def _runs(words: Mapping[int, int]) -> Json:
    """The words as runs, each an address, a word and a count. The word is text, since JavaScript has only 53 bits."""
    runs: list[list[int]] = []
    for at, word in sorted(words.items()):
        if runs and runs[-1][1] == word and runs[-1][0] + 8 * runs[-1][2] == at:
            runs[-1][2] += 1
        else:
            runs.append([at, word, 1])
    return [[at, f"{word:d}", count] for at, word, count in runs]


def _fault_words(site: Site) -> str:
    message = site.message.replace("{value}", "this one isn't") if site.cards else site.message
    return f"{site.span.file.replace(os.sep, '/').rpartition('/')[2]}, line {site.span.line}: {message}"


class _EngineWriter:
    def __init__(self, compiled: CompiledGame, address_of: Callable[[Span], str | None], art: ArtShelf) -> None:
        from fuzznet_rules.backends.llvm.wasm import WasmBackend

        self._playable, self._address_of, self._easel = Playable(compiled), address_of, Easel(compiled, art)
        self._program, self._narration, self._table = compiled.program, compiled.narration, self._playable.table
        self._backend = WasmBackend(compiled.program)
        self._refusals: list[Json] = []

    def _explain(self, guard: Guard) -> tuple[int, Sequence[Expr]]:
        reason = tuple(spoken(part).replace("`", "") if isinstance(part, str) else part for part in guard.reason)
        text = (own := self._table.stencils.with_values()).addressed(reason)
        self._refusals.append({"text": text, "rule": self._address_of(guard.span)})
        return len(self._refusals), own.safe_values

    def _saying(self, saying: Saying) -> Json:
        return {"words": self._table.saying(saying), "count": len(saying.values), "isMove": saying.is_move}

    def data(self, starts: Mapping[str, s.Example]) -> Json:
        backend, program, log, table = self._backend, self._program, self._narration.log, self._table
        survey = backend.add_survey(
            table.values
        )  # First, so that the table's faces are numbered as they are elsewhere.
        shown = {
            **Offers(table, self._address_of).data([pause.choice for pause in self._playable.machine.flow.pauses]),
            "survey": survey,
            "veil": program.secrets and program.secrets.veil.base,
            "hasPiles": bool(program.piles),
            "sayings": [*map(self._saying, self._narration.sayings)],
            "log": log and {"length": log.length.base, "entries": log.entries.base},
            "starts": {name: given_cells(self._playable, one.scenario.given or ()) for name, one in starts.items()},
        }
        tree = plant(backend, MOST_SIMULATIONS, _MOST_NODES)
        arguments = tree, backend.arena(1), backend.move_buffer(), 0, 0, 0, 0, ints(1)
        if program.secrets:
            blind = blind_room(backend, MOST_SIMULATIONS)
            image = backend.image(self._explain, blind_opponent_move, *arguments, blind, ints(MOST_MOVES), 0)
        else:
            image = backend.image(self._explain, opponent_move, *arguments)
        faults: dict[str, int] = {}
        machine = {
            "code": b64encode(image.code).decode(),
            "stack": image.stack,
            "size": image.size,
            "functions": image.functions,
            "mostValues": image.most_values,
            "mostMoves": MOST_MOVES * bool(program.secrets),
            "words": _runs(image.words),
            "places": {**image.places, **{one.name.lower(): image.places["backend"] + 8 * one for one in Register}},
            "cellBytes": backend.layout.cell_bytes,
            "cells": backend.layout.stride,
            "sites": [faults.setdefault(_fault_words(site), len(faults)) for site in image.sites],
            "faults": list(faults),
        }
        return {
            "machine": machine,
            "over": program.over.base,
            **shown,
            "refusals": self._refusals,
            "kit": kit(table, self._easel),
        }


def engine_data(
    compiled: CompiledGame,
    starts: Mapping[str, s.Example] | None = None,
    address_of: Callable[[Span], str | None] = lambda _: None,
    art: ArtShelf | None = None,
) -> Json:
    """The browser's data for a narrated game, compiled for `playtest`. `address_of` finds a rule in the book."""
    return _EngineWriter(compiled, address_of, art or ArtShelf()).data(starts or {})


def engine_files(
    address: str, variant: Variant, starts: Sequence[str], addresses: RuleAddresses, rules: RuleSet
) -> dict[str, bytes]:
    compiled, art = compile_game(rules, variant, "playtest", narrated=True), ArtShelf()
    examples = {name: example for example, name in example_names(rules).items() if name in starts}
    data = json.dumps(engine_data(compiled, examples, addresses.find, art), separators=(",", ":"))
    return {address: f"window.loadedEngine = JSON.parse({json.dumps(data)});".encode(), **art.files()}


def engine_scripts(library: Library, jobs: int | None = 0) -> dict[str, bytes]:
    """Each variant's script and its art, by path. A page that is opened from a folder can load scripts and pictures,
    and nothing else."""
    tasks = [
        partial(
            engine_files,
            engine_address(at),
            variant,
            list(starts),
            library.outlines[library.rules.edition(variant.edition)].rule_addresses(),
        )
        for at, (variant, starts) in enumerate(library.play_links.starts.items() if library.play_links else ())
    ]
    return {
        name: data
        for _, files in run_tasks(library.rules, tasks, jobs if tasks[1:] else 0)
        for name, data in files.items()
    }
