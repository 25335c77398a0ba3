"""From the names in [targeting] to the outcome, the views and the phenotypes that they stand for."""

from collections.abc import Sequence

from graphpheno.analyses import Outcome, Targeting, target
from graphpheno.analyses.targeting import Design
from graphpheno.errors import InputError, suggest
from graphpheno.phenotypes import Phenotyping
from graphpheno.study.file import StudyTargeting
from graphpheno.views import View


def check_targeting(settings: StudyTargeting, views: Sequence[View], outcomes: Sequence[Outcome], seed: int) -> None:
    used = [*_own_views(settings, views), *_named([*settings.phenotypes, *settings.neighbours], views, "view")]
    Design.of(_outcome(settings, outcomes), [*view.parts for view in used], settings, seed)


def targeting_of(
    settings: StudyTargeting,
    views: Sequence[View],
    phenotypings: Sequence[Phenotyping],
    outcomes: Sequence[Outcome],
    seed: int,
) -> Targeting:
    first = {each.view.name: each for each in reversed(phenotypings) if not each.failure}
    for name in {*settings.phenotypes} - first.keys():
        raise InputError(f"[targeting] wants the phenotypes of {name!r}, and no method found any there.")
    return target(
        _outcome(settings, outcomes),
        _own_views(settings, views),
        phenotypes=[first[name] for name in settings.phenotypes],
        neighbours=_named(settings.neighbours, views, "view"),
        seed=seed,
        **settings.keys,
    )


def _outcome(settings: StudyTargeting, outcomes: Sequence[Outcome]) -> Outcome:
    if not outcomes or (len(outcomes) > 1 and not settings.outcome):
        raise InputError("[targeting] needs an outcome. Define it in [outcomes] and, of several, name it as `outcome`.")
    return _named([settings.outcome or outcomes[0].name], outcomes, "outcome")[0]


def _own_views(settings: StudyTargeting, views: Sequence[View]) -> list[View]:
    if settings.views is None:
        return [view for view in views if not view.onsets and not view.fused]
    return _named(settings.views, views, "view")


def _named[Each: (View, Outcome)](names: Sequence[str], among: Sequence[Each], what: str) -> list[Each]:
    known = {each.name: each for each in among}
    for name in names:
        if name not in known:
            raise InputError(f"[targeting] has {name!r}, which is no {what}. {suggest(name, known)}")
    return [known[name] for name in dict.fromkeys(names)]
