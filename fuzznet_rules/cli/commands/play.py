"""`fuzznet play`."""

import secrets
import shlex
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fuzznet_rules.cli.commands import options
from fuzznet_rules.cli.output.terminal import say, show_diagnostics, warn
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.lowering import compile_game

if TYPE_CHECKING:
    from fuzznet_rules.cli.play.conversation import Conversation
    from fuzznet_rules.game.positions import Playable
    from fuzznet_rules.game.session.in_progress import GameInProgress
    from fuzznet_rules.ir.variant import Variant
    from fuzznet_rules.language.ruleset import RuleSet
    from fuzznet_rules.lowering import CompiledGame
    from fuzznet_rules.playtest.bots.names import Bot

HUMAN = "human"
Seating = Annotated[
    str | None,
    typer.Option(
        "--bots",
        metavar="NAME[,NAME...]",
        help="By seat: human, or any bot that `simulate` takes. One name plays every seat but the first.",
    ),
]
RecordPath = Annotated[
    Path | None, typer.Option("--record", metavar="FILE", help="Save the game here. If it exists, carry on from it.")
]
Luck = Annotated[
    int | None, typer.Option("--seed", metavar="N", min=0, max=2**62, help="The same seed gives the same luck.")
]
AskChance = Annotated[bool, typer.Option("--ask-chance", help="Type in what the dice and the cards show.")]


def _compile(rules: "RuleSet", asked: "Variant", names: list[str]) -> "Playable":
    from fuzznet_rules.game.positions import Playable
    from fuzznet_rules.lowering import Playtest
    from fuzznet_rules.playtest.bots.names import read_bots

    strategies = read_bots([name for name in names if name != HUMAN], rules.edition(asked.edition))[1]
    return Playable(compile_game(rules, asked, Playtest(strategies), narrated=True))


def _seat(names: list[str], compiled: "CompiledGame") -> "dict[int, Bot]":
    from fuzznet_rules.playtest.bots.names import by_seat, read_bots

    players = compiled.program.players
    bots = read_bots([name for name in names if name != HUMAN], compiled.edition)[0]
    seated = by_seat([HUMAN, *names * (players - 1)] if len(names) == 1 < players else names, players)
    return {seat: bots[name] for seat, name in enumerate(seated, 1) if name != HUMAN}


def _sit_down(
    rules: Path, record: Path | None, edition: str | None, players: int | None, sets: list[str], names: list[str]
) -> "tuple[GameInProgress, bytes, RuleFault | None]":
    """The game, its record as it was read, and the fault that the record ends with."""
    from fuzznet_rules.game.records.opening import open_record
    from fuzznet_rules.game.session.in_progress import GameInProgress
    from fuzznet_rules.ir.variant import parse_assignments, variant
    from fuzznet_rules.language.files.reading import decode_source, read_bytes
    from fuzznet_rules.language.ruleset import read_rules

    checked, settings = read_rules(rules), parse_assignments(sets)
    if record and record.exists() and not record.is_file():
        raise error("bad-record", f"{record} is not an ordinary file, so the game can't be saved there")
    data = read_bytes(record) if record and record.exists() else b""
    source = decode_source(str(record), data)
    if not source.text.strip():
        return GameInProgress(_compile(checked, variant(checked, edition, players, settings), names)), data, None
    opened = open_record(checked, source)
    recorded = opened.playable.compiled.variant
    kept = dict(recorded.settings) | settings
    playable = _compile(
        checked, variant(checked, edition or recorded.edition, players or recorded.players, kept), names
    )
    asked = playable.compiled
    if asked.variant != recorded:
        message = f"{record} holds a game of {recorded}, and the options ask for {asked.variant}"
        raise error("bad-record", message, help="leave the options out to carry on, or name a new file")
    show_diagnostics([*opened.warnings, *filter(None, [opened.refusal])])
    if opened.refusal:
        raise typer.Exit(1)
    game = GameInProgress(playable, opened.located, source.text)
    try:
        for move in opened.located.record.moves:
            game.play(move)
    except RuleFault as fault:
        return game, data, fault
    return game, data, None


def _welcome(game: "GameInProgress", watcher: int | None, seed: str) -> None:
    compiled = game.playable.compiled
    say(f"{compiled.rules.title} ({compiled.variant}; seed {seed}). Type `help` for the commands.")
    if made := len(game.steps):
        last = "" if watcher is None else f", {game.seen(made - 1, watcher).shown}"
        say(f"Carrying on after move {made}{last}.")


def _ask_before_telling_fault(conversation: "Conversation") -> None:
    """Exits unless the players want a fault's message, whose values, line or bot's imagined game can be secrets."""
    from fuzznet_rules.cli.play.screen import ask

    if not conversation.screen.seats:
        return
    conversation.save()
    warn("fault: the rules have broken down, and the message may give away a secret")
    answer = ask("Type `show` to see it, which every seat will be told, or press Enter to leave. ")
    if (answer or "").casefold() != "show":
        raise typer.Exit(1)
    conversation.game.notify("The message of a fault in the rules was read. It may have shown something.")


def _rescue(game: "GameInProgress", is_secret: bool) -> None:
    """Keeps a game that couldn't be saved. One with secrets is printed only if no file at all can be written."""
    if is_secret:
        with suppress(OSError):
            with tempfile.NamedTemporaryFile("wb", prefix="game-", suffix=".txt", delete=False) as spare:
                spare.write(game.record().encode(errors="replace"))
            say(f"The game is saved in {spare.name} instead, with every secret.")
            return
    say(game.record())


def play(
    rules: options.Rules = options.DEFAULT_RULES,
    edition: options.EditionName = None,
    players: options.Players = None,
    settings: options.Settings = None,
    bots: Seating = None,
    record: RecordPath = None,
    seed: Luck = None,
    ask_chance: AskChance = False,
) -> None:
    """Play at the terminal, taking turns at one keyboard or against bots. Every move is saved in a game record."""
    from fuzznet_rules.cli.commands.learner import lesson_for
    from fuzznet_rules.cli.play.conversation import Conversation
    from fuzznet_rules.cli.play.record_file import RecordFile
    from fuzznet_rules.game.session.turns import Turns
    from fuzznet_rules.playtest.bots.opponents import FaultInPlay, Opponents

    names = [name.strip() for name in (HUMAN if bots is None else bots).split(",")]
    game, data, fault = _sit_down(
        rules, record, edition, len(names) if players is None and names[1:] else players, settings or [], names
    )
    compiled = game.playable.compiled
    seated = _seat(names, compiled)
    people: set[int | None] = {seat for seat in range(1, compiled.program.players + 1) if seat not in seated}
    is_secret = bool(people and compiled.program.secrets)
    # A short seed could be found from one's own hand, and would give away the rest of the deal.
    luck = secrets.randbelow(2**62 if is_secret else 10**6) if seed is None else seed
    file = RecordFile(record, data)
    try:
        lesson = lesson_for(rules, compiled.rules, compiled.variant, names)
    except FaultInPlay as found:
        warn(f"note: the learner met this fault while it practised, after: {'; '.join(found.moves)}")
        raise found.fault from None
    turns = Turns(
        game, Opponents(compiled.program, seated, luck, lesson).choose, people | {None} if ask_chance else people
    )
    conversation = Conversation(turns, file)
    try:
        if fault:
            raise fault
        _welcome(game, conversation.screen.watcher, "hidden" if is_secret else str(luck))
        if is_secret:
            say("The saved record holds every secret, so don't look at it until the game is over.")
            if ask_chance:
                say("You are asked only for chance that is open to all. Draws from hidden piles are made for you.")
        conversation.run()
    except RuleFault:
        _ask_before_telling_fault(conversation)
        raise
    except FaultInPlay as found:
        _ask_before_telling_fault(conversation)
        line = f", in which the game goes on: {'; '.join(found.moves)}" if found.moves else ""
        warn(f"note: a bot met this fault while it was thinking{line}")
        raise found.fault from None
    except KeyboardInterrupt:
        say()
        raise
    finally:
        if not conversation.save():
            _rescue(game, is_secret)
        elif file.path and file.path.exists():
            again = ["fuzznet", "play", str(rules), "--record", str(file.path), *(["--bots", bots] if bots else [])]
            is_unsaid = ask_chance or (is_secret and seed is None)
            again += (["--ask-chance"] if ask_chance else []) + ([] if is_unsaid else ["--seed", str(luck)])
            advice = "" if game.position.is_over else f" To carry on: {shlex.join(again)}"
            advice = f" The seed was {luck}." if is_secret and game.position.is_over else advice
            say(f"The game is saved in {file.path}{', with every secret' if is_secret else ''}.{advice}")
