"""From the network of profiles to each patient's most similar patients."""

import numpy as np
from numba import njit

from graphpheno.similarity.network import Network


def similar_rows(network: Network) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Edges (row, other row, score) from each input row to its k most similar rows, best first.

    Among equals a row takes those that follow it, wrapping round, so that no row becomes a hub.
    """
    profiles = network.profiles
    own = np.arange(len(profiles.counts), dtype=np.int32)
    shape = (len(profiles.of_row), network.neighbours.shape[1])
    targets, scores = np.zeros(shape, dtype=np.int32), np.zeros(shape)
    _project(
        np.column_stack([own, network.neighbours]),
        np.column_stack([np.ones(len(own)), network.scores]),
        np.concatenate([[0], np.cumsum(profiles.counts)]),
        np.argsort(profiles.of_row, kind="stable"),
        targets,
        scores,
    )
    filled = scores > 0
    return np.repeat(np.arange(shape[0]), filled.sum(axis=1)), targets[filled], scores[filled]


@njit(cache=True, nogil=True)
def _project(
    near: np.ndarray,
    near_scores: np.ndarray,
    starts: np.ndarray,
    members: np.ndarray,
    targets: np.ndarray,
    scores: np.ndarray,
) -> None:
    rows, k = targets.shape
    ahead = np.zeros(k, dtype=np.int64)  # how far each chosen row lies past the row itself
    for profile in range(len(near)):
        for row in members[starts[profile] : starts[profile + 1]]:
            filled = 0
            for place in range(near.shape[1]):
                other, score = near[profile, place], near_scores[profile, place]
                if other < 0 or (filled == k and score < scores[row, -1]):
                    break
                first, count = starts[other], starts[other + 1] - starts[other]
                low, high = 0, count
                while low < high:
                    middle = (low + high) // 2
                    low, high = (middle + 1, high) if members[first + middle] <= row else (low, middle)
                for step in range(min(k, count - (other == profile))):
                    target = members[first + (low + step) % count]
                    distance, at = (target - row) % rows, filled
                    while at and scores[row, at - 1] == score and ahead[at - 1] > distance:
                        if at < k:
                            targets[row, at], ahead[at] = targets[row, at - 1], ahead[at - 1]
                        at -= 1
                    if at == k:
                        break
                    targets[row, at], ahead[at] = target, distance
                    if filled < k:
                        scores[row, filled] = score
                        filled += 1
