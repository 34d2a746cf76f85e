"""Compiles each variant for the browser, as a script that holds its WebAssembly and all that is needed to show it."""

import json
import os
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, astuple
from functools import partial
from itertools import product

from fuzznet_rules.backends.protocol import Register, ints
from fuzznet_rules.game.hidden.seat_history import MOST_MOVES
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.scenarios import example_names, given_cells
from fuzznet_rules.ir.expressions import Expr, Site
from fuzznet_rules.ir.narration import Saying
from fuzznet_rules.ir.pictures import FEW_TILES, BoardLayout, TableLayout
from fuzznet_rules.ir.piles import Pile
from fuzznet_rules.ir.statements import Guard, Option
from fuzznet_rules.ir.texts import with_spaces
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.phrases import spoken
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import CompiledGame, compile_game
from fuzznet_rules.playtest.bots.blind_search import blind_room
from fuzznet_rules.playtest.bots.opponents import blind_opponent_move, opponent_move
from fuzznet_rules.playtest.bots.tree_search import plant
from fuzznet_rules.rulebook.drawing.layouts import Board
from fuzznet_rules.rulebook.drawing.listing import is_on_show
from fuzznet_rules.rulebook.drawing.svg import Drawing
from fuzznet_rules.rulebook.drawing.tile_table import SIDE, TileTable
from fuzznet_rules.rulebook.pages.library import Library
from fuzznet_rules.rulebook.pages.outline import RuleAddresses
from fuzznet_rules.rulebook.play.page import MOST_SIMULATIONS, engine_address
from fuzznet_rules.rulebook.play.state import mask, seating, seers, standing, state, watchers
from fuzznet_rules.rulebook.play.tables import Blanks, Json, Sorts
from fuzznet_rules.rulebook.play.targets import targets
from fuzznet_rules.verify.workers import run_tasks
from fuzznet_rules.view.pictures.scenes import SOLID, TURNS, axes
from fuzznet_rules.view.words.sentences import is_draw
from fuzznet_rules.view.words.state import FEW_VALUES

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
        found, piles = targets(option, self._drawings), {pile.loose.name for pile in self._program.piles}
        return {
            "kind": self._program.move_kinds.index(option.kind),
            "names": [spoken(param.name) for param in option.params],
            "open": sorted(option.open_arguments),
            "fromPile": [bool(param.sources) and param.sources[0].strip(".") in piles for param in option.params],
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
                "isBlind": self._program.is_blind(kind),
                "count": kind.count,
                "slots": [
                    {**self._sorts.domain(slot.domain), "isSubset": slot.subset, "picks": slot.picks}
                    for slot in kind.slots
                ],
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
                "label": self._sorts.text(with_spaces(mark.label), blanks),
                "owner": blanks(mark.owner),
                "meaning": mark.meaning,
                **({"seen": blanks(seers(mark.seen))} if mark.seen else {}),
            }
            for mark in scene.layered
        ]
        if isinstance(layout, BoardLayout):
            lines = product(scene.names, repeat=2) if len(scene.names) <= FEW_VALUES else layout.wires
            known = (tuple(at.low for at in mark.at) for mark in scene.layered if not any(at.reads for at in mark.at))
            places = [*((space,) for space in scene.names), *layout.wires, *lines, *known]
            places = [at for at in places if all(space in scene.names for space in at)]
        elif isinstance(layout, TableLayout):
            places = [(0, 0, point) for point in range(layout.points + 1)]
        else:
            places = [*product(*(axis.values for axis in axes(layout))), *((space,) for space in scene.names)]
        is_endless, origin = (
            isinstance(layout, TableLayout),
            scene.place_words((0, 0, 0)) if isinstance(layout, TableLayout) else "",
        )
        spots = {
            ",".join(map(str, at[2:] if is_endless else at)): {
                "box": [round(number, 2) for number in astuple(frame.spot(at))],
                "words": scene.place_words(at).removeprefix(origin),
                **({"name": scene.names[at[0]]} if isinstance(frame, Board) and len(at) == 1 else {}),
                **({"path": path} if (path := frame.path(at)) else {}),
                **({"isSmall": True} if scene.is_hexagonal and len(at) == 1 else {}),
            }
            for at in dict.fromkeys(places)
        }
        return {
            "title": scene.title,
            "layout": scene.layout_words(),
            "seat": drawing.picture.seat,
            "isShared": scene.is_shared,
            "onShow": mask(is_on_show(scene, seat) for seat in watchers(self._program)),
            "isHexagonal": scene.is_hexagonal,
            "slides": any(scene.closes_up),
            "showsDice": scene.shows_dice,
            "width": frame.width,
            "svg": drawing.svg([]),
            "key": drawing.key(scene.every_sort_of_mark()),
            "spots": spots,
            **(
                {"table": _table(frame, layout, self._program.piles)}
                if isinstance(frame, TileTable) and isinstance(layout, TableLayout)
                else {}
            ),
            "marks": marks,
            "survey": self._survey(blanks),
        }

    def _saying(self, saying: Saying) -> Json:
        blanks = Blanks(saying.values)
        heard = {} if saying.heard is None else {"heard": blanks(saying.heard)}
        return {
            "text": self._sorts.text(saying.text, blanks),
            "count": len(saying.values),
            "isMove": saying.is_move,
        } | heard

    def data(self, starts: Mapping[str, s.Example]) -> Json:
        backend, program, log = self._backend, self._program, self._narration.log
        shown = {
            **self._moves(),
            "pictures": [*map(self._picture, self._drawings)],
            "state": list(state(self._playable, self._sorts)),
            "standing": standing(self._playable, self._sorts, blanks := Blanks()) | {"survey": self._survey(blanks)},
            "seating": seating(program),
            "veil": program.secrets and program.secrets.veil.base,
            "hasPiles": bool(program.piles),
            "sayings": [*map(self._saying, self._narration.sayings)],
            "log": log and {"length": log.length.base, "entries": log.entries.base},
            "dice": [array.base for array in self._playable.view.dice],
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
    """The browser's data for a narrated game, compiled for `playtest`. `address_of` finds a rule in the book."""
    return _EngineWriter(compiled, address_of).data(starts or {})


def _script(variant: Variant, starts: Sequence[str], addresses: RuleAddresses, rules: RuleSet) -> bytes:
    compiled = compile_game(rules, variant, "playtest", narrated=True)
    examples = {name: example for example, name in example_names(rules).items() if name in starts}
    data = json.dumps(engine_data(compiled, examples, addresses.find), separators=(",", ":"))
    return f"window.loadedEngine = {data};".encode()


def engine_scripts(library: Library, jobs: int | None = 0) -> dict[str, bytes]:
    """Each variant's script, by path. A page that is opened from a folder can load a script, and nothing else."""
    tasks = [
        partial(
            _script, variant, list(starts), library.outlines[library.rules.edition(variant.edition)].rule_addresses()
        )
        for variant, starts in (library.play_links.starts.items() if library.play_links else ())
    ]
    done = run_tasks(library.rules, tasks, jobs if tasks[1:] else 0)
    return {engine_address(number): script for number, script in done}


def _table(frame: TileTable, layout: TableLayout, piles: Sequence[Pile]) -> Json:
    return {
        "side": SIDE,
        "turns": TURNS,
        "faces": {tile: frame.face(tile) for tile in layout.tiles.values},
        "named": {layout.tiles.sort.spoken(tile): tile for tile in layout.tiles.values},
        "piles": [pile.loose.base for pile in piles if layout.can_draw(pile.cards)],
        "few": FEW_TILES,
    }
