"""Hand independent fits to the workers of a Dask cluster."""

import pickle
import socket
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

import psutil
from joblib import parallel_config
lazy import cloudpickle
lazy import dask
lazy import distributed

from graphpheno.errors import ClusterError
from graphpheno.files import PACKAGE
from graphpheno.fingerprint import fingerprint
from graphpheno.parallel.spreading import native_pools, sending

WAIT_SECONDS = 30
LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "igraph", "leidenalg")


@contextmanager
def cluster(address: str) -> Iterator[None]:
    """Within the block, the scheduler at `address` runs the fits. TLS is set up in Dask's own configuration."""
    if not find_spec("distributed"):
        raise ClusterError('A scheduler needs Dask. In the clone, run: pip install ".[dask]"')
    check_private([address])
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise ClusterError(f"Cannot connect to a Dask scheduler at {address}. {error}") from error
    with client:
        _check_workers(client)
        token = sending.set(partial(_sent, client))
        try:
            yield
        finally:
            sending.reset(token)


def check_private(addresses: Iterable[str]) -> None:
    """Patients' rows go to another machine only by TLS, unless Dask is told in so many words that they may."""
    own = {
        "localhost",
        socket.gethostname(),
        *(each.address for card in psutil.net_if_addrs().values() for each in card),
    }
    for address in addresses:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        is_open = parts.scheme not in ("tls", "wss") and parts.hostname not in own
        if is_open and dask.config.get("distributed.comm.require-encryption", None) is not False:
            raise ClusterError(
                f"{address} is another machine, and patients' rows would go to it unencrypted. Use tls://, or on a "
                "network that you trust set DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION=False."
            )


def installed() -> dict[str, str]:
    """What results depend on. The code itself stands for our version, which a clone does not change."""
    code = [file.read_text(encoding="utf-8") for file in sorted(PACKAGE.rglob("*.py"))]
    python = "{}.{}".format(*sys.version_info)
    return {"graphpheno": fingerprint(code), "Python": python, **{name: version(name) for name in LIBRARIES}}


@dataclass
class Parcel:
    """A task as bytes, which the scheduler keeps. Each worker gets it once, and again if it has been restarted."""

    packed: bytes

    def __call__(self, item: object) -> Any:
        return self.task(item)

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return Parcel, (self.packed,)

    @cached_property
    def task(self) -> Callable:
        native_pools().limit(limits=1, user_api="blas")  # for good: the worker's other threads may be in a task
        return pickle.loads(self.packed)


@contextmanager
def _sent(client: distributed.Client, task: Callable) -> Iterator[distributed.Future]:
    # joblib would scatter the task to one worker, and lose it with that worker.
    try:
        with parallel_config(backend="dask", client=client, wait_for_workers_timeout=WAIT_SECONDS):
            yield client.submit(Parcel, cloudpickle.dumps(task), pure=False)
    except (distributed.KilledWorker, CancelledError, OSError) as error:
        raise ClusterError(f"The Dask cluster failed. Mend it, and run the study again. {error}") from error


def _check_workers(client: distributed.Client) -> None:
    try:
        client.wait_for_workers(1, WAIT_SECONDS)
    except TimeoutError as error:
        raise ClusterError(
            f"The scheduler had no worker within {WAIT_SECONDS} s. Start one with `dask worker`."
        ) from error
    check_private(client.nthreads())
    ours = installed()
    # By way of a lambda, which a worker that lacks graphpheno can still unpack.
    asked = client.run(lambda name=__name__: __import__(name, fromlist=["_"]).installed(), on_error="return")
    for worker, theirs in asked.items():
        if isinstance(theirs, Exception):
            raise ClusterError(f"The worker {worker} cannot run graphpheno: {theirs}. Install it there.")
        if other := [name for name in ours if theirs.get(name) != ours[name]]:
            raise ClusterError(f"The worker {worker} has another version of {' and '.join(other)}. Install the same.")
