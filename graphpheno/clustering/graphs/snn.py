"""Louvain on shared nearest neighbours, as in PhenoGraph (Levine et al. 2015, Cell 162:184)."""

import numpy as np
from numba import njit
from scipy import sparse

from graphpheno.clustering.graphs.louvain import Louvain
from graphpheno.similarity import Network


class SnnLouvain(Louvain):
    """`Louvain`, with an edge's similarity replaced by the Jaccard overlap of its ends' lists of neighbours."""

    name = "snn_louvain"

    def _graph(self, network: Network) -> sparse.csr_array:
        return network.weighted_by(_overlaps(network.neighbours))


@njit(cache=True, nogil=True)
def _overlaps(neighbours: np.ndarray) -> np.ndarray:
    overlaps, listed_by = np.zeros(neighbours.shape), np.full(len(neighbours), -1)
    for node in range(len(neighbours)):
        size = 0
        for other in neighbours[node]:
            if other >= 0:
                listed_by[other], size = node, size + 1
        for place in range(size):
            shared, either = 0, size
            for far in neighbours[neighbours[node, place]]:
                if far >= 0:
                    shared += listed_by[far] == node
                    either += listed_by[far] != node
            overlaps[node, place] = shared / either
    return overlaps
