"""Consensus Louvain communities of the similarity network."""

from typing import ClassVar

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from scipy import sparse

from graphpheno.clustering.base import Method
from graphpheno.clustering.graphs.communities import Restart, louvain_on, modularity
from graphpheno.clustering.graphs.consensus import consensus
from graphpheno.clustering.voting import own_share, tally, winners
from graphpheno.settings import Seed
from graphpheno.similarity import Matrix, Network, Profiles, nearest, similarity_network

EDGE_VISITS = 120_000_000  # the work that the first round of restarts may take


class Louvain(Method):
    """Join each profile to its nearest, and keep the communities that `restarts` runs of Louvain agree on.

    >>> points = np.array([[0.0], [0.1], [0.2], [9.0], [9.1], [9.2], [9.3]])
    >>> Louvain(neighbours=2, min_size=2).fit(points).labels_.tolist()
    [1, 1, 1, 0, 0, 0, 0]
    """

    name = "louvain"
    usual_restarts: ClassVar = (16, 1024)  # a small graph's communities are the least settled, and the cheapest

    def __init__(
        self,
        *,
        neighbours: PositiveInt = 20,
        resolution: PositiveFloat = 1.0,
        restarts: PositiveInt | None = None,
        min_size: PositiveInt = 5,
        random_state: Seed = 0,
    ) -> None:
        self.neighbours = neighbours
        self.resolution = resolution
        self.restarts = restarts
        self.min_size = min_size
        self.random_state = random_state

    def _cluster(self, profiles: Profiles) -> np.ndarray:
        self.network_ = similarity_network(profiles, self.neighbours)
        graph = self._graph(self.network_)
        self.communities_ = self._consensus(graph)
        self.modularity_ = modularity(graph, self.communities_, self.resolution)
        return self.communities_

    def _graph(self, network: Network) -> sparse.csr_array:
        return network.adjacency

    def _detector(self, graph: sparse.csr_array) -> Restart:
        return louvain_on(graph, self.resolution)

    def _consensus(self, graph: sparse.csr_array) -> np.ndarray:
        least, most = self.usual_restarts
        self.restarts_ = self.restarts or int(np.clip(EDGE_VISITS * most // (1024 * graph.nnz + 1), least, most))
        return consensus(graph, self._detector, self.restarts_, self.random_state)

    def _confidence(self) -> np.ndarray:
        near, scores = self.network_.neighbours, self.network_.scores
        return own_share(self.profile_labels_, near, scores * np.sqrt(self.profiles_.counts[near]))

    def _place(self, rows: Matrix) -> tuple[np.ndarray, np.ndarray]:
        near, scores = nearest(self.profiles_.rows, rows, self.neighbours)
        labels = self.profile_labels_
        return winners(tally(labels[near], scores * np.sqrt(self.profiles_.counts[near]), labels.max() + 1))
