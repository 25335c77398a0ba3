"""Each patient's feeding over a window of days."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy import sparse

from graphpheno.errors import InputError
from graphpheno.graph import schema
from graphpheno.graph.numbering import positions
from graphpheno.graph.schema import KEY
from graphpheno.similarity import dense, indicator
from graphpheno.views.cohort import Cohort

SPAN = 2**32  # more than any two days are apart


@dataclass(frozen=True)
class Daily:
    """A row for each observed day, by patient and then by day."""

    ids: pd.Index
    nutrients: list[str]
    patient: np.ndarray  # a position in `ids`
    day: np.ndarray
    amounts: sparse.csr_array  # days x nutrients

    @classmethod
    def read(cls, cohort: Cohort) -> Daily:
        graph, ids = cohort.graph, cohort.ids
        nutrients = graph.read(schema.NUTRIENT).sort_by(KEY)[KEY]
        if not len(nutrients):
            raise InputError("There is no nutrition. Add [nutrition] to the study, or load it.")
        patients = graph.read(schema.PATIENT, [KEY, "nutrition_days"])
        lists = patients["nutrition_days"].take(positions(ids, patients[KEY])).combine_chunks()
        patient, day = pc.list_parent_indices(lists).to_numpy(), lists.flatten().to_numpy()
        given = graph.read(schema.RECEIVED)
        owner = positions(given["source"], ids).astype(np.int64)
        rows = np.searchsorted(patient * SPAN + day, (owner * SPAN + given["day"].to_numpy())[owner >= 0])
        cells = rows, positions(given["target"], nutrients)[owner >= 0]
        amounts = sparse.csr_array((given["amount"].to_numpy()[owner >= 0], cells), (len(day), len(nutrients)))
        return cls(cohort.ids, nutrients.to_pylist(), patient, day, amounts)

    @property
    def given(self) -> sparse.csr_array:
        """`amounts` as 1 for any."""
        return self.amounts.sign()

    def within(self, days: tuple[int, int] | None) -> Daily:
        if not days:
            return self
        is_kept = (days[0] <= self.day) & (self.day <= days[1])
        return replace(self, patient=self.patient[is_kept], day=self.day[is_kept], amounts=self.amounts[is_kept])

    def reaching(self, day: float) -> np.ndarray:
        """Who was observed on that day or after it."""
        return np.bincount(self.patient[self.day >= day], minlength=len(self.ids)) > 0

    def summarised(self, how: str) -> pd.DataFrame:
        """By id: each nutrient's "mean" amount, or the "share" of days with any."""
        days = indicator(self.patient, len(self.ids)).T
        totals, observed = dense(days @ (self.amounts if how == "mean" else self.given)), days.sum(axis=1)
        return pd.DataFrame(totals / np.where(observed, observed, np.nan)[:, None], self.ids, self.nutrients)
