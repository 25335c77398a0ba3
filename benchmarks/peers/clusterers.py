"""One fit of each tabular method, with its number of clusters given."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import graphpheno as gp
from benchmarks.inputs import code_sets, measurements
from benchmarks.peers.contest import Contender, Job
from graphpheno.clustering.tabular.centres import means, squared_distances
from graphpheno.clustering.tabular.mixture import likeliest
from graphpheno.clustering.tabular.variational import Variational
from graphpheno.similarity import as_matrix, dense
from graphpheno.simulate import preterm

CLASSES, COMPONENTS, STEPS = 8, 60, 50


def first_components(points):
    return squared_distances(points, points[:COMPONENTS]).argmin(axis=1)


def our_mixture(points, steps=STEPS):
    model = Variational(points, np.ones(len(points)), 1e-5, 1e-6)
    return likeliest(model.statistics, model.fit(first_components(points), COMPONENTS, 0, steps)[0])[0]


def scikit_learn_mixture(points, steps=STEPS):
    from sklearn.mixture import BayesianGaussianMixture

    class FromOurStart(BayesianGaussianMixture):
        def _initialize_parameters(self, X, random_state, **_):
            self._initialize(X, np.eye(COMPONENTS)[first_components(X)])

    with warnings.catch_warnings(action="ignore"):  # that it has not converged
        return FromOurStart(
            n_components=COMPONENTS, weight_concentration_prior=1e-5, tol=0, max_iter=steps
        ).fit_predict(points)


def our_lca(sets, k=CLASSES, starts=5):
    return gp.Lca(k=k, starts=starts).fit(sets).log_likelihood_ / sets.shape[0]


def stepmix(flags, k=CLASSES, starts=5):
    from stepmix import StepMix

    model = StepMix(k, measurement="bernoulli", n_init=starts, abs_tol=1e-5, random_state=0, progress_bar=0)
    return model.fit(flags).score(flags)


def our_kmodes(sets, k=CLASSES):
    return gp.KModes(k=k).fit(sets).cost_


def kmodes(flags, k=CLASSES):
    from kmodes.kmodes import KModes

    return KModes(k, init="Huang", n_init=10, random_state=0, n_jobs=-1).fit(flags.astype(np.uint8)).cost_


def our_ward(points):
    return gp.Ward(k=CLASSES).fit(points).labels_


def scikit_learn_ward(points):
    from sklearn.cluster import AgglomerativeClustering

    return AgglomerativeClustering(CLASSES).fit_predict(points)


def our_sweep(sets):
    return gp.KMeans(k=(2, 20), starts=50, score="silhouette").fit(sets).sweep_["silhouette"].mean()


def scikit_learn_sweep(rows):
    """A process on each core."""
    from joblib import Parallel, delayed
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    def scored(k, start):
        return silhouette_score(rows, KMeans(k, n_init=1, random_state=start).fit_predict(rows))

    return np.mean(Parallel(-1)(delayed(scored)(k, start) for k in range(2, 21) for start in range(50)))


def preterm_sets(size=2000):
    rows = preterm(size)["diagnoses"]
    return as_matrix(sparse.csr_array(pd.crosstab(rows["infant"], rows["icd10"]).to_numpy()))


def within_squares(points, labels):
    return ((points - means(points, np.ones(len(points)), labels, CLASSES)[labels]) ** 2).sum() / len(points)


codes = partial(code_sets, codes=250, groups=CLASSES)
JOBS = {
    "dpgmm": Job(
        f"{STEPS} steps of a Dirichlet-process mixture with {COMPONENTS} components, from the same start",
        {"simulated 45,679 x 6": partial(measurements, 45_679, 6)},
        partial(measurements, 500, 6),
        [Contender("graphpheno", our_mixture), Contender("scikit-learn", scikit_learn_mixture)],
        "ARI with ours",
        lambda points, labels: adjusted_rand_score(our_mixture(points), labels),
    ),
    "sweep": Job(
        "k-means for k = 2 to 20, 50 starts each, with every silhouette",
        {"simulated 2,000 x 437": preterm_sets},
        partial(preterm_sets, 100),
        [
            Contender("graphpheno", our_sweep),
            Contender("scikit-learn, sparse", scikit_learn_sweep),
            Contender("scikit-learn, dense", scikit_learn_sweep, dense),
        ],
        "Mean silhouette",
        lambda _, silhouette: silhouette,
    ),
    "lca": Job(
        f"{CLASSES} latent classes, 5 starts",
        {"simulated 20k x 250": partial(codes, 20_000)},
        partial(codes, 300),
        [Contender("graphpheno", our_lca), Contender("StepMix", stepmix, dense)],
        "Log likelihood a patient",
        lambda _, likelihood: likelihood,
    ),
    "kmodes": Job(
        f"{CLASSES} modes, 10 starts",
        {"simulated 20k x 250": partial(codes, 20_000)},
        partial(codes, 100),
        [Contender("graphpheno", our_kmodes), Contender("kmodes", kmodes, dense)],
        "Mismatches a patient",
        lambda sets, cost: cost / sets.shape[0],
    ),
    "ward": Job(
        "Ward's method",
        {"simulated 20k x 8": partial(measurements, 20_000)},
        partial(measurements, 300),
        [Contender("graphpheno", our_ward), Contender("scikit-learn", scikit_learn_ward)],
        "Squares within",
        within_squares,
    ),
}
