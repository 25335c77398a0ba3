"""Time a job's contenders one after another, each in a fresh process."""

from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.harness import heading, in_own_process, row, timed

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

    def report(self):
        heading(self.title, "Input", "Contender", "Seconds", "Times ours", "Peak MB", "Added MB", self.quality)
        for label, make in self.inputs.items():
            data, ours = make(), None
            for contender in self.contenders:
                _, (_, start), (seconds, peak), (result, _) = in_own_process(_turn, contender, self.warm_up(), data)
                ours, quality = ours or seconds, f"{self.judge(data, result):.4f}"
                row(label, contender.name, seconds, seconds / ours, peak, max(peak - start, 0), quality)


def _turn(contender, small, data):
    prepare = contender.prepare or (lambda given: given)
    contender.run(prepare(small))
    prepared, times = prepare(data), []
    yield from ("warm", "about to start")
    while len(times) < RUNS and sum(times) < LONG_SECONDS:
        result = None  # or two would be held at once
        seconds, result = timed(contender.run, prepared)
        times.append(seconds)
    yield sorted(times)[len(times) // 2]
    yield result
