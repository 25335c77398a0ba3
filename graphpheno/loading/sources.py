"""Where each table is and what its columns mean. These are also the study file's sections."""

from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd
from pydantic import field_validator, model_validator

from graphpheno.settings import Settings


class Source(Settings):
    file: Any  # a path or a DataFrame
    encoding: str = "utf-8"
    decimal: Literal[".", ","] | None = None
    date_format: str | None = None

    @field_validator("file")
    @classmethod
    def _locate(cls, file: Any) -> Path | pd.DataFrame:
        if isinstance(file, pd.DataFrame):
            return file
        if not isinstance(file, str | Path):
            raise ValueError("Give a path or a DataFrame.")
        return Path(file).expanduser()


class Patients(Source):
    """A row for each patient. Every column other than `id` becomes a property."""

    id: str
    person: str | None = None  # the column that tells which rows are stays of one person
    time_zero: str | None = None  # the column of dates after which a patient's events are not features
    episodes: str | None = None  # the column that orders several rows of one patient; their last values are kept
    categories: list[str] = []
    numbers: list[str] = []
    missing: dict[str, list[int | float | str]] = {}


class Coded(Source):
    patient: str
    code: str | list[str]  # names, or patterns such as "dx*"
    system: str
    name: str | None = None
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
