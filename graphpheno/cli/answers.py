"""A query's parameters in, and its rows out."""

import json
import re
from enum import StrEnum
from typing import TYPE_CHECKING

from graphpheno.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

ALWAYS_TEXT = re.compile(r"(?i)(.*_)?(id|code|name|patient|phenotype|run|view)")  # id=12 means the id "12"


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def parse_parameters(pairs: list[str]) -> dict[str, object]:
    """A value is JSON if it can be, and text if not.

    >>> parse_parameters(["age=65", "code=250.00", "sex=male", 'ids=["1", "2"]'])
    {'age': 65, 'code': '250.00', 'sex': 'male', 'ids': ['1', '2']}
    """
    parameters = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise InputError(f"--param takes NAME=VALUE, not {pair!r}.")
        try:
            value = json.loads(text)
        except ValueError:
            value = text
        parameters[name] = text if ALWAYS_TEXT.fullmatch(name) and not isinstance(value, str | list) else value
    return parameters


def render(rows: "pd.DataFrame", format: Format) -> str:
    from graphpheno.spreadsheet import to_csv

    plain = rows.astype(object).where(rows.notna(), None)
    if format is Format.json:
        return _json(plain.to_dict("records")) + "\n"
    if format is Format.csv:
        nested = [name for name in rows if rows[name].dtype == object]
        return to_csv(rows.assign(**{name: rows[name].map(_cell, na_action="ignore") for name in nested}))
    columns = [[str(name), *map(_cell, values)] for name, values in plain.items()]
    widths = [max(map(len, column)) for column in columns]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in zip(*columns, strict=True)]
    return "\n".join([*lines, f"({len(rows):,} row{'s' * (len(rows) != 1)})", ""])


def _cell(value: object) -> str:
    if isinstance(value, float):
        return repr(round(value, 6) if abs(value) > 1e-3 else value)
    return _json(value) if value is None or isinstance(value, bool | list | dict) else str(value)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
