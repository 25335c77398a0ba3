"""Load a study, run it into a graph and a folder, and assign new patients by it."""

import json
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from graphpheno.analyses import Assignment, Run, assign, save_run
from graphpheno.analyses.saving import NEIGHBOURS
from graphpheno.drafts import drafting
from graphpheno.errors import InputError
from graphpheno.graph.copying import gathering
from graphpheno.graph.graph import Graph, in_memory
from graphpheno.graph.graph import open as open_graph
from graphpheno.loading import Audit, load, stage, store
from graphpheno.report.files import draft_results, holding_folder
from graphpheno.study.analysing import analysed, check
from graphpheno.study.file import read_study

OWN_GRAPH, POINTER = "graph.duckdb", "run.json"

type Located = Graph | str | Path  # a graph that is open, or its path or URI


def load_study(file: str | Path, graph: Located, *, replace: bool = False) -> Audit:
    """Only the loading step."""
    with _borrowed(graph) as opened:
        return load(opened, **read_study(file).tables, replace=replace)


def run_study(
    file: str | Path, out: str | Path, *, graph: Located | None = None, seed: int | None = None, replace: bool = False
) -> Run:
    """Load, analyse, store the run and write its tables. With no `graph`, one in `out` follows the files.

    The run's `cohort.graph` is left open.
    """
    study, graph = read_study(file), open_graph(graph) if isinstance(graph, str | Path) else graph
    seed = study.seed if seed is None else seed
    methods, staged = study.phenotypes.estimators(seed), stage(study)
    study = study.with_views(staged.parts)
    with in_memory() as trial:  # a study's mistakes show here, before the real graph changes
        store(trial, staged)
        check(study, methods, trial, seed)
        content = trial.fingerprint()
    pointer = json.dumps({"run": study.name, "graph": graph and _from_anywhere(graph.location)})
    with holding_folder(out), drafting() as drafts:  # the files change last, and only if all else went well
        if graph is None:
            graph, replace = open_graph(Path(out, "private", OWN_GRAPH)), True
        rows = staged.rows + len(staged.ids) * NEIGHBOURS * len(study.views)
        with gathering(graph, rows), graph.exclusive(), _keeping_earlier_runs(graph, content):
            store(graph, staged, replace=replace)
            audit = staged.audit
            del staged  # from here on the graph has the tables
            run = analysed(study, methods, graph, seed, audit)
            draft_results(run, out, drafts, **study.report.given())
            drafts.write(Path(out, "private", POINTER), pointer)
            save_run(graph, run)
    return run


def _keeping_earlier_runs(graph: Graph, content: str) -> AbstractContextManager[None]:
    """New data stands or falls with its run. That shuts readers out of a file, so it is done only if it matters."""
    return graph.atomic() if graph.dataset() and graph.fingerprint() != content else nullcontext()


def assign_study(out: str | Path, file: str | Path, *, graph: Located | None = None) -> Assignment:
    """Assign the patients that the study file loads, by the run whose results are in `out`."""
    pointer = Path(out, "private", POINTER)
    if not pointer.is_file():
        raise InputError(f"{out} holds no finished run. Name the folder that was given to `run` as --out.")
    stored, tables = json.loads(pointer.read_text(encoding="utf-8")), read_study(file).tables
    with _borrowed(graph or stored["graph"] or pointer.with_name(OWN_GRAPH)) as opened:
        return assign(opened, stored["run"], **tables)


def _borrowed(graph: Located) -> AbstractContextManager[Graph]:
    """It is closed afterwards only if it is opened here."""
    return nullcontext(graph) if isinstance(graph, Graph) else open_graph(graph)


def _from_anywhere(location: str) -> str:
    return location if "://" in location else str(Path(location).expanduser().resolve())
