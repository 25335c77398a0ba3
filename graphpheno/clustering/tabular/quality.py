"""How well a partition fits its rows. A profile weighs as much as the rows that it stands for."""

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from graphpheno.clustering.tabular.centres import means, squared_distances
from graphpheno.similarity import Profiles, indicator

MOST_PROFILES = 3000  # of a silhouette, which compares every two


class Quality:
    """What all partitions of some profiles share, so that each is cheap to score."""

    def __init__(self, profiles: Profiles, seed: int) -> None:
        rows, counts = profiles.rows, profiles.counts
        self._size = counts.sum()
        self._total = counts @ squared_distances(rows, means(rows, counts, np.zeros(len(counts), int), 1))[:, 0]
        self._drawn = np.random.default_rng(seed).permutation(len(counts))[:MOST_PROFILES]
        self._counts = counts[self._drawn]
        self._distances = euclidean_distances(rows[self._drawn]).astype(np.float32)

    def silhouette(self, clusters: np.ndarray) -> float:
        """Rousseeuw 1987, J Comput Appl Math 20:53."""
        own, rows = np.unique(clusters[self._drawn], return_inverse=True)[1], np.arange(len(self._drawn))
        if not own.any():
            return np.nan
        sizes = np.bincount(own, self._counts)
        sums = indicator(own, weights=self._counts).astype(np.float32).T @ self._distances
        within = sums[own, rows] / np.maximum(sizes[own] - 1, 1)
        sums[own, rows] = np.inf
        nearest = (sums / sizes[:, None]).min(axis=0)
        widths = (nearest - within) / np.maximum(nearest, within) * (sizes[own] > 1)
        return float(np.average(widths, weights=self._counts))

    def calinski_harabasz(self, inertia: float, k: int) -> float:
        """The variance between clusters over that within them."""
        if k == 1 or inertia < 1e-12 * self._total:
            return np.nan
        return float((self._total - inertia) / (k - 1) / (inertia / (self._size - k)))
