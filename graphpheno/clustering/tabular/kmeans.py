"""k-means, with k at the elbow of the cost."""

import numpy as np
from pydantic import PositiveInt
from sklearn import cluster

from graphpheno.clustering.base import Method
from graphpheno.clustering.tabular.centres import closest, squared_distances
from graphpheno.clustering.tabular.choosing import Range, elbow, fit_each
from graphpheno.parallel import run_one
from graphpheno.settings import Seed
from graphpheno.similarity import Matrix, Profiles


class KMeans(Method):
    """`k` is a number of clusters, or the range in which to find the elbow; `curve_` is the cost of each k.

    >>> points = np.repeat([[0.0], [0.1], [5.0], [5.1], [9.0], [9.1]], 3, axis=0)
    >>> KMeans().fit(points).k_
    3
    """

    name = "kmeans"
    learnt = ("centres_",)

    def __init__(
        self, *, k: Range = (2, 12), starts: PositiveInt = 10, min_size: PositiveInt = 5, random_state: Seed = 0
    ) -> None:
        self.k = k
        self.starts = starts
        self.min_size = min_size
        self.random_state = random_state

    def _cluster(self, profiles: Profiles) -> np.ndarray:
        fits = fit_each(
            self.k, profiles, self.random_state, lambda sample, k: self._fit(sample, k, "k-means++", self.starts)
        )
        self.curve_ = {k: float(fit.inertia_) for k, fit in fits.items()}
        self.k_ = elbow(self.curve_, self.k)
        best = run_one(lambda: self._fit(profiles, self.k_, fits[self.k_].cluster_centers_, 1))
        self.centres_ = best.cluster_centers_
        return best.labels_

    def _fit(self, profiles: Profiles, k: int, start: str | np.ndarray, starts: int) -> cluster.KMeans:
        model = cluster.KMeans(k, init=start, n_init=starts, random_state=self.random_state)
        return model.fit(profiles.rows, sample_weight=profiles.counts)

    def _place(self, rows: Matrix) -> tuple[np.ndarray, np.ndarray]:
        clusters, confidence = closest(np.sqrt(squared_distances(rows, self.centres_)))
        return self.label_of_cluster_[clusters], confidence
