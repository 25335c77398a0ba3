"""The analyses that a study's views call for, and those that it asks for."""

import warnings
from collections.abc import Iterator, Mapping, Sequence

from graphpheno.analyses import Outcome
from graphpheno.analyses.findings import (
    AssociationSettings,
    Finding,
    associate,
    describe_ages,
    describe_codes,
    describe_feeding,
    group_by_admission,
    reproduce,
    vary,
)
from graphpheno.analyses.findings.columns import features_of
from graphpheno.analyses.findings.exposure import followed
from graphpheno.analyses.findings.sensitivity import changed
from graphpheno.clustering import Dpgmm, Fused, Method
from graphpheno.errors import InputError, suggest
from graphpheno.phenotypes import Phenotyping
from graphpheno.study.file import Study
from graphpheno.views import View


def check_findings(
    study: Study, views: Sequence[View], methods: Mapping[str, Method], outcomes: Sequence[Outcome]
) -> None:
    """Whatever mistake can show before any phenotypes are found."""
    named = {view.name: view for view in views}
    for name, changes in study.sensitivity.items():
        if name not in named:
            raise InputError(f"[sensitivity] has {name!r}, which is no view. {suggest(name, named)}")
        for change in changes:
            changed(named[name], change)
    if study.feeding.given() and not any(view.daily for view in views):
        raise InputError("[feeding] describes a view of nutrition, and the study has none.")
    for view in views[:1]:
        study.feeding.check(view.cohort)
    if settings := study.associations:
        view = _exposure(settings, views)
        own = [label for label, method in methods.items() if isinstance(method, Fused) == bool(view.fused)]
        if (method := settings.method or next(iter(own), "")) not in own:
            raise InputError(f"[associations] has no method {method!r} on {view.name!r}. {suggest(method, own)}")
        features_of(view.cohort, [*settings.admission, *settings.adjust_for])
        if settings.site:
            view.cohort.column(settings.site)
        for outcome in _outcomes(settings, outcomes):
            followed(view, outcome, settings.adjust_for, settings.at_risk)


def findings_of(study: Study, phenotypings: Sequence[Phenotyping], outcomes: Sequence[Outcome]) -> Iterator[Finding]:
    fitted = [each for each in phenotypings if len(each.found)]
    for each in fitted:
        if "codes" in each.view.definition:
            yield describe_codes(each)
        if each.view.onsets:
            yield describe_ages(each)
        if each.view.daily:
            yield describe_feeding(each, **study.feeding.given())
        if each.view.daily and isinstance(each.estimator, Dpgmm):
            yield reproduce(each, **study.feeding.given())
        if changes := study.sensitivity.get(each.view.name):
            yield vary(each, changes)
    if settings := study.associations:
        view = _exposure(settings, [each.view for each in phenotypings])
        chosen = next(each for each in phenotypings if each.view is view and settings.method in (None, each.method))
        try:
            yield from _associations(settings, chosen, outcomes)
        except InputError as error:  # it shows only once the phenotypes are known, and is no reason to lose the run
            warnings.warn(f"{error} There are no associations.", stacklevel=2)


def _associations(settings: AssociationSettings, found: Phenotyping, outcomes: Sequence[Outcome]) -> Iterator[Finding]:
    yield (groups := group_by_admission(found, settings.admission, site=settings.site, groups=settings.groups))
    keys = settings.model_dump(include={"adjust_for", "site", "at_risk"})
    yield associate(found, _outcomes(settings, outcomes), settings.pairs or groups, **keys)


def _exposure(settings: AssociationSettings, views: Sequence[View]) -> View:
    """By default the first view of nutrition, or else the first of patients."""
    named = {view.name: view for view in sorted(views, key=lambda view: not view.daily) if not view.onsets}
    if (name := settings.view or next(iter(named), "")) not in named:
        raise InputError(f"[associations] needs a view of patients, and {name!r} is none. {suggest(name, named)}")
    return named[name]


def _outcomes(settings: AssociationSettings, defined: Sequence[Outcome]) -> list[Outcome | str]:
    named = {outcome.name: outcome for outcome in defined}
    return [
        named.get(name, name)
        for name in ([settings.outcome] if isinstance(settings.outcome, str) else settings.outcome)
    ]
