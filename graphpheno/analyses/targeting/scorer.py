"""The chosen model with all that it needs to score new patients."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from graphpheno.analyses.targeting.recipe import Fit, Recipe
from graphpheno.clustering import Method
from graphpheno.outcomes.targeting.models import MODELS, Arrays, RiskModel
from graphpheno.outcomes.targeting.pruning import KEPT, Pruning
from graphpheno.parallel import blocks, run_one
from graphpheno.views import Cohort, FrozenView

ROWS_AT_ONCE = 200_000  # their features are far larger before they are pruned and narrowed
TOPS = np.linspace(1, 0, 10_001)
DECIMALS = 8


@dataclass(frozen=True, eq=False)
class Scorer:
    outcome: str
    recipe: Recipe
    pruning: Pruning
    model: RiskModel
    learnt: Arrays
    line: np.ndarray  # the slope and intercept that calibrate it
    cuts: np.ndarray  # the test patients' log odds at each of TOPS

    def score(self, cohort: Cohort) -> pd.DataFrame:
        """By id: probability; top, the share of the test patients whose risk was as high; and unlike."""
        features, is_far = prepared(self.recipe, self.pruning, cohort, np.arange(len(cohort.ids)))
        log_odds = run_one(lambda: self.model.log_odds(self.learnt, features)) * self.line[0] + self.line[1]
        top = TOPS[(np.searchsorted(self.cuts, log_odds) - 1).clip(0)]
        return pd.DataFrame({"probability": expit(log_odds), "top": top, "unlike": is_far}, cohort.ids).round(DECIMALS)

    def freeze(self) -> tuple[dict[str, Any], Arrays]:
        """What JSON can hold, and the arrays. The recipe's views and methods are stored by themselves."""
        parts = {"recipe": self.recipe.arrays, "pruning": vars(self.pruning), "learnt": self.learnt}
        arrays = {f"{part}.{name}": values for part, own in parts.items() for name, values in own.items()}
        model = {"name": self.model.name, **self.model.model_dump()}
        described = {"outcome": self.outcome, "model": model, "own": self.recipe.own, "near": self.recipe.neighbours}
        return described, {**arrays, "line": self.line, "cuts": self.cuts}

    @classmethod
    def thaw(
        cls, described: dict[str, Any], arrays: Arrays, views: dict[str, FrozenView], methods: dict[Fit, Method]
    ) -> Scorer:
        def part(name: str) -> Arrays:
            return {key.removeprefix(f"{name}."): own for key, own in arrays.items() if key.startswith(f"{name}.")}

        recipe = Recipe(views, methods, described["own"], described["near"], part("recipe"))
        model, pruning = MODELS[described["model"].pop("name")](**described["model"]), Pruning(**part("pruning"))
        return cls(described["outcome"], recipe, pruning, model, part("learnt"), arrays["line"], arrays["cuts"])


def prepared(recipe: Recipe, pruning: Pruning, cohort: Cohort, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The models' features for rows, in ascending order, that did not train them; and who is unlike any that did."""
    features, is_far = np.empty((len(rows), (pruning.fate == KEPT).sum()), np.float32), np.empty(len(rows), bool)
    for block in blocks(len(rows), ROWS_AT_ONCE):
        whole, is_far[block] = recipe.features(cohort.keeping(rows[block]))
        features[block] = pruning.apply(whole.to_numpy())
    return features, is_far
