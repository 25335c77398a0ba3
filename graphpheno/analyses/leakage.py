"""Keep out of an outcome's features whatever would give it away."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from graphpheno.analyses.features import raw
from graphpheno.analyses.outcome import Outcome, links_behind
from graphpheno.errors import InputError
from graphpheno.outcomes.giveaways import giveaways
from graphpheno.outcomes.target import Target
from graphpheno.phenotypes import Phenotyping, try_phenotypes
from graphpheno.views import Cohort, View, fuse, reread
from graphpheno.views.population import mentions

FIRST_EVENTS = 5
TELLING = 0.5  # between the shares linked of those with and without the event


def check_view(outcome: Outcome, view: View) -> None:
    name, settings = outcome.name, outcome.settings
    if view.onsets:
        raise InputError(f"The rows of {view.name!r} are diagnoses, which have no outcomes.")
    if not view.cohort.ids.equals(outcome.cohort.ids):
        raise InputError(f"The view {view.name!r} and the outcome {name!r} are of different cohorts.")
    _check_against(outcome, repr(view.name), view.inputs, view.cohort)
    if "nutrition" in view.definition:
        # Death shortens a stay, so feeding over a span that not everyone lived through encodes death.
        if "days" not in view.definition:
            raise InputError(
                f"The view {view.name!r} covers whole stays, whose length gives outcomes away. Give it `days`."
            )
        if settings.time and (settings.landmark is None or _is_early(outcome, view, settings.landmark)):
            raise InputError(
                f"The outcome {name!r} needs a `landmark` at the end of the days of the view {view.name!r}, in the "
                f"unit of {settings.time!r}. Only patients still at risk then are scored."
            )


def check_expression(outcome: Outcome, user: str, expression: str) -> None:
    used = [name for name in outcome.cohort.population.columns if mentions(expression, name)]
    _check_against(outcome, user, used, outcome.cohort)


def _check_against(outcome: Outcome, user: str, used: Sequence[str], used_in: Cohort) -> None:
    check_features(outcome.cohort, outcome.name, outcome.settings.columns, outcome.known["event"], user, used, used_in)


def at_risk(outcome: Outcome, views: Sequence[View]) -> Target:
    """The patients whom those views may score."""
    known, rows = outcome.known, outcome.rows
    target = Target(rows, known["event"].to_numpy(), known["weight"].to_numpy(), outcome.cohort.persons[rows])
    for view in views:
        target = target.part(sees_window_end(view, outcome)[target.rows])
    return target


def sees_window_end(view: View, outcome: Outcome | None) -> np.ndarray:
    """Who may be scored by a view: of a nutrition window, who reach its end, unless a landmark vouches for all."""
    everyone = np.ones(len(view.is_recorded), dtype=bool)
    if view.reaches_end is None or "days" not in view.definition:
        return everyone
    if outcome is None or outcome.settings.landmark is None or outcome.settings.landmark < view.definition["days"][1]:
        return view.reaches_end
    # A landmark in hours only seems late enough. Then the first events after it all fall within the window.
    first = outcome.known.query("event").nsmallest(FIRST_EVENTS, "time", keep="all").index
    is_inside = len(first) >= FIRST_EVENTS and not first.isin(view.cohort.ids[view.reaches_end]).any()
    return view.reaches_end if is_inside else everyone


def check_features(
    cohort: Cohort, outcome: str, own: Sequence[str], values: pd.Series, user: str, used: Sequence[str], used_in: Cohort
) -> None:
    """Refuse `used` columns that share a source with the outcome's `own`, or whose link gives its `values` away."""
    sources = {*cohort.population.made_from(column, measured_only=True) for column in own}
    for column in used:
        if shared := sources & used_in.population.made_from(column):
            raise InputError(f"{min(shared)!r} defines the outcome {outcome!r}, so {user} cannot have {column!r}.")
        for link, flag in links_behind(cohort, column).items() if values.dtype.kind == "b" else ():
            has_row, events = flag.reindex(values.index).to_numpy(bool, na_value=False), values.to_numpy()
            if 0 < events.mean() < 1 and abs(has_row[events].mean() - has_row[~events].mean()) > TELLING:
                raise InputError(
                    f"Having a row in [links.{link}] gives the outcome {outcome!r} away, so {user} cannot have "
                    f"{column!r}."
                )


def _is_early(outcome: Outcome, view: View, landmark: float) -> bool:
    """The outcome's time may have another unit than days, so the data must show that the window was still open."""
    known, reaches_end = outcome.known, outcome.known.index.isin(view.cohort.ids[view.reaches_end])
    return (
        landmark < view.definition["days"][1]
        and (known["time"][known["event"]] < known["time"][reaches_end].min()).any()
    )


def without_excluded(outcome: Outcome, phenotypings: Sequence[Phenotyping]) -> list[Phenotyping]:
    """Where the outcome's excluded codes change a view, its phenotypes are found again without them."""
    if not (excluded := outcome.settings.excluded):
        return list(phenotypings)
    suffix = " without " + ", ".join(code for codes in excluded.values() for code in codes)
    cohort_of = cache(lambda cohort: cohort.without(excluded))

    @cache
    def cleaned(view: View) -> View:
        again = fuse(list(map(cleaned, view.fused))) if view.fused else reread(view, cohort_of(view.cohort))
        return view if again.fingerprint == view.fingerprint else replace(again, name=view.name + suffix)

    return [
        each if cleaned(each.view) is each.view else try_phenotypes(cleaned(each.view), each.estimator, each.method)
        for each in phenotypings
    ]


def suspects(views: Sequence[View], target: Target) -> pd.DataFrame:
    """view, feature, why: the lone features that nearly give the outcome away."""
    known, found = target.part(target.weights > 0), []
    for view in views:
        names = [*view.features["high" if "codes" in view.definition else "name"], "nothing recorded"]
        found += [
            (view.name, names[column], why) for column, why in giveaways(raw(view)[known.rows], known.events).items()
        ]
    return pd.DataFrame(found, columns=["view", "feature", "why"])
