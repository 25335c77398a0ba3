"""The shape of a forest, chosen on inner folds of its training rows."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import product
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

from graphpheno.outcomes.binning import Binned, bin_features
from graphpheno.outcomes.folds import stratified_folds
from graphpheno.outcomes.forest import UNLIMITED, Features, Forest, Shape
from graphpheno.outcomes.target import Learner, Predict, Target
from graphpheno.settings import Settings
from graphpheno.similarity import Matrix

INNER_FOLDS = 3
SEARCH_TREES = 32  # enough to rank settings, when the number of trees is not one of them


class Grid(Settings):
    """The values to choose from. Depths and split sizes cost nothing: they are cuts of the same trees."""

    trees: list[PositiveInt] = Field(default=[200], min_length=1)
    depth: list[PositiveInt | Literal["unlimited"]] = Field(default=[2, 4, 8, "unlimited"], min_length=1)
    features: list[Features] = Field(default=["sqrt"], min_length=1)
    leaf: list[PositiveInt] = Field(default=[5], min_length=1)
    split: list[PositiveInt] = Field(default=[10, 40, 160], min_length=1)


def tuned_forest(matrices: Mapping[str, Matrix], grid: Grid) -> Learner:
    binned = bin_features(list(matrices.values()))

    def fit(target: Target, rng: np.random.Generator) -> Iterator[Predict]:
        shape = tune(binned, target, grid, rng)
        while True:
            yield partial(Forest.fit(binned, target, shape, rng).predict, binned)

    return Learner(list(matrices), fit)


def tune(binned: Binned, target: Target, grid: Grid, rng: np.random.Generator) -> Shape:
    """The shape with the least Brier score."""
    trees, splits = sorted(set(grid.trees)), sorted(set(grid.split), reverse=True)
    depths = sorted({UNLIMITED if depth == "unlimited" else depth for depth in grid.depth})
    shapes = [
        Shape(count, depth, features, leaf, split)
        for features, leaf, count, split, depth in product(grid.features, grid.leaf, trees, splits, depths)
    ]
    if len(shapes) == 1:
        return shapes[0]
    counts = trees if len(trees) > 1 else [min(trees[0], SEARCH_TREES)]
    folds, errors = stratified_folds(target.events, target.persons, INNER_FOLDS, rng), np.zeros(len(shapes))
    for fold in np.unique(folds):
        inner, held, fold_errors = target.part(folds != fold), target.part(folds == fold), []
        values, of_row = binned.at(held.rows)
        for features, leaf in product(grid.features, grid.leaf):
            forest = Forest.fit(binned, inner, Shape(counts[-1], depths[-1], features, leaf, splits[-1]), rng)
            risks = forest.walk(values, counts, splits, depths)[of_row].reshape(len(held.rows), -1)
            fold_errors.append(np.einsum("r,rs->s", held.weights, (risks - held.events[:, None]) ** 2))
        errors += np.concatenate(fold_errors)
    return shapes[int(errors.argmin())]
