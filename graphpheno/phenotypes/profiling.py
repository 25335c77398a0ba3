"""Groups of patients described in clinical units and code titles, and named by what sets them apart."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphpheno.similarity import dense, indicator
from graphpheno.views import View
from graphpheno.views.scaling import as_numbers

COLUMNS = ["feature", "title", "statistic", "n", "value", "lower_quartile", "upper_quartile", "overall", "lift"]
COLUMNS += ["n_overall"]
TOP_CODES, MAPPED_CODES = 10, 3
LONGEST = 60  # characters for one feature in a name
NOTABLE = {"codes": 0.05, "numbers": 0.3}  # a shift from the view's mean: in prevalence, or standard deviations


def describe(view: View, groups: np.ndarray) -> pd.DataFrame:
    """A row for each group and feature, but for a code that the group lacks and that sets no group apart.

    `groups` numbers the cohort's patients from 0; -1 is in none.
    Beyond COLUMNS it has the group, the feature's key and part, `shift`, `strength` (above 1 is notable) and `words`.
    """
    tables = [_describe_part(part, groups[part.is_recorded], groups.max() + 1) for part in view.parts]
    return pd.concat(tables, ignore_index=True)


def distinctive(described: pd.DataFrame) -> pd.DataFrame:
    """Every number, but only the codes that most exceed their overall prevalence: the commonest are in every group."""
    is_code, strength, group = (described[name].to_numpy() for name in ("is_code", "strength", "group"))
    rows = np.flatnonzero(~is_code | (strength > 0))
    rows = rows[np.lexsort([-strength[rows], group[rows]])]
    place = pd.Series(rows).groupby([group[rows], described["part"].factorize()[0][rows]]).cumcount()
    return described.iloc[rows[~is_code[rows] | (place < TOP_CODES)]]


def mapped(described: pd.DataFrame, ranked: pd.DataFrame) -> pd.DataFrame:
    """For all groups: every number, and the codes that most set any one apart. `ranked` is from `distinctive`."""
    top = ranked[ranked["is_code"]].groupby(["group", "part"]).head(MAPPED_CODES)
    return described[~described["is_code"] | described["key"].isin(top["key"])]


def overview(view: View) -> pd.DataFrame:
    """Of everyone who has the view: the commonest codes, or every number. It builds no matrix of a nation's numbers."""
    if "codes" in view.definition:
        return describe(view, np.zeros(len(view.is_recorded), dtype=int)).nlargest(2 * TOP_CODES, "value")
    rows = []
    for name, scale in zip(view.features["name"], view.scales, strict=True):
        numbers = as_numbers(view.source[scale.column], scale.equals)
        numbers = numbers[~np.isnan(numbers)]
        cells = (
            ("median", *np.quantile(numbers, [0.5, 0.25, 0.75])) if scale.equals is None else ("share", numbers.mean())
        )
        rows.append(
            dict(zip(["statistic", *COLUMNS[4:]], cells, strict=False), feature=name, title=name, n=len(numbers))
        )
    return pd.DataFrame(rows, columns=COLUMNS).round(6)


def name_groups(described: pd.DataFrame, count: int) -> list[str]:
    ranked, names = distinctive(described), []
    words, is_code, group = (ranked[name].to_numpy() for name in ("words", "is_code", "group"))
    is_notable = (ranked["strength"].to_numpy() >= 1) & (words != "")
    for own in (is_notable & (group == number) for number in range(count)):
        names.append("; ".join(map(shortened, words[own][: 2 if is_code[own].all() else 3])) or "nothing stands out")
    return names


def name_ages(view: View, labels: np.ndarray) -> list[str]:
    """By the shortest span of brackets that holds two thirds of each group's mean distribution."""
    assert view.onsets
    edges, names = np.append(view.onsets.starts, view.onsets.starts[-1] + view.onsets.settings.bracket_years), []
    for shares in centroids(view, labels).to_numpy():
        so_far = np.append(0, np.cumsum(shares))
        first, last = np.nonzero(so_far - so_far[:, None] >= 2 / 3)
        best = np.lexsort([so_far[first] - so_far[last], last - first])[0]
        names.append(f"mostly from age {edges[first[best]]:g} to under {edges[last[best]]:g}")
    return names


def centroids(view: View, labels: np.ndarray, count: int | None = None) -> pd.DataFrame:
    """Means over the rows of each label, of the values that were recorded."""
    members = indicator(labels, count).T
    if sparse.issparse(view.matrix):
        totals, sizes = dense(members @ view.matrix), members.sum(axis=1)[:, None]
    else:
        totals, sizes = members @ np.nan_to_num(view.values), members @ ~np.isnan(view.values)
    return pd.DataFrame(totals / np.where(sizes, sizes, np.nan), columns=view.features["name"].rename("feature"))


def _describe_part(view: View, groups: np.ndarray, count: int) -> pd.DataFrame:
    is_code, members = sparse.issparse(view.matrix), indicator(groups, count).T
    sizes, overall = members.sum(axis=1), view.matrix.sum(axis=0) / max(len(groups), 1)
    means = dense(members @ view.matrix) / sizes.clip(1)[:, None]
    shift = means - overall
    if is_code:
        cells: dict[str, Any] = {
            "statistic": "share",
            "n": sizes[:, None],
            "value": means,
            "n_overall": len(groups),
            "overall": overall,
        }
        cells |= {"strength": shift / NOTABLE["codes"], "lower_quartile": np.nan, "upper_quartile": np.nan}
        is_kept = means > 0
        is_kept[:, np.argsort(-shift.round(6), kind="stable")[:, :TOP_CODES]] = True
    else:
        cells = {"strength": abs(shift) / NOTABLE["numbers"], **_in_own_units(view, groups, count)}
        is_kept = np.ones(shift.shape, dtype=bool)
    group, feature = np.nonzero(is_kept & (cells["n"] > 0))
    names, high, low = (view.features[name].array.take(feature) for name in ("name", "high", "low"))
    table = pd.DataFrame(
        {"group": group, "part": view.name, "is_code": is_code, "key": view.features["key"].array.take(feature)}
        | {"feature": names, "title": high if is_code else names}
        | {"words": pd.Series(high).where(shift[group, feature] > 0, low), "shift": shift[group, feature]}
        | {name: np.broadcast_to(own, shift.shape)[group, feature] for name, own in cells.items()}
    ).astype({"n": int})
    lift = (table["value"] / table["overall"]).where(table["statistic"] == "share")
    return table.assign(lift=lift, shift=shift_of(table)).round(6)


def shift_of(table: pd.DataFrame) -> pd.Series:
    """From the view's mean, in standard deviations. A number's is there already, from its scaled values."""
    spread = np.sqrt(table["overall"].where(table["statistic"] == "share").pipe(lambda share: share * (1 - share)))
    return ((table["value"] - table["overall"]) / spread.mask(spread == 0, 1)).where(spread.notna(), table["shift"])


def _in_own_units(view: View, groups: np.ndarray, count: int) -> dict[str, np.ndarray]:
    """Medians and quartiles of numbers, and shares of flags and categories, over the values that were recorded."""
    values = pd.DataFrame(view.values)
    grouped, is_number = values.groupby(groups), np.array([scale.equals is None for scale in view.scales], dtype=bool)

    def cells(table: pd.DataFrame) -> np.ndarray:
        return table.reindex(range(count)).to_numpy(float)

    return {
        "statistic": np.where(is_number, "median", "share"),
        "n": np.nan_to_num(cells(grouped.count())),
        "value": np.where(is_number, cells(grouped.median()), cells(grouped.mean())),
        "lower_quartile": np.where(is_number, cells(grouped.quantile(0.25)), np.nan),
        "upper_quartile": np.where(is_number, cells(grouped.quantile(0.75)), np.nan),
        "n_overall": values.count().to_numpy(int),
        "overall": np.where(is_number, values.median(), values.mean()).astype(float),
    }


def shortened(words: str) -> str:
    return words if len(words) <= LONGEST else words[: LONGEST - 3].rsplit(" ", 1)[0].rstrip(",") + "..."
