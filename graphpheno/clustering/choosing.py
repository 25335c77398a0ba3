"""Rules for the number of clusters."""

import numpy as np
from pydantic import PositiveInt

from graphpheno.errors import InputError

Range = PositiveInt | tuple[PositiveInt, PositiveInt]
"""A number of clusters, or the least and the most to choose between."""


def candidates(k: Range, profiles: int) -> list[int]:
    """The numbers to fit. A range gains one at each end, so that its ends can be elbows too."""
    if np.ndim(k) == 0:
        if (fixed := int(np.min(k))) > profiles:
            raise InputError(f"k = {k} is more than the {profiles} different patients that there are.")
        return [fixed]
    least, most = np.asarray(k).tolist()
    if least > most:
        raise InputError(f"k = {list(np.asarray(k).tolist())} must give the least number first.")
    return list(range(min(max(least - 1, 1), profiles), min(most + 1, profiles) + 1))


def elbow(costs: dict[int, float], k: Range) -> int:
    """The k whose log cost lies furthest below the line from the first cost to the last.

    >>> elbow({1: 90.0, 2: 50.0, 3: 10.0, 4: 9.0, 5: 8.0}, (2, 4))
    3
    """
    tried, values = np.array(list(costs)), np.array(list(costs.values()))
    is_allowed = (tried >= np.min(k)) & (tried <= np.max(k))
    if is_allowed.sum() < 2:
        return int(tried[is_allowed.argmax()] if is_allowed.any() else tried[-1])
    # The floor keeps a perfect fit, whose log is far below all others, from hiding an earlier elbow.
    logs = np.log(np.maximum(values, values[0] * 1e-3))
    below = np.linspace(logs[0], logs[-1], len(logs)) - logs
    return int(tried[is_allowed][below[is_allowed].argmax()])
