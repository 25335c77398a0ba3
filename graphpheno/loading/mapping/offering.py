"""Offer a mapping the tables that it names, as `source.NAME`: all text, trimmed, with each row's `origin`."""

import glob
import re
import warnings
from collections.abc import Collection
from pathlib import Path

import duckdb
import pandas as pd

from graphpheno.errors import InputError
from graphpheno.graph.duck import quoted_name, quoted_text
from graphpheno.loading.audit import Audit
from graphpheno.loading.codes import code_system
from graphpheno.loading.mapping.folder import DATABASES, JSON, check_once, files_by_table
from graphpheno.loading.reading import DELIMITED, PARQUET, limits, read_table, suffix_of
from graphpheno.loading.reading.any_format import explained
from graphpheno.loading.reading.delimited import read_header
from graphpheno.loading.sources import Source
from graphpheno.loading.tables import Database

ICD_CODES = "icd_codes"
Scan = tuple[str, str]  # what an origin calls it, and the SQL that reads it


def offer(database: duckdb.DuckDBPyConnection, source: Database, mapping: str, audit: Audit) -> list[str]:
    """Returns the paths that the tables are read from."""
    names = {name.strip('"').lower() for name in re.findall(r'(?i)\bsource\.(\w+|"[^"]+")', mapping)}
    database.execute("CREATE SCHEMA source")
    if ICD_CODES in mapping:
        database.register(ICD_CODES, _icd_codes())
    if source.folder.is_dir():
        present = files_by_table(source.folder)
        files = {name: own for name, own in present.items() if name in names}
        _point_out(names - files.keys(), present, used={*own for own in files.values()})
        scans = {name: _file_scans(database, source, name, own) for name, own in files.items()}
    elif source.folder.is_file() and source.folder.suffix.lower() in DATABASES:
        files, scans = {}, _database_scans(database, source.folder, names)
    else:
        raise InputError(f"{source.folder} is neither a folder nor a DuckDB file. Check `folder` in [source].")
    if absent := sorted(names - scans.keys()):
        audit.count("source", f"tables not found ({', '.join(absent)})", len(absent))
    for name, own in scans.items():
        selects = (scan[1] if name == JSON else _as_text(database, *scan) for scan in own)
        database.execute(f"CREATE VIEW source.{quoted_name(name)} AS {' UNION ALL BY NAME '.join(selects)}")
    return [path for own in files.values() for file in own for path in (str(file.resolve()), _pattern(file))]


def _point_out(absent: set[str], present: dict[str, list[Path]], used: set[Path]) -> None:
    for name in absent:
        for file in {*own for other, own in present.items() if other.startswith(name)} - used:
            warnings.warn(f"{file} is not read. If it is the table {name}, give it that name.", stacklevel=2)


def _file_scans(database: duckdb.DuckDBPyConnection, source: Database, name: str, files: list[Path]) -> list[Scan]:
    if name == JSON:
        paths = ", ".join(map(_path, files))
        options = f"format = 'auto', filename = 'origin', maximum_object_size = {limits.DOCUMENT}"
        return [(name, f"FROM read_json_objects([{paths}], {options})")]
    check_once(files)
    given = source.model_dump(include={"encoding"}, exclude_unset=True)
    scans = [(file.name, _scan(database, Source(file=file, **given))) for file in files]
    first, *others = ({*map(str.lower, database.sql(f"FROM {scan}").columns)} for _, scan in scans)
    for file, columns in zip(files[1:], others, strict=True):
        if columns != first:
            raise InputError(
                f"{files[0]} and {file} are parts of one table, but only one has {min(columns ^ first)!r}."
            )
    return scans


def _scan(database: duckdb.DuckDBPyConnection, source: Source) -> str:
    """DuckDB streams what it can, since a vocabulary has tens of millions of rows. It is left to guess nothing."""
    file, suffix = source.file, suffix_of(source.file)
    if suffix in PARQUET:
        return f"read_parquet({_path(file)}, hive_partitioning = false)"
    if suffix not in DELIMITED or source.encoding != "utf-8":
        database.register(name := f"file {file}", read_table(source, "source", None).cells)
        return quoted_name(name)
    with explained(source, "source"):
        separator, names, lines = read_header(source, None)
        # Athena's files have tabs, and quotation marks that enclose nothing.
        is_quoted = separator != "\t" or names != read_header(Source(file=file, quoted=False), None).names
    columns = ", ".join(f"{quoted_text(name.strip() or f'column_{at}')}: 'TEXT'" for at, name in enumerate(names, 1))
    quote = quoted_text('"' * is_quoted)
    return (
        f"read_csv({_path(file)}, auto_detect = false, columns = {{{columns}}}, skip = {lines}, header = false, "
        f"delim = {quoted_text(separator)}, quote = {quote}, escape = {quote}, hive_partitioning = false)"
    )


def _database_scans(database: duckdb.DuckDBPyConnection, file: Path, names: Collection[str]) -> dict[str, list[Scan]]:
    database.execute(f"ATTACH {quoted_text(str(file))} AS theirs (TYPE duckdb, READ_ONLY)")
    scans: dict[str, list[Scan]] = {}
    listing = (
        "SELECT table_schema, table_name FROM information_schema.tables WHERE table_catalog = 'theirs' ORDER BY ALL"
    )
    for schema, name in database.execute(listing).fetchall():
        if name.lower() in scans:
            raise InputError(f"{file} has both {scans[name.lower()][0][0]} and {schema}.{name}. Keep one of them.")
        if name.lower() in names:
            scans[name.lower()] = [(f"{schema}.{name}", f"theirs.{quoted_name(schema)}.{quoted_name(name)}")]
    return scans


def _as_text(database: duckdb.DuckDBPyConnection, label: str, scan: str) -> str:
    values = [f"{quoted_text(label + ' row ')} || row_number() OVER () AS origin"]
    for name in database.sql(f"FROM {scan}").columns:
        text = f"nullif(nullif(nullif(trim({quoted_name(name)}::TEXT), ''), 'NULL'), '\\N')"
        if name.lower().endswith("id"):  # a gap makes some programs write 12.0, which would then join nothing
            text = f"if({text} LIKE '%.0', {text}[:-3], {text})"
        values += [f"{text} AS {quoted_name(name)}"] * (name.lower() != "origin")
    return f"SELECT {', '.join(values)} FROM {scan}"


def _path(file: Path) -> str:
    return quoted_text(_pattern(file))


def _pattern(file: Path) -> str:
    """DuckDB takes every path for one."""
    return glob.escape(str(file.resolve()))


def _icd_codes() -> pd.DataFrame:
    """Every code of each edition, with its dot and without."""
    rows = [(name, code) for name in ("icd9cm", "icd10", "icd10cm") for code in code_system(name).codes()]
    dotted = pd.DataFrame(rows, columns=["system", "code"])
    return pd.concat([dotted, dotted.assign(code=dotted["code"].str.replace(".", ""))]).drop_duplicates()
