"""Whether the moves on offer give a secret away, from a census: the truth of `moves_keep_secrets`."""

from tests.agreement import sight
from tests.agreement.referee import Choice, step
from tests.agreement.values import seat


def _seen_in_turn(edition, rest, choices, moves):
    """All that the last choice's player has seen, from the rest before the turn. Set-up has no rest before it."""
    player = seat(choices[-1].actor)
    views = [(choice.actor, sight.view(edition, choice.state, player)) for choice in choices]
    seen = [choice.seen_by(player, move) for choice, move in zip(choices, moves, strict=False)]
    return player, rest and sight.view(edition, rest.state, player), *views, *seen


def has_leak(census):
    offered, edition = {}, census.referee.edition
    for rest, turn in [(None, census.opening), *zip(census.rests, census.turns, strict=True)]:
        for moves, choice in turn.items():
            if isinstance(choice, Choice) and choice.actor:
                seen = _seen_in_turn(edition, rest, [turn[moves[:at]] for at in range(len(moves) + 1)], moves)
                if offered.setdefault(seen, set(choice.weights)) != set(choice.weights):
                    return True
    return False


def _at_the_end_of(referee, moves):
    """What the player to move has seen in this turn, and what they are offered."""
    rest, choices, made, left = None, [], [], list(moves)
    found = step(run := referee.setup())
    while True:
        if not isinstance(found, Choice):
            rest, choices, made = found, [], []
            found = step(run := referee.turn(rest.state))
            continue
        choices.append(found._replace(state=dict(found.state)))
        if not left:
            return _seen_in_turn(referee.edition, rest, choices, made), set(found.weights)
        made.append(left.pop(0))
        found = step(run, made[-1])


def judge_secrecy(result, census):
    """Returns whether there is a leak."""
    leaks = has_leak(census)
    assert result.verdict != ("proved" if leaks else "refuted")
    if result.verdict == "refuted":
        one, other = (_at_the_end_of(census.referee, moves) for moves in (result.moves, result.other_moves))
        assert one[0] == other[0] and one[1] != other[1]
    return leaks
