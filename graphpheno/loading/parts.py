"""What each table of events adds to the graph."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from graphpheno.fingerprint import fingerprint
from graphpheno.graph import schema
from graphpheno.graph.schema import KEY, Kind
from graphpheno.loading.audit import Audit
from graphpheno.loading.coded import read_coded
from graphpheno.loading.hierarchy import hierarchy
from graphpheno.loading.measurements import read_measurements
from graphpheno.loading.nutrition import read_nutrition
from graphpheno.loading.reading.table import TextTable
from graphpheno.loading.sources import Coded, Events, Nutrition


@dataclass(frozen=True)
class Part:
    """What one source table adds to the graph."""

    rows: int
    fingerprint: str
    tables: dict[Kind, pa.Table | pd.DataFrame]
    is_long: bool = False  # its nutrients or measures are named in its rows, and not by its columns


def part_of(source: Events, table: TextTable, ids: pd.Index, kind: str, audit: Audit) -> Part:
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
