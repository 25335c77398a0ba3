"""Cypher for an embedded graph: a local Neo4j answers from a read-only copy beside the file."""

import os
from pathlib import Path

import psutil

from graphpheno.errors import GraphError
from graphpheno.files import write_private
from graphpheno.graph.bolt import Bolt
from graphpheno.graph.graph import Graph
from graphpheno.graph.local.bulk import DRAFT, imported
from graphpheno.graph.local.keeper import LAST_USED
from graphpheno.graph.local.server import DATABASE, LocalServer
from graphpheno.graph.store import Store

STAMP = "revision"  # a file that names the state of the graph that the copy holds
READ_ONLY = (
    "Cypher cannot change an embedded graph. Use `graphpheno copy` to put it into a Neo4j server "
    "(`graphpheno neo4j start` runs one), and write there."
)


class Mirror:
    """Processes share one server for each graph. It is rebuilt when the graph has changed."""

    def __init__(self, store: Store, file: Path, home: Path) -> None:
        self._graph, self._file = Graph(store), file
        self._server = LocalServer(home)
        self._idle_seconds = float(os.environ.get("GRAPHPHENO_IDLE_SECONDS", 300))
        self._link: tuple[Bolt, psutil.Process | None, object] | None = None

    def bolt(self, write: bool) -> Bolt:
        """A connection to a copy of the graph as it is now."""
        if write:
            raise GraphError(READ_ONLY)
        state = self._file_state()
        if self._link:  # opening the file to read its revision would take longer than most queries
            bolt, process, then = self._link
            if then == state and process and process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                return bolt
        server, stamp = self._server, self._server.home / STAMP
        revision = self._graph.require_data()["revision"]
        with server.lock:
            self.close()
            (server.home / LAST_USED).touch()
            if not stamp.exists() or stamp.read_text() != revision:
                self.discard()
                with imported(self._graph, server, is_mirror=True) as install:
                    install(lambda: self._started(read_only=False))  # a read-only server refuses indexes too
                server.stop()
                write_private(stamp, revision)
            self._link = self._started(read_only=True), server.process(), state
        return self._link[0]

    def close(self) -> None:
        if self._link:
            self._link[0].close()
        self._link = None

    def discard(self) -> None:
        with self._server.lock:
            (self._server.home / STAMP).unlink(missing_ok=True)
            self.close()
            for database in (DATABASE, DRAFT):
                self._server.drop_database(database)

    def _file_state(self) -> object:
        status = self._file.stat() if self._file.exists() else None
        return status and (status.st_ino, status.st_ctime_ns, status.st_size)

    def _started(self, read_only: bool) -> Bolt:
        self._server.start(read_only=read_only, idle_seconds=self._idle_seconds)
        return Bolt(self._server.uri, "neo4j", self._server.password, refusal=READ_ONLY)
