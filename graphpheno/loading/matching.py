"""Which row of a linked table is each patient's, and what became of the others."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from graphpheno.errors import InputError
from graphpheno.graph.columns import plain_name
from graphpheno.graph.numbering import positions
from graphpheno.loading.audit import Audit
from graphpheno.loading.reading.table import TextTable

PADDING = r"\b0+\B|[ .\-/]"
Columns = Callable[[str], pd.Series]  # the patients', by name


@dataclass(frozen=True)
class Match:
    name: str
    table: TextTable
    rows: pd.DataFrame  # typed, by line, each key once
    keys: pd.Series  # of the rows
    wanted: pd.Series  # each patient's key

    @cached_property
    def row_of(self) -> np.ndarray:
        return positions(self.wanted, self.keys)

    @cached_property
    def has_row(self) -> np.ndarray:
        return self.row_of >= 0

    @cached_property
    def is_used(self) -> np.ndarray:
        return np.bincount(self.row_of[self.has_row], minlength=len(self.keys)) > 0

    def check_spelling(self, may_be_few: bool) -> None:
        if len(spare := self.keys[~self.is_used].dropna()):
            wanting = self.wanted[~self.has_row].dropna()
            refuse_misspelt(spare, wanting, PADDING, self.table)
            if not self.is_used.any() and not may_be_few:
                like = f", whose keys are like {wanting.iloc[0]!r}" if len(wanting) else ""
                self.table.refuse(spare, f"and every other key here match nothing in the patients table{like}.")

    def account(self, by: Sequence[str], theirs: Columns, audit: Audit) -> None:
        keyless = self.table.cells.loc[self.keys.index[self.keys.isna()], self.keys.name]
        audit.put_aside(self.name, keyless, "no key")
        audit.put_aside(self.name, self.keys[~self.is_used].dropna(), "no patient has the key")
        audit.rate(self.name, "rows", self.is_used)
        audit.rate(self.name, "patients", self.has_row)
        for column in by:
            if plain_name(column) in map(plain_name, self.rows):
                audit.rate(self.name, "rows", self.is_used, self.rows[self.table.column(column).name])
            else:
                audit.rate(self.name, "patients", self.has_row, theirs(column))

    def impossible(self, not_before: Mapping[str, str], theirs: Columns, audit: Audit) -> np.ndarray:
        """The patients whose row has a date before one of their own that it cannot precede."""
        is_impossible = np.zeros(len(self.wanted), dtype=bool)
        for own, other in not_before.items():
            cells, earliest = self.table.column(own), theirs(other)
            if earliest.dtype.kind != "M" or cells.name not in self.rows:
                raise InputError(
                    f"`not_before` in [links.{self.name}] needs dates in {other!r}, and {own!r} not a key."
                )
            is_early = self.rows[cells.name].array.take(self.row_of, allow_fill=True) < earliest.array
            audit.put_aside(
                self.name, cells[self.keys.index[np.unique(self.row_of[is_early])]], f"{own} before {other}"
            )
            is_impossible |= is_early
        return is_impossible


def refuse_misspelt(unknown: pd.Series, known: pd.Series | pd.Index, padding: str, table: TextTable) -> None:
    """A spreadsheet turns 007 into 7, and that patient's rows must not be set aside as a stranger's."""
    near = positions(*(each.str.lower().str.replace(padding, "", regex=True) for each in (unknown, known)))
    if (near >= 0).any():
        other = known.array[near[near >= 0][0]]
        table.refuse(unknown[near >= 0], f"is written {other!r} in the patients table. Write them alike.")
