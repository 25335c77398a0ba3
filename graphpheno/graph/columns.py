"""The user's patient columns: their types, and the properties that hold them."""

import json
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Literal

import pyarrow as pa

from graphpheno.errors import InputError, suggest
from graphpheno.graph import schema

LINKED = "_linked"  # after a link's name: the flag of the patients who have a row in its table

ColumnType = Literal["whole", "number", "flag", "date", "category"]
ARROW_TYPES: dict[ColumnType, pa.DataType] = {
    "whole": schema.WHOLE,
    "number": schema.NUMBER,
    "flag": schema.FLAG,
    "date": schema.DATE,
    "category": schema.TEXT,
}


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType
    property: str

    def arrow_type(self) -> pa.DataType:
        return ARROW_TYPES[self.type]


def describe_columns(types: Mapping[str, pa.DataType]) -> list[Column]:
    """A column whose name is one of the model's own is stored with `user_` before it.

    >>> [column.property for column in describe_columns({"Name": pa.string(), "age": pa.int64()})]
    ['user_Name', 'age']
    """
    type_names = {arrow: name for name, arrow in ARROW_TYPES.items()}
    taken = {name.casefold() for name in types} | schema.RESERVED_PATIENT_PROPERTIES
    columns = []
    for name, arrow in types.items():
        stored = name
        while name.casefold() in schema.RESERVED_PATIENT_PROPERTIES and stored.casefold() in taken:
            stored = f"user_{stored}"
        columns.append(Column(name, type_names[arrow], stored))
    return columns


def columns_to_json(columns: Iterable[Column]) -> str:
    return json.dumps([asdict(column) for column in columns], ensure_ascii=False)


def columns_from_json(text: str) -> list[Column]:
    return [Column(**column) for column in json.loads(text)]


def plain_name(name: str) -> str:
    """Column names match whatever their case and the spaces around them."""
    return " ".join(unicodedata.normalize("NFKC", name).split()).casefold()


def find_column(name: str, names: Iterable[str], table: str) -> str:
    """The one of `names` that the user means by `name`."""
    spelled = {plain_name(each): each for each in names}
    if plain_name(name) not in spelled:
        raise InputError(f"{table} has no column {name!r}. {suggest(name, spelled.values())}")
    return spelled[plain_name(name)]
