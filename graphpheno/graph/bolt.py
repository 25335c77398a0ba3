"""A connection to a Neo4j server, whose failures come as graphpheno's errors."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from urllib.parse import urlsplit

import neo4j
import pandas as pd
from neo4j.exceptions import AuthError, DriverError, Neo4jError
from neo4j.graph import Node, Path, Relationship
from neo4j.time import Date, DateTime, Duration, Time

from graphpheno.errors import GraphError
from graphpheno.graph.local.server import LocalServer
from graphpheno.graph.schema import KEY


class WriteRefusedError(GraphError):
    """A query that may only read tried to write."""


class Bolt:
    def __init__(self, uri: str, username: str, password: str, database: str | None = None) -> None:
        self.uri, self._username, self._database = uri, username, database
        with self._explained():
            self._driver = neo4j.GraphDatabase.driver(
                uri,
                auth=(username, password),
                connection_timeout=10,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
            )
            try:
                self._driver.verify_connectivity()
            except BaseException:
                self._driver.close()
                raise

    @classmethod
    def to(cls, uri: str) -> "Bolt":
        """Log in as the environment says, or else with the password of the local server at `uri`."""
        if "@" in uri:
            raise GraphError("Take the login out of the URI, and set NEO4J_USERNAME and NEO4J_PASSWORD.")
        if not re.match(r"(bolt|neo4j)(\+s|\+ssc)?://", uri):
            raise GraphError(f"{uri} is not the address of Neo4j's Bolt port, such as neo4j://host:7687.")
        try:
            address = urlsplit(uri)
            local = LocalServer.listening_at(address.hostname, address.port)
        except ValueError as error:
            raise GraphError(f"{uri} is not a Neo4j URI such as neo4j://host:7687: {error}.") from error
        password = os.environ.get("NEO4J_PASSWORD") or (local.password if local else "")
        username = os.environ.get("NEO4J_USERNAME") or "neo4j"
        return cls(uri, username, password, os.environ.get("NEO4J_DATABASE") or None)

    def run(self, cypher: str, *, write: bool = False, **parameters: object) -> list[list]:
        """Run one of our own statements. It is never retried, so it need not be safe to repeat."""
        with self._session(write) as session:
            return session.run(cypher, parameters).values()

    def query(self, cypher: str, parameters: Mapping[str, object], write: bool) -> pd.DataFrame:
        """Run a user's query. Nodes and relationships come back as dicts of their properties."""
        with self._session(write) as session:
            try:
                result = session.run(cypher, dict(parameters))
            except (TypeError, ValueError, OverflowError) as error:
                raise GraphError(f"The query cannot be sent: {error}") from error
            rows = [[_plain(value) for value in record] for record in result]
            table = pd.DataFrame(rows, columns=result.keys(), dtype=object)
        # A null would turn whole numbers into floats, and spoil the long ones.
        whole = [name for name in table if pd.api.types.infer_dtype(table[name]) == "integer"]
        return table.astype({name: "Int64" for name in whole if table[name].isna().any()}).infer_objects()

    def close(self) -> None:
        self._driver.close()

    @contextmanager
    def _session(self, write: bool) -> Iterator[neo4j.Session]:
        mode = neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS
        with self._explained(), self._driver.session(database=self._database, default_access_mode=mode) as session:
            yield session

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except AuthError as error:
            raise GraphError(
                f"Neo4j at {self.uri} refused the password of user {self._username!r}. "
                "Set NEO4J_USERNAME and NEO4J_PASSWORD; a server that graphpheno started needs neither."
            ) from error
        except Neo4jError as error:
            if error.code == "Neo.ClientError.Statement.AccessMode":
                message = "Queries only read, unless you pass --write (in Python, write=True)."
                raise WriteRefusedError(message) from error
            raise GraphError(f"Neo4j says: {error.message}") from error
        except (DriverError, OSError, ValueError) as error:
            raise GraphError(
                f"Cannot reach Neo4j at {self.uri} ({str(error).splitlines()[0].rstrip(':')}).\n"
                "Check the URI and that the server is running; `graphpheno neo4j start` runs one here."
            ) from error


def _plain(value: object) -> object:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Node | Relationship | dict):
        return {name: _plain(item) for name, item in value.items() if name != KEY}
    if isinstance(value, Path):
        return [_plain(node) for node in value.nodes]
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, Date | DateTime | Time):
        return value.to_native()
    return value.iso_format() if isinstance(value, Duration) else value
