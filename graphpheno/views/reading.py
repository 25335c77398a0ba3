"""Read a view from the graph: code sets, patient columns or nutrition."""

from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from graphpheno.errors import InputError
from graphpheno.settings import Settings
from graphpheno.similarity import as_matrix
from graphpheno.views.codes import Codes
from graphpheno.views.cohort import Cohort
from graphpheno.views.nutrition import feeding
from graphpheno.views.scaling import fit_scales, scaled
from graphpheno.views.view import View


class ViewSettings(Settings):
    codes: Literal["diagnoses", "drugs"] | None = None
    level: str | int | list[str | int] | None = None
    columns: list[str] | None = None
    nutrition: Literal["mean", "share"] | None = None
    days: tuple[int, int] | None = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if sum(map(bool, (self.codes, self.columns, self.nutrition))) != 1:
            raise InputError("A view needs one of `codes`, `columns` and `nutrition`.")
        if (self.level is not None and not self.codes) or (self.days and not self.nutrition):
            raise InputError("`level` goes with `codes`, and `days` with `nutrition`.")
        if self.days and self.days[0] > self.days[1]:
            raise InputError("`days` is the first day, then the last.")
        return self


def read_view(cohort: Cohort, name: str, **keys: Any) -> View:
    """The keys are those of a view in a study file: `codes` and `level`, `columns`, or `nutrition` and `days`."""
    settings = ViewSettings(**keys)
    if settings.codes:
        return _code_view(cohort, name, settings, Codes.read(cohort.graph, settings.codes, cohort.ids))
    if settings.nutrition:
        table, reaches_end = feeding(cohort, settings.nutrition, settings.days)
        return replace(_number_view(cohort, name, settings, table), reaches_end=reaches_end)
    columns = sorted({str(cohort.column(column).name) for column in settings.columns or ()})
    return _number_view(cohort, name, ViewSettings(columns=columns), cohort.patients[columns])


def _code_view(cohort: Cohort, name: str, settings: ViewSettings, codes: Codes) -> View:
    level = settings.level
    sets = codes.held if level is None else codes.at_levels(level if isinstance(level, list) else [level])
    is_recorded, used = np.diff(sets.indptr) > 0, np.flatnonzero(sets.sum(axis=0))
    nodes = codes.nodes.iloc[used]
    names = nodes["code"].mask(nodes["code"].duplicated(keep=False), nodes["system"] + ":" + nodes["code"])
    features = pd.DataFrame({"name": names.array, "high": np.array(codes.titles(), object)[used], "low": ""})
    return View(name, cohort, settings.given(), is_recorded, as_matrix(sets[is_recorded][:, used]), features)


def _number_view(cohort: Cohort, name: str, settings: ViewSettings, table: pd.DataFrame) -> View:
    is_recorded = table.notna().any(axis=1).to_numpy()
    scales = fit_scales(table)
    names = [f"{each.column}={each.equals}" if isinstance(each.equals, str) else each.column for each in scales]
    features = pd.DataFrame([each.words() for each in scales], columns=["high", "low"]).assign(name=names)
    return View(name, cohort, settings.given(), is_recorded, scaled(table[is_recorded], scales), features, scales)
