"""The user's SQL expressions, which see the patient columns and nothing else."""

from functools import cache
from textwrap import shorten

import duckdb
import numpy as np
import pandas as pd

from graphpheno.errors import InputError
from graphpheno.graph.duck import OFFLINE


def evaluate(expression: str, patients: pd.DataFrame) -> pd.Series:
    """The value of `expression` for each patient.

    >>> evaluate("age >= 65", pd.DataFrame({"age": [70, 40]})).tolist()
    [True, False]
    """
    has_own_id = "id" in patients.columns.str.lower()
    table = patients.reset_index(drop=True) if has_own_id else patients.reset_index(names="id")
    try:
        with _sealed().cursor() as database:
            try:
                values = database.from_df(table).select(duckdb.SQLExpression(expression)).df()
            except duckdb.BinderException:  # SQL does no arithmetic on flags, and a score is often their sum
                counted = table.astype(dict.fromkeys(table.select_dtypes(bool), "Int64"))
                values = database.from_df(counted).select(duckdb.SQLExpression(expression)).df()
    except duckdb.Error as error:
        reason = " ".join(str(error).split("\n\n")[0].split("Candidate functions")[0].split())
        raise InputError(f"Cannot evaluate {shorten(expression, 200)!r}. {reason[:250]}") from error
    if values.shape != (len(patients), 1):
        raise InputError(f"{expression!r} must give one value for each patient.")
    column = values.iloc[:, 0].set_axis(patients.index)
    return column.mask(np.isinf(column)) if column.dtype.kind == "f" else column  # x / 0 is no value


def holds(predicate: str, patients: pd.DataFrame) -> pd.Series:
    """Whether `predicate` is true of each patient; missing where it cannot be told."""
    values = evaluate(predicate, patients)
    if values.dtype.kind != "b":
        raise InputError(f"{predicate!r} must be true or false for each patient, as `age >= 65` is.")
    return values.astype("boolean")


@cache
def _sealed() -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(config={**OFFLINE, "python_enable_replacements": False})
    return database.execute("SET enable_external_access = false; SET lock_configuration = true")
