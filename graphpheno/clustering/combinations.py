"""Codes that many of a group's rows hold together."""

from collections.abc import Sequence
from functools import reduce
from itertools import combinations

import numpy as np
from scipy import sparse

from graphpheno.similarity import dense

MOST_CODES = 40


def frequent(sets: sparse.csr_array, least: float) -> dict[tuple[int, ...], int]:
    """Each pair and triple that `least` rows or more hold, with their number, among the 40 commonest codes.

    >>> frequent(sparse.csr_array([[1.0, 1, 1], [1, 1, 0], [0, 1, 1]]), 2)
    {(0, 1): 2, (1, 2): 2}
    """
    totals = sets.sum(axis=0)
    common = np.sort(np.argsort(-totals, kind="stable")[: min(MOST_CODES, np.count_nonzero(totals >= least))])
    pairs = _held(sets, list(combinations(common.tolist(), 2)), least)
    triples = [(*pair, code) for pair in pairs for code in common.tolist() if (pair[1], code) in pairs]
    return pairs | _held(sets, triples, least)


def holders(sets: sparse.csr_array | sparse.csc_array, wanted: Sequence[tuple[int, ...]]) -> np.ndarray:
    """For each combination, the number of rows that hold all its codes."""
    used = sorted({*codes for codes in wanted})
    bits = dict(zip(used, np.packbits(dense(sets[:, used].T.astype(bool)), axis=1), strict=True))
    return np.array(
        [np.bitwise_count(reduce(np.bitwise_and, map(bits.__getitem__, codes))).sum() for codes in wanted], int
    )


def _held(sets: sparse.csr_array, wanted: Sequence[tuple[int, ...]], least: float) -> dict[tuple[int, ...], int]:
    return {codes: count for codes, count in zip(wanted, holders(sets, wanted).tolist(), strict=True) if count >= least}
