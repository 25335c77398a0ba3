"""Exact nearest neighbours of code sets and of numbers. Arrays in, arrays out."""

from graphpheno.similarity.network import Network, as_igraph, distances, nearest, similarity_network
from graphpheno.similarity.profiles import Matrix, Profiles, as_matrix, dense, distinct_profiles, indicator
from graphpheno.similarity.projection import similar_rows

__all__ = [
    "Matrix",
    "Network",
    "Profiles",
    "as_igraph",
    "as_matrix",
    "dense",
    "distances",
    "distinct_profiles",
    "indicator",
    "nearest",
    "similar_rows",
    "similarity_network",
]
