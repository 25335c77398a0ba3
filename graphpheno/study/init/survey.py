"""Which of a folder's tables holds the patients, and what the others add."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from graphpheno.errors import InputError
from graphpheno.loading.cells.casting import as_labels
from graphpheno.loading.mapping.folder import DATABASES, JSON, files_by_table
from graphpheno.loading.reading import DELIMITED, TABLES, read_table, suffix_of
from graphpheno.loading.reading.header import ID_LIKE
from graphpheno.loading.reading.workbook import WORKBOOKS, sheet_names
from graphpheno.loading.sources import Source
from graphpheno.study.init.roles import DIAGNOSIS, RESULTS, STAY, Keys, coded, counted, named

PERSON = "patient|person|subject|mrn|seqn|demog|^pat"
SAMPLE = 50_000  # rows
SIGNS = {"mimic": {"patients", "diagnoses_icd", "admissions"}, "omop": {"person", "condition_occurrence"}}


@dataclass(frozen=True, eq=False)
class Found:
    keys: Keys  # file, and sheet or encoding
    title: str
    cells: pd.DataFrame

    @property
    def id_columns(self) -> list[str]:
        return [name for name in self.cells if ID_LIKE.fullmatch(name)] or list(self.cells)[:1]

    def referring_to(self, ids: pd.Series) -> str | None:
        """The column that holds those ids. Any two columns of running numbers overlap, so then its name must agree."""
        known, persons = as_labels(ids), named(self.id_columns, PERSON)
        same = [name for name in self.cells if name.lower() == str(ids.name).lower()]
        by_name = (
            persons + same * (not persons)
            if str(ids.name).lower() == "id"
            else same or persons * (not named([str(ids.name)], STAY))
        )
        columns = by_name if known[:SAMPLE].str.isdigit().all() else by_name + self.id_columns
        return next((name for name in columns if as_labels(self.cells[name][:SAMPLE]).isin(known).mean() > 0.5), None)


def survey(folder: Path, encoding: str | None) -> tuple[dict[str, Keys], list[str]]:
    """The keys of each section, and the titles of the tables that none uses."""
    stated = {"encoding": encoding} if encoding else {}
    if source := _known_format(folder):
        return {"source": source | stated}, []
    tables, unread = _read_all(folder, stated)
    if not tables:
        raise InputError(f"{folder} holds no table that can be read. Its subfolders are not searched.")
    patients, id_column = max(
        ((table, name) for table in tables for name in table.id_columns),
        key=lambda each: _fit(each[0], each[1], tables),
    )
    ids, unused = patients.cells[id_column], unread
    persons = [
        name for name in named(patients.id_columns, PERSON) if not patients.cells[name].is_unique and name != id_column
    ]
    sections = {
        "patients": patients.keys
        | {"id": id_column, "person": persons[:1], "duplicates": [] if ids.is_unique else "merge"}
    }
    for table in sorted(
        tables, key=lambda table: (table is patients, not named([table.title], DIAGNOSIS), -len(table.cells))
    ):
        column, found = id_column if table is patients else table.referring_to(ids), dict[str, Keys]()
        if column:
            rest = table.cells.drop(columns=column)[:SAMPLE]
            found = coded(rest, table.title, table is patients and ids.is_unique)
            if not found and table is not patients and table.cells[column].is_unique and len(rest.columns):
                sections[f"links.{table.title}"] = table.keys | {"key": column, "on": id_column}
                continue
            found = found or ({} if table is patients else counted(rest, table.title))
        new = {kind: table.keys | {"patient": column} | keys for kind, keys in found.items() if kind not in sections}
        sections |= new
        unused += [table.title] * (not new and table is not patients)
    return sections, unused


def _known_format(folder: Path) -> Keys | None:
    if folder.suffix.lower() in DATABASES and folder.is_file():
        return {"format": "omop", "folder": folder}
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the one that holds your tables.")
    files = files_by_table(folder)
    formats = [name for name, signs in SIGNS.items() if signs <= files.keys()]
    if not formats and not _files(folder):
        formats = ["fhir"] * any("private" not in file.relative_to(folder).parts for file in files.get(JSON, ()))
        if not formats and len(databases := [file for file in folder.iterdir() if file.suffix in DATABASES]) == 1:
            return _known_format(databases[0])
    return {"format": formats[0], "folder": folder} if formats else None


def _files(folder: Path) -> list[Path]:
    files = (file for file in folder.iterdir() if file.is_file() and suffix_of(file) in TABLES)
    return sorted(file for file in files if not file.name.lower().startswith((".", "~$", "readme", "licen")))


def _read_all(folder: Path, stated: Keys) -> tuple[list[Found], list[str]]:
    tables, unread = [], list[str]()

    @contextmanager
    def or_left_out(title: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            warnings.warn(f"{error} It is left out.".replace("Set `encoding`", "Set --encoding"), stacklevel=2)
            unread.append(title)

    for file in _files(folder):
        title, suffix = file.name.partition(".")[0], suffix_of(file)
        ways: list[Keys] = []
        with or_left_out(title):
            is_text = suffix in (*DELIMITED, ".xpt")
            ways = (
                [{"sheet": sheet} for sheet in sheet_names(file)]
                if suffix in WORKBOOKS
                else [stated if is_text else {}]
            )
        for own in ways:
            with or_left_out(name := own["sheet"] if len(ways) > 1 else title):
                if len(cells := read_table(Source(file=file, **own), "patients", None).cells):
                    tables.append(Found({"file": file, **own}, name, cells))
    return tables, unread


def _fit(table: Found, column: str, tables: list[Found]) -> tuple[bool | int, ...]:
    """How well a column does as the patients' id."""
    ids = table.cells[column]
    referring = [name for other in tables if other is not table and (name := other.referring_to(ids))]
    by_name = sum(name.lower() == column.lower() != "id" for name in referring)
    is_titled = bool(named([table.title], PERSON)) and not named([table.title], f"{DIAGNOSIS}|{RESULTS}|drug|medic")
    has_owner = bool(named(set(table.id_columns) - {column}, PERSON))
    return ids.is_unique, is_titled, by_name, not has_owner, len(referring), table.cells.shape[1]
