"""Codes that many of a group's rows hold together."""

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
    flags, found = dense(sets[:, common]), {}
    for position, code in enumerate(common.tolist()):
        later, holders = common[position + 1 :].tolist(), flags[flags[:, position] > 0, position + 1 :]
        together = np.triu(holders.T @ holders)  # its diagonal counts the pairs
        for one, other in np.argwhere(together >= least):
            found[tuple(dict.fromkeys((code, later[one], later[other])))] = int(together[one, other])
    return found
