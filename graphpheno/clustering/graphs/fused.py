"""One partition from the networks of several views, by multiplex Leiden (Mucha et al. 2010, Science 328:876)."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse
lazy import leidenalg

from graphpheno.clustering.base import UNASSIGNED, Placement, is_unlike
from graphpheno.clustering.graphs.communities import modularity
from graphpheno.clustering.graphs.louvain import Louvain
from graphpheno.clustering.voting import winners
from graphpheno.errors import InputError
from graphpheno.similarity import (
    Matrix,
    Profiles,
    as_igraph,
    distinct_profiles,
    indicator,
    nearest,
    similar_rows,
    similarity_network,
)

Layer = tuple[Matrix, np.ndarray]  # a view's rows, and which of all the patients have one


@dataclass(frozen=True, eq=False)
class Layers(Profiles):
    """Profiles over several views. Each row holds a position in each view's own profiles, or -1."""

    views: Sequence[Matrix] = field(default_factory=list)

    @classmethod
    def of(cls, layers: Sequence[Layer]) -> Layers:
        """Of the patients who have a row in any layer."""
        own = [distinct_profiles(matrix) for matrix, _ in layers]
        positions = np.full((len(layers[0][1]), len(layers)), -1)
        for column, (profiles, (_, is_recorded)) in enumerate(zip(own, layers, strict=True)):
            positions[is_recorded, column] = profiles.of_row
        joint = distinct_profiles(positions[(positions >= 0).any(axis=1)])
        return cls(joint.rows, joint.counts, joint.of_row, views=[profiles.rows for profiles in own])


class Fused(Louvain):
    """Maximises the mean of the views' modularities. It is fitted to `Layers`, and places a list of `Layer`.

    Leiden starts from the consensus of the summed networks, so that the seed matters little.
    """

    name = "fused"
    usual_restarts = (16, 256)
    profiles_: Layers

    def place(self, X: Sequence[Layer]) -> Placement:
        """Each view that has the patient casts one vote, shared among the labels of their nearest there."""
        fitted, labels = self.profiles_, self.profile_labels_
        count = len(X[0][1])
        votes, unlike, same = np.zeros((count, labels.max() + 1)), np.zeros(count, bool), np.full((count, len(X)), -1)
        for column, ((rows, is_recorded), profiles) in enumerate(zip(X, fitted.views, strict=True)):
            near, scores = nearest(profiles, rows, self.neighbours)
            members = indicator(fitted.rows[:, column], profiles.shape[0]).T @ indicator(labels, weights=fitted.counts)
            weights = scores / scores.sum(axis=1, keepdims=True).clip(1e-300)
            shares = members.toarray() / members.sum(axis=1).clip(1)[:, None]
            votes[is_recorded] += np.einsum("rk,rkl->rl", weights, shares[near]) if len(shares) else 0
            unlike[is_recorded] |= is_unlike(profiles, scores[:, 0])
            same[is_recorded, column] = np.where(scores[:, 0] == 1, near[:, 0], -2)
        placed, confidence = winners(votes / (same != -1).sum(axis=1, keepdims=True).clip(1))
        known = dict(zip(map(tuple, fitted.rows.tolist()), range(len(labels)), strict=True))
        profile = np.array([known.get(tuple(row), -1) for row in same.tolist()], dtype=int)
        placed = np.where(profile >= 0, labels[profile], placed)
        confidence = np.where(profile >= 0, self.profile_confidence_[profile], confidence)
        return Placement(placed, np.where(placed == UNASSIGNED, np.nan, confidence), unlike)

    def _cluster(self, profiles: Profiles) -> np.ndarray:
        if not isinstance(profiles, Layers):
            raise InputError("fused joins several views. Give it `graphpheno.fuse(views)`.")
        graphs = [self._layer(profiles, column) for column in range(len(profiles.views))]
        graphs = [graph / graph.sum() for graph in graphs if graph.nnz]
        if not graphs:
            raise InputError("No view has two patients who are alike.")
        self.graph_ = sparse.csr_array(sum(graphs))
        start = self._consensus(self.graph_).tolist()
        partitions = [
            leidenalg.RBConfigurationVertexPartition(
                as_igraph(graph * self.graph_.nnz), start, "weight", self.resolution
            )
            for graph in graphs
        ]
        optimiser = leidenalg.Optimiser()
        optimiser.set_rng_seed(self.random_state)
        optimiser.optimise_partition_multiplex(partitions, n_iterations=1)
        self.communities_ = np.array(partitions[0].membership)
        self.modularity_ = float(np.mean([modularity(graph, self.communities_, self.resolution) for graph in graphs]))
        return self.communities_

    def _layer(self, profiles: Layers, column: int) -> sparse.csr_array:
        """One view's network, between the joint profiles."""
        count, nodes = len(profiles.counts), np.flatnonzero(profiles.rows[:, column] >= 0)
        if not len(nodes):
            return sparse.csr_array((count, count))
        rows, others, scores = similar_rows(
            similarity_network(profiles.views[column][profiles.rows[nodes, column]], self.neighbours)
        )
        rows, others = nodes[rows], nodes[others]
        weights = scores * np.sqrt(profiles.counts[rows] * profiles.counts[others].astype(float))
        directed = sparse.csr_array((weights, (rows.astype(np.int32), others.astype(np.int32))), shape=(count, count))
        return sparse.csr_array(directed.maximum(directed.T))

    def _confidence(self) -> np.ndarray:
        own = indicator(self.profile_labels_)
        total = self.graph_.sum(axis=1)
        return np.divide((self.graph_ @ own * own).sum(axis=1), total, out=np.ones(len(total)), where=total > 0).clip(
            max=1
        )
