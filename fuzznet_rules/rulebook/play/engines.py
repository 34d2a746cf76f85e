"""Compiles each variant for the browser, as a script that holds its WebAssembly and all that is needed to show it."""

import json
import os
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, astuple
from functools import partial
from itertools import product

from fuzznet_rules.backends.protocol import Register, ints
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.scenarios import example_names, given_cells
from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.pictures import BoardLayout
from fuzznet_rules.ir.statements import Guard, Option
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.phrases import spoken
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import CompiledGame, compile_game
from fuzznet_rules.playtest.opponents import opponent_move
from fuzznet_rules.playtest.tree_search import plant
from fuzznet_rules.rulebook.drawing import Drawing
from fuzznet_rules.rulebook.layouts import Board
from fuzznet_rules.rulebook.library import Library
from fuzznet_rules.rulebook.outline import RuleAddresses
from fuzznet_rules.rulebook.play.page import MOST_SIMULATIONS, engine_address
from fuzznet_rules.rulebook.play.tables import Blanks, Json, Sorts
from fuzznet_rules.rulebook.play.targets import targets
from fuzznet_rules.verify.workers import run_tasks
from fuzznet_rules.view.scenes import SOLID, axes
from fuzznet_rules.view.sentences import is_draw
from fuzznet_rules.view.state_words import FEW_VALUES

_MOST_NODES = 1 << 18
"""Few enough for a phone's memory."""


class _EngineWriter:
    def __init__(self, compiled: CompiledGame, address_of: Callable[[Span], str | None]) -> None:
        from fuzznet_rules.backends.llvm.wasm import WasmBackend

        self._playable, self._address_of = Playable(compiled), address_of
        self._program, self._narration, self._view = compiled.program, compiled.narration, self._playable.view
        self._backend, self._sorts = WasmBackend(compiled.program), Sorts(compiled.program.players)
        self._drawings = [Drawing(scene) for scene in self._view.scenes if scene.is_live]
        self._refusals: list[Json] = []

    def _survey(self, blanks: Blanks) -> int:
        return self._backend.add_survey(blanks.values)

    def _explain(self, guard: Guard) -> tuple[int, Sequence[Expr]]:
        reason = tuple(spoken(part).replace("`", "") if isinstance(part, str) else part for part in guard.reason)
        text = self._sorts.text(reason, blanks := Blanks())
        self._refusals.append({"text": text, "rule": self._address_of(guard.span)})
        return len(self._refusals), blanks.values

    def _offer(self, option: Option) -> Json:
        found = targets(option, self._drawings)
        return {
            "kind": self._program.move_kinds.index(option.kind),
            "names": [spoken(param.var.name) for param in option.params],
            "isDraw": is_draw(option),
            "rule": self._address_of(option.span),
            "targets": [
                [{key: value for key, value in asdict(one).items() if value is not None} for one in own]
                for own in found
            ],
        }

    def _moves(self) -> Json:
        offers: dict[str, int] = {}
        pauses = [
            [offers.setdefault(json.dumps(self._offer(option)), len(offers)) for option in pause.choice.options]
            for pause in self._playable.machine.flow.pauses
        ]
        kinds = [
            {
                "name": kind.name,
                "words": spoken(kind.name),
                "base": kind.base,
                "count": kind.count,
                "slots": [{**self._sorts.domain(slot.domain), "isSubset": slot.subset} for slot in kind.slots],
            }
            for kind in self._program.move_kinds
        ]
        return {"kinds": kinds, "offers": [*map(json.loads, offers)], "pauses": [[], *pauses]}

    def _picture(self, drawing: Drawing) -> Json:
        scene, frame, layout, blanks = drawing.scene, drawing.frame, drawing.picture.layout, Blanks()
        marks = [
            {
                "shape": mark.shape,
                "isSolid": mark.shape in SOLID,
                "shown": blanks(mark.shown),
                "at": [*map(blanks, mark.at)],
                "label": self._sorts.text(
                    tuple(spoken(one) if isinstance(one, str) else one for one in mark.label), blanks
                ),
                "owner": blanks(mark.owner),
                "meaning": spoken(mark.meaning),
            }
            for mark in scene.layered
        ]
        if isinstance(layout, BoardLayout):
            lines = product(scene.names, repeat=2) if len(scene.names) <= FEW_VALUES else layout.wires
            known = (tuple(at.low for at in mark.at) for mark in scene.layered if not any(at.reads for at in mark.at))
            places = [*((space,) for space in scene.names), *layout.wires, *lines, *known]
            places = [at for at in places if all(space in scene.names for space in at)]
        else:
            places = list(product(*(axis.values for axis in axes(layout))))
        spots = {
            ",".join(map(str, at)): {
                "box": [round(number, 2) for number in astuple(frame.spot(at))],
                "words": scene.place_words(at),
                **({"name": scene.names[at[0]]} if isinstance(frame, Board) and len(at) == 1 else {}),
                **({"path": frame.wire(*at).path} if isinstance(frame, Board) and len(at) == 2 else {}),
            }
            for at in dict.fromkeys(places)
        }
        return {
            "title": scene.title,
            "layout": scene.layout_words(),
            "seat": drawing.picture.seat,
            "isShared": scene.is_shared,
            "showsDice": scene.shows_dice,
            "width": frame.width,
            "svg": drawing.svg([]),
            "key": drawing.key(scene.every_sort_of_mark()),
            "spots": spots,
            "marks": marks,
            "survey": self._survey(blanks),
        }

    def _state(self) -> Iterator[Json]:
        for words in self._view.state_words:
            array = words.array
            is_drawn = any(array in drawing.scene.arrays for drawing in self._drawings)
            yield {
                "base": array.base,
                "initial": array.initial,
                "shape": array.shape,
                "reset": array.reset,
                "values": self._sorts.domain(array.domain),
                "labels": words.labels,
                "members": words.members,
                "isListed": array.shape == "deck" or not is_drawn,
            }

    def _standing(self) -> Json:
        """A line that can't be worked out yet counts as 0."""
        blanks, program = Blanks(), self._program
        lines = [
            {
                "title": spoken(line.title),
                "points": [blanks(build.choose(build.succeeds(one), one, build.FALSE)) for one in line.points],
            }
            for line in program.score_lines
        ]
        outcomes = [[blanks(applies), self._sorts.text(text, blanks)] for applies, text in self._view.outcomes]
        endings = [ending.title for ending in program.endings]
        return {"lines": lines, "outcomes": outcomes, "endings": endings, "survey": self._survey(blanks)}

    def data(self, starts: Mapping[str, s.Example]) -> Json:
        backend, program, log = self._backend, self._program, self._narration.log
        shown = {
            **self._moves(),
            "pictures": [*map(self._picture, self._drawings)],
            "state": list(self._state()),
            "fewValues": FEW_VALUES,
            "standing": self._standing(),
            "sayings": [
                {
                    "text": self._sorts.text(one.text, Blanks(one.values)),
                    "count": len(one.values),
                    "isMove": one.is_move,
                }
                for one in self._narration.sayings
            ],
            "log": log and {"length": log.length.base, "entries": log.entries.base},
            "dice": [[array.base, kept.base, array.size] for array, kept in self._narration.dice],
            "starts": {name: given_cells(self._playable, one.scenario.given or ()) for name, one in starts.items()},
        }
        tree = plant(backend, MOST_SIMULATIONS, _MOST_NODES)
        image = backend.image(
            self._explain, opponent_move, tree, backend.arena(1), backend.move_buffer(), 0, 0, 0, 0, ints(1)
        )
        machine = {
            "code": b64encode(image.code).decode(),
            "stack": image.stack,
            "size": image.size,
            "functions": image.functions,
            "mostValues": image.most_values,
            "words": [[at, f"{word:d}"] for at, word in image.words.items()],  # A JavaScript number has only 53 bits.
            "places": {**image.places, **{one.name.lower(): image.places["backend"] + 8 * one for one in Register}},
            "cellBytes": backend.layout.cell_bytes,
            "cells": backend.layout.stride,
            "faults": [
                f"{site.span.file.replace(os.sep, '/').rpartition('/')[2]}, line {site.span.line}: "
                + (site.message.replace("{value}", "this one isn't") if site.cards else site.message)
                for site in image.sites
            ],
        }
        cells = {"over": program.over.base, "toMove": program.to_move.base, "ending": program.ending.base}
        return {
            "machine": machine,
            "players": program.players,
            **cells,
            **shown,
            "refusals": self._refusals,
            "sorts": self._sorts.written,
        }


def engine_data(
    compiled: CompiledGame,
    starts: Mapping[str, s.Example] | None = None,
    address_of: Callable[[Span], str | None] = lambda _: None,
) -> Json:
    """For a game that is narrated, and compiled for `playtest`. `address_of` finds a rule in the book."""
    return _EngineWriter(compiled, address_of).data(starts or {})


def _script(variant: Variant, starts: Sequence[str], addresses: RuleAddresses, rules: RuleSet) -> bytes:
    compiled = compile_game(rules, variant, "playtest", narrated=True)
    examples = {name: example for example, name in example_names(rules).items() if name in starts}
    data = json.dumps(engine_data(compiled, examples, addresses.find), separators=(",", ":"))
    return f"window.loadedEngine = {data};".encode()


def engine_scripts(library: Library, jobs: int | None = 0) -> dict[str, bytes]:
    """By path. A page that is opened from a folder can load a script, and nothing else."""
    tasks = [
        partial(
            _script, variant, list(starts), library.outlines[library.rules.edition(variant.edition)].rule_addresses()
        )
        for variant, starts in (library.play_links.starts.items() if library.play_links else ())
    ]
    done = run_tasks(library.rules, tasks, jobs if tasks[1:] else 0)
    return {engine_address(number): script for number, script in done}
