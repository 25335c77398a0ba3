"""What every analysis of a phenotyping gives: tables, a few sentences, and notes on its phenotypes."""

from dataclasses import dataclass, fields
from typing import ClassVar

import pandas as pd

from graphpheno.charts import Drawn, Tables
from graphpheno.phenotypes import Phenotyping


@dataclass(frozen=True, eq=False, repr=False)
class Finding(Drawn):
    name: ClassVar[str]
    phenotyping: Phenotyping

    def __repr__(self) -> str:
        return "\n".join([*self.sentences(), f"Tables: {', '.join(self.table_names())}"])

    @classmethod
    def table_names(cls) -> list[str]:
        return [each.name for each in fields(cls) if each.type is pd.DataFrame]

    @property
    def tables(self) -> Tables:
        return {f"{self.name}_{name}": getattr(self, name) for name in self.table_names()}

    def sentences(self) -> list[str]:
        return []

    def notes(self) -> pd.DataFrame:
        """By phenotype: properties for its node in the graph."""
        return pd.DataFrame(index=self.phenotyping.found.index)


def long(table: pd.DataFrame, value: str) -> pd.DataFrame:
    """A row for each cell, in the table's own order."""
    return table.stack().rename(value).reset_index()
