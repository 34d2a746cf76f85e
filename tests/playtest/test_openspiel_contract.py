"""What OpenSpiel's algorithms ask of a game: resampling, every type of observer, playthroughs and environments."""

import pickle
import random
from collections import Counter
from itertools import product

import pytest

pyspiel, numpy = pytest.importorskip("pyspiel"), pytest.importorskip("numpy")
from open_spiel.python import observation, rl_environment  # noqa: E402
from open_spiel.python.algorithms import generate_playthrough, ismcts, mcts  # noqa: E402

import fuzznet_rules.playtest.openspiel.adapter  # noqa: E402, F401
from fuzznet_rules.game.hidden import resampling  # noqa: E402

PRIVATE = pyspiel.PrivateInfoType
KINDS = list(product([False, True], [False, True], [PRIVATE.NONE, PRIVATE.SINGLE_PLAYER, PRIVATE.ALL_PLAYERS]))


@pytest.fixture
def ours(root):
    return lambda name, **more: pyspiel.load_game("fuzznet", {"rules": str(root / "docs/examples" / name), **more})


@pytest.fixture
def written(write_rules):
    return lambda text, **more: pyspiel.load_game("fuzznet", {"rules": str(write_rules(text)), **more})


def after(game, *moves):
    state = game.new_initial_state()
    for move in moves:
        state.apply_action(state.string_to_action(move))
    return state


def every_state(state):
    yield state
    for action in state.legal_actions():
        yield from every_state(state.child(action))


def observer(game, recall, public, private):
    kind = pyspiel.IIGObservationType(perfect_recall=recall, public_info=public, private_info=private)
    return observation.make_observation(game, kind)


def seen(observing, state, player):
    if observing.tensor is not None:
        observing.set_from(state, player)
    pieces = [value for piece in observing.dict.values() for value in piece.flat]
    assert pieces == ([] if observing.tensor is None else list(observing.tensor))
    return observing.string_from(state, player), tuple(pieces)


def sampler(seed):
    return pyspiel.UniformProbabilitySampler(seed, 0.0, 1.0)


@pytest.mark.parametrize("name", ["kuhn_poker", "goofspiel", pytest.param("love_letter", marks=pytest.mark.slow)])
def test_a_resampled_state_looks_the_same_and_owes_nothing_to_the_unseen(ours, name):
    game, rng, changed = ours(name), random.Random(1), 0
    states = [game.new_initial_state()]
    while not states[-1].is_terminal() and len(states) < 25:
        states.append(states[-1].child(rng.choice(states[-1].legal_actions())))
    for seed, (state, player) in enumerate(product(states, range(game.num_players()))):
        twin = state.resample_from_infostate(player, sampler(seed))
        assert twin.information_state_string(player) == state.information_state_string(player)
        assert state.is_chance_node() or twin.legal_actions(player) == state.legal_actions(player)
        again = [one.resample_from_infostate(player, sampler(0)).history() for one in (state, twin)]
        assert again[0] == again[1]
        changed += twin.history() != state.history()
    assert changed


COPIES = """
    kind Card: low, high
    state stock: pile of Card = (if card == low then 2 else 3) of each card in Card, seen by nobody
    each player has hand: pile of Card, seen by owner
    state coin: 1 to 2, seen by nobody
    setup:
        secretly chance toss(side in 1 to 2) weight 2 * side - 1
        coin = side
        for p in Player: deal from stock to p.hand
    turn:
        choose:
            wait
            peek where coin == 2
    end over after the round when true
"""


def test_resampling_follows_the_chances_given_what_was_seen(written):
    state = after(written(COPIES), "toss 1", "draw stock low", "draw stock low")
    drawn = Counter(
        state.action_to_string(action)
        for seed in range(400)
        for action in state.resample_from_infostate(1, sampler(seed)).history()[:2]
    )
    assert drawn["toss 1"] / 400 == pytest.approx(1 / 4, abs=0.06)
    assert drawn["draw stock low"] / 400 == pytest.approx(1 / 4, abs=0.06)


def test_a_resampled_state_offers_the_seat_the_moves_that_it_was_offered(written):
    state = after(written(COPIES), "toss 1", "draw stock low", "draw stock low")
    assert {state.resample_from_infostate(0, sampler(seed)).history()[0] for seed in range(20)} == {state.history()[0]}


def test_the_real_state_is_never_given_for_want_of_a_guess(written, monkeypatch):
    monkeypatch.setattr(resampling, "ATTEMPTS", 0)
    with pytest.raises(pyspiel.SpielError, match="no game was found that fits all that player 1 has seen"):
        after(written(COPIES), "toss 1").resample_from_infostate(1, sampler(1))


def test_a_game_without_secrets_is_resampled_as_it_is(ours):
    state = after(ours("tic_tac_toe"), "mark a 1")
    assert state.resample_from_infostate(1, sampler(1)).history() == state.history()


def test_is_mcts_calls_with_the_best_card_and_folds_the_worst(ours):
    game, rng = ours("kuhn_poker"), numpy.random.RandomState(1)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 2, 40, random_state=rng)
    bot.set_resampler(lambda state, player: state.resample_from_infostate(player, rng.uniform))
    for cards, best in [((0, 2), 2), ((2, 0), -1)]:
        deal, state = game.new_initial_state().legal_actions(), game.new_initial_state()
        state = state.child(deal[cards[0]]).child(deal[cards[1]])
        state.apply_action(state.string_to_action("bet"))
        assert state.child(max(bot.get_policy(state), key=lambda pair: pair[1])[0]).returns()[1] == best


def test_the_cpp_search_can_play(ours):
    game = ours("tic_tac_toe")
    state = after(game, "mark a 1", "mark b 1", "mark a 2", "mark b 2")
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 1), 2.0, 50, 10, True, 1, False)
    assert state.action_to_string(pyspiel.Bot.step(bot, state)) == "mark a 3"


@pytest.mark.parametrize("name", ["kuhn_poker", "tic_tac_toe"])
def test_a_playthrough_is_written_and_repeats(ours, name):
    text = generate_playthrough.playthrough(str(ours(name)), None, seed=1)
    assert text == generate_playthrough.playthrough(str(ours(name)), None, seed=1) and "IsTerminal() = True" in text
    assert ("PrivateObservationString(1)" in text) == ("InformationStateTensor(1)" in text) == (name == "kuhn_poker")


@pytest.mark.parametrize(("recall", "public", "private"), KINDS)
def test_a_game_without_secrets_is_observed_as_openspiels_own(ours, recall, public, private):
    def outline(game):
        state = game.new_initial_state()
        text, tensor = seen(observer(game, recall, public, private), state.child(0), 1)
        return bool(text), text == "0", bool(tensor)

    assert outline(ours("tic_tac_toe")) == outline(pyspiel.load_game("tic_tac_toe"))


@pytest.mark.parametrize(("recall", "public", "private"), KINDS)
def test_an_observer_tells_apart_just_the_deals_that_it_may(ours, recall, public, private):
    game = ours("kuhn_poker")
    observing, start = observer(game, recall, public, private), game.new_initial_state()
    dealt = [state for state in every_state(start) if len(state.history()) == 2]
    cards = {PRIVATE.NONE: slice(0), PRIVATE.SINGLE_PLAYER: slice(1, 2), PRIVATE.ALL_PLAYERS: slice(2)}[private]
    for (one, other), part in product(product(dealt, dealt), range(2)):
        is_alike = one.history()[cards] == other.history()[cards]
        assert (seen(observing, one, 1)[part] == seen(observing, other, 1)[part]) == is_alike
    check, bet = (seen(observing, dealt[0].child(action), 1) for action in dealt[0].legal_actions())
    assert (check[0] != bet[0]) == (check[1] != bet[1]) == public
    assert (seen(observing, dealt[0], 0) == seen(observing, dealt[0], 1)) == (private != PRIVATE.SINGLE_PLAYER)


def test_the_tensor_of_a_history_tells_apart_what_its_text_does(ours):
    states = [pickle.loads(pickle.dumps(one)) for one in every_state(ours("kuhn_poker").new_initial_state())]
    pairs = {
        (state.information_state_string(player), tuple(state.information_state_tensor(player)))
        for state, player in product(states, range(2))
    }
    assert len(pairs) == len({text for text, _ in pairs}) == len({tensor for _, tensor in pairs}) > 12


SHOWN = """
    each player has mark: 1 to 2, seen by owner
    state prize: 1 to 2, seen by nobody
    setup:
        secretly chance hide(n in 1 to 2)
        prize = n
        for p in Player:
            secretly chance give(m in 1 to 2)
            p.mark = m
    turn:
        choose go
        reveal prize
        for p in Player: show p.mark to next_player(p)
    end over after the round when true
"""


@pytest.mark.parametrize("recall", [False, True])
def test_what_is_revealed_is_public_and_what_is_shown_is_not(written, recall):
    game = written(SHOWN)
    public, private = observer(game, recall, True, PRIVATE.NONE), observer(game, recall, False, PRIVATE.SINGLE_PLAYER)
    first, other_prize, other_mark = (
        after(game, f"hide {prize}", "give 1", f"give {mark}", "go") for prize, mark in [(1, 1), (2, 1), (1, 2)]
    )
    assert seen(public, first, 0) == seen(public, other_mark, 0) != seen(public, other_prize, 0)
    assert seen(private, first, 0) == seen(private, other_prize, 0) != seen(private, other_mark, 0)


@pytest.mark.parametrize("player", [-1, -4, 2])
def test_only_a_player_can_observe_or_resample(ours, player):
    state = ours("kuhn_poker").new_initial_state()
    with pytest.raises(pyspiel.SpielError, match=f"there is no player {player}"):
        observation.make_observation(state.get_game()).string_from(state, player)
    with pytest.raises(pyspiel.SpielError, match=f"there is no player {player}"):
        state.resample_from_infostate(player, sampler(1))


@pytest.mark.parametrize("name", ["kuhn_poker", "goofspiel", "tic_tac_toe"])
def test_an_environment_plays_a_game_through(ours, name):
    environment = rl_environment.Environment(ours(name))
    environment.seed(1)
    step, [size] = environment.reset(), environment.observation_spec()["info_state"]
    while not step.last():
        assert list(map(len, step.observations["info_state"])) == [size, size]
        step = environment.step(step.observations["legal_actions"][step.current_player()][:1])
    assert step.rewards == environment.get_state.returns()
