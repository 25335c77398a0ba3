"""The two halves of a mixture's EM step, when each class's log density is linear in some statistics of a row."""

import numpy as np

from graphpheno.parallel import blocks
from graphpheno.similarity import Matrix

CELLS = 65_536  # responsibilities held at a time, so that they stay in the cache


def in_blocks(statistics: Matrix, counts: np.ndarray, classes: int) -> list[tuple[Matrix, np.ndarray]]:
    size = max(CELLS // classes, 256) if isinstance(statistics, np.ndarray) else 20_000
    return [(statistics[block], counts[block]) for block in blocks(len(counts), size)]


def em_step(parts: list[tuple[Matrix, np.ndarray]], weights: np.ndarray) -> tuple[np.ndarray, float]:
    """From `weights` (statistics x classes): each class's expected sums of the statistics, and the log likelihood."""
    sums, likelihood = np.zeros(weights.shape), 0.0
    for statistics, counts in parts:
        chances, totals, peaks = _unscaled(statistics, weights)
        chances *= counts / totals
        sums += (chances @ statistics).T
        likelihood += counts @ (peaks + np.log(totals))
    return sums, float(likelihood)


def likeliest(statistics: Matrix, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's likeliest class, and its probability."""
    chances, totals, _ = _unscaled(statistics, weights)
    return chances.argmax(axis=0), 1 / totals


def _unscaled(statistics: Matrix, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    logs = np.ascontiguousarray(weights.T @ statistics.T)  # classes x rows, as sums down columns are the fast ones
    peaks = logs.max(axis=0)
    logs -= peaks
    np.maximum(logs, -60, out=logs)  # tinier numbers would slow the processor down
    chances = np.exp(logs, out=logs, dtype=np.float32, casting="same_kind")  # which is vectorised on more processors
    return chances, chances.sum(axis=0), peaks
