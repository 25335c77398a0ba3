"""Load and run a study, with the same calls that a Python user makes."""

import json
import warnings
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import graphpheno.graph.graph
from graphpheno.analyses import Assignment, Outcome, Run, assign, compare, read_outcome, save_run
from graphpheno.analyses.compare import checked_baseline
from graphpheno.analyses.saving import NEIGHBOURS
from graphpheno.clustering import Fused, Method
from graphpheno.drafts import drafting
from graphpheno.errors import InputError, suggest
from graphpheno.graph.copying import gathering
from graphpheno.graph.graph import Graph, in_memory
from graphpheno.loading import Audit, load, stage, store
from graphpheno.phenotypes import Phenotyping, judge_view, try_phenotypes
from graphpheno.report.files import draft_results, holding_folder
from graphpheno.study.file import PhenotypeSettings, Study, read_study
from graphpheno.study.findings import check_findings, findings_of
from graphpheno.study.targeting import check_targeting, targeting_of
from graphpheno.views import Cohort, View, fuse, read_view, select

OWN_GRAPH, POINTER = "graph.duckdb", "run.json"


def load_study(file: str | Path, graph: Graph, *, replace: bool = False) -> Audit:
    """Only the loading step."""
    return load(graph, **read_study(file).tables, replace=replace)


def run_study(
    file: str | Path, out: str | Path, *, graph: Graph | None = None, seed: int | None = None, replace: bool = False
) -> Run:
    """Load, analyse, store the run and write its tables. With no `graph`, one in `out` follows the files."""
    study = read_study(file)
    seed = study.seed if seed is None else seed
    methods, staged = study.phenotypes.estimators(seed), stage(study)
    study = study.with_views(staged.parts)
    with in_memory() as trial:  # a study's mistakes show here, before the real graph changes
        store(trial, staged)
        _check(study, methods, trial, seed)
        content = trial.fingerprint()
    private, location = Path(out, "private"), graph.location if graph else OWN_GRAPH
    with holding_folder(out), drafting() as drafts:  # the files change last, and only if all else went well
        if graph is None:
            graph, replace = graphpheno.graph.graph.open(private / OWN_GRAPH), True
        rows = staged.rows + len(staged.ids) * NEIGHBOURS * len(study.views)
        with gathering(graph, rows), graph.exclusive(), _keeping_earlier_runs(graph, content):
            store(graph, staged, replace=replace)
            audit = staged.audit
            del staged  # from here on the graph has the tables
            run = _analysed(study, methods, graph, seed, audit)
            draft_results(run, out, drafts, **study.report.given())
            drafts.write(private / POINTER, json.dumps({"run": run.name, "graph": location}))
            save_run(graph, run)
    return run


def _keeping_earlier_runs(graph: Graph, content: str) -> AbstractContextManager[None]:
    """New data stands or falls with its run. That shuts readers out of a file, so it is done only if it matters."""
    return graph.atomic() if graph.dataset() and graph.fingerprint() != content else nullcontext()


def assign_study(out: str | Path, file: str | Path, *, graph: Graph | None = None) -> Assignment:
    """Assign the patients that the study file loads, by the run whose results are in `out`."""
    pointer = Path(out, "private", POINTER)
    if not pointer.is_file():
        raise InputError(f"{out} holds no finished run. Name the folder that was given to `run` as --out.")
    stored, tables = json.loads(pointer.read_text(encoding="utf-8")), read_study(file).tables
    if graph:
        return assign(graph, stored["run"], **tables)
    with graphpheno.graph.graph.open(
        pointer.with_name(OWN_GRAPH) if stored["graph"] == OWN_GRAPH else stored["graph"]
    ) as graph:
        return assign(graph, stored["run"], **tables)


def _analysed(study: Study, methods: dict[str, Method], graph: Graph, seed: int, audit: Audit) -> Run:
    cohort, views, outcomes = _read(study, methods, graph)
    clustered = views if study.finds_phenotypes else []
    phenotypings = [each for view in clustered for each in _phenotypings(view, methods, study.phenotypes)]
    verdicts = {
        view.name: judge_view(view, seed=seed) for view in clustered if study.phenotypes.verdicts and not view.fused
    }
    of_patients = [each for each in phenotypings if not each.view.onsets]
    compared = outcomes if study.finds_phenotypes else []
    comparisons = [compare(outcome, of_patients, seed=seed, **study.prediction.given()) for outcome in compared]
    targeting = targeting_of(study.targeting, views, phenotypings, outcomes, seed) if study.targeting else None
    findings = findings_of(study, phenotypings, outcomes)
    return Run(study.name, cohort, phenotypings, comparisons, verdicts, study.title, seed, audit, findings, targeting)


def _read(study: Study, methods: dict[str, Method], graph: Graph) -> tuple[Cohort, list[View], list[Outcome]]:
    cohort = select(graph, **study.cohort.given() | {"derived": {**study.cohort.derived, **study.derived}})
    views = [read_view(cohort, name, **view.given()) for name, view in study.views.items()]
    outcomes = [read_outcome(cohort, name, **outcome.given()) for name, outcome in study.outcomes.items()]
    if any(isinstance(method, Fused) for method in methods.values()):
        views.append(fuse([view for view in views if not view.onsets]))
    return cohort, views, outcomes


def _check(study: Study, methods: dict[str, Method], graph: Graph, seed: int) -> None:
    _, views, outcomes = _read(study, methods, graph)
    for outcome in outcomes if study.finds_phenotypes else ():
        checked_baseline(outcome, [view for view in views if not view.onsets and not view.fused], study.prediction)
    if study.targeting:
        check_targeting(study.targeting, views, outcomes, seed)
    check_findings(study, views, methods, outcomes)
    for view, named in study.phenotypes.names.items():
        for name, known in [(view, [each.name for each in views]), *((method, list(methods)) for method in named)]:
            if name not in known:
                raise InputError(f"[phenotypes.names] has {name!r}, which the study does not. {suggest(name, known)}")


def _phenotypings(view: View, methods: dict[str, Method], settings: PhenotypeSettings) -> list[Phenotyping]:
    found: list[Phenotyping] = []
    for label, method in methods.items():
        if isinstance(method, Fused) == bool(view.fused):
            found.append(try_phenotypes(view, method, label, settings.resamples_for(len(found)), settings.seeds))
            try:
                found[-1] = found[-1].renamed(settings.names.get(view.name, {}).get(label, {}))
            except InputError as error:  # no reason to lose the run
                warnings.warn(f"{error} Its names are not used.", stacklevel=2)
    return found
