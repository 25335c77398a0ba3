"""DBSCAN (Ester et al. 1996, KDD 96:226), with the radius at the knee of the k-distance curve.

It is exact, but built from nearest-neighbour searches: listing everyone within the radius would take n x n memory.
"""

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphpheno.clustering.base import UNASSIGNED, Method
from graphpheno.clustering.voting import own_share, tally
from graphpheno.settings import Seed
from graphpheno.similarity import Matrix, Profiles, distances, nearest, similarity_network

NEIGHBOURS = 20


class Dbscan(Method):
    """A core has `min_points` patients within `radius`, itself included. Noise is unassigned.

    Distance is Euclidean, or 1 - Jaccard. `curve_` gives percentiles of the radius that a patient needs to be a core.
    """

    name = "dbscan"
    learnt = ("radius_", "cores_")

    def __init__(
        self,
        *,
        radius: NonNegativeFloat | None = None,
        min_points: PositiveInt = 10,
        min_size: PositiveInt = 5,
        random_state: Seed = 0,
    ) -> None:
        self.radius = radius
        self.min_points = min_points
        self.min_size = min_size
        self.random_state = random_state

    def _cluster(self, profiles: Profiles) -> np.ndarray:
        rows, counts = profiles.rows, profiles.counts
        self.network_ = network = similarity_network(profiles, max(NEIGHBOURS, self.min_points))
        near = np.column_stack([np.arange(len(counts)), network.neighbours])
        gaps = np.column_stack([np.zeros(len(counts)), distances(rows, network.scores)])
        needed = np.where(np.cumsum(counts[near], axis=1) >= self.min_points, gaps, np.inf).min(axis=1)
        ascending = np.sort(np.repeat(needed, counts))
        ascending = ascending[np.isfinite(ascending)]
        self.curve_ = {
            percent: float(np.percentile(ascending, percent)) for percent in range(0, 101, 5) if len(ascending)
        }
        self.radius_ = (_knee(ascending) if self.radius is None else self.radius) + 1e-9
        is_core = needed <= self.radius_
        self.cores_ = np.flatnonzero(is_core)

        own, place = np.nonzero((gaps <= self.radius_) & is_core[:, None] & is_core[near])
        position = np.cumsum(is_core) - 1
        of_core = _join(rows[self.cores_], position[own], position[near[own, place]], self.radius_)
        return np.append(of_core, -1)[self._nearest_core(rows)]

    def _nearest_core(self, rows: Matrix) -> np.ndarray:
        found, scores = nearest(self.profiles_.rows[self.cores_], rows, 1)
        return np.where(distances(rows, scores) <= self.radius_, found, -1)[:, 0]

    def _confidence(self) -> np.ndarray:
        return own_share(self.profile_labels_, self.network_.neighbours, self.network_.scores)

    def _place(self, rows: Matrix) -> tuple[np.ndarray, np.ndarray]:
        fitted = self.profile_labels_
        labels = np.append(fitted[self.cores_], UNASSIGNED)[self._nearest_core(rows)]
        near, scores = nearest(self.profiles_.rows, rows, NEIGHBOURS)
        return labels, tally(fitted[near], scores, fitted.max() + 2)[np.arange(len(labels)), labels].clip(max=1)


def _knee(ascending: np.ndarray) -> float:
    """The value furthest below the line from the first to the last."""
    ascending = ascending[ascending > 0]  # common profiles are cores at any radius
    if not len(ascending):
        return 0.0
    return float(ascending[(np.linspace(ascending[0], ascending[-1], len(ascending)) - ascending).argmax()])


def _join(cores: Matrix, one: np.ndarray, other: np.ndarray, radius: float) -> np.ndarray:
    """The cluster of each core, from some of the pairs that lie within the radius.

    Two clusters differ in some bit of their numbers, so a search across each bit finds any link that is missing.
    """
    while True:
        links = sparse.coo_array((np.ones(len(one)), (one, other)), shape=(cores.shape[0],) * 2)
        count, clusters = connected_components(links, directed=False)
        for bit in range(max(count - 1, 0).bit_length()):
            few, many = sorted((np.flatnonzero(clusters >> bit & 1 == side) for side in (0, 1)), key=len)
            found, scores = (each[:, 0] for each in nearest(cores[many], cores[few], 1))
            is_close = distances(cores, scores) <= radius
            one, other = np.append(one, few[is_close]), np.append(other, many[found[is_close]])
        if len(one) == links.nnz:
            return clusters
