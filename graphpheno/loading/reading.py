"""Read any source as text, so that no library's guess at a type can spoil an id or a code."""

import csv
import zlib
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from graphpheno.errors import InputError
from graphpheno.graph.columns import plain_name
from graphpheno.loading.delimited import read_delimited
from graphpheno.loading.sources import Source
from graphpheno.loading.table import TextTable

NOT_READ = {".xlsx", ".xls", ".ods", ".sas7bdat", ".xpt", ".dta", ".sav", ".rds", ".zip", ".json"}


def read_table(source: Source, kind: str, key_column: str) -> TextTable:
    """`key_column` is a name that the header must hold. It shows which line that is, and the separator."""
    file = source.file
    label = str(file) if isinstance(file, Path) else f"The {kind} table"
    unit, separator = "row", ""
    try:
        if isinstance(file, pd.DataFrame):
            cells = _frame_as_text(file)
        elif file.suffix.lower() in NOT_READ:
            raise InputError(f"{label}: {file.suffix} files are not read. Save the table as CSV or Parquet.")
        elif file.suffix.lower() in (".parquet", ".pq"):
            cells = _frame_as_text(parquet.read_table(file).to_pandas(types_mapper=pd.ArrowDtype))
        else:
            unit, (cells, separator) = "line", read_delimited(file, source.encoding, key_column)
    except FileNotFoundError as error:
        raise InputError(f"There is no file {label}. Check `file` in [{kind}].") from error
    except (OSError, EOFError, zlib.error, csv.Error, pa.ArrowException) as error:
        raise InputError(f"{label} cannot be read: {error}") from error
    return TextTable(_tidy(cells, label), source, label, unit, separator)


def _frame_as_text(frame: pd.DataFrame) -> pd.DataFrame:
    frame = frame.reset_index([name for name in frame.index.names if name is not None and name not in frame])
    texts = pa.table([_as_text(column) for _, column in frame.items()], names=list(map(str, frame.columns)))
    return texts.to_pandas().set_axis(pd.RangeIndex(1, len(frame) + 1))


def _as_text(column: pd.Series) -> pa.Array:
    if column.dtype.kind == "m":
        column = column / pd.Timedelta(days=1)
    is_plain = column.dtype.kind in "biufMU" or isinstance(column.dtype, pd.StringDtype)
    values = pa.array(column if is_plain else column.astype("str"))
    if pa.types.is_floating(values.type):
        is_whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 2.0**53))
        if pc.all(is_whole).as_py():  # ids that a gap has turned into floats must not become 1.2e+10
            values = values.cast(pa.int64())
    return values.cast(pa.large_string()).fill_null("")


def _tidy(cells: pd.DataFrame, label: str) -> pd.DataFrame:
    """Trim names and cells, and drop empty rows, and empty columns that have no name."""
    columns: dict[str, pd.Series] = {}
    is_filled = pd.Series(False, cells.index)
    headers, cells.columns = cells.columns, pd.RangeIndex(1, cells.shape[1] + 1)
    for number, header in enumerate(headers, start=1):  # each column goes as its trimmed copy comes
        name, column = " ".join(str(header).split()), cells.pop(number).astype("str").str.strip()
        if plain_name(name) in map(plain_name, columns):
            raise InputError(f"{label} has two columns called {name!r}. Rename one.")
        if name or (column != "").any():
            columns[name or f"column_{number}"] = column
            is_filled |= column != ""
    return pd.DataFrame(columns, index=cells.index, copy=False)[is_filled]
