"""Split a CSV-like file into cells, with the line on which each row starts."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from graphpheno.errors import InputError
from graphpheno.files import unzipped
from graphpheno.graph.columns import find_column
from graphpheno.loading.reading import limits
from graphpheno.loading.reading.header import TITLE_ROWS, rank
from graphpheno.loading.reading.table import TextTable
from graphpheno.loading.sources import Source

SEPARATORS = ",;\t|"
HEAD = 1 << 20  # characters in which to look for the header
BLOCK = 1 << 24  # bytes, which a row must fit in


class Header(NamedTuple):
    separator: str
    names: list[str]
    lines: int  # up to its end


def read_delimited(source: Source, key_column: str | None) -> TextTable:
    separator, names, header_lines = read_header(source, key_column)
    body = "".join(_decode(source).split("\n", header_lines)[header_lines:]).rstrip("\n") + "\n"
    first_row = next(_early_rows(body[:HEAD].lstrip("\n"), separator, source), Header(separator, [], 0)).names
    if len(first_row) > len(names) and not any(first_row[len(names) :]):  # rows end in a separator
        width = len(first_row)
    else:
        width = len(names) - (len(first_row) == len(names) - 1 and not names[-1])  # or the header alone does
    table, uneven = _parse(body, separator, width, source)
    lines = header_lines + _row_starts(body, separator, len(table) + len(uneven), source, header_lines)
    for row in uneven:
        if row.text.strip(SEPARATORS + " "):
            raise InputError(
                f"{source.file}, line {lines[row.number - 1]} has {row.actual_columns} fields, but the header has "
                f"{len(names)}. Mend or remove it; a value that holds {separator!r} needs quotes around it."
            )
    cells = table.to_pandas().set_axis(np.delete(lines, [row.number - 1 for row in uneven]))
    return TextTable(
        cells.set_axis((names + [""] * width)[:width], axis=1), source, str(source.file), "line", separator
    )


def read_header(source: Source, key_column: str | None) -> Header:
    """The widest early row that holds `key_column`, by whichever separator shows it."""
    head, label = _decode(source, HEAD), str(source.file)
    if not head.strip(SEPARATORS + " \n"):
        raise InputError(f"{label} is empty.")
    rows = [row for separator in SEPARATORS for row in _early_rows(head, separator, source)]
    if not rows:
        raise InputError(f"{label}, line 1 opens a quote that is not closed, or is too long: {limits.TOO_LONG}.")
    header = max(rows, key=lambda row: rank(row.names, key_column))
    limits.check_width(len(header.names), label)
    if key_column:
        find_column(key_column, header.names, label)
    return header


def _decode(source: Source, size: int = -1) -> str:
    with io.TextIOWrapper(unzipped(source.file), source.encoding) as stream:
        return stream.read(size).removeprefix("\ufeff")


def _early_rows(text: str, separator: str, source: Source) -> Iterator[Header]:
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if source.quoted else csv.QUOTE_NONE
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, quoting=quoting)
    with suppress(csv.Error):  # an open quote or a long cell, which the check of the rows reports
        for names in islice(reader, TITLE_ROWS):
            yield Header(separator, names, reader.line_num)


def _parse(body: str, separator: str, width: int, source: Source) -> tuple[pa.Table, list[arrow_csv.InvalidRow]]:
    uneven: list[arrow_csv.InvalidRow] = []

    def note(row: arrow_csv.InvalidRow) -> str:
        uneven.append(row)
        return "skip"

    names = list(map(str, range(width)))
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(body.encode()),
            # Rows are numbered only on one thread.
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=BLOCK),
            arrow_csv.ParseOptions(
                delimiter=separator,
                quote_char=source.quoted and '"',
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=note,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid as error:
        raise InputError(
            f"{source.file} has a row of over {BLOCK >> 20} MB. A quote may be left open; {limits.TOO_LONG}."
        ) from error
    return table, uneven


def _row_starts(body: str, separator: str, rows: int, source: Source, header_lines: int) -> np.ndarray:
    """The line of `body` on which each row starts, from 1."""
    if body.count("\n") == rows:
        return np.arange(1, rows + 1)
    # Some cells span lines. Arrow would let a stray quote swallow the rows below it; this reader does not.
    reader, starts = csv.reader(io.StringIO(body), delimiter=separator, strict=True), [1]
    try:
        starts.extend(reader.line_num + 1 for _ in reader)
    except csv.Error as error:
        line = header_lines + starts[-1]
        raise InputError(
            f"{source.file}, line {line} opens a quote that is not closed in its place, or is too long "
            f"({limits.TOO_LONG}). If quotes in this file are only text, set `quoted = false`."
        ) from error
    return np.array(starts[:-1])
