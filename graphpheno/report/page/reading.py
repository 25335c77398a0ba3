"""The released tables, as the page asks for them."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from graphpheno.charts.figure import rows_of
from graphpheno.phenotypes.phenotyping import OUTSIDE
from graphpheno.report.disclosure import Released
from graphpheno.report.disclosure.permitted import PERMITTED

Fit = dict[str, str]  # a view and a method
FEATURES_A_CARD = 5


@dataclass(frozen=True)
class Reading(Released):
    def table(self, name: str, /, **values: object) -> pd.DataFrame:
        """One that the study does not have is empty."""
        if name not in self.tables:
            return pd.DataFrame(columns=" ".join(PERMITTED[name].rules).split())
        return rows_of(self.tables[name], **values)

    def count(self, value: Any) -> str:
        return f"<{self.about['hide_below']}" if pd.isna(value) else f"{value:,.0f}"

    def step(self, step: str) -> str:
        """A step of the cohort's flow, in words."""
        return (
            step.replace("meeting `where`", f"meeting {self.about['where']}")
            .replace("`where`", "the criteria")
            .replace("needs", "need")
        )

    @property
    def baseline(self) -> str:
        """That of targeting."""
        if not (rule := self.about["targeting"]["baseline"]):
            return "chance"
        if plain := re.fullmatch(r"(-?) ?(\w+)", rule):
            return f"taking those of {'lowest' if plain[1] else 'highest'} {plain[2]}"
        return f"ranking by {rule}"

    @property
    def first_capture(self) -> pd.DataFrame:
        """The chosen model's row at the least budget that can be shown, or else at the least."""
        rows = self.table("capture", chosen=True).sort_values("budget")
        return pd.concat([rows.dropna(subset="captured"), rows]).head(1)

    @property
    def has_phenotypes(self) -> bool:
        return any(len(self.found(fit)) for fit in self.leads)

    @cached_property
    def leads(self) -> list[Fit]:
        """Each view with its first method."""
        return self.table("methods").drop_duplicates("view")[["view", "method"]].to_dict("records")

    @cached_property
    def stability(self) -> pd.Series:
        """Of the leading methods' phenotypes, where it was measured."""
        return pd.Series([*self.found(fit)["stability"] for fit in self.leads], dtype=float).dropna()

    def found(self, fit: Fit) -> pd.DataFrame:
        table = self.table("phenotypes", **fit)
        return table[~table["phenotype"].isin(OUTSIDE)]

    def gaps(self, features: str, against: str) -> pd.DataFrame:
        """By outcome: the paired difference in AUC."""
        return self.table("differences", features=features, against=against).dropna().set_index("outcome")

    def cards(self, fit: Fit) -> list[dict[str, Any]]:
        """Each phenotype that is large enough to show, with its strongest features and its risks."""
        features, risks = self.table("profiles", **fit), self.table("rates", **fit)
        features = features[features["value"] != features["overall"]].groupby("phenotype").head(FEATURES_A_CARD)
        return [
            row
            | {
                name: rows_of(table, phenotype=row["phenotype"])
                for name, table in (("features", features), ("risks", risks))
            }
            for row in self.found(fit).dropna(subset="size").to_dict("records")
        ]
