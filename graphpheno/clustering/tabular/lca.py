"""Latent class analysis by EM, with the number of classes at the lowest BIC or AIC."""

from typing import Literal, NamedTuple

import numpy as np
from pydantic import PositiveInt
from scipy import sparse

from graphpheno.clustering.base import Method
from graphpheno.clustering.tabular.centres import squared_distances
from graphpheno.clustering.tabular.choosing import Range, fit_each, lowest, spread_seeds
from graphpheno.clustering.tabular.mixture import em_step, in_blocks, likeliest
from graphpheno.parallel import run_one
from graphpheno.settings import Seed
from graphpheno.similarity import Matrix, Profiles, dense, indicator

TOLERANCE = 1e-5  # of the log likelihood of a patient
TRIAL_STEPS, MOST_STEPS = 15, 500
LEAST_CHANCE = 1e-6


class _Fit(NamedTuple):
    likelihood: float
    weights: np.ndarray


class Lca(Method):
    """Within a class, features are independent: codes and flags are Bernoulli, and other numbers Gaussian.

    Each of `starts` takes a few steps, and the best goes on. `curve_` is the criterion of each k.
    """

    name = "lca"
    learnt = ("weights_", "is_flag_", "midpoints_")

    def __init__(
        self,
        *,
        k: Range = (2, 12),
        criterion: Literal["bic", "aic"] = "bic",
        starts: PositiveInt = 5,
        min_size: PositiveInt = 5,
        random_state: Seed = 0,
    ) -> None:
        self.k = k
        self.criterion = criterion
        self.starts = starts
        self.min_size = min_size
        self.random_state = random_state

    def _cluster(self, profiles: Profiles) -> np.ndarray:
        self._describe(profiles.rows)
        fits = fit_each(self.k, profiles, self.random_state, self._best_start)
        self.curve_ = {k: self._criterion(*fit, profiles.counts.sum()) for k, fit in fits.items()}
        self.k_ = lowest(self.curve_, self.k)
        statistics, start = self._statistics(profiles.rows), fits[self.k_][0].weights
        parts = in_blocks(statistics, profiles.counts, self.k_)
        self.log_likelihood_, self.weights_ = run_one(lambda: self._climb(parts, start, MOST_STEPS))
        return likeliest(statistics, self.weights_)[0]

    def _describe(self, rows: Matrix) -> None:
        levels = (
            [np.unique(column) for column in rows.T]
            if isinstance(rows, np.ndarray)
            else [np.array([0, 1])] * rows.shape[1]
        )
        self.is_flag_ = np.array([len(each) <= 2 for each in levels])
        self.midpoints_ = np.array([each.mean() for each in levels if len(each) <= 2])
        # Without a floor, a class would collapse onto one value of a count or of a rounded number.
        gaps = [np.median(np.diff(each)) ** 2 / 4 + 1e-4 * each.var() for each in levels if len(each) > 2]
        self._least_variance = np.array(gaps)[:, None]

    def _statistics(self, rows: Matrix) -> Matrix:
        """1, the flags, the numbers and their squares."""
        ones = np.ones((rows.shape[0], 1))
        if not isinstance(rows, np.ndarray):
            return sparse.hstack([sparse.csr_array(ones), rows], format="csr")
        numbers = rows[:, ~self.is_flag_]
        return np.hstack([ones, rows[:, self.is_flag_] > self.midpoints_, numbers, numbers**2])

    def _best_start(self, profiles: Profiles, k: int) -> tuple[_Fit, int]:
        rows, counts, rng = profiles.rows, profiles.counts, np.random.default_rng([self.random_state, k])
        statistics = self._statistics(rows)
        parts, overall = in_blocks(statistics, counts, k), (statistics.T @ counts)[:, None]

        def trial() -> _Fit:
            seed_of = spread_seeds(lambda seed: squared_distances(rows, dense(rows[[seed]]))[:, 0], counts, k, rng)
            sums = dense(statistics.T @ indicator(seed_of, k, counts))
            return self._climb(parts, self._weights(0.9 * sums + 0.1 * overall / k), TRIAL_STEPS)

        best = max((trial() for _ in range(self.starts)), key=lambda fit: fit.likelihood)
        return self._climb(parts, best.weights, MOST_STEPS), counts.sum()

    def _criterion(self, fit: _Fit, sampled: int, patients: int) -> float:
        """For all patients: a sample's likelihood is scaled up, less the half unit that each parameter overfits."""
        parameters = fit.weights.size - 1
        likelihood = (fit.likelihood - parameters / 2) * patients / sampled + parameters / 2
        return float((np.log(patients) if self.criterion == "bic" else 2) * parameters - 2 * likelihood)

    def _climb(self, parts: list[tuple[Matrix, np.ndarray]], weights: np.ndarray, steps: int) -> _Fit:
        fit = _Fit(-np.inf, weights)
        for _ in range(steps):
            sums, likelihood = em_step(parts, weights)
            gain, fit, weights = likelihood - fit.likelihood, _Fit(likelihood, weights), self._weights(sums)
            if gain < TOLERANCE * sums[0].sum():
                break
        return fit

    def _weights(self, sums: np.ndarray) -> np.ndarray:
        """From each class's sums of the statistics, the weights that turn statistics into its log density."""
        sizes, flags = sums[0], self.is_flag_.sum()
        chances = (sums[1 : 1 + flags] / sizes).clip(LEAST_CHANCE, 1 - LEAST_CHANCE)
        mean, square = np.split(sums[1 + flags :] / sizes, 2)
        variance = np.maximum(square - mean**2, self._least_variance)
        constant = np.log(sizes / sizes.sum()) + np.log1p(-chances).sum(axis=0)
        constant -= (mean**2 / variance + np.log(2 * np.pi * variance)).sum(axis=0) / 2
        return np.vstack([constant, np.log(chances / (1 - chances)), mean / variance, -0.5 / variance])

    def _place(self, rows: Matrix) -> tuple[np.ndarray, np.ndarray]:
        clusters, confidence = likeliest(self._statistics(rows), self.weights_)
        return self.label_of_cluster_[clusters], confidence
