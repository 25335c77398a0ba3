"""Fill a stopped local server's database from another graph, with Neo4j's import tool."""

import re
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from graphpheno.files import private_folder
from graphpheno.graph import schema
from graphpheno.graph.graph import Graph
from graphpheno.graph.local.server import LocalServer
from graphpheno.graph.schema import KEY, Kind, Node

PLAIN = re.compile(r"\w+")  # in other column names the tool would read colons and brackets as its own syntax
TYPE_NAMES = {
    schema.TEXT: "string",
    schema.WHOLE: "long",
    schema.NUMBER: "double",
    schema.FLAG: "boolean",
    schema.DATE: "date",
    schema.WHOLES: "long[]",
}
OPTIONS = ["--strict", "--multiline-fields=true", "--read-buffer-size=64m"]


def bulk_import(graph: Graph, server: LocalServer) -> pa.Table:
    """Create the server's database. Returns the patient columns that the tool cannot take, by key."""
    patients = graph.read(schema.PATIENT)
    odd = [name for name in patients.column_names if not PLAIN.fullmatch(name)]
    folder = private_folder(server.home / "import")
    try:
        files = []
        for kind in schema.KINDS:
            table = patients.drop_columns(odd) if kind is schema.PATIENT else graph.read(kind)
            if len(table):
                files.append(_export(kind, table, folder))
        server.java.admin("database", "import", "full", "neo4j", *OPTIONS, *files)
    finally:
        shutil.rmtree(folder)
    return patients.select([KEY, *odd])


def _export(kind: Kind, table: pa.Table, folder: Path) -> str:
    """Write one kind to a file, and return the argument that names it."""
    if isinstance(kind, Node):
        option, ends = f"--nodes={kind.label}", {KEY: f"{KEY}:ID({kind.label})"}
    else:
        option = f"--relationships={kind.type}"
        ends = {"source": f":START_ID({kind.source.label})", "target": f":END_ID({kind.target.label})"}
    columns = {}
    for name, values in zip(table.column_names, table.columns, strict=True):
        header = ends.get(name) or f"{name}:{TYPE_NAMES[values.type]}"
        is_list = values.type == schema.WHOLES
        columns[header] = pc.binary_join(values.cast(pa.list_(schema.TEXT)), ";") if is_list else values
    csv.write_csv(pa.table(columns), folder / f"{kind.name}.csv")
    return f"{option}={folder.name}/{kind.name}.csv"
