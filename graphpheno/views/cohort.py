"""The patients that an analysis is about, and how the others were left out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from graphpheno.errors import InputError
from graphpheno.graph.columns import find_column
from graphpheno.graph.graph import Graph
from graphpheno.graph.ids import as_ids, check_known
from graphpheno.views.codes import Codes
from graphpheno.views.population import CohortSettings, Population
from graphpheno.views.sql import holds

CAN_TELL, LISTED = "with the values that `where` needs", "among the given ids"


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    population: Population
    is_member: np.ndarray  # for each patient of the population
    flow: pd.Series  # the patients left after each step
    fingerprint: str  # of the tables in the graph

    def __repr__(self) -> str:
        return f"Cohort({len(self.ids):,} patients in {self.graph.location})"

    @property
    def graph(self) -> Graph:
        return self.population.graph

    @cached_property
    def ids(self) -> pd.Index:
        """In sorted order."""
        return self.population.roles.index[self.is_member]

    @cached_property
    def patients(self) -> pd.DataFrame:
        return self.population.columns[self.is_member]

    @cached_property
    def persons(self) -> np.ndarray:
        """A number from 0 for each row, which the stays of one person share."""
        named = self.population.roles["person"][self.is_member].factorize()[0]
        return pd.factorize(np.where(named >= 0, named, -1 - np.arange(len(named))))[0]

    def column(self, name: str) -> pd.Series:
        return self.patients[find_column(name, self.patients.columns, "The patients table")]

    def codes(self, table: str) -> Codes:
        codes = self.population.codes(table)
        return replace(codes, held=codes.held[self.is_member])

    def without(self, codes: Mapping[str, Sequence[str]]) -> Cohort:
        """The same patients, as if those diagnoses or drugs, and all beneath them, had never been recorded."""
        return replace(self, population=self.population.without(codes)) if codes else self

    def keeping(self, rows: np.ndarray) -> Cohort:
        is_member = np.zeros_like(self.is_member)
        is_member[np.flatnonzero(self.is_member)[rows]] = True
        return replace(self, is_member=is_member)

    def dropping(self, rows: np.ndarray) -> Cohort:
        return self.keeping(np.delete(np.arange(len(self.ids)), rows))

    @classmethod
    def everyone(cls, population: Population) -> Cohort:
        count = len(population.roles)
        return cls(
            population, np.ones(count, dtype=bool), _as_flow({"in the graph": count}), population.graph.fingerprint()
        )


def select(graph: Graph, ids: Iterable[object] | None = None, **keys: Any) -> Cohort:
    """`ids` may be the rows of a query. The keys are those of [cohort] in a study file, and `derived` its [derived]."""
    settings = CohortSettings(**keys)
    graph.require_data()
    everyone = Cohort.everyone(Population(graph, settings))
    if settings.has_diagnosis:
        everyone.population.codes("diagnoses").check(settings.has_diagnosis)
    is_member, flow = everyone.is_member, everyone.flow.to_dict()
    steps = dict(criteria(everyone.population))
    if ids is not None:
        check_known(listed := as_ids(ids), everyone.ids)
        steps = {LISTED: everyone.ids.isin(listed), **steps}
    for step, stays in steps.items():
        is_member = is_member & stays
        flow[step] = int(is_member.sum())
    if not is_member.any():
        raise InputError(f"The cohort is empty: {', '.join(f'{n:,} {step}' for step, n in flow.items())}.")
    return replace(everyone, is_member=is_member, flow=_as_flow(flow))


def criteria(population: Population) -> Iterator[tuple[str, np.ndarray]]:
    """Each step that narrows the cohort, and who passes it."""
    settings = population.settings
    if population.has_time_zero:
        yield "with a time zero", population.roles["time_zero"].notna().to_numpy()
    if settings.where:  # its text stays out of the flow, which is shareable: it may name patients
        verdict = holds(settings.where, population.columns)
        if verdict.isna().any():
            yield CAN_TELL, verdict.notna().to_numpy()
        yield "meeting `where`", verdict.to_numpy(bool, na_value=False)
    if wanted := settings.has_diagnosis:
        codes = population.codes("diagnoses")
        yield f"with a diagnosis under {' or '.join(wanted)}", codes.held @ codes.under(wanted) > 0


def _as_flow(counts: dict[str, int]) -> pd.Series:
    return pd.Series(counts, name="patients").rename_axis("step")
