"""Phenotypes and risks for new patients, from what a run stored."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphpheno.analyses.features import one_hot
from graphpheno.analyses.models import Models
from graphpheno.analyses.run import stacked
from graphpheno.drafts import drafting
from graphpheno.errors import GraphError, InputError, suggest
from graphpheno.graph import schema
from graphpheno.graph.graph import Graph, in_memory
from graphpheno.graph.runs import write_of
from graphpheno.graph.schema import KEY
from graphpheno.loading import Audit, Tables, stage, store
from graphpheno.outcomes.binning import bin_features
from graphpheno.phenotypes.likeness import nearest_patients
from graphpheno.phenotypes.placing import place
from graphpheno.progress import step
from graphpheno.spreadsheet import to_csv
from graphpheno.views import Cohort, CohortSettings
from graphpheno.views.cohort import CAN_TELL, LISTED, criteria
from graphpheno.views.measures import absent_measures
from graphpheno.views.population import Population

NEAREST = 5
MEMBERSHIPS = ["id", "view", "method", "phenotype", "confidence", "unlike"]
HEADER = b"id,view,method,phenotype,name,confidence,unlike,"


@dataclass(frozen=True, eq=False, repr=False)
class Assignment:
    """Every table is indexed by the new patients' ids."""

    memberships: pd.DataFrame  # view, method, phenotype, name, confidence, unlike
    risks: pd.DataFrame  # a column for each outcome
    targeted: pd.DataFrame  # top and unlike, if the run had targeting
    nearest: pd.DataFrame  # view, patient, score, shared
    in_cohort: pd.Series  # whether they meet the run's [cohort]; missing if their tables cannot tell
    audit: Audit

    def __repr__(self) -> str:
        unlike, outside = self._rows().query("unlike").index.nunique(), (~self.in_cohort).sum()
        doubts = f"{unlike:,} unlike any seen in some view, {outside:,} outside the run's cohort"
        return f"{len(self.risks):,} patients assigned: {doubts}"

    def to_frame(self) -> pd.DataFrame:
        """`memberships`, with the rest beside it."""
        near = self.nearest.astype("str")
        texts = (
            (near["patient"] + " (" + near["score"] + ": " + near["shared"] + ") | ")
            .groupby([near.index, near["view"]])
            .sum()
        )
        table = self._rows().join([self.in_cohort, self.risks.add_prefix("risk_"), self.targeted.filter(["top"])])
        return table.join(texts.str.removesuffix(" | ").rename("nearest"), on=["id", "view"]).sort_index(kind="stable")

    def _rows(self) -> pd.DataFrame:
        """`memberships`, or a row for each patient if the run found no phenotypes."""
        rows = self.memberships if len(self.memberships) else self.memberships.reindex(self.risks.index)
        is_far = self.targeted.filter(["unlike"]).any(axis=1)[rows.index]
        return rows.assign(unlike=rows["unlike"].eq(True) | is_far.to_numpy())

    def write(self, file: str | Path) -> None:
        """`to_frame` as CSV that its owner alone can read. It replaces no file but an earlier one of its kind."""
        file, text = Path(file), to_csv(self.to_frame().reset_index())
        if file.exists() and file.stat().st_size and not file.read_bytes().startswith(HEADER):
            raise InputError(f"{file} exists and holds something else. Choose another name.")
        file.parent.mkdir(parents=True, exist_ok=True)
        with drafting() as drafts:
            drafts.write(file, text)


def assign(graph: Graph, run: str, **tables: Any) -> Assignment:
    """The tables are given as to `load`, and need no outcomes. The graph does not change."""
    parameters, models = _parameters(graph, run), Models.read(graph, run).of_patients()
    names = graph.read(schema.PHENOTYPE, ["view", "method", "phenotype", "name"], run=run).to_pandas()
    named = set(zip(names["view"], names["method"], strict=True))
    if not (own := [fit for fit in models.methods if fit in named]) and not models.scorers:
        raise InputError(f"The run {run!r} found no phenotypes of patients, so there are none to assign.")
    settings, columns = CohortSettings(**parameters["cohort"]), models.columns
    like = [each for each in graph.patient_columns() if settings.is_needed(each.name, [*columns, settings.where or ""])]
    staged = stage(Tables(**tables), like)
    with in_memory() as new, step("Assigning"):
        store(new, staged)
        _add_absent(graph, new, [table for table, part in staged.parts.items() if part.is_long])
        cohort = Cohort.everyone(Population(new, settings.needed_for(columns)))
        _check_alike(graph, cohort, parameters["time_zero"])
        encoded = {name: view.encode(cohort) for name, view in models.views.items() if not view.fused}
        scored = {scorer.outcome: scorer.score(cohort) for scorer in models.scorers}
        in_cohort = _meets(Population(new, settings.needed_for([settings.where or ""])), LISTED in parameters["flow"])
    parts = {name: view.fused or [name] for name, view in models.views.items()}
    placed = {
        (view, method): place(estimator, [encoded[part] for part in parts[view]], cohort.ids)
        for (view, method), estimator in models.methods.items()
    }
    risks = {
        outcome: forest.predict(bin_features([one_hot(placed[fit]) for fit in fits]), np.arange(len(cohort.ids)))
        for outcome, (fits, forest) in models.forests.items()
    }
    risks |= {outcome: table.pop("probability") for outcome, table in scored.items()}
    memberships = stacked([placed[fit].assign(view=fit[0], method=fit[1]) for fit in own], MEMBERSHIPS)
    memberships = memberships.astype({"phenotype": "str"}).merge(names, how="left").set_index("id")
    memberships.insert(3, "name", memberships.pop("name").fillna(memberships["phenotype"]))
    shown = {part for view, _ in own for part in parts[view]}
    nearest = [
        nearest_patients(models.views[name], encoded[name], cohort.ids, NEAREST).assign(view=name)
        for name in encoded
        if name in shown
    ]
    return Assignment(
        memberships,
        pd.DataFrame(risks, cohort.ids).round(6),
        next(iter(scored.values()), pd.DataFrame(index=cohort.ids)),
        stacked(nearest, ["id", "view", "patient", "score", "shared"]).set_index("id"),
        in_cohort,
        staged.audit,
    )


def _parameters(graph: Graph, run: str) -> dict[str, Any]:
    graph.require_data()
    if write_of(run) in graph.unfinished():
        raise GraphError(f"The run {run!r} was not stored in full in {graph.location}. Run it again.")
    if not (node := graph.node(schema.RUN, run)):
        raise GraphError(
            f"{graph.location} has no run {run!r}. {suggest(run, graph.read(schema.RUN)[KEY].to_pylist())}"
        )
    return json.loads(node["parameters"])


def _check_alike(graph: Graph, new: Cohort, has_time_zero: bool) -> None:
    if has_time_zero and (lacking := new.population.roles["time_zero"].isna().sum()):
        raise InputError(
            f"The run counts only events up to time zero, and {lacking:,} new patients have none. Give each a date, "
            "if need be today's, and name that column as `time_zero` in [patients]."
        )
    for table, (has, _) in schema.CODED.items():
        old, own = (
            set(each.read(has.target, ["system"])["system"].to_pylist()) - {"name"} for each in (graph, new.graph)
        )
        if old and own - old:
            raise InputError(
                f"The run's {table} are in {min(old)}, and these in {min(own)}. Give them in its `system`."
            )


def _add_absent(graph: Graph, new: Graph, tables: Sequence[str]) -> None:
    """A table with a row for each nutrient or result does not show those that no new patient got."""
    for kind in (schema.EVENTS[table].target for table in tables):
        known, own = graph.read(kind).to_pandas(), new.read(kind).to_pandas()
        if kind is schema.MEASURE:
            known = absent_measures(known, own)
        elif unknown := set(own[KEY]) - set(known[KEY]):
            raise InputError(f"The run knows no nutrient {min(unknown)!r}. {suggest(min(unknown), known[KEY])}")
        with new.writing("absent") as writer:
            writer.write(kind, known)


def _meets(population: Population, was_listed: bool) -> pd.Series:
    meets = pd.Series(True, population.roles.index, "boolean", "in_cohort")
    try:
        steps = dict(criteria(population))
    except InputError:  # the criteria may use what is not yet known of new patients
        return meets.mask(meets)
    can_tell = meets & steps.pop(CAN_TELL, True)
    meets = (meets & np.all(list(steps.values()), axis=0)).where(can_tell)
    return meets & pd.NA if was_listed else meets  # what put a patient on the list is not known
