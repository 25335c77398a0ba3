"""How a patient becomes a row of features. All of it is learnt from the training patients alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphpheno.analyses.features import commonest_codes, one_hot, views_of
from graphpheno.clustering import Method
from graphpheno.outcomes.neighbours import Neighbourhood
from graphpheno.outcomes.target import Target
from graphpheno.phenotypes import Phenotyping, find_phenotypes
from graphpheno.phenotypes.placing import place
from graphpheno.similarity import dense
from graphpheno.views import Cohort, FrozenView, View, reread
from graphpheno.views.frozen import Encoded

MOST_CODES = 500  # of one view, as the models take dense rows
Fit = tuple[str, str]  # a view and a method


@dataclass(frozen=True, eq=False)
class Recipe:
    views: dict[str, FrozenView]
    methods: dict[Fit, Method]  # whose phenotypes are features
    own: dict[str, list[int]]  # by view, those of its own features that are used
    neighbours: list[str]  # the views in which the outcome's rate among the nearest is a feature
    arrays: dict[str, np.ndarray]  # which that needs

    @classmethod
    def fit(
        cls,
        cohort: Cohort,
        training: Target,
        views: Sequence[View],
        phenotypes: Sequence[Phenotyping],
        neighbours: Sequence[View],
    ) -> Recipe:
        """`cohort` is the patients of `training`."""
        again = {view.name: reread(view, cohort) for view in [*views, *neighbours, *views_of(phenotypes)]}
        again |= {each.view.name: reread(each.view, cohort) for each in phenotypes if each.view.fused}
        methods = {
            (each.view.name, each.method): find_phenotypes(again[each.view.name], each.estimator, resamples=0).estimator
            for each in phenotypes
        }
        searched = {view.name for view in [*neighbours, *views_of(phenotypes)]} | {view for view, _ in methods}
        frozen = {name: FrozenView.of(view, with_patients=name in searched) for name, view in again.items()}
        own = {view.name: commonest_codes(again[view.name].matrix, MOST_CODES).tolist() for view in views}
        arrays = {f"recorded_{position}": again[view.name].is_recorded for position, view in enumerate(neighbours)}
        arrays |= {"events": training.events, "weights": training.weights} if neighbours else {}
        return cls(frozen, methods, own, [view.name for view in neighbours], arrays)

    def features(self, cohort: Cohort, persons: np.ndarray | None = None) -> tuple[pd.DataFrame, np.ndarray]:
        """The features, and who is unlike any patient seen. The training patients come with their `persons`."""
        encoded = {name: view.encode(cohort) for name, view in self.views.items() if not view.fused}
        blocks = [(name, self._own(name, encoded[name])) for name in self.own]
        for (name, method), estimator in self.methods.items():
            members = place(estimator, [encoded[part] for part in self.views[name].fused or [name]], cohort.ids)
            labels = f"{method} " + members["phenotype"].cat.categories
            blocks.append((name, pd.DataFrame(dense(one_hot(members)), columns=labels, dtype=np.float32)))
        for position, name in enumerate(self.neighbours):
            rates = self._rates(position, name, encoded[name], persons)
            blocks.append((name, pd.DataFrame({"neighbours": np.log(rates)}, dtype=np.float32)))
        is_far = np.any([each.is_far for each in encoded.values()], axis=0)
        return pd.concat(
            [block.set_axis(pd.MultiIndex.from_product([[name], block]), axis=1) for name, block in blocks], axis=1
        ), is_far

    def _own(self, name: str, encoded: Encoded) -> pd.DataFrame:
        """That a value is missing may tell something too, so each column also has a flag for it."""
        view, used = self.views[name], self.own[name]
        columns = {scale.column: position for position, scale in enumerate(view.scales)}
        gaps = (
            np.isnan(encoded.values[:, list(columns.values())]) if columns else np.empty((encoded.matrix.shape[0], 0))
        )
        block = np.zeros((len(encoded.is_recorded), len(used) + len(columns) + 1), np.float32)
        block[encoded.is_recorded, :-1] = np.hstack([dense(encoded.matrix[:, used]), gaps], dtype=np.float32)
        block[~encoded.is_recorded, len(used) :] = 1
        names = [*view.features["name"].iloc[used], *(f"{column} missing" for column in columns), "nothing recorded"]
        return pd.DataFrame(block, columns=names, copy=False)

    def _rates(self, position: int, name: str, encoded: Encoded, persons: np.ndarray | None) -> np.ndarray:
        profiles, is_recorded = self.views[name].profiles, self.arrays[f"recorded_{position}"]
        rows = np.arange(len(is_recorded))
        known = Target(rows, self.arrays["events"], self.arrays["weights"], rows if persons is None else persons)
        if persons is not None:
            return Neighbourhood.of(profiles, is_recorded).rates(known)
        return Neighbourhood.of_new(profiles, is_recorded, encoded.matrix, encoded.is_recorded).rates(known)[
            len(rows) :
        ]
