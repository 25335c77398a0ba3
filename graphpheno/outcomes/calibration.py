"""Whether risks can be taken at their word."""

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

TENTHS = tuple(np.arange(1, 10) / 10)
EDGE = 1e-3  # a forest may say 0, which has no logit


def calibration(risks: np.ndarray, events: np.ndarray, weights: np.ndarray, edge: float = EDGE) -> dict[str, float]:
    """The Brier score, observed over expected events, and the slope, which is under 1 if risks are too extreme."""
    logits, slope = logit(risks.clip(edge, 1 - edge)), np.nan
    if np.ptp(logits) > EDGE:
        slope = LogisticRegression(alpha=1e-4).fit(logits[:, None], events, weights).coef_.item()
    return {
        "brier": float(np.average((risks - events) ** 2, weights=weights)),
        "observed_to_expected": float(np.sum(weights * events) / np.sum(weights * risks.clip(min=1e-12))),
        "slope": slope,
    }


def calibration_curve(
    risks: np.ndarray, events: np.ndarray, weights: np.ndarray, cuts: tuple[float, ...] = TENTHS
) -> dict[str, np.ndarray]:
    """Expected and observed risk between those quantiles of risk. Equal risks stay together."""
    group = np.unique(np.searchsorted(np.quantile(risks, cuts), risks), return_inverse=True)[1]
    total = np.bincount(group, weights)
    return {
        "n": np.bincount(group),
        "expected": np.bincount(group, weights * risks) / total,
        "observed": np.bincount(group, weights * events) / total,
    }


def recalibration(log_odds: np.ndarray, events: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Platt's slope and intercept, which turn log odds into true ones. They never turn a ranking round."""
    model = LogisticRegression(alpha=0.01, solver="newton-cholesky").fit(log_odds[:, None], events, weights)
    if np.ptp(log_odds) > EDGE and model.coef_.item() > 0:
        return np.append(model.coef_, model.intercept_)
    return np.array([0, logit(np.average(events, weights=weights))])
