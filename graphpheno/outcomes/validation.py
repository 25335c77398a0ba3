"""Out-of-fold risks: no patient's own outcome, or that of the same person, shapes their risk."""

import numpy as np

from graphpheno.outcomes.forest import Forest, Grid, Training, tune
from graphpheno.parallel import run_each


def out_of_fold(training: Training, folds: np.ndarray, grid: Grid, seed: int) -> np.ndarray:
    """The risk of each row in each repeat. `folds` has a row for each repeat. Rows of weight 0 never train."""

    def predict(task: tuple[int, int]) -> np.ndarray:
        repeat, fold = task
        is_held, rng = folds[repeat] == fold, np.random.default_rng([seed, repeat, fold])
        rest = training.part(~is_held & (training.weights > 0))
        return Forest.fit(rest, tune(rest, grid, rng), rng).predict(training.binned, training.rows[is_held])

    tasks = [(repeat, int(fold)) for repeat in range(len(folds)) for fold in np.unique(folds[repeat])]
    risks = np.zeros(folds.shape)
    for (repeat, fold), predicted in zip(tasks, run_each(predict, tasks), strict=True):
        risks[repeat, folds[repeat] == fold] = predicted
    return risks.clip(0, 1)
