"""What a learner is given, and what it gives back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

COMPARATORS = ("baseline", "neighbours", "raw")  # the learners that phenotypes are set against


@dataclass(frozen=True)
class Target:
    """Some rows of the features, with their outcomes."""

    rows: np.ndarray
    events: np.ndarray
    weights: np.ndarray
    persons: np.ndarray

    def persons_on_each_side(self) -> list[int]:
        """How many are known to have had the event, and how many not to."""
        return [len(np.unique(self.persons[side & (self.weights > 0)])) for side in (self.events, ~self.events)]

    def part(self, is_kept: np.ndarray) -> Target:
        return Target(self.rows[is_kept], self.events[is_kept], self.weights[is_kept], self.persons[is_kept])


Predict = Callable[[np.ndarray], np.ndarray]
"""From blocks x patients, the row that each block of features is read at, to each patient's risk."""


class Learner(NamedTuple):
    blocks: list[str]  # the names of the views that its features come from
    fit: Callable[[Target, np.random.Generator], Iterator[Predict]]  # a model, then any refits from further seeds
