"""What the methods that describe a cluster by its centre have in common."""

import numpy as np
from scipy import sparse

from graphpheno.similarity import Matrix, dense, indicator


def squared_distances(rows: Matrix, centres: np.ndarray) -> np.ndarray:
    """rows x centres. Between sets this is the number of codes that differ."""
    own = rows.sum(axis=1) if sparse.issparse(rows) else np.einsum("rc,rc->r", rows, rows)
    return np.maximum(own[:, None] + (centres**2).sum(axis=1) - 2 * (rows @ centres.T), 0)


def means(rows: Matrix, counts: np.ndarray, clusters: np.ndarray, k: int) -> np.ndarray:
    members = indicator(clusters, k, counts).T
    return dense(members @ rows) / np.maximum(members.sum(axis=1), 1)[:, None]


def closest(distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest centre, and a confidence that is 1 on it and 0 halfway to the next."""
    first, second = np.partition(np.column_stack([distances, np.full(len(distances), np.inf)]), 1, axis=1).T[:2]
    return distances.argmin(axis=1), 1 - np.divide(first, second, out=np.ones(len(first)), where=second > 0)
