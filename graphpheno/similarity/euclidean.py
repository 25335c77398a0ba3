"""Exact k-nearest neighbours among rows of numbers."""

from collections.abc import Callable

import numpy as np
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors

from graphpheno.parallel import blocks, run_each

TREE_COLUMNS = 16  # beyond this a tree prunes too little to beat matrix products
Finder = Callable[[np.ndarray, int], np.ndarray]


def nearest_points(profiles: np.ndarray, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the positions and scores, 1 / (1 + distance), of its `k` nearest profiles, best first.

    Ties go to the earlier profile. With fewer than `k` profiles the other places hold -1 and score 0.

    >>> nearest_points(np.array([[0.0], [2.0], [5.0]]), np.array([[1.0]]), k=2)
    (array([[0, 1]], dtype=int32), array([[0.5, 0.5]]))
    """
    find, order = _finder(profiles, queries)
    filled = min(k, len(profiles))

    def search(rows: np.ndarray, wanted: int) -> tuple[np.ndarray, np.ndarray]:
        candidates = np.sort(find(queries[rows], min(wanted, len(profiles))), axis=1)
        # Measured again on the rows themselves, so that the finder's rounding cannot settle a tie.
        gaps = profiles[candidates] - queries[rows, None]
        squared = np.einsum("qkc,qkc->qk", gaps, gaps)
        ranks = np.argsort(squared, axis=1, kind="stable")
        candidates, squared = (np.take_along_axis(each, ranks, axis=1) for each in (candidates, squared))
        tied = np.isclose(squared[:, filled - 1], squared[:, -1], rtol=1e-9, atol=1e-9)
        if wanted < len(profiles) and tied.any():
            candidates[tied, :filled], squared[tied, :filled] = search(rows[tied], 2 * wanted)
        return candidates[:, :filled], squared[:, :filled]

    parts = [order[block] for block in blocks(len(queries), 1024)]
    found, squared = zip(*run_each(lambda rows: search(rows, k + 1), parts), strict=True)
    positions = np.full((len(queries), k), -1, dtype=np.int32)
    scores = np.zeros(positions.shape)
    positions[order, :filled] = np.concatenate(found)
    scores[order, :filled] = 1 / (1 + np.sqrt(np.concatenate(squared)))
    return positions, scores


def _finder(profiles: np.ndarray, queries: np.ndarray) -> tuple[Finder, np.ndarray]:
    """A function that finds near profiles, and the order of queries in which it is fastest."""
    if profiles.shape[1] > TREE_COLUMNS:
        brute = NearestNeighbors(algorithm="brute").fit(profiles)
        return lambda rows, k: brute.kneighbors(rows, k, return_distance=False), np.arange(len(queries))
    centred = profiles - profiles.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred).eigenvectors  # a tree cuts best along the principal axes
    tree = KDTree(profiles @ axes, leafsize=64)
    order = tree.indices if queries is profiles else np.arange(len(queries))
    return lambda rows, k: tree.query(rows @ axes, k)[1].reshape(len(rows), k), order
