"""Everything that one study found, as long tables."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from graphpheno.analyses.compare import AUC_COLUMNS, Comparison
from graphpheno.analyses.features import views_of
from graphpheno.errors import InputError
from graphpheno.loading import Audit
from graphpheno.phenotypes import Phenotyping
from graphpheno.views import Cohort, View


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """Phenotypings and comparisons of one cohort, under the name by which the graph will know them."""

    name: str
    cohort: Cohort
    phenotypings: Sequence[Phenotyping] = ()
    comparisons: Sequence[Comparison] = ()
    title: str = ""
    seed: int = 0
    audit: Audit = field(default_factory=Audit)

    def __post_init__(self) -> None:
        for what, names in {
            "view": [view.name for view in self.views],
            "method": [f"{each.method} on {each.view.name}" for each in self.phenotypings],
            "outcome": [each.outcome.name for each in self.comparisons],
        }.items():
            if again := [name for name in names if names.count(name) > 1]:
                raise InputError(f"The run has the {what} {again[0]!r} twice. Give one another name or `label`.")

    def __repr__(self) -> str:
        return f"Run({self.name!r}: {len(self.phenotypings)} phenotypings, {len(self.comparisons)} outcomes)"

    @property
    def views(self) -> list[View]:
        return views_of(self.phenotypings)

    @property
    def memberships(self) -> pd.DataFrame:
        """By id: view, method, phenotype, confidence."""
        tables = [each.members.assign(view=each.view.name, method=each.method) for each in self.phenotypings]
        return _stacked(tables, ["id", "view", "method", "phenotype", "confidence"]).set_index("id")

    @property
    def phenotypes(self) -> pd.DataFrame:
        tables = [each.phenotypes.assign(view=each.view.name, method=each.method) for each in self.phenotypings]
        return _stacked(tables, ["view", "method", "phenotype", "name", "size"])

    @property
    def auc(self) -> pd.DataFrame:
        tables = [each.auc.assign(outcome=each.outcome.name) for each in self.comparisons]
        return _stacked(tables, ["outcome", "features", *AUC_COLUMNS])

    @property
    def risks(self) -> pd.DataFrame:
        """By id: outcome, probability, model. The model is the first method, chosen before any AUC was seen."""
        tables = [
            each.risks[model].to_frame("probability").assign(outcome=each.outcome.name, model=model)
            for each in self.comparisons
            for model in each.risks.columns[:1]
        ]
        return _stacked(tables, ["id", "outcome", "probability", "model"]).set_index("id")


def _stacked(tables: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    if not tables:
        return pd.DataFrame(columns=columns)
    return pd.concat([table.reset_index()[columns] for table in tables], ignore_index=True)
