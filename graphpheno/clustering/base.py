"""What every method shares: it sees distinct profiles only, and its clusters are numbered by size."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple, Self, get_type_hints

import numpy as np
from pydantic import TypeAdapter, ValidationError
from sklearn.base import BaseEstimator, ClusterMixin, clone
from sklearn.utils.validation import check_is_fitted

from graphpheno.errors import InputError
from graphpheno.similarity import Matrix, Profiles, as_matrix, distances, distinct_profiles, nearest

UNASSIGNED = -1
QUICK = {"restarts": 8, "starts": 2, "runs": 1}


class Placement(NamedTuple):
    labels: np.ndarray
    confidence: np.ndarray
    unlike: np.ndarray  # any fitted row: far from all of them, or with none of their codes


class Method(ClusterMixin, BaseEstimator, ABC):
    """Fitted, a method has `labels_` (0 is the largest cluster) and `confidence_` (0 to 1) for each row.

    One that chooses among numbers of clusters, or radii, also has the `curve_` that it chose by.
    """

    name: ClassVar[str]
    learnt: ClassVar[tuple[str, ...]] = ()  # the arrays that `_place` needs
    min_size: int
    random_state: int

    def fit(self, X: object, y: None = None) -> Self:
        """`X` is a matrix, or its `Profiles`, which keep the neighbours that one method finds for the next."""
        self.check_parameters()
        profiles = X if isinstance(X, Profiles) else distinct_profiles(as_matrix(X))
        if 0 in profiles.rows.shape:
            raise InputError("There is nothing to cluster: no patient has any of these features.")
        self.profiles_ = profiles
        clusters = self._cluster(profiles)
        sizes = np.bincount(clusters[clusters >= 0], profiles.counts[clusters >= 0], getattr(self, "k_", 0))
        ranks = np.argsort(np.argsort(-sizes, kind="stable"))
        self.label_of_cluster_ = np.append(np.where(sizes >= self.min_size, ranks, UNASSIGNED), UNASSIGNED)
        self.profile_labels_ = self.label_of_cluster_[clusters]
        self.profile_confidence_ = np.where(self.profile_labels_ == UNASSIGNED, np.nan, self._confidence())
        self.labels_, self.confidence_ = (
            self.profile_labels_[profiles.of_row],
            self.profile_confidence_[profiles.of_row],
        )
        return self

    def predict(self, X: object) -> np.ndarray:
        return self.place(X).labels

    def place(self, X: Any) -> Placement:
        """Where each new row belongs, whatever other rows come with it. A fitted row keeps its label."""
        check_is_fitted(self)
        rows, fitted = as_matrix(X), self.profiles_.rows
        if type(rows) is not type(fitted) or rows.shape[1] != fitted.shape[1]:
            raise InputError(f"{self.name} was fitted on other features than these.")
        closest, scores = (each[:, 0] for each in nearest(fitted, rows, 1))
        labels, confidence = self.profile_labels_[closest], self.profile_confidence_[closest]
        if (is_new := scores < 1).any():
            labels[is_new], confidence[is_new] = self._place(rows[is_new])
        labels[scores == 0] = UNASSIGNED
        return Placement(labels, np.where(labels == UNASSIGNED, np.nan, confidence), is_unlike(fitted, scores))

    def check_parameters(self) -> None:
        """Hold each parameter to the type that the constructor states."""
        types = get_type_hints(type(self).__init__, include_extras=True)
        for name, value in self.get_params().items():
            try:
                plain = np.asarray(value).tolist()  # NumPy's numbers and lists are as good as Python's and tuples
                TypeAdapter(types[name]).validate_python(
                    tuple(plain) if isinstance(plain, list) else plain, strict=True
                )
            except ValidationError as error:
                raise InputError(f"{self.name} cannot take {name} = {value!r}. {error.errors()[0]['msg']}.") from error

    def quick_copy(self) -> Self:
        """An unfitted copy for resamples: the number of clusters that this one chose, and few restarts."""
        own = self.get_params()
        changes = {name: min(most, own[name] or most) for name, most in QUICK.items() if name in own}
        return clone(self).set_params(**changes, **({"k": self.k_} if "k" in own else {}))

    def arrays(self) -> dict[str, np.ndarray]:
        """With the profiles, all that `restore` needs."""
        names = ("label_of_cluster_", "profile_labels_", "profile_confidence_", *self.learnt)
        return {name: np.asarray(getattr(self, name)) for name in names}

    def restore(self, profiles: Profiles, arrays: dict[str, np.ndarray]) -> Self:
        for name, value in {**arrays, "profiles_": profiles}.items():
            setattr(self, name, value)
        return self

    @abstractmethod
    def _cluster(self, profiles: Profiles) -> np.ndarray:
        """A cluster number for each profile: from 0, or -1 for noise."""

    @abstractmethod
    def _place(self, rows: Matrix) -> tuple[np.ndarray, np.ndarray]:
        """The labels of rows, and the confidence in each."""

    def _confidence(self) -> np.ndarray:
        """How firmly each fitted profile belongs where it is."""
        labels, confidence = self._place(self.profiles_.rows)
        return confidence * (labels == self.profile_labels_)


def is_unlike(fitted: Matrix, scores: np.ndarray) -> np.ndarray:
    """From the score of each row's nearest profile: is it over twice as far as 99% of profiles are from theirs?"""
    if not isinstance(fitted, np.ndarray):
        return scores == 0
    usual = distances(fitted, nearest(fitted, fitted[:: len(fitted) // 2000 + 1], 2)[1][:, 1])
    return distances(fitted, scores) > (2 * np.quantile(usual, 0.99) if len(fitted) > 1 else 0)
