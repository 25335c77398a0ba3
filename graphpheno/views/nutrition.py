"""Each patient's feeding over a window of days."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphpheno.errors import InputError
from graphpheno.graph import schema
from graphpheno.graph.schema import KEY
from graphpheno.views.codes import positions
from graphpheno.views.cohort import Cohort


def feeding(cohort: Cohort, summary: str, days: tuple[int, int] | None) -> tuple[pd.DataFrame, np.ndarray]:
    """Each nutrient's "mean" amount, or the "share" of days with any, over the observed days of the window.

    Also tells who was observed on the window's last day or after it.
    """
    graph, ids = cohort.graph, pa.array(cohort.ids)
    first, last = days or (-np.inf, np.inf)
    nutrients = graph.read(schema.NUTRIENT).sort_by(KEY)[KEY]
    if not len(nutrients):
        raise InputError("There is no nutrition. Add [nutrition] to the study, or load it.")
    patients = graph.read(schema.PATIENT, [KEY, "nutrition_days"])
    lists = patients["nutrition_days"].take(pc.index_in(ids, patients[KEY].cast(ids.type))).combine_chunks()
    patient, day = pc.list_parent_indices(lists).to_numpy(), lists.flatten().to_numpy()
    observed = np.bincount(patient[(first <= day) & (day <= last)], minlength=len(ids))

    given = graph.read(schema.RECEIVED).sort_by("day")  # sums must not depend on the store's order
    rows, given_day = positions(given["source"], ids), given["day"].to_numpy()
    counts = (rows >= 0) & (first <= given_day) & (given_day <= last)
    cells = (rows.astype(np.int64) * len(nutrients) + positions(given["target"], nutrients))[counts]
    amounts = given["amount"].to_numpy()[counts] if summary == "mean" else None
    totals = np.bincount(cells, amounts, len(ids) * len(nutrients)).reshape(len(ids), -1)
    table = pd.DataFrame(totals, cohort.ids, nutrients.to_pylist()).div(np.where(observed, observed, np.nan), axis=0)
    return table, np.bincount(patient[day >= last], minlength=len(ids)) > 0
