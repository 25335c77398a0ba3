"""The frozen result of one method on one view."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from graphpheno.clustering import METHODS, UNASSIGNED, Method
from graphpheno.errors import InputError, suggest
from graphpheno.phenotypes.naming import name_phenotypes
from graphpheno.progress import step
from graphpheno.views import View

OUTSIDE = ("unassigned", "not recorded")  # in no cluster; and with nothing in the view


@dataclass(frozen=True, eq=False, repr=False)
class Phenotyping:
    view: View
    method: str
    estimator: Method
    members: pd.DataFrame  # by id, for the whole cohort: phenotype, confidence
    phenotypes: pd.DataFrame  # by phenotype: name, size

    def __repr__(self) -> str:
        return f"{self.method} on {self.view.name}\n{self.phenotypes}"

    @property
    def found(self) -> pd.DataFrame:
        """`phenotypes` without the groups that are no cluster."""
        return self.phenotypes.drop(list(OUTSIDE), errors="ignore")

    @property
    def modularity(self) -> float | None:
        return getattr(self.estimator, "modularity_", None)


def make_method(name: str, seed: int = 0, **parameters: Any) -> Method:
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. {suggest(name, METHODS)}")
    method = METHODS[name]()
    for key in parameters.keys() - method.get_params().keys():
        raise InputError(f"{name} has no parameter {key!r}. {suggest(key, method.get_params())}")
    method.set_params(**{"random_state": seed, **parameters}).check_parameters()
    return method


def find_phenotypes(
    view: View, method: str | Method = "louvain", *, seed: int = 0, label: str | None = None
) -> Phenotyping:
    """`method` is a name, which takes `seed`, or an estimator. `label` tells two forms of one method apart."""
    estimator = make_method(method, seed) if isinstance(method, str) else clone(method)
    label = label or estimator.name
    with step(f"Finding phenotypes in {view.name} with {label}"):
        try:
            labels = estimator.fit(view.profiles).labels_
        except InputError as error:
            raise InputError(f"{label} on the view {view.name!r}: {error}") from error
    names = name_phenotypes(view, labels)
    groups = [*map(str, range(1, len(names) + 1)), *OUTSIDE]
    positions, confidence = (np.full(len(view.is_recorded), len(groups) - 1), np.full(len(view.is_recorded), np.nan))
    positions[view.is_recorded] = np.where(labels == UNASSIGNED, len(names), labels)
    confidence[view.is_recorded] = estimator.confidence_.round(6)
    phenotype = pd.Categorical.from_codes(positions, groups).remove_unused_categories()
    members = pd.DataFrame({"phenotype": phenotype, "confidence": confidence}, view.cohort.ids)
    table = pd.DataFrame(
        {"name": [*names, *OUTSIDE], "size": np.bincount(positions, minlength=len(groups))},
        pd.Index(groups, name="phenotype"),
    )
    return Phenotyping(view, label, estimator, members, table[table["size"] > 0])
