"""Results of tests and vital signs, long or wide, as one row for each number."""

from dataclasses import dataclass

import pandas as pd

from graphpheno.graph.schema import KEY, key_of
from graphpheno.loading.audit import Audit
from graphpheno.loading.cells.casting import by_spelling, cast, is_missing
from graphpheno.loading.cells.dates import parse_hours
from graphpheno.loading.cells.numbers import BOUND, is_number
from graphpheno.loading.patients import known_patients
from graphpheno.loading.reading.limits import check_keys
from graphpheno.loading.reading.table import TextTable
from graphpheno.loading.sources import Measurements

KIND = "measurements"


@dataclass(frozen=True)
class Results:
    measures: pd.DataFrame  # key, name, unit
    events: pd.DataFrame  # source, target, value, and date and hour if there are any


def read_measurements(source: Measurements, table: TextTable, ids: pd.Index, audit: Audit) -> Results:
    patients = known_patients(table, source.patient, ids, KIND, audit)
    rows = (_wide if source.columns else _long)(source, table, patients.index, audit)
    audit.count(KIND, "bounds such as <5, read as the bound", rows.pop("is_bound").sum())
    groups = rows.groupby(["name", "unit"])
    measures = groups.size().index.to_frame(index=False)
    keys = pd.Index([key_of(name, unit) for name, unit in measures.to_numpy()], dtype="str")
    events = pd.DataFrame(
        {
            "source": pd.Categorical.from_codes(patients.loc[rows.index], ids),
            "target": pd.Categorical.from_codes(groups.ngroup(), keys),
            "value": rows["value"].to_numpy(float),
        }
    )
    if source.date:
        when = table.column(source.date)
        events["date"] = cast(when, "date", table).loc[rows.index].array
        hours = by_spelling(when, parse_hours).loc[rows.index].array
        if (hours > 0).any():  # a date that is stored with a time has midnight
            events = events.assign(hour=hours)
            # With no time, an equal value may well be a second result, which a mean must count.
            events = events[~events.duplicated() | events["hour"].isna()]
    audit.count(KIND, "repeats merged", len(rows) - len(events))
    audit.count(KIND, "loaded", len(events))
    audit.count(KIND, "distinct measures", len(measures))
    measures = measures.assign(**{KEY: keys}, unit=measures["unit"].mask(measures["unit"] == ""))
    return Results(measures, events.sort_values("source", kind="stable"))


def _wide(source: Measurements, table: TextTable, lines: pd.Index, audit: Audit) -> pd.DataFrame:
    taken = table.matching([name for name in (source.patient, source.date) if name])
    columns = [table.cells[name].loc[lines] for name in table.matching(source.columns) if name not in taken]
    parts = [
        _numbers(cells, table).assign(name=cells.name, unit="") for cells in columns or [table.cells[taken[0]][:0]]
    ]
    rows = pd.concat(parts).dropna(subset="value")
    audit.count(KIND, "rows with no value", len(lines) - rows.index.nunique())
    return rows


def _long(source: Measurements, table: TextTable, lines: pd.Index, audit: Audit) -> pd.DataFrame:
    """A test whose results are mostly words, such as "negative", is set aside. Words among numbers are an error."""
    names, cells = _labels(str(source.name), table, lines), table.column(str(source.value)).loc[lines]
    is_empty = by_spelling(cells, is_missing)
    audit.count(KIND, "rows with no value", is_empty.sum())
    audit.put_aside(KIND, cells[~is_empty & names.isna()], "no name")
    cells = cells[~is_empty & names.notna()]
    is_numeric = by_spelling(cells, is_number).groupby(names).transform("mean") > 0.5
    if len(cells) and not is_numeric.any():
        table.refuse(cells, f"and the other values here are not numbers. Check `value` in [{KIND}].")
    audit.put_aside(KIND, cells[~is_numeric], "a test whose results are words")
    rows = _numbers(cells[is_numeric], table).assign(name=names[cells.index[is_numeric]], unit="")
    if source.unit:
        units = _labels(source.unit, table, rows.index).mask(lambda own: by_spelling(own, is_missing))
        own = units.groupby(rows["name"])
        rows["unit"] = units.fillna(own.transform("first").where(own.transform("nunique") == 1)).fillna("")
    return rows


def _labels(column: str, table: TextTable, lines: pd.Index) -> pd.Series:
    check_keys(cells := table.column(column).loc[lines], table)
    return cast(cells, "category", table)


def _numbers(cells: pd.Series, table: TextTable) -> pd.DataFrame:
    return pd.DataFrame({"value": cast(cells, "number", table).astype(float), "is_bound": cells.str.contains(BOUND)})
