"""The methods, as scikit-learn estimators. Sparse rows are sets of codes; dense rows are numbers."""

from graphpheno.clustering.base import UNASSIGNED, Method, Placement
from graphpheno.clustering.graphs.fused import Fused, Layers
from graphpheno.clustering.graphs.leiden import Leiden
from graphpheno.clustering.graphs.louvain import Louvain
from graphpheno.clustering.graphs.snn import SnnLouvain
from graphpheno.clustering.tabular.dbscan import Dbscan
from graphpheno.clustering.tabular.dpgmm import Dpgmm
from graphpheno.clustering.tabular.kmeans import KMeans
from graphpheno.clustering.tabular.kmodes import KModes
from graphpheno.clustering.tabular.lca import Lca
from graphpheno.clustering.tabular.ward import Ward

__all__ = [
    "METHODS",
    "UNASSIGNED",
    "Dbscan",
    "Dpgmm",
    "Fused",
    "KMeans",
    "KModes",
    "Layers",
    "Lca",
    "Leiden",
    "Louvain",
    "Method",
    "Placement",
    "SnnLouvain",
    "Ward",
]

METHODS: dict[str, type[Method]] = {
    method.name: method for method in (Louvain, SnnLouvain, KMeans, KModes, Ward, Lca, Dbscan, Leiden, Dpgmm, Fused)
}
