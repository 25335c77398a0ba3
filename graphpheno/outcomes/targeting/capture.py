"""The share of all events that falls among the patients at highest risk."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from graphpheno.outcomes.target import Target
from graphpheno.parallel import blocks, run_each
from graphpheno.similarity import indicator

RESAMPLES_A_TASK = 125


@dataclass(frozen=True)
class Ranking:
    """Steps from the highest score down. A budget that ends within a step gets its share of that step's events."""

    sizes: sparse.csc_array  # steps x persons
    events: sparse.csc_array

    @classmethod
    def of(cls, scores: np.ndarray, target: Target) -> Ranking:
        level = np.unique(-scores, return_inverse=True)[1]
        has_event = np.bincount(level, target.events) > 0
        # Between two events the order makes no difference, so a whole run is one step.
        steps = indicator(np.cumsum(has_event | np.roll(has_event, 1))[level]).T
        persons = np.unique(target.persons, return_inverse=True)[1]
        sizes, events = (steps @ indicator(persons, weights=target.weights * own) for own in (1, target.events))
        return cls(sparse.csc_array(sizes), sparse.csc_array(events))

    def captured(self, budgets: np.ndarray, draws: np.ndarray | None = None) -> np.ndarray:
        """`draws` says how often each person counts."""
        draws = np.ones(self.sizes.shape[1]) if draws is None else draws
        sizes, events = (np.append(0, np.cumsum(each @ draws)) for each in (self.sizes, self.events))
        return np.interp(budgets * sizes[-1], sizes, events) / (events[-1] or np.nan)


def resampled(rankings: Sequence[Ranking], budgets: np.ndarray, resamples: int, seed: int) -> np.ndarray:
    """resamples x rankings x budgets. All rankings see the same draws of persons, so that differences are paired."""
    count = rankings[0].sizes.shape[1]

    def resample(number: int) -> list[np.ndarray]:
        draws = np.bincount(np.random.default_rng([seed, number]).integers(count, size=count), minlength=count).astype(
            float
        )
        return [ranking.captured(budgets, draws) for ranking in rankings]

    return np.concatenate(
        run_each(lambda own: np.array(list(map(resample, range(resamples)[own]))), blocks(resamples, RESAMPLES_A_TASK))
    )


def reach(scores: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The budget at which each patient's score is first reached, and the one that covers all who have it.

    >>> reach(np.array([9, 5, 5, 1]), np.ones(4))
    (array([0.  , 0.25, 0.25, 0.75]), array([0.25, 0.75, 0.75, 1.  ]))
    """
    level = np.unique(-scores, return_inverse=True)[1]
    shares = np.append(0, np.cumsum(np.bincount(level, weights))) / weights.sum()
    return shares[level], shares[level + 1]


def credit(scores: np.ndarray, weights: np.ndarray, budget: float) -> np.ndarray:
    """How far each patient is within the budget: 1, 0, or a share for those who tie at its end."""
    first, last = reach(scores, weights)
    return ((budget - first) / (last - first).clip(1e-300)).clip(0, 1)
