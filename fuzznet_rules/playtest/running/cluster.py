"""Batches of games on a Dask cluster. The rules travel with each batch, so the machines need share no files."""

import logging
import pickle
import time
from collections.abc import Callable
from concurrent.futures import CancelledError

from fuzznet_rules.code_digest import CODE_DIGEST
from fuzznet_rules.playtest.running.experiment import Batch, Experiment, play_batch
from fuzznet_rules.playtest.running.workers import Workers, WorkersError

CONNECTING = 10.0
PATIENCE = 60.0
"""Seconds to wait while the cluster has no workers."""
_ADVICE = "install this same fuzznet on the scheduler and on every worker, and restart them"


def _play_if_same(digest: str, experiment: bytes, numbers: range) -> Batch | None:
    """Plays a batch, unless this worker has other code, which could count other games. Such code might not read the
    experiment either, so that comes still packed."""
    return play_batch(pickle.loads(experiment), numbers) if digest == CODE_DIGEST else None


class Cluster(Workers):
    """Workers on a Dask cluster. If one dies, its batch is played again elsewhere and counted once, so the report is
    the same."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
            from distributed.comm import get_address_host_port
        except ImportError:
            raise WorkersError('--cluster needs Dask: pip install "dask[distributed]"') from None
        self._address = address
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        try:
            host, port = get_address_host_port(address)  # A client that is given a bad address hangs as it closes.
            if not (host and 0 < port < 1 << 16):
                raise ValueError("it needs a host and a port")
            self._client = Client(address, timeout=CONNECTING, set_as_default=False)
        except (OSError, ValueError, TypeError, NotImplementedError) as error:
            raise WorkersError(f"can't reach a Dask scheduler at {address}: {error}") from None
        self._threads, self._asked = 0, -PATIENCE

    def width(self) -> int:
        if time.monotonic() - self._asked > 1:
            self._threads, self._asked = self._await_workers(), time.monotonic()
        return self._threads

    def _await_workers(self) -> int:
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            try:
                threads: int = sum(self._client.nthreads().values())
            except Exception as error:  # Dask raises plain `Exception` once it has closed.
                raise self._lost(error) from None
            if threads:
                return threads
            time.sleep(0.2)
        raise WorkersError(f"the cluster at {self._address} has had no workers for {PATIENCE:.0f} seconds")

    def _lost(self, error: BaseException) -> WorkersError:
        return WorkersError(f"lost the cluster at {self._address}: {error}")

    def submit(self, experiment: Experiment, numbers: range) -> Callable[[], Batch]:
        try:
            future = self._client.submit(_play_if_same, CODE_DIGEST, pickle.dumps(experiment), numbers, pure=False)
        except Exception as error:
            raise self._lost(error) from None

        def result() -> Batch:
            while True:
                try:
                    batch: Batch | None = future.result(timeout=1)
                    break
                except TimeoutError:
                    self._await_workers()
                except CancelledError as error:
                    raise self._lost(error) from None
                except Exception as error:
                    why = f"{type(error).__name__}: {error}"
                    raise WorkersError(f"a batch failed on the cluster ({why}); {_ADVICE}") from None
            if batch is None:
                raise WorkersError(f"a worker has other fuzznet code than this machine; {_ADVICE}")
            return batch

        return result

    def close(self) -> None:
        self._client.close()
