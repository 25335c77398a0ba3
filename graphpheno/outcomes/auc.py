"""The cross-validated AUC, with an interval that reflects the patients rather than the seed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from graphpheno.outcomes.target import Target

Z = 1.959964
LEAST_TO_RANK = 20  # events


@dataclass(frozen=True)
class Auc:
    value: float
    influence: np.ndarray  # each person's shares of the estimate's error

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

    def minus(self, other: Auc) -> tuple[float, float, float]:
        """The difference on the same patients, and its 95% interval."""
        gap = Auc(self.value - other.value, self.influence - other.influence)
        return gap.value, gap.value - Z * gap.error, gap.value + Z * gap.error


def cross_validated_auc(risks: np.ndarray, folds: np.ndarray, target: Target) -> Auc:
    """`risks` and `folds` have a row for each repeat. Patients are ranked only against their own fold.

    Pooling folds would bias the AUC down, as each fold's model has its own base rate.
    """
    events, placed = target.events, np.full(risks.shape, np.nan)
    for own, repeat_risks, repeat_folds in zip(placed, risks, folds, strict=True):
        for fold in np.unique(repeat_folds[repeat_folds >= 0]):
            is_held = (repeat_folds == fold) & (target.weights > 0)
            cases, controls = np.flatnonzero(is_held & events), np.flatnonzero(is_held & ~events)
            if len(cases) and len(controls):
                own[cases] = _share_below(repeat_risks[cases], repeat_risks[controls], target.weights[controls])
                own[controls] = 1 - _share_below(repeat_risks[controls], repeat_risks[cases], target.weights[cases])
    times = np.isfinite(placed).sum(axis=0)
    mean, weights = np.nansum(placed, axis=0) / times.clip(1), target.weights * (times > 0)
    shares = weights / np.where(events, weights[events].sum(), weights[~events].sum())
    value = float((shares * mean)[events].sum())
    # DeLong's variance has each patient as one who is ranked. In folds they also train the models that rank the
    # others, which with no signal adds as much again as one repeat has; with signal less, so this errs wide.
    roles = [mean - value, *(np.nan_to_num(placed - value) / np.sqrt(len(placed)) if folds.max() > 0 else ())]
    return Auc(value, np.concatenate([np.bincount(target.persons, shares * role) for role in roles]))


def median_aucs(auc: pd.DataFrame) -> pd.Series:
    """By features, over the outcomes with enough events to rank."""
    return auc[auc["events"] >= LEAST_TO_RANK].groupby("features")["auc"].median()


def _share_below(risks: np.ndarray, others: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted share of `others` below each risk, ties counting half."""
    order = np.argsort(others)
    below = np.concatenate([[0], np.cumsum(weights[order])]) / weights.sum()
    return (
        below[np.searchsorted(others[order], risks, "left")] + below[np.searchsorted(others[order], risks, "right")]
    ) / 2
