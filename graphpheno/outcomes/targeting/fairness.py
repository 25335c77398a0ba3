"""Whether a group's events are captured as often as everyone else's, at one threshold."""

from typing import NamedTuple

import numpy as np
from scipy.stats import norm
lazy from statsmodels.stats.proportion import confint_proportions_2indep

from graphpheno.outcomes.target import Target


class Gap(NamedTuple):
    captured: float
    captured_others: float
    difference: float = np.nan
    low: float = np.nan
    high: float = np.nan
    p: float = np.nan
    p_against_whole: float = np.nan  # the part against its whole, which misses real gaps


def gap(credit: np.ndarray, is_member: np.ndarray, events: Target) -> Gap:
    """For rows that all have the event. The interval is Newcombe's, and the test that of two proportions."""
    (own, count), (others, other_count) = (
        _captured(credit[side], events.part(side)) for side in (is_member, ~is_member)
    )
    if not count or not other_count:
        return Gap(own, others)
    low, high = confint_proportions_2indep(own * count, count, others * other_count, other_count, method="newcomb")
    caught, share = own * count + others * other_count, count / (count + other_count)
    pooled = caught / (count + other_count)
    return Gap(
        own,
        others,
        own - others,
        low,
        high,
        _two_sided(own - others, pooled * (1 - pooled) * (1 / count + 1 / other_count)),
        _two_sided(own * count - share * caught, share * (1 - share) * caught),
    )


def _captured(credit: np.ndarray, events: Target) -> tuple[float, float]:
    """The share, and Kish's number of independent events that it is worth, with a person's events as one."""
    if not len(credit):
        return np.nan, 0
    weights = np.bincount(events.persons, events.weights)
    return float(np.average(credit, weights=events.weights)), weights.sum() ** 2 / (weights**2).sum()


def _two_sided(difference: float, variance: float) -> float:
    return float(2 * norm.sf(abs(difference) / np.sqrt(variance))) if variance > 1e-15 else 1.0
