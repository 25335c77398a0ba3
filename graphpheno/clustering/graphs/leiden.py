"""Consensus Leiden communities (Traag et al. 2019, Sci Rep 9:5233), by igraph."""

import random
import threading

import numpy as np
from scipy import sparse
lazy import igraph

from graphpheno.clustering.graphs.communities import Restart
from graphpheno.clustering.graphs.louvain import Louvain
from graphpheno.similarity import as_igraph

_one_at_a_time = threading.Lock()  # igraph has one random generator for all threads


class Leiden(Louvain):
    """`Louvain`, with Leiden's refinement in each restart. Restarts cost more, so there are fewer."""

    name = "leiden"
    usual_restarts = (4, 96)

    def _detector(self, graph: sparse.csr_array) -> Restart:
        network = as_igraph(graph)

        def restart(seed: int) -> np.ndarray:
            with _one_at_a_time:
                igraph.set_random_number_generator(random.Random(seed))
                try:
                    return np.array(network.community_leiden("modularity", "weight", self.resolution).membership)
                finally:
                    igraph.set_random_number_generator(random)

        return restart
