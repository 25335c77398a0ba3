"""Each command, in the order of a study; and each named query from Python. A command's time includes its start."""

import tempfile
from pathlib import Path

import graphpheno as gp
from benchmarks.harness import command, heading, row
from benchmarks.product.cohorts import FURTHER_TABLES, OUTCOME, write_cohort
from benchmarks.product.queries import time_queries
from benchmarks.stores import STORES

# One view, one run and a small forest. calls.py times the defaults of each step, and shapes.py those of a whole run.
STUDY = """
phenotypes = { methods = [{ name = "louvain", restarts = 1 }], stability = "none", verdicts = false }
prediction = { split = 0.2, forest = { trees = [10], depth = [8], split = [10] } }
"""


def time_commands(folder, graph, study, size):
    new, out = write_cohort(folder / "new", 1000, more=FURTHER_TABLES, seed=1), folder / "out"
    row("--help", *command("--help"))
    row("init", *command("init", study.parent, "--out", folder / "draft.toml"))
    row("run, into an empty graph", *command("run", study, "--out", out, "--graph", graph))
    row("load, with nothing changed", *command("load", study, "--graph", graph))
    row("assign, 1,000 patients", *command("assign", out, new, "--out", folder / "assigned.csv"))
    row("runs", *command("runs", graph))
    for turn in ("first", "again"):
        row(f"query, {turn}", *command("query", graph, "phenotypes"))
    with gp.open(graph) as opened:
        queries = time_queries(opened)
    row("export", *command("export", graph, folder / "exported"))
    row("copy, to a file", *command("copy", graph, folder / "copy.duckdb"))
    row("erase", *command("erase", graph, size - 1))
    row("drop", *command("drop", graph, study.stem))
    return queries


def report(sizes, stores):
    for size in sizes:
        for name in stores:
            heading(f"Commands, {size:,} patients, {name}", "Command", "Seconds", "Peak MB")
            with tempfile.TemporaryDirectory() as folder, STORES[name](folder) as graph:
                study = write_cohort(
                    Path(folder, "tables"), size, views=["diagnoses"], more=FURTHER_TABLES + OUTCOME + STUDY
                )
                queries = time_commands(Path(folder), graph, study, size)
            heading(f"Named queries, {size:,} patients, {name}", "Query", "First, ms", "Again, ms")
            for cells in queries:
                row(*cells)
