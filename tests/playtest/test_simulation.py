"""Simulations against known answers, and the same games however they are played."""

from collections import Counter
from fractions import Fraction

import pytest

from fuzznet_rules import load
from fuzznet_rules.backends.choosing import open_backend
from fuzznet_rules.backends.python.backend import PythonBackend
from fuzznet_rules.playtest.bots.opponents import FaultInPlay
from fuzznet_rules.playtest.reports.estimates import Share, Spread, percentage
from tests.native_engine import needs_native
from tests.playtest.playing import report_of, tally_of, trial_of


@needs_native
def test_random_tic_tac_toe_has_its_known_odds(root):
    report = report_of(trial_of(root / "docs/examples/tic_tac_toe"), 200_000)
    first, drawn = Fraction(737, 1260), Fraction(8, 63)
    assert report.win_share == pytest.approx([first + drawn / 2, 1 - first - drawn / 2], abs=0.004)
    assert report.shared_wins.share == report.endings[1].share == pytest.approx(drawn, abs=0.003)
    assert report.outright_wins.games + report.shared_wins.games == report.finished == 200_000
    assert [length for length, _ in report.length_in_moves.histogram] == [5, 6, 7, 8, 9]
    assert report.moves == report.move_use[0].count == round(report.length_in_turns.mean * 200_000)


LOTTERY = """
    each player has coins: 0 to 3
    each player has gems: 0 to 1
    state prize: -5000 to 5000
    state played_last: flag
    turn:
        chance draw_lot(n in 1 to 3) weight n * n
        me.coins = n
        prize = if me == seat(1) then 5000 else 0 - 1000 * n
        choose pick(g in 0 to 1)
        me.gems = g
        played_last = me == seat(players)
    end done at once when played_last
    score gold = me.coins - me.gems
    score jewels = me.gems
    break ties by jewels
    measure pot = prize
    strategy greedy:
        rate pick(g) = g
"""


def test_weights_tie_breaks_and_wide_measures_are_counted(write_rules):
    report = report_of(trial_of(write_rules(LOTTERY), "greedy,random"), 20_000)
    level = (1 + 16 + 81) / 14**2
    assert report.tie_breaks[0].share == pytest.approx(level / 2, abs=0.01)
    assert report.shared_wins.share == pytest.approx(level / 2, abs=0.01)
    assert report.outright_wins.share == pytest.approx(1 - level, abs=0.015)
    assert [line.mean for line in report.score_lines[1].by_seat] == [1, pytest.approx(0.5, abs=0.015)]
    [pot] = report.measures
    assert pot.peak.histogram == [(5000, 20_000)]
    assert {value: games / 20_000 for value, games in pot.at_end.histogram} == pytest.approx(
        {-1000: 1 / 14, -2000: 4 / 14, -3000: 9 / 14}, abs=0.015
    )
    assert [(use.name, use.by_seat, use.by_chance) for use in report.move_use] == [
        ("draw_lot", [0, 0], 40_000),
        ("pick", [20_000, 20_000], 0),
    ]


def test_a_bots_seats_are_counted_together(write_rules):
    report = report_of(trial_of(write_rules(LOTTERY, players="3"), "greedy,random,greedy"), 500)
    greedy, _ = report.by_bot
    assert (greedy.seats, greedy.share) == ([1, 3], pytest.approx(report.win_share[0] + report.win_share[2]))
    assert sum(report.win_share) == pytest.approx(1)


@pytest.mark.parametrize(("limit", "finished"), [(3, 0), (4, 10)])
def test_games_cut_off_are_counted_apart(write_rules, limit, finished):
    report = report_of(trial_of(write_rules(LOTTERY), move_limit=limit), 10)
    assert (report.finished, report.cut_off, report.moves) == (finished, 10 - finished, 10 * limit)
    assert (report.length_in_moves is None) == (finished == 0)


@needs_native
@pytest.mark.parametrize(
    ("path", "bots", "edition", "games"),
    [
        ("spec", "racer,farmer", "standard", 1),
        ("spec", "random,racer", "online", 3),
        ("docs/examples/pig", "mcts:3,hold_at_twenty", None, 2),
        ("docs/examples/pig", "mcts+hold_at_twenty:enough=30:2,random", None, 1),
        ("docs/examples/tic_tac_toe", "mcts:40,mcts:20", None, 10),
    ],
)
def test_both_engines_play_the_same_games(root, path, bots, edition, games):
    trial = trial_of(root / path, bots, edition)
    assert tally_of(trial, open_backend, games) == tally_of(trial, PythonBackend, games)


def test_jobs_make_no_difference_and_seeds_do(root):
    runs = [(1, 1), (1, 3), (2, 1)]
    one, three, other = (
        report_of(trial_of(root / "docs/examples/pig", seed=seed), 300, jobs).model_dump(exclude={"seconds", "seed"})
        for seed, jobs in runs
    )
    assert one == three != other


FAULTY = {
    "range": "choose add(n in 1 to 2)\n    pile += n",
    "division": "choose add(n in 0 to 5)\n    pile = 5 / n",
    "no_move": "choose add(n in 1 to 2) where pile + n <= 5\n    pile += n",
    "weight": "chance add(n in 1 to 2) weight 3 - pile\n    pile = min(pile + n * 2, 5)\n    choose wait",
}


@pytest.mark.parametrize("bots", ["random", "mcts:5"])
@pytest.mark.parametrize("kind", FAULTY)
def test_a_fault_is_the_same_on_both_engines_and_replays(write_rules, kind, bots):
    path = write_rules(f"state pile: 0 to 5\nturn:\n    {FAULTY[kind]}\nend never_ends at once when false\n")
    found = []
    for backend_for in (open_backend, PythonBackend):
        with pytest.raises(FaultInPlay) as caught:
            tally_of(trial_of(path, bots), backend_for, 5)
        found.append((caught.value.fault.site.kind, str(caught.value.fault), caught.value.moves))
    assert found[0] == found[1] and found[0][0] == kind
    *moves, last = found[0][2]
    position = load(path).start()
    for move in moves:
        position = position.play(move)
    with pytest.raises(type(caught.value.fault)) as replayed:
        position.play(last)
    assert str(replayed.value) == found[0][1]


@needs_native
@pytest.mark.parametrize("edition", ["standard", "family", "online"])
def test_the_racer_beats_random(root, edition):
    assert report_of(trial_of(root / "spec", "random,racer", edition), 200).seats[1].low > 0.9


@needs_native
@pytest.mark.slow
def test_the_search_beats_random(root):
    assert report_of(trial_of(root / "spec", "random,mcts", "family"), 12).win_share[1] > 0.9


@pytest.mark.parametrize("players", ["2", "3", "4"])
def test_the_search_weighs_chance_for_every_seat(write_rules, players):
    """Half of the gamble's outcomes pay more than the sure thing, but they are the unlikely half."""
    rules = """
        each player has coins: 0 to 9
        state done: flag
        turn:
            choose:
                sure:
                    me.coins = 2
                gamble:
                    chance luck(won in 0 to 1) weight 20 - 19 * won
                    me.coins = 9 * won
            done = me == seat(players)
        end over at once when done
        score gold = me.coins
    """
    report = report_of(trial_of(write_rules(rules, players), "mcts:300"), 5)
    assert Counter({use.name: use.count for use in report.move_use}) == Counter(sure=5 * int(players))


def test_intervals():
    share = Share.of(81, 263)
    assert (round(share.low, 4), round(share.high, 4)) == (0.2553, 0.3662)
    assert (Share.of(0, 20).low, round(Share.of(0, 20).high, 4), Share.of(20, 20).high) == (0, 0.1611, 1)
    spread = Spread.of({2: 1, 4: 3, 5: 2, 7: 1, 9: 1})
    assert (spread.mean, spread.least, spread.median, spread.p95) == (5, 2, 4, 9)
    assert spread.margin == pytest.approx(1.96 * (32 / 7 / 8) ** 0.5, rel=1e-4)


def test_a_percentage_never_rounds_to_certainty():
    assert [percentage(share) for share in (0, 1e-9, 0.5, 1 - 1e-9, 1)] == [
        "0.0%",
        "<0.1%",
        "50.0%",
        ">99.9%",
        "100.0%",
    ]
