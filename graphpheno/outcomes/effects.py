"""The association of an exposure with an outcome, allowing for covariates."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
lazy from statsmodels.genmod import families
lazy from statsmodels.genmod.generalized_linear_model import GLM

COMMON = 0.15  # above this risk, an odds ratio is about the square of the risk ratio
SEPARATED = 1e-3  # with less of its deviance left, a logistic fit has no finite estimates


@dataclass(frozen=True)
class Sample:
    outcome: np.ndarray
    is_exposed: np.ndarray
    covariates: pd.DataFrame  # centred, and of full rank
    weights: np.ndarray
    clusters: np.ndarray  # rows that share one are not independent

    @property
    def is_binary(self) -> bool:
        return self.outcome.dtype.kind == "b"

    def adjusted(self) -> pd.DataFrame:
        """Linear or logistic regression. The terms are the intercept, the exposure, then the covariates."""
        return self._regression(self.covariates, self.weights)

    def weighted(self, overlap: np.ndarray) -> pd.DataFrame:
        return self._regression(self.covariates.iloc[:, :0], self.weights * overlap)

    def overlap_weights(self) -> np.ndarray:
        """Each row's chance of being in the other group (Li, Morgan and Zaslavsky 2018, JASA 113:390)."""
        design = np.column_stack([np.ones(len(self.outcome)), self.covariates])
        with warnings.catch_warnings(action="ignore"):  # of groups that do not overlap, which the weights show
            fit = GLM(self.is_exposed * 1.0, design, families.Binomial(), var_weights=self.weights).fit()
        return abs(self.is_exposed - fit.fittedvalues)

    def differences(self, overlap: np.ndarray | float = 1.0) -> np.ndarray:
        """Between the groups' means of each covariate, in pooled standard deviations."""
        values, weights, groups = (
            self.covariates.to_numpy(),
            self.weights * overlap,
            (self.is_exposed, ~self.is_exposed),
        )
        exposed, others = (np.average(values[own], axis=0, weights=weights[own]) for own in groups)
        return (exposed - others) / np.sqrt(np.mean([values[own].var(axis=0) for own in groups], axis=0))

    def e_value(self, estimate: float) -> float:
        """The risk ratio that a hidden confounder needs with both exposure and outcome to explain `estimate` away.

        The conversions to a risk ratio are those of VanderWeele and Ding 2017, Ann Intern Med 167:268.
        """
        if self.is_binary:
            is_common = COMMON < np.average(self.outcome, weights=self.weights) < 1 - COMMON
            ratio = np.exp(abs(estimate) / (2 if is_common else 1))
        else:
            ratio = np.exp(0.91 * abs(estimate) / self.outcome.std(ddof=1))
        return float(ratio + np.sqrt(ratio * (ratio - 1)))

    def _regression(self, covariates: pd.DataFrame, weights: np.ndarray) -> pd.DataFrame:
        design = np.column_stack([np.ones(len(weights)), self.is_exposed, covariates])
        family = families.Binomial() if self.is_binary else families.Gaussian()
        with warnings.catch_warnings(action="ignore"):  # of a rare category with no event, which harms no other term
            model = GLM(self.outcome * 1.0, design, family, var_weights=weights)
            fit = model.fit(cov_type="cluster", cov_kwds={"groups": self.clusters}, use_t=True)
            table = np.column_stack([fit.params, fit.conf_int(), fit.pvalues])
            if self.is_binary and fit.deviance < SEPARATED * fit.null_deviance:
                table[:] = np.nan
        terms = pd.Index(["intercept", "pattern", *covariates], name="term")
        return pd.DataFrame(table, terms, ["estimate", "low", "high", "p"])


def independent(columns: np.ndarray) -> np.ndarray:
    """For each column, whether it adds anything to a constant and to the columns before it.

    >>> independent(np.array([[1.0, 0, 5, 2], [0, 1, 5, 3], [0, 1, 5, 7]])).tolist()
    [True, False, False, True]
    """
    basis, is_new = np.full((len(columns), 1), len(columns) ** -0.5), []
    for column in columns.T:
        rest = column - basis @ (basis.T @ column)
        is_new.append(np.linalg.norm(rest) > 1e-8 * np.linalg.norm(column))
        if is_new[-1]:
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
    return np.array(is_new, dtype=bool)
