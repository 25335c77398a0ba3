"""Hand independent fits to the workers of a Dask cluster."""

import pickle
import socket
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cache, cached_property, partial
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

import psutil
lazy import cloudpickle
lazy import dask
lazy import distributed

from graphpheno.errors import ClusterError
from graphpheno.files import PACKAGE
from graphpheno.fingerprint import fingerprint
from graphpheno.parallel.spreading import elsewhere, native_pools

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
        try:
            client.wait_for_workers(1, WAIT_SECONDS)
        except TimeoutError as error:
            raise ClusterError(f"{address} had no worker within {WAIT_SECONDS} s. Start one: dask worker") from error
        _send(client, abs, list(range(len(client.nthreads()))))  # a wrong installation shows now, not after the load
        token = elsewhere.set(partial(_send, client))
        try:
            yield
        finally:
            elsewhere.reset(token)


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


@cache
def installed() -> dict[str, str]:
    """What results depend on. The code itself stands for our version, which a clone does not change."""
    code = [file.read_text(encoding="utf-8") for file in sorted(PACKAGE.rglob("*.py"))]
    python = "{}.{}".format(*sys.version_info)
    return {"graphpheno": fingerprint(code), "Python": python, **{name: version(name) for name in LIBRARIES}}


class Parcel:
    """A task as bytes, which the scheduler keeps. Each worker gets it once, and again if it has been restarted.

    joblib's own Dask backend gives a task's data to one worker, and loses it with that worker.
    """

    def __init__(self, packed: bytes, wanted: dict[str, str]) -> None:
        self.packed, self.wanted = packed, wanted

    def __reduce__(self) -> tuple[type, tuple]:
        return Parcel, (self.packed, self.wanted)

    def apply(self, item: object) -> Any:
        return self.task(item)

    @cached_property
    def task(self) -> Callable:
        if other := [name for name, own in self.wanted.items() if installed().get(name) != own]:
            raise ClusterError(f"A Dask worker has another version of {' and '.join(other)}. Install the same on all.")
        native_pools().limit(limits=1, user_api="blas")  # for good: the worker's other threads may be in a task
        return pickle.loads(self.packed)


def _send(client: distributed.Client, task: Callable, items: list) -> list:
    packed = cloudpickle.dumps(task)
    try:
        check_private(client.nthreads())
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # that a large parcel should be scattered
            parcel = client.submit(Parcel, packed, installed(), pure=False)
        return client.gather(client.map(Parcel.apply, [parcel] * len(items), items, pure=False))
    except (distributed.KilledWorker, CancelledError, OSError, ImportError, RuntimeError) as error:
        raise ClusterError(
            f"The Dask cluster failed: {error!r:.200}\nIts scheduler and workers must be up, and have graphpheno."
        ) from error
