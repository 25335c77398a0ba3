"""Read and check the whole input, and lay it out as nodes and relationships. Nothing is written yet."""

from collections.abc import Mapping, Sequence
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
from graphpheno.loading.coded import code_columns, read_coded
from graphpheno.loading.hierarchy import hierarchy
from graphpheno.loading.linking import linked
from graphpheno.loading.nutrition import read_nutrition
from graphpheno.loading.patients import patient_nodes, read_patients, stored_columns
from graphpheno.loading.reading import read_table
from graphpheno.loading.sources import Coded, Diagnoses, Drugs, Link, Nutrition, Patients, Source
from graphpheno.loading.table import TextTable
from graphpheno.progress import step


@dataclass(frozen=True)
class Part:
    """What one source table adds to the graph."""

    rows: int
    fingerprint: str
    tables: dict[Kind, pa.Table | pd.DataFrame]


@dataclass(frozen=True)
class Staged:
    origin: Path | None  # of the patients; None for a DataFrame
    ids: pd.Index
    columns: list[Column]
    parts: dict[str, Part]
    audit: Audit

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.parts.values())


def stage(
    patients: Patients,
    diagnoses: Diagnoses | None = None,
    drugs: Drugs | None = None,
    nutrition: Nutrition | None = None,
    links: Mapping[str, Link] | None = None,
    like: Sequence[Column] = (),
) -> Staged:
    """`like` gives columns the types that they have in another dataset, which a few rows might not show."""
    with step("Reading the tables"):
        audit, first = Audit(), read_table(patients, "patients", patients.id)

        def table_of(source: Coded | Nutrition, kind: str) -> TextTable:
            if _is_same_file(source, patients):
                return replace(first, source=source)
            return read_table(source, kind, source.patient)

        coded = {kind: source for kind, source in (("diagnoses", diagnoses), ("drugs", drugs)) if source}
        shared = [source for source in coded.values() if _is_same_file(source, patients)]
        event_columns = [name for source in shared for name in _event_columns(source, first)]
        frame, id_column = read_patients(patients, first, event_columns, like, audit), first.column(patients.id).name
        for name, link in (links or {}).items():
            frame = linked(frame, str(id_column), name, link, like, audit)
        ids, columns, nodes = frame.index, stored_columns(frame), patient_nodes(frame, patients, str(id_column))
        parts = {"patients": Part(len(ids), fingerprint(nodes), {schema.PATIENT: nodes})}
        for kind, source in coded.items():
            parts[kind] = _coded_part(source, table_of(source, kind), ids, kind, audit)
        if nutrition:
            parts["nutrition"] = _nutrition_part(nutrition, table_of(nutrition, "nutrition"), ids, audit)
    return Staged(patients.file.resolve() if isinstance(patients.file, Path) else None, ids, columns, parts, audit)


def _is_same_file(one: Source, other: Source) -> bool:
    if isinstance(one.file, Path) and isinstance(other.file, Path):
        return one.file.resolve() == other.file.resolve()
    return one.file is other.file


def _event_columns(source: Coded, table: TextTable) -> list[str]:
    """Its codes and names; and its dates and the like, if they differ between the rows of a patient."""
    details = table.matching(
        [name for key in ("date", "stay", "age", "primary") if (name := getattr(source, key, None))]
    )
    ids = table.column(source.patient)
    varying = [] if ids.is_unique else [name for name in details if table.cells[name].groupby(ids).nunique().max() > 1]
    return code_columns(source, table) + table.matching(source.name or []) + varying


def _coded_part(source: Coded, table: TextTable, ids: pd.Index, kind: str, audit: Audit) -> Part:
    found = read_coded(source, table, ids, kind, audit)
    nodes, links, unlisted = hierarchy(found.codes)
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
    return Part(len(daily.days), fingerprint(daily.days, daily.given, sorted(daily.nutrients)), tables)
