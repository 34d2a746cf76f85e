"""Whether the moves on offer give a secret away, from a census: the truth of `moves_keep_secrets`."""

from collections import defaultdict

from tests.agreement import sight
from tests.agreement.referee import Choice, step
from tests.agreement.sight import may_move_cards
from tests.agreement.values import seat


def _seen(edition, player, found):
    """At a choice or a rest."""
    return getattr(found, "actor", None), sight.view(edition, found.state, player)


def _has_leak_to(player, census, as_seen):
    """Follows each set of places that one history leaves the player unable to tell apart. A place is the number of a
    rest, or None for set-up, and the moves since."""
    edition, turns = census.referee.edition, {None: census.opening, **dict(enumerate(census.turns))}

    def arrived(rest, moves):
        """What is seen on the way to the next choice, and its place."""
        seen, found = (), turns[rest].get(moves)
        if isinstance(found, int):
            seen, rest, moves = (_seen(edition, player, census.rests[found]),), found, ()
            found = turns[rest].get(())
        return ((*seen, _seen(edition, player, found)), (rest, moves)) if isinstance(found, Choice) else None

    waiting = [frozenset([first[1]])] if (first := arrived(None, ())) else []
    known = set(waiting)
    while waiting:
        choices, groups = {(rest, moves): turns[rest][moves] for rest, moves in waiting.pop()}, defaultdict(set)
        if len({frozenset(one.weights) for one in choices.values() if one.actor == player.order}) > 1:
            return True
        for (rest, moves), choice in choices.items():
            for move in choice.weights:
                if found := arrived(rest, (*moves, move)):
                    groups[as_seen(choice, player, move), found[0]].add(found[1])
        waiting += (fresh := set(map(frozenset, groups.values())) - known)
        known |= fresh
    return False


def _seeing_all_that_it_may(choice, player, move):
    return choice.seen_by(player, move)


def _seeing_no_chosen_card(choice, player, move):
    """As if every open move that might move a card hid its arguments."""
    name = move.split()[0]
    moves_cards = any(one.name.text == name and may_move_cards(one) for one in choice.options)
    is_hidden = moves_cards and choice.actor != player.order and player in choice.watchers
    return name if is_hidden else choice.seen_by(player, move)


def _history(referee, moves):
    """That of the player to move at the end, and what they are offered."""
    passed, left = [], list(moves)
    found = step(run := referee.setup())
    while left or not isinstance(found, Choice):
        if isinstance(found, Choice):
            passed.append((found._replace(state=dict(found.state)), left[0]))
            found = step(run, left.pop(0))
        else:
            passed.append((found, None))
            found = step(run := referee.turn(found.state))
    player, edition = seat(found.actor), referee.edition
    seen = [(_seen(edition, player, one), move and _seeing_no_chosen_card(one, player, move)) for one, move in passed]
    return (*seen, _seen(edition, player, found)), set(found.weights)


def judge_secrecy(result, census):
    """Returns whether there is a leak."""
    leaks = any(_has_leak_to(player, census, _seeing_all_that_it_may) for player in census.referee.seats)
    assert result.verdict != "proved" or not leaks
    if result.verdict == "refuted":
        one, other = (_history(census.referee, moves) for moves in (result.moves, result.other_moves))
        assert one[0] == other[0] and one[1] != other[1]
    return leaks
