"""Run a mapping, in a database that keeps nothing and can reach only the source's files."""

from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa

from graphpheno.errors import InputError, suggest
from graphpheno.files import shipped
from graphpheno.graph.duck import OFFLINE, quoted_name
from graphpheno.loading.audit import Audit
from graphpheno.loading.mapping.offering import offer
from graphpheno.loading.tables import Database

FORMATS = {file.stem: file for file in sorted(shipped("loaders").glob("*.sql"))}
ADVICE = ("Possible", "Try ", "Candidate", "Did you mean", "LINE ", "Original Line", "The ")  # DuckDB's, and not ours


def run_mapping(source: Database, wanted: Collection[str], audit: Audit) -> dict[str, pd.DataFrame]:
    """Those of the wanted tables that it makes, as text."""
    mapping = _file_of(source).read_text(encoding="utf-8-sig")
    try:
        with duckdb.connect(config=OFFLINE) as database:
            database.execute("SET allowed_paths = ?", [offer(database, source, mapping, audit)])
            database.execute("SET enable_external_access = false; SET lock_configuration = true")
            for statement in database.extract_statements(mapping):
                if statement.type != duckdb.StatementType.CREATE:
                    raise InputError(f"{source.format} may only CREATE views, tables and macros.")
                database.execute(statement)
            listing = "SELECT lower(name) FROM (SHOW TABLES)"
            made = {name for [name] in database.execute(listing).fetchall()}
            for name in {*wanted} - made:
                for near in get_close_matches(name, made - {*wanted}, cutoff=0.85):
                    raise InputError(f"{source.format} makes {near!r}, and no {name!r}. Rename it.")
            return {name: _fetched(database, name) for name in wanted if name in made}
    except duckdb.Error as error:
        raise InputError(f"{source.folder} cannot be read as {source.format}. {_reason(error)}") from error


def _file_of(source: Database) -> Path:
    if source.is_own and not Path(source.format).is_file():
        raise InputError(f"There is no mapping {source.format}. Check `format` in [source].")
    if not source.is_own and str(source.format).lower() not in FORMATS:
        raise InputError(
            f"There is no format {str(source.format)!r}. {suggest(str(source.format), FORMATS)} "
            "A mapping of your own ends in .sql."
        )
    return FORMATS.get(str(source.format).lower(), Path(source.format))


def _fetched(database: duckdb.DuckDBPyConnection, name: str) -> pd.DataFrame:
    rows: pa.Table = database.sql(f"SELECT COLUMNS(*)::TEXT FROM main.{quoted_name(name)}").to_arrow_table()
    return rows.to_pandas().rename(columns=str.lower)


def _reason(error: duckdb.Error) -> str:
    lines = [line.strip() for line in str(error).splitlines()]
    said = [line for line in lines if line and not line.startswith((*ADVICE, "*", "^")) and " = " not in line]
    file = [line.replace("file = ", "in ") for line in lines if line.startswith("file = ")]
    text = " ".join([*said[:3], *file]).split(" Error: ", 1)[-1][:400]
    return f"{text} Set `encoding` in [source]." if "utf-8" in text.lower() or "unicode" in text.lower() else text
