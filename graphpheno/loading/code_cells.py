"""From cells that hold codes, in any spelling and system, to the keys of their nodes."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from graphpheno.errors import InputError
from graphpheno.graph.schema import key_of
from graphpheno.loading.audit import Audit
from graphpheno.loading.cells.casting import MISSING_WORDS, as_labels, by_spelling, is_missing
from graphpheno.loading.codes import AUSTRALIAN, GENERATION, CodeSystem, code_system, system_of_version
from graphpheno.loading.reading.limits import check_keys
from graphpheno.loading.reading.table import TextTable
from graphpheno.loading.sources import Coded

NO_CODE = MISSING_WORDS | {"none", "-"}
NO_SLIP = 5  # so many distinct codes of the other ICD are not typing errors


class Reading(NamedTuple):
    spelling: int
    place: int  # in the cell
    system: CodeSystem
    text: str
    code: str | None  # None if it is malformed


def find_codes(
    source: Coded, table: TextTable, lines: pd.Index, columns: list[str], kind: str, audit: Audit
) -> pd.DataFrame:
    """A row for each code on `lines`: its `row` and `column` as positions, its `place` in the cell, and its `key`."""
    cells, spellings = _filled_cells(source, table, lines, columns)

    def shown(some: pd.DataFrame) -> pd.Series:
        """As `refuse` and the audit want them."""
        text = spellings["text"].array.take(some["spelling"].to_numpy())
        return pd.Series(text, lines[some["row"]], name=columns[some["column"].iloc[0]] if len(some) else None)

    readings: list[Reading] = []
    for spelling, (text, name) in enumerate(spellings.itertuples(index=False)):
        try:
            readings += _read(spelling, text, name)
        except InputError as error:
            table.refuse(shown(cells[cells["spelling"] == spelling]), str(error))
    strays = list(filter(_is_of_other_icd, readings))
    if len({each.text for each in strays}) >= NO_SLIP:
        problem = f"and other codes here are not {strays[0].system.name} codes, but of the other ICD. In [{kind}], "
        table.refuse(
            shown(cells[cells["spelling"] == strays[0].spelling]), problem + "set `system` or, for both, `version`."
        )
    _check_zeros(readings, table, columns)

    read = pd.DataFrame(readings, columns=Reading._fields)[["spelling", "place"]].astype("int32")
    found = cells.merge(read.assign(key=pd.Categorical(_keys(readings, kind, audit))))
    malformed = found[found["key"].isna()]
    systems = spellings["system"].array.take(malformed["spelling"].to_numpy())
    if len(malformed) > len(found) / 2:
        problem = f"and most other codes are not {systems[0]} codes. Check `code` and `system` in [{kind}]."
        table.refuse(shown(malformed), problem)
    for system, own in malformed.groupby(systems):
        audit.put_aside(kind, shown(own), f"not an {system} code")
    return found.drop(columns="spelling").dropna(subset="key")


def _filled_cells(
    source: Coded, table: TextTable, lines: pd.Index, columns: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The row, column and spelling of each; and each spelling's text and system."""
    filled = [table.cells[name].loc[lines].reset_index(drop=True).loc[lambda text: text != ""] for name in columns]
    for name in columns:
        check_keys(table.cells[name], table)
    stacked = pd.concat([pd.Series(index=pd.Index([], "int64"), dtype="str"), *filled])
    text_of, texts = stacked.factorize()
    system_of, systems = _systems(source, table, lines).factorize()
    spelling_of, pairs = pd.factorize(text_of * len(systems) + system_of[stacked.index])
    column = np.repeat(np.arange(len(columns), dtype="int32"), list(map(len, filled)))
    return (
        pd.DataFrame({"row": stacked.index.astype("int32"), "column": column, "spelling": spelling_of.astype("int32")}),
        pd.DataFrame({"text": texts[pairs // len(systems)], "system": systems[pairs % len(systems)]}),
    )


def _systems(source: Coded, table: TextTable, lines: pd.Index) -> pd.Series:
    """The name of each line's system; empty where the line does not say."""
    if not source.version:
        return pd.Series(code_system(source.system).name, lines, "str")

    def named(versions: pd.Series) -> pd.Series:
        stated = as_labels(versions[~is_missing(versions)])
        names = stated.map(lambda version: system_of_version(version, source.system))
        if names.isna().any():
            table.refuse(stated[names.isna()], "names no code system. Write 9, 10, or a system such as icd10cm.")
        return names.astype("str")

    return by_spelling(table.column(source.version).loc[lines], named).fillna("")


def _read(spelling: int, text: str, name: str) -> list[Reading]:
    system = code_system(name)
    parts = [part for part in system.split(text) if part.lower() not in NO_CODE]
    if parts and not name:
        raise InputError("has nothing in the column that `version` names, so its system is not known.")
    return [Reading(spelling, place, system, part, system.normalise(part)) for place, part in enumerate(parts)]


def _is_of_other_icd(reading: Reading) -> bool:
    """Where both are in a column with no `version`, V30 and E849 would pass for codes of the wrong one."""
    if reading.code or reading.system.name not in GENERATION or len(reading.text) < 3:
        return False
    other = code_system("icd10" if GENERATION[reading.system.name] == 9 else "icd9cm")
    return bool((code := other.normalise(reading.text)) and other.lists(code[:3]))


def _check_zeros(readings: list[Reading], table: TextTable, columns: list[str]) -> None:
    if table.numeric.empty:  # as in any text file
        return
    doubtful = {each.text for each in readings if each.system.may_have_lost_zeros(each.text)}
    for numbers in map(table.stored_as_numbers, columns if doubtful else ()):
        if (is_doubtful := numbers.isin(doubtful)).any():
            table.refuse(
                numbers[is_doubtful],
                "is stored as a number, and with a zero at either end would be another ICD-9 code. "
                "Export the column again, as text.",
            )


def _keys(readings: list[Reading], kind: str, audit: Audit) -> list[str | None]:
    """Australia gives U78 to U88 other meanings than WHO does. One code that only it has shows whose they are."""
    unclear = {each.code for each in readings if each.system.name == "icd10" and AUSTRALIAN.owns(each.code or "")}
    moved = set() if all(code_system("icd10").lists(str(code)) for code in unclear) else unclear
    audit.count(kind, "distinct codes from U78 to U88, taken as ICD-10-AM's", len(moved))
    return [
        each.code and key_of((AUSTRALIAN if each.code in moved else each.system).name, each.code) for each in readings
    ]
