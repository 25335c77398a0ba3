"""A short name for each phenotype, from the features that most set it apart."""

import numpy as np
from scipy import sparse

from graphpheno.views import View

LONGEST = 60  # characters for one feature
LEAST_SHIFT = {"numbers": 0.3, "codes": 0.05}  # from the cohort's mean: standard deviations, or prevalence


def name_phenotypes(view: View, labels: np.ndarray) -> list[str]:
    """By difference from the mean, not by prevalence: the commonest codes are in every phenotype."""
    rows = np.flatnonzero(labels >= 0)
    members = sparse.csr_array((np.ones(len(rows)), (labels[rows], rows)), shape=(labels.max() + 1, len(labels)))
    sums = members @ view.matrix
    shifts = (sums.toarray() if sparse.issparse(sums) else sums) / members.sum(axis=1)[:, None] - view.matrix.mean(
        axis=0
    )
    kind, most = ("codes", 2) if sparse.issparse(view.matrix) else ("numbers", 3)
    names = []
    for shift in shifts.round(6):
        words = np.where(shift > 0, view.features["high"], view.features["low"])
        strongest = [
            i for i in np.argsort(-abs(shift), kind="stable") if words[i] and abs(shift[i]) >= LEAST_SHIFT[kind]
        ]
        names.append("; ".join(_shortened(words[i]) for i in strongest[:most]) or "nothing stands out")
    return names


def _shortened(words: str) -> str:
    return words if len(words) <= LONGEST else words[: LONGEST - 3].rsplit(" ", 1)[0].rstrip(",") + "..."
