"""The one API through which everything is written, read and queried."""

import os
import re
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, Self

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphpheno.errors import GraphError
from graphpheno.fingerprint import fingerprint
from graphpheno.graph import schema
from graphpheno.graph.columns import Column, columns_from_json, find_column
from graphpheno.graph.embedded import EmbeddedStore, MemoryStore
from graphpheno.graph.queries import arguments, library
from graphpheno.graph.schema import KEY, Kind, Node, Relationship
from graphpheno.graph.store import Store, Where
from graphpheno.progress import waiting_for
lazy from graphpheno.graph.bolt import Bolt
lazy from graphpheno.graph.neo4j import Neo4jStore
lazy from graphpheno.graph.queries.records import joined

Arguments = Mapping[str, object] | None

LOADING = "load"  # the name of the write that brings data in
NULLABLE = {schema.WHOLE: pd.Int64Dtype(), schema.FLAG: pd.BooleanDtype()}


class Graph:
    """Patients, codes and results in either store. Get one from `graphpheno.open`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._locked: Store | None = None
        self.location = store.location

    def __repr__(self) -> str:
        return f"Graph({self.location!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def query(self, cypher: str, parameters: Arguments = None, *, write: bool = False) -> pd.DataFrame:
        """Answer Cypher, or a query of the library by its name. It may only read unless `write` is set."""
        return joined(self.stream(cypher, parameters, write=write))

    def stream(self, cypher: str, parameters: Arguments = None, *, write: bool = False) -> Iterator[pd.DataFrame]:
        """Like `query`, in frames of up to 10,000 rows that are fetched as they are wanted."""
        bolt, text, values = self._prepared(cypher, parameters, write)
        is_named = library.is_name(cypher)
        for frame in bolt.stream(text, values, write, warn=not is_named and not write):
            if is_named and frame.empty:
                arguments.check(text, values, bolt)
            yield frame

    def profile(self, cypher: str, parameters: Arguments = None, *, write: bool = False) -> str:
        """Run a query, and give Neo4j's table of the steps that it took."""
        bolt, text, values = self._prepared(cypher, parameters, write)
        return bolt.profile(text, values, write)

    def bolt(self) -> Bolt:
        """A connection to the Neo4j that answers Cypher for this graph."""
        return self._store.bolt(write=False)

    def _prepared(self, cypher: str, parameters: Arguments, write: bool) -> tuple[Bolt, str, Mapping[str, object]]:
        named = library.named(cypher) if library.is_name(cypher) else None
        bolt, given = self._store.bolt(write), parameters or {}
        return (bolt, named.text, arguments.complete(named, given, bolt)) if named else (bolt, cypher, given)

    def patients(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """The user's patient columns, all by default, indexed by id in sorted order."""
        known = {column.name: column for column in self.patient_columns()}
        if columns is not None:
            names = [find_column(name, known, "The patients table") for name in columns]
            known = {name: known[name] for name in names}
        ids, *values = self.read(schema.PATIENT, [KEY, *(column.property for column in known.values())]).columns
        order = pc.sort_indices(ids)
        # A column at a time, as a second copy of a nation's table may not fit.
        arrays = {
            name: values.pop(0).take(order).to_pandas(types_mapper=NULLABLE.get, date_as_object=False).array
            for name in known
        }
        return pd.DataFrame(arrays, pd.Index(ids.take(order).to_pandas(), name="id"), copy=False)

    def patient_columns(self) -> list[Column]:
        dataset = self.dataset()
        return columns_from_json(dataset["columns"]) if dataset else []

    def read(self, kind: Kind, columns: Sequence[str] | None = None, **where: str | list[str]) -> pa.Table:
        """Columns of one kind of node or relationship, all by default, in no set order."""
        types = kind.columns
        if kind is schema.PATIENT:
            types |= {column.property: column.arrow_type() for column in self.patient_columns()}
        return self._store.read(kind, pa.schema({name: types[name] for name in columns or types}), where)

    def tables(self, kinds: Iterable[Kind]) -> Iterator[tuple[Kind, pa.Table]]:
        """Those of the kinds that have any rows, with the rows."""
        return ((kind, table) for kind in kinds if len(table := self.read(kind)))

    def node(self, kind: Node, key: str) -> dict[str, Any]:
        """One node's properties; empty if there is no such node."""
        return next(iter(self.read(kind, **{KEY: key}).to_pylist()), {})

    def dataset(self) -> dict[str, Any]:
        """What the graph records of the dataset that it holds; empty if it holds none."""
        return self.node(schema.DATASET, "dataset")

    def fingerprint(self) -> str:
        """A digest of the loaded tables."""
        return fingerprint(self.read(schema.SOURCE).to_pandas())

    def unfinished(self) -> list[str]:
        """The writes that began and never ended."""
        return sorted(self.read(schema.UNFINISHED, ["name"])["name"].to_pylist())

    def require_data(self) -> dict[str, Any]:
        """The dataset's record, or an error that says why there is none to use."""
        if LOADING in self.unfinished():
            raise GraphError(f"A load into {self.location} was interrupted. Run it again to mend the graph.")
        if not (dataset := self.dataset()):
            raise GraphError(f"There is no graph at {self.location}. Check the name, or load a study into it.")
        return dataset

    def require_whole(self) -> None:
        self.require_data()
        if unfinished := self.unfinished():
            raise GraphError(f"In {self.location}, '{unfinished[0]}' has not finished. Run that again first.")

    def require_unchanged(self, revision: str) -> None:
        """After many reads, which must all have seen the same graph."""
        if self.unfinished() or self.dataset().get("revision") != revision:
            raise GraphError(f"{self.location} was changed while it was read. Try again.")

    def everything(self) -> list[tuple[Kind, Where]]:
        """What to clear to empty the graph. The dataset goes first, so that half a graph never claims one."""
        nodes: list[tuple[Kind, Where]] = [(kind, {}) for kind in schema.NODES if kind is not schema.UNFINISHED]
        return nodes + [(schema.UNFINISHED, {KEY: name}) for name in self.unfinished() if name != LOADING]

    def check_deletable(self, selections: Sequence[tuple[Kind, Where]]) -> None:
        for kind, where in selections:
            if foreign := self._store.foreign(kind, where):
                what = f"{kind.label} nodes" if isinstance(kind, Node) else f"{kind.type} relationships"
                raise GraphError(
                    f"{what} in {self.location} have {foreign}, which graphpheno did not write and would delete "
                    "with them. Remove that first."
                )

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Other writers wait until the block ends, so that what it has read still holds when it writes."""
        if self._locked is self._store:
            yield
            return
        with waiting_for(self._store.lock(), self.location):
            outer, self._locked = self._locked, self._store
            try:
                yield
            finally:
                self._locked = outer

    def atomic(self) -> AbstractContextManager[None]:
        """In a file, the block's writes all stand or all fall. Neo4j keeps each as it is made."""
        return self._store.transaction()

    @contextmanager
    def writing(self, name: str, clear: Sequence[tuple[Kind, Where]] = ()) -> Iterator[Writer]:
        """Delete what `clear` selects, then write. Until the block ends, `name` is marked as unfinished."""
        with self.exclusive(), self.atomic():
            self.check_deletable(clear)
            writer = Writer(self._store)
            writer.put(schema.UNFINISHED, name, name=name)
            for kind, where in clear:
                self._store.delete(kind, where)
            yield writer
            writer.put(schema.DATASET, "dataset", revision=uuid.uuid4().hex)
            self._store.delete(schema.UNFINISHED, {KEY: name})

    def scrub(self) -> None:
        """Leave no trace in the graph's files of what was deleted, where the store can."""
        self._store.scrub()

    @contextmanager
    def diverted(self, other: Graph) -> Iterator[None]:
        """Within the block, this graph reads and writes `other`."""
        own, self._store = self._store, other._store
        try:
            yield
        finally:
            self._store = own


class Writer:
    """The changes that `Graph.writing` allows."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def put(self, kind: Node, key: str, /, **properties: object) -> None:
        """Create or update one node."""
        self.write(kind, pa.Table.from_pylist([{KEY: key, **properties}]))

    def write(self, kind: Kind, table: pa.Table | pd.DataFrame) -> None:
        """Create or update nodes by key, or add relationships."""
        if isinstance(table, pd.DataFrame):
            table = pa.Table.from_pandas(table, preserve_index=False)  # NaN becomes null
        table = table.cast(pa.schema({f.name: kind.columns.get(f.name, f.type) for f in table.schema}))
        if not len(table):
            return
        if isinstance(kind, Relationship):
            self._store.add(kind, table)
        else:
            self._store.upsert(kind, table)

    def delete(self, kind: Kind, /, **where: str | list[str]) -> None:
        self._store.delete(kind, where)


def exclusively[**Rest, Result](
    change: Callable[Concatenate[Graph, Rest], Result],
) -> Callable[Concatenate[Graph, Rest], Result]:
    """For a function that decides what to write to a graph by what it reads there."""

    @wraps(change)
    def locked(graph: Graph, *arguments: Rest.args, **keys: Rest.kwargs) -> Result:
        with graph.exclusive():
            return change(graph, *arguments, **keys)

    return locked


def in_memory() -> Graph:
    return Graph(MemoryStore())


def open(location: str | os.PathLike[str]) -> Graph:
    """The graph at a Neo4j URI, or in a DuckDB file, which the first write creates."""
    if "://" in str(location):
        graph = Graph(Neo4jStore(Bolt.to(str(location))))
    elif re.fullmatch(r"[\w.-]+:\d+|localhost", str(location)):
        raise GraphError(f"{location} looks like a server. Write it as a URI: bolt://{location}")
    else:
        graph = Graph(EmbeddedStore(Path(location)))
    if (version := graph.dataset().get("format") or 0) > schema.FORMAT_VERSION:
        graph.close()
        raise GraphError(f"{graph.location} has format {version}, from a newer graphpheno. Upgrade to open it.")
    for name in graph.unfinished():
        warnings.warn(f"In {graph.location}, '{name}' has not finished. If it was stopped, run it again.", stacklevel=2)
    return graph
