"""A view as it was when methods were fitted to it: enough to give new patients the same features."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from graphpheno.errors import InputError
from graphpheno.graph.columns import find_column
from graphpheno.graph.schema import KEY
from graphpheno.similarity import Matrix, Profiles, as_matrix, distinct_profiles, indicator
from graphpheno.views.cohort import Cohort
from graphpheno.views.nutrition import Daily
from graphpheno.views.scaling import Scale, as_numbers, scaled, unscaled
from graphpheno.views.view import View


class Encoded(NamedTuple):
    is_recorded: np.ndarray  # for each new patient; the others have no row below
    matrix: Matrix
    is_far: np.ndarray  # for each new patient: has a value or a category like none seen, or more gaps than anyone had
    values: Matrix  # numbers in their own units; or all the codes, with further columns for those never seen


@dataclass(frozen=True, eq=False)
class FrozenView:
    """A fused view has only the positions in its parts' profiles, and the parts are frozen by themselves."""

    definition: dict[str, Any]
    excluded: dict[str, list[str]]
    everyone_has: bool
    features: pd.DataFrame
    scales: list[Scale]
    ids: np.ndarray
    values: np.ndarray
    profiles: Profiles

    @classmethod
    def of(cls, view: View, with_patients: bool = True) -> FrozenView:
        """Without its patients it can still encode new ones, but not find those who are like them."""
        excluded = {table: list(codes) for table, codes in view.cohort.population.excluded.items()}
        if with_patients:
            patients = view.ids.to_numpy(str), view.values, view.profiles
        else:
            gaps = np.full((1, np.isnan(view.values).sum(axis=1).max(initial=0)), np.nan)  # as many as anyone had
            patients = np.empty(0, str), gaps, distinct_profiles(view.matrix[:0])
        return cls(view.definition, excluded, bool(view.is_recorded.all()), view.features, view.scales, *patients)

    @property
    def fused(self) -> list[str]:
        """The names of its parts, if it has any."""
        return self.definition.get("views", [])

    def freeze(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """What JSON can hold, and the arrays."""
        rows = self.profiles.rows
        arrays = {"rows": rows} if isinstance(rows, np.ndarray) else {"starts": rows.indptr, "codes": rows.indices}
        described = {"features": self.features.to_dict("list"), "scales": list(map(asdict, self.scales))}
        return (
            {"definition": self.definition, "excluded": self.excluded, "everyone_has": self.everyone_has, **described},
            {**arrays, "of_row": self.profiles.of_row, "ids": self.ids, "values": self.values},
        )

    @classmethod
    def thaw(cls, described: dict[str, Any], arrays: dict[str, np.ndarray]) -> FrozenView:
        features, counts = pd.DataFrame(described["features"]), np.bincount(arrays["of_row"])
        rows = arrays.get("rows")
        if rows is None:
            rows = sparse.csr_array(
                (np.ones(len(arrays["codes"])), arrays["codes"], arrays["starts"]), (len(counts), len(features))
            )
        scales, profiles = [Scale(**scale) for scale in described["scales"]], Profiles(rows, counts, arrays["of_row"])
        return cls(
            described["definition"],
            described["excluded"],
            described["everyone_has"],
            features,
            scales,
            arrays["ids"],
            arrays["values"],
            profiles,
        )

    def encode(self, cohort: Cohort) -> Encoded:
        cohort = cohort.without(self.excluded)
        return self._codes(cohort) if "codes" in self.definition else self._numbers(cohort)

    def _codes(self, cohort: Cohort) -> Encoded:
        codes, width = cohort.codes(self.definition["codes"]), len(self.features)
        sets = (codes.valid() if self.definition.get("valid_only") else codes).at(self.definition.get("level"))
        known = pd.Index(self.features["key"]).get_indexer(codes.nodes[KEY])
        is_recorded, columns = np.diff(sets.indptr) > 0, np.where(known >= 0, known, width + np.arange(len(known)))
        whole = as_matrix(sets[is_recorded] @ indicator(columns, width + len(known)))
        return Encoded(is_recorded, whole[:, :width], ~is_recorded & self.everyone_has, whole)

    def _source(self, cohort: Cohort) -> pd.DataFrame:
        if summary := self.definition.get("nutrition"):
            return Daily.read(cohort).within(self.definition.get("days")).summarised(summary)
        if names := self.definition.get("measures"):
            return cohort.population.measured(names, self.definition["rule"])[cohort.is_member]
        return cohort.patients

    def _numbers(self, cohort: Cohort) -> Encoded:
        source = self._source(cohort)
        names = dict.fromkeys(scale.column for scale in self.scales)
        table = pd.DataFrame(
            {name: source[find_column(name, source.columns, "The new patients' table")] for name in names}, cohort.ids
        )
        is_recorded = table.notna().any(axis=1).to_numpy()
        is_far = ~is_recorded & self.everyone_has
        for name, values in table.items():
            own = [scale for scale in self.scales if scale.column == name]
            if isinstance(own[0].equals, str):
                is_far |= np.sum([as_numbers(values, scale.equals) for scale in own], axis=0) == 0
            elif values.dtype.kind not in "bif" and values.notna().any():
                raise InputError(
                    f"The new patients' {name!r} holds text, such as {values.dropna().iloc[0]!r}; the run's did not."
                )
            is_far |= own[0].is_far(values)
        values = unscaled(table[is_recorded], self.scales)
        is_far[is_recorded] |= np.isnan(values).sum(axis=1) > np.isnan(self.values).sum(axis=1).max(initial=0)
        return Encoded(is_recorded, scaled(table[is_recorded], self.scales), is_far, values)
