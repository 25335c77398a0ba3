"""A table whose cells are all text, and whose errors name the file, the line and the column."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import NoReturn

import pandas as pd

from graphpheno.errors import InputError
from graphpheno.graph.columns import find_column, plain_name
from graphpheno.loading.sources import Source


@dataclass(frozen=True)
class TextTable:
    cells: pd.DataFrame  # trimmed, with "" for an empty cell; indexed by line
    source: Source
    label: str
    unit: str = "line"  # or "row", where there are no lines
    separator: str = ""
    numeric: pd.DataFrame = field(default_factory=pd.DataFrame)  # which cells were stored as numbers
    origins: pd.Series | None = None  # of a mapping's rows: where in its files each came from

    def column(self, name: str) -> pd.Series:
        return self.cells[find_column(name, self.cells.columns, self.label)]

    def matching(self, patterns: str | list[str]) -> list[str]:
        """The columns that names, or patterns such as `dx*`, stand for."""
        names: list[str] = []
        for pattern in [patterns] if isinstance(patterns, str) else patterns:
            found = [name for name in self.cells.columns if matches(name, pattern)]
            names += found or [find_column(pattern, self.cells.columns, self.label)]
        return list(dict.fromkeys(names))

    def stored_as_numbers(self, name: str) -> pd.Series:
        """The cells of a column that the file held as numbers, and so without zeros at either end."""
        for own, is_number in self.numeric.items():
            if plain_name(str(own)) == plain_name(name):
                return self.cells[name][is_number[self.cells.index]]
        return pd.Series(dtype="str")

    def place(self, line: int) -> str:
        return f"{self.unit} {line}" if self.origins is None else f"the row from {self.origins[line]}"

    def refuse(self, cells: pd.Series, problem: str) -> NoReturn:
        """Stop at the first of `cells`, which are a part of one column."""
        place = f"{self.label}, {self.place(cells.index[0])}, column {cells.name!r}"
        raise InputError(f"{place}: {cells.iloc[0][:60]!r} {problem}")


def matches(name: str, pattern: str) -> bool:
    return fnmatchcase(plain_name(name), plain_name(pattern).replace("[", "[[]"))  # a bracket is only a bracket


def drained(frame: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    """Each column in turn, which is freed once the caller lets go of it and of `frame`. A nation's table fits once."""
    columns = list(frame.items())[::-1]
    del frame
    while columns:
        yield columns.pop()
