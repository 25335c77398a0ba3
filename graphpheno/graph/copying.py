"""Copy a whole graph from either store to either store."""

from collections.abc import Iterator
from contextlib import contextmanager

from graphpheno.errors import GraphError
from graphpheno.graph import schema
from graphpheno.graph.graph import LOADING, Graph, in_memory
from graphpheno.progress import step
lazy from graphpheno.graph.bolt import Bolt
lazy from graphpheno.graph.local.bulk import empty_local_server, imported

BULK_ROWS = 800_000  # with fewer, Cypher is done before the import tool and a restart would be


def copy(source: Graph, target: Graph, *, replace: bool = False) -> None:
    """Make `target` hold what graphpheno wrote to `source`. A dataset in `target` needs `replace`."""
    source.require_whole()
    _check_free(source, target, replace)
    if "://" in target.location and _rows(source) >= BULK_ROWS and _imported(source, target):
        return
    with step("Copying the graph"), target.exclusive():
        _check_free(source, target, replace)  # someone may have written meanwhile
        revision = source.dataset()["revision"]
        with target.writing(LOADING, clear=target.everything()) as writer:
            for kind in schema.KINDS:
                if kind is not schema.DATASET:
                    writer.write(kind, source.read(kind))
            # The dataset goes last: until then the target holds none, and an interrupted copy can be run again.
            source.require_unchanged(revision)
            writer.write(schema.DATASET, source.read(schema.DATASET))


def _check_free(source: Graph, target: Graph, replace: bool) -> None:
    if held := target.dataset():
        if held["revision"] == source.dataset()["revision"]:  # every write sets a new one, even a copy
            raise GraphError(f"{source.location} and {target.location} are the same graph.")
        if not replace:
            raise GraphError(
                f"{target.location} already holds {held['name']}. Pass --replace to overwrite it and its runs."
            )


@contextmanager
def gathering(graph: Graph, rows: int) -> Iterator[None]:
    """For a block that writes about that many rows. Into an empty local Neo4j they go in one import, at its end."""
    if "://" in graph.location and rows >= BULK_ROWS and empty_local_server(graph):
        with in_memory() as draft:
            with graph.diverted(draft):
                yield
            copy(draft, graph)
        return
    yield


def _imported(source: Graph, target: Graph) -> bool:
    if not (server := empty_local_server(target)):
        return False
    with imported(source, server) as install:
        if is_empty := bool(empty_local_server(target)):  # someone may have written meanwhile
            install(lambda: Bolt.to(server.start()))
    return is_empty


def _rows(graph: Graph) -> int:
    """About how many nodes and relationships it has."""
    loaded = graph.read(schema.SOURCE).to_pandas().set_index("name")["rows"]
    return loaded.sum() + loaded["patients"] * graph.read(schema.VIEW).to_pandas()["neighbours"].sum()
