"""Cypher for an embedded graph: a local Neo4j answers from a read-only copy beside the file."""

import os
import shutil
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

import pandas as pd
import psutil

from graphpheno.errors import GraphError
from graphpheno.files import write_private
from graphpheno.graph import schema
from graphpheno.graph.bolt import Bolt, WriteRefusedError
from graphpheno.graph.graph import Graph
from graphpheno.graph.local.bulk import bulk_import
from graphpheno.graph.local.keeper import LAST_USED
from graphpheno.graph.local.server import LocalServer
from graphpheno.graph.neo4j import Neo4jStore
from graphpheno.graph.store import Store
from graphpheno.progress import step

STAMP = "revision"  # a file that names the state of the graph that the copy holds
READ_ONLY = (
    "Cypher cannot change an embedded graph. Use `graphpheno copy` to put it into a Neo4j server "
    "(`graphpheno neo4j start` runs one), and write there."
)


class Mirror:
    """Processes share one server for each graph. It is rebuilt when the graph has changed."""

    def __init__(self, store: Store, home: Path) -> None:
        self._graph = Graph(store)
        self._server = LocalServer(home)
        self._idle_seconds = float(os.environ.get("GRAPHPHENO_IDLE_SECONDS", 300))
        self._link: tuple[psutil.Process | None, Bolt] | None = None

    def query(self, cypher: str, parameters: Mapping[str, object], write: bool) -> pd.DataFrame:
        if write:
            raise GraphError(READ_ONLY)
        try:
            return self._current().query(cypher, parameters, write=False)
        except WriteRefusedError as error:
            raise GraphError(READ_ONLY) from error

    def close(self) -> None:
        if self._link:
            self._link[1].close()
        self._link = None

    def discard(self) -> None:
        with self._server.lock:
            (self._server.home / STAMP).unlink(missing_ok=True)
            self.close()
            self._server.stop()
            for folder in ("data/databases/neo4j", "data/transactions/neo4j", "import"):
                shutil.rmtree(self._server.home / folder, ignore_errors=True)

    def _current(self) -> Bolt:
        """A connection to a copy of the graph as it is now."""
        server, stamp = self._server, self._server.home / STAMP
        revision = self._graph.require_data()["revision"]
        with server.lock:
            (server.home / LAST_USED).touch()
            if not stamp.exists() or stamp.read_text() != revision:
                self._rebuild()
                write_private(stamp, revision)
            if not self._link or self._link[0] != server.process():
                self.close()
                server.start(read_only=True, idle_seconds=self._idle_seconds)
                self._link = server.process(), self._connect()
            return self._link[1]

    def _rebuild(self) -> None:
        with step("Copying the graph into Neo4j, to answer Cypher"):
            self.discard()
            left_over = bulk_import(self._graph, self._server)
            self._server.start(idle_seconds=self._idle_seconds)  # a read-only server refuses indexes too
            with closing(Neo4jStore(self._connect())) as store, store.transaction():
                if left_over.num_columns > 1:
                    store.upsert(schema.PATIENT, left_over)
            self._server.stop()

    def _connect(self) -> Bolt:
        return Bolt(self._server.uri, "neo4j", self._server.password)
