"""The base of every group of options that both a study file and Python can give."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from graphpheno.errors import InputError, suggest


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise InputError(f"Unknown key {key!r}. {suggest(key, cls.model_fields)}")
        return given

    def given(self) -> dict[str, Any]:
        """The keys that differ from their defaults."""
        return self.model_dump(exclude_defaults=True)
