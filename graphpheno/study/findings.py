"""The analyses that a study's views call for, and those that it asks for."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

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
from graphpheno.errors import InputError, reason_for, suggest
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
        view = _exposure(
            settings,
            [view for view in views if any(isinstance(each, Fused) == bool(view.fused) for each in methods.values())],
        )
        own = [label for label, method in methods.items() if isinstance(method, Fused) == bool(view.fused)]
        if (method := settings.method or own[0]) not in own:
            raise InputError(f"[associations] has no method {method!r} on {view.name!r}. {suggest(method, own)}")
        features_of(view.cohort, [*settings.admission, *settings.adjust_for])
        if settings.site:
            view.cohort.column(settings.site)
        for outcome in _outcomes(settings, outcomes):
            followed(view, outcome, [*settings.adjust_for, *settings.admission], settings.at_risk)


def findings_of(study: Study, phenotypings: Sequence[Phenotyping], outcomes: Sequence[Outcome]) -> list[Finding]:
    found: list[Finding] = []
    for each in (each for each in phenotypings if len(each.found)):
        feeding, changes = study.feeding.given(), study.sensitivity.get(each.view.name, [])
        analyses: list[tuple[Callable[..., Finding], object, dict]] = [  # each, whether it applies, and its keys
            (describe_codes, "codes" in each.view.definition, {}),
            (describe_ages, each.view.onsets, {}),
            (describe_feeding, each.view.daily, feeding),
            (reproduce, each.view.daily and isinstance(each.estimator, Dpgmm), feeding),
            (vary, changes, {"changes": changes}),
        ]
        for analysis, applies, keys in analyses:
            if applies:
                with _survived(analysis.__name__, each):
                    found.append(analysis(each, **keys))
    if settings := study.associations:
        view = _exposure(settings, [each.view for each in phenotypings])
        chosen = next(each for each in phenotypings if each.view is view and settings.method in (None, each.method))
        with _survived("[associations]", chosen):
            found.append(
                groups := group_by_admission(chosen, settings.admission, site=settings.site, groups=settings.groups)
            )
            keys = settings.model_dump(include={"adjust_for", "site", "at_risk"})
            found.append(associate(chosen, _outcomes(settings, outcomes), settings.pairs or groups, **keys))
    return found


@contextmanager
def _survived(analysis: str, phenotyping: Phenotyping) -> Iterator[None]:
    """One analysis that fails is no reason to lose the run."""
    try:
        yield
    except Exception as error:
        place = f"{analysis} gave nothing for {phenotyping.method} on {phenotyping.view.name}"
        warnings.warn(f"{place}. {reason_for(error)}", stacklevel=3)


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
