"""Checks on data whose truth is known. The tests run them on a few cohorts; `report_*` runs them in full."""

from functools import partial

import numpy as np
from scipy import sparse
from sklearn.metrics import adjusted_rand_score, homogeneity_score

from benchmarks.harness import heading, row
from graphpheno.clustering import METHODS
from graphpheno.clustering.checks.structure import GROUPS, TOGETHER, judge
from graphpheno.outcomes.auc import cross_validated_auc
from graphpheno.outcomes.folds import stratified_folds
from graphpheno.outcomes.neighbours import Neighbourhood, neighbour_rates
from graphpheno.outcomes.target import Target
from graphpheno.outcomes.tuning import Grid, tuned_forest
from graphpheno.outcomes.validation import held_out
from graphpheno.similarity import distinct_profiles, indicator

SIZE = 737
CHOOSERS, GRAPHS = ("kmeans", "kmodes", "ward", "lca", "dbscan", "dpgmm"), ("louvain", "snn_louvain", "leiden")


def null_aucs(events, seed):
    """The default design on an outcome that nothing predicts, for each kind of features."""
    rng, rows = np.random.default_rng([events, seed]), np.arange(SIZE)
    numbers = {view: rng.normal(size=(SIZE, 4)) for view in "abcde"}
    learners = {
        "labels": tuned_forest({view: indicator(rng.integers(6, size=SIZE)) for view in numbers}, Grid()),
        "neighbours": neighbour_rates(
            {view: Neighbourhood.of(distinct_profiles(own), rows >= 0) for view, own in numbers.items()}
        ),
        "raw": tuned_forest(numbers, Grid()),
    }
    target = Target(rows, rng.permutation(SIZE) < events, np.ones(SIZE), rows)
    folds = np.array([stratified_folds(target.events, rows, 5, rng) for _ in range(3)])
    held = held_out(lambda _: learners, target, folds, seed)
    return {name: cross_validated_auc(own.risks, own.folds, target) for name, own in held.items()}


def blob(rng, size=SIZE):
    return rng.normal(size=(size, 6))


def correlated(rng, size=SIZE):
    return blob(rng, size) + rng.normal(size=(size, 2)) @ rng.normal(size=(2, 6))


def independent_codes(rng, size=SIZE):
    held = rng.random((size, 100)) < 0.6 / np.arange(1, 101) ** 0.7
    return sparse.csr_array(held[held.any(axis=1)].astype(float))


def groups(centres, rng, size=SIZE):
    truth = np.arange(size) % len(centres)
    return np.array(centres)[truth] + rng.normal(size=(size, len(centres[0]))), truth


def code_groups(rng, size=SIZE):
    truth = np.arange(size) % 4
    chances = np.where(np.repeat(np.eye(4, dtype=bool), 15, axis=1), 0.7, 0.02)[truth]
    return sparse.csr_array((rng.random(chances.shape) < chances).astype(float)), truth


NULLS = {
    "one blob": blob,
    "skewed": lambda rng: np.exp(0.8 * blob(rng)),
    "correlated": correlated,
    "with a sex flag": lambda rng: np.column_stack([correlated(rng), rng.random(SIZE) < 0.5]),
    "with a category": lambda rng: np.column_stack([correlated(rng), np.eye(4)[rng.integers(4, size=SIZE)]]),
    "counts, some filled in": lambda rng: np.arcsinh(
        np.where(rng.random((SIZE, 6)) < 0.1, 2, np.floor(np.exp(1 + blob(rng))))
    ),
    "independent codes": independent_codes,
}
PLANTED = {
    "four groups": partial(groups, 8 * np.eye(4)),
    "two on one axis": partial(groups, [[0, 0, 0], [8, 0, 0]]),
    "three in a line": partial(groups, [[0, 0, 0], [6, 6, 6], [12, 12, 12]]),
    "four groups of codes": code_groups,
}


def share_claimed(name, cohorts):
    """The share of cohorts, scaled as a view would be, in which the verdict claims structure."""

    def claims(seed):
        rng = np.random.default_rng(seed)
        data = NULLS[name](rng) if name in NULLS else PLANTED[name](rng)[0]
        data = data if sparse.issparse(data) else (data - data.mean(axis=0)) / data.std(axis=0)
        return judge(distinct_profiles(data), list(map(str, range(data.shape[1]))), seed).verdict in (GROUPS, TOGETHER)

    return np.mean([claims(seed) for seed in range(cohorts)])


def recovery(method, name, seed):
    """ARI, with noise as a cluster of its own; or for a graph method, which splits large groups, homogeneity."""
    data, truth = PLANTED[name](np.random.default_rng(seed))
    return (homogeneity_score if method in GRAPHS else adjusted_rand_score)(truth, METHODS[method]().fit(data).labels_)


def report_coverage(cohorts=500):
    heading(f"Null outcome, {cohorts} cohorts", "Events", "Features", "Mean AUC", "Covers 0.5")
    for events in (21, 202):
        results = [null_aucs(events, seed) for seed in range(cohorts)]
        for name in results[0]:
            aucs = [each[name] for each in results]
            covered = np.mean([auc.interval[0] <= 0.5 <= auc.interval[1] for auc in aucs])
            row(events, name, f"{np.mean([auc.value for auc in aucs]):.3f}", f"{covered:.1%}")


def report_verdicts(cohorts=100):
    heading(f"Verdicts, {cohorts} cohorts", "Data", "Structure claimed")
    for name in NULLS | PLANTED:
        row(name, f"{share_claimed(name, cohorts):.0%}")


def report_recovery(cohorts=10):
    heading(f"Recovery, mean of {cohorts} cohorts", "Method", *PLANTED)
    for method in CHOOSERS + GRAPHS:
        scores = [np.mean([recovery(method, name, seed) for seed in range(cohorts)]) for name in PLANTED]
        row(method, *(f"{score:.2f}" for score in scores))
