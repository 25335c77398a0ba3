"""Absolute risk over time: Kaplan-Meier, or Aalen-Johansen where another event competes."""

import numpy as np
lazy from statsmodels.duration.survfunc import CumIncidenceRight

from graphpheno.outcomes.auc import Z

CENSORED, EVENT, COMPETING = range(3)


def cumulative_incidence(time: np.ndarray, status: np.ndarray, at: np.ndarray, persons: int) -> dict[str, np.ndarray]:
    """At each time: the events so far, how many are still followed, the risk by then, and its 95% interval.

    The interval is Wilson's, for the number of patients that would give the same standard error. Several stays of
    one person count as one patient. There is no risk beyond the last follow-up, unless nobody was left at risk.

    >>> cumulative_incidence(np.array([1, 2, 3, 4]), np.array([1, 0, 1, 0]), np.array([3]), 4)["risk"]
    array([0.625])
    """
    risk, error = np.zeros(len(at)), np.zeros(len(at))
    if (status == EVENT).any():
        with np.errstate(divide="ignore", invalid="ignore"):
            curve = CumIncidenceRight(time, status)
        steps = np.searchsorted(curve.times, at, side="right")
        risk, error = np.append(0, curve.cinc[0])[steps].clip(0, 1), np.append(0, curve.cinc_se[0])[steps]
    followed = (time >= at[:, None]).sum(axis=1)
    known = followed + ((time < at[:, None]) & (status != CENSORED)).sum(axis=1)
    is_estimated = np.isfinite(error) & (error > 1e-6) & (risk < 1 - 1e-9)
    size = np.divide(risk * (1 - risk), error**2, out=known.clip(1).astype(float), where=is_estimated)
    size = np.minimum(size, len(time)) * persons / len(time)
    risk = np.where((followed == 0) & (status[time == time.max()] == CENSORED).any(), np.nan, risk)
    events, (low, high) = ((time <= at[:, None]) & (status == EVENT)).sum(axis=1), wilson(risk, size)
    return {"events": events, "followed": followed, "risk": risk, "low": low, "high": high, "effective_n": size}


def wilson(risk: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centre, reach = risk + Z**2 / (2 * size), Z * np.sqrt(risk * (1 - risk) / size + Z**2 / (4 * size**2))
    low, high = (((centre + side * reach) / (1 + Z**2 / size)).clip(0, 1) for side in (-1, 1))
    return low, high
