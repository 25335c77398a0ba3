"""Labels by the vote of the nearest profiles."""

import numpy as np

from graphpheno.clustering.base import UNASSIGNED
from graphpheno.similarity import indicator


def tally(labels: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """From each row's neighbours' labels and weights: rows x `count`, the share of the weight that each label has."""
    rows, total = np.repeat(np.arange(len(labels)), labels.shape[1]), weights.sum(axis=1, keepdims=True)
    votes = indicator(rows, len(labels)).T @ indicator(labels.ravel(), count, weights.ravel())
    return votes.toarray() / np.where(total > 0, total, 1)


def winners(shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    best = shares.max(axis=1, initial=0)
    return np.column_stack([np.zeros(len(shares)), shares]).argmax(axis=1) + UNASSIGNED, best.clip(max=1)


def own_share(labels: np.ndarray, neighbours: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The share of each profile's weight to its neighbours that stays within its own label; 1 if it has none."""
    inside, total = (weights * (labels[neighbours] == labels[:, None])).sum(axis=1), weights.sum(axis=1)
    return np.divide(inside, total, out=np.ones(len(total)), where=total > 0)
