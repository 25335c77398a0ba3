"""Two partitions of the same rows, side by side. Labels count from 0."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from graphpheno.similarity import dense, indicator


def overlaps(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The F1 of each cluster of `one` with each of `other`. A row with a negative label is in none."""
    first, second = indicator(one), indicator(other)
    return 2 * dense(first.T @ second) / np.maximum(first.sum(axis=0)[:, None] + second.sum(axis=0), 1)


def f_measure(truth: np.ndarray, other: np.ndarray, counted: np.ndarray | None = None) -> float:
    """The F1 of each true cluster, or each of `counted`, with its best match, weighted by size.

    >>> round(35 * f_measure(np.array([0, 0, 0, 1]), np.array([0, 0, 0, 0])), 9)
    26.0
    """
    sizes, best = np.bincount(truth[truth >= 0]), overlaps(truth, other).max(axis=1, initial=0)
    own = slice(None) if counted is None else counted
    return float(np.average(best[own], weights=sizes[own])) if sizes.any() else np.nan


def covering(labels: np.ndarray, share: float) -> np.ndarray:
    """The fewest clusters that hold that share of the rows, largest first."""
    sizes = np.bincount(labels[labels >= 0])
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    return order[: np.searchsorted(np.cumsum(sizes[order]), share * len(labels)) + 1]


def matched(one: np.ndarray, other: np.ndarray) -> dict[int, int]:
    """For clusters of `other`, their partners in `one`, such that most rows stay (the Hungarian method)."""
    shared = dense(indicator(other).T @ indicator(one))
    pairs = zip(*linear_sum_assignment(shared, maximize=True), strict=True)
    return {int(own): int(partner) for own, partner in pairs if shared[own, partner]}
