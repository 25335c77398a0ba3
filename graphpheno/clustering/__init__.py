"""The methods, as scikit-learn estimators. Sparse rows are sets of codes; dense rows are numbers."""

from graphpheno.clustering.base import UNASSIGNED, Method
from graphpheno.clustering.kmeans import KMeans
from graphpheno.clustering.louvain import Louvain

__all__ = ["METHODS", "UNASSIGNED", "KMeans", "Louvain", "Method"]

METHODS: dict[str, type[Method]] = {method.name: method for method in (Louvain, KMeans)}
