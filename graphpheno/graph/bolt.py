"""A connection to a Neo4j server, whose failures come as graphpheno's errors."""

import logging
import os
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

import neo4j
import pandas as pd
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from graphpheno.errors import GraphError
from graphpheno.graph.local.server import LocalServer
from graphpheno.graph.queries.records import as_frame, as_parameter

ROWS_A_FETCH = 10_000
ONLY_READS = "Queries only read, unless you pass --write (in Python, write=True)."

logging.getLogger("neo4j").addHandler(logging.NullHandler())  # or the driver prints its own raw warnings too


class Bolt:
    def __init__(
        self, uri: str, username: str, password: str, database: str | None = None, refusal: str = ONLY_READS
    ) -> None:
        self.uri, self.username, self.database, self._refusal = uri, username, database, refusal
        with self._explained():
            self._driver = neo4j.GraphDatabase.driver(
                uri,
                auth=(username, password),
                connection_timeout=10,
                liveness_check_timeout=1,  # the server may have been restarted since the last query
                max_transaction_retry_time=10,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
                fetch_size=ROWS_A_FETCH,
            )
            try:
                self._driver.verify_connectivity()
            except BaseException:
                self._driver.close()
                raise

    @classmethod
    def to(cls, uri: str) -> Bolt:
        """Log in as the environment says, or else with the password of the local server at `uri`."""
        if "@" in uri:
            raise GraphError("Take the login out of the URI, and set NEO4J_USERNAME and NEO4J_PASSWORD.")
        if not re.match(r"(bolt|neo4j)(\+s|\+ssc)?://", uri):
            raise GraphError(f"{uri} is not the address of Neo4j's Bolt port, such as neo4j://host:7687.")
        try:
            local = LocalServer.listening_at(uri)
        except ValueError as error:
            raise GraphError(f"{uri} is not a Neo4j URI such as neo4j://host:7687: {error}.") from error
        password = os.environ.get("NEO4J_PASSWORD") or (local.password if local else "")
        username = os.environ.get("NEO4J_USERNAME") or "neo4j"
        return cls(uri, username, password, os.environ.get("NEO4J_DATABASE") or None)

    def run(self, cypher: str, *, write: bool = False, **parameters: object) -> list[list]:
        """Run one of our own statements. It is never retried, so it need not be safe to repeat."""
        with self._session(write) as session:
            return session.run(cypher, parameters).values()

    def run_together(self, statements: Sequence[str], parameters: dict[str, object]) -> None:
        """Write in one transaction. The driver tries it again only if it was rolled back, as after a deadlock."""
        with self._session(write=True) as session:
            session.execute_write(lambda transaction: [transaction.run(each, parameters) for each in statements])

    @contextmanager
    def holding(self, cypher: str) -> Iterator[None]:
        """Keep a statement's locks for the block, and then undo it. The server does so too if this process dies."""
        session = self._driver.session(database=self.database)
        try:
            with self._explained():
                session.begin_transaction(timeout=0).run(cypher).consume()
            yield
        finally:
            with suppress(DriverError, Neo4jError, OSError):  # a server that has gone holds no locks
                session.close()

    def stream(self, cypher: str, parameters: Mapping[str, object], write: bool, warn: bool) -> Iterator[pd.DataFrame]:
        """Run a user's query, and fetch its rows as they are wanted. There is at least one frame."""
        with self._session(write, notifications_min_severity="WARNING" if warn else "OFF") as session:
            result = _sent(session, cypher, parameters)
            records = iter(result)
            yield as_frame(list(islice(records, ROWS_A_FETCH)), result.keys())
            while batch := list(islice(records, ROWS_A_FETCH)):
                yield as_frame(batch, result.keys())
            # A misspelt label or property is no error to Neo4j: it just finds nothing.
            for status in result.consume().gql_status_objects:
                if status.raw_classification == "UNRECOGNIZED":
                    warnings.warn(f"Neo4j says: {status.status_description.removeprefix('warn: ')}", stacklevel=2)

    def profile(self, cypher: str, parameters: Mapping[str, object], write: bool) -> str:
        with self._session(write) as session:
            plan = _sent(session, f"PROFILE {cypher}", parameters).consume().profile or {}
        return plan["args"]["string-representation"]

    def close(self) -> None:
        self._driver.close()

    @contextmanager
    def _session(self, write: bool, **options: Any) -> Iterator[neo4j.Session]:
        mode = neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS
        with (
            self._explained(),
            self._driver.session(database=self.database, default_access_mode=mode, **options) as session,
        ):
            yield session

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except AuthError as error:
            raise GraphError(
                f"Neo4j at {self.uri} refused the password of user {self.username!r}. "
                "Set NEO4J_USERNAME and NEO4J_PASSWORD; a server that graphpheno started needs neither."
            ) from error
        except Neo4jError as error:
            if error.code == "Neo.ClientError.Statement.AccessMode":
                raise GraphError(self._refusal) from error
            raise GraphError(f"Neo4j says: {error.message}") from error
        except (DriverError, OSError, ValueError) as error:
            raise GraphError(
                f"Cannot reach Neo4j at {self.uri} ({str(error).splitlines()[0].rstrip(':')}).\n"
                "Check the URI and that the server is running; `graphpheno neo4j start` runs one here."
            ) from error


def _sent(session: neo4j.Session, cypher: str, parameters: Mapping[str, object]) -> neo4j.Result:
    try:
        return session.run(cypher, {name: as_parameter(value) for name, value in parameters.items()})
    except (TypeError, ValueError, OverflowError) as error:
        raise GraphError(f"The query cannot be sent: {error}") from error
