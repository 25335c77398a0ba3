"""Consensus Louvain communities of the similarity network."""

from functools import partial

import numpy as np
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt
from scipy import sparse

from graphpheno.clustering.base import UNASSIGNED, Method
from graphpheno.clustering.communities import louvain_once, modularity
from graphpheno.clustering.consensus import consensus, default_restarts
from graphpheno.similarity import Matrix, Profiles, nearest, similarity_network


class Louvain(Method):
    """Join each profile to its nearest, and keep the communities that `restarts` runs of Louvain agree on.

    >>> points = np.array([[0.0], [0.1], [0.2], [9.0], [9.1], [9.2], [9.3]])
    >>> Louvain(neighbours=2, min_size=2).fit(points).labels_.tolist()
    [1, 1, 1, 0, 0, 0, 0]
    """

    name = "louvain"

    def __init__(
        self,
        *,
        neighbours: PositiveInt = 20,
        resolution: PositiveFloat = 1.0,
        restarts: PositiveInt | None = None,
        min_size: PositiveInt = 5,
        random_state: NonNegativeInt = 0,
    ) -> None:
        self.neighbours = neighbours
        self.resolution = resolution
        self.restarts = restarts
        self.min_size = min_size
        self.random_state = random_state

    @property
    def modularity_(self) -> float:
        return modularity(self.network_.adjacency, self.communities_, self.resolution)

    def _cluster(self, profiles: Profiles) -> np.ndarray:
        self.network_ = similarity_network(profiles, self.neighbours)
        graph = self.network_.adjacency
        self.restarts_ = self.restarts or default_restarts(graph)
        detect = partial(louvain_once, resolution=self.resolution)
        self.communities_ = consensus(graph, detect, self.restarts_, self.random_state)
        return self.communities_

    def _confidence(self) -> np.ndarray:
        """The share of a profile's similarity to its neighbours that stays within its own phenotype."""
        network, labels = self.network_, self.profile_labels_
        inside = (network.scores * (labels[network.neighbours] == labels[:, None])).sum(axis=1)
        total = network.scores.sum(axis=1)
        return np.divide(inside, total, out=np.ones(len(total)), where=total > 0)

    def _predict(self, rows: Matrix) -> np.ndarray:
        """A known profile keeps its label; any other takes the weighted vote of its nearest."""
        positions, scores = nearest(self.profiles_.rows, rows, self.neighbours)
        labels = self.profile_labels_[positions]
        weights = scores * np.sqrt(self.profiles_.counts[positions]) * (labels != UNASSIGNED)
        voters = np.repeat(np.arange(len(labels)), labels.shape[1])
        votes = sparse.csr_array((weights.ravel(), (voters, labels.clip(0).ravel())))
        voted = np.where(weights.any(axis=1), votes.argmax(axis=1), UNASSIGNED)
        return np.where(scores[:, 0] == 1, labels[:, 0], voted)
