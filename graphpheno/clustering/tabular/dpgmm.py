"""A Dirichlet-process Gaussian mixture, which uses as many of its components as the data need."""

from itertools import combinations

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from scipy import sparse
from scipy.special import logsumexp
from sklearn.metrics import adjusted_rand_score

from graphpheno.clustering.base import Method
from graphpheno.clustering.checks.predictive import REPLICATES, likelier_share
from graphpheno.clustering.tabular.lloyd import Lloyd
from graphpheno.clustering.tabular.mixture import likeliest
from graphpheno.clustering.tabular.variational import Variational, draw, gaussians, quadratic
from graphpheno.parallel import run_each, run_one
from graphpheno.settings import Seed
from graphpheno.similarity import Matrix, Profiles, dense

FIRST_TRUNCATION, LAST_TRUNCATION = 15, 120
FULL = 0.8
REG_COVAR = {"numbers": 1e-6, "codes": 0.02}  # or each common set of codes would be a component of its own
MOST_STEPS = 500
ROUGHLY = 1e-3  # the tolerance of a start
FAR = 0.01  # the share of rows among which a second start looks
MOST_AXES, COMMONEST_CODES = 10, 1000


class Dpgmm(Method):
    """Keeps the run that agrees best with the others. Codes, and more than 10 numbers, give 10 principal axes.

    The count follows `truncation` and `reg_covar`. Unless `truncation` is given it doubles while 80%
    of it is used; `curve_` is the count at each. `run_clusters_` has every run's cluster for each profile.
    """

    name = "dpgmm"
    learnt = ("weights_", "axes_", "offset_")

    def __init__(
        self,
        *,
        truncation: PositiveInt | None = None,
        concentration: PositiveFloat = 1e-5,
        reg_covar: NonNegativeFloat | None = None,
        tolerance: PositiveFloat = 1e-3,
        runs: PositiveInt = 20,
        min_size: PositiveInt = 5,
        random_state: Seed = 0,
    ) -> None:
        self.truncation = truncation
        self.concentration = concentration
        self.reg_covar = reg_covar
        self.tolerance = tolerance
        self.runs = runs
        self.min_size = min_size
        self.random_state = random_state

    def _cluster(self, profiles: Profiles) -> np.ndarray:
        counts = profiles.counts
        self.axes_, self.offset_ = run_one(lambda: _principal_axes(profiles))
        if len(counts) == 1:
            self.k_, self.weights_ = 1, np.zeros((1, 1))
            self.run_clusters_ = np.zeros((self.runs, 1), dtype=int)
            return np.zeros(1, dtype=int)
        rows = run_one(lambda: profiles.rows @ self.axes_ - self.offset_)
        usual = REG_COVAR["codes" if sparse.issparse(profiles.rows) else "numbers"]
        self.reg_covar_ = usual if self.reg_covar is None else self.reg_covar
        model = run_one(lambda: Variational(rows, counts, self.concentration, self.reg_covar_))

        def run(number: int) -> tuple[np.ndarray, np.ndarray]:
            weights = self._run(model, rows, np.random.default_rng([self.random_state, number]))
            return weights, likeliest(model.statistics, weights)[0]

        self.curve_: dict[int, float] = {}
        truncation, distinct = self.truncation or FIRST_TRUNCATION, len(np.unique(rows.round(6), axis=0))
        while True:
            self.k_ = min(truncation, distinct)
            fits = run_each(run, range(min(2, self.runs)))
            self.curve_[self.k_] = max(
                int((np.bincount(clusters, counts) >= self.min_size).sum()) for _, clusters in fits
            )
            if self.truncation or truncation >= min(LAST_TRUNCATION, distinct) or self.curve_[self.k_] < FULL * self.k_:
                break
            truncation *= 2
        fits += run_each(run, range(len(fits), self.runs))
        agreement = np.zeros(len(fits))
        labels = [np.repeat(clusters, counts) for _, clusters in fits]
        for one, other in combinations(range(len(fits)), 2):
            agreement[[one, other]] += adjusted_rand_score(labels[one], labels[other])
        self.run_clusters_ = np.array([clusters for _, clusters in fits])
        self.weights_, clusters = fits[agreement.argmax()]
        return clusters

    def _run(self, model: Variational, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Steps can empty a component but not fill one, so a rare group that the start missed would stay hidden.

        The empty ones get a second start among the rows furthest from their centres, which is kept if it fits better.
        """
        weights, bound = model.fit(_started(rows, model.counts, self.k_, rng), self.k_, self.tolerance, MOST_STEPS)
        clusters = likeliest(model.statistics, weights)[0]
        depths = gaussians(weights, rows.shape[1])[2][clusters] - (model.statistics * weights.T[clusters]).sum(axis=1)
        far = np.argsort(-depths, kind="stable")[: int(FAR * len(rows))]
        if not len(empty := np.setdiff1d(np.arange(self.k_), clusters)[: len(far) // self.min_size]):
            return weights
        clusters[far] = empty[_started(rows[far], model.counts[far], len(empty), rng)]
        again, higher = model.fit(clusters, self.k_, self.tolerance, MOST_STEPS)
        return again if higher > bound else weights

    def predictive_check(self, rows: Matrix) -> float:
        """Of rows that it was not fitted to: near 0.5 if the mixture could have made them, and near 0 if not."""
        if not len(self.offset_):  # its rows were all the same
            return np.nan
        rng = np.random.default_rng(self.random_state)
        made = draw(self.weights_, len(self.offset_), REPLICATES, rng)
        real = rows @ self.axes_ - self.offset_
        return likelier_share(*(logsumexp(quadratic(each) @ self.weights_, axis=1) for each in (real, made)))

    def _place(self, rows: Matrix) -> tuple[np.ndarray, np.ndarray]:
        clusters, confidence = likeliest(quadratic(rows @ self.axes_ - self.offset_), self.weights_)
        return self.label_of_cluster_[clusters], confidence


def _started(rows: np.ndarray, counts: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    lloyd = Lloyd(rows, counts)
    return lloyd.fit(lloyd.seeds(k, rng), ROUGHLY).clusters


def _principal_axes(profiles: Profiles) -> tuple[np.ndarray, np.ndarray]:
    """Axes along which the rows vary, so that no covariance is singular; and the mean on each."""
    shares = profiles.counts / profiles.counts.sum()
    mean = profiles.rows.T @ shares
    used = np.sort(np.argsort(-mean, kind="stable")[:COMMONEST_CODES])
    rows = profiles.rows[:, used]
    covariance = dense(rows.T @ (sparse.diags_array(shares) @ rows)) - np.outer(mean[used], mean[used])
    variances, vectors = np.linalg.eigh(covariance)
    kept = np.flatnonzero(variances > 1e-9 * max(variances[-1], 1e-3))[-MOST_AXES:]
    axes = np.zeros((len(mean), len(kept)))
    axes[used] = vectors[:, kept]
    return axes, mean @ axes
