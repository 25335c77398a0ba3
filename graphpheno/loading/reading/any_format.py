"""Choose the reader by the file's name, and tidy what it gives."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from graphpheno.errors import InputError
from graphpheno.graph.columns import plain_name
from graphpheno.loading.reading import limits
from graphpheno.loading.reading.delimited import read_delimited
from graphpheno.loading.reading.frames import read_frame
from graphpheno.loading.reading.statistical import READERS, read_statistical
from graphpheno.loading.reading.table import TextTable, drained
from graphpheno.loading.reading.workbook import WORKBOOKS, read_workbook
from graphpheno.loading.sources import Mapped, Source

PARQUET = (".parquet", ".pq")
DELIMITED = (".csv", ".tsv", ".txt", ".psv", ".tab")
TABLES = (*DELIMITED, *PARQUET, *WORKBOOKS, *READERS)  # what is looked for in a folder
NOT_READ = {
    **dict.fromkeys((".rds", ".rdata", ".mdb", ".accdb", ".xml", ".pdf"), "Save the table as CSV or Parquet."),
    **dict.fromkeys((".zip", ".7z", ".bz2", ".xz", ".tar"), "Unpack it first."),
    **dict.fromkeys((".json", ".ndjson"), 'For FHIR, use [source] with `format = "fhir"`.'),
}


def read_table(source: Source, kind: str, key_column: str | None) -> TextTable:
    """`key_column` is a name that the header must hold. It shows which line that is, and the separator."""
    with explained(source, kind):
        return _tidy(_read(source, kind, key_column))


@contextmanager
def explained(source: Source, kind: str) -> Iterator[None]:
    """A failure to read `source` comes as a message that names it."""
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"There is no file {source.file}. Check `file` in [{kind}].") from error
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{source.file} is not {source.encoding} text. Set `encoding` to the one it was saved in, "
            'such as "cp1252" or "utf-16".'
        ) from error
    except (OSError, EOFError, zlib.error, pa.ArrowException) as error:
        label = source.file if isinstance(source.file, Path) else f"The {kind} table"
        raise InputError(f"{label} cannot be read: {error}") from error


def suffix_of(file: Path) -> str:
    """That of the format, whether or not the file is gzipped."""
    return Path(file.name.lower().removesuffix(".gz")).suffix


def _read(source: Source, kind: str, key_column: str | None) -> TextTable:
    file = source.file
    if isinstance(file, pd.DataFrame):
        return read_frame(file, source, f"The {kind} table")
    if isinstance(file, Mapped):
        return replace(read_frame(file.rows, source, file.label), origins=file.origins)
    if (suffix := suffix_of(file)) in NOT_READ:
        raise InputError(f"{file}: {suffix} files are not read as tables. {NOT_READ[suffix]}")
    if suffix in WORKBOOKS:
        return read_workbook(source, kind, key_column)
    if suffix in READERS:
        return read_frame(read_statistical(source, suffix), source, str(file))
    if suffix in PARQUET:
        return read_frame(parquet.read_table(file).to_pandas(types_mapper=pd.ArrowDtype), source, str(file))
    return read_delimited(source, key_column)


def _tidy(table: TextTable) -> TextTable:
    """Trim names and cells, and drop empty rows, and empty columns that have no name."""
    lines, columns, taken = table.cells.index, {}, set()
    is_filled = np.zeros(len(lines), dtype=bool)
    given, table = drained(table.cells), replace(table, cells=pd.DataFrame())
    for number, (header, cells) in enumerate(given, start=1):
        name, column = " ".join(header.split()), cells.astype("str").str.strip()
        if name and plain_name(name) in taken:
            raise InputError(f"{table.label} has two columns called {name!r}. Rename one.")
        taken.add(plain_name(name))
        lengths = pc.utf8_length(pa.array(column)).to_numpy(zero_copy_only=False)
        if (lengths > limits.CELL).any():
            table.refuse(column[lengths > limits.CELL].rename(name), f"is too long: {limits.TOO_LONG}.")
        if lengths.any() or name:
            columns[name or f"column_{number}"] = column
            is_filled |= lengths > 0
    tidy = pd.DataFrame(columns, index=lines, copy=False)
    return replace(table, cells=tidy if is_filled.all() else tidy[is_filled])
