"""Could a fitted model have made rows that it has not seen?"""

import numpy as np
from sklearn.decomposition import PCA

REPLICATES = 20_000
FACTORS, HELD_OUT = 3, 0.2


def likelier_share(real: np.ndarray, made: np.ndarray) -> float:
    """From log likelihoods: the chance that a real row is likelier than one that the model made.

    >>> likelier_share(np.array([1.5, 9.0]), np.array([1.0, 2.0]))
    0.75
    """
    ordered = np.sort(made)
    return float(np.mean([np.searchsorted(ordered, real, side) for side in ("left", "right")]) / len(made))


def factor_check(rows: np.ndarray, seed: int) -> float:
    """The deconfounder's check (Wang and Blei 2019, JASA 114:1574), of probabilistic PCA on rows of full rank."""
    if rows.shape[1] <= FACTORS:
        return np.nan
    rng = np.random.default_rng(seed)
    shuffled = rng.permutation((rows / rows.std(axis=0))[np.lexsort(rows.T)])  # in an order that ids do not set
    held, fitted = np.split(shuffled, [round(HELD_OUT * len(rows))])
    model = PCA(FACTORS, svd_solver="full").fit(fitted)
    made = rng.multivariate_normal(model.mean_, model.get_covariance(), REPLICATES)
    return likelier_share(model.score_samples(held), model.score_samples(made))
