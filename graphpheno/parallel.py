"""The one place where independent work is spread over cores."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import TypeVar

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")


def run_each(task: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply `task` to every item, on all cores, and keep the order."""
    items = list(items)
    with _native_pools().limit(limits=1, user_api="blas"):
        jobs = (delayed(_on_one_thread)(task, item) for item in items)
        return Parallel(n_jobs=-1 if len(items) > 1 else 1, prefer="threads")(jobs)


def blocks(count: int, size: int) -> list[slice]:
    """Cut `count` rows into slices of at most `size`."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def _on_one_thread(task: Callable[[Item], Result], item: Item) -> Result:
    # A sum split over threads depends on their number, and results must not.
    with _native_pools().limit(limits=1, user_api="openmp"):
        return task(item)


@cache
def _native_pools() -> ThreadpoolController:
    import sklearn  # noqa: F401  (loads the OpenMP runtime, which must be there to be found)

    return ThreadpoolController()
