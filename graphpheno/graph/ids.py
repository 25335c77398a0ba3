"""Patients' ids as a Python user has them to hand."""

from collections.abc import Iterable

import pandas as pd

from graphpheno.errors import InputError


def as_ids(given: Iterable[object]) -> pd.Index:
    """Each once, as text. A table gives its `id` column, its index of that name, or its only column.
    Flags by id give the ids where they are true.

    >>> as_ids(pd.DataFrame({"p.id": [7, 12, 7]})).tolist()
    ['7', '12']
    """
    if isinstance(given, pd.Series) and given.dtype.kind == "b" and given.index.name == "id":
        given = given[given].index
    elif isinstance(given, pd.DataFrame) and given.index.name == "id":
        given = given.index
    elif isinstance(given, pd.DataFrame):
        if "id" not in given and len(given.columns) != 1:
            raise InputError("The table has no column `id`. In Cypher, write `RETURN p.id AS id`.")
        given = given["id"] if "id" in given else given.iloc[:, 0]
    ids = pd.Index([given] if isinstance(given, str | int) else list(given))
    if len(ids) and (ids.hasnans or ids.inferred_type not in ("string", "integer", "mixed-integer")):
        raise InputError(f"Ids are text or whole numbers, and none may be missing. These begin with {ids[0]!r}.")
    return ids.astype("str").unique()


def check_known(ids: pd.Index, known: pd.Index) -> None:
    if len(unknown := ids[~ids.isin(known)]):
        more = f", nor {len(unknown) - 1:,} more of these" if len(unknown) > 1 else ""
        raise InputError(f"The graph has no patient {unknown[0]!r}{more}.")
