"""A study's analysis of a loaded graph, with the same calls that a Python user makes."""

import warnings

from graphpheno.analyses import Outcome, Run, compare, read_outcome
from graphpheno.analyses.compare import checked_baseline
from graphpheno.clustering import Fused, Method
from graphpheno.errors import InputError, suggest
from graphpheno.graph.graph import Graph
from graphpheno.loading import Audit
from graphpheno.phenotypes import Phenotyping, judge_view, try_phenotypes
from graphpheno.study.file import PhenotypeSettings, Study
from graphpheno.study.findings import check_findings, findings_of
from graphpheno.study.targeting import check_targeting, targeting_of
from graphpheno.views import Cohort, View, fuse, read_view, select


def analysed(study: Study, methods: dict[str, Method], graph: Graph, seed: int, audit: Audit) -> Run:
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


def check(study: Study, methods: dict[str, Method], graph: Graph, seed: int) -> None:
    """Whatever mistake can show before anything is fitted."""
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
