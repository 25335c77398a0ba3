"""The embedded store: one DuckDB file, with a table for each kind of node and relationship."""

import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, cached_property
from pathlib import Path

import duckdb
import pyarrow as pa
from filelock import FileLock

from graphpheno.drafts import drafting
from graphpheno.errors import GraphError
from graphpheno.graph.duck import OFFLINE, quoted_name, quoted_text
from graphpheno.graph.schema import KEY, Kind, Node, Relationship, touching
from graphpheno.graph.store import Where, as_lists
lazy from graphpheno.graph.bolt import Bolt
lazy from graphpheno.graph.local.mirror import Mirror

PREFIX = "graphpheno_"  # keeps our tables apart from any that the file's owner has
DRAFT = f"{PREFIX}draft"
LOCK_WAIT_SECONDS = 10
IN_USE = ("set lock", "file handle conflict")  # by another process, or by another thread
MIRROR_SUFFIX = ".neo4j"


class EmbeddedStore:
    """Holds the file only while it reads or writes, so that a notebook does not lock the command line out."""

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().resolve()
        self._log = self.path.with_name(f"{self.path.name}.wal")
        self.location = str(path)
        self._connection: duckdb.DuckDBPyConnection | None = None

    def read(self, kind: Kind, columns: pa.Schema, where: Where) -> pa.Table:
        if not self._connection and not self.path.exists():
            return columns.empty_table()
        with self._connected(read_only=True) as database:
            stored = _stored_columns(database, kind)
            if not stored or not stored.keys() >= where.keys():
                return columns.empty_table()
            chosen = ", ".join(quoted_name(name) if name in stored else "NULL" for name in columns.names)
            rows = database.sql(
                f"SELECT {chosen} FROM {_selection(kind, where)}", params=list(as_lists(where).values())
            )
            return rows.to_arrow_table().rename_columns(columns.names).cast(columns)

    def upsert(self, kind: Node, table: pa.Table) -> None:
        changes = ", ".join(f"{name} = incoming.{name}" for name in map(quoted_name, table.column_names))
        with self._receiving(kind, table) as database:
            database.execute(
                f"MERGE INTO {_table(kind)} USING incoming USING ({KEY}) "
                f"WHEN MATCHED THEN UPDATE SET {changes} WHEN NOT MATCHED THEN INSERT BY NAME"
            )

    def add(self, kind: Relationship, table: pa.Table) -> None:
        with self._receiving(kind, table) as database:
            database.execute(f"INSERT INTO {_table(kind)} BY NAME FROM incoming")

    def delete(self, kind: Kind, where: Where) -> None:
        with self._connected(read_only=False) as database:
            if not _stored_columns(database, kind):
                return
            selection, values = _selection(kind, where), list(as_lists(where).values())
            for link, end in touching(kind) if isinstance(kind, Node) else []:
                if _stored_columns(database, link):
                    ends = f"SELECT {KEY} FROM {selection}"
                    database.execute(f"DELETE FROM {_table(link)} WHERE {end} IN ({ends})", values)
            database.execute(f"DELETE FROM {selection}" if where else f"DROP TABLE {_table(kind)}", values)

    def foreign(self, kind: Kind, where: Where) -> None:
        """Cypher cannot write to an embedded graph, so there is none."""

    def lock(self) -> AbstractContextManager[object]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(self.path.with_name(f".{self.path.name}.lock"))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._connection:
            yield
            return
        if not self.path.exists():
            with self._explained(), duckdb.connect(config=OFFLINE) as database, self._new_file(database):
                pass
        with self._connected(read_only=False) as database:
            # DuckDB would make its log, which a kill leaves behind, readable by anyone.
            self._log.touch(self.path.stat().st_mode & 0o777)
            database.begin()
            yield
            if self.path.with_name(self.path.name + MIRROR_SUFFIX).exists():
                self._mirror.discard()  # it may hold patients who are gone now
            database.commit()  # closing without it rolls back

    def scrub(self) -> None:
        """DuckDB leaves deleted rows in the file, so what remains goes into a new one."""
        with self._connected(read_only=False) as database:
            database.execute("CHECKPOINT")  # or the old file's log would be replayed into the new one
            [[own]] = database.execute("SELECT current_database()").fetchall()
            with self._new_file(database) as draft:
                database.execute(f"COPY FROM DATABASE {quoted_name(own)} TO {DRAFT}")
                shutil.copymode(self.path, draft)

    @contextmanager
    def _new_file(self, database: duckdb.DuckDBPyConnection) -> Iterator[Path]:
        """Attach an empty file, which then takes the graph's place. One that is half made would never open."""
        with drafting() as drafts:
            drafts.remove(self._log)  # that of a file which was deleted
            draft = drafts.draft(self.path)
            database.execute(f"ATTACH {quoted_text(str(draft))} AS {DRAFT} (TYPE duckdb)")
            draft.chmod(0o600)
            yield draft
            database.execute(f"CHECKPOINT {DRAFT}; DETACH {DRAFT}")

    def bolt(self, write: bool) -> Bolt:
        return self._mirror.bolt(write)

    def close(self) -> None:
        if mirror := self.__dict__.pop("_mirror", None):
            mirror.close()

    @cached_property
    def _mirror(self) -> Mirror:
        return Mirror(self, self.path, self.path.with_name(self.path.name + MIRROR_SUFFIX))

    @contextmanager
    def _receiving(self, kind: Kind, table: pa.Table) -> Iterator[duckdb.DuckDBPyConnection]:
        """Offer `table` as `incoming`, and give the stored table its columns."""
        with self._connected(read_only=False) as database:
            incoming = database.register("incoming", table).table("incoming")
            if not (stored := _stored_columns(database, kind)):
                database.execute(f"CREATE TABLE {_table(kind)} AS FROM incoming LIMIT 0")
            spelled = {name.lower(): name for name in stored}  # DuckDB's names ignore case
            for name, sql_type in _types(incoming).items() if stored else ():
                if stored.get(name) != sql_type:
                    if name.lower() in spelled:
                        database.execute(f"ALTER TABLE {_table(kind)} DROP COLUMN {quoted_name(name)}")
                    database.execute(f"ALTER TABLE {_table(kind)} ADD COLUMN {quoted_name(name)} {sql_type}")
            yield database
            database.unregister("incoming")

    @contextmanager
    def _connected(self, read_only: bool) -> Iterator[duckdb.DuckDBPyConnection]:
        if self._connection is not None:
            yield self._connection
            return
        try:
            with self._explained(), self._attached(read_only) as self._connection:
                yield self._connection
        finally:
            self._connection = None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except duckdb.Error as error:
            raise GraphError(f"Cannot use the graph {self.location}: {str(error).splitlines()[0]}") from error

    @contextmanager
    def _attached(self, read_only: bool) -> Iterator[duckdb.DuckDBPyConnection]:
        """A writer has a DuckDB of its own, as a write that fails can spoil it."""
        name = f"graph_{uuid.uuid4().hex}"
        with _shared_by_readers().cursor() if read_only else _started() as database:
            try:
                self._attach(database, f"AS {name} (TYPE duckdb, READ_ONLY {read_only}); USE {name}")
                yield database
            finally:
                if read_only:
                    database.execute(f"USE memory; DETACH DATABASE IF EXISTS {name}")

    def _attach(self, database: duckdb.DuckDBPyConnection, how: str) -> None:
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while True:
            try:
                database.execute(f"ATTACH {quoted_text(str(self.path))} {how}")
                return
            except duckdb.Error as error:
                if not any(words in str(error) for words in IN_USE):
                    raise
                if time.monotonic() > deadline:
                    raise GraphError(f"Another program is using {self.location}. Try again when it is done.") from error
                time.sleep(0.1)


class MemoryStore(EmbeddedStore):
    """For tables that are only passing through, and must leave nothing on disk."""

    def __init__(self) -> None:
        self.location = "The study's data"
        self._connection = _started()
        self._connection.execute("ATTACH ':memory:' AS passing (COMPRESS); USE passing")

    def lock(self) -> AbstractContextManager[object]:
        return nullcontext()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        yield
        with self._connected(read_only=False) as database:
            database.execute("CHECKPOINT")  # which compresses

    def close(self) -> None:
        with self._connected(read_only=True) as database:
            database.close()


def _started() -> duckdb.DuckDBPyConnection:
    # Without those threads, the gigabytes that it frees stay taken.
    return duckdb.connect(config={**OFFLINE, "allocator_background_threads": True})


_shared_by_readers = cache(_started)  # a start takes ten times as long as a small read


def _stored_columns(database: duckdb.DuckDBPyConnection, kind: Kind) -> dict[str, str]:
    try:
        return _types(database.table(_table(kind)))
    except duckdb.CatalogException:
        return {}


def _types(table: duckdb.DuckDBPyRelation) -> dict[str, str]:
    return dict(zip(table.columns, map(str, table.types), strict=True))


def _selection(kind: Kind, where: Where) -> str:
    conditions = [f"{quoted_name(name)} IN (SELECT unnest(?::TEXT[]))" for name in where]
    return f"{_table(kind)} WHERE {' AND '.join(conditions) or 'true'}"


def _table(kind: Kind) -> str:
    return PREFIX + kind.name
