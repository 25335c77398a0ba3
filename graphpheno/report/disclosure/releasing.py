"""From a run's exact tables to those that may leave a secure environment."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from pydantic import PositiveInt

from graphpheno.analyses import Run
from graphpheno.analyses.run import auc_by_method
from graphpheno.phenotypes import Phenotyping
from graphpheno.phenotypes.profiling import name_groups, shortened
from graphpheno.report.disclosure.permitted import PERMITTED, Table
from graphpheno.report.disclosure.rules import STEP, Cells
from graphpheno.report.disclosure.settings import described
from graphpheno.settings import Settings
from graphpheno.views.scaling import MOST_CATEGORIES


class ReportSettings(Settings):
    hide_below: PositiveInt = 10


@dataclass(frozen=True)
class Released:
    tables: dict[str, pd.DataFrame]
    about: dict[str, Any]  # the settings, and the rule itself


def release(run: Run, settings: ReportSettings) -> Released:
    threshold, exact = settings.hide_below, dict(run.tables)
    every = [*(each.phenotypings for each in run.comparisons), run.phenotypings]
    fits = {(each.view.name, each.method): each for own in every for each in own}
    names = {
        (*fit, label): name
        for fit, each in fits.items()
        for label, name in zip(each.phenotypes.index, _names(each, threshold), strict=True)
    }
    for table in exact.keys() & {"phenotypes", "rates"}:
        exact[table] = exact[table].assign(
            name=[names[*row] for row in exact[table][["view", "method", "phenotype"]].to_numpy()]
        )
    counts = {each.name: (int(each.known["event"].sum()), len(each.known)) for each in run.outcomes}
    events = {name: events for name, (events, count) in counts.items() if not 0 < count - events < threshold}
    limits = threshold, len(run.cohort.ids), events, _rare_categories(run, threshold)
    tables = {
        name: _released(Cells(exact[name], pd.DataFrame(index=exact[name].index), *limits), table)
        for name, table in PERMITTED.items()
        if name in exact
    }
    if "auc" in tables:
        tables["auc_by_method"] = auc_by_method(tables["auc"]).reset_index()
    if "contrasts" in tables:
        tables["contrasts"] = _with_risks(tables["contrasts"], tables["rates"])
    return Released(tables, described(run, threshold) | {"hide_below": threshold, "rounded_to": STEP})


def _released(cells: Cells, table: Table) -> pd.DataFrame:
    for names, rule in table.rules.items():
        for name in filter(cells.exact.__contains__, names.split()):
            cells.shown[name] = rule(cells, name)
    columns = [name for name in cells.exact if name in cells.shown]
    return cells.shown[columns].dropna(subset=table.needs.split()).reset_index(drop=True)


def _names(phenotyping: Phenotyping, threshold: int) -> list[str]:
    """An automatic name is made again without the codes and flags that only a few of its patients have."""
    names, features, count = phenotyping.phenotypes["name"].tolist(), phenotyping.described, len(phenotyping.found)
    holders = features["n"].mask(features["statistic"] == "share", (features["n"] * features["value"]).round())
    is_common = (holders >= threshold) | (holders == 0)
    doubtful = features.loc[~is_common & (features["strength"] >= 1), ["group", "words"]].to_numpy()
    if phenotyping.view.onsets or not any(shortened(words) in names[group] for group, words in doubtful):
        return names
    pairs = zip(names, name_groups(features, count), name_groups(features[is_common], count), strict=False)
    return [safe if given == automatic else given for given, automatic, safe in pairs] + names[count:]


def _rare_categories(run: Run, threshold: int) -> set[str]:
    rare = set()
    for name, values in run.cohort.patients.items():
        if values.dtype.kind == "O" and len(counts := values.value_counts()) <= MOST_CATEGORIES:
            rare |= {f"{name}={value}" for value in counts.index[counts < threshold]}
    return rare


def _with_risks(contrasts: pd.DataFrame, rates: pd.DataFrame) -> pd.DataFrame:
    keys = ["outcome", "view", "method"]
    for end in ("lowest", "highest"):
        own = rates.set_index(keys)[["phenotype", "n", "events", "risk"]].add_prefix(f"{end}_").reset_index()
        contrasts = contrasts.merge(own, "left")
    ratio = contrasts["highest_risk"] / contrasts["lowest_risk"].where(contrasts["lowest_risk"] > 0)
    return contrasts.assign(ratio=ratio.round(1))
