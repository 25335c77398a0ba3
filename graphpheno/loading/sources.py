"""Where each table is and what its columns mean. These are also the study file's sections."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, field_validator, model_validator

from graphpheno.settings import Settings


@dataclass(frozen=True, eq=False)
class Mapped:
    """A table that a mapping made from a database's own."""

    label: str
    rows: pd.DataFrame
    origins: pd.Series | None  # by row, from 1


class Source(Settings):
    file: Any  # a path or a DataFrame
    sheet: str | None = None
    encoding: str = "utf-8"
    quoted: bool = True  # whether a quotation mark can enclose a cell
    decimal: Literal[".", ","] | None = None
    date_format: str | None = None
    missing: dict[str, list[int | float | str]] = {}

    @field_validator("file")
    @classmethod
    def _locate(cls, file: Any) -> Path | pd.DataFrame | Mapped:
        if isinstance(file, pd.DataFrame | Mapped):
            return file
        if not isinstance(file, str | Path):
            raise ValueError("Give a path or a DataFrame.")
        return Path(file).expanduser()


class Keyed(Source):
    """A table that has one row for each key, or comes to that."""

    duplicates: Literal["refuse", "drop", "merge"] = "refuse"
    episodes: str | None = None  # the column that orders several rows of one key; their last values are kept
    categories: list[str] = []
    numbers: list[str] = []


class Patients(Keyed):
    """A row for each patient. Every column other than `id` becomes a property."""

    id: str
    person: str | None = None  # the column that tells which rows are stays of one person
    time_zero: str | None = None  # the column of dates after which a patient's events are not features


class Link(Keyed):
    """A further table, whose columns go to the patients who have its key."""

    key: str | list[str] = Field(min_length=1)
    on: str | list[str] = []  # the patient columns that hold the key, if their names differ
    duplicates: Literal["refuse", "drop", "merge"] = "drop"
    not_before: dict[str, str] = {}  # dates of this table, each with the patient's date that it cannot precede
    otherwise: dict[str, bool | int | float | str] = {}  # values for the patients who have no row here
    by: list[str] = []  # columns of either table, for whose values the rates of linkage are given too

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each column of the key, here and among the patients."""
        keys, on = ([names] if isinstance(names, str) else names for names in (self.key, self.on or self.key))
        return list(zip(keys, on, strict=True))

    @model_validator(mode="after")
    def _is_paired(self) -> Self:
        if self.on and np.size(self.on) != np.size(self.key):
            raise ValueError("`on` needs as many columns as `key`.")
        return self


class Dictionary(Source):
    """Codes with their names, such as WHO's list of ATC codes or Athena's concepts."""

    code: str
    name: str


class Coded(Source):
    patient: str
    code: str | list[str]  # names, or patterns such as "dx*"
    system: str
    version: str | None = None  # the column that tells each row's system
    name: str | None = None
    dictionary: Dictionary | None = None
    date: str | None = None
    stay: str | None = None


class Diagnoses(Coded):
    """A row for each code, or several codes in each row."""

    system: str = "icd10"
    primary: str | None = None
    age: str | None = None


class Drugs(Coded):
    """A row for each drug, or several in each row. A drug with a name and no code is kept by its name."""

    code: str | list[str] = []
    system: str = "atc"


class Measurements(Source):
    """A row for each result, with its `name` and `value`; or for each sample, with a column for each of `columns`."""

    patient: str
    name: str | None = None
    value: str | None = None
    unit: str | None = None
    columns: list[str] = []
    date: str | None = None

    @model_validator(mode="after")
    def _is_one_form(self) -> Self:
        if any((self.name, self.value, self.unit)) if self.columns else not (self.name and self.value):
            raise ValueError("Give either the columns `name` and `value`, or a list of `columns`.")
        return self


class Nutrition(Source):
    """A row for each patient and day, with a column for each of `nutrients`; or a row for each `nutrient` given."""

    patient: str
    day: str | None = None
    date: str | None = None  # days then count from each patient's first, which is day 0
    nutrients: list[str] = []
    nutrient: str | None = None
    amount: str | None = None

    @model_validator(mode="after")
    def _is_one_form(self) -> Self:
        if bool(self.day) == bool(self.date):
            raise ValueError("Give either `day` or `date`.")
        if bool(self.nutrients) == bool(self.nutrient) or (self.amount and self.nutrients):
            raise ValueError("Give either the columns of `nutrients`, or the column `nutrient` with its `amount`.")
        return self


Events = Coded | Measurements | Nutrition
