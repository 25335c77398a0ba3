"""CSV that a spreadsheet opens without running any of it."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

FORMULA = r"^[\s\v\x1c-\x1f\x85\pZ]*[=+\-@]"
NUMBER = r"[+-]?\d+\.?\d*(?:[eE][+-]?\d+)?"


def to_csv(table: pd.DataFrame, header: bool = True) -> str:
    """Text that would start a formula gets an apostrophe before it.

    >>> to_csv(pd.DataFrame({"id": ["=1+1", "-5"]})).split()
    ['id', "'=1+1", '-5']
    """
    safe = table.copy()
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind == "O":
            safe.isetitem(position, _as_text(table.iloc[:, position]))
    return safe.to_csv(index=False, header=header and _as_text(table.columns.to_series()).tolist(), lineterminator="\n")


def _as_text(values: pd.Series) -> pd.Series:
    text = values.astype("str")
    suspect = pc.match_substring_regex(pa.array(text), FORMULA).fill_null(False).to_numpy(zero_copy_only=False)
    return text.mask(suspect & ~text.str.fullmatch(NUMBER), "'" + text) if suspect.any() else text
