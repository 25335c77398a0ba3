"""Cluster-wise stability under resampling (Hennig 2007, Comput Stat Data Anal 52:258)."""

import numpy as np
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

from graphpheno.clustering.base import Method
from graphpheno.errors import InputError
from graphpheno.parallel import run_each
from graphpheno.similarity import indicator

MOST_PROFILES = 5000
DRAWN = 0.632  # the share of persons that a bootstrap holds; repeats would pass for dense spots
DISSOLVED, STABLE = 0.5, 0.75


def stability(fitted: Method, persons: np.ndarray, resamples: int) -> np.ndarray:
    """For each label, the mean Jaccard overlap with its best match when a resample of persons is clustered."""
    profiles, labels = fitted.profiles_, fitted.labels_
    count, turn = labels.max() + 1, in_turn(profiles.of_row, persons)
    share = min(DRAWN, MOST_PROFILES / len(profiles.counts))

    def overlaps(number: int) -> np.ndarray:
        rng = np.random.default_rng([fitted.random_state, number])
        rows = np.flatnonzero((rng.permutation(turn.max() + 1) < share * (turn.max() + 1))[turn])
        try:
            again = indicator(fitted.quick_copy().fit(profiles.of_rows(rows)).labels_)
        except InputError:  # the resample has fewer different patients than clusters
            return np.full(count, np.nan)
        own = indicator(labels[rows], count)
        shared, sizes = (own.T @ again).toarray(), own.sum(axis=0)
        best = (shared / (sizes[:, None] + again.sum(axis=0) - shared)).max(axis=1, initial=0)
        return np.where(sizes > 0, best, np.nan)

    return np.ma.masked_invalid(run_each(overlaps, range(resamples))).mean(axis=0).filled(np.nan)


def in_turn(content: np.ndarray, persons: np.ndarray) -> np.ndarray:
    """For each row, its person's turn to draw. That goes by a number for each row's content, and not by ids."""
    person_of_row = np.unique(persons, return_inverse=True)[1]
    return np.argsort(np.argsort(np.bincount(person_of_row, np.sqrt(content + 2.0)), kind="stable"))[person_of_row]


def seed_agreement(fitted: Method, seeds: int) -> float:
    """The mean adjusted Rand index with fits from further seeds. It is a weaker thing than stability."""
    others = [clone(fitted).set_params(random_state=fitted.random_state ^ more) for more in range(1, seeds)]
    return float(np.mean([adjusted_rand_score(fitted.labels_, each.fit(fitted.profiles_).labels_) for each in others]))
