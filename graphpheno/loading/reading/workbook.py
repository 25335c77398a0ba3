"""One sheet of a spreadsheet, with its rows numbered as the spreadsheet numbers them."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path

import pandas as pd
lazy import python_calamine as calamine

from graphpheno.errors import InputError, suggest
from graphpheno.graph.columns import plain_name
from graphpheno.loading.reading import limits
from graphpheno.loading.reading.header import TITLE_ROWS, holds_key, rank
from graphpheno.loading.reading.table import TextTable
from graphpheno.loading.sources import Source

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_workbook(source: Source, kind: str, key_column: str | None) -> TextTable:
    with _opened(source.file) as book:
        sheet = _chosen_sheet(book, source, kind, key_column)
        label = f"{source.file}, sheet {sheet.name!r}"
        limits.check_width(sheet.width, label)
        rows: list[list] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    if not (early := _early_rows(sheet)):
        raise InputError(f"{label} is empty.")
    header = max(range(len(early)), key=lambda at: rank(early[at], key_column))
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if _has_merges(source.file) else ():
        for row in rows[top : bottom + 1] if header < top < len(rows) else ():  # each cell has the value that it shows
            row[left : right + 1] = rows[top][left : left + 1] * len(row[left : right + 1])
    lines = [at + 1 for at in range(header + 1, len(rows)) if rows[at].count("") < len(rows[at])]
    names, decimal = early[header], source.decimal or "."
    columns = list(zip(*(rows[line - 1] for line in lines), strict=True)) or [()] * len(names)
    texts = ([cell if type(cell) is str else _as_text(cell, decimal) for cell in own] for own in columns)
    cells = pd.DataFrame(dict(enumerate(texts)), lines, dtype="str").set_axis(names, axis=1)
    are_numbers = ([type(cell) in (int, float) for cell in own] for own in columns)
    numeric = pd.DataFrame(dict(enumerate(are_numbers)), lines, dtype=bool).set_axis(names, axis=1)
    return TextTable(cells, source, label, "row", numeric=numeric)


def sheet_names(file: Path) -> list[str]:
    with _opened(file) as book:
        return _visible(book)


@contextmanager
def _opened(file: Path) -> Iterator[calamine.CalamineWorkbook]:
    try:
        with file.open("rb") as stream, calamine.CalamineWorkbook.from_filelike(stream) as book:
            yield book
    except calamine.CalamineError as error:
        raise InputError(
            f"{file} cannot be read as a workbook ({error}). Save the table alone, with no password."
        ) from error


def _visible(book: calamine.CalamineWorkbook) -> list[str]:
    return [
        each.name
        for each in book.sheets_metadata
        if each.visible == calamine.SheetVisibleEnum.Visible and each.typ == calamine.SheetTypeEnum.WorkSheet
    ]


def _chosen_sheet(
    book: calamine.CalamineWorkbook, source: Source, kind: str, key_column: str | None
) -> calamine.CalamineSheet:
    """The one that `sheet` names, or that has the section's name, or else the only one with the key column."""
    named = partial(book.get_sheet_by_name, load_merged_cells=_has_merges(source.file))
    spelled = {plain_name(name): name for name in book.sheet_names}
    if name := spelled.get(plain_name(source.sheet or kind.removeprefix("links."))):
        return named(name)
    if source.sheet:
        raise InputError(f"{source.file} has no sheet {source.sheet!r}. {suggest(source.sheet, book.sheet_names)}")
    sheets = list(map(named, _visible(book) or book.sheet_names))
    keyed = [sheet for sheet in sheets if any(holds_key(row, key_column) for row in _early_rows(sheet))]
    if len(keyed) > 1:
        names = ", ".join(repr(sheet.name) for sheet in keyed)
        raise InputError(f"{source.file} has {key_column!r} on the sheets {names}. Name one as `sheet` in [{kind}].")
    return keyed[0] if keyed else max(sheets, key=lambda sheet: sheet.height)


def _has_merges(file: Path) -> bool:
    return file.suffix.lower() != ".ods"  # whose merged cells the library does not report


def _early_rows(sheet: calamine.CalamineSheet) -> list[list[str]]:
    return [[_as_text(cell, ".") for cell in row] for row in sheet.to_python(skip_empty_area=False, nrows=TITLE_ROWS)]


def _as_text(cell: object, decimal: str) -> str:
    if isinstance(cell, timedelta):
        cell = cell / timedelta(days=1)
    if isinstance(cell, float):  # a spreadsheet keeps 15 digits, and the rest is noise
        return f"{cell:.15g}".replace(".", decimal)
    return cell.value if isinstance(cell, calamine.CellError) else str(cell)
