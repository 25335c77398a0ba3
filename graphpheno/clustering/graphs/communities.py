"""One run of Louvain community detection on a symmetric CSR matrix.

Blondel et al. 2008, J Stat Mech P10008, with two changes: only the neighbours of a moved node are looked at
again, and the communities are refined at every level on the way back down.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numba import njit
from scipy import sparse

Csr = tuple[np.ndarray, np.ndarray, np.ndarray]  # starts, targets, weights
Restart = Callable[[np.random.Generator], np.ndarray]  # one run on a graph that is ready for it


def louvain_once(graph: sparse.csr_array, rng: np.random.Generator, resolution: float = 1.0) -> np.ndarray:
    """The community of each node, numbered from 0.

    >>> pairs = sparse.csr_array([[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]])
    >>> louvain_once(pairs, np.random.default_rng(0)).tolist()
    [0, 0, 1, 1]
    """
    return louvain_on(graph, resolution)(rng)


def louvain_on(graph: sparse.csr_array, resolution: float) -> Restart:
    degrees = _degrees(graph)
    return partial(_descend, _arrays(graph), degrees, resolution / (degrees.sum() or 1.0))


def modularity(graph: sparse.csr_array, labels: np.ndarray, resolution: float = 1.0) -> float:
    """Newman's modularity of `labels`; 0 for a graph with no edges."""
    degrees = _degrees(graph)
    if not (total := degrees.sum()):
        return 0.0
    inside = graph.data[np.repeat(labels, np.diff(graph.indptr)) == labels[graph.indices]]
    expected = (np.bincount(labels, degrees) ** 2).sum() / total
    return float((inside.sum(dtype=np.float64) - resolution * expected) / total)


def _degrees(graph: sparse.csr_array) -> np.ndarray:
    return graph.sum(axis=1).astype(np.float64)


def _arrays(graph: sparse.csr_array) -> Csr:
    # Unsigned indices spare numba a check for negative ones at every look-up.
    targets = graph.indices.astype(np.int32, copy=False).view(np.uint32)
    return graph.indptr.astype(np.uint64), targets, graph.data.astype(np.float32, copy=False)


def _descend(graph: Csr, degrees: np.ndarray, penalty: float, rng: np.random.Generator) -> np.ndarray:
    def settle(labels: np.ndarray) -> np.ndarray:
        order = rng.permutation(len(degrees)).astype(np.uint32)
        _move_nodes(*graph, degrees, penalty, order, labels, np.bincount(labels, degrees, len(labels)))
        return (np.cumsum(np.bincount(labels) > 0) - 1).astype(np.uint32)[labels]

    labels = settle(np.arange(len(degrees), dtype=np.uint32))
    if labels.max() + 1 == len(labels):
        return labels
    merged = _merge(*graph, labels, np.argsort(labels, kind="stable"))
    return settle(_descend(merged, np.bincount(labels, degrees), penalty, rng)[labels])


@njit(cache=True, nogil=True)
def _move_nodes(
    starts: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    degrees: np.ndarray,
    penalty: float,
    queue: np.ndarray,
    labels: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Move nodes to the neighbouring community that gains most, until none gains."""
    count = len(labels)
    is_queued = np.ones(count, dtype=np.uint8)
    pull = np.zeros(count, dtype=np.float32)
    touched = np.zeros(count + 1, dtype=np.uint32)
    head, tail, waiting = 0, 0, count
    while waiting:
        node = queue[head]
        head, waiting = head + 1 if head + 1 < count else 0, waiting - 1
        is_queued[node] = 0
        seen = np.uint64(0)
        for edge in range(starts[node], starts[node + 1]):
            label = labels[targets[edge]]
            touched[seen] = label
            seen += np.uint64(pull[label] == 0)
            pull[label] += weights[edge]
        own, cost = labels[node], penalty * degrees[node]
        totals[own] -= degrees[node]
        # The margin exceeds float32's error, so that rounding cannot move a node to and fro for ever.
        best, best_gain = own, pull[own] - cost * totals[own] + 1e-5 * degrees[node]
        for i in range(seen):
            label = touched[i]
            gain = pull[label] - cost * totals[label]
            pull[label] = 0
            if gain > best_gain:
                best, best_gain = label, gain
        totals[best] += degrees[node]
        if best == own:
            continue
        labels[node] = best
        for edge in range(starts[node], starts[node + 1]):
            other = targets[edge]
            if (is_queued[other] == 0) & (labels[other] != best):
                is_queued[other], queue[tail] = 1, other
                tail, waiting = tail + 1 if tail + 1 < count else 0, waiting + 1


@njit(cache=True, nogil=True)
def _merge(
    starts: np.ndarray, targets: np.ndarray, weights: np.ndarray, labels: np.ndarray, by_label: np.ndarray
) -> Csr:
    """The graph between communities. Edges inside one are left out: no move can change them."""
    count = np.int64(labels[by_label[-1]]) + 1
    new_starts = np.zeros(count + 1, dtype=np.uint64)
    new_targets = np.empty(len(targets) + 1, dtype=np.uint32)
    new_weights = np.empty(len(targets), dtype=np.float32)
    pull = np.zeros(count)
    at, filled = 0, np.uint64(0)
    for own in range(count):
        pull[own] = 1
        while at < len(by_label) and labels[by_label[at]] == own:
            for edge in range(starts[by_label[at]], starts[by_label[at] + 1]):
                label = labels[targets[edge]]
                new_targets[filled] = label
                filled += np.uint64(pull[label] == 0)
                pull[label] += weights[edge]
            at += 1
        for edge in range(new_starts[own], filled):
            new_weights[edge], pull[new_targets[edge]] = pull[new_targets[edge]], 0
        pull[own], new_starts[own + 1] = 0, filled
    return new_starts, new_targets[:filled], new_weights[:filled]
