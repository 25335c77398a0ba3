"""One run of Louvain community detection on a symmetric CSR matrix.

Blondel et al. 2008, J Stat Mech P10008, with two changes: only the neighbours of a moved node are looked at
again, and the communities are refined at every level on the way back down.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numba import njit
from scipy import sparse

TOTAL = 2.0**50  # weights are scaled to this sum and rounded up, as whole numbers add faster

Csr = tuple[np.ndarray, np.ndarray, np.ndarray]  # starts, targets, weights
Restart = Callable[[int], np.ndarray]  # from a seed, one run on a graph that is ready for it


def louvain_on(graph: sparse.csr_array, resolution: float = 1.0) -> Restart:
    """A run gives the community of each node, numbered from 0.

    >>> pairs = sparse.csr_array([[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]])
    >>> louvain_on(pairs)(0).tolist()
    [0, 0, 1, 1]
    """
    degrees = _degrees(graph)
    # Unsigned indices spare numba a check for negative ones at every look-up.
    targets = graph.indices.astype(np.int32, copy=False).view(np.uint32)
    scale = TOTAL / (degrees.sum() or 1.0)
    arrays = graph.indptr.astype(np.uint64), targets, np.ceil(graph.data * scale, dtype=np.float32)
    return partial(_run, arrays, degrees * scale, resolution / TOTAL)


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


@njit(cache=True, nogil=True)
def _run(graph: Csr, degrees: np.ndarray, penalty: float, seed: int) -> np.ndarray:
    np.random.seed(seed)  # numba's own generator, of which each thread has one
    levels = []
    while True:
        labels = np.empty(len(degrees), dtype=np.uint32)
        for node in range(len(labels)):
            labels[node] = node
        totals = _settle(graph, degrees, penalty, labels)
        if len(totals) == len(labels):
            break
        levels.append((graph, degrees, labels))
        graph, degrees = _merge(graph, labels, len(totals)), totals
    while levels:
        graph, degrees, finer = levels.pop()
        for node in range(len(finer)):
            finer[node] = labels[finer[node]]
        labels = finer
        _settle(graph, degrees, penalty, labels)
    return labels


@njit
def _settle(graph: Csr, degrees: np.ndarray, penalty: float, labels: np.ndarray) -> np.ndarray:
    """Move the nodes in a random order, and number the communities that remain. Returns the degree of each."""
    queue, totals = np.zeros(len(labels), dtype=np.uint32), np.zeros(len(labels))
    for node in range(len(labels)):
        place = int(np.random.random() * (node + 1))
        queue[node] = queue[place]
        queue[place] = node
        totals[labels[node]] += degrees[node]
    _move_nodes(graph, degrees, penalty, queue, labels, totals)
    numbers, sums, count = np.zeros(len(labels), dtype=np.uint32), np.zeros(len(labels)), 0
    for node in range(len(labels)):
        if not numbers[labels[node]]:
            count += 1
            numbers[labels[node]] = count
        labels[node] = numbers[labels[node]] - 1
        sums[labels[node]] += degrees[node]
    return sums[:count]


@njit
def _move_nodes(
    graph: Csr, degrees: np.ndarray, penalty: float, queue: np.ndarray, labels: np.ndarray, totals: np.ndarray
) -> None:
    """Move nodes to the neighbouring community that gains most, until none gains."""
    (starts, targets, weights), count = graph, len(labels)
    is_settled = np.zeros(count, dtype=np.uint32)
    pull = np.zeros(count, dtype=np.int64)
    touched = np.zeros(count + 1, dtype=np.uint32)
    head, tail, waiting = 0, 0, count
    while waiting:
        node = queue[head]
        head, waiting = head + 1 if head + 1 < count else 0, waiting - 1
        is_settled[node] = 1
        seen = np.uint64(0)
        for edge in range(starts[node], starts[node + 1]):
            label = labels[targets[edge]]
            touched[seen] = label
            seen += np.uint64(pull[label] == 0)
            pull[label] += np.int64(weights[edge])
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
            wakes = is_settled[other] & np.uint32(labels[other] != best)  # a branch here would often be mispredicted
            is_settled[other], queue[np.uint64(tail)] = is_settled[other] - wakes, other
            tail, waiting = tail + wakes if tail + wakes < count else 0, waiting + wakes


@njit
def _merge(graph: Csr, labels: np.ndarray, count: int) -> Csr:
    """The graph between communities. Edges inside one are left out: no move can change them."""
    starts, targets, weights = graph
    first, following = np.zeros(count, dtype=np.uint32), np.zeros(len(labels), dtype=np.uint32)  # members, from 1
    for node in range(len(labels)):
        following[node], first[labels[node]] = first[labels[node]], node + 1
    new_starts = np.zeros(count + 1, dtype=np.uint64)
    new_targets = np.empty(len(targets) + 1, dtype=np.uint32)
    new_weights = np.empty(len(targets), dtype=np.float32)
    pull, filled = np.zeros(count, dtype=np.int64), np.uint64(0)
    for own in range(count):
        pull[own], member = 1, first[own]
        while member:
            for edge in range(starts[member - 1], starts[member]):
                label = labels[targets[edge]]
                new_targets[filled] = label
                filled += np.uint64(pull[label] == 0)
                pull[label] += np.int64(weights[edge])
            member = following[member - 1]
        for edge in range(new_starts[own], filled):
            new_weights[edge], pull[new_targets[edge]] = pull[new_targets[edge]], 0
        pull[own], new_starts[own + 1] = 0, filled
    return new_starts, new_targets[:filled], new_weights[:filled]
