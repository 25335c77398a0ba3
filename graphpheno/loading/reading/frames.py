"""A table whose columns have types, as text."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphpheno.loading.reading import limits
from graphpheno.loading.reading.table import TextTable
from graphpheno.loading.sources import Source


def read_frame(frame: pd.DataFrame, source: Source, label: str) -> TextTable:
    frame = frame.reset_index([name for name in frame.index.names if name is not None and name not in frame])
    limits.check_width(frame.shape[1], label)
    names = list(map(str, frame.columns))
    texts = pa.table([_as_text(column, source.decimal or ".") for _, column in frame.items()], names=names)
    numeric = {name: column.notna().to_numpy() for name, column in frame.items() if column.dtype.kind in "iuf"}
    cells = texts.to_pandas().set_axis(pd.RangeIndex(1, len(frame) + 1))
    return TextTable(cells, source, label, "row", numeric=pd.DataFrame(numeric, cells.index).rename(columns=str))


def _as_text(column: pd.Series, decimal: str) -> pa.Array:
    if column.dtype.kind == "m":
        column = column / pd.Timedelta(days=1)
    if column.dtype.kind == "O" and any(map(pd.api.types.is_list_like, column.dropna()[:1])):  # such as of codes
        column = column.astype(object).map(_listed, na_action="ignore")
    is_plain = column.dtype.kind in "biufMU" or isinstance(column.dtype, pd.StringDtype)
    values = pa.array(column if is_plain else column.astype("str"))
    if pa.types.is_floating(values.type):
        is_whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 2.0**53))
        if pc.all(is_whole).as_py():  # ids that a gap has turned into floats must not become 1.2e+10
            values = values.cast(pa.int64())
        else:
            values = pc.replace_substring(values.cast(pa.large_string()), ".", decimal)
    return values.cast(pa.large_string()).fill_null("")


def _listed(cell: object) -> str:
    return "; ".join(map(str, cell)) if pd.api.types.is_list_like(cell) and not isinstance(cell, dict) else str(cell)  # type: ignore[call-overload]
