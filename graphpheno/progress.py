"""Long steps say what they are doing, on a terminal only."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

_under_way: list[str] = []


@contextmanager
def step(text: str) -> Iterator[None]:
    """Show `text` on one line of standard error for as long as the block runs."""
    _under_way.append(text)
    _show()
    try:
        yield
    finally:
        _under_way.pop()
        _show()


@contextmanager
def waiting_for(lock: AbstractContextManager[object], what: str) -> Iterator[None]:
    """Hold `lock` for the block. Until it is ours, say why nothing happens."""
    with ExitStack() as held:
        with step(f"Waiting for another write to {what}"):
            held.enter_context(lock)
        yield


def _show() -> None:
    if sys.stderr.isatty():
        line = f"{_under_way[-1][:72]}..." if _under_way else ""
        print(f"\r{'':75}\r{line}", end="", file=sys.stderr, flush=True)
