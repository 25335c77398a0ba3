"""Daily nutrition: what each patient was given, and on which days anyone looked."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphpheno.loading.audit import Audit
from graphpheno.loading.cells.casting import cast, infer_kind
from graphpheno.loading.patients import known_patients
from graphpheno.loading.reading.table import TextTable
from graphpheno.loading.sources import Nutrition

SHOWN = 20


@dataclass(frozen=True)
class DailyNutrition:
    days: pd.DataFrame  # source, day: every observed day, sorted
    given: pd.DataFrame  # source, target, day, amount: only amounts above 0
    nutrients: list[str]


def read_nutrition(source: Nutrition, table: TextTable, ids: pd.Index, audit: Audit) -> DailyNutrition:
    patients = known_patients(table, source.patient, ids, "nutrition", audit)
    when = table.column(source.day or source.date or "")
    rows = pd.DataFrame({"source": patients, "day": _days(when, patients, table, is_date=not source.day)})
    if source.nutrient:
        names = cast(table.column(source.nutrient), "category", table)[rows.index]
        amounts = (
            _amounts(table.column(source.amount), table)[rows.index] if source.amount else pd.Series(1.0, rows.index)
        )
        values = amounts.mask(names.isna()).to_frame()
    else:
        columns = table.matching(source.nutrients)
        values = pd.DataFrame({name: _amounts(table.column(name), table)[rows.index] for name in columns})
    is_complete = values.notna().all(axis=1) & rows["day"].notna()
    if source.nutrient and not is_complete.all():  # or the gap would read as "not given" on that day
        is_complete &= is_complete.groupby([rows["source"], rows["day"]], dropna=False).transform("all")
    if len(rows) and not is_complete.any():
        table.refuse(when[rows.index], "and every other day lack a value. Write 0 where nothing was given.")
    audit.put_aside("nutrition", when[rows.index][~is_complete], "day or nutrient missing")

    rows, values = rows[is_complete].astype("int64"), values[is_complete]
    day_of = rows.groupby(["source", "day"]).ngroup().to_numpy()
    days = rows.iloc[np.unique(day_of, return_index=True)[1]].reset_index(drop=True)
    days["source"] = pd.Categorical.from_codes(days["source"], ids)
    if source.nutrient:
        groups = values.groupby(names[is_complete]).indices
        entries = {str(name): (day_of[own], values.to_numpy()[own, 0]) for name, own in groups.items()}
    else:
        entries = {str(name): (day_of, amounts.to_numpy()) for name, amounts in values.items()}
    repeats = len(rows) - (sum(len(pd.unique(own)) for own, _ in entries.values()) if source.nutrient else len(days))
    audit.count("nutrition", "further rows of the same day united", repeats)
    if source.nutrient:  # which shows a second spelling
        audit.count("nutrition", f"nutrients ({', '.join(list(entries)[:SHOWN])})", len(entries))
    audit.count("nutrition", "days loaded", len(days))
    audit.count("nutrition", "of them before day 0, kept", (days["day"] < 0).sum())
    are_flags = np.resize(values.isin((0, 1)).all(), len(entries)).tolist()  # one column of amounts serves for all
    return DailyNutrition(days, _given(days, entries, are_flags), list(entries))


def _days(cells: pd.Series, patients: pd.Series, table: TextTable, is_date: bool) -> pd.Series:
    if is_date:
        dates = cast(cells, "date", table)[patients.index]
        return (dates - dates.groupby(patients).transform("min")).dt.days
    if infer_kind(cells) == "date":
        table.refuse(cells, "is a date. In [nutrition], name this column as `date`, not as `day`.")
    days = cast(cells, "number", table).astype("float64")
    if (is_odd := (days.mod(1) > 0) | (days.abs() > 1e9)).any():
        table.refuse(cells[is_odd], "is not a whole number of days.")
    return days[patients.index]


def _amounts(cells: pd.Series, table: TextTable) -> pd.Series:
    amounts = cast(cells, "flag" if infer_kind(cells) == "flag" else "number", table).astype("float64")
    if (amounts < 0).any():
        table.refuse(cells[amounts < 0], "is a negative amount.")
    return amounts


def _given(
    days: pd.DataFrame, entries: dict[str, tuple[np.ndarray, np.ndarray]], are_flags: list[bool]
) -> pd.DataFrame:
    """Rows of one day are united: amounts add up, and a flag is set if any row sets it."""
    parts = [pd.DataFrame({"row": np.empty(0, int), "target": np.empty(0, int), "amount": np.empty(0)})]
    for position, (day_of, amounts) in enumerate(entries.values()):
        order = np.argsort(amounts, kind="stable")  # a sum must not depend on the order of rows
        totals = np.bincount(day_of[order], amounts[order]).clip(max=1 if are_flags[position] else np.inf)
        parts.append(pd.DataFrame({"row": np.flatnonzero(totals), "target": position, "amount": totals[totals > 0]}))
    given = pd.concat(parts).sort_values("row", kind="stable")
    names = pd.Categorical.from_codes(given["target"], pd.Index(list(entries), dtype="str"))
    return days.iloc[given["row"]].reset_index(drop=True).assign(target=names, amount=given["amount"].to_numpy())
