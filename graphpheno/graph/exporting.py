"""A graph as files that other programs read."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from graphpheno.drafts import drafting
from graphpheno.errors import InputError
from graphpheno.graph import schema
from graphpheno.graph.graph import Graph
from graphpheno.graph.graphml import write_graphml
from graphpheno.graph.schema import Kind
from graphpheno.progress import step

LEFT_OUT = (schema.DATASET, schema.SOURCE, schema.MODEL, schema.FITTED_BY)  # they mean nothing to another program


def export(graph: Graph, out: str | Path) -> None:
    """To GraphML if `out` ends in .graphml, and else to a folder of Parquet files. Only its owner can read it."""
    out = Path(out).expanduser()
    if out.suffix[1:].isalpha() and out.suffix.lower() not in (".graphml", ".parquet"):
        raise InputError(f"There is no export to {out.suffix}. Name a folder, for Parquet, or a .graphml file.")
    graph.require_whole()
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise InputError(f"{out} exists. Choose a new name, or delete it first.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with step("Exporting the graph"), drafting() as drafts:
        draft, revision = drafts.draft(out), graph.dataset()["revision"]
        if out.suffix.lower() == ".graphml":
            draft.touch(0o600)
            write_graphml(list(_tables(graph)), draft)
        else:
            draft.mkdir(0o700)
            for kind, table in _tables(graph):
                parquet.write_table(table, draft / f"{kind.name}.parquet")
        graph.require_unchanged(revision)


def _tables(graph: Graph) -> Iterator[tuple[Kind, pa.Table]]:
    return graph.tables([kind for kind in schema.KINDS if kind not in LEFT_OUT])
