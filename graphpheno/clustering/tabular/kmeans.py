"""k-means, with every start at every k scored."""

from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from graphpheno.clustering.base import Method
from graphpheno.clustering.tabular.centres import closest, squared_distances
from graphpheno.clustering.tabular.choosing import SEARCH_PROFILES, Range, bend, candidates, elbow
from graphpheno.clustering.tabular.lloyd import Lloyd
from graphpheno.clustering.tabular.quality import Quality
from graphpheno.errors import InputError
from graphpheno.parallel import blocks, run_each, run_one
from graphpheno.settings import Seed
from graphpheno.similarity import Matrix, Profiles

SWEEP = ["k", "start", "inertia", "silhouette", "calinski_harabasz"]
MEDIAN_OF, STARTS_A_JOB = 7, 5


class KMeans(Method):
    """`k` is a number of clusters, or the range in which to `choose` it by `score`.

    `sweep_` has every start's scores, and `curve_` each k's lowest inertia, or its mean of another score.
    `final = "median"` keeps the start with the median silhouette of seven, in place of that with the lowest inertia.

    >>> points = np.repeat([[0.0], [0.1], [5.0], [5.1], [9.0], [9.1]], 3, axis=0)
    >>> KMeans().fit(points).k_
    3
    """

    name = "kmeans"
    learnt = ("centres_",)

    def __init__(
        self,
        *,
        k: Range = (2, 12),
        starts: PositiveInt = 10,
        score: Literal["inertia", "silhouette", "calinski_harabasz"] = "inertia",
        choose: Literal["elbow", "best"] | None = None,
        final: Literal["best", "median"] = "best",
        min_size: PositiveInt = 5,
        random_state: Seed = 0,
    ) -> None:
        self.k = k
        self.starts = starts
        self.score = score
        self.choose = choose
        self.final = final
        self.min_size = min_size
        self.random_state = random_state

    def check_parameters(self) -> None:
        super().check_parameters()
        if (self.score, self.choose) == ("inertia", "best"):
            raise InputError('The largest k always has the best inertia. Add a `score`, such as "silhouette".')

    def quick_copy(self) -> Self:
        return super().quick_copy().set_params(score="inertia", choose=None, final="best")

    def _cluster(self, profiles: Profiles) -> np.ndarray:
        self.sweep_, centres = self._swept(profiles.sample(SEARCH_PROFILES, self.random_state))
        by_k = self.sweep_.groupby("k")[self.score]
        self.curve_ = (by_k.min() if self.score == "inertia" else by_k.mean()).dropna().to_dict()
        self.k_ = self._chosen()
        starts = self.sweep_[self.sweep_["k"] == self.k_]
        ranked = starts.head(MEDIAN_OF).sort_values("silhouette", kind="stable").index
        kept = ranked[len(ranked) // 2] if self.final == "median" else starts["inertia"].idxmin()
        self.centres_, clusters, _ = Lloyd(profiles.rows, profiles.counts).fit(centres[kept])
        return clusters

    def _swept(self, sample: Profiles) -> tuple[pd.DataFrame, list[np.ndarray]]:
        tried = candidates(self.k, len(sample.counts))
        if self.score != "inertia":  # it needs no k beyond the range
            tried = [k for k in tried if np.min(self.k) <= k <= np.max(self.k)] or tried[-1:]
        is_scored = self.score != "inertia" or self.final == "median"
        quality = run_one(lambda: Quality(sample, self.random_state)) if is_scored else None
        lloyd = Lloyd(sample.rows, sample.counts)

        def fit(job: tuple[int, range]) -> list[tuple[tuple, np.ndarray]]:
            k, starts = job
            fits = [lloyd.fit(lloyd.seeds(k, np.random.default_rng([self.random_state, k, each]))) for each in starts]
            scores = np.full((2, len(fits)), np.nan)
            if quality:
                scores[0] = quality.silhouettes([each.clusters for each in fits])
                scores[1] = [quality.calinski_harabasz(each.inertia, k) for each in fits]
            return [
                ((k, start + 1, each.inertia, *own), each.centres)
                for start, each, own in zip(starts, fits, scores.T, strict=True)
            ]

        jobs = [(k, range(self.starts)[block]) for k in tried for block in blocks(self.starts, STARTS_A_JOB)]
        found = [*each for each in run_each(fit, jobs)]
        return pd.DataFrame([row for row, _ in found], columns=SWEEP), [centres for _, centres in found]

    def _chosen(self) -> int:
        if self.score == "inertia":
            return elbow(self.curve_, self.k)
        if not self.curve_:
            return int(self.sweep_["k"].max())
        return bend(self.curve_) if self.choose == "elbow" else max(self.curve_, key=self.curve_.__getitem__)

    def _place(self, rows: Matrix) -> tuple[np.ndarray, np.ndarray]:
        clusters, confidence = closest(np.sqrt(squared_distances(rows, self.centres_)))
        return self.label_of_cluster_[clusters], confidence
