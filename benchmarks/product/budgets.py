"""Whole studies, each beside the time that it should take at most on 2 cores."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.neighbors import kneighbors_graph

from benchmarks.harness import command, heading, row, timed
from benchmarks.inputs import measurements, shared
from benchmarks.product.cohorts import write_cohort
from graphpheno.similarity import as_igraph

COMMUNITIES_ALONE = 'phenotypes = { stability = "none", verdicts = false }'


def neighbours_and_louvain(points):
    """What an analyst's own notebook does for one view."""
    directed = kneighbors_graph(points, 20, n_jobs=-1)
    return np.array(as_igraph(directed.maximum(directed.T)).community_multilevel().membership)


def report():
    heading("Budgets", "Job", "Seconds", "Peak MB", "Budget")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def run(study):
            return command("run", study, "--out", folder / f"{study.parent.name} {study.stem}")

        row(
            "import graphpheno",
            timed(subprocess.check_call, [sys.executable, "-c", "import graphpheno"])[0],
            "",
            "0.5 s",
        )
        row("--help", *command("--help"), "0.5 s")
        uncompiled = os.environ | {"NUMBA_CACHE_DIR": str(folder / "compiled")}
        for turn, budget in (("the very first", "60 s"), ("after that", "30 s")):
            row(f"demo, {turn}", *command("demo", "--out", folder / turn, env=uncompiled), budget)
        row("older-adults.toml", *run(shared("studies/older-adults.toml")), "120 s")
        row("discharges.toml", *run(shared("studies/discharges.toml")), "300 s, 4,000 MB")
        peer = timed(neighbours_and_louvain, measurements(100_000))[0]
        study = write_cohort(folder / "100k", 100_000, more="")
        row("two views of 100k, with checks", *run(study), f"ten times the {peer:.0f} s of scikit-learn and igraph")
        study = write_cohort(folder / "1M", 1_000_000, views=["diagnoses"], more=COMMUNITIES_ALONE)
        row("1M patients to stored communities", *run(study), "600 s, 8,000 MB")
