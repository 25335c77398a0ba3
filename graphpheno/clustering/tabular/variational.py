"""Variational inference for a Dirichlet-process Gaussian mixture (Blei and Jordan 2006, Bayesian Anal 1:121).

The priors are centred on the data's mean and covariance. A component's expected log density is linear in 1, the
values and their products, so each step is two matrix products.
"""

import numpy as np
from scipy.special import betaln, digamma, gammaln, softmax

from graphpheno.clustering.tabular.mixture import em_step, in_blocks
from graphpheno.similarity import dense, indicator


def quadratic(rows: np.ndarray) -> np.ndarray:
    first, second = np.triu_indices(rows.shape[1])
    return np.hstack([np.ones((len(rows), 1)), rows, rows[:, first] * rows[:, second]])


def gaussians(weights: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of components whose log densities are `quadratic(rows) @ weights`: centres, covariances, and peaks."""
    upper, linear = np.triu_indices(width), weights[1 : 1 + width].T
    precisions = np.zeros((len(linear), width, width))
    precisions[:, *upper] = -weights[1 + width :].T
    covariances = np.linalg.inv(precisions + precisions.mT)
    centres = np.einsum("kij,kj->ki", covariances, linear)
    return centres, covariances, weights[0] + (centres * linear).sum(axis=1) / 2


def draw(weights: np.ndarray, width: int, count: int, rng: np.random.Generator) -> np.ndarray:
    centres, covariances, peaks = gaussians(weights, width)
    sizes = rng.multinomial(count, softmax(peaks + np.linalg.slogdet(covariances).logabsdet / 2))
    return np.vstack([rng.multivariate_normal(*each) for each in zip(centres, covariances, sizes, strict=True)])


class Variational:
    """`rows` must have a weighted mean of 0."""

    def __init__(self, rows: np.ndarray, counts: np.ndarray, concentration: float, reg_covar: float) -> None:
        self.statistics, self.counts = quadratic(rows), counts
        self.concentration, self.reg_covar = concentration, reg_covar
        self.prior = (rows.T * counts) @ rows / (counts.sum() - 1)

    def fit(self, start: np.ndarray, components: int, tolerance: float, steps: int) -> tuple[np.ndarray, float]:
        """From each row's first component: weights that turn `statistics` into log densities, and the lower bound."""
        parts = in_blocks(self.statistics, self.counts, components)
        weights, _ = self._update(dense(self.statistics.T @ indicator(start, components, self.counts)))
        bound = -np.inf
        for _ in range(steps):
            sums, likelihood = em_step(parts, weights)
            entropy = likelihood - (sums * weights).sum()
            weights, normalisers = self._update(sums)
            before, bound = bound, entropy + normalisers
            if abs(bound - before) < tolerance:
                break
        return weights, bound

    def _update(self, sums: np.ndarray) -> tuple[np.ndarray, float]:
        """The new weights, and the parameters' part of the lower bound."""
        width, upper = len(self.prior), np.triu_indices(len(self.prior))
        sizes, totals = sums[0], sums[1 : 1 + width].T
        products = np.zeros((len(sizes), width, width))
        products[:, *upper] = products[:, *upper[::-1]] = sums[1 + width :].T
        strength, freedom = 1 + sizes, width + sizes
        centres = totals / strength[:, None]
        scatter = (
            self.prior
            + products
            - totals[:, :, None] * centres[:, None]
            + sizes[:, None, None] * self.reg_covar * np.eye(width)
        )
        precisions, log_det = freedom[:, None, None] * np.linalg.inv(scatter), np.linalg.slogdet(scatter).logabsdet
        halves = (freedom - np.arange(width)[:, None]) / 2

        taken, left = 1 + sizes, self.concentration + np.append(np.cumsum(sizes[::-1])[-2::-1], 0)  # of each stick
        rests = digamma(left) - digamma(taken + left)
        log_shares = digamma(taken) - digamma(taken + left) + np.append(0, np.cumsum(rests)[:-1])

        linear = np.einsum("kij,kj->ki", precisions, centres)
        constant = digamma(halves).sum(axis=0) - log_det - width / strength - (linear * centres).sum(axis=1)
        curved = precisions[:, *upper] * np.where(upper[0] == upper[1], -0.5, -1)
        wishart = freedom * (width * np.log(2) - log_det) / 2 + gammaln(halves).sum(axis=0)
        normalisers = (wishart + betaln(taken, left) - width * np.log(strength) / 2).sum()
        return np.vstack([log_shares + constant / 2, linear.T, curved.T]), float(normalisers)
