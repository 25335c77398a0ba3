"""The fitted patients who are most like each new one, and what they have in common."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from graphpheno.similarity import nearest
from graphpheno.views import FrozenView
from graphpheno.views.frozen import Encoded

CLOSE = 0.5  # standard deviations, within which two numbers count as shared


def nearest_patients(view: FrozenView, new: Encoded, ids: pd.Index, count: int) -> pd.DataFrame:
    """By id, best first: patient, score, shared."""
    profiles, fitted = view.profiles, view.profiles.rows
    if not isinstance(fitted, np.ndarray):  # codes that were never seen count against every match
        fitted = sparse.csr_array((fitted.data, fitted.indices, fitted.indptr), (fitted.shape[0], new.values.shape[1]))
    near, scores = nearest(fitted, new.values if sparse.issparse(fitted) else new.matrix, count)
    holders = np.append(profiles.counts, 0)[near]
    taken = (count - (holders.cumsum(axis=1) - holders)).clip(0, holders).ravel()
    pair = np.repeat(np.arange(len(taken)), taken)
    rows, profile, turn = pair // count, near.ravel()[pair], np.arange(len(pair)) - (taken.cumsum() - taken)[pair]
    others = np.argsort(profiles.of_row, kind="stable")[(profiles.counts.cumsum() - profiles.counts)[profile] + turn]
    if sparse.issparse(fitted):
        both = sparse.csr_array(new.matrix[rows] * profiles.rows[profile])
        starts, words = both.indptr, pa.array(view.features["name"], pa.string()).take(both.indices)
    else:
        starts, words = _shared_values(view, new.values[rows], view.values[others], new.matrix[rows] - fitted[profile])
    shared = pc.binary_join(pa.ListArray.from_arrays(starts, words), "; ").to_pandas().array
    table = {"patient": view.ids[others], "score": scores.ravel()[pair].round(4), "shared": shared}
    return pd.DataFrame(table, ids[new.is_recorded][rows])


def _shared_values(
    view: FrozenView, own: np.ndarray, theirs: np.ndarray, gaps: np.ndarray
) -> tuple[np.ndarray, pa.Array]:
    """Numbers that are close, with both values; and the flags and categories that both have."""
    is_number = np.array([scale.equals is None for scale in view.scales], dtype=bool)
    is_shared = np.where(is_number, (abs(gaps) <= CLOSE) & ~np.isnan(own + theirs), (own == 1) & (theirs == 1))
    columns = np.nonzero(is_shared)[1]
    names = pa.array(view.features["name"], pa.string()).take(columns)
    one, other = (pa.array(values[is_shared].round(3)).cast(pa.string()) for values in (own, theirs))
    words = pc.if_else(is_number[columns], pc.binary_join_element_wise(names, one, "and", other, " "), names)
    return np.append(0, is_shared.sum(axis=1).cumsum()).astype(np.int32), words
