"""Tables of diagnoses or drugs, long or wide, as one row for each distinct event."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphpheno.errors import InputError
from graphpheno.graph.columns import plain_name
from graphpheno.graph.schema import key_of
from graphpheno.loading.audit import Audit
from graphpheno.loading.cells.casting import as_labels, by_spelling, cast, infer_kind, is_missing
from graphpheno.loading.code_cells import find_codes
from graphpheno.loading.codes import BY_NAME, code_system
from graphpheno.loading.dictionary import Entries
from graphpheno.loading.patients import known_patients
from graphpheno.loading.reading.limits import check_keys
from graphpheno.loading.reading.table import TextTable
from graphpheno.loading.sources import Coded, Diagnoses


@dataclass(frozen=True)
class CodedEvents:
    events: pd.DataFrame  # source, target and the relationship's properties
    codes: pd.DataFrame  # each key, with the name that the file gives it, if any
    titles: dict[str, str]  # by key, from the user's dictionary


def read_coded(source: Coded, table: TextTable, ids: pd.Index, kind: str, audit: Audit) -> CodedEvents:
    patients = known_patients(table, source.patient, ids, kind, audit)
    lines, columns = patients.index, code_columns(source, table)
    if not columns and not source.name:
        raise InputError(f"[{kind}] needs `code`, or `name` if the table has no codes.")
    entries = Entries.read(source.dictionary, code_system(source.system), kind) if source.dictionary else Entries()
    found = find_codes(source, table, lines, columns, kind, audit)
    if source.name:
        check_keys(names := table.column(source.name).loc[lines], table)
        found = _with_names(found, names, entries, kind, audit)
    audit.count(kind, "rows with no code", len(lines) - found["row"].nunique())

    rows = found["row"].to_numpy()
    events = pd.DataFrame(
        {"source": pd.Categorical.from_codes(patients.to_numpy()[rows], ids), "target": found["key"].array}
    )
    for name, values in _properties(source, table).items():
        events[name] = values.loc[lines].array.take(rows)
    identity = list(events.columns)
    if isinstance(source, Diagnoses) and source.primary:
        events["is_primary"] = _is_primary(found, columns, table.column(source.primary).loc[lines], table)
        events = events.sort_values("is_primary", ascending=False)  # a repeat is primary if any of them is
    events = events.drop_duplicates(identity).sort_values("source", kind="stable")
    audit.count(kind, "repeats merged", len(found) - len(events))
    audit.count(kind, "loaded", len(events))
    return CodedEvents(events, _distinct_codes(found), entries.titles)


def code_columns(source: Coded, table: TextTable) -> list[str]:
    """The columns that hold codes. A pattern such as `dx*` leaves out those that have another role."""
    roles = (source.patient, source.version, source.name, source.date, source.stay, getattr(source, "age", None))
    taken = {table.column(name).name for name in roles if name}
    return [name for name in table.matching(source.code) if name not in taken]


def _with_names(found: pd.DataFrame, names: pd.Series, entries: Entries, kind: str, audit: Audit) -> pd.DataFrame:
    """A row's name belongs to its code if it has just one, and stands in for the code if it has none."""
    names = names.mask(is_missing(names)).reset_index(drop=True)
    counts = np.bincount(found["row"], minlength=len(names))
    found["name"] = names.where(counts == 1).array.take(found["row"])
    uncoded = names[counts == 0].dropna()
    plain = by_spelling(uncoded, lambda distinct: distinct.map(plain_name))
    audit.count(kind, "names given their code by the dictionary", plain.isin(entries.keys).sum())
    audit.count(kind, "names with several codes in the dictionary, kept by name", plain.isin(entries.unclear).sum())
    keys = plain.map({name: entries.keys.get(name) or key_of(BY_NAME.name, name) for name in plain.unique()})
    by_name = pd.DataFrame({"place": 0, "key": keys, "row": uncoded.index, "column": 0, "name": uncoded})
    return pd.concat([found, by_name]).astype({"key": "category"})


def _properties(source: Coded, table: TextTable) -> dict[str, pd.Series]:
    properties = {}
    if source.date:
        properties["date"] = cast(table.column(source.date), "date", table)
    if source.stay:
        stays = table.column(source.stay)
        properties["stay"] = as_labels(stays).mask(is_missing(stays))
    if isinstance(source, Diagnoses) and source.age:
        properties["age"] = cast(table.column(source.age), "number", table).astype("float64")
    return properties


def _is_primary(found: pd.DataFrame, columns: list[str], primary: pd.Series, table: TextTable) -> np.ndarray:
    """`primary` is the column that holds the primary code, or a flag, or a position that is 1 for it."""
    if primary.name in columns:
        return ((found["column"] == columns.index(str(primary.name))) & (found["place"] == 0)).to_numpy()
    values = cast(primary, "number" if infer_kind(primary) == "number" else "flag", table)
    return (values == 1).fillna(False).to_numpy(bool)[found["row"]]


def _distinct_codes(found: pd.DataFrame) -> pd.DataFrame:
    """Each key with the commonest name that the file gives it."""
    codes = pd.DataFrame({"key": found["key"].cat.categories.astype("str")})
    if "name" not in found:
        return codes.assign(name="")
    counts = found[["key", "name"]].dropna().astype("str").value_counts().sort_index()
    best = counts.sort_values(ascending=False, kind="stable").reset_index().drop_duplicates("key")
    return codes.merge(best[["key", "name"]], how="left")
