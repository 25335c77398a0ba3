"""The ages at which each diagnosis is recorded, under seven assumptions that can each be switched off."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt

from graphpheno.errors import InputError
from graphpheno.graph.numbering import positions
from graphpheno.graph.schema import KEY
from graphpheno.settings import Settings
from graphpheno.views.codes import Codes
from graphpheno.views.cohort import Cohort

NOT_DISEASES = ["XVIII", "XIX", "XX", "XXI", "XXII", "18", "19", "20", "21", "22"]  # in ICD-10, and ICD-10-CM
NOT_DISEASES += ["780-799", "800-999", "E000-E999", "V01-V91"]
MOST_BRACKETS = 500


class AgeSettings(Settings):
    bracket_years: PositiveFloat = 1
    full_codes: bool = True
    primary_only: bool = True
    valid_only: bool | None = None  # by default true for ages, and false for a view of codes
    min_patients: PositiveInt = 5
    born_only: bool = True
    diseases_only: bool = True
    min_prevalence: float = Field(default=0.0001, ge=0, lt=1)
    first_only: bool = True


@dataclass(frozen=True, eq=False)
class Onsets:
    settings: AgeSettings
    diagnoses: pd.DataFrame  # by code, all that the cohort has: key, title, and the key of its category
    events: pd.DataFrame  # patient, person and diagnosis as positions; stay, age, bracket, is_primary, is_kept
    removed: pd.Series  # the rows that each switch took, in turn

    @classmethod
    def read(cls, cohort: Cohort, settings: AgeSettings) -> Onsets:
        codes = cohort.codes("diagnoses")
        events = _events(cohort, codes, settings)
        is_kept, removed = pd.Series(True, events.index), {}

        def keep(step: str, passes: pd.Series | np.ndarray) -> None:
            nonlocal is_kept
            removed[step] = int((is_kept & ~passes).sum())
            is_kept = is_kept & passes

        keep("age", events["age"].notna())
        keep("primary_only", events["is_primary"] | (not settings.primary_only))
        keep("valid_only", codes.is_valid[events["recorded"]] | (settings.valid_only is False))
        keep("born_only", (events["age"] >= 0) | (not settings.born_only))
        is_other = codes.lineage @ (codes.nodes["code"].isin(NOT_DISEASES) & (codes.nodes["level"] == "chapter")) > 0
        keep("diseases_only", ~is_other[events["recorded"]] | (not settings.diseases_only))
        holders = events["diagnosis"].map(events[is_kept].groupby("diagnosis")["person"].nunique())
        keep("min_patients", holders >= settings.min_patients)
        keep("min_prevalence", holders > settings.min_prevalence * (cohort.persons.max() + 1))
        is_repeat = events[is_kept].duplicated(["person", "diagnosis"]).reindex(events.index, fill_value=False)
        keep("first_only", ~is_repeat | (not settings.first_only))
        if not is_kept.any():
            took = ", ".join(f"{count:,} by `{step}`" for step, count in removed.items() if count)
            raise InputError(f"No diagnosis is left for the view of ages. Of {len(events):,} rows, it lost {took}.")
        if np.ptp(events["bracket"][is_kept]) >= MOST_BRACKETS:
            raise InputError(
                f"Ages up to {events['age'].max():g} make over {MOST_BRACKETS} brackets. Raise `bracket_years`."
            )
        used, events["diagnosis"] = np.unique(events["diagnosis"], return_inverse=True)
        diagnoses = {"key": codes.nodes[KEY].array[used], "title": codes.titles()[used]}
        diagnoses["category"] = codes.nodes[KEY].array[_categories(codes)[used]]
        index = pd.Index(codes.labels(used), name="id")
        return cls(settings, pd.DataFrame(diagnoses, index), events.assign(is_kept=is_kept), pd.Series(removed))

    @cached_property
    def kept(self) -> pd.DataFrame:
        """The events that count, with their `column` in `counts`."""
        kept = self.events[self.events["is_kept"]]
        return kept.assign(column=(kept["bracket"] - kept["bracket"].min()).astype(int))

    @property
    def starts(self) -> np.ndarray:
        """The age at which each bracket begins."""
        return (self.kept["bracket"].min() + np.arange(self.counts.shape[1])) * self.settings.bracket_years

    @cached_property
    def counts(self) -> np.ndarray:
        """diagnoses x brackets"""
        counts = np.zeros((len(self.diagnoses), self.kept["column"].max() + 1))
        np.add.at(counts, (self.kept["diagnosis"], self.kept["column"]), 1)
        return counts


def _events(cohort: Cohort, codes: Codes, settings: AgeSettings) -> pd.DataFrame:
    """Youngest first. Whatever was recorded before birth shares one bracket."""
    read = cohort.population.events("diagnoses", ["age", "is_primary", "stay", "date"])
    for name, key in {"age": "age", **({"is_primary": "primary"} if settings.primary_only else {})}.items():
        if read[name].null_count == len(read):
            way_out = ", or set `primary_only = false`" * (key == "primary")
            raise InputError(f"A view of ages needs the diagnoses' `{key}`. Name its column in [diagnoses]{way_out}.")
    events = read.select(["age", "stay", "date"]).to_pandas(date_as_object=False)
    events["is_primary"] = read["is_primary"].fill_null(False).to_numpy()
    events["patient"] = positions(read["source"], cohort.ids)
    events["recorded"] = positions(read["target"], codes.nodes[KEY])
    events = events[events["patient"] >= 0].sort_values(["age", "patient", "recorded"], ignore_index=True)
    return events.assign(
        person=cohort.persons[events["patient"]],
        diagnosis=events["recorded"] if settings.full_codes else _categories(codes)[events["recorded"]],
        bracket=np.floor((events["age"] / settings.bracket_years).round(9)).clip(lower=-1),
    )


def _categories(codes: Codes) -> np.ndarray:
    """For each code, the position of its category; its own if it has none."""
    found = np.arange(len(codes.nodes))
    below, category = codes.lineage.multiply((codes.nodes["level"] == "category").to_numpy()).nonzero()
    found[below] = category
    return found
