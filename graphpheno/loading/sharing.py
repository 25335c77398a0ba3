"""A file that holds both the patients and their events is read once, and its columns are shared out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from graphpheno.graph.columns import Column
from graphpheno.loading.audit import Audit
from graphpheno.loading.coded import code_columns
from graphpheno.loading.patients import read_patients
from graphpheno.loading.reading import read_table, suffix_of
from graphpheno.loading.reading.statistical import READERS
from graphpheno.loading.reading.table import TextTable
from graphpheno.loading.reading.workbook import WORKBOOKS
from graphpheno.loading.sources import Coded, Events, Patients, Source

NOT_DETAILS = {"patient", "code", "system", "dictionary", *Source.model_fields}  # the other keys name columns


def patients_and_shared(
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
    details = [*table.matching(value or []) for key, value in source if key not in NOT_DETAILS]
    ids = table.column(source.patient)
    varying = [] if ids.is_unique else [name for name in details if table.cells[name].groupby(ids).nunique().max() > 1]
    if isinstance(source, Coded):
        return code_columns(source, table) + table.matching(source.name or []) + varying
    return varying
