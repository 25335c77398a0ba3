"""One start of k-means. A sweep makes a thousand small fits, in which a library's overhead is most of the time."""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

from graphpheno.similarity import Matrix, dense

MOST_STEPS = 300

type Rows = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # as CSR, and each row's squared length


class Fit(NamedTuple):
    centres: np.ndarray
    clusters: np.ndarray
    inertia: float


class Lloyd:
    def __init__(self, matrix: Matrix, counts: np.ndarray) -> None:
        self._matrix, self._counts, rows = matrix, counts.astype(float), sparse.csr_array(matrix)
        self._rows = rows.indptr.astype(np.uint64), rows.indices.astype(np.uint32), rows.data, (rows * rows).sum(axis=1)

    def seeds(self, k: int, rng: np.random.Generator) -> np.ndarray:
        """Greedy k-means++ (Arthur and Vassilvitskii 2007): each centre is the best of a few draws."""
        draws = rng.random((k, 2 + int(np.log(k))))
        return dense(self._matrix[_seed(self._rows, self._matrix.shape[1], self._counts, draws)])

    def fit(self, start: np.ndarray, tolerance: float = 1e-6) -> Fit:
        """Until a step lowers the inertia by less than that share."""
        centres = start.T.copy()
        clusters, inertia = _iterate(self._rows, self._counts, centres, tolerance)
        return Fit(centres.T, clusters, inertia)


@njit(cache=True, nogil=True)
def _distances(rows: Rows, centres: np.ndarray, out: np.ndarray) -> None:
    """Squared, from each row to each column of `centres`."""
    starts, columns, values, lengths = rows
    own = (centres * centres).sum(axis=0)
    for row in range(len(out)):
        for centre in range(len(own)):
            out[row, centre] = lengths[row] + own[centre]
        for at in range(starts[row], starts[row + 1]):
            column, value = columns[at], 2 * values[at]
            for centre in range(len(own)):
                out[row, centre] -= value * centres[column, centre]


@njit(cache=True, nogil=True)
def _seed(rows: Rows, width: int, counts: np.ndarray, draws: np.ndarray) -> np.ndarray:
    starts, columns, values, _ = rows
    chosen, least = np.zeros(len(draws), np.int64), np.full(len(counts), np.inf)
    distances = np.empty((len(counts), draws.shape[1]))
    for number in range(len(draws)):
        chances = np.cumsum(counts * least if number else counts)
        drawn, centres = np.searchsorted(chances, draws[number] * chances[-1]), np.zeros((width, draws.shape[1]))
        for trial, row in enumerate(drawn):
            for at in range(starts[row], starts[row + 1]):
                centres[columns[at], trial] = values[at]
        _distances(rows, centres, distances)
        costs = np.zeros(len(drawn))
        for row in range(len(counts)):
            for trial in range(len(drawn)):
                distances[row, trial] = min(least[row], max(distances[row, trial], 0.0))
                costs[trial] += counts[row] * distances[row, trial]
        best = costs.argmin() if number else 0
        chosen[number], least = drawn[best], distances[:, best].copy()
    return chosen


@njit(cache=True, nogil=True)
def _iterate(rows: Rows, counts: np.ndarray, centres: np.ndarray, tolerance: float) -> tuple[np.ndarray, float]:
    """Moves `centres`, which are columns. One that loses all its rows stays where it is."""
    starts, columns, values, _ = rows
    width, k = centres.shape
    clusters, distances, inertia = np.zeros(len(counts), np.int64), np.empty((len(counts), k)), np.inf
    for step in range(MOST_STEPS):
        _distances(rows, centres, distances)
        sums, sizes, before, inertia = np.zeros((width, k)), np.zeros(k), inertia, 0.0
        for row in range(len(counts)):
            best, least = 0, np.inf
            for centre in range(k):
                if distances[row, centre] < least:
                    best, least = centre, distances[row, centre]
            clusters[row] = best
            sizes[best] += counts[row]
            inertia += counts[row] * max(least, 0.0)
            for at in range(starts[row], starts[row + 1]):
                sums[columns[at], best] += counts[row] * values[at]
        if before - inertia <= tolerance * inertia or step == MOST_STEPS - 1:
            break
        for column in range(width):
            for centre in range(k):
                if sizes[centre]:
                    centres[column, centre] = sums[column, centre] / sizes[centre]
    return clusters, inertia
