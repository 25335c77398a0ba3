"""Phenotypes for patients whom a method was not fitted to."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from graphpheno.clustering import UNASSIGNED, Fused, Method
from graphpheno.phenotypes.phenotyping import as_members
from graphpheno.views.frozen import Encoded


def place(estimator: Method, parts: Sequence[Encoded], ids: pd.Index) -> pd.DataFrame:
    """By id: phenotype, confidence, unlike. `parts` is the patients in the method's view, or in each fused one."""
    is_recorded = np.any([part.is_recorded for part in parts], axis=0)
    labels, confidence, unlike = np.full(0, UNASSIGNED), np.zeros(0), np.zeros(len(ids), dtype=bool)
    if is_recorded.any():
        layers = [(part.matrix, part.is_recorded[is_recorded]) for part in parts]
        labels, confidence, unlike[is_recorded] = estimator.place(
            layers if isinstance(estimator, Fused) else parts[0].matrix
        )
    unlike |= np.any([part.is_far for part in parts], axis=0)
    return as_members(ids, is_recorded, labels, confidence, estimator.profile_labels_.max() + 1).assign(unlike=unlike)
