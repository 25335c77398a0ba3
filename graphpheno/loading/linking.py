"""Give the patients the columns of a further table, by a key that both have."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce

import numpy as np
import pandas as pd

from graphpheno.errors import InputError
from graphpheno.graph.columns import LINKED, Column, plain_name
from graphpheno.loading.audit import Audit
from graphpheno.loading.cells.casting import Kind, as_labels, by_spelling, cast, infer_kind, is_missing
from graphpheno.loading.cells.typed import narrowed, stated_kinds, typed_columns, without_gap_marks
from graphpheno.loading.duplicates import unite
from graphpheno.loading.matching import Match
from graphpheno.loading.patients import column_of
from graphpheno.loading.reading import read_table
from graphpheno.loading.reading.table import TextTable
from graphpheno.loading.sources import Link

NO_ROW = 0  # a line that no file has
KINDS: dict[str, Kind] = {"b": "flag", "i": "number", "f": "number", "M": "date", "O": "category"}


def linked(
    patients: pd.DataFrame, id_column: str, name: str, source: Link, like: Sequence[Column], audit: Audit
) -> pd.DataFrame:
    """`patients` with the table's columns, each named after the link, and a flag for those who have a row in it."""
    table = without_gap_marks(read_table(source, f"links.{name}", source.pairs[0][0]))
    theirs = partial(column_of, patients, id_column)
    pairs = [(table.column(key), theirs(on)) for key, on in source.pairs]
    keys, wanted = map(_joined, zip(*(_comparable(*pair, table, id_column) for pair in pairs), strict=True))
    names = {own: _prefixed(name, own) for own in table.cells.columns.drop([cells.name for cells, _ in pairs])}
    _check_names([*patients.columns, id_column], [*names.values(), name + LINKED], name)
    audit.count(name, "rows", len(keys))
    rows = typed_columns(table, names, _stated(source, table, names, like), name, audit)
    keys = unite(rows, keys, source, table, name, audit)
    match = Match(name, table, rows.loc[keys.index], keys, wanted)
    match.check_spelling(may_be_few=bool(like))  # new patients may well have no row
    match.account(source.by, theirs, audit)
    # Nothing is known of a patient whose row cannot be right: with no row, they would pass for a survivor.
    is_impossible = match.impossible(source.not_before, theirs, audit)
    rows = match.rows.reindex([*keys.index, NO_ROW])
    for column, value in source.otherwise.items():
        rows = _with_otherwise(rows, str(table.column(column).name), value, table)
    row_of = np.select([is_impossible, match.has_row], [-1, match.row_of], len(keys))
    columns = {given: rows[own].array.take(row_of, allow_fill=True) for own, given in names.items()}
    return patients.assign(**columns, **{name + LINKED: pd.arrays.BooleanArray(match.has_row, is_impossible)})


def _stated(source: Link, table: TextTable, names: dict[str, str], like: Sequence[Column]) -> dict[object, Kind]:
    owner = {plain_name(given): own for own, given in names.items()}
    earlier = [replace(each, name=owner[plain_name(each.name)]) for each in like if plain_name(each.name) in owner]
    stated = stated_kinds(source, table, earlier)
    stated |= dict.fromkeys(table.matching(list(source.not_before)), "date")
    return stated


def _comparable(cells: pd.Series, theirs: pd.Series, table: TextTable, id_column: str) -> tuple[pd.Series, pd.Series]:
    """One column of the key in both tables, as text. It is read as the patients' own column was."""
    cells = cells.mask(is_missing(cells), "")
    if theirs.name == id_column:
        return as_labels(cells).mask(cells == ""), theirs
    own = cast(cells, KINDS[theirs.dtype.kind], table)
    own, theirs = (
        by_spelling(each, lambda distinct: narrowed(distinct, False).astype("str").str.lower())
        for each in (own, theirs)
    )
    return own, theirs


def _joined(parts: Sequence[pd.Series]) -> pd.Series:
    return reduce(lambda one, other: (one + " | " + other).rename(one.name), parts)


def _prefixed(link: str, column: str) -> str:
    return column if plain_name(column).startswith(plain_name(link) + "_") else f"{link}_{column}"


def _check_names(taken: list[str], new: list[str], link: str) -> None:
    for position, name in enumerate(new):
        if plain_name(name) in map(plain_name, taken + new[:position]):
            raise InputError(f"[links.{link}] would make a second column {name!r}. Rename the link or the column.")


def _with_otherwise(rows: pd.DataFrame, name: str, value: object, table: TextTable) -> pd.DataFrame:
    """A column that has no value yet takes the type of this one."""
    text = pd.Series([str(value)], [NO_ROW], "str", name)
    try:
        filled = rows[name].dropna()
        given = narrowed(cast(text, KINDS[filled.dtype.kind] if len(filled) else infer_kind(text), table), False)
    except (InputError, KeyError) as error:
        raise InputError(f"{table.label}: `otherwise` cannot put {value!r} in the column {name!r}.") from error
    return rows.assign(**{name: pd.concat([filled, given]) if len(filled) else given})
