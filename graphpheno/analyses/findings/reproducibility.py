"""Does a Dirichlet-process mixture find the same patterns in another run, and in another half of the cohort?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact, mannwhitneyu
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

from graphpheno.analyses.findings.columns import features_of, is_flag, usual_columns
from graphpheno.analyses.findings.feeding import EVERYONE, FeedingSettings, halves
from graphpheno.analyses.findings.finding import Finding
from graphpheno.clustering import Dpgmm
from graphpheno.clustering.checks.agreement import covering, f_measure, overlaps
from graphpheno.clustering.checks.stability import in_turn
from graphpheno.errors import InputError
from graphpheno.phenotypes import Phenotyping
from graphpheno.progress import step

LARGEST, LEVEL = 0.8, 0.05
LEAST_PATIENTS = 20  # in each half
AGREEMENT = ["f", "ari", "f_largest", "ari_largest"]  # over all clusters, and over those that cover 80%


@dataclass(frozen=True, eq=False, repr=False)
class Reproducibility(Finding):
    name = "reproducibility"
    runs: pd.DataFrame  # in pairs
    halves: pd.DataFrame  # each half's own clusters against a second run, and against the other half's model
    differences: pd.DataFrame  # in patient columns, between the halves and between their matched clusters
    tests: pd.DataFrame  # by column: how many of those there were, and how many are clear after correction

    def sentences(self) -> list[str]:
        said, runs, crossed = [], self.runs.mean(), self.halves.query("against == 'the other half'")
        if len(self.runs):
            said.append(
                f"Runs agree at F {runs['f']:.2f}, ARI {runs['ari']:.2f}; the largest at F {runs['f_largest']:.2f}."
            )
        if len(crossed):
            check = crossed["predictive_check"].mean()
            said.append(f"Halves agree at F {crossed['f'].mean():.2f}. Predictive check {check:.2f} (0.5 is ideal).")
        if len(tests := self.differences):
            said.append(f"{(tests['p_corrected'] < LEVEL).sum()} of {len(tests):,} tests tell matched clusters apart.")
        return said


def reproduce(phenotyping: Phenotyping, **keys: Any) -> Reproducibility:
    """The keys are those of [feeding] in a study file. With no `split`, the halves are drawn at random."""
    settings, view, model = FeedingSettings(**keys), phenotyping.view, phenotyping.estimator
    if not isinstance(model, Dpgmm) or phenotyping.failure:
        raise InputError("Only a fitted `dpgmm` has runs to compare. For another method, set `seeds` above 1.")
    settings.check(cohort := view.cohort)
    runs = model.run_clusters_[:, view.profiles.of_row]
    pairs = [
        (n + 1, n + 2, *_count(runs[n : n + 2], model), *_agreement(*runs[n : n + 2]))
        for n in range(0, len(runs) - 1, 2)
    ]
    features = features_of(cohort, usual_columns(cohort) if settings.columns is None else settings.columns).loc[
        view.ids
    ]
    if settings.split:
        sides = halves(cohort, settings.split)[view.ids].fillna(-1).to_numpy(int)
        features = features.drop(columns=cohort.column(settings.split).name, errors="ignore")
    else:
        sides = _drawn(phenotyping, features)
    with step(f"Fitting {phenotyping.method} to halves of {view.name}"):
        compared, tests = _split(phenotyping, model, [np.flatnonzero(sides == side) for side in (0, 1)], features)
    differences = pd.DataFrame(tests, columns=["cluster", "match", "variable", "test", "p"])
    differences["p_corrected"] = (differences["p"] * len(differences)).clip(upper=1)
    is_clear = (differences["p_corrected"] < LEVEL).groupby([differences["variable"], differences["test"]])
    return Reproducibility(
        phenotyping,
        pd.DataFrame(pairs, columns=["run", "other_run", "clusters", "other_clusters", *AGREEMENT]).round(4),
        pd.DataFrame(compared, columns=["half", "patients", "against", *AGREEMENT, "predictive_check"]).round(4),
        differences,
        is_clear.agg(tests="size", clear="sum").reset_index(),
    )


def _count(runs: np.ndarray, model: Dpgmm) -> list[int]:
    return [int((np.bincount(clusters) >= model.min_size).sum()) for clusters in runs]


def _agreement(truth: np.ndarray, other: np.ndarray) -> tuple[float, ...]:
    largest = covering(truth, LARGEST)
    own = np.isin(truth, largest)
    overall = f_measure(truth, other), adjusted_rand_score(truth, other)
    return *overall, f_measure(truth, other, largest), adjusted_rand_score(truth[own], other[own])


def _drawn(phenotyping: Phenotyping, features: pd.DataFrame) -> np.ndarray:
    view, rng = phenotyping.view, np.random.default_rng(phenotyping.estimator.random_state)
    content = np.column_stack([view.profiles.of_row, features.fillna(np.inf)])
    turn = in_turn(np.unique(content, axis=0, return_inverse=True)[1], view.persons)
    return rng.permutation(turn.max() + 1)[turn] % 2


def _split(phenotyping: Phenotyping, whole: Dpgmm, rows: list[np.ndarray], features: pd.DataFrame) -> tuple[list, list]:
    if min(map(len, rows)) < LEAST_PATIENTS:
        return [], []
    view, compared = phenotyping.view, []
    models = [clone(whole).set_params(truncation=whole.k_, runs=2).fit(view.profiles.of_rows(own)) for own in rows]
    crossed = [other.predict(view.matrix[own]) for own, other in zip(rows, models[::-1], strict=True)]
    for half, (own, model, other) in enumerate(zip(rows, models, models[::-1], strict=True)):
        compared.append(
            (half, len(own), "a second run", *_agreement(*model.run_clusters_[:, model.profiles_.of_row]), np.nan)
        )
        check = other.predictive_check(view.matrix[own])
        compared.append((half, len(own), "the other half", *_agreement(model.labels_, crossed[half]), check))
    groups = [(EVERYONE, EVERYONE, *rows)]
    for label, scores in enumerate(overlaps(models[0].labels_, crossed[0])):
        if scores.any():
            ends = rows[0][models[0].labels_ == label], rows[1][models[1].labels_ == scores.argmax()]
            groups.append((str(label + 1), str(scores.argmax() + 1), *ends))
    flags = {name: is_flag(values) for name, values in features.items()}
    return compared, [
        (cluster, match, name, *_test(values.iloc[one].dropna(), values.iloc[other].dropna(), flags[name]))
        for cluster, match, one, other in groups
        for name, values in features.items()
        if values.iloc[one].count() and values.iloc[other].count()
    ]


def _test(one: pd.Series, other: pd.Series, are_flags: bool) -> tuple[str, float]:
    if are_flags:
        return "Fisher", fisher_exact([[each.sum(), len(each) - each.sum()] for each in (one, other)]).pvalue
    return "Mann-Whitney", np.nan_to_num(mannwhitneyu(one, other).pvalue, nan=1)
