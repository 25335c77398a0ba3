"""Patterns whose patients were alike when they came in, and patterns that come from one site."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, leaves_list, linkage
from scipy.stats import binom

from graphpheno.analyses.findings.columns import features_of, is_flag, unusual
from graphpheno.analyses.findings.finding import Finding, long
from graphpheno.clustering.checks.agreement import covering
from graphpheno.errors import InputError
from graphpheno.phenotypes import Phenotyping
from graphpheno.phenotypes.phenotyping import numbered

COVERED = 0.95
PATTERNS_A_GROUP = 3
ONE_SITE, BY_CHANCE = 0.9, 1e-6


@dataclass(frozen=True, eq=False, repr=False)
class Admission(Finding):
    name = "admission"
    groups: pd.DataFrame  # with each pattern's place in the dendrogram, and on the first two principal axes
    means: pd.DataFrame  # z-scored across the patterns
    merges: pd.DataFrame  # Ward's: an end is a phenotype, or "merge" and the number of an earlier row
    loadings: pd.DataFrame
    sites: pd.DataFrame

    def sentences(self) -> list[str]:
        said = [f"Admission groups: {self.groups['group'].nunique()}, of the largest {len(self.groups)} phenotypes."]
        return said + [
            f"Phenotype {row.phenotype} ({row.patients:,} patients) comes from one site, {row.site}. Check its data."
            for row in self.sites.query("single_site").itertuples()
        ]

    def notes(self) -> pd.DataFrame:
        groups = self.groups.set_index("phenotype")["group"].rename("admission_group")
        return pd.concat([groups, self.sites.set_index("phenotype")["single_site"]], axis=1)


def group_by_admission(
    phenotyping: Phenotyping, admission: Sequence[str], *, site: str | None = None, groups: int | None = None
) -> Admission:
    """Of the patterns that cover 95% of the patients. By default there is a group for every three of them."""
    view, labels = phenotyping.view, phenotyping.labels
    if view.onsets or not len(covered := covering(labels, COVERED)):
        raise InputError(f"{phenotyping.method} on {view.name} has no phenotypes of patients to group.")
    features = features_of(view.cohort, admission).loc[view.ids]
    means, counts = (features.groupby(labels).agg(how).loc[covered] for how in ("mean", "count"))
    kinds = {name: "share" if is_flag(values) else "mean" for name, values in features.items()}
    means = means.set_axis(pd.Index(numbered(covered), name="phenotype")).rename_axis(columns="variable")
    scores = ((means - means.mean()) / means.std(ddof=0).where(lambda spread: spread > 1e-12)).fillna(0)
    is_plain = len(scores) < 2 or not scores.to_numpy().any()
    tree = np.empty((0, 4)) if is_plain else linkage(scores, "ward")
    found = (
        np.zeros(len(scores)) if is_plain else fcluster(tree, groups or -(-len(scores) // PATTERNS_A_GROUP), "maxclust")
    )
    table = pd.DataFrame(
        {"patients": np.bincount(labels[labels >= 0])[covered], "group": pd.factorize(found)[0] + 1}, scores.index
    )
    table["place"] = 1 + (np.arange(len(scores)) if is_plain else leaves_list(tree).argsort())
    axes, loadings = _principal_axes(scores)
    ends = np.array([*scores.index, *(f"merge {number + 1}" for number in range(len(tree)))])[tree[:, :2].astype(int)]
    return Admission(
        phenotyping,
        table.join(axes).reset_index().round(6),
        long(means, "mean")
        .assign(
            z=long(scores, "z")["z"],
            n=counts.to_numpy().ravel(),
            unusual=unusual(features, labels).loc[covered].to_numpy().ravel(),
            statistic=lambda rows: rows["variable"].map(kinds),
        )
        .round(6),
        pd.DataFrame(ends, columns=["one", "other"]).assign(height=tree[:, 2].round(6)),
        loadings.round(6),
        _sites(phenotyping, view.cohort.column(site)[view.ids] if site else pd.Series(None, view.ids)),
    )


def _principal_axes(scores: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    _, lengths, directions = np.linalg.svd(scores, full_matrices=False)
    directions = directions[:2] * np.sign([row[abs(row).round(9).argmax()] for row in directions[:2]])[:, None]
    loadings = pd.DataFrame(directions, pd.Index(["pc1", "pc2"][: len(directions)], name="axis"), scores.columns)
    explained = dict(zip(loadings.index, lengths**2 / ((lengths**2).sum() or 1), strict=False))
    table = long(loadings, "loading")
    axes = pd.DataFrame(scores.to_numpy(float) @ directions.T, scores.index, loadings.index)
    return axes, table.assign(explained=table["axis"].map(explained))


def _sites(phenotyping: Phenotyping, sites: pd.Series) -> pd.DataFrame:
    """A pattern is flagged if nine in ten come from one site, which that site's size does not explain."""
    rows, overall = [], sites.value_counts(normalize=True)
    for phenotype, own in sites.dropna().groupby(phenotyping.members["phenotype"]):
        if phenotype in phenotyping.found.index:
            counts = own.value_counts().sort_index()
            site, most = counts.idxmax(), counts.max()
            is_odd = most >= ONE_SITE * len(own) and binom.sf(most - 1, len(own), overall[site]) < BY_CHANCE
            rows.append((phenotype, len(own), len(counts), str(site), round(most / len(own), 6), is_odd))
    table = pd.DataFrame(rows, columns=["phenotype", "patients", "sites", "site", "share", "single_site"])
    return table.astype({"single_site": bool})
