"""Features that by themselves nearly give an outcome away."""

import numpy as np
from scipy.stats import rankdata

from graphpheno.similarity import Matrix

NEARLY = 0.9
LEAST_HOLDERS = 10


def giveaways(matrix: Matrix, events: np.ndarray) -> dict[int, str]:
    """By column, why it is suspect: it ranks nearly everyone rightly, or nearly all who have it have the event.

    >>> giveaways(np.arange(30.0)[:, None], np.arange(30) < 12)
    {0: 'by itself it has an AUC of 1.00'}
    """
    cases, controls = events.sum(), (~events).sum()
    has = matrix == matrix.max(axis=0) if isinstance(matrix, np.ndarray) else matrix
    holders, with_event = has.sum(axis=0), events.astype(float) @ has
    if isinstance(matrix, np.ndarray):
        auc = (rankdata(matrix, axis=0)[events].mean(axis=0) - (cases + 1) / 2) / controls
    else:
        auc = (1 + with_event / cases - (holders - with_event) / controls) / 2
    auc = np.maximum(auc, 1 - auc)
    is_marker = (holders >= LEAST_HOLDERS) & (with_event >= NEARLY * holders) & (cases <= controls)
    return {
        column: f"by itself it has an AUC of {auc[column]:.2f}"
        if auc[column] >= NEARLY
        else f"at least {NEARLY:.0%} of those with it have the event"
        for column in np.flatnonzero((auc >= NEARLY) | is_marker).tolist()
    }
