"""Random forests (Breiman 2001, Mach Learn 45:5) on binned features."""

from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from graphpheno.outcomes.binning import Binned
from graphpheno.outcomes.target import Target
from graphpheno.outcomes.trees import add_predictions, grow
from graphpheno.parallel import blocks, run_each

UNLIMITED = 1 << 30
ROWS_A_TASK = 2_000_000  # summed over its trees
ROWS_A_WALK = 8192
Features = Literal["sqrt"] | Annotated[float, Field(gt=0, le=1)]


class Shape(NamedTuple):
    trees: int = 200
    depth: int = UNLIMITED
    features: Features = "sqrt"  # tried at each split: a share of all, or the square root of their number
    leaf: int = 5
    split: int = 10


@dataclass(frozen=True)
class Forest:
    sizes: np.ndarray  # the number of nodes in each tree
    nodes: np.ndarray
    means: np.ndarray

    @classmethod
    def fit(cls, binned: Binned, target: Target, shape: Shape, rng: np.random.Generator) -> Forest:
        width, seeds = len(binned.values), rng.bit_generator.random_raw(shape.trees)
        tried = max(1, int(np.sqrt(width) if shape.features == "sqrt" else shape.features * width))
        features = binned.values, binned.list_start, binned.list_rows
        rows = binned.of_row[target.rows].astype(np.uint32), target.events.astype(float), target.weights.astype(float)
        parts = run_each(
            lambda trees: grow(*features, *rows, seeds[trees], tried, shape.depth, shape.leaf, shape.split),
            blocks(shape.trees, ROWS_A_TASK // len(target.rows) + 1),
        )
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def predict(self, binned: Binned, rows: np.ndarray) -> np.ndarray:
        return self.predict_cut(binned, rows, [len(self.sizes)], [0], [UNLIMITED]).ravel()

    def predict_cut(
        self, binned: Binned, rows: np.ndarray, trees: list[int], splits: list[int], depths: list[int]
    ) -> np.ndarray:
        """rows x trees x splits x depths: what each smaller forest would say. Trees ascend; splits descend."""
        values, of_row = binned.at(rows)

        def walk(block: slice) -> np.ndarray:
            own, means = np.ascontiguousarray(values[:, block].T), []
            sums = np.zeros((len(own), len(splits), len(depths)))
            for roots, count in zip(np.split(np.cumsum(self.sizes) - self.sizes, trees), trees, strict=False):
                add_predictions(own, roots, self.nodes, self.means, np.array(depths), np.array(splits), sums)
                means.append(sums / count)
            return np.stack(means, axis=1)

        return np.concatenate(run_each(walk, blocks(values.shape[1], ROWS_A_WALK)))[of_row].clip(0, 1)
