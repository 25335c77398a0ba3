"""The frozen result of one method on one view."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from graphpheno.charts import Drawn, Figure, Tables, draw
from graphpheno.clustering import UNASSIGNED, KModes, Method
from graphpheno.clustering.tabular.kmeans import SWEEP
from graphpheno.errors import InputError
from graphpheno.phenotypes.layout import PLACES, laid_out
from graphpheno.phenotypes.profiling import COLUMNS, centroids, describe, distinctive, mapped, name_ages, name_groups
from graphpheno.views import View

QUARTILES = {"lower": 0.25, "upper": 0.75}
OUTSIDE = ("unassigned", "not recorded")  # in no cluster; and with nothing in the view


@dataclass(frozen=True, eq=False, repr=False)
class Phenotyping(Drawn):
    view: View
    method: str
    estimator: Method
    members: pd.DataFrame  # by id, for the whole cohort: phenotype, confidence
    phenotypes: pd.DataFrame  # by phenotype: name, size, stability
    described: pd.DataFrame  # each phenotype's features, as `describe` gives them
    failure: str = ""  # why the method gave no result, in which case everyone is unassigned
    seed_agreement: float = np.nan

    @classmethod
    def of(
        cls, view: View, method: str, estimator: Method, stability: np.ndarray | None = None, failure: str = ""
    ) -> Phenotyping:
        labels = np.full(len(view.ids), UNASSIGNED) if failure else estimator.labels_
        groups, count = np.full(len(view.is_recorded), UNASSIGNED), labels.max(initial=-1) + 1
        groups[view.is_recorded] = labels
        members = as_members(
            view.everyone, view.is_recorded, labels, np.nan if failure else estimator.confidence_, count
        )
        described = describe(view, groups)
        table = pd.DataFrame(
            {"name": [*(name_ages(view, labels) if view.onsets else name_groups(described, count)), *OUTSIDE]},
            members["phenotype"].cat.categories.rename("phenotype"),
        )
        table["size"] = members["phenotype"].value_counts(sort=False).to_numpy()
        table["stability"] = np.nan if stability is None else np.append(stability.round(3), [np.nan] * len(OUTSIDE))
        described = described.assign(phenotype=numbered(described["group"]))
        return cls(view, method, estimator, members, table[table["size"] > 0], described, failure)

    def __repr__(self) -> str:
        return f"{self.method} on {self.view.name}\n{self.failure or self.phenotypes}"

    @cached_property
    def tables(self) -> Tables:
        count = len(self.view.ids)
        tables = {
            "phenotypes": self.phenotypes.reset_index().assign(note=self.failure or None),
            "methods": pd.DataFrame([self.facts]).round(4),
            "choices": self.curve.reset_index().assign(n=count, is_count=isinstance(self.estimator, KModes))
            if len(self.curve) > 1
            else pd.DataFrame(),
            "sweep": _with_quartiles(self.sweep).assign(n=count) if len(self.sweep) else self.sweep,
        }
        if self.view.onsets:  # whose centroids say it all
            return tables
        ranked, columns = distinctive(self.described), ["phenotype", *COLUMNS]
        return tables | {"profiles": ranked[columns], "map": mapped(self.described, ranked)[[*columns, "shift"]]}

    @property
    def labels(self) -> np.ndarray:
        """For each row of the view: its phenotype from 0, or -1."""
        return np.full(len(self.view.ids), UNASSIGNED) if self.failure else self.estimator.labels_

    @property
    def found(self) -> pd.DataFrame:
        """`phenotypes` without the groups that are no cluster."""
        return self.phenotypes.drop(list(OUTSIDE), errors="ignore")

    @property
    def profile(self) -> pd.DataFrame:
        """By phenotype: what sets it apart, strongest first."""
        return distinctive(self.described).set_index("phenotype")[COLUMNS]

    @property
    def modularity(self) -> float | None:
        return getattr(self.estimator, "modularity_", None)

    @property
    def facts(self) -> dict[str, object]:
        """Shares are of the patients who have the view. Stability is the mean over patients."""
        found, recorded = self.found, max(len(self.view.ids), 1)
        measured = found.dropna(subset="stability")
        return {
            "n": len(self.view.ids),
            "phenotypes": len(found),
            "largest": found["size"].max() / recorded,
            "unassigned": (len(self.view.ids) - found["size"].sum()) / recorded,
            "modularity": np.nan if self.modularity is None else self.modularity,
            "stability": np.average(measured["stability"], weights=measured["size"]) if len(measured) else np.nan,
            "seed_agreement": self.seed_agreement,
            "note": self.failure or None,
        }

    @property
    def curve(self) -> pd.Series:
        """What the method chose its number of clusters, or its radius, by."""
        return pd.Series(getattr(self.estimator, "curve_", {}), name="value", dtype=float).rename_axis("at")

    @property
    def sweep(self) -> pd.DataFrame:
        """Every start of k-means at every k, with its scores."""
        return getattr(self.estimator, "sweep_", pd.DataFrame(columns=SWEEP))

    @property
    def centroids(self) -> pd.DataFrame:
        """Phenotypes x features: the share with each code, or the mean of each number in its own unit."""
        tables = [
            centroids(part, self.labels[part.is_recorded[self.view.is_recorded]], len(self.found))
            for part in self.view.parts
        ]
        return pd.concat(tables, axis=1).set_axis(self.found.index)

    @property
    def charts(self) -> dict[str, Figure]:
        return draw({**self.tables, "network": self.network()})

    def network(self) -> pd.DataFrame:
        """A sample of the view's similarity network, to draw. It is empty if there is none."""
        if self.failure or self.view.fused or self.view.onsets:
            return pd.DataFrame(columns=PLACES)
        labels = self.estimator.profile_labels_
        return laid_out(
            self.view.profiles, np.where(labels < 0, OUTSIDE[0], numbered(labels)), self.estimator.random_state
        )

    def renamed(self, names: Mapping[str, str]) -> Phenotyping:
        """With your own names for some phenotypes: `{"1": "Renal"}`."""
        given = pd.Series({str(number): name for number, name in names.items()}, dtype="str")
        for number in given.index.difference(self.found.index):
            raise InputError(
                f"{self.method} on {self.view.name} has no phenotype {number} to name; it found {len(self.found)}."
            )
        return replace(
            self,
            phenotypes=self.phenotypes.assign(
                name=given.reindex(self.phenotypes.index).fillna(self.phenotypes["name"])
            ),
        )


def numbered(labels: np.ndarray | pd.Series) -> np.ndarray:
    """The phenotypes that labels from 0 stand for."""
    return (np.asarray(labels) + 1).astype(str)


def _with_quartiles(sweep: pd.DataFrame) -> pd.DataFrame:
    silhouettes = sweep["silhouette"].astype(float).groupby(sweep["k"])
    quartiles = {f"{name}_quartile": silhouettes.transform("quantile", at) for name, at in QUARTILES.items()}
    return sweep.assign(mean_silhouette=silhouettes.transform("mean"), **quartiles).round(6)


def as_members(
    ids: pd.Index, is_recorded: np.ndarray, labels: np.ndarray, confidence: np.ndarray | float, count: int
) -> pd.DataFrame:
    """From the labels of the recorded patients: everyone's phenotype, out of `count` and those outside."""
    positions, sureness = np.full(len(ids), count + 1), np.full(len(ids), np.nan)
    positions[is_recorded], sureness[is_recorded] = np.where(labels == UNASSIGNED, count, labels), confidence
    phenotype = pd.Categorical.from_codes(positions, [*map(str, range(1, count + 1)), *OUTSIDE])
    return pd.DataFrame({"phenotype": phenotype, "confidence": sureness.round(6)}, ids)
