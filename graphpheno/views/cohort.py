"""The patients that an analysis is about, and how the others were left out."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from graphpheno.errors import InputError
from graphpheno.graph.columns import find_column
from graphpheno.graph.graph import Graph
from graphpheno.settings import Settings
from graphpheno.views.codes import Codes
from graphpheno.views.sql import holds


class CohortSettings(Settings):
    where: str | None = None
    has_diagnosis: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Cohort:
    graph: Graph
    settings: CohortSettings
    patients: pd.DataFrame = field(repr=False)  # indexed by id, in sorted order
    flow: pd.Series  # the patients left after each step
    fingerprint: str  # of the tables in the graph

    @property
    def ids(self) -> pd.Index:
        return self.patients.index

    def column(self, name: str) -> pd.Series:
        return self.patients[find_column(name, self.patients.columns, "The patients table")]


def select(graph: Graph, *, where: str | None = None, has_diagnosis: Sequence[str] = ()) -> Cohort:
    """Patients for whom the SQL predicate `where` holds, and who have a code at or under one of those given."""
    settings = CohortSettings(where=where, has_diagnosis=has_diagnosis)
    graph.require_data()
    patients = graph.patients()
    flow = {"in the graph": len(patients)}
    if where:
        verdict = holds(where, patients)
        if verdict.isna().any():
            flow[f"with the values to tell whether {where}"] = verdict.count()
        patients = patients[verdict.fillna(False)]
        flow[f"with {where}"] = len(patients)
    if has_diagnosis:
        codes = Codes.read(graph, "diagnoses", patients.index)
        patients = patients[codes.held @ codes.under(has_diagnosis) > 0]
        flow[f"with a diagnosis under {' or '.join(has_diagnosis)}"] = len(patients)
    if patients.empty:
        raise InputError(f"The cohort is empty: {', '.join(f'{n:,} {step}' for step, n in flow.items())}.")
    return Cohort(graph, settings, patients, pd.Series(flow, name="patients").rename_axis("step"), graph.fingerprint())
