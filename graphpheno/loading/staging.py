"""Read and check the whole input, and lay it out as nodes and relationships. Nothing is written yet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from graphpheno.fingerprint import fingerprint
from graphpheno.graph import schema
from graphpheno.graph.columns import Column
from graphpheno.graph.schema import KEY, Kind
from graphpheno.loading.audit import Audit
from graphpheno.loading.cells.typed import without_gap_marks
from graphpheno.loading.coded import code_columns, read_coded
from graphpheno.loading.hierarchy import hierarchy
from graphpheno.loading.linking import linked
from graphpheno.loading.mapping import mapped
from graphpheno.loading.measurements import read_measurements
from graphpheno.loading.nutrition import read_nutrition
from graphpheno.loading.patients import patient_nodes, read_patients, stored_columns
from graphpheno.loading.reading import read_table, suffix_of
from graphpheno.loading.reading.statistical import READERS
from graphpheno.loading.reading.table import TextTable
from graphpheno.loading.reading.workbook import WORKBOOKS
from graphpheno.loading.sources import Coded, Measurements, Nutrition, Patients, Source
from graphpheno.loading.tables import Tables
from graphpheno.progress import step

Events = Coded | Measurements | Nutrition
DETAILS = (
    "date",
    "stay",
    "age",
    "primary",
    "version",
    "name",
    "value",
    "unit",
    "columns",
    "day",
    "nutrient",
    "nutrients",
    "amount",
)


@dataclass(frozen=True)
class Part:
    """What one source table adds to the graph."""

    rows: int
    fingerprint: str
    tables: dict[Kind, pa.Table | pd.DataFrame]
    is_long: bool = False  # its nutrients or measures are named in its rows, and not by its columns


@dataclass(frozen=True)
class Staged:
    origin: Path | None  # of the patients; None for a DataFrame
    ids: pd.Index
    columns: list[Column]
    parts: dict[str, Part]
    audit: Audit
    emptied: set[str]  # the tables that a source was asked for, and has no rows of

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.parts.values())


def stage(tables: Tables, like: Sequence[Column] = ()) -> Staged:
    """`like` gives columns the types that they have in another dataset, which a few rows might not show."""
    with step("Reading the tables"):
        audit = Audit()
        sources = tables.tables | (mapped(tables.source, tables, audit) if tables.source else {})
        patients = sources["patients"]
        events = {kind: source for kind in schema.EVENTS if (source := sources.pop(kind))}
        frame, id_column, sharing = _patients(patients, events, like, audit)
        for name, link in tables.links.items():
            frame = linked(frame, id_column, name, link, like, audit)
        ids, columns, nodes = frame.index, stored_columns(frame), patient_nodes(frame, patients, id_column)
        parts = {"patients": Part(len(ids), fingerprint(nodes), {schema.PATIENT: nodes})}
        for kind in list(events):
            source = events.pop(kind)  # so that each table's text goes once it is read
            table = without_gap_marks(
                sharing.pop(kind) if kind in sharing else read_table(source, kind, source.patient)
            )
            parts[kind] = _part(source, table, ids, kind, audit)
            audit.trace(kind, table.origins)
    origin = tables.source.folder if tables.source and not tables.patients else patients.file
    emptied = schema.EVENTS.keys() - {*parts, *tables.source.skip} if tables.source else set()
    return Staged(origin.resolve() if isinstance(origin, Path) else None, ids, columns, parts, audit, emptied)


def _patients(
    source: Patients, events: dict[str, Events], like: Sequence[Column], audit: Audit
) -> tuple[pd.DataFrame, str, dict[str, TextTable]]:
    """The patients, the name of their id column, and the kinds of event that are in the same table."""
    table, sharing = read_table(source, "patients", source.id), dict[str, TextTable]()
    for kind, other in events.items():
        if _is_same_file(other, source):
            # Its keys may choose another sheet, or codes in place of labels.
            may_differ = isinstance(source.file, Path) and suffix_of(source.file) in (*WORKBOOKS, *READERS)
            own = read_table(other, kind, other.patient) if may_differ else replace(table, source=other)
            sharing |= {kind: own} if own.label == table.label else {}
    event_columns = [name for kind in sharing for name in _event_columns(events[kind], table)]
    return read_patients(source, table, event_columns, like, audit), str(table.column(source.id).name), sharing


def _is_same_file(one: Source, other: Source) -> bool:
    if isinstance(one.file, Path) and isinstance(other.file, Path):
        return one.file.resolve() == other.file.resolve()
    return one.file is other.file


def _event_columns(source: Events, table: TextTable) -> list[str]:
    """Its codes and names; and its other columns, such as dates, if they differ between the rows of a patient."""
    details = [*table.matching(getattr(source, key, None) or []) for key in DETAILS]
    ids = table.column(source.patient)
    varying = [] if ids.is_unique else [name for name in details if table.cells[name].groupby(ids).nunique().max() > 1]
    if isinstance(source, Coded):
        return code_columns(source, table) + table.matching(source.name or []) + varying
    return varying


def _part(source: Events, table: TextTable, ids: pd.Index, kind: str, audit: Audit) -> Part:
    if isinstance(source, Coded):
        return _coded_part(source, table, ids, kind, audit)
    if isinstance(source, Nutrition):
        return _nutrition_part(source, table, ids, audit)
    results = read_measurements(source, table, ids, audit)
    tables: dict[Kind, pa.Table | pd.DataFrame] = {schema.MEASURE: results.measures, schema.MEASURED: results.events}
    return Part(len(results.events), fingerprint(results.events), tables, not source.columns)


def _coded_part(source: Coded, table: TextTable, ids: pd.Index, kind: str, audit: Audit) -> Part:
    found = read_coded(source, table, ids, kind, audit)
    nodes, links, unlisted = hierarchy(found.codes, found.titles)
    audit.count(kind, "distinct codes", len(found.codes))
    audit.count(kind, "of them not in the edition, kept", unlisted)
    has, is_a = schema.CODED[kind]
    content = fingerprint(found.events, nodes.astype("str") if len(nodes) else None, links)
    return Part(len(found.events), content, {has.target: nodes, is_a: links, has: found.events})


def _nutrition_part(source: Nutrition, table: TextTable, ids: pd.Index, audit: Audit) -> Part:
    daily = read_nutrition(source, table, ids, audit)
    patients, first_rows = np.unique(daily.days["source"].cat.codes, return_index=True)
    observed = pa.ListArray.from_arrays(
        np.append(first_rows, len(daily.days)).astype(np.int32), daily.days["day"].to_numpy()
    )
    tables: dict[Kind, pa.Table | pd.DataFrame] = {
        schema.NUTRIENT: pd.DataFrame({KEY: daily.nutrients, "name": daily.nutrients}),
        schema.PATIENT: pa.table({KEY: pa.array(ids[patients]), "nutrition_days": observed}),
        schema.RECEIVED: daily.given,
    }
    return Part(
        len(daily.days), fingerprint(daily.days, daily.given, sorted(daily.nutrients)), tables, bool(source.nutrient)
    )
