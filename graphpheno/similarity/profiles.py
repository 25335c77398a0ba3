"""Distinct rows in an order set by their content, so that row order and ids can change no result."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy import sparse

from graphpheno.errors import InputError

type Matrix = np.ndarray | sparse.csr_array
"""Dense rows are numbers; sparse rows are sets of codes."""


@dataclass(frozen=True, eq=False)
class Profiles:
    rows: Matrix
    counts: np.ndarray  # how many input rows each profile stands for
    of_row: np.ndarray  # the profile of each input row
    found: dict[int, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)  # neighbours, by their number

    def of_rows(self, rows: np.ndarray) -> Self:
        """The profiles of some of the input rows."""
        kept, of_row, counts = np.unique(self.of_row[rows], return_inverse=True, return_counts=True)
        return replace(self, rows=self.rows[kept], counts=counts, of_row=of_row, found={})

    def sample(self, most: int, seed: int) -> Self:
        """At most that many profiles, each with its count."""
        if len(self.counts) <= most:
            return self
        kept = np.random.default_rng(seed).choice(len(self.counts), most, replace=False)
        return self.of_rows(np.isin(self.of_row, kept))


def as_matrix(data: object) -> Matrix:
    """Check `data` and return it as float rows, or as sets with sorted members."""
    if not sparse.issparse(data):
        numbers = np.asarray(data, dtype=np.float64)
        if numbers.ndim != 2 or not np.isfinite(numbers).all():
            raise InputError("Rows of numbers must form a table with no missing or infinite value.")
        return numbers
    sets = sparse.csr_array(data, dtype=np.float64, copy=True)
    sets.sum_duplicates()
    sets.eliminate_zeros()
    if (sets.data != 1).any():
        raise InputError("Jaccard compares sets, so a sparse matrix must hold 0 and 1. Pass numbers dense.")
    return sparse.csr_array((sets.data, sets.indices.astype(np.int32), sets.indptr.astype(np.int32)), shape=sets.shape)


def dense(matrix: Matrix) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray(order="C")


def indicator(labels: np.ndarray, count: int | None = None, weights: np.ndarray | None = None) -> sparse.csr_array:
    """rows x labels, with each row's weight, or 1, under its label. A negative label leaves the row empty.

    >>> indicator(np.array([1, -1, 0])).toarray().tolist()
    [[0.0, 1.0], [0.0, 0.0], [1.0, 0.0]]
    """
    has_label = labels >= 0
    values = np.ones(len(labels)) if weights is None else weights.astype(float)
    parts = values[has_label], labels[has_label].astype(np.int32), np.append(0, np.cumsum(has_label)).astype(np.int32)
    return sparse.csr_array(parts, shape=(len(labels), labels.max(initial=-1) + 1 if count is None else count))


def distinct_profiles(matrix: Matrix) -> Profiles:
    """Collapse identical rows. Sets come out sorted by size, which the Jaccard search relies on.

    >>> distinct_profiles(np.array([[2.0], [1.0], [2.0]])).of_row.tolist()
    [1, 0, 1]
    """
    if 0 in matrix.shape:
        return Profiles(
            matrix[:1], np.full(min(matrix.shape[0], 1), matrix.shape[0]), np.zeros(matrix.shape[0], np.int32)
        )
    keys = matrix.T if isinstance(matrix, np.ndarray) else _set_keys(matrix)
    order = np.lexsort(keys[::-1])
    ordered = keys[:, order]
    is_first = np.ones(len(order), dtype=bool)
    is_first[1:] = (ordered[:, 1:] != ordered[:, :-1]).any(axis=0)
    of_row = np.empty(len(order), dtype=np.int32)
    of_row[order] = np.cumsum(is_first) - 1
    return Profiles(matrix[order[is_first]], np.bincount(of_row), of_row)


def _set_keys(sets: sparse.csr_array) -> np.ndarray:
    """Each set's size and a 128-bit hash of its members: an order that favours no code."""
    salts = np.random.PCG64(0).random_raw(2 * sets.shape[1]).reshape(-1, 2)
    return np.vstack([np.diff(sets.indptr).astype(np.uint64), (sets.astype(np.uint64) @ salts).T])
