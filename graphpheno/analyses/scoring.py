"""Tables that judge held-out risks."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from graphpheno.outcomes.auc import LEAST_TO_RANK, Auc, cross_validated_auc
from graphpheno.outcomes.calibration import calibration, calibration_curve
from graphpheno.outcomes.target import Target
from graphpheno.outcomes.validation import Held

SCORES = ["auc", "low", "high", "brier", "observed_to_expected", "slope"]


@dataclass(frozen=True, eq=False)
class Scoring:
    held: Mapping[str, Held]  # by features
    target: Target

    @cached_property
    def risks(self) -> dict[str, np.ndarray]:
        return {name: held.risks.mean(axis=0) for name, held in self.held.items()}

    @cached_property
    def aucs(self) -> dict[str, Auc]:
        return {name: cross_validated_auc(held.risks, held.folds, self.target) for name, held in self.held.items()}

    @cached_property
    def is_judged(self) -> np.ndarray:
        return np.all([self.target.weights > 0, *map(np.isfinite, self.risks.values())], axis=0)

    @property
    def events(self) -> int:
        return int(self.target.events[self.is_judged].sum())

    def scores(self) -> pd.DataFrame:
        rows = {
            name: dict(zip(SCORES, (auc.value, *auc.interval), strict=False)) | calibration(*self._judged(name))
            for name, auc in self.aucs.items()
        }
        return pd.DataFrame(rows.values(), list(rows), SCORES, dtype=float)

    def seed_noise(self) -> pd.DataFrame:
        """The middle 95% of the refits' AUCs."""
        spans = {
            name: np.quantile([self._auc(risks, held).value for risks in held.risks], [0.025, 0.975])
            for name, held in self.held.items()
        }
        return pd.DataFrame(spans.values(), list(spans), ["seed_low", "seed_high"], dtype=float)

    def differences(self) -> pd.DataFrame:
        pairs = combinations(self.aucs if self.events >= LEAST_TO_RANK else (), 2)
        rows = [(one, other, *self.aucs[one].minus(self.aucs[other])) for one, other in pairs]
        return pd.DataFrame(rows, columns=["features", "against", "difference", "low", "high"]).round(4)

    def importance(self) -> pd.DataFrame:
        rows = []
        for name, held in self.held.items():
            whole = self._auc(held.risks[0], held)
            rows += [(name, view, *whole.minus(self._auc(risks, held))) for view, risks in held.shuffled.items()]
        return pd.DataFrame(rows, columns=["features", "view", "auc_lost", "low", "high"]).round(4)

    def curves(self) -> pd.DataFrame:
        rows = [
            (name, *row)
            for name in self.held
            for row in zip(*calibration_curve(*self._judged(name)).values(), strict=True)
        ]
        return pd.DataFrame(rows, columns=["features", "n", "expected", "observed"]).round(4)

    def _auc(self, risks: np.ndarray, held: Held) -> Auc:
        return cross_validated_auc(risks[None], held.folds[:1], self.target)

    def _judged(self, name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.risks[name][self.is_judged], self.target.events[self.is_judged], self.target.weights[self.is_judged]
