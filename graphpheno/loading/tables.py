"""All the tables of one dataset. These are the keywords of `load`, and the first sections of a study file."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import model_validator

from graphpheno.loading.sources import Diagnoses, Dictionary, Drugs, Link, Measurements, Nutrition, Patients
from graphpheno.settings import Settings


class Database(Settings):
    """The tables of a known format, which a mapping turns into ours."""

    format: str | Path  # the name of a mapping in loaders/, or a .sql file
    folder: Path  # or a DuckDB file
    encoding: str = "utf-8"
    date_format: str | None = None
    time_zero: str | None = None
    dictionary: Dictionary | None = None  # of the drugs
    skip: list[Literal["diagnoses", "drugs", "measurements", "nutrition"]] = []

    @property
    def is_own(self) -> bool:
        return Path(self.format).suffix.lower() == ".sql"


class Tables(Settings):
    """A table that is given beside `source` takes the place of the one that its mapping would make."""

    source: Database | None = None
    patients: Patients | None = None
    diagnoses: Diagnoses | None = None
    drugs: Drugs | None = None
    measurements: Measurements | None = None
    nutrition: Nutrition | None = None
    links: dict[str, Link] = {}

    @model_validator(mode="after")
    def _has_patients(self) -> Self:
        if not self.patients and not self.source:
            raise ValueError("Give `patients`, or a `source` that has them.")
        return self

    @property
    def tables(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Tables.model_fields}

    def within(self, folder: Path) -> Self:
        """With every relative path taken to start at `folder`."""

        def located(value: Any) -> Any:
            if isinstance(value, Database) and value.is_own:
                value = value.model_copy(update={"format": Path(value.format)})
            if isinstance(value, Settings):
                return value.model_copy(update=located({key: getattr(value, key) for key in value.model_fields_set}))
            if isinstance(value, dict):
                return {key: located(each) for key, each in value.items()}
            return folder / value.expanduser() if isinstance(value, Path) else value

        return self.model_copy(update=located(self.tables))
