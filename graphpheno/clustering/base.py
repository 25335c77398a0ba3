"""What every method shares: it sees distinct profiles only, and its clusters are numbered by size."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self, get_type_hints

import numpy as np
from pydantic import TypeAdapter, ValidationError
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from graphpheno.errors import InputError
from graphpheno.similarity import Matrix, Profiles, as_matrix, distinct_profiles

UNASSIGNED = -1


class Method(ClusterMixin, BaseEstimator, ABC):
    """Fitted, a method has `labels_` (0 is the largest cluster) and `confidence_` (0 to 1) for each row."""

    name: ClassVar[str]
    min_size: int
    random_state: int

    def fit(self, X: object, y: None = None) -> Self:
        """`X` is a matrix, or its `Profiles`, which keep the neighbours that one method has found for the next."""
        self.check_parameters()
        profiles = X if isinstance(X, Profiles) else distinct_profiles(as_matrix(X))
        if 0 in profiles.rows.shape:
            raise InputError("There is nothing to cluster: no patient has any of these features.")
        clusters = self._cluster(profiles)
        sizes = np.bincount(clusters, profiles.counts)
        ranks = np.argsort(np.argsort(-sizes, kind="stable"))
        self.label_of_cluster_ = np.where(sizes >= self.min_size, ranks, UNASSIGNED)
        self.profiles_, self.profile_labels_ = profiles, self.label_of_cluster_[clusters]
        self.labels_ = self.profile_labels_[profiles.of_row]
        self.confidence_ = np.where(self.labels_ == UNASSIGNED, np.nan, self._confidence()[profiles.of_row])
        return self

    def predict(self, X: object) -> np.ndarray:
        """The label of each new row, whatever other rows come with it."""
        check_is_fitted(self)
        rows, fitted = as_matrix(X), self.profiles_.rows
        if type(rows) is not type(fitted) or rows.shape[1] != fitted.shape[1]:
            raise InputError(f"{self.name} was fitted on other features than these.")
        return self._predict(rows)

    def check_parameters(self) -> None:
        """Hold each parameter to the type that the constructor states."""
        types = get_type_hints(type(self).__init__, include_extras=True)
        for name, value in self.get_params().items():
            try:
                TypeAdapter(types[name]).validate_python(value, strict=isinstance(value, str | float))
            except ValidationError as error:
                raise InputError(f"{self.name} cannot take {name} = {value!r}. {error.errors()[0]['msg']}.") from error

    def arrays(self) -> dict[str, Any]:
        """What was fitted, beyond the labels, in a form that JSON can hold."""
        return {}

    @abstractmethod
    def _cluster(self, profiles: Profiles) -> np.ndarray:
        """A cluster number, from 0, for each profile."""

    @abstractmethod
    def _confidence(self) -> np.ndarray:
        """How firmly each fitted profile belongs where it is."""

    @abstractmethod
    def _predict(self, rows: Matrix) -> np.ndarray: ...
