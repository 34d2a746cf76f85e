"""Opens a record against the rules, plays it, and checks what it says about who moved."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

from fuzznet_rules.game.notation import IllegalMove, fold
from fuzznet_rules.game.positions import Playable, Position, cells_of
from fuzznet_rules.game.records.gaps import fill_in, has_gaps
from fuzznet_rules.game.records.inference import Explainer, Explanation
from fuzznet_rules.game.records.moves import entries
from fuzznet_rules.game.records.notices import GameNotice
from fuzznet_rules.game.records.reader import FROM_EXAMPLE, RecordReader
from fuzznet_rules.game.records.record import LocatedRecord
from fuzznet_rules.game.records.vocabulary import Vocabulary
from fuzznet_rules.game.replay import Replay, replay
from fuzznet_rules.game.scenarios import example_names, given_cells
from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir.variant import SettingValue, Variant, variant
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, did_you_mean, error
from fuzznet_rules.language.files.reading import page_breaks
from fuzznet_rules.language.phrases import hyphenated
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Source, Span
from fuzznet_rules.lowering import compile_game


@dataclass(frozen=True)
class RecordedGame:
    playable: Playable
    located: LocatedRecord
    game: Replay
    warnings: list[Diagnostic]
    refusal: Diagnostic | None
    """The game's illegal move, in its place in the record."""
    explanation: Explanation | None = None
    """The way through a record that leaves out outcomes of chance."""
    names: Mapping[int, str] = field(default_factory=dict)
    """What the record calls the person in each seat."""
    notices: Sequence[GameNotice] = ()
    """The notices, placed among the game's steps, of which the record may have left some out."""


def open_record(
    rules: RuleSet,
    source: Source,
    edition: str | None = None,
    players: int | None = None,
    settings: Mapping[str, SettingValue] | None = None,
    compile_for: Callable[[Variant], Playable] | None = None,
    explainer_for: Callable[[Playable], Explainer] | None = None,
) -> RecordedGame:
    """Reads a record and plays it. `edition`, `players` and `settings` override the record's headers. With an
    explainer, chance can be left out."""
    names = {fold(name) for name in rules.analysis.moves}
    reader = RecordReader(source, Vocabulary(), names)
    reader.read_headers()
    top = LocatedRecord.of(reader)
    given = (("edition", edition), ("players", players), ("set", settings or None))
    asked = {name: value for name, value in given if value is not None}
    update = {name: asked[name] for name in asked.keys() - {"set"}}
    record = top.record.model_copy(update={**update, "settings": {**top.record.settings, **(settings or {})}})
    headers = {name: span for name, span in top.headers.items() if name not in asked}
    playable = playable_for(rules, replace(top, record=record, headers=headers), compile_for)

    vocabulary = Vocabulary(playable.program.move_kinds)
    reader = RecordReader(source, vocabulary, names, fold(rules.title))
    reader.read()
    located = LocatedRecord.of(reader)
    game = replay(playable, located.record.moves, given_start(playable, located))
    written, explanation, people = [True] * len(located.entries), None, dict[int, str]()
    if explainer_for and game.start and has_gaps(playable, located.entries, game):
        filled = fill_in(playable, located.entries, game.start, explainer_for(playable), is_given=bool(located.example))
        game, written, explanation = filled.game, filled.written, filled.explanation
    doubts = _check_movers(playable, located, game, written, people)
    warnings = [*page_breaks(source), *reader.warnings, *_numbering(located), *doubts]
    warnings += [] if located.entries or located.notices else [_nothing_read(source, vocabulary)]
    refusal = None
    if isinstance(problem := game.problem, IllegalMove):
        may_be_note = not vocabulary.is_move(problem.move) and not (game.steps and problem.span)
        advice = "if this is a title or a note, start it with `#`" if may_be_note else None
        related = ((problem.span, "this is the rule"),) if problem.span else ()
        refusal = Diagnostic(
            "illegal-move", str(problem), located.place(sum(written[: len(game.steps)])), advice, related
        )
    places = [*compress(range(len(game.steps)), written), len(game.steps)]
    notices = [replace(one, after=places[min(one.after, len(places) - 1)]) for one in located.notices]
    return RecordedGame(playable, located, game, warnings, refusal, explanation, people, notices)


def given_start(playable: Playable, located: LocatedRecord) -> Position | None:
    """The given position that the record starts from, or None for a game that starts with set-up."""
    if located.example is None:
        return None
    compiled, span = playable.compiled, located.headers[FROM_EXAMPLE]
    examples = {name: example for example, name in example_names(compiled.rules).items()}
    if not (example := examples.get(hyphenated(located.example))):
        message = f"no example with a given position is called `{located.example}`"
        raise error("bad-record", message, span, did_you_mean(located.example, examples))
    only_given = replace(example.scenario, edition=None, settings=(), events=())
    if not compiled.rules.makes_sense_in(compiled.edition, replace(example, scenario=only_given, prose=None)):
        raise error("bad-record", f"that example's position can't be set up in `{compiled.edition.name}`", span)
    return playable.position(Stepper(playable.machine, given_cells(playable, only_given.given or ())))


def _warning(message: str, span: Span, advice: str | None = None) -> Diagnostic:
    return Diagnostic("bad-record", message, span, advice, severity="warning")


def _nothing_read(source: Source, vocabulary: Vocabulary) -> Diagnostic:
    message, start = "no moves were read from this record", 0
    for line in source.text.split("\n"):
        if any(vocabulary.is_move(one.move) for one in entries(line.partition("#")[2][:200].strip(), vocabulary)):
            advice = "`#` starts a comment; number a move like `1.` instead"
            return _warning(message, Span(source, start + line.index("#"), start + len(line)), advice)
        start += len(line) + 1
    return _warning(message, Span(source, 0, 0))


def _numbering(located: LocatedRecord) -> Iterator[Diagnostic]:
    """Warns of a gap in the numbering. People number moves, turns or rounds, so only a number that is too high for any
    of these shows one."""
    last = 0
    for index, entry in enumerate(located.entries):
        if entry.number is not None and entry.number > last + 1:
            message = f"this move is numbered {entry.number}, but there is no number {entry.number - 1} before it"
            yield _warning(message, located.rows[index], "a move may be missing")
            return
        last = last + 1 if entry.number is None else max(entry.number, min(last, index))


def _check_movers(
    playable: Playable, located: LocatedRecord, game: Replay, written: list[bool], names: dict[int, str]
) -> list[Diagnostic]:
    """Fills `names`, and cuts the game short at a move that is given to the wrong seat. Each doubt is told once."""
    warnings: dict[str, Diagnostic] = {}
    seats: dict[str, int] = {}
    positions = compress(enumerate([game.start, *(step.after for step in game.steps)]), written)
    for entry, row, (index, position) in zip(located.entries, located.rows, positions, strict=False):
        if position is None or position.is_over:
            break
        mover = position.player or 0
        if entry.seat not in (None, mover):
            said, real = (f"seat {seat}" if seat else "chance" for seat in (entry.seat, mover))
            reason = f"the record gives it to {said}, but {real} is to move"
            if mover or entry.seat != cells_of(position)[playable.program.to_move.base]:
                game.steps, game.problem = game.steps[:index], IllegalMove(entry.move, reason)
                break
            warnings.setdefault("chance", _warning(f"{reason}; it is read as that seat's luck", row))
        if entry.name and mover:
            if (seat := seats.setdefault(fold(entry.name), mover)) != mover:
                message = f"`{entry.name}` moves for seat {mover} here, and for seat {seat} earlier"
                warnings.setdefault("seats", _warning(message, row, "a move may be missing, or out of order"))
            elif fold(name := names.setdefault(mover, entry.name)) != fold(entry.name):
                message = f"seat {mover} is `{entry.name}` here, and `{name}` earlier"
                warnings.setdefault("names", _warning(message, row, "a move may be missing, or a name mistyped"))
    return list(warnings.values())


def playable_for(
    rules: RuleSet, located: LocatedRecord, compile_for: Callable[[Variant], Playable] | None = None
) -> Playable:
    """The engine that a record asks for. What is wrong with a header is reported on its line."""
    record = located.record
    by_folded = {name.casefold(): name for name in rules.editions}
    edition = record.edition if record.edition in (None, *rules.editions) else None
    edition = edition or (record.edition and by_folded.get(record.edition.casefold(), record.edition))
    try:
        asked = variant(rules, edition, record.players, record.settings)
        return compile_for(asked) if compile_for else Playable(compile_game(rules, asked, narrated=True))
    except RulesError as problem:
        first = problem.diagnostics[0]
        header = {"unknown-edition": "edition", "player-count": "players", "bad-setting": "set"}.get(first.code)
        if header not in located.headers:
            raise
        raise RulesError(replace(first, span=located.headers[header])) from None
