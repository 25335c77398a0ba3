"""Features as the forest wants them: a byte for each value, and each distinct row once."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from graphpheno.similarity import Matrix, distinct_profiles

BINS = 256
MOST_CODES = 2000  # of one matrix: the commonest, as a rare code can split off few patients


@dataclass(frozen=True)
class Binned:
    values: np.ndarray  # features x distinct rows
    of_row: np.ndarray  # the distinct row of each input row
    list_start: np.ndarray  # by feature, into `list_rows`
    list_rows: np.ndarray  # the distinct rows above the lowest bin, for features that have few
    widths: list[int]  # how many features each matrix gave


def bin_features(matrices: list[Matrix]) -> Binned:
    """Bin matrices that have the same rows, side by side. Outcomes play no part in it."""
    blocks = [_bin_numbers(each) if isinstance(each, np.ndarray) else _common_codes(each) for each in matrices]
    identities = np.column_stack([distinct_profiles(block).of_row for block in blocks])
    of_row = distinct_profiles(identities).of_row
    first = np.unique(of_row, return_index=True)[1]
    values = np.vstack(
        [
            (block[first] if isinstance(block, np.ndarray) else block[first].astype(np.uint8).toarray()).T
            for block in blocks
        ]
    )
    lists = [
        np.flatnonzero(feature).astype(np.uint32)
        if 2 * np.count_nonzero(feature) < len(feature)
        else np.empty(0, np.uint32)
        for feature in values
    ]
    starts = np.cumsum([0, *map(len, lists)])
    widths = [block.shape[1] for block in blocks]
    return Binned(
        np.ascontiguousarray(values), of_row, starts, np.concatenate([np.empty(0, np.uint32), *lists]), widths
    )


def _bin_numbers(numbers: np.ndarray) -> np.ndarray:
    binned = np.empty(numbers.shape, dtype=np.uint8)
    for position, column in enumerate(numbers.T):
        edges = np.unique(column)[1:]
        if len(edges) >= BINS:
            edges = np.unique(np.quantile(column, np.arange(1, BINS) / BINS, method="higher"))
        binned[:, position] = np.searchsorted(edges, column, side="right")
    return binned


def _common_codes(sets: sparse.csr_array) -> sparse.csr_array:
    return sets[:, np.sort(np.argsort(-sets.sum(axis=0), kind="stable")[:MOST_CODES])]
