"""Bring the graph into line with checked tables, writing only those that have changed."""

from typing import Any

import pyarrow as pa

from graphpheno.errors import GraphError
from graphpheno.graph import schema
from graphpheno.graph.columns import columns_to_json
from graphpheno.graph.copying import gathering
from graphpheno.graph.graph import LOADING, Graph, Writer, exclusively
from graphpheno.graph.schema import KEY, Kind, Node, Relationship
from graphpheno.graph.store import Where
from graphpheno.loading.audit import Audit
from graphpheno.loading.staging import Part, Staged, stage
from graphpheno.loading.tables import Tables
from graphpheno.progress import step

NODES_OF = {table: kind.target for table, kind in schema.EVENTS.items()}


def load(graph: Graph, *, replace: bool = False, **tables: Any) -> Audit:
    """Check the tables, then write them. A graph holds one dataset: another one needs `replace`.

    `tables` are `patients`, `diagnoses`, `drugs`, `measurements`, `nutrition` and `links`, or a `source` of them.
    """
    staged = stage(Tables(**tables))
    with gathering(graph, staged.rows):
        store(graph, staged, replace=replace)
    return staged.audit


@exclusively
def store(graph: Graph, staged: Staged, *, replace: bool = False) -> None:
    """Tables that `staged` lacks stay in the graph, unless `replace` is set."""
    pa.default_memory_pool().release_unused()  # Arrow would keep what the text took, and the database could not use it
    held = {row[KEY]: row["fingerprint"] for row in graph.read(schema.SOURCE).to_pylist()}
    conflict = graph.dataset() and _conflict(graph, staged, held)
    if conflict and not replace:
        raise GraphError(
            f"{graph.location} already holds another dataset: {conflict}.\n"
            "Use another graph, or pass --replace (in Python, replace=True) to delete it with its runs."
        )
    is_fresh = bool(conflict) or not graph.dataset()
    held = {} if is_fresh else held
    changed = [name for name, part in staged.parts.items() if held.get(name) != part.fingerprint]
    kept = () if replace else held.keys() - staged.emptied
    dropped = [name for name in NODES_OF if name not in staged.parts and name not in kept]
    if not changed and not held.keys() & dropped and LOADING not in graph.unfinished():
        return
    # A table's record goes first and comes back last, so that half a table never passes for a whole one.
    clear: list[tuple[Kind, Where]] = [(schema.SOURCE, {KEY: changed + dropped})]
    clear += [(NODES_OF[name], {}) for name in dropped]
    clear += [
        each
        for name in changed
        if name in NODES_OF and not is_fresh
        for each in _outdated(graph, staged.parts[name], NODES_OF[name])
    ]
    stale = {} if is_fresh else {c.property: c.arrow_type() for c in graph.patient_columns() if c not in staged.columns}
    if "nutrition" in (held.keys() & dropped) | {*changed} and not is_fresh:
        stale["nutrition_days"] = schema.PATIENT.properties["nutrition_days"]

    with (
        step("Writing the tables to the graph"),
        graph.writing(LOADING, graph.everything() if is_fresh else clear) as writer,
    ):
        _erase_properties(writer, staged, stale)
        for name in changed:
            part = staged.parts[name]
            for kind, table in part.tables.items():
                writer.write(kind, table)
            writer.put(schema.SOURCE, name, name=name, rows=part.rows, fingerprint=part.fingerprint)
        writer.put(
            schema.DATASET,
            "dataset",
            name=staged.origin.name if staged.origin else "a DataFrame",
            source=str(staged.origin or ""),
            format=schema.FORMAT_VERSION,
            columns=columns_to_json(staged.columns),
        )


def _conflict(graph: Graph, staged: Staged, held: dict[str, str]) -> str | None:
    """Why the staged patients are not the graph's own, or a later state of them."""
    if held.get("patients") == staged.parts["patients"].fingerprint:
        return None
    dataset = graph.dataset()
    if dataset["source"] != str(staged.origin):
        return f"its patients came from {dataset['source'] or dataset['name']}, and these differ"
    stored = graph.read(schema.PATIENT, [KEY])[KEY].to_pandas()
    gone = (~stored.isin(staged.ids)).sum()
    return f"{gone:,} of its patients are no longer in {dataset['name']}" if gone else None


def _outdated(graph: Graph, part: Part, node: Node) -> list[tuple[Kind, Where]]:
    """A changed table's relationships, and the nodes that it no longer has. The others keep what analysts added."""
    gone = set(graph.read(node, [KEY])[KEY].to_pylist()) - set(part.tables[node].get(KEY, ()))
    links: list[tuple[Kind, Where]] = [(kind, {}) for kind in part.tables if isinstance(kind, Relationship)]
    return [*links, (node, {KEY: sorted(gone)})] if gone else links


def _erase_properties(writer: Writer, staged: Staged, types: dict[str, pa.DataType]) -> None:
    if types:
        nulls = {name: pa.nulls(len(staged.ids), arrow) for name, arrow in types.items()}
        writer.write(schema.PATIENT, pa.table({KEY: pa.array(staged.ids), **nulls}))
