"""A yes-or-no outcome, from a flag, a count, or an event and its time."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from graphpheno.errors import InputError, suggest
from graphpheno.graph.columns import LINKED, find_column, plain_name
from graphpheno.loading.cells.casting import FLAGS
from graphpheno.outcomes.censoring import within_horizon
from graphpheno.outcomes.incidence import CENSORED, COMPETING, EVENT
from graphpheno.settings import Settings
from graphpheno.views import Cohort


class OutcomeSettings(Settings):
    column: str | None = None
    above: float | Literal["upper quartile"] | None = None
    equals: str | bool | int | None = None
    event: str | None = None
    time: str | None = None
    within: PositiveFloat | None = None
    landmark: NonNegativeFloat | None = None
    competing: str | None = None
    competing_time: str | None = None
    exclude_codes: list[str] = []
    exclude_drugs: list[str] = []

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        timed = (self.event, self.time, self.within)
        if not (all(timed) and not self.column) and not (self.column and not any(timed)):
            raise InputError("An outcome needs either `column`, or all of `event`, `time` and `within`.")
        if (self.column and (self.competing or self.landmark is not None)) or (
            self.competing_time and not self.competing
        ):
            raise InputError("`landmark` and `competing` go with `time`, and `competing_time` with `competing`.")
        if self.above is not None and self.equals is not None:
            raise InputError("An outcome takes `above` or `equals`, not both.")
        if self.within and (self.landmark or 0) >= self.within:
            raise InputError("`landmark` must come before `within`.")
        return self

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.column, self.event, self.time, self.competing, self.competing_time) if name]

    @property
    def excluded(self) -> dict[str, list[str]]:
        return {
            table: codes for table, codes in (("diagnoses", self.exclude_codes), ("drugs", self.exclude_drugs)) if codes
        }


@dataclass(frozen=True, eq=False)
class Outcome:
    name: str
    settings: OutcomeSettings  # with a quartile replaced by its value
    cohort: Cohort
    observed: pd.DataFrame  # by id, for everyone in the graph who is at risk: event (missing if censored), time
    known: pd.DataFrame  # by id, for those of the cohort: event, weight (0 if censored), time, status
    rows: np.ndarray  # where those stand in the cohort


def read_outcome(cohort: Cohort, name: str, **keys: Any) -> Outcome:
    """The keys are those of an outcome in a study file."""
    settings, columns = OutcomeSettings(**keys), cohort.population.columns
    everyone = {own: columns[find_column(own, columns.columns, "The patients table")] for own in settings.columns}
    values = everyone[settings.columns[0]]
    _check_unlinked(cohort, values[cohort.is_member], name)
    for table, codes in settings.excluded.items():
        cohort.population.codes(table).check(codes)
    if settings.above is not None and values.dtype.kind not in "if":
        raise InputError(f"Outcome {name!r}: `above` needs numbers, and {values.name!r} holds none.")
    if settings.above == "upper quartile":
        settings = settings.model_copy(update={"above": float(values[cohort.is_member].astype(float).quantile(0.75))})
    ends = _ends(_happened(values, name, settings.above, settings.equals), everyone, settings, name)
    rows = np.where(cohort.is_member, cohort.is_member.cumsum() - 1, -1)[ends["row"]]
    horizon, own = settings.within or 0, ends.loc[rows >= 0, ["time", "status"]]
    has_ended, weight = within_horizon(own["status"].to_numpy() != CENSORED, own["time"].to_numpy(), horizon)
    known = own.assign(event=has_ended & (own["status"] == EVENT), weight=weight)
    event = ((ends["status"] == EVENT) & (ends["time"] <= horizon)).astype("boolean")
    observed = {
        "event": event.mask((ends["status"] == CENSORED) & (ends["time"] < horizon)),
        "time": ends["time"].clip(upper=horizon) if horizon else np.nan,
    }
    return Outcome(name, settings, cohort, pd.DataFrame(observed), known, rows[rows >= 0])


def _check_unlinked(cohort: Cohort, values: pd.Series, name: str) -> None:
    """A cause of death is missing for all who live, and a study of the dead alone is seldom what was meant."""
    for link, flag in links_behind(cohort, str(values.name)).items():
        if (values.isna() & ~flag.fillna(True)).mean() > 0.5:
            raise InputError(
                f"Outcome {name!r} is unknown for most patients, who have no row in [links.{link}]. Say what that "
                f'means with `otherwise` there, or study only the others with `where = "{flag.name}"`.'
            )


def links_behind(cohort: Cohort, column: str) -> dict[str, pd.Series]:
    """The links that `column` is made from, each with who has a row in it."""
    flags = cohort.patients.select_dtypes(bool).filter(regex=f"{LINKED}$")
    sources = cohort.population.made_from(column) if len(flags.columns) else ()
    links = {str(name).removesuffix(LINKED): flag for name, flag in flags.items()}
    return {
        link: flag for link, flag in links.items() if any(each.startswith(f"{plain_name(link)}_") for each in sources)
    }


def _ends(happened: pd.Series, columns: dict[str, pd.Series], settings: OutcomeSettings, name: str) -> pd.DataFrame:
    """When and how follow-up ended, for those at risk. An outcome with no time is known at time 0."""
    status = happened.astype(float)
    if not settings.time:
        return pd.DataFrame({"time": 0.0, "status": status, "row": range(len(status))}).dropna()
    time = _times(columns[settings.time], name)
    if settings.competing:
        then = _times(columns[settings.competing_time or settings.time], name)
        if (flag := columns[settings.competing]).dtype.kind != "b":
            raise InputError(
                f"Outcome {name!r}: `competing` must be yes or no. Make a flag of {flag.name!r} in [derived]."
            )
        competes = flag.fillna(False).astype(bool) & (status == CENSORED)
        competes &= then.notna() & ~(then > time)
        time, status = time.mask(competes, then), status.mask(competes, COMPETING)
    for kind, who in ((EVENT, "with"), (CENSORED, "without")):
        if time[status == kind].isna().mean() > 0.5:
            raise InputError(
                f"Outcome {name!r}: most patients {who} the event have no {settings.time!r}, and leaving them out "
                "would distort every risk. Give everyone the time to the event or to the end of follow-up."
            )
    ends = pd.DataFrame({"time": time, "status": status, "row": range(len(status))}).dropna()
    return ends if settings.landmark is None else ends[ends["time"] > settings.landmark]


def _times(values: pd.Series, name: str) -> pd.Series:
    if values.dtype.kind not in "bif" or (values < 0).any():
        raise InputError(f"Outcome {name!r}: a time must be a number that is never negative; {values.name!r} is not.")
    return values.astype(float)


def _happened(values: pd.Series, name: str, above: object = None, equals: object = None) -> pd.Series:
    if above is not None:
        happened = values > above
    elif equals is not None:
        text, wanted = values.astype("str"), str(equals).lower()
        happened = text.str.lower() == (str(FLAGS.get(wanted)).lower() if values.dtype.kind == "b" else wanted)
        if not happened.any():
            hint = suggest(str(equals), text.dropna().unique())
            raise InputError(f"Outcome {name!r}: {values.name!r} is never {equals!r}. {hint}")
    elif values.dtype.kind == "b" or values.isna().all():
        happened = values
    else:
        raise InputError(
            f"Outcome {name!r}: {values.name!r} is not yes or no. Say which values count, with `above` or `equals`."
        )
    return happened.astype("boolean").mask(values.isna())
