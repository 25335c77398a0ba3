"""An event within a horizon, when some patients are lost to follow-up before it."""

import numpy as np


def within_horizon(happened: np.ndarray, time: np.ndarray, horizon: float) -> tuple[np.ndarray, np.ndarray]:
    """Who had the event by the horizon, and each patient's inverse probability of censoring weight.

    Those censored earlier weigh 0: they are never counted as free of the event, and those who outlast them
    carry their weight.

    >>> within_horizon(np.array([True, False, True, False]), np.array([1.0, 2.0, 3.0, 9.0]), 5)[1]
    array([1. , 0. , 1.5, 1.5])
    """
    event = happened & (time <= horizon)
    is_lost = ~happened & (time < horizon)
    times, lost = np.unique(time[is_lost], return_counts=True)
    # Of those with an equal time, the events come first.
    at_risk = lost + len(time) - np.searchsorted(np.sort(time), times, side="right")
    followed = np.concatenate([[1.0], np.cumprod(1 - lost / at_risk)])
    chance = followed[np.searchsorted(times, np.minimum(time, horizon), side="left")]
    return event, np.where(is_lost, 0.0, 1 / chance)
