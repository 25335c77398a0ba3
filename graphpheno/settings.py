"""The base of every group of options that both a study file and Python can give."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from graphpheno.errors import InputError, suggest

Seed = Annotated[int, Field(ge=0, lt=2**31)]


def _as_tables(given: Any) -> Any:
    given = [given] if isinstance(given, str) else given
    return [{"name": each} if isinstance(each, str) else each for each in given] if isinstance(given, list) else given


Specs = Annotated[list[dict[str, Any]], BeforeValidator(_as_tables), Field(min_length=1)]
"""Methods or models: each a name, or a table of a `name` and parameters."""


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True, defer_build=True)

    def __init__(self, /, **keys: Any) -> None:
        for key in keys:
            if key not in type(self).model_fields:
                raise InputError(f"Unknown key {key!r}. {suggest(key, type(self).model_fields)}")
        try:
            super().__init__(**keys)
        except ValidationError as error:
            raise InputError(_explained(error)) from error

    def given(self) -> dict[str, Any]:
        """The keys that differ from their defaults."""
        return self.model_dump(exclude_defaults=True)


def _explained(error: ValidationError) -> str:
    # Of the ways in which a value fits no member of a union, one of our own errors says the most.
    first = min(error.errors(), key=lambda each: each["type"] != "value_error")
    place = ".".join(str(part) for part in first["loc"] if "[" not in str(part))
    problem = "This key is required." if first["type"] == "missing" else first["msg"].removeprefix("Value error, ")
    return f"{place}: {problem}" if place else problem
