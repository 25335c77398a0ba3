"""A yes-or-no outcome, from a flag, a count, or an event and its time."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from graphpheno.errors import InputError, suggest
from graphpheno.outcomes.censoring import within_horizon
from graphpheno.settings import Settings
from graphpheno.views import Cohort


class OutcomeSettings(Settings):
    column: str | None = None
    above: float | Literal["upper quartile"] | None = None
    equals: str | int | None = None
    event: str | None = None
    time: str | None = None
    within: PositiveFloat | None = None
    landmark: NonNegativeFloat | None = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        timed = (self.event, self.time, self.within)
        if not (all(timed) and not self.column) and not (self.column and not any(timed) and self.landmark is None):
            raise InputError("An outcome needs either `column`, or all of `event`, `time` and `within`.")
        if self.above is not None and self.equals is not None:
            raise InputError("An outcome takes `above` or `equals`, not both.")
        if self.within and (self.landmark or 0) >= self.within:
            raise InputError("`landmark` must come before `within`.")
        return self

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.column, self.event, self.time) if name]


@dataclass(frozen=True, eq=False)
class Outcome:
    name: str
    settings: OutcomeSettings  # with a quartile replaced by its value
    cohort: Cohort
    observed: pd.DataFrame  # by id, for everyone in the graph who is at risk: event (missing if censored), time
    known: pd.DataFrame  # by id, for those of the cohort: event, weight (0 if censored)


def read_outcome(cohort: Cohort, name: str, **keys: Any) -> Outcome:
    """The keys are those of an outcome in a study file."""
    settings = OutcomeSettings(**keys)
    values = cohort.column(settings.columns[0])
    if settings.above is not None and values.dtype.kind not in "if":
        raise InputError(f"Outcome {name!r}: `above` needs numbers, and {values.name!r} holds none.")
    if settings.above == "upper quartile":
        settings = settings.model_copy(update={"above": float(values.astype(float).quantile(0.75))})
    everyone = cohort.graph.patients(settings.columns)
    observed = (
        _happened(everyone.iloc[:, 0], settings, name).to_frame("event").assign(time=np.nan).dropna(subset="event")
    )
    if settings.within is None:
        known = observed.loc[observed.index.isin(cohort.ids), ["event"]].astype(bool).assign(weight=1.0)
        return Outcome(name, settings, cohort, observed, known)

    time = everyone.iloc[:, -1]
    if time.dtype.kind not in "if" or (time < 0).any():
        raise InputError(f"Outcome {name!r}: `time` must be a number that is never negative; {time.name!r} is not.")
    observed = observed.assign(time=time.astype(float)).dropna()
    observed = observed[observed["time"] > (-1 if settings.landmark is None else settings.landmark)]
    own = observed[observed.index.isin(cohort.ids)]
    event, weight = within_horizon(own["event"].to_numpy(bool), own["time"].to_numpy(), settings.within)
    is_censored = ~observed["event"] & (observed["time"] < settings.within)
    observed = observed.assign(
        event=(observed["event"] & (observed["time"] <= settings.within)).mask(is_censored),
        time=observed["time"].clip(upper=settings.within),
    )
    return Outcome(name, settings, cohort, observed, pd.DataFrame({"event": event, "weight": weight}, own.index))


def _happened(values: pd.Series, settings: OutcomeSettings, name: str) -> pd.Series:
    if settings.above is not None:
        happened = values > settings.above
    elif settings.equals is not None:
        text = (values.astype("Int64") if values.dtype.kind == "b" else values).astype("str")
        happened = text.str.lower() == str(settings.equals).lower()
        if not happened.any():
            hint = suggest(str(settings.equals), text.dropna().unique())
            raise InputError(f"Outcome {name!r}: {values.name!r} is never {settings.equals!r}. {hint}")
    elif values.dtype.kind == "b" or values.isna().all():
        happened = values
    else:
        raise InputError(
            f"Outcome {name!r}: {values.name!r} is not yes or no. Say which values count, with `above` or `equals`."
        )
    return happened.astype("boolean").mask(values.isna())
