"""How far phenotypes hang on a choice in their view."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from graphpheno.analyses.findings.columns import unusual
from graphpheno.analyses.findings.finding import Finding, long
from graphpheno.clustering.checks.agreement import matched
from graphpheno.errors import InputError
from graphpheno.phenotypes import Phenotyping, try_phenotypes
from graphpheno.phenotypes.phenotyping import OUTSIDE, numbered
from graphpheno.views import View, read_view

Change = Mapping[str, Any]
NOBODY = "none has a phenotype both before and after."


@dataclass(frozen=True, eq=False, repr=False)
class Sensitivity(Finding):
    """After a change, a phenotype has the number of its partner from before, or else a number after "new"."""

    name = "sensitivity"
    changes: pd.DataFrame  # `retained`: of those in a phenotype both before and after, the share that stay
    transitions: pd.DataFrame
    centroids: pd.DataFrame  # before, under the change "none", and after each

    def sentences(self) -> list[str]:
        unit = self.phenotyping.view.unit
        return [
            f"With {change}: " + (note or f"of {count:,} {unit} in both, {retained:.0%} keep their phenotype.")
            for change, count, retained, note in self.changes.fillna({"note": ""}).to_numpy()
        ]

    def notes(self) -> pd.DataFrame:
        placed = self.transitions[~self.transitions["becomes"].isin(OUTSIDE)]
        stay = (
            placed["n"]
            .where(placed["phenotype"] == placed["becomes"], 0)
            .groupby([placed["phenotype"], placed["change"]])
        )
        shares = stay.sum() / placed.groupby(["phenotype", "change"])["n"].sum()
        return shares.groupby("phenotype").min().drop(list(OUTSIDE), errors="ignore").round(6).to_frame("retained")


def vary(phenotyping: Phenotyping, changes: Sequence[Change]) -> Sensitivity:
    """Find the phenotypes again with each change to the view's keys, and with the same `k` if the method has one."""
    if phenotyping.failure or not changes:
        raise InputError("Sensitivity needs phenotypes, and at least one change to their view.")
    method = clone(phenotyping.estimator)
    if "k" in method.get_params():
        method.set_params(k=phenotyping.estimator.k_)
    rows, transitions, centroids = [], [], [_centroids(phenotyping).assign(change="none")]
    for change in changes:
        name = ", ".join(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in change.items())
        again = try_phenotypes(changed(phenotyping.view, change), method, phenotyping.method)
        table, partners = _transitions(phenotyping, again)
        placed = table[~table["phenotype"].isin(OUTSIDE) & ~table["becomes"].isin(OUTSIDE)]
        count, kept = placed["n"].sum(), placed.loc[placed["phenotype"] == placed["becomes"], "n"].sum()
        rows.append(
            (name, count, round(kept / count, 6) if count else np.nan, again.failure or (None if count else NOBODY))
        )
        transitions.append(table.assign(change=name))
        centroids.append(_centroids(again).replace({"phenotype": partners}).assign(change=name))
    return Sensitivity(
        phenotyping,
        pd.DataFrame(rows, columns=["change", "n", "retained", "note"]),
        pd.concat(transitions, ignore_index=True)[["change", "phenotype", "becomes", "n", "size", "share"]],
        pd.concat(centroids, ignore_index=True)[
            ["change", "phenotype", "feature", "statistic", "n", "unusual", "value"]
        ].round(6),
    )


def changed(view: View, change: Change) -> View:
    if view.fused:
        raise InputError(f"{view.name!r} is fused. Vary one of its parts.")
    if not change:
        raise InputError(f"A change to {view.name!r} needs at least one of a view's keys.")
    return read_view(view.cohort, view.name, **view.definition | dict(change))


def _centroids(phenotyping: Phenotyping) -> pd.DataFrame:
    """With how many rows each rests on, and whether it is a share of them."""
    view, keys = phenotyping.view, ["phenotype"] + ["feature"] * ("codes" not in phenotyping.view.definition)
    facts = phenotyping.described[[*keys, "statistic", "n"]].drop_duplicates(keys)
    table = long(phenotyping.centroids, "value").merge(facts.replace({"statistic": {"median": "mean"}}))
    if view.onsets or not view.scales or table.empty:
        return table.assign(unusual=table["n"])
    values = pd.DataFrame(view.values, columns=phenotyping.centroids.columns)
    return table.merge(long(unusual(values, numbered(phenotyping.labels)).rename_axis("phenotype"), "unusual"))


def _transitions(before: Phenotyping, after: Phenotyping) -> tuple[pd.DataFrame, dict[str, str]]:
    both = pd.concat({"phenotype": _members(before, after), "becomes": _members(after, before)}, axis=1)
    pairs = matched(*(np.where(own.isin(OUTSIDE), -1, own.cat.codes) for _, own in both.items()))
    partners = {own: f"new {own}" for own in after.found.index} | {str(a + 1): str(b + 1) for a, b in pairs.items()}
    both["becomes"] = both["becomes"].cat.rename_categories(partners)
    table = (
        both.groupby(["phenotype", "becomes"]).size().reset_index(name="n").astype({"phenotype": str, "becomes": str})
    )
    sizes = table.groupby("phenotype")["n"].transform("sum")
    return table.assign(size=sizes, share=(table["n"] / sizes).round(6)), partners


def _members(own: Phenotyping, other: Phenotyping) -> pd.Series:
    """Beside a view of ages with full codes, each code takes the phenotype of its category."""
    members, coarse, fine = own.members["phenotype"], own.view.onsets, other.view.onsets
    if coarse and fine and fine.settings.full_codes and not coarse.settings.full_codes:
        return members.set_axis(coarse.diagnoses["key"])[fine.diagnoses["category"]].set_axis(fine.diagnoses.index)
    return members
