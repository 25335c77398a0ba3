"""Ward's agglomerative clustering (Ward 1963, J Am Stat Assoc 58:236), cut at the elbow of the cost.

The libraries' forms of it take no weights, which profiles and micro-clusters need.
"""

import numpy as np
from numba import njit
from pydantic import PositiveInt
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.metrics.pairwise import euclidean_distances

from graphpheno.clustering.base import Method
from graphpheno.clustering.tabular.centres import closest, means, squared_distances
from graphpheno.clustering.tabular.choosing import Range, candidates, elbow
from graphpheno.parallel import run_one
from graphpheno.settings import Seed
from graphpheno.similarity import Matrix, Profiles, dense, indicator, nearest

WORK = 2e10  # rows x rows x columns: 50,000 rows of 8 numbers
WIDE, MOST_PAIRED = 32, 5000  # with more columns, it is quicker to keep the distances between that many rows
BLOCK = 512


class Ward(Method):
    """Too many profiles first join the nearest of a random sample of them; `leaves_` is how many were merged."""

    name = "ward"
    learnt = ("centres_",)

    def __init__(self, *, k: Range = (2, 12), min_size: PositiveInt = 5, random_state: Seed = 0) -> None:
        self.k = k
        self.min_size = min_size
        self.random_state = random_state

    def _cluster(self, profiles: Profiles) -> np.ndarray:
        rows, counts = profiles.rows, profiles.counts
        is_wide = rows.shape[1] > WIDE
        most = MOST_PAIRED if is_wide else int(np.sqrt(WORK / max(rows.shape[1], 8)))
        sample = profiles.sample(most, self.random_state)
        self.leaves_ = len(sample.counts)
        if sample is profiles:
            leaf_of, leaves = np.arange(len(counts)), rows
        else:
            leaf_of = nearest(sample.rows, rows, 1)[0][:, 0].clip(0)  # a set that overlaps none joins the smallest
            leaves = indicator(leaf_of, weights=counts / np.bincount(leaf_of, counts)[leaf_of]).T @ rows
        table = run_one(lambda: _between(leaves)) if is_wide else dense(leaves.T).copy()
        pairs, costs = _merges(table, is_wide, np.bincount(leaf_of, counts, self.leaves_))
        order = np.argsort(costs, kind="stable")
        within = np.append(0, np.cumsum(costs[order]))
        self.curve_ = {k: float(within[-k]) for k in candidates(self.k, self.leaves_)}
        self.k_ = elbow(self.curve_, self.k)
        joined = pairs[order[: self.leaves_ - self.k_]]
        tree = sparse.coo_array((np.ones(len(joined)), joined.T), shape=(self.leaves_,) * 2)
        clusters = connected_components(tree, directed=False)[1][leaf_of]
        self.centres_ = means(rows, counts, clusters, self.k_)
        return clusters

    def _place(self, rows: Matrix) -> tuple[np.ndarray, np.ndarray]:
        clusters, confidence = closest(np.sqrt(squared_distances(rows, self.centres_)))
        return self.label_of_cluster_[clusters], confidence


def _between(leaves: Matrix) -> np.ndarray:
    squared = euclidean_distances(leaves, squared=True)
    for row in range(len(squared)):  # the same both ways, whatever the rounding, or a chain could go round
        squared[row, :row] = squared[:row, row]
    return squared


@njit(cache=True, nogil=True, error_model="numpy")
def _merges(table: np.ndarray, is_paired: bool, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A leaf from each side of every merge, and the sum of squares that it adds, by nearest-neighbour chains.

    `table` is columns x leaves or, if `is_paired`, their squared distances. The live clusters are kept at its front.
    """
    live = len(weights)
    pairs, costs = np.zeros((live - 1, 2), np.int64), np.zeros(live - 1)
    leaf, chain, length = np.arange(live), np.zeros(live + 1, np.int64), 0
    inverse, sums = 1 / weights, np.zeros(BLOCK)
    while live > 1:
        length = length or 1
        tip, before = chain[length - 1], chain[length - 2] if length > 1 else -1
        best, least = -1, np.inf
        for first in range(0, live, BLOCK):
            size, own, close = min(BLOCK, live - first), inverse[tip], 0
            for i in range(size):
                sums[i] = table[tip, first + i] if is_paired else 0
            for column in table[: 0 if is_paired else len(table)]:
                part, value = column[first : first + size], column[tip]
                for i in range(size):
                    sums[i] += (part[i] - value) ** 2
            others = inverse[first : first + size]
            for i in range(size):
                sums[i] /= others[i] + own
                close += sums[i] <= least
            for i in range(size if close else 0):
                if first + i != tip and (sums[i] < least or (sums[i] == least and first + i == before)):
                    best, least = first + i, sums[i]
        if best != before:
            chain[length], length = best, length + 1
            continue
        live, length, kept, freed = live - 1, length - 2, min(tip, best), max(tip, best)
        pairs[-live, 0], pairs[-live, 1], costs[-live] = leaf[kept], leaf[freed], least
        share = inverse[kept] / (inverse[kept] + inverse[freed])
        closer = share * (1 - share) * table[kept, freed] if is_paired else 0.0  # Lance and Williams's update
        for column in table[: live + 1 if is_paired else len(table)]:
            column[kept] += share * (column[freed] - column[kept]) - closer
        for other in range(live + 1 if is_paired else 0):
            table[kept, other] = table[other, kept]
        for other in range(live + 1 if is_paired else 0):
            table[freed, other] = table[live, other]
        for column in table[: live if is_paired else len(table)]:
            column[freed] = column[live]
        inverse[kept] = share * inverse[freed]
        inverse[freed], leaf[freed] = inverse[live], leaf[live]
        for link in range(length):
            chain[link] = freed if chain[link] == live else chain[link]
        chain[0] *= length > 0
    return pairs, costs
