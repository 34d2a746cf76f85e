"""Exact odds, against known answers and a calculation that shares nothing with the rules."""

from array import array
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import accumulate, chain, product
from random import Random

import pytest

from fuzznet_rules import RuleFault, RulesError, load
from fuzznet_rules.backends.choosing import open_backend
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.playtest.odds import best_play, position_graph
from fuzznet_rules.playtest.odds.tables import ScenarioFailed, declared_odds, work_out
from tests.native_engine import needs_native

FACES = range(1, 7)


def chances(path, **asked):
    rules = read_rules(path)
    table = work_out(rules, declared_odds(rules)[0], **asked)
    return {tuple(entry.values.values()): entry.probability for entry in table.entries}


@cache
def after_rolling(kept, needed, uses):
    rolls = list(product(FACES, repeat=3 - len(kept)))
    return sum(holding(tuple(sorted(kept + roll)), needed, uses) for roll in rolls) / len(rolls)


@cache
def holding(dice, needed, uses):
    if sum(dice) >= needed or not uses:
        return Fraction(sum(dice) >= needed)
    flips = [tuple(sorted((*dice[:at], 7 - dice[at], *dice[at + 1 :]))) for at in range(3)]
    keeps = [tuple(die for at, die in enumerate(dice) if mask >> at & 1) for mask in range(7)]
    return max(
        *(holding(flipped, needed, uses - 1) for flipped in flips),
        *(after_rolling(kept, needed, uses - 1) for kept in keeps),
    )


@needs_native
def test_the_chance_to_pass_a_test(root):
    table = chances(root / "spec")
    known = ["1/216", "1/54", "5/108", "5/54", "35/216", "7/27", "3/8", "1/2", "5/8", "20/27"]
    assert [str(table[tokens, 0]) for tokens in range(10)] == known
    assert (table[0, 1], table[6, 1]) == (Fraction(1871, 46656), Fraction(29, 32))
    assert table == {(tokens, uses): after_rolling((), 18 - tokens, uses) for tokens in range(10) for uses in range(5)}


DUEL = """
    setting sides = 4
    state won: flag
    state spare: 0 to 9
    turn:
        choose aim(mark in 1 to 2)
        as next_player(me):
            choose shield(size in 0 to 1)
            chance shot(n in 1 to sides) weight n
            won = n >= mark + size + spare
        choose rest
    end over at once when won
    odds hit "Hit":
        for each handicap in 0 to 1
        given: spare = handicap
        goal won
"""


@pytest.mark.parametrize("engine", ["", "python"])
def test_the_mover_helps_and_the_others_hinder(write_rules, monkeypatch, engine):
    monkeypatch.setenv("FUZZNET_ENGINE", engine)
    monkeypatch.setattr(position_graph, "FIRST_ROOM", 4)
    assert chances(write_rules(DUEL)) == {(0,): Fraction(9, 10), (1,): Fraction(7, 10)}
    assert chances(write_rules(DUEL), settings={"sides": "3"}) == {(0,): Fraction(5, 6), (1,): Fraction(1, 2)}


def test_a_turn_that_is_too_large_is_refused_with_its_place(write_rules, monkeypatch):
    monkeypatch.setattr(position_graph, "FIRST_ROOM", 4)
    with pytest.raises(RulesError, match=r"game\.rules:\d+:6: error\[too-large\]"):
        chances(write_rules(DUEL), memory=0)


def test_an_illegal_move_and_a_fault_are_reported(write_rules):
    with pytest.raises(ScenarioFailed, match="with handicap = 0"):
        chances(write_rules(DUEL.replace("goal won", "play aim 3\n        goal won")))
    with pytest.raises(RuleFault):
        chances(write_rules(DUEL.replace("mark + size", "mark / size")))


def first_entries(path, **options):
    rules = read_rules(path)
    return [str(work_out(rules, odds, **options).entries[0].probability) for odds in declared_odds(rules)]


@pytest.mark.parametrize(
    ("case", "expected"),
    [("pinned_setting", ["7/12"]), ("odds_goal", ["1/6"] * 3), ("odds_after_set_up", ["1/6"])],
)
def test_pins_goals_and_set_up(root, case, expected):
    assert first_entries(root / f"tests/verify/cases/{case}.rules") == expected


ROLL = """
    setting sides = 6
    setting target: 1 to sides = 2 * players
    state face: 0 to 20, reset each round
    each player has best: 0 to 20
    let mine = me.best
    turn:
        chance roll(f in 1 to sides)
        face = f
        me.best = f
        if f == 1: go again
    end done after the round when face > 0
    score points = me.best + 20 - face
    odds table "Table":
"""


@pytest.mark.parametrize(
    ("lines", "options", "expected"),
    [
        (["setting target = 2", "goal face >= target"], {"players": 2}, "5/6"),
        (["setting target = sides - 1", "setting sides = 12", "goal face >= target"], {}, "1/6"),
        (["setting target = sides - 1", "goal face >= target"], {"settings": {"sides": "4"}}, "1/2"),
        (["setting target = target + 1", "goal face >= target"], {}, "2/3"),
        (["players 3", "setting sides = 4", "setting target = 4", "goal face >= target"], {}, "1/4"),
        (["players 2", "given: next turn goes to seat(2)", "goal face == 6 and mine == 6"], {}, "1/6"),
        (["players 2", "goal to_move == me"], {}, "1/6"),
        (["players 2", "given: next turn goes to seat(2)", "goal game_over and winners == {me}"], {}, "5/6"),
    ],
)
def test_a_table_means_what_it_reads(write_rules, lines, options, expected):
    path = write_rules(ROLL + "".join(f"        {line}\n" for line in lines), "1 to 3")
    assert first_entries(path, **options) == [expected]


def test_a_table_that_looks_one_turn_ahead_says_so(root):
    rules = read_rules(root / "tests/playtest/cases/nim.rules")
    [odds] = declared_odds(rules)
    assert "one turn ahead" in work_out(rules, odds).note
    tables = [work_out(rules, odds, settings={"heap": heap}, reach="game") for heap in (15, 16)]
    assert [(table.entries[0].probability, table.note) for table in tables] == [(1, None), (0, None)]


@pytest.mark.slow
@needs_native
def test_the_shipped_pig_has_its_known_odds(root):
    rules = read_rules(root / "docs/examples/pig")
    wins, pots = (work_out(rules, odds) for odds in declared_odds(rules))
    assert round(float(wins.entries[0].probability), 6) == 0.530593 and 0 < wins.entries[0].margin < 1e-9

    @cache
    def reaching(left):
        return sum(reaching(left - face) for face in FACES[1:]) / 6 if left > 0 else Fraction(1)

    assert [entry.probability for entry in pots.entries] == [reaching(size) for size in (10, 20, 30)]


SHOWN_DIE = """language 1
game "Shown"
players 2
state shown: 0 to 40
state rolls: 0 to 3
turn:
    phase rolling while rolls < 3:
        chance face(number in 1 to 40)
        shown = number
        rolls += 1
end done at once when true
score nothing = 0
odds asked "Asked":
    goal {}
"""


@pytest.mark.parametrize(("goal", "chance", "nodes"), [("rolls == 3", 1, 3), ("shown <= 10", Fraction(1, 4), 81)])
def test_state_that_nothing_reads_makes_no_more_positions(tmp_path, monkeypatch, goal, chance, nodes):
    def counted(backend, graph, **options):
        sizes.append(len(graph.chooser) - 2)
        return best_play.best_chance(backend, graph, **options)

    sizes = []
    monkeypatch.setattr("fuzznet_rules.playtest.odds.tables.best_chance", counted)
    (path := tmp_path / "shown.rules").write_text(SHOWN_DIE.format(goal))
    assert chances(path) == {(): chance} and sizes == [nodes]


def test_a_game_that_is_too_large_is_refused(root):
    with pytest.raises(RulesError, match=r"too-large.*over [0-9,]+ positions, which is too many for (1 MB|the Python)"):
        chances(root / "tests/playtest/cases/pig_odds.rules", reach="game", memory=1)


SIXES = """
    state winner: Player or none
    turn:
        choose:
            throw:
                chance roll(n in 1 to 6)
                if n == 6: winner = me
                if n == 1: go again
            wait where {waits}
    end six at once when winner != none
    score win = if winner == me then 1 else 0
    odds table "Table":
        look ahead {reach}
        goal {goal}
"""


@pytest.mark.parametrize("engine", ["", "python"])
@pytest.mark.parametrize(
    ("players", "waits", "reach", "goal", "expected"),
    [
        ("2", "false", "to the end", "game_over and winners == {me}", "5/9"),
        ("2", "true", "to the end", "winner == me", "5/9"),
        ("2", "true", "to the end", "winner == seat(2)", "4/9"),
        ("2", "true", "to the end", "game_over", "1"),
        ("1", "true", "to the end", "game_over", "1"),
        ("1", "true", "through go again", "game_over", "1/5"),
        ("3", "false", "through go again", "game_over", "1/5"),
    ],
)
def test_loops_give_exact_fractions(write_rules, monkeypatch, engine, players, waits, reach, goal, expected):
    monkeypatch.setenv("FUZZNET_ENGINE", engine)
    assert first_entries(write_rules(SIXES.format(waits=waits, reach=reach, goal=goal), players)) == [expected]


@pytest.mark.parametrize("loss", ["skip me", "eliminate me"])
def test_a_turn_that_is_lost_is_not_gone_again(write_rules, loss):
    rules = SIXES.format(waits="false", reach="through go again", goal="game_over")
    rules = rules.replace("if n == 1: go again", f"if n == 1: go again\n                if n == 1: {loss}")
    assert first_entries(write_rules(rules, "3")) == ["1/6"]


def by_every_policy(graph):
    """Chooser 1 tries for the goal. Each way of choosing is played out until next to nothing is left in play."""
    own = {seat: [node for node in range(2, len(graph.chooser)) if graph.chooser[node] == seat] for seat in (1, 2)}
    edges = {node: range(graph.first_edge[node], graph.first_edge[node + 1]) for node in range(2, len(graph.chooser))}

    def chance(chosen):
        values = [0.0, 1.0, *[0.0] * len(edges)]
        for _ in range(10**5):
            before = list(values)
            for node, span in edges.items():
                span = [chosen[node]] if node in chosen else span
                values[node] = sum(values[graph.target[e]] * graph.weight[e] for e in span) / sum(
                    graph.weight[e] for e in span
                )
            if values == before:
                break
        return values[2]

    mine, theirs = (
        [dict(zip(own[seat], way, strict=True)) for way in product(*map(edges.get, own[seat]))] for seat in (1, 2)
    )
    return max(min(chance(one | other) for other in theirs) for one in mine)


def test_any_graph_has_the_chance_that_trying_every_policy_gives(root, monkeypatch):
    backend, random, kinds = open_backend(load(root / "docs/examples/pig")._playable.program), Random(1), Counter()
    for _ in range(150):
        count = random.randint(3, 9)
        targets = [[random.randrange(count) for _ in range(random.randint(1, 3))] for _ in range(2, count)]
        seats = [0, 0, *(random.choice([0, 0, 1, 2]) for _ in targets)]
        weights = [1 if seats[node] else random.randint(1, 4) for node, own in enumerate(targets, 2) for _ in own]
        parts = seats, [0, 0, *accumulate(map(len, targets), initial=0)], chain(*targets), weights
        graph = position_graph.PositionGraph(*(array("q", part) for part in parts))
        expected = by_every_policy(graph)
        for most in (5000, 0):
            monkeypatch.setattr(best_play, "MOST_LOOPING_NODES", most)
            low, high = best_play.best_chance(backend, graph, must_be_exact=False)
            assert low - 1e-12 <= expected <= high + 1e-12 and high - low <= (0 if most else 1e-9), graph
            kinds[low == high, 0 < expected < 0.999999] += 1
    assert kinds[True, True] > 20 and kinds[False, True] > 10
