"""The similarity network of a matrix: its distinct profiles, each joined to its nearest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
lazy import igraph
lazy import networkx

from graphpheno.errors import InputError
from graphpheno.similarity.euclidean import nearest_points
from graphpheno.similarity.jaccard import nearest_sets
from graphpheno.similarity.profiles import Matrix, Profiles, as_matrix, distinct_profiles


@dataclass(frozen=True)
class Network:
    """Distinct profiles with their nearest others, best first. An empty place holds -1 and score 0."""

    profiles: Profiles
    neighbours: np.ndarray
    scores: np.ndarray

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        """The undirected graph that is clustered: an edge weighs similarity x sqrt(count x count)."""
        return self.weighted_by(self.scores)

    def weighted_by(self, scores: np.ndarray) -> sparse.csr_array:
        """`adjacency`, with other scores for the same neighbours."""
        count, k = self.neighbours.shape
        filled = (self.neighbours >= 0) & (scores > 0)
        root = np.sqrt(self.profiles.counts)
        weights = (scores * (root[:, None] * root[self.neighbours]))[filled].astype(np.float32)
        starts = np.concatenate([[0], np.cumsum(filled.sum(axis=1))])
        index = np.int32 if 2 * count * k < 2**31 else np.int64
        directed = sparse.csr_array(
            (weights, self.neighbours[filled].astype(index), starts.astype(index)), shape=(count, count)
        )
        return sparse.csr_array(directed.maximum(directed.T))

    def to_igraph(self) -> igraph.Graph:
        """`adjacency` in igraph. Edges have a `weight`; vertices are profiles, with a count of `patients`."""
        graph = as_igraph(self.adjacency)
        graph.vs["patients"] = self.profiles.counts.tolist()
        return graph

    def to_networkx(self) -> networkx.Graph:
        """`adjacency` in networkx, with the same attributes as `to_igraph`."""
        graph = networkx.from_scipy_sparse_array(self.adjacency.astype(np.float64))
        networkx.set_node_attributes(graph, dict(enumerate(self.profiles.counts.tolist())), "patients")
        return graph


def as_igraph(adjacency: sparse.csr_array) -> igraph.Graph:
    edges = sparse.triu(adjacency, format="coo")
    graph = igraph.Graph(n=edges.shape[0], edges=np.column_stack(edges.coords))
    graph.es["weight"] = edges.data.tolist()
    return graph


def nearest(profiles: Matrix, queries: Matrix, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Positions and scores of each query's nearest profiles: Jaccard for sets, Euclidean for numbers."""
    if 0 in (*profiles.shape, queries.shape[0]):
        return np.full((queries.shape[0], k), -1, dtype=np.int32), np.zeros((queries.shape[0], k))
    if isinstance(profiles, np.ndarray):
        return nearest_points(profiles, queries, k)
    return nearest_sets(profiles, queries, k)


def distances(profiles: Matrix, scores: np.ndarray) -> np.ndarray:
    """The distances that the scores of `nearest` stand for; infinite where there is no neighbour."""
    with np.errstate(divide="ignore"):
        return 1 / scores - 1 if isinstance(profiles, np.ndarray) else np.where(scores > 0, 1 - scores, np.inf)


def similarity_network(data: object, neighbours: int = 20) -> Network:
    """Join each distinct row of `data` to its most similar others. Sparse rows are sets, dense are numbers.

    >>> similarity_network(sparse.csr_array([[1, 0], [1, 1], [1, 0]]), neighbours=1).scores.tolist()
    [[0.5], [0.5]]
    """
    profiles = data if isinstance(data, Profiles) else distinct_profiles(as_matrix(data))
    if neighbours < 1 or 0 in profiles.rows.shape:
        raise InputError("A similarity network needs a row, a column and `neighbours` of 1 or more.")
    if neighbours not in profiles.found:
        positions, scores = nearest(profiles.rows, profiles.rows, neighbours + 1)
        profiles.found[neighbours] = positions[:, 1:], scores[:, 1:]  # the first place is the profile itself
    return Network(profiles, *profiles.found[neighbours])
