"""The cross-validated AUC, with an interval that reflects the patients rather than the seed."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from graphpheno.outcomes.target import Target

# Each patient also trains the models that rank the others, which DeLong's variance leaves out. With no
# signal that doubles the variance; with signal it adds less, so the interval errs on the wide side.
TRAINING_VARIANCE = 2.0
Z = 1.959964


@dataclass(frozen=True)
class Auc:
    value: float
    influence: np.ndarray  # each person's share of the estimate's error

    @property
    def error(self) -> float:
        return float(np.sqrt((self.influence**2).sum()))

    @property
    def interval(self) -> tuple[float, float]:
        """95%, on the logit scale so that it stays between 0 and 1."""
        if not 0 < self.value < 1:
            return self.value, self.value
        reach = Z * self.error / (self.value * (1 - self.value))
        return float(expit(logit(self.value) - reach)), float(expit(logit(self.value) + reach))

    def minus(self, other: "Auc") -> tuple[float, float, float]:
        """The difference on the same patients, and its 95% interval."""
        gap = Auc(self.value - other.value, self.influence - other.influence)
        return gap.value, gap.value - Z * gap.error, gap.value + Z * gap.error


def cross_validated_auc(risks: np.ndarray, folds: np.ndarray, target: Target) -> Auc:
    """`risks` and `folds` have a row for each repeat. Patients are ranked only against their own fold.

    Pooling folds would bias the AUC down, as each fold's model has its own base rate.
    """
    events, weights = target.events, target.weights
    placed, times = np.zeros(len(events)), np.zeros(len(events))
    for repeat_risks, repeat_folds in zip(risks, folds, strict=True):
        for fold in np.unique(repeat_folds[repeat_folds >= 0]):
            cases, controls = (
                np.flatnonzero((repeat_folds == fold) & (weights > 0) & (events == kind)) for kind in (True, False)
            )
            if len(cases) and len(controls):
                placed[cases] += _share_below(repeat_risks[cases], repeat_risks[controls], weights[controls])
                placed[controls] += 1 - _share_below(repeat_risks[controls], repeat_risks[cases], weights[cases])
                times[cases] += 1
                times[controls] += 1
    placed, weights = placed / np.maximum(times, 1), weights * (times > 0)
    shares = weights / np.where(events, weights[events].sum(), weights[~events].sum())
    value = float((shares * placed)[events].sum())
    widening = 1 if folds.max() == 0 else np.sqrt(TRAINING_VARIANCE)  # in a single split nobody does both
    return Auc(value, widening * np.bincount(target.persons, shares * (placed - value)))


def _share_below(risks: np.ndarray, others: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted share of `others` below each risk, ties counting half."""
    order = np.argsort(others)
    below = np.concatenate([[0], np.cumsum(weights[order])]) / weights.sum()
    return (
        below[np.searchsorted(others[order], risks, "left")] + below[np.searchsorted(others[order], risks, "right")]
    ) / 2
