"""k-means, with k at the elbow of the cost."""

from typing import Any

import numpy as np
from pydantic import NonNegativeInt, PositiveInt
from sklearn import cluster
from sklearn.metrics import euclidean_distances

from graphpheno.clustering.base import Method
from graphpheno.clustering.choosing import Range, candidates, elbow
from graphpheno.parallel import run_each
from graphpheno.similarity import Matrix, Profiles

SEARCH_PROFILES = 10_000  # k and the best start are found on a sample this large


class KMeans(Method):
    """`k` is a number of clusters, or the range in which to find the elbow; `curve_` is the cost of each k.

    >>> points = np.repeat([[0.0], [0.1], [5.0], [5.1], [9.0], [9.1]], 3, axis=0)
    >>> KMeans().fit(points).k_
    3
    """

    name = "kmeans"

    def __init__(
        self,
        *,
        k: Range = (2, 12),
        starts: PositiveInt = 10,
        min_size: PositiveInt = 5,
        random_state: NonNegativeInt = 0,
    ) -> None:
        self.k = k
        self.starts = starts
        self.min_size = min_size
        self.random_state = random_state

    def arrays(self) -> dict[str, Any]:
        return {"centres": self.centres_.tolist(), "labels": self.label_of_cluster_.tolist(), "curve": self.curve_}

    def _cluster(self, profiles: Profiles) -> np.ndarray:
        sample = profiles.sample(SEARCH_PROFILES, self.random_state)
        tried = candidates(self.k, len(sample.counts))
        fits = dict(zip(tried, run_each(lambda k: self._fit(sample, k, "k-means++", self.starts), tried), strict=True))
        self.curve_ = {k: float(fit.inertia_) for k, fit in fits.items()}
        self.k_ = elbow(self.curve_, self.k)
        [best] = run_each(lambda k: self._fit(profiles, k, fits[k].cluster_centers_, 1), [self.k_])
        self.centres_ = best.cluster_centers_
        return best.labels_

    def _fit(self, profiles: Profiles, k: int, start: str | np.ndarray, starts: int) -> cluster.KMeans:
        model = cluster.KMeans(k, init=start, n_init=starts, random_state=self.random_state)
        return model.fit(profiles.rows, sample_weight=profiles.counts)

    def _confidence(self) -> np.ndarray:
        """1 at the centre; 0 halfway to the next one."""
        distances = np.sort(euclidean_distances(self.profiles_.rows, self.centres_), axis=1)
        return 1 - distances[:, 0] / distances[:, 1] if self.k_ > 1 else np.ones(len(distances))

    def _predict(self, rows: Matrix) -> np.ndarray:
        return self.label_of_cluster_[euclidean_distances(rows, self.centres_).argmin(axis=1)]
