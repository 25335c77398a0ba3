"""Exact nearest neighbours of code sets and of numbers. Arrays in, arrays out."""

from graphpheno.similarity.network import Network, nearest, similarity_network
from graphpheno.similarity.profiles import Matrix, Profiles, as_matrix, distinct_profiles
from graphpheno.similarity.projection import similar_rows

__all__ = [
    "Matrix",
    "Network",
    "Profiles",
    "as_matrix",
    "distinct_profiles",
    "nearest",
    "similar_rows",
    "similarity_network",
]
