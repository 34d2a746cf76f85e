"""Plays a list of moves, and tells the game: who moved, the move, what the rules say of it, and what it changed."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from fuzznet_rules.game.labels import Labels
from fuzznet_rules.game.notation import IllegalMove
from fuzznet_rules.game.positions import Playable, Position, cells_of, legal_moves
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.language.phrases import sentence_case
from fuzznet_rules.view.table.seat import View
from fuzznet_rules.view.words.sentences import is_draw, plain_move, veiled_notation

INFERRED = "inferred"


@dataclass(frozen=True)
class Step:
    player: int | None
    """The seat that moved, or None for chance."""
    move: str
    changes: tuple[str, ...]
    after: Position | None
    """The position after the move, or None if the rules faulted."""
    rest: tuple[int, ...] = ()
    """The cells as the move left them, if it finished a turn or the set-up."""
    said: tuple[str, ...] = ()
    """Sentences in the rules' own wording."""
    unworded: str = ""
    """A sentence for the move, if it has no wording of its own."""
    inferred: bool = False
    """Whether the move is an outcome of chance that the record left out."""
    labels: Labels | None = field(default=None, compare=False, repr=False)
    only_deals: bool = False
    """Whether the move is a draw whose changes say all that its own words would: which card it is, if that is seen."""

    @property
    def shown(self) -> str:
        """The move, with labels in place of names."""
        return self.labels.shown(self.move) if self.labels else self.move

    @property
    def ends_turn(self) -> bool:
        return bool(self.rest)

    @property
    def words(self) -> str:
        return " ".join(filter(None, (self.unworded, *self.said, "(Inferred.)" if self.inferred else "")))

    @property
    def who(self) -> str:
        return f"seat {self.player}" if self.player else "chance"

    def line(self, number: int, most_changes: int | None = None) -> str:
        changes = self.changes[:most_changes]
        changed = "; ".join(changes if changes == self.changes else (*changes, "..."))
        told = " ".join(filter(None, (*self.said, sentence_case(changed) if self.said else changed)))
        told = f"{INFERRED}: {told}".removesuffix(": ") if self.inferred else told
        return f"{number:>4}. {self.who}: {self.shown}" + (f"  ({told})" if told else "").replace("\n", "\n      : ")


@dataclass
class Replay:
    """The game as far as it went. `start` is None if the rules fault before the first move."""

    start: Position | None
    steps: list[Step] = field(default_factory=list)
    problem: IllegalMove | RuleFault | None = None

    @property
    def last(self) -> Position | None:
        return self.steps[-1].after if self.steps else self.start


def told(view: View, before: Position, move: int, after: Position, rest: tuple[int, ...]) -> Step:
    """The step for a move, as the view's seat saw it."""
    playable = legal_moves(before)[0]
    option, cells = playable.machine.option(cells_of(before), move)[0], cells_of(after)
    said, veil = view.said(cells), view.veil(cells)
    plain = "" if any(is_move for _, is_move in said) else plain_move(option, move, before.player or 0, veil)
    changes, sentences = view.changes(cells_of(before), cells, rest), tuple(words for words, _ in said if words)
    return Step(
        before.player,
        veiled_notation(option, move, veil),
        changes,
        after,
        rest,
        sentences,
        plain,
        labels=playable.labels,
        only_deals=is_draw(option) and not sentences and (bool(veil) or view.sees_a_card_come(cells_of(before), cells)),
    )


def as_seen_by(seat: int, before: Position, step: Step) -> Step:
    playable = legal_moves(before)[0]
    if not (seat and playable.program.secrets and step.after):
        return step
    seen = told(playable.view_of(seat), before, playable.read(before, step.move), step.after, step.rest)
    return replace(seen, inferred=step.inferred)


def replay(playable: Playable, moves: Iterable[str], start: Position | None = None) -> Replay:
    game = Replay(start)
    try:
        position = game.start = start or playable.start()
        for text in moves:
            move = playable.read(position, text)
            plain = plain_move(playable.machine.option(cells_of(position), move)[0], move, position.player or 0)
            game.steps.append(
                Step(position.player, playable.notation(move), (), None, unworded=plain, labels=playable.labels)
            )
            after, rest = playable.advance(position, move)
            game.steps[-1] = told(playable.view, position, move, after, rest)
            position = after
    except (IllegalMove, RuleFault) as problem:
        game.problem = problem
    return game
