"""One start of k-means. A sweep makes a thousand small fits, in which a library's overhead is most of the time."""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

from graphpheno.similarity import Matrix

MOST_STEPS = 300

type Compressed = tuple[np.ndarray, np.ndarray, np.ndarray]  # starts, positions and values


class Data(NamedTuple):
    by_row: Compressed
    by_column: Compressed
    lengths: np.ndarray  # squared, of each row
    counts: np.ndarray


class Fit(NamedTuple):
    centres: np.ndarray
    clusters: np.ndarray
    inertia: float


class Lloyd:
    def __init__(self, matrix: Matrix, counts: np.ndarray) -> None:
        rows = sparse.csr_array(matrix)
        by_row, by_column = (
            (each.indptr.astype(np.uint64), each.indices.astype(np.uint32), each.data) for each in (rows, rows.tocsc())
        )
        self._data = Data(by_row, by_column, (rows * rows).sum(axis=1), counts.astype(float))

    def seeds(self, k: int, rng: np.random.Generator) -> np.ndarray:
        """Greedy k-means++ (Arthur and Vassilvitskii 2007): each centre is the best of a few draws."""
        return _seeds(self._data, rng.random((k, 2 + int(np.log(k)))))

    def fit(self, start: np.ndarray, tolerance: float = 1e-6) -> Fit:
        """Until a step lowers the inertia by less than that share."""
        centres = start.copy()
        return Fit(centres, *_iterate(self._data, centres, tolerance))


@njit(cache=True, nogil=True)
def _distances(data: Data, centre: np.ndarray, out: np.ndarray) -> None:
    """Squared, from every row. It goes by column, so that a centre's zeros cost nothing."""
    (starts, rows, values), own = data.by_column, (centre * centre).sum()
    for row in range(len(out)):
        out[row] = data.lengths[row] + own
    for column in range(len(centre)):
        weight = 2 * centre[column]
        if starts[column + 1] - starts[column] == len(out):  # as numbers are, for which this is vectorised
            full = values[starts[column] : starts[column + 1]]
            for row in range(len(out)):
                out[row] -= weight * full[row]
        elif weight:
            for at in range(starts[column], starts[column + 1]):
                out[rows[at]] -= weight * values[at]


@njit(cache=True, nogil=True)
def _add(data: Data, row: int, times: float, total: np.ndarray) -> None:
    starts, columns, values = data.by_row
    for at in range(starts[row], starts[row + 1]):
        total[columns[at]] += times * values[at]


@njit(cache=True, nogil=True)
def _seeds(data: Data, draws: np.ndarray) -> np.ndarray:
    counts, width = data.counts, len(data.by_column[0]) - 1
    centres, least = np.zeros((len(draws), width)), np.full(len(counts), np.inf)
    for number in range(len(draws)):
        chances, before, lowest = np.cumsum(counts * least if number else counts), least, np.inf
        for draw in draws[number, : draws.shape[1] if number else 1]:
            centre, after, cost = np.zeros(width), np.empty(len(counts)), 0.0
            _add(data, np.searchsorted(chances, draw * chances[-1]), 1.0, centre)
            _distances(data, centre, after)
            for row in range(len(counts)):
                after[row] = min(before[row], max(after[row], 0.0))
                cost += counts[row] * after[row]
            if cost < lowest:
                centres[number], least, lowest = centre, after, cost
    return centres


@njit(cache=True, nogil=True)
def _iterate(data: Data, centres: np.ndarray, tolerance: float) -> tuple[np.ndarray, float]:
    """Moves `centres`, but only those that gained or lost a row. One that loses all stays where it is."""
    counts, k = data.counts, len(centres)
    clusters, distances, inertia = np.full(len(counts), -1), np.empty((k, len(counts))), np.inf
    sums, sizes, has_changed = np.zeros(centres.shape), np.zeros(k), np.ones(k, np.bool_)
    for step in range(MOST_STEPS):
        nearest, least = np.zeros(len(counts), np.int64), np.full(len(counts), np.inf)
        for centre in range(k):
            own = distances[centre]
            if has_changed[centre]:
                if step and sizes[centre]:
                    centres[centre] = sums[centre] / sizes[centre]
                _distances(data, centres[centre], own)
            for row in range(len(counts)):
                nearest[row] = centre if own[row] < least[row] else nearest[row]
                least[row] = min(own[row], least[row])
        before, inertia, has_changed[:] = inertia, 0.0, False
        for row in range(len(counts)):
            inertia += counts[row] * max(least[row], 0.0)
            if nearest[row] != clusters[row]:
                for centre, times in ((nearest[row], counts[row]), (clusters[row], -counts[row])):
                    if centre >= 0:
                        _add(data, row, times, sums[centre])
                        sizes[centre] += times
                        has_changed[centre] = True
        clusters = nearest
        if before - inertia <= tolerance * inertia or not has_changed.any():
            break
    return clusters, inertia
