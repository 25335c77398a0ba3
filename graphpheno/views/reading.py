"""Read a view from the graph: code sets, patient columns, measures, nutrition, or diagnoses by age."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from graphpheno.errors import InputError, suggest
from graphpheno.graph.schema import KEY
from graphpheno.similarity import as_matrix
from graphpheno.views.ages import AgeSettings, Onsets
from graphpheno.views.codes import Level
from graphpheno.views.cohort import Cohort
from graphpheno.views.measures import Which
from graphpheno.views.nutrition import Daily
from graphpheno.views.scaling import Scale, fit_scales
from graphpheno.views.view import View

FEATURE_COLUMNS = ["key", "name", "high", "low"]


class ViewSettings(AgeSettings):
    codes: Literal["diagnoses", "drugs"] | None = None
    level: Level = None
    columns: list[str] | None = None
    measures: list[str] | None = None
    rule: Which | None = None
    nutrition: Literal["mean", "share"] | None = None
    days: tuple[int, int] | None = None
    ages_of: Literal["diagnoses"] | None = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if sum(map(bool, (self.codes, self.columns, self.measures, self.nutrition, self.ages_of))) != 1:
            raise InputError("A view needs one of `codes`, `columns`, `measures`, `nutrition` and `ages_of`.")
        allowed = AgeSettings.model_fields if self.ages_of else ["valid_only"] * bool(self.codes)
        for key in self.model_fields_set & AgeSettings.model_fields.keys() - {*allowed}:
            raise InputError(f"`{key}` goes with `ages_of`.")
        if (self.level is not None and not self.codes) or (self.days and not self.nutrition):
            raise InputError("`level` goes with `codes`, and `days` with `nutrition`.")
        if bool(self.measures) != bool(self.rule):
            raise InputError('`measures` goes with a `rule`: "first", "last" or "mean".')
        if self.days and self.days[0] > self.days[1]:
            raise InputError("`days` is the first day, then the last.")
        return self


def read_view(cohort: Cohort, name: str, **keys: Any) -> View:
    """The keys are those of a view in a study file."""
    settings = ViewSettings(**keys)
    if settings.codes:
        return _code_view(cohort, name, settings, settings.codes)
    if settings.nutrition:
        return _nutrition_view(cohort, name, settings, settings.nutrition)
    if settings.measures and settings.rule:
        table = cohort.population.measured(sorted(settings.measures), settings.rule)
        return _number_view(cohort, name, settings, table[cohort.is_member])
    if settings.ages_of:
        return _age_view(cohort, name, settings)
    columns = sorted({str(cohort.column(column).name) for column in settings.columns or ()})
    return _number_view(cohort, name, ViewSettings(columns=columns), cohort.patients[columns])


def fuse(views: Sequence[View], name: str = "fused") -> View:
    """Several views as one, for the method `fused`."""
    if len(views) < 2 or any(
        view.fused or view.onsets or not view.cohort.ids.equals(views[0].cohort.ids) for view in views
    ):
        raise InputError("Fusing takes two or more plain views of the same patients.")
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
    sets = (codes.valid() if settings.valid_only else codes).at(settings.level)
    is_recorded, used = np.diff(sets.indptr) > 0, np.flatnonzero(sets.sum(axis=0))
    nodes, names = codes.nodes.iloc[used], codes.labels(used)
    features = pd.DataFrame({"key": nodes[KEY].array, "name": names.array, "high": codes.titles()[used], "low": ""})
    return View(name, cohort, settings.given(), is_recorded, as_matrix(sets[is_recorded][:, used]), features)


def _nutrition_view(cohort: Cohort, name: str, settings: ViewSettings, summary: str) -> View:
    whole = Daily.read(cohort)
    if not len((daily := whole.within(settings.days)).day):
        seen = f" Their days run from {whole.day.min()} to {whole.day.max()}." if len(whole.day) else ""
        raise InputError(f"View {name!r}: no patient of the cohort has nutrition on its days.{seen}")
    view = _number_view(cohort, name, settings, daily.summarised(summary))
    return replace(view, daily=daily, reaches_end=whole.reaching(settings.days[1] if settings.days else np.inf))


def _age_view(cohort: Cohort, name: str, settings: ViewSettings) -> View:
    """Shares of one whole are compared as they are, and not scaled."""
    onsets = Onsets.read(cohort, settings)
    counts, names = onsets.counts, [f"age {each:g}" for each in onsets.starts]
    is_recorded = counts.any(axis=1)
    shares = counts[is_recorded] / counts[is_recorded].sum(axis=1, keepdims=True)
    features = pd.DataFrame({"key": names, "name": names, "high": names, "low": ""})
    scales = [Scale(each, None, fill=0, knee=None, centre=0, spread=1) for each in names]
    return View(name, cohort, settings.given(), is_recorded, shares, features, scales, onsets=onsets)


def _number_view(cohort: Cohort, name: str, settings: ViewSettings, table: pd.DataFrame) -> View:
    is_recorded = table.notna().any(axis=1).to_numpy()
    scales = fit_scales(table, may_bend=settings.nutrition != "share")  # a share has no long tail to tame
    names = [f"{each.column}={each.equals}" if isinstance(each.equals, str) else each.column for each in scales]
    features = pd.DataFrame(
        [(own, own, *each.words()) for own, each in zip(names, scales, strict=True)], columns=FEATURE_COLUMNS
    )
    return View(name, cohort, settings.given(), is_recorded, table, features, scales)
