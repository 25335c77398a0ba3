"""Z-scores by the LMS method (Cole and Green 1992, Stat Med 11:1305), from a table that the user supplies."""

from typing import Any

import numpy as np
import pandas as pd
from pydantic import field_validator
from scipy.special import boxcox

from graphpheno.errors import InputError
from graphpheno.graph.columns import find_column, plain_name
from graphpheno.loading.cells.casting import FLAGS, cast
from graphpheno.loading.reading import read_table
from graphpheno.loading.sources import Source
from graphpheno.settings import Settings

NUMBERS = ["age", "L", "M", "S"]


class ZScore(Settings):
    lms: Any  # a file or a DataFrame; then its columns as lists, so that a stored run needs the file no more
    of: str
    at: str
    sex: str | None = None

    @field_validator("lms")
    @classmethod
    def _read(cls, given: Any) -> dict[str, list]:
        if isinstance(given, dict):
            return given
        table = read_table(Source(file=given), "derived", "M")
        rows = pd.DataFrame({name: cast(table.column(name), "number", table).astype(float) for name in NUMBERS})
        rows["sex"] = table.column("sex").str.lower() if "sex" in map(plain_name, table.cells) else ""
        if rows.empty:
            raise InputError(f"{table.label} has a header and no rows.")
        is_unusable = rows.isna().any(axis=1) | (rows[["M", "S"]] <= 0).any(axis=1) | rows.duplicated(["sex", "age"])
        if is_unusable.any():
            table.refuse(table.column("age")[is_unusable], "needs one row, with an L, and an M and an S above 0.")
        return rows.sort_values(["sex", "age"]).to_dict("list")

    def of_patients(self, patients: pd.DataFrame) -> np.ndarray:
        """Between the table's ages it interpolates. Beyond them, or for another sex, there is no score."""
        values, ages = (_numbers(patients, name) for name in (self.of, self.at))
        table, sexes = pd.DataFrame(self.lms), np.full(len(patients), "", dtype=object)
        if self.sex and table["sex"].any():
            column = patients[find_column(self.sex, patients, "The patients table")]
            sexes = column.astype("str").str.lower().to_numpy()
            if column.dtype.kind == "b":  # 0 and 1 were read as a flag
                table["sex"] = table["sex"].map(FLAGS).astype("str").str.lower()
        if not table["sex"].isin(sexes).any():
            known = ", ".join(sorted(set(self.lms["sex"])))
            raise InputError(f"The LMS table's sexes are {known}. Name a column that has those values as `sex`.")
        scores = np.full(len(patients), np.nan)
        for sex, rows in table.groupby("sex"):
            own = (sexes == sex) & (values > 0)
            power, median, spread = (np.interp(ages[own], rows["age"], rows[name], np.nan, np.nan) for name in "LMS")
            scores[own] = boxcox(values[own] / median, power) / spread
        if np.nanmedian(abs(scores)) > 5 if np.isfinite(scores).any() else np.isfinite(values + ages).sum() > 10:
            raise InputError(f"{self.of!r} at {self.at!r} lies far off the LMS table. Give both in the table's units.")
        return scores


def _numbers(patients: pd.DataFrame, name: str) -> np.ndarray:
    values = patients[find_column(name, patients, "The patients table")]
    if values.dtype.kind not in "if":
        raise InputError(f"A z-score needs numbers, and {name!r} holds none.")
    return values.to_numpy(float, na_value=np.nan)
