"""Groups of patients described in clinical units and code titles, and named by what sets them apart."""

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
    """A row for each group and feature. `groups` numbers the cohort's patients from 0; -1 is in none.

    Beyond COLUMNS it has the group, the feature's key and part, `shift`, `strength` (above 1 is notable) and `words`.
    """
    tables = [_describe_part(part, groups[part.is_recorded], groups.max() + 1) for part in view.parts]
    return pd.concat(tables, ignore_index=True).query("n > 0").round(6)


def distinctive(described: pd.DataFrame) -> pd.DataFrame:
    """Every number, but only the codes that most exceed their overall prevalence: the commonest are in every group."""
    ranked = described.sort_values(["group", "strength"], ascending=[True, False], kind="stable")
    is_top = (ranked.groupby(["group", "part"]).cumcount() < TOP_CODES) & (ranked["strength"] > 0)
    return ranked[is_top | ~ranked["is_code"]]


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
    notable = distinctive(described).query("strength >= 1 and words != ''")
    names = ["nothing stands out"] * count
    for group, own in notable.groupby("group"):
        names[group] = "; ".join(map(shortened, own["words"][: 2 if own["is_code"].all() else 3]))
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
    shift, width = (means - overall).ravel(), len(view.features)
    table = (
        view.features.iloc[np.tile(np.arange(width), count)].reset_index(drop=True).rename(columns={"name": "feature"})
    )
    table = table.assign(group=np.repeat(np.arange(count), width), part=view.name, is_code=is_code)
    table["words"] = np.where(shift > 0, table["high"], table["low"])
    table["shift"] = shift
    if is_code:
        table = table.assign(title=table["high"], statistic="share", n=np.repeat(sizes, width), value=means.ravel())
        table = table.assign(
            n_overall=len(groups),
            overall=np.tile(overall, count),
            strength=shift / NOTABLE["codes"],
            lower_quartile=np.nan,
            upper_quartile=np.nan,
        )
    else:
        table = table.assign(
            title=table["feature"], strength=abs(shift) / NOTABLE["numbers"], **_in_own_units(view, groups, count)
        )
    return table.assign(
        n=table["n"].astype(int),
        lift=(table["value"] / table["overall"]).where(table["statistic"] == "share"),
        shift=shift_of(table),
    )


def shift_of(table: pd.DataFrame) -> pd.Series:
    """From the view's mean, in standard deviations. A number's is there already, from its scaled values."""
    spread = np.sqrt(table["overall"].where(table["statistic"] == "share").pipe(lambda share: share * (1 - share)))
    return ((table["value"] - table["overall"]) / spread.mask(spread == 0, 1)).where(spread.notna(), table["shift"])


def _in_own_units(view: View, groups: np.ndarray, count: int) -> dict[str, np.ndarray]:
    """Medians and quartiles of numbers, and shares of flags and categories, over the values that were recorded."""
    values = pd.DataFrame(view.values)
    grouped, is_number = values.groupby(groups), np.array([scale.equals is None for scale in view.scales], dtype=bool)

    def cells(numbers: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
        return np.where(is_number, numbers.reindex(range(count)), others.reindex(range(count))).astype(float).ravel()

    nothing = grouped.mean() * np.nan
    return {
        "statistic": np.tile(np.where(is_number, "median", "share"), count),
        "n": np.nan_to_num(cells(grouped.count(), grouped.count())),
        "value": cells(grouped.median(), grouped.mean()),
        "lower_quartile": cells(grouped.quantile(0.25), nothing),
        "upper_quartile": cells(grouped.quantile(0.75), nothing),
        "n_overall": np.tile(values.count().to_numpy(int), count),
        "overall": np.tile(np.where(is_number, values.median(), values.mean()).astype(float), count),
    }


def shortened(words: str) -> str:
    return words if len(words) <= LONGEST else words[: LONGEST - 3].rsplit(" ", 1)[0].rstrip(",") + "..."
