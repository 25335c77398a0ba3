"""Everything that one study found, as long tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from graphpheno.analyses.compare import AUC_COLUMNS, Comparison
from graphpheno.analyses.findings import Finding
from graphpheno.analyses.outcome import Outcome
from graphpheno.analyses.scoring import LEAST_TO_RANK
from graphpheno.analyses.targeting import Targeting
from graphpheno.clustering.checks.structure import Verdict
from graphpheno.clustering.tabular.kmeans import SWEEP
from graphpheno.errors import InputError
from graphpheno.loading import Audit
from graphpheno.phenotypes import Phenotyping
from graphpheno.phenotypes.profiling import COLUMNS, describe, overview
from graphpheno.views import Cohort, View


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """Phenotypings and comparisons of one cohort, under the name by which the graph will know them."""

    name: str
    cohort: Cohort
    phenotypings: Sequence[Phenotyping] = ()
    comparisons: Sequence[Comparison] = ()
    verdicts: Mapping[str, Verdict] = field(default_factory=dict)  # by view
    title: str = ""
    seed: int = 0
    audit: Audit = field(default_factory=Audit)
    findings: Sequence[Finding] = ()
    targeting: Targeting | None = None

    def __post_init__(self) -> None:
        for what, names in {
            "view": [view.name for view in self.views],
            "method": [f"{each.method} on {each.view.name}" for each in self.phenotypings],
            "analysis": [
                f"{each.name} of {each.phenotyping.method} on {each.phenotyping.view.name}" for each in self.findings
            ],
            "outcome": [each.outcome.name for each in self.comparisons],
        }.items():
            if again := [name for name in names if names.count(name) > 1]:
                raise InputError(f"The run has the {what} {again[0]!r} twice. Give one another name or `label`.")

        defined = {each.outcome.name: each.outcome.settings for each in self.comparisons}
        if self.targeting and defined.get((own := self.targeting.outcome).name, own.settings) != own.settings:
            raise InputError(f"The run has two different outcomes called {own.name!r}. Give one another name.")
        if not {each.phenotyping.estimator for each in self.findings} <= {each.estimator for each in self.phenotypings}:
            raise InputError("A finding is of phenotypes that the run does not have. Add those to it.")

    def __repr__(self) -> str:
        return f"Run({self.name!r}: {len(self.phenotypings)} phenotypings, {len(self.outcomes)} outcomes)"

    @property
    def views(self) -> list[View]:
        return all_views(self.phenotypings)

    @property
    def outcomes(self) -> list[Outcome]:
        judged = [each.outcome for each in self.comparisons] + ([self.targeting.outcome] if self.targeting else [])
        return list({each.name: each for each in judged}.values())

    @property
    def memberships(self) -> pd.DataFrame:
        """By id: view, method, phenotype, confidence."""
        tables = [each.members for each in self.phenotypings]
        return self._by_method(tables, ["id", "view", "method", "phenotype", "confidence"]).set_index("id")

    @property
    def phenotypes(self) -> pd.DataFrame:
        tables = [each.phenotypes.assign(note=each.failure or None) for each in self.phenotypings]
        return self._by_method(tables, ["view", "method", "phenotype", "name", "size", "stability", "note"])

    @property
    def profiles(self) -> pd.DataFrame:
        return self._by_method([each.profile for each in self.phenotypings], ["view", "method", "phenotype", *COLUMNS])

    @property
    def methods(self) -> pd.DataFrame:
        """A row for each view and method."""
        rows = [{"view": each.view.name, "method": each.method, **each.facts} for each in self.phenotypings]
        return pd.DataFrame(rows, columns=None if rows else ["view", "method"]).round(4)

    @property
    def choices(self) -> pd.DataFrame:
        """The curves by which methods chose their numbers of clusters."""
        return self._by_method([each.curve.to_frame() for each in self.phenotypings], ["view", "method", "at", "value"])

    @property
    def sweep(self) -> pd.DataFrame:
        """Every start of k-means, beside the mean and quartiles of its k's silhouettes."""
        table = self._by_method([each.sweep for each in self.phenotypings], ["view", "method", *SWEEP])
        own = table["silhouette"].astype(float).groupby([table["view"], table["method"], table["k"]])
        quartiles = {
            f"{name}_quartile": own.transform("quantile", at) for name, at in (("lower", 0.25), ("upper", 0.75))
        }
        return table.assign(mean_silhouette=own.transform("mean"), **quartiles).round(6)

    @property
    def cohort_table(self) -> pd.DataFrame:
        """Each view's numbers and commonest codes, over the patients who have the view."""
        everyone = np.zeros(len(self.cohort.ids), dtype=int)
        tables = [
            overview(describe(view, everyone)).assign(view=view.name)
            for view in self.views
            if not view.fused and not view.onsets
        ]
        return stacked(tables, ["view", *COLUMNS[:-2]])

    @property
    def auc(self) -> pd.DataFrame:
        return self.by_outcome("auc").reindex(
            columns=None if self.comparisons else ["outcome", "features", *AUC_COLUMNS]
        )

    @property
    def auc_by_method(self) -> pd.DataFrame:
        """Outcomes x features, and the median over the outcomes with enough events to rank."""
        auc = self.auc
        table = auc.pivot(index="outcome", columns="features", values="auc").astype(float)
        table = table.reindex(index=auc["outcome"].unique(), columns=auc["features"].unique())
        ranked = table[table.index.isin(auc.loc[auc["events"] >= LEAST_TO_RANK, "outcome"])]
        return pd.concat([table, ranked.median().to_frame("median").T]).rename_axis("outcome").round(4)

    @property
    def risks(self) -> pd.DataFrame:
        """By id: outcome, probability, model."""
        tables = [
            each.first_risks.assign(outcome=each.outcome.name) for each in self.comparisons if len(each.risks.columns)
        ]
        if targeting := self.targeting:
            tables.append(targeting.risks.assign(outcome=targeting.outcome.name, model=targeting.chosen))
        return stacked(tables, ["id", "outcome", "probability", "model"]).set_index("id")

    def by_outcome(self, table: str) -> pd.DataFrame:
        """One of the comparisons' tables, such as "differences" or "rates", for all outcomes."""
        tables = {each.outcome.name: getattr(each, table) for each in self.comparisons}
        if not tables:
            return pd.DataFrame(columns=["outcome"])
        stacked = pd.concat(tables, names=["outcome"])
        return stacked.reset_index([name for name in stacked.index.names if name]).reset_index(drop=True)

    def by_finding(self, analysis: str, table: str) -> pd.DataFrame | None:
        """One table of an analysis, such as "timelines" of "feeding", for all views and methods that have it."""
        own = {
            (each.phenotyping.view.name, each.phenotyping.method): each
            for each in self.findings
            if each.name == analysis
        }
        tables = {fit: getattr(each, table) for fit, each in own.items()}
        return (
            pd.concat(tables, names=["view", "method"]).reset_index(["view", "method"]).reset_index(drop=True)
            if own
            else None
        )

    def _by_method(self, tables: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
        pairs = zip(tables, self.phenotypings, strict=True)
        return stacked([table.assign(view=each.view.name, method=each.method) for table, each in pairs], columns)


def all_views(phenotypings: Sequence[Phenotyping]) -> list[View]:
    """Each once, and a fused view after its parts."""
    return list(dict.fromkeys(view for each in phenotypings for view in (*each.view.fused, each.view)))


def stacked(tables: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    if not tables:
        return pd.DataFrame(columns=columns)
    return pd.concat([table.reset_index()[columns] for table in tables], ignore_index=True)
