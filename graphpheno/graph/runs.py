"""The runs that a graph holds: list them, and drop one."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import pandas as pd

from graphpheno.errors import InputError, suggest
from graphpheno.graph import schema
from graphpheno.graph.graph import Graph, Writer, exclusively
from graphpheno.graph.schema import KEY, Kind, Relationship
from graphpheno.graph.store import Where

COLUMNS = ["name", "state", "stored", "seed", "patients", "title", "views", "outcomes"]


def list_runs(graph: Graph) -> pd.DataFrame:
    """By name, oldest first. A run is `stale` if the graph's data has changed since it was computed."""
    graph.require_data()
    now, unfinished, rows = graph.fingerprint(), graph.unfinished(), []
    for run in graph.read(schema.RUN).to_pylist():
        parameters, state = json.loads(run["parameters"]), "current" if run["fingerprint"] == now else "stale"
        facts = {
            "state": "unfinished" if write_of(run["name"]) in unfinished else state,
            "patients": list(parameters["flow"].values())[-1],
            "views": list(parameters["views"]),
            "outcomes": list(parameters["prediction"] | parameters.get("targeting", {})),
            "title": parameters["title"],
        }
        rows.append(run | facts)
    return pd.DataFrame(rows, columns=COLUMNS).sort_values(["stored", "name"]).set_index("name")


@exclusively
def drop_run(graph: Graph, name: str) -> None:
    """Delete a run's phenotypes, risks and models, and the edges and outcomes that no other run uses."""
    graph.require_data()
    if write_of(name) not in graph.unfinished() and name not in (names := graph.read(schema.RUN)[KEY].to_pylist()):
        raise InputError(f"{graph.location} has no run {name!r}. {suggest(name, names)}")
    with replacing(graph, name):
        pass
    graph.scrub()  # its models held rows of patients


def write_of(run: str) -> str:
    """The name of the write that stores or drops a run."""
    return f"run {run}"


@contextmanager
def replacing(graph: Graph, run: str, views: Collection[str] = (), outcomes: Collection[str] = ()) -> Iterator[Writer]:
    """Delete a run, and the views and outcomes that no other run uses, except those named by their keys."""
    unused, orphaned = _unused(graph, schema.USED, run) - {*views}, _orphaned(graph, run) - {*views}
    parts: list[tuple[Kind, Where]] = [
        *((kind, {"run": run}) for kind in (schema.PHENOTYPE, schema.MODEL, schema.AT_RISK_OF)),
        *((schema.SIMILAR_TO, {"view": view}) for view in unused | orphaned),
        *((schema.VIEW, {KEY: view}) for view in unused),
        *((schema.OUTCOME, {KEY: key}) for key in _unused(graph, schema.SCORED, run) - {*outcomes}),
        (schema.RUN, {KEY: run}),
    ]
    with graph.writing(write_of(run), parts) as writer:
        for view in orphaned - unused:
            writer.put(schema.VIEW, view, definition=None, neighbours=0, fingerprint=None)
        yield writer


def _orphaned(graph: Graph, run: str) -> set[str]:
    """The views whose edges are those of no other run, though one may use the same name."""
    others = {
        (row["target"], row["fingerprint"]) for row in graph.read(schema.USED).to_pylist() if row["source"] != run
    }
    stored = {(row[KEY], row["fingerprint"]) for row in graph.read(schema.VIEW).to_pylist() if row["fingerprint"]}
    return {view for view, _ in stored - others}


def _unused(graph: Graph, link: Relationship, run: str) -> set[str]:
    others = {row["target"] for row in graph.read(link, ["source", "target"]).to_pylist() if row["source"] != run}
    return set(graph.read(link.target, [KEY])[KEY].to_pylist()) - others
