"""Arguments that several commands take."""

from typing import Annotated

from typer import Argument, Option

GRAPH = "A .duckdb file or a Neo4j URI."
GraphArgument = Annotated[str, Argument(metavar="GRAPH", help=GRAPH)]
Replace = Annotated[bool, Option("--replace", help="Delete another dataset that the graph holds, with its runs.")]
