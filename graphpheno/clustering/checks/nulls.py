"""Data like the real data in every way but its clusters."""

from collections.abc import Callable

import numpy as np
from numba import njit
from scipy import sparse
from scipy.special import ndtri
from scipy.stats import rankdata

SWAPS_A_CODE = 10
Null = Callable[[np.random.Generator], np.ndarray | sparse.csr_array]


def gaussian_copula(numbers: np.ndarray, flags: np.ndarray) -> Null:
    """Keeps each patient's flags and categories, each number's values, and the correlations of their normal scores."""
    count, values = len(numbers), np.sort(numbers, axis=0)
    scores, even = ndtri(rankdata(numbers, axis=0) / (count + 1)), ndtri(np.arange(1, count + 1) / (count + 1))
    # Ties weaken the correlation of normal scores; `kept` is how far, and undoes it.
    kept = np.array([np.corrcoef(np.sort(column), even)[0, 1] for column in scores.T])
    scores = (scores - scores.mean(axis=0)) / scores.std(axis=0) / kept
    flags = flags - flags.mean(axis=0)
    explained = flags @ np.linalg.lstsq(flags, scores, rcond=1e-5)[0]
    correlation = scores.T @ scores / count
    np.fill_diagonal(correlation, 1)
    variances, axes = np.linalg.eigh(correlation.clip(-1, 1) - explained.T @ explained / count)
    root = axes * np.sqrt(variances.clip(0))

    def draw(rng: np.random.Generator) -> np.ndarray:
        ranks = (explained + rng.normal(size=numbers.shape) @ root.T).argsort(axis=0).argsort(axis=0)
        return np.hstack([np.take_along_axis(values, ranks, axis=0), flags])

    return draw


def same_totals(sets: sparse.csr_array) -> Null:
    """Keeps each patient's number of codes, and each code's number of patients."""
    rows = np.repeat(np.arange(sets.shape[0]), np.diff(sets.indptr))

    def draw(rng: np.random.Generator) -> sparse.csr_array:
        codes = sets.indices.copy()
        _swap(sets.indptr, rows, codes, rng.integers(sets.nnz, size=(SWAPS_A_CODE * sets.nnz, 2), dtype=np.int32))
        return sparse.csr_array((sets.data, codes, sets.indptr), shape=sets.shape)

    return draw


@njit(cache=True, nogil=True)
def _swap(starts: np.ndarray, rows: np.ndarray, codes: np.ndarray, pairs: np.ndarray) -> None:
    """Swap each pair of codes between their patients, unless one would then have a code twice."""
    for pair in range(len(pairs)):
        one, other, clashes = pairs[pair, 0], pairs[pair, 1], False
        for at in range(starts[rows[one]], starts[rows[one] + 1]):
            clashes |= codes[at] == codes[other]
        for at in range(starts[rows[other]], starts[rows[other] + 1]):
            clashes |= codes[at] == codes[one]
        if not clashes:
            codes[one], codes[other] = codes[other], codes[one]
