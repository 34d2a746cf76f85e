"""Examples and odds tables come out as the referee works them out: their pins, given positions, moves and goals."""

from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest

from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.playtest.odds.tables import ScenarioFailed, work_out
from fuzznet_rules.verify.examples import run_examples
from tests.agreement.census import Undecidable
from tests.agreement.meaning import View
from tests.agreement.programs import STAGED
from tests.agreement.referee import Choice, Referee, step
from tests.agreement.standings import Standings
from tests.agreement.trials import read, run_trials
from tests.agreement.values import Fault

MOST_RUNS = 300


class ScenarioReferee(Referee):
    def _rest(self, view):
        """A scenario reads no scores or measures but those that it names."""
        return view


def referee_for(rules, scenario, players=None, settings=None):
    """Each pin is worked out with the other in force, unless the other needs it. There are only two settings."""
    plain = Variant(
        scenario.edition.text if scenario.edition else "plain",
        players or (scenario.players.value if scenario.players else 1),
        tuple((settings or {}).items()),
    )
    pins = {pin.name.text: pin.value for pin in scenario.settings if pin.name.text not in (settings or {})}

    def value(name):
        needs = {one: {n.text for n in s.descendants(pins[one]) if isinstance(n, s.Name)} - {one} for one in pins}
        others = [(other, value(other)) for other in pins if other in needs[name] and name not in needs[other]]
        return Referee(rules, replace(plain, settings=(*plain.settings, *others))).value(pins[name], View({}))

    return ScenarioReferee(rules, replace(plain, settings=(*plain.settings, *((name, value(name)) for name in pins))))


class Stage:
    """A scenario, played again from its start for each line of play."""

    def __init__(self, referee, scenario, names, reach="turn", goal=None, by=None):
        self.referee, self.scenario, self.names, self.runs = referee, scenario, names, 0
        self.reach, self.goal, self.by, self.asker = reach, goal, by, None
        self.starts_in_setup, self.first = None, None

    @property
    def me(self):
        """For a table that starts in set-up, whoever has the first turn in this line of play."""
        return (self.starts_in_setup and self.first) or self.asker

    def is_met(self):
        view = self.referee.for_goal
        return self.referee.value(self.goal, replace(view, names=self.names, me=self.me or view.me))

    def goes_on(self):
        is_in_reach = self.reach == "game" or (self.reach == "go-again" and self.referee.went_again)
        return is_in_reach and not self.is_met()

    def after(self, moves, played=0):
        """The next choice, or None at the end of the game or of a turn that was under way after `played` moves."""
        self.runs += 1
        if self.runs > MOST_RUNS:
            raise Undecidable
        referee, made, given = self.referee, 0, self.scenario.given
        self.state, self.first = None if given is None else referee.given(given, self.names), None
        found = step(run := referee.setup() if given is None else referee.turn(self.state))
        while True:
            if isinstance(found, Fault):
                raise found
            self.state = found.state
            self.first = self.first or (not isinstance(found, Choice) and found.state["to_move"])
            if isinstance(found, Choice):
                if made == len(moves):
                    return found
                found, made = step(run, moves[made]), made + 1
            elif found.state["game_over"] or (found.last and made > played and not self.goes_on()):
                return None
            else:
                found = step(run := referee.turn(found.state))

    def some_moves(self, random):
        moves = []
        while len(moves) < 3 and random.random() < 0.5 and (choice := self.after(moves, len(moves))):
            moves.append(random.choice(sorted(choice.weights)))
        return moves

    def chance(self, moves, played):
        if len(moves) > played + 12:
            raise Undecidable
        if not (choice := self.after(moves, played)):
            return Fraction(self.is_met())
        if self.asker is None:
            self.asker, self.starts_in_setup = choice.state["to_move"], self.scenario.given is None and not self.first
        side = self.referee.team_of(self.referee.value(self.by, view := View(choice.state, self.me)))
        helps = choice.actor in (one.order for one in side) or Standings(self.referee, view).is_cooperative()
        chances = {move: self.chance([*moves, move], played) for move in choice.weights}
        if choice.actor:
            return (max if helps else min)(chances.values())
        return sum(chances[move] * weight for move, weight in choice.weights.items()) / sum(choice.weights.values())


def with_moves(text, random):
    """Adds some legal moves to each scenario, before its last line, and names a seat to play for each table's goal."""
    rules = read(text)
    for declaration in reversed(rules.scenarios()):
        scenario = declaration.scenario
        last = declaration.goal if isinstance(declaration, s.Odds) else scenario.events[0]
        at = text.rindex("\n", 0, last.span.start) + 1
        if isinstance(declaration, s.Odds):
            text = f"{text[:at]}    by {random.choice(['me', 'seat(1)', 'seat(players)'])}\n{text[at:]}"
        try:
            moves = (
                []
                if getattr(declaration, "each", ())
                else Stage(referee_for(rules, scenario), scenario, {}).some_moves(random)
            )
        except Fault:
            continue
        text = text[:at] + "".join(f"    play {move}\n" for move in moves) + text[at:]
    return text


def moves_of(scenario):
    return [event.text for event in scenario.events if isinstance(event, s.Move)]


def check_example(rules, example, result, seen):
    stage, moves = Stage(referee_for(rules, example.scenario), example.scenario, {}), moves_of(example.scenario)
    try:
        stage.after(moves, len(moves))
        expected = stage.referee.value(example.scenario.events[-1].condition, View(stage.state, stage.state["to_move"]))
    except Fault as fault:
        assert not (fault.certain and result.passed)
        return
    assert result.passed == expected, result
    seen[f"examples that {'pass' if expected else 'fail'}"] += 1


def check_odds(rules, odds, random, seen, reach):
    scenario, moves, asked = odds.scenario, moves_of(odds.scenario), {}
    if not moves and random.random() < 0.4:
        asked = random.choice([{"players": rules.player_counts[-1]}, {"settings": {"base": random.randint(-2, 4)}}])
    referee = referee_for(rules, scenario, **asked)
    try:
        stages = [
            Stage(referee, scenario, view.names, reach, odds.goal, odds.by)
            for view in referee.cases(odds.each, None, View({}))
        ]
        expected = [stage.chance(moves, len(moves)) for stage in stages]
    except (Fault, Undecidable):
        seen["tables that fault or are too large"] += 1
        return None
    try:
        table = work_out(rules, odds, reach=reach, **asked)
    except (RuleFault, ScenarioFailed) as fault:
        raise AssertionError(f"the referee finds no fault in {odds.name.text}") from fault
    assert [entry.probability for entry in table.entries] == expected, odds.name.text
    seen.update(f"chances {'of 0 or 1' if chance in (0, 1) else 'in between'}" for chance in expected)
    seen[f"tables that reach: {reach}"] += 1
    return expected


def scenarios(text, random, seen):
    rules = read(with_moves(text, random))
    examples = [one for one in rules.scenarios() if isinstance(one, s.Example)]
    for example, result in zip(examples, run_examples(rules), strict=True):
        check_example(rules, example, result, seen)
    for odds in (one for one in rules.scenarios() if isinstance(one, s.Odds)):
        if (near := check_odds(rules, odds, Random(seed := random.random()), seen, "turn")) and min(near) < 1:
            further = check_odds(rules, odds, Random(seed), seen, random.choice(["go-again", "game"]))
            seen["chances that grow with the reach"] += further not in (None, near)


@pytest.mark.slow
def test_examples_and_odds_are_right(monkeypatch):
    monkeypatch.setenv("FUZZNET_ENGINE", "python")
    seen = run_trials(scenarios, STAGED, 18, lambda seen: seen["chances that grow with the reach"])
    kinds = ("examples that pass", "examples that fail", "chances of 0 or 1", "chances in between")
    assert min(seen[kind] for kind in kinds) >= 3 and seen["chances that grow with the reach"]
