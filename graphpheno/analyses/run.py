"""Everything that one study found, as long tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from graphpheno.analyses.compare import AUC_COLUMNS, Comparison
from graphpheno.analyses.findings import Finding
from graphpheno.analyses.outcome import Outcome
from graphpheno.analyses.targeting import Targeting
from graphpheno.charts import Drawn, Tables
from graphpheno.clustering.checks.structure import Verdict
from graphpheno.errors import InputError
from graphpheno.loading import Audit
from graphpheno.outcomes.auc import median_aucs
from graphpheno.phenotypes import Phenotyping
from graphpheno.phenotypes.profiling import COLUMNS, overview
from graphpheno.views import Cohort, View


@dataclass(frozen=True, eq=False, repr=False)
class Run(Drawn):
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
    def views_used(self) -> dict[str, View]:
        """By name: those of the phenotypes, and those whose own features targeting used."""
        return {view.name: view for view in [*self.views, *(self.targeting.views if self.targeting else ())]}

    @property
    def outcomes(self) -> list[Outcome]:
        judged = [each.outcome for each in self.comparisons] + ([self.targeting.outcome] if self.targeting else [])
        return list({each.name: each for each in judged}.values())

    @cached_property
    def tables(self) -> Tables:
        """Those of every result, under its view and method or its outcome. Any that would be empty are left out."""
        results: list[tuple[Drawn, dict[str, str]]] = [(each, _fit(each)) for each in self.phenotypings]
        results += [(each, {"outcome": each.outcome.name}) for each in self.comparisons]
        results += [(each, {"outcome": each.outcome.name}) for each in [self.targeting] if each]
        results += [(each, _fit(each.phenotyping)) for each in self.findings]
        parts: dict[str, list[tuple[dict[str, str], pd.DataFrame]]] = {}
        for result, keys in results:
            for name, table in result.tables.items():
                parts.setdefault(name, []).extend([(keys, table)] if len(table) else [])
        verdicts = [(view, *each) for view, each in self.verdicts.items()]
        counted = [(each.name, len(each.known), each.known["event"].sum()) for each in self.outcomes]
        tables = {
            "audit": self.audit.counts,
            "linkage": self.audit.linkage,
            "flow": self.cohort.flow.reset_index(),
            "outcomes": pd.DataFrame(counted, columns=["outcome", "n", "events"]),
            "cohort": self._cohort_table(),
            "verdicts": pd.DataFrame(verdicts, columns=["view", "verdict", "reason"]),
            "flows": self._flows(),
            **{name: _under_keys(own) for name, own in parts.items() if own},
        }
        return {name: table for name, table in tables.items() if len(table)}

    @property
    def memberships(self) -> pd.DataFrame:
        """By id: view, method, phenotype, confidence."""
        tables = [each.members.assign(**_fit(each)) for each in self.phenotypings]
        return stacked(tables, ["id", "view", "method", "phenotype", "confidence"]).set_index("id")

    @property
    def phenotypes(self) -> pd.DataFrame:
        tables = [each.tables["phenotypes"].assign(**_fit(each)) for each in self.phenotypings]
        return stacked(tables, ["view", "method", "phenotype", "name", "size", "stability", "note"])

    @property
    def auc(self) -> pd.DataFrame:
        tables = [each.auc.assign(outcome=each.outcome.name) for each in self.comparisons]
        return stacked(tables, ["outcome", "features", *AUC_COLUMNS])

    @property
    def risks(self) -> pd.DataFrame:
        """By id: outcome, probability, model."""
        tables = [
            each.first_risks.assign(outcome=each.outcome.name) for each in self.comparisons if len(each.risks.columns)
        ]
        if targeting := self.targeting:
            tables.append(targeting.risks.assign(outcome=targeting.outcome.name, model=targeting.chosen))
        return stacked(tables, ["id", "outcome", "probability", "model"]).set_index("id")

    def _cohort_table(self) -> pd.DataFrame:
        """Each view's numbers and commonest codes, over the patients who have the view."""
        tables = [
            overview(view).assign(view=name)
            for name, view in self.views_used.items()
            if not view.fused and not view.onsets
        ]
        return stacked(tables, ["view", *COLUMNS[:-3]])

    def _flows(self) -> pd.DataFrame:
        """How the first method's phenotypes in each view fall into those of each later view."""
        own = [each for each in self.phenotypings if each.method == self.phenotypings[0].method]
        tables = []
        for one, other in combinations([each for each in own if len(each.found) and not each.view.onsets], 2):
            both = one.members[["phenotype"]].assign(other_phenotype=other.members["phenotype"])
            table = both.groupby(["phenotype", "other_phenotype"]).size().reset_index(name="n")
            table = table.astype({"phenotype": "str", "other_phenotype": "str"})
            table["size"] = table["phenotype"].map(one.phenotypes["size"])
            tables.append(
                table.assign(**_fit(one), other_view=other.view.name, share=(table["n"] / table["size"]).round(6))
            )
        return stacked(tables, ["method", "view", "phenotype", "other_view", "other_phenotype", "n", "size", "share"])


def auc_by_method(auc: pd.DataFrame) -> pd.DataFrame:
    """Outcomes x features, and the median over the outcomes with enough events to rank."""
    table = auc.pivot(index="outcome", columns="features", values="auc").astype(float)
    table = table.reindex(index=auc["outcome"].unique(), columns=auc["features"].unique())
    return pd.concat([table, median_aucs(auc).to_frame("median").T]).rename_axis("outcome").round(4)


def all_views(phenotypings: Sequence[Phenotyping]) -> list[View]:
    """Each once, and a fused view after its parts."""
    return list(dict.fromkeys(view for each in phenotypings for view in (*each.view.fused, each.view)))


def stacked(tables: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    if not tables:
        return pd.DataFrame(columns=columns)
    return pd.concat([table.reset_index()[columns] for table in tables], ignore_index=True)


def _under_keys(parts: list[tuple[dict[str, str], pd.DataFrame]]) -> pd.DataFrame:
    keys, tables = zip(*parts, strict=True)
    repeated = pd.DataFrame(keys).take(np.arange(len(keys)).repeat(list(map(len, tables)))).reset_index(drop=True)
    return repeated.join(pd.concat(tables, ignore_index=True))


def _fit(phenotyping: Phenotyping) -> dict[str, str]:
    return {"view": phenotyping.view.name, "method": phenotyping.method}
