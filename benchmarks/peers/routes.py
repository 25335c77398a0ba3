"""`graphpheno run` on the discharges, from the file to stored edges and communities, into each kind of graph."""

import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import graphpheno as gp
from benchmarks.inputs import shared

STUDY = """
patients = {{ file = '{file}', id = "id" }}
diagnoses = {{ file = '{file}', patient = "id", code = "dx*", system = "icd9cm" }}
views = {{ diagnoses = {{ codes = "diagnoses", level = "category" }} }}
"""
ONE_RUN = 'phenotypes = { methods = [{ name = "louvain", restarts = 1 }], stability = "none", verdicts = false }\n'


def write_study(folder, more=ONE_RUN):
    study = Path(folder, "discharges.toml")
    study.write_text(STUDY.format(file=shared("data/nhds/discharges.csv.gz").resolve()) + more)
    return study


@contextmanager
def embedded(folder):
    yield str(Path(folder, "graph.duckdb"))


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


ROUTES = {
    "embedded": (embedded, ONE_RUN),
    "an empty local Neo4j, by import": (empty_server, ONE_RUN),
    "a running Neo4j, in batches": (server_in_use, ONE_RUN),
    "embedded, with the default restarts and checks": (embedded, ""),
}


def seconds(graph, more):
    """Of the whole command, with Python's start and the tables of results."""
    with tempfile.TemporaryDirectory() as folder, graph(folder) as location:
        command = ["graphpheno", "run", write_study(folder, more), "--out", folder, "--graph", location]
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", *command], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start


def report(peers=None):
    peers = peers or {}
    print("\n### From the file to stored edges and communities\n")
    print("| Into | Seconds |" + "".join(f" Times faster than {name} ({time:.0f} s) |" for name, time in peers.items()))
    print("|" + "---|" * (2 + len(peers)))
    seconds(*ROUTES["embedded"])  # fills the compile cache
    for name, route in ROUTES.items():
        ours = seconds(*route)
        print(f"| {name} | {ours:.1f} |" + "".join(f" {each / ours:.1f} |" for each in peers.values()), flush=True)
