"""Each seat sees what the referee says it sees, and is told nothing more. `moves_keep_secrets` is decided truly."""

from collections import Counter
from random import Random

import pytest

from fuzznet_rules.game.positions import Playable, cells_of
from fuzznet_rules.game.replay import as_seen_by, replay
from fuzznet_rules.ir.interpret import RuleFault
from tests.agreement import sight
from tests.agreement.programs import SECRETIVE
from tests.agreement.referee import Choice
from tests.agreement.standings import Standings
from tests.agreement.trials import lower, run_trials
from tests.agreement.values import Fault
from tests.agreement.witness import Witness

GAMES, MOVES = 40, 9


def in_any_order(values):
    return Counter(repr(list(one) if isinstance(one, tuple) else one) for one in values)


def unordered(data):
    """A pile keeps only as much of its order as some rule can ask about. `test_meaning` compares that."""
    if isinstance(data, dict):
        return {key: unordered(one) for key, one in data.items()}
    return in_any_order(data) if isinstance(data, list) else data


def compare_view(position, witness, player, seen, hides_a_card):
    """A seat that doesn't see a move's card is shown its other arguments."""
    view, now = position.view(player.order), witness.now
    expected = sight.state_data(witness.edition, now.state, player)
    assert unordered(view.state) == unordered(expected), (view.state, expected)
    shown = sight.shown_to(now.state, player)
    found, due = in_any_order(value for _, value in view.shown), in_any_order(one.value for one in shown)
    assert found >= due if hides_a_card else found == due, (view, shown)
    assert view.in_play == sorted(one.order for one in now.state["the seating"].in_play)
    is_its_move = isinstance(now, Choice) and now.actor == player.order
    assert sorted(view.moves) == (sorted(now.weights) if is_its_move else [])
    seen.update(["views", *["things shown"] * len(shown)])
    return view


def views(text, random, seen):
    compiled = lower(text, "play", narrated=True)
    playable, witness, told = Playable(compiled), Witness(compiled.rules, compiled.variant), {}

    def compare(position, steps, moves, hides_a_card=False):
        for player, heard in zip(witness.seats, steps, strict=True):
            view = compare_view(position, witness, player, seen, hides_a_card)
            table = playable.table.describe(cells_of(position), player.order)
            found = {"table": table, "view": view, "step": heard and (heard.move, heard.words, heard.changes)}
            if position.is_over:
                del found["view"], table["standing"]
            key = player, witness.histories[player], witness.glimpses[player]
            earlier, other_moves = told.setdefault(key, (found, moves))
            for part in found:
                if part != "view":
                    assert found[part] == earlier[part], (player.order, found[part], earlier[part], moves, other_moves)
                else:
                    assert (view.scores, view.shown) == (earlier[part].scores, earlier[part].shown), (
                        view,
                        earlier[part],
                        moves,
                        other_moves,
                    )
            seen["pairs of games that look the same"] += moves != other_moves

    def play(hidden):
        """Games are alike in their public moves, so that many look the same."""
        witness.begin()
        position, moves = playable.start(), ()
        compare(position, [None] * len(witness.seats), moves)
        while len(moves) < MOVES and not position.is_over:
            choice = witness.now
            is_public = choice.watchers >= set(witness.seats)
            move = (Random(len(moves) + hidden) if is_public else random).choice(sorted(choice.weights))
            (made,) = replay(playable, [move], position).steps
            steps = [as_seen_by(player.order, position, made) for player in witness.seats]
            hides_a_card = witness.play(move, [one.move for one in steps])
            seen["chosen cards that some didn't see"] += hides_a_card
            seen["sentences kept from some"] += any(one.said != made.said for one in steps)
            seen["moves that some didn't see"] += not is_public
            compare(position := made.after, steps, moves := (*moves, move), hides_a_card)
        if position.is_over:
            standings = Standings(witness, witness.now)
            assert position.winners == sorted(one.order for one in standings.result()[0])
            assert position.payoffs == standings.payoffs()
            seen["results"] += 1

    for game in range(GAMES):
        try:
            play(game % 4)
        except (Fault, RuleFault):
            seen["faults"] += 1


@pytest.mark.slow
def test_each_seat_sees_its_own_view():
    wanted = ("things shown", "sentences kept from some", "moves that some didn't see", "results")
    seen = run_trials(views, SECRETIVE, 12, lambda seen: min(seen[what] for what in wanted) > 10)
    assert seen["pairs of games that look the same"] > 200
