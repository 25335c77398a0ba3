"""`graphpheno run` on the discharges, from the file to stored edges and communities, into each kind of graph."""

import tempfile
from pathlib import Path

from benchmarks.harness import command, heading, row
from benchmarks.inputs import shared
from benchmarks.stores import embedded, empty_server, server_in_use

STUDY = """
patients = {{ file = '{file}', id = "id" }}
diagnoses = {{ file = '{file}', patient = "id", code = "dx*", system = "icd9cm" }}
views = {{ diagnoses = {{ codes = "diagnoses", level = "category" }} }}
"""
ONE_RUN = 'phenotypes = { methods = [{ name = "louvain", restarts = 1 }], stability = "none", verdicts = false }\n'


def write_study(folder, more):
    study = Path(folder, "discharges.toml")
    study.write_text(STUDY.format(file=shared("data/nhds/discharges.csv.gz").resolve()) + more)
    return study


ROUTES = {
    "embedded": (embedded, ONE_RUN),
    "an empty local Neo4j, by import": (empty_server, ONE_RUN),
    "a running Neo4j, in batches": (server_in_use, ONE_RUN),
    "embedded, with the default restarts and checks": (embedded, ""),
}


def seconds(graph, more):
    """Of the whole command, with Python's start and the tables of results."""
    with tempfile.TemporaryDirectory() as folder, graph(folder) as location:
        return command("run", write_study(folder, more), "--out", folder, "--graph", location)[0]


def report(peers):
    faster = (f"Times faster than {name} ({time:.0f} s)" for name, time in peers.items())
    heading("From the file to stored edges and communities", "Into", "Seconds", *faster)
    seconds(*ROUTES["embedded"])  # fills the compile cache
    for name, route in ROUTES.items():
        ours = seconds(*route)
        row(name, ours, *(each / ours for each in peers.values()))
