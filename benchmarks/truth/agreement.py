"""How far seeds of Louvain agree on real views, by consensus and in single runs."""

import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

import graphpheno as gp
from benchmarks.harness import heading, row
from benchmarks.inputs import shared
from graphpheno.study.file import read_study

SEEDS = 10


def report():
    file = shared("studies/first-run.toml")
    study = read_study(file)
    columns = "View", "Restarts", "Mean ARI", "Least ARI", "Communities", "Largest", "Modularity"
    heading(f"Agreement of {SEEDS} seeds", *columns)
    with tempfile.TemporaryDirectory() as folder, gp.open(Path(folder, "graph.duckdb")) as graph:
        gp.load_study(file, graph)
        cohort = gp.select(graph, **study.cohort.given())
        views = [gp.read_view(cohort, name, **view.given()) for name, view in study.views.items()]
    for view in views:
        for restarts in (None, 1):
            fits = [gp.Louvain(restarts=restarts, random_state=seed).fit(view.profiles) for seed in range(SEEDS)]
            aris = [adjusted_rand_score(a.labels_, b.labels_) for a, b in combinations(fits, 2)]
            count, largest, quality = np.mean(
                [(f.labels_.max() + 1, np.mean(f.labels_ == 0), f.modularity_) for f in fits], axis=0
            )
            cells = f"{np.mean(aris):.3f}", f"{min(aris):.3f}", f"{count:.1f}", f"{largest:.0%}", f"{quality:.3f}"
            row(view.name, str(fits[0].restarts_), *cells)
