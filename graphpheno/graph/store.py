"""The few operations on Arrow tables that a database must offer. All logic sits above them."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Protocol

import pyarrow as pa

from graphpheno.graph.schema import Kind, Node, Relationship
lazy from graphpheno.graph.bolt import Bolt

Where = Mapping[str, str | list[str]]
"""Columns, and the text that each must equal or be among. Empty, it selects everything."""


def as_lists(where: Where) -> dict[str, list[str]]:
    return {name: [value] if isinstance(value, str) else value for name, value in where.items()}


class Store(Protocol):
    location: str

    def read(self, kind: Kind, columns: pa.Schema, where: Where) -> pa.Table:
        """Those columns, in any row order. A column that was never written is null."""

    def upsert(self, kind: Node, table: pa.Table) -> None:
        """Create or update nodes by key. Other properties stay; a null removes one."""

    def add(self, kind: Relationship, table: pa.Table) -> None:
        """Create relationships between nodes that exist."""

    def delete(self, kind: Kind, where: Where) -> None:
        """Delete relationships, or nodes with the relationships that we gave them."""

    def foreign(self, kind: Kind, where: Where) -> str | None:
        """A relationship or a property, not written by us, that deleting those would take with it."""

    def transaction(self) -> AbstractContextManager[None]:
        """Encloses every write. Where the database can, it makes them one atomic change. It may be nested."""

    def lock(self) -> AbstractContextManager[object]:
        """One process at a time holds it, until it lets go or dies. Readers do not need it."""

    def scrub(self) -> None:
        """Leave no trace of what was deleted, where the database can."""

    def bolt(self, write: bool) -> Bolt:
        """A connection to the Neo4j that answers Cypher for this store."""

    def close(self) -> None: ...
