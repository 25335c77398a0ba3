"""Copy a whole graph from either store to either store."""

from graphpheno.errors import GraphError
from graphpheno.graph import schema
from graphpheno.graph.graph import LOADING, Graph


def copy(source: Graph, target: Graph, *, replace: bool = False) -> None:
    """Make `target` hold what graphpheno wrote to `source`. A dataset in `target` needs `replace`."""
    source.require_data()
    if unfinished := source.unfinished():
        raise GraphError(f"In {source.location}, '{unfinished[0]}' has not finished. Run it again, then copy.")
    if held := target.dataset():
        if held["revision"] == source.dataset()["revision"]:  # every write sets a new one, even a copy
            raise GraphError(f"{source.location} and {target.location} are the same graph.")
        if not replace:
            raise GraphError(
                f"{target.location} already holds {held['name']}. Pass --replace to overwrite it and its runs."
            )
    with target.writing(LOADING, clear=target.everything()) as writer:
        # The dataset goes last: until then the target holds none, and an interrupted copy can be run again.
        for kind in schema.KINDS:
            if kind is not schema.DATASET:
                writer.write(kind, source.read(kind))
        writer.write(schema.DATASET, source.read(schema.DATASET))
