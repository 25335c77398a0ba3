"""Drop the features that hardly vary or that repeat another, and standardise the rest."""

from dataclasses import dataclass

import numpy as np

from graphpheno.parallel import run_one

CONSTANT, KEPT = -1, -2


@dataclass(frozen=True)
class Pruning:
    fate: np.ndarray  # of each feature: KEPT, CONSTANT, or the earlier feature that it repeats
    unusual: np.ndarray  # of each feature: the rows that do not have its commonest value
    centre: np.ndarray  # of those kept
    spread: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray, constant: float, correlated: float) -> Pruning:
        """A feature goes if one value has a share above `constant`, or if |r| with a kept one is above `correlated`."""
        commonest = np.array([np.unique_counts(each).counts.max() for each in features.T])
        fate = np.where((commonest > constant * len(features)) | (commonest == len(features)), CONSTANT, KEPT)
        centre, spread = features.mean(axis=0, dtype=float), features.std(axis=0, dtype=float)
        standard = (features - centre) / np.where(fate == KEPT, spread, np.inf)
        likeness = abs(run_one(lambda: standard.T @ standard) / len(features)).round(9)
        for position in np.flatnonzero(fate == KEPT):
            if len(twins := np.flatnonzero((fate[:position] == KEPT) & (likeness[position, :position] > correlated))):
                fate[position] = twins[0]
        return cls(
            fate,
            len(features) - commonest,
            centre[fate == KEPT].astype(np.float32),
            spread[fate == KEPT].astype(np.float32),
        )

    def apply(self, features: np.ndarray) -> np.ndarray:
        return (features.compress(self.fate == KEPT, axis=1) - self.centre) / self.spread
