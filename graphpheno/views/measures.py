"""One number for each patient and measure, from results that may be many."""

import warnings
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from graphpheno.errors import InputError, suggest
from graphpheno.graph import schema
from graphpheno.graph.columns import plain_name
from graphpheno.graph.graph import Graph
from graphpheno.graph.schema import KEY

Which = Literal["first", "last", "mean"]


def full_names(measures: pd.DataFrame) -> pd.Series:
    """With their units, by which a study tells apart the measures of one name."""
    return measures["name"] + " [" + measures["unit"].fillna("") + "]"


def keys_of(graph: Graph, names: Sequence[str]) -> dict[str, str]:
    """The names, by the key of the measure that each means. Results in different units are never pooled."""
    nodes = graph.read(schema.MEASURE).sort_by(KEY).to_pandas().assign(full=full_names)
    found: dict[str, str] = {}
    for name in names:
        meant = nodes[(nodes[["name", "full"]].map(plain_name) == plain_name(name)).any(axis=1)]
        if len(meant) > 1:
            raise InputError(
                f"{name!r} comes in several units. "
                f"Write one of: {', '.join(map(repr, meant['full']))}. New patients' results need the run's unit."
            )
        if meant.empty:
            raise InputError(f"There is no measure {name!r}. {suggest(name, nodes['name'])}")
        found |= dict.fromkeys(meant[KEY], name)
    return found


def absent_measures(known: pd.DataFrame, own: pd.DataFrame) -> pd.DataFrame:
    """Those of the known that `own` lacks. As in a load, case plays no part, and no unit is a test's only one."""
    theirs, ours = (each[["name", "unit"]].fillna("").map(plain_name) for each in (known, own))
    is_there = pd.MultiIndex.from_frame(theirs).isin(pd.MultiIndex.from_frame(ours))
    is_bare = theirs["name"].isin(ours["name"][ours["unit"] == ""]) & ~theirs["name"].duplicated(keep=False)
    return known[~is_there & ~is_bare]


def summarised(events: pa.Table, which: Which, names: dict[str, str], ids: pd.Index) -> pd.DataFrame:
    """A column for each of `names`. Results of the same moment count by their mean, so row order plays no part."""
    rows = events.to_pandas(date_as_object=False).sort_values("value")  # or the last digit of a sum would vary
    if which != "mean":
        groups = rows.assign(when=rows["date"] + pd.to_timedelta(rows["hour"].fillna(0), "h")).groupby(
            ["source", "target"]
        )
        if (is_unclear := rows["date"].isna() & (groups["value"].transform("size") > 1)).any():
            raise InputError(
                f"Some results of {names[rows['target'][is_unclear].iloc[0]]!r} have no date, so a patient's {which} "
                'is not known. Give [measurements] a `date` for every row, or use "mean".'
            )
        wanted = groups["when"].transform("min" if which == "first" else "max")
        rows = rows[(groups.obj["when"] == wanted) | wanted.isna()]
    for key in names.keys() - set(rows["target"].unique()):
        warnings.warn(f"No patient has a result of {names[key]!r}.", stacklevel=2)
    means = rows.groupby(["source", "target"])["value"].mean().unstack()
    return means.reindex(index=ids, columns=list(names)).astype(np.float64).set_axis(list(names.values()), axis=1)
