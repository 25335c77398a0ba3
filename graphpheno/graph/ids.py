"""Patients' ids as a Python user has them to hand."""

import re
from collections.abc import Iterable

import pandas as pd

from graphpheno.errors import InputError


def as_ids(given: Iterable[object]) -> pd.Index:
    """Each once, as text. What could be read in two ways is refused, because patients are erased by these.

    >>> as_ids(pd.DataFrame({"p.id": [7, 12, 7]})).tolist()
    ['7', '12']
    """
    if isinstance(given, pd.Series | pd.DataFrame) and given.index.name == "id":
        given = _of_index(given)
    elif isinstance(given, pd.DataFrame):
        given = _id_column(given)
    ids = pd.Index([given] if isinstance(given, str | int) else list(given))
    if len(ids) and (ids.hasnans or ids.inferred_type not in ("string", "integer", "mixed-integer")):
        raise InputError(f"Ids are text or whole numbers, and none may be missing. These begin with {ids[0]!r}.")
    return ids.astype("str").unique()


def check_known(ids: pd.Index, known: pd.Index) -> None:
    if len(unknown := ids[~ids.isin(known)]):
        more = f", nor {len(unknown) - 1:,} more of these" if len(unknown) > 1 else ""
        raise InputError(f"The graph has no patient {unknown[0]!r}{more}.")


def _of_index(rows: pd.Series | pd.DataFrame) -> pd.Index:
    """A table's rows, or those whose flag is true."""
    if isinstance(rows, pd.Series) and rows.dtype.kind == "b":
        return rows[rows].index
    if isinstance(rows, pd.Series):
        raise InputError(f"Pass the `.index` of {rows.name or 'the Series'} for its patients, or a list of ids.")
    if {dtype.kind for dtype in rows.dtypes} == {"b"}:
        raise InputError("The table holds only flags. Pass one column for those where it is true, or `.index` for all.")
    return rows.index


def _id_column(table: pd.DataFrame) -> pd.Series:
    if "id" in table:
        return table["id"]
    if len(table.columns) == 1 and re.fullmatch(r"(?i)(.*[._])?id", str(table.columns[0])):
        return table.iloc[:, 0]
    raise InputError("The table has no column `id`. In Cypher, write `RETURN p.id AS id`.")
