"""The one place where independent work is handed out."""

import threading
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import cache, partial
from multiprocessing.pool import ThreadPool

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

elsewhere: ContextVar[Callable[[Callable, list], list] | None] = ContextVar("elsewhere", default=None)
"""What does `run_each`'s work on other machines, if anything does."""
_worker = threading.local()


def run_each[Item, Result](task: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply `task` to every item, on all cores, and keep the order. Within a task it is a plain loop.

    A task may be sent to another machine with all that it refers to, so it must refer to no id and no graph.
    """
    if getattr(_worker, "is_busy", False):
        return list(map(task, items))
    items = list(items)
    if len(items) > 1 and (send := elsewhere.get()):
        return send(partial(_on_one_thread, task), items)
    with native_pools().limit(limits=1, user_api="blas"):
        if len(items) < 2:
            return [_on_one_thread(task, item) for item in items]
        with ThreadPool(min(len(items), cpu_count())) as pool:  # joblib's own pool looks for results only every 10 ms
            return list(pool.imap(partial(_on_one_thread, task), items))


def run_one[Result](task: Callable[[], Result]) -> Result:
    """Run `task` here and on one thread, so that its result is the same on any number of cores."""
    return run_each(lambda _: task(), [None])[0]


def blocks(count: int, size: int) -> list[slice]:
    """Cut `count` rows into slices of at most `size`."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


@cache
def native_pools() -> ThreadpoolController:
    import sklearn  # noqa: F401  (loads the OpenMP runtime, which must be there to be found)

    return ThreadpoolController()


def _on_one_thread[Item, Result](task: Callable[[Item], Result], item: Item) -> Result:
    # A sum split over threads depends on their number, and results must not.
    with native_pools().limit(limits=1, user_api="openmp"):
        _worker.is_busy = True
        try:
            return task(item)
        finally:
            _worker.is_busy = False
