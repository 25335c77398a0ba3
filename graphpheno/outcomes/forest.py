"""Random forests (Breiman 2001, Mach Learn 45:5), and their tuning on inner folds."""

from dataclasses import dataclass
from itertools import product
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field, PositiveInt

from graphpheno.outcomes.binning import Binned
from graphpheno.outcomes.folds import stratified_folds
from graphpheno.outcomes.trees import add_predictions, grow
from graphpheno.settings import Settings

UNLIMITED = 1 << 30
INNER_FOLDS = 3
SEARCH_TREES = 32  # enough to rank settings, when the number of trees is not one of them
Features = Literal["sqrt"] | Annotated[float, Field(gt=0, le=1)]


class Grid(Settings):
    """The values to choose from. Depths and split sizes cost nothing: they are cuts of the same trees."""

    trees: list[PositiveInt] = Field(default=[200], min_length=1)
    depth: list[PositiveInt | Literal["unlimited"]] = Field(default=[2, 4, 8, "unlimited"], min_length=1)
    features: list[Features] = Field(default=["sqrt"], min_length=1)
    leaf: list[PositiveInt] = Field(default=[5], min_length=1)
    split: list[PositiveInt] = Field(default=[10, 40, 160], min_length=1)


class Shape(NamedTuple):
    trees: int = 200
    depth: int = UNLIMITED
    features: Features = "sqrt"  # tried at each split: a share of all, or the square root of their number
    leaf: int = 5
    split: int = 10


@dataclass(frozen=True)
class Training:
    """Rows of binned features with their outcomes."""

    binned: Binned
    rows: np.ndarray
    outcomes: np.ndarray
    weights: np.ndarray
    persons: np.ndarray

    def part(self, is_kept: np.ndarray) -> "Training":
        return Training(
            self.binned, *(each[is_kept] for each in (self.rows, self.outcomes, self.weights, self.persons))
        )


@dataclass(frozen=True)
class Forest:
    roots: np.ndarray
    nodes: np.ndarray
    means: np.ndarray

    @classmethod
    def fit(cls, training: Training, shape: Shape, rng: np.random.Generator) -> "Forest":
        binned, width = training.binned, len(training.binned.values)
        tried = max(1, int(np.sqrt(width) if shape.features == "sqrt" else shape.features * width))
        arrays = grow(
            *(binned.values, binned.list_start, binned.list_rows, binned.of_row[training.rows].astype(np.uint32)),
            *(
                training.outcomes.astype(float),
                training.weights.astype(float),
                rng.bit_generator.random_raw(shape.trees),
            ),
            *(tried, shape.depth, shape.leaf, shape.split),
        )
        return cls(*arrays)

    def predict(self, binned: Binned, rows: np.ndarray) -> np.ndarray:
        return self.predict_cut(binned, rows, [len(self.roots)], [0], [UNLIMITED]).ravel()

    def predict_cut(
        self, binned: Binned, rows: np.ndarray, trees: list[int], splits: list[int], depths: list[int]
    ) -> np.ndarray:
        """rows x trees x splits x depths: what each smaller forest would say. Trees ascend; splits descend."""
        distinct, of_row = np.unique(binned.of_row[rows].astype(np.uint32), return_inverse=True)
        sums, means = np.zeros((len(distinct), len(splits), len(depths))), []
        for roots, count in zip(np.split(self.roots, trees), trees, strict=False):
            add_predictions(
                binned.values, distinct, roots, self.nodes, self.means, np.array(depths), np.array(splits), sums
            )
            means.append(sums / count)
        return np.stack(means, axis=1)[of_row]


def tune(training: Training, grid: Grid, rng: np.random.Generator) -> Shape:
    """The shape with the least Brier score on inner folds of the training rows."""
    trees, splits = sorted(set(grid.trees)), sorted(set(grid.split), reverse=True)
    depths = sorted({UNLIMITED if depth == "unlimited" else depth for depth in grid.depth})
    shapes = [
        Shape(count, depth, features, leaf, split)
        for features, leaf, count, split, depth in product(grid.features, grid.leaf, trees, splits, depths)
    ]
    if len(shapes) == 1:
        return shapes[0]
    counts = trees if len(trees) > 1 else [min(trees[0], SEARCH_TREES)]
    folds, errors = (stratified_folds(training.outcomes, training.persons, INNER_FOLDS, rng), np.zeros(len(shapes)))
    for fold in range(INNER_FOLDS):
        inner, held, fold_errors = training.part(folds != fold), training.part(folds == fold), []
        for features, leaf in product(grid.features, grid.leaf):
            forest = Forest.fit(inner, Shape(counts[-1], depths[-1], features, leaf, splits[-1]), rng)
            risks = forest.predict_cut(held.binned, held.rows, counts, splits, depths).reshape(len(held.rows), -1)
            fold_errors.append(np.einsum("r,rs->s", held.weights, (risks - held.outcomes[:, None]) ** 2))
        errors += np.concatenate(fold_errors)
    return shapes[int(errors.argmin())]
