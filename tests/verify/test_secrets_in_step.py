"""The proof of `moves_keep_secrets` that goes place by place. Each rule of its soundness has a leak here that would be
accepted without it."""

import shutil
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random
from textwrap import dedent

import pytest

from benchmarks import large_games
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import NUMBER, Domain
from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_game
from fuzznet_rules.verify.secrecy import settling
from fuzznet_rules.verify.secrecy.in_step import doubt_in_step
from fuzznet_rules.verify.secrecy.leaks import Leak, LeakFinder
from fuzznet_rules.verify.verdicts import Finding
from tests.agreement.census import Census, Undecidable
from tests.agreement.leaks import judge_secrecy
from tests.agreement.programs import GUESSING, accepted_program
from tests.agreement.referee import Referee
from tests.agreement.trials import LOW_THRESHOLDS, SCALE, SEED, lower, read
from tests.verify.tangled_games import tangled_game

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
AS_IF_LARGE = LOW_THRESHOLDS | {
    "fuzznet_rules.lowering.statements.procedures.ProcedureLowerer._is_called": lambda *_: True,
}
SECRET = """
state code: 1 to 2 = 1, seen by nobody
state spare: 0 to 2, seen by nobody
state other: 0 to 2, seen by nobody
state slots[1 to 2]: 0 to 2, seen by nobody
state open: 0 to 2
state turns: 0 to 2
each player has own: 1 to 2 = 1, seen by owner
each player has worn: 1 to 2 = 1, seen by others
setup:
    secretly chance pick(n in 1 to 2): code = n
    for p in Player:
        secretly chance give(n in 1 to 2): p.own = n
    secretly chance dress(n in 1 to 2): seat(1).worn = n
after each turn: turns += 1
end done at once when turns == 2
"""
PILES = """
        kind Card = 1 to 12
        state stock: pile of Card = {1, 2, 3}, seen by nobody
        each player has hand: pile of Card, seen by owner
        each player has kept: pile of Card, seen by owner
        setup dealing:
            deal 2 from stock to seat(1).hand
        """
LEAKY = {
    "a stored value": "turn:\n    spare = code\n    choose a(m in 0 to spare)",
    "a local": "turn:\n    let kept = code\n    code = 1\n    choose a(m in 0 to kept)",
    "an index": "turn:\n    slots[code] = 1\n    choose a(m in 0 to slots[1])",
    "a store that may be to another cell": """
        turn:
            slots[1] = code
            choose a(n in 1 to 2): slots[n] = 0
            choose b(m in 0 to slots[1])
        """,
    "a store under a secret": "turn:\n    if code == 1: spare = 1\n    choose a(m in 0 to spare)",
    "the first of two known ways": """
        turn:
            if open == 0: spare = code
            else: spare = 0
            choose a(m in 0 to spare)
        """,
    "a later pass": """
        turn:
            spare = 0
            other = 0
            for pass in 1 to 400:
                other = spare
                spare = code
            choose a(m in 0 to other)
        """,
    "a public cell that is overwritten unseen": """
        turn:
            open = code
            let kept = open
            open = 0
            choose a(m in 0 to kept)
        """,
    "a condition that is overwritten unseen": """
        turn:
            open = code
            if open == 1:
                open = 0
                choose a
            else:
                open = 0
                choose b
        """,
    "which choice it is": "turn:\n    if code == 1: choose a\n    else: choose b",
    "the guards of like choices": """
        turn:
            if code == 1: choose a(n in 1 to 2) where n > open
            else: choose a(n in 1 to 2) where n > open + 1
        """,
    "the arguments of like choices": "turn:\n    if code == 1: choose a(n in 1 to 2)\n    else: choose a(n in 1 to 3)",
    "a secret that like choices read": """
        turn:
            if code == 1: choose a(n in 1 to 2) where n <= code
            else: choose a(n in 1 to 2) where n <= code
        """,
    "what one run stores alone": """
        turn:
            spare = 0
            repeat up to 1 times:
                if code == 1: stop repeating
                spare = 1
            choose a(m in 0 to spare)
        """,
    "the pass of a loop": """
        turn:
            for n in 1 to 400:
                if n >= code:
                    choose a(m in 0 to 2) where m <= n
                    end the turn
        """,
    "another's lack of a move": """
        turn:
            choose a where me.own == 1:
                as next_player(me): choose x
            otherwise:
                choose a
                as next_player(me): choose y
        """,
    "like moves by another": """
        turn:
            if me.own == 1:
                choose a
                as next_player(me): choose x
            else:
                choose a
                as next_player(me): choose y
        """,
    "a veiled name": """
        turn:
            secretly choose:
                a:
                    as next_player(me): choose x
                b:
                    as next_player(me): choose y
        """,
    "a veiled argument": "turn:\n    secretly choose a(n in 1 to 2)\n    as next_player(me): choose b(m in 1 to n)",
    "an argument that was open on an earlier pass": """
        turn:
            for p in Player:
                as p:
                    secretly choose a(n in 1 to 2)
                    as seat(1): choose b(m in 1 to n)
        """,
    "a buried card": PILES
    + """
        turn:
            choose bury(card in me.hand, n in 1 to 2):
                move card from me.hand to me.kept
                as next_player(me): choose b(m in 1 to 3) where m <= card
            otherwise:
                choose c
        """,
    "an earlier turn": "turn:\n    choose a(m in 0 to spare)\n    spare = code",
    "another's state": "turn:\n    choose a(m in 0 to next_player(me).own)",
    "what only the others see": "turn:\n    choose a(p in Player) where p.worn == 1",
    "the last seat alone": "turn:\n    choose a\n    as seat(2): choose b(m in 0 to seat(1).own)",
    "a seat that a secret picks": """
        turn:
            let p = seat(code)
            choose a(m in 1 to 2) where m == 1 or p == me
            as p: choose b
        """,
    "a seat that is picked on another's behalf": """
        turn:
            let p = seat(code)
            as p: choose a
            as p: choose b(m in 0 to next_player(p).own)
        """,
    "a seat that was picked in secret": """
        turn:
            secretly chance a(p in Player)
            choose b(m in 1 to 2) where m == 1 or p == me
            as p: choose c
        """,
    "the members of a subset": "turn:\n    choose a(some_of in any of {n in 1 to 2 where n == code})",
    "the picks of a subset": dedent(PILES) + "turn:\n    choose a(cards in 0 to 1 of next_player(me).hand)",
    "a revealed move's number": """
        turn:
            if code == 1:
                everybody chooses a(n in 1 to 2): do nothing
            else:
                everybody chooses a(n in 1 to 2): do nothing
            choose b(m in 0 to code)
        """,
    "a call's argument": """
        procedure ask(most: 0 to 2):
            choose a(m in 0 to most)
        turn:
            ask(1)
            ask(code)
        """,
    "a local that a deeper call knew": """
        procedure ask(most: 0 to 2, is_last: flag):
            if is_last: choose a
            else:
                ask(1, true)
                choose b(m in 0 to most)
        turn:
            ask(1, false)
            ask(code, false)
        """,
    "what a call stores": """
        procedure copy():
            choose a
            spare = code
        turn:
            copy()
            spare = 0
            copy()
            choose b(m in 0 to spare)
        """,
    "which call it is": """
        procedure wait():
            choose a
        turn:
            if code == 1:
                wait()
                choose x
            else:
                wait()
                choose y
        """,
    "a return by one run": """
        procedure wait():
            if code == 1: choose a
        turn:
            wait()
            choose b
            wait()
        """,
    "the caller of the run that stays": """
        procedure wait():
            if code == 1: choose a
        turn:
            wait()
            choose a
            choose b
            wait()
        """,
    "a later caller": """
        procedure inner():
            choose a
        procedure outer():
            inner()
            inner()
        turn:
            outer()
            choose b
            outer()
            choose c(m in 0 to code)
        """,
    "the depth of a call": """
        procedure first_call():
            second_call()
            second_call()
        procedure second_call():
            third_call()
            third_call()
        procedure third_call():
            last_call()
            last_call()
        procedure last_call():
            choose a
        turn:
            if code == 1:
                first_call()
                choose x
            else:
                first_call()
                choose y
        """,
    "a local of a call that one run made alone": """
        procedure ask(most: 0 to 2, is_last: flag):
            choose a
            if not is_last:
                ask(1, true)
                choose b(m in 0 to 2) where m <= most
        turn:
            if code == 1: ask(1, false)
            else: ask(2, false)
        """,
    "an exit from a call": """
        procedure quit():
            if code == 1: end the turn
        turn:
            choose a
            spare = 0
            quit()
            spare = 1
        after each turn later:
            choose b(m in 0 to spare)
        """,
    "the arguments of calls that each run made alone": """
        procedure ask(most: 0 to 2, is_last: flag):
            choose a(m in 0 to 2) where m <= most
            if not is_last:
                if code == 1: ask(1, true)
                else: ask(2, true)
        turn:
            ask(1, false)
        """,
    "two values that pick the same seat": """
        turn:
            secretly chance a(p in Player)
            if p == seat(1):
                as p: choose b
            else:
                as next_player(p): choose c
        """,
    "a seat that takes much working out": """
        turn:
            choose a(n in 1 to 9)
            as seat(n mod 2 + 1): choose b(m in 0 to code)
        """,
    "a condition that is half in view": """
        turn:
            open = next_player(me).own
            if open == code: choose a
            else: choose b
        """,
    "a local that is alike at first": """
        procedure wait():
            choose a
        turn:
            spare = 0
            wait()
            repeat:
                let kept = spare
                spare = code
                wait()
                choose:
                    b(m in 0 to kept): do nothing
                    c: stop repeating
        """,
    "the members of like choices": """
        turn:
            if code == 1: choose a(some_of in any of {n in 1 to 2 where n > open})
            else: choose a(some_of in any of {n in 1 to 2 where n > open + 1})
        """,
    "a card that may be passed unseen": PILES
    + """
        turn:
            choose give_away(p in Player, card in me.hand):
                move card from me.hand to p.kept
                as next_player(me): choose b(m in 1 to 3) where m <= card
            otherwise:
                choose c
        """,
    "the seat that a loop has come to": """
        turn:
            for p in Player where p == seat(code):
                choose a(m in 1 to 2) where m == 1 or p == me
                as p: choose b
                end the turn
        """,
    "a store of the seat that a loop has come to": """
        turn:
            for p in Player where p == seat(code):
                choose a
                spare = rank(p, Player)
                choose b(m in 0 to spare)
                as p: choose c
                end the turn
        """,
}
TIGHT = {
    "its own state": "turn:\n    choose a(m in 0 to me.own)",
    "the others' state": "turn:\n    may choose a(p in Player) where p != me and p.worn == 1: do nothing",
    "its own secret move": "turn:\n    secretly choose a(n in 1 to 2)\n    choose b(m in 1 to n)",
    "a secret once seen": "turn:\n    open = code\n    choose a\n    let kept = open\n    choose b(m in 0 to kept)",
    "a condition that is in view": "turn:\n    open = code\n    if open == 1: choose a\n    else: choose b",
    "like choices": "turn:\n    if code == 1: choose a(n in 1 to 2)\n    else: choose a(n in 1 to 2)",
    "a hidden count of open moves": "turn:\n    choose a(m in 0 to spare): spare = m",
    "ways that the next move tells apart": LEAKY["like moves by another"].replace("choose a", "choose b", 1),
    "ways that the next mover tells apart": """
        turn:
            for p in Player where p.own == 1:
                as p: choose a(m in 0 to me.own)
            chance roll(n in 1 to 2)
        """,
    "a phase that a secret ends": """
        turn:
            choose a
            phase playing while me.own + open < 3:
                choose b(m in 0 to me.own): open += 1
        """,
    "a call of itself": LEAKY["a local that a deeper call knew"].replace("ask(code,", "ask(me.own,"),
}


@pytest.fixture(params=["as usual", "as if large"])
def compiled(request, monkeypatch):
    """Compiled as if it were large, a game keeps its loops and calls."""
    for name, value in AS_IF_LARGE.items() if request.param == "as if large" else ():
        monkeypatch.setattr(name, value)
    return lambda rules: lower(f'language 1\ngame "Test"\nplayers 2\n{SECRET}{dedent(rules)}\n')


@pytest.mark.parametrize("way", LEAKY)
def test_a_leak_is_not_accepted(compiled, way):
    game = compiled(LEAKY[way])
    assert isinstance(LeakFinder(Playable(game)).everywhere(100_000), Leak)
    doubt = doubt_in_step(game.program)
    assert doubt and doubt.span


@pytest.mark.parametrize("way", TIGHT)
def test_moves_that_keep_secrets_are_accepted(compiled, way):
    game = compiled(TIGHT[way])
    assert LeakFinder(Playable(game)).everywhere(100_000) is True
    assert doubt_in_step(game.program) is None


def test_like_choices_must_have_the_same_slots(compiled):
    """Lowering gives them the same, but the proof doesn't count on that."""
    program = compiled(TIGHT["like choices"]).program
    last = [one for one in ir.walk(program.turn) if isinstance(one, ir.Choose)][-1]
    (param,) = last.options[0].params
    slot = replace(param.slot, domain=Domain(NUMBER, range(1, 2)))
    narrowed = replace(last, options=(replace(last.options[0], params=(replace(param, slot=slot),)),))

    def edited(body):
        return tuple(narrowed if one is last else ir.with_bodies(one, edited) for one in body)

    assert doubt_in_step(replace(program, turn=edited(program.turn))).span


@pytest.mark.slow
def test_no_tangled_game_that_leaks_is_accepted(monkeypatch):
    seen = Counter()
    for seed in range(round(45 * SCALE)):
        with monkeypatch.context() as patch, suppress(RulesError):
            for name, value in AS_IF_LARGE.items() if seed % 2 else ():
                patch.setattr(name, value)
            game = lower(text := tangled_game(seed + 100_000 * SEED))
            leaks = isinstance(LeakFinder(Playable(game)).everywhere(2000), Leak)
            is_accepted = doubt_in_step(game.program, 50_000) is None
            assert not (leaks and is_accepted), text
            seen.update(leaky=leaks, accepted=is_accepted)
    assert seen["leaky"] >= 3 * SCALE and seen["accepted"] >= 15 * SCALE


@pytest.mark.slow
def test_no_generated_game_that_leaks_is_accepted():
    seen = Counter()
    for seed in range(round(30 * SCALE)):
        text = accepted_program(Random(seed + 100_000 * SEED), replace(GUESSING, omitted=("piles", "burying")))
        with suppress(Undecidable):
            census = Census(Referee(rules := read(text), variants(rules)[-1]), most_runs=300)
            is_accepted = doubt_in_step(lower(text).program) is None
            leaks = judge_secrecy(Finding("proved" if is_accepted else "unknown", ""), census)
            seen.update(leaky=leaks, accepted=is_accepted)
    assert seen["leaky"] and seen["accepted"]


def test_a_proof_that_runs_out_of_work_proves_nothing(compiled):
    doubt = doubt_in_step(compiled(TIGHT["its own state"]).program, most_work=20)
    assert doubt and doubt.span is None


@pytest.mark.slow
def test_nothing_is_proved_until_faults_are_ruled_out(verified):
    rules = """
    state code: 0 to 1, seen by nobody
    state rung: 0 to 1000000
    turn:
        secretly choose a(n in 0 to 1): code = n
        rung = {}
    """
    found = verified(rules.format("min(rung + 1, 9)"))["moves_keep_secrets"]
    assert (found.verdict, found.reason) == ("proved", "by following what each seat knows")
    assert verified(rules.format("rung + 1"))["moves_keep_secrets"].verdict in ("tested", "unknown")


@pytest.mark.slow
def test_a_turn_too_large_to_run_twice_is_left_with_the_place_of_the_doubt(verified, monkeypatch):
    rules = "state code: 0 to 1, seen by nobody\nturn:\n    secretly chance a(n in 0 to 1): code = n\n"
    rules += "    look at code\n    choose b(m in 0 to code)\n"
    assert verified(rules)["moves_keep_secrets"].reason == "by running each turn twice"
    monkeypatch.setattr(settling, "size_of_two_runs", lambda program: 10**9)
    found = verified(rules)["moves_keep_secrets"]
    assert found.verdict == "tested" and found.line == 8 and "state of their own" in found.reason


def doubt_about(folder):
    """For the last edition, and its fewest players."""
    rules = read_rules(folder)
    every = variants(rules)
    variant = next(one for one in every if one.edition == every[-1].edition)
    return doubt_in_step(compile_game(rules, variant, "play").program)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["carcassonne", "catan", "dominion", "hanabi", "hearts", "love_letter"])
def test_the_example_games_are_accepted(name):
    assert doubt_about(EXAMPLES / name) is None


def test_a_game_of_many_cards_is_accepted(tmp_path):
    large_games.cards(tmp_path / "game", 500)
    assert doubt_about(tmp_path / "game") is None


PLANTED = {
    "Throne Room": (
        "dominion",
        "require chosen in Action else",
        "require chosen in Action - next_player(me).hand else",
    ),
    "Moat": ("dominion", "where Moat in me.hand:", "where Moat in me.hand or Moat in to_move.hand:"),
    "Cellar": (
        "dominion",
        'redraw "{me} draws as many":',
        'redraw "{me} draws as many" where Gold not in next_player(me).hand:',
    ),
    "buying": (
        "dominion",
        "phase buying while buys > 0:",
        "phase buying while buys > 0:\n        if Gold in next_player(me).hand: choose wait",
    ),
    "bargaining": ("catan", "sum(other.offered) < min(count(other.hand), 19)", "good in other.hand"),
    "the robber": ("catan", "require count(victim.hand) > 0 else", "require ore in victim.hand else"),
    "road building": (
        "catan",
        "(road_building):\n    repeat up to 2",
        "(road_building):\n    repeat up to (if knight in stock then 2 else 1)",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("place", PLANTED)
def test_a_leak_deep_in_a_large_game_is_not_accepted(tmp_path, place):
    name, old, new = PLANTED[place]
    folder = shutil.copytree(EXAMPLES / name, tmp_path / name, ignore=shutil.ignore_patterns(".fuzznet"))
    (file,) = (one for one in folder.glob("*.rules") if old in one.read_text(encoding="utf-8"))
    file.write_text(file.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    doubt = doubt_about(folder)
    assert doubt and doubt.span
