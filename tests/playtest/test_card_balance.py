"""`fuzznet simulate --cards`."""

import json
from contextlib import closing

import pytest

from fuzznet_rules import RulesError
from fuzznet_rules.backends.choosing import open_backend
from fuzznet_rules.backends.protocol import ints
from fuzznet_rules.backends.python.backend import PythonBackend
from fuzznet_rules.playtest.reports.cards import card_balance, card_uses
from fuzznet_rules.playtest.running.card_trials import CardStudy
from fuzznet_rules.playtest.running.simulation import study_cards
from fuzznet_rules.playtest.running.workers import LocalWorkers
from tests.native_engine import needs_native
from tests.playtest.playing import invoke, tally_of, trial_of

EQUALS = "\n".join(f"    {name}: 4, 3" for name in ("ash", "birch", "cedar", "elm", "fir", "oak", "pine", "yew"))
MARKET = f"""
kind Card with cost: 0 to 99, points: 0 to 9:
{EQUALS}
state stock: pile of Card = 4 of each Card, seen by nobody
state market: pile of Card
each player has hand: pile of Card, seen by owner
each player has town: pile of Card
each player has coins: number
each player has turns: number
setup:
    deal 4 from stock to market
turn:
    chance roll(face in 0 to 3)
    me.coins += face
    me.turns += 1
    may choose:
        buy(card in market) where card.cost <= me.coins:
            me.coins -= card.cost
            move card from market to me.hand
            draw up to 1 from stock to market
        build(card in me.hand):
            move card from me.hand to me.town
        discard_one(card in me.hand):
            move card from me.hand to stock
end done after the round when me.turns == 12
score points = sum card in me.town: card.points
break ties by highest me.coins
strategy thrifty:
    rate buy(card) = 200 - card.cost
    rate build = 1
    rate discard_one = -1
"""


def study(path, games, bots="thrifty", jobs=1, **more):
    with closing(LocalWorkers(jobs, games, native=True)) as workers:
        return study_cards(trial_of(path, bots, **more), "Card", games, workers, lambda _: None)


def named(balance):
    return {one.name: one.verdict for one in balance.cards if one.verdict}


@needs_native
@pytest.mark.parametrize("bots", ["thrifty", pytest.param("learner:2", marks=pytest.mark.slow)])
def test_a_card_at_half_its_cost_is_found(write_rules, bots):
    arguments = ("simulate", write_rules(MARKET), "--cards", "card", "--bots", bots, "--set", "elm.cost=2")
    report = json.loads(invoke(*arguments, "--format", "json"))
    assert {one["name"]: one["verdict"] for one in report["cards"]["cards"] if one["verdict"]} == {"elm": "too strong"}
    assert report["conclusions"][0]["text"].startswith("Too strong: elm (+") and report["conclusions"][0]["found"]
    assert (report["cards"]["taking"], report["cards"]["playing"]) == (["buy"], ["build"])


@needs_native
@pytest.mark.parametrize("bots, games", [("thrifty", 60), ("random", 300)])
def test_equal_cards_raise_an_alarm_at_most_one_time_in_twenty(write_rules, bots, games):
    trial = trial_of(write_rules(MARKET), bots, study=CardStudy("Card"))
    program, cards = trial.compiled().program, trial.cards("Card")
    uses = card_uses(program, cards, tally_of(trial, open_backend, 50))
    runner = trial_of(write_rules(MARKET), bots, study=CardStudy("Card", uses.tried)).runner(open_backend(program))
    found = [
        card_balance("Card", program, cards, uses, runner.play(seed, range(games), ints(1)), 1) for seed in range(200)
    ]
    assert sum(bool(named(one)) for one in found) <= 10
    assert sum(one.typical is not None for one in found) > 190


@needs_native
def test_a_card_that_only_winners_can_afford_is_not_called_strong(write_rules):
    """Whoever has the crown has won, but it did nothing for them."""
    path = write_rules(
        """
        kind Card: crown, cap, hood
        state shop: pile of Card = 2 of each Card
        each player has hats: pile of Card
        state lucky: Player or none
        state turns: 0 to 2
        setup:
            chance pick(p in Player)
            lucky = p
        turn:
            may choose buy(card in shop) where card != crown or lucky == me:
                move card from shop to me.hats
            turns += 1
        end done at once when turns == 2
        a player wins when lucky == me
        """
    )
    balance = study(path, 400, "random")
    assert not named(balance) and [one.effect.change for one in balance.cards] == [0, 0, 0]


@needs_native
def test_the_figures_are_those_of_the_game(write_rules):
    """Seat 1 wins with the sword, draws with the stick and loses otherwise. Seat 2 never moves."""
    path = write_rules(
        """
        kind Card: sword, stick, curse, relic, myth
        state shop: pile of Card = {sword, stick, curse, relic}
        state vault: pile of Card = {myth}, seen by nobody
        each player has own: pile of Card
        turn:
            choose buy(card in shop) where card != relic:
                move card from shop to me.own
            choose use(held in me.own)
        end done at once when true
        score points = if me == seat(2) then 1 else 2 * copies(sword, me.own) + copies(stick, me.own)
        strategy greedy:
            rate buy(card) = -rank(card, Card)
        """
    )
    balance = study(path, 200, "greedy")
    found = {one.name: (one.seen, one.offered, one.taken, one.played, one.trials) for one in balance.cards}
    assert found == {
        "sword": (1, 1, 1, 1, 100),
        "stick": (1, 1, 0, 0, 100),
        "curse": (1, 1, 0, 0, 100),
        "relic": (1, 0, 0, 0, 0),
        "myth": (0, 0, 0, 0, 0),
    }
    assert [one.effect and one.effect.change for one in balance.cards] == [0.5, -0.5, -1, None, None]
    text = invoke("simulate", path, "--cards", "Card", "--bots", "greedy", "--games", 200)
    assert "Never used, since no player had the choice in 200 games: relic and myth." in text
    assert (
        "Never used, although players had the choice: stick and curse." in text and "Too weak: curse (-100.0)" in text
    )


@needs_native
def test_it_is_the_same_with_any_workers_and_on_either_engine(write_rules):
    path = write_rules(MARKET)
    assert study(path, 90) == study(path, 90, jobs=2)
    trial = trial_of(path, "thrifty", study=CardStudy("Card", (2,)))
    assert tally_of(trial, open_backend, 2) == tally_of(trial, PythonBackend, 2)


@needs_native
def test_a_sweep_and_a_chart(write_rules):
    arguments = ("simulate", write_rules(MARKET), "--cards", "Card", "--bots", "thrifty")
    text = invoke(*arguments, "--sweep", "elm.cost=1,4")
    assert "With elm.cost=1. Too strong: elm" in text and "With elm.cost=4. No card was found" in text
    page = invoke(*arguments, "--format", "html")
    assert page[page.index("Members of Card") : page.index("the typical card")].count("<rect") == 8


@needs_native
@pytest.mark.slow
def test_a_fault_within_a_trial_has_its_game(write_rules, fuzznet, tmp_path):
    trap = MARKET.replace("200 - card.cost", "if card == yew then -1 else 2")
    path = write_rules(trap.replace("me.coins -= card.cost", "me.coins -= card.cost / (8 - rank(card, Card))"))
    assert fuzznet("simulate", path, "--bots", "thrifty", "--games", 50).returncode == 0
    done = fuzznet("simulate", path, "--bots", "thrifty", "--games", 50, "--cards", "Card")
    assert done.returncode == 1 and done.stdout.rstrip().endswith("buy yew")
    (tmp_path / "game.txt").write_text(done.stdout)
    assert "fault" in fuzznet("replay", "game.txt", path).stderr


@pytest.mark.parametrize("more, words", [(["Crad"], "did you mean `Card`"), (["Card", "--bots", "mcts"], "searches")])
def test_mistakes(write_rules, more, words):
    with pytest.raises(RulesError, match=words):
        invoke("simulate", write_rules(MARKET), "--cards", *more)
