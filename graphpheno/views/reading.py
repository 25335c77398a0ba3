"""Read a view from the graph: code sets, patient columns or nutrition."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from graphpheno.errors import InputError, suggest
from graphpheno.graph.schema import KEY
from graphpheno.settings import Settings
from graphpheno.similarity import as_matrix
from graphpheno.views.codes import Level
from graphpheno.views.cohort import Cohort
from graphpheno.views.nutrition import feeding
from graphpheno.views.scaling import fit_scales, scaled, unscaled
from graphpheno.views.view import View

FEATURE_COLUMNS = ["key", "name", "high", "low"]


class ViewSettings(Settings):
    codes: Literal["diagnoses", "drugs"] | None = None
    level: Level = None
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
        return _code_view(cohort, name, settings, settings.codes)
    if settings.nutrition:
        table, reaches_end = feeding(cohort, settings.nutrition, settings.days)
        return replace(_number_view(cohort, name, settings, table), reaches_end=reaches_end)
    columns = sorted({str(cohort.column(column).name) for column in settings.columns or ()})
    return _number_view(cohort, name, ViewSettings(columns=columns), cohort.patients[columns])


def fuse(views: Sequence[View], name: str = "fused") -> View:
    """Several views as one, for the method `fused`."""
    if len(views) < 2 or any(view.fused or not view.cohort.ids.equals(views[0].cohort.ids) for view in views):
        raise InputError("Fusing takes two or more plain views of one cohort.")
    parts = tuple(sorted(views, key=lambda view: view.name))
    is_recorded = np.any([part.is_recorded for part in parts], axis=0)
    definition, matrix = {"views": [part.name for part in parts]}, np.empty((is_recorded.sum(), 0))
    return View(
        name, views[0].cohort, definition, is_recorded, matrix, pd.DataFrame(columns=FEATURE_COLUMNS), fused=parts
    )


def reread(view: View, cohort: Cohort) -> View:
    """The view with the same definition, of `cohort`."""
    if view.fused:
        return fuse([reread(part, cohort) for part in view.fused], view.name)
    return read_view(cohort, view.name, **view.definition)


def _code_view(cohort: Cohort, name: str, settings: ViewSettings, table: str) -> View:
    codes = cohort.codes(table)
    known = sorted(codes.nodes["level"].dropna().astype("str").unique())
    for level in map(str, np.atleast_1d(settings.level)) if settings.level is not None and len(codes.nodes) else ():
        if level not in known:
            raise InputError(f"View {name!r}: no {table} code is at level {level!r}. {suggest(level, known)}")
    sets = codes.at(settings.level)
    is_recorded, used = np.diff(sets.indptr) > 0, np.flatnonzero(sets.sum(axis=0))
    nodes = codes.nodes.iloc[used]
    names = nodes["code"].mask(nodes["code"].duplicated(keep=False), nodes["system"] + ":" + nodes["code"])
    features = pd.DataFrame({"key": nodes[KEY].array, "name": names.array, "high": codes.titles()[used], "low": ""})
    return View(name, cohort, settings.given(), is_recorded, as_matrix(sets[is_recorded][:, used]), features)


def _number_view(cohort: Cohort, name: str, settings: ViewSettings, table: pd.DataFrame) -> View:
    is_recorded, scales = table.notna().any(axis=1).to_numpy(), fit_scales(table)
    names = [f"{each.column}={each.equals}" if isinstance(each.equals, str) else each.column for each in scales]
    features = pd.DataFrame(
        [(own, own, *each.words()) for own, each in zip(names, scales, strict=True)], columns=FEATURE_COLUMNS
    )
    table = table[is_recorded]
    return View(
        name, cohort, settings.given(), is_recorded, scaled(table, scales), features, scales, unscaled(table, scales)
    )
