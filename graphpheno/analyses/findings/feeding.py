"""What each feeding pattern is: who has it, and what they get, how much and when."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphpheno.analyses.findings.columns import features_of, is_flag, usual_columns
from graphpheno.analyses.findings.finding import Finding, long
from graphpheno.errors import InputError
from graphpheno.phenotypes import Phenotyping
from graphpheno.phenotypes.phenotyping import numbered
from graphpheno.settings import Settings
from graphpheno.similarity import dense, indicator
from graphpheno.views import Cohort
from graphpheno.views.nutrition import Daily

BINS, STEPS, EVERYONE = 10, 20, "all"


class FeedingSettings(Settings):
    columns: list[str] | None = None
    by: str | None = None
    weeks_at_start: str | None = None
    split: str | None = None

    def check(self, cohort: Cohort) -> None:
        features_of(cohort, self.columns or ())
        if self.by and cohort.column(self.by).nunique() > 100:
            raise InputError(f"`by` makes a group of each value, and {self.by!r} has over 100. Band it in [derived].")
        if self.weeks_at_start and cohort.column(self.weeks_at_start).dtype.kind not in "if":
            raise InputError(f"`weeks_at_start` needs numbers, and {self.weeks_at_start!r} holds none.")
        if self.split and (
            cohort.column(self.split).dtype.kind not in "bi" or halves(cohort, self.split).nunique() < 2
        ):
            raise InputError(f"`split` needs a flag, or odd and even numbers such as years. {self.split!r} is neither.")


@dataclass(frozen=True, eq=False, repr=False)
class Feeding(Finding):
    name = "feeding"
    receipt: pd.DataFrame  # by group: the share who ever got each nutrient, and who have each flag
    patterns: pd.DataFrame  # `n` is those who got a nutrient, or have a value; `covered`, the patients so far
    histograms: pd.DataFrame  # a bin reaches from above the one before it `up_to` its own value
    timelines: pd.DataFrame  # over twenty equal steps of each patient's days
    by_week: pd.DataFrame  # of those in care in that week, the share of days on which each nutrient was given


def describe_feeding(phenotyping: Phenotyping, **keys: Any) -> Feeding:
    """The keys are those of [feeding] in a study file."""
    settings, view = FeedingSettings(**keys), phenotyping.view
    if not (daily := view.daily):
        raise InputError(f"{view.name!r} is not a view of nutrition.")
    settings.check(cohort := view.cohort)
    features = features_of(cohort, usual_columns(cohort) if settings.columns is None else settings.columns)
    fed, groups = (
        pd.DataFrame(view.values, view.ids, daily.nutrients),
        cohort.column(settings.by) if settings.by else None,
    )
    weeks = cohort.column(settings.weeks_at_start).to_numpy(float, na_value=np.nan) if settings.weeks_at_start else None
    is_share = view.definition["nutrition"] == "share"
    return Feeding(
        phenotyping,
        _receipt(fed, features, groups),
        _patterns(phenotyping, fed, features),
        _histograms(fed, phenotyping.labels, np.ones(fed.shape[1]) if is_share else fed.max().replace(0, 1).to_numpy()),
        _timelines(daily, phenotyping.labels, is_share),
        _by_week(daily, groups, weeks),
    )


def halves(cohort: Cohort, column: str) -> pd.Series:
    return cohort.column(column).astype("Int64") % 2


def _receipt(fed: pd.DataFrame, features: pd.DataFrame, groups: pd.Series | None) -> pd.DataFrame:
    flags = features.loc[fed.index, [name for name, values in features.items() if is_flag(values)]]
    table = pd.concat([(fed > 0).add_prefix("ever "), flags], axis=1)
    parts = [*([] if groups is None else table.groupby(groups)), (EVERYONE, table)]
    rows = [(str(group), len(own), *cell) for group, own in parts for cell in own.mean().items()]
    return pd.DataFrame(rows, columns=["group", "patients", "variable", "share"]).round(6)


def _patterns(phenotyping: Phenotyping, fed: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame:
    kinds = {name: "share" if is_flag(values) else "median" for name, values in features.items()}
    rows, covered = [], 0
    for phenotype, own in [(EVERYONE, fed), *fed.groupby(phenotyping.members["phenotype"])]:
        covered += len(own) * (phenotype != EVERYONE)
        theirs = features.loc[own.index]
        cells: Sequence[tuple] = [
            *((name, "mean", (values > 0).sum(), values.mean()) for name, values in own.items()),
            *(
                (name, kind, theirs[name].count(), theirs[name].agg("mean" if kind == "share" else kind))
                for name, kind in kinds.items()
            ),
        ]
        rows += [(phenotype, len(own), covered or len(fed), *cell) for cell in cells]
    return pd.DataFrame(
        rows, columns=["phenotype", "patients", "covered", "variable", "statistic", "n", "value"]
    ).round(6)


def _histograms(fed: pd.DataFrame, labels: np.ndarray, tops: np.ndarray) -> pd.DataFrame:
    """The first bin holds those who got none."""
    members, tables = indicator(labels).T, []
    for (name, values), top in zip(fed.items(), tops, strict=True):
        bins = np.ceil((values.to_numpy() / top * BINS).round(9)).astype(int)
        counts = dense(members @ indicator(bins, BINS + 1))
        edges = pd.Index(np.linspace(0, top, BINS + 1), name="up_to")
        tables.append(
            _by_phenotype(counts, members.sum(axis=1), edges, name, "share").assign(holders=(values > 0).sum())
        )
    return pd.concat(tables, ignore_index=True)


def _timelines(daily: Daily, labels: np.ndarray, is_share: bool) -> pd.DataFrame:
    """A step that spans parts of several days takes its share of each, so a stay of one day fills all twenty."""
    _, first, length = np.unique(daily.patient, return_index=True, return_counts=True)
    edges, members, tables = first[:, None] + np.outer(length, np.linspace(0, 1, STEPS + 1)), indicator(labels).T, []
    values = (daily.given if is_share else daily.amounts).tocsc()
    for position, name in enumerate(daily.nutrients):
        so_far = np.append(0, np.cumsum(values[:, position].toarray()))
        steps = np.diff(np.interp(edges, np.arange(len(so_far)), so_far)) * STEPS / length[:, None]
        tables.append(
            _by_phenotype(
                members @ steps, members.sum(axis=1), pd.RangeIndex(1, STEPS + 1, name="step"), name, "value"
            ).assign(holders=(members @ (steps > 1e-9)).ravel().astype(int))
        )
    return pd.concat(tables, ignore_index=True).assign(statistic="share" if is_share else "mean")


def _by_phenotype(
    totals: np.ndarray, sizes: np.ndarray, columns: pd.Index, nutrient: object, value: str
) -> pd.DataFrame:
    """The means of `totals`, as a long table."""
    table = long(
        pd.DataFrame(totals / sizes[:, None], pd.Index(numbered(np.arange(len(sizes))), name="phenotype"), columns),
        value,
    )
    table = table.assign(nutrient=nutrient, patients=np.repeat(sizes.astype(int), len(columns)))
    return table[["phenotype", "patients", "nutrient", columns.name, value]].round(6)


def _by_week(daily: Daily, groups: pd.Series | None, weeks: np.ndarray | None) -> pd.DataFrame:
    """Without `weeks` at the start, they count from day 0."""
    group_of, names = (np.zeros(len(daily.ids), int), [EVERYONE]) if groups is None else groups.factorize(sort=True)
    week = np.floor((0 if weeks is None else weeks[daily.patient]) + daily.day / 7)
    days = pd.DataFrame({"group": group_of[daily.patient], "week": week, "patient": daily.patient})
    grouped = days.where(days["group"] >= 0).groupby(["group", "week"])["patient"]
    cells, in_care = indicator(grouped.ngroup().fillna(-1).to_numpy(int)).T, grouped.nunique()
    shares = dense(cells @ daily.given) / cells.sum(axis=1)[:, None]
    index = pd.MultiIndex.from_frame(in_care.reset_index(name="in_care").astype(int))
    table = long(pd.DataFrame(shares, index, pd.Index(daily.nutrients, name="nutrient")), "share")
    return table.assign(group=np.array(names).astype(str)[table["group"]]).round(6)
