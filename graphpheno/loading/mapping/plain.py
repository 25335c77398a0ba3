"""What a mapping makes, as the sources that a study file could have named. docs/sources.md describes the tables."""

from typing import Any

import pandas as pd

from graphpheno.errors import InputError, suggest
from graphpheno.loading.audit import Audit
from graphpheno.loading.mapping.running import run_mapping
from graphpheno.loading.mapping.timeline import with_timeline
from graphpheno.loading.sources import Diagnoses, Dictionary, Drugs, Mapped, Measurements, Nutrition, Patients, Source
from graphpheno.loading.tables import Database, Tables

CODED = {"patient": "patient", "code": "code", "system": "version", "name": "name", "date": "date", "stay": "stay"}
EVENTS: dict[str, tuple[type[Source], dict[str, str]]] = {  # each column with the key that names it
    "diagnoses": (Diagnoses, CODED | {"is_primary": "primary", "age": "age"}),
    "drugs": (Drugs, CODED),
    "measurements": (Measurements, {name: name for name in ("patient", "name", "value", "unit", "date")}),
    "nutrition": (Nutrition, {name: name for name in ("patient", "day", "date", "nutrient", "amount")}),
}
ORIGIN, SET_ASIDE, TITLES = "origin", "set_aside", "drug_titles"


def mapped(database: Database, tables: Tables, audit: Audit) -> dict[str, Any]:
    """Those that `tables` neither gives nor skips, and of which the source has rows."""
    wanted = [kind for kind in ("patients", *EVENTS) if not getattr(tables, kind) and kind not in database.skip]
    more = ["contacts"] * ("patients" in wanted) + [TITLES] * ("drugs" in wanted and not database.dictionary)
    made = {
        kind: _kept(rows, f"The {kind} of {database.folder}", kind, audit)
        for kind, rows in run_mapping(database, wanted + more, audit).items()
        if len(rows)
    }
    shared: dict[str, Any] = {"date_format": database.date_format}
    sources: dict[str, Source] = {}
    if "patients" in wanted:
        if "patients" not in made:
            raise InputError(f"{database.format} finds no patients in {database.folder}. Check [source].")
        made = with_timeline(made, database.date_format)
        counts = list(made["patients"].rows.columns.intersection(["birth_year", "age", "follow_up_days"]))
        texts = [name for name in made["patients"].rows if name.endswith("_id")]
        sources["patients"] = Patients(
            file=made["patients"],
            id="id",
            duplicates="drop",
            time_zero=database.time_zero,
            categories=texts,
            numbers=counts,
            **shared,
        )
    for kind in made.keys() & EVENTS.keys():
        make, roles = EVENTS[kind]
        for column in made[kind].rows.columns.difference(list(roles)):
            raise InputError(f"{database.format}: {kind} cannot have a column {column!r}. {suggest(column, roles)}")
        given: dict[str, Any] = {roles[column]: column for column in made[kind].rows}
        if kind == "drugs":
            titles = Dictionary(file=made[TITLES], code="code", name="name") if TITLES in made else None
            given["dictionary"] = database.dictionary or titles
        try:
            sources[kind] = make(file=made[kind], **given, **shared)
        except InputError as error:
            raise InputError(f"{database.format}: {kind} lacks a column. {error}") from error
    return sources


def _kept(rows: pd.DataFrame, label: str, kind: str, audit: Audit) -> Mapped:
    """Without the rows for which the mapping gives a reason to set them aside."""
    origins = rows.pop(ORIGIN) if ORIGIN in rows else None
    if SET_ASIDE in rows:
        reasons = rows.pop(SET_ASIDE)
        if reasons.eq("false").any():
            raise InputError(
                f"{label}: `{SET_ASIDE}` holds a reason, or NULL for a row to load, and not true or false."
            )
        audit.count(kind, "rows", reasons.count())
        for reason, own in rows.iloc[:, 0].groupby(reasons):
            audit.put_aside(kind, own.set_axis(own.index + 1 if origins is None else origins[own.index]), str(reason))
        rows = rows[reasons.isna()]
    return Mapped(label, rows, None if origins is None else origins[rows.index].set_axis(range(1, len(rows) + 1)))
