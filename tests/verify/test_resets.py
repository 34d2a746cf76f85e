"""A reset is the first thing that the next turn does, so whatever looks at a rest sees what the last turn left."""

import json

import pytest

from fuzznet_rules import load

MARKET = """
each player has spent: 0 to 9, reset each {period}
state rounds: 0 to 3
note most: 0 to 9 = 0 becomes max(most, mover.spent)
turn:
    choose buy(n in 0 to 9) where me == seat(players) or n <= 5:
        me.spent += n
    if me == seat(players):
        rounds = min(3, rounds + 1)
    {more}
end over at once when rounds == 3
always thrifty "So": most <= 5
always thrifty_now "So": every p in Player: p.spent <= 5
possible big_spend "So": most == 9
"""

SIX_WINS = """
each player has die: 0 to 6, reset each {period}
state six_by: Player or none
turn:
    chance roll(face in 1 to 6):
        me.die = face
        if face == 6:
            six_by = me
end six at once when me.die == 6
{winning}
at the end six_wins "So": winners == {{six_by}}
"""


@pytest.mark.parametrize("period", ["turn", "round"])
@pytest.mark.parametrize("more", ["do nothing", "next turn goes to next_player(me)", "if rounds == 3: reverse play"])
def test_claims_and_notes_see_the_last_turn_of_a_round(verified, period, more):
    verdicts = verified(MARKET.format(period=period, more=more), "3")
    found = [verdicts[name].verdict for name in ("thrifty", "thrifty_now", "big_spend")]
    assert found == ["refuted", "refuted", "witnessed"]


@pytest.mark.parametrize("period", ["turn", "round"])
@pytest.mark.parametrize("winning", ["a player wins when me.die == 6", "score pips = me.die"])
def test_nothing_is_reset_once_the_game_is_over(verified, period, winning):
    verdicts = verified(SIX_WINS.format(period=period, winning=winning))
    assert verdicts["six_wins"].verdict == "proved"
    assert load(verdicts.path).start().play("roll 1").play("roll 6").winners == [2]


def test_a_measure_peaks_alike_for_seats_that_are_alike(write_rules, fuzznet):
    path = write_rules("""
        each player has spent: 0 to 9, reset each round
        turn:
            choose buy: me.spent = 7
        end over after the round when true
        measure outlay:
            for each p in Player
            p.spent
    """)
    report = json.loads(fuzznet("simulate", path, "--games", 4, "--format", "json").stdout)
    assert [one["peak"]["mean"] for one in report["measures"]] == [7, 7]


def test_a_turn_finds_its_state_reset_and_before_reads_the_last_rest(verified):
    verdicts = verified("""
        state die: 0 to 6, reset each turn
        state found: 0 to 6
        note last: 0 to 6 = 0 becomes die
        turn:
            found = die
            chance roll(face in 1 to 6): die = face
        end six at once when die == 6
        always starts_blank "So": found == 0
        always noted "So": last == die
        every turn looks_back "So": before(die) == before(last)
        possible stale "So": before(die) == 5
    """)
    found = [verdicts[name].verdict for name in ("starts_blank", "looks_back", "stale")]
    assert found == ["proved", "proved", "witnessed"]


def test_set_up_is_no_round_and_a_given_position_is_played_as_it_stands(verified):
    verdicts = verified("""
        state bonus: 0 to 9, reset each round
        state extra: 0 to 9, reset each turn
        state pot: 0 to 99
        setup:
            bonus = 3
            extra = 4
        turn:
            choose take: pot = min(99, pot + bonus + extra + 1)
        end over at once when pot > 50
        example "From set-up":
            play take; take; take
            expect pot == 9
        example "Given":
            given:
                bonus = 5
                extra = 2
            play take; take; take
            expect pot == 15
    """)
    assert [one.passed for one in verdicts.report.examples] == [True, True]
