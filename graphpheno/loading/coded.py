"""Tables of diagnoses or drugs, long or wide, as one row for each distinct event."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphpheno.errors import InputError
from graphpheno.graph.schema import key_of
from graphpheno.loading.audit import Audit
from graphpheno.loading.casting import MISSING_WORDS, as_labels, cast, infer_kind, is_missing
from graphpheno.loading.codes import BY_NAME, CodeSystem, code_system
from graphpheno.loading.patients import known_patients
from graphpheno.loading.sources import Coded, Diagnoses
from graphpheno.loading.table import TextTable

NO_CODE = MISSING_WORDS | {"none", "-"}


@dataclass(frozen=True)
class CodedEvents:
    events: pd.DataFrame  # source, target and the relationship's properties
    codes: pd.DataFrame  # each key, with the name that the file gives it, if any


def read_coded(source: Coded, table: TextTable, ids: pd.Index, kind: str, audit: Audit) -> CodedEvents:
    patients = known_patients(table, source.patient, ids, kind, audit)
    cells = table.cells.loc[patients.index]
    columns = code_columns(source, table)
    if not columns and not source.name:
        raise InputError(f"[{kind}] needs `code`, or `name` if the table has no codes.")
    found = _find_codes(cells, columns, code_system(source.system), table, kind, audit)
    found["name"] = None
    if source.name:
        found = _with_names(found, cells[table.column(source.name).name])
    audit.count(kind, "rows with no code", len(cells) - found["row"].nunique())

    rows = found["row"].to_numpy()
    events = pd.DataFrame(
        {"source": pd.Categorical.from_codes(patients.to_numpy()[rows], ids), "target": found["key"].array}
    )
    for name, values in _properties(source, table).items():
        events[name] = values.loc[patients.index].array.take(rows)
    identity = list(events.columns)
    if isinstance(source, Diagnoses) and source.primary:
        events["is_primary"] = _is_primary(found, columns, cells[table.column(source.primary).name], table)
        events = events.sort_values("is_primary", ascending=False)  # a repeat is primary if any of them is
    events = events.drop_duplicates(identity).sort_values("source", kind="stable")
    audit.count(kind, "repeats merged", len(found) - len(events))
    audit.count(kind, "loaded", len(events))
    return CodedEvents(events, _distinct_codes(found))


def code_columns(source: Coded, table: TextTable) -> list[str]:
    """The columns that hold codes. A pattern such as `dx*` leaves out those that have another role."""
    roles = (source.patient, source.name, source.date, source.stay, getattr(source, "age", None))
    taken = {table.column(name).name for name in roles if name}
    return [name for name in table.matching(source.code) if name not in taken]


def _find_codes(
    cells: pd.DataFrame, columns: list[str], system: CodeSystem, table: TextTable, kind: str, audit: Audit
) -> pd.DataFrame:
    """A row for each code: its `row` and `column` as positions, its `place` in the cell, and its node's `key`."""
    stacked = pd.concat([pd.Series(dtype="str"), *(cells[name] for name in columns)])
    spelling_of, spellings = stacked.factorize()

    def first_cell(spelling: int) -> pd.Series:
        at = int(np.argmax(spelling_of == spelling))
        return stacked.iloc[[at]].rename(columns[at // len(cells)])

    readings = []
    for spelling, text in enumerate(spellings.tolist()):
        parts = [part for part in system.split(text) if part.lower() not in NO_CODE]
        try:
            codes = [system.normalise(part) for part in parts]
        except InputError as error:
            table.refuse(first_cell(spelling), str(error))
        readings += [(spelling, place, code and key_of(system.name, code)) for place, code in enumerate(codes)]
    read = pd.DataFrame(readings, columns=["spelling", "place", "key"]).astype({"spelling": int, "key": "category"})
    found = pd.DataFrame({"spelling": spelling_of, "cell": np.arange(len(stacked))}).merge(read)
    malformed = found[found["key"].isna()]
    if len(malformed) > len(found) / 2:
        problem = f"and most other codes are not {system.name} codes. Check `code` and `system` in [{kind}]."
        table.refuse(first_cell(malformed["spelling"].iloc[0]), problem)
    audit.put_aside(kind, stacked.iloc[malformed["cell"]], f"not an {system.name} code")
    found = found[found["key"].notna()]
    column, row = np.divmod(found["cell"], max(len(cells), 1))
    return found[["place", "key"]].assign(row=row, column=column)


def _with_names(found: pd.DataFrame, names: pd.Series) -> pd.DataFrame:
    """A row's name belongs to its code if it has just one, and stands in for the code if it has none."""
    names = names.mask(is_missing(names)).reset_index(drop=True)
    found["name"] = names.where(np.bincount(found["row"], minlength=len(names)) == 1).array.take(found["row"])
    uncoded = names.drop(found["row"]).dropna()
    keys = uncoded.map({name: key_of(BY_NAME.name, name.lower()) for name in uncoded.unique()})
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
    named = found[["key", "name"]].dropna().astype("str").value_counts().sort_index()
    best = named.sort_values(ascending=False, kind="stable").reset_index().drop_duplicates("key")
    return pd.DataFrame({"key": found["key"].cat.categories.astype("str")}).merge(best[["key", "name"]], how="left")
