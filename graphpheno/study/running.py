"""Load and run a study, with the same calls that a Python user makes."""

from pathlib import Path

import graphpheno.graph.graph
from graphpheno.analyses import Run, compare, read_outcome, save_run
from graphpheno.files import private_folder
from graphpheno.graph.graph import Graph
from graphpheno.loading import Audit, store
from graphpheno.phenotypes import find_phenotypes
from graphpheno.report import write_results
from graphpheno.study.file import read_study
from graphpheno.views import read_view, select


def load_study(file: str | Path, graph: Graph, *, replace: bool = False) -> Audit:
    """Only the loading step."""
    staged = read_study(file).stage()
    store(graph, staged, replace=replace)
    return staged.audit


def run_study(
    file: str | Path, out: str | Path, *, graph: Graph | None = None, seed: int | None = None, replace: bool = False
) -> Run:
    """Load, analyse, store the run and write its tables. With no `graph`, one in `out` follows the files."""
    study = read_study(file)
    seed = study.seed if seed is None else seed
    methods, staged = study.phenotypes.estimators(seed), study.stage()
    study.check_against(staged.patients)
    private = private_folder(Path(out, "private"))
    if graph is None:
        graph, replace = graphpheno.graph.graph.open(private / "graph.duckdb"), True
    store(graph, staged, replace=replace)

    cohort = select(graph, **study.cohort.given())
    views = [read_view(cohort, name, **view.given()) for name, view in study.chosen_views().items()]
    outcomes = [read_outcome(cohort, name, **outcome.given()) for name, outcome in study.outcomes.items()]
    phenotypings = [find_phenotypes(view, method, label=label) for view in views for label, method in methods.items()]
    comparisons = [compare(outcome, phenotypings, seed=seed, **study.prediction.given()) for outcome in outcomes]
    run = Run(study.name, cohort, phenotypings, comparisons, study.title, seed, staged.audit)
    write_results(run, out)
    save_run(graph, run)
    return run
