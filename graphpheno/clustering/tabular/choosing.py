"""Rules for the number of clusters."""

from collections.abc import Callable

import numpy as np
from pydantic import PositiveInt

from graphpheno.errors import InputError
from graphpheno.parallel import run_each
from graphpheno.similarity import Profiles

Range = PositiveInt | tuple[PositiveInt, PositiveInt]
"""A number of clusters, or the least and the most to choose between."""

SEARCH_PROFILES = 10_000  # k and the best start are found on a sample this large


def candidates(k: Range, profiles: int) -> list[int]:
    """The numbers to fit. A range gains one at each end, so that its ends can be elbows too."""
    if np.ndim(k) == 0:
        if (fixed := int(np.min(k))) > profiles:
            raise InputError(f"k = {k} is more than the {profiles} different patients that there are.")
        return [fixed]
    least, most = np.asarray(k).tolist()
    if least > most:
        raise InputError(f"k = [{least}, {most}] must give the least number first.")
    return list(range(min(max(least - 1, 1), profiles), min(most + 1, profiles) + 1))


def fit_each[Fit](k: Range, profiles: Profiles, seed: int, fit: Callable[[Profiles, int], Fit]) -> dict[int, Fit]:
    """A fit to a sample for each candidate."""
    sample = profiles.sample(SEARCH_PROFILES, seed)
    tried = candidates(k, len(sample.counts))
    return dict(zip(tried, run_each(lambda count: fit(sample, count), tried[::-1])[::-1], strict=True))


def lowest(scores: dict[int, float], k: Range) -> int:
    """The k in the range with the lowest score; with too few patients for any, the largest that was tried."""
    allowed = [count for count in scores if np.min(k) <= count <= np.max(k)]
    return min(allowed, key=scores.__getitem__, default=max(scores))


def elbow(costs: dict[int, float], k: Range) -> int:
    """The k whose log cost lies furthest below the line from the first cost to the last.

    >>> elbow({1: 90.0, 2: 50.0, 3: 10.0, 4: 9.0, 5: 8.0}, (2, 4))
    3
    """
    values = np.array(list(costs.values()))
    # The floor keeps a perfect fit, whose log is far below all others, from hiding an earlier elbow.
    logs = np.log(np.maximum(values, values[0] * 1e-3 or 1.0))
    return lowest(dict(zip(costs, logs - np.linspace(logs[0], logs[-1], len(logs)), strict=True)), k)


def bend(scores: dict[int, float]) -> int:
    """Of scores where higher is better: the k of their peak or, if they fall from the first, where they level off.

    >>> bend({2: 5.0, 3: 9.0, 4: 6.0, 5: 5.0}), bend({2: 9.0, 3: 6.0, 4: 3.0, 5: 2.5, 6: 2.0})
    (3, 4)
    """
    values = np.array(list(scores.values()))
    return list(scores)[values.argmax() or (values - np.linspace(values[0], values[-1], len(values))).argmin()]


def spread_seeds(
    distance_to: Callable[[int], np.ndarray], counts: np.ndarray, k: int, rng: np.random.Generator
) -> np.ndarray:
    """Each profile's nearest of `k` seeds, drawn in turn with chances that grow with the distance to the others."""
    least, seed_of = np.full(len(counts), np.inf), np.zeros(len(counts), dtype=int)
    for seed in range(k):
        chances = np.cumsum(counts * least if seed else counts)
        if not chances[-1]:
            break
        distance = distance_to(int(np.searchsorted(chances, rng.random() * chances[-1], side="right")))
        seed_of[distance < least] = seed
        least = np.minimum(least, distance)
    return seed_of
