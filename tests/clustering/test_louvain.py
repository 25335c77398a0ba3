import networkx
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from graphpheno import Louvain
from graphpheno.clustering.graphs.communities import louvain_on, modularity
from graphpheno.similarity import similarity_network

BLOB = np.random.default_rng(0).normal(size=(900, 4))


def test_modularity_is_that_of_networkx():
    fitted = Louvain(restarts=4, resolution=1.3).fit(BLOB)
    groups = [set(np.flatnonzero(fitted.communities_ == each)) for each in set(fitted.communities_)]
    expected = networkx.community.modularity(fitted.network_.to_networkx(), groups, resolution=1.3)
    assert fitted.modularity_ == pytest.approx(expected, abs=1e-6)


def test_one_run_is_as_good_as_igraphs():
    network = similarity_network(BLOB)
    ours = [modularity(network.adjacency, louvain_on(network.adjacency)(i)) for i in range(20)]
    theirs = [network.to_igraph().community_multilevel("weight").modularity for _ in range(20)]
    assert np.mean(ours) > np.mean(theirs) - 0.002


def test_seeds_agree_better_by_consensus_than_alone():
    def agreement(restarts):
        labels = [Louvain(restarts=restarts, random_state=seed).fit(BLOB).labels_ for seed in range(4)]
        return np.mean([adjusted_rand_score(labels[i], labels[j]) for i in range(4) for j in range(i)])

    assert agreement(1) < 0.75 < 0.85 < agreement(None)


def test_every_community_is_connected():
    fitted = Louvain(restarts=1).fit(BLOB)
    graph = fitted.network_.to_networkx()
    assert all(
        networkx.is_connected(graph.subgraph(np.flatnonzero(fitted.communities_ == each)))
        for each in set(fitted.communities_)
    )
