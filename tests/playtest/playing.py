"""Runs experiments for the tests."""

import json
import re
from contextlib import closing

from typer.testing import CliRunner

from fuzznet_rules.backends.choosing import why_not_native
from fuzznet_rules.backends.protocol import ints
from fuzznet_rules.cli.app import app
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.playtest.running.experiment import Experiment, shared_rules
from fuzznet_rules.playtest.running.simulation import simulate
from fuzznet_rules.playtest.running.workers import LocalWorkers


def trial_of(path, bots="random", edition=None, players=None, move_limit=100_000, seed=1, settings=None, **more):
    rules = shared_rules(path)
    played = variant(rules, edition, players, settings)
    return Experiment(rules.sources, played, tuple(bots.split(",")), seed, move_limit, **more)


def report_of(trial, games, jobs=1):
    with closing(LocalWorkers(jobs, games, native=not why_not_native())) as workers:
        return simulate(trial, games, workers).report


def tally_of(trial, backend_for, games):
    return trial.runner(backend_for(trial.compiled().program)).play(1, range(games), ints(1))


def invoke(*arguments, code=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.stdout


def said(report, topic):
    """The one conclusion on it, from a report or from its JSON."""
    fields = report if isinstance(report, dict) else report.model_dump()
    [found] = [one for one in fields["conclusions"] if one["topic"] == topic]
    return found


def timeless(text):
    return json.loads(re.sub(r'"(seconds|engine)": [^,]*', r'"\1": 0', text))
