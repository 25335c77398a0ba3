"""The columns of a table about patients, each with its type."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from graphpheno.graph.columns import Column, plain_name
from graphpheno.loading.audit import Audit
from graphpheno.loading.cells.casting import Kind, as_labels, cast, infer_kind, is_missing
from graphpheno.loading.cells.numbers import BOUND
from graphpheno.loading.reading.table import TextTable
from graphpheno.loading.sources import Keyed


def without_gap_marks(table: TextTable) -> TextTable:
    """The cells that the user lists under `missing` become empty."""
    cells = table.cells.copy(deep=False)
    for name, values in table.source.missing.items():
        column = table.column(name)
        words = as_labels(pd.Series(list(map(str, values)), dtype="str")).str.lower()
        cells[column.name] = column.mask(as_labels(column).str.lower().isin(words), "")
    return replace(table, cells=cells)


def stated_kinds(source: Keyed, table: TextTable, like: Sequence[Column]) -> dict[object, Kind]:
    """The types that are not left to inference. A column that is in `like` has the type that it has there."""
    earlier = {plain_name(column.name): "number" if column.type == "whole" else column.type for column in like}
    stated: dict[object, Any] = {name: earlier[plain_name(name)] for name in table.cells if plain_name(name) in earlier}
    if isinstance(source.file, pd.DataFrame):
        stated = dict.fromkeys(source.file.select_dtypes("category"), "category") | stated
    stated |= dict.fromkeys(table.matching(source.categories), "category")
    return stated | dict.fromkeys(table.matching(source.numbers), "number")


def typed_columns(
    table: TextTable, names: Iterable[str], stated: dict[object, Kind], section: str, audit: Audit
) -> pd.DataFrame:
    """Indexed by line."""
    kinds = {name: stated.get(name) or infer_kind(table.cells[name]) for name in names}
    spellings = {name: table.cells[name].drop_duplicates() for name, kind in kinds.items() if kind != "category"}
    missing = {"", *(mark for own in spellings.values() for mark in own[is_missing(own)])}  # how this file marks a gap
    columns = {
        name: narrowed(cast(table.cells[name], kind, table, missing), name not in stated)
        for name, kind in kinds.items()
    }
    for name, own in spellings.items():
        if own.str.contains(BOUND).any():
            bounds = table.cells[name].str.contains(BOUND).sum()
            audit.count(section, f"bounds such as <5 in {name}, read as the bound", bounds)
    return pd.DataFrame(columns, index=table.cells.index, copy=False)


def narrowed(values: pd.Series, may_be_flag: bool) -> pd.Series:
    """3.0 is the same as 3, and 1.0 as 1: a gap makes some programs write whole numbers so."""
    if values.dtype.kind == "f" and (filled := values.dropna()).mod(1).eq(0).all() and filled.abs().max() < 2**53:
        return values.astype("boolean" if may_be_flag and filled.isin((0, 1)).all() else "Int64")
    return values
