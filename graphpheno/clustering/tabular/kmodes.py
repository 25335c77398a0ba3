"""k-modes (Huang 1998, Data Min Knowl Discov 2:283), with k at the elbow of the cost."""

from typing import NamedTuple

import numpy as np
from pydantic import PositiveInt
from scipy import sparse

from graphpheno.clustering.base import Method
from graphpheno.clustering.tabular.centres import closest, means, squared_distances
from graphpheno.clustering.tabular.choosing import Range, elbow, fit_each, spread_seeds
from graphpheno.settings import Seed
from graphpheno.similarity import Matrix, Profiles

BINS = 3
MOST_STEPS = 100


class _Fit(NamedTuple):
    cost: float
    modes: np.ndarray
    clusters: np.ndarray


class KModes(Method):
    """The cost is the number of mismatches with the nearest mode.

    A number is low, middling or high: in thirds of the span from its 1st to its 99th percentile.
    """

    name = "kmodes"
    learnt = ("modes_", "cuts_")

    def __init__(
        self, *, k: Range = (2, 12), starts: PositiveInt = 10, min_size: PositiveInt = 5, random_state: Seed = 0
    ) -> None:
        self.k = k
        self.starts = starts
        self.min_size = min_size
        self.random_state = random_state

    def _cluster(self, profiles: Profiles) -> np.ndarray:
        self.cuts_ = _cuts(profiles) if isinstance(profiles.rows, np.ndarray) else np.empty((0, 0))
        fits = fit_each(self.k, profiles, self.random_state, self._best_start)
        self.curve_ = {k: fit.cost for k, fit in fits.items()}
        self.k_ = elbow(self.curve_, self.k)
        self.cost_, self.modes_, clusters = self._settle(
            self._as_sets(profiles.rows), profiles.counts, fits[self.k_].modes
        )
        return clusters

    def _best_start(self, profiles: Profiles, k: int) -> _Fit:
        sets, counts, rng = self._as_sets(profiles.rows), profiles.counts, np.random.default_rng([self.random_state, k])
        sizes = np.diff(sets.indptr)

        def mismatches(seed: int) -> np.ndarray:
            return sizes + sizes[seed] - 2 * (sets @ sets[[seed]].toarray()[0])

        starts = (self._modes(sets, counts, spread_seeds(mismatches, counts, k, rng), k) for _ in range(self.starts))
        return min((self._settle(sets, counts, modes) for modes in starts), key=lambda fit: fit.cost)

    def _settle(self, sets: sparse.csr_array, counts: np.ndarray, modes: np.ndarray) -> _Fit:
        for _ in range(MOST_STEPS):
            excess = sets @ (-2 * modes.T) + modes.sum(axis=1)  # the mismatches, less the row's own size
            clusters = excess.argmin(axis=1)
            before, modes = modes, self._modes(sets, counts, clusters, len(modes))
            # A mode that nobody is nearest to moves to the profile that costs most.
            costs = counts * (excess[np.arange(len(counts)), clusters] + np.diff(sets.indptr))
            if len(empty := np.flatnonzero(np.bincount(clusters, minlength=len(modes)) == 0)) and costs.any():
                modes[empty[0]] = sets[[costs.argmax()]].toarray()
            if (modes == before).all():
                break
        return _Fit(costs.sum() / (2 if self.cuts_.size else 1), before, clusters)

    def _modes(self, sets: sparse.csr_array, counts: np.ndarray, clusters: np.ndarray, k: int) -> np.ndarray:
        shares = means(sets, counts, clusters, k)
        if not self.cuts_.size:
            return (shares > 0.5).astype(float)
        return np.eye(BINS)[shares.reshape(k, -1, BINS).argmax(axis=2)].reshape(k, -1)

    def _as_sets(self, rows: Matrix) -> sparse.csr_array:
        if not isinstance(rows, np.ndarray):
            return rows
        bins = (rows[:, :, None] > self.cuts_).sum(axis=2)
        return sparse.csr_array(np.eye(BINS)[bins].reshape(len(rows), -1))

    def _place(self, rows: Matrix) -> tuple[np.ndarray, np.ndarray]:
        clusters, confidence = closest(squared_distances(self._as_sets(rows), self.modes_))
        return self.label_of_cluster_[clusters], confidence


def _cuts(profiles: Profiles) -> np.ndarray:
    """columns x (BINS - 1). A column that hardly ever varies, such as a rare flag, is cut over its whole span."""
    rows = profiles.rows
    span = np.quantile(rows, [0.01, 0.99], axis=0, weights=profiles.counts, method="inverted_cdf")
    low, high = np.where(span[0] < span[1], span, [rows.min(axis=0), rows.max(axis=0)])
    # The small step keeps a value that lies on a cut on one side of it, however it was rounded.
    return np.linspace(low, high, BINS + 1, axis=1)[:, 1:-1] + 1e-4 * (high - low)[:, None]
