"""A query's parameters in, and its rows out."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import date
from enum import StrEnum

lazy import pandas as pd
lazy from pydantic_core import to_json

from graphpheno.errors import InputError
lazy from graphpheno.spreadsheet import to_csv

# id=12 means the id "12", and ids=[1, 2] two such ids
ALWAYS_TEXT = re.compile(r"(?i)(?:.*_)?(?:id|code|diagnosis|drug|name|patient|phenotype|run|view)(s?)")
DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def parse_parameters(pairs: list[str], as_text: bool = False) -> dict[str, object]:
    """A named query knows its own types, and gets its values `as_text`.

    >>> parse_parameters(["age=65", "code=250.00", "sex=male", "ids=[1, 2]", "drugs=5", "since=2020-07-01"])
    {'age': 65, 'code': '250.00', 'sex': 'male', 'ids': ['1', '2'], 'drugs': 5, 'since': datetime.date(2020, 7, 1)}
    """
    parameters = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise InputError(f"--param takes NAME=VALUE, not {pair!r}.")
        parameters[name] = text if as_text else _value(name, text)
    return parameters


def _value(name: str, text: str) -> object:
    """A date or JSON if it can be, and text if not."""
    named = ALWAYS_TEXT.fullmatch(name)
    try:
        if named and text.startswith(("[", '"')):
            return json.loads(text, parse_int=str, parse_float=str)
        if named and not named[1]:
            return text
        return date.fromisoformat(text) if DATE.fullmatch(text) else json.loads(text)
    except ValueError:
        return text


def render(frames: Iterable[pd.DataFrame], format: Format) -> Iterator[str]:
    """Text for each frame as it comes."""
    return {Format.table: _as_table, Format.csv: _as_csv, Format.json: _as_json}[format](frames)


def _as_table(frames: Iterable[pd.DataFrame]) -> Iterator[str]:
    count, widths = 0, None
    for rows in frames:
        columns = [[str(name)] * (widths is None) + [*map(_cell, values)] for name, values in _plain(rows).items()]
        count, widths = count + len(rows), widths or [max(map(len, column)) for column in columns]
        lines = ("  ".join(map(str.ljust, row, widths, strict=True)) for row in zip(*columns, strict=True))
        yield "".join(line.rstrip() + "\n" for line in lines)
    yield f"({count:,} row{'s' * (count != 1)})\n"


def _as_csv(frames: Iterable[pd.DataFrame]) -> Iterator[str]:
    for position, rows in enumerate(frames):
        nested = {name: rows[name].map(_exact, na_action="ignore") for name in rows if rows[name].dtype == object}
        yield to_csv(rows.assign(**nested), header=not position)


def _as_json(frames: Iterable[pd.DataFrame]) -> Iterator[str]:
    for position, rows in enumerate(frames):
        yield ("," if position else "[") + _json(_plain(rows).to_dict("records"))[1:-1]
    yield "]\n"


def _plain(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.astype(object).where(rows.notna(), None)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return repr(round(value, 6) if abs(value) > 1e-3 else value)
    return _exact(value)


def _exact(value: object) -> str:
    return _json(value) if value is None or isinstance(value, bool | list | dict) else str(value)


def _json(value: object) -> str:
    return to_json(value, inf_nan_mode="strings", fallback=str).decode()
