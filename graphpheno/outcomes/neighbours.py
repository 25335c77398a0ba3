"""Risk from the outcomes of the most similar patients in each view."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numba import njit
from sklearn.linear_model import LogisticRegression

from graphpheno.outcomes.target import Learner, Predict, Target
from graphpheno.similarity import Matrix, Profiles, nearest, similarity_network

PATIENTS = 100
SEARCHED = 160  # profiles, as some of them are held out
PSEUDO_PATIENTS = 5


class Neighbourhood(NamedTuple):
    near: np.ndarray  # each profile, then its nearest; the last row is the group with nothing recorded
    profile_of: np.ndarray  # for each patient

    @classmethod
    def of(cls, profiles: Profiles, is_recorded: np.ndarray) -> Neighbourhood:
        count = len(profiles.counts)
        near = np.full((count + 1, SEARCHED + 1), -1, dtype=np.int32)
        near[:, 0] = np.arange(count + 1)
        near[:count, 1:] = similarity_network(profiles, SEARCHED).neighbours
        return cls(near, _placed(profiles.of_row, is_recorded, count))

    @classmethod
    def of_new(
        cls, profiles: Profiles, is_recorded: np.ndarray, new: Matrix, is_new_recorded: np.ndarray
    ) -> Neighbourhood:
        """For the rates of new patients, who follow the others and are nobody's neighbours."""
        count = len(profiles.counts)
        near = np.full((count + 1 + new.shape[0], SEARCHED + 1), -1, dtype=np.int32)
        near[count, 0], near[count + 1 :] = count, nearest(profiles.rows, new, SEARCHED + 1)[0]
        own = _placed(count + 1 + np.arange(new.shape[0]), is_new_recorded, count)
        return cls(near, np.append(_placed(profiles.of_row, is_recorded, count), own))

    def rates(self, target: Target) -> np.ndarray:
        """For every patient, the shrunk outcome rate among the nearest in `target` who are another person."""
        shares, persons = np.zeros((len(self.profile_of), 3)), -1 - np.arange(len(self.profile_of))
        shares[target.rows] = np.column_stack(
            [np.ones(len(target.rows)), target.weights, target.weights * target.events]
        )
        persons[target.rows] = target.persons
        order = np.argsort(persons)
        starts = np.append(np.unique(persons[order], return_index=True)[1], len(order))
        weights, events = _sums(self.near, self.profile_of, shares, order, starts).T
        overall = np.average(target.events, weights=target.weights)
        return (events + PSEUDO_PATIENTS * overall) / (weights + PSEUDO_PATIENTS)


def neighbour_rates(neighbourhoods: Mapping[str, Neighbourhood]) -> Learner:
    """Logistic regression on the log of each view's rate."""

    def fit(target: Target, _: np.random.Generator) -> Iterator[Predict]:
        logs = np.log([each.rates(target) for each in neighbourhoods.values()])
        model = LogisticRegression(solver="newton-cholesky").fit(logs[:, target.rows].T, target.events, target.weights)
        yield lambda rows: model.predict_proba(np.take_along_axis(logs, rows, axis=1).T)[:, 1]

    return Learner(list(neighbourhoods), fit)


def _placed(profiles: np.ndarray, is_recorded: np.ndarray, unrecorded: int) -> np.ndarray:
    profile_of = np.full(len(is_recorded), unrecorded)
    profile_of[is_recorded] = profiles
    return profile_of


@njit(cache=True, nogil=True)
def _sums(
    near: np.ndarray, profile_of: np.ndarray, shares: np.ndarray, order: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """Weight and weighted events near each row. The profile that completes the count gets part credit."""
    totals, own, sums = np.zeros((len(near), 3)), np.zeros((len(near), 3)), np.zeros((len(order), 2))
    for row, profile in enumerate(profile_of):
        for part in range(3):
            totals[profile, part] += shares[row, part]
    for person in range(len(starts) - 1):
        rows = order[starts[person] : starts[person + 1]]
        for row in rows:
            for part in range(3):
                own[profile_of[row], part] += shares[row, part]
        for row in rows:
            wanted = float(PATIENTS)
            for other in near[profile_of[row]]:
                if other < 0 or wanted <= 0:
                    break
                count = totals[other, 0] - own[other, 0]
                if count:
                    credit, wanted = min(1.0, wanted / count), wanted - count
                    sums[row, 0] += credit * (totals[other, 1] - own[other, 1])
                    sums[row, 1] += credit * (totals[other, 2] - own[other, 2])
        for row in rows:
            own[profile_of[row], :] = 0
    return sums
