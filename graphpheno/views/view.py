"""One data type of a cohort, as a matrix with row ids."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from graphpheno.clustering import Layers
from graphpheno.fingerprint import fingerprint
from graphpheno.similarity import Matrix, Network, Profiles, dense, distinct_profiles, similarity_network
from graphpheno.views.ages import Onsets
from graphpheno.views.cohort import Cohort
from graphpheno.views.nutrition import Daily
from graphpheno.views.scaling import Scale, scaled, unscaled


@dataclass(frozen=True, eq=False, repr=False)
class View:
    name: str
    cohort: Cohort
    definition: dict[str, Any]
    is_recorded: np.ndarray  # for each of `everyone`; the others have no row in `matrix`
    source: Matrix | pd.DataFrame  # the matrix; or the columns that it is made from when it is first wanted
    features: pd.DataFrame  # for each column of `matrix`: key, name, and words for a high and a low value
    scales: list[Scale] = field(default_factory=list)
    reaches_end: np.ndarray | None = None  # of a nutrition window: who was still observed on its last day
    daily: Daily | None = None  # of a nutrition view: the days in its window
    onsets: Onsets | None = None  # of a view of ages, whose rows are diagnoses in place of patients
    fused: tuple[View, ...] = ()  # a fused view has no features, only these

    def __repr__(self) -> str:
        width = sum(len(part.features) for part in self.parts)
        return f"View({self.name!r}: {len(self.ids):,} {self.unit} x {width:,} features)"

    @property
    def parts(self) -> tuple[View, ...]:
        return self.fused or (self,)

    @cached_property
    def matrix(self) -> Matrix:
        if isinstance(self.source, pd.DataFrame):
            return scaled(self.source[self.is_recorded], self.scales)
        return self.source

    @cached_property
    def values(self) -> np.ndarray:
        """`matrix` before scaling, if it is of numbers."""
        if isinstance(self.source, pd.DataFrame):
            return unscaled(self.source[self.is_recorded], self.scales)
        return self.source if self.onsets else np.empty((0, 0))

    @cached_property
    def ids(self) -> pd.Index:
        """The id of each row of `matrix`."""
        return self.everyone[self.is_recorded]

    @property
    def inputs(self) -> list[str]:
        """The patient columns or the measures that it is made from."""
        return self.definition.get("columns") or self.definition.get("measures", [])

    @property
    def unit(self) -> str:
        return "diagnoses" if self.onsets else "patients"

    @property
    def everyone(self) -> pd.Index:
        """The ids that `is_recorded` is about."""
        return self.onsets.diagnoses.index if self.onsets else self.cohort.ids

    @property
    def persons(self) -> np.ndarray:
        """For each row of `matrix`, a number that rows share if they are not independent."""
        return np.arange(len(self.ids)) if self.onsets else self.cohort.persons[self.is_recorded]

    @cached_property
    def fingerprint(self) -> str:
        arrays = [self.matrix] if isinstance(self.matrix, np.ndarray) else [self.matrix.indptr, self.matrix.indices]
        return fingerprint(
            self.ids.tolist(), self.features["name"].tolist(), *arrays, [part.fingerprint for part in self.fused]
        )

    @cached_property
    def profiles(self) -> Profiles:
        if self.fused:
            return Layers.of([(part.matrix, part.is_recorded) for part in self.fused])
        return distinct_profiles(self.matrix)

    def network(self, neighbours: int = 20) -> Network:
        """The exact similarity network of the distinct rows."""
        return similarity_network(self.profiles, neighbours)

    def to_frame(self) -> pd.DataFrame:
        """`matrix` as a dense table."""
        values = dense(self.matrix if isinstance(self.matrix, np.ndarray) else self.matrix.astype(bool))
        return pd.DataFrame(values, self.ids, self.features["name"].tolist())
