"""The sets of features that compete to predict an outcome, each over the whole cohort."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from graphpheno.outcomes.neighbours import Neighbourhood, neighbour_rates
from graphpheno.outcomes.target import Learner
from graphpheno.outcomes.tuning import Grid, tuned_forest
from graphpheno.phenotypes import Phenotyping, try_phenotypes
from graphpheno.phenotypes.placing import place
from graphpheno.similarity import Matrix, indicator
from graphpheno.views import FrozenView, View, reread

COMBINED = ""  # the first method's labels beside the baseline, under a name that no method has
MOST_CODES = 2000  # of one view: the commonest, as a rare code can split off few patients


def of_labels(
    phenotypings: Sequence[Phenotyping], grid: Grid, baseline: View | None, held: np.ndarray | None = None
) -> dict[str, Learner]:
    """A forest for each method, on its labels in all views. With `held` rows, they are found again without those."""
    labels: dict[str, dict[str, Matrix]] = {}
    for each in phenotypings:
        members = each.members if held is None else _found_without(each, held)
        labels.setdefault(each.method, {})[each.view.name] = one_hot(members)
    if labels and baseline and len(baseline.features):
        labels[COMBINED] = next(iter(labels.values())) | {"": raw(baseline)}
    return {method: tuned_forest(matrices, grid) for method, matrices in labels.items()}


def comparators(views: Sequence[View], baseline: View | None, grid: Grid) -> dict[str, Learner]:
    learners = {}
    if baseline and len(baseline.features):
        learners["baseline"] = tuned_forest({baseline.name: raw(baseline)}, grid)
    if views := [view for view in views if len(view.features)]:
        learners["neighbours"] = neighbour_rates(
            {view.name: Neighbourhood.of(view.profiles, view.is_recorded) for view in views}
        )
        learners["raw"] = tuned_forest(
            {view.name: (own := raw(view))[:, commonest_codes(own, MOST_CODES)] for view in views}, grid
        )
    return learners


def one_hot(members: pd.DataFrame) -> sparse.csr_array:
    phenotype = members["phenotype"].cat
    return indicator(phenotype.codes.to_numpy(), len(phenotype.categories))


def raw(view: View) -> Matrix:
    """Patients with nothing recorded get no codes, or the mean of each number and a flag that says so."""
    matrix = indicator(np.flatnonzero(view.is_recorded), len(view.is_recorded)).T.tocsr() @ view.matrix
    if isinstance(matrix, np.ndarray) and not view.is_recorded.all():
        return np.column_stack([matrix, ~view.is_recorded])
    return matrix


def views_of(phenotypings: Sequence[Phenotyping]) -> list[View]:
    """The plain views, each once: a fused view gives its parts."""
    return list(dict.fromkeys(part for each in phenotypings for part in each.view.parts))


def commonest_codes(matrix: Matrix, most: int) -> np.ndarray:
    """Their columns; or all columns, if they are numbers."""
    if isinstance(matrix, np.ndarray):
        return np.arange(matrix.shape[1])
    return np.sort(np.argsort(-matrix.sum(axis=0), kind="stable")[:most])


def _found_without(phenotyping: Phenotyping, held: np.ndarray) -> pd.DataFrame:
    cohort = phenotyping.view.cohort
    again = try_phenotypes(reread(phenotyping.view, cohort.dropping(held)), phenotyping.estimator, phenotyping.method)
    if again.failure:
        return again.members.reindex(cohort.ids)
    return place(again.estimator, [FrozenView.of(part).encode(cohort) for part in again.view.parts], cohort.ids)
