"""The sets of features that compete to predict an outcome, each as matrices over the whole cohort."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from graphpheno.phenotypes import Phenotyping
from graphpheno.similarity import Matrix
from graphpheno.views import View


def one_hot(phenotyping: Phenotyping) -> sparse.csr_array:
    positions = phenotyping.members["phenotype"].cat.codes.to_numpy(np.int32)
    return sparse.csr_array((np.ones(len(positions)), positions, np.arange(len(positions) + 1)))


def raw(view: View) -> Matrix:
    """Patients with nothing recorded get no codes, or the mean of each number and a flag that says so."""
    rows = np.flatnonzero(view.is_recorded)
    spread = sparse.csr_array((np.ones(len(rows)), (rows, np.arange(len(rows)))), (len(view.is_recorded), len(rows)))
    matrix = spread @ view.matrix
    if isinstance(matrix, np.ndarray) and not view.is_recorded.all():
        return np.column_stack([matrix, ~view.is_recorded])
    return matrix


def views_of(phenotypings: Sequence[Phenotyping]) -> list[View]:
    return list(dict.fromkeys(each.view for each in phenotypings))
