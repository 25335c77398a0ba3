"""Folds with equal shares of the events, which keep each person's rows together."""

import numpy as np


def stratified_folds(events: np.ndarray, persons: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """The fold of each row. Persons are dealt out in turn, those with the most events first.

    >>> folds = stratified_folds(np.array([1, 1, 0, 0]), np.arange(4), 2, np.random.default_rng(0))
    >>> sorted(folds[:2].tolist()), sorted(folds[2:].tolist())
    ([0, 1], [0, 1])
    """
    _, person_of_row = np.unique(persons, return_inverse=True)
    totals = np.bincount(person_of_row, events)
    shuffled = rng.permutation(len(totals))
    turn = np.argsort(shuffled[np.argsort(-totals[shuffled], kind="stable")])
    return (turn % count)[person_of_row]


def single_split(events: np.ndarray, persons: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """Fold 0 for that share of the persons, and -1, which is never held out, for the rest."""
    turn = stratified_folds(events, persons, len(events), rng)
    return np.where(np.ceil((turn + 1) * share) > np.ceil(turn * share), 0, -1)


def leading_values(order: np.ndarray, share: float) -> np.ndarray:
    """The rows with the lowest whole numbers: all of each, as near that share as can be, but never all rows.

    >>> leading_values(np.array([0, 0, 1, 2, 2, 2]), 0.45).tolist()
    [True, True, True, False, False, False]
    """
    return order <= abs(np.bincount(order).cumsum()[:-1] / len(order) - share).argmin()
