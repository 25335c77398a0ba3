"""Read and check the whole input, and lay it out as nodes and relationships. Nothing is written yet."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from graphpheno.fingerprint import fingerprint
from graphpheno.graph import schema
from graphpheno.graph.columns import Column
from graphpheno.loading.audit import Audit
from graphpheno.loading.cells.typed import without_gap_marks
from graphpheno.loading.linking import linked
from graphpheno.loading.mapping import mapped
from graphpheno.loading.parts import Part, part_of
from graphpheno.loading.patients import patient_nodes, stored_columns
from graphpheno.loading.reading import read_table
from graphpheno.loading.sharing import patients_and_shared
from graphpheno.loading.tables import Tables
from graphpheno.progress import step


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
        frame, id_column, sharing = patients_and_shared(patients, events, like, audit)
        for name, link in tables.links.items():
            frame = linked(frame, id_column, name, link, like, audit)
        ids, columns, nodes = frame.index, stored_columns(frame), patient_nodes(frame, patients, id_column)
        parts = {"patients": Part(len(ids), fingerprint(nodes), {schema.PATIENT: nodes})}
        for kind in list(events):
            source = events.pop(kind)  # so that each table's text goes once it is read
            table = without_gap_marks(
                sharing.pop(kind) if kind in sharing else read_table(source, kind, source.patient)
            )
            parts[kind] = part_of(source, table, ids, kind, audit)
            audit.trace(kind, table.origins)
    origin = tables.source.folder if tables.source and not tables.patients else patients.file
    emptied = schema.EVENTS.keys() - {*parts, *tables.source.skip} if tables.source else set()
    return Staged(origin.resolve() if isinstance(origin, Path) else None, ids, columns, parts, audit, emptied)
