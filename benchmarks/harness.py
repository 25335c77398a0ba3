"""Time work in a fresh process, with its peak memory, and print Markdown tables."""

import multiprocessing
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial

import psutil
from joblib.externals.loky import get_reusable_executor

LOOK_EVERY = 0.02  # seconds


def heading(title, *columns):
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def row(*cells):
    print(f"| {' | '.join(map(_shown, cells))} |", flush=True)


def timed(work, *arguments):
    """Seconds, and the result."""
    start, result = time.perf_counter(), work(*arguments)
    return time.perf_counter() - start, result


def command(*arguments, **options):
    """The seconds and peak MB of a graphpheno command."""
    start, quiet = time.perf_counter(), {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    process = psutil.Popen([sys.executable, "-m", "graphpheno", *map(str, arguments)], **quiet, **options)
    peak = _peak(process, lambda: process.poll() is not None or time.sleep(LOOK_EVERY))
    if process.wait():
        raise SystemExit(f"graphpheno {' '.join(map(str, arguments))} failed.")
    return time.perf_counter() - start, peak


def in_own_process(generate, *arguments):
    """Each thing that `generate` yields, with the process's peak MB since the one before."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=_send, args=[theirs, generate, arguments])
    process.start()
    theirs.close()
    with suppress(EOFError):
        while True:
            peak = _peak(psutil.Process(process.pid), partial(ours.poll, LOOK_EVERY))
            yield ours.recv(), peak
            ours.send(None)
    process.join()
    if process.exitcode:
        raise SystemExit(f"{generate.__name__} failed.")


def _shown(cell):
    return cell if isinstance(cell, str) else f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}"


def _send(pipe, generate, arguments):
    for each in generate(*arguments):
        pipe.send(each)
        pipe.recv()  # so that no step begins before its memory is watched
    get_reusable_executor().shutdown()  # a peer's idle workers would keep this process alive for minutes


def _peak(process, is_done):
    peak = 0
    with suppress(psutil.NoSuchProcess):
        while (peak := max(peak, process.memory_info().rss)) and not is_done():
            pass
    return peak / 1e6
