"""A real Dask cluster on loopback gives the same report as this machine, even when a worker is killed."""

import json
import os
import signal
from contextlib import closing

import pytest

from fuzznet_rules.engine.kernel import why_not_native
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.playtest import cluster as clustering
from fuzznet_rules.playtest.simulation import simulate
from fuzznet_rules.playtest.trial import Trial, shared_rules
from fuzznet_rules.playtest.workers import LocalWorkers, WorkersError

distributed = pytest.importorskip("distributed")


def local_cluster(workers):
    address = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    return distributed.LocalCluster(n_workers=workers, threads_per_worker=1, silence_logs=60, **address)


@pytest.fixture(scope="module")
def pig(root):
    rules = shared_rules(root / "docs/examples/pig")
    return Trial(rules.sources, variant(rules), ("random", "hold_at_twenty"), 1, 100_000)


def test_a_cluster_gives_the_same_report_though_a_worker_dies(root, pig, fuzznet):
    games = 2_000 if why_not_native() else 40_000
    with closing(LocalWorkers(1, games, native=False)) as workers:
        expected = simulate(pig, games, workers).model_dump(mode="json", exclude={"seconds"})
    with local_cluster(2) as cluster, distributed.Client(cluster) as client:
        options = ["--bots", ",".join(pig.bots), "--games", games, "--format", "json"]
        run = fuzznet("simulate", root / "docs/examples/pig", *options, "--cluster", cluster.scheduler_address)
        assert (run.returncode, run.stderr if not why_not_native() else "") == (0, "")
        assert json.loads(run.stdout) | {"seconds": 0} == expected | {"seconds": 0}

        pids, killed = client.run(os.getpid), []

        def kill_a_busy_worker(_):
            busy = [address for address, tasks in client.processing().items() if tasks]
            if busy and not killed:
                killed.append(pids[busy[0]])
                os.kill(killed[0], signal.SIGKILL)

        with closing(clustering.Cluster(cluster.scheduler_address)) as workers:
            report = simulate(pig, games, workers, kill_a_busy_worker)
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
