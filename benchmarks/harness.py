"""Time contenders one after another, each in a fresh process, with its peak memory."""

import multiprocessing
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import psutil
from joblib.externals.loky import get_reusable_executor

RUNS, LONG_SECONDS = 3, 30  # the median of three runs, or one run of a slow contender


@dataclass(frozen=True)
class Contender:
    name: str
    run: Callable  # timed: from what `prepare` returns to a result
    prepare: Callable | None = None  # not timed: from the input to the contender's own form of it


@dataclass(frozen=True)
class Job:
    title: str
    inputs: dict[str, Callable]
    warm_up: Callable  # a small input, on which compilers do their work
    contenders: list[Contender]  # ours first
    quality: str
    judge: Callable  # from the input and a result to that quality


def report(job):
    print(f"\n### {job.title}\n")
    print(f"| Input | Contender | Seconds | Times ours | Peak MB | Added MB | {job.quality} |\n|{'---|' * 7}")
    for label, make in job.inputs.items():
        data, ours = make(), None
        for contender in job.contenders:
            seconds, start, peak, result = measure(partial(_timed, contender, job.warm_up(), data))
            ours = ours or seconds
            cells = (
                label,
                contender.name,
                f"{seconds:.3g}",
                f"{seconds / ours:.1f}",
                f"{peak:.0f}",
                f"{peak - start:.0f}",
            )
            print(f"| {' | '.join(cells)} | {job.judge(data, result):.4f} |", flush=True)


def measure(work):
    """`work` signals when its timed part begins. Memory is the whole process's, at that moment and at its peak."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=work, args=[theirs])
    process.start()
    theirs.close()
    start = peak = ours.recv()
    watched = psutil.Process(process.pid)
    while not ours.poll(0.01):
        peak = max(peak, watched.memory_info().rss)
    seconds, result = ours.recv(), ours.recv()
    process.join()
    return seconds, start / 1e6, peak / 1e6, result


def _timed(contender, small, data, pipe):
    prepare = contender.prepare or (lambda given: given)
    contender.run(prepare(small))
    prepared, times = prepare(data), []
    pipe.send(psutil.Process().memory_info().rss)
    while len(times) < RUNS and sum(times) < LONG_SECONDS:
        result, start = None, time.perf_counter()
        result = contender.run(prepared)
        times.append(time.perf_counter() - start)
    pipe.send(sorted(times)[len(times) // 2])
    pipe.send(result)
    get_reusable_executor().shutdown()  # a peer's idle workers would keep this process alive for minutes
