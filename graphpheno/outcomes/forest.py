"""Random forests (Breiman 2001, Mach Learn 45:5) on binned features."""

from collections.abc import Sequence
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
    features: Features | int = "sqrt"  # tried at each split: a number, a share, or the square root of all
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
        wanted = np.sqrt(width) if shape.features == "sqrt" else shape.features
        tried = max(1, int(wanted * width if isinstance(shape.features, float) else wanted))
        features = binned.values, binned.list_start, binned.list_rows, binned.is_flag, binned.flag_start, binned.flags
        rows = binned.of_row[target.rows].astype(np.uint32), target.events.astype(float), target.weights.astype(float)
        parts = run_each(
            lambda trees: grow(*features, *rows, seeds[trees], tried, shape.depth, shape.leaf, shape.split),
            blocks(shape.trees, ROWS_A_TASK // len(target.rows) + 1),
        )
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def predict(self, binned: Binned, rows: np.ndarray) -> np.ndarray:
        values, of_row = binned.at(rows)
        return self.walk(values).ravel()[of_row]

    def walk(
        self,
        values: np.ndarray,
        trees: Sequence[int] = (),
        splits: Sequence[int] = (0,),
        depths: Sequence[int] = (UNLIMITED,),
    ) -> np.ndarray:
        """rows x trees x splits x depths: what each smaller forest would say. Trees ascend; splits descend."""
        trees = trees or [len(self.sizes)]

        def of_rows(block: slice) -> np.ndarray:
            own, means = np.ascontiguousarray(values[:, block].T), []
            sums = np.zeros((len(own), len(splits), len(depths)))
            for roots, count in zip(np.split(np.cumsum(self.sizes) - self.sizes, trees), trees, strict=False):
                add_predictions(own, roots, self.nodes, self.means, np.array(depths), np.array(splits), sums)
                means.append(sums / count)
            return np.stack(means, axis=1)

        return np.concatenate(run_each(of_rows, blocks(values.shape[1], ROWS_A_WALK))).clip(0, 1)
