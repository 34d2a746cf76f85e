"""Games with secrets, teams and payoffs in OpenSpiel, against its own versions of them."""

import pickle
import random
import re

import pytest

from fuzznet_rules import RulesError

pyspiel = pytest.importorskip("pyspiel")
from open_spiel.python.algorithms import cfr, expected_game_score, exploitability  # noqa: E402

import fuzznet_rules.playtest.openspiel.adapter  # noqa: E402, F401

UTILITY = pyspiel.GameType.Utility
RANKS = "two three four five six seven eight nine ten jack queen king ace".split()  # noqa: SIM905
SUITS, COLOURS = ["clubs", "diamonds", "hearts", "spades"], ["red", "yellow", "green", "white", "blue"]


@pytest.fixture
def ours(root):
    return lambda name, **more: pyspiel.load_game("fuzznet", {"rules": str(root / "docs/examples" / name), **more})


def after(game, *moves):
    state = game.new_initial_state()
    for move in moves:
        state.apply_action(state.string_to_action(move))
    return state


def as_efg(game):
    """The game's tree for OpenSpiel's C++ solvers, which are far quicker, and how many information states it has."""
    lines, known = ['EFG 2 R "" { "1" "2" } ""'], [{}, {}]

    def write(state):
        if state.is_terminal():
            lines.append(f't "" {len(lines)} "" {{ {" ".join(map(str, state.returns()))} }}')
        elif state.is_chance_node():
            outcomes = " ".join(f'"{action}" {chance:.17f}' for action, chance in state.chance_outcomes())
            lines.append(f'c "" {len(lines)} "" {{ {outcomes} }} 0')
        else:
            own = known[state.current_player()]
            number = own.setdefault(state.information_state_string(), len(own) + 1)
            actions = " ".join(f'"{action}"' for action in state.legal_actions())
            lines.append(f'p "" {state.current_player() + 1} {number} "{number}" {{ {actions} }} 0')
        for action in state.legal_actions():
            write(state.child(action))

    write(game.new_initial_state())
    return pyspiel.load_efg_game("\n".join(lines)), sum(map(len, known))


def solved(game, iterations):
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(iterations):
        solver.evaluate_and_update_policy()
    return pyspiel.expected_returns(game.new_initial_state(), solver.average_policy(), -1, True)[0]


def test_cfr_solves_kuhn_poker_through_the_adapter(ours):
    game = ours("kuhn_poker")
    solver = cfr.CFRPlusSolver(game)
    for _ in range(100):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    assert len(policy.state_lookup) == 12 and exploitability.exploitability(game, policy) < 0.002
    value = expected_game_score.policy_value(game.new_initial_state(), [policy] * 2)[0]
    assert value == pytest.approx(-1 / 18, abs=1e-4)


@pytest.mark.slow
def test_leduc_poker_has_openspiels_information_states_and_value(ours):
    tree, information_states = as_efg(ours("leduc_poker"))
    value = solved(tree, 100)
    assert information_states == 936 and value == pytest.approx(-0.0856, abs=1e-3)
    assert value == pytest.approx(solved(pyspiel.load_game("leduc_poker"), 100), abs=1e-6)


@pytest.mark.parametrize(
    ("name", "utility", "bounds"),
    [
        ("kuhn_poker", UTILITY.ZERO_SUM, (-2, 2)),
        ("leduc_poker", UTILITY.ZERO_SUM, (-13, 13)),
        ("hanabi", UTILITY.IDENTICAL, (0, 25)),
        pytest.param("whist", UTILITY.ZERO_SUM, (-20, 20), marks=pytest.mark.slow),
        pytest.param("love_letter", UTILITY.GENERAL_SUM, (-1, 1), marks=pytest.mark.slow),  # Both can win, at 7 all.
        pytest.param("hearts", UTILITY.GENERAL_SUM, (0, 26), marks=pytest.mark.slow),
    ],
)
def test_random_sim_test(ours, name, utility, bounds):
    game = ours(name)
    assert game.get_type().information == pyspiel.GameType.Information.IMPERFECT_INFORMATION
    assert (game.get_type().utility, (game.min_utility(), game.max_utility())) == (utility, bounds)
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)


def test_a_seat_is_told_what_it_saw_and_nothing_else(ours):
    def known(state, player):
        return (
            state.information_state_string(player),
            state.observation_string(player),
            state.observation_tensor(player),
        )

    game = ours("love_letter")
    deals = [("King", "Princess"), ("Countess", "Princess"), ("King", "Countess")]
    cards = [(spare, "Baron", "Baron", "Prince", "Priest", other, "Guard") for spare, other in deals]
    first, spare, other = (after(game, *(f"draw stock {card}" for card in one), "play Priest") for one in cards)
    assert known(first, 0) == known(spare, 0) == known(other, 0) and known(first, 1) == known(spare, 1)
    assert all(one != another for one, another in zip(known(first, 1), known(other, 1), strict=True))
    for state in (first, other):
        for move in ("inspect 2", "draw stock Handmaid"):
            state.apply_action(state.string_to_action(move))
    assert known(first, 0)[1:] == known(other, 0)[1:] and known(first, 0)[0] != known(other, 0)[0]
    assert known(pickle.loads(pickle.dumps(first)), 0) == known(first, 0)


def test_a_simultaneous_move_is_unseen_until_all_have_chosen(ours):
    low, high = (after(ours("goofspiel"), "draw prizes 5", f"bid {card}") for card in (1, 13))
    assert low.information_state_string(1) == high.information_state_string(1)
    assert low.observation_tensor(1) == high.observation_tensor(1)
    assert low.child(low.legal_actions()[0]).information_state_string(1) != high.child(
        high.legal_actions()[0]
    ).information_state_string(1)


BIDS = """each player has bid: 0 to 2
turn:
    choose take(n in 0 to 2)
    me.bid = n
end done after the round when true
score points = me.bid
"""
PAIRS = "team odd = {seat(1), seat(3)}\nteam even = Player - odd"
TOGETHER = "it is a draw when seat(1).bid == 1\neverybody wins when seat(1).bid == 2"
ALL_OR_ONE = "everybody loses when seat(1).bid == 0\neverybody wins when seat(2).bid == 0\na player wins when false"
IN_ORDER = "a player wins when me.bid == 0\neverybody wins when 2 / seat(1).bid == 1"


@pytest.mark.parametrize(
    ("rules", "utility", "paid"),
    [
        (PAIRS, UTILITY.ZERO_SUM, {"2100": [1, -1, 1, -1], "1100": [0, 0, 0, 0]}),
        ("team odd = {seat(1), seat(3)}", UTILITY.GENERAL_SUM, {"120": [-1, 1, -1]}),
        (TOGETHER, UTILITY.IDENTICAL, {"20": [1, 1], "10": [0, 0], "02": [-1, -1]}),
        (ALL_OR_ONE, UTILITY.GENERAL_SUM, {"02": [-1, -1], "10": [1, 1], "11": [0, 0], "12": [-1, 1]}),
        (IN_ORDER, UTILITY.GENERAL_SUM, {"00": [1, 1], "20": [-1, 1], "21": [1, 1]}),
        ("lowest score wins", UTILITY.GENERAL_SUM, {"2": [-2]}),
        ("payoff = me.bid - next_player(me).bid", UTILITY.ZERO_SUM, {"210": [1, 1, -2]}),
        ("payoff = if me.bid == 2 and winners == Player then 1 else 0", UTILITY.GENERAL_SUM, {"22": [1, 1]}),
    ],
)
def test_what_each_sort_of_contest_pays(write_rules, rules, utility, paid):
    game = pyspiel.load_game("fuzznet", {"rules": str(write_rules(BIDS + rules, str(len(next(iter(paid))))))})
    assert game.get_type().utility == utility
    assert {bids: after(game, *(f"take {bid}" for bid in bids)).returns() for bids in paid} == paid
    pyspiel.random_sim_test(game, num_sims=20, serialize=False, verbose=False)


def test_too_many_actions_are_refused_where_they_arise(write_rules):
    rules = "kind Card = 1 to 500\nstate row: pile of Card = 1 to 6\nturn:\n    choose keep(cards in 4 of row)\n"
    with pytest.raises(RulesError, match=r"game.rules:7:12: error\[too-large\]: this game has 2,656,615,626 different"):
        pyspiel.load_game("fuzznet", {"rules": str(write_rules(rules + "end done at once when true"))})


def step(theirs, state, notation, choose, player=None):
    """Checks the mover, the moves and their chances, and makes one move in our game. Returns their action for it."""
    assert state.current_player() == (theirs.current_player() if player is None else player)
    actions = theirs.legal_actions() if player is None else theirs.legal_actions(player)
    their_moves = {notation(action): action for action in actions}
    our_moves = {state.action_to_string(action): action for action in state.legal_actions()}
    assert our_moves.keys() == their_moves.keys() and len(their_moves) == len(actions)
    if theirs.is_chance_node():
        chances = {notation(action): chance for action, chance in theirs.chance_outcomes()}
        assert {state.action_to_string(one): chance for one, chance in state.chance_outcomes()} == pytest.approx(
            chances
        )
    state.apply_action(our_moves[move := choose(list(their_moves))])
    return their_moves[move]


def pairs(our_game, name, games, **parameters):
    """Yields new games to be played out, and checks that they end alike."""
    their_game, ended = pyspiel.load_game(name, parameters), []
    for _ in range(games):
        yield (theirs := their_game.new_initial_state()), (state := our_game.new_initial_state())
        assert state.is_terminal() and state.returns() == theirs.returns()
        ended.append(tuple(state.returns()))
    assert len(set(ended)) > 1


def test_hex_is_in_lock_step(ours):
    rng = random.Random(1)
    for theirs, state in pairs(ours("hex"), "hex", 8):
        while not theirs.is_terminal():
            theirs.apply_action(
                step(theirs, state, lambda at: f"place {'abcdefghijk'[at % 11]} {at // 11 + 1}", rng.choice)
            )


def test_goofspiel_is_in_lock_step(ours):
    """Theirs takes both bids at once, and plays the last round by itself."""
    rng = random.Random(1)
    for theirs, state in pairs(ours("goofspiel"), "goofspiel", 50):
        while not theirs.is_terminal():
            theirs.apply_action(step(theirs, state, lambda card: f"draw prizes {card + 1}", rng.choice))
            theirs.apply_actions([step(theirs, state, lambda card: f"bid {card + 1}", rng.choice, at) for at in (0, 1)])
        for _ in range(3):
            [forced] = state.legal_actions()
            state.apply_action(forced)


@pytest.mark.slow
def test_hearts_is_in_lock_step(ours):
    """In every other game the first seat is dealt the highest cards that it can be, so that rare rules come up."""
    rng, returns = random.Random(1), set()

    def notation(action):
        if not theirs.history():
            return f"direction {['nowhere', 'left', 'across', 'right'][action]}"
        is_passing = theirs.history()[0] and len(theirs.history()) < 65
        return f"{'draw stock' if theirs.is_chance_node() else 'pass' if is_passing else 'play'} {card(action)}"

    def card(action):
        return f"{RANKS[action // 4]} {SUITS[action % 4]}"

    def choose(moves):
        if number % 2 and theirs.is_chance_node() and theirs.history():
            wanted = "hearts|queen spades" if number % 4 == 1 else "ace|king|queen|jack"
            moves = [one for one in moves if bool(re.search(wanted, one)) == (len(moves) % 4 == 0)] or moves
        return rng.choice(moves)

    for number, (theirs, state) in enumerate(pairs(ours("hearts"), "hearts", 80)):  # noqa: B007
        while not theirs.is_terminal():
            theirs.apply_action(step(theirs, state, notation, choose))
        returns.add(tuple(sorted(theirs.returns())))
    assert (0, 0, 0, 26) in returns


def hanabi_move(theirs, action, slots):
    """Their hands close up, and ours keep each card in its slot. `slots` has each of their hands as our slots."""
    words, player = theirs.action_to_string(action).strip("()").split(), theirs.current_player()
    colours = dict(zip("RYGWB", COLOURS, strict=True))
    if words[0] == "Deal":
        return f"draw stock {colours[words[1][0]]} {words[1][1]}"
    if words[0] == "Reveal":
        partner = (player + int(words[2])) % len(slots) + 1
        return (
            f"hint_colour {partner} {colours[words[4]]}" if words[3] == "color" else f"hint_number {partner} {words[4]}"
        )
    return f"{words[0].lower()} {slots[player][int(words[1])]}"


@pytest.mark.slow
@pytest.mark.parametrize(("players", "games"), [(2, 36), (4, 12)])
def test_hanabi_is_in_lock_step(ours, players, games):
    """Random play burns the fuse at once, so two games in three are played with a look at the cards."""
    rng, endings = random.Random(1), set()

    def choose(moves):
        if theirs.is_chance_node() and number % 3 == 2:
            return min(moves, key=lambda move: (move in dealt, move[-1], rng.random()))
        if theirs.is_chance_node() or number % 3 == 0:
            return rng.choice(moves)
        plays = [move for move in moves if move.startswith("play")]
        fitting = [move for move in plays if theirs.child(5 - (players > 3) + place(move)).rewards()[0] > 0]
        return rng.choice(fitting or [move for move in moves if move not in plays])

    def place(move):
        return slots[theirs.current_player()].index(int(move[-1]))

    for number, (theirs, state) in enumerate(pairs(ours("hanabi", players=players), "hanabi", games, players=players)):  # noqa: B007
        slots, dealt = [list(range(1, 6 - (players > 3))) for _ in range(players)], set()
        while not theirs.is_terminal():
            action = step(theirs, state, lambda one: hanabi_move(theirs, one, slots), choose)  # noqa: B023
            dealt.add(move := hanabi_move(theirs, action, slots))
            if move.startswith(("play", "discard")):
                slots[theirs.current_player()].append(slots[theirs.current_player()].pop(place(move)))
            theirs.apply_action(action)
        endings.add({0: "fuse", 25: "perfect"}.get(theirs.returns()[0], "cards"))
    assert endings == {"fuse", "perfect", "cards"}
