"""Data like the real data in every way but its clusters."""

from collections.abc import Callable

import numpy as np
from numba import njit
from scipy import sparse
from scipy.special import ndtri
from scipy.stats import rankdata

SWAPS_A_CODE = 10
Null = Callable[[np.random.Generator], np.ndarray | sparse.csr_array]


def gaussian_copula(rows: np.ndarray) -> Null:
    """Keeps each column's values, and the correlations of their normal scores."""
    values, scores = np.sort(rows, axis=0), ndtri(rankdata(rows, axis=0) / (len(rows) + 1))
    # Ties weaken the correlation of normal scores; this factor is how far, and undoes it.
    kept = [
        np.corrcoef(np.sort(column), ndtri(np.arange(1, len(rows) + 1) / (len(rows) + 1)))[0, 1] for column in scores.T
    ]
    correlation = np.atleast_2d(np.corrcoef(scores, rowvar=False)) / np.outer(kept, kept)
    np.fill_diagonal(correlation, 1)
    variances, axes = np.linalg.eigh(correlation.clip(-1, 1))
    root = axes * np.sqrt(variances.clip(0))

    def draw(rng: np.random.Generator) -> np.ndarray:
        ranks = (rng.normal(size=rows.shape) @ root.T).argsort(axis=0).argsort(axis=0)
        return np.take_along_axis(values, ranks, axis=0)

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
