"""Daily nutrition: what each patient was given, and on which days anyone looked."""

from dataclasses import dataclass

import pandas as pd

from graphpheno.errors import InputError
from graphpheno.loading.audit import Audit
from graphpheno.loading.casting import cast, infer_kind
from graphpheno.loading.patients import known_patients
from graphpheno.loading.sources import Nutrition
from graphpheno.loading.table import TextTable


@dataclass(frozen=True)
class DailyNutrition:
    days: pd.DataFrame  # source, day: every observed day, sorted
    given: pd.DataFrame  # source, target, day, amount: only amounts above 0
    nutrients: list[str]


def read_nutrition(source: Nutrition, table: TextTable, ids: pd.Index, audit: Audit) -> DailyNutrition:
    patients = known_patients(table, source.patient, ids, "nutrition", audit)
    day_cells, nutrients = table.column(source.day), table.matching(source.nutrients)
    if not nutrients:
        raise InputError("[nutrition] needs at least one column in `nutrients`.")
    days = cast(day_cells, "number", table).astype("float64")
    if (is_odd := (days.mod(1) > 0) | (days.abs() > 1e9)).any():
        table.refuse(day_cells[is_odd], "is not a whole number of days.")
    amounts = pd.DataFrame({name: _amounts(table.column(name), table) for name in nutrients}).loc[patients.index]
    is_complete = amounts.notna().all(axis=1) & days[patients.index].notna()
    audit.put_aside("nutrition", day_cells[patients.index][~is_complete], "day or nutrient missing")

    lines = patients.index[is_complete]
    of_day = [pd.Categorical.from_codes(patients[lines], ids), days[lines].astype("int64")]
    grouped = amounts.loc[lines].groupby(of_day, observed=True)
    # Rows of one day are united: amounts add up, and a flag is set if any row sets it.
    daily = grouped.agg({name: "max" if amounts[name].dropna().isin((0, 1)).all() else "sum" for name in nutrients})
    daily = daily.rename_axis(["source", "day"])
    audit.count("nutrition", "further rows of the same day united", len(lines) - len(daily))
    audit.count("nutrition", "days loaded", len(daily))
    given = daily.rename_axis(columns="target").stack().rename("amount")
    return DailyNutrition(daily.index.to_frame(index=False), given[given > 0].reset_index(), nutrients)


def _amounts(cells: pd.Series, table: TextTable) -> pd.Series:
    amounts = cast(cells, "flag" if infer_kind(cells) == "flag" else "number", table).astype("float64")
    if (amounts < 0).any():
        table.refuse(cells[amounts < 0], "is a negative amount.")
    return amounts
