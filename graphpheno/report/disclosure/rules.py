"""What may be shown of one column. A rule sees the exact table, and the columns that have been released so far."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphpheno.errors import UNFORESEEN
from graphpheno.outcomes.incidence import wilson

STEP = 5
DIGITS = 4  # of a median, which is some patient's own value, and could be a long number that identifies them
LARGE = 1000  # with fewer, an interval's third decimal would tell the exact count


@dataclass(frozen=True)
class Cells:
    exact: pd.DataFrame
    shown: pd.DataFrame
    threshold: int
    cohort: int  # its size
    events: dict[str, int]  # each outcome's total, unless that would tell that only a few are without it
    rare: Collection[str]  # the names of features that stand for a category of a few patients

    def rounded(self, counts: pd.Series) -> pd.Series:
        """0 stays 0. From 1 to just under the threshold is missing; the rest go to the nearest 5."""
        counts = counts.astype(float)
        near = ((counts / STEP).round() * STEP).clip(lower=STEP)
        return near.where(counts >= self.threshold, counts.where(counts == 0))

    def of(self, counts: str) -> pd.Series:
        return (self.shown[counts] if counts in self.shown else self.rounded(self.exact[counts])).astype(float)


Rule = Callable[[Cells, str], pd.Series]


def plain(cells: Cells, name: str) -> pd.Series:
    """It tells nothing of any patient: a name, a setting, a point on a grid."""
    return cells.exact[name]


def label(cells: Cells, name: str) -> pd.Series:
    """A feature's name, which for a category holds a value from the data."""
    return cells.exact[name].mask(cells.exact[name].isin(cells.rare))


def note(cells: Cells, name: str) -> pd.Series:
    """Free text leaves only if it has no number, no quoted value and no library's message."""
    text = cells.exact[name].astype("str").str.replace(r": .*\bunder .*", ": too few patients or events", regex=True)
    return text.mask(text.str.contains(rf"""\d|\B['"]|{UNFORESEEN}"""), "The reason is with the private results.")


def count(cells: Cells, name: str) -> pd.Series:
    """The cohort's size stays exact, and rounding takes no other count to it or past it."""
    exact, near = cells.exact[name].astype(float), cells.rounded(cells.exact[name])
    side = np.sign(exact - cells.cohort)
    near += STEP * side * (np.sign(near - cells.cohort) != side) * ((near + STEP * side) >= cells.threshold)
    return near.mask((side == 0) & near.notna(), exact).astype("Int64")


def events(cells: Cells, name: str) -> pd.Series:
    """A count that stays exact if it is all the events of its outcome."""
    exact, near = cells.exact[name], count(cells, name)
    return near.mask((exact == cells.exact["outcome"].map(cells.events)) & near.notna(), exact)


def share(of: str) -> Rule:
    """It is worked out again from the rounded counts."""

    def rule(cells: Cells, name: str) -> pd.Series:
        values, whole = cells.exact[name].astype(float), cells.of(of)
        part = cells.rounded(np.maximum((values * cells.exact[of].astype(float)).round(), values > 0))
        return (part / whole.where(whole > 0)).clip(upper=1).round(4)

    return rule


def resting_on(*counts: str, digits: int | None = None) -> Rule:
    """A summary that is shown if those counts are, or those other columns. `digits` are significant ones."""

    def rule(cells: Cells, name: str) -> pd.Series:
        values = cells.exact[name] if digits is None else _to_digits(cells.exact[name], digits)
        basis = [cells.shown[each] if each in cells.shown else cells.of(each) for each in counts]
        return values.where(np.all([each.notna() for each in basis], axis=0))

    return rule


def by_statistic(of: str, otherwise: str | None = None) -> Rule:
    """A share of `of` in the rows whose statistic is one. In the rest, a summary that rests on both counts."""
    return lambda cells, name: share(of)(cells, name).where(
        cells.exact["statistic"] == "share", resting_on(of, otherwise or of, digits=DIGITS)(cells, name)
    )


def limit(estimate: str, basis: str, moves: bool) -> Rule:
    """An end of an interval, rounded outwards. That of a difference never `moves` with its rounded estimate, as
    it could then leave 0 behind; it widens to take the estimate in.
    """

    def rule(cells: Cells, name: str) -> pd.Series:
        shown, outwards = cells.shown[estimate], 1 if name.endswith("high") else -1
        end = cells.exact[name] + (shown - cells.exact[estimate]) * moves
        steps = outwards * np.where(cells.exact[basis] < LARGE, 100, 1000)
        return (np.ceil(np.maximum(end * steps, shown * steps).round(6)) / steps).clip(0 if moves else -1, 1) + 0

    return rule


def in_step_with(other: str) -> Rule:
    """It is proportional to that column, and so is changed as much as rounding changed that."""

    def rule(cells: Cells, name: str) -> pd.Series:
        exact = cells.exact[other]
        return _to_digits(cells.exact[name] * cells.shown[other] / exact.mask(exact == 0, 1), 2)

    return rule


def derived(formula: Callable[[pd.DataFrame], pd.Series]) -> Rule:
    """From released columns alone."""
    return lambda cells, _: formula(cells.shown).astype(float).replace([np.inf, -np.inf], np.nan).round(4)


def risk(cells: Cells, name: str) -> pd.Series:
    """Rounded events over rounded patients, times what censoring adds to that."""
    crude = cells.exact["events"] / cells.exact["n"]
    censoring = (cells.exact[name] / crude.mask(crude == 0, 1)).round(2)
    return (cells.of("events") / cells.of("n") * censoring).clip(upper=1).round(4)


def risk_limit(cells: Cells, name: str) -> pd.Series:
    ends = wilson(cells.shown["risk"].to_numpy(), cells.rounded(cells.exact["effective_n"].round().clip(1)).to_numpy())
    return pd.Series(ends[name == "high"], cells.shown.index).round(4)


def _to_digits(values: pd.Series, digits: int) -> pd.Series:
    return values.astype(float).map(lambda value: float(f"{value:.{digits}g}"))
