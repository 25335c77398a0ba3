"""The patients table: one typed row for each id."""

from collections.abc import Collection, Sequence

import pandas as pd
import pyarrow as pa

from graphpheno.errors import InputError
from graphpheno.graph import schema
from graphpheno.graph.columns import Column, describe_columns, find_column
from graphpheno.loading.audit import Audit
from graphpheno.loading.cells.casting import by_spelling, read_ids
from graphpheno.loading.cells.typed import stated_kinds, typed_columns, without_gap_marks
from graphpheno.loading.duplicates import unite
from graphpheno.loading.matching import refuse_misspelt
from graphpheno.loading.reading.table import TextTable, drained
from graphpheno.loading.sources import Patients

STORED_AS = {"b": schema.FLAG, "i": schema.WHOLE, "f": schema.NUMBER, "M": schema.DATE, "O": schema.TEXT}


def read_patients(
    source: Patients, table: TextTable, event_columns: Collection[str], like: Sequence[Column], audit: Audit
) -> pd.DataFrame:
    """Indexed by id, in sorted order. `event_columns` belong to events, in a file that serves as two tables."""
    ids = read_ids(table, source.id)
    if ids.empty:
        raise InputError(f"{table.label} has a header and no patients.")
    audit.count("patients", "rows", len(ids))
    table, stated = without_gap_marks(table), stated_kinds(source, table, like)
    stated |= dict.fromkeys(table.matching(source.person or []), "category")
    stated |= dict.fromkeys(table.matching(source.time_zero or []), "date")
    rows = typed_columns(table, table.cells.columns.drop([ids.name, *{*event_columns}]), stated, "patients", audit)
    if event_columns and source.duplicates == "refuse":
        source = source.model_copy(update={"duplicates": "drop"})
    ids = unite(rows, ids, source, table, "patients", audit).sort_values()
    lines = rows.index.get_indexer(ids.index)
    given = drained(rows)
    del rows
    columns = {name: values.array.take(lines) for name, values in given}
    return pd.DataFrame(columns, pd.Index(ids, name="id"), copy=False)


def stored_columns(patients: pd.DataFrame) -> list[Column]:
    return describe_columns({str(name): STORED_AS[dtype.kind] for name, dtype in patients.dtypes.items()})


def patient_nodes(patients: pd.DataFrame, source: Patients, id_column: str) -> pa.Table:
    ids = pa.array(patients.index)
    values = {
        column.property: pa.array(patients[column.name]).cast(column.arrow_type())
        for column in stored_columns(patients)
    }
    for role, name in (("person", source.person), ("time_zero", source.time_zero)):
        given = pa.array(column_of(patients, id_column, name)) if name else pa.nulls(len(ids))
        values[role] = given.cast(schema.PATIENT.properties[role])
    return pa.table({schema.KEY: ids, "id": ids, "name": ids, **values})


def column_of(patients: pd.DataFrame, id_column: str, name: str) -> pd.Series:
    """The column that the user means by `name`, which may be that of the ids."""
    found = find_column(name, [id_column, *patients.columns], "The patients table")
    return patients.index.to_series(name=found) if found == id_column else patients[found]


def known_patients(table: TextTable, column: str, ids: pd.Index, kind: str, audit: Audit) -> pd.Series:
    """For each row of an event table whose patient is one of `ids`, that patient's position."""
    given = read_ids(table, column)
    positions = by_spelling(given, lambda distinct: pd.Series(ids.get_indexer(distinct), distinct.index))
    unknown = given[positions < 0]
    if len(unknown) > len(given) / 2:
        table.refuse(unknown, f"and most other ids here are not in the patients table, whose ids are like {ids[0]!r}.")
    if len(unknown):
        refuse_misspelt(unknown.drop_duplicates(), ids, "^0+", table)
    audit.count(kind, "rows", len(given))
    audit.put_aside(kind, unknown, "unknown patient")
    return positions[positions >= 0]
