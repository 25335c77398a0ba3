"""Features as the forest wants them: a byte for each value, and each distinct row once."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from graphpheno.parallel import blocks
from graphpheno.similarity import Matrix, dense, distinct_profiles

BINS = 256
ROWS_IN_CACHE = 16_384


@dataclass(frozen=True)
class Binned:
    values: np.ndarray  # features x distinct rows
    of_row: np.ndarray  # the distinct row of each input row
    list_start: np.ndarray  # by feature, into `list_rows`
    list_rows: np.ndarray  # the distinct rows above the lowest bin, for features that have few
    is_flag: np.ndarray  # by feature: it has such a list, and only two bins
    flag_start: np.ndarray  # by distinct row, into `flags`
    flags: np.ndarray  # those that each has
    ends: np.ndarray  # of each matrix's features

    def at(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`values` and `of_row` for some rows. Given as matrices x rows, each matrix is read at its own."""
        wanted = distinct_profiles(self.of_row[np.broadcast_to(rows, (len(self.ends), rows.shape[-1]))].T)
        parts = zip(np.split(self.values, self.ends[:-1]), wanted.rows.T, strict=True)
        return np.vstack([values.take(distinct, axis=1) for values, distinct in parts]), wanted.of_row


def bin_features(matrices: list[Matrix]) -> Binned:
    """Bin matrices that have the same rows, side by side. Outcomes play no part in it."""
    parts = [
        in_bins(each, bin_edges(each)) if isinstance(each, np.ndarray) else each.astype(np.uint8) for each in matrices
    ]
    identities = np.column_stack([distinct_profiles(part).of_row for part in parts])
    of_row = distinct_profiles(identities).of_row
    first = np.unique(of_row, return_index=True)[1]
    values = np.ascontiguousarray(np.vstack([dense(part[first].T) for part in parts]))
    lists = [np.flatnonzero(feature > 0) for feature in values]
    lists = [rows if 2 * len(rows) < len(first) else rows[:0] for rows in lists]
    starts, ends = np.cumsum([0, *map(len, lists)]), np.cumsum([part.shape[1] for part in parts])
    listed, is_flag = np.concatenate(lists).astype(np.uint32), (np.diff(starts) > 0) & (values.max(axis=1) == 1)
    by_row = sparse.csr_array((is_flag.repeat(np.diff(starts)), listed, starts), values.shape).T.tocsr()
    by_row.eliminate_zeros()
    return Binned(
        values, of_row, starts, listed, is_flag, by_row.indptr.astype(np.uint64), by_row.indices.astype(np.uint32), ends
    )


def bin_edges(numbers: np.ndarray) -> np.ndarray:
    """features x edges: where each bin but the lowest starts. Those that a feature does not need start at infinity."""
    edges = np.full((numbers.shape[1], BINS - 1), np.inf, np.promote_types(numbers.dtype, np.float32))
    for own, column in zip(edges, numbers.T, strict=True):
        ascending = np.sort(column)
        starts = ascending[1:][np.diff(ascending) > 0]
        if len(starts) >= BINS:
            starts = np.unique(ascending[np.arange(1, BINS) * len(ascending) // BINS])
        own[: len(starts)] = starts
    return edges


def in_bins(numbers: np.ndarray, edges: np.ndarray) -> np.ndarray:
    binned = np.empty(numbers.shape, dtype=np.uint8)
    for block in blocks(len(numbers), ROWS_IN_CACHE):
        for position, own in enumerate(edges):
            binned[block, position] = np.searchsorted(own[own < np.inf], numbers[block, position], side="right")
    return binned
