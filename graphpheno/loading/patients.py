"""The patients table: one typed row for each id."""

from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from graphpheno.errors import InputError
from graphpheno.graph import schema
from graphpheno.graph.columns import Column, describe_columns, plain_name
from graphpheno.loading.audit import Audit
from graphpheno.loading.casting import Kind, as_labels, by_spelling, cast, infer_kind, is_missing, read_ids
from graphpheno.loading.numbers import BOUND
from graphpheno.loading.sources import Patients
from graphpheno.loading.table import TextTable

STORED_AS = {"b": schema.FLAG, "i": schema.WHOLE, "f": schema.NUMBER, "M": schema.DATE, "O": schema.TEXT}


def read_patients(
    source: Patients, table: TextTable, event_columns: Collection[str], like: Sequence[Column], audit: Audit
) -> pd.DataFrame:
    """Indexed by id, in sorted order. `event_columns` belong to events, in a file that serves as two tables.

    A column that is in `like` gets the type that it has there.
    """
    ids = read_ids(table, source.id)
    if ids.empty:
        raise InputError(f"{table.label} has a header and no patients.")
    cells = table.cells.drop(columns=[ids.name, *event_columns])
    audit.count("patients", "rows", len(ids))
    if not ids.is_unique and not source.episodes:
        repeats = cells.assign(**{str(ids.name): ids}).duplicated() & bool(event_columns)
        ids, cells = ids[~repeats], cells[~repeats]
        _refuse_duplicates(ids, table)
        audit.count("patients", "further rows of the same patients", repeats.sum())
    for name, values in source.missing.items():
        column = table.column(name)
        words = as_labels(pd.Series(list(map(str, values)), dtype="str")).str.lower()
        cells[column.name] = column.mask(as_labels(column).str.lower().isin(words), "")
    stated = _stated_kinds(source, table, like)
    kinds = {name: stated.get(name) or infer_kind(cells[name]) for name in cells.columns}
    typed = [name for name, kind in kinds.items() if kind != "category"]
    spellings = pd.concat([ids[:0], *(cells[name].drop_duplicates() for name in typed)])
    missing = {"", *spellings[is_missing(spellings)]}  # the way that this file marks a gap
    columns = {
        name: _narrowed(cast(cells[name], kind, table, missing), name not in stated) for name, kind in kinds.items()
    }
    for name in typed if spellings.str.contains(BOUND).any() else ():
        audit.count(
            "patients", f"bounds such as <5 in {name}, read as the bound", cells[name].str.contains(BOUND).sum()
        )
    frame = pd.DataFrame(columns, index=ids.index)
    if source.episodes:
        audit.count("patients", "further episodes of the same patients", ids.duplicated().sum())
        return _last_values(frame, ids, table.column(source.episodes), table)
    return frame.set_axis(pd.Index(ids, name="id")).sort_index()


def stored_columns(patients: pd.DataFrame) -> list[Column]:
    return describe_columns({str(name): STORED_AS[dtype.kind] for name, dtype in patients.dtypes.items()})


def patient_nodes(patients: pd.DataFrame, source: Patients, table: TextTable) -> pa.Table:
    ids = pa.array(patients.index)
    values = {
        column.property: pa.array(patients[column.name]).cast(column.arrow_type())
        for column in stored_columns(patients)
    }
    for role, name in (("person", source.person), ("time_zero", source.time_zero)):
        given = (
            pa.array(patients.reset_index(names=table.column(source.id).name)[table.column(name).name])
            if name
            else pa.nulls(len(ids))
        )
        values[role] = given.cast(schema.PATIENT.properties[role])
    return pa.table({schema.KEY: ids, "id": ids, "name": ids, **values})


def known_patients(table: TextTable, column: str, ids: pd.Index, kind: str, audit: Audit) -> pd.Series:
    """For each row of an event table whose patient is one of `ids`, that patient's position."""
    given = read_ids(table, column)
    positions = by_spelling(given, lambda distinct: pd.Series(ids.get_indexer(distinct), distinct.index))
    unknown = given[positions < 0]
    if len(unknown) > len(given) / 2:
        table.refuse(unknown, f"and most other ids here are not in the patients table, whose ids are like {ids[0]!r}.")
    audit.count(kind, "rows", len(given))
    audit.put_aside(kind, unknown, "unknown patient")
    return positions[positions >= 0]


def _last_values(episodes: pd.DataFrame, ids: pd.Series, cells: pd.Series, table: TextTable) -> pd.DataFrame:
    """For each patient and column, the last value that is not missing."""
    order = episodes.get(cells.name, ids)
    if order.dtype.kind == "O":
        table.refuse(cells, "cannot order episodes. Name a column of numbers or dates as `episodes`.")
    is_unclear = ids.duplicated(keep=False) & (order.isna() | pd.concat([ids, order], axis=1).duplicated())
    if is_unclear.any():
        table.refuse(cells[is_unclear], "does not tell which of this patient's episodes is the later.")
    return episodes.loc[order.sort_values().index].groupby(ids.rename("id")).last()


def _refuse_duplicates(ids: pd.Series, table: TextTable) -> None:
    if len(again := ids[ids.duplicated()]):
        first = ids.index[ids == again.iloc[0]][0]
        way_out = "Keep one row for each patient, or name the column that orders them as `episodes`."
        table.refuse(again, f"is a duplicate id, also on {table.unit} {first}. {way_out}")


def _stated_kinds(source: Patients, table: TextTable, like: Sequence[Column]) -> dict[object, Kind]:
    earlier = {plain_name(column.name): "number" if column.type == "whole" else column.type for column in like}
    stated: dict[object, Any] = {name: earlier[plain_name(name)] for name in table.cells if plain_name(name) in earlier}
    if isinstance(source.file, pd.DataFrame):
        stated = dict.fromkeys(source.file.select_dtypes("category"), "category") | stated
    stated |= dict.fromkeys(table.matching(source.categories) + table.matching(source.person or []), "category")
    stated |= dict.fromkeys(table.matching(source.numbers), "number")
    return stated | dict.fromkeys(table.matching(source.time_zero or []), "date")


def _narrowed(values: pd.Series, may_be_flag: bool) -> pd.Series:
    """3.0 is the same as 3, and 1.0 as 1: a gap makes some programs write whole numbers so."""
    if values.dtype.kind == "f" and (filled := values.dropna()).mod(1).eq(0).all() and filled.abs().max() < 2**53:
        return values.astype("boolean" if may_be_flag and filled.isin((0, 1)).all() else "Int64")
    return values
