"""How well a partition fits its rows. A profile weighs as much as the rows that it stands for."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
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

    def silhouettes(self, partitions: Sequence[np.ndarray]) -> list[float]:
        """Rousseeuw 1987, J Comput Appl Math 20:53. Several at once share one pass over the distances."""
        drawn = [np.unique(clusters[self._drawn], return_inverse=True)[1] for clusters in partitions]
        members = sparse.hstack([indicator(own, weights=self._counts) for own in drawn], "csr", np.float32)
        sums = np.split(members.T @ self._distances, np.cumsum([own.max() + 1 for own in drawn[:-1]], dtype=int))
        return [self._silhouette(own, each) if own.any() else np.nan for own, each in zip(drawn, sums, strict=True)]

    def calinski_harabasz(self, inertia: float, k: int) -> float:
        """The variance between clusters over that within them."""
        if k == 1 or inertia < 1e-12 * self._total:
            return np.nan
        return float((self._total - inertia) / (k - 1) / (inertia / (self._size - k)))

    def _silhouette(self, own: np.ndarray, sums: np.ndarray) -> float:
        """`sums` are those of each cluster's distances to each profile."""
        sizes, rows = np.bincount(own, self._counts), np.arange(len(own))
        within = sums[own, rows] / np.maximum(sizes[own] - 1, 1)
        sums[own, rows] = np.inf
        nearest = (sums / sizes[:, None]).min(axis=0)
        widths = (nearest - within) / np.maximum(nearest, within) * (sizes[own] > 1)
        return float(widths @ self._counts / self._counts.sum())
