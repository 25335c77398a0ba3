"""What a study file may say. docs/study-file.md explains each key."""

import tomllib
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field, NonNegativeInt, ValidationError, field_validator

from graphpheno.analyses import OutcomeSettings, PredictionSettings
from graphpheno.analyses.leakage import check_view
from graphpheno.clustering import Method
from graphpheno.errors import InputError
from graphpheno.graph.columns import find_column
from graphpheno.loading import Diagnoses, Drugs, Nutrition, Patients, Staged, stage
from graphpheno.phenotypes import make_method
from graphpheno.settings import Settings
from graphpheno.views import CohortSettings, ViewSettings
from graphpheno.views.sql import holds

TAKEN_LABELS = ("baseline", "raw", "neighbours")


class PhenotypeSettings(Settings):
    methods: list[dict[str, Any]] = Field(default=[{"name": "louvain"}], min_length=1)

    @field_validator("methods", mode="before")
    @classmethod
    def _as_tables(cls, given: Any) -> Any:
        given = [given] if isinstance(given, str) else given
        return (
            [{"name": each} if isinstance(each, str) else each for each in given] if isinstance(given, list) else given
        )

    def estimators(self, seed: int) -> dict[str, Method]:
        """By label, which is the method's name unless it is given."""
        estimators: dict[str, Method] = {}
        for keys in map(dict, self.methods):
            name = str(keys.pop("name", ""))
            label = str(keys.pop("label", name))
            if label in (*estimators, *TAKEN_LABELS):
                raise InputError(f"[phenotypes] cannot have another method called {label!r}. Give it its own `label`.")
            estimators[label] = make_method(name, keys.pop("seed", seed), **keys)
        return estimators


class Study(Settings):
    name: str = Field(min_length=1)
    title: str = ""
    seed: NonNegativeInt = 0
    patients: Patients
    diagnoses: Diagnoses | None = None
    drugs: Drugs | None = None
    nutrition: Nutrition | None = None
    cohort: CohortSettings = CohortSettings()
    views: dict[str, ViewSettings] | None = None
    phenotypes: PhenotypeSettings = PhenotypeSettings()
    outcomes: dict[str, OutcomeSettings] = {}
    prediction: PredictionSettings = PredictionSettings()

    def stage(self) -> Staged:
        return stage(self.patients, self.diagnoses, self.drugs, self.nutrition)

    def chosen_views(self) -> dict[str, ViewSettings]:
        """Without [views], one for each table of codes."""
        if self.views is not None:
            return self.views
        return {table: ViewSettings(codes=table) for table in ("diagnoses", "drugs") if getattr(self, table)}

    def check_against(self, patients: pd.DataFrame) -> None:
        """Find the study's mistakes before anything is written."""
        definitions = {name: view.given() for name, view in self.chosen_views().items()}
        definitions["[prediction] baseline"] = {"columns": self.prediction.baseline}
        for name, outcome in self.outcomes.items():
            for view, definition in definitions.items():
                check_view(name, outcome, view, definition)
        used = [definition.get("columns") or () for definition in definitions.values()]
        for columns in used + [outcome.columns for outcome in self.outcomes.values()]:
            for column in columns:
                find_column(column, patients.columns, str(self.patients.file))
        if self.cohort.where:
            holds(self.cohort.where, patients)


def read_study(file: str | Path) -> Study:
    file = Path(file)
    try:
        keys = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        return Study.model_validate({"name": file.stem, **keys}, context={"folder": file.parent})
    except FileNotFoundError as error:
        raise InputError(f"There is no study file {file}.") from error
    except (UnicodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{file} is not TOML in UTF-8: {error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"] if "[" not in str(part))
        problem = "This key is required." if first["type"] == "missing" else first["msg"].removeprefix("Value error, ")
        raise InputError(f"{file}{', ' if place else ''}{place}: {problem}") from error
