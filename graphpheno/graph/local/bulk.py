"""Fill a local server from another graph with Neo4j's import tool, which is many times faster than Cypher."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from graphpheno.drafts import drafting
from graphpheno.files import private_folder
from graphpheno.graph import schema
from graphpheno.graph.bolt import Bolt
from graphpheno.graph.graph import LOADING, Graph
from graphpheno.graph.local.server import DATABASE, LocalServer
from graphpheno.graph.neo4j import Neo4jStore
from graphpheno.graph.numbering import numbered
from graphpheno.graph.schema import KEY, Kind, Node
from graphpheno.progress import step

PLAIN = re.compile(r"\w+")  # in other column names the tool would read colons and brackets as its own syntax
LONGEST_ROW = 2_000_000  # bytes, which fit in the tool's buffer even if each is a quote that must be doubled
TYPE_NAMES = {
    schema.TEXT: "string",
    schema.WHOLE: "long",
    schema.NUMBER: "double",
    schema.FLAG: "boolean",
    schema.DATE: "date",
    schema.WHOLES: "long[]",
}
INDEXED_FROM = 10_000  # patients. With fewer a scan is as quick, and indexes would cost a second start of the server
NUMBERED = "--id-type=actual"  # we number the nodes, which halves the tool's work
DRAFT = "draft"  # the database that is built beside the server's own
ANYTHING = (
    "MATCH (n) RETURN 1 LIMIT 1",
    "SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' AND NOT name STARTS WITH 'graphpheno_' RETURN 1",
)


def empty_local_server(graph: Graph) -> LocalServer | None:
    """The server of `graph`, if it is one that graphpheno runs and it has nothing to lose."""
    server = LocalServer.listening_at(graph.location)
    return (
        server if server and not server.ends_when_idle and all(graph.query(each).empty for each in ANYTHING) else None
    )


@contextmanager
def imported(
    graph: Graph, server: LocalServer, is_mirror: bool = False
) -> Iterator[Callable[[Callable[[], Bolt]], None]]:
    """Build a database beside the server's own. Calling what it gives puts that in its place.

    The server is started only for what the tool cannot do: indexes, and odd columns. A mirror only answers Cypher, so
    it does without the models' arrays and, if it is small, without indexes.
    """
    is_indexed = not is_mirror or graph.node(schema.SOURCE, "patients")["rows"] >= INDEXED_FROM
    later: dict[Node, pa.Table] = {schema.DATASET: graph.read(schema.DATASET)} if is_indexed else {}
    revision = graph.dataset()["revision"]

    def install(started: Callable[[], Bolt]) -> None:
        server.drop_database(DATABASE)
        for own, draft in zip(server.folders(DATABASE), server.folders(DRAFT), strict=True):
            draft.rename(own)
        if later:
            with closing(Graph(Neo4jStore(started()))) as filled, filled.writing(LOADING) as writer:
                for kind, table in reversed(later.items()):  # the dataset last, so that half a graph claims none
                    writer.write(kind, table)

    with server.lock, step("Importing the graph into Neo4j"):
        try:
            server.drop_database(DRAFT)
            with drafting() as drafts:
                options = dict.fromkeys(
                    _export(graph, drafts.scratch(private_folder(server.home / "import")), later, is_mirror)
                )
                graph.require_unchanged(revision)
                server.java.admin("database", "import", "full", DRAFT, NUMBERED, *options)
            yield install
        finally:
            server.drop_database(DRAFT)


def _export(graph: Graph, folder: Path, later: dict[Node, pa.Table], is_mirror: bool) -> Iterator[str]:
    """Write a file for each kind, and give the arguments that name them. What the tool cannot take goes in `later`."""
    for kind, numbers, table in numbered(graph.tables([kind for kind in schema.KINDS if kind not in later])):
        if kind is schema.MODEL and is_mirror:
            table = table.drop_columns("arrays")
        if isinstance(kind, Node):
            room = LONGEST_ROW // table.schema.types.count(schema.TEXT)
            odd = [name for name in table.column_names if name != KEY and not _suits(name, table[name], room)]
            later.update({kind: table.select([KEY, *odd])} if odd else {})
            table = table.drop_columns(odd)
        if any(_has_line_break(values) for values in table.columns):
            yield "--multiline-fields=true"  # it reads more slowly so
        yield _write(kind, numbers, table, folder)


def _has_line_break(values: pa.ChunkedArray) -> bool:
    return values.type == schema.TEXT and bool(pc.any(pc.match_substring_regex(values.unique(), "[\r\n]")).as_py())


def _suits(name: str, values: pa.ChunkedArray, room: int) -> bool:
    is_long = values.type == schema.TEXT and (pc.max(pc.binary_length(values)).as_py() or 0) > room
    return bool(PLAIN.fullmatch(name)) and not is_long


def _write(kind: Kind, numbers: list[np.ndarray], properties: pa.Table, folder: Path) -> str:
    columns = dict(zip([":ID"] if isinstance(kind, Node) else [":START_ID", ":END_ID"], numbers, strict=True))
    for name, values in zip(properties.column_names, properties.columns, strict=True):
        if values.null_count < len(values):
            cells = pc.binary_join(values.cast(pa.list_(schema.TEXT)), ";") if values.type == schema.WHOLES else values
            columns[f"{name}:{TYPE_NAMES[values.type]}"] = cells
    csv.write_csv(pa.table(columns), folder / f"{kind.name}.csv")
    option = f"--nodes={kind.label}" if isinstance(kind, Node) else f"--relationships={kind.type}"
    return f"{option}=import/{folder.name}/{kind.name}.csv"
