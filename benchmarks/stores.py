"""An empty graph of each kind, for as long as a block runs."""

from contextlib import contextmanager
from pathlib import Path

import graphpheno as gp


@contextmanager
def embedded(folder):
    file = Path(folder, "graph.duckdb")
    try:
        yield str(file)
    finally:
        gp.LocalServer(f"{file}.neo4j").stop()


@contextmanager
def empty_server(folder):
    server = gp.LocalServer(Path(folder, "neo4j"))
    try:
        yield server.start()
    finally:
        server.stop()


@contextmanager
def server_in_use(folder):
    """One node of somebody else's rules the import tool out."""
    with empty_server(folder) as uri, gp.open(uri) as graph:
        graph.query("CREATE (:Note)", write=True)
        yield uri


STORES = {"embedded": embedded, "neo4j": empty_server}
