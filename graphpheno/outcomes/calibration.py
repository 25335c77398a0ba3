"""Whether risks can be taken at their word."""

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

GROUPS = 10
EDGE = 1e-3  # a forest may say 0, which has no logit


def calibration(risks: np.ndarray, events: np.ndarray, weights: np.ndarray) -> dict[str, float]:
    """The Brier score, observed over expected events, and the slope, which is under 1 if risks are too extreme."""
    logits, slope = logit(risks.clip(EDGE, 1 - EDGE)), np.nan
    if np.ptp(logits) > EDGE:
        slope = LogisticRegression(alpha=1e-4).fit(logits[:, None], events, weights).coef_.item()
    return {
        "brier": float(np.average((risks - events) ** 2, weights=weights)),
        "observed_to_expected": float(np.sum(weights * events) / np.sum(weights * risks.clip(min=1e-12))),
        "slope": slope,
    }


def calibration_curve(risks: np.ndarray, events: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Expected and observed risk in tenths of the patients. Equal risks stay together."""
    tenth = np.searchsorted(np.quantile(risks, np.arange(1, GROUPS) / GROUPS), risks)
    group = np.unique(tenth, return_inverse=True)[1]
    total = np.bincount(group, weights)
    return {
        "n": np.bincount(group),
        "expected": np.bincount(group, weights * risks) / total,
        "observed": np.bincount(group, weights * events) / total,
    }
