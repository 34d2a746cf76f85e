"""A real Dask cluster on loopback gives the same report as this machine, even when a worker is killed."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from fuzznet_rules.backends.choosing import why_not_native
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.playtest.running import cluster as clustering
from fuzznet_rules.playtest.running.experiment import Experiment, shared_rules
from fuzznet_rules.playtest.running.simulation import simulate
from fuzznet_rules.playtest.running.workers import LocalWorkers, WorkersError
from tests.cards.tables import Folder, write_xlsx
from tests.playtest.playing import invoke, timeless

distributed = pytest.importorskip("distributed")
NO_DASHBOARD = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}


def local_cluster(workers, **options):
    options |= {"host": "127.0.0.1", "scheduler_port": 0, "scheduler_kwargs": NO_DASHBOARD}
    return distributed.LocalCluster(n_workers=workers, threads_per_worker=1, silence_logs=60, **options)


@pytest.fixture(scope="module")
def pig(root):
    rules = shared_rules(root / "docs/examples/pig")
    return Experiment(rules.sources, variant(rules), ("random", "hold_at_twenty"), 1, 100_000)


@pytest.mark.slow
def test_a_cluster_gives_the_same_report_though_a_worker_dies(root, pig, fuzznet, tmp_path):
    games = 2_000 if why_not_native() else 40_000
    with closing(LocalWorkers(1, games, native=False)) as workers:
        expected = simulate(pig, games, workers).report.model_dump(mode="json", exclude={"seconds"})
    with local_cluster(2) as cluster, distributed.Client(cluster) as client:
        options = ["--bots", ",".join(pig.bots), "--games", games, "--format", "json"]
        run = fuzznet("simulate", root / "docs/examples/pig", *options, "--cluster", cluster.scheduler_address)
        assert (run.returncode, run.stderr if not why_not_native() else "") == (0, "")
        assert json.loads(run.stdout) | {"seconds": 0} == expected | {"seconds": 0}

        more = ["simulate", root / "docs/examples/pig", "--bots", "random,hold_at_twenty,mcts:2", "--round-robin"]
        more += [
            "--games",
            6,
            "--sweep",
            "target=10,20",
            "--by",
            "winning_bank",
            "--save",
            tmp_path,
            "--format",
            "json",
        ]
        assert timeless(invoke(*more, "--cluster", cluster.scheduler_address)) == timeless(invoke(*more, "--jobs", 2))

        pids, killed = client.run(os.getpid), []

        def kill_a_busy_worker(_):
            busy = [address for address, tasks in client.processing().items() if tasks]
            if busy and not killed:
                killed.append(pids[busy[0]])
                pytest.importorskip("psutil").Process(killed[0]).kill()

        with closing(clustering.Cluster(cluster.scheduler_address)) as workers:
            report = simulate(pig, games, workers, kill_a_busy_worker).report
        assert killed and report.model_dump(mode="json", exclude={"seconds"}) == expected


def test_a_cluster_without_workers_or_without_a_scheduler_is_an_error(pig, monkeypatch):
    monkeypatch.setattr(clustering, "PATIENCE", 0.3)
    monkeypatch.setattr(clustering, "CONNECTING", 2)
    with local_cluster(0) as cluster:
        address = cluster.scheduler_address
        with closing(clustering.Cluster(address)) as workers, pytest.raises(WorkersError, match="no workers"):
            simulate(pig, 10, workers)
    with pytest.raises(WorkersError, match="can't reach"):
        clustering.Cluster(address)


@pytest.mark.parametrize("address", ["", "nonsense://x:1", "tcp://127.0.0.1", "127.0.0.1:port", "127.0.0.1:99999"])
def test_a_malformed_address_is_refused_before_connecting(address, monkeypatch):
    monkeypatch.setattr(distributed, "Client", lambda *_, **__: pytest.fail("it tried to connect"))
    with pytest.raises(WorkersError, match="can't reach"):
        clustering.Cluster(address)


@pytest.mark.slow
def test_a_worker_must_have_the_same_code_wherever_it_lies_and_however_its_lines_end(root, tmp_path, fuzznet):
    copy = shutil.copytree(root / "fuzznet_rules", tmp_path / "fuzznet_rules")
    for file in copy.rglob("*.py"):
        file.write_bytes(file.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    with local_cluster(1) as cluster:
        command = ["simulate", root / "docs/examples/pig", "--games", 10, "--cluster", cluster.scheduler_address]
        assert fuzznet(*command, env={}).returncode == 0
        with (copy / "playtest/table.py").open("a") as file:
            file.write("CHANGED = True\n")
        done = fuzznet(*command, env={})
    assert (done.returncode, done.stdout) == (2, "") and "a worker has other fuzznet code" in done.stderr


SCHEDULER_WITHOUT_FUZZNET = f"""
import sys, distributed
sys.modules["fuzznet_rules"] = None
options = dict(host="127.0.0.1", scheduler_port=0, protocol="tcp://", scheduler_kwargs={NO_DASHBOARD})
with distributed.LocalCluster(n_workers=1, processes=False, silence_logs=60, **options) as cluster:
    print(cluster.scheduler_address, flush=True)
    sys.stdin.read()
"""


@pytest.mark.slow
def test_the_scheduler_needs_fuzznet_too(pig):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-c", SCHEDULER_WITHOUT_FUZZNET], **pipes) as scheduler,
        closing(clustering.Cluster(scheduler.stdout.readline().strip())) as workers,
        pytest.raises(WorkersError, match="fuzznet on the scheduler"),
    ):
        simulate(pig, 10, workers)


@pytest.mark.slow
def test_a_workbook_travels_with_the_rules(tmp_path):
    turn = "state points: 0 to 9\nturn:\n    choose pick(card in Card): points = card.cost\n"
    folder = Folder(tmp_path, "cost: 0 to 9", more=f"{turn}end done at once when true\nscore s = points", file="a.xlsx")
    write_xlsx(folder.file, {"Cards": [["Name", "Cost"], ["Asp", 7]]})
    rules = shared_rules(folder.rules)
    experiment = Experiment(rules.sources, variant(rules), ("random",), 1, 100)
    with closing(LocalWorkers(1, 5, native=False)) as workers:
        expected = simulate(experiment, 5, workers).report.model_dump(exclude={"seconds"})
    folder.file.unlink()
    with local_cluster(1) as cluster, closing(clustering.Cluster(cluster.scheduler_address)) as workers:
        assert simulate(experiment, 5, workers).report.model_dump(exclude={"seconds"}) == expected
