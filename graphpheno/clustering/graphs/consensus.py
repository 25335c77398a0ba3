"""The partition that many restarts agree on.

After Lancichinetti and Fortunato 2012, Sci Rep 2:336, but on the graph's own edges, so that no n x n matrix
is built: each edge is weighted by the share of restarts that keep its ends together, until all agree.
"""

from collections.abc import Callable

import numpy as np
from numba import njit
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphpheno.clustering.graphs.communities import Restart
from graphpheno.parallel import blocks, run_each

Detector = Callable[[sparse.csr_array], Restart]

MOST_ROUNDS = 12


def consensus(graph: sparse.csr_array, detector: Detector, restarts: int, seed: int) -> np.ndarray:
    """The community of each node. Every community is connected."""
    weighted, rng = graph, np.random.default_rng(seed)
    for round_ in range(MOST_ROUNDS):
        runs = restarts if round_ == 0 else min(restarts, max(8, restarts // 4))
        share = _share_together(graph, detector(weighted), rng.integers(2**32, size=runs).tolist())
        if ((share == 0) | (share == 1)).all():
            break
        weighted = _with_weights(graph, graph.data * share)
    return connected_components(_with_weights(graph, share > 0.5), directed=False)[1]


def _share_together(graph: sparse.csr_array, restart: Restart, seeds: list[int]) -> np.ndarray:
    def count(block: slice) -> np.ndarray:
        labels = np.column_stack(list(map(restart, seeds[block])))
        return _count_together(graph.indptr, graph.indices, labels.astype(np.uint32, copy=False))

    return np.sum(run_each(count, blocks(len(seeds), max(4, len(seeds) // 8))), axis=0) / len(seeds)


def _with_weights(graph: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    changed = sparse.csr_array((weights.astype(np.float32), graph.indices, graph.indptr), graph.shape, copy=True)
    changed.eliminate_zeros()
    return changed


@njit(cache=True, nogil=True)
def _count_together(starts: np.ndarray, targets: np.ndarray, labels: np.ndarray) -> np.ndarray:
    together = np.zeros(len(targets), dtype=np.float32)
    for node in range(len(labels)):
        for edge in range(starts[node], starts[node + 1]):
            other, count = np.uint32(targets[edge]), 0
            for run in range(labels.shape[1]):
                count += labels[node, run] == labels[other, run]
            together[edge] = count
    return together
