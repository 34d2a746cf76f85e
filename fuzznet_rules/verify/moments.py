"""Finds the move of a witness or a counterexample that settles its claim, and says what the game has come to."""

from contextlib import suppress
from dataclasses import dataclass

from fuzznet_rules.game.stepper import Moves, Stepper, following
from fuzznet_rules.ir.claims import Claim, Holds, Possible
from fuzznet_rules.ir.expressions import Load, nodes
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.texts import tell
from fuzznet_rules.language.phrases import sentence
from fuzznet_rules.verify.judge import Judge

_MOST_FIGURES = 3


@dataclass(frozen=True)
class KeyMoment:
    move: int
    why: str


def key_moment(judge: Judge, claim: Claim, game: Moves) -> KeyMoment:
    """The last move of the last turn to change what the claim reads. Play passing to the next seat doesn't count."""
    statement, syntax, compiled = claim.statement, claim.syntax, judge.playable.compiled
    if not isinstance(statement, Holds | Possible):
        return KeyMoment(len(game), "")
    formula = statement.formula if isinstance(statement, Holds) else statement.stages[-1]
    read = {node.array for node in nodes(formula) if isinstance(node, Load) and node.array.is_in_play}
    watched = [array.cells for array in read - {compiled.program.to_move}]
    stepper, onward, seen, changed = Stepper.at(judge.machine), following(game), [], list[int]()

    def watch(_: Stepper) -> int | None:
        seen.append([stepper.cells[cells] for cells in watched])
        if len(seen) > 1 and seen[-1] != seen[-2]:
            changed.append(len(stepper.played))
        return onward(stepper)

    for _ in stepper.set_up().rests(watch):
        if len(stepper.played) == len(game):
            break
        seen.clear()
        changed.clear()
    watch(stepper)
    why = "; ".join(compiled.queries.figures(syntax.later or syntax.body, stepper.cells, claim.names)[:_MOST_FIGURES])
    with suppress(RuleFault):
        why = tell(compiled.queries.wording(syntax.wording, claim.names), stepper.cells) if syntax.wording else why
    return KeyMoment(changed[-1] if changed else len(game), sentence(why))
