"""The named queries in cypher/.

A file begins with comments: a title, a description, and then a line for each parameter, such as
`// $limit = 25: the most rows`. A default is JSON, or another parameter.
"""

import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from graphpheno.errors import InputError, suggest
from graphpheno.files import shipped

NAME = re.compile(r"[\w-]+")  # no Cypher that returns anything is a single word
PARAMETER = re.compile(r"^// \$(\w+)(?: = (\$\w+|[^:]+))?: (.+)$", re.M)


@dataclass(frozen=True)
class Parameter:
    name: str
    meaning: str
    default: str | int | None
    same_as: str | None  # the parameter whose value it takes by default


@dataclass(frozen=True)
class Query:
    name: str
    title: str
    description: str
    parameters: tuple[Parameter, ...]
    text: str

    @classmethod
    def read(cls, file: Path) -> Query:
        text, parameters = read_cypher(file), []
        title, description = (line.removeprefix("// ") for line in text.splitlines()[:2])
        for name, default, meaning in PARAMETER.findall(text):
            same_as = default[1:] if default.startswith("$") else None
            parameters.append(
                Parameter(name, meaning, json.loads(default) if default and not same_as else None, same_as)
            )
        return cls(file.stem, title, description, tuple(parameters), text)


@cache
def queries() -> dict[str, Query]:
    """The library, by name.

    >>> queries()["patient_risks"].title
    "A patient's risks"
    """
    return {file.stem: Query.read(file) for file in sorted(shipped("cypher").glob("*.cypher"))}


def kind_of(parameter: str) -> str:
    """`other_view` is a `view`, and `later_diagnosis` a `diagnosis`."""
    return parameter.removeprefix("other_").removeprefix("later_")


def read_cypher(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeError as error:
        raise InputError(f"{file} is not text in UTF-8. Save it in that encoding.") from error


def is_name(text: str) -> bool:
    return bool(NAME.fullmatch(text))


def named(name: str) -> Query:
    if name not in queries():
        raise InputError(f"There is no query {name!r}. {suggest(name, queries())}\n`graphpheno queries` lists them.")
    return queries()[name]
