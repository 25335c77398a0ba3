"""Split a CSV-like file into cells, with the line on which each row starts."""

import csv
import gzip
import io
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from graphpheno.errors import InputError
from graphpheno.graph.columns import find_column, plain_name

SEPARATORS = ",;\t|"
TITLE_ROWS = 50  # the most that may stand above the header
HEAD = 1 << 20  # characters in which to look for it


def read_delimited(file: Path, encoding: str, key_column: str) -> tuple[pd.DataFrame, str]:
    """The rows below the header, indexed by line, and the separator."""
    text = _decode(file, encoding)
    separator, names, header_lines = _find_header(text[:HEAD], key_column, file)
    body = "".join(text.split("\n", header_lines)[header_lines:]).rstrip("\n") + "\n"
    del text  # it may be gigabytes
    first_row = next(csv.reader(io.StringIO(body[:HEAD].lstrip("\n")), delimiter=separator), [])
    if len(first_row) > len(names) and not any(first_row[len(names) :]):  # rows end in a separator
        width = len(first_row)
    else:
        width = len(names) - (len(first_row) == len(names) - 1 and not names[-1])  # or the header alone does
    table, uneven = _parse(body, separator, width)
    lines = header_lines + _row_starts(body, separator, len(table) + len(uneven), file, header_lines)
    for row in uneven:
        if row.text.strip(SEPARATORS + " "):
            raise InputError(
                f"{file}, line {lines[row.number - 1]} has {row.actual_columns} fields, but the header has "
                f"{len(names)}. Mend or remove it; a value that holds {separator!r} needs quotes around it."
            )
    cells = table.to_pandas().set_axis(np.delete(lines, [row.number - 1 for row in uneven]))
    return cells.set_axis((names + [""] * width)[:width], axis=1), separator


def _decode(file: Path, encoding: str) -> str:
    try:
        with (gzip.open if file.suffix.lower() == ".gz" else open)(file, "rt", encoding=encoding) as stream:
            return stream.read().removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f'{file} is not {encoding} text. Set `encoding` to the one it was saved in, such as "cp1252" or "utf-16".'
        ) from error


def _find_header(head: str, key_column: str, file: Path) -> tuple[str, list[str], int]:
    """The separator and the names of the widest early row that holds `key_column`, and its last line."""
    rows = []
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(head), delimiter=separator, skipinitialspace=True)
        try:
            for names in islice(reader, TITLE_ROWS):
                rows.append((separator, names, reader.line_num))
        except csv.Error:  # an open quote further down, which the check of the rows reports
            continue
    if not any(any(names) for _, names, _ in rows):
        raise InputError(f"{file} is empty.")
    wanted = plain_name(key_column)
    header = max(rows, key=lambda row: (wanted in map(plain_name, row[1]), sum(map(bool, row[1]))))
    find_column(key_column, header[1], str(file))
    return header


def _parse(body: str, separator: str, width: int) -> tuple[pa.Table, list[arrow_csv.InvalidRow]]:
    uneven: list[arrow_csv.InvalidRow] = []

    def note(row: arrow_csv.InvalidRow) -> str:
        uneven.append(row)
        return "skip"

    names = list(map(str, range(width)))
    table = arrow_csv.read_csv(
        pa.py_buffer(body.encode()),
        # Rows are numbered only on one thread.
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
        arrow_csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=note
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    return table, uneven


def _row_starts(body: str, separator: str, rows: int, file: Path, header_lines: int) -> np.ndarray:
    """The line of `body` on which each row starts, from 1."""
    if body.count("\n") == rows:
        return np.arange(1, rows + 1)
    # Some cells span lines. Arrow would let a stray quote swallow the rows below it; this reader does not.
    reader, starts = csv.reader(io.StringIO(body), delimiter=separator, strict=True), [1]
    try:
        starts.extend(reader.line_num + 1 for _ in reader)
    except csv.Error as error:
        line = header_lines + starts[-1]
        raise InputError(f"{file}, line {line} opens a quote that is not closed in its place.") from error
    return np.array(starts[:-1])
