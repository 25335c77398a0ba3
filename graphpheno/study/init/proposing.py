"""Views and outcomes that suit the tables, once those have been read."""

import pandas as pd
import pyarrow as pa

from graphpheno.analyses.compare import BASELINE
from graphpheno.graph import schema
from graphpheno.loading import Staged
from graphpheno.loading.reading.header import ID_LIKE
from graphpheno.study.init.roles import Keys, named
from graphpheno.views.measures import full_names

EVENT = "died|death|dead|deceased|mortal|expire|readm|outcome|event|surviv"
TIME = r"follow|surv|^fu([\W_]|$)|time_to|days_to|months_to"
AFTERWARDS = (
    rf"{EVENT}|{TIME}|(^|[\W_])los([\W_]|$)|length|stay|disch|days|_linked$"  # no features, as they tell outcomes
)
BOOKKEEPING = "(number|code|[ _]no)$|year|month|weight_|_weight$|^wt[a-z]+|psu|strat|zip|^column_|cycle"
MOST_MEASURES, MOST_COLUMNS = 12, 30


def views(staged: Staged) -> dict[str, Keys]:
    found: dict[str, Keys] = {}
    for table, level in (("diagnoses", "category"), ("drugs", 4)):
        if table in staged.parts and staged.parts[table].rows:
            has, tables = schema.EVENTS[table], staged.parts[table].tables
            levels = tables[has.target].set_index(schema.KEY)["level"]
            has_level = tables[has]["target"].isin(levels.index[levels.isin(("category", "subcategory", 4, 5))])
            found[table] = {"codes": table, "level": level if has_level.mean() > 0.5 else []}
    if "measurements" in staged.parts and (names := _common_measures(staged)):
        results = staged.parts["measurements"].tables[schema.MEASURED]
        is_dated = "date" in results and results["date"].notna().all()
        found["measures"] = {"measures": names, "rule": "first" if is_dated else "mean"}
    if "nutrition" in staged.parts and staged.parts["nutrition"].rows:
        found["nutrition"] = {"nutrition": "mean"}
    numbers = [name for name in _features(staged, "whole", "number") if name.lower() not in BASELINE]
    if len(columns := numbers if found or len(numbers) > 1 else _features(staged, "whole", "number", "flag")) > 1:
        found["columns"] = {"columns": tuple(columns[:MOST_COLUMNS])}
    return found


def outcomes(staged: Staged) -> dict[str, Keys]:
    times = named([each.name for each in staged.columns if each.type in ("whole", "number")], TIME)
    flags = named([each.name for each in staged.columns if each.type == "flag"], EVENT)
    found: dict[str, Keys] = {name: {"column": name} for name in flags}
    for name in named(flags, "died|death|dead|deceased")[: len(times) == 1]:
        found[name] = {"event": name, "time": times[0], "within": 12 if named(times, "month") else 365}
    return found


def _features(staged: Staged, *types: str) -> list[str]:
    patients: pa.Table = staged.parts["patients"].tables[schema.PATIENT]
    return [
        each.name
        for each in staged.columns
        if each.type in types
        and not ID_LIKE.fullmatch(each.name)
        and not named([each.name], f"{AFTERWARDS}|{BOOKKEEPING}")
        and patients[each.property].null_count < len(patients) / 2
        and len(patients[each.property].drop_null().unique()) > 1
    ]


def _common_measures(staged: Staged) -> tuple[str, ...]:
    """Those that most patients have."""
    tables = staged.parts["measurements"].tables
    measures: pd.DataFrame = tables[schema.MEASURE].set_index(schema.KEY)
    patients = tables[schema.MEASURED].groupby("target", observed=True)["source"].nunique()
    common = patients[patients > len(staged.ids) / 2].sort_values(ascending=False, kind="stable")[:MOST_MEASURES]
    return tuple(
        measures["name"].mask(measures["name"].duplicated(keep=False), full_names(measures))[list(common.index)]
    )
