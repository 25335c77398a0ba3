"""What a study file may say. docs/study-file.md explains each key."""

import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PositiveInt

from graphpheno.analyses import OutcomeSettings, PredictionSettings
from graphpheno.analyses.features import COMBINED
from graphpheno.analyses.findings import AssociationSettings, FeedingSettings
from graphpheno.analyses.targeting import TargetingSettings
from graphpheno.clustering import Method
from graphpheno.errors import InputError
from graphpheno.loading import Tables
from graphpheno.outcomes.target import COMPARATORS
from graphpheno.phenotypes import make_method
from graphpheno.phenotypes.fitting import RESAMPLES
from graphpheno.report.disclosure import ReportSettings
from graphpheno.settings import Seed, Settings, Specs
from graphpheno.views import CohortSettings, Derived, ViewSettings


class PhenotypeSettings(Settings):
    methods: Specs = [{"name": "louvain"}]
    stability: Literal["first", "all", "none"] = "first"
    resamples: PositiveInt = RESAMPLES
    seeds: PositiveInt = 1
    verdicts: bool = True
    names: dict[str, dict[str, dict[str, str]]] = {}  # by view, method and phenotype

    def estimators(self, seed: int) -> dict[str, Method]:
        """By label, which is the method's name unless it is given."""
        estimators: dict[str, Method] = {}
        for keys in map(dict, self.methods):
            name = str(keys.pop("name", ""))
            label = str(keys.pop("label", name))
            if label in (*estimators, *COMPARATORS, COMBINED):
                raise InputError(f"[phenotypes] cannot have another method called {label!r}. Give it its own `label`.")
            estimators[label] = make_method(name, keys.pop("seed", seed), **keys)
        return estimators

    def resamples_for(self, position: int) -> int:
        return self.resamples if self.stability == "all" or (self.stability == "first" and position == 0) else 0


class StudyTargeting(TargetingSettings):
    outcome: str | None = None
    views: list[str] | None = None
    phenotypes: list[str] = []  # views, whose phenotypes by the first method that suits them are features
    neighbours: list[str] = []

    @property
    def keys(self) -> dict[str, Any]:
        return self.model_dump(include={*TargetingSettings.model_fields}, exclude_defaults=True)


class Study(Tables):
    name: str = Field(min_length=1)
    title: str = ""
    seed: Seed = 0
    derived: Derived = {}
    cohort: CohortSettings = CohortSettings()
    views: dict[str, ViewSettings] = {}
    phenotypes: PhenotypeSettings = PhenotypeSettings()
    outcomes: dict[str, OutcomeSettings] = {}
    prediction: PredictionSettings = PredictionSettings()
    feeding: FeedingSettings = FeedingSettings()
    associations: AssociationSettings | None = None
    sensitivity: dict[str, list[dict[str, Any]]] = {}  # by view, changes to its keys
    targeting: StudyTargeting | None = None
    report: ReportSettings = ReportSettings()

    @property
    def finds_phenotypes(self) -> bool:
        """Beside targeting they are found only on request, as a nation's births would take many hours."""
        asking = {"phenotypes", "prediction", "feeding", "associations", "sensitivity"} & self.model_fields_set
        return not self.targeting or bool(asking or self.targeting.phenotypes)

    def with_views(self, loaded: Collection[str]) -> Self:
        """Without [views], it gets one for each table of codes."""
        views = {table: ViewSettings(codes=table) for table in ("diagnoses", "drugs") if table in loaded}
        return self if "views" in self.model_fields_set else self.model_copy(update={"views": views})


def read_study(file: str | Path) -> Study:
    file = Path(file)
    try:
        keys = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        for rule in keys["derived"].values() if isinstance(keys.get("derived"), dict) else ():
            if isinstance(rule, dict) and isinstance(rule.get("lms"), str):
                rule["lms"] = file.parent / Path(rule["lms"]).expanduser()
        study = Study(**{"name": file.stem, **keys})
    except FileNotFoundError as error:
        raise InputError(f"There is no study file {file}.") from error
    except (UnicodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{file} is not TOML in UTF-8: {error}") from error
    except RecursionError as error:
        raise InputError(f"{file} nests its tables or lists hundreds deep. No study needs more than ten.") from error
    except InputError as error:
        raise InputError(f"{file}, {error}") from error
    return study.within(file.parent)
