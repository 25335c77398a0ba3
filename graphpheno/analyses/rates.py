"""Absolute risk by phenotype."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from graphpheno.analyses.outcome import Outcome
from graphpheno.outcomes.incidence import cumulative_incidence
from graphpheno.outcomes.target import Target
from graphpheno.phenotypes import Phenotyping
from graphpheno.phenotypes.phenotyping import OUTSIDE

GROUP = ["view", "method", "phenotype", "name", "n"]
CURVE = ["events", "followed", "risk", "low", "high", "effective_n"]
STEPS = 12
LEAST_TO_CONTRAST = 20  # patients


def risk_curves(outcome: Outcome, phenotypings: Sequence[Phenotyping], target: Target) -> pd.DataFrame:
    """At twelve times up to the horizon; an outcome with no time has the one time 0."""
    settings, known = outcome.settings, outcome.known.loc[outcome.cohort.ids[target.rows]]
    at = np.linspace(settings.landmark or 0, settings.within, STEPS + 1)[1:] if settings.within else np.zeros(1)
    time, status, groups, curves = known["time"].to_numpy(), known["status"].to_numpy(int), [], []
    for each in phenotypings:
        labels, names = each.members["phenotype"].array, each.phenotypes["name"].to_dict()
        codes = labels.codes[target.rows]
        for code in np.unique(codes):
            own, label = codes == code, labels.categories[code]
            curves.append(cumulative_incidence(time[own], status[own], at, len(np.unique(target.persons[own]))))
            groups.append((each.view.name, each.method, label, names[label], own.sum()))
    points = {name: np.ravel([curve[name] for curve in curves]) for name in CURVE}
    table = pd.DataFrame(groups, columns=GROUP).take(np.arange(len(groups)).repeat(len(at))).reset_index(drop=True)
    return table.assign(time=np.tile(at, len(groups)), **points).round(4)


def contrasts(rates: pd.DataFrame) -> pd.DataFrame:
    """The two are picked by their risks, so their ratio overstates what another cohort would show."""
    large = rates[(rates["n"] >= LEAST_TO_CONTRAST) & ~rates["phenotype"].isin(OUTSIDE)].dropna(subset="risk")
    large = large[large.duplicated(["view", "method"], keep=False)].drop(columns=["low", "high", "effective_n"])
    ranked = large.sort_values("risk", kind="stable").groupby(["view", "method"])
    pairs = ranked.first().add_prefix("lowest_").join(ranked.last().add_prefix("highest_"))
    ratio = pairs["highest_risk"] / pairs["lowest_risk"].where(pairs["lowest_risk"] > 0)
    return pairs.assign(ratio=ratio.astype(float).round(2)).reset_index()
