"""Held-out risks: no patient's own outcome, or that of the same person, shapes their risk."""

from collections.abc import Callable, Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from graphpheno.outcomes.target import Learner, Target
from graphpheno.parallel import run_each

Learners = Callable[[np.ndarray], Mapping[str, Learner]]  # by name, given the rows that are held out


class Held(NamedTuple):
    """Risks are NaN where a row is never held out."""

    risks: np.ndarray  # a row for each repeat and refit
    folds: np.ndarray  # for each of those rows
    shuffled: dict[str, np.ndarray]  # by block: the first row of `risks`, had it been shuffled within each fold


def held_out(learners: Learners, target: Target, folds: np.ndarray, seed: int, refits: int = 1) -> dict[str, Held]:
    """`folds` has a row for each repeat; fold -1 is never held out. Rows of weight 0 never train."""
    splits = [(repeat, int(fold)) for repeat, own in enumerate(folds) for fold in np.unique(own[own >= 0])]
    of_split = {(repeat, fold): learners(target.rows[folds[repeat] == fold]) for repeat, fold in splits}

    def predict(task: tuple[str, int, int]) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        name, repeat, fold = task
        learner, is_held = of_split[repeat, fold][name], folds[repeat] == fold
        rng, rows = np.random.default_rng([seed, repeat, fold]), np.tile(target.rows[is_held], (len(learner.blocks), 1))
        models = learner.fit(target.part(~is_held & (target.weights > 0)), rng)
        first, shuffled = next(models), {}
        for position, block in enumerate(learner.blocks if repeat == 0 and len(rows) > 1 else ()):
            mixed = rows.copy()
            rng.shuffle(mixed[position])
            shuffled[block] = first(mixed)
        return np.array([first(rows), *(model(rows) for model in islice(models, refits - 1))]), shuffled

    names = list(of_split[splits[0]])
    tasks = [(name, *split) for name in names[::-1] for split in splits]  # the last are the slowest
    results = dict(zip(tasks, run_each(predict, tasks), strict=True))

    def gather(name: str) -> Held:
        draws = len(results[name, *splits[0]][0])
        shuffled: dict[str, np.ndarray] = {}
        risks = np.full((len(folds), draws, folds.shape[1]), np.nan)
        for repeat, fold in splits:
            is_held, (predicted, mixed) = folds[repeat] == fold, results[name, repeat, fold]
            risks[repeat][:, is_held] = predicted
            for block, own in mixed.items():
                shuffled.setdefault(block, np.full(len(is_held), np.nan))[is_held] = own
        return Held(np.concatenate(list(risks)), np.repeat(folds, draws, axis=0), shuffled)

    return {name: gather(name) for name in names}
